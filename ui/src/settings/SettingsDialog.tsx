import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useState } from "react";
import type { ReactElement } from "react";
import { backend } from "../backend";
import type { Provider, Settings } from "../backend/types";
import { Modal } from "../components/Modal";
import { Failure } from "../components/Notices";
import { Segmented } from "../components/Segmented";
import { useSettings } from "../pipeline/queries";
import { Finders, SandboxSettings } from "./Agents";
import { badNumberIn, draftOf, settingsOf } from "./draft";
import type { Draft } from "./draft";
import { Models } from "./Models";
import { Providers } from "./Providers";
import { Asking, FilterSettings, Github } from "./Sections";

const SECTIONS = [
  ["providers", "Providers"],
  ["models", "Models"],
  ["finders", "Finders"],
  ["sandbox", "Sandbox"],
  ["asking", "Prompts and retries"],
  ["filter", "Filter"],
  ["github", "GitHub"],
] as const;

interface Props {
  presets: Provider[];
  onClose: () => void;
}

export function SettingsDialog({ presets, onClose }: Props): ReactElement | null {
  const { data, error, isFetchedAfterMount, refetch } = useSettings();
  // Editing starts from the file as it is now, and a later look at the file does not disturb it.
  const [loaded, setLoaded] = useState<[Settings, string]>();
  if (!loaded && isFetchedAfterMount && data && !error) setLoaded(data);

  if (loaded) return <Editor settings={loaded[0]} path={loaded[1]} {...{ presets, onClose }} />;
  if (!error) return null;
  return (
    <Modal title="Settings" onClose={onClose}>
      <div className="body">
        <Failure error={error} />
        <p>Mend the file in a text editor. The window does not write over a file that it cannot read.</p>
      </div>
      <footer>
        <button className="primary" onClick={() => void refetch()}>
          Read it again
        </button>
      </footer>
    </Modal>
  );
}

function Editor({ settings, path, presets, onClose }: Props & { settings: Settings; path: string }): ReactElement {
  const client = useQueryClient();
  const [section, setSection] = useState<(typeof SECTIONS)[number][0]>("providers");
  const [draft, setDraft] = useState(() => draftOf(settings));
  const [isEdited, setIsEdited] = useState(false);
  const [isAsking, setIsAsking] = useState(false);

  const saving = useMutation({
    mutationFn: async () => {
      const [edited, pasted] = [settingsOf(draft), document.querySelector<HTMLInputElement>("input[type=password]")];
      if (pasted?.value)
        throw new Error("the pasted key is not stored yet; store it in the keychain, or clear its box");
      const place = badNumberIn(edited);
      if (place) throw new Error(`a number is missing or cannot be read, at ${place}`);
      const idle = edited.finders.find(({ name, command }) => !name.trim() || !command.trim());
      if (idle) throw new Error(`the finder "${idle.name}" needs both a name and a command`);
      await backend.saveSettings(edited);
      await client.invalidateQueries({ queryKey: ["settings"] });
    },
    onSuccess: onClose,
  });
  const onChange = (changes: Partial<Draft>): void => {
    setDraft((earlier) => ({ ...earlier, ...changes }));
    setIsEdited(true);
    setIsAsking(false);
  };

  return (
    <Modal title="Settings" wide onClose={isEdited ? () => setIsAsking(true) : onClose}>
      <Segmented label="Section" value={section} choices={SECTIONS} onChange={setSection} />
      <div className="preferences">
        {section === "providers" && <Providers {...{ draft, onChange, presets }} />}
        {section === "models" && <Models {...{ draft, onChange }} />}
        {section === "finders" && <Finders {...{ draft, onChange }} />}
        {section === "sandbox" && <SandboxSettings {...{ draft, onChange }} />}
        {section === "asking" && <Asking {...{ draft, onChange }} />}
        {section === "filter" && <FilterSettings {...{ draft, onChange }} />}
        {section === "github" && <Github {...{ draft, onChange }} />}
      </div>
      {saving.isError && <Failure error={saving.error} />}
      <footer>
        <p className="outcome muted">
          {isAsking ? (
            <strong role="alert" className="warning">
              The changes are not saved.
            </strong>
          ) : (
            path
          )}
        </p>
        <button onClick={onClose}>{isEdited ? "Discard the changes" : "Close"}</button>
        <button className="primary" disabled={saving.isPending} onClick={() => saving.mutate()}>
          Save
        </button>
      </footer>
    </Modal>
  );
}
