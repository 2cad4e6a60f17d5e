import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { ReactElement } from "react";
import { backend } from "../backend";
import type { RunStatus } from "../backend/types";
import { numberOf, textOf } from "../cells";
import type { Row } from "../cells";
import { Failure } from "../components/Notices";
import { Pager } from "../components/Pager";
import { LEDGER_POLL_MILLISECONDS } from "../pipeline/queries";
import { TranscriptDialog } from "../pipeline/TranscriptDialog";
import { capitalised, grouped, money } from "../text";

const PAGE = 50;
const EVERY_REQUEST = 2 ** 31;

/** Each state of a pass, with the tone of its badge. */
const TONES: Record<string, string> = {
  done: "good",
  running: "accent",
  waiting: "",
  interrupted: "warning",
  "timed out": "bad",
  failed: "bad",
};

/** The passes of a run that the user picks, at first of the one that is under way. */
export function AuditedRuns({ runs, isLive }: { runs: RunStatus[]; isLive: boolean }): ReactElement | null {
  const [chosen, setChosen] = useState<string>();
  const run = runs.find(({ run_id }) => run_id === chosen) ?? runs.find(({ audited }) => audited === 0) ?? runs.at(-1);
  if (!run) return null;
  return (
    <section className="ledger">
      <div className="row">
        <h3>Passes of</h3>
        <select aria-label="Run" value={run.run_id} onChange={({ target }) => setChosen(target.value)}>
          {runs.map(({ run_id }) => (
            <option key={run_id}>{run_id}</option>
          ))}
        </select>
      </div>
      <LivePasses key={run.run_id} runId={run.run_id} isLive={isLive} />
    </section>
  );
}

/** A pass names its last request only once it has ended. Until then, the ledger knows that by what it is about. */
async function latestRequest(about: string): Promise<string> {
  const { requests } = await backend.requests({ stage: "audit", state: null, search: about }, 0, EVERY_REQUEST);
  const latest = requests.filter((request) => request.about === about).at(-1);
  if (!latest) throw new Error("this pass has no reply to show yet");
  return latest.request_id;
}

/** Unless some process `isLive` and writing, a pass that says it is running was interrupted. */
function LivePasses({ runId, isLive }: { runId: string; isLive: boolean }): ReactElement {
  const { data, error } = useQuery({
    queryKey: ["audits", runId],
    queryFn: () => backend.audits(runId),
    refetchInterval: LEDGER_POLL_MILLISECONDS,
    gcTime: 0,
  });
  const [offset, setOffset] = useState(0);
  const [only, setOnly] = useState<string>();
  const [opened, setOpened] = useState<string>();
  const [failure, setFailure] = useState<{ error: unknown }>();
  const open = (name: string, id: string | null): void => {
    setFailure(undefined);
    if (id) setOpened(id);
    else latestRequest(`${runId} on ${name}`).then(setOpened, (error: unknown) => setFailure({ error }));
  };
  const stateOf = (pass: Row): string =>
    pass.state === "running" && !isLive ? "interrupted" : (textOf(pass, "state") ?? "").replace("_", " ");
  const inState = (state?: string): Row[] => data?.filter((pass) => !state || stateOf(pass) === state) ?? [];
  const passes = inState(only);
  const first = offset < passes.length ? offset : 0;

  if (error) return <Failure error={error} />;
  if (data?.length === 0)
    return <p className="muted">This run was made elsewhere, so the study has no passes of it.</p>;
  return (
    <>
      <div className="row">
        {Object.keys(TONES)
          .filter((state) => state === only || inState(state).length > 0)
          .map((state) => (
            <button
              key={state}
              className="link"
              aria-pressed={state === only}
              title={state === only ? "Show all" : "Show only these"}
              onClick={() => setOnly(state === only ? undefined : state)}
            >
              {grouped(inState(state).length)} {state}
            </button>
          ))}
        <Pager noun="Passes" offset={first} size={PAGE} total={passes.length} onChange={setOffset} />
      </div>
      {failure && <Failure error={failure.error} />}
      <table className="results parts" aria-label="Passes">
        <thead>
          <tr>
            <th>Pass</th>
            <th>State</th>
            <th className="numeric">Findings</th>
            <th className="numeric">Cost</th>
            <th>Fault</th>
          </tr>
        </thead>
        <tbody>
          {passes.slice(first, first + PAGE).map((pass) => {
            const [name, id] = [`${textOf(pass, "repo")}, pass ${numberOf(pass, "pass")}`, textOf(pass, "request_id")];
            const [state, cost] = [stateOf(pass), numberOf(pass, "cost_usd")];
            return (
              <tr key={name}>
                <td>
                  {id || state !== "waiting" ? (
                    <button className="link" onClick={() => open(name, id)}>
                      {name}
                    </button>
                  ) : (
                    name
                  )}
                </td>
                <td>
                  <span className={`badge ${TONES[state] ?? ""}`}>{capitalised(state)}</span>
                </td>
                <td className="numeric">{numberOf(pass, "findings") ?? "–"}</td>
                <td className="numeric">{cost === null ? "–" : money(cost)}</td>
                <td>{textOf(pass, "fault")}</td>
              </tr>
            );
          })}
        </tbody>
      </table>
      {opened && <TranscriptDialog requestId={opened} onClose={() => setOpened(undefined)} />}
    </>
  );
}
