/** The controls of a configuration and of the panel, which a stage and the saved plan share. */

import { useQuery } from "@tanstack/react-query";
import { X } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import { backend } from "../backend";
import type { Audit, Panel } from "../backend/types";
import { Checkbox } from "../components/Checkbox";
import { Field, NumberField, SelectField, TextField, orNull } from "../components/Form";
import { useSettings } from "../pipeline/queries";
import { CONTROL_LABELS } from "../wording";
import { BUILT_IN, HARNESSES, TREES, isBuiltIn } from "./choices";

/** A saved plan may name what this user's settings lack, and that has to stay visible. */
function withChosen(names: string[], chosen: string | null): (readonly [string, string])[] {
  const known = names.map((name) => [name, name] as const);
  return !chosen || names.includes(chosen) ? known : [...known, [chosen, `${chosen} (not in the settings)`]];
}

const useModelNames = (): string[] => useSettings().data?.[0].models.map(({ name }) => name) ?? [];

export const useCommandNames = (): string[] => useSettings().data?.[0].finders.map(({ name }) => name) ?? [];

interface ModelProps {
  label: string;
  hint?: string;
  /** What choosing no model means. */
  none: string;
  value: string | null;
  onChange: (model: string | null) => void;
}

export function ModelField({ label, hint, none, value, onChange }: ModelProps): ReactElement {
  return (
    <SelectField
      {...{ label, hint }}
      value={value ?? ""}
      choices={[["", none], ...withChosen(useModelNames(), value)]}
      onChange={(name) => onChange(orNull(name))}
    />
  );
}

interface AuditProps {
  audit: Audit;
  onChange: (audit: Audit) => void;
  /** The control of the model. */
  children: ReactNode;
}

export function AuditFields({ audit, onChange, children }: AuditProps): ReactElement {
  const finders = useQuery({ queryKey: ["settings", "finders"], queryFn: backend.finderNames, staleTime: 0 });
  const change = (changes: Partial<Audit>): void => onChange({ ...audit, ...changes });
  const usual = useCommandNames().includes(audit.finder ?? BUILT_IN) ? "vanilla" : "full";
  const harness = audit.harness ?? usual;
  return (
    <>
      <SelectField
        label="Finder"
        hint={!isBuiltIn(audit) && "It runs in the repository's environment"}
        value={audit.finder ?? BUILT_IN}
        choices={withChosen(finders.data ?? [BUILT_IN], audit.finder)}
        onChange={(name) => change(name === BUILT_IN ? { finder: null } : { finder: name, read_only: false })}
      />
      {children}
      <SelectField
        label="Harness"
        hint={HARNESSES.find(([name]) => name === harness)?.[2]}
        value={harness}
        choices={HARNESSES.map(([name, label]) => [name, label] as const)}
        onChange={(name) => change({ harness: name })}
      />
      {harness === "explore" && (
        <NumberField
          label="Calls"
          hint="How often it may list, read or grep"
          isWhole
          value={audit.calls}
          onChange={(value) => change({ calls: value ?? NaN })}
        />
      )}
      <SelectField
        label={CONTROL_LABELS.tree}
        hint={TREES.find(([name]) => name === audit.tree)?.[2]}
        value={audit.tree}
        choices={TREES.map(([name, label]) => [name, label] as const)}
        onChange={(tree) => change({ tree })}
      />
      <NumberField
        label="Repeats"
        hint="How many runs the configuration should have in all"
        isWhole
        value={audit.repeats}
        onChange={(value) => change({ repeats: value ?? NaN })}
      />
      <TextField
        label="Configuration"
        placeholder="Its row of the leaderboard; from the model, the finder and the harness unless given"
        value={audit.config ?? ""}
        onChange={(text) => change({ config: orNull(text) })}
      />
      <NumberField
        label="Time limit"
        hint="Minutes for one pass"
        value={audit.pass_minutes}
        onChange={(value) => change({ pass_minutes: value ?? NaN })}
      />
      {isBuiltIn(audit) && (
        <Checkbox checked={audit.read_only} onChange={(read_only) => change({ read_only })}>
          {CONTROL_LABELS.read_only}: give the agent no shell, even where there is an environment
        </Checkbox>
      )}
    </>
  );
}

export function PanelFields({ panel, onChange }: { panel: Panel; onChange: (panel: Panel) => void }): ReactElement {
  const change = (changes: Partial<Panel>): void => onChange({ ...panel, ...changes });
  return (
    <>
      <Tier
        label="First tier"
        hint="Each rules on every finding"
        judges={panel.tier1}
        onChange={(tier1) => change({ tier1 })}
      />
      <Tier
        label="Second tier"
        hint="They rule where the first tier does not agree"
        judges={panel.tier2}
        onChange={(tier2) => change({ tier2 })}
      />
      <NumberField
        label="Sample"
        hint="Findings from each configuration's first run"
        isWhole
        value={panel.sample}
        onChange={(value) => change({ sample: value ?? NaN })}
      />
      <NumberField label="Seed" isWhole value={panel.seed} onChange={(value) => change({ seed: value ?? NaN })} />
      <Checkbox checked={panel.read_only} onChange={(read_only) => change({ read_only })}>
        {CONTROL_LABELS.read_only}: give the judges no shell, even where there is an environment
      </Checkbox>
    </>
  );
}

interface TierProps {
  label: string;
  hint: string;
  judges: string[];
  onChange: (judges: string[]) => void;
}

/** One model may sit twice, and then gives two opinions. */
function Tier({ label, hint, judges, onChange }: TierProps): ReactElement {
  const models = useModelNames();
  return (
    <Field {...{ label, hint }}>
      {(id) => (
        <>
          {judges.map((judge, seat) => (
            <button
              key={seat}
              aria-label={`Take ${judge} out of the ${label.toLowerCase()}`}
              onClick={() => onChange(judges.filter((_, other) => other !== seat))}
            >
              {judge} <X />
            </button>
          ))}
          <select id={id} value="" onChange={({ target }) => onChange([...judges, target.value])}>
            <option value="">{models.length === 0 ? "The settings name no model" : "Add a judge…"}</option>
            {models.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </>
      )}
    </Field>
  );
}
