/** A person's corrections. Each is stored with its reason, beside what it corrects. */

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { ReactElement, ReactNode } from "react";
import { backend } from "../backend";
import type { ListQuery, Outcome, RecordView, Signature } from "../backend/types";
import { TextField, orNull } from "../components/Form";
import { Failure, MissingData } from "../components/Notices";
import { useSettled } from "../hooks";
import { ChangeDialog } from "../pipeline/ChangeDialog";
import { NO_FILTER } from "../workbench/FilterBar";
import type { Picked } from "./DetailPane";
import { RecordCard } from "./RecordCard";
import { RecordList, SummaryRow } from "./RecordList";

const PERSON = "person";

interface SignedProps {
  title: string;
  action: string;
  /** Absent while something is still to be chosen. */
  change: ((signature: Signature) => Promise<Outcome>) | undefined;
  onClose: () => void;
  children: ReactNode;
}

function SignedDialog({ title, action, change, onClose, children }: SignedProps): ReactElement {
  const [reason, setReason] = useState("");
  const [person, setPerson] = useState(() => localStorage.getItem(PERSON) ?? "");
  const sign = (): Promise<Outcome> => {
    localStorage.setItem(PERSON, person);
    return change?.({ reason, person: orNull(person) }) ?? Promise.reject(new Error("nothing is chosen"));
  };
  return (
    <ChangeDialog {...{ title, action, onClose }} isQuiet isReady={!!change && reason.trim() !== ""} change={sign}>
      {children}
      <div className="form">
        <TextField label="Reason" value={reason} onChange={setReason} isFirst hint="Reviewers see it under Verify." />
        <TextField label="Your name" value={person} onChange={setPerson} placeholder="Optional" />
      </div>
    </ChangeDialog>
  );
}

export function ExcludeButton({ bug: { summary, excluded } }: { bug: RecordView }): ReactElement {
  // What was asked for is kept, so that the dialog does not turn into its opposite once the bug has changed.
  const [excludes, setExcludes] = useState<boolean>();
  const action = excludes ? "Exclude" : "Restore";
  return (
    <>
      <button className="small" onClick={() => setExcludes(!excluded)}>
        {excluded ? "Restore…" : "Exclude…"}
      </button>
      {excludes !== undefined && (
        <SignedDialog
          title={`${action} the bug`}
          action={action}
          change={(signature) => backend.exclude(summary.id, excludes, signature)}
          onClose={() => setExcludes(undefined)}
        >
          <strong>{summary.title}</strong>
          <p className="muted">
            {excludes
              ? "It leaves every score, with its matches. It stays in the study, and can be restored from the Reference set view."
              : "It counts in every score again, with the matches that it had."}
          </p>
        </SignedDialog>
      )}
    </>
  );
}

export function AdoptButton({ finding: { summary } }: { finding: RecordView }): ReactElement {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button className="small" onClick={() => setOpen(true)}>
        Add to the reference set…
      </button>
      {isOpen && (
        <SignedDialog
          title="Add the finding to the reference set"
          action="Add it"
          change={(signature) => backend.adopt(summary.id, signature)}
          onClose={() => setOpen(false)}
        >
          <strong>{summary.title}</strong>
          <p className="muted">
            It becomes a bug with no fix, present on both trees. {summary.repo} then has no scores until its runs are
            matched against it.
          </p>
        </SignedDialog>
      )}
    </>
  );
}

function overrule(one: RecordView, other: RecordView, isMatch: boolean, signature: Signature): Promise<Outcome> {
  const [bug, finding] = one.kind === "bug" ? [one, other] : [other, one];
  return backend.overrule(finding.summary.id, bug.summary.id, isMatch, signature);
}

interface PairProps {
  record: RecordView;
  other: RecordView;
  /** The verdict that decides the pair now, if it has one. */
  standing: string | undefined;
}

export function OverruleButtons({ record, other, standing }: PairProps): ReactElement {
  const [isMatch, setMatch] = useState<boolean>();
  const action = isMatch ? "Mark as a match" : "Mark as no match";
  return (
    <div className="row">
      {standing !== "match" && (
        <button className="small" onClick={() => setMatch(true)}>
          Mark as a match…
        </button>
      )}
      {standing !== "no_match" && (
        <button className="small" onClick={() => setMatch(false)}>
          Mark as no match…
        </button>
      )}
      {isMatch !== undefined && (
        <SignedDialog
          title={action}
          action={action}
          change={(signature) => overrule(record, other, isMatch, signature)}
          onClose={() => setMatch(undefined)}
        >
          <ul>
            {[record, other].map(({ kind, summary }) => (
              <li key={kind}>
                <span className="muted">{kind === "bug" ? "Bug" : "Finding"}:</span> {summary.title}
              </li>
            ))}
          </ul>
          <p className="muted">
            Your verdict decides the pair. Earlier ones stay in the study, and are shown below it.
          </p>
        </SignedDialog>
      )}
    </div>
  );
}

interface LinkProps {
  record: RecordView;
  runIds: string[];
}

/** Matches a record with any other of its repository, whether or not the judge saw the pair. */
export function LinkButton({ record, runIds }: LinkProps): ReactElement {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button className="small" onClick={() => setOpen(true)}>
        {record.kind === "bug" ? "Link a finding…" : "Link a bug…"}
      </button>
      {isOpen && <LinkDialog {...{ record, runIds }} onClose={() => setOpen(false)} />}
    </>
  );
}

function LinkDialog({ record, runIds, onClose }: LinkProps & { onClose: () => void }): ReactElement {
  const [typed, setTyped] = useState("");
  const [picked, setPicked] = useState<Picked>();
  const [{ repo, title }, isBug] = [record.summary, record.kind === "bug"];
  const asked: ListQuery = {
    source: {
      from: "selection",
      selection: isBug ? { kind: "findings", repo, run_ids: runIds } : { kind: "repo", repo },
    },
    filter: NO_FILTER,
    search: useSettled(typed, 250),
    sort: null,
    descending: false,
  };
  const { data, error } = useQuery({
    queryKey: ["linkable", asked],
    queryFn: async () => ({ query: asked, listing: await backend.listing(asked) }),
    placeholderData: keepPreviousData,
  });
  const { data: other } = useQuery({
    queryKey: ["linked", picked],
    queryFn: async () => (picked ? (await backend.detail(picked.kind, picked.key, [])).record : null),
  });
  return (
    <SignedDialog
      title={isBug ? "Link a finding to the bug" : "Link a bug to the finding"}
      action="Mark as a match"
      change={other ? (signature) => overrule(record, other, true, signature) : undefined}
      onClose={onClose}
    >
      <strong>{title}</strong>
      <input
        type="search"
        aria-label="Search"
        placeholder={`Search the ${isBug ? "findings" : "bugs"} of ${repo}`}
        value={typed}
        data-first
        onChange={(event) => setTyped(event.target.value)}
      />
      {error && <Failure error={error} />}
      {data?.listing.missing && <MissingData missing={data.listing.missing} />}
      {data && !data.listing.missing && (
        <div className="linking">
          <RecordList key={data.query.search} {...data} group={0} rowHeight={44} picked={picked} onPick={setPicked}>
            {(summary) => <SummaryRow summary={{ ...summary, status: summary.config ?? "" }} />}
          </RecordList>
          <div>{other ? <RecordCard record={other} /> : <p className="muted">Choose one to read it here.</p>}</div>
        </div>
      )}
    </SignedDialog>
  );
}
