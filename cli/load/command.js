// The options of `anteroom load`.

/** @param {import("commander").Command} program */
export function addLoad(program) {
  program.command("load");
}
