/** The stages, the options that each takes, and how those become a request. */

import type { Granularity, StageRequest, StageStatus, Task } from "../backend/types";

export type StageName = "mine" | "flag" | "match" | "merge" | "classify" | "calibrate";
/** `model` is a stage's ordinary way. `rules` and `filter` ask no model. */
export type Way = "model" | "rules" | "filter" | "induce";
export type Switch = "redo" | "no_links" | "no_filter" | "rescore" | "accept_failures" | "retry_failed";

export interface Stage {
  name: StageName;
  label: string;
  /** Each way's label, and what the stage does that way. */
  ways: [Way, string, string][];
  takesConfigs: boolean;
  switches: [Switch, string][];
  /** Why it has no work, when it has none. */
  whenIdle: string;
}

const RETRY: [Switch, string] = ["retry_failed", "Ask again where the model refused, or its answer could not be used"];
const ACCEPT: [Switch, string] = ["accept_failures", "Finish although the judge has failed on some pairs"];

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
      ["redo", "Also replace a reference set that another model has mined"],
      ["no_links", "Do not ask GitHub for linked issues and pull requests"],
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
      ["no_filter", "Judge every pair, without the filter, of scored runs too"],
      ["rescore", "Judge the scored runs anew. Earlier verdicts are kept, and the new ones count"],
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
        "Induce a new one",
        "Induces a taxonomy from the chosen records, and classifies the whole study by it.",
      ],
    ],
    takesConfigs: true,
    switches: [["redo", "Classify the records that have a type already too"], RETRY],
    whenIdle: "No bug or finding",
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
};

export const asksModel = (way: Way): boolean => way === "model" || way === "induce";

export function switchesOf(stage: Stage, way: Way): [Switch, string][] {
  if (way === "rules") return stage.switches.filter(([name]) => name === "redo");
  return stage.switches.filter(([name]) => way === "model" || (way === "induce" && name !== "redo"));
}

/** Only what the form shows counts: an option that was set for another way is left out. */
export function requestOf(stage: Stage, form: StageForm, isDryRun: boolean): StageRequest {
  const isOn = (name: Switch): boolean =>
    form.switches.includes(name) && switchesOf(stage, form.way).some(([shown]) => shown === name);
  const asked = asksModel(form.way) ? form : BLANK_FORM;
  const tasks: Record<StageName, Task> = {
    mine: { name: "mine", rules_only: form.way === "rules", redo: isOn("redo"), no_links: isOn("no_links") },
    flag: { name: "flag" },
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
      model: asked.model || null,
      budget: asked.budget,
      dry_run: isDryRun,
      retry_failed: isOn("retry_failed"),
      batch_out: asked.batchOut.trim() || null,
      batch_in: asked.batchIn,
    },
  };
}

/** Why the stage cannot start with these options. */
export function obstacleOf(stage: Stage, form: StageForm): string | undefined {
  if (stage.name === "calibrate" && !form.labels.trim()) return "Choose a file of labelled pairs.";
  if (!asksModel(form.way)) return undefined;
  if (!form.model) return "Choose a model.";
  const numbers = [form.budget, form.repeats, ...(form.way === "induce" ? Object.values(form.granularity) : [])];
  return numbers.some(Number.isNaN) ? "One of the numbers cannot be read." : undefined;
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
