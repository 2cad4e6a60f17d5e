/** The settings while they are being edited. */

import type { CommandFinder, Model, Provider, Settings } from "../backend/types";

export type Keyed<T> = T & { key: string };

/** A model names its provider by key here, so that it follows the provider through any renaming. */
export interface Draft extends Omit<Settings, "providers" | "models" | "finders"> {
  providers: Keyed<Provider>[];
  models: Keyed<Model>[];
  finders: Keyed<CommandFinder>[];
}

export interface Section {
  draft: Draft;
  onChange: (changes: Partial<Draft>) => void;
}

let lastKey = 0;
export const keyed = <T>(item: T): Keyed<T> => ({ ...item, key: String(++lastKey) });

function unkeyed<T extends object>(item: Keyed<T>): T {
  return Object.fromEntries(Object.entries(item).filter(([name]) => name !== "key")) as T;
}

export function draftOf(settings: Settings): Draft {
  const providers = settings.providers.map(keyed);
  const keyOf = (provider: string): string => providers.find(({ name }) => name === provider)?.key ?? "";
  return {
    ...settings,
    providers,
    finders: settings.finders.map(keyed),
    models: settings.models.map((model) => keyed({ ...model, provider: keyOf(model.provider) })),
  };
}

export function settingsOf(draft: Draft): Settings {
  const nameOf = (provider: string): string => draft.providers.find(({ key }) => key === provider)?.name ?? "";
  return {
    ...draft,
    finders: draft.finders.map(unkeyed<CommandFinder>),
    providers: draft.providers.map(unkeyed<Provider>),
    models: draft.models.map((model) => ({ ...unkeyed<Model>(model), provider: nameOf(model.provider) })),
  };
}

/** Where a number is missing or mistyped. Sent as it is, it would arrive as "not given". */
export function badNumberIn(value: unknown, place: string[] = []): string | undefined {
  if (Number.isNaN(value)) return place.join(" › ");
  if (typeof value !== "object" || value === null) return undefined;
  const labelOf = (key: string, item: unknown): string =>
    Array.isArray(value) ? (item as { name: string }).name : key;
  return Object.entries(value)
    .map(([key, item]) => badNumberIn(item, [...place, labelOf(key, item)]))
    .find(Boolean);
}

export function freeName(wanted: string, taken: { name: string }[]): string {
  let name = wanted;
  for (let number = 2; taken.some((other) => other.name === name); number++) name = `${wanted}-${number}`;
  return name;
}
