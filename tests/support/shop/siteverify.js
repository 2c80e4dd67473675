// A local stand-in for Turnstile's siteverify service, whose tokens are each good once.

import { randomUUID } from "node:crypto";
import { text } from "node:stream/consumers";
import { startOrigin } from "./origin.js";

export const TURNSTILE = { siteKey: "test-site-key", secret: randomUUID() };

const refusal = (code) => ({ success: false, "error-codes": [code] });

const FAULTS = {
  "a 500": (response) => response.writeHead(500).end(),
  "an internal error": (response) => response.end(JSON.stringify(refusal("internal-error"))),
  "an answer that is not JSON": (response) => response.end("<h1>OK</h1>"),
  "a dropped connection": (response) => response.destroy(),
};

export const SITEVERIFY_FAULTS = Object.keys(FAULTS);

export async function startSiteverify() {
  const server = await startOrigin();
  const tokens = new Map();
  const questions = [];

  server.on("/siteverify", async (request, response) => {
    const question = Object.fromEntries(new URLSearchParams(await text(request)));
    questions.push(question);
    const token = tokens.get(question.response);
    const verdict = judge(question, token);
    const fault = token?.faults.shift();
    if (fault) FAULTS[fault](response);
    else response.end(JSON.stringify(verdict));
  });

  return {
    /** Points a Worker here. */
    env: { TURNSTILE_VERIFY_URL: `${server.url}/siteverify` },
    stop: server.stop,
    /** The forms that were posted about a token. */
    asked: (token) => questions.filter(({ response }) => response === token),

    /** A token as the widget would give it. The first questions about it meet the `faults`. */
    solve({ hostname = "127.0.0.1", faults = [] } = {}) {
      const token = randomUUID();
      tokens.set(token, { hostname, faults });
      return token;
    },
  };
}

/** Spends the token. Only a repeat with the same idempotency key gets the same answer. */
function judge({ secret, idempotency_key: key = randomUUID() }, token) {
  if (secret !== TURNSTILE.secret) return refusal("invalid-input-secret");
  if (!token) return refusal("invalid-input-response");
  token.spentBy ??= key;
  if (token.spentBy !== key) return refusal("timeout-or-duplicate");
  return { success: true, hostname: token.hostname, "error-codes": [] };
}
