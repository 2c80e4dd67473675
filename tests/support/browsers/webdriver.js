// Firefox and WebKit as a distribution ships them, driven by WebDriver. Playwright drives only builds of its own.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { eventually } from "../eventually.js";
import { freePort, startServer } from "../programs/programs.js";

const ELEMENT = "element-6066-11e4-a52e-4f735466cecf";

const DRIVERS = {
  Firefox: {
    command: (port) => ["geckodriver", `--port=${port}`],
    capabilities: { "moz:firefoxOptions": { args: ["-headless"] } },
  },
  // It has no headless mode, so it gets a screen of its own.
  WebKit: { command: (port) => ["WebKitWebDriver", `--port=${port}`], needsScreen: true },
};

export const OTHER_BROWSERS = Object.keys(DRIVERS);

/** One tab in a new profile, which ends with the test `t`. */
export async function openBrowser(t, name) {
  const { command, capabilities, needsScreen } = DRIVERS[name];
  const [screen, port] = [needsScreen ? await startScreen() : undefined, await freePort()];
  const driver = await startServer(command(port), { port, env: { DISPLAY: screen?.name } });
  let session = "";

  async function call(path, body, method = body ? "POST" : "GET") {
    const url = `${driver.url}/session${session}${path}`;
    const response = await fetch(url, {
      method,
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(body),
    });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`${name}, ${path}: ${value.error}: ${value.message}`);
    return value;
  }

  t.after(async () => {
    if (session) await call("", undefined, "DELETE");
    await driver.stop();
    screen?.stop();
  });
  const alwaysMatch = { acceptInsecureCerts: true, ...capabilities };
  session = `/${(await call("", { capabilities: { alwaysMatch } })).sessionId}`;

  /** Waits for an element, and then runs a command on it. */
  const onElement = (selector, path, body) =>
    eventually(async () => {
      const found = await call("/element", { using: "css selector", value: selector });
      return call(`/element/${found[ELEMENT]}${path}`, body);
    });

  return {
    goto: (url) => call("/url", { url }),
    reload: () => call("/refresh", {}),
    url: () => call("/url"),
    cookies: () => call("/cookie"),
    text: (selector) => onElement(selector, "/text"),
    value: (selector) => onElement(selector, "/property/value"),
    type: (selector, text) => onElement(selector, "/value", { text }),
    click: (selector) => onElement(selector, "/click", {}),
  };
}

async function startScreen() {
  const child = spawn("Xvfb", ["-displayfd", "1", "-nolisten", "tcp"]);
  await once(child, "spawn");
  const [number] = await once(child.stdout, "data");
  return { name: `:${Number(number)}`, stop: () => child.kill() };
}
