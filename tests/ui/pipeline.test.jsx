import { QueryClient, QueryClientProvider, useQuery } from "@tanstack/react-query";
import { act, render, renderHook, screen, waitFor } from "@testing-library/react";
import user from "@testing-library/user-event";
import { beforeEach, expect, test, vi } from "vitest";
import { backend } from "../../ui/src/backend";
import { numberIn } from "../../ui/src/components/Form";
import { RemoveDialog } from "../../ui/src/pipeline/EditDialogs";
import { LeaveGuard } from "../../ui/src/pipeline/LeaveGuard";
import { PipelineScreen } from "../../ui/src/pipeline/PipelineScreen";
import { STAGES } from "../../ui/src/pipeline/stageList";
import { BLANK_FORM, requestOf } from "../../ui/src/pipeline/stages";
import { usePipeline } from "../../ui/src/pipeline/usePipeline";
import { SettingsDialog } from "../../ui/src/settings/SettingsDialog";
import { NewStudyDialog } from "../../ui/src/start/NewStudyDialog";
import { useOpener } from "../../ui/src/start/useOpener";
import { money, spent } from "../../ui/src/text";
import { NO_FILTER } from "../../ui/src/workbench/FilterBar";
import { survivingFilter, survivingOptions, survivingTip, useLostRecord } from "../../ui/src/workbench/surviving";
import { useLiveStudy } from "../../ui/src/workbench/useLiveStudy";

vi.mock("../../ui/src/backend");

// jsdom has neither.
HTMLDialogElement.prototype.showModal = function () {
  this.open = true;
};
HTMLDialogElement.prototype.close = Element.prototype.scrollIntoView = () => {};

const STUDY = { path: "/s.probe", digest: "1", origin: "measured", choices: { ...NO_FILTER, repos: ["org/a"] } };
const OUTCOME = { done: ["Done."], left: [], warnings: [], spending: null, estimate: null, calibration: null };
const THRESHOLDS = { line_overlap: 1, full_text: 1, description: 1, snippet_tokens: 1, identifiers: 1, calls: 1 };
const SETTINGS = {
  retries: 5,
  finders: [],
  thresholds: THRESHOLDS,
  providers: [{ name: "local", base_url: "", key_env: null, key_entry: null, concurrency: 2, timeout_seconds: 9 }],
  models: [{ name: "judge", provider: "local", id: "m", effort: null, max_output_tokens: 100, prices: null }],
};
const STATUS = {
  is_being_written: false,
  repos: [{ repo: "org/a" }],
  runs: [{ run_id: "a-r1", config: "A", scored: 0 }],
  stages: STAGES.map(({ name }) => ({
    name,
    done: 0,
    total: name === "match" ? 2 : 0,
    units: "audits scored",
    ledger: { states: [], cost_usd: 0, unpriced: 0 },
  })),
};

let client;
const wrapper = ({ children }) => <QueryClientProvider client={client}>{children}</QueryClientProvider>;
const button = (name) => screen.findByRole("button", { name });
const stage = (wanted) => STAGES.find(({ name }) => name === wanted);

beforeEach(() => {
  client = new QueryClient({ defaultOptions: { queries: { staleTime: Infinity, retry: false } } });
  vi.resetAllMocks();
  backend.settings.mockResolvedValue([SETTINGS, "/settings.toml"]);
  backend.pipelineStatus.mockResolvedValue(STATUS);
  backend.progress.mockResolvedValue({ done: 1, total: 4, activity: "Judging pairs" });
  backend.onDrop.mockResolvedValue(() => {});
  backend.holdWindowOpen.mockResolvedValue(() => {});
  backend.open.mockResolvedValue({ kind: "study", study: STUDY });
});

function Bench() {
  const [pipeline, opener] = [usePipeline(), useOpener(null)];
  return (
    <>
      <button onClick={() => opener.open({ kind: "example", name: "paper" })}>Another study</button>
      <PipelineScreen study={STUDY} isReadOnly={false} presets={[]} {...{ pipeline, opener }} />
      <LeaveGuard {...{ pipeline, opener }} />
    </>
  );
}

/** Starts `match`, and gives the function that lets it end. */
async function startMatch() {
  let end;
  backend.runStage.mockReturnValue(new Promise((resolve) => (end = resolve)));
  render(<Bench />, { wrapper });
  await screen.findByLabelText("Model");
  await user.click(await button("Start"));
  return (outcome) => act(async () => end(outcome));
}

test("a way that asks no model leaves out the options that were set for one", () => {
  const form = { ...BLANK_FORM, model: "judge", budget: 5, switches: ["no_filter", "retry_failed"], batchOut: "o" };
  expect(requestOf(stage("match"), form, true)).toMatchObject({
    task: { name: "match", no_filter: true, rescore: false },
    asking: { model: "judge", budget: 5, dry_run: true, retry_failed: true, batch_out: "o" },
  });
  expect(requestOf(stage("match"), { ...form, way: "filter" }, false)).toMatchObject({
    task: { name: "filter" },
    asking: { model: null, budget: null, dry_run: false, retry_failed: false, batch_out: null },
  });
});

