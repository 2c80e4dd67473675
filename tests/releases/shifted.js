// Anteroom as both the recorder and the upgrade tests run it: at a chosen date, with fixed secrets.

import { text } from "node:stream/consumers";
import { makeInvite, startAnteroom, startOrigin } from "../support/index.js";
import { restoreObjects } from "../support/stored-objects.js";
import { SIGNING_KEYS, fakeSecret } from "./secrets.js";

/** `shifted-worker.js` sends requests for this host to the origin. */
export const WEBHOOK_URL = "https://receiver.invalid/hook";

/**
 * Starts `worker` with its clock at `at`, and with the stored `objects` if that folder is given.
 * `answerWebhook` may refuse a message. All of it ends with `t`.
 */
export async function startShifted(t, { worker, at, objects, answerWebhook }) {
  const origin = await startOrigin();
  t.after(origin.stop);

  const webhooks = [];
  origin.on("/hook", async (request, response) => {
    const body = await text(request).catch(() => null);
    if (body === null) return;
    const message = { ...JSON.parse(body), body, headers: request.headers };
    webhooks.push(message);
    answerWebhook?.(message, response);
    response.end();
  });
  origin.on("/siteverify", async (request, response) => {
    const secret = new URLSearchParams(await text(request)).get("secret");
    const success = secret === fakeSecret("turnstile");
    response.end(JSON.stringify({ success, hostname: "shop.example.com", "error-codes": [] }));
  });

  const shiftMs = at - Date.now();
  const anteroom = await startAnteroom({
    origin,
    worker,
    env: {
      SIGNING_KEYS,
      CLOCK_SHIFT_MS: String(shiftMs),
      TURNSTILE_VERIFY_URL: `${origin.url}/siteverify`,
    },
    prepare: (state) => objects && restoreObjects(objects, state, shiftMs),
  });
  t.after(anteroom.stop);

  /** The time by the Worker's clock. */
  const now = () => new Date(Date.now() + shiftMs);

  return {
    anteroom,
    origin,
    shiftMs,
    now,
    /** Every attempt so far, as `{type, timestamp, data, body, headers}`. */
    webhooks,
    invite: (aud, sub) =>
      makeInvite(aud, sub, { secret: fakeSecret("invites"), exp: Math.floor(now() / 1000) + 3600 }),
  };
}
