// The page, the element and the dialog in each language, on the narrowest phone.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import LANGUAGES from "../../../public/shared/languages.json" with { type: "json" };
import { TURNSTILE, eventually } from "../../support/index.js";
import { assertAccessible } from "../axe.js";
import { startEmbedded } from "../embedded.js";
import { EVENT, openTab, startSale, untilState } from "../sale.js";
import { servePage } from "../shop.js";

const PHONE = { viewport: { width: 320, height: 640 } };

/** Chinese and Japanese have no spaces, and a line may end after nearly any character. */
const HAS_NO_SPACES = /^(zh|ja)/;

/** Runs in the page. Shows each line in the narrowest part of its kind, and lists the words that it splits. */
function splitWords() {
  const root = document.querySelector("#waiting");
  const segmenter = new Intl.Segmenter(document.documentElement.lang, { granularity: "word" });
  const split = new Set();
  const look = (part) => {
    const texts = document.createTreeWalker(root.querySelector(part), NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
      for (const { segment, index, isWordLike } of segmenter.segment(texts.currentNode.data)) {
        const word = new Range();
        word.setStart(texts.currentNode, index);
        word.setEnd(texts.currentNode, index + segment.length);
        const rows = new Set([...word.getClientRects()].map(({ top }) => top));
        if (isWordLike && rows.size > 1) split.add(segment);
      }
    }
  };
  look(".card");
  const retry = root.querySelector("#retry");
  retry.style.display = "block";
  for (const [key, line] of Object.entries(JSON.parse(root.dataset.strings))) {
    const isHeading = key.endsWith(".heading");
    const part = key.startsWith("action.") ? "#retry" : isHeading ? "#heading" : "#message";
    root.querySelector(part).textContent = line;
    look(part);
  }
  return [...split];
}

const isOnScreen = (page) => page.evaluate("document.documentElement.scrollWidth <= innerWidth");

/** Asserts that the label of the time left comes first, from the right. */
async function assertRightToLeft(page) {
  const [label, value] = await Promise.all(
    [".time-left .label", "#eta"].map((part) => page.locator(part).boundingBox()),
  );
  assert.ok(label.x > value.x, `the label is at ${label.x}, and its value at ${value.x}`);
  const reference = page.locator("#reference");
  assert.equal(await reference.evaluate((part) => getComputedStyle(part).direction), "ltr");
  assert.ok(await isOnScreen(page));
  await assertAccessible(page);
}

describe("on a screen of 320 px", { concurrency: 2 }, () => {
  test("no language splits a word, or overflows", async (t) => {
    const sale = await startSale(t, {
      opensAt: "2099-12-28T22:00:00Z",
      stock: 1_234_567,
      webhook: { url: "http://127.0.0.1:9/", secret: `whsec_${"c2VjcmV0".repeat(4)}` },
    });
    const broken = [];
    for (const locale of LANGUAGES) {
      const page = await sale.visit("/tickets/a", { ...PHONE, locale });
      assert.equal(await page.getAttribute("html", "lang"), locale);
      await page.click("#reminder summary");
      const split = await page.evaluate(splitWords);
      if (!HAS_NO_SPACES.test(locale)) broken.push(...split.map((word) => `${locale}: ${word}`));
      assert.ok(await isOnScreen(page), locale);
      await page.close();
    }
    assert.deepEqual(broken, []);
  });

  test("the page runs right to left in Arabic", async (t) => {
    const page = await (await startSale(t)).visit("/tickets/a", { ...PHONE, locale: "ar-EG" });
    await assertRightToLeft(page);
  });

  test("the element does so inside an English page", async (t) => {
    const sale = await startEmbedded(t, { page: { lang: "he" }, profile: PHONE });
    const page = await sale.open();
    await untilState(page, "queued");
    await assertRightToLeft(page);
  });

  test("the dialog does so, and tells a screen reader what is held", async (t) => {
    const sale = await startSale(t, { page: { lang: "ar" } });
    const script = '<script src="/_anteroom/shop.js"></script>';
    const pay = `<button id="pay" onclick="fetch('/tickets/order', { method: 'POST' })">Pay</button>`;
    servePage(sale.origin, "/cart", `${script}<main><h1>Cart</h1>${pay}</main>`);
    const page = await openTab(await sale.newProfile(PHONE), "/cart");
    await page.click("#pay");
    await untilState(page, "queued");
    await assertRightToLeft(page);

    const dialog = page.locator('dialog[lang="ar"][dir="rtl"]');
    const note = dialog.locator(`#${await dialog.getAttribute("aria-describedby")}`);
    assert.match(await note.innerText(), /\p{Script=Arabic}/u);
    const close = await dialog.locator("footer button").boundingBox();
    assert.ok(close.x < (await note.boundingBox()).x);
  });
});

