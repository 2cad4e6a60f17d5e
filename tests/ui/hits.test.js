import { expect, test } from "vitest";
import { hitAfterKey, hitAt } from "../../ui/src/figure/hits";

const hit = (x, y, width, height) => ({ area: { x, y, width, height } });

test("the pointer takes a mark over its row, and the nearer of two that overlap", () => {
  const [row, left, right] = [hit(0, 0, 100, 10), hit(10, 2, 6, 6), hit(13, 2, 6, 6)];
  const hits = [left, right, row];
  expect([hitAt(hits, 50, 5), hitAt(hits, 14, 5), hitAt(hits, 15.5, 5)]).toEqual([row, left, right]);
  expect(hitAt(hits, 50, 11)).toBeUndefined();
});

test("the arrow keys walk a grid and stop at its edges", () => {
  const cells = [hit(0, 0, 9, 9), hit(10, 0, 9, 9), hit(0, 10, 9, 9), hit(10, 10, 9, 9)];
  const walk = (...keys) => cells.indexOf(keys.reduce((from, key) => hitAfterKey(cells, from, key), undefined));
  expect(walk("ArrowDown")).toBe(0);
  expect(walk("Home", "ArrowRight", "ArrowDown")).toBe(3);
  expect(walk("End", "ArrowDown", "ArrowRight", "ArrowLeft", "ArrowUp")).toBe(0);
});
