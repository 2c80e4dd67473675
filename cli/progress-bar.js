// Shows how far a long run has got: as a bar in a terminal, and otherwise as a line now and then.

const BAR_WIDTH = 20;
const LINE_EVERY_MS = 5_000;

export class ProgressBar {
  #stream;
  #isTerminal;
  #lineAt = -Infinity;

  /** @param {import("node:tty").WriteStream} stream */
  constructor(stream) {
    this.#stream = stream;
    this.#isTerminal = stream.isTTY;
  }

  /** @param {{done: number, text: string}} progress `done` is from 0 to 1. */
  show({ done, text }) {
    const line = `${String(Math.floor(100 * done)).padStart(3)}% ${text}`;
    if (this.#isTerminal) {
      const bar = "#".repeat(Math.floor(BAR_WIDTH * done)).padEnd(BAR_WIDTH, "-");
      // A line that wrapped could not be drawn over.
      this.#draw(`[${bar}] ${line}`.slice(0, (this.#stream.columns || 80) - 1));
    } else if (performance.now() - this.#lineAt >= LINE_EVERY_MS) {
      this.#lineAt = performance.now();
      this.#stream.write(`${line}\n`);
    }
  }

  clear() {
    if (this.#isTerminal) this.#draw("");
  }

  /** @param {string} line */
  #draw(line) {
    this.#stream.cursorTo(0);
    this.#stream.write(line);
    this.#stream.clearLine(1);
  }
}
