/** Builds and scores studies in the real window, against a scripted judge and a scripted repository. */

import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Desktop, KEY, probe, until } from "./driver.js";
import { Judge } from "./judge.js";

let desktop, judge;
const at = (name) => desktop.at(name);
const write = (name, text) => desktop.write(name, text);

beforeAll(async () => {
  [desktop, judge] = await Promise.all([Desktop.start(), Judge.start()]);
});
afterAll(() => Promise.all([desktop?.stop(), judge?.stop()]));

test("a run is added, matched by a model from the settings, cancelled, resumed and scored", async () => {
  const bugs = ["loop", "leak", "race", "sign"].map((tag, index) => `b${index},org/a,a.py,A bug [${tag}]`);
  write("tables/bugs.csv", ["bug_id,repo,file,description", ...bugs].join("\n"));
  probe("import", at("tables"), "-o", at("scored.probe"));
  const findings = ["loop", "style"].map((tag) => ({ file: "a.py", description: `A finding [${tag}]` }));
  write("finder.json", JSON.stringify([...findings, { file: "a.py" }]));

  await desktop.launch(at("scored.probe"));
  await desktop.find("nav [aria-current]", "Pipeline");
  await desktop.click("button", "Go to Runs");
  await desktop.click("button", "Add a finder's file");
  await desktop.answerDialog("Add a finder's output", at("finder.json"));
  await desktop.fill("Configuration", `Finder${KEY.enter}`);
  await desktop.find("dialog .result", "Added 2 findings on org/a to the run finder-r1");
  await desktop.click("dialog .primary", "Close");
  await desktop.click("table button", "Show 1");
  await desktop.find("dialog section", "finder.json");
  await desktop.press(KEY.escape);

  await desktop.click("[role=tab]", "Stages");
  await desktop.click("button", "Add a model");
  await desktop.choose("select[aria-label='Add a provider']", "provider");
  await desktop.fill("Base URL", judge.url);
  await desktop.fill("Concurrency", "1");
  await desktop.click("dialog .segmented button", "Models");
  await desktop.click("dialog button", "Add a model");
  await desktop.click("dialog .checkbox", "Prices");
  await desktop.fill("Input", "10");
  await desktop.fill("Output", "100");
  await desktop.click("dialog .primary");
  await desktop.find("dialog .failure", "the provider's name for the model");
  await desktop.fill("Model id", "scripted");
  await desktop.click("dialog .primary");
  await desktop.find(".stage .hint", "scripted, through provider");
  expect(readFileSync(join(desktop.env.XDG_CONFIG_HOME, "probe-workbench/settings.toml"), "utf8")).toContain(judge.url);

  await desktop.click("summary", "More options");
  await desktop.click(".checkbox", "Judge every pair");
  await desktop.click(".actions button", "Estimate");
  await desktop.find(".result", "Requests8");
  expect(judge.asked).toBe(0);

  judge.faults.push(503);
  judge.allow(3);
  await desktop.click(".actions button", "Start");
  await desktop.find(".stage-progress", "Judging pairs…3 of 8");
  await desktop.find(".ledger", "The model is loading");
  await desktop.show("Overview");
  await desktop.find(".sidebar .running", "3 of 8");
  await desktop.click(".study");
  await desktop.click("[role=menuitem]", "Back to the start screen");
  await desktop.click("dialog .primary", "Keep it running");
  await desktop.click(".sidebar .running");
  await until(() => judge.waiting === 1);
  await desktop.click(".stage-progress button", "Cancel");
  await desktop.find(".stage-progress", "waiting for the requests under way");
  judge.allow(1);
  await desktop.find(".result", "Received 4 replies ($0.08) with 1 retry");

  await desktop.click(".actions button", "Resume");
  await desktop.show("Overview");
  await desktop.find(".missing");
  judge.allow(Infinity);
  await desktop.find(".sentence", "25.0%");
  expect(judge.asked).toBe(9);

  await desktop.show("Pipeline");
  await desktop.find(".result", "Judged 8 of 8 pairs: 1 match");
  await desktop.find(".stages [role=tab]", "8 requests, $0.16");
  await desktop.click(".ledger button", "8 answered");
  await desktop.click("table button", "finder-r1-f1 and b0");
  expect(await desktop.text("dialog [data-role=request]")).toContain("A finding [loop]");
  expect(await desktop.text("dialog [data-role=reply]")).toContain('"is_duplicate":true');
  expect(await desktop.texts("dialog .attempt strong")).toEqual(["1. Transient", "2. Reply"]);
});

