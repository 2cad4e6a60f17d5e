/** Drives the real window: a display of its own, WebKit's WebDriver, and a home folder that nothing else uses. */

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const PROGRAMS = process.env.PROBE_PROGRAMS ?? resolve(process.env.CARGO_TARGET_DIR ?? "target", "debug");
const ELEMENT = "element-6066-11e4-a52e-4f735466cecf";

export const KEY = { enter: "\uE007", escape: "\uE00C", right: "\uE014", down: "\uE015", end: "\uE010" };

export function probe(...words) {
  return execFileSync(join(PROGRAMS, "probe"), words, { encoding: "utf8", env: {}, stdio: "pipe" });
}

/** Polls until `check` gives something truthy without throwing, and returns that. */
export async function until(check, what = String(check), seconds = 90) {
  let failure;
  for (const deadline = Date.now() + 1000 * seconds; Date.now() < deadline; await sleep(40)) {
    const value = await (async () => check())().catch((error) => void (failure = error));
    if (value) return value;
  }
  throw new Error(`gave up waiting for ${what}`, { cause: failure });
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

export class Desktop {
  static async start() {
    const desktop = new Desktop();
    desktop.home = mkdtempSync(join(tmpdir(), "probe-window-"));
    desktop.display = spawn("Xvfb", ["-displayfd", "1", "-screen", "0", "1600x1000x24", "-nolisten", "tcp"], {
      stdio: ["ignore", "pipe", "ignore"],
    });
    const [number] = await once(desktop.display.stdout, "data");
    desktop.env = {
      PATH: process.env.PATH,
      HOME: desktop.home,
      XDG_CONFIG_HOME: join(desktop.home, ".config"),
      XDG_CACHE_HOME: join(desktop.home, ".cache"),
      XDG_DATA_HOME: join(desktop.home, ".local/share"),
      LANG: "C.UTF-8",
      DISPLAY: `:${String(number).trim()}`,
      TAURI_WEBVIEW_AUTOMATION: "true",
      // There is no graphics card, session bus or accessibility bus here to wait for.
      WEBKIT_DISABLE_COMPOSITING_MODE: "1",
      DBUS_SESSION_BUS_ADDRESS: "disabled:",
      NO_AT_BRIDGE: "1",
      GSETTINGS_BACKEND: "memory",
    };
    desktop.port = await freePort();
    desktop.driver = spawn("WebKitWebDriver", [`--port=${desktop.port}`], {
      env: desktop.env,
      cwd: desktop.home,
      stdio: "ignore",
      detached: true,
    });
    await until(() => desktop.call("GET", "/status"), "WebKitWebDriver");
    return desktop;
  }

  async stop() {
    await this.close();
    process.kill(-this.driver.pid, "SIGKILL");
    await Promise.all([once(this.display, "exit"), this.display.kill()]);
    rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }

  at(name) {
    return join(this.home, name);
  }

  write(name, text) {
    mkdirSync(dirname(this.at(name)), { recursive: true });
    writeFileSync(this.at(name), text);
    return this.at(name);
  }

  /** Commits one file to a repository in the home folder, which is made if need be. */
  commit(repo, day, message, file, text) {
    const [when, who] = [`${day}T12:00:00Z`, ["-c", "user.name=Test", "-c", "user.email=test@example.org"]];
    const env = { PATH: process.env.PATH, HOME: this.home, GIT_AUTHOR_DATE: when, GIT_COMMITTER_DATE: when };
    this.write(`${repo}/${file}`, text);
    for (const words of [["init"], ["add", file], ["commit", "-m", message]]) {
      execFileSync("git", ["-C", this.at(repo), ...who, ...words], { env, stdio: "pipe" });
    }
  }

  /** Runs `probe` as this desktop's user, so that the window knows of the clones that it attaches. */
  probe(...words) {
    return execFileSync(join(PROGRAMS, "probe"), words, {
      encoding: "utf8",
      env: this.env,
      cwd: this.home,
      stdio: "pipe",
    });
  }

  async call(method, path, body) {
    const response = await fetch(`http://127.0.0.1:${this.port}${path}`, {
      method,
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(60_000),
    });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`${path}: ${value.error} ${value.message}`);
    return value;
  }

  async launch(...args) {
    await this.close();
    // Given no arguments, the driver would pass one of its own.
    const options = { binary: join(PROGRAMS, "probe-workbench"), args: [...args, ...(args.length ? [] : ["--"])] };
    const { sessionId } = await this.call("POST", "/session", {
      capabilities: { alwaysMatch: { "webkitgtk:browserOptions": options } },
    });
    this.session = `/session/${sessionId}`;
    await this.find("main");
  }

  async close() {
    if (this.session) await this.call("DELETE", this.session).catch(() => {});
    this.session = undefined;
  }

  /** Runs a function in the page, and waits for it if it is async. */
  run(script, ...args) {
    return this.call("POST", `${this.session}/execute/sync`, { script: `return (${script})(...arguments)`, args });
  }

  /** The first element that matches `selector` and holds `text`. */
  find(selector, text = "") {
    const first = (selector, text) =>
      [...document.querySelectorAll(selector)].find((element) => element.textContent.includes(text));
    return until(() => this.run(first, selector, text), `${selector} with "${text}"`);
  }

  texts(selector) {
    return this.run(
      (selector) => [...document.querySelectorAll(selector)].map((element) => element.textContent.trim()),
      selector,
    );
  }

  async text(selector, holding) {
    return this.run((element) => element.textContent, await this.find(selector, holding));
  }

  /** The page may move between the aim and the click. A click that misses is swallowed, and made again. */
  async click(selector, text) {
    const aim = (element) => {
      element.scrollIntoView({ block: "nearest" });
      window.aimed?.abort();
      [window.aimed, window.hit] = [new AbortController(), false];
      const check = (event) => {
        window.hit ||= element.contains(event.target);
        if (window.hit) return;
        event.stopPropagation();
        event.preventDefault();
      };
      window.addEventListener("click", check, { capture: true, once: true, signal: window.aimed.signal });
      const box = element.getBoundingClientRect();
      return element.disabled ? null : [box.x + box.width / 2, box.y + box.height / 2];
    };
    await until(async () => {
      const [x, y] = await this.run(aim, await this.find(selector, text));
      await this.point(x, y, true);
      return until(() => this.run(() => window.hit), "the click", 5);
    }, `a click on ${selector} with "${text}"`);
  }

  async point(x, y, press = false) {
    const clicks = ["pointerDown", "pointerUp"].map((type) => ({ type, button: 0 }));
    const actions = [{ type: "pointerMove", x: Math.round(x), y: Math.round(y) }, ...(press ? clicks : [])];
    await this.call("POST", `${this.session}/actions`, { actions: [{ type: "pointer", id: "mouse", actions }] });
  }

  /** Points at the figure's `nth` piece of text that reads `text`. */
  async pointAtLabel(text, { press = false, nth = 0 } = {}) {
    const centre = (text, nth) => {
      const label = [...document.querySelectorAll(".figure text")].filter((label) => label.textContent.trim() === text)[
        nth
      ];
      label.scrollIntoView({ block: "nearest" });
      const box = label.getBoundingClientRect();
      return [box.x + box.width / 2, box.y + box.height / 2];
    };
    await this.point(...(await until(() => this.run(centre, text, nth), `the label "${text}"`)), press);
  }

  async type(selector, text) {
    await this.call("POST", `${this.session}/element/${(await this.find(selector))[ELEMENT]}/value`, { text });
  }

  /** Replaces the text of the box that has this label. */
  async fill(label, text) {
    const select = (label) => {
      const labels = [...(document.querySelector("dialog[open]") ?? document).querySelectorAll("label")];
      const box = labels.find(({ textContent }) => textContent === label).control;
      box.focus();
      box.select();
      return document.activeElement === box;
    };
    await until(() => this.run(select, label), `the box "${label}"`);
    await this.call("POST", `${this.session}/element/${(await this.find("input:focus"))[ELEMENT]}/value`, { text });
  }

  async press(...keys) {
    const actions = keys.flatMap((value) => ["keyDown", "keyUp"].map((type) => ({ type, value })));
    await this.call("POST", `${this.session}/actions`, { actions: [{ type: "key", id: "keyboard", actions }] });
  }

  async choose(selector, value) {
    const choose = (select, value) => {
      select.value = value;
      select.dispatchEvent(new Event("change", { bubbles: true }));
    };
    await this.run(choose, await this.find(selector), value);
  }

  settled() {
    return until(
      () => this.run(() => document.querySelector(".screen") && !document.querySelector("[aria-busy=true]")),
      "the view",
    );
  }

  async show(label) {
    await this.click("nav button", label);
    await this.find("nav [aria-current]", label);
    await this.settled();
  }

  xdotool(...words) {
    return execFileSync("xdotool", words, { env: this.env, encoding: "utf8", stdio: "pipe" }).trim();
  }

  /** Types a path into the system's file dialog, which WebDriver cannot reach. */
  async answerDialog(title, path) {
    const find = () => this.xdotool("search", "--onlyvisible", "--name", `^${title}$`).split("\n")[0];
    const dialog = await until(find, `the dialog "${title}"`);
    const isClosed = async () => (await (async () => find())().catch(() => undefined)) === undefined;
    await until(async () => {
      if (await isClosed()) return true;
      this.xdotool(
        "windowfocus",
        "--sync",
        dialog,
        "sleep",
        "0.5",
        "key",
        "ctrl+l",
        "ctrl+a",
        "type",
        "--delay",
        "15",
        path,
      );
      this.xdotool("sleep", "0.6", "key", "Return");
      return until(isClosed, "", 4).catch(() => false);
    }, `the dialog "${title}" to close`);
  }
}
