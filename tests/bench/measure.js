/** Timing whole processes. */

import { spawnSync } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const probe = join(process.env.PROBE_PROGRAMS, "probe");
/** Also the home folder of every process. */
export const scratch = mkdtempSync(join(tmpdir(), "probe-bench-"));

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** One whole process, in an environment that has only what a download needs. */
export function measure(...command) {
  const network = Object.entries(process.env).filter(([name]) => /^(SSL_CERT|HF_HUB|REQUESTS_CA)|_proxy$/i.test(name));
  const env = { ...Object.fromEntries(network), PATH: process.env.PATH, HOME: scratch, PYTHONDONTWRITEBYTECODE: "1" };
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync("/usr/bin/time", ["-f", "%M", ...command], {
    env,
    encoding: "utf8",
    maxBuffer: 1e8,
  });
  if (status !== 0) throw new Error(`${command.join(" ")}: ${stdout}${stderr}`);
  return { seconds: (performance.now() - start) / 1000, megabytes: stderr.trim().split("\n").at(-1) / 1000, stdout };
}

export const summed = (runs) => ({
  seconds: median(runs.map((run) => run.seconds)),
  megabytes: Math.max(...runs.map((run) => run.megabytes)),
});

export const spell = ({ seconds, megabytes }) => `${seconds.toFixed(2)} s, ${megabytes.toFixed(0)} MB`;

export function compare(task, own, peer) {
  const ratio = peer.seconds / own.seconds;
  console.log(`| ${task} | ${spell(own)} | ${spell(peer)} | ${ratio.toFixed(ratio < 10 ? 1 : 0)}× |`);
}

/** The two take turns, so that a busy spell slows both. */
export function race(task, rounds, ours, theirs) {
  const runs = Array.from({ length: rounds }, () => [measure(...ours), measure(...theirs)]);
  compare(task, ...[0, 1].map((side) => summed(runs.map((round) => round[side]))));
}
