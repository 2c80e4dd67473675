// An entry module around the release build, which sets `request.cf` as Cloudflare's network would.

import Edge from "../../build/index.js";

export { Directory, Relay, Room } from "../../build/index.js";

export default {
  fetch(request, env, context) {
    const cf = JSON.parse(request.headers.get("Test-Cf") ?? "{}");
    return new Edge(context, env).fetch(new Request(request, { cf }));
  },
};
