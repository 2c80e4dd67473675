// The reminder's form, on the waiting page and in the element. It shows what the server has.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import english from "../../../public/locales/en.json" with { type: "json" };
import { eventually } from "../../support/index.js";
import { startReceiver } from "../../support/shop/receiver.js";
import { assertAccessible } from "../axe.js";
import { untilText } from "../dashboard.js";
import { clickTwice, holdPosts, startEmbedded, watchRequests } from "../embedded.js";
import { EVENT, openTab, untilPosition } from "../sale.js";

const untilOutcome = (page, outcome) =>
  untilText(page.locator("#reminder-outcome"), english[`reminder.${outcome}`]);

async function untilShown(page, contact) {
  await eventually(async () => assert.equal(await page.inputValue("#contact"), contact));
  await untilOutcome(page, contact ? "saved" : "withdrawn");
}

async function save(page, contact) {
  await page.fill("#contact", contact);
  await page.press("#contact", "Enter");
}

for (const where of ["the waiting page", "the element"]) {
  async function start(t) {
    const receiver = await startReceiver(t);
    const sale = await startEmbedded(t, { webhook: receiver.webhook });
    const open = where === "the element" ? sale.open : () => openTab(sale.profile);
    async function openForm() {
      const page = await open();
      await page.click("#reminder summary");
      return page;
    }
    return {
      ...sale,
      receiver,
      open,
      openForm,
      saves: watchRequests(sale.profile, "POST", "notify"),
    };
  }

  describe(`a reminder on ${where}`, { concurrency: 2 }, () => {
    test("is corrected and cancelled in every tab, and a reload brings nothing back", async (t) => {
      const { anteroom, openForm, saves } = await start(t);
      const first = await openForm();
      await save(first, "fan@exmaple.com");
      await untilShown(first, "fan@exmaple.com");
      const second = await openForm();
      await untilShown(second, "fan@exmaple.com");

      for (const contact of ["fan@example.com", ""]) {
        await save(second, contact);
        await untilShown(first, contact);
      }
      await save(second, "+44 20 7946 0958");
      await untilShown(first, "+44 20 7946 0958");
      await first.reload();
      await untilShown(first, "+44 20 7946 0958");

      // This tab is away when the other cancels, so it has only the server to go by.
      const url = first.url();
      await first.goto(new URL("/about", url).href);
      await save(second, "");
      await untilShown(second, "");
      await first.goto(url);
      await untilShown(first, "");
      assert.equal(saves.length, 5);
      assert.equal((await anteroom.admin("GET", `/events/${EVENT}/deliveries`)).json.reminders, 0);
    });

    test("is refused with a reason if it is no address, and the earlier one stands", async (t) => {
      const { anteroom, openForm, receiver } = await start(t);
      const page = await openForm();
      await save(page, "fan@example.com");
      await untilOutcome(page, "saved");
      await save(page, "abc");
      await untilOutcome(page, "invalid");
      assert.deepEqual(
        [await page.inputValue("#contact"), await page.getAttribute("#contact", "aria-invalid")],
        ["abc", "true"],
      );
      await assertAccessible(page);

      await page.close();
      await anteroom.admit(EVENT, { count: 1 });
      assert.equal((await receiver.until("visitor.called")).data.contact, "fan@example.com");
    });

    test("is sent once for two presses, whether the answer is slow or quick", async (t) => {
      const { openForm, saves } = await start(t);
      const page = await openForm();
      await page.fill("#contact", "quick@example.com");
      await clickTwice(page.locator("#reminder-save"), () => untilOutcome(page, "saved"));

      const release = await holdPosts(page, "notify");
      for (const contact of ["slow@example.com", "slow@example.com", "last@example.com"])
        await save(page, contact);
      release();
      await eventually(() => saves.length > 2);
      await untilOutcome(page, "saved");
      assert.deepEqual(
        saves.map((request) => request.postDataJSON().contact),
        ["quick@example.com", "slow@example.com", "last@example.com"],
      );
    });

    test("is read only by a tab that opens the form, which keeps what is being typed", async (t) => {
      const { open, openForm, profile } = await start(t);
      const reads = watchRequests(profile, "GET", "notify");
      const idle = await open();
      await untilPosition(idle, 1);
      const [typing, saving] = [await openForm(), await openForm()];
      await typing.fill("#contact", "half");
      await eventually(() => reads.length === 2);
      const heard = typing.waitForResponse(
        async (response) =>
          response.url().endsWith("/notify") && (await response.json()).contact !== "",
      );
      await save(saving, "fan@example.com");
      await heard;
      await typing.evaluate(() => fetch("/about"));
      assert.equal(await typing.inputValue("#contact"), "half");
      assert.ok(reads.every((request) => request.frame().page() !== idle));
    });
  });
}
