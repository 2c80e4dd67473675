// An entry module around the release build, which gives requests the URL that they had before TLS was taken off.

import edge from "../../../build/index.js";

export * from "../../../build/index.js";

export default {
  fetch: (request, env, context) =>
    edge.fetch(new Request(request.url.replace("http:", "https:"), request), env, context),
};
