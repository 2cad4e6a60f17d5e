/** Plans, audits and grades in the real window. No container engine is contacted. */

import { readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Desktop, KEY, probe, until } from "./driver.js";
import { Judge } from "./judge.js";

let desktop, model;

/** Writes the context document when asked for one. In a pass, it reads the file and then reports the short loop. */
function audit(messages) {
  if (JSON.stringify(messages).includes("Write the overview")) return { content: '{"document": "A tiny shop."}' };
  if (messages.at(-1).role !== "tool") {
    const call = { name: "read", arguments: '{"path": "shop/cart.py"}' };
    return { content: null, tool_calls: [{ id: "call-1", type: "function", function: call }] };
  }
  const place = { file: "shop/cart.py", line_start: 2, line_end: 2, code_snippet: "", suggested_fix: null };
  const report = { title: "Drops a price", description: "The last is lost.", severity: "high", confidence: "high" };
  return { content: JSON.stringify({ findings: [{ ...place, ...report }] }) };
}

beforeAll(async () => {
  [desktop, model] = await Promise.all([Desktop.start(), Judge.start(audit)]);
  const settings = [
    ["[sandbox]", 'engine = "none"'],
    ["[[providers]]", 'name = "local"', 'protocol = "openai-chat"', `base_url = "${model.url}"`],
    ["[[models]]", 'name = "small"', 'provider = "local"', 'id = "scripted"', "prices = { input = 10, output = 100 }"],
  ];
  desktop.write(".config/probe-workbench/settings.toml", settings.flat().join("\n"));
});
afterAll(() => Promise.all([desktop?.stop(), model?.stop()]));

test("a repository is planned and audited read-only, and the saved plan adds a repeat", async () => {
  const history = [
    ["2025-01-05", "shop/cart.py", "def total(prices):\n    return sum(prices[:-1])\n"],
    ["2025-02-10", "shop/cart.py", "def total(prices):\n    return sum(prices)\n"],
  ];
  for (const [day, file, text] of history) desktop.commit("shop", day, "Change the cart", file, text);
  desktop.probe("new", "shop.probe");
  desktop.probe(
    "add-repo",
    "shop.probe",
    "shop",
    "--name",
    "org/shop",
    "--snapshot",
    "2025-01-31",
    "--until",
    "2025-06-30",
  );

  await desktop.launch(desktop.at("shop.probe"));
  await desktop.click(".stages [role=tab]", "repositories planned");
  await desktop.click(".actions button", "Start");
  await desktop.click("table button", "1 pass");
  await desktop.find("dialog [aria-label=Prompt] pre", "return sum(prices[:-1])");
  await desktop.click("dialog .segmented button", "Passes");
  await until(async () => !(await desktop.text("dialog [aria-label=Prompt] pre")).includes("prices[:-1]"));
  await desktop.press(KEY.escape);

  await desktop.click(".stages [role=tab]", "No pass begun");
  await desktop.click(".checkbox", "Read only");
  model.allow(2);
  await desktop.click(".actions button", "Start");
  await desktop.find("table[aria-label=Passes] .badge", "Running");
  await until(() => model.waiting === 1);
  await desktop.click("table button", "org/shop, pass 1");
  await desktop.find("dialog [data-role='tool call']", "shop/cart.py");
  await desktop.press(KEY.escape);
  model.allow(Infinity);
  await desktop.find(".result", "finished 1 of 1 pass, with 1 finding");
  await desktop.find("table[aria-label=Passes] tbody", "org/shop, pass 1Done1$0.04");
  await desktop.click("table button", "org/shop, pass 1");
  expect(await desktop.text("dialog [data-role='tool result']")).toContain("return sum(prices[:-1])");
  expect(await desktop.text("dialog .turns")).toContain("A tiny shop.");
  await desktop.press(KEY.escape);

  await desktop.click("[role=tab]", "Saved plan");
  await desktop.click("button", "Add a configuration");
  await desktop.choose(".configuration .control:nth-of-type(3) select", "small");
  await desktop.fill("Repeats", "2");
  await desktop.fill("Budget, USD", "20");
  await desktop.click(".actions button", "Estimate");
  await desktop.find(".result", "This was a dry run");
  expect(model.asked).toBe(3);
  await desktop.click(".actions button", "Run");
  await desktop.find(".result", "finished 1 of 1 pass");
  expect(model.asked).toBe(5);

  await desktop.click("button", "Check this machine");
  await desktop.find("dialog li", "MissingContainer engine");
  await desktop.find("dialog li", "FineClone of org/shop");
});

test("findings are graded by keyboard, resumed, and compared with the panel", async () => {
  const [study, grades] = [desktop.at("small.probe"), desktop.at("grades.csv")];
  probe("import", "tests/fixtures/small", "-o", study);
  const before = readFileSync(study);
  const gradeOne = async (number) => {
    const report = await desktop.text(".grading article", `Report ${number},`);
    expect(report).not.toMatch(/f0\d|\ba1\b|high|low/);
    await desktop.press(report.includes("Short loop") ? "r" : "c");
    await desktop.find(".grading [role=status]", `${number} of 4 graded`);
  };

  await desktop.launch(study);
  await desktop.show("Grading");
  await desktop.fill("Grader", "grader-2");
  await desktop.click("button", "Start");
  await desktop.answerDialog("Keep the grades in", grades);
  await gradeOne(1);
  expect(readFileSync(grades, "utf8")).toMatch(/\nf0\d,grader-2,\w+,1,person,100,0\n$/);

  await desktop.launch(study);
  await desktop.show("Grading");
  await desktop.click("button", "Resume from a file");
  await desktop.answerDialog("Resume grading", grades);
  for (const number of [2, 3, 4]) await gradeOne(number);
  await desktop.find(".grading-results", "Cohen's κ is 1.000");
  expect(await desktop.texts(".grading tbody tr")).toEqual([
    "Confirmed2013",
    "Rejected0101",
    "Unsure0000",
    "Total2114",
  ]);
  expect(readFileSync(study).equals(before)).toBe(true);

  await desktop.click("button", "Add the grades");
  await desktop.find(".grading-results", "Added 4 grades by grader-2");
});
