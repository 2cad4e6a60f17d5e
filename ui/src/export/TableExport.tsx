import { useState } from "react";
import type { ReactElement } from "react";
import { backend } from "../backend";
import { useJobQuery } from "../backend/jobs";
import type { Exported, Request, TableFormat, ViewInfo } from "../backend/types";
import { Failure } from "../components/Notices";
import { Segmented } from "../components/Segmented";
import { Working } from "../components/Working";
import { withEnding } from "../text";
import { OptionControls } from "../workbench/OptionControls";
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
  const [options, setOptions] = useState(request.options);
  const asked = { ...request, name, options };
  // The one choice that bears on a table is which metric the typeset matrix holds.
  const isMatrix = name === view.name && (format === "tex" || format === "md");
  const choices = view.options.filter(
    ({ kind, changes_tables }) => isMatrix && changes_tables && kind.type === "choice",
  );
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
      {choices.length > 0 && <OptionControls specs={choices} options={options} configs={[]} onChange={setOptions} />}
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
