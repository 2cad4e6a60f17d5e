import { Plus } from "lucide-react";
import { useState } from "react";
import type { ReactElement } from "react";
import { PlanLink } from "../audit/PassPlan";
import { backend } from "../backend";
import type { NewRepo, RepoStatus } from "../backend/types";
import { grouped, shortCommit } from "../text";
import { AttachDialog, RemoveDialog, RenameDialog } from "./EditDialogs";
import { PatchesDialog } from "./PatchesDialog";
import { RepoDialog } from "./RepoDialog";

type Open = { dialog: "add" } | { dialog: "patches" } | { dialog: "attach" | "rename" | "remove"; repo: RepoStatus };

const ACTIONS = [
  ["attach", "Attach"],
  ["rename", "Rename"],
  ["remove", "Remove"],
] as const;

function sourceOf({ can_be_mined, method }: RepoStatus): string {
  if (!can_be_mined) return method === "patches" ? "Patches" : "Imported";
  return method === null ? "Not mined yet" : method === "rules" ? "Rules only (heuristic)" : "Mined with a model";
}

export function Repositories(props: { repos: RepoStatus[]; presets: NewRepo[]; canChange: boolean }): ReactElement {
  const { repos, presets, canChange } = props;
  const [open, setOpen] = useState<Open>();
  const onClose = (): void => setOpen(undefined);
  return (
    <>
      <div className="row tools">
        <button disabled={!canChange} onClick={() => setOpen({ dialog: "add" })}>
          <Plus /> Add a repository…
        </button>
        <button disabled={!canChange} onClick={() => setOpen({ dialog: "patches" })}>
          Add patches…
        </button>
      </div>
      <div className="pane">
        {repos.length === 0 ? (
          <p className="muted">A study begins with a repository, and a window of its history to mine.</p>
        ) : (
          <table className="results parts" aria-label="Repositories">
            <thead>
              <tr>
                <th>Repository</th>
                <th>Snapshot</th>
                <th>Reference set</th>
                <th className="numeric">Bugs</th>
                <th className="numeric">Plan</th>
                <th>Clone</th>
                <th aria-label="Actions" />
              </tr>
            </thead>
            <tbody>
              {repos.map((repo) => (
                <tr key={repo.repo}>
                  <td>{repo.repo}</td>
                  <td title={repo.snapshot ?? undefined}>
                    <code>{shortCommit(repo.snapshot ?? "–")}</code>
                  </td>
                  <td>{sourceOf(repo)}</td>
                  <td className="numeric">{repo.can_be_mined && repo.method === null ? "–" : grouped(repo.bugs)}</td>
                  <td className="numeric">
                    <PlanLink repo={repo} />
                  </td>
                  <td className="muted path">{repo.clone ?? "None attached"}</td>
                  <td className="numeric">
                    {ACTIONS.map(([dialog, label]) => (
                      <button
                        key={dialog}
                        className="link"
                        aria-label={`${label} ${repo.repo}`}
                        disabled={!canChange}
                        onClick={() => setOpen({ dialog, repo })}
                      >
                        {label}…
                      </button>
                    ))}
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
        )}
      </div>
      {open?.dialog === "add" && (
        <RepoDialog
          title="Add a repository"
          action="Add it"
          add={(job, repo) => backend.addRepo(job, repo)}
          onAdded={onClose}
          {...{ presets, onClose }}
        />
      )}
      {open?.dialog === "patches" && <PatchesDialog onClose={onClose} />}
      {open?.dialog === "attach" && <AttachDialog repo={open.repo} onClose={onClose} />}
      {open?.dialog === "rename" && <RenameDialog subjects={[["repo", open.repo.repo]]} onClose={onClose} />}
      {open?.dialog === "remove" && <RemoveDialog subjects={[["repo", open.repo.repo]]} onClose={onClose} />}
    </>
  );
}
