/** The error that the client and the board module reject with. */

/** The server refused a request. */
export class AnteroomError extends Error {
  /**
   * @param {Response} response
   * @param {{ code?: string, reason?: string, detail?: string } | null} problem Its body, if that was JSON.
   */
  constructor(response, problem) {
    super(problem?.detail ?? `Anteroom answered ${response.status}`);
    this.name = "AnteroomError";
    this.status = response.status;
    this.code = problem?.code;
    this.reason = problem?.reason;
    const seconds = Number(response.headers.get("Retry-After"));
    this.retryAfterMs = seconds > 0 ? seconds * 1000 : undefined;
  }
}

/**
 * Whether another access code would help.
 * @param {{ code?: string }} error
 */
export function isAboutCode({ code = "" }) {
  return ["code_required", "invalid_code", "code_used_up"].includes(code);
}
