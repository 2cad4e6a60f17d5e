/** Everything that the window asks of the program around it. Nothing else imports Tauri. */

import { invoke } from "@tauri-apps/api/core";
import { getCurrentWebview } from "@tauri-apps/api/webview";
import { getCurrentWindow } from "@tauri-apps/api/window";
import { open, save } from "@tauri-apps/plugin-dialog";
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

  chooseFile: (title: string, kind: string, extensions: string[]): Promise<string | null> =>
    open({
      title,
      filters: [
        { name: kind, extensions },
        { name: "All files", extensions: ["*"] },
      ],
    }),
  chooseFolder: (title: string): Promise<string | null> => open({ title, directory: true }),
  /** The system's dialog has asked before it returns a file that exists. */
  chooseTarget: (title: string, defaultPath: string): Promise<string | null> => save({ title, defaultPath }),
  setTitle: (title: string): Promise<void> => getCurrentWindow().setTitle(title),
  onDrop: (listener: (event: DropEvent) => void): Promise<() => void> =>
    getCurrentWebview().onDragDropEvent(({ payload }) =>
      listener(payload.type === "drop" ? payload : { type: payload.type === "leave" ? "leave" : "hover" }),
    ),
};
