import { useState } from "react";
import type { ReactElement } from "react";
import { backend } from "../backend";
import type { ExchangeFormat } from "../backend";
import type { Exported, StudyInfo } from "../backend/types";
import { Checkbox } from "../components/Checkbox";
import { Segmented } from "../components/Segmented";
import { fileName, withEnding } from "../text";
import { ExportForm, Setting } from "./ExportForm";

const FORMATS = [
  ["probe", "Study"],
  ["csv", "CSV"],
  ["jsonl", "JSONL"],
  ["parquet", "Parquet"],
] as const;

export function StudyExport({ study }: { study: StudyInfo }): ReactElement {
  const [format, setFormat] = useState<"probe" | ExchangeFormat>("probe");
  const [withoutCode, setWithoutCode] = useState(false);
  const [anonymous, setAnonymous] = useState(false);
  const [names, setNames] = useState("");

  const write = async (): Promise<Exported | null> => {
    const redaction = { without_code: withoutCode, anonymous, names: names.split(",") };
    if (format !== "probe") {
      const folder = await backend.chooseFolder("Write the tables into");
      return folder ? { files: [folder], notes: await backend.exportTables(folder, format, redaction) } : null;
    }
    const chosen = await backend.chooseTarget(
      "Save a copy",
      anonymous ? "anonymous.probe" : fileName(study.path).replace(/(\.probe)?$/, "-copy.probe"),
    );
    const target = chosen && withEnding(chosen, ["probe"], "probe");
    return target ? { files: [target], notes: await backend.saveCopy(target, redaction, target === chosen) } : null;
  };
  const settings = (
    <>
      <Setting name="Format">
        <Segmented label="Format" value={format} choices={FORMATS} onChange={setFormat} />
      </Setting>
      <Checkbox checked={withoutCode} onChange={setWithoutCode}>
        Without code
      </Checkbox>
      <Checkbox checked={anonymous} onChange={setAnonymous}>
        Anonymous
      </Checkbox>
      {anonymous && (
        <input
          aria-label="Further names"
          placeholder="Further names, with commas between"
          value={names}
          onChange={(event) => setNames(event.target.value)}
        />
      )}
    </>
  );
  return (
    <ExportForm {...{ settings, write }} canCancel={false}>
      <p>
        Every record, whatever the filter: as one study file, or as a folder of exchange tables. No option changes a
        score.
      </p>
      <dl className="fields">
        <dt>Without code</dt>
        <dd>Leaves out the snippets, code blocks, diffs and snippets' lines in prose, and any extra columns.</dd>
        <dt>Anonymous</dt>
        <dd>
          Replaces home paths, e-mail addresses, your account's name and the names of people who judged, and leaves out
          the title, the credit and any extra columns. A name that appears only in prose has to be given to be found.
        </dd>
      </dl>
    </ExportForm>
  );
}
