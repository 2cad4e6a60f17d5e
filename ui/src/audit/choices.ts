/** What an audit, a panel and an environment start as, and what keeps each from running. */

import type { Agenda, Audit, Harness, Panel, Recipe, Trees } from "../backend/types";

export const BUILT_IN = "built-in";

export const HARNESSES: [Harness, string, string][] = [
  ["full", "Full", "Passes with the context document, their source, and their callers and callees"],
  ["passes", "Passes", "The same passes, with only their files' names"],
  ["vanilla", "Vanilla", "One request for the whole repository"],
  ["explore", "Explore", "The control experiment's agent: it reads within a budget, and estimates the bugs left"],
];

export const TREES: [Trees, string, string][] = [
  ["buggy", "The snapshot", "The repository with its reference bugs"],
  ["both", "Both, in pairs", "The control experiment: each repeat runs with the reference bugs and without them"],
  ["fixed", "The fixed tree", "The snapshot with the reference fixes applied"],
];

export const BLANK_AUDIT: Audit = {
  config: null,
  finder: null,
  harness: null,
  repeats: 1,
  tree: "buggy",
  calls: 60,
  read_only: false,
  pass_minutes: 180,
};

export const BLANK_PANEL: Panel = { tier1: [], tier2: [], sample: 100, seed: 0, read_only: false };

export const BLANK_AGENDA: Agenda = {
  budget_usd: null,
  miner: null,
  flagger: null,
  explorer: null,
  judge: null,
  merge: false,
  classifier: null,
  examiner: null,
  audits: [],
  panel: null,
};

export interface EnvironmentForm {
  image: string;
  dockerfile: string;
  testCommand: string;
  baseImage: string;
  allowNetwork: boolean;
}

export const BLANK_ENVIRONMENT: EnvironmentForm = {
  image: "",
  dockerfile: "",
  testCommand: "",
  baseImage: "",
  allowNetwork: false,
};

export function recipeOf(way: string, form: EnvironmentForm): Recipe {
  const test_command = form.testCommand.trim() || null;
  if (way === "image") return { from: "image", image: form.image.trim(), test_command };
  if (way === "dockerfile") return { from: "dockerfile", path: form.dockerfile, test_command };
  return { from: "agent", base_image: form.baseImage.trim() || null, allow_network: form.allowNetwork };
}

export const isBuiltIn = ({ finder }: Audit): boolean => (finder ?? BUILT_IN) === BUILT_IN;

export const BAD_NUMBER = "One of the numbers cannot be read.";

export function panelObstacle({ tier1, tier2, sample, seed }: Panel): string | undefined {
  if (tier1.length < 2) return "The first tier needs two or more judges.";
  if (tier2.length === 1) return "The second tier needs two or more judges, or none.";
  return [sample, seed].some(Number.isNaN) ? BAD_NUMBER : undefined;
}

/** `commands` are the finders that can do without a model. */
export function auditObstacle(audit: Audit, model: string | null, commands: string[]): string | undefined {
  if (!model && !commands.includes(audit.finder ?? BUILT_IN)) return "Choose a model.";
  return [audit.repeats, audit.pass_minutes, audit.calls].some(Number.isNaN) ? BAD_NUMBER : undefined;
}

export function agendaObstacle(agenda: Agenda, commands: string[]): string | undefined {
  const ofAudits = agenda.audits.map(({ audit, model }, index) => {
    const obstacle = auditObstacle(audit, model, commands);
    return obstacle && `Configuration ${index + 1}: ${obstacle}`;
  });
  return [
    Number.isNaN(agenda.budget_usd) ? "The budget cannot be read." : undefined,
    ...ofAudits,
    agenda.merge && !agenda.judge ? "Merging needs a judge." : undefined,
    agenda.panel ? panelObstacle(agenda.panel) : undefined,
  ].find(Boolean);
}
