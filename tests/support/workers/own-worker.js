// A team's own Worker, with Anteroom inside it and a shop behind the gate. It runs on workerd.

import { createWorker } from "../../../build/index.js";

export * from "../../../build/index.js";

/** The log lines that tell of a failure or a restart. */
const lines = [];
const { log } = console;
console.log = (line) => {
  if (String(line).includes('"level":"error"')) lines.push(JSON.parse(line));
  log(line);
};

const overflow = () => overflow() + 1;
const trap = () => {
  throw new WebAssembly.RuntimeError("unreachable");
};

/** Faults in the team's code that no caller catches. */
const STRAYS = {
  microtask: () => queueMicrotask(() => JSON.parse("{")),
  overflow: () => Promise.resolve().then(overflow),
  trap: () => Promise.resolve().then(trap),
  timer: () => setTimeout(trap),
  reported: () => reportError(new WebAssembly.RuntimeError("unreachable")),
};

/** What the runtime has given for the latest request. */
let given;
let isStreamOver = false;

const PAGES = {
  async echo(request, env, ctx) {
    const { method, url, headers } = request;
    const isReal = env === given.env && ctx === given.ctx;
    const body = await request.text();
    return Response.json({ method, url, headers: Object.fromEntries(headers), body, isReal });
  },
  sync: () => new Response("at once"),
  immutable: (request) => Response.redirect(new URL("/thanks", request.url), 303),
  fetched: (request, env) => fetch(env.SHOP, request),
  pay: () => new Response("paid", { headers: { "Anteroom-Release": "1" } }),
  socket() {
    const [client, server] = Object.values(new globalThis.WebSocketPair());
    server.accept();
    server.addEventListener("message", ({ data }) => server.send(`heard ${data}`));
    return new Response(null, { status: 101, webSocket: client });
  },
  stream(_request, _env, ctx) {
    const { readable, writable } = new globalThis.IdentityTransformStream();
    const writer = writable.getWriter();
    const write = (text) => writer.write(new TextEncoder().encode(text));
    async function feed() {
      await write("first ");
      while (!isStreamOver) await new Promise((wake) => setTimeout(wake, 10));
      await write("last");
      await writer.close();
    }
    ctx.waitUntil(feed());
    return new Response(readable);
  },
  "end-stream": () => new Response(String((isStreamOver = true))),
  async stray(request) {
    STRAYS[new URL(request.url).searchParams.get("kind")]();
    // The runtime reports the fault before a later timer runs.
    await new Promise((wake) => setTimeout(wake, 1));
    return new Response("done");
  },

  throws(request) {
    throw new TypeError(`cannot serve ${request.url}\n    at ${request.url}`);
  },
  rejects: (request) => Promise.reject(request.url),
  overflows: overflow,
  nothing() {},
  text: async (request) => request.url,
  error: () => Response.error(),
  async read() {
    const response = new Response("gone");
    await response.text();
    return response;
  },
};

const anteroom = createWorker({
  forward: (request, env, ctx) =>
    PAGES[new URL(request.url).pathname.split("/").at(-1)](request, env, ctx),
});

export default {
  fetch(request, env, ctx) {
    const { pathname } = new URL(request.url);
    if (pathname === "/_lines") return Response.json(lines);
    // Rust cannot read the URL of this, and the exception restarts the Wasm.
    if (pathname === "/_restart")
      request = {
        headers: request.headers,
        get url() {
          return trap();
        },
      };
    given = { env, ctx };
    return anteroom.fetch(request, env, ctx);
  },
};
