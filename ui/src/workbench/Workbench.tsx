import { Download } from "lucide-react";
import { useState } from "react";
import type { ReactElement } from "react";
import type { Catalogue, Filter, Request, StudyInfo, Tip } from "../backend/types";
import { ExportDialog } from "../export/ExportDialog";
import type { ExportKind } from "../export/ExportDialog";
import { useShortcuts } from "../hooks";
import { DetailPane } from "../records/DetailPane";
import type { Picked } from "../records/DetailPane";
import { Inspector } from "../records/Inspector";
import { RecordsScreen } from "../records/RecordsScreen";
import type { Opener } from "../start/useOpener";
import type { Theming } from "../theme";
import { VerifyScreen } from "../verify/VerifyScreen";
import { FilterBar, NO_FILTER, isFiltered } from "./FilterBar";
import { RECORDS, Sidebar, VERIFY, screensOf } from "./Sidebar";
import { ViewScreen } from "./ViewScreen";
import type { Tab } from "./ViewScreen";

interface Props {
  study: StudyInfo;
  catalogue: Catalogue;
  opener: Opener;
  theming: Theming;
}

export function Workbench({ study, catalogue, opener, theming }: Props): ReactElement {
  const screens = screensOf(catalogue.views);
  const [screen, setScreen] = useState(screens[0]?.name ?? RECORDS);
  const [filter, setFilter] = useState(NO_FILTER);
  // Options that several views share, such as the overlay, stay set from one to the next.
  const [options, setOptions] = useState<Request["options"]>({});
  const [tab, setTab] = useState<Tab>("figure");
  const [table, setTable] = useState<string>();
  const [selected, setSelected] = useState<Tip>();
  const [picked, setPicked] = useState<Picked>();
  const [exporting, setExporting] = useState<ExportKind>();

  const view = catalogue.views.find(({ name }) => name === screen);
  const request: Request = { name: screen, filter, options };
  const select = (tip?: Tip): void => {
    setSelected(tip);
    setPicked(undefined);
  };
  // A selection names a mark of the figure that it was made in.
  const changing =
    <T,>(set: (value: T) => void) =>
    (value: T): void => {
      select();
      set(value);
    };
  const [show, narrow] = [changing(setScreen), changing<Filter>(setFilter)];
  const step = (by: number): void =>
    show(screens.at((screens.findIndex(({ name }) => name === screen) + by) % screens.length)?.name ?? screen);
  const startExport = (): void => setExporting(!view ? "study" : tab === "table" ? "table" : "figure");
  useShortcuts({
    Escape: () => (picked ? setPicked(undefined) : select()),
    "[": () => step(-1),
    "]": () => step(1),
    "1": () => setTab("figure"),
    "2": () => setTab("table"),
    "3": () => setTab("method"),
    "Ctrl+e": startExport,
    "Ctrl+f": () => {
      if (screen !== RECORDS) show(RECORDS);
      setTimeout(() => document.querySelector<HTMLElement>(".records input[type=search]")?.focus());
    },
  });

  const remedies = (
    <>
      {isFiltered(filter) && <button onClick={() => narrow(NO_FILTER)}>Reset the filter</button>}
      {study.origin === "published" && (
        <button onClick={() => opener.open({ kind: "example", name: "simulated" })}>Open the simulated study</button>
      )}
      <button onClick={opener.chooseFolder}>Import a folder…</button>
    </>
  );
  return (
    <div className="workbench">
      <Sidebar
        {...{ study, screens, screen, opener, theming }}
        examples={catalogue.examples}
        onShow={show}
        onSaveCopy={() => setExporting("study")}
      />
      <main>
        <div className="toolbar">
          <FilterBar choices={study.choices} filter={filter} onChange={narrow} />
          <button title="Ctrl+E" onClick={startExport}>
            <Download /> Export…
          </button>
        </div>
        {study.origin === "simulated" && (
          <p className="banner">Simulated data. Every record here is invented, and no number measures anything.</p>
        )}
        {view && (
          <ViewScreen
            key={view.name}
            {...{ study, view, request, tab, table, selected, remedies }}
            theme={theming.theme}
            onTab={setTab}
            onTable={setTable}
            onOptions={changing(setOptions)}
            onSelect={select}
          />
        )}
        {screen === RECORDS && <RecordsScreen {...{ filter, picked, remedies }} onPick={setPicked} />}
        {screen === VERIFY && <VerifyScreen {...{ study, request }} />}
        {picked && <DetailPane picked={picked} onClose={() => setPicked(undefined)} />}
      </main>
      {selected && (
        <Inspector
          key={JSON.stringify(selected.selection)}
          tip={selected}
          {...{ filter, picked }}
          onPick={setPicked}
          onClose={() => select()}
        />
      )}
      {exporting && (
        <ExportDialog
          {...{ study, view, request, table }}
          venues={catalogue.venues}
          initial={exporting}
          onClose={() => setExporting(undefined)}
        />
      )}
    </div>
  );
}
