import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactElement } from "react";
import { backend } from "../backend";
import type { StudyInfo } from "../backend/types";
import { Failure } from "../components/Notices";
import type { Opener } from "../start/useOpener";
import { fileName, withEnding } from "../text";

export function useIsReadOnly(study: StudyInfo): boolean {
  const { data: isBuiltIn } = useQuery({ queryKey: ["built-in", study.path], queryFn: backend.isBuiltIn });
  return study.origin === "published" || isBuiltIn === true;
}

export function ReadOnlyNotice({ study, opener }: { study: StudyInfo; opener: Opener }): ReactElement {
  const copying = useMutation({
    mutationFn: async () => {
      const chosen = await backend.chooseTarget("Save a copy", fileName(study.path));
      if (!chosen) return;
      const path = withEnding(chosen, ["probe"], "probe");
      await backend.saveCopy(path, { without_code: false, anonymous: false, names: [] }, path === chosen);
      opener.open({ kind: "path", path }, "pipeline");
    },
  });
  if (study.origin === "published") {
    return (
      <div className="notice" role="status">
        <p>This study holds published tables and no records, so neither it nor a copy of it can be changed.</p>
        <button onClick={opener.startNew}>New study…</button>
      </div>
    );
  }
  return (
    <>
      <div className="notice" role="status">
        <p>A built-in study cannot be changed. A copy of it can.</p>
        <button disabled={copying.isPending} onClick={() => copying.mutate()}>
          {copying.isPending ? "Saving…" : "Save a copy and open it…"}
        </button>
      </div>
      {copying.isError && <Failure error={copying.error} />}
    </>
  );
}
