import { useState } from "react";
import type { ReactElement } from "react";
import { isCancellation, messageOf } from "../backend/jobs";
import { Modal } from "../components/Modal";
import { Failure } from "../components/Notices";
import { Working } from "../components/Working";
import { VerificationReport } from "../verify/VerificationReport";
import { ImportDialog } from "./ImportDialog";
import type { Opener } from "./useOpener";

export function OpeningDialogs({ opener }: { opener: Opener }): ReactElement {
  const { task, job } = opener.opening;
  return (
    <>
      {opener.isHovering && (
        <div className="drop-zone">
          {opener.visit
            ? "Drop a finder's file, a study, or a folder of tables"
            : "Drop a study, or a folder of tables"}
        </div>
      )}
      {opener.folder && !task.isError && (
        <ImportDialog key={opener.folder.folder} {...{ opener }} folder={opener.folder} />
      )}
      {task.isPending && (
        <div className="opening">
          <Working what={task.variables.kind === "example" ? "Preparing the study" : "Opening"} job={job} />
        </div>
      )}
      {task.isError && !isCancellation(task.error) && (
        <CannotOpen
          error={task.error}
          path={task.variables.kind === "path" ? task.variables.path : undefined}
          onClose={task.reset}
        />
      )}
    </>
  );
}

function CannotOpen({
  error,
  path,
  onClose,
}: {
  error: Error;
  path: string | undefined;
  onClose: () => void;
}): ReactElement {
  const [isVerifying, setIsVerifying] = useState(false);
  const canVerify = path !== undefined && messageOf(error).includes("probe verify");
  return (
    <Modal title="The study was not opened" onClose={onClose}>
      <div className="body">
        <Failure error={error} />
        {isVerifying && path && <VerificationReport path={path} />}
      </div>
      <footer>
        {canVerify && !isVerifying && <button onClick={() => setIsVerifying(true)}>Verify it</button>}
        <button className="primary" onClick={onClose}>
          Close
        </button>
      </footer>
    </Modal>
  );
}
