import type { ReactElement } from "react";
import { backend } from "../backend";
import { useJob } from "../backend/jobs";
import type { Request, StudyInfo } from "../backend/types";
import { Fields } from "../components/Fields";
import { Failure } from "../components/Notices";
import { Working } from "../components/Working";
import { capitalised, fileName, grouped } from "../text";
import { Outcome, VerificationReport } from "./VerificationReport";

export function VerifyScreen({ study, request }: { study: StudyInfo; request: Request }): ReactElement {
  const { task, job } = useJob(async (number) => {
    const path = await backend.chooseFile("Check an exported table", "Tables", ["csv", "json", "tex", "md", "txt"]);
    return path ? backend.checkTable(number, path, request) : null;
  });
  const check = task.data;
  const counts = `${grouped(study.bugs)} reference bugs, ${grouped(study.findings)} findings, ${grouped(study.runs)} runs`;
  const facts = {
    File: study.path,
    About: study.description,
    Origin: capitalised(study.origin),
    Records: study.origin === "published" ? "None: it holds result tables only" : counts,
    Credit: study.credit,
    Licence: study.licence,
  };

  return (
    <div className="screen verify">
      <header>
        <h1>Verify the study</h1>
      </header>
      <div className="pane" tabIndex={0}>
        <Fields fields={Object.entries(facts)} />
        <VerificationReport path={study.path}>
          <div className="row">
            <button disabled={task.isPending} onClick={() => task.mutate()}>
              Check an exported table…
            </button>
            <span className="muted">It is computed again from this study, under the filter that it carries.</span>
          </div>
          {task.isPending && <Working what="Checking" job={job} />}
          {task.isError && <Failure error={task.error} />}
          {check && (
            <Outcome
              passes={check.differences.length === 0}
              title={`${fileName(check.file)} ${check.differences.length === 0 ? "agrees" : "does not agree"} with the study`}
              lines={check.differences}
            >
              <code>{check.command}</code>
            </Outcome>
          )}
        </VerificationReport>
      </div>
    </div>
  );
}
