/** What is left of the user's choices once the study has changed under them. */

import { useEffect, useEffectEvent, useRef } from "react";
import { backend } from "../backend";
import { messageOf } from "../backend/jobs";
import type { Filter, Request, Tip, ViewInfo } from "../backend/types";
import type { Picked } from "../records/DetailPane";

export function survivingFilter(filter: Filter, choices: Filter): Filter {
  const kept = (dimension: keyof Filter): string[] =>
    filter[dimension].filter((value) => choices[dimension].includes(value));
  return {
    repos: kept("repos"),
    languages: kept("languages"),
    configs: kept("configs"),
    severities: kept("severities"),
  };
}

export function survivingOptions(
  options: Request["options"],
  views: ViewInfo[],
  configs: string[],
): Request["options"] {
  const namesConfig = (name: string): boolean =>
    views.some((view) => view.options.some((spec) => spec.name === name && spec.kind.type === "config"));
  return Object.fromEntries(
    Object.entries(options).filter(([name, value]) => !namesConfig(name) || configs.includes(value)),
  );
}

/** The same mark in a redrawn figure, with its new numbers. Several marks can stand for the same records. */
export function survivingTip(tip: Tip, tips: Tip[]): Tip | undefined {
  const wording = (text: string): string => text.replace(/[\d.,]+/g, "");
  const same = tips.filter((other) =>
    tip.selection ? JSON.stringify(other.selection) === JSON.stringify(tip.selection) : other.title === tip.title,
  );
  const titled = same.filter(({ title }) => wording(title) === wording(tip.title));
  return titled.find(({ lines }) => wording(lines.join()) === wording(tip.lines.join())) ?? titled[0] ?? same[0];
}

/** A record is picked by its key, which stands for another record once earlier ones are removed. */
export function useLostRecord(picked: Picked | undefined, digest: string, onLost: () => void): void {
  const known = useRef<{ picked: Picked; id: string }>(undefined);
  const lose = useEffectEvent(onLost);
  useEffect(() => {
    if (!picked) return;
    let isWanted = true;
    const earlier = known.current?.picked === picked ? known.current.id : undefined;
    const settle = (id: string | undefined): void => {
      if (!isWanted) return;
      if (earlier !== undefined && id !== earlier) lose();
      else if (id !== undefined) known.current = { picked, id };
    };
    backend.detail(picked.kind, picked.key, picked.runIds).then(
      ({ record }) => settle(record.summary.id),
      // A study that has changed yet again brings another digest, and another look.
      (error: unknown) => messageOf(error).includes("has changed since") || settle(undefined),
    );
    return () => {
      isWanted = false;
    };
  }, [picked, digest]);
}
