/** Every way to a study ends here: dialog, drop, recent list, example, argument and a new one. */

import { useQueryClient } from "@tanstack/react-query";
import { useCallback, useEffect, useEffectEvent, useRef, useState } from "react";
import { backend } from "../backend";
import type { DropEvent } from "../backend";
import { useJob } from "../backend/jobs";
import type { Opened, StudyInfo, Target } from "../backend/types";

export type Folder = Extract<Opened, { kind: "folder" }>;

/** Takes over a wish to leave the open study, and grants it by calling `leave`. */
export type Guard = (leave: () => void) => void;

export interface Visit {
  /** The study as it was when it was opened. */
  study: StudyInfo;
  /** Different for each opening, also of the same file. */
  id: number;
  startsOnPipeline: boolean;
}

export interface Opener {
  visit: Visit | undefined;
  /** A folder that waits to be imported. */
  folder: Folder | undefined;
  /** Finders' files that wait to be added to the open study. */
  findings: string[];
  isCreating: boolean;
  isHovering: boolean;
  opening: ReturnType<typeof useJob<undefined, Target & { screen?: "pipeline" }>>;
  open: (target: Target, screen?: "pipeline") => void;
  /** Opens a study as a part of other work, which has asked the guard and reports any failure itself. */
  load: (job: number, target: Target) => Promise<undefined>;
  chooseStudy: () => void;
  chooseFolder: () => void;
  chooseFindings: () => void;
  startNew: () => void;
  dismissFolder: () => void;
  dismissFindings: () => void;
  dismissNew: () => void;
  close: () => void;
  setGuard: (guard: Guard | undefined) => void;
}

const FINDINGS_ENDINGS = ["json", "jsonl", "csv", "sarif"];

const holdsFindings = (path: string): boolean =>
  FINDINGS_ENDINGS.some((ending) => path.toLowerCase().endsWith(`.${ending}`));

/** Until something is scored, the views have little to show. */
async function isUnscored(study: StudyInfo): Promise<boolean> {
  if (study.origin === "published") return false;
  const status = await backend.pipelineStatus().catch(() => undefined);
  return status?.runs.every(({ scored }) => scored === 0) ?? false;
}

export function useOpener(launch: Target | null): Opener {
  const client = useQueryClient();
  const [visit, setVisit] = useState<Visit>();
  const [folder, setFolder] = useState<Folder>();
  const [findings, setFindings] = useState<string[]>([]);
  const [isCreating, setIsCreating] = useState(false);
  const [isHovering, setIsHovering] = useState(false);
  const guard = useRef<Guard>(undefined);
  const setGuard = useCallback((next: Guard | undefined) => void (guard.current = next), []);
  const leaving = (leave: () => void): void => (guard.current ? guard.current(leave) : leave());

  const load = async (job: number, { screen, ...target }: Target & { screen?: "pipeline" }): Promise<undefined> => {
    const opened = await backend.open(job, target);
    setFolder(opened.kind === "folder" ? opened : undefined);
    if (opened.kind === "study") {
      const startsOnPipeline = screen === "pipeline" || (target.kind === "path" && (await isUnscored(opened.study)));
      // Whatever is cached belongs to the study before.
      client.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== "catalogue" });
      setFindings([]);
      setVisit({ study: opened.study, id: job, startsOnPipeline });
    }
    return undefined;
  };
  const opening = useJob(load);
  const open = (target: Target, screen?: "pipeline"): void => {
    if (!opening.task.isPending) leaving(() => opening.task.mutate({ ...target, screen }));
  };
  const openPath = (path: string | null | undefined): void => {
    if (path) open({ kind: "path", path });
  };

  const onDrop = useEffectEvent((event: DropEvent) => {
    setIsHovering(event.type === "hover");
    if (event.type !== "drop") return;
    if (visit && event.paths.some(holdsFindings)) setFindings(event.paths.filter(holdsFindings));
    else openPath(event.paths[0]);
  });
  const onLaunch = useEffectEvent(() => {
    if (launch) open(launch);
  });
  useEffect(() => {
    onLaunch();
    const listening = backend.onDrop((event) => onDrop(event));
    return () => void listening.then((stop) => stop());
  }, []);

  return {
    ...{ visit, folder, findings, isCreating, isHovering, opening, open, load, setGuard },
    chooseStudy: () => void backend.chooseFile("Open a study", "PROBE study", ["probe"]).then(openPath),
    chooseFolder: () => void backend.chooseFolder("Import a folder of tables").then(openPath),
    chooseFindings: () =>
      void backend
        .chooseFile("Add a finder's output", "Findings", FINDINGS_ENDINGS)
        .then((path) => setFindings(path ? [path] : [])),
    startNew: () => leaving(() => setIsCreating(true)),
    dismissFolder: () => setFolder(undefined),
    dismissFindings: () => setFindings([]),
    dismissNew: () => setIsCreating(false),
    close: () => leaving(() => setVisit(undefined)),
  };
}
