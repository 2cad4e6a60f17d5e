/** Calls that can take long. Each runs under a number, by which it is watched and cancelled. */

import { hashKey, keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import type { QueryKey, UseMutationResult, UseQueryResult } from "@tanstack/react-query";
import { useRef } from "react";
import { backend } from ".";
import { capitalised } from "../text";
import { inWindowWords } from "../wording";

// Starting from the clock keeps a reloaded page from reusing the number of a cancelled job.
let lastJob = Date.now();
const runningJobs = new Map<string, number>();

export const newJob = (): number => ++lastJob;

export interface Watched {
  /** The number of the job that is running, if one is. */
  job: () => number | undefined;
}

/** A query that nobody waits for any more cancels its job. */
export function useJobQuery<T>(
  queryKey: QueryKey,
  work: (job: number) => Promise<T>,
  enabled = true,
): { query: UseQueryResult<T> } & Watched {
  const name = hashKey(queryKey);
  const query = useQuery({
    queryKey,
    enabled,
    placeholderData: keepPreviousData,
    queryFn: async ({ signal }) => {
      const job = newJob();
      runningJobs.set(name, job);
      signal.addEventListener("abort", () => void backend.cancel(job));
      try {
        return await work(job);
      } finally {
        if (runningJobs.get(name) === job) runningJobs.delete(name);
      }
    },
  });
  return { query, job: () => runningJobs.get(name) };
}

export function useJob<T, Input = void>(
  work: (job: number, input: Input) => Promise<T>,
): { task: UseMutationResult<T, Error, Input> } & Watched {
  const current = useRef<number>(undefined);
  const task = useMutation({ mutationFn: (input: Input) => work((current.current = newJob()), input) });
  return { task, job: () => current.current };
}

export function messageOf(error: unknown): string {
  return capitalised(inWindowWords(error instanceof Error ? error.message : String(error)));
}

export function isCancellation(error: unknown): boolean {
  return /(^|: )cancelled$/i.test(messageOf(error));
}
