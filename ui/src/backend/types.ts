// Generated from the Rust types by src-tauri/crates/api/src/bindings.rs.

export type Catalogue = { views: Array<ViewInfo>, examples: Array<Example>, venues: Array<Venue>, 
/**
 * What the program was started with.
 */
launch: Target | null, };
export type Counterpart = { record: RecordView, 
/**
 * The verdict that decides the pair comes first, then those that it overrules.
 */
verdicts: Array<Verdict>, };
export type Detail = { record: RecordView, 
/**
 * The findings judged against a bug, or the bugs judged against a finding. Matches come first.
 */
counterparts: Array<Counterpart>, counterparts_left_out: number, 
/**
 * Whether the panel and people take a finding for a real bug.
 */
votes: Array<Verdict>, };
export type Dimension = "category" | "family" | "trigger";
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
export type GroupInfo = { label: string, kind: RecordKind, count: number, };
export type Hit = { area: Rect, tip: Tip, };
export type ListQuery = { source: ListSource, filter: Filter, search: string, sort: SortColumn | null, descending: boolean, };
export type ListSource = { "from": "selection", selection: Selection, } | { "from": "all", kind: RecordKind, };
export type Listing = { groups: Array<GroupInfo>, 
/**
 * The runs whose findings belong beside the listed bugs.
 */
run_ids: Array<string>, missing: Missing | null, };
export type Missing = { what: string, remedy: string, };
export type Opened = { "kind": "study", study: StudyInfo, } | { "kind": "folder", folder: string, suggested: string, };
export type OptionKind = { "type": "choice", values: Array<[string, string]>, } | { "type": "switch" } | { "type": "config" } | { "type": "number", min: number, max: number, whole: boolean, };
export type OptionSpec = { name: string, label: string, help: string, kind: OptionKind, default: string, 
/**
 * Whether it bears on a view's tables, and not on its figure alone.
 */
changes_tables: boolean, };
export type Origin = "measured" | "simulated" | "published";
export type Page = { figure: Figure | null, sentence: string | null, missing: Missing | null, notes: Array<string>, };
export type Printed = { name: string, title: string, headings: Array<string>, numeric: Array<boolean>, cells: Array<Array<string>>, 
/**
 * The number behind each numeric cell, to sort by.
 */
numbers: Array<Array<number | null>>, 
/**
 * The row and the column of each cell to set in bold.
 */
bold: Array<[number, number]>, };
export type Progress = { done: number, total: number, };
export type Recent = { path: string, title: string, origin: Origin, };
export type RecordKind = "bug" | "finding" | "commit";
export type RecordView = { kind: RecordKind, summary: Summary, description: string | null, suggested_fix: string | null, code: string | null, 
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
export type Request = { name: string, filter: Filter, options: { [key in string]: string }, };
export type Selection = { "kind": "score", config: string | null, repos: Array<string>, } | { "kind": "harness", config: string, } | { "kind": "run", run_id: string, } | { "kind": "repo", repo: string, } | { "kind": "label", dimension: Dimension, label: string, } | { "kind": "distributions", a: string, b: string, } | { "kind": "ensemble", config: string, runs: number, k: number, } | { "kind": "spectrum", config: string, k: number, } | { "kind": "overlap", config: string, category: string, } | { "kind": "rediscovery", config: string, k: number, } | { "kind": "bug-pool", bin: number | null, } | { "kind": "fix-activity", repo: string | null, month: string, } | { "kind": "validity", config: string | null, matched: boolean | null, } | { "kind": "agreement", person: string, panel: string, } | { "kind": "pair", a: string, b: string, repos: Array<string>, first: string | null, } | { "kind": "unique", config: string | null, } | { "kind": "combination", configs: Array<string>, };
export type SortColumn = "id" | "title" | "repo" | "config" | "location" | "severity" | "category" | "status";
export type StudyInfo = { path: string, title: string, description: string | null, origin: Origin, credit: string | null, licence: string | null, digest: string, bugs: number, findings: number, runs: number, 
/**
 * Every value that each filter can take.
 */
choices: Filter, };
export type Summary = { key: number, id: string, title: string, repo: string, config: string | null, location: string | null, severity: string | null, category: string | null, status: string, };
export type TableCheck = { file: string, 
/**
 * What the table was taken to be.
 */
command: string, differences: Array<string>, };
export type TableFormat = "text" | "json" | "csv" | "md" | "tex";
export type TableState = { table: Printed, missing: Missing | null, notes: Array<string>, };
export type Target = { "kind": "path", path: string, } | { "kind": "example", name: string, };
export type Theme = "light" | "dark";
export type Tip = { title: string, lines: Array<string>, selection: Selection | null, };
export type Venue = { name: string, title: string, inches: number, };
export type Verdict = { verdict: string, judge: string | null, by_person: boolean, tier: number | null, reasoning: string | null, };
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
 * Each verdict that a person gave on a match, and each excluded bug.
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
