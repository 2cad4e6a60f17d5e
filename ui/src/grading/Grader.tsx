import { useRef, useState } from "react";
import type { ReactElement } from "react";
import { backend } from "../backend";
import type { Card, Grade, Sheet } from "../backend/types";
import { Failure } from "../components/Notices";
import { useShortcuts } from "../hooks";
import { capitalised, counted, fileName, grouped, shortCommit } from "../text";
import { GRADES, Results } from "./Results";

interface Props {
  sheet: Sheet;
  isReadOnly: boolean;
  onSheet: (sheet: Sheet | undefined) => void;
}

/** The next card after `place` that has no grade, going round. Past the last card are the results. */
function nextUngraded(cards: Card[], place: number): number {
  const later = cards.findIndex(({ grade }, index) => index > place && !grade);
  const any = later >= 0 ? later : cards.findIndex(({ grade }) => !grade);
  return any >= 0 ? any : cards.length;
}

/** With the focus, a long report scrolls from the keyboard. */
function takeFreeFocus(pane: HTMLElement | null): void {
  if (document.activeElement === document.body) pane?.focus();
}

export function Grader({ sheet, isReadOnly, onSheet }: Props): ReactElement {
  const { cards, sample, file } = sheet;
  const [place, setPlace] = useState(() => nextUngraded(cards, -1));
  const [failure, setFailure] = useState<{ error: unknown }>();
  const isSaving = useRef(false);
  const [card, graded] = [cards[place], cards.filter(({ grade }) => grade).length];
  const last = graded === cards.length ? cards.length : cards.length - 1;

  // Until a grade is on the disk the card stays, so that no key can rule on a card that was not seen.
  const give = async (grade: Grade): Promise<void> => {
    if (!card || isSaving.current) return;
    isSaving.current = true;
    try {
      await backend.grade(card.key, grade);
      const after = cards.map((other) => (other === card ? { ...card, grade } : other));
      onSheet({ ...sheet, cards: after });
      setPlace(card.grade ? Math.min(place + 1, last) : nextUngraded(after, place));
      setFailure(undefined);
    } catch (error) {
      setFailure({ error });
    } finally {
      isSaving.current = false;
    }
  };
  const move = (by: number): void => {
    if (!isSaving.current) setPlace(Math.max(0, Math.min(last, place + by)));
  };
  const keys = GRADES.flatMap((grade) =>
    [grade.charAt(0), grade.charAt(0).toUpperCase()].map((key) => [key, () => void give(grade)] as const),
  );
  useShortcuts(Object.fromEntries(keys), { whileHeld: false });
  useShortcuts({ ArrowLeft: () => move(-1), ArrowRight: () => move(1) });

  const pool = counted(sheet.pool, sample.kind === "bug" ? "reference bug" : "finding");
  return (
    <div className="screen grading">
      <div className="row tools">
        <strong role="status">
          {grouped(graded)} of {grouped(cards.length)} graded
        </strong>
        <span className="muted" title={file}>
          by {sample.grader}, in {fileName(file)}. Drawn with seed {sample.seed} from {pool}
          {sheet.is_of_judged && " that the panel has judged"}.
        </span>
        <button className="end" onClick={() => onSheet(undefined)}>
          Close the sample
        </button>
      </div>
      <div key={place} ref={takeFreeFocus} className="pane" tabIndex={0}>
        {card ? <Report card={card} number={place + 1} /> : <Results {...{ sheet, isReadOnly }} />}
      </div>
      {failure && <Failure error={failure.error} />}
      <footer className="row">
        <button disabled={place === 0} onClick={() => move(-1)}>
          <kbd>←</kbd> Back
        </button>
        {card &&
          GRADES.map((grade) => (
            <button
              key={grade}
              className={card.grade === grade ? "primary" : undefined}
              aria-pressed={card.grade === grade}
              onClick={({ detail }) => detail < 2 && void give(grade)}
            >
              <kbd>{grade.charAt(0).toUpperCase()}</kbd> {capitalised(grade)}
            </button>
          ))}
        {card && (
          <button disabled={place === last} onClick={() => move(1)}>
            Next <kbd>→</kbd>
          </button>
        )}
        {card && <span className="muted">Is this a real bug?</span>}
      </footer>
    </div>
  );
}

function Report({ card, number }: { card: Card; number: number }): ReactElement {
  const { key, repo, snapshot, location, title, description, code } = card;
  return (
    <article className="record">
      <p className="muted">
        Report {grouped(number)}, <code>{key}</code>
      </p>
      {title && <h2>{title}</h2>}
      <p className="muted">
        {[repo + (snapshot ? ` at ${shortCommit(snapshot)}` : ""), location].filter(Boolean).join(" · ")}
      </p>
      {description && <p className="prose">{description}</p>}
      {code ? <pre>{code}</pre> : <p className="muted">The report has no code.</p>}
    </article>
  );
}
