import { useEffect, useRef } from "react";
import type { ReactElement, ReactNode } from "react";
import { Failure } from "../components/Notices";
import { OutcomeView } from "./OutcomeView";
import { StageProgress } from "./StageProgress";
import type { Pipeline, WorkName } from "./usePipeline";

interface Props {
  name: WorkName;
  pipeline: Pipeline;
  /** The buttons that start the work. */
  children: ReactNode;
}

/** The buttons, or the progress in their place, and how the work last ended. */
export function StageActions({ name, pipeline, children }: Props): ReactElement {
  const { running } = pipeline;
  const [isRunning, ending] = [running?.stage.name === name, pipeline.endings[name]];

  // The button that was pressed gives way to the progress, and the keyboard's place must not go with it.
  const [actions, wasRunning] = [useRef<HTMLDivElement>(null), useRef(isRunning)];
  useEffect(() => {
    if (wasRunning.current === isRunning) return;
    wasRunning.current = isRunning;
    if (document.activeElement === document.body) actions.current?.focus();
    actions.current?.scrollIntoView({ block: "nearest" });
  }, [actions, wasRunning, isRunning]);

  return (
    <div ref={actions} className="actions" tabIndex={-1}>
      {running && isRunning ? (
        <StageProgress running={running} onCancel={pipeline.cancel} />
      ) : (
        <div className="row">{children}</div>
      )}
      {ending && <h3>Outcome at {ending.time.toLocaleTimeString("en-GB", { timeStyle: "short" })}</h3>}
      {ending && "error" in ending && <Failure error={ending.error} />}
      {ending && "outcome" in ending && <OutcomeView outcome={ending.outcome} />}
    </div>
  );
}
