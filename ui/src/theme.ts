import { useLayoutEffect, useState, useSyncExternalStore } from "react";
import type { Theme } from "./backend/types";

export type ThemeChoice = Theme | "system";

export interface Theming {
  theme: Theme;
  choice: ThemeChoice;
  choose: (choice: ThemeChoice) => void;
}

const systemIsDark = (): MediaQueryList => matchMedia("(prefers-color-scheme: dark)");

function watchSystem(onChange: () => void): () => void {
  const query = systemIsDark();
  query.addEventListener("change", onChange);
  return () => query.removeEventListener("change", onChange);
}

export function useTheme(): Theming {
  const [choice, setChoice] = useState<ThemeChoice>(() => {
    const stored = localStorage.getItem("theme");
    return stored === "light" || stored === "dark" ? stored : "system";
  });
  const system = useSyncExternalStore<Theme>(watchSystem, () => (systemIsDark().matches ? "dark" : "light"));
  const theme = choice === "system" ? system : choice;
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);
  const choose = (next: ThemeChoice): void => {
    localStorage.setItem("theme", next);
    setChoice(next);
  };
  return { theme, choice, choose };
}
