/** Does for a notice what a link cannot: it keeps the URL's fragment, and what was typed on the page before. */

import { applyBlockedStyles } from "./blocked-styles.js";

applyBlockedStyles();

const onward = document.querySelector("#continue");
if (onward instanceof HTMLAnchorElement) {
  onward.hash = location.hash;
  if (document.querySelector('[data-notice="arriving"]')) location.replace(onward.href);
}

document.querySelector("#retry")?.addEventListener("click", (click) => {
  click.preventDefault();
  location.reload();
});

document.querySelector("#back")?.addEventListener("click", (click) => {
  if (history.length === 1) return;
  click.preventDefault();
  history.back();
});
