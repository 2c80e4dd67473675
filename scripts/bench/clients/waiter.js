// One visitor who waits by one transport, and comes back after a drop as the client module does.

import { setTimeout as sleep } from "node:timers/promises";
import { retryDelayMs } from "../../../public/shared/backoff.js";
import { TRANSPORTS, poll } from "./connections.js";

export class Waiter {
  /** When the visitor last got an answer after a drop, and when they heard of their admission. */
  backAt = Infinity;
  admittedAt = Infinity;
  #stopped = new AbortController();

  /**
   * @param {import("./connections.js").Kind} kind
   * @param {import("./connections.js").Visitor} visitor
   */
  constructor(kind, visitor) {
    this.visitor = visitor;
    this.#wait(TRANSPORTS[kind]);
  }

  stop() {
    this.#stopped.abort();
  }

  /** @param {import("./connections.js").Transport} transport */
  async #wait(transport) {
    const { signal } = this.#stopped;
    const isWaiting = () => !signal.aborted && this.visitor.standing.status === "QUEUED";
    const heard = () => {
      if (this.visitor.standing.status === "ADMITTED") this.admittedAt = performance.now();
    };
    while (isWaiting()) {
      await transport(this.visitor, heard, signal).catch(() => {});
      const droppedAt = performance.now();
      while (isWaiting()) {
        await sleep(retryDelayMs(performance.now() - droppedAt));
        if (!(await poll(this.visitor, "", signal).catch(() => false))) continue;
        this.backAt = performance.now();
        heard();
        break;
      }
    }
  }
}
