/** Who may do what: named tokens, and the roles of those who sign in through Cloudflare Access. */

import { actionForm, guardedButton, toast } from "../actions/feedback.js";
import { isMeant } from "../actions/warnings.js";
import { call, list, login, send } from "../common/api.js";
import { h, panel, secretField, select } from "../common/dom.js";
import { ZONE, formatTime } from "../common/format.js";

/** @typedef {import("../common/api.js").Grant} Grant */

const ROLES = {
  support: "Support: reads, and helps callers",
  reader: "Reader: only reads",
  operator: "Operator: runs events",
  admin: "Admin: also manages the team",
};

export async function tokensView() {
  const { rows, refresh } = await grantList(
    async () => (await call("GET", "/tokens")).tokens,
    "None yet. Give each person one, so that the log can name them.",
    (name) => ({
      verb: "Revoke",
      question: `Revoke ${name}?`,
      path: `/tokens/${encodeURIComponent(name)}`,
      news: "Token revoked",
    }),
  );
  const name = h("input", { "data-field": "name", required: true, autocomplete: "off" });
  const made = h("div", { role: "status" });
  const form = grantForm(
    h("label", { class: "grow" }, "Name", name),
    "Make token",
    async (grant) => {
      const { token, ...given } = await call("POST", "/tokens", { ...grant, name: name.value });
      made.replaceChildren(
        secretField(`Token of ${given.name}`, token, "Copy it now. It is not shown again."),
      );
      name.value = "";
      await refresh();
    },
  );
  return [
    h("h1", {}, "Tokens"),
    panel({ title: "New token" }, form, made),
    panel({ title: "Tokens in use" }, rows),
  ];
}

export async function staffView() {
  const pathOf = (/** @type {string} */ address) => `/staff/${encodeURIComponent(address)}`;
  const { rows, refresh } = await grantList(
    async () =>
      (await call("GET", "/staff")).staff.map((/** @type {any} */ one) => ({
        ...one,
        name: one.email,
      })),
    "Nobody yet. Access says who someone is, and their role here says what they may do.",
    (name) => ({
      verb: "Remove",
      question: `Remove ${name}?`,
      path: pathOf(name),
      news: `${name} has no role now`,
    }),
  );
  const email = h("input", {
    type: "email",
    "data-field": "email",
    required: true,
    autocomplete: "off",
  });
  const form = grantForm(
    h("label", { class: "grow" }, "E-mail address", email),
    "Give role",
    async (grant) => {
      const isOwn = email.value.toLowerCase() === login.grant?.name && grant.role !== "admin";
      if (!(await isMeant([isOwn && "That is your own address. You would no longer be an admin."])))
        return;
      const given = await call("PUT", pathOf(email.value), grant);
      toast(`${given.email} has the role ${given.role}`);
      email.value = "";
      await refresh();
    },
  );
  const hint = h(
    "p",
    { class: "hint" },
    "It replaces any role that they have. The policy in Cloudflare Access has to let them in too.",
  );
  return [
    h("h1", {}, "Staff"),
    panel({ title: "Give someone a role" }, hint, form),
    panel({ title: "Roles" }, rows),
  ];
}

/**
 * @param {Node} who The field that names the token or the person.
 * @param {string} verb
 * @param {(grant: Omit<Grant, "name">) => Promise<void>} save
 */
function grantForm(who, verb, save) {
  const role = select(ROLES, { "aria-label": "Role" });
  const events = h("input", {
    "data-field": "events",
    placeholder: "All, and the boards",
    autocapitalize: "none",
  });
  const routes = h("input", {
    "data-field": "routes",
    placeholder: "Only its events’ own",
    autocapitalize: "none",
  });
  const expiry = h("input", { "data-field": "expiresAt", type: "datetime-local" });

  async function submit() {
    const ids = events.value.split(/[\s,]+/).filter(Boolean);
    const known = ids.length > 0 ? (await list("events")).map(({ id }) => id) : [];
    const unknown = ids.filter((id) => !known.includes(id));
    if (
      !(await isMeant(
        unknown.map(
          (id) =>
            `There is no event with the id ${id}, so it gives nothing there until one is made.`,
        ),
      ))
    )
      return;
    await save({
      role: /** @type {Grant["role"]} */ (role.value),
      events: ids.length > 0 ? ids : undefined,
      routes: routes.value.split(/,?\s+/).filter(Boolean),
      expiresAt: expiry.value ? new Date(expiry.value).toISOString() : undefined,
    });
  }
  const form = actionForm(
    submit,
    who,
    h("label", {}, "Role", role),
    h("label", { class: "grow" }, "Ids of its events", events),
    h("label", { class: "grow" }, "Routes that it may guard", routes),
    h("label", {}, `Expires, in ${ZONE}`, expiry),
    h("button", { class: "primary" }, verb),
  );
  form.classList.add("question");
  return form;
}

/**
 * @param {() => Promise<Grant[]>} load
 * @param {string} none What it says while it is empty.
 * @param {(name: string) => {verb: string, question: string, path: string, news: string}} removal
 */
async function grantList(load, none, removal) {
  const rows = h("ul", { class: "rows" });
  function row(/** @type {Grant} */ { name, role, events, routes, expiresAt }) {
    const expiry =
      expiresAt &&
      `${Date.parse(expiresAt) > Date.now() ? "expires" : "expired"} ${formatTime(expiresAt)}`;
    const facts = [role, events?.join(", ") ?? "all events", routes?.join(", "), expiry]
      .filter(Boolean)
      .join(" · ");
    const { path, news, ...words } = removal(name);
    const consequence = `It stops working within 3 seconds.${name === login.grant?.name ? " It is your own." : ""}`;
    const remove = guardedButton({ ...words, consequence }, async () => {
      await send("DELETE", path);
      toast(news);
      await refresh();
    });
    return h(
      "li",
      { class: "bar" },
      h("div", {}, h("strong", { dir: "auto" }, name), h("p", { class: "hint" }, facts)),
      remove,
    );
  }
  async function refresh() {
    const grants = await load();
    rows.replaceChildren(
      ...(grants.length > 0 ? grants.map(row) : [h("li", { class: "hint" }, none)]),
    );
  }
  await refresh();
  return { rows, refresh };
}
