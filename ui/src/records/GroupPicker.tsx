import type { ReactElement } from "react";
import type { GroupInfo } from "../backend/types";
import { Segmented } from "../components/Segmented";
import { grouped } from "../text";

interface Props {
  groups: GroupInfo[];
  group: number;
  onChange: (group: number) => void;
}

export function GroupPicker({ groups, group, onChange }: Props): ReactElement {
  const choices = groups.map(({ label, count }, index): [string, ReactElement] => [
    String(index),
    <>
      {label} <span className="muted">{grouped(count)}</span>
    </>,
  ]);
  return (
    <Segmented label="Records" value={String(group)} choices={choices} onChange={(index) => onChange(Number(index))} />
  );
}
