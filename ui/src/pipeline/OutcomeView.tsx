import type { ReactElement } from "react";
import type { Estimate, Outcome, Spending } from "../backend/types";
import { Fields } from "../components/Fields";
import { capitalised, counted, grouped, money, spent } from "../text";
import { inWindowWords } from "../wording";
import { CalibrationView } from "./CalibrationView";

/** What a stage or an edit did, what it left, and what it cost. */
export function OutcomeView({ outcome }: { outcome: Outcome }): ReactElement {
  const { done, left, warnings, spending, estimate, calibration } = outcome;
  const paid = spending && spending.received + spending.reused + spending.retries > 0 && spendingText(spending);
  const sentences = (lines: string[]): ReactElement[] =>
    lines.map((line, index) => <p key={index}>{inWindowWords(line)}</p>);
  return (
    <div className="result" role="status">
      {(done.length > 0 || paid) && (
        <div className={left.length === 0 && !estimate ? "message success" : "message"}>
          {estimate && <strong>Estimate</strong>}
          {estimate && <Fields fields={estimateFields(estimate)} />}
          {sentences(done)}
          {paid && <p>{paid}</p>}
        </div>
      )}
      {left.length > 0 && (
        <div className="message warning">
          <strong>Left to do</strong>
          {sentences(left)}
        </div>
      )}
      {warnings.length > 0 && (
        <div className="message warning">
          <strong>Take note</strong>
          {sentences(warnings.map((warning) => capitalised(inWindowWords(warning)).replace(/[^.?]$/, "$&.")))}
        </div>
      )}
      {calibration && !estimate && <CalibrationView calibration={calibration} />}
    </div>
  );
}

function spendingText({ received, reused, retries, cost_usd, unpriced }: Spending): string {
  const replies = `Received ${counted(received, "reply", "replies")} (${spent(cost_usd, unpriced)})`;
  return `${replies} with ${counted(retries, "retry", "retries")}, and used ${grouped(reused)} from the ledger.`;
}

function estimateFields(estimate: Estimate): [string, string | null][] {
  const { requests, likely_usd: likely, most_usd: most } = estimate;
  const [later, about] = [Math.round(estimate.later_requests), (count: number) => grouped(Math.round(count))];
  const prices = estimate.at_batch_prices ? " at batch prices" : "";
  return [
    [
      "Requests",
      `${grouped(requests)}${later > 0 ? `, whose answers would lead to about ${grouped(later)} more` : ""}`,
    ],
    ["Tokens", `About ${about(estimate.input_tokens)} in and ${about(estimate.output_tokens)} out`],
    [
      "Cost",
      likely === null || most === null
        ? "Unknown: the settings have no prices for a model that this asks"
        : `About ${money(likely)}${prices}, and ${money(most)} if every reply ran to its limit`,
    ],
  ];
}
