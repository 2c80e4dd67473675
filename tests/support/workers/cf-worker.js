// An entry module around the release build, which sets `request.cf` as Cloudflare's network would.

import edge from "../../../build/index.js";

export * from "../../../build/index.js";

export default {
  fetch(request, env, context) {
    const cf = JSON.parse(request.headers.get("Test-Cf") ?? "{}");
    return edge.fetch(new Request(request, { cf }), env, context);
  },
};
