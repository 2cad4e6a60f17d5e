/** The stages, the options that each takes, and how those become a request. */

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
import { CONTROL_LABELS } from "../wording";
import type { SWITCH_LABELS } from "../wording";

export type StageName =
  "mine" | "flag" | "plan" | "environment" | "audit" | "match" | "merge" | "classify" | "validate" | "calibrate";
/** `model` is a stage's ordinary way. Of the others, only `induce` asks a model. */
export type Way = "model" | "rules" | "filter" | "induce" | "image" | "dockerfile";
export type Switch = keyof typeof SWITCH_LABELS;

export interface Stage {
  name: StageName;
  label: string;
  /** Each way's label, and what the stage does that way. */
  ways: [[Way, string, string], ...[Way, string, string][]];
  takesConfigs: boolean;
  /** Each with what it does. */
  switches: [Switch, string][];
  /** Why it has no work, when it has none. */
  whenIdle: string;
}

const RETRY: [Switch, string] = ["retry_failed", "ask again where the model refused, or its answer could not be used"];
const ACCEPT: [Switch, string] = ["accept_failures", "finish although the judge has failed on some pairs"];

export const STAGES: [Stage, ...Stage[]] = [
  {
    name: "mine",
    label: "Mine",
    ways: [
      ["model", "With a model", "Builds the reference set: the bugs present at the snapshot, and fixed in the window."],
      [
        "rules",
        "Rules only",
        "Builds a first reference set from keywords, anchoring and SZZ. It is marked as heuristic.",
      ],
    ],
    takesConfigs: false,
    switches: [
      ["redo", "also replace a reference set that another model has mined"],
      ["no_links", "do not ask GitHub for linked issues and pull requests"],
      ["accept_failures", "store the reference set although some questions have no usable answer"],
      RETRY,
    ],
    whenIdle: "No repository to mine",
  },
  {
    name: "flag",
    label: "Flag",
    ways: [["model", "", "Audits the reference set for false positives. It flags them, and never removes one."]],
    takesConfigs: false,
    switches: [RETRY],
    whenIdle: "No bug with a fix commit",
  },
  {
    name: "plan",
    label: "Plan",
    ways: [
      [
        "rules",
        "",
        "Divides each snapshot's files into passes, by its call graph. Every configuration gets the same plan.",
      ],
    ],
    takesConfigs: false,
    switches: [],
    whenIdle: "No snapshot to plan",
  },
  {
    name: "environment",
    label: "Environment",
    ways: [
      [
        "image",
        "An image",
        "Runs a repository's code in an image that the container engine has. Without an environment, agents only read the code.",
      ],
      ["dockerfile", "A Dockerfile", "Builds your Dockerfile, with the network, on the snapshot as its context."],
      [
        "model",
        "An agent",
        "Has a model write a Dockerfile, which is built and tested until the repository's tests run.",
      ],
    ],
    takesConfigs: false,
    switches: [RETRY],
    whenIdle: "No snapshot to run",
  },
  {
    name: "audit",
    label: "Audit",
    ways: [["model", "", "Has a finder look for bugs in the snapshots, pass by pass. Each repeat becomes a run."]],
    takesConfigs: false,
    switches: [["retry_failed", "run the passes again that failed or ran out of time"]],
    whenIdle: "No pass begun",
  },
  {
    name: "match",
    label: "Match",
    ways: [
      [
        "model",
        "With a judge",
        "Scores the runs: the filter chooses pairs of a finding and a bug, and a judge rules on each.",
      ],
      [
        "filter",
        "Filter only",
        "Stores the pairs that pass the filter. That gives an upper bound on recall, and no score.",
      ],
    ],
    takesConfigs: true,
    switches: [
      ["no_filter", "without the filter, and of scored runs too"],
      ["rescore", "judge the scored runs anew. Earlier verdicts are kept, and the new ones count"],
      ACCEPT,
      RETRY,
    ],
    whenIdle: "No run to score",
  },
  {
    name: "merge",
    label: "Merge",
    ways: [["model", "", "Merges each configuration's repeats into distinct findings."]],
    takesConfigs: true,
    switches: [ACCEPT, RETRY],
    whenIdle: "No repeated run",
  },
  {
    name: "classify",
    label: "Classify",
    ways: [
      ["model", "By the study's taxonomy", "Gives each bug and finding a type and a trigger."],
      [
        "induce",
        CONTROL_LABELS.induce,
        "Induces a taxonomy from the chosen records, and classifies the whole study by it.",
      ],
    ],
    takesConfigs: true,
    switches: [["redo", "classify the records that have a type already too"], RETRY],
    whenIdle: "No bug or finding",
  },
  {
    name: "validate",
    label: "Validate",
    ways: [
      [
        "model",
        "",
        "Puts a sample of each configuration's findings to a panel, which rules whether each is a real bug.",
      ],
    ],
    takesConfigs: true,
    switches: [RETRY],
    whenIdle: "No finding judged",
  },
  {
    name: "calibrate",
    label: "Calibrate",
    ways: [
      ["model", "Filter and judge", "Scores the filter and a judge against labelled pairs, and tunes the thresholds."],
      ["filter", "Filter only", "Scores the filter against labelled pairs, and tunes the thresholds."],
    ],
    takesConfigs: false,
    switches: [RETRY],
    whenIdle: "Against labelled pairs",
  },
];

export interface StageForm {
  way: Way;
  model: string;
  repos: string[];
  configs: string[];
  budget: number | null;
  switches: Switch[];
  batchOut: string;
  batchIn: string[];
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
        : { name: "match", no_filter: isOn("no_filter"), rescore: isOn("rescore") },
    merge: { name: "merge" },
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
