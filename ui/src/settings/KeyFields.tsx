import { useMutation } from "@tanstack/react-query";
import { useRef } from "react";
import type { ReactElement } from "react";
import { backend } from "../backend";
import { Field, TextField, orNull } from "../components/Form";
import { Failure } from "../components/Notices";

interface KeyPlaces {
  key_env: string | null;
  key_entry: string | null;
}

interface Props {
  places: KeyPlaces;
  /** The keychain entry to use if none is named. */
  usualEntry: string;
  onChange: (changes: Partial<KeyPlaces>) => void;
}

/** A pasted key goes from its box straight to the keychain. No state of the window ever holds it. */
export function KeyFields({ places, usualEntry, onChange }: Props): ReactElement {
  const box = useRef<HTMLInputElement>(null);
  const storing = useMutation({
    mutationFn: async (entry: string) => {
      const key = box.current?.value ?? "";
      if (box.current) box.current.value = "";
      await backend.storeKey(entry, key);
    },
    onSuccess: (_, entry) => onChange({ key_entry: entry }),
  });
  const store = (): void => storing.mutate(places.key_entry ?? usualEntry);
  return (
    <>
      <TextField
        label="Key variable"
        placeholder="None"
        hint="The name of an environment variable. If that is set, it goes before the keychain."
        value={places.key_env ?? ""}
        onChange={(text) => onChange({ key_env: orNull(text.trim()) })}
      />
      <TextField
        label="Keychain entry"
        placeholder="None"
        value={places.key_entry ?? ""}
        onChange={(text) => onChange({ key_entry: orNull(text) })}
      />
      <Field
        label="Paste a key"
        hint={
          storing.isSuccess
            ? `The keychain now has it, as ${storing.variables}.`
            : "It goes to the system's keychain, and into no file."
        }
      >
        {(id) => (
          <>
            <input
              ref={box}
              id={id}
              type="password"
              autoComplete="off"
              onKeyDown={({ key }) => key === "Enter" && store()}
            />
            <button disabled={storing.isPending} onClick={store}>
              Store in the keychain
            </button>
          </>
        )}
      </Field>
      {storing.isError && <Failure error={storing.error} />}
    </>
  );
}
