// The waiting page's languages, an operator's own words and template, and the modules' types.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";
import LANGUAGES from "../../../public/shared/languages.json" with { type: "json" };
import { API, NAVIGATION, STILL, assertProblem, startSite } from "../../support/index.js";

const { anteroom } = await startSite();

const MARKUP = `"'><b>{{ 7 * 7 }}</b>`;

const LOCALES = new URL("../../../public/locales/", import.meta.url);
const locale = (lang) => JSON.parse(readFileSync(new URL(`${lang}.json`, LOCALES)));

/** Makes an event, and returns a function that loads its waiting page as a new visitor. */
async function pageOf(event, settings) {
  await anteroom.createEvent(event, { ...STILL, routes: [`/${event}`], ...settings });
  return async (languages = "en") => {
    const visitor = anteroom.visitor(event);
    await visitor.join();
    const headers = { ...NAVIGATION, "Accept-Language": languages };
    return (await visitor.request(`/${event}`, { headers })).text;
  };
}

test("twenty languages are listed, and each has a file", () => {
  assert.equal(LANGUAGES.length, 20);
  assert.deepEqual(readdirSync(LOCALES).sort(), LANGUAGES.map((lang) => `${lang}.json`).sort());
});

test("every language has every line with its placeholders, and only plural forms besides", () => {
  const english = locale("en");
  const names = (text) => (text.match(/\{\w+\}/g) ?? []).sort();
  for (const lang of LANGUAGES) {
    const lines = locale(lang);
    for (const key in english) assert.deepEqual(names(lines[key]), names(english[key]), lang + key);
    const { pluralCategories } = new Intl.PluralRules(lang).resolvedOptions();
    for (const key of Object.keys(lines).filter((key) => !(key in english))) {
      const [, line, form] = key.match(/^(stock|countdown\.days|eta\.\w+)\.(\w+)$/) ?? [];
      assert.ok(pluralCategories.includes(form), `${lang} ${key}`);
      for (const name of names(lines[key])) assert.ok(english[line].includes(name), lang + key);
    }
  }
});

test("every right-to-left line starts in its own script, since that sets its direction", () => {
  for (const lang of ["ar", "he"]) {
    const lines = Object.values(locale(lang)).map((text) => text.replace(/\{\w+\}/g, ""));
    assert.deepEqual(
      lines.filter((text) => /^\P{L}*[a-z]/iu.test(text)),
      [],
    );
  }
});

test("without scripts, numbers and plurals are the runtime's own for any language", async () => {
  const strings = { stock: { cy: "{stock} tocyn" }, "stock.two": { cy: "dau docyn" } };
  const [many, two] = [
    await pageOf("many", {
      stock: 1_234_567,
      page: { strings: { stock: { "ar-EG": "{stock}" } } },
    }),
    await pageOf("two", { stock: 2, page: { strings } }),
  ];
  const stockIn = (html) => html.match(/id="stock"[^>]*>([^<]*)/)[1];
  assert.match(stockIn(await many("hi")), /12,34,567/);
  assert.match(stockIn(await many("de")), /1\.234\.567/);
  assert.equal(stockIn(await many("ar-EG")), "١٬٢٣٤٬٥٦٧");
  assert.equal(stockIn(await two("cy")), "dau docyn");
});

test("every tag that the settings take is one that the runtime can count in", async () => {
  const tags = [
    "und",
    "tlh",
    "en-x-lvariant",
    "en-t-tz-posix",
    "qaa-Qaaa-QM-x-ours",
    "sl-rozaj-biske",
    "en-a-bbb-t-de-u-nu-thai",
  ];
  for (const [nth, lang] of tags.entries()) {
    const load = await pageOf(`tag${nth}`, { page: { lang } });
    assert.match(await load(), /id="position">[1๑]</, lang);
  }
});

