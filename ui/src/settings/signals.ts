import type { Signals } from "../backend/types";

/** Each signal of the filter, with its label and what it measures. */
export const SIGNALS: [keyof Signals, string, string][] = [
  ["line_overlap", "Line overlap", "Jaccard index of the line ranges, in one file"],
  ["full_text", "Full text", "Cosine of title, description and snippet"],
  ["description", "Description", "Cosine of title and description"],
  ["snippet_tokens", "Snippet tokens", "Weighted Jaccard index of the snippets' words"],
  ["identifiers", "Identifiers", "The same, of the longer words in description and snippet"],
  ["calls", "Calls", "The same, of the names that the snippets call"],
];
