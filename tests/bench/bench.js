/** Times the workbench and the reference analyses on one simulated study of the paper's size. Run it with scripts/bench. */

import { rmSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { measure, median, probe, race, scratch } from "./measure.js";
import { MAIN_VIEWS, timeRedraws } from "./redraws.js";

const [python, reference] = process.argv.slice(2);
const [tables, study, analyses] = [
  join(scratch, "tables"),
  join(scratch, "study.probe"),
  join(reference, "analyses.py"),
];

const PEER_REDRAW = `
import sys, time
from pathlib import Path
sys.path.insert(0, sys.argv[1])
import analyses
for last in (19, 15, 14, 13):
    study = analyses.Study(Path(sys.argv[2]), 0, repos=[f"sim/repo-{n:02}" for n in range(1, last + 1)])
    study.duplicates
    start = time.perf_counter()
    analyses.draw(study, Path(sys.argv[3]))
    print(1000 * (time.perf_counter() - start))
`;

try {
  measure(python, join(reference, "simulate.py"), tables, "--seed", "1", "--scale", "1");
  const summary = measure(probe, "import", tables, "-o", study).stdout.split(": ")[1];
  console.log(`${cpus().length} cores of ${cpus()[0].model}; ${summary}`);

  const figures = [
    probe,
    "figure",
    study,
    "by-repo",
    "taxonomy",
    "ensemble",
    "divergence",
    "-o",
    scratch,
    "--format",
    "svg",
  ];
  const peerFigures = [python, analyses, tables, "--figures", scratch];
  // Matplotlib builds its font cache on first use, which is no part of the work.
  measure(...peerFigures);
  console.log("| Task | Workbench | Reference | Faster by |\n|---|---|---|---|");
  race("The four main figures, as SVG", 5, figures, peerFigures);
  race(
    "`contamination`, 100,000 permutations",
    1,
    [probe, "table", study, "contamination"],
    [python, analyses, tables, "contamination"],
  );

  const redraws = Object.entries(await timeRedraws(study));
  const times = Object.fromEntries(redraws.map(([view, all]) => [view, all.map(({ total }) => total)]));
  const peer = median(
    measure(python, "-c", PEER_REDRAW, reference, tables, scratch).stdout.trim().split("\n").slice(1).map(Number),
  );
  const own = MAIN_VIEWS.reduce((sum, view) => sum + median(times[view]), 0);
  console.log(
    `| The four main views under a new filter | ${own.toFixed(0)} ms | ${peer.toFixed(0)} ms | ${(peer / own).toFixed(0)}× |`,
  );
  console.log("\n| Redraw in the window | Median | Slowest |\n|---|---|---|");
  for (const [view, own] of Object.entries(times))
    console.log(`| ${view} | ${median(own).toFixed(0)} ms | ${Math.max(...own).toFixed(0)} ms |`);
} finally {
  rmSync(scratch, { recursive: true });
}
