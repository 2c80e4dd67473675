// The build on something like Cloudflare's network: data centres of many isolates, each with its own
// cache and far from the objects, and a clock that stands still between I/O.

import assert from "node:assert/strict";
import { copyFileSync, globSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { ROOT, builtWorker } from "../../../scripts/lib/project.js";
import { startAnteroom } from "../anteroom.js";
import { startOrigin } from "../shop/origin.js";

const THIS_BUILD = join(ROOT, "build");

/** Returns a folder with the same code under another build's name. It lasts as long as the test `t`. */
export function anotherBuild(t) {
  const folder = mkdtempSync(join(tmpdir(), "anteroom-build-"));
  t.after(() => rmSync(folder, { recursive: true }));
  for (const name of globSync("*.wasm", { cwd: THIS_BUILD })) {
    copyFileSync(join(THIS_BUILD, name), join(folder, name));
  }
  const script = readFileSync(join(THIS_BUILD, "index.js"), "utf8");
  const renamed = script.replace(/(?<=build: \(\) => ")[\w-]+/, "another");
  assert.notEqual(renamed, script);
  writeFileSync(join(folder, "index.js"), renamed);
  return folder;
}

/** The headers that send a request to one isolate, or with none named to any in the data centre. */
export const at = (centre, isolate = "") => ({ "Test-Edge": `edge-${centre}-${isolate}` });

/**
 * A request goes to any isolate of any data centre, unless it has the headers from `at`. `builds`
 * names a build's folder for `edge`, for `objects`, or for one class of them. It ends with the test `t`.
 */
export async function startNetwork(t, { centres = 3, isolates = 4, builds, env } = {}) {
  const origin = await startOrigin();
  const worker = networkOf(centres, isolates, builds);
  const anteroom = await startAnteroom({ origin, worker, env });
  t.after(() => Promise.all([anteroom.stop(), origin.stop()]));
  const control = async (json, headers) =>
    (await anteroom.request("/_network", { method: "POST", json, headers })).json;

  return {
    anteroom,
    origin,

    /** Restarts everything, on other builds. Storage and the data centres' caches stay. */
    deploy: (builds) => anteroom.restart({}, networkOf(centres, isolates, builds)),

    /** The calls that objects have answered since this was last asked; see `object-worker.js`. */
    takeCalls: () => control({ takeCalls: true }),

    /** Has the next calls to a class of object fail, as in `{Relay: 1}`. */
    failCalls: (counts) => control({ failCalls: counts }),

    /** Runs `work` while no call from an isolate ends or times out, so whatever waits for one hangs. */
    async whileCallsHang(isolate, work) {
      await control({ hang: true }, isolate);
      return work().finally(() => control({ hang: false }, isolate));
    },
  };
}

export function networkOf(centres, isolates, builds = {}) {
  const worker = builtWorker();
  const edges = Array.from({ length: centres * isolates }, (_, index) => {
    const centre = Math.floor(index / isolates);
    return {
      name: `edge-${centre}-${index % isolates}`,
      modules: modulesOf("edge-worker.js", builds.edge),
      cache: `cache-${centre}`,
    };
  });
  const homes = Object.values(worker.objects).map((name) => ({
    name: `objects-${name}`,
    modules: modulesOf("object-worker.js", builds[name] ?? builds.objects),
    classes: [name],
  }));
  const front = {
    name: "worker",
    modules: { "front-worker.js": join(import.meta.dirname, "front-worker.js") },
    calls: [...edges, ...homes].map(({ name }) => name),
  };
  return { ...worker, services: [front, ...edges, ...homes] };
}

function modulesOf(entry, build = THIS_BUILD) {
  const wrappers = [entry, "world.js"].map((name) => join(import.meta.dirname, name));
  const built = ["index.js", ...globSync("*.wasm", { cwd: build })];
  return Object.fromEntries([
    ...wrappers.map((file) => [relative(ROOT, file), file]),
    ...built.map((name) => [`build/${name}`, join(build, name)]),
  ]);
}
