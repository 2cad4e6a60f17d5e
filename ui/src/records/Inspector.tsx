import { skipToken, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { ReactElement } from "react";
import { backend } from "../backend";
import type { Filter, ListQuery, Tip } from "../backend/types";
import { CloseButton } from "../components/Modal";
import { Failure, MissingData } from "../components/Notices";
import { Working } from "../components/Working";
import { TipText } from "../figure/InteractiveFigure";
import type { Picked } from "./DetailPane";
import { GroupPicker } from "./GroupPicker";
import { RecordList, SummaryRow } from "./RecordList";

interface Props {
  tip: Tip;
  filter: Filter;
  picked: Picked | undefined;
  onPick: (picked: Picked) => void;
  onClose: () => void;
}

/** The records behind the mark that was clicked. */
export function Inspector({ tip, filter, picked, onPick, onClose }: Props): ReactElement {
  const { selection } = tip;
  const query: ListQuery | null = selection && {
    source: { from: "selection", selection },
    filter,
    search: "",
    sort: null,
    descending: false,
  };
  const {
    data: listing,
    error,
    isFetching,
  } = useQuery({ queryKey: ["listing", query], queryFn: query ? () => backend.listing(query) : skipToken });
  const [chosen, setChosen] = useState<number>();
  const group = chosen ?? Math.max(0, listing?.groups.findIndex(({ count }) => count > 0) ?? 0);

  return (
    <aside className={selection?.kind === "funnel" ? "inspector grounds" : "inspector"} aria-label="Inspector">
      <header>
        <TipText tip={tip} />
        <CloseButton label="Close the inspector" onClick={onClose} />
      </header>
      {isFetching && <Working what="Listing" />}
      {error && <Failure error={error} />}
      {listing?.missing && <MissingData missing={listing.missing} />}
      {query && listing && !listing.missing && (
        <>
          {listing.groups.length > 0 && <GroupPicker groups={listing.groups} group={group} onChange={setChosen} />}
          <RecordList
            key={group}
            {...{ query, listing, group, picked }}
            rowHeight={44}
            onPick={(record) => onPick(selection?.kind === "funnel" ? { ...record, side: "fix" } : record)}
          >
            {(summary) =>
              listing.groups[group]?.kind === "passage" && summary.status ? (
                <>
                  <span className="title">{summary.title}</span>
                  <span className="title muted">{summary.status}</span>
                </>
              ) : (
                <SummaryRow summary={summary} />
              )
            }
          </RecordList>
        </>
      )}
    </aside>
  );
}
