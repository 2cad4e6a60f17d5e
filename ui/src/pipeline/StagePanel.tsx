import { useEffect, useRef } from "react";
import type { ReactElement } from "react";
import type { Filter, StageLedger, StageStatus } from "../backend/types";
import { Failure } from "../components/Notices";
import { Segmented } from "../components/Segmented";
import { counted, grouped, spent } from "../text";
import { OutcomeView } from "./OutcomeView";
import { useSettings } from "./queries";
import { StageOptions } from "./StageOptions";
import { StageProgress } from "./StageProgress";
import { BLANK_FORM, asksModel, obstacleOf, requestOf, stateOf } from "./stages";
import type { Stage, StageForm } from "./stages";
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
}

export function StagePanel({ stage, status, choices, pipeline, access, onSettings, onRequests }: Props): ReactElement {
  const settings = useSettings();
  const models = settings.data?.[0].models ?? [];
  const stored = pipeline.forms[stage.name] ?? BLANK_FORM;
  // Which model is paid is the user's choice, unless there is only one.
  const model = models.find(({ name }) => name === stored.model) ?? (models.length === 1 ? models[0] : undefined);
  const form: StageForm = {
    ...stored,
    model: model?.name ?? "",
    repos: stored.repos.filter((repo) => choices.repos.includes(repo)),
    configs: stored.configs.filter((config) => choices.configs.includes(config)),
  };
  const change = (changes: Partial<StageForm>): void => pipeline.setForm(stage.name, { ...form, ...changes });

  const { running } = pipeline;
  const [isRunning, ending] = [running?.stage.name === stage.name, pipeline.endings[stage.name]];
  const obstacle = running ? `${running.stage.label} is running.` : obstacleOf(stage, form);
  const start = (isDryRun: boolean): void => pipeline.start(stage, requestOf(stage, form, isDryRun));
  const hasWorkLeft =
    stateOf(status) === "incomplete" || (ending && "outcome" in ending && ending.outcome.left.length > 0);

  // The button that was pressed gives way to the progress, and the keyboard's place must not go with it.
  const [actions, wasRunning] = [useRef<HTMLDivElement>(null), useRef(isRunning)];
  useEffect(() => {
    if (wasRunning.current === isRunning) return;
    wasRunning.current = isRunning;
    if (document.activeElement === document.body) actions.current?.focus();
    actions.current?.scrollIntoView({ block: "nearest" });
  }, [actions, wasRunning, isRunning]);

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
        <StageOptions {...{ stage, form, models, choices, onSettings }} onChange={change} />
      </fieldset>
      <div ref={actions} className="actions" tabIndex={-1}>
        {running && isRunning ? (
          <StageProgress running={running} onCancel={pipeline.cancel} />
        ) : (
          <div className="row">
            {asksModel(form.way) && (
              <button disabled={!access.canEstimate || obstacle !== undefined} onClick={() => start(true)}>
                Estimate
              </button>
            )}
            <button
              className="primary"
              disabled={!access.canChange || obstacle !== undefined}
              onClick={() => start(false)}
            >
              {hasWorkLeft ? "Resume" : "Start"}
            </button>
            <span className="muted">{obstacle}</span>
          </div>
        )}
        {ending && <h3>Outcome at {ending.time.toLocaleTimeString("en-GB", { timeStyle: "short" })}</h3>}
        {ending && "error" in ending && <Failure error={ending.error} />}
        {ending && "outcome" in ending && <OutcomeView outcome={ending.outcome} />}
      </div>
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
