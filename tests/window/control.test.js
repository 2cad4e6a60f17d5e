/** The control experiment in the real window: from patches to a finding that joins the reference set. */

import { afterAll, beforeAll, expect, test } from "vitest";
import { Desktop } from "./driver.js";
import { Judge } from "./judge.js";

let desktop, model;

const FINDING = { file: "shop/cart.py", line_start: 2, line_end: 2, title: "Prices in floats", description: "Rounds." };

beforeAll(async () => {
  const audit = () => ({ content: JSON.stringify({ findings: [FINDING] }) });
  [desktop, model] = await Promise.all([Desktop.start(), Judge.start(audit)]);
  const settings = [
    ["[sandbox]", 'engine = "none"'],
    ["[[providers]]", 'name = "local"', 'protocol = "openai-chat"', `base_url = "${model.url}"`],
    ["[[models]]", 'name = "small"', 'provider = "local"', 'id = "scripted"'],
  ];
  desktop.write(".config/probe-workbench/settings.toml", settings.flat().join("\n"));
});
afterAll(() => Promise.all([desktop?.stop(), model?.stop()]));

test("patches are added, both trees are audited, and a finding at a fix is adopted", async () => {
  desktop.commit("shop", "2025-01-05", "Start", "shop/cart.py", "def total(prices):\n    return sum(prices[:-1])\n");
  const hunk = "@@ -7,2 +7,2 @@\n def total(prices):\n-    return sum(prices[:-1])\n+    return sum(prices)\n";
  desktop.write("fixes/last.patch", `--- a/shop/cart.py\n+++ b/shop/cart.py\n${hunk}`);
  desktop.probe("new", "shop.probe");

  await desktop.launch(desktop.at("shop.probe"));
  await desktop.click("[role=tab]", "Repositories");
  await desktop.click("button", "Add patches…");
  await desktop.fill("Folder", desktop.at("fixes"));
  await desktop.fill("Repository", desktop.at("shop"));
  await desktop.fill("Audited commit", "HEAD");
  await desktop.click("dialog button", "Add them");
  await desktop.find("dialog", "the fixes of 1 of 1 bug");
  await desktop.click("dialog footer button", "Close");

  await desktop.click("[role=tab]", "Stages");
  await desktop.click(".stages [role=tab]", "No pass begun");
  await desktop.choose("select:has([value=vanilla])", "vanilla");
  await desktop.choose("select:has([value=both])", "both");
  model.allow(Infinity);
  await desktop.click(".actions button", "Start");
  await desktop.find(".result", "finished 2 of 2 passes");

  await desktop.show("Two trees");
  expect(await desktop.text(".screen")).toContain("1.00 reports with the reference bugs and 1.00 without them");
  await desktop.show("Leads");
  await desktop.pointAtLabel("At a reference fix", { press: true });
  await desktop.click("[role=option]", "Prices in floats");
  await desktop.click("button", "Add to the reference set…");
  await desktop.fill("Reason", "Money needs decimals.");
  await desktop.click("dialog button", "Add it");
  await desktop.find("dialog", "is in the reference set");
  await desktop.click("dialog footer button", "Close");
  await desktop.show("Two trees");
  await desktop.find(".screen", "The fixes of 1 of 2 bugs apply");
});
