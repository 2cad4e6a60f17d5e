import { Tabs } from "radix-ui";
import type { ReactElement, ReactNode } from "react";
import type { StageStatus } from "../backend/types";
import { counted, grouped, spent } from "../text";
import { verbOf } from "./StageProgress";
import { STAGES } from "./stageList";
import { nextStage, stateOf } from "./stages";
import type { Stage, StageName } from "./stageList";
import type { StageState } from "./stages";
import type { Pipeline, Running } from "./usePipeline";

const BADGES: Record<StageState, ReactNode> = {
  idle: null,
  waiting: <span className="badge">Not started</span>,
  incomplete: <span className="badge warning">Incomplete</span>,
  done: <span className="badge good">Done</span>,
};

interface Props {
  statuses: StageStatus[];
  pipeline: Pipeline;
  children: (stage: Stage, status: StageStatus) => ReactNode;
}

/** Every stage at a glance, beside the panel of the chosen one. */
export function StageTabs({ statuses, pipeline, children }: Props): ReactElement {
  const stages = STAGES.flatMap((stage) =>
    statuses.filter(({ name }) => name === stage.name).map((status) => ({ stage, status })),
  );
  return (
    <Tabs.Root
      className="stages"
      orientation="vertical"
      value={pipeline.shown ?? nextStage(statuses)}
      onValueChange={(name) => pipeline.showStage(name as StageName)}
    >
      <Tabs.List aria-label="Stages">
        {stages.map(({ stage, status }) => (
          <Tabs.Trigger key={stage.name} value={stage.name}>
            <Glance {...{ stage, status }} running={pipeline.running} />
          </Tabs.Trigger>
        ))}
      </Tabs.List>
      {stages.map(({ stage, status }) => (
        <Tabs.Content key={stage.name} value={stage.name} className="pane stage" tabIndex={-1}>
          {children(stage, status)}
        </Tabs.Content>
      ))}
    </Tabs.Root>
  );
}

function Glance(props: { stage: Stage; status: StageStatus; running: Running | undefined }): ReactElement {
  const { stage, status, running } = props;
  const { done, total, units, ledger } = status;
  const requests = ledger.states.reduce((sum, { count }) => sum + count, 0);
  return (
    <>
      <strong>{stage.label}</strong>
      {running?.stage.name === stage.name ? (
        <span className="badge accent">{verbOf(running)}</span>
      ) : (
        BADGES[stateOf(status)]
      )}
      {total > 0 && <progress aria-hidden max={total} value={done} />}
      <span className="muted">{total > 0 ? `${grouped(done)} of ${grouped(total)} ${units}` : stage.whenIdle}</span>
      {requests > 0 && (
        <span className="muted">
          {counted(requests, "request")}, {spent(ledger.cost_usd, ledger.unpriced)}
        </span>
      )}
    </>
  );
}
