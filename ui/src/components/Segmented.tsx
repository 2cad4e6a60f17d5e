import { ToggleGroup } from "radix-ui";
import type { ReactElement, ReactNode } from "react";

interface Props<Value extends string> {
  label: string;
  value: Value;
  choices: readonly (readonly [Value, ReactNode])[];
  onChange: (value: Value) => void;
}

export function Segmented<Value extends string>({ label, value, choices, onChange }: Props<Value>): ReactElement {
  return (
    <ToggleGroup.Root
      type="single"
      className="segmented"
      aria-label={label}
      value={value}
      onValueChange={(picked) =>
        choices.filter(([choice]) => choice === picked).forEach(([choice]) => onChange(choice))
      }
    >
      {choices.map(([choice, text]) => (
        <ToggleGroup.Item key={choice} value={choice}>
          {text}
        </ToggleGroup.Item>
      ))}
    </ToggleGroup.Root>
  );
}
