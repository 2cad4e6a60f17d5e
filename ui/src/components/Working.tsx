import { useEffect, useEffectEvent, useState } from "react";
import type { ReactElement } from "react";
import { backend } from "../backend";
import type { Progress } from "../backend/types";

const POLL_MILLISECONDS = 250;

interface Props {
  what: string;
  /** Without it, the work cannot be measured or cancelled. */
  job?: () => number | undefined;
}

/** Shows nothing at first, so that quick work does not flicker. */
export function Working({ what, job }: Props): ReactElement | null {
  const [progress, setProgress] = useState<Progress>();
  const poll = useEffectEvent(async () => {
    const number = job?.();
    setProgress(number === undefined ? { done: 0, total: 0, activity: null } : await backend.progress(number));
  });
  useEffect(() => {
    const timer = setInterval(() => void poll(), POLL_MILLISECONDS);
    return () => clearInterval(timer);
  }, []);
  if (!progress) return null;

  const cancel = (): void => {
    const number = job?.();
    if (number !== undefined) void backend.cancel(number);
  };
  return (
    <div className="working" role="status">
      <span>{progress.activity ?? what}…</span>
      <progress max={progress.total || 1} value={progress.done < progress.total ? progress.done : undefined} />
      {job && (
        <button type="button" onClick={cancel}>
          Cancel
        </button>
      )}
    </div>
  );
}
