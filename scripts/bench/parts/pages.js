// Joins by page load a second, as a crowd makes them, against the one-object design.

import { compare } from "../compare.js";
import { JOIN_PATH, loadPage } from "../clients/client.js";
import { pageLoad } from "../loads.js";
import { figure } from "../report.js";
import { startAnteroom, startBaseline } from "../servers.js";

export async function pages() {
  const anteroom = await startAnteroom();
  const load = await pageLoad(anteroom);
  const bytes = Buffer.byteLength((await loadPage(anteroom)).html);
  const [oneObject, batching] = [
    await startBaseline("one-object"),
    await startBaseline("batching", { PAGE_BYTES: `${bytes}` }),
  ];
  /** @type {import("../wrk.js").Load} */
  const plainJoin = {
    server: oneObject,
    method: "POST",
    path: JOIN_PATH,
    connections: load.connections,
  };
  const comparison = await compare(load, [
    { name: "One object", load: plainJoin, target: "3×" },
    { name: "Bare batching", load: { ...load, server: batching } },
  ]);
  return [...comparison, `The page is ${figure(bytes)} bytes. The one object answers with JSON.`];
}
