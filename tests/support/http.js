// A plain HTTP client. Unlike `fetch`, it sends paths and headers as typed and decodes nothing.

import { once } from "node:events";
import http from "node:http";
import { buffer } from "node:stream/consumers";

// The bound keeps a crowd of visitors within the usual limit of 1,024 open files. Idle sockets go
// before workerd's five seconds are up, or a request could race with its closing one.
const agent = new http.Agent({ keepAlive: true, maxSockets: 300, timeout: 2000 });

/** Starts a request and leaves its body open, for tests that stream. */
export function open(base, path, { method = "GET", headers = {} } = {}) {
  return http.request(base, { path, method, headers, agent });
}

/** Sends `body` or `json`, and resolves to `{status, headers, body, text, json}`. */
export async function request(base, path, { method, headers, json, body } = {}) {
  if (json !== undefined) {
    headers = { "Content-Type": "application/json", ...headers };
    body = JSON.stringify(json);
  }
  const [response] = await once(open(base, path, { method, headers }).end(body), "response");
  const bytes = await buffer(response);
  return {
    status: response.statusCode,
    headers: response.headers,
    body: bytes,
    get text() {
      return bytes.toString();
    },
    get json() {
      return JSON.parse(this.text);
    },
  };
}
