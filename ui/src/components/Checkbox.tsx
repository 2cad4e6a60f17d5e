import type { ReactElement, ReactNode } from "react";

interface Props {
  checked: boolean;
  onChange: (checked: boolean) => void;
  title?: string;
  children: ReactNode;
}

export function Checkbox({ checked, onChange, title, children }: Props): ReactElement {
  return (
    <label className="checkbox" title={title}>
      <input type="checkbox" checked={checked} onChange={(event) => onChange(event.target.checked)} />
      <span>{children}</span>
    </label>
  );
}
