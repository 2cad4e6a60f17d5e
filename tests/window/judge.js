/** A model on the loopback interface. Unless it is given another script, it is a judge of duplicates. */

import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/** Takes two reports for duplicates if they carry the same [tag]. */
function byTags(messages) {
  const tags = new Set(JSON.stringify(messages.at(-1).content).match(/\[[a-z]+\]/g));
  const ruling = { reasoning: `The reports name ${[...tags].join(" and ")}.`, is_duplicate: tags.size === 1 };
  return { content: JSON.stringify(ruling) };
}

export class Judge {
  /** How many requests have come. */
  asked = 0;
  /** Statuses with which to turn the next requests away. */
  faults = [];
  #allowance = Infinity;
  #waiting = [];

  static async start(script = byTags) {
    const judge = new Judge();
    judge.script = script;
    judge.server = createServer((request, response) => void judge.#serve(request, response)).listen(0, "127.0.0.1");
    await once(judge.server, "listening");
    judge.url = `http://127.0.0.1:${judge.server.address().port}/v1`;
    return judge;
  }

  /** Answers so many more requests, and keeps the later ones waiting. */
  allow(count) {
    this.#allowance = count;
    this.#flush();
  }

  get waiting() {
    return this.#waiting.length;
  }

  stop() {
    this.server.close().closeAllConnections();
  }

  #flush() {
    for (; this.#allowance > 0 && this.#waiting.length > 0; this.#allowance--) this.#waiting.shift()();
  }

  async #serve(request, response) {
    const { messages } = await json(request);
    const reply = (status, body) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    this.asked++;
    if (this.faults.length > 0) return reply(this.faults.shift(), { error: { message: "The model is loading" } });

    const message = { role: "assistant", ...this.script(messages) };
    const usage = { prompt_tokens: 1000, completion_tokens: 100, total_tokens: 1100 };
    this.#waiting.push(() => reply(200, { choices: [{ index: 0, message, finish_reason: "stop" }], usage }));
    this.#flush();
  }
}
