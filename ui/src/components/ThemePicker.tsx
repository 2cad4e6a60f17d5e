import { Monitor, Moon, Sun } from "lucide-react";
import type { ReactElement } from "react";
import type { Theming } from "../theme";
import { Segmented } from "./Segmented";

const CHOICES = [
  ["light", <Sun role="img" aria-label="Light" />],
  ["dark", <Moon role="img" aria-label="Dark" />],
  ["system", <Monitor role="img" aria-label="As the system" />],
] as const;

export function ThemePicker({ theming }: { theming: Theming }): ReactElement {
  return <Segmented label="Theme" value={theming.choice} choices={CHOICES} onChange={theming.choose} />;
}
