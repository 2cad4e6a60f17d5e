import type { ReactElement } from "react";
import type { Detail } from "../backend/types";
import { grouped } from "../text";
import { RecordCard, VerdictLine } from "./RecordCard";
import { LinkButton, OverruleButtons } from "./Review";

/** The findings beside a bug, or the bugs beside a finding, each with its verdicts. */
export function Counterparts({ detail, runIds }: { detail: Detail; runIds: string[] }): ReactElement {
  const { record, counterparts, counterparts_left_out } = detail;
  const standing = counterparts.map(({ verdicts }) => verdicts[0]?.verdict);
  const count = (...verdicts: (string | undefined)[]): number =>
    standing.filter((one) => verdicts.includes(one)).length;
  const [others, undecided] = [count("no_match"), count("failed", undefined)];
  return (
    <>
      <div className="row tally">
        <span>
          {grouped(count("match"))} matching
          {others > 0 && `, ${grouped(others)} judged otherwise`}
          {undecided > 0 && `, ${grouped(undecided)} undecided`}
        </span>
        <LinkButton {...{ record, runIds }} />
      </div>
      {counterparts.length === 0 && (
        <p className="muted">No {record.kind === "bug" ? "finding of these runs" : "bug"} was judged against it.</p>
      )}
      {counterparts.map(({ record: other, verdicts, signals }) => (
        <RecordCard key={other.summary.key} record={other}>
          {verdicts.map((verdict, index) => (
            <VerdictLine key={index} verdict={verdict} isOverruled={index > 0} />
          ))}
          {verdicts.length === 0 && <p className="verdict muted">It passed the filter, and has not been judged.</p>}
          <OverruleButtons {...{ record, other }} standing={verdicts[0]?.verdict} />
          {signals.length > 0 && (
            <p className="muted">
              Signals: {signals.map(([name, value]) => `${name.replace("_", " ")} ${value.toFixed(2)}`).join(", ")}
            </p>
          )}
        </RecordCard>
      ))}
      {counterparts_left_out > 0 && (
        <p className="muted">{grouped(counterparts_left_out)} more are not shown. Narrow the filter to see them.</p>
      )}
    </>
  );
}
