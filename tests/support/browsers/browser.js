// Headless Chromium, from the CHROMIUM setting or from PATH.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

function findChromium() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const found = ["chromium", "chromium-browser", "google-chrome"]
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find(existsSync);
  if (!found) throw new Error("Install Chromium, or set CHROMIUM to its path.");
  return found;
}

/**
 * Resolves to a Playwright `Browser` that makes no connections of its own.
 * @param {string[]} [moreArgs]
 */
export function launchBrowser(moreArgs = []) {
  return chromium.launch({
    executablePath: process.env.CHROMIUM || findChromium(),
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
      ...moreArgs,
    ],
  });
}
