import { useQuery } from "@tanstack/react-query";
import { FileInput, FilePlus, FolderInput, Settings } from "lucide-react";
import type { ReactElement } from "react";
import icon from "../../../icons/icon.svg";
import { backend } from "../backend";
import type { Catalogue, Origin } from "../backend/types";
import { OriginBadge } from "../components/Notices";
import { ThemePicker } from "../components/ThemePicker";
import type { Theming } from "../theme";
import type { Opener } from "./useOpener";

interface Props {
  catalogue: Catalogue;
  opener: Opener;
  theming: Theming;
  onSettings: () => void;
}

export function StartScreen({ catalogue, opener, theming, onSettings }: Props): ReactElement {
  const recent = useQuery({ queryKey: ["recent"], queryFn: backend.recent, staleTime: 0 }).data ?? [];
  return (
    <main className="start">
      <header>
        <img src={icon} alt="" />
        <div>
          <h1>PROBE Workbench</h1>
          <p>Measure how well coding agents find the bugs that maintainers fix.</p>
        </div>
        <ThemePicker theming={theming} />
      </header>
      <div className="row">
        <button title="Ctrl+N" onClick={opener.startNew}>
          <FilePlus /> New study…
        </button>
        <button className="primary" title="Ctrl+O" onClick={opener.chooseStudy}>
          <FileInput /> Open a study…
        </button>
        <button title="Ctrl+Shift+O" onClick={opener.chooseFolder}>
          <FolderInput /> Import a folder…
        </button>
        <span className="muted">or drop one on this window</span>
        <button className="end" title="Ctrl+," onClick={onSettings}>
          <Settings /> Settings…
        </button>
      </div>

      <h2>Built-in studies</h2>
      <div className="cards">
        {catalogue.examples.map(({ name, title, summary, origin }) => (
          <StudyCard
            key={name}
            {...{ title, origin }}
            detail={summary}
            onOpen={() => opener.open({ kind: "example", name })}
          />
        ))}
      </div>
      {recent.length > 0 && <h2>Recent</h2>}
      <div className="cards">
        {recent.map(({ path, title, origin }) => (
          <StudyCard
            key={path}
            {...{ title, origin }}
            detail={path}
            onOpen={() => opener.open({ kind: "path", path })}
          />
        ))}
      </div>
    </main>
  );
}

function StudyCard(props: { title: string; origin: Origin; detail: string; onOpen: () => void }): ReactElement {
  return (
    <button className="card" onClick={props.onOpen}>
      <strong>{props.title}</strong>
      <OriginBadge origin={props.origin} />
      <span className="muted">{props.detail}</span>
    </button>
  );
}
