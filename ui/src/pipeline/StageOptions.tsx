import { X } from "lucide-react";
import type { ReactElement } from "react";
import { AuditFields, ModelField, PanelFields } from "../audit/AuditFields";
import { EnvironmentFields } from "../audit/Environments";
import { backend } from "../backend";
import type { Filter, Granularity, Model } from "../backend/types";
import { Checkbox } from "../components/Checkbox";
import { Field, Folded, NumberField, SelectField, TextField } from "../components/Form";
import { fileName } from "../text";
import { CONTROL_LABELS, SWITCH_LABELS } from "../wording";
import { FilterMenu } from "../workbench/FilterBar";
import { asksModel, switchesOf, takesBatches, takesWorkspaces } from "./stages";
import type { Stage } from "./stageList";
import type { StageForm } from "./stages";

const GRANULARITY: [keyof Granularity, string, string][] = [
  ["fewest_categories", "Fewest types", "25 unless given, or fewer in a small study"],
  ["most_categories", "Most types", "40 unless given, or fewer in a small study"],
  ["smallest", "Smallest type", "One with fewer records is merged; 1 in 108 records unless given"],
  ["sample", "Sample", "The records to propose types from; 2,500 unless given"],
];

interface Props {
  stage: Stage;
  form: StageForm;
  models: Model[];
  choices: Filter;
  /** Whether the audit's finder is a command, which needs no model. */
  isCommand: boolean;
  onChange: (changes: Partial<StageForm>) => void;
  onSettings: () => void;
}

export function StageOptions({ stage, form, models, choices, isCommand, onChange, onSettings }: Props): ReactElement {
  const [asks, switches] = [asksModel(form.way), switchesOf(stage, form.way)];
  const model = models.find(({ name }) => name === form.model);
  const granularity = form.way === "induce" ? GRANULARITY : [];
  const hasBatches = takesBatches(stage, form);
  const inUse = [
    ...switches.map(([name]) => form.switches.includes(name)),
    ...granularity.map(([name]) => form.granularity[name] !== null),
    hasBatches && form.batchOut !== "",
    hasBatches && form.batchIn.length > 0,
    hasBatches && form.workspaces !== "",
  ];
  const modelField =
    models.length === 0 ? (
      <Field label={CONTROL_LABELS.model} hint="The settings name no model yet.">
        {() => <button onClick={onSettings}>Add a model…</button>}
      </Field>
    ) : (
      <SelectField
        label={CONTROL_LABELS.model}
        hint={model && describe(model)}
        value={form.model}
        choices={[["", isCommand ? "None" : "Choose…"], ...models.map(({ name }) => [name, name] as const)]}
        onChange={(name) => onChange({ model: name })}
      />
    );

  return (
    <>
      <div className="form">
        {stage.name === "calibrate" && (
          <TextField
            label="Labelled pairs"
            placeholder="A table with finding_id, bug_id and verdict"
            value={form.labels}
            onChange={(labels) => onChange({ labels })}
            browse={() => backend.chooseFile("Labelled pairs", "Tables", ["csv", "jsonl", "json"])}
          />
        )}
        {asks && stage.name !== "audit" && stage.name !== "validate" && modelField}
        {stage.name === "environment" && (
          <EnvironmentFields
            way={form.way}
            form={form.environment}
            onChange={(environment) => onChange({ environment })}
          />
        )}
        {stage.name === "control" && (
          <TextField
            label={CONTROL_LABELS.test}
            placeholder="The environment's; the tests' names go after it, or where it has {tests}"
            value={form.testCommand}
            onChange={(testCommand) => onChange({ testCommand })}
          />
        )}
        {stage.name === "audit" && (
          <AuditFields
            audit={form.audit}
            // A model that was chosen for one finder would become part of a command's name and of its run.
            onChange={(audit) => onChange(audit.finder === form.audit.finder ? { audit } : { audit, model: "" })}
          >
            {modelField}
          </AuditFields>
        )}
        {stage.name === "validate" && <PanelFields panel={form.panel} onChange={(panel) => onChange({ panel })} />}
        {(stage.name === "audit" || stage.name === "validate") && (
          <ModelField
            label={CONTROL_LABELS.context_model}
            hint="Writes a repository's context document, if it has none yet"
            none={stage.name === "audit" ? "The audit's own" : "The first judge"}
            value={form.contextModel}
            onChange={(contextModel) => onChange({ contextModel })}
          />
        )}
        {asks && stage.name === "calibrate" && (
          <NumberField
            label="Repeats"
            hint="How often the judge rules on each pair"
            isWhole
            placeholder="1"
            value={form.repeats}
            onChange={(repeats) => onChange({ repeats })}
          />
        )}
        {asks && (
          <NumberField
            label={CONTROL_LABELS.budget}
            hint={
              stage.name !== "validate" && model && !model.prices
                ? "A budget needs the model's prices"
                : "It stops before it could spend more"
            }
            placeholder="No limit"
            value={form.budget}
            onChange={(budget) => onChange({ budget })}
          />
        )}
        <Field label="Work on">
          {() => (
            <>
              <FilterMenu
                label="Repos"
                values={choices.repos}
                chosen={form.repos}
                onChange={(repos) => onChange({ repos })}
              />
              {stage.takesConfigs && (
                <FilterMenu
                  label="Configs"
                  values={choices.configs}
                  chosen={form.configs}
                  onChange={(configs) => onChange({ configs })}
                />
              )}
            </>
          )}
        </Field>
      </div>
      {switches.length > 0 && (
        <Folded inUse={inUse.filter(Boolean).length}>
          {switches.map(([name, meaning]) => (
            <Checkbox
              key={name}
              checked={form.switches.includes(name)}
              onChange={(on) =>
                onChange({ switches: on ? [...form.switches, name] : form.switches.filter((other) => other !== name) })
              }
            >
              {SWITCH_LABELS[name]}: {meaning}
            </Checkbox>
          ))}
          {granularity.map(([name, label, hint]) => (
            <NumberField
              key={name}
              {...{ label, hint }}
              isWhole
              value={form.granularity[name]}
              onChange={(value) => onChange({ granularity: { ...form.granularity, [name]: value } })}
            />
          ))}
          {hasBatches && <BatchFiles {...{ stage, form, onChange }} />}
        </Folded>
      )}
    </>
  );
}

