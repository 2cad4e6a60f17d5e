import { useState } from "react";
import type { ReactElement } from "react";
import { backend } from "../backend";
import type { NewRepo, Outcome, Survey } from "../backend/types";
import { Field, TextField } from "../components/Form";
import { RepoDialog } from "../pipeline/RepoDialog";
import { fileName, withEnding } from "../text";
import type { Opener } from "./useOpener";

interface StudyFile {
  path: string;
  overwrite: boolean;
}

/** Nothing is written before the repository has been surveyed. */
export function NewStudyDialog({ presets, opener }: { presets: NewRepo[]; opener: Opener }): ReactElement {
  const [title, setTitle] = useState("");
  const [file, setFile] = useState<StudyFile>();
  // If adding the repository fails, the next try goes into the study that is there by then.
  const [created, setCreated] = useState<StudyFile>();

  const chooseFile = async (name: string): Promise<StudyFile | undefined> => {
    const chosen = await backend.chooseTarget("Save the study as", file?.path ?? `${name}.probe`);
    if (!chosen) return undefined;
    // The dialog asked about replacing the name as typed, and about no other.
    const path = withEnding(chosen, ["probe"], "probe");
    const next = { path, overwrite: path === chosen };
    setFile(next);
    return next;
  };
  const create = async (job: number, repo: NewRepo, survey: Survey): Promise<Outcome | null> => {
    const target = file ?? (await chooseFile(fileName(survey.name)));
    if (!target) return null;
    if (target !== created) await backend.newStudy(target.path, title, target.overwrite);
    setCreated(target);
    await opener.load(job, { kind: "path", path: target.path });
    return backend.addRepo(job, repo);
  };

  return (
    <RepoDialog
      title="New study"
      action={file ? "Create the study" : "Create the study…"}
      presets={presets}
      add={create}
      onAdded={opener.dismissNew}
      onClose={opener.dismissNew}
    >
      <TextField label="Title" placeholder="The file's name unless given" isFirst value={title} onChange={setTitle} />
      <Field label="Study file">
        {() => (
          <>
            <span className={file ? "path" : "path muted"}>{file?.path ?? "Not chosen yet"}</span>
            <button type="button" onClick={() => void chooseFile("study")}>
              Save as…
            </button>
          </>
        )}
      </Field>
    </RepoDialog>
  );
}
