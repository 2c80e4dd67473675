/** Writes to the waiting page: its state and its words, always as text. */

export const main = element("waiting");
export const numbers = new Intl.NumberFormat(document.documentElement.lang);

/** @type {Record<string, string>} */
const strings = JSON.parse(main.dataset.strings ?? "{}");

/**
 * @param {string} state
 * @param {string} [reason] Picks more exact words, where there are any.
 */
export function showState(state, reason = "") {
  if (main.dataset.state === state && main.dataset.reason === reason) return;
  Object.assign(main.dataset, { state, reason });
  const heading = strings[`${state}.${reason}.heading`] ?? say(`${state}.heading`);
  const detail = strings[`${state}.${reason}`] ?? say(`${state}.detail`);
  setText("heading", heading);
  setText("detail", detail);
  setText("announcer", say("announce.state", { heading, detail }));
  document.title = [heading, main.dataset.title].filter(Boolean).join(" · ");
}

/**
 * @param {string} key
 * @param {Record<string, string | number>} [values]
 */
export function say(key, values = {}) {
  return (strings[key] ?? key).replace(/\{(\w+)\}/g, (mark, name) => String(values[name] ?? mark));
}

/**
 * Leaves equal text alone, as a live region speaks at every write.
 * @param {string} id
 * @param {string} text
 */
export function setText(id, text) {
  if (element(id).textContent !== text) element(id).textContent = text;
}

/** @param {string} id */
export function element(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`The waiting page has no #${id}`);
  return found;
}
