// The options of `anteroom rehearse`.

/** @param {import("commander").Command} program */
export function addRehearse(program) {
  program.command("rehearse");
}
