/** A stage's options, and how they become a request. */

import {
  BAD_NUMBER,
  BLANK_AUDIT,
  BLANK_ENVIRONMENT,
  BLANK_PANEL,
  auditObstacle,
  isBuiltIn,
  panelObstacle,
  recipeOf,
} from "../audit/choices";
import type { EnvironmentForm } from "../audit/choices";
import type { Audit, Granularity, Panel, StageRequest, StageStatus, Task } from "../backend/types";
import type { Stage, StageName, Switch, Way } from "./stageList";

export interface StageForm {
  way: Way;
  model: string;
  repos: string[];
  configs: string[];
  budget: number | null;
  switches: Switch[];
  batchOut: string;
  batchIn: string[];
  workspaces: string;
  testCommand: string;
  labels: string;
  repeats: number | null;
  granularity: Granularity;
  environment: EnvironmentForm;
  audit: Audit;
  panel: Panel;
  contextModel: string | null;
}

export const BLANK_FORM: StageForm = {
  way: "model",
  model: "",
  repos: [],
  configs: [],
  budget: null,
  switches: [],
  batchOut: "",
  batchIn: [],
  workspaces: "",
  testCommand: "",
  labels: "",
  repeats: null,
  granularity: { fewest_categories: null, most_categories: null, smallest: null, sample: null },
  environment: BLANK_ENVIRONMENT,
  audit: BLANK_AUDIT,
  panel: BLANK_PANEL,
  contextModel: null,
};

export const asksModel = (way: Way): boolean => way === "model" || way === "induce";

/** A vendor's program or a command talks to its model itself. */
export const takesBatches = (stage: Stage, form: StageForm): boolean =>
  asksModel(form.way) && (stage.name !== "audit" || isBuiltIn(form.audit));

export const takesWorkspaces = ({ name }: Stage): boolean => ["mine", "audit", "validate"].includes(name);

export function switchesOf(stage: Stage, way: Way): [Switch, string][] {
  if (way === "rules") return stage.switches.filter(([name]) => name === "redo");
  return stage.switches.filter(([name]) => way === "model" || (way === "induce" && name !== "redo"));
}

/** Only what the form shows counts: an option that was set for another way is left out. */
export function requestOf(stage: Stage, form: StageForm, isDryRun: boolean): StageRequest {
  const isOn = (name: Switch): boolean =>
    form.switches.includes(name) && switchesOf(stage, form.way).some(([shown]) => shown === name);
  const asked = asksModel(form.way) ? form : BLANK_FORM;
  const batches = takesBatches(stage, form) ? form : BLANK_FORM;
  const tasks: Record<StageName, Task> = {
    mine: { name: "mine", rules_only: form.way === "rules", redo: isOn("redo"), no_links: isOn("no_links") },
    flag: { name: "flag" },
    plan: { name: "plan" },
    environment: { name: "environment", recipe: recipeOf(form.way, form.environment) },
    audit: { name: "audit", audit: form.audit, command: null, context_model: form.contextModel },
    validate: { name: "validate", panel: form.panel, context_model: form.contextModel },
    match:
      form.way === "filter"
        ? { name: "filter" }
        : {
            name: "match",
            no_filter: isOn("no_filter"),
            rescore: isOn("rescore"),
            rule: isOn("strict") ? "strict" : null,
          },
    merge: { name: "merge" },
    control: { name: "control", test_command: form.testCommand.trim() || null },
    examine: { name: "examine", read_only: isOn("read_only") },
    classify:
      form.way === "induce"
        ? { name: "induce", granularity: form.granularity }
        : { name: "classify", redo: isOn("redo") },
    calibrate: { name: "calibrate", labels: form.labels, repeats: asked.repeats ?? 1 },
  };
  return {
    task: tasks[stage.name],
    repos: form.repos,
    configs: stage.takesConfigs ? form.configs : [],
    accept_failures: isOn("accept_failures"),
    asking: {
      model: (stage.name !== "validate" && asked.model) || null,
      budget: asked.budget,
      dry_run: isDryRun,
      retry_failed: isOn("retry_failed"),
      batch_out: batches.batchOut.trim() || null,
      batch_in: batches.batchIn,
      workspaces: (takesWorkspaces(stage) && batches.workspaces.trim()) || null,
    },
  };
}

/** Why the stage cannot start with these options. `commands` are the finders that need no model. */
export function obstacleOf(stage: Stage, form: StageForm, commands: string[]): string | undefined {
  if (stage.name === "calibrate" && !form.labels.trim()) return "Choose a file of labelled pairs.";
  if (form.way === "image" && !form.environment.image.trim()) return "Name an image.";
  if (form.way === "dockerfile" && !form.environment.dockerfile.trim()) return "Choose a Dockerfile.";
  if (!asksModel(form.way)) return undefined;
  const own = askingObstacle(stage, form, commands);
  if (own) return own;
  const numbers = [form.budget, form.repeats, ...(form.way === "induce" ? Object.values(form.granularity) : [])];
  return numbers.some(Number.isNaN) ? BAD_NUMBER : undefined;
}

function askingObstacle({ name }: Stage, form: StageForm, commands: string[]): string | undefined {
  if (name === "validate") return panelObstacle(form.panel);
  if (name === "audit") return auditObstacle(form.audit, form.model, commands);
  return form.model ? undefined : "Choose a model.";
}

/** An estimate builds nothing, so only a start needs the consent. */
export function lacksConsent({ name }: Stage, { way, environment }: StageForm): boolean {
  return name === "environment" && way === "model" && !environment.allowNetwork;
}

export type StageState = "idle" | "waiting" | "incomplete" | "done";

export function stateOf({ done, total, ledger }: StageStatus): StageState {
  if (total === 0) return "idle";
  if (done >= total) return "done";
  return done > 0 || ledger.states.length > 0 ? "incomplete" : "waiting";
}

/** Mining or matching, whichever stands between the study and its scores. */
export function nextStage(statuses: StageStatus[]): StageName {
  const mining = statuses.find(({ name }) => name === "mine");
  const hasWork = statuses.some(({ total }) => total > 0);
  return !hasWork || (mining && mining.done < mining.total) ? "mine" : "match";
}
