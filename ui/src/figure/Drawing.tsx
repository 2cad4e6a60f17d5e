import { useLayoutEffect, useRef } from "react";
import type { ReactElement } from "react";

/** The SVG that export writes. Its text is escaped where it is drawn, and the page's policy runs no inline script. */
export function Drawing({ svg }: { svg: string }): ReactElement {
  const holder = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    holder.current?.replaceChildren(new DOMParser().parseFromString(svg, "image/svg+xml").documentElement);
  }, [svg]);
  return <div ref={holder} className="drawing" aria-hidden />;
}
