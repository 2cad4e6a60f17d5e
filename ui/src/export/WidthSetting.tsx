import { useState } from "react";
import type { ReactElement } from "react";
import type { Venue } from "../backend/types";
import { useSettled } from "../hooks";
import { Setting } from "./ExportForm";

const CUSTOM = "custom";

/** The control for a figure's width, and that width with its unit. An author's venue is remembered. */
export function useWidthSetting(venues: Venue[]): [ReactElement, string] {
  const [name, setName] = useState(() => localStorage.getItem("venue") ?? venues[0]?.name ?? CUSTOM);
  const [custom, setCustom] = useState(() => localStorage.getItem("width") ?? "4in");
  const settled = useSettled(custom, 300);
  const venue = venues.find((known) => known.name === name);
  const remember = (key: string, set: (value: string) => void, value: string): void => {
    localStorage.setItem(key, value);
    set(value);
  };

  const control = (
    <Setting name="Width">
      <select
        aria-label="Venue"
        value={venue?.name ?? CUSTOM}
        onChange={(event) => remember("venue", setName, event.target.value)}
      >
        {venues.map((known) => (
          <option key={known.name} value={known.name}>
            {known.title} ({known.inches} in)
          </option>
        ))}
        <option value={CUSTOM}>Custom</option>
      </select>
      {!venue && (
        <input
          aria-label="Custom width"
          placeholder="3.25in, 8.2cm or 241pt"
          value={custom}
          onChange={(event) => remember("width", setCustom, event.target.value)}
        />
      )}
    </Setting>
  );
  return [control, venue ? `${venue.inches}in` : settled];
}