test("a mistyped budget stops the start, and does not pass for no limit", async () => {
  expect(["", "0", ".5", "1e-7", "5,00", "-1", "$5"].map((text) => numberIn(text, false))).toEqual([
    ...[null, 0, 0.5, 1e-7],
    ...[NaN, NaN, NaN],
  ]);
  backend.runStage.mockResolvedValue(OUTCOME);
  render(<Bench />, { wrapper });
  const budget = await screen.findByLabelText("Budget, USD");
  await user.type(budget, "2,5");
  expect((await button("Start")).disabled).toBe(true);
  await user.type(budget, "{Backspace}{Backspace}.50");
  await user.click(await button("Start"));
  expect(backend.runStage.mock.calls[0][1].asking.budget).toBe(2.5);
});

test("a small cost is not shown as nothing, nor an unknown one as free", () => {
  expect([money(0.00042), money(1234.5), spent(0, 3), spent(2, 1)]).toEqual([
    "$0.00042",
    "$1,234.50",
    "unknown cost",
    "at least $2.00",
  ]);
});

test("a cancelled stage says that it waits, and then offers to resume", async () => {
  const end = await startMatch();
  await screen.findByText("1 of 4");
  await user.click(await button("Cancel"));
  expect(backend.cancel).toHaveBeenCalledWith(backend.runStage.mock.calls[0][0]);
  await screen.findByText(/waiting for the requests under way/);
  await end({ ...OUTCOME, left: ["Cancelled."] });
  await button("Resume");
});

test("another study opens only once the running stage has stopped", async () => {
  const end = await startMatch();
  await user.click(await button("Another study"));
  await user.click(await button("Keep it running"));
  expect(backend.cancel).not.toHaveBeenCalled();

  await user.click(await button("Another study"));
  await user.click(await button("Stop it and leave"));
  expect(backend.cancel).toHaveBeenCalled();
  expect(backend.open).not.toHaveBeenCalled();
  await end(OUTCOME);
  await waitFor(() => expect(backend.open).toHaveBeenCalledOnce());
});

test("the window closes only once the running stage has stopped", async () => {
  const end = await startMatch();
  act(backend.holdWindowOpen.mock.calls[0][0]);
  await user.click(await button("Stop it and close"));
  expect(backend.closeWindow).not.toHaveBeenCalled();
  await end(OUTCOME);
  await waitFor(() => expect(backend.closeWindow).toHaveBeenCalledOnce());
});

test("while another process writes, a stage can be estimated and not started", async () => {
  backend.pipelineStatus.mockResolvedValue({ ...STATUS, is_being_written: true });
  render(<Bench />, { wrapper });
  await screen.findByText(/Another process is writing/);
  await screen.findByLabelText("Model");
  expect([(await button("Estimate")).disabled, (await button("Start")).disabled]).toEqual([false, true]);
});

test("the tuned thresholds are saved, with the other settings as they are", async () => {
  const tuned = { ...THRESHOLDS, calls: 0.25 };
  backend.runStage.mockResolvedValue({ ...OUTCOME, calibration: { scores: [], tuned } });
  render(<Bench />, { wrapper });
  await user.click(await screen.findByRole("tab", { name: /Calibrate/ }));
  await user.type(screen.getByLabelText("Labelled pairs"), "labels.csv");
  await user.click(await button("Start"));
  await user.click(await button(/Save the tuned thresholds/));
  expect(backend.saveSettings).toHaveBeenCalledWith({ ...SETTINGS, thresholds: tuned });
});

test("a finder's file that is dropped on an open study is offered as a run", async () => {
  const { result } = renderHook(() => useOpener({ kind: "path", path: STUDY.path }), { wrapper });
  await waitFor(() => expect(result.current.visit?.startsOnPipeline).toBe(true));
  act(() => backend.onDrop.mock.calls[0][0]({ type: "drop", paths: ["/a.SARIF", "/notes.txt", "/b.jsonl"] }));
  expect(result.current.findings).toEqual(["/a.SARIF", "/b.jsonl"]);
  expect(backend.open).toHaveBeenCalledOnce();
});

test("a removal is rehearsed, and made only when it is confirmed", async () => {
  backend.remove.mockResolvedValue({ ...OUTCOME, done: ["This would remove 2 runs."] });
  const subjects = Object.entries({ run: "a-r1", config: "A" });
  render(<RemoveDialog subjects={subjects} onClose={() => {}} />, { wrapper });
  await user.selectOptions(screen.getByRole("combobox"), "config");
  await screen.findByText("This would remove 2 runs.");
  const removals = () => backend.remove.mock.calls.flat().filter(({ dry_run }) => !dry_run);
  expect(removals()).toEqual([]);
  await user.click(await button("Remove"));
  expect(removals()).toEqual([{ runs: [], configs: ["A"], repos: [], dry_run: false }]);
});

