/** Asks for a token. */

import { login } from "../common/api.js";
import { h } from "../common/dom.js";
import { actionForm } from "../common/feedback.js";

export function signInView() {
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
      h("p", { class: "hint" }, hint),
      form,
    ),
  ];
}
