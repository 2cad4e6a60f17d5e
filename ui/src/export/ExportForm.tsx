import type { ReactElement, ReactNode } from "react";
import { useJob } from "../backend/jobs";
import type { Exported } from "../backend/types";
import { Failure, Notes } from "../components/Notices";
import { Working } from "../components/Working";
import { fileName } from "../text";

interface Props {
  settings: ReactNode;
  disabled?: boolean;
  canCancel?: boolean;
  /** Asks where to write, and writes. Gives null where the user backed out. */
  write: (job: number) => Promise<Exported | null>;
  children: ReactNode;
}

/** Settings beside a preview, over the button that exports and what came of it. */
export function ExportForm({ settings, disabled = false, canCancel = true, write, children }: Props): ReactElement {
  const { task, job } = useJob(write);
  const [written, ...beside] = task.data?.files ?? [];
  return (
    <>
      <div className="export">
        <div className="settings">{settings}</div>
        <div className="preview" tabIndex={0}>
          {children}
        </div>
      </div>
      <footer>
        <div className="outcome">
          {task.isPending && <Working what="Exporting" job={canCancel ? job : undefined} />}
          {task.isError && <Failure error={task.error} />}
          {written && (
            <p role="status">
              Wrote <strong>{written}</strong>
              {beside.length > 0 && `, and beside it ${beside.map(fileName).join(", ")}`}.
            </p>
          )}
          <Notes notes={task.data?.notes ?? []} />
        </div>
        <button className="primary" disabled={disabled || task.isPending} onClick={() => task.mutate()}>
          Save…
        </button>
      </footer>
    </>
  );
}

export function Setting({ name, children }: { name: string; children: ReactNode }): ReactElement {
  return (
    <fieldset>
      <legend>{name}</legend>
      {children}
    </fieldset>
  );
}
