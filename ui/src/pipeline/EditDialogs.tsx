/** The small dialogs that rearrange a study's repositories and runs. */

import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { ReactElement } from "react";
import { backend } from "../backend";
import type { Part, RepoStatus } from "../backend/types";
import { SelectField, TextField, orNull } from "../components/Form";
import { Failure, Notes } from "../components/Notices";
import { Working } from "../components/Working";
import { ChangeDialog } from "./ChangeDialog";

/** What a row stands for. A run's row also stands for its configuration. */
export type Subject = [Part, string];

interface Props {
  subjects: [Subject, ...Subject[]];
  onClose: () => void;
}

const NOUNS: Record<Part, string> = { run: "run", config: "configuration", repo: "repository" };

function useSubject(subjects: Props["subjects"], label: string): [Subject, ReactElement | false] {
  const [part, setPart] = useState(subjects[0][0]);
  const choices = subjects.map(([part, name]) => [part, `The ${NOUNS[part]} ${name}`] as const);
  return [
    subjects.find(([other]) => other === part) ?? subjects[0],
    subjects.length > 1 && <SelectField {...{ label, choices }} value={part} onChange={setPart} />,
  ];
}

export function RenameDialog({ subjects, onClose }: Props): ReactElement {
  const [[part, name], picker] = useSubject(subjects, "Rename");
  const [typed, setTyped] = useState<Partial<Record<Part, string>>>({});
  const wanted = (typed[part] ?? name).trim();
  return (
    <ChangeDialog
      title={`Rename ${name}`}
      action="Rename"
      isQuiet
      isReady={wanted !== "" && wanted !== name}
      change={() => backend.rename(part, name, wanted)}
      onClose={onClose}
    >
      <div className="form">
        {picker}
        <TextField
          label="New name"
          hint={part === "config" && "With another configuration's name, its runs become repeats of that one."}
          isFirst
          value={typed[part] ?? name}
          onChange={(text) => setTyped({ ...typed, [part]: text })}
        />
      </div>
    </ChangeDialog>
  );
}

export function RemoveDialog({ subjects, onClose }: Props): ReactElement {
  const [[part, name], picker] = useSubject(subjects, "Remove");
  const named = (kind: Part): string[] => (kind === part ? [name] : []);
  const removal = { runs: named("run"), configs: named("config"), repos: named("repo") };
  const [hasBegun, setHasBegun] = useState(false);
  const rehearsal = useQuery({
    queryKey: ["removal", removal],
    queryFn: () => backend.remove({ ...removal, dry_run: true }),
    enabled: !hasBegun,
    gcTime: 0,
  });
  return (
    <ChangeDialog
      title={`Remove ${name}`}
      action="Remove"
      isQuiet
      isReady={rehearsal.isSuccess}
      change={() => {
        setHasBegun(true);
        return backend.remove({ ...removal, dry_run: false }).finally(() => setHasBegun(false));
      }}
      onClose={onClose}
    >
      {picker && <div className="form">{picker}</div>}
      {rehearsal.isPending && <Working what="Counting what would go" />}
      {rehearsal.isError && <Failure error={rehearsal.error} />}
      {rehearsal.data && <p className="message warning">{rehearsal.data.done.join(" ")}</p>}
      <Notes notes={rehearsal.data?.warnings ?? []} />
      <p className="muted">It cannot be undone. The ledger keeps the requests that were paid for.</p>
    </ChangeDialog>
  );
}

export function AttachDialog({ repo, onClose }: { repo: RepoStatus; onClose: () => void }): ReactElement {
  const [location, setLocation] = useState(repo.clone ?? "");
  const [snapshot, setSnapshot] = useState("");
  return (
    <ChangeDialog
      title={`Attach a clone to ${repo.repo}`}
      action="Attach"
      canCancel
      isReady={location.trim() !== ""}
      change={(job) => backend.attach(job, repo.repo, location.trim(), orNull(snapshot.trim()))}
      onClose={onClose}
    >
      <p>Mining needs a clone, and missing snippets are filled in from it. It is never changed.</p>
      <div className="form">
        <TextField
          label="Folder or URL"
          isFirst
          value={location}
          onChange={setLocation}
          browse={() => backend.chooseFolder("The repository's folder")}
        />
        <TextField
          label="Audited commit"
          hint="Only where the study does not name it."
          placeholder={repo.snapshot ?? "A revision"}
          value={snapshot}
          onChange={setSnapshot}
        />
      </div>
    </ChangeDialog>
  );
}

export function CombineDialog({ other, onClose }: { other: string; onClose: () => void }): ReactElement {
  return (
    <ChangeDialog
      title="Combine another study"
      action="Add its runs"
      isReady
      change={() => backend.combine(other)}
      onClose={onClose}
    >
      <p>
        The runs of <strong>{other}</strong> are added to this study, with their verdicts and requests. Both need the
        same reference set. That file is not changed.
      </p>
    </ChangeDialog>
  );
}
