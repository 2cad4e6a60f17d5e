import { useState } from "react";
import type { ReactElement } from "react";
import { backend } from "../backend";
import { useJobQuery } from "../backend/jobs";
import type { Exported, Request, TableFormat, ViewInfo } from "../backend/types";
import { Failure } from "../components/Notices";
import { Segmented } from "../components/Segmented";
import { Working } from "../components/Working";
import { withEnding } from "../text";
import { ExportForm, Setting } from "./ExportForm";

const FORMATS = [
  ["tex", "LaTeX"],
  ["md", "Markdown"],
  ["csv", "CSV"],
  ["json", "JSON"],
] as const;

export function TableExport({
  view,
  request,
  initial,
}: {
  view: ViewInfo;
  request: Request;
  initial: string;
}): ReactElement {
  const [name, setName] = useState(initial);
  const [format, setFormat] = useState<TableFormat>("tex");
  const asked = { ...request, name };
  const { query, job } = useJobQuery(["table text", asked, format], (number) =>
    backend.tableText(number, asked, format),
  );

  const write = async (number: number): Promise<Exported | null> => {
    const target = await backend.chooseTarget("Export the table", `${name}.${format}`);
    const endings = FORMATS.map(([ending]) => ending);
    return target ? backend.exportTable(number, asked, withEnding(target, endings, format), format) : null;
  };
  const settings = (
    <>
      <Setting name="Table">
        <select aria-label="Table" value={name} onChange={(event) => setName(event.target.value)}>
          {view.tables.map(([table, title]) => (
            <option key={table} value={table}>
              {title}
            </option>
          ))}
        </select>
      </Setting>
      <Setting name="Format">
        <Segmented<TableFormat> label="Format" value={format} choices={FORMATS} onChange={setFormat} />
      </Setting>
      <p className="muted">LaTeX needs the booktabs package. CSV and JSON hold every column at full precision.</p>
    </>
  );
  return (
    <ExportForm {...{ settings, write }} disabled={query.isError}>
      {query.isFetching && <Working what="Computing" job={job} />}
      {query.isError ? <Failure error={query.error} /> : <pre>{query.data}</pre>}
    </ExportForm>
  );
}
