/** Asks for a token, or for a new sign-in through Access. */

import { actionForm } from "../actions/feedback.js";
import { login } from "../common/api.js";
import { h } from "../common/dom.js";

export function signInView({ hasEdits = false } = {}) {
  // It has no `name`, so no submission could put it in a URL.
  const token = h("input", {
    id: "token",
    type: "password",
    required: true,
    pattern: "[ -~]+",
    // A browser that saved it as a password would fill it into the shop's own forms.
    autocomplete: "one-time-code",
  });
  const form = actionForm(
    () => login.start(token.value.trim()),
    h("label", { for: "token" }, "Token"),
    token,
    h("button", { class: "primary" }, "Sign in"),
  );
  const hint =
    "Use your own token, or ADMIN_TOKEN to make the first. It is kept until you leave the dashboard.";
  return [
    h(
      "div",
      { class: "card sign-in" },
      h("h1", {}, "Sign in"),
      h("p", { class: "error" }, login.endedBecause),
      hasEdits ? h("p", {}, "Your edits are kept, and come back once you have signed in.") : "",
      ...(login.usesAccess ? throughAccess() : [h("p", { class: "hint" }, hint), form]),
    ),
  ];
}

/** Access signs people in by loading a page. That is done in another tab, so that this one keeps what it has. */
function throughAccess() {
  const carryOn = () =>
    login.start().catch((error) => {
      throw error.code === "forbidden" ? error : new Error("You are not signed in yet.");
    });
  return [
    h(
      "div",
      {},
      h(
        "a",
        { class: "button primary", href: location.pathname, target: "_blank" },
        "Sign in, in a new tab",
      ),
    ),
    actionForm(carryOn, h("button", {}, "I have signed in")),
  ];
}
