import { ArrowDown, ArrowUp } from "lucide-react";
import type { MouseEventHandler, ReactElement } from "react";

export type Direction = "asc" | "desc" | false;

export function ariaSort(direction: Direction): "ascending" | "descending" | undefined {
  return direction ? ({ asc: "ascending", desc: "descending" } as const)[direction] : undefined;
}

interface Props {
  heading: string;
  direction: Direction;
  onClick: MouseEventHandler | undefined;
}

export function SortButton({ heading, direction, onClick }: Props): ReactElement {
  return (
    <button className="sort" onClick={onClick}>
      {heading}
      {direction && (direction === "asc" ? <ArrowUp /> : <ArrowDown />)}
    </button>
  );
}
