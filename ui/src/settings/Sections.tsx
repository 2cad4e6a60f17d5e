/** The settings that are not lists. */

import { useMutation } from "@tanstack/react-query";
import type { ReactElement } from "react";
import { backend } from "../backend";
import { Checkbox } from "../components/Checkbox";
import { NumberField, TextField, orNull } from "../components/Form";
import { Failure } from "../components/Notices";
import { counted } from "../text";
import type { Section } from "./draft";
import { KeyFields } from "./KeyFields";
import { SIGNALS } from "./signals";

const GITHUB = { endpoint: "https://api.github.com/graphql", key_env: "GITHUB_TOKEN", key_entry: null };

export function Github({ draft: { github }, onChange }: Section): ReactElement {
  return (
    <div className="form">
      <Checkbox checked={github !== null} onChange={(on) => onChange({ github: on ? GITHUB : null })}>
        When mining, read each commit's linked issues, pull requests and labels from GitHub
      </Checkbox>
      {github && (
        <>
          <TextField
            label="Endpoint"
            value={github.endpoint}
            onChange={(text) => onChange({ github: { ...github, endpoint: text.trim() } })}
          />
          <KeyFields
            places={github}
            usualEntry="github"
            onChange={(changes) => onChange({ github: { ...github, ...changes } })}
          />
        </>
      )}
    </div>
  );
}

export function Asking({ draft, onChange }: Section): ReactElement {
  const writing = useMutation({
    mutationFn: async () => {
      const folder = await backend.chooseFolder("Write the prompts into");
      return folder ? { folder, files: await backend.writePrompts(folder) } : null;
    },
    onSuccess: (written) => written && onChange({ prompts: written.folder }),
  });
  return (
    <div className="form">
      <TextField
        label="Prompts folder"
        placeholder="None: the built-in prompts"
        hint="Its templates stand in for the built-in ones of the same names."
        value={draft.prompts ?? ""}
        onChange={(text) => onChange({ prompts: orNull(text) })}
        browse={() => backend.chooseFolder("The prompts folder")}
      />
      <div className="row">
        <button disabled={writing.isPending} onClick={() => writing.mutate()}>
          Write out the built-in prompts…
        </button>
        <span className="hint" role="status">
          {writing.data ? `Wrote ${counted(writing.data.files.length, "prompt")}.` : "No file is replaced."}
        </span>
      </div>
      {writing.isError && <Failure error={writing.error} />}
      <NumberField
        label="Retries"
        hint="How often a request is sent again after a failure that may pass"
        isWhole
        value={draft.retries}
        onChange={(value) => onChange({ retries: value ?? NaN })}
      />
    </div>
  );
}

export function FilterSettings({ draft: { embedding, thresholds }, onChange }: Section): ReactElement {
  return (
    <div className="form">
      <TextField
        label="Embedding model"
        placeholder="None: it is downloaded on first use"
        hint="A folder with a copy of all-MiniLM-L6-v2."
        value={embedding.model_folder ?? ""}
        onChange={(text) => onChange({ embedding: { ...embedding, model_folder: orNull(text) } })}
        browse={() => backend.chooseFolder("The embedding model's folder")}
      />
      <TextField
        label="Download from"
        value={embedding.hub}
        onChange={(text) => onChange({ embedding: { ...embedding, hub: text.trim() } })}
      />
      <h3>Thresholds</h3>
      <p className="muted">
        A pair goes to the judge if any signal reaches its threshold. One above 1 turns its signal off.
      </p>
      {SIGNALS.map(([name, label, hint]) => (
        <NumberField
          key={name}
          {...{ label, hint }}
          value={thresholds[name]}
          onChange={(value) => onChange({ thresholds: { ...thresholds, [name]: value ?? NaN } })}
        />
      ))}
    </div>
  );
}
