// What can go wrong, and how it is shown.

/** Something that the user can put right. It is shown without a stack. Each line of its message is one mistake. */
export class Fault extends Error {
  /** Whether Anteroom turned a request down, so that the request is known to have changed nothing. */
  isRefusal = false;

  /**
   * @param {string} message
   * @param {string} [code] The API's, if it has refused something.
   */
  constructor(message, code) {
    super(message);
    this.code = code;
  }
}

/** @param {any} error */
export function printError(error) {
  // A system error, such as a missing file, names its cause well enough.
  const isPlain = error instanceof Fault || error?.syscall;
  console.error(isPlain ? error.message.replace(/^/gm, "anteroom: ") : error);
}
