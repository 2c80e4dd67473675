// The answers of last resort, for requests that a restart of the Wasm has cut short. They must not need the Wasm.

/**
 * Returns a 503, which is a page for a person.
 * @param {Request} request
 */
export function interrupted(request) {
  const wantsPage = request.headers.get("accept")?.startsWith("text/html");
  return wantsPage ? restartedPage(request) : unavailable();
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
