import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Maximize2, Minimize2 } from "lucide-react";
import { useState } from "react";
import type { ReactElement, ReactNode } from "react";
import { backend } from "../backend";
import type { Detail, RecordKind } from "../backend/types";
import { CloseButton } from "../components/Modal";
import { Failure } from "../components/Notices";
import { Segmented } from "../components/Segmented";
import { Counterparts } from "./Counterparts";
import { FixView } from "./FixView";
import { RecordCard, VerdictLine } from "./RecordCard";
import { AdoptButton, ExcludeButton } from "./Review";

type Side = "pairs" | "fix" | "steps";

export interface Picked {
  kind: RecordKind;
  key: number;
  /** The runs whose findings belong beside a bug. */
  runIds: string[];
  /** What to show beside it until the user chooses. */
  side?: Side;
}

const HEADINGS: Record<RecordKind, string> = {
  bug: "Reference bug",
  finding: "Finding",
  commit: "Bug-fixing commit",
  passage: "Mined item",
};

export function DetailPane({ picked, onClose }: { picked: Picked; onClose: () => void }): ReactElement {
  const { data, error } = useQuery({
    queryKey: ["detail", picked],
    queryFn: () => backend.detail(picked.kind, picked.key, picked.runIds),
    placeholderData: keepPreviousData,
  });
  // Both choices last from one record to the next.
  const [side, setSide] = useState<Side>();
  const [isEnlarged, setEnlarged] = useState(false);
  const resize = isEnlarged ? "Shrink the record" : "Enlarge the record";
  return (
    <section className={isEnlarged ? "detail enlarged" : "detail"} aria-label="Record">
      <span className="corner">
        <button className="icon" aria-label={resize} title={resize} onClick={() => setEnlarged(!isEnlarged)}>
          {isEnlarged ? <Minimize2 /> : <Maximize2 />}
        </button>
        <CloseButton label="Close the record" onClick={onClose} />
      </span>
      {error && <Failure error={error} />}
      {data && !error && (
        <SideBySide
          key={`${data.record.kind} ${data.record.summary.key}`}
          detail={data}
          runIds={picked.runIds}
          side={side ?? picked.side}
          onSide={setSide}
        />
      )}
    </section>
  );
}

interface Props {
  detail: Detail;
  runIds: string[];
  side: Side | undefined;
  onSide: (side: Side) => void;
}

export function SideBySide({ detail, runIds, side, onSide }: Props): ReactElement {
  const { record, votes, fix, history, bug } = detail;
  const { kind } = record;
  const sides: [Side, string, ReactNode][] = [];
  if (kind === "bug" || kind === "finding") {
    sides.push(["pairs", kind === "bug" ? "Findings" : "Reference bugs", <Counterparts {...{ detail, runIds }} />]);
  }
  if (bug) {
    const label = votes[0]?.verdict === "kept" ? "Its bug" : "Merged into";
    sides.push(["pairs", label, <RecordCard record={bug} />]);
  }
  if (fix) sides.push(["fix", "Fix", <FixView fix={fix} />]);
  if (history.steps.length > 1) {
    sides.push(["steps", "Mining", history.steps.map((step, index) => <VerdictLine key={index} verdict={step} />)]);
  }
  const [shown, label, content] = sides.find(([name]) => name === side) ?? sides[0] ?? [];

  return (
    <>
      <div tabIndex={0}>
        <header>
          <h2>{detail.is_on_fixed_tree ? "Finding on the fixed tree" : HEADINGS[kind]}</h2>
          {kind === "bug" && <ExcludeButton bug={record} />}
          {kind === "finding" && detail.is_on_fixed_tree && <AdoptButton finding={record} />}
        </header>
        <RecordCard record={record}>
          {history.flags.map((flag, index) => (
            <VerdictLine key={index} verdict={flag} about="false-positive check" />
          ))}
          {[...votes, ...history.control, ...history.exclusions].map((verdict, index) => (
            <VerdictLine key={index} verdict={verdict} />
          ))}
        </RecordCard>
      </div>
      {shown && (
        <div className={`beside ${shown}`} tabIndex={0}>
          <header>
            {sides.length > 1 ? (
              <Segmented
                label="Beside the record"
                value={shown}
                choices={sides.map(([name, text]) => [name, text] as const)}
                onChange={onSide}
              />
            ) : (
              <h2>{label}</h2>
            )}
          </header>
          {content}
        </div>
      )}
    </>
  );
}
