// The answers to requests that a restart of the Wasm cut short.

/**
 * Returns the origin's response if the request was forwarded, since that may confirm an order.
 * Otherwise it returns a 503.
 *
 * A release that the origin asks for is not made, so that session runs out by itself.
 * @param {Request} request
 * @param {Env} env
 * @param {import("./context.js").Context} context
 */
export async function answerWithoutWasm(request, { ORIGIN }, { originResponse }) {
  const response = await originResponse?.catch(() => undefined);
  if (!response)
    return request.headers.get("accept")?.startsWith("text/html")
      ? restartedPage(request)
      : unavailable();
  const copy = new Response(response.body, response);
  // Only the Wasm knows whether the page is guarded, so no cache may keep it.
  for (const name of response.headers.keys()) {
    if (/(cache|surrogate|edge)-control$|^x-accel-expires$/.test(name)) copy.headers.delete(name);
  }
  copy.headers.set("cache-control", "private, no-store");
  copy.headers.delete("anteroom-release");
  // An origin that names its own address would send the visitor round the gate.
  const target = URL.parse(copy.headers.get("location") ?? "");
  if (ORIGIN && target && target.host === new URL(ORIGIN).host) {
    copy.headers.set("location", target.href.slice(target.origin.length).replace(/^\/+/, "/"));
  }
  return copy;
}

/** Returns the same problem as `answer.rs` writes. */
export function unavailable() {
  const problem = { status: 503, code: "unavailable", detail: "the Worker restarted; try again" };
  return answer(JSON.stringify(problem), "application/problem+json");
}

/**
 * Returns a page for a person. It loads again by itself, so that they do not miss their turn, unless it
 * answers a form. It is in English, since the Wasm has the translations.
 * @param {Request} request
 */
function restartedPage({ method }) {
  const isForm = method !== "GET";
  const html = `<!doctype html><html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1"><title>One moment</title>
<link rel="stylesheet" href="/_anteroom/waiting.css">
<main id="waiting" data-state="notice"><div class="card"><h1 id="heading">One moment</h1>
<p id="detail">${isForm ? "Your form wasn’t sent. Go back, and send it again." : "This page will try again by itself."}</p>
<a id="${isForm ? "back" : "retry"}" class="button" href="${isForm ? "/" : ""}">${isForm ? "Go back" : "Try again"}</a>
</div></main><script type="module" src="/_anteroom/notice.js"></script>`;
  const response = answer(html, "text/html; charset=utf-8");
  if (!isForm) response.headers.set("refresh", response.headers.get("retry-after") ?? "");
  return response;
}

/**
 * @param {string} body
 * @param {string} type
 */
function answer(body, type) {
  const seconds = String(1 + Math.floor(Math.random() * 4));
  const headers = { "content-type": type, "cache-control": "no-store", "retry-after": seconds };
  return new Response(body, { status: 503, headers });
}
