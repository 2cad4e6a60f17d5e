import { useQueries } from "@tanstack/react-query";
import { useVirtualizer } from "@tanstack/react-virtual";
import { useEffect, useEffectEvent, useId, useRef, useState } from "react";
import type { KeyboardEvent, ReactElement, ReactNode } from "react";
import { backend } from "../backend";
import type { ListQuery, Listing, Summary } from "../backend/types";
import { Failure } from "../components/Notices";
import type { Picked } from "./DetailPane";

const PAGE = 100;

interface Props {
  query: ListQuery;
  listing: Listing;
  group: number;
  rowHeight: number;
  picked: Picked | undefined;
  onPick: (picked: Picked) => void;
  children: (summary: Summary) => ReactNode;
}

/** A list of any length: only the pages on screen are fetched, and only their rows drawn. */
export function RecordList({ query, listing, group, rowHeight, picked, onPick, children }: Props): ReactElement {
  const { count = 0, kind = "bug", label } = listing.groups[group] ?? {};
  const [id, scroller] = [useId(), useRef<HTMLDivElement>(null)];
  const [cursor, setCursor] = useState<{ index: number }>();
  const virtual = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 6,
  });
  const rows = virtual.getVirtualItems();
  const numbers = [...new Set(rows.map(({ index }) => Math.floor(index / PAGE)))];
  const pages = useQueries({
    queries: numbers.map((page) => ({
      queryKey: ["summaries", query, group, page],
      queryFn: () => backend.summaries(query, group, page * PAGE, PAGE),
    })),
  });
  const summaryAt = (index: number): Summary | undefined =>
    pages[numbers.indexOf(Math.floor(index / PAGE))]?.data?.[index % PAGE];

  // The row under the cursor is picked once its page has come, which after End may be later.
  const cursorKey = cursor && summaryAt(cursor.index)?.key;
  const pick = useEffectEvent((key: number) => {
    if (picked?.kind !== kind || picked.key !== key) onPick({ kind, key, runIds: listing.run_ids });
  });
  const lastPicked = useRef<typeof cursor>(undefined);
  useEffect(() => {
    if (cursorKey === undefined || lastPicked.current === cursor) return;
    lastPicked.current = cursor;
    pick(cursorKey);
  }, [cursor, cursorKey]);

  const onKeyDown = (event: KeyboardEvent): void => {
    const at = cursor?.index ?? -1;
    const to = {
      ArrowDown: at + 1,
      ArrowUp: at - 1,
      PageDown: at + 10,
      PageUp: at - 10,
      Home: 0,
      End: count,
      Enter: at,
    }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    const index = Math.max(0, Math.min(count - 1, to));
    virtual.scrollToIndex(index);
    setCursor({ index });
  };

  const failure = pages.find((page) => page.isError)?.error;
  if (failure) return <Failure error={failure} />;
  if (count === 0) return <p className="empty">No records{query.search && " match the search"}.</p>;
  return (
    <div
      ref={scroller}
      className="list"
      role="listbox"
      aria-label={label}
      aria-activedescendant={cursor && `${id}-${cursor.index}`}
      tabIndex={0}
      onKeyDown={onKeyDown}
    >
      <div style={{ height: virtual.getTotalSize() }}>
        {rows.map(({ index, start }) => {
          const summary = summaryAt(index);
          return (
            <div
              key={index}
              id={`${id}-${index}`}
              role="option"
              aria-selected={picked?.kind === kind && picked.key === summary?.key}
              aria-setsize={count}
              aria-posinset={index + 1}
              style={{ height: rowHeight, top: start }}
              onClick={() => setCursor({ index })}
            >
              {summary && children(summary)}
            </div>
          );
        })}
      </div>
    </div>
  );
}

/** A record on two lines, for a narrow list. */
export function SummaryRow({ summary }: { summary: Summary }): ReactElement {
  const { title, location, repo, id, status, heuristic } = summary;
  return (
    <>
      <span className="title">{title}</span>
      <span className="muted">{location ?? `${id} ${repo}`}</span>
      <span className="muted">{[heuristic && "Heuristic", status].filter(Boolean).join(" · ")}</span>
    </>
  );
}
