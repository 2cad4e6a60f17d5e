import { useState } from "react";
import type { ReactElement } from "react";
import { backend } from "../backend";
import { useJob } from "../backend/jobs";
import { Fields } from "../components/Fields";
import { Modal } from "../components/Modal";
import { Failure, Notes } from "../components/Notices";
import { Working } from "../components/Working";
import { withEnding } from "../text";
import type { Folder, Opener } from "./useOpener";

export function ImportDialog({ folder, opener }: { folder: Folder; opener: Opener }): ReactElement {
  const [target, setTarget] = useState({ path: folder.suggested, overwrite: false });
  const openStudy = (): void => {
    opener.dismissFolder();
    opener.open({ kind: "path", path: target.path });
  };
  const { task, job } = useJob(async (number) => {
    const warnings = await backend.import(number, folder.folder, target.path, target.overwrite);
    if (warnings.length === 0) openStudy();
    return warnings;
  });
  const chooseTarget = async (): Promise<void> => {
    const chosen = await backend.chooseTarget("Save the study as", target.path);
    // The dialog asked about replacing the name as typed, and about no other.
    const path = chosen && withEnding(chosen, ["probe"], "probe");
    if (path) setTarget({ path, overwrite: path === chosen });
  };

  return (
    <Modal title="Import a folder of tables" onClose={task.isPending ? undefined : opener.dismissFolder}>
      <div className="body">
        <Fields
          fields={[
            ["From", folder.folder],
            ["Study file", target.path],
          ]}
        />
        {task.isPending && <Working what="Importing" job={job} />}
        {task.isError && <Failure error={task.error} />}
        {task.data && <p>The tables were imported. Take note:</p>}
        {task.data && <Notes notes={task.data} />}
      </div>
      <footer>
        {!task.data && (
          <button disabled={task.isPending} onClick={() => void chooseTarget()}>
            Save elsewhere…
          </button>
        )}
        <button className="primary" disabled={task.isPending} onClick={task.data ? openStudy : () => task.mutate()}>
          {task.data ? "Open the study" : task.isError ? "Try again" : "Import"}
        </button>
      </footer>
    </Modal>
  );
}
