import { ChevronLeft, ChevronRight, ChevronsLeft, ChevronsRight } from "lucide-react";
import type { ReactElement } from "react";
import { grouped } from "../text";

interface Props {
  noun: string;
  offset: number;
  size: number;
  total: number;
  onChange: (offset: number) => void;
}

/** Shows nothing where one page holds everything. */
export function Pager({ noun, offset, size, total, onChange }: Props): ReactElement | null {
  if (total <= size) return null;
  const last = Math.floor((total - 1) / size) * size;
  const step = (label: string, target: number, icon: ReactElement): ReactElement => (
    <button aria-label={label} title={label} disabled={target === offset} onClick={() => onChange(target)}>
      {icon}
    </button>
  );
  return (
    <div className="row pager">
      {step("First page", 0, <ChevronsLeft />)}
      {step("Previous page", Math.max(0, offset - size), <ChevronLeft />)}
      {step("Next page", Math.min(last, offset + size), <ChevronRight />)}
      {step("Last page", last, <ChevronsRight />)}
      <span className="muted">
        {noun} {grouped(offset + 1)} to {grouped(Math.min(total, offset + size))} of {grouped(total)}
      </span>
    </div>
  );
}
