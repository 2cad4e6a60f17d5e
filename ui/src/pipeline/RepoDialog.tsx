import { useState } from "react";
import type { ReactElement, ReactNode } from "react";
import { backend } from "../backend";
import { useJob } from "../backend/jobs";
import type { NewRepo, Outcome, Survey } from "../backend/types";
import { Fields } from "../components/Fields";
import { Folded, SelectField, TextField, orNull } from "../components/Form";
import { Modal } from "../components/Modal";
import { Failure } from "../components/Notices";
import { Working } from "../components/Working";
import { counted } from "../text";
import { OutcomeView } from "./OutcomeView";
import { useCatchUp } from "./queries";

const BLANK = { location: "", name: "", branch: "", snapshot: "", until: "", root: "", exclude: "" };
type Typed = typeof BLANK;

function typedOf({ location, name, branch, snapshot, until, source_root, exclude }: NewRepo): Typed {
  const optional = { name: name ?? "", branch: branch ?? "", root: source_root ?? "" };
  return { location, snapshot, until, exclude: exclude.join(", "), ...optional };
}

function repoOf({ location, name, branch, snapshot, until, root, exclude }: Typed): NewRepo {
  return {
    location: location.trim(),
    name: orNull(name.trim()),
    branch: orNull(branch.trim()),
    snapshot: snapshot.trim(),
    until: until.trim(),
    source_root: orNull(root.trim()),
    // A comma between braces belongs to its pattern, as in *.{js,ts}.
    exclude: exclude.split(/,(?![^{]*})/).flatMap((pattern) => pattern.trim() || []),
  };
}

interface Props {
  title: string;
  action: string;
  presets: NewRepo[];
  /** Fields to fill in before the repository's. */
  children?: ReactNode;
  /** Gives null where the user backed out. */
  add: (job: number, repo: NewRepo, survey: Survey) => Promise<Outcome | null>;
  onAdded: () => void;
  onClose: () => void;
}

/** A repository and its window. What they hold is counted and shown before they can be added. */
export function RepoDialog({ title, action, presets, children, add, onAdded, onClose }: Props): ReactElement {
  const catchUp = useCatchUp();
  const [preset, setPreset] = useState("");
  const [typed, setTyped] = useState(BLANK);
  // A suggestion is shown in the field, and gives way to the next repository's unless it was edited.
  const [suggestedRoot, setSuggestedRoot] = useState("");
  const surveying = useJob(async (job, asked: Typed) => {
    const survey = await backend.surveyRepo(job, repoOf(asked));
    setSuggestedRoot(asked.root.trim() ? "" : survey.source_root);
    return survey;
  });
  const survey = surveying.task.variables === typed ? surveying.task.data : undefined;
  const adding = useJob(async (job, surveyed: Survey) => {
    const outcome = await add(job, { ...repoOf(typed), source_root: surveyed.source_root }, surveyed).finally(catchUp);
    if (outcome?.warnings.length === 0) onAdded();
    return outcome;
  });

  const [isBusy, outcome] = [surveying.task.isPending || adding.task.isPending, adding.task.data];
  const isFilled = [typed.location, typed.snapshot, typed.until].every((text) => text.trim());
  const bound = (name: keyof Typed): { value: string; onChange: (text: string) => void } => ({
    value: typed[name] || (name === "root" ? suggestedRoot : ""),
    onChange: (text) => {
      setTyped({ ...typed, [name]: text });
      setSuggestedRoot("");
      adding.task.reset();
    },
  });
  const choosePreset = (name: string): void => {
    const chosen = presets.find((other) => other.name === name);
    setPreset(name);
    setTyped(chosen ? typedOf(chosen) : { ...BLANK });
    setSuggestedRoot("");
  };
  const submit = (): void => {
    if (outcome) onAdded();
    else if (survey) adding.task.mutate(survey);
    else surveying.task.mutate(typed);
  };

  return (
    <Modal title={title} onClose={isBusy ? undefined : onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          if (isFilled && !isBusy) submit();
        }}
      >
        <div className="body">
          <fieldset disabled={isBusy || Boolean(outcome)}>
            <div className="form">
              {children}
              <SelectField
                label="Repository"
                value={preset}
                choices={[
                  ["", "One of your own"],
                  ...presets.map(({ name }) => [name ?? "", `${name ?? ""}, as in the paper`] as const),
                ]}
                onChange={choosePreset}
              />
              <TextField
                label="Folder or URL"
                placeholder="A clone, which is never changed, or a URL to clone"
                isFirst
                browse={() => backend.chooseFolder("The repository's folder")}
                {...bound("location")}
              />
              <TextField
                label="Snapshot"
                placeholder="The code to audit: YYYY-MM-DD, or a revision"
                {...bound("snapshot")}
              />
              <TextField
                label="End"
                placeholder="Fixes count up to here: YYYY-MM-DD, or a revision"
                {...bound("until")}
              />
              <TextField label="Source root" placeholder="The survey suggests one" {...bound("root")} />
            </div>
            <Folded inUse={[typed.name, typed.branch, typed.exclude].filter(Boolean).length}>
              <TextField label="Name" placeholder="As its origin, or its folder, is named" {...bound("name")} />
              <TextField
                label="Branch"
                placeholder="Where to look for the dates; HEAD unless given"
                {...bound("branch")}
              />
              <TextField label="Leave out" placeholder="Patterns of files, with commas between" {...bound("exclude")} />
            </Folded>
          </fieldset>
        </div>
        {surveying.task.isPending && <Working what="Surveying" job={surveying.job} />}
        {surveying.task.isError && surveying.task.variables === typed && <Failure error={surveying.task.error} />}
        {survey && !outcome && <SurveyView survey={survey} />}
        {adding.task.isPending && <Working what="Adding" job={adding.job} />}
        {adding.task.isError && <Failure error={adding.task.error} />}
        {outcome && <OutcomeView outcome={outcome} />}
        <footer>
          <span className="outcome muted">
            {survey
              ? "No model is asked until you start a stage."
              : "The survey counts commits, files and lines. It asks no model."}
          </span>
          <button
            key={surveying.task.status}
            className="primary"
            disabled={!isFilled || isBusy}
            autoFocus={Boolean(survey)}
          >
            {outcome ? "Close" : survey ? action : "Survey"}
          </button>
        </footer>
      </form>
    </Modal>
  );
}

function SurveyView({ survey }: { survey: Survey }): ReactElement {
  const { commits, files, lines, language, source_root, window_months } = survey;
  return (
    <div className="message survey" role="status">
      <strong>{survey.name}</strong>
      <Fields
        fields={[
          ["Snapshot", `${survey.snapshot.slice(0, 10)} of ${survey.snapshot_date}`],
          ["End", `${survey.window_end.slice(0, 10)} of ${survey.window_end_date}`],
          ["Window", `${counted(commits, "commit")} in ${counted(window_months, "month")}`],
          ["Code", `${counted(files, "file")} of ${language} with ${counted(lines, "line")}, under ${source_root}`],
        ]}
      />
    </div>
  );
}
