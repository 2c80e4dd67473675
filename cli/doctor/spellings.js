// Looks for ways to a guarded page that go round its queue, with GET requests only.
//
// The Worker says which spellings of the page its event covers. Those must reach the Worker, which the check `Spellings`
// tries. The rest must not lead to the page, which the check `Aliases` tries.

import { Fault } from "../fault.js";
import { marked } from "./mark.js";
import { getPage, isFromGate } from "./page.js";

/** @import { Json } from "../api.js" */
/** @import { Page } from "./page.js" */
/** @import { Route, Site } from "./routes.js" */

/** @typedef {{url: string, control: string, isTranslation: boolean}} Spelling `control` is a missing page, spelled alike. */

/** A name that no site has a page for. */
const UNKNOWN = "anteroom-doctor";

const LANGUAGES = ["en", "en-us", "de", "es", "fr", "ja", "ko"];

/** @type {((path: string) => string)[]} Each is given a path with no final slash. */
const FORMS = [
  (path) => path,
  (path) => `${path}/`,
  (path) => path.toUpperCase(),
  (path) => path.replace(/(?<=^\/)[a-z]/i, (letter) => `%${letter.charCodeAt(0).toString(16)}`),
  (path) => `/${path || "/"}`,
  (path) => `${path || "/"};${UNKNOWN}`,
  (path) => `${path || "/index"}.html`,
  (path) => `${path || "/index"}.json`,
  (path) => `${path || "/_root"}.data`,
  (path) => `/index.php${path}`,
  (path) => `${path || "/index"}.css`,
  (path) => `${path}/${UNKNOWN}`,
  (path) => `${path}/${UNKNOWN}.css`,
];

/**
 * @param {Site} site
 * @param {Route} route
 * @param {string} sample A URL of that route.
 * @param {Page} answer The origin's for it, as an admitted visitor gets it.
 */
export async function checkSpellings(site, route, sample, answer) {
  const { checkup } = site;
  const of = route.name;
  /** @type {Spelling[][]} */
  const [covered, uncovered] = [[], []];
  let page = answer;
  /** @type {Page[]} */
  let strays = [];

  const meetGate = async () => {
    const url = withSlashAsServed(sample, answer);
    if (url !== sample) page = await getPage(marked(url, site.id), site.token);
    const spellings = spellingsOf(url);
    const verdicts = await Promise.all(spellings.map(({ url }) => isCovered(site, route, url)));
    spellings.forEach((spelling, index) => (verdicts[index] ? covered : uncovered).push(spelling));
    const answers = await Promise.all(covered.map(({ url }) => getPage(marked(url, site.id))));
    strays = answers.filter((each) => !isFromGate(each));
    const served = strays.filter(({ ok }) => ok);
    if (served.length > 0) throw new Fault(`${pathsOf(served)} can be had without the gate`);
  };
  // A proxy that refuses an odd path, or redirects it to the plain one, does no harm.
  const isHarmless = (/** @type {Page} */ { status }) => status <= 400 || status === 403;
  if ((await checkup.check("Spellings", meetGate, { of })) && !strays.every(isHarmless)) {
    const paths = pathsOf(strays.filter((stray) => !isHarmless(stray)));
    checkup.say("warn", `Spellings, ${of}`, `${paths} went round the gate, but led to no page`);
  }

  if (uncovered.length === 0 || !(await isCovered(site, route, sample))) return;
  if (!page.ok)
    return checkup.say(
      "skip",
      `Aliases, ${of}`,
      `there is no page to compare, only a ${page.status}`,
    );
  const leadNowhere = async () => {
    const aliases = [];
    // These reach the origin, so they go one at a time.
    for (const spelling of uncovered) if (await leadsTo(page, spelling)) aliases.push(spelling);
    if (aliases.length > 0)
      throw new Fault(`your site also serves this page at ${pathsOf(aliases)}, with no queue`);
  };
  await checkup.check("Aliases", leadNowhere, { of });
}

/**
 * Many sites redirect to add a final slash, or to remove one.
 * @param {string} sample
 * @param {Page} answer
 */
function withSlashAsServed(sample, { headers }) {
  const url = new URL(sample);
  const path = URL.parse(headers.get("Location") ?? "", sample)?.pathname;
  if (path && withoutSlash(path) === withoutSlash(url.pathname)) url.pathname = path;
  return url.href;
}

/** @param {string} path */
const withoutSlash = (path) => path.replace(/\/$/, "");

/**
 * @param {string} page Its URL.
 * @returns {Spelling[]}
 */
function spellingsOf(page) {
  const { origin, pathname, search } = new URL(page);
  const missing = `/no-${UNKNOWN}`;
  /** @type {(form: (path: string) => string, path: string, isTranslation: boolean) => Spelling} */
  const spell = (form, path, isTranslation) => ({
    url: origin + (form(path) || "/") + search,
    control: origin + form(missing),
    isTranslation,
  });
  const spellings = [
    ...FORMS.map((form) => spell(form, withoutSlash(pathname), false)),
    ...LANGUAGES.map((language) => spell((path) => `/${language}${path}`, pathname, true)),
  ];
  return spellings.filter(({ url }) => url !== page);
}

/**
 * Whether a URL is guarded during the route's sale. Another sale may do that, but not an event that queues only at a peak.
 * @param {Site} site
 * @param {Route} route
 * @param {string} url
 */
async function isCovered({ api, events }, { eventIds }, url) {
  const guards = (/** @type {Json} */ { event, verdict }) => {
    if (eventIds.includes(event)) return !verdict.startsWith("bypass");
    const isSale = events.some(({ id, queueing }) => id === event && queueing !== "atPeak");
    return isSale && !["off", "finished"].includes(verdict) && !verdict.startsWith("bypass");
  };
  return api.admin("GET", `/guard?${new URLSearchParams({ url })}`).then(
    ({ json }) => json.covering.some(guards),
    (fault) => {
      if (fault.code === "ambiguous_path") return true;
      throw fault;
    },
  );
}

/**
 * Whether anyone can get the page under this spelling. No two answers need be equal, and some sites answer every path
 * with a 200. So this looks for the words that tell the page from a missing one.
 * @param {Page} page
 * @param {Spelling} spelling
 */
async function leadsTo(page, { url, control, isTranslation }) {
  const found = await getPage(url);
  if (!found.ok || typeOf(found) !== typeOf(page)) return false;
  const missing = await getPage(control);
  if (isTranslation && missing.status === 404) return true;
  // A site that answers every path may also repeat the one that it was asked for.
  const common = wordsOf(missing.ok ? `${missing.text} ${page.url}` : missing.text);
  const telling = [...wordsOf(page.text)].filter((word) => !common.has(word));
  const words = wordsOf(found.text);
  return telling.filter((word) => words.has(word)).length > telling.length / 2;
}

/** @param {Page} page */
const typeOf = ({ headers }) => headers.get("Content-Type")?.split(";")[0];

/**
 * Leaves out words with digits, since times and ids change from one answer to the next.
 * @param {string} text
 */
const wordsOf = (text) =>
  new Set(
    text
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu)
      ?.filter((word) => !/\d/.test(word)),
  );

/** @param {{url: string}[]} pages */
const pathsOf = (pages) => pages.map(({ url }) => new URL(url).pathname).join(", ");
