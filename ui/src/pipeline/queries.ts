import { useQuery, useQueryClient } from "@tanstack/react-query";
import type { UseQueryResult } from "@tanstack/react-query";
import { backend } from "../backend";
import type { Progress, Settings } from "../backend/types";

/** The ledger grows without changing the study's digest, so whatever shows it has to look again by itself. */
export const LEDGER_POLL_MILLISECONDS = 1500;
const PROGRESS_POLL_MILLISECONDS = 300;

/** Gives a function to call after changing the study. It resolves once the window has caught up. */
export function useCatchUp(): () => Promise<unknown> {
  const client = useQueryClient();
  return () =>
    Promise.all(
      ["refresh", "status", "requests", "audits"].map((key) => client.invalidateQueries({ queryKey: [key] })),
    );
}

export function useProgress(job: number): Progress | undefined {
  return useQuery({
    queryKey: ["progress", job],
    queryFn: () => backend.progress(job),
    refetchInterval: PROGRESS_POLL_MILLISECONDS,
  }).data;
}

/** The file may also be edited by hand, so it is read again for each use. */
export function useSettings(): UseQueryResult<[Settings, string]> {
  return useQuery({ queryKey: ["settings"], queryFn: backend.settings, staleTime: 0 });
}
