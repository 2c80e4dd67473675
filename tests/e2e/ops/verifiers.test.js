// Each verifier in examples/verifiers, as a running server, against the test vectors and against
// tokens that Anteroom issued.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { SignJWT, UnsecuredJWT, decodeJwt, decodeProtectedHeader, generateKeyPair } from "jose";
import { newSigningKey } from "../../../scripts/lib/secrets.js";
import { aSecondPast, eventually, request, startSite } from "../../support/index.js";
import { temporaryFolder } from "../../support/programs/make.js";
import { freePort, run, startServer } from "../../support/programs/programs.js";
import { JWKS_PATH, VECTORS, startKeyServer } from "../../support/shop/vectors.js";

const FOLDER = "examples/verifiers";

const VERIFIERS = {
  express: { start: (env) => startServer(["node", `${FOLDER}/express.js`], { env }) },
  python: { start: (env) => startServer(["python", `${FOLDER}/python.py`], { env }) },
  java: { start: (env) => startServer(["java", `${FOLDER}/Shop.java`], { env }) },
  php: {
    async start(env) {
      const port = await freePort();
      // A printed warning would send status 200 early, so the test runs with warnings shown.
      const flags = ["-d", "display_errors=1", "-d", "output_buffering=0"];
      const command = ["php", ...flags, "-S", `127.0.0.1:${port}`, `${FOLDER}/php.php`];
      return startServer(command, { env, port });
    },
  },
  haproxy: {
    readsKeysOnce: true,
    async start(env) {
      await run(["node", `${FOLDER}/haproxy-keys.js`], { env });
      env = { ...env, EVENT: env.EVENT.replaceAll(",", " ") };
      return startServer(["haproxy", "-f", `${FOLDER}/haproxy.cfg`], { env });
    },
  },
};

const { anteroom, origin } = await startSite();
origin.on("/orders", (_, response) => response.writeHead(201).end());
const [oldKey] = JSON.parse(anteroom.env.SIGNING_KEYS).keys;
const deployKeys = (...keys) => anteroom.restart({ SIGNING_KEYS: JSON.stringify({ keys }) });
const enter = (event = "sale") => anteroom.visitor(event).enter();

await anteroom.createEvent("other");
await anteroom.createEvent("sale", { tokenSeconds: 2 });
const { token: shortLived } = await enter();
await anteroom.patch("sale", { tokenSeconds: null });

async function startVerifier(t, name, env) {
  const server = await VERIFIERS[name].start({
    ANTEROOM_URL: anteroom.url,
    EVENT: "sale",
    KEYS: await temporaryFolder(t),
    STATE: await temporaryFolder(t),
    BACKEND: new URL(origin.url).host,
    ...env,
  });
  t.after(server.stop);
  const send = (method, path) => async (token) => {
    const headers = token === undefined ? {} : { "Anteroom-Token": token };
    return (await request(server.url, path, { method, headers })).status;
  };
  return { browse: send("GET", "/"), order: send("POST", "/orders"), output: server.output };
}

/** Tokens that claim what `token` does, and that Anteroom did not sign. */
async function forgeriesOf(token, another) {
  const [claims, header] = [decodeJwt(token), decodeProtectedHeader(token)];
  const sign = (alg, key) => new SignJWT(claims).setProtectedHeader({ ...header, alg }).sign(key);
  return {
    "another key": await sign("ES256", (await generateKeyPair("ES256")).privateKey),
    "the public key as an HMAC secret": await sign("HS256", Buffer.from(oldKey.x, "base64url")),
    "no signature": new UnsecuredJWT(claims).encode(),
    "another token's signature": token.replace(/[^.]+$/, another.split(".")[2]),
    "not a JWT": "let-me-in",
    "no token": undefined,
  };
}

