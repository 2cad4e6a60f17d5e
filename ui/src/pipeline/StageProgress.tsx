import type { ReactElement } from "react";
import { grouped } from "../text";
import { useProgress } from "./queries";
import type { Running } from "./usePipeline";

export const CANCELLING = "Cancelling: waiting for the requests under way, so that their replies are kept";

export function verbOf({ isCancelling, isDryRun }: Running): string {
  return isCancelling ? "Cancelling" : isDryRun ? "Estimating" : "Running";
}

/** With `onCancel` it is the stage's own line. Without, it is the short form for the sidebar. */
export function StageProgress({ running, onCancel }: { running: Running; onCancel?: () => void }): ReactElement {
  const { done = 0, total = 0, activity } = useProgress(running.job) ?? {};
  const bar = <progress aria-label="Progress" max={total || 1} value={total > 0 ? done : undefined} />;
  const share = total > 0 && `${grouped(done)} of ${grouped(total)}`;
  if (!onCancel) {
    return (
      <>
        <strong>{running.stage.label}</strong>
        <span className="muted">{(!running.isCancelling && share) || verbOf(running)}</span>
        {bar}
      </>
    );
  }
  return (
    <div className="working stage-progress" role="status">
      <span>{running.isCancelling ? CANCELLING : (activity ?? verbOf(running))}…</span>
      {!running.isCancelling && (
        <>
          {bar}
          <span className="share">{share}</span>
          <button onClick={onCancel}>Cancel</button>
        </>
      )}
    </div>
  );
}
