/** Every way to a study ends here: dialog, drop, recent list, example and argument. */

import { useQueryClient } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useState } from "react";
import { backend } from "../backend";
import type { DropEvent } from "../backend";
import { useJob } from "../backend/jobs";
import type { Opened, StudyInfo, Target } from "../backend/types";

export type Folder = Extract<Opened, { kind: "folder" }>;

export interface Opener {
  study: StudyInfo | undefined;
  /** A folder that waits to be imported. */
  folder: Folder | undefined;
  isHovering: boolean;
  opening: ReturnType<typeof useJob<undefined, Target>>;
  open: (target: Target) => void;
  chooseStudy: () => void;
  chooseFolder: () => void;
  dismissFolder: () => void;
  close: () => void;
}

export function useOpener(launch: Target | null): Opener {
  const client = useQueryClient();
  const [study, setStudy] = useState<StudyInfo>();
  const [folder, setFolder] = useState<Folder>();
  const [isHovering, setIsHovering] = useState(false);

  const opening = useJob(async (job, target: Target) => {
    const opened = await backend.open(job, target);
    setFolder(opened.kind === "folder" ? opened : undefined);
    if (opened.kind === "study") {
      // Whatever is cached belongs to the study before.
      client.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== "catalogue" });
      setStudy(opened.study);
    }
    return undefined;
  });
  const open = (target: Target): void => {
    if (!opening.task.isPending) opening.task.mutate(target);
  };
  const openPath = (path: string | null | undefined): void => {
    if (path) open({ kind: "path", path });
  };

  const onDrop = useEffectEvent((event: DropEvent) => {
    setIsHovering(event.type === "hover");
    if (event.type === "drop") openPath(event.paths[0]);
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
    study,
    folder,
    isHovering,
    opening,
    open,
    chooseStudy: () => void backend.chooseFile("Open a study", "PROBE study", ["probe"]).then(openPath),
    chooseFolder: () => void backend.chooseFolder("Import a folder of tables").then(openPath),
    dismissFolder: () => setFolder(undefined),
    close: () => setStudy(undefined),
  };
}
