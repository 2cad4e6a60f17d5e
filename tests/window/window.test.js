/** Clicks through the real window. The expected values are those worked out in tests/cli/scores.rs. */

import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Desktop, KEY, probe, until } from "./driver.js";

let desktop, study;
const at = (name) => join(desktop.home, name);

beforeAll(async () => {
  desktop = await Desktop.start();
  cpSync("tests/fixtures/small", at("tables"), { recursive: true });
  probe("import", at("tables"), "-o", (study = at("small study.probe")));
});
afterAll(() => desktop?.stop());

async function open(view) {
  await desktop.launch(study);
  await desktop.show(view);
}

test("the paper's study opens from the start screen, and says what needs records", async () => {
  await desktop.launch();
  await desktop.click(".card", "The PROBE paper");
  await desktop.show("Repositories");
  await desktop.pointAtLabel("83.3");
  expect(await desktop.text(".tooltip")).toContain("Recall 83.3% of 6 bugs");
  await desktop.show("Ensembles");
  expect(await desktop.text(".missing")).toContain("This needs records");
});

test("the pilot opens from the start screen, and a cell leads to real bugs", async () => {
  await desktop.launch();
  await desktop.click(".card", "Pilot study");
  await desktop.show("Repositories");
  await desktop.pointAtLabel("47.8", { press: true });
  await desktop.find("[role=option]", "list.index compares elements");
  await desktop.show("Two trees");
  expect(await desktop.text(".screen")).toContain("The fixes of 44 of 52 bugs apply");
});

