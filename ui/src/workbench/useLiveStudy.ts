/** Keeps the window up with a study that a stage, an edit or another process changes. */

import { useQuery, useQueryClient } from "@tanstack/react-query";
import type { Query } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { backend } from "../backend";
import type { StudyInfo } from "../backend/types";

const POLL_MILLISECONDS = 2000;
const APART_FROM_RECORDS: unknown[] = ["refresh", "catalogue", "settings", "progress", "built-in"];

const readsRecords = ({ queryKey }: Query): boolean => !APART_FROM_RECORDS.includes(queryKey[0]);

/** Whoever changes the study invalidates the query `["refresh"]`, so as not to wait for its next turn. */
export function useLiveStudy(opened: StudyInfo): { study: StudyInfo; error: Error | null } {
  const client = useQueryClient();
  const { data, error } = useQuery({
    queryKey: ["refresh"],
    queryFn: backend.refresh,
    refetchInterval: POLL_MILLISECONDS,
  });
  // While another study is being opened, the answer may already be about that one.
  const study = data?.path === opened.path ? data : opened;

  const loaded = useRef(opened.digest);
  useEffect(() => {
    if (loaded.current === study.digest) return;
    loaded.current = study.digest;
    // What is off screen is dropped, or its old numbers would show for a moment on the way back.
    client.removeQueries({ predicate: readsRecords, type: "inactive" });
    // A first load under way has to be stopped by hand, and may have read the study as it was.
    void client
      .cancelQueries({ predicate: readsRecords })
      .then(() => client.invalidateQueries({ predicate: readsRecords }));
  }, [client, study.digest]);
  return { study, error };
}
