/** The Pipeline screen's state. It is kept above the screen, so that a stage runs on while others are shown. */

import { useRef, useState } from "react";
import { backend } from "../backend";
import { newJob } from "../backend/jobs";
import type { Outcome, StageRequest } from "../backend/types";
import { useCatchUp } from "./queries";
import type { Stage, StageForm, StageName } from "./stages";

export const PIPELINE_TABS = ["stages", "repositories", "runs", "requests"] as const;
export type PipelineTab = (typeof PIPELINE_TABS)[number];

export interface Running {
  stage: Stage;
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
  endings: Partial<Record<StageName, Ending>>;
  running: Running | undefined;
  showTab: (tab: PipelineTab) => void;
  showStage: (stage: StageName) => void;
  setForm: (stage: StageName, form: StageForm) => void;
  start: (stage: Stage, request: StageRequest) => void;
  cancel: () => void;
}

export function usePipeline(): Pipeline {
  const catchUp = useCatchUp();
  const [tab, showTab] = useState<PipelineTab>();
  const [shown, setShown] = useState<StageName>();
  const [forms, setForms] = useState<Pipeline["forms"]>({});
  const [endings, setEndings] = useState<Pipeline["endings"]>({});
  const [running, setRunning] = useState<Running>();
  const isBusy = useRef(false);

  const showStage = (stage: StageName): void => {
    showTab("stages");
    setShown(stage);
  };
  const run = async (stage: Stage, request: StageRequest): Promise<void> => {
    if (isBusy.current) return;
    isBusy.current = true;
    const job = newJob();
    showStage(stage.name);
    setRunning({ stage, job, isDryRun: request.asking.dry_run, isCancelling: false });
    setEndings((earlier) => ({ ...earlier, [stage.name]: undefined }));
    const ending = await backend.runStage(job, request).then(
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
    ...{ tab, shown, forms, endings, running, showTab, showStage },
    setForm: (stage, form) => setForms((earlier) => ({ ...earlier, [stage]: form })),
    start: (stage, request) => void run(stage, request),
    cancel: () => {
      if (running) void backend.cancel(running.job);
      setRunning((current) => current && { ...current, isCancelling: true });
    },
  };
}
