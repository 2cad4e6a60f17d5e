import { useState } from "react";
import type { ReactElement } from "react";
import { backend } from "../backend";
import type { RepoStatus } from "../backend/types";
import { numberOf, textOf } from "../cells";
import type { Row } from "../cells";
import { Checkbox } from "../components/Checkbox";
import { Fields } from "../components/Fields";
import { TextField } from "../components/Form";
import { Modal } from "../components/Modal";
import { capitalised, grouped } from "../text";
import { CONTROL_LABELS } from "../wording";
import type { EnvironmentForm } from "./choices";

interface Props {
  way: string;
  form: EnvironmentForm;
  onChange: (form: EnvironmentForm) => void;
}

export function EnvironmentFields({ way, form, onChange }: Props): ReactElement {
  const bound = (name: Exclude<keyof EnvironmentForm, "allowNetwork">) => ({
    value: form[name],
    onChange: (text: string) => onChange({ ...form, [name]: text }),
  });
  if (way === "model") {
    return (
      <>
        <TextField label="Base image" placeholder="Any that the agent chooses" {...bound("baseImage")} />
        <Checkbox checked={form.allowNetwork} onChange={(allowNetwork) => onChange({ ...form, allowNetwork })}>
          {CONTROL_LABELS.allow_network}: the model's Dockerfile is built unread, and its commands run with network
          access
        </Checkbox>
      </>
    );
  }
  return (
    <>
      {way === "image" ? (
        <TextField label="Image" placeholder="Its name in the container engine" {...bound("image")} />
      ) : (
        <TextField
          label="Dockerfile"
          placeholder="The file, or a folder with it and the files that it needs"
          {...bound("dockerfile")}
          browse={() => backend.chooseAnyFile("The Dockerfile")}
        />
      )}
      <TextField label="Test command" placeholder="None: no test is run" {...bound("testCommand")} />
    </>
  );
}

function testsOf(environment: Row): string {
  if (numberOf(environment, "passed") === null) return textOf(environment, "test_command") ? "Not counted" : "Not run";
  return ["passed", "failed", "skipped"]
    .map((name) => `${grouped(numberOf(environment, name) ?? 0)} ${name}`)
    .join(", ");
}

export function Environments({ repos }: { repos: RepoStatus[] }): ReactElement | null {
  const [opened, setOpened] = useState<string>();
  const shown = repos.find(({ repo }) => repo === opened)?.environment;
  if (!repos.some(({ environment }) => environment)) return null;
  return (
    <section className="ledger">
      <table className="results parts" aria-label="Environments">
        <thead>
          <tr>
            {["Repository", "Digest", "Tests"].map((heading) => (
              <th key={heading}>{heading}</th>
            ))}
            <th aria-label="Actions" />
          </tr>
        </thead>
        <tbody>
          {repos.map(({ repo, environment }) => (
            <tr key={repo}>
              <td>{repo}</td>
              <td>{environment ? <code>{textOf(environment, "digest")?.slice(0, 19)}</code> : "None yet"}</td>
              <td>{environment && testsOf(environment)}</td>
              <td className="numeric">
                {environment && (
                  <button className="link" aria-label={`Log of ${repo}`} onClick={() => setOpened(repo)}>
                    Log…
                  </button>
                )}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {shown && (
        <Modal title={`The environment of ${opened}`} wide onClose={() => setOpened(undefined)}>
          <div className="body turns" tabIndex={0}>
            <Fields
              fields={[
                ["Made from", capitalised(textOf(shown, "origin") ?? "")],
                ["Image", textOf(shown, "image")],
                ["Digest", textOf(shown, "digest")],
                ["Test command", textOf(shown, "test_command")],
                ["Tests", testsOf(shown)],
                ["Exit code", numberOf(shown, "exit_code")?.toString() ?? null],
              ]}
            />
            {["dockerfile", "log"]
              .filter((column) => textOf(shown, column))
              .map((column) => (
                <section key={column}>
                  <h3>{capitalised(column)}</h3>
                  <pre>{textOf(shown, column)}</pre>
                </section>
              ))}
          </div>
        </Modal>
      )}
    </section>
  );
}