test("every view shows a figure or what it lacks, with its table and its method", async () => {
  await open("Overview");
  const views = (await desktop.texts("nav button")).filter(
    (label) => !["Records", "Verify", "Grading", "Pipeline"].includes(label),
  );
  expect(views.length).toBeGreaterThan(20);
  for (const view of views) {
    await desktop.show(view);
    for (const [key, content] of [
      ["1", ".figure svg, .missing"],
      ["2", "table.results, .missing"],
      ["3", ".method li"],
    ]) {
      await desktop.press(key);
      await desktop.find(content);
      expect(await desktop.text("main"), view).not.toMatch(/NaN|\[object/);
      expect(await desktop.texts(".failure"), view).toEqual([]);
    }
  }
  expect(await desktop.text(".banner")).toContain("Simulated data");
});

test("a cell leads to its bugs, and a bug to its findings and the judge's reasoning", async () => {
  await open("Repositories");
  await desktop.pointAtLabel("33.3", { press: true });
  expect(await desktop.text(".inspector")).toContain("org/alpha × A");
  await desktop.click(".inspector [role=option]", "Drops the last item");
  await desktop.find(".detail", "3 matching");
  const [bug, findings] = await desktop.texts(".detail > div");
  expect(bug).toContain("emit(items[index])");
  expect(findings).toContain("Both describe the short loop.");

  await desktop.click(".inspector button", "Missed");
  await desktop.click(".inspector [role=option]", "<script>alert(1)</script>");
  await desktop.find(".detail h3", "<script>alert(1)</script>");
});

test("a filter holds across views, and an empty one offers its reset", async () => {
  await open("Overview");
  await desktop.click(".filter", "Repos");
  await desktop.click(".filter-menu .checkbox", "org/beta");
  await desktop.press(KEY.escape);
  await desktop.find(".sentence", "Recall is highest for A, at 50.0% (0.5 of 1 bug)");
  await desktop.show("Bug counts");
  await desktop.find(".sentence", "1 reference bug in 1 repository");

  await desktop.click(".filter", "Language");
  await desktop.click(".filter-menu .checkbox", "Python");
  await desktop.press(KEY.escape);
  await desktop.click(".missing button", "Reset the filter");
  await desktop.find(".sentence", "4 reference bugs in 2 repositories");
});

test("the keyboard alone reaches a record", async () => {
  await open("Overview");
  await desktop.press("]");
  await desktop.find("h1", "Scores by repository");
  await desktop.run((figure) => figure.focus(), await desktop.find(".figure"));
  await desktop.press(KEY.right, KEY.right);
  await desktop.find(".tooltip", "org/alpha × B");
  await desktop.press(KEY.enter);
  await desktop.find(".inspector [role=option]", "=1+1");
  await desktop.type(".inspector .list", KEY.end);
  await desktop.find(".detail", "Leaks a file.");
  await desktop.press(KEY.escape, KEY.escape);
  expect(await desktop.texts(".detail, .inspector")).toEqual([]);
});

test("records are searched and sorted", async () => {
  await open("Records");
  const ids = async () => (await desktop.texts(".list .id")).join(" ");
  await desktop.click("button", "Findings");
  await desktop.type("input[type=search]", "nothing");
  await until(async () => (await ids()) === "f06 f07");
  await desktop.click(".headings button", "Severity");
  await desktop.click(".headings button", "Severity");
  await until(async () => (await ids()) === "f07 f06");
});

test("the dark theme redraws the figure, and an export stays light", async () => {
  await open("Overview");
  const ground = (holder) =>
    desktop.run((holder) => document.querySelector(`${holder} svg rect`)?.getAttribute("fill"), holder);
  await desktop.click("[aria-label=Dark]");
  await until(async () => (await ground(".figure")) === "#171B21");
  await desktop.click("button", "Export");
  expect(await until(() => ground(".sheet"))).toBe("#FFFFFF");
});

test("an exported figure has the bytes that the command line gives, and its table verifies", async () => {
  await open("Repositories");
  await desktop.click("button", "Precision");
  await desktop.click("button", "Export");
  await desktop.choose("select[aria-label=Venue]", "icml");
  await desktop.find(".size", "3.25 ×");
  await desktop.click("dialog .primary");
  await desktop.answerDialog("Export the figure", at("window.pdf"));
  await desktop.find(".outcome", "window.remake.txt");
  probe("figure", study, "by-repo", "--metric", "precision", "--venue", "icml", "-o", at("command.pdf"));
  expect(readFileSync(at("window.pdf")).equals(readFileSync(at("command.pdf")))).toBe(true);

  await desktop.click("dialog [aria-label=Close]");
  await desktop.show("Verify");
  await desktop.find(".success", "The file is intact");
  await desktop.click("button", "Check an exported table");
  await desktop.answerDialog("Check an exported table", at("window.data-by-repo.csv"));
  await desktop.find(".success", "agrees with the study");
});

test("an anonymous copy is saved from the window", async () => {
  await open("Verify");
  await desktop.click("button", "Export");
  await desktop.click("dialog .checkbox", "Anonymous");
  await desktop.click("dialog .primary");
  await desktop.answerDialog("Save a copy", at("blind.probe"));
  await desktop.find(".outcome", "grader-1");
  expect(readFileSync(at("blind.probe")).includes("grader-1")).toBe(false);
});

test("a folder is imported, and comes back from the recent list and by dialog", async () => {
  await desktop.launch(pathToFileURL(at("tables")).href);
  await desktop.click("dialog .primary", "Import");
  await desktop.find(".study", "Small study");
  expect(existsSync(at("tables.probe"))).toBe(true);

  await desktop.launch();
  await desktop.click(".card", "tables.probe");
  await desktop.click(".study");
  await desktop.click("[role=menuitem]", "Open a study");
  await desktop.answerDialog("Open a study", study);
  await desktop.find(`.study[title="${study}"]`);
});

test("bad input is named, and the open study stays open", async () => {
  mkdirSync(at("broken"));
  writeFileSync(at("broken/bugs.csv"), "bug_id,repo,description\nb,r,x\nb,r,y\n");
  await desktop.launch(at("broken"));
  await desktop.click("dialog .primary", "Import");
  expect(await desktop.text("dialog .failure")).toContain("bugs.csv, row 3, column bug_id");

  writeFileSync(at("notes.probe"), "not a study");
  await open("Overview");
  await desktop.click(".study");
  await desktop.click("[role=menuitem]", "Open a study");
  await desktop.answerDialog("Open a study", at("notes.probe"));
  expect(await desktop.text("dialog .failure")).toContain("not a PROBE study");
  await desktop.click("dialog .primary");
  await desktop.show("Bug counts");
  await desktop.find(".sentence", "4 reference bugs");
});

test("a slow analysis shows its progress and can be cancelled", async () => {
  await open("Contamination");
  await desktop.type("input[type=number]", `000${KEY.enter}`);
  await desktop.find(".working progress[value]");
  await desktop.click(".working button", "Cancel");
  await desktop.find(".message", "Cancelled.");
});

test("the page can reach no server and run no inline script", async () => {
  let requests = 0;
  const server = createServer((_, response) => response.end(String(++requests))).listen(0, "127.0.0.1");
  await once(server, "listening");
  await open("Overview");
  const attempt = async (address) => {
    const refused = [];
    addEventListener("securitypolicyviolation", (event) => refused.push(event.effectiveDirective));
    await fetch(address).catch(() => {});
    await new Promise((onerror) => Object.assign(new Image(), { onerror, src: address }));
    document.body.append(Object.assign(document.createElement("script"), { textContent: "document.title = 'ran'" }));
    await new Promise((resolve) => setTimeout(resolve, 500));
    return [document.title, ...refused];
  };
  const [title, ...refused] = await desktop.run(attempt, `http://127.0.0.1:${server.address().port}/`);
  server.close();
  expect([requests, title]).toEqual([0, "PROBE Workbench"]);
  expect(refused).toEqual(expect.arrayContaining(["connect-src", "img-src"]));
});
