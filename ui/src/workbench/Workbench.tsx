import { Download, Settings } from "lucide-react";
import { useEffect, useState } from "react";
import type { ReactElement } from "react";
import { MachineCheck } from "../audit/MachineCheck";
import { backend } from "../backend";
import { messageOf } from "../backend/jobs";
import type { Catalogue, Filter, Request, Sheet, Tip } from "../backend/types";
import { Modal } from "../components/Modal";
import { ExportDialog } from "../export/ExportDialog";
import type { ExportKind } from "../export/ExportDialog";
import { GradingScreen } from "../grading/GradingScreen";
import { useShortcuts } from "../hooks";
import { AddRunDialog } from "../pipeline/AddRunDialog";
import { LeaveGuard } from "../pipeline/LeaveGuard";
import { PipelineScreen } from "../pipeline/PipelineScreen";
import { ReadOnlyNotice, useIsReadOnly } from "../pipeline/ReadOnlyNotice";
import { PIPELINE_TABS, usePipeline } from "../pipeline/usePipeline";
import { DetailPane } from "../records/DetailPane";
import type { Picked } from "../records/DetailPane";
import { Inspector } from "../records/Inspector";
import { RecordsScreen } from "../records/RecordsScreen";
import type { Opener, Visit } from "../start/useOpener";
import type { Theming } from "../theme";
import { VerifyScreen } from "../verify/VerifyScreen";
import { FilterBar, NO_FILTER, isFiltered } from "./FilterBar";
import { GRADING, PIPELINE, RECORDS, Sidebar, VERIFY, screensOf } from "./Sidebar";
import { survivingFilter, survivingOptions, useLostRecord } from "./surviving";
import { useLiveStudy } from "./useLiveStudy";
import { TABS, ViewScreen } from "./ViewScreen";
import type { Tab } from "./ViewScreen";

interface Props {
  visit: Visit;
  catalogue: Catalogue;
  opener: Opener;
  theming: Theming;
  onSettings: () => void;
}

export function Workbench({ visit, catalogue, opener, theming, onSettings }: Props): ReactElement {
  const { study, error } = useLiveStudy(visit.study);
  const [pipeline, isReadOnly] = [usePipeline(), useIsReadOnly(study)];
  const screens = screensOf(catalogue.views);
  const [screen, setScreen] = useState(visit.startsOnPipeline ? PIPELINE : (screens[0]?.name ?? RECORDS));
  const [filter, setFilter] = useState(NO_FILTER);
  // Options that several views share, such as the overlay, stay set from one to the next.
  const [options, setOptions] = useState<Request["options"]>({});
  const [tab, setTab] = useState<Tab>("figure");
  const [table, setTable] = useState<string>();
  const [selected, setSelected] = useState<Tip>();
  const [picked, setPicked] = useState<Picked>();
  const [exporting, setExporting] = useState<ExportKind>();
  const [sheet, setSheet] = useState<Sheet>();

  const [digest, setDigest] = useState(study.digest);
  if (digest !== study.digest) {
    setDigest(study.digest);
    setFilter(survivingFilter(filter, study.choices));
    setOptions(survivingOptions(options, catalogue.views, study.choices.configs));
  }
  useLostRecord(picked, study.digest, () => setPicked(undefined));
  const marks = [study.origin === "simulated" && " (simulated)", study.heuristic && " (heuristic)"];
  const title = `${study.title}${marks.filter(Boolean).join("")} – PROBE Workbench`;
  useEffect(() => void backend.setTitle(title), [title]);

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
  const tabKeys =
    screen === PIPELINE
      ? PIPELINE_TABS.map((name) => () => pipeline.showTab(name))
      : TABS.map((name) => () => setTab(name));
  useShortcuts({
    Escape: () => (picked ? setPicked(undefined) : select()),
    "[": () => step(-1),
    "]": () => step(1),
    ...Object.fromEntries(tabKeys.map((action, index) => [index + 1, action])),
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
      {study.origin !== "published" && <button onClick={() => show(PIPELINE)}>Go to the pipeline</button>}
      <button onClick={opener.chooseFolder}>Import a folder…</button>
    </>
  );
  return (
    <div className="workbench">
      <Sidebar
        {...{ study, screens, screen, opener, theming, onSettings }}
        running={pipeline.running}
        examples={catalogue.examples}
        onShow={show}
        onShowRunning={({ stage }) => {
          show(PIPELINE);
          pipeline.showStage(stage.name);
        }}
        onSaveCopy={() => setExporting("study")}
      />
      <main>
        <div className="toolbar">
          {screen === PIPELINE ? (
            <>
              <h1>Pipeline</h1>
              <MachineCheck />
              <button title="Ctrl+," onClick={onSettings}>
                <Settings /> Settings…
              </button>
            </>
          ) : screen === GRADING ? (
            <h1>Grading</h1>
          ) : (
            <FilterBar choices={study.choices} filter={filter} onChange={narrow} />
          )}
          <button title="Ctrl+E" onClick={startExport}>
            <Download /> Export…
          </button>
        </div>
        {study.origin === "simulated" && (
          <p className="banner">Simulated data. Every record here is invented, and no number measures anything.</p>
        )}
        {study.heuristic && (
          <p className="banner">Heuristic reference set. Rules alone found its bugs, and no model has checked them.</p>
        )}
        {error && (
          <p className="banner" role="alert">
            This shows the study as it was last read. {messageOf(error)}
          </p>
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
            onReselect={(tip) => (tip ? setSelected(tip) : select())}
          />
        )}
        {screen === RECORDS && <RecordsScreen {...{ filter, picked, remedies }} onPick={setPicked} />}
        {screen === VERIFY && <VerifyScreen {...{ study, request }} />}
        {screen === GRADING && <GradingScreen {...{ sheet, isReadOnly }} onSheet={setSheet} />}
        {screen === PIPELINE && study.origin === "published" && (
          <div className="screen pane">
            <ReadOnlyNotice {...{ study, opener }} />
          </div>
        )}
        {screen === PIPELINE && study.origin !== "published" && (
          <PipelineScreen {...{ study, isReadOnly, pipeline, opener, onSettings }} presets={catalogue.repo_presets} />
        )}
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
      {opener.findings.length > 0 &&
        (isReadOnly ? (
          <Modal title="The file was not added" onClose={opener.dismissFindings}>
            <ReadOnlyNotice {...{ study, opener }} />
          </Modal>
        ) : (
          <AddRunDialog
            key={opener.findings.join()}
            files={opener.findings}
            choices={study.choices}
            onClose={opener.dismissFindings}
          />
        ))}
      <LeaveGuard {...{ pipeline, opener }} />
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
