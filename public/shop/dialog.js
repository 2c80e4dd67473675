/** Shows the queue in a dialog over the page. The element that draws it is loaded only then. */

/**
 * A Content Security Policy may forbid a stylesheet that a script has made, so each element is styled by itself. The
 * dialog fills the window, since its backdrop cannot be styled in that way.
 */
const STYLES = {
  dialog: `all: revert; box-sizing: border-box; display: grid; place-content: safe center; grid-template-columns: minmax(0, 27rem);
    gap: 0.75rem; width: 100%; height: 100%; max-width: none; max-height: none; padding: 1rem; border: 0; outline: 0;
    background: rgb(0 0 0 / 70%); overflow: auto; pointer-events: auto`,
  footer: `all: revert; position: relative; display: flex; align-items: center; justify-content: center; gap: 1rem;
    padding: 0.75rem 1rem; border-radius: 1rem; background: #fff; color: #1a1a1a; font-size: 14px; line-height: 1.4`,
  span: "all: revert; unicode-bidi: plaintext",
  button: `all: revert; flex: none; min-height: 2.75rem; padding: 0 1.25rem; border: 1px solid #767676;
    border-radius: 0.6rem; background: #fff; color: inherit; font: inherit; cursor: pointer`,
};

/** @param {keyof typeof STYLES} tag */
function styled(tag) {
  const element = document.createElement(tag);
  element.style.cssText = STYLES[tag];
  return element;
}

/**
 * @param {string} event
 * @param {object} about
 * @param {boolean} about.isOver The shopper has ordered, so it is for them to ask for a new place.
 * @param {boolean} about.isUnsent The origin has seen nothing of the request, which will be sent at their turn.
 * @returns {Promise<boolean>} Whether the wait is over. False if they closed the dialog, which keeps their place.
 */
export async function showQueue(event, { isOver, isUnsent }) {
  const element = new URL("/_anteroom/embed.js", location.href).href;
  if (!(await import(element).catch(() => null))) return false;

  const dialog = /** @type {HTMLDialogElement} */ (styled("dialog"));
  const [footer, close, note] = [styled("footer"), styled("button"), styled("span")];
  const queue = /** @type {import("../embed/embed.js").AnteroomQueue} */ (
    document.createElement("anteroom-queue")
  );
  queue.setAttribute("event", event);
  queue.toggleAttribute("resume", isOver);
  // The request would be left behind on this device.
  queue.toggleAttribute("stay", true);
  close.textContent = "×";
  footer.append(...(isUnsent ? [note] : []), close);
  note.id = "anteroom-held";
  dialog.setAttribute("aria-describedby", note.id);
  dialog.append(queue, footer);

  let mayGoOn = false;
  const goOn = () => {
    mayGoOn = true;
    dialog.close();
  };
  queue.addEventListener("anteroom-admitted", goOn);
  // An event that has finished guards nothing, or has handed the page over to another.
  queue.addEventListener("anteroom-standing", (news) => {
    if (/** @type {CustomEvent} */ (news).detail.finished) goOn();
  });
  close.addEventListener("click", () => dialog.close());
  // Closing gives the request up, which a stray press of Escape should not do.
  dialog.addEventListener("cancel", (cancel) => cancel.preventDefault());
  document.body.append(dialog);
  dialog.showModal();
  // Otherwise the button would have the focus, and a second press of Enter would close the dialog.
  dialog.tabIndex = -1;
  dialog.focus();
  queue.say("action.close").then((word) => (close.textContent = word));
  queue.say("label.dialog").then((words) => dialog.setAttribute("aria-label", words));
  queue.say("label.held").then((words) => (note.textContent = words));
  queue.language().then((language) => Object.assign(dialog, language));

  await new Promise((resolve) => {
    dialog.addEventListener("close", resolve);
    // A framework may replace the whole body meanwhile, and a dialog that is taken away does not say so.
    const watch = new MutationObserver(() => dialog.isConnected || resolve(watch.disconnect()));
    watch.observe(document, { childList: true, subtree: true });
  });
  dialog.remove();
  return mayGoOn;
}
