import type { ReactElement } from "react";
import { backend } from "../backend";
import type { Exported, Request, Venue } from "../backend/types";
import { ExportForm } from "./ExportForm";
import { useWidthSetting } from "./WidthSetting";

export function ReportExport({ request, venues }: { request: Request; venues: Venue[] }): ReactElement {
  const [settings, width] = useWidthSetting(venues);
  const write = async (job: number): Promise<Exported | null> => {
    const folder = await backend.chooseFolder("Write the report into");
    return folder ? { files: [await backend.exportReport(job, request, folder, width)], notes: [] } : null;
  };
  return (
    <ExportForm {...{ settings, write }}>
      <p>Every view under the present filter, into a folder of your choice:</p>
      <dl className="fields">
        <dt>index.html</dt>
        <dd>All figures, tables and methods, and the verification, on one page. It opens from disk with no network.</dd>
        <dt>figures/</dt>
        <dd>Each figure as a PDF at the chosen width, with its data and the command that remakes it.</dd>
        <dt>tables/</dt>
        <dd>Each table as LaTeX, Markdown and CSV.</dd>
      </dl>
    </ExportForm>
  );
}
