/** Makes and revokes named tokens. */

import { call, send } from "../common/api.js";
import { h, panel, secretField, select } from "../common/dom.js";
import { actionForm, guardedButton, toast } from "../common/feedback.js";
import { ZONE, formatTime } from "../common/format.js";

/** @typedef {import("../common/api.js").Grant} Grant */

const ROLES = {
  support: "Support: reads, and helps callers",
  reader: "Reader: only reads",
  operator: "Operator: runs events",
  admin: "Admin: also manages tokens",
};

export async function tokensView() {
  const rows = h("ul", { class: "rows" });
  async function refresh() {
    /** @type {{tokens: Grant[]}} */
    const { tokens } = await call("GET", "/tokens");
    const none = h(
      "li",
      { class: "hint" },
      "None yet. Give each person one, so that the log can name them.",
    );
    rows.replaceChildren(
      ...(tokens.length > 0 ? tokens.map((it) => tokenRow(it, refresh)) : [none]),
    );
  }
  await refresh();
  return [h("h1", {}, "Tokens"), newTokenPanel(refresh), panel({ title: "Tokens in use" }, rows)];
}

/** @param {() => Promise<void>} onDone */
function newTokenPanel(onDone) {
  const [name, role] = [
    h("input", { required: true, autocomplete: "off" }),
    select(ROLES, { "aria-label": "Role" }),
  ];
  const events = h("input", { placeholder: "All, and the boards", autocapitalize: "none" });
  const routes = h("input", { placeholder: "Only its events’ own", autocapitalize: "none" });
  const expiry = h("input", { type: "datetime-local" });
  const made = h("div", { role: "status" });

  async function create() {
    const ids = events.value.split(/[\s,]+/).filter(Boolean);
    const grant = await call("POST", "/tokens", {
      name: name.value,
      role: role.value,
      events: ids.length > 0 ? ids : undefined,
      routes: routes.value.split(/,?\s+/).filter(Boolean),
      expiresAt: expiry.value ? new Date(expiry.value).toISOString() : undefined,
    });
    made.replaceChildren(
      secretField(`Token of ${grant.name}`, grant.token, "Copy it now. It is not shown again."),
    );
    name.value = "";
    await onDone();
  }
  const form = actionForm(
    create,
    h("label", { class: "grow" }, "Name", name),
    h("label", {}, "Role", role),
    h("label", { class: "grow" }, "Ids of its events", events),
    h("label", { class: "grow" }, "Routes that it may guard", routes),
    h("label", {}, `Expires, in ${ZONE}`, expiry),
    h("button", { class: "primary" }, "Make token"),
  );
  form.classList.add("question");
  return panel({ title: "New token" }, form, made);
}

/**
 * @param {Grant} grant
 * @param {() => Promise<void>} onDone
 */
function tokenRow({ name, role, events, routes, expiresAt }, onDone) {
  const expiry =
    expiresAt &&
    `${Date.parse(expiresAt) > Date.now() ? "expires" : "expired"} ${formatTime(expiresAt)}`;
  const facts = [role, events?.join(", ") ?? "all events", routes?.join(", "), expiry]
    .filter(Boolean)
    .join(" · ");
  const words = {
    verb: "Revoke",
    question: `Revoke ${name}?`,
    consequence: "It stops working within 3 seconds.",
  };
  const revoke = guardedButton(words, async () => {
    await send("DELETE", `/tokens/${encodeURIComponent(name)}`);
    toast("Token revoked");
    await onDone();
  });
  return h(
    "li",
    { class: "bar" },
    h("div", {}, h("strong", { dir: "auto" }, name), h("p", { class: "hint" }, facts)),
    revoke,
  );
}
