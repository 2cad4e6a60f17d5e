import { useQuery } from "@tanstack/react-query";
import { Tabs } from "radix-ui";
import { useState } from "react";
import type { ReactElement } from "react";
import { backend } from "../backend";
import type { Harness, PassInfo, RepoStatus } from "../backend/types";
import { textOf } from "../cells";
import type { Row } from "../cells";
import { Modal } from "../components/Modal";
import { Failure } from "../components/Notices";
import { Segmented } from "../components/Segmented";
import { Working } from "../components/Working";
import { counted, grouped } from "../text";
import { HARNESSES } from "./choices";

const DOCUMENTS = [
  ["audit", "Context for the finders"],
  ["panel", "Context for the panel"],
] as const;

export function Plans({ repos }: { repos: RepoStatus[] }): ReactElement | null {
  if (!repos.some(({ passes }) => passes > 0)) return null;
  return (
    <section className="ledger">
      <table className="results parts" aria-label="Plans">
        <thead>
          <tr>
            <th>Repository</th>
            <th className="numeric">Plan</th>
          </tr>
        </thead>
        <tbody>
          {repos.map((repo) => (
            <tr key={repo.repo}>
              <td>{repo.repo}</td>
              <td className="numeric">
                <PlanLink repo={repo} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

export function PlanLink({ repo: { repo, passes } }: { repo: RepoStatus }): ReactElement {
  const [isOpen, setOpen] = useState(false);
  if (!passes) return <>–</>;
  return (
    <>
      <button className="link" onClick={() => setOpen(true)}>
        {counted(passes, "pass", "passes")}
      </button>
      {isOpen && <PlanDialog repo={repo} onClose={() => setOpen(false)} />}
    </>
  );
}

function PlanDialog({ repo, onClose }: { repo: string; onClose: () => void }): ReactElement {
  const { data, error, isPending } = useQuery({
    queryKey: ["passes", repo],
    queryFn: () => Promise.all([backend.passes(repo), backend.documents(repo)]),
    gcTime: 0,
  });
  const [harness, setHarness] = useState<Harness>("full");
  const [passes = [], documents = []] = data ?? [];
  const documentOf = (kind: string): Row | undefined => documents.find((row) => row.kind === kind);
  return (
    <Modal title={`The plan of ${repo}`} wide onClose={onClose}>
      {isPending && <Working what="Reading" />}
      {error && <Failure error={error} />}
      {data && (
        <Tabs.Root className="pass-plan" orientation="vertical" defaultValue="1">
          <Tabs.List aria-label="Passes">
            {DOCUMENTS.map(([kind, label]) => (
              <Tabs.Trigger key={kind} value={kind}>
                {label}
                <span className="muted">{documentOf(kind) ? "Written" : "Not written yet"}</span>
              </Tabs.Trigger>
            ))}
            {passes.map(({ pass, name, files, tokens }) => (
              <Tabs.Trigger key={pass} value={String(pass)}>
                {pass}. {name}
                <span className="muted">
                  {counted(files.length, "file")}, {counted(tokens, "token")}
                </span>
              </Tabs.Trigger>
            ))}
          </Tabs.List>
          {DOCUMENTS.map(([kind]) => (
            <Tabs.Content key={kind} value={kind} className="turns">
              <ContextDocument row={documentOf(kind)} />
            </Tabs.Content>
          ))}
          {passes.map((pass) => (
            <Tabs.Content key={pass.pass} value={String(pass.pass)} className="turns">
              <Pass {...{ repo, pass, harness }} hasContext={!!documentOf("audit")} onHarness={setHarness} />
            </Tabs.Content>
          ))}
        </Tabs.Root>
      )}
    </Modal>
  );
}

function ContextDocument({ row }: { row: Row | undefined }): ReactElement {
  if (!row) return <p className="muted">The first stage that needs it has it written, and all later ones share it.</p>;
  return (
    <>
      <p className="muted">Written by {textOf(row, "model") ?? "a model"}.</p>
      <pre>{textOf(row, "text") ?? "This copy of the study leaves the text out."}</pre>
    </>
  );
}

interface PassProps {
  repo: string;
  pass: PassInfo;
  harness: Harness;
  hasContext: boolean;
  onHarness: (harness: Harness) => void;
}

function Pass({ repo, pass, harness, hasContext, onHarness }: PassProps): ReactElement {
  const hasPasses = harness === "full" || harness === "passes";
  const number = hasPasses ? pass.pass : 1;
  const prompt = useQuery({
    queryKey: ["pass-prompt", repo, number, harness],
    queryFn: () => backend.passPrompt(repo, number, harness),
    gcTime: 0,
  });
  return (
    <>
      <section>
        <h3>
          {counted(pass.files.length, "file")}, with {counted(pass.lines, "line")} and about {grouped(pass.tokens)}{" "}
          tokens
        </h3>
        <pre>{pass.files.join("\n")}</pre>
      </section>
      <section aria-label="Prompt">
        <div className="row">
          <h3>Prompt</h3>
          <Segmented
            label="Harness"
            value={harness}
            choices={HARNESSES.map(([name, label]) => [name, label] as const)}
            onChange={onHarness}
          />
          <span className="hint">
            {!hasPasses && "This harness has one request for the whole repository, and no passes."}
            {harness === "full" && !hasContext && "The context document is not written yet, so this lacks it."}
          </span>
        </div>
        {prompt.isPending && <Working what="Putting the prompt together" />}
        {prompt.error && <Failure error={prompt.error} />}
        {prompt.data && <pre>{prompt.data}</pre>}
      </section>
    </>
  );
}
