/** The stages, their ways and their switches. */

import { CONTROL_LABELS } from "../wording";
import type { SWITCH_LABELS } from "../wording";

export type StageName =
  | "mine"
  | "flag"
  | "plan"
  | "environment"
  | "control"
  | "audit"
  | "match"
  | "merge"
  | "classify"
  | "validate"
  | "examine"
  | "calibrate";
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
    name: "control",
    label: "Control",
    ways: [
      [
        "rules",
        "",
        "Builds each fixed tree: the snapshot with its reference fixes applied. With an environment, it checks that each fix's tests fail before and pass after.",
      ],
    ],
    takesConfigs: false,
    switches: [],
    whenIdle: "No fix to apply",
  },
  {
    name: "audit",
    label: "Audit",
    ways: [["model", "", "Has a finder look for bugs in the snapshots, pass by pass. Each repeat becomes a run."]],
    takesConfigs: false,
    switches: [
      ["retry_failed", "run the passes again that failed or ran out of time"],
      ["accept_failures", "count passes whose provider could not be reached as failed, and store the rest"],
    ],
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
      [
        "strict",
        "the lines have to overlap a hunk of the fix, and the judge to agree with its diff. Patches always are",
      ],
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
    name: "examine",
    label: "Examine",
    ways: [
      [
        "model",
        "",
        "Has a judge read each report. With an environment, it also runs a script that is written for the report, and the test that the report cites.",
      ],
    ],
    takesConfigs: true,
    switches: [["read_only", "run nothing, even where there is an environment"], RETRY],
    whenIdle: "No report examined",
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
