export const grouped = (count: number): string => count.toLocaleString("en-US");

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export const fileName = (path: string): string => path.split(/[\\/]/).pop() ?? path;

/** A save dialog returns the name as it was typed, which may lack its ending. */
export function withEnding(path: string, endings: readonly string[], fallback: string): string {
  return endings.some((ending) => path.toLowerCase().endsWith(`.${ending}`)) ? path : `${path}.${fallback}`;
}