function describe({ id, effort, provider }: Model): string {
  return `${id}${effort ? ` (${effort})` : ""}, through ${provider || "batch files only"}`;
}

function BatchFiles({ stage, form, onChange }: Pick<Props, "stage" | "form" | "onChange">): ReactElement {
  const add = async (): Promise<void> => {
    const path = await backend.chooseFile("Read a batch's answers", "JSON Lines", ["jsonl"]);
    if (path) onChange({ batchIn: [...new Set([...form.batchIn, path])] });
  };
  return (
    <>
      <TextField
        label={CONTROL_LABELS.batch_out}
        placeholder="Send nothing, and write the pending requests here"
        value={form.batchOut}
        onChange={(batchOut) => onChange({ batchOut })}
        browse={() => backend.chooseTarget("Write the requests to", `${stage.name}-requests.jsonl`)}
      />
      <Field
        label={CONTROL_LABELS.batch_in}
        hint={form.batchIn.length === 0 && "Send nothing, and first read their answers"}
      >
        {() => (
          <>
            {form.batchIn.map((path) => (
              <button
                key={path}
                title={path}
                aria-label={`Leave out ${fileName(path)}`}
                onClick={() => onChange({ batchIn: form.batchIn.filter((other) => other !== path) })}
              >
                {fileName(path)} <X />
              </button>
            ))}
            <button onClick={() => void add()}>Add a file…</button>
          </>
        )}
      </Field>
      {takesWorkspaces(stage) && (
        <TextField
          label={CONTROL_LABELS.workspaces}
          placeholder="A folder of trees for agents that work elsewhere, and send back only a final answer"
          value={form.workspaces}
          onChange={(workspaces) => onChange({ workspaces })}
          browse={() => backend.chooseFolder("Write the workspaces to")}
        />
      )}
    </>
  );
}
