import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { ReactElement } from "react";
import { backend } from "../backend";
import type { Turn } from "../backend/types";
import { numberOf, textOf } from "../cells";
import type { Row } from "../cells";
import { Fields } from "../components/Fields";
import { Modal } from "../components/Modal";
import { Failure } from "../components/Notices";
import { Pager } from "../components/Pager";
import { Working } from "../components/Working";
import { capitalised, grouped, money } from "../text";

const TURNS_A_PAGE = 40;

const TOKENS = [
  ["input_tokens", "in"],
  ["cache_read_tokens", "read from the cache"],
  ["cache_write_tokens", "written to the cache"],
  ["output_tokens", "out"],
  ["reasoning_tokens", "of reasoning"],
] as const;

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
          <Dialogue turns={data.turns} />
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

function Dialogue({ turns }: { turns: Turn[] }): ReactElement {
  const [offset, setOffset] = useState(0);
  return (
    <div className="dialogue">
      <Pager noun="Turns" offset={offset} size={TURNS_A_PAGE} total={turns.length} onChange={setOffset} />
      <div key={offset} className="turns" tabIndex={0} role="group" aria-label="Dialogue">
        {turns.length === 0 && <p className="muted">This copy of the study leaves the text out.</p>}
        {turns.slice(offset, offset + TURNS_A_PAGE).map(({ role, text }, index) => (
          <section key={index} data-role={role}>
            <h3>{capitalised(role)}</h3>
            <pre>{text}</pre>
          </section>
        ))}
      </div>
    </div>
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
