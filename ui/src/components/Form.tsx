/** Labelled controls, which line up in two columns inside an element of the class `form`. */

import { ChevronRight } from "lucide-react";
import { useId, useState } from "react";
import type { ReactElement, ReactNode } from "react";

interface Labelled {
  label: string;
  hint?: ReactNode;
}

interface Bound<Value> extends Labelled {
  value: Value;
  onChange: (value: Value) => void;
}

/** `children` gets the id that the label points to. */
export function Field({ label, hint, children }: Labelled & { children: (id: string) => ReactNode }): ReactElement {
  const id = useId();
  return (
    <>
      <label htmlFor={id}>{label}</label>
      <div className="control">
        {children(id)}
        {hint && <span className="hint">{hint}</span>}
      </div>
    </>
  );
}

/** Settings and requests say "not given" with null, where a text box says it with nothing. */
export const orNull = (text: string): string | null => (text.trim() === "" ? null : text);

interface TextProps extends Bound<string> {
  placeholder?: string;
  /** Whether a dialog opens with the cursor here. */
  isFirst?: boolean;
  /** Opens a file dialog, whose answer becomes the text. */
  browse?: () => Promise<string | null>;
}

export function TextField({ label, hint, value, onChange, placeholder, isFirst, browse }: TextProps): ReactElement {
  return (
    <Field {...{ label, hint }}>
      {(id) => (
        <>
          <input
            {...{ id, value, placeholder }}
            data-first={isFirst}
            spellCheck={false}
            autoComplete="off"
            onChange={(event) => onChange(event.target.value)}
          />
          {browse && (
            <button
              type="button"
              aria-label={`Choose: ${label}`}
              onClick={() => void browse().then((path) => path && onChange(path))}
            >
              Choose…
            </button>
          )}
        </>
      )}
    </Field>
  );
}

/** Null for no text, and NaN for text that is no such number: a mistyped budget must not read as no limit. */
export function numberIn(text: string, isWhole: boolean): number | null {
  if (text.trim() === "") return null;
  const number = (isWhole ? /^\d+$/ : /^(\d+\.?\d*|\.\d+)(e-?\d+)?$/i).test(text.trim()) ? Number(text) : NaN;
  return number < 2 ** 32 ? number : NaN;
}

interface NumberProps extends Bound<number | null> {
  isWhole?: boolean;
  placeholder?: string;
}

export function NumberField({ label, hint, value, onChange, isWhole = false, placeholder }: NumberProps): ReactElement {
  const [typed, setTyped] = useState<{ text: string; value: number | null }>();
  const isBad = Number.isNaN(value);
  // What was typed stands as long as it means the value, which may also be set from outside.
  const isCurrent = typed && (Object.is(typed.value, value) || (isBad && typed.value === null));
  const text = isCurrent ? typed.text : isBad ? "?" : String(value ?? "");
  return (
    <Field label={label} hint={isBad ? <span className="bad">Give a {isWhole && "whole "}number.</span> : hint}>
      {(id) => (
        <input
          {...{ id, placeholder }}
          className="number"
          inputMode="decimal"
          autoComplete="off"
          aria-invalid={isBad}
          value={text}
          onChange={({ target }) => {
            const next = { text: target.value, value: numberIn(target.value, isWhole) };
            setTyped(next);
            onChange(next.value);
          }}
        />
      )}
    </Field>
  );
}

interface SelectProps<Value extends string> extends Bound<Value> {
  choices: readonly (readonly [Value, string])[];
}

export function SelectField<Value extends string>(props: SelectProps<Value>): ReactElement {
  const { label, hint, value, choices, onChange } = props;
  return (
    <Field {...{ label, hint }}>
      {(id) => (
        <select {...{ id, value }} onChange={(event) => onChange(event.target.value as Value)}>
          {choices.map(([choice, text]) => (
            <option key={choice} value={choice}>
              {text}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

/** The rarer controls. `inUse` counts those that are set, so that none takes effect unseen. */
export function Folded({ inUse, children }: { inUse: number; children: ReactNode }): ReactElement {
  return (
    <details>
      <summary>
        <ChevronRight /> More options{inUse > 0 && <span className="badge accent">{inUse} set</span>}
      </summary>
      <div className="form">{children}</div>
    </details>
  );
}
