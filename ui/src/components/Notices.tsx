import { Info } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import { isCancellation, messageOf } from "../backend/jobs";
import type { Missing, Origin } from "../backend/types";
import { capitalised } from "../text";

export function Failure({ error, onRetry }: { error: unknown; onRetry?: () => void }): ReactElement {
  const wasCancelled = isCancellation(error);
  return (
    <div role="alert" className={wasCancelled ? "message" : "message failure"}>
      <p>{wasCancelled ? "Cancelled." : messageOf(error)}</p>
      {onRetry && (
        <button type="button" onClick={onRetry}>
          Run again
        </button>
      )}
    </div>
  );
}

export function MissingData({ missing, children }: { missing: Missing; children?: ReactNode }): ReactElement {
  return (
    <div className="missing">
      <Info />
      <p className="what">{missing.what}</p>
      <p>{missing.remedy}</p>
      {children && <div className="row">{children}</div>}
    </div>
  );
}

export function Notes({ notes }: { notes: string[] }): ReactElement | null {
  if (notes.length === 0) return null;
  return (
    <ul className="notes">
      {notes.map((note) => (
        <li key={note}>{capitalised(note)}</li>
      ))}
    </ul>
  );
}

export function OriginBadge({ origin }: { origin: Origin }): ReactElement {
  return <span className={`badge ${origin}`}>{capitalised(origin)}</span>;
}
