import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { act, fireEvent, render, screen, waitFor, within } from "@testing-library/react";
import user from "@testing-library/user-event";
import { useState } from "react";
import { beforeEach, expect, test, vi } from "vitest";
import { AuditedRuns } from "../../ui/src/audit/LivePasses";
import { MachineCheck } from "../../ui/src/audit/MachineCheck";
import { backend } from "../../ui/src/backend";
import { GradingScreen } from "../../ui/src/grading/GradingScreen";
import { PipelineScreen } from "../../ui/src/pipeline/PipelineScreen";
import { STAGES } from "../../ui/src/pipeline/stageList";
import { usePipeline } from "../../ui/src/pipeline/usePipeline";
import { inWindowWords } from "../../ui/src/wording";
import { NO_FILTER } from "../../ui/src/workbench/FilterBar";

vi.mock("../../ui/src/backend");

// jsdom has neither.
HTMLDialogElement.prototype.showModal = function () {
  this.open = true;
};
HTMLDialogElement.prototype.close = Element.prototype.scrollIntoView = () => {};

const STUDY = { path: "/s.probe", digest: "1", origin: "measured", choices: { ...NO_FILTER, repos: ["org/a"] } };
const OUTCOME = { done: ["Done."], left: [], warnings: [], spending: null, estimate: null, calibration: null };
const SETTINGS = { models: [{ name: "small", id: "m", prices: null }], finders: [{ name: "ruff", command: "ruff" }] };
const ENVIRONMENT = { digest: "sha256:0123456789abcdef", passed: 1200, failed: 2, skipped: 0, log: "The test log" };
const STATUS = {
  is_being_written: false,
  repos: [{ repo: "org/a", passes: 0, environment: ENVIRONMENT }],
  runs: [],
  stages: STAGES.map(({ name }) => ({ name, done: 0, total: 0, ledger: { states: [], cost_usd: 0, unpriced: 0 } })),
};

let client;
const wrapper = ({ children }) => <QueryClientProvider client={client}>{children}</QueryClientProvider>;
const button = (name) => screen.findByRole("button", { name });
const lastRequest = () => backend.runStage.mock.lastCall[1];

beforeEach(() => {
  client = new QueryClient({ defaultOptions: { queries: { staleTime: Infinity, retry: false } } });
  vi.resetAllMocks();
  backend.settings.mockResolvedValue([SETTINGS, "/settings.toml"]);
  backend.finderNames.mockResolvedValue(["built-in", "ruff"]);
  backend.pipelineStatus.mockResolvedValue(STATUS);
  backend.progress.mockResolvedValue({ done: 1, total: 4, activity: "Auditing" });
  backend.runStage.mockResolvedValue(OUTCOME);
});

function Bench() {
  return <PipelineScreen study={STUDY} isReadOnly={false} presets={[]} pipeline={usePipeline()} opener={{}} />;
}

async function showTab(name) {
  render(<Bench />, { wrapper });
  await user.click(await screen.findByRole("tab", { name }));
}

test("an agent's environment needs consent to start, and a stored one shows its counts and log", async () => {
  await showTab(/^Environment/);
  await screen.findByText("1,200 passed, 2 failed, 0 skipped");
  await user.click(screen.getByText("An agent"));
  expect([(await button("Start")).disabled, (await button("Estimate")).disabled]).toEqual([true, false]);
  await user.click(screen.getByLabelText(/^Allow the network/));
  await user.click(await button("Start"));
  expect(lastRequest().task.recipe).toEqual({ from: "agent", base_image: null, allow_network: true });
  await user.click(await button("Log of org/a"));
  await screen.findByText("The test log");
});

test("a command audits with no model, and without the built-in agent's options", async () => {
  await showTab(/^Audit/);
  await user.click(await screen.findByLabelText(/^Read only/));
  await user.type(screen.getByLabelText("Batch file out"), "o");
  await user.selectOptions(screen.getByLabelText("Finder"), "ruff");
  expect(screen.getByLabelText("Harness").value).toBe("vanilla");
  await user.click(await button("Start"));
  expect(lastRequest()).toMatchObject({
    task: { audit: { finder: "ruff", read_only: false } },
    asking: { model: null, batch_out: null },
  });
});

test("the panel starts with two seats in its first tier", async () => {
  await showTab(/^Validate/);
  await user.selectOptions(await screen.findByLabelText("First tier"), "small");
  expect((await button("Start")).disabled).toBe(true);
  await user.selectOptions(screen.getByLabelText("First tier"), "small");
  await user.click(await button("Start"));
  expect(lastRequest()).toMatchObject({ task: { panel: { tier1: ["small", "small"] } }, asking: { model: null } });
});

