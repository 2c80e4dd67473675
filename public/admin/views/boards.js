/** Lists the boards, and shows one: its figures, its rows, its files, and the events that have copied it. */

import { actionForm, confirmed, errorLine, guardedButton, toast } from "../actions/feedback.js";
import { downloadButton } from "../actions/files.js";
import { call, explain, list, login, send } from "../common/api.js";
import { h, panel, setChildren, setText } from "../common/dom.js";
import { Feed } from "../common/feed.js";
import { counted, formatCount, formatTime } from "../common/format.js";
import { importForm } from "../panels/import.js";
import { newCopyButton } from "../panels/readiness.js";

/** @typedef {{rank: number, member: string, name: string | null, score: number}} Row */

const ROWS_A_PAGE = 25;
const POLL_MS = 5000;

export async function boardsView() {
  const cards = (await list("boards")).map(({ id, title, endsAt }) =>
    h(
      "li",
      { class: "card" },
      h("h2", {}, h("a", { href: `#/boards/${id}`, dir: "auto" }, title || id)),
      h("p", { class: "hint" }, endsAt ? `${id} · ends ${formatTime(endsAt)}` : id),
    ),
  );
  const create = h("a", { class: "button primary", href: "#/new-board" }, "New board");
  return [
    h("div", { class: "bar" }, h("h1", {}, "Boards"), login.is("operator") ? create : ""),
    cards.length > 0
      ? h("ul", { class: "events" }, ...cards)
      : h(
          "p",
          { class: "card empty" },
          "No boards yet. A board ranks members, and can order a queue.",
        ),
  ];
}

/**
 * @param {string} id
 * @param {AbortSignal} signal
 */
export async function boardView(id, signal) {
  const path = `/boards/${id}`;
  const load = () => call("GET", path);
  const { title } = new Feed({ load, everyMs: () => POLL_MS, signal, isOfPage: true }, await load())
    .value;
  const [facts, stale] = [h("p", { class: "hint" }), errorLine()];
  const stats = new Feed({
    load: () => call("GET", `${path}/stats`),
    everyMs: () => POLL_MS,
    signal,
  });
  stats.watch(({ members, viewers, ended }) => {
    setText(
      facts,
      `${id} · ${counted(members, "member")} · ${counted(viewers, "viewer")}${ended ? " · ended" : ""}`,
    );
  });
  stats.watchFailure((failure) => setText(stale, failure));

  const copies = staleCopies(id, signal);
  const changed = (/** @type {string} */ news) => {
    toast(news);
    for (const part of [stats, rows, copies]) part.refresh();
  };
  const rows = rowsPanel(path, changed, signal);
  const label = "A CSV file with the columns member, score and perhaps name";
  const upload = importForm({ label, path: `${path}/scores`, noun: "member" }, changed);
  const remove = guardedButton(
    {
      verb: "Delete board",
      question: `Delete ${id}?`,
      consequence: "Its settings and scores go for good.",
    },
    async () => {
      await send("DELETE", path);
      toast("Board deleted");
      location.hash = "#/boards";
    },
  );
  const download = downloadButton(`${id}.csv`, () => `${path}/scores`, "Export");
  return [
    h("a", { class: "back", href: "#/boards" }, "Boards"),
    h(
      "div",
      { class: "bar" },
      h("h1", { dir: "auto" }, title || id),
      h(
        "a",
        { class: "button", href: `/_anteroom/v1${path}/page`, target: "_blank", rel: "noopener" },
        "Public page",
      ),
      h("a", { class: "button", href: `#${path}/settings` }, "Settings"),
    ),
    facts,
    stale,
    copies.element,
    memberPanel(path, changed),
    rows.element,
    panel({ title: "Scores", tools: [download] }, login.is("operator") ? upload : ""),
    login.is("operator") ? panel({ title: "Start over", tools: [remove] }) : "",
  ];
}

/**
 * Names the ranked events that go by an older copy of the board, and offers each a new one.
 * @param {string} board
 * @param {AbortSignal} signal
 */
