import { ChevronDown } from "lucide-react";
import { Popover } from "radix-ui";
import { useState } from "react";
import type { ReactElement } from "react";
import type { Filter } from "../backend/types";
import { Checkbox } from "../components/Checkbox";

export const NO_FILTER: Filter = { repos: [], languages: [], configs: [], severities: [] };

const DIMENSIONS = [
  ["repos", "Repos"],
  ["languages", "Language"],
  ["configs", "Configs"],
  ["severities", "Severity"],
] as const;
const MOST_WITHOUT_SEARCH = 12;

export function isFiltered(filter: Filter): boolean {
  return DIMENSIONS.some(([dimension]) => filter[dimension].length > 0);
}

interface Props {
  choices: Filter;
  filter: Filter;
  onChange: (filter: Filter) => void;
}

export function FilterBar({ choices, filter, onChange }: Props): ReactElement {
  return (
    <div className="filters" role="group" aria-label="Filters">
      {DIMENSIONS.filter(([dimension]) => choices[dimension].length > 0).map(([dimension, label]) => (
        <FilterMenu
          key={dimension}
          label={label}
          values={choices[dimension]}
          chosen={filter[dimension]}
          onChange={(chosen) => onChange({ ...filter, [dimension]: chosen })}
        />
      ))}
      {isFiltered(filter) && (
        <button className="link" onClick={() => onChange(NO_FILTER)}>
          Reset
        </button>
      )}
    </div>
  );
}

interface MenuProps {
  label: string;
  values: string[];
  /** None stands for all. */
  chosen: string[];
  onChange: (chosen: string[]) => void;
}

export function FilterMenu({ label, values, chosen, onChange }: MenuProps): ReactElement {
  const [search, setSearch] = useState("");
  const listed = values.filter((value) => value.toLowerCase().includes(search.toLowerCase()));
  const summary =
    chosen.length === 0 ? "all" : chosen.length === 1 ? chosen[0] : `${chosen.length} of ${values.length}`;
  return (
    <Popover.Root onOpenChange={() => setSearch("")}>
      <Popover.Trigger className={chosen.length > 0 ? "filter active" : "filter"}>
        <span className="muted">{label}</span> <span className="value">{summary}</span>
        <ChevronDown />
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content className="popup filter-menu" align="start" sideOffset={4} aria-label={label}>
          {values.length > MOST_WITHOUT_SEARCH && (
            <input
              type="search"
              placeholder="Find"
              aria-label="Find"
              value={search}
              onChange={(event) => setSearch(event.target.value)}
            />
          )}
          <div className="choices">
            {listed.map((value) => (
              <Checkbox
                key={value}
                checked={chosen.includes(value)}
                onChange={(on) => onChange(values.filter((other) => (other === value ? on : chosen.includes(other))))}
              >
                {value}
              </Checkbox>
            ))}
          </div>
          <div className="row">
            <button className="link" disabled={chosen.length === 0} onClick={() => onChange([])}>
              All
            </button>
            <button
              className="link"
              disabled={chosen.length === 0}
              onClick={() => onChange(values.filter((value) => !chosen.includes(value)))}
            >
              All but these
            </button>
          </div>
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
