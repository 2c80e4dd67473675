// The usual set-up of a test file: an origin behind Anteroom, both stopped after the last test.

import { after } from "node:test";
import { startAnteroom } from "./anteroom.js";
import { startOrigin } from "./shop/origin.js";

export async function startSite(options) {
  const origin = await startOrigin();
  const anteroom = await startAnteroom({ origin, ...options });
  after(async () => {
    await anteroom.stop();
    await origin.stop();
  });
  return { anteroom, origin };
}