function staleCopies(board, signal) {
  async function load() {
    const ranked = (await list("events")).filter((event) => event.board === board);
    const answers = await Promise.all(
      ranked.map(({ id }) => call("GET", `/events/${id}/readiness`)),
    );
    const isStale = (/** @type {{code: string}} */ { code }) => code === "stale_ranks";
    return ranked.filter((_, index) => answers[index].findings.some(isStale)).map(({ id }) => id);
  }
  const feed = new Feed({ load, everyMs: () => 3 * POLL_MS, signal });
  const element = h("ul", { class: "rows card findings" });
  /** @type {Map<string, HTMLElement>} */
  const rows = new Map();
  const row = (/** @type {string} */ id) => {
    const text = `The event ${id} copied the ranks before this board last changed, and its queue goes by that copy.`;
    const button = login.is("operator") ? newCopyButton(id, () => feed.refresh()) : "";
    const kept =
      rows.get(id) ?? h("li", { class: "bar" }, h("p", { class: "caution" }, text), button);
    rows.set(id, kept);
    return kept;
  };
  feed.watch((ids) => setChildren(element, ids.map(row)));
  return { element, refresh: () => feed.refresh() };
}

/**
 * Shows a page of rows. They hold still until the operator acts, so that none moves away under the pointer.
 * @param {string} path
 * @param {(news: string) => void} onChanged
 * @param {AbortSignal} signal
 */
function rowsPanel(path, onChanged, signal) {
  let from = 1;
  const [body, failure] = [h("tbody"), errorLine()];
  const turn = (/** @type {number} */ pages) => () => {
    from = Math.max(1, from + pages * ROWS_A_PAGE);
    refresh();
  };
  const [previous, next] = [
    h("button", { onclick: turn(-1) }, "Higher"),
    h("button", { onclick: turn(1) }, "Lower"),
  ];
  const cells = (/** @type {Row} */ row) => [
    formatCount(row.rank),
    h(
      "div",
      { dir: "auto" },
      row.name ?? "",
      h("p", { class: row.name ? "hint" : "" }, row.member),
    ),
    formatCount(row.score),
    ...(login.is("operator") ? [removeButton(path, row.member, onChanged)] : []),
  ];
  async function refresh() {
    const asked = from;
    try {
      /** @type {{members: Row[]}} */
      const { members } = await call(
        "GET",
        `${path}/members?from=${from}&limit=${ROWS_A_PAGE + 1}`,
      );
      if (asked !== from || signal.aborted) return;
      const lines = members
        .slice(0, ROWS_A_PAGE)
        .map((row) => h("tr", {}, ...cells(row).map((cell) => h("td", {}, cell))));
      body.replaceChildren(
        ...(lines.length > 0 ? lines : [h("tr", {}, h("td", { colspan: 4 }, "Nobody yet"))]),
      );
      [previous.disabled, next.disabled] = [from === 1, members.length <= ROWS_A_PAGE];
      setText(failure, "");
    } catch (error) {
      setText(failure, explain(error));
    }
  }
  refresh();
  const headings = ["Rank", "Member", "Score"].map((text) => h("th", { scope: "col" }, text));
  const table = h("table", { class: "listing" }, h("thead", {}, h("tr", {}, ...headings)), body);
  return { element: panel({ title: "Rows", tools: [previous, next] }, failure, table), refresh };
}

/**
 * @param {string} path
 * @param {string} member
 * @param {(news: string) => void} onDone
 */
function removeButton(path, member, onDone) {
  async function remove() {
    const consequence =
      "Their score goes, and those below move up. A copy that an event has taken stays as it is.";
    if (!(await confirmed({ question: `Remove ${member}?`, consequence, verb: "Remove" }))) return;
    await send("DELETE", `${path}/members/${encodeURIComponent(member)}`);
    onDone(`${member} is off the board`);
  }
  return actionForm(
    remove,
    h("button", { class: "danger", "aria-label": `Remove ${member}` }, "Remove"),
  );
}

/**
 * @param {string} path
 * @param {(news: string) => void} onChanged
 */
function memberPanel(path, onChanged) {
  const input = h("input", { id: "member", required: true, autocapitalize: "none" });
  const answer = h("div", { class: "bar", role: "status" });
  async function lookUp() {
    answer.replaceChildren();
    const member = input.value.trim();
    const { name, rank, score } = await call(
      "GET",
      `${path}/members/${encodeURIComponent(member)}`,
    );
    const text = `${name ?? member} has rank ${formatCount(rank)}, with a score of ${formatCount(score)}.`;
    const removed = (/** @type {string} */ news) => {
      answer.replaceChildren();
      onChanged(news);
    };
    answer.append(
      h("p", { dir: "auto" }, text),
      login.is("operator") ? removeButton(path, member, removed) : "",
    );
  }
  const label = h("label", { for: input.id }, "Member’s id");
  return panel(
    { title: "Find a member" },
    actionForm(lookUp, label, input, h("button", {}, "Look up")),
    answer,
  );
}
