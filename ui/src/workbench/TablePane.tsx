import type { ReactElement, ReactNode } from "react";
import { backend } from "../backend";
import { useJobQuery } from "../backend/jobs";
import type { Request, ViewInfo } from "../backend/types";
import { Failure, MissingData, Notes } from "../components/Notices";
import { ResultTable } from "../components/ResultTable";
import { Segmented } from "../components/Segmented";
import { Working } from "../components/Working";

/** The table that was last chosen, if it is one of this view's. */
export function tableOf(view: ViewInfo, chosen: string | undefined): string {
  return (view.tables.find(([name]) => name === chosen) ?? view.tables[0])?.[0] ?? view.name;
}

interface Props {
  view: ViewInfo;
  request: Request;
  remedies: ReactNode;
  onTable: (table: string) => void;
}

export function TablePane({ view, request, remedies, onTable }: Props): ReactElement {
  const { query, job } = useJobQuery(["table", request], (number) => backend.table(number, request));
  const state = query.isError ? undefined : query.data;
  return (
    <>
      {view.tables.length > 1 && (
        <Segmented label="Table" value={request.name} choices={view.tables} onChange={onTable} />
      )}
      {query.isFetching && <Working what="Computing" job={job} />}
      {query.isError && !query.isFetching && <Failure error={query.error} onRetry={() => void query.refetch()} />}
      {state?.missing && <MissingData missing={state.missing}>{remedies}</MissingData>}
      {state && !state.missing && <ResultTable key={state.table.headings.join()} printed={state.table} />}
      {state && <Notes notes={state.notes} />}
    </>
  );
}
