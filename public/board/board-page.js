/** Keeps the board page current. Titles and names are only ever written as text. */

import { AnteroomError, followBoard } from "./board.js";

/** @import { Board, Row } from "./types.js" */

const STATES = {
  live: "Live",
  polling: "Updating every few seconds",
  reconnecting: "Reconnecting…",
  final: "Final results",
  gone: "This board is no longer available",
};

const numbers = new Intl.NumberFormat(navigator.languages);
const times = new Intl.DateTimeFormat(navigator.languages, {
  year: "numeric",
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
  timeZoneName: "short",
});

try {
  const board = location.pathname.split("/").at(-2) ?? "";
  await followBoard({ board, onBoard: showBoard, onConnection: showState });
  showState("final");
} catch (error) {
  if (!(error instanceof AnteroomError)) throw error;
  showState("gone");
}

/** @param {keyof typeof STATES} state */
function showState(state) {
  find("main").dataset.state = state;
  setText(find("#state"), STATES[state]);
}

/** @param {Board} board */
function showBoard({ title, endsAt, ended, top, me }) {
  document.title = title || "Leaderboard";
  setText(find("h1"), title || "Leaderboard");
  const end = endsAt && `${ended ? "Ended" : "Ends"} ${times.format(new Date(endsAt))}`;
  setText(find("#ends"), end ?? "");
  showRows(find("#top"), top, me);
  showRows(find("#below"), me && me.rank > top.length ? [me] : [], me);
  find("table").hidden = top.length === 0;

  const note = top.length ? me === null && "You’re not on this board" : "Nobody has scored";
  setText(find("#note"), note ? note + (ended ? "." : " yet.") : "");
}

/**
 * Rewrites rows in place, so that a selection or a screen reader's position outlives an update.
 * @param {HTMLElement} body
 * @param {Row[]} rows
 * @param {Board["me"]} me
 */
function showRows(body, rows, me) {
  const { content } = /** @type {HTMLTemplateElement} */ (find("template"));
  while (body.children.length > rows.length) body.lastElementChild?.remove();
  while (body.children.length < rows.length) body.append(content.cloneNode(true));
  rows.forEach(({ rank, name, score }, index) => {
    const row = body.children[index];
    row.ariaCurrent = rank === me?.rank ? "true" : null;
    row.classList.toggle("unnamed", !name);
    setText(find(".rank", row), numbers.format(rank));
    setText(find("bdi", row), name || "Anonymous");
    setText(find(".score", row), numbers.format(score));
  });
}

/**
 * @param {Element} element
 * @param {string} text
 */
function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * @param {string} selector
 * @param {ParentNode} within
 */
function find(selector, within = document) {
  return /** @type {HTMLElement} */ (within.querySelector(selector));
}
