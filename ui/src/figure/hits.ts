/** Finding a figure's marks by pointer and by arrow key. */

import type { Hit, Rect } from "../backend/types";

const centre = ({ x, y, width, height }: Rect): [number, number] => [x + width / 2, y + height / 2];

/** Among the marks under the point, the smallest, and of equal ones the nearest. */
export function hitAt(hits: Hit[], x: number, y: number): Hit | undefined {
  const cost = ({ area }: Hit): number =>
    Math.round(area.width * area.height) * 1e3 + Math.hypot(centre(area)[0] - x, centre(area)[1] - y);
  return least(
    hits.filter(({ area }) => x >= area.x && x <= area.x + area.width && y >= area.y && y <= area.y + area.height),
    cost,
  );
}

/** Up and down go to the nearest mark that way. Left and right go through all marks in order, so that each can be reached. */
export function hitAfterKey(hits: Hit[], from: Hit | undefined, key: string): Hit | undefined {
  if (key === "End") return hits.at(-1);
  if (!from || key === "Home") return hits[0];
  if (key === "ArrowLeft" || key === "ArrowRight")
    return hits[hits.indexOf(from) + (key === "ArrowLeft" ? -1 : 1)] ?? from;

  const [x, y] = centre(from.area);
  const ahead = ({ area }: Hit): number => (centre(area)[1] - y) * (key === "ArrowUp" ? -1 : 1);
  const cost = (hit: Hit): number => ahead(hit) + 2 * Math.abs(centre(hit.area)[0] - x);
  return (
    least(
      hits.filter((hit) => ahead(hit) > 0.5),
      cost,
    ) ?? from
  );
}

function least(hits: Hit[], cost: (hit: Hit) => number): Hit | undefined {
  return hits.reduce<Hit | undefined>((best, hit) => (best && cost(best) < cost(hit) ? best : hit), undefined);
}