test("the bot check is asked for a language that Turnstile knows", async (t) => {
  const sale = await startSale(t, {
    turnstile: TURNSTILE,
    page: { strings: { hint: { fil: "" } } },
  });
  for (const [locale, language] of [
    ["zh-HK", "zh-tw"],
    ["zh-CN", "zh"],
    ["pt-PT", "pt"],
    ["fil", "auto"],
  ]) {
    const profile = await sale.newProfile({ locale });
    await profile.addInitScript(() => {
      window.turnstile = { render: (_, options) => (window.asked = options.language) };
    });
    const page = await openTab(profile);
    await eventually(async () => assert.equal(await page.evaluate("window.asked"), language));
  }
});

describe("numbers", { concurrency: 2 }, () => {
  test("a count takes its plural form as it changes", async (t) => {
    const strings = {
      stock: { pl: "{stock} biletów" },
      "stock.few": { pl: "{stock} bilety" },
      "stock.one": { pl: "ostatni bilet" },
    };
    const sale = await startSale(t, { stock: 25, page: { strings } });
    const page = await sale.visit("/tickets/a", { locale: "pl-PL" });
    assert.equal(await page.innerText("#stock"), "25 biletów");
    for (const [stock, text] of [
      [22, "22 bilety"],
      [1, "ostatni bilet"],
    ]) {
      await sale.anteroom.patch(EVENT, { stock });
      await eventually(async () => assert.equal(await page.innerText("#stock"), text));
    }
  });

  test("a tag that Intl refuses does not stop the page", async (t) => {
    const sale = await startSale(t, { page: { lang: "de-x-lvariant" }, stock: 12_345 });
    const page = await sale.visit();
    await sale.anteroom.patch(EVENT, { stock: 12_344 });
    await eventually(async () => assert.match(await page.innerText("#stock"), /12\.344/));
  });

  test("a page uses one kind of digit throughout", async (t) => {
    const settings = { opensAt: "2099-03-01T11:00:00Z", stock: 5 };
    for (const [lang, otherDigits] of [
      ["ar-u-nu-arab", /[0-9]/],
      ["ar-u-nu-latn", /[٠-٩]/],
    ]) {
      const sale = await startSale(t, { ...settings, page: { lang } });
      const page = await sale.visit("/tickets/a", { locale: "ar-EG", timezoneId: "UTC" });
      for (const part of ["#countdown", "#opensAt", "#stock"]) {
        await eventually(async () => /\p{Nd}/u.test(await page.innerText(part)));
        assert.doesNotMatch(await page.innerText(part), otherDigits, `${lang} ${part}`);
      }
    }
  });
});

describe("a screen reader", { concurrency: 2 }, () => {
  /** Notes each text that is put into the live region while that is on show. */
  const listen = (profile) =>
    profile.addInitScript(() => {
      window.spoken = [];
      const { set, get } = Object.getOwnPropertyDescriptor(Node.prototype, "textContent");
      Object.defineProperty(Node.prototype, "textContent", {
        get,
        set(text) {
          if (this.id === "announcer" && text && this.checkVisibility()) window.spoken.push(text);
          set.call(this, text);
        },
      });
    });
  const timesSpoken = async (page, words) =>
    (await page.evaluate("spoken")).filter((text) => words.test(text)).length;

  test("hears the element's first refusal, and the same one after another try", async (t) => {
    const sale = await startEmbedded(t, { invites: { secret: "s".repeat(32), required: true } });
    await listen(sale.profile);
    const page = await sale.open();
    await eventually(() => timesSpoken(page, /You need an invite/));
    await page.evaluate("spoken.length = 0");
    await page.getByRole("button", { name: "Try again" }).click();
    await eventually(() => timesSpoken(page, /You need an invite/));
  });

  test("hears a change of state in a template that has no live region", async (t) => {
    const template = `<main id="waiting" data-event="{{ event }}" data-state="{{ state }}"
      data-standing="{{ standingJson }}" data-strings="{{ strings }}"></main>
      <script type="module" src="/_anteroom/waiting.js"></script>`;
    const sale = await startSale(t, { page: { template } });
    const profile = await sale.newProfile();
    await listen(profile);
    const page = await openTab(profile);
    await sale.anteroom.patch(EVENT, { state: "paused" });
    await eventually(() => timesSpoken(page, /The queue is paused/));
  });
});
