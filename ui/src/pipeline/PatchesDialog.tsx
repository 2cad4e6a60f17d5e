import { useState } from "react";
import type { ReactElement } from "react";
import { backend } from "../backend";
import { TextField, orNull } from "../components/Form";
import { CONTROL_LABELS } from "../wording";
import { ChangeDialog } from "./ChangeDialog";

export function PatchesDialog({ onClose }: { onClose: () => void }): ReactElement {
  const [form, setForm] = useState({ folder: "", location: "", snapshot: "", name: "", sourceRoot: "" });
  const field = (name: keyof typeof form): { value: string; onChange: (text: string) => void } => ({
    value: form[name],
    onChange: (text) => setForm({ ...form, [name]: text }),
  });
  const patches = {
    folder: form.folder,
    location: orNull(form.location),
    snapshot: orNull(form.snapshot),
    name: orNull(form.name),
    source_root: orNull(form.sourceRoot),
  };
  return (
    <ChangeDialog
      title="Add patches"
      action="Add them"
      canCancel
      isReady={form.folder.trim() !== ""}
      change={(job) => backend.addPatches(job, patches)}
      onClose={onClose}
    >
      <p className="muted">A reference set can be a base commit and its fixes, with one patch for each bug.</p>
      <div className="form">
        <TextField
          label="Folder"
          placeholder="Of patches, or of SWE-sweep tasks"
          isFirst
          browse={() => backend.chooseFolder("Patches or tasks")}
          {...field("folder")}
        />
        <TextField
          label={CONTROL_LABELS.clone}
          placeholder="A folder or a URL; a task names its own"
          browse={() => backend.chooseFolder("The repository")}
          {...field("location")}
        />
        <TextField
          label={CONTROL_LABELS.snapshot}
          placeholder="The base commit; a task names its own"
          {...field("snapshot")}
        />
        <TextField label="Name" placeholder="OWNER/NAME, from its origin unless given" {...field("name")} />
        <TextField label="Source root" placeholder="Suggested unless given" {...field("sourceRoot")} />
      </div>
    </ChangeDialog>
  );
}
