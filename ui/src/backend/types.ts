// Generated from the Rust types by src-tauri/crates/api/src/bindings.rs.

export type Agenda = { 
/**
 * For the whole study: what its ledger has cost so far counts against it.
 */
budget_usd: number | null, miner: string | null, flagger: string | null, 
/**
 * Writes the context documents. Where empty, the first model that needs one does.
 */
explorer: string | null, judge: string | null, 
/**
 * With the judge. It can cost more than the audits.
 */
merge: boolean, classifier: string | null, 
/**
 * Reads each report, and writes a script for it.
 */
examiner: string | null, audits: Array<PlannedAudit>, panel: Panel | null, };
export type Asking = { model: string | null, 
/**
 * The most that this call may spend, in USD.
 */
budget: number | null, dry_run: boolean, 
/**
 * Ask again where the stored reply is a refusal or cannot be used.
 */
retry_failed: boolean, batch_out: string | null, batch_in: Array<string>, 
/**
 * With batch files: an agent's request goes out whole, with its files under this folder, and takes a final answer.
 */
workspaces: string | null, };
export type Audit = { 
/**
 * Where empty, it is made from the model, the finder and the harness.
 */
config: string | null, 
/**
 * `built-in`, a vendor's program or a finder of the settings.
 */
finder: string | null, 
/**
 * Where empty: `vanilla` for a command, and otherwise `full`.
 */
harness: Harness | null, repeats: number, tree: Trees, 
/**
 * Give the built-in agent no shell, although there is an environment.
 */
read_only: boolean, pass_minutes: number, 
/**
 * How often the `explore` harness may list, read or grep.
 */
calls: number, };
export type Calibration = { scores: Array<JudgeScore>, 
/**
 * The thresholds that keep every labelled match and pass the fewest labelled pairs.
 */
tuned: Signals | null, };
export type Card = { key: string, repo: string, snapshot: string | null, location: string | null, title: string | null, description: string | null, code: string | null, grade: Grade | null, };
export type Catalogue = { views: Array<ViewInfo>, examples: Array<Example>, venues: Array<Venue>, 
/**
 * The paper's repositories, and the usual providers, to start from.
 */
repo_presets: Array<NewRepo>, provider_presets: Array<Provider>, 
/**
 * What the program was started with.
 */
launch: Target | null, };
export type Checkup = { subject: string, is_fine: boolean, 
/**
 * What is there, or what is missing and how to get it.
 */
detail: string, };
export type CommandFinder = { name: string, 
/**
 * Run by `sh` in the tree's folder, with the pass's prompt on its standard input.
 */
command: string, };
export type Counterpart = { record: RecordView, 
/**
 * The verdict that decides the pair comes first, then those that it overrules. An unjudged candidate has none.
 */
verdicts: Array<Verdict>, 
/**
 * The filter's signals, where the pair passed it.
 */
signals: Array<[string, number]>, };
export type Detail = { record: RecordView, is_on_fixed_tree: boolean, 
/**
 * The findings judged against a bug, or the bugs judged against a finding. Matches come first.
 */
counterparts: Array<Counterpart>, counterparts_left_out: number, 
/**
 * Whether the panel and people take a finding for a real bug, or what a step did with a row of the funnel.
 */
votes: Array<Verdict>, fix: Fix | null, history: History, 
/**
 * The bug that a candidate became, or was merged into.
 */
bug: RecordView | null, };
export type DiffLine = { kind: LineKind, old: number | null, new: number | null, 
/**
 * Without its sign. For a file it is the path, or both paths where it was renamed.
 */
text: string, };
export type Dimension = "category" | "family" | "trigger";
export type Embedding = { 
/**
 * A copy of the model, so that nothing is downloaded.
 */
model_folder: string | null, hub: string, };
export type Estimate = { 
/**
 * The requests that could be made now.
 */
requests: number, 
/**
 * A guess at those that depend on the answers.
 */
later_requests: number, 
/**
 * Of both kinds.
 */
input_tokens: number, output_tokens: number, 
/**
 * `None` for a model with no prices.
 */
likely_usd: number | null, 
/**
 * If every reply ran to the model's limit. Retries and repairs would add to it.
 */
most_usd: number | null, at_batch_prices: boolean, };
export type Example = { name: string, title: string, summary: string, origin: Origin, };
export type Exported = { 
/**
 * The figure or the table, then whatever was written beside it.
 */
files: Array<string>, notes: Array<string>, };
export type Figure = { svg: string, 
/**
 * In points.
 */
width: number, height: number, 
/**
 * Later ones lie on top.
 */
hits: Array<Hit>, 
/**
 * What an author should look at before using the figure: labels that collide or cannot be set.
 */
warnings: Array<string>, };
export type Filter = { repos: Array<string>, languages: Array<string>, configs: Array<string>, severities: Array<string>, };
export type Fix = { commit: string, message: string | null, 
/**
 * The record's own file comes first.
 */
diff: Array<DiffLine>, lines_left_out: number, };
export type Github = { endpoint: string, key_env: string | null, key_entry: string | null, };
export type Grade = "confirmed" | "rejected" | "unsure";
export type GradingResults = { 
/**
 * How many the person confirmed, rejected and was unsure of.
 */
grades: [number, number, number], 
/**
 * The share of the decided ones that were confirmed, with its 95% Clopper–Pearson interval.
 */
held_up: number | null, interval: [number, number] | null, 
/**
 * A row for each grade. The columns are the models' yes, their no, and neither. Absent where no model has ruled.
 */
counts: [[number, number, number], [number, number, number], [number, number, number]] | null, 
/**
 * The records that both sides decided, over which the agreement and kappa are taken.
 */
decided: number, agreement: number | null, kappa: number | null, };
export type Granularity = { fewest_categories: number | null, most_categories: number | null, 
/**
 * A category with fewer records is thin.
 */
smallest: number | null, 
/**
 * How many records the categories are proposed from.
 */
sample: number | null, };
export type GroupInfo = { label: string, kind: RecordKind, count: number, };
export type Harness = "full" | "passes" | "vanilla" | "explore";
export type MatchRule = "reports" | "strict";
export type NewPatches = { 
/**
 * Of patches, of one SWE-sweep task, or of many.
 */
folder: string, 
/**
 * The repository's folder or URL. A task names its own.
 */
location: string | null, name: string | null, 
/**
 * The base commit. A task names its own.
 */
snapshot: string | null, source_root: string | null, };
export type Trees = "buggy" | "fixed" | "both";
export type History = { 
/**
 * What each step of mining did with it. The step stands as the judge.
 */
steps: Array<Verdict>, 
/**
 * The false-positive auditor's verdicts.
 */
flags: Array<Verdict>, 
/**
 * Each is `excluded`, `restored` or `added`.
 */
exclusions: Array<Verdict>, 
/**
 * What became of a bug's fix in the fixed tree, or what a judge and a script made of a finding.
 */
control: Array<Verdict>, };
export type Hit = { area: Rect, tip: Tip, };
export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;
export type JudgeScore = { decider: string, decided: number, undecided: number, true_matches: number, false_matches: number, missed: number, precision: number | null, recall: number | null, kappa: number | null, };
export type LineKind = "file" | "note" | "context" | "added" | "removed";
export type ListQuery = { source: ListSource, filter: Filter, search: string, sort: SortColumn | null, descending: boolean, };
export type ListSource = { "from": "selection", selection: Selection, } | { "from": "all", kind: RecordKind, };
export type Listing = { groups: Array<GroupInfo>, 
/**
 * The runs whose findings belong beside the listed bugs.
 */
run_ids: Array<string>, missing: Missing | null, };
export type Missing = { what: string, remedy: string, };
export type Model = { 
/**
 * What `--model` takes.
 */
name: string, 
/**
 * Empty for a model that is asked only through batch files.
 */
provider: string, 
/**
 * The provider's name for the model.
 */
id: string, 
/**
 * The reasoning effort, in the provider's words.
 */
effort: string | null, 
/**
 * The cap on one reply, reasoning included.
 */
max_output_tokens: number, prices: Prices | null, };
export type NewRepo = { 
/**
 * A folder, or a URL to clone.
 */
location: string, 
/**
 * Where empty, it follows from the location.
 */
name: string | null, branch: string | null, 
/**
 * Each is a day or a revision.
 */
snapshot: string, until: string, 
/**
 * Where empty, one is suggested.
 */
source_root: string | null, exclude: Array<string>, };
export type NewRun = { file: string, repo: string, config: string, repeat: number, on_fixed_tree: boolean, 
/**
 * Of this file's findings.
 */
cost_usd: number | null, model: string | null, effort: string | null, harness: string | null, 
/**
 * Where the checkout was when the finder ran.
 */
root: string | null, };
export type Opened = { "kind": "study", study: StudyInfo, } | { "kind": "folder", folder: string, suggested: string, };
export type OptionKind = { "type": "choice", values: Array<[string, string]>, } | { "type": "switch" } | { "type": "config" } | { "type": "number", min: number, max: number, whole: boolean, };
export type OptionSpec = { name: string, label: string, help: string, kind: OptionKind, default: string, 
/**
 * Whether it bears on a view's tables, and not on its figure alone.
 */
changes_tables: boolean, };
export type Origin = "measured" | "simulated" | "published";
export type Outcome = { 
/**
 * What was done, a sentence each.
 */
done: Array<string>, 
/**
 * What is left and how to go on. While there is any, the work is incomplete.
 */
left: Array<string>, warnings: Array<string>, spending: Spending | null, 
/**
 * Only in a dry run.
 */
estimate: Estimate | null, calibration: Calibration | null, 
/**
 * Whether the budget, the provider or the user ended it early.
 */
is_stopped: boolean, };
export type Page = { figure: Figure | null, sentence: string | null, missing: Missing | null, notes: Array<string>, };
export type Panel = { tier1: Array<string>, tier2: Array<string>, 
/**
 * From each configuration's first run.
 */
sample: number, seed: number, 
/**
 * Give the judges no shell, although there is an environment.
 */
read_only: boolean, };
export type Part = "run" | "config" | "repo";
export type PassInfo = { pass: number, name: string, files: Array<string>, lines: number, tokens: number, };
export type PlannedAudit = { model: string | null, audit: Audit, };
export type Prices = { input: number, output: number, cache_read: number | null, cache_write: number | null, cache_write_hour: number | null, 
/**
 * The share of the price that a batch costs: a half unless given.
 */
batch_factor: number | null, };
export type Printed = { name: string, title: string, headings: Array<string>, numeric: Array<boolean>, cells: Array<Array<string>>, 
/**
 * The number behind each numeric cell, to sort by.
 */
numbers: Array<Array<number | null>>, 
/**
 * The row and the column of each cell to set in bold.
 */
bold: Array<[number, number]>, };
export type Progress = { done: number, total: number, 
/**
 * Which of its several parts the work is at.
 */
activity: string | null, };
export type Protocol = "openai-responses" | "openai-chat" | "anthropic" | "gemini";
export type Provider = { name: string, protocol: Protocol, 
/**
 * Up to and including `/v1` or `/v1beta`.
 */
base_url: string, 
/**
 * The environment variable that holds the key. It goes before the keychain.
 */
key_env: string | null, 
/**
 * The keychain entry that holds the key.
 */
key_entry: string | null, 
/**
 * The most requests under way at once.
 */
concurrency: number, 
/**
 * The time for one attempt, from connecting to the last byte.
 */
timeout_seconds: number, schema_mode: SchemaMode, 
/**
 * Chat only: send the cap as `max_tokens`, for servers that ignore `max_completion_tokens`.
 */
legacy_max_tokens: boolean, };
export type Recent = { path: string, title: string, origin: Origin, };
export type Recipe = { "from": "image", image: string, test_command: string | null, } | { "from": "dockerfile", path: string, test_command: string | null, } | { "from": "agent", base_image: string | null, allow_network: boolean, };
export type RecordKind = "bug" | "finding" | "commit" | "passage";
export type RecordView = { kind: RecordKind, summary: Summary, excluded: boolean, description: string | null, suggested_fix: string | null, code: string | null, 
/**
 * Every other field that has a value, extra columns included.
 */
fields: Array<[string, string]>, };
export type Rect = { x: number, y: number, width: number, height: number, };
export type Redaction = { without_code: boolean, anonymous: boolean, 
/**
 * Further names to replace in an anonymous copy.
 */
names: Array<string>, };
export type Removal = { runs: Array<string>, configs: Array<string>, repos: Array<string>, dry_run: boolean, };
export type RepoStatus = { repo: string, snapshot: string | null, 
/**
 * Whether it came from `add-repo`, and not with imported bugs.
 */
can_be_mined: boolean, 
/**
 * `rules` or `model`, once it is mined.
 */
method: string | null, bugs: number, 
/**
 * This user's clone of it.
 */
clone: string | null, 
/**
 * How many its plan has, once it is planned.
 */
passes: number, 
/**
 * Its row of `environments`.
 */
environment: { [key in string]: JsonValue } | null, };
export type Request = { name: string, filter: Filter, options: { [key in string]: string }, };
export type RequestPage = { total: number, requests: Array<RequestSummary>, };
export type RequestQuery = { stage: string | null, state: string | null, 
/**
 * Text that the request's id begins with, or that what it is about holds.
 */
search: string, };
export type RequestSummary = { request_id: string, stage: string, about: string | null, model: string, prompt: string | null, state: string, attempts: number, cost_usd: number | null, };
export type RunStatus = { run_id: string, config: string, repeat: number, tree: string, 
/**
 * The repositories that it audited, and how many of them are scored.
 */
audited: number, scored: number, findings: number, rejects: number, cost_usd: number | null, };
export type Sample = { 
/**
 * Findings or bugs.
 */
kind: RecordKind, size: number, seed: number, grader: string, };
export type Config = { 
/**
 * A `unix://`, `tcp://`, `https://`, `ssh://` or `npipe://` address, or `none` to turn containers off.
 * Without it, `DOCKER_HOST` and `CONTAINER_HOST` count, or else the usual sockets of Docker and Podman.
 */
engine: string | null, memory_mb: number, 
/**
 * Threads count as processes.
 */
processes: number, cpus: number | null, };
export type SchemaMode = "json-schema" | "json-object" | "prompt";
export type Selection = { "kind": "score", config: string | null, repos: Array<string>, } | { "kind": "harness", config: string, } | { "kind": "run", run_id: string, } | { "kind": "repo", repo: string, } | { "kind": "label", dimension: Dimension, label: string, } | { "kind": "distributions", a: string, b: string, } | { "kind": "ensemble", config: string, runs: number, k: number, } | { "kind": "spectrum", config: string, k: number, } | { "kind": "overlap", config: string, category: string, } | { "kind": "rediscovery", config: string, k: number, } | { "kind": "bug-pool", bin: number | null, } | { "kind": "fix-activity", repo: string | null, month: string, } | { "kind": "validity", config: string | null, matched: boolean | null, } | { "kind": "agreement", person: string, panel: string, } | { "kind": "pair", a: string, b: string, repos: Array<string>, first: string | null, } | { "kind": "unique", config: string | null, } | { "kind": "combination", configs: Array<string>, } | { "kind": "candidates", config: string, } | { "kind": "funnel", stage: string, } | { "kind": "trees", model: string | null, config: string | null, } | { "kind": "believers", model: string | null, } | { "kind": "repairs", repo: string | null, } | { "kind": "readings", reading: string, execution: string | null, } | { "kind": "leads", finding_id: string | null, } | { "kind": "findings", repo: string, run_ids: Array<string>, };
export type Settings = { 
/**
 * A folder whose templates stand in for the built-in ones of the same names.
 */
prompts: string | null, 
/**
 * How often a request is sent again after a failure that may pass.
 */
retries: number, 
/**
 * How many passes or judges work at once, each perhaps in a container.
 */
agents_at_once: number, embedding: Embedding, thresholds: Signals, github: Github | null, sandbox: Config, providers: Array<Provider>, models: Array<Model>, finders: Array<CommandFinder>, };
export type Sheet = { sample: Sample, file: string, 
/**
 * How many records the sample was drawn from, and whether those are the ones that the panel has judged.
 */
pool: number, is_of_judged: boolean, cards: Array<Card>, };
export type Signals = { 
/**
 * The Jaccard index of the line ranges, in one file.
 */
line_overlap: number, 
/**
 * The cosine of the embeddings of title, description and the start of the snippet.
 */
full_text: number, 
/**
 * The cosine of the embeddings of title and description.
 */
description: number, 
/**
 * The IDF-weighted Jaccard index of the snippets' words.
 */
snippet_tokens: number, 
/**
 * The IDF-weighted Jaccard index of the longer words in description and snippet.
 */
identifiers: number, 
/**
 * The IDF-weighted Jaccard index of the names that the snippets call.
 */
calls: number, };
export type Signature = { reason: string, person: string | null, };
export type SortColumn = "id" | "title" | "repo" | "config" | "location" | "severity" | "category" | "status";
export type Spending = { 
/**
 * Replies that this call received, live or from a batch file.
 */
received: number, 
/**
 * Replies that the ledger already held.
 */
reused: number, retries: number, cost_usd: number, 
/**
 * The replies that `cost_usd` lacks, for want of prices or of token counts.
 */
unpriced: number, };
export type StageLedger = { 
/**
 * Its requests by state.
 */
states: Array<Tally>, models: Array<string>, input_tokens: number, output_tokens: number, cost_usd: number, 
/**
 * The replies that `cost_usd` lacks, for want of prices or of token counts.
 */
unpriced: number, 
/**
 * The attempts that got no reply, by cause, most frequent first.
 */
faults: Array<Tally>, };
export type StageRequest = { task: Task, 
/**
 * Empty for all.
 */
repos: Array<string>, configs: Array<string>, 
/**
 * Finish units of work in which some requests have failed.
 */
accept_failures: boolean, asking: Asking, };
export type StageStatus = { 
/**
 * As its command is named.
 */
name: string, 
/**
 * Finished units of work, of all that there are.
 */
done: number, total: number, 
/**
 * What the units are, and what has been done to them, as in "3 of 4 repositories mined".
 */
units: string, ledger: StageLedger, };
export type Status = { 
/**
 * Whether some process, perhaps this one, has the study open for writing.
 */
is_being_written: boolean, stages: Array<StageStatus>, repos: Array<RepoStatus>, runs: Array<RunStatus>, };
export type StudyInfo = { path: string, title: string, description: string | null, origin: Origin, credit: string | null, licence: string | null, digest: string, 
/**
 * Whether rules alone made the reference set of some repository.
 */
heuristic: boolean, 
/**
 * The repositories that are not mined yet. Their bugs are unknown, and not among `bugs`.
 */
unmined: Array<string>, bugs: number, findings: number, runs: number, 
/**
 * Every value that each filter can take.
 */
choices: Filter, };
export type Summary = { key: number, id: string, title: string, repo: string, config: string | null, location: string | null, severity: string | null, category: string | null, status: string, 
/**
 * Whether it is a bug that rules alone chose.
 */
heuristic: boolean, };
export type Survey = { name: string, clone: string, snapshot: string, snapshot_date: string, window_end: string, window_end_date: string, window_months: number, source_root: string, language: string, commits: number, files: number, lines: number, };
export type TableCheck = { file: string, 
/**
 * What the table was taken to be.
 */
command: string, differences: Array<string>, };
export type TableFormat = "text" | "json" | "csv" | "md" | "tex";
export type TableState = { table: Printed, missing: Missing | null, notes: Array<string>, };
export type Tally = { name: string, count: number, };
export type Target = { "kind": "path", path: string, } | { "kind": "example", name: string, };
export type Task = { "name": "mine", 
/**
 * Keywords, anchoring and SZZ stand in for every model.
 */
rules_only: boolean, 
/**
 * Mine the repositories that have been mined in another way too.
 */
redo: boolean, 
/**
 * Do not ask GitHub, although the settings say how.
 */
no_links: boolean, } | { "name": "flag" } | { "name": "plan" } | { "name": "environment", recipe: Recipe, } | { "name": "control", 
/**
 * In place of the environment's. The tests' names go where it has `{tests}`, or else after it.
 */
test_command: string | null, } | { "name": "examine", read_only: boolean, } | { "name": "audit", audit: Audit, 
/**
 * A finder's command that is not in the settings.
 */
command: string | null, 
/**
 * Who writes a missing context document, if not the audit's own model.
 */
context_model: string | null, } | { "name": "validate", panel: Panel, 
/**
 * Who writes a missing context document, if not the first judge.
 */
context_model: string | null, } | { "name": "filter" } | { "name": "match", 
/**
 * Judge every pair.
 */
no_filter: boolean, 
/**
 * Judge the runs that are scored already too.
 */
rescore: boolean, 
/**
 * Where empty, bugs that came as patches are matched strictly.
 */
rule: MatchRule | null, } | { "name": "merge" } | { "name": "classify", 
/**
 * Classify the records that have a type already too.
 */
redo: boolean, } | { "name": "induce", granularity: Granularity, } | { "name": "calibrate", labels: string, repeats: number, };
export type Theme = "light" | "dark";
export type Tip = { title: string, lines: Array<string>, selection: Selection | null, };
export type Transcript = { 
/**
 * The request's row, without its body and reply.
 */
request: { [key in string]: JsonValue }, 
/**
 * The attempts at this request alone.
 */
attempts: Array<{ [key in string]: JsonValue }>, 
/**
 * From the dialogue's start to this request's reply. Empty in a copy that leaves the bodies out.
 */
turns: Array<Turn>, };
export type Turn = { 
/**
 * `instructions`, `request`, `reply`, `tool call` or `tool result`.
 */
role: string, text: string, };
export type Venue = { name: string, title: string, inches: number, };
export type Verdict = { verdict: string, judge: string | null, by_person: boolean, tier: number | null, ground: string | null, reasoning: string | null, 
/**
 * The request to a model that it came from.
 */
request_id: string | null, };
export type Verification = { 
/**
 * The digest of the records as they are now.
 */
digest: string | null, 
/**
 * What is wrong with the file itself. With any of these, its numbers cannot be trusted.
 */
problems: Array<string>, weaknesses: Array<Weakness>, 
/**
 * Each verdict that a person gave on a match, and each bug that was excluded or restored.
 */
edits: Array<string>, 
/**
 * The scores without those edits and with them, for the configurations that they change.
 */
score_changes: Printed | null, tables: Array<TableCheck>, };
export type ViewInfo = { name: string, label: string, title: string, section: string, in_paper: string, 
/**
 * Paragraphs, with `code` between backticks.
 */
method: Array<string>, options: Array<OptionSpec>, 
/**
 * Each table's name and title.
 */
tables: Array<[string, string]>, };
export type Weakness = { title: string, details: Array<string>, };
