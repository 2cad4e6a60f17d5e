import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactElement } from "react";
import { backend } from "../backend";
import type { Grade, Sheet } from "../backend/types";
import { Failure } from "../components/Notices";
import { Working } from "../components/Working";
import { useCatchUp } from "../pipeline/queries";
import { capitalised, counted, grouped } from "../text";

export const GRADES: Grade[] = ["confirmed", "rejected", "unsure"];

const PANEL = { name: "the panel", columns: ["Panel confirmed", "Panel rejected", "Panel abstained"] };
const AUDITOR = { name: "the false-positive auditor", columns: ["Stands", "Flagged", "Not checked"] };

const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;
const sum = (numbers: number[]): number => numbers.reduce((a, b) => a + b, 0);

export function Results({ sheet, isReadOnly }: { sheet: Sheet; isReadOnly: boolean }): ReactElement {
  const { data, error } = useQuery({ queryKey: ["grading"], queryFn: backend.gradingResults, gcTime: 0, staleTime: 0 });
  const catchUp = useCatchUp();
  const adding = useMutation({ mutationFn: backend.addGrades, onSuccess: catchUp });
  if (error) return <Failure error={error} />;
  if (!data) return <Working what="Comparing" />;

  const { grades, held_up, interval, counts, decided, agreement, kappa } = data;
  const [confirmed, rejected, unsure] = grades;
  const isOfBugs = sheet.sample.kind === "bug";
  const [rater, noun] = isOfBugs ? [AUDITOR, "reference bug"] : [PANEL, "finding"];
  return (
    <div className="result grading-results">
      <h2>Results</h2>
      <p>
        You confirmed {counted(confirmed, noun)}, rejected {grouped(rejected)} and were unsure of {grouped(unsure)}.
        {held_up !== null &&
          interval &&
          ` Of those that you decided, ${percent(held_up)} held up (95% interval: ${interval.map(percent).join(" to ")}).`}
      </p>
      {counts ? (
        <>
          <Agreement counts={counts} columns={rater.columns} />
          <p>
            {agreement === null
              ? `No ${noun} was decided by both you and ${rater.name}.`
              : `You and ${rater.name} agree on ${percent(agreement)} of the ${counted(decided, noun)} that both decided. ` +
                (kappa === null
                  ? "Cohen's κ is undefined, as both always gave one answer."
                  : `Cohen's κ is ${kappa.toFixed(3)}.`)}
          </p>
        </>
      ) : (
        <p className="muted">There is no agreement to show, since {rater.name} has ruled on none of these.</p>
      )}
      {!isOfBugs && !isReadOnly && (
        <div className="row">
          <button disabled={adding.isPending} onClick={() => adding.mutate()}>
            Add the grades to the study
          </button>
          <span className="muted" role="status">
            {adding.data ??
              `For its authors. It changes the study, and replaces any grade of these findings by ${sheet.sample.grader}.`}
          </span>
        </div>
      )}
      {adding.isError && <Failure error={adding.error} />}
    </div>
  );
}

function Agreement({ counts, columns }: { counts: number[][]; columns: string[] }): ReactElement {
  const totals = columns.map((_, column) => sum(counts.map((row) => row[column] ?? 0)));
  return (
    <table className="results" aria-label="Agreement">
      <thead>
        <tr>
          <th>Your grade</th>
          {[...columns, "Total"].map((heading) => (
            <th key={heading} className="numeric">
              {heading}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {[...counts, totals].map((row, index) => (
          <tr key={index}>
            <td>{capitalised(GRADES[index] ?? "total")}</td>
            {[...row, sum(row)].map((count, column) => (
              <td key={column} className="numeric">
                {grouped(count)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
