export const grouped = (count: number): string => count.toLocaleString("en-US");

/** A sentence may begin with a repository's name or a path, which has to stay as it is. */
export const capitalised = (text: string): string =>
  /^\S*\//.test(text) ? text : text.charAt(0).toUpperCase() + text.slice(1);

export const fileName = (path: string): string => path.split(/[\\/]/).pop() ?? path;

export const shortCommit = (revision: string): string => revision.replace(/^([\da-f]{10})[\da-f]+$/, "$1");

/** A save dialog returns the name as it was typed, which may lack its ending. */
export function withEnding(path: string, endings: readonly string[], fallback: string): string {
  return endings.some((ending) => path.toLowerCase().endsWith(`.${ending}`)) ? path : `${path}.${fallback}`;
}

export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${grouped(count)} ${count === 1 ? one : many}`;

/** One request can cost far less than a cent, and must not read as free. */
export function money(usd: number): string {
  const digits = usd > 0 && usd < 0.01 ? { maximumSignificantDigits: 2 } : {};
  return usd.toLocaleString("en-US", { style: "currency", currency: "USD", ...digits });
}

/** Replies without a price make a sum a lower bound, or no sum at all. */
export function spent(usd: number, unpriced: number): string {
  if (unpriced === 0) return money(usd);
  return usd === 0 ? "unknown cost" : `at least ${money(usd)}`;
}
