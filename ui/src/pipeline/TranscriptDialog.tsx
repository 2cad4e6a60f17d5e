import { useQuery } from "@tanstack/react-query";
import type { ReactElement } from "react";
import { backend } from "../backend";
import type { Transcript } from "../backend/types";
import { Fields } from "../components/Fields";
import { Modal } from "../components/Modal";
import { Failure } from "../components/Notices";
import { Working } from "../components/Working";
import { capitalised, grouped, money } from "../text";

type Row = Transcript["request"];

const TOKENS = [
  ["input_tokens", "in"],
  ["cache_read_tokens", "read from the cache"],
  ["cache_write_tokens", "written to the cache"],
  ["output_tokens", "out"],
  ["reasoning_tokens", "of reasoning"],
] as const;

const textOf = (row: Row, column: string): string | null => (typeof row[column] === "string" ? row[column] : null);
const numberOf = (row: Row, column: string): number | null => (typeof row[column] === "number" ? row[column] : null);

/** One request to a model: the dialogue up to its reply, and each attempt to get that. */
export function TranscriptDialog({ requestId, onClose }: { requestId: string; onClose: () => void }): ReactElement {
  const { data, error, isPending } = useQuery({
    queryKey: ["transcript", requestId],
    queryFn: () => backend.transcript(requestId),
    // The ledger changes without the study's digest doing so.
    gcTime: 0,
  });
  return (
    <Modal title="Request to a model" wide onClose={onClose}>
      {isPending && <Working what="Reading" />}
      {error && <Failure error={error} />}
      {data && (
        <div className="transcript">
          <div className="turns" tabIndex={0} role="group" aria-label="Dialogue">
            {data.turns.length === 0 && <p className="muted">This copy of the study leaves the text out.</p>}
            {data.turns.map(({ role, text }, index) => (
              <section key={index} data-role={role}>
                <h3>{capitalised(role)}</h3>
                <pre>{text}</pre>
              </section>
            ))}
          </div>
          <aside tabIndex={0}>
            <Facts request={data.request} />
            <h3>Attempts</h3>
            {data.attempts.length === 0 && <p className="muted">None yet.</p>}
            {data.attempts.map((attempt, index) => (
              <Attempt key={index} number={index + 1} attempt={attempt} />
            ))}
          </aside>
        </div>
      )}
    </Modal>
  );
}

function Facts({ request }: { request: Row }): ReactElement {
  const columns = {
    About: "about",
    Stage: "stage",
    State: "state",
    Fault: "fault",
    Model: "model",
    Effort: "effort",
    Prompt: "prompt",
    "Prompt hash": "prompt_hash",
    Id: "request_id",
  };
  return <Fields fields={Object.entries(columns).map(([name, column]) => [name, textOf(request, column)])} />;
}

function Attempt({ number, attempt }: { number: number; attempt: Row }): ReactElement {
  const [outcome, cost] = [textOf(attempt, "outcome") ?? "", numberOf(attempt, "cost_usd")];
  const tokens = TOKENS.flatMap(([column, meaning]) => {
    const count = numberOf(attempt, column);
    return count ? `${grouped(count)} ${meaning}` : [];
  });
  return (
    <div className="attempt">
      <strong className={outcome === "reply" ? undefined : "bad"}>
        {number}. {capitalised(outcome)}
      </strong>{" "}
      <span className="muted">{[textOf(attempt, "via"), textOf(attempt, "time")].filter(Boolean).join(", ")}</span>
      <Fields
        fields={[
          ["Cause", textOf(attempt, "fault")],
          ["Tokens", tokens.join(", ")],
          ["Cost", cost === null ? (outcome === "reply" ? "Unknown" : null) : money(cost)],
        ]}
      />
    </div>
  );
}
