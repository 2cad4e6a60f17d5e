/** Reading the cells of a study's row. */

import type { JsonValue } from "./backend/types";

export type Row = Partial<Record<string, JsonValue>>;

export const textOf = (row: Row, column: string): string | null =>
  typeof row[column] === "string" ? row[column] : null;

export const numberOf = (row: Row, column: string): number | null =>
  typeof row[column] === "number" ? row[column] : null;
