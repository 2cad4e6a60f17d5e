import { useEffect, useEffectEvent, useState } from "react";
import type { ReactElement } from "react";
import { backend } from "../backend";
import { Modal } from "../components/Modal";
import type { Opener } from "../start/useOpener";
import { CANCELLING } from "./StageProgress";
import type { Pipeline } from "./usePipeline";

interface Wish {
  leave: () => void;
  closesWindow: boolean;
  isConfirmed: boolean;
}

/** While a stage runs, it asks before another study is opened or the window closes. */
export function LeaveGuard({ pipeline, opener }: { pipeline: Pipeline; opener: Opener }): ReactElement | null {
  const { running } = pipeline;
  const { setGuard } = opener;
  const isRunning = running !== undefined;
  const [wish, setWish] = useState<Wish>();

  useEffect(() => {
    if (!isRunning) return;
    setGuard((leave) => setWish({ leave, closesWindow: false, isConfirmed: false }));
    const listening = backend.holdWindowOpen(() =>
      setWish({ leave: () => void backend.closeWindow(), closesWindow: true, isConfirmed: false }),
    );
    return () => {
      setGuard(undefined);
      void listening.then((stop) => stop());
    };
  }, [isRunning, setGuard]);

  // If the stage ends while the question is still open, its outcome is worth a look before leaving.
  const grant = useEffectEvent(() => {
    setWish(undefined);
    if (wish?.isConfirmed) wish.leave();
  });
  useEffect(() => {
    if (!isRunning) grant();
  }, [isRunning]);

  if (!wish || !running) return null;
  const stay = (): void => setWish(undefined);
  const stop = (): void => {
    pipeline.cancel();
    setWish({ ...wish, isConfirmed: true });
  };
  return (
    <Modal title={`${running.stage.label} is still running`} onClose={stay}>
      <div className="body">
        <p>
          It has to stop before {wish.closesWindow ? "the window closes" : "you leave this study"}. Every reply so far
          is stored, and Resume goes on from there.
        </p>
        {wish.isConfirmed && (
          <p className="working" role="status">
            {CANCELLING}…
          </p>
        )}
      </div>
      <footer>
        {!wish.isConfirmed && <button onClick={stop}>Stop it and {wish.closesWindow ? "close" : "leave"}</button>}
        {wish.isConfirmed && wish.closesWindow && (
          <button onClick={wish.leave}>Close now, and lose those replies</button>
        )}
        <button className="primary" onClick={stay}>
          {running.isCancelling ? "Stay" : "Keep it running"}
        </button>
      </footer>
    </Modal>
  );
}
