import { useEffect, useRef, useState } from "react";
import type { CSSProperties, KeyboardEvent, MouseEvent, ReactElement } from "react";
import type { Figure, Hit, Tip } from "../backend/types";
import { Drawing } from "./Drawing";
import { hitAfterKey, hitAt } from "./hits";
import { MOST_PIXELS_PER_POINT } from "./scale";

const MOVING_KEYS = ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown", "Home", "End"];

interface Props {
  figure: Figure;
  description: string;
  selected: Tip | undefined;
  onSelect: (tip: Tip) => void;
}

export function InteractiveFigure({ figure, description, selected, onSelect }: Props): ReactElement {
  // An index outlives the redraw that follows when the inspector takes some of the width.
  const [pointed, setPointed] = useState<{ index: number; at?: [number, number] }>();
  const active = pointed && figure.hits[pointed.index];
  const ring = useRef<HTMLDivElement>(null);
  const [anchor, setAnchor] = useState<[number, number]>();
  useEffect(() => {
    if (pointed && !pointed.at) ring.current?.scrollIntoView({ block: "nearest" });
    const box = ring.current?.getBoundingClientRect();
    setAnchor(pointed?.at ?? (box && [box.left + box.width / 2, box.bottom]));
  }, [pointed, figure]);

  const under = (event: MouseEvent): Hit | undefined => {
    const box = event.currentTarget.getBoundingClientRect();
    const scale = figure.width / box.width;
    return hitAt(figure.hits, (event.clientX - box.left) * scale, (event.clientY - box.top) * scale);
  };
  const point = (hit: Hit | undefined, at?: [number, number]): void =>
    setPointed(hit && { index: figure.hits.indexOf(hit), at });
  const open = (hit: Hit | undefined): void => {
    if (hit?.tip.selection) onSelect(hit.tip);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (MOVING_KEYS.includes(event.key)) point(hitAfterKey(figure.hits, active, event.key));
    else if (event.key === "Enter" || event.key === " ") open(active);
    else return;
    event.preventDefault();
  };
  const placed = ({ area }: Hit): CSSProperties => ({
    left: `${(100 * area.x) / figure.width}%`,
    top: `${(100 * area.y) / figure.height}%`,
    width: `${(100 * area.width) / figure.width}%`,
    height: `${(100 * area.height) / figure.height}%`,
  });
  const wanted = selected && JSON.stringify([selected.title, selected.selection]);
  const chosen =
    selected &&
    figure.hits.find(
      ({ tip }) => tip.title === selected.title && JSON.stringify([tip.title, tip.selection]) === wanted,
    );

  return (
    <div
      className="figure"
      style={{ width: figure.width * MOST_PIXELS_PER_POINT, cursor: active?.tip.selection ? "pointer" : undefined }}
      role="application"
      aria-roledescription="figure"
      aria-label={`${description} The arrow keys move between its marks, and Enter lists their records.`}
      tabIndex={0}
      onMouseMove={(event) => point(under(event), [event.clientX, event.clientY])}
      onMouseLeave={() => point(undefined)}
      onBlur={() => point(undefined)}
      onClick={(event) => {
        open(under(event));
        point(undefined);
      }}
      onKeyDown={onKeyDown}
    >
      <Drawing svg={figure.svg} />
      {chosen && <div className="ring chosen" style={placed(chosen)} />}
      {active && <div ref={ring} className="ring" style={placed(active)} />}
      <div aria-live="polite">{active && anchor && <Tooltip tip={active.tip} at={anchor} />}</div>
    </div>
  );
}

/** Opens away from whichever edges of the window are nearer. */
function Tooltip({ tip, at: [x, y] }: { tip: Tip; at: [number, number] }): ReactElement {
  const across = x > innerWidth - 360 ? { right: innerWidth - x + 14 } : { left: x + 14 };
  const down = y > innerHeight - 220 ? { bottom: innerHeight - y + 20 } : { top: y + 14 };
  return (
    <div className="tooltip" role="tooltip" style={{ ...across, ...down }}>
      <TipText tip={tip} />
    </div>
  );
}

export function TipText({ tip }: { tip: Tip }): ReactElement {
  return (
    <div className="tip">
      <strong>{tip.title}</strong>
      {tip.lines.map((line, index) => (
        <p key={index}>{line}</p>
      ))}
    </div>
  );
}