test("the page is in the visitor's best language, unless the event fixes one", async () => {
  const load = await pageOf("any");
  for (const [asked, lang] of [
    ...LANGUAGES.map((lang) => [lang, lang]),
    ["cy-GB, de;q=0.5, fr-CA;q=0.8", "fr"],
    ["zh-HK", "zh-Hant"],
    ["cy", "en"],
  ]) {
    const html = await load(asked);
    const dir = ["ar", "he"].includes(lang) ? "rtl" : "ltr";
    assert.ok(html.includes(`<html lang="${lang}" dir="${dir}">`), asked);
    assert.ok(html.includes(`>${locale(lang)["queued.heading"]}</h1>`), asked);
  }
  const loadFixed = await pageOf("fixed", { page: { lang: "ja" } });
  assert.match(await loadFixed("de"), /<html lang="ja" /);
});

test("a list of languages with weights that are not numbers gives English", async () => {
  const asked =
    "a;q=nan,a;q=0,a;q=nan,a,a,a;q=0,a,a;q=nan,a;q=0,a;q=nan,a,a,a,a;q=0,a,a,a,a,a,a;q=nan,a;q=nan";
  const load = await pageOf("weights");
  const look = await anteroom.request(`${API}/events/weights/page?lang=${asked}`);
  assert.equal(look.status, 200, look.text);
  assert.equal(look.json.lang, "en");
  assert.match(await load(asked), /<html lang="en" /);
});

test("an operator's words replace ours, in every language or in one", async () => {
  const strings = { hint: "Everywhere", "queued.heading": { ko: "잠시만요" } };
  await anteroom.createEvent("words", { page: { strings } });
  const wordsIn = async (lang) => {
    const { strings } = (await anteroom.request(`${API}/events/words/page?lang=${lang}`)).json;
    return [strings.hint, strings["queued.heading"]];
  };
  assert.deepEqual(await wordsIn("ko"), ["Everywhere", "잠시만요"]);
  assert.deepEqual(await wordsIn("de"), ["Everywhere", locale("de")["queued.heading"]]);
});

test("markup stays text in an operator's strings and template", async () => {
  const strings = { hint: MARKUP, "eta.unknown": MARKUP };
  const template = "<p>Own {{ title }} {{ standing.message }} {{ t.hint }}</p>";
  const builtIn = await (await pageOf("strings", { page: { strings } }))();
  const own = await (
    await pageOf("own", { title: MARKUP, message: MARKUP, page: { strings, template } })
  )();
  assert.match(builtIn, /class="hint[^>]*>[^<]*&lt;b&gt;\{\{ 7 \* 7 \}\}/);
  assert.equal(own.match(/&lt;b&gt;\{\{ 7 \* 7 \}\}/g).length, 3);
  assert.doesNotMatch(builtIn + own, /<b>/);
});

test("settings that could not work are refused by name", async () => {
  for (const [name, settings] of [
    ["template", { page: { template: "{% if %}" } }],
    ["color", { page: { color: "red;}body{display:none" } }],
    ["logoUrl", { page: { logoUrl: "javascript:alert(1)" } }],
    ["lang", { page: { lang: "Klingon" } }],
    ["strings", { page: { strings: { "no.such.key": "x" } } }],
    ["allowedOrigins", { allowedOrigins: ["*"] }],
    ["domain", { cookie: { domain: "example.com; Path=/" } }],
    ["secret", { trustedProxy: { secret: "short", ipHeader: "X-Forwarded-For" } }],
  ]) {
    const json = { ratePerMinute: 1, ...settings };
    const response = await anteroom.admin("PUT", "/events/bad", { json });
    assertProblem(response, 422, "invalid_settings");
    assert.ok(response.json.detail.includes(name), response.json.detail);
  }
});

test("the modules' type declarations are served beside them", async () => {
  assert.match((await anteroom.request("/_anteroom/client.d.ts")).text, /class AnteroomClient/);
  assert.match((await anteroom.request("/_anteroom/embed.d.ts")).text, /class AnteroomQueue/);
});
