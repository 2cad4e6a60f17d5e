import type { ReactElement, ReactNode } from "react";
import { useJob } from "../backend/jobs";
import type { Outcome } from "../backend/types";
import { Modal } from "../components/Modal";
import { Failure } from "../components/Notices";
import { Working } from "../components/Working";
import { OutcomeView } from "./OutcomeView";
import { useCatchUp } from "./queries";

interface Props {
  title: string;
  /** The button's label. */
  action: string;
  isReady: boolean;
  change: (job: number) => Promise<Outcome>;
  canCancel?: boolean;
  /** Whether the result speaks for itself, so that only a warning keeps the dialog open. */
  isQuiet?: boolean;
  /** What follows a change, where that is not closing. */
  next?: { label: string; go: () => void };
  onClose: () => void;
  children: ReactNode;
}

/** A form that changes the study, and then says what came of it. */
export function ChangeDialog(props: Props): ReactElement {
  const { title, action, isReady, change, canCancel = false, isQuiet = false, onClose, children } = props;
  const next = props.next ?? { label: "Close", go: onClose };
  const catchUp = useCatchUp();
  const { task, job } = useJob(async (number) => {
    const outcome = await change(number).finally(catchUp);
    if (isQuiet && outcome.warnings.length + outcome.left.length === 0) onClose();
    return outcome;
  });

  return (
    <Modal title={title} onClose={task.isPending ? undefined : onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          if (task.data) next.go();
          else if (isReady && !task.isPending) task.mutate();
        }}
      >
        <div className="body">
          {task.data ? <OutcomeView outcome={task.data} /> : <fieldset disabled={task.isPending}>{children}</fieldset>}
          {task.isPending && <Working what="Working" job={canCancel ? job : undefined} />}
          {task.isError && <Failure error={task.error} />}
        </div>
        <footer>
          {task.data ? (
            <button key="next" className="primary" autoFocus>
              {next.label}
            </button>
          ) : (
            <button className="primary" disabled={!isReady || task.isPending}>
              {action}
            </button>
          )}
        </footer>
      </form>
    </Modal>
  );
}
