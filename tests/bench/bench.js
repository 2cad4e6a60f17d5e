/** Times the workbench and the reference analyses on one simulated study of the paper's size. Run it with scripts/bench. */

import { rmSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { Desktop } from "../window/driver.js";
import { measure, median, probe, race, scratch } from "./measure.js";

const [python, reference] = process.argv.slice(2);
const [tables, study, analyses] = [
  join(scratch, "tables"),
  join(scratch, "study.probe"),
  join(reference, "analyses.py"),
];
const MAIN_VIEWS = ["Repositories", "Bug types", "Ensembles", "Divergence"];

/** Runs in the page: the milliseconds from ticking a box until the frame that shows the new figure is over. */
function timeRedraw(index) {
  return new Promise((resolve) => {
    const start = performance.now();
    const observer = new MutationObserver(() => {
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
    });
    observer.observe(document.querySelector(".drawing"), { childList: true });
    document.querySelectorAll(".filter-menu input[type=checkbox]")[index].click();
  });
}

/** Each view gets a new process, so that none of its filters has been computed before. */
async function timeRedraws() {
  const [desktop, times] = [await Desktop.start(), {}];
  try {
    for (const view of ["Overview", ...MAIN_VIEWS]) {
      await desktop.launch(study);
      await desktop.show(view);
      await desktop.click(".filter", "Repos");
      await desktop.click(".filter-menu .checkbox", "repo-20");
      await desktop.click(".filter-menu button", "All but these");
      await desktop.settled();
      times[view] = [];
      for (let index = 18; index > 9; index--) times[view].push(await desktop.run(timeRedraw, index));
    }
  } finally {
    await desktop.stop();
  }
  return times;
}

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

  const times = await timeRedraws();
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
