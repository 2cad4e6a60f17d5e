/** Large enough for a figure's smallest text, of 7 pt, to read well on a screen. */
export const PIXELS_PER_POINT = 1.6;
/** In a window wider than the widest layout, the figure grows instead, up to this. */
export const MOST_PIXELS_PER_POINT = 2.1;

const PADDING_PIXELS = 56;
const [NARROWEST_INCHES, WIDEST_INCHES] = [3.5, 8.5];

/** The width to lay a figure out at. It moves in steps, so that resizing does not redraw on every pixel. */
export function inchesFor(pixels: number): number {
  const inches = (pixels - PADDING_PIXELS) / (72 * PIXELS_PER_POINT);
  return Math.min(WIDEST_INCHES, Math.max(NARROWEST_INCHES, Math.floor(4 * inches) / 4));
}