for (const [name, { readsKeysOnce }] of Object.entries(VERIFIERS)) {
  describe(name, () => {
    test("it reaches the verdict of every test vector", async (t) => {
      const keyServer = await startKeyServer(t);
      const env = { ANTEROOM_URL: keyServer.url, EVENT: VECTORS.events.join(",") };
      const { browse } = await startVerifier(t, name, env);
      for (const { verdict, why, token } of VECTORS.vectors) {
        assert.equal(await browse(token), verdict === "accept" ? 200 : 401, why);
      }
    });

    if (!readsKeysOnce) {
      test("it answers 503 while the keys cannot be had, and logs no token", async (t) => {
        const keyServer = await startKeyServer(t);
        const { browse, output } = await startVerifier(t, name, { ANTEROOM_URL: keyServer.url });
        const [{ token }] = VECTORS.vectors;
        for (const [status, body] of [
          [403, "Forbidden"],
          [200, "<h1>Not the keys</h1>"],
        ]) {
          keyServer.on(JWKS_PATH, (_, response) => response.writeHead(status).end(body));
          assert.equal(await browse(token), 503, body);
        }

        keyServer.publish(VECTORS.jwks);
        await eventually(async () => (await browse(token)) === 200);
        assert.match(keyServer.requests.at(-1).headers["user-agent"], /^anteroom-verify/);
        assert.ok(!output().includes(token.split(".")[2]), "the token was logged");
      });
    }

    test("a good token passes, and an expired, foreign or forged one does not", async (t) => {
      const { browse } = await startVerifier(t, name);
      const [good, foreign] = [await enter(), await enter("other")];
      assert.equal(await browse(good.token), 200);
      assert.equal(await browse(foreign.token), 401);

      for (const [how, token] of Object.entries(await forgeriesOf(good.token, foreign.token))) {
        assert.equal(await browse(token), 401, how);
      }

      await aSecondPast(new Date(decodeJwt(shortLived).exp * 1000).toISOString());
      assert.equal(await browse(shortLived), 401);
    });

    test("a session orders once, however many tokens it has had", async (t) => {
      const { browse, order } = await startVerifier(t, name);
      const [first, second] = [await enter(), await enter()];
      const copies = await Promise.all([1, 2, 3].map(() => order(first.token)));
      assert.deepEqual(copies.toSorted(), [201, 409, 409]);

      const { token: renewed } = await first.renew();
      assert.equal(await order(renewed), 409);
      assert.equal(await browse(renewed), 200);
      assert.equal(await order(second.token), 201);
    });

    test("both keys pass during a rotation, and the old one fails once retired", async (t) => {
      t.after(() => deployKeys(oldKey));
      const newKey = newSigningKey();
      const before = await enter();
      let verifier = await startVerifier(t, name);
      assert.equal(await verifier.browse(before.token), 200);

      await deployKeys(oldKey, newKey);
      if (readsKeysOnce) verifier = await startVerifier(t, name);

      await deployKeys(newKey, oldKey);
      const after = await enter();
      assert.equal(decodeProtectedHeader(after.token).kid, newKey.kid);
      await eventually(async () => (await verifier.browse(after.token)) === 200);
      assert.equal(await verifier.browse(before.token), 200);

      await deployKeys(newKey);
      // A running verifier would trust its copy of the keys for another minute.
      verifier = await startVerifier(t, name);
      assert.equal(await verifier.browse(before.token), 401);
      assert.equal(await verifier.browse(after.token), 200);
    });
  });
}

test("PyJWT's defaults accept a fresh token on a clock that is two seconds slow", async () => {
  const script = `
import datetime, sys, jwt
class Slow(datetime.datetime):
    @classmethod
    def now(cls, tz=None): return super().now(tz) - datetime.timedelta(seconds=2)
jwt.api_jwt.datetime = Slow
keys = jwt.PyJWKClient(sys.argv[1])
token = input()
print(jwt.decode(token, keys.get_signing_key_from_jwt(token), ["ES256"], audience="sale")["aud"])`;
  const input = (await enter()).token;
  const jwks = `${anteroom.url}/_anteroom/v1/jwks.json`;
  assert.equal(await run(["python", "-c", script, jwks], { input }), "sale\n");
});
