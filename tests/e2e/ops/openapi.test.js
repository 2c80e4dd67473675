// docs/reference/openapi.yaml describes how the Worker answers on every route.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { decodeJwt } from "jose";
import { ROOT } from "../../../scripts/lib/project.js";
import { INVITE_SECRET, createBoard, makeInvite, startSite } from "../../support/index.js";
import { temporaryFolder } from "../../support/programs/make.js";
import { run } from "../../support/programs/programs.js";
import { startReceiver } from "../../support/shop/receiver.js";
import { servedRoutes } from "../../support/input/routes.js";

const SPEC = join(ROOT, "docs/reference/openapi.yaml");

test("generated requests get only the answers that the file describes", async (t) => {
  const { anteroom } = await startSite();
  for (const event of ["sale", "edited", "emptied", "deleted"]) {
    await anteroom.createEvent(event, { invites: { secret: INVITE_SECRET } });
  }
  for (const id of ["league", "edited", "deleted"]) {
    const board = await createBoard(anteroom, id);
    await board.import("member,name,score\nshopper,Otters,2\nleaver,,1\n");
  }
  await anteroom.patch("sale", { webhook: (await startReceiver(t)).webhook });
  const enter = async (sub) =>
    anteroom.visitor("sale").enter({ invite: await makeInvite("sale", sub) });
  const [shopper, leaver] = [await enter("shopper"), await enter("leaver")];

  const config = join(import.meta.dirname, "schemathesis.toml");
  const url = `${anteroom.url}/_anteroom`;
  const report = await run(["schemathesis", "--config-file", config, "run", SPEC, "--url", url], {
    cwd: await temporaryFolder(t),
    env: {
      ADMIN_TOKEN: anteroom.env.ADMIN_TOKEN,
      TICKET: shopper.ticket,
      TOKEN: shopper.token,
      REFERENCE: shopper.standing.reference,
      SID: decodeJwt(shopper.token).sid,
      LEAVER_TOKEN: leaver.token,
      LEAVER_SID: decodeJwt(leaver.token).sid,
    },
  });
  assert.match(report, new RegExp(`Tested: ${servedRoutes().length}\\b`));
});
