import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight } from "lucide-react";
import { useState } from "react";
import type { KeyboardEvent, ReactElement } from "react";
import { backend } from "../backend";
import type { RequestQuery } from "../backend/types";
import { Failure } from "../components/Notices";
import { useSettled } from "../hooks";
import { capitalised, grouped, money } from "../text";
import { LEDGER_POLL_MILLISECONDS } from "./queries";
import { STAGES } from "./stageList";
import { TranscriptDialog } from "./TranscriptDialog";

const PAGE = 50;

/** Each state of a request, with the tone of its badge and what it means. */
const STATES: Partial<Record<string, [string, string]>> = {
  answered: ["good", "The reply was used"],
  pending: ["", "Sent, or written to a batch file, with no reply yet"],
  invalid: ["warning", "The reply broke the answer's rules"],
  refused: ["bad", "The model declined"],
  failed: ["bad", "The provider rejected the request, or the reply was cut off"],
  unanswered: ["warning", "No attempt got a reply; the next start asks again"],
};

export const ALL_REQUESTS: RequestQuery = { stage: null, state: null, search: "" };

export function Requests(props: { query: RequestQuery; onQuery: (query: RequestQuery) => void }): ReactElement {
  const query = { ...props.query, search: useSettled(props.query.search.trim(), 200) };
  const [offset, setOffset] = useState(0);
  const [opened, setOpened] = useState<string>();
  const { data, error } = useQuery({
    queryKey: ["requests", query, offset],
    queryFn: async () => ({ ...(await backend.requests(query, offset, PAGE)), offset }),
    placeholderData: keepPreviousData,
    refetchInterval: LEDGER_POLL_MILLISECONDS,
    gcTime: 0,
  });
  const narrow = (changes: Partial<RequestQuery>): void => {
    setOffset(0);
    props.onQuery({ ...props.query, ...changes });
  };
  const picker = (key: "stage" | "state", names: string[]): ReactElement => (
    <select
      aria-label={capitalised(key)}
      value={query[key] ?? ""}
      onChange={(event) => narrow({ [key]: event.target.value || null })}
    >
      <option value="">Every {key}</option>
      {names.map((name) => (
        <option key={name} value={name}>
          {capitalised(name)}
        </option>
      ))}
    </select>
  );
  const { total = 0, requests = [], offset: first = 0 } = data ?? {};
  const stages = STAGES.map(({ name }) => name);

  return (
    <>
      <div className="row tools">
        {picker("stage", stages)}
        {picker("state", Object.keys(STATES))}
        <input
          type="search"
          aria-label="Search the requests"
          placeholder="A request's id, or what it is about"
          value={props.query.search}
          onChange={(event) => narrow({ search: event.target.value })}
        />
        <span className="muted end">
          {requests.length > 0 && `${grouped(first + 1)} to ${grouped(first + requests.length)} of ${grouped(total)}`}
        </span>
        <button aria-label="Previous page" disabled={offset === 0} onClick={() => setOffset(offset - PAGE)}>
          <ChevronLeft />
        </button>
        <button aria-label="Next page" disabled={offset + PAGE >= total} onClick={() => setOffset(offset + PAGE)}>
          <ChevronRight />
        </button>
      </div>
      <div key={first} className="pane">
        {error && <Failure error={error} />}
        {data && requests.length === 0 && (
          <p className="muted">
            {query.stage || query.state || query.search
              ? "No request is of this kind."
              : "No model has been asked anything for this study."}
          </p>
        )}
        {requests.length > 0 && (
          <table className="results parts" aria-label="Requests" onKeyDown={moveBetweenRows}>
            <thead>
              <tr>
                {["About", "Stage", "Prompt", "Model", "State"].map((heading) => (
                  <th key={heading}>{heading}</th>
                ))}
                <th className="numeric">Attempts</th>
                <th className="numeric">Cost</th>
              </tr>
            </thead>
            <tbody>
              {requests.map(({ request_id: id, about, stage, prompt, model, state, attempts, cost_usd }) => (
                <tr key={id}>
                  <td>
                    <button className="link" onClick={() => setOpened(id)}>
                      {about ?? id}
                    </button>
                  </td>
                  <td>{stage}</td>
                  <td>{prompt}</td>
                  <td>{model}</td>
                  <td>
                    <span className={`badge ${STATES[state]?.[0] ?? ""}`} title={STATES[state]?.[1]}>
                      {capitalised(state)}
                    </span>
                  </td>
                  <td className="numeric">{attempts}</td>
                  <td className="numeric">{cost_usd === null ? "–" : money(cost_usd)}</td>
                </tr>
              ))}
            </tbody>
          </table>
        )}
      </div>
      {opened && <TranscriptDialog requestId={opened} onClose={() => setOpened(undefined)} />}
    </>
  );
}

function moveBetweenRows(event: KeyboardEvent): void {
  if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
  event.preventDefault();
  const row = document.activeElement?.closest("tr");
  (event.key === "ArrowDown" ? row?.nextElementSibling : row?.previousElementSibling)?.querySelector("button")?.focus();
}
