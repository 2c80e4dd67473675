// Gathers what is wrong with the files, so that one run reports all of it: what the command sees, and what the Worker refuses.

import { Fault } from "../fault.js";
import { linesAbout } from "./files.js";
import { leavesOf, nameOf } from "./leaves.js";
import { isSecret } from "./plan.js";

/** @import { EventFile } from "./files.js" */

/** Hiding a shorter text would garble the message, and such a text is no secret. */
const MIN_HIDDEN_LENGTH = 4;

export class Mistakes {
  #files;

  /** @type {Map<EventFile | undefined, string[]>} The last entry is for those of no one file. */
  #found;

  /** @param {EventFile[]} files */
  constructor(files) {
    this.#files = files;
    this.#found = new Map(
      files.map((source) => [source, [...source.mistakes, ...literalSecretsOf(source)]]),
    );
    this.#found.set(undefined, []);
  }

  /**
   * Resolves to the work's result, or throws what went wrong with the file's name before each line.
   * @template T
   * @param {EventFile} source
   * @param {Promise<T>} work
   */
  static async throwAbout(source, work) {
    const mistakes = new Mistakes([source]);
    const result = await mistakes.note(() => work, source);
    mistakes.throwIfAny();
    return /** @type {T} */ (result);
  }

  /**
   * Resolves to the work's result, or to undefined if the Worker refuses it.
   * @template T
   * @param {() => Promise<T>} work
   * @param {EventFile} [source] The file that it is about.
   */
  async note(work, source) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      // The Worker was sent an empty text for a variable that is not set, which has been reported already.
      const isEcho = (/** @type {string} */ line) =>
        source?.unset.some(
          (name) => line.startsWith(name) && /^[:[.]/.test(line.slice(name.length)),
        );
      const lines = this.#hide(error.message).split("\n");
      this.#found.get(source)?.push(...lines.filter((line) => !isEcho(line)));
      // Every other file would meet the same.
      if (!error.isRefusal || error.code === "unauthorized") this.throwIfAny();
      return undefined;
    }
  }

  throwIfAny() {
    const lines = [...this.#found].flatMap(([source, found]) =>
      source ? linesAbout(source, found) : found,
    );
    if (lines.length > 0) throw new Fault(lines.join("\n"));
  }

  /**
   * The Worker may quote a value that it refuses.
   * @param {string} message
   */
  #hide(message) {
    return this.#files
      .flatMap(({ hidden }) => hidden)
      .filter(({ length }) => length >= MIN_HIDDEN_LENGTH)
      .reduce((text, value) => text.replaceAll(value, "(hidden)"), message);
  }
}

/** @param {EventFile} source */
const literalSecretsOf = ({ settings, fromEnvironment }) =>
  [...leavesOf(settings).keys()]
    .filter((path) => isSecret(path) && !fromEnvironment.has(path))
    .map((path) => `${nameOf(path)}: a secret comes from the environment; write {"env": "NAME"}`);
