// The dashboard behind a stand-in for Cloudflare Access, on a host of its own.

import assert from "node:assert/strict";
import { test } from "node:test";
import { startAccess } from "../../support/shop/access.js";
import { auditLog } from "../../support/team.js";
import {
  DASHBOARD,
  EDITOR,
  field,
  fill,
  follow,
  press,
  save,
  signIn,
  stored,
  unfold,
  untilText,
} from "../dashboard.js";
import { EVENT, openTab, startSale } from "../sale.js";

const ANA = "ana@example.com";

async function behindAccess(t, role) {
  const access = await startAccess(t);
  const sale = await startSale(t, { env: access.env });
  Object.assign(access, { worker: sale.anteroom.url, person: ANA });
  if (role) await sale.anteroom.admin("PUT", `/staff/${ANA}`, { json: { role } });
  const profile = await sale.newProfile();
  return {
    access,
    sale,
    profile,
    open: (fragment = "") => openTab(profile, access.url + DASHBOARD + fragment),
  };
}

test("the first admin gives themselves a role with ADMIN_TOKEN, and from then on needs no token", async (t) => {
  const { access, sale, profile, open } = await behindAccess(t);
  const first = await openTab(profile, `${access.url}/tickets/a`);
  await first.getByText(`${ANA} has no role here`).waitFor();
  await signIn(first, sale.anteroom.env.ADMIN_TOKEN);
  await follow(first, "Staff");
  await fill(first, { "E-mail address": "Ana@Example.com" });
  await field(first, "Role").selectOption("admin");
  await press(first, "Give role");
  await first.getByText("admin · all events").waitFor();

  const page = await open(`#/events/${EVENT}`);
  await untilText(page.locator("#who"), `${ANA} · admin`);
  await unfold(page, "A pass for someone");
  await press(page, "Issue a pass");
  await untilText(page.getByRole("alert"), /^“Page that the pass leads to”: must be the whole URL/);
  await fill(page, { "Page that the pass leads to": `${sale.anteroom.url}/tickets/a` });
  await press(page, "Issue a pass");
  const pass = await openTab(
    await sale.newProfile(),
    await field(page, "Link of the pass").inputValue(),
  );
  await pass.getByRole("button", { name: "Use my pass" }).waitFor();
  assert.equal(new URL(pass.url()).origin, sale.anteroom.url);

  await follow(page, "Privacy");
  await fill(page, { "Member’s id": "maria@example.eu" });
  await press(page, "Erase");
  await press(page.getByRole("dialog"), "Erase");
  await page.getByText("now holds nothing under the id maria@example.eu").waitFor();
  assert.partialDeepStrictEqual((await auditLog(sale.anteroom)).at(-1), {
    actor: ANA,
    action: "erase",
  });
  await press(page, "Sign out");
  await page.getByText("Access sign-in").waitFor();
});

test("edits outlast a sign-in that expires", async (t) => {
  const { access, sale, open } = await behindAccess(t, "operator");
  const page = await open(EDITOR);
  await fill(page, { Title: "Kept" });
  access.person = undefined;
  await press(page, "Save changes");
  await press(page, "I have signed in");
  await untilText(page.getByRole("alert"), "You are not signed in yet.");
  access.person = ANA;
  await press(page, "I have signed in");
  await save(page);
  assert.equal((await stored(sale)).title, "Kept");
});

test("a page of the shop cannot act with the sign-in, by a script or by a form", async (t) => {
  const { access, sale, profile } = await behindAccess(t, "admin");
  const shop = await openTab(profile, "/about");
  const reset = `${access.url}/_anteroom/v1/admin/events/${EVENT}/reset`;
  await shop.evaluate(
    (url) => fetch(url, { method: "POST", mode: "no-cors", credentials: "include" }).then(() => {}),
    reset,
  );
  const refusal = shop.waitForResponse((response) => response.request().isNavigationRequest());
  await shop.evaluate((action) => {
    document.body
      .appendChild(Object.assign(document.createElement("form"), { action, method: "post" }))
      .submit();
  }, reset);
  assert.equal((await refusal).status(), 403);
  assert.ok((await auditLog(sale.anteroom)).every(({ action }) => action !== "reset"));
});
