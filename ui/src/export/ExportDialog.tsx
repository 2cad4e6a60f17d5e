import { useState } from "react";
import type { ReactElement } from "react";
import type { Request, StudyInfo, Venue, ViewInfo } from "../backend/types";
import { Modal } from "../components/Modal";
import { Segmented } from "../components/Segmented";
import { tableOf } from "../workbench/TablePane";
import { FigureExport } from "./FigureExport";
import { ReportExport } from "./ReportExport";
import { StudyExport } from "./StudyExport";
import { TableExport } from "./TableExport";

const KINDS = [
  ["figure", "Figure"],
  ["table", "Table"],
  ["report", "Whole report"],
  ["study", "Copy of the study"],
] as const;
export type ExportKind = (typeof KINDS)[number][0];

interface Props {
  study: StudyInfo;
  view: ViewInfo | undefined;
  request: Request;
  table: string | undefined;
  venues: Venue[];
  initial: ExportKind;
  onClose: () => void;
}

export function ExportDialog({ study, view, request, table, venues, initial, onClose }: Props): ReactElement {
  const [kind, setKind] = useState(initial);
  return (
    <Modal title="Export" wide onClose={onClose}>
      <Segmented label="What to export" value={kind} choices={view ? KINDS : KINDS.slice(2)} onChange={setKind} />
      {view && kind === "figure" && <FigureExport {...{ request, venues }} />}
      {view && kind === "table" && <TableExport {...{ view, request }} initial={tableOf(view, table)} />}
      {kind === "report" && <ReportExport {...{ request, venues }} />}
      {kind === "study" && <StudyExport study={study} />}
    </Modal>
  );
}
