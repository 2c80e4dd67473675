// The documented settings for shops that do not run in any test. Their requests are imitated here.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { assertFromOrigin, assertProblem, startSite } from "../../support/index.js";
import { recipe } from "../../support/recipes.js";

const form = (body) => ({
  method: "POST",
  headers: { "Content-Type": "application/x-www-form-urlencoded" },
  body,
});

const multipart = (name, value) => ({
  method: "POST",
  headers: { "Content-Type": "multipart/form-data; boundary=edge" },
  body: `--edge\r\nContent-Disposition: form-data; name="${name}"\r\n\r\n${value}\r\n--edge--\r\n`,
});

const json = (json) => ({ method: "POST", json });

const BATCH = json({ requests: [{ path: "/wc/store/v1/cart/add-item", body: { id: 7 } }] });

/** Each shop's requests, as a path and any options. */
const SHOPS = {
  WooCommerce: {
    guarded: [
      ["/cart/"],
      ["/checkout/"],
      ["/shop/?add-to-cart=7&quantity=2"],
      ["/product/ticket/", multipart("add-to-cart", "7")],
      ["/?wc-ajax=add_to_cart", form("product_id=7")],
      ["/?wc-ajax=checkout", form("billing_first_name=Zoe")],
      ["/", form("wc-ajax=checkout&billing_first_name=Zoe")],
      ["/about/", form("woocommerce_checkout_place_order=Place+order")],
      ["/about/", form("woocommerce_checkout_place_order=")],
      ["/wp-admin/admin-ajax.php", form("action=woocommerce_add_to_cart&product_id=7")],
      ["/wp-admin/admin-ajax.php?action=woocommerce_checkout", form("billing_first_name=Zoe")],
      ["/wp-json/wc/store/v1/cart/add-item", json({ id: 7 })],
      ["/wp-json/wc/store/v1/checkout?_locale=site", json({ payment_method: "bacs" })],
      ["/wp-json/wc/store/checkout", json({ payment_method: "bacs" })],
      ["/index.php/wp-json/wc/store/v1/checkout", json({ payment_method: "bacs" })],
      ["/wp-json/wc/store/v1/batch", BATCH],
      ["/wp-json/batch/v1", BATCH],
      ["/?rest_route=/batch/v1", BATCH],
      ["/index.php?rest_route=%2Fwc%2Fstore%2Fv1%2Fcheckout", json({ payment_method: "bacs" })],
      ["/about/", form("rest_route=/wc/store/v1/cart/add-item&id=7")],
      // An open URL does not carry an order past the gate.
      ["/checkout/order-received/41/?wc-ajax=checkout", form("billing_first_name=Zoe")],
      ["/?wc-ajax=get_refreshed_fragments&add-to-cart=7", form("time=1")],
    ],
    open: [
      ["/"],
      ["/shop/"],
      ["/product/ticket/"],
      ["/?wc-ajax=get_refreshed_fragments", form("time=1")],
      ["/?wc-ajax=get_variation", form("product_id=7")],
      ["/checkout/order-received/41/?key=wc_order_example"],
      ["/checkout/order-pay/41/?pay_for_order=true"],
      ["/wc-api/WC_Gateway_Paypal/", form("payment_status=Completed")],
      ["/?wc-api=wc_stripe", json({ type: "charge.succeeded" })],
      ["/wp-json/wc/v3/orders"],
      ["/?rest_route=/wp/v2/posts"],
      ["/wp-admin/admin-ajax.php", form("action=heartbeat")],
      ["/wp-content/plugins/woocommerce/assets/js/frontend/checkout.min.js"],
    ],
  },
  pretix: {
    guarded: [
      ["/club/summer/"],
      ["/club/summer/cart/add", form("item_1=1&ajax=1")],
      ["/club/summer/w/abcdefghijklmnop/cart/add", form("item_1=1&ajax=1")],
      ["/club/summer/checkout/confirm/", form("ajax=1")],
    ],
    open: [
      ["/club/"],
      ["/control/"],
      ["/club/summer/theme.css"],
      ["/club/summer/order/ABC12/example/"],
      ["/club/summer/ticket/ABC12/1/example/"],
    ],
  },
};

for (const [name, { guarded, open }] of Object.entries(SHOPS)) {
  describe(`the recipe for ${name}`, async () => {
    const { anteroom, origin } = await startSite();
    await anteroom.createEvent("sale", { ...recipe(name), ratePerMinute: 0 });

    test("guards each way to a cart or an order, and a token opens it", async () => {
      await anteroom.admit("sale", { count: 1 });
      const shopper = await anteroom.visitor("sale").enter();
      for (const [path, options] of guarded) {
        const before = origin.requests.length;
        const refusal = await anteroom.request(path, options);
        assert.equal(origin.requests.length, before, `${path} reached the shop`);
        assertProblem(refusal, 429, "admission_required");
        assertFromOrigin(await shopper.request(path, options));
      }
    });

    test("leaves the rest of the shop open", async () => {
      for (const [path, options] of open) {
        const response = await anteroom.request(path, options);
        assert.equal(response.status, 200, `${path} is guarded`);
        assertFromOrigin(response);
      }
    });
  });
}
