/** Everything that the window asks of the program around it. Nothing else imports Tauri. */

import { invoke } from "@tauri-apps/api/core";
import { getCurrentWebview } from "@tauri-apps/api/webview";
import { getCurrentWindow } from "@tauri-apps/api/window";
import { open, save } from "@tauri-apps/plugin-dialog";
import type { Row } from "../cells";
import type * as T from "./types";

export type ExchangeFormat = "csv" | "jsonl" | "parquet";
export type DropEvent = { type: "hover" } | { type: "leave" } | { type: "drop"; paths: string[] };

export const backend = {
  catalogue: (): Promise<T.Catalogue> => invoke("catalogue"),
  recent: (): Promise<T.Recent[]> => invoke("recent"),
  progress: (job: number): Promise<T.Progress> => invoke("progress", { job }),
  cancel: (job: number): Promise<void> => invoke("cancel", { job }),
  open: (job: number, target: T.Target): Promise<T.Opened> => invoke("open", { job, target }),
  import: (job: number, folder: string, target: string, overwrite: boolean): Promise<string[]> =>
    invoke("import", { job, folder, target, overwrite }),

  page: (job: number, request: T.Request, inches: number, theme: T.Theme): Promise<T.Page> =>
    invoke("page", { job, request, inches, theme }),
  preview: (job: number, request: T.Request, width: string): Promise<T.Page> =>
    invoke("preview", { job, request, width }),
  table: (job: number, request: T.Request): Promise<T.TableState> => invoke("table", { job, request }),
  tableText: (job: number, request: T.Request, format: T.TableFormat): Promise<string> =>
    invoke("table_text", { job, request, format }),

  listing: (query: T.ListQuery): Promise<T.Listing> => invoke("listing", { query }),
  summaries: (query: T.ListQuery, group: number, offset: number, limit: number): Promise<T.Summary[]> =>
    invoke("summaries", { query, group, offset, limit }),
  detail: (kind: T.RecordKind, key: number, runIds: string[]): Promise<T.Detail> =>
    invoke("detail", { kind, key, runIds }),

  exportFigure: (
    job: number,
    request: T.Request,
    target: string,
    width: string,
    withData: boolean,
  ): Promise<T.Exported> => invoke("export_figure", { job, request, target, width, withData }),
  exportTable: (job: number, request: T.Request, target: string, format: T.TableFormat): Promise<T.Exported> =>
    invoke("export_table", { job, request, target, format }),
  exportReport: (job: number, request: T.Request, folder: string, width: string): Promise<string> =>
    invoke("export_report", { job, request, folder, width }),
  exportTables: (folder: string, format: ExchangeFormat, redaction: T.Redaction): Promise<string[]> =>
    invoke("export_tables", { folder, format, redaction }),
  saveCopy: (target: string, redaction: T.Redaction, overwrite: boolean): Promise<string[]> =>
    invoke("save_copy", { target, redaction, overwrite }),
  verify: (path: string): Promise<T.Verification> => invoke("verify_study", { path }),
  checkTable: (job: number, path: string, unstamped: T.Request): Promise<T.TableCheck> =>
    invoke("check_table", { job, path, unstamped }),

  newStudy: (target: string, title: string, overwrite: boolean): Promise<void> =>
    invoke("new_study", { target, title, overwrite }),
  /** The open study as it is now. Its digest differs once anything has changed its records. */
  refresh: (): Promise<T.StudyInfo> => invoke("refresh"),
  isBuiltIn: (): Promise<boolean> => invoke("is_built_in"),
  pipelineStatus: (): Promise<T.Status> => invoke("pipeline_status"),
  runStage: (job: number, request: T.StageRequest): Promise<T.Outcome> => invoke("run_stage", { job, request }),
  addRun: (addition: T.NewRun): Promise<T.Outcome> => invoke("add_run", { addition }),
  combine: (other: string): Promise<T.Outcome> => invoke("combine", { other }),
  remove: (removal: T.Removal): Promise<T.Outcome> => invoke("remove", { removal }),
  rename: (part: T.Part, from: string, to: string): Promise<T.Outcome> => invoke("rename", { part, from, to }),
  surveyRepo: (job: number, repo: T.NewRepo): Promise<T.Survey> => invoke("survey_repo", { job, repo }),
  addRepo: (job: number, repo: T.NewRepo): Promise<T.Outcome> => invoke("add_repo", { job, repo }),
  addPatches: (job: number, patches: T.NewPatches): Promise<T.Outcome> => invoke("add_patches", { job, patches }),
  adopt: (findingId: string, signature: T.Signature): Promise<T.Outcome> => invoke("adopt", { findingId, signature }),
  attach: (job: number, repo: string, location: string, snapshot: string | null): Promise<T.Outcome> =>
    invoke("attach", { job, repo, location, snapshot }),
  overrule: (findingId: string, bugId: string, isMatch: boolean, signature: T.Signature): Promise<T.Outcome> =>
    invoke("overrule", { findingId, bugId, isMatch, signature }),
  exclude: (bugId: string, excluded: boolean, signature: T.Signature): Promise<T.Outcome> =>
    invoke("exclude", { bugId, excluded, signature }),
  requests: (query: T.RequestQuery, offset: number, limit: number): Promise<T.RequestPage> =>
    invoke("requests", { query, offset, limit }),
  transcript: (requestId: string): Promise<T.Transcript> => invoke("transcript", { requestId }),
  rejects: (runId: string): Promise<Partial<Record<"repo" | "place" | "reason" | "record", string>>[]> =>
    invoke("rejects", { runId }),

  passes: (repo: string): Promise<T.PassInfo[]> => invoke("passes", { repo }),
  passPrompt: (repo: string, pass: number, harness: T.Harness): Promise<string> =>
    invoke("pass_prompt", { repo, pass, harness }),
  documents: (repo: string): Promise<Row[]> => invoke("documents", { repo }),
  audits: (runId: string): Promise<Row[]> => invoke("audits", { runId }),
  agenda: (): Promise<T.Agenda | null> => invoke("agenda"),
  saveAgenda: (agenda: T.Agenda): Promise<void> => invoke("save_agenda", { agenda }),
  runAgenda: (job: number, dryRun: boolean, retryFailed: boolean): Promise<T.Outcome> =>
    invoke("run_agenda", { job, dryRun, retryFailed }),
  /** It contacts the container engine. */
  examine: (): Promise<T.Checkup[]> => invoke("examine"),
  finderNames: (): Promise<string[]> => invoke("finder_names"),

  /** A file that holds grades is resumed with its own sample. */
  openGrading: (file: string, sample: T.Sample | null): Promise<T.Sheet> => invoke("open_grading", { file, sample }),
  grade: (key: string, grade: T.Grade): Promise<void> => invoke("grade", { key, grade }),
  gradingResults: (): Promise<T.GradingResults> => invoke("grading_results"),
  addGrades: (): Promise<string> => invoke("add_grades"),

  /** The settings, and the path of their file. */
  settings: (): Promise<[T.Settings, string]> => invoke("settings"),
  saveSettings: (settings: T.Settings): Promise<void> => invoke("save_settings", { settings }),
  storeKey: (entry: string, key: string): Promise<void> => invoke("store_key", { entry, key }),
  writePrompts: (folder: string): Promise<string[]> => invoke("write_prompts", { folder }),

  chooseFile: (title: string, kind: string, extensions: string[]): Promise<string | null> =>
    open({
      title,
      filters: [
        { name: kind, extensions },
        { name: "All files", extensions: ["*"] },
      ],
    }),
  chooseAnyFile: (title: string): Promise<string | null> => open({ title }),
  chooseFolder: (title: string): Promise<string | null> => open({ title, directory: true }),
  /** The system's dialog has asked before it returns a file that exists. */
  chooseTarget: (title: string, defaultPath: string): Promise<string | null> => save({ title, defaultPath }),
  setTitle: (title: string): Promise<void> => getCurrentWindow().setTitle(title),
  /** Until the function that it gives is called, an attempt to close the window only reaches the listener. */
  holdWindowOpen: (listener: () => void): Promise<() => void> =>
    getCurrentWindow().onCloseRequested((event) => {
      event.preventDefault();
      listener();
    }),
  closeWindow: (): Promise<void> => getCurrentWindow().destroy(),
  onDrop: (listener: (event: DropEvent) => void): Promise<() => void> =>
    getCurrentWebview().onDragDropEvent(({ payload }) =>
      listener(payload.type === "drop" ? payload : { type: payload.type === "leave" ? "leave" : "hover" }),
    ),
};
