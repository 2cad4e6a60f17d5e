/** The Pipeline screen's state. It is kept above the screen, so that a stage runs on while others are shown. */

import { useRef, useState } from "react";
import { backend } from "../backend";
import { newJob } from "../backend/jobs";
import type { Agenda, Outcome, StageRequest } from "../backend/types";
import { useCatchUp } from "./queries";
import type { Stage, StageName } from "./stageList";
import type { StageForm } from "./stages";

export const PIPELINE_TABS = ["stages", "repositories", "runs", "requests", "saved plan"] as const;
export type PipelineTab = (typeof PIPELINE_TABS)[number];

/** The saved plan runs like a stage. */
export const AGENDA = { name: "agenda", label: "The saved plan" } as const;
export type WorkName = StageName | typeof AGENDA.name;

export interface Running {
  stage: Stage | typeof AGENDA;
  job: number;
  isDryRun: boolean;
  isCancelling: boolean;
}

export type Ending = { time: Date } & ({ outcome: Outcome } | { error: unknown });

export interface Pipeline {
  tab: PipelineTab | undefined;
  /** The stage whose panel is open, once the user has chosen one. */
  shown: StageName | undefined;
  forms: Partial<Record<StageName, StageForm>>;
  endings: Partial<Record<WorkName, Ending>>;
  running: Running | undefined;
  /** The saved plan as it is being edited, until it is saved. */
  draft: Agenda | undefined;
  showTab: (tab: PipelineTab) => void;
  showStage: (stage: WorkName) => void;
  setForm: (stage: StageName, form: StageForm) => void;
  start: (stage: Stage, request: StageRequest) => void;
  setDraft: (draft: Agenda | undefined) => void;
  startAgenda: (isDryRun: boolean, retriesFailed: boolean) => void;
  cancel: () => void;
}

export function usePipeline(): Pipeline {
  const catchUp = useCatchUp();
  const [tab, showTab] = useState<PipelineTab>();
  const [shown, setShown] = useState<StageName>();
  const [forms, setForms] = useState<Pipeline["forms"]>({});
  const [endings, setEndings] = useState<Pipeline["endings"]>({});
  const [running, setRunning] = useState<Running>();
  const [draft, setDraft] = useState<Agenda>();
  const isBusy = useRef(false);

  const showStage = (stage: WorkName): void => {
    showTab(stage === AGENDA.name ? "saved plan" : "stages");
    if (stage !== AGENDA.name) setShown(stage);
  };
  const run = async (
    stage: Running["stage"],
    isDryRun: boolean,
    work: (job: number) => Promise<Outcome>,
  ): Promise<void> => {
    if (isBusy.current) return;
    isBusy.current = true;
    const job = newJob();
    showStage(stage.name);
    setRunning({ stage, job, isDryRun, isCancelling: false });
    setEndings((earlier) => ({ ...earlier, [stage.name]: undefined }));
    const ending = await work(job).then(
      (outcome): Ending => ({ time: new Date(), outcome }),
      (error: unknown): Ending => ({ time: new Date(), error }),
    );
    // Until then, the status would take this stage's lock for another process's.
    await catchUp();
    setEndings((earlier) => ({ ...earlier, [stage.name]: ending }));
    setRunning(undefined);
    isBusy.current = false;
  };

  return {
    ...{ tab, shown, forms, endings, running, draft, showTab, showStage, setDraft },
    setForm: (stage, form) => setForms((earlier) => ({ ...earlier, [stage]: form })),
    start: (stage, request) => void run(stage, request.asking.dry_run, (job) => backend.runStage(job, request)),
    startAgenda: (isDryRun, retriesFailed) =>
      void run(AGENDA, isDryRun, (job) => backend.runAgenda(job, isDryRun, retriesFailed)),
    cancel: () => {
      if (running) void backend.cancel(running.job);
      setRunning((current) => current && { ...current, isCancelling: true });
    },
  };
}