test("the saved plan is saved before it runs, never with a mistyped budget, and can be cancelled", async () => {
  backend.agenda.mockResolvedValue(null);
  backend.saveAgenda.mockImplementation(async (agenda) => void backend.agenda.mockResolvedValue(agenda));
  backend.runAgenda.mockReturnValue(new Promise(() => {}));
  await showTab("Saved plan");
  await user.click(await button("Add a configuration"));
  await screen.findByText("Configuration 1: Choose a model.");
  await user.selectOptions(screen.getByLabelText("Model"), "small");
  await user.type(screen.getByLabelText("Budget, USD"), "5,");
  expect((await button("Run")).disabled).toBe(true);
  await user.keyboard("{Backspace}");
  await user.click(await button("Run"));
  await user.click(await button("Cancel"));
  expect(backend.saveAgenda.mock.lastCall[0]).toMatchObject({
    budget_usd: 5,
    merge: false,
    audits: [{ model: "small" }],
  });
  expect(backend.runAgenda).toHaveBeenCalledWith(backend.cancel.mock.lastCall[0], false, false);
});

test("a pass with no writer is interrupted, and a long transcript is paged", async () => {
  backend.audits.mockResolvedValue([
    { repo: "org/a", pass: 1, state: "done", findings: 3, cost_usd: 0.5, request_id: "q" },
    { repo: "org/a", pass: 2, state: "running" },
  ]);
  const turns = Array.from({ length: 300 }, (_, index) => ({ role: "reply", text: `Turn ${index + 1}` }));
  backend.transcript.mockResolvedValue({ request: {}, attempts: [], turns });
  render(<AuditedRuns runs={[{ run_id: "a-r1", audited: 0 }]} isLive={false} />, { wrapper });
  await screen.findByText("Interrupted");
  await user.click(await button("org/a, pass 1"));
  await screen.findByText("Turn 40");
  expect(screen.queryByText("Turn 41")).toBeNull();
  await user.click(await button("Last page"));
  expect(within(screen.getByRole("group", { name: "Dialogue" })).getAllByText(/^Turn/)).toHaveLength(20);
  await screen.findByText("Turn 300");

  await user.click(await button("Close"));
  const requests = [2, 2, 20].map((pass, index) => ({ request_id: `q${index}`, about: `a-r1 on org/a, pass ${pass}` }));
  backend.requests.mockResolvedValue({ requests });
  await user.click(await button("org/a, pass 2"));
  await waitFor(() => expect(backend.transcript).toHaveBeenLastCalledWith("q1"));
});

test("the machine is checked on a click, and at no other time", async () => {
  backend.examine.mockResolvedValue([{ subject: "Image", is_fine: false, detail: "`probe environment` makes one" }]);
  render(<MachineCheck />, { wrapper });
  await act(() => client.invalidateQueries());
  await act(() => client.resetQueries());
  expect(backend.examine).not.toHaveBeenCalled();
  await user.click(await button("Check this machine"));
  await screen.findByText("the Environment stage makes one");
});

test("the command line's flags become the controls' labels, and other programs' flags stay", () => {
  expect(inWindowWords("Hand them in with --batch-in. `probe match --rescore` (--read-only does without)")).toBe(
    "Hand them in with “Batch files in”. the Match stage with “Rescore” (“Read only” does without)",
  );
  const foreign = "start it with --jinja or --model-folder:\nerror: unknown option --model";
  expect(inWindowWords(foreign)).toBe(foreign);
});

function Grading() {
  const cards = ["one", "two"].map((key) => ({ key, repo: "org/a", title: `Bug ${key}`, grade: null }));
  const [sheet, setSheet] = useState({ sample: { kind: "finding", seed: 0 }, file: "/g.csv", pool: 2, cards });
  return <GradingScreen sheet={sheet} isReadOnly onSheet={setSheet} />;
}

test("a card stays until its grade is stored, and a held key grades no other", async () => {
  backend.grade.mockRejectedValueOnce("the disk is full");
  render(<Grading />, { wrapper });
  await user.keyboard("c");
  await screen.findByText("The disk is full");
  await screen.findByText("Bug one");

  let store;
  backend.grade.mockReturnValueOnce(new Promise((resolve) => (store = resolve)));
  await user.keyboard("ru");
  await act(async () => store());
  await screen.findByText("Bug two");
  fireEvent.keyDown(document.body, { key: "r", repeat: true });
  await user.keyboard("{ArrowRight}{ArrowLeft}");
  await waitFor(async () => expect((await button(/Rejected/)).getAttribute("aria-pressed")).toBe("true"));
  expect(backend.grade.mock.calls).toEqual([
    ["one", "confirmed"],
    ["one", "rejected"],
  ]);
  expect(backend.gradingResults).not.toHaveBeenCalled();
});
