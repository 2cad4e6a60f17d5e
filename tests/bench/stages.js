/** Times the filter, rules-only mining and planning, and checks each against its peer. Run it with scripts/bench-stages. */

import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { compare, measure, probe, race, scratch, spell, summed } from "./measure.js";

const [python, reference, tables, ...clones] = process.argv.slice(2);
const [study, exported] = [join(scratch, "study.probe"), join(scratch, "exported")];
const presets = JSON.parse(readFileSync("datasets/repositories.json", "utf8"));
const AGAINST_PYDRILLER = ["honojs/hono", "py-pdf/pypdf"];
const table = (name) => JSON.parse(measure(probe, "table", study, name, "--format", "json").stdout);

/** Both sides have the model on disk. Each of the workbench's rounds starts from a freshly imported study. */
function raceFilter() {
  const ours = () => {
    measure(probe, "import", tables, "-o", study, "--force");
    return measure(probe, "match", study, "--filter-only");
  };
  const cold = () => {
    rmSync(join(scratch, ".cache/probe-workbench/embeddings"), { recursive: true });
    return ours();
  };
  const theirs = () => measure(python, join(reference, "prefilter.py"), tables);
  ours();
  const [header, ...expected] = theirs()
    .stdout.trim()
    .split("\n")
    .map((line) => line.split(","));
  const rounds = [1, 2, 3].map(() => [cold(), ours(), theirs()]);
  const [fromCold, cached, peer] = [0, 1, 2].map((side) => summed(rounds.map((round) => round[side])));
  compare("`match --filter-only`, from cold", fromCold, peer);
  compare("`match --filter-only`, with its cache", cached, peer);

  const found = new Map(table("candidates").map((row) => [`${row.finding_id},${row.bug_id}`, row]));
  const gaps = expected.flatMap(([finding, bug, ...signals]) =>
    signals.map((value, at) => Math.abs(value - found.get(`${finding},${bug}`)?.[header[at + 2]])),
  );
  return `${found.size} candidates against the peer's ${expected.length}; the largest difference in a signal is ${Math.max(...gaps).toFixed(5)}.`;
}

function mine(name, path) {
  const preset = presets.find((preset) => preset.repo.toLowerCase() === name.toLowerCase());
  measure(probe, "new", study, "--force");
  measure(probe, "add-repo", study, path, "--preset", name);
  const ours = [probe, "mine", study, "--rules-only", "--redo"];
  const [mined, planned, [size]] = [measure(...ours), measure(probe, "plan", study), table("repos")];
  let agreement = "";
  if (AGAINST_PYDRILLER.includes(preset.repo)) {
    measure(probe, "export", study, "-o", exported, "--force");
    const window = [path, preset.snapshot, preset.window_end, preset.source_root];
    const fixes = ["--fixes", join(exported, "commits.csv")];
    race(`\`mine --rules-only\` on ${name}`, 1, ours, [python, "tests/bench/pydriller_szz.py", ...window, ...fixes]);
    const blame = [path, preset.snapshot, join(exported, "funnel.csv"), "--source-root", preset.source_root];
    agreement = measure(python, "tests/bench/szz_blame.py", ...blame)
      .stdout.trim()
      .split("\n")
      .at(-1);
  }
  const isExact = Object.entries(preset.measured).every(([column, count]) => size[column] === count);
  const cells = [name, size.commits, size.lines, isExact ? "yes" : "NO", spell(mined), size.passes, spell(planned)];
  return `| ${[...cells, agreement].join(" | ")} |`;
}

try {
  console.log("| Task | Workbench | Peer | Faster by |\n|---|---|---|---|");
  const filter = raceFilter();
  const rows = clones.map((clone) => mine(...clone.split(/=(.*)/)));
  console.log(
    `\n${filter}\n\n| Repository | Commits | Lines | As pinned | Mining | Passes | Planning | SZZ and blame |`,
  );
  console.log(["|---|---|---|---|---|---|---|---|", ...rows].join("\n"));
} finally {
  rmSync(scratch, { recursive: true });
}
