import { useState } from "react";
import type { ReactElement, ReactNode } from "react";
import type { RecordView, Verdict } from "../backend/types";
import { Fields } from "../components/Fields";
import { TranscriptDialog } from "../pipeline/TranscriptDialog";
import { capitalised } from "../text";

/** `children` are the verdicts on the record. */
export function RecordCard({ record, children }: { record: RecordView; children?: ReactNode }): ReactElement {
  const { summary, description, code, suggested_fix, fields, excluded } = record;
  // A record with no title is listed under the start of its description, which need not be read twice.
  const hasTitle = !description?.replace(/\s/g, " ").trim().startsWith(summary.title.replace(/…$/, ""));
  return (
    <article className="record">
      {hasTitle && <h3>{summary.title}</h3>}
      <p className="muted">
        {[summary.config, summary.id, summary.repo, summary.location].filter(Boolean).join(" · ")}
      </p>
      {(excluded || summary.heuristic) && (
        <p className="row">
          {excluded && <span className="badge bad">Excluded from every score</span>}
          {summary.heuristic && <span className="badge warning">Heuristic: chosen by rules alone</span>}
        </p>
      )}
      {description && <p className="prose">{description}</p>}
      {children}
      {code && <pre>{code}</pre>}
      <Fields
        fields={[
          ["Suggested fix", suggested_fix],
          ...fields.map(([name, value]): [string, string] => [capitalised(name.replaceAll("_", " ")), value]),
        ]}
      />
    </article>
  );
}

export function VerdictLine({
  verdict,
  about,
  isOverruled = false,
}: {
  verdict: Verdict;
  /** What was judged, where its place does not say. */
  about?: string;
  isOverruled?: boolean;
}): ReactElement {
  const [isReading, setReading] = useState(false);
  const who = [
    about,
    verdict.judge,
    verdict.ground,
    verdict.by_person ? "a person" : verdict.tier && `tier ${verdict.tier}`,
    isOverruled && "overruled",
  ];
  return (
    <div className={`verdict ${isOverruled ? "overruled" : verdict.verdict}`}>
      <strong>{capitalised(verdict.verdict.replace("_", " "))}</strong>{" "}
      <span className="muted">{who.filter(Boolean).join(", ")}</span>
      {verdict.request_id && (
        <button type="button" className="link" onClick={() => setReading(true)}>
          Transcript
        </button>
      )}
      {verdict.request_id && isReading && (
        <TranscriptDialog requestId={verdict.request_id} onClose={() => setReading(false)} />
      )}
      {verdict.reasoning && <p className="prose">{verdict.reasoning}</p>}
    </div>
  );
}
