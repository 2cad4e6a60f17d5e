import type { ReactElement } from "react";
import type { Fix } from "../backend/types";
import { grouped } from "../text";

const SIGNS = { added: "+", removed: "−", context: "" };

/** A fix's message over its diff. Signs say what the colours say. */
export function FixView({ fix: { commit, message, diff, lines_left_out } }: { fix: Fix }): ReactElement {
  const [subject, ...rest] = (message ?? "").trim().split("\n");
  const body = rest.join("\n").trim();
  const heading = (
    <>
      <code title={commit}>{commit.slice(0, 10)}</code> {subject}
    </>
  );
  return (
    <>
      {body ? (
        <details className="commit">
          <summary>{heading}</summary>
          <p className="prose">{body}</p>
        </details>
      ) : (
        <p className="commit">{heading}</p>
      )}
      {diff.length === 0 && <p className="muted">The study does not hold its diff.</p>}
      <table className="diff" aria-label="The fix's diff">
        <tbody>
          {diff.map(({ kind, old, new: fresh, text }, index) => (
            <tr key={index} className={kind}>
              {kind === "file" || kind === "note" ? (
                <td colSpan={4}>{text}</td>
              ) : (
                <>
                  <th>{old}</th>
                  <th>{fresh}</th>
                  <th className="sign">{SIGNS[kind]}</th>
                  <td>{text || " "}</td>
                </>
              )}
            </tr>
          ))}
        </tbody>
      </table>
      {lines_left_out > 0 && (
        <p className="muted">{grouped(lines_left_out)} more lines are not shown. Export the study for all of them.</p>
      )}
    </>
  );
}
