// An entry module around the release build, which reads no stream, as the network does when a client
// has stopped. Loopback's buffers would take more than a stream ever carries.

import edge from "../../../build/index.js";

export * from "../../../build/index.js";

export default {
  async fetch(request, env, context) {
    const response = await edge.fetch(request, env, context);
    if (!request.headers.has("Test-Unread")) return response;

    const { readable, writable } = new TransformStream();
    const writer = writable.getWriter();
    setInterval(() => writer.write(Uint8Array.of(response.bodyUsed ? 33 : 10)), 200);
    return new Response(readable);
  },
};
