/** Shows the queue in a dialog over the page. The element that draws it is loaded only then. */

/** These are set one by one, since a Content Security Policy may forbid a stylesheet that a script has made. */
const DIALOG_STYLE = `box-sizing: border-box; width: min(30rem, 100vw - 1rem); max-width: none; max-height: 100dvh;
  margin: auto; padding: 1rem 0; border: 0; outline: 0; background: none; box-shadow: none; overflow: auto`;
const CLOSE_STYLE = `all: revert; display: block; margin: 0.75rem auto 0; padding: 0.6rem 1.5rem; border: 0;
  border-radius: 2rem; background: #fff; color: #1a1a1a; font: inherit; cursor: pointer`;

/**
 * @param {string} event
 * @param {boolean} isOver The shopper has ordered, so it is for them to ask for a new place.
 * @returns {Promise<boolean>} Whether they got in. False if they closed the dialog, which keeps their place.
 */
export async function showQueue(event, isOver) {
  const element = new URL("/_anteroom/embed.js", location.href).href;
  if (!(await import(element).catch(() => null))) return false;

  const dialog = document.createElement("dialog");
  const queue = /** @type {import("../embed/embed.js").AnteroomQueue} */ (
    document.createElement("anteroom-queue")
  );
  const close = Object.assign(document.createElement("button"), { textContent: "×" });
  dialog.style.cssText = DIALOG_STYLE;
  close.style.cssText = CLOSE_STYLE;
  queue.setAttribute("event", event);
  queue.toggleAttribute("resume", isOver);
  dialog.append(queue, close);

  let isAdmitted = false;
  close.addEventListener("click", () => dialog.close());
  queue.addEventListener("anteroom-admitted", () => {
    isAdmitted = true;
    dialog.close();
  });
  document.body.append(dialog);
  dialog.showModal();
  queue.say("action.close").then((word) => (close.textContent = word));
  queue.say("label.dialog").then((words) => dialog.setAttribute("aria-label", words));

  await new Promise((resolve) => {
    dialog.addEventListener("close", resolve);
    // A framework may replace the whole body meanwhile, and a dialog that is taken away does not say so.
    const watch = new MutationObserver(() => dialog.isConnected || resolve(watch.disconnect()));
    watch.observe(document, { childList: true, subtree: true });
  });
  dialog.remove();
  return isAdmitted;
}
