import type { ReactElement, ReactNode } from "react";
import { useCommandNames } from "../audit/AuditFields";
import type { Filter, StageLedger, StageStatus } from "../backend/types";
import { Failure } from "../components/Notices";
import { Segmented } from "../components/Segmented";
import { counted, grouped, spent } from "../text";
import { CONTROL_LABELS } from "../wording";
import { useSettings } from "./queries";
import { StageActions } from "./StageActions";
import { StageOptions } from "./StageOptions";
import { BLANK_FORM, asksModel, lacksConsent, obstacleOf, requestOf, stateOf } from "./stages";
import type { Stage } from "./stageList";
import type { StageForm } from "./stages";
import type { Pipeline } from "./usePipeline";

export interface Access {
  canEstimate: boolean;
  canChange: boolean;
}

interface Props {
  stage: Stage;
  status: StageStatus;
  choices: Filter;
  pipeline: Pipeline;
  access: Access;
  onSettings: () => void;
  onRequests: (state: string | null) => void;
  /** What the stage has made so far. */
  children?: ReactNode;
}

export function StagePanel(props: Props): ReactElement {
  const { stage, status, choices, pipeline, access, onSettings, onRequests, children } = props;
  const [settings, commands] = [useSettings(), useCommandNames()];
  const models = settings.data?.[0].models ?? [];
  const stored = pipeline.forms[stage.name] ?? { ...BLANK_FORM, way: stage.ways[0][0] };
  const isCommand = commands.includes(stored.audit.finder ?? "");
  // Which model is paid is the user's choice, unless there is only one.
  const model =
    models.find(({ name }) => name === stored.model) ?? (models.length === 1 && !isCommand ? models[0] : undefined);
  const form: StageForm = {
    ...stored,
    model: model?.name ?? "",
    repos: stored.repos.filter((repo) => choices.repos.includes(repo)),
    configs: stored.configs.filter((config) => choices.configs.includes(config)),
  };
  const change = (changes: Partial<StageForm>): void => pipeline.setForm(stage.name, { ...form, ...changes });

  const { running } = pipeline;
  const [isRunning, ending] = [running?.stage.name === stage.name, pipeline.endings[stage.name]];
  const obstacle = running ? `${running.stage.label} is running.` : obstacleOf(stage, form, commands);
  const needsConsent = lacksConsent(stage, form);
  const start = (isDryRun: boolean): void => pipeline.start(stage, requestOf(stage, form, isDryRun));
  const hasWorkLeft =
    stateOf(status) === "incomplete" || (ending && "outcome" in ending && ending.outcome.left.length > 0);

  return (
    <>
      <fieldset disabled={isRunning}>
        <div className="row">
          <h2>{stage.label}</h2>
          {stage.ways.length > 1 && (
            <Segmented
              label="Way"
              value={form.way}
              choices={stage.ways.map(([way, label]) => [way, label] as const)}
              onChange={(way) => change({ way })}
            />
          )}
        </div>
        <p>{stage.ways.find(([way]) => way === form.way)?.[2]}</p>
        {settings.isError && <Failure error={settings.error} onRetry={() => void settings.refetch()} />}
        <StageOptions {...{ stage, form, models, choices, isCommand, onSettings }} onChange={change} />
      </fieldset>
      <StageActions name={stage.name} pipeline={pipeline}>
        {asksModel(form.way) && (
          <button disabled={!access.canEstimate || obstacle !== undefined} onClick={() => start(true)}>
            Estimate
          </button>
        )}
        <button
          className="primary"
          disabled={!access.canChange || obstacle !== undefined || needsConsent}
          onClick={() => start(false)}
        >
          {hasWorkLeft ? "Resume" : "Start"}
        </button>
        <span className="muted">
          {obstacle ?? (needsConsent && `Starting needs “${CONTROL_LABELS.allow_network}”.`)}
        </span>
      </StageActions>
      {children}
      {status.ledger.states.length > 0 && <Ledger ledger={status.ledger} onRequests={onRequests} />}
    </>
  );
}

function Ledger({ ledger, onRequests }: { ledger: StageLedger } & Pick<Props, "onRequests">): ReactElement {
  const { states, models, input_tokens, output_tokens, cost_usd, unpriced, faults } = ledger;
  return (
    <section className="ledger">
      <h3>All that this stage has asked</h3>
      <dl className="fields">
        <dt>Requests</dt>
        <dd className="row">
          {states.map(({ name, count }) => (
            <button key={name} className="link" onClick={() => onRequests(name)}>
              {grouped(count)} {name}
            </button>
          ))}
        </dd>
        <dt>Models</dt>
        <dd>{models.join(", ")}</dd>
        <dt>Tokens</dt>
        <dd>
          {grouped(input_tokens)} in, {grouped(output_tokens)} out
        </dd>
        <dt>Spent</dt>
        <dd>
          {spent(cost_usd, unpriced)}
          {unpriced > 0 && ` (${counted(unpriced, "reply", "replies")} with no price)`}
        </dd>
        <dt>Failed attempts</dt>
        <dd>
          {faults.length === 0 && "None"}
          {faults.map(({ name, count }) => (
            <p key={name}>
              {grouped(count)} × {name}
            </p>
          ))}
        </dd>
      </dl>
    </section>
  );
}