test("a new study is written only after a survey of what the form now says", async () => {
  const preset = { name: "org/a", location: "/a", snapshot: "s", until: "u", exclude: ["*.{js,ts}", "docs/**"] };
  const survey = { name: "org/a", snapshot: "s", window_end: "u", window_months: 1, commits: 3, files: 1, lines: 9 };
  backend.surveyRepo.mockImplementation(async (_, repo) => ({ ...survey, source_root: repo.source_root ?? "src" }));
  backend.chooseTarget.mockResolvedValue("/new");
  backend.addRepo.mockResolvedValue(OUTCOME);
  render(<NewStudyDialog presets={[preset]} opener={{ load: vi.fn(), dismissNew: vi.fn() }} />, { wrapper });
  await user.selectOptions(screen.getByLabelText("Repository"), "org/a");
  await user.click(await button("Survey"));
  await button(/Create the study/);
  await user.type(screen.getByLabelText("Source root"), "/core");
  await user.click(await button("Survey"));
  expect(backend.newStudy).not.toHaveBeenCalled();
  await user.click(await button(/Create the study/));
  // The system's dialog has not asked about replacing the name with its ending.
  expect(backend.newStudy).toHaveBeenCalledWith("/new.probe", "", false);
  expect(backend.addRepo.mock.calls[0][1]).toEqual({ ...preset, branch: null, source_root: "src/core" });
});

test("a pasted key goes to the keychain alone, and a model follows its renamed provider", async () => {
  render(<SettingsDialog presets={[]} onClose={() => {}} />, { wrapper });
  await user.clear(await screen.findByLabelText("Name"));
  await user.type(screen.getByLabelText("Name"), "lab");
  await user.type(screen.getByLabelText("Paste a key"), "planted-key");
  await user.click(await button("Save"));
  await screen.findByText(/not stored yet/);

  await user.click(await button("Store in the keychain"));
  await user.click(await button("Save"));
  expect(backend.storeKey).toHaveBeenCalledWith("lab", "planted-key");
  expect(screen.getByLabelText("Paste a key").value).toBe("");
  expect(backend.saveSettings.mock.calls.flat()).toEqual([
    {
      ...SETTINGS,
      providers: [{ ...SETTINGS.providers[0], name: "lab", key_entry: "lab" }],
      models: [{ ...SETTINGS.models[0], provider: "lab" }],
    },
  ]);
});

test("settings with an unreadable number are not saved, and the error names its place", async () => {
  render(<SettingsDialog presets={[]} onClose={() => {}} />, { wrapper });
  await user.type(await screen.findByLabelText("Concurrency"), "x");
  await user.click(await button("Save"));
  await screen.findByText(/providers › local › concurrency/);
  expect(backend.saveSettings).not.toHaveBeenCalled();
});

test("queries are loaded again when the digest changes, and only then", async () => {
  let loads = 0;
  const queryFn = async () => ++loads;
  backend.refresh.mockResolvedValue(STUDY);
  const useBoth = () => [useLiveStudy(STUDY).study.digest, useQuery({ queryKey: ["listing"], queryFn }).data];
  const { result } = renderHook(useBoth, { wrapper });
  const refresh = () => act(() => client.invalidateQueries({ queryKey: ["refresh"] }));
  await refresh();
  await waitFor(() => expect(result.current).toEqual(["1", 1]));
  backend.refresh.mockResolvedValue({ ...STUDY, digest: "2" });
  await refresh();
  await waitFor(() => expect(result.current).toEqual(["2", 2]));
});

test("a changed study keeps the filters, options and mark that still mean something", () => {
  const choices = { ...NO_FILTER, configs: ["A"] };
  expect(survivingFilter({ ...NO_FILTER, repos: ["gone"], configs: ["A", "B"] }, choices)).toEqual(choices);
  const views = [{ options: ["a", "b"].map((name) => ({ name, kind: { type: "config" } })) }];
  expect(survivingOptions({ a: "A", b: "B", metric: "B" }, views, ["A"])).toEqual({ a: "A", metric: "B" });

  const tip = (config, line) => ({ title: config, lines: [line], selection: { kind: "score", config, repos: [] } });
  const redrawn = [tip("A", "Precision 10.0%"), tip("A", "Recall 50.0%")];
  expect(survivingTip(tip("A", "Recall 33.3%"), redrawn)).toBe(redrawn[1]);
  expect(survivingTip(tip("B", "Recall 33.3%"), redrawn)).toBeUndefined();
});

test("an open record closes once its key stands for another", async () => {
  const [picked, onLost] = [{ kind: "finding", key: 3, runIds: [] }, vi.fn()];
  const keyMeans = (id) => backend.detail.mockResolvedValue({ record: { summary: { id } } });
  keyMeans("f3");
  const { rerender } = renderHook((digest) => useLostRecord(picked, digest, onLost), { initialProps: "1" });
  await act(async () => {});
  await act(async () => rerender("2"));
  expect(onLost).not.toHaveBeenCalled();
  keyMeans("f9");
  await act(async () => rerender("3"));
  expect(onLost).toHaveBeenCalledOnce();
});