test("a change by another process shows in place, under the filter and the selection", async () => {
  probe("import", "tests/fixtures/small", "-o", at("small.probe"));
  await desktop.launch(at("small.probe"));
  await desktop.show("Repositories");
  await desktop.click(".filter", "Configs");
  await desktop.click(".filter-menu .checkbox", "A");
  await desktop.click(".filter-menu .checkbox", "B");
  await desktop.press(KEY.escape);
  await desktop.settled();
  await desktop.pointAtLabel("33.3", { press: true });
  await desktop.find(".inspector header", "33.3%");

  probe("exclude", at("small.probe"), "003", "--reason", "It is by design.");
  probe("remove", at("small.probe"), "--config", "B");
  await desktop.find(".inspector header", "50.0%");
  await desktop.find(".filter.active", "Configs A");
});

test("a new study is made from a repository, and mined by rules", async () => {
  const total = (bound) =>
    `def total(prices):\n    result = 0\n    for index in range(${bound}):\n        result += prices[index]\n    return result\n`;
  const history = [
    ["2025-01-05", "Add the cart", "shop/cart.py", total("len(prices) - 1")],
    ["2025-02-10", "Fix the total, which dropped the last price", "shop/cart.py", total("len(prices)")],
    ["2025-03-10", "Describe the shop", "README.md", "A shop.\n"],
  ];
  for (const commit of history) desktop.commit("shop", ...commit);

  await desktop.launch();
  await desktop.click("button", "New study");
  await desktop.fill("Title", "The shop");
  await desktop.click("dialog button", "Save as");
  await desktop.answerDialog("Save the study as", at("shop.probe"));
  await desktop.fill("Folder or URL", at("shop"));
  await desktop.fill("Snapshot", "no-such-tag");
  await desktop.fill("End", `2025-06-30${KEY.enter}`);
  await desktop.find("dialog .failure", "no-such-tag");
  await desktop.fill("Snapshot", `2025-01-31${KEY.enter}`);
  await desktop.find(".survey", "2 commits");
  await desktop.find(".survey", "1 file of Python with 5 lines, under shop");
  expect(existsSync(at("shop.probe"))).toBe(false);
  await desktop.click("dialog .primary", "Create the study");

  await desktop.find(".stages [data-state=active]", "0 of 1 repositories mined");
  await until(async () => (await desktop.texts("dialog")).length === 0);
  await desktop.click(".stage button", "Rules only");
  await desktop.click(".actions button", "Start");
  await desktop.find(".stages [data-state=active]", "1 of 1 repositories mined");
  await desktop.find(".banner", "Heuristic");
  await desktop.show("Bug counts");
  await desktop.find(".sentence", "1 reference bug in 1 repository");
});

test("a built-in study says that it cannot be changed, and its copy can", async () => {
  // A small study in the cache stands in for the real one, which is slow to generate in a debug build.
  const examples = join(desktop.env.XDG_CACHE_HOME, "org.probe.workbench/examples");
  mkdirSync(examples, { recursive: true });
  probe("import", "tests/fixtures/small", "-o", join(examples, "simulated.probe"));
  await desktop.launch("--example", "simulated");
  await desktop.show("Pipeline");
  await desktop.click(".notice button", "Save a copy");
  await desktop.answerDialog("Save a copy", at("copy.probe"));
  await desktop.find(`.study[title="${at("copy.probe")}"]`);
  await desktop.click("[role=tab]", "Repositories");
  await desktop.find("button:enabled", "Add a repository");
  expect(await desktop.texts(".notice")).toEqual([]);
});
