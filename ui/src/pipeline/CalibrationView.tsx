import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useMemo } from "react";
import type { ReactElement } from "react";
import { backend } from "../backend";
import type { Calibration, JudgeScore, Printed, Signals } from "../backend/types";
import { Failure } from "../components/Notices";
import { ResultTable } from "../components/ResultTable";
import { SIGNALS } from "../settings/signals";
import { capitalised, grouped } from "../text";
import { useSettings } from "./queries";

const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;

const COLUMNS: [Exclude<keyof JudgeScore, "decider">, string, (value: number) => string][] = [
  ["decided", "Decided", grouped],
  ["undecided", "Undecided", grouped],
  ["true_matches", "Right", grouped],
  ["false_matches", "Wrong", grouped],
  ["missed", "Missed", grouped],
  ["precision", "Precision", percent],
  ["recall", "Recall", percent],
  ["kappa", "Kappa", (kappa) => kappa.toFixed(3)],
];

function printed(scores: JudgeScore[]): Printed {
  return {
    name: "calibration",
    title: "Scores against the labels",
    headings: ["Decider", ...COLUMNS.map(([, heading]) => heading)],
    numeric: [false, ...COLUMNS.map(() => true)],
    cells: scores.map((score) => [
      capitalised(score.decider),
      ...COLUMNS.map(([column, , format]) => {
        const value = score[column];
        return value === null ? "–" : format(value);
      }),
    ]),
    numbers: scores.map((score) => [null, ...COLUMNS.map(([column]) => score[column])]),
    bold: [],
  };
}

export function CalibrationView({ calibration: { scores, tuned } }: { calibration: Calibration }): ReactElement {
  return (
    <>
      <ResultTable printed={useMemo(() => printed(scores), [scores])} />
      {tuned && <TunedThresholds tuned={tuned} />}
    </>
  );
}

function TunedThresholds({ tuned }: { tuned: Signals }): ReactElement {
  const client = useQueryClient();
  const current = useSettings().data?.[0].thresholds;
  const saving = useMutation({
    mutationFn: async () => backend.saveSettings({ ...(await backend.settings())[0], thresholds: tuned }),
    onSuccess: () => client.invalidateQueries({ queryKey: ["settings"] }),
  });
  const isInUse = SIGNALS.every(([name]) => current?.[name] === tuned[name]);
  const row = (heading: string, thresholds: Signals): ReactElement => (
    <tr>
      <td>{heading}</td>
      {SIGNALS.map(([name]) => (
        <td key={name} className="numeric">
          {thresholds[name] > 1 ? "off" : thresholds[name].toFixed(3)}
        </td>
      ))}
    </tr>
  );
  return (
    <>
      <table className="results" aria-label="Thresholds">
        <thead>
          <tr>
            <th>Thresholds</th>
            {SIGNALS.map(([name, label]) => (
              <th key={name} className="numeric">
                {label}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {current && row("In the settings", current)}
          {row("Tuned", tuned)}
        </tbody>
      </table>
      <div className="row">
        <button disabled={isInUse || saving.isPending} onClick={() => saving.mutate()}>
          Save the tuned thresholds to the settings
        </button>
        {isInUse && <span className="muted">The settings have them.</span>}
      </div>
      {saving.isError && <Failure error={saving.error} />}
    </>
  );
}
