/** Where agents and command finders run. */

import { Plus } from "lucide-react";
import type { ReactElement } from "react";
import type { Settings } from "../backend/types";
import { NumberField, TextField, orNull } from "../components/Form";
import { freeName, keyed } from "./draft";
import type { Section } from "./draft";
import { ItemList } from "./ItemList";

export function SandboxSettings({ draft: { sandbox, agents_at_once }, onChange }: Section): ReactElement {
  const change = (changes: Partial<Settings["sandbox"]>): void => onChange({ sandbox: { ...sandbox, ...changes } });
  return (
    <div className="form">
      <TextField
        label="Engine"
        placeholder="DOCKER_HOST, CONTAINER_HOST, or else the usual sockets of Docker and Podman"
        hint="A unix://, tcp://, https://, ssh:// or npipe:// address, or none to turn containers off."
        value={sandbox.engine ?? ""}
        onChange={(text) => change({ engine: orNull(text.trim()) })}
      />
      <NumberField
        label="Agents at once"
        hint="Passes or judges, each perhaps in a container"
        isWhole
        value={agents_at_once}
        onChange={(value) => onChange({ agents_at_once: value ?? NaN })}
      />
      <h3>Limits of each container</h3>
      <NumberField
        label="Memory, MB"
        isWhole
        value={sandbox.memory_mb}
        onChange={(value) => change({ memory_mb: value ?? NaN })}
      />
      <NumberField
        label="Processes"
        hint="Threads count too"
        isWhole
        value={sandbox.processes}
        onChange={(value) => change({ processes: value ?? NaN })}
      />
      <NumberField label="CPUs" placeholder="No limit" value={sandbox.cpus} onChange={(cpus) => change({ cpus })} />
    </div>
  );
}

export function Finders({ draft, onChange }: Section): ReactElement {
  return (
    <ItemList
      label="Finders"
      items={draft.finders}
      onChange={(finders) => onChange({ finders })}
      whenEmpty="A command that prints findings or SARIF can audit a repository, inside that repository's environment."
      adder={(add) => (
        <button onClick={() => add(keyed({ name: freeName("finder", draft.finders), command: "" }))}>
          <Plus /> Add a finder
        </button>
      )}
    >
      {({ name, command }, change, remove) => (
        <>
          <TextField label="Name" value={name} onChange={(text) => change({ name: text })} />
          <TextField
            label="Command"
            placeholder="ruff check --no-cache --output-format sarif ."
            hint="sh runs it in the tree's folder, with the pass's prompt on its standard input."
            value={command}
            onChange={(text) => change({ command: text })}
          />
          <div className="row">
            <button onClick={remove}>Remove this finder</button>
          </div>
        </>
      )}
    </ItemList>
  );
}
