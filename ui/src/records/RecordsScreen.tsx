import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { ReactElement, ReactNode } from "react";
import { backend } from "../backend";
import type { Filter, ListQuery, SortColumn } from "../backend/types";
import { Failure, MissingData } from "../components/Notices";
import { Segmented } from "../components/Segmented";
import { SortButton } from "../components/SortButton";
import { Working } from "../components/Working";
import { useSettled } from "../hooks";
import type { Picked } from "./DetailPane";
import { GroupPicker } from "./GroupPicker";
import { RecordList } from "./RecordList";

const KINDS = [
  ["bug", "Reference bugs"],
  ["finding", "Findings"],
] as const;
const COLUMNS: [SortColumn, string][] = [
  ["id", "Id"],
  ["title", "Title"],
  ["repo", "Repository"],
  ["config", "Configuration"],
  ["location", "Location"],
  ["severity", "Severity"],
  ["category", "Type"],
  ["status", "Status"],
];

interface Props {
  filter: Filter;
  picked: Picked | undefined;
  remedies: ReactNode;
  onPick: (picked: Picked) => void;
}

export function RecordsScreen({ filter, picked, remedies, onPick }: Props): ReactElement {
  const [kind, setKind] = useState<"bug" | "finding">("bug");
  const [typed, setTyped] = useState("");
  const [order, setOrder] = useState<Pick<ListQuery, "sort" | "descending">>({ sort: null, descending: false });
  const [groupLabel, setGroupLabel] = useState<string>();
  const asked: ListQuery = { source: { from: "all", kind }, filter, search: useSettled(typed, 250), ...order };
  // The list on screen keeps its own query until the next one's answer is in.
  const { data, error, isFetching } = useQuery({
    queryKey: ["records", asked],
    queryFn: async () => ({ kind, query: asked, listing: await backend.listing(asked) }),
    placeholderData: keepPreviousData,
  });
  const groups = data?.listing.groups ?? [];
  const group = Math.max(
    0,
    groups.findIndex(({ label }) => label === groupLabel),
  );
  const columns = COLUMNS.filter(([column]) => column !== "config" || data?.kind === "finding");

  return (
    <div className="screen records" aria-busy={isFetching || typed !== asked.search}>
      <header>
        <h1>Records</h1>
        <div className="row">
          <Segmented label="Kind" value={kind} choices={KINDS} onChange={setKind} />
          <input
            type="search"
            aria-label="Search"
            placeholder="Search text, code, paths and ids"
            value={typed}
            onChange={(event) => setTyped(event.target.value)}
          />
          {groups.length > 0 && (
            <GroupPicker {...{ groups, group }} onChange={(index) => setGroupLabel(groups[index]?.label)} />
          )}
        </div>
      </header>
      {isFetching && <Working what="Searching" />}
      {error && <Failure error={error} />}
      {data?.listing.missing && <MissingData missing={data.listing.missing}>{remedies}</MissingData>}
      {data && !data.listing.missing && (
        <>
          <div className="headings">
            {columns.map(([column, heading]) => (
              <span key={column} className={column}>
                <SortButton
                  heading={heading}
                  direction={order.sort === column && (order.descending ? "desc" : "asc")}
                  onClick={() => setOrder({ sort: column, descending: order.sort === column && !order.descending })}
                />
              </span>
            ))}
          </div>
          <RecordList
            key={JSON.stringify([data.query, group])}
            query={data.query}
            listing={data.listing}
            {...{ group, picked, onPick }}
            rowHeight={26}
          >
            {(summary) =>
              columns.map(([column]) => (
                <span key={column} className={column} title={summary[column] ?? undefined}>
                  {column === "title" && summary.heuristic && <span className="badge warning">Heuristic</span>}
                  {summary[column]}
                </span>
              ))
            }
          </RecordList>
        </>
      )}
    </div>
  );
}
