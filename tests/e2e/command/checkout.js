// A fresh checkout of a team's settings, which remembers nothing.

import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { runCommand } from "../../support/programs/command.js";
import { temporaryFolder } from "../../support/programs/make.js";

/** Returns a function that runs the command in a new folder with these `files`, by their events' ids, or as in `../pools/tour`. */
export const checkoutsFor = (anteroom) => async (t, args, files, env) => {
  const cwd = await temporaryFolder(t);
  for (const folder of ["events", "pools"]) await mkdir(join(cwd, folder));
  for (const [id, content] of Object.entries(files)) {
    const text = typeof content === "string" ? content : JSON.stringify(content);
    await writeFile(join(cwd, `events/${id}.json`), text);
  }
  return runCommand(anteroom, args, { cwd, env });
};
