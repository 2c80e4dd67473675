/** Imports a file of codes or of scores, once the operator has seen what Anteroom makes of it. */

import { actionForm, confirmed } from "../actions/feedback.js";
import { call } from "../common/api.js";
import { h, select } from "../common/dom.js";
import { counted, formatCount } from "../common/format.js";

/**
 * @typedef {object} Reading What the API says of a file.
 * @property {number} imported
 * @property {Record<string, number>} rows
 * @property {number | null} headerRow
 * @property {Record<string, string>} columns
 * @property {string[]} ignoredColumns
 * @property {Record<string, string | number | null>[]} sample
 */

/** Excel's plain "CSV" has the charset of the Windows that saved it. */
const CHARSETS = {
  "utf-8": "UTF-8",
  "windows-1252": "Western European (Excel’s plain CSV)",
  "windows-1250": "Central European",
  "windows-1254": "Turkish",
  "windows-1251": "Cyrillic",
  shift_jis: "Japanese",
  "euc-kr": "Korean",
  gbk: "Simplified Chinese",
  big5: "Traditional Chinese",
  "utf-16le": "UTF-16 (Excel’s Unicode Text)",
};

/** @type {Record<string, string>} */
const EFFECTS = {
  added: "new",
  changed: "changed",
  unchanged: "as before",
  revoked: "revoked, as the file gives 0 uses",
  restored: "working again",
  stillRevoked: "still revoked",
};

const NO_USES =
  "0 uses does not mean unlimited: nobody can join with such a code. To give it uses, import a corrected file, or use Find code afterwards.";

/** @type {Record<string, string>} */
const HEADINGS = {
  row: "Row",
  code: "Code",
  uses: "Uses",
  member: "Member",
  name: "Name",
  score: "Score",
};

/**
 * @param {{label: string, path: string, noun: "code" | "member"}} kind
 * @param {(news: string) => void} onDone
 */
export function importForm({ label, path, noun }, onDone) {
  const input = h("input", { id: "file", type: "file", accept: ".csv,.tsv,.txt", required: true });
  const charset = select(CHARSETS);
  const charsetRow = h("label", { class: "stacked", hidden: true }, "Charset of the file", charset);

  /** @type {(file: File, query: string) => Promise<Reading>} */
  async function post(file, query) {
    await file
      .slice(0, 1)
      .arrayBuffer()
      .catch(() => {
        throw new Error("The file has changed since you chose it. Choose it again.");
      });
    const headers = { "Content-Type": `text/csv; charset=${charset.value}` };
    return call("POST", path + query, file, { headers }).catch((error) => {
      if (!/charset given/.test(error.message)) throw error;
      charsetRow.hidden = false;
      const where = error.message.match(/^row \d+/)?.[0] ?? "the file";
      throw new Error(
        `Some letters in ${where} cannot be read. In Excel, save the file as “CSV UTF-8”. Or choose its charset here, and import it again.`,
      );
    });
  }

  async function upload() {
    const [file] = input.files ?? [];
    const reading = await post(file, "?dryRun=true");
    if (reading.imported === 0) throw new Error("The file has a header, and no rows under it.");
    const question = `Import ${counted(reading.imported, noun)}?`;
    const consequence = describeReading(reading, noun);
    if (!(await confirmed({ question, consequence, verb: "Import", isSafe: true }))) return;
    const { imported, rows } = await post(file, "");
    input.value = "";
    onDone(`Imported ${counted(imported, noun)}: ${describeEffects(rows)}`);
  }
  return actionForm(
    upload,
    h("label", { for: input.id }, label),
    input,
    h("button", {}, "Import"),
    charsetRow,
  );
}

/** @param {Reading["rows"]} rows */
function describeEffects(rows) {
  const kinds = Object.keys(EFFECTS).filter((kind) => rows[kind]);
  return kinds.map((kind) => `${formatCount(rows[kind])} ${EFFECTS[kind]}`).join(", ");
}

/**
 * @param {Reading} reading
 * @param {string} noun
 */
function describeReading({ rows, headerRow, columns, ignoredColumns, sample }, noun) {
  const quoted = (/** @type {string} */ heading) => `“${heading}”`;
  const read = Object.entries(columns).map(
    ([name, heading]) => `${quoted(heading)} as the ${name}`,
  );
  const facts = [
    `Nothing is stored yet. Of its rows: ${describeEffects(rows)}.`,
    headerRow ? `It reads ${read.join(", and ")}.` : "It has no header, so each line is a code.",
    noun === "code" && !columns.uses && "It has no column for uses, so each code works once.",
    (headerRow ?? 0) > 1 && `Whatever is above row ${headerRow} is not read.`,
  ];
  const cautions = [
    ignoredColumns.length > 0 &&
      `These columns are not read, and limit nothing: ${ignoredColumns.map(quoted).join(", ")}.`,
    rows.revoked && NO_USES,
  ];
  const names = Object.keys(HEADINGS).filter((name) => name in sample[0]);
  const cells = (/** @type {Reading["sample"][0]} */ row) =>
    names.map((name) => h("td", { dir: "auto" }, String(row[name] ?? "")));
  return h(
    "div",
    { class: "reading" },
    ...facts.flatMap((text) => (text ? [h("p", {}, text)] : [])),
    ...cautions.flatMap((text) => (text ? [h("p", { class: "caution" }, text)] : [])),
    h(
      "table",
      { class: "listing" },
      h("caption", {}, "Its first rows"),
      h("tr", {}, ...names.map((name) => h("th", { scope: "col" }, HEADINGS[name]))),
      ...sample.map((row) => h("tr", { class: row.uses === 0 ? "caution" : "" }, ...cells(row))),
    ),
  );
}
