import { useEffect, useEffectEvent, useLayoutEffect, useState } from "react";
import type { RefObject } from "react";

/** Keys are written as "Escape", "]", "Ctrl+o" or "Ctrl+Shift+o". Ctrl stands for Command too. */
export function useShortcuts(actions: Partial<Record<string, () => void>>, { whileHeld = true } = {}): void {
  const handle = useEffectEvent((event: KeyboardEvent) => {
    const hasControl = event.ctrlKey || event.metaKey;
    const isTyping =
      event.target instanceof Element && event.target.matches("input:not([type=checkbox]), select, textarea");
    if (event.defaultPrevented || document.querySelector("dialog[open]") || (isTyping && !hasControl)) return;
    const action = actions[hasControl ? `Ctrl+${event.shiftKey ? "Shift+" : ""}${event.key.toLowerCase()}` : event.key];
    if (action) {
      event.preventDefault();
      if (whileHeld || !event.repeat) action();
    }
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => handle(event);
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);
}

/** The value, once it has stopped changing. */
export function useSettled<T>(value: T, milliseconds: number): T {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), milliseconds);
    return () => clearTimeout(timer);
  }, [value, milliseconds]);
  return settled;
}

export function useWidth(element: RefObject<HTMLElement | null>): number {
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const target = element.current;
    if (!target) return;
    const observer = new ResizeObserver(() => setWidth(target.offsetWidth));
    observer.observe(target);
    setWidth(target.offsetWidth);
    return () => observer.disconnect();
  }, [element]);
  return width;
}
