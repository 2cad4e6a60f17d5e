import { useQuery } from "@tanstack/react-query";
import { CircleCheck, CircleX } from "lucide-react";
import { useState } from "react";
import type { ReactElement, ReactNode } from "react";
import { backend } from "../backend";
import { Failure } from "../components/Notices";
import { ResultTable } from "../components/ResultTable";
import { Working } from "../components/Working";
import { grouped } from "../text";

/** `children` go between the verdict and the details. */
export function VerificationReport({ path, children }: { path: string; children?: ReactNode }): ReactElement {
  // Read afresh on every visit, since the point is the file as it is now.
  const { data, error } = useQuery({ queryKey: ["verify", path], queryFn: () => backend.verify(path), gcTime: 0 });
  if (error) return <Failure error={error} />;
  if (!data) return <Working what="Reading every record" />;
  const { digest, problems, weaknesses, edits, score_changes } = data;
  return (
    <>
      <Outcome
        passes={problems.length === 0}
        title={
          problems.length === 0 ? "The file is intact, and its records are the ones it was sealed with" : "Not verified"
        }
        lines={problems}
      >
        {digest && (
          <p>
            Digest <code>{digest}</code>
          </p>
        )}
      </Outcome>
      {children}
      {digest && <h2>What weakens the results</h2>}
      {digest && weaknesses.length === 0 && (
        <p className="muted">
          No failed pass, unjudged pair, gap in coverage or change of judge or prompt is recorded.
        </p>
      )}
      {weaknesses.map(({ title, details }) => (
        <section key={title}>
          <h3>{title}</h3>
          <Lines lines={details} />
        </section>
      ))}
      {digest && <h2>Manual edits: {grouped(edits.length)}</h2>}
      {score_changes ? (
        <ResultTable printed={score_changes} />
      ) : (
        edits.length > 0 && <p className="muted">They change no score.</p>
      )}
      <Lines lines={edits} />
    </>
  );
}

export function Outcome({
  passes,
  title,
  lines,
  children,
}: {
  passes: boolean;
  title: string;
  lines: string[];
  children?: ReactNode;
}): ReactElement {
  return (
    <div role="status" className={`message ${passes ? "success" : "failure"}`}>
      <strong>
        {passes ? <CircleCheck /> : <CircleX />} {title}
      </strong>
      <Lines lines={lines} />
      {children}
    </div>
  );
}

function Lines({ lines }: { lines: string[] }): ReactElement | null {
  const [shown, setShown] = useState(20);
  if (lines.length === 0) return null;
  return (
    <ul>
      {lines.slice(0, shown).map((line, index) => (
        <li key={index}>{line}</li>
      ))}
      {lines.length > shown && (
        <li>
          <button className="link" onClick={() => setShown(10 * shown)}>
            Show more of the {grouped(lines.length)}
          </button>
        </li>
      )}
    </ul>
  );
}
