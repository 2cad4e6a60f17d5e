import { Plus } from "lucide-react";
import type { ReactElement } from "react";
import type { Model, Prices } from "../backend/types";
import { Checkbox } from "../components/Checkbox";
import { NumberField, SelectField, TextField, orNull } from "../components/Form";
import { freeName, keyed } from "./draft";
import type { Section } from "./draft";
import { ItemList } from "./ItemList";

/** Each price with its label, and for one that may be left out, what holds then. */
const PRICES: [keyof Prices, string, string?][] = [
  ["input", "Input"],
  ["output", "Output"],
  ["cache_read", "Cache read", "Optional"],
  ["cache_write", "Cache write", "Optional"],
  ["cache_write_hour", "Cache write, 1 h", "Optional"],
  ["batch_factor", "Batch factor", "0.5"],
];

const UNFILLED: Prices = {
  input: NaN,
  output: NaN,
  cache_read: null,
  cache_write: null,
  cache_write_hour: null,
  batch_factor: null,
};

export function Models({ draft, onChange }: Section): ReactElement {
  const blank = (): Model => ({
    name: freeName("judge", draft.models),
    provider: draft.providers[0]?.key ?? "",
    id: "",
    effort: null,
    max_output_tokens: 16_000,
    prices: null,
  });
  return (
    <ItemList
      label="Models"
      items={draft.models}
      onChange={(models) => onChange({ models })}
      whenEmpty="The stages offer the models that are listed here. One without a provider is asked through batch files."
      adder={(add) => (
        <button onClick={() => add(keyed(blank()))}>
          <Plus /> Add a model
        </button>
      )}
    >
      {({ prices, ...model }, change, remove) => (
        <>
          <TextField label="Name" value={model.name} onChange={(name) => change({ name })} />
          <SelectField
            label="Provider"
            value={model.provider}
            choices={[...draft.providers.map(({ key, name }) => [key, name] as const), ["", "None: batch files only"]]}
            onChange={(provider) => change({ provider })}
          />
          <TextField
            label="Model id"
            placeholder="The provider's name for the model"
            value={model.id}
            onChange={(id) => change({ id: id.trim() })}
          />
          <TextField
            label="Effort"
            placeholder="None, or the provider's word, such as low, medium or high"
            value={model.effort ?? ""}
            onChange={(text) => change({ effort: orNull(text.trim()) })}
          />
          <NumberField
            label="Output cap"
            hint="Tokens in one reply, reasoning included"
            isWhole
            value={model.max_output_tokens}
            onChange={(value) => change({ max_output_tokens: value ?? NaN })}
          />
          <Checkbox checked={prices !== null} onChange={(on) => change({ prices: on ? UNFILLED : null })}>
            Prices, in USD per million tokens. Without them there is no cost and no budget
          </Checkbox>
          {prices &&
            PRICES.map(([name, label, placeholder]) => (
              <NumberField
                key={name}
                {...{ label, placeholder }}
                hint={name === "batch_factor" && "The share of the price that a batch costs"}
                value={prices[name]}
                onChange={(value) => change({ prices: { ...prices, [name]: value ?? (placeholder ? null : NaN) } })}
              />
            ))}
          <div className="row">
            <button onClick={remove}>Remove this model</button>
          </div>
        </>
      )}
    </ItemList>
  );
}
