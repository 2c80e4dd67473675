// Small jobs on the runtime's requests and responses, which cost less here than from the Wasm. `js.rs` declares them.

/* global HTMLRewriter */

/**
 * Reads what is left of a body, unless something else is reading it.
 * @param {Request} request
 */
export async function discardBody({ body }) {
  if (!body?.locked) await body?.pipeTo(new WritableStream());
}

/**
 * Cancels a copy of a body, or leaves the rest of the original to other readers.
 * @param {ReadableStreamDefaultReader} reader
 * @param {boolean} isCopy
 */
export function stopReading(reader, isCopy) {
  const stop = async () => (isCopy ? reader.cancel() : reader.releaseLock());
  // It fails if the client has gone.
  stop().catch(() => {});
}

/**
 * Returns the names with commas between them, since one text reaches the Wasm for less than a list does.
 * @param {Headers} headers
 */
export function headerNames(headers) {
  return [...headers.keys()].join();
}

/**
 * Returns a copy whose headers can be changed.
 * @param {Response} response
 */
export function copyOf(response) {
  return new Response(response.body, response);
}

/**
 * Returns a page with `html` at the start of its head. HTML may leave out the tags for the head and the body.
 * @param {Response} response
 * @param {string} html
 */
export function withInHead(response, html) {
  const asHtml = { html: true };
  const left = [html];
  const take = () => left.pop() ?? "";
  return new HTMLRewriter()
    .on("head", { element: (head) => void head.prepend(take(), asHtml) })
    .on("body", { element: (body) => void body.prepend(take(), asHtml) })
    .on("script", { element: (script) => void script.before(take(), asHtml) })
    .onDocument({ end: (end) => void end.append(take(), asHtml) })
    .transform(response);
}

/**
 * Returns a copy of a response, with these headers set.
 * @param {Response | Promise<Response>} pending
 * @param {{headers: Headers}} init
 */
export async function withHeaders(pending, { headers }) {
  const copy = copyOf(await pending);
  for (const [name, value] of headers) copy.headers.set(name, value);
  return copy;
}
