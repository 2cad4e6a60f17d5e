import type { ReactElement } from "react";
import type { Protocol, Provider, SchemaMode } from "../backend/types";
import { Checkbox } from "../components/Checkbox";
import { NumberField, SelectField, TextField } from "../components/Form";
import { freeName, keyed } from "./draft";
import type { Section } from "./draft";
import { ItemList } from "./ItemList";
import { KeyFields } from "./KeyFields";

const PROTOCOLS: [Protocol, string][] = [
  ["openai-responses", "OpenAI Responses"],
  ["openai-chat", "OpenAI-compatible Chat"],
  ["anthropic", "Anthropic"],
  ["gemini", "Gemini"],
];

const SCHEMA_MODES: [SchemaMode, string][] = [
  ["json-schema", "The server enforces the schema"],
  ["json-object", "The server enforces JSON"],
  ["prompt", "The server enforces nothing"],
];

const BY_HAND: Provider = {
  name: "provider",
  protocol: "openai-chat",
  base_url: "",
  key_env: null,
  key_entry: null,
  concurrency: 8,
  timeout_seconds: 600,
  schema_mode: "json-schema",
  legacy_max_tokens: false,
};

export function Providers({ draft, onChange, presets }: Section & { presets: Provider[] }): ReactElement {
  const offered = [...presets, BY_HAND];
  return (
    <ItemList
      label="Providers"
      items={draft.providers}
      onChange={(providers) => onChange({ providers })}
      whenEmpty="A provider is a server that answers requests. Add one here, and then a model of it."
      adder={(add) => (
        <select
          aria-label="Add a provider"
          value=""
          onChange={({ target }) => {
            const preset = offered.find(({ name }) => name === target.value);
            if (preset) add(keyed({ ...preset, name: freeName(preset.name, draft.providers) }));
          }}
        >
          <option value="">Add a provider…</option>
          {offered.map((preset) => (
            <option key={preset.name} value={preset.name}>
              {preset === BY_HAND ? "Another, by hand" : preset.name}
            </option>
          ))}
        </select>
      )}
    >
      {(provider, change, remove) => {
        const users = draft.models.filter((model) => model.provider === provider.key).map(({ name }) => name);
        return (
          <>
            <TextField label="Name" value={provider.name} onChange={(name) => change({ name })} />
            <SelectField
              label="Protocol"
              value={provider.protocol}
              choices={PROTOCOLS}
              onChange={(protocol) => change({ protocol })}
            />
            <TextField
              label="Base URL"
              placeholder="Up to and including /v1 or /v1beta"
              value={provider.base_url}
              onChange={(url) => change({ base_url: url.trim() })}
            />
            <KeyFields places={provider} usualEntry={provider.name} onChange={change} />
            <NumberField
              label="Concurrency"
              hint="The most requests under way at once"
              isWhole
              value={provider.concurrency}
              onChange={(value) => change({ concurrency: value ?? NaN })}
            />
            <NumberField
              label="Timeout"
              hint="Seconds for one attempt"
              isWhole
              value={provider.timeout_seconds}
              onChange={(value) => change({ timeout_seconds: value ?? NaN })}
            />
            <SelectField
              label="Answers' form"
              value={provider.schema_mode}
              choices={SCHEMA_MODES}
              onChange={(mode) => change({ schema_mode: mode })}
            />
            {provider.protocol === "openai-chat" && (
              <Checkbox checked={provider.legacy_max_tokens} onChange={(on) => change({ legacy_max_tokens: on })}>
                Send the output cap as max_tokens, for a server that ignores max_completion_tokens
              </Checkbox>
            )}
            <div className="row">
              <button disabled={users.length > 0} onClick={remove}>
                Remove this provider
              </button>
              {users.length > 0 && <span className="hint">Models use it: {users.join(", ")}</span>}
            </div>
          </>
        );
      }}
    </ItemList>
  );
}
