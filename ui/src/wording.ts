/** The backend's sentences name the command line's flags and commands. Here they name the window's controls. */

export const SWITCH_LABELS = {
  accept_failures: "Accept failures",
  no_filter: "Judge every pair",
  no_links: "No links",
  redo: "Redo",
  rescore: "Rescore",
  read_only: "Read only",
  retry_failed: "Retry failures",
  strict: "Match strictly",
} as const;

export const CONTROL_LABELS = {
  allow_network: "Allow the network",
  batch_in: "Batch files in",
  batch_out: "Batch file out",
  budget: "Budget, USD",
  clone: "Repository",
  context_model: "Context model",
  cost: "Cost, USD",
  induce: "Induce a new one",
  model: "Model",
  read_only: "Read only",
  snapshot: "Audited commit",
  test: "Test command",
  tree: "Tree",
  workspaces: "Workspaces",
} as const;

const FLAGS = new Map<string, string>(Object.entries({ ...SWITCH_LABELS, ...CONTROL_LABELS }));

const COMMANDS = new Map([
  ["add-repo", "“Add a repository”"],
  ["add-patches", "“Add patches”"],
  ["add-run", "“Add a finder's file”"],
  ["attach", "“Attach” under Repositories"],
  ["remove", "“Remove”"],
  ["run", "the tab “Saved plan”"],
  ["settings", "Settings"],
  ["doctor", "“Check this machine”"],
  ["mine", "the Mine stage"],
  ["flag", "the Flag stage"],
  ["plan", "the Plan stage"],
  ["environment", "the Environment stage"],
  ["control", "the Control stage"],
  ["examine", "the Examine stage"],
  ["audit", "the Audit stage"],
  ["match", "the Match stage"],
  ["merge", "the Merge stage"],
  ["classify", "the Classify stage"],
  ["validate", "the Validate stage"],
]);

function controlOf(flag: string | undefined): string | undefined {
  const label = flag && FLAGS.get(flag.replaceAll("-", "_"));
  return label && `“${label}”`;
}

/** Only the first line is reworded. Further ones quote another program, whose flags are its own. */
export function inWindowWords(text: string): string {
  return text.replace(/^.*/, (line) =>
    line
      .replace(/`probe ([a-z-]+)(?: --([a-z-]+))?`/g, (whole, command: string, flag?: string) => {
        const place = COMMANDS.get(command);
        return place ? [place, controlOf(flag)].filter(Boolean).join(" with ") : whole;
      })
      .replace(/(^|[ (])--([a-z]+(?:-[a-z]+)*)(?![\w=-])/g, (whole, before: string, flag: string) =>
        controlOf(flag) ? `${before}${controlOf(flag)}` : whole,
      ),
  );
}
