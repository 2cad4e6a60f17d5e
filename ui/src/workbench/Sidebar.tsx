import { ChevronDown } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { useEffect, useRef } from "react";
import type { ReactElement } from "react";
import type { Example, StudyInfo, ViewInfo } from "../backend/types";
import { OriginBadge } from "../components/Notices";
import { ThemePicker } from "../components/ThemePicker";
import { StageProgress } from "../pipeline/StageProgress";
import type { Running } from "../pipeline/usePipeline";
import type { Opener } from "../start/useOpener";
import type { Theming } from "../theme";

export const RECORDS = "records";
export const VERIFY = "verify";
export const GRADING = "grading";
export const PIPELINE = "pipeline";

export type Screen = Pick<ViewInfo, "name" | "label" | "section">;

/** The views, with the study's own screens after the first section. */
export function screensOf(views: ViewInfo[]): Screen[] {
  const section = views[0]?.section ?? "";
  const own = [
    { name: RECORDS, label: "Records", section },
    { name: VERIFY, label: "Verify", section },
    { name: GRADING, label: "Grading", section },
    { name: PIPELINE, label: "Pipeline", section },
  ];
  return [
    ...views.filter((view) => view.section === section),
    ...own,
    ...views.filter((view) => view.section !== section),
  ];
}

interface Props {
  study: StudyInfo;
  screens: Screen[];
  screen: string;
  examples: Example[];
  opener: Opener;
  theming: Theming;
  running: Running | undefined;
  onShow: (screen: string) => void;
  onShowRunning: (running: Running) => void;
  onSettings: () => void;
  onSaveCopy: () => void;
}

export function Sidebar({
  study,
  screens,
  screen,
  examples,
  opener,
  theming,
  running,
  onShow,
  onShowRunning,
  onSettings,
  onSaveCopy,
}: Props): ReactElement {
  const current = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    current.current?.scrollIntoView({ block: "nearest" });
    if (document.activeElement?.closest("nav")) current.current?.focus();
  }, [screen]);
  const sections = [...new Set(screens.map(({ section }) => section))];
  const menu: [string, () => void][] = [
    ["New study…", opener.startNew],
    ["Open a study…", opener.chooseStudy],
    ["Import a folder…", opener.chooseFolder],
    ...examples.map(({ name, title }): [string, () => void] => [title, () => opener.open({ kind: "example", name })]),
    ["Save a copy…", onSaveCopy],
    ["Settings…", onSettings],
    ["Back to the start screen", opener.close],
  ];

  return (
    <aside className="sidebar">
      <DropdownMenu.Root modal={false}>
        <DropdownMenu.Trigger className="study" title={study.path}>
          <strong>{study.title}</strong>
          <ChevronDown />
        </DropdownMenu.Trigger>
        <DropdownMenu.Portal>
          <DropdownMenu.Content className="popup" align="start" sideOffset={2}>
            {menu.map(([label, action]) => (
              // The menu hands focus back as it closes, which has to happen before a dialog takes it.
              <DropdownMenu.Item key={label} onSelect={() => setTimeout(action)}>
                {label}
              </DropdownMenu.Item>
            ))}
          </DropdownMenu.Content>
        </DropdownMenu.Portal>
      </DropdownMenu.Root>
      <nav
        aria-label="Views"
        onKeyDown={(event) => {
          const by = { ArrowUp: -1, ArrowDown: 1 }[event.key];
          const next = by && screens[screens.findIndex(({ name }) => name === screen) + by];
          if (by) event.preventDefault();
          if (next) onShow(next.name);
        }}
      >
        {sections.map((section, index) => (
          <section key={section}>
            {index > 0 && <h2>{section}</h2>}
            {screens
              .filter((entry) => entry.section === section)
              .map(({ name, label }) => (
                <button
                  key={name}
                  ref={name === screen ? current : undefined}
                  tabIndex={name === screen ? 0 : -1}
                  aria-current={name === screen ? "page" : undefined}
                  onClick={() => onShow(name)}
                >
                  {label}
                </button>
              ))}
          </section>
        ))}
      </nav>
      {running && (
        <button className="running" title="Show the running stage" onClick={() => onShowRunning(running)}>
          <StageProgress running={running} />
        </button>
      )}
      <footer>
        {study.heuristic && study.origin === "measured" ? (
          <span className="badge warning">Heuristic</span>
        ) : (
          <OriginBadge origin={study.origin} />
        )}
        <ThemePicker theming={theming} />
      </footer>
    </aside>
  );
}
