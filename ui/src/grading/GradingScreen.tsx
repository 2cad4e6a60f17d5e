import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import type { ReactElement } from "react";
import { backend } from "../backend";
import type { Sample, Sheet } from "../backend/types";
import { NumberField, SelectField, TextField } from "../components/Form";
import { Failure } from "../components/Notices";
import { withEnding } from "../text";
import { Grader } from "./Grader";

interface Props {
  /** It is kept above the screen, so that the person can look at another one in between. */
  sheet: Sheet | undefined;
  isReadOnly: boolean;
  onSheet: (sheet: Sheet | undefined) => void;
}

export function GradingScreen({ sheet, isReadOnly, onSheet }: Props): ReactElement {
  return sheet ? <Grader {...{ sheet, isReadOnly, onSheet }} /> : <SampleForm onSheet={onSheet} />;
}

function SampleForm({ onSheet }: Pick<Props, "onSheet">): ReactElement {
  const [sample, setSample] = useState<Sample>({ kind: "finding", size: 100, seed: 0, grader: "" });
  const change = (changes: Partial<Sample>): void => setSample({ ...sample, ...changes });
  const opening = useMutation({
    mutationFn: async (wanted: Sample | null) => {
      const file = await (wanted
        ? backend.chooseTarget("Keep the grades in", `${wanted.kind}-grades.csv`)
        : backend.chooseFile("Resume grading", "Grades", ["csv"]));
      if (file) onSheet(await backend.openGrading(wanted ? withEnding(file, ["csv"], "csv") : file, wanted));
    },
  });
  const isReady = !opening.isPending && sample.grader.trim() !== "" && ![sample.size, sample.seed].some(Number.isNaN);
  return (
    <div className="screen pane stage">
      <fieldset>
        <h2>Grade a sample blind</h2>
        <p>
          You see each report and its code, and nothing of who found it or how it was judged. Once all are graded, your
          grades are compared with the models' verdicts. They go to a file of your own, and the study stays as it is.
        </p>
        <div className="form">
          <SelectField
            label="Records"
            hint={
              sample.kind === "finding"
                ? "Equally from each configuration, and in proportion by repository"
                : "In proportion by repository"
            }
            value={sample.kind}
            choices={[
              ["finding", "Findings"],
              ["bug", "Reference bugs"],
            ]}
            onChange={(kind) => change({ kind })}
          />
          <NumberField label="Sample" isWhole value={sample.size} onChange={(size) => change({ size: size ?? NaN })} />
          <NumberField
            label="Seed"
            hint="One seed gives every grader the same sample"
            isWhole
            value={sample.seed}
            onChange={(seed) => change({ seed: seed ?? NaN })}
          />
          <TextField
            label="Grader"
            placeholder="Your name or a pseudonym, which goes with each grade"
            value={sample.grader}
            onChange={(grader) => change({ grader })}
          />
        </div>
      </fieldset>
      <div className="row">
        <button className="primary" disabled={!isReady} onClick={() => opening.mutate(sample)}>
          Start…
        </button>
        <button disabled={opening.isPending} onClick={() => opening.mutate(null)}>
          Resume from a file…
        </button>
        <span className="muted">A file that holds grades is resumed, with its own sample, and never replaced.</span>
      </div>
      {opening.isError && <Failure error={opening.error} />}
    </div>
  );
}
