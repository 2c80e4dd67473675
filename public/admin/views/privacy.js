/** Says where the data is, and erases a member. */

import { actionForm, confirmed } from "../actions/feedback.js";
import { login, send } from "../common/api.js";
import { h, panel, setText } from "../common/dom.js";

const CONSEQUENCE =
  "They go from every event, board and list of reminders, and lose any place or session. Any block on them is lifted. " +
  "The log keeps what was done, and forgets to whom. This cannot be undone.";

export async function privacyView() {
  const input = h("input", {
    id: "member",
    "data-field": "sub",
    required: true,
    autocomplete: "off",
    autocapitalize: "none",
  });
  const outcome = h("p", { role: "status", dir: "auto" });
  async function erase() {
    const member = input.value.trim();
    setText(outcome, "");
    if (
      !(await confirmed({ question: `Erase ${member}?`, consequence: CONSEQUENCE, verb: "Erase" }))
    )
      return;
    const { status } = await send("DELETE", `/subjects/${encodeURIComponent(member)}`);
    const underWay = `Erasing ${member} has begun, and goes on by itself. The log says when it has ended.`;
    setText(
      outcome,
      status === 202 ? underWay : `Anteroom now holds nothing under the id ${member}.`,
    );
  }
  const jurisdiction = login.grant?.jurisdiction;
  const where = jurisdiction
    ? `Everything is stored within Cloudflare’s jurisdiction “${jurisdiction}”.`
    : "This deployment has no jurisdiction, so Cloudflare chooses where its data is stored.";
  const hint = "Type the id exactly as your shop’s invites and boards have it, with its capitals.";
  return [
    h("h1", {}, "Privacy"),
    h("p", {}, where),
    panel(
      { title: "Erase a member" },
      h("p", { class: "hint" }, hint),
      actionForm(
        erase,
        h("label", { for: input.id }, "Member’s id"),
        input,
        h("button", { class: "danger" }, "Erase"),
      ),
      outcome,
    ),
  ];
}
