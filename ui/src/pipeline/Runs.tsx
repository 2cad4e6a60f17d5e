import { useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useState } from "react";
import type { ReactElement } from "react";
import { backend } from "../backend";
import type { RunStatus } from "../backend/types";
import { Modal } from "../components/Modal";
import { Failure } from "../components/Notices";
import { capitalised, grouped, money } from "../text";
import { CombineDialog, RemoveDialog, RenameDialog } from "./EditDialogs";
import type { Subject } from "./EditDialogs";

type Open = { dialog: "combine"; other: string } | { dialog: "rejects" | "rename" | "remove"; run: RunStatus };

const REJECTS_AT_ONCE = 100;

const subjectsOf = (run: RunStatus): [Subject, Subject] => [
  ["run", run.run_id],
  ["config", run.config],
];

export function Runs(props: { runs: RunStatus[]; canChange: boolean; onAdd: () => void }): ReactElement {
  const { runs, canChange, onAdd } = props;
  const [open, setOpen] = useState<Open>();
  const onClose = (): void => setOpen(undefined);
  const combine = async (): Promise<void> => {
    const other = await backend.chooseFile("Combine another study", "PROBE study", ["probe"]);
    if (other) setOpen({ dialog: "combine", other });
  };

  return (
    <>
      <div className="row tools">
        <button disabled={!canChange} onClick={onAdd}>
          <Plus /> Add a finder's file…
        </button>
        <button disabled={!canChange} onClick={() => void combine()}>
          Combine another study…
        </button>
        {canChange && <span className="muted">or drop a .json, .jsonl, .csv or .sarif file on this window</span>}
      </div>
      <div className="pane">
        {runs.length === 0 ? (
          <p className="muted">No run yet. A run is what one bug finder reported on the snapshots.</p>
        ) : (
          <table className="results parts" aria-label="Runs">
            <thead>
              <tr>
                <th>Run</th>
                <th>Configuration</th>
                {["Repeat", "Repos scored", "Findings", "Rejected", "Cost"].map((heading) => (
                  <th key={heading} className="numeric">
                    {heading}
                  </th>
                ))}
                <th aria-label="Actions" />
              </tr>
            </thead>
            <tbody>
              {runs.map((run) => (
                <tr key={run.run_id}>
                  <td>{run.run_id}</td>
                  <td>
                    {run.config} {run.tree === "fixed" && <span className="badge">Fixed tree</span>}
                  </td>
                  <td className="numeric">{run.repeat}</td>
                  <td className={run.scored < run.audited ? "numeric warning" : "numeric"}>
                    {run.scored} of {run.audited}
                  </td>
                  <td className="numeric">{grouped(run.findings)}</td>
                  <td className="numeric">
                    {run.rejects === 0 ? (
                      0
                    ) : (
                      <button className="link flush" onClick={() => setOpen({ dialog: "rejects", run })}>
                        Show {grouped(run.rejects)}
                      </button>
                    )}
                  </td>
                  <td className="numeric">{run.cost_usd === null ? "–" : money(run.cost_usd)}</td>
                  <td className="numeric">
                    {(["rename", "remove"] as const).map((dialog) => (
                      <button
                        key={dialog}
                        className="link"
                        aria-label={`${capitalised(dialog)} ${run.run_id}`}
                        disabled={!canChange}
                        onClick={() => setOpen({ dialog, run })}
                      >
                        {capitalised(dialog)}…
                      </button>
                    ))}
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
        )}
      </div>
      {open?.dialog === "combine" && <CombineDialog other={open.other} onClose={onClose} />}
      {open?.dialog === "rejects" && <RejectsDialog runId={open.run.run_id} onClose={onClose} />}
      {open?.dialog === "rename" && <RenameDialog subjects={subjectsOf(open.run)} onClose={onClose} />}
      {open?.dialog === "remove" && <RemoveDialog subjects={subjectsOf(open.run)} onClose={onClose} />}
    </>
  );
}

function RejectsDialog({ runId, onClose }: { runId: string; onClose: () => void }): ReactElement {
  const { data = [], error } = useQuery({ queryKey: ["rejects", runId], queryFn: () => backend.rejects(runId) });
  const [shown, setShown] = useState(REJECTS_AT_ONCE);
  return (
    <Modal title={`Rejected records of ${runId}`} onClose={onClose}>
      <div className="body turns" tabIndex={0}>
        <p className="muted">They are kept in the study, and count in no score.</p>
        {error && <Failure error={error} />}
        {data.slice(0, shown).map(({ repo, place, reason, record }, index) => (
          <section key={index}>
            <h3>{capitalised(reason ?? "")}</h3>
            <p className="muted">{[place, repo].filter(Boolean).join(", on ")}</p>
            {record && <pre>{record}</pre>}
          </section>
        ))}
        {data.length > shown && (
          <button onClick={() => setShown(2 * shown)}>Show more of the {grouped(data.length)} records</button>
        )}
      </div>
    </Modal>
  );
}
