import type { ReactElement } from "react";
import type { OptionSpec, Request } from "../backend/types";
import { Checkbox } from "../components/Checkbox";
import { Segmented } from "../components/Segmented";

type Options = Request["options"];

interface Props {
  specs: OptionSpec[];
  options: Options;
  configs: string[];
  onChange: (options: Options) => void;
}

export function OptionControls({ specs, options, configs, onChange }: Props): ReactElement {
  return (
    <div className="options">
      {specs.map((spec) => (
        <Control
          key={spec.name}
          {...{ spec, configs }}
          value={options[spec.name] ?? spec.default}
          onChange={(value) => onChange({ ...options, [spec.name]: value })}
        />
      ))}
    </div>
  );
}

interface ControlProps {
  spec: OptionSpec;
  value: string;
  configs: string[];
  onChange: (value: string) => void;
}

function Control({ spec: { kind, label, help }, value, configs, onChange }: ControlProps): ReactElement {
  switch (kind.type) {
    case "choice":
      return <Segmented {...{ label, value, onChange }} choices={kind.values} />;
    case "switch":
      return (
        <Checkbox title={help} checked={value === "on"} onChange={(on) => onChange(on ? "on" : "off")}>
          {label}
        </Checkbox>
      );
    case "config":
      return (
        <label>
          {label}
          <select value={value} onChange={(event) => onChange(event.target.value)}>
            <option value="">Best by recall</option>
            {configs.map((config) => (
              <option key={config} value={config}>
                {config}
              </option>
            ))}
          </select>
        </label>
      );
    case "number": {
      // Applied when typing ends, since each value on the way could start a long computation.
      const apply = (input: HTMLInputElement): void => {
        if (input.value !== value && input.reportValidity()) onChange(input.value);
      };
      return (
        <label title={help}>
          {label}
          <input
            type="number"
            min={kind.min}
            max={kind.max}
            step={kind.whole ? 1 : "any"}
            defaultValue={value}
            onBlur={(event) => apply(event.currentTarget)}
            onKeyDown={(event) => {
              if (event.key === "Enter") apply(event.currentTarget);
            }}
          />
        </label>
      );
    }
  }
}
