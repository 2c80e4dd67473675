// The floor: the least that answering a signed poll can cost, one HMAC and a JSON reply.

const encoder = new TextEncoder();

/** @type {import("node:crypto").webcrypto.CryptoKey | undefined} */
let key;

export default {
  /** @param {Request} request */
  async fetch(request) {
    key ??= await crypto.subtle.importKey(
      "raw",
      crypto.getRandomValues(new Uint8Array(32)),
      { name: "HMAC", hash: "SHA-256" },
      false,
      ["sign"],
    );
    const ticket = encoder.encode(request.headers.get("Cookie") ?? "");
    const mac = await crypto.subtle.sign("HMAC", key, ticket);
    return Response.json({ status: "QUEUED", position: new Uint16Array(mac)[0], nextPollMs: 5000 });
  },
};
