import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { ReactElement } from "react";
import { backend } from "../backend";
import type { Detail, RecordKind } from "../backend/types";
import { CloseButton } from "../components/Modal";
import { Failure } from "../components/Notices";
import { grouped } from "../text";
import { RecordCard, VerdictLine } from "./RecordCard";

export interface Picked {
  kind: RecordKind;
  key: number;
  /** The runs whose findings belong beside a bug. */
  runIds: string[];
}

export function DetailPane({ picked, onClose }: { picked: Picked; onClose: () => void }): ReactElement {
  const { data, error } = useQuery({
    queryKey: ["detail", picked],
    queryFn: () => backend.detail(picked.kind, picked.key, picked.runIds),
    placeholderData: keepPreviousData,
  });
  return (
    <section className="detail" aria-label="Record">
      <CloseButton label="Close the record" onClick={onClose} />
      {error ? <Failure error={error} /> : data && <SideBySide key={data.record.summary.key} detail={data} />}
    </section>
  );
}

export function SideBySide({
  detail: { record, counterparts, counterparts_left_out, votes },
}: {
  detail: Detail;
}): ReactElement {
  const isBug = record.kind === "bug";
  const matches = counterparts.filter(({ verdicts }) => verdicts[0]?.verdict === "match").length;
  return (
    <>
      <div tabIndex={0}>
        <h2>{{ bug: "Reference bug", finding: "Finding", commit: "Bug-fixing commit" }[record.kind]}</h2>
        <RecordCard record={record}>
          {votes.map((vote, index) => (
            <VerdictLine key={index} verdict={vote} />
          ))}
        </RecordCard>
      </div>
      {record.kind !== "commit" && (
        <div tabIndex={0}>
          <h2>
            {isBug ? "Findings" : "Reference bugs"}: {grouped(matches)} matching
            {counterparts.length > matches && `, ${grouped(counterparts.length - matches)} judged otherwise`}
          </h2>
          {counterparts.length === 0 && (
            <p className="muted">No {isBug ? "finding of these runs" : "bug"} was judged against it.</p>
          )}
          {counterparts.map(({ record: other, verdicts }) => (
            <RecordCard key={other.summary.key} record={other}>
              {verdicts.map((verdict, index) => (
                <VerdictLine key={index} verdict={verdict} isOverruled={index > 0} />
              ))}
            </RecordCard>
          ))}
          {counterparts_left_out > 0 && (
            <p className="muted">{grouped(counterparts_left_out)} more are not shown. Narrow the filter to see them.</p>
          )}
        </div>
      )}
    </>
  );
}
