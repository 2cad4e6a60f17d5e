/** Times the workbench on a study of the paper's size and on one ten times as large. Run it with scripts/bench. */

import { rmSync } from "node:fs";
import { join } from "node:path";
import { measure, median, probe, scratch, spell } from "./measure.js";
import { timeRedraws } from "./redraws.js";

const [python, reference] = process.argv.slice(2);

/** The larger study has each repository ten times, so that every table and figure grows. */
const TENFOLD = `
import csv, sys
from pathlib import Path
source, target = map(Path, sys.argv[1:])
target.mkdir()
for file in source.glob("*.csv"):
    header, *rows = csv.reader(file.open())
    ids = [at for at, name in enumerate(header) if name in ("repo", "bug_id", "finding_id", "finding_a", "finding_b")]
    out = csv.writer((target / file.name).open("w"))
    out.writerow(header)
    for copy in range(10 if ids else 1):
        out.writerows([f"{cell}-{copy}" if copy and at in ids else cell for at, cell in enumerate(row)] for row in rows)
    del out
`;

function timeTasks(tables) {
  const [study, out] = [`${tables}.probe`, join(scratch, "out")];
  const times = { "`import`": measure(probe, "import", tables, "-o", study) };
  console.log(times["`import`"].stdout.trim().split(": ")[1]);
  for (const format of ["csv", "parquet"]) {
    times[`\`export --format ${format}\``] = measure(probe, "export", study, "-o", out, "--format", format);
    rmSync(out, { recursive: true });
  }
  times["`verify`"] = measure(probe, "verify", study);
  for (const view of VIEWS) {
    try {
      times[view] = measure(probe, "figure", study, view, "-o", join(scratch, "view.svg"));
    } catch (error) {
      if (!error.message.includes("has nothing to show")) throw error;
      console.log(`${view} has nothing to show on these tables`);
    }
  }
  return times;
}

const VIEWS = `overview by-repo taxonomy divergence ensemble separability like-for-like correlations compare unique
  combinations budget reruns overlap rediscovery discovery growth triggers validity extrapolation paired beliefs benchmark
  funnel repos bug-pool contamination`.split(/\s+/);

try {
  const [small, large] = [join(scratch, "small"), join(scratch, "large")];
  measure(python, join(reference, "simulate.py"), small, "--seed", "1", "--scale", "1");
  measure(python, "-c", TENFOLD, small, large);
  const [once, tenfold] = [small, large].map(timeTasks);
  console.log("| Task | Paper's size | Ten times | Ratio |\n|---|---|---|---|");
  for (const task of Object.keys(once)) {
    const ratio = tenfold[task].seconds / once[task].seconds;
    console.log(`| ${task} | ${spell(once[task])} | ${spell(tenfold[task])} | ${ratio.toFixed(1)} |`);
  }
  const redraws = [await timeRedraws(`${small}.probe`), await timeRedraws(`${large}.probe`)];
  console.log("\n| Redraw | Paper's size | Ten times | Longest pause of the page, ten times |\n|---|---|---|---|");
  for (const view of Object.keys(redraws[0])) {
    const cells = redraws.map((all) => median(all[view].map(({ total }) => total)));
    cells.push(Math.max(...redraws[1][view].map(({ pause }) => pause)));
    console.log(`| ${view} | ${cells.map((time) => `${time.toFixed(0)} ms`).join(" | ")} |`);
  }
} finally {
  rmSync(scratch, { recursive: true });
}
