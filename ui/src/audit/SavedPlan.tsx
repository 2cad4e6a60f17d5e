import { useMutation, useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useState } from "react";
import type { ReactElement } from "react";
import { backend } from "../backend";
import type { Agenda, PlannedAudit } from "../backend/types";
import { Checkbox } from "../components/Checkbox";
import { NumberField } from "../components/Form";
import { Failure } from "../components/Notices";
import { StageActions } from "../pipeline/StageActions";
import { AGENDA } from "../pipeline/usePipeline";
import type { Pipeline } from "../pipeline/usePipeline";
import { CONTROL_LABELS, SWITCH_LABELS } from "../wording";
import { AuditFields, ModelField, PanelFields, useCommandNames } from "./AuditFields";
import { BLANK_AGENDA, BLANK_AUDIT, BLANK_PANEL, agendaObstacle } from "./choices";

const LEFT_OUT = "None: left out";

const ROLES = [
  ["miner", "Miner", LEFT_OUT, "Builds the reference set"],
  ["flagger", "Flagger", LEFT_OUT, "Audits it for false positives"],
  ["explorer", CONTROL_LABELS.context_model, "The first that needs one", "Writes the context documents"],
  ["judge", "Judge", LEFT_OUT, "Matches findings with bugs"],
  ["classifier", "Classifier", LEFT_OUT, "Gives each record a type"],
  ["examiner", "Examiner", LEFT_OUT, "Reads each report, and writes a script for it"],
] as const;

export function SavedPlan({ pipeline, canChange }: { pipeline: Pipeline; canChange: boolean }): ReactElement {
  const stored = useQuery({ queryKey: ["agenda"], queryFn: backend.agenda, gcTime: 0 });
  const [commands, { running, draft }] = [useCommandNames(), pipeline];
  const [retriesFailed, setRetriesFailed] = useState(false);
  const agenda = draft ?? stored.data ?? BLANK_AGENDA;
  const change = (changes: Partial<Agenda>): void => pipeline.setDraft({ ...agenda, ...changes });

  const saving = useMutation({
    mutationFn: async (edited: Agenda) => {
      await backend.saveAgenda(edited);
      await stored.refetch();
      pipeline.setDraft(undefined);
    },
  });
  const start = (isDryRun: boolean): void => {
    const run = (): void => pipeline.startAgenda(isDryRun, retriesFailed);
    if (draft) saving.mutateAsync(draft).then(run, () => undefined);
    else run();
  };
  const fault = agendaObstacle(agenda, commands);
  const isEmpty = !draft && !stored.data;
  const obstacle = running
    ? `${running.stage.label} is running.`
    : (fault ?? (isEmpty ? "The study has no saved plan yet." : undefined));
  const isFree = obstacle === undefined && !saving.isPending;

  return (
    <div className="saved-plan">
      <div className="pane stage">
        {stored.error && <Failure error={stored.error} />}
        <fieldset disabled={!canChange || stored.isPending || saving.isPending || running?.stage === AGENDA}>
          <h2>Models</h2>
          <div className="form">
            {ROLES.map(([role, label, none, hint]) => (
              <ModelField
                key={role}
                {...{ label, none, hint }}
                value={agenda[role]}
                onChange={(model) => change({ [role]: model })}
              />
            ))}
            <Checkbox checked={agenda.merge} onChange={(merge) => change({ merge })}>
              Merge the repeats: the judge compares their findings in pairs. That can cost more than the audits, and
              cost the PROBE paper $1,007
            </Checkbox>
          </div>
          <h2>Configurations</h2>
          <Configurations audits={agenda.audits} commands={commands} onChange={(audits) => change({ audits })} />
          <h2>Panel</h2>
          <div className="form">
            <Checkbox checked={agenda.panel !== null} onChange={(on) => change({ panel: on ? BLANK_PANEL : null })}>
              Put a sample of each configuration's findings to a panel of judges
            </Checkbox>
            {agenda.panel && <PanelFields panel={agenda.panel} onChange={(panel) => change({ panel })} />}
          </div>
        </fieldset>
      </div>
      <div className="pane stage">
        <fieldset disabled={!canChange || saving.isPending || running?.stage === AGENDA}>
          <h2>Run the plan</h2>
          <p>It does whatever the study still lacks, in order. Estimate and Run save the plan first.</p>
          <div className="form">
            <NumberField
              label={CONTROL_LABELS.budget}
              hint="For the whole study, with what it has cost so far"
              placeholder="No limit"
              value={agenda.budget_usd}
              onChange={(budget_usd) => change({ budget_usd })}
            />
            <Checkbox checked={retriesFailed} onChange={setRetriesFailed}>
              {SWITCH_LABELS.retry_failed}: ask again where a model refused, an answer could not be used or a pass ran
              out of time
            </Checkbox>
          </div>
        </fieldset>
        {saving.isError && <Failure error={saving.error} />}
        <StageActions name={AGENDA.name} pipeline={pipeline}>
          <button disabled={!draft || !canChange || !isFree} onClick={() => saving.mutate(agenda)}>
            Save
          </button>
          <button disabled={!isFree || (!!draft && !canChange)} onClick={() => start(true)}>
            Estimate
          </button>
          <button className="primary" disabled={!isFree || !canChange} onClick={() => start(false)}>
            Run
          </button>
          {draft && (
            <button className="link" onClick={() => pipeline.setDraft(undefined)}>
              Discard the changes
            </button>
          )}
          <span className="muted">{obstacle}</span>
        </StageActions>
      </div>
    </div>
  );
}

interface ListProps {
  audits: PlannedAudit[];
  commands: string[];
  onChange: (audits: PlannedAudit[]) => void;
}

function Configurations({ audits, commands, onChange }: ListProps): ReactElement {
  const change = (place: number, changes: Partial<PlannedAudit>): void =>
    onChange(audits.map((planned, index) => (index === place ? { ...planned, ...changes } : planned)));
  return (
    <>
      {audits.map(({ audit, model }, place) => (
        <div key={place} className="form configuration" role="group" aria-label={`Configuration ${place + 1}`}>
          <div className="row heading">
            <h3>Configuration {place + 1}</h3>
            <button className="link" onClick={() => onChange(audits.filter((_, index) => index !== place))}>
              Remove
            </button>
          </div>
          <AuditFields audit={audit} onChange={(edited) => change(place, { audit: edited })}>
            <ModelField
              label={CONTROL_LABELS.model}
              none={commands.includes(audit.finder ?? "") ? "None" : "Choose…"}
              value={model}
              onChange={(name) => change(place, { model: name })}
            />
          </AuditFields>
        </div>
      ))}
      <div className="row">
        <button onClick={() => onChange([...audits, { model: null, audit: BLANK_AUDIT }])}>
          <Plus /> Add a configuration
        </button>
      </div>
    </>
  );
}
