// HTTPS in front of a Worker, with a certificate that no browser trusts by itself.

import { once } from "node:events";
import { connect } from "node:net";
import { pipeline } from "node:stream";
import { createServer } from "node:tls";
import { run } from "../programs/programs.js";

const NEW_CERTIFICATE =
  "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -keyout - -out -";

/** Resolves to the `https:` origin of a Worker that runs `https-worker.js`. It ends with the test `t`. */
export async function serveOverHttps(t, anteroom) {
  const pem = await run(NEW_CERTIFICATE.split(" "));
  const server = createServer({ key: pem, cert: pem }, (socket) =>
    pipeline(socket, connect(new URL(anteroom.url).port, "127.0.0.1"), socket, () => {}),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => void server.close());
  return `https://127.0.0.1:${server.address().port}`;
}
