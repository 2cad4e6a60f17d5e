import { useState } from "react";
import type { ReactElement } from "react";
import { backend } from "../backend";
import type { Filter } from "../backend/types";
import { Checkbox } from "../components/Checkbox";
import { Fields } from "../components/Fields";
import { Folded, NumberField, SelectField, TextField, orNull } from "../components/Form";
import { ChangeDialog } from "./ChangeDialog";

const DETAILS = [
  ["model", "Finder's model", undefined],
  ["effort", "Effort", undefined],
  ["harness", "Harness", undefined],
  ["root", "Checkout", "Where it was, if the file's paths are absolute"],
] as const;

interface Props {
  /** They are added one after another, and each starts from the answers given for the last. */
  files: string[];
  choices: Filter;
  onClose: () => void;
}

export function AddRunDialog({ files, choices, onClose }: Props): ReactElement {
  const [index, setIndex] = useState(0);
  const [repo, setRepo] = useState(choices.repos.length === 1 ? (choices.repos[0] ?? "") : "");
  const [config, setConfig] = useState("");
  const [repeat, setRepeat] = useState<number | null>(1);
  const [cost, setCost] = useState<number | null>(null);
  const [isOnFixedTree, setIsOnFixedTree] = useState(false);
  const [details, setDetails] = useState({ model: "", effort: "", harness: "", root: "" });
  const file = files[index] ?? "";
  const detail = (name: keyof typeof details): string | null => orNull(details[name].trim());
  const toNextFile = (): void => {
    setIndex(index + 1);
    setCost(null);
  };

  return (
    <ChangeDialog
      key={index}
      title={`Add a finder's output${files.length > 1 ? ` (${index + 1} of ${files.length})` : ""}`}
      action="Add"
      isReady={repo !== "" && config.trim() !== "" && !Number.isNaN(repeat) && !Number.isNaN(cost)}
      change={() =>
        backend.addRun({
          ...{ file, repo, config: config.trim(), repeat: repeat ?? 1, on_fixed_tree: isOnFixedTree, cost_usd: cost },
          ...{ model: detail("model"), effort: detail("effort"), harness: detail("harness"), root: detail("root") },
        })
      }
      next={index + 1 < files.length ? { label: "Next file", go: toNextFile } : undefined}
      onClose={onClose}
    >
      <div className="form">
        <Fields fields={[["File", file]]} />
        <SelectField
          label="Repository"
          hint={choices.repos.length === 0 && "The study has none. Add it first, on the Pipeline screen."}
          value={repo}
          choices={[["", "Choose…"], ...choices.repos.map((name) => [name, name] as const)]}
          onChange={setRepo}
        />
        <TextField
          label="Configuration"
          placeholder="Its row in the leaderboard"
          isFirst
          value={config}
          onChange={setConfig}
        />
        {choices.configs.length > 0 && (
          <SelectField
            label="Or one in use"
            value={choices.configs.includes(config) ? config : ""}
            choices={[["", "A new one"], ...choices.configs.map((name) => [name, name] as const)]}
            onChange={setConfig}
          />
        )}
        <NumberField
          label="Repeat"
          hint="Files with one configuration and repeat build up one run"
          isWhole
          placeholder="1"
          value={repeat}
          onChange={setRepeat}
        />
        <NumberField
          label="Cost, USD"
          hint="Of this file's findings"
          placeholder="Unknown"
          value={cost}
          onChange={setCost}
        />
      </div>
      <Folded inUse={[isOnFixedTree, ...Object.values(details)].filter(Boolean).length}>
        {DETAILS.map(([name, label, placeholder]) => (
          <TextField
            key={name}
            {...{ label, placeholder }}
            value={details[name]}
            onChange={(text) => setDetails({ ...details, [name]: text })}
          />
        ))}
        <Checkbox checked={isOnFixedTree} onChange={setIsOnFixedTree}>
          It audited the fixed tree, and not the snapshot
        </Checkbox>
      </Folded>
    </ChangeDialog>
  );
}
