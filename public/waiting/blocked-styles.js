/**
 * Applies the inline styles that the browser has refused. Anteroom's own Content Security Policy
 * allows them, but a proxy may add a stricter one to every page, such as `default-src 'self'`.
 * A policy does not limit the styles that an allowed script sets, and this costs no request.
 */
export function applyBlockedStyles() {
  // Styles could read a held form, so on such a page only Anteroom's own, in the head, are applied.
  const scope = document.getElementById("held") ? document.head : document;
  for (const element of scope.querySelectorAll("[style]")) {
    const { style } = /** @type {HTMLElement} */ (element);
    if (style.length === 0) style.cssText = element.getAttribute("style") ?? "";
  }
  // Without this, as in Safari before 16.4, the page is plain but can be read.
  if (!document.adoptedStyleSheets) return;
  for (const { sheet, media, textContent } of scope.querySelectorAll("style")) {
    if (sheet) continue;
    const copy = new CSSStyleSheet({ media });
    copy.replaceSync(textContent ?? "");
    document.adoptedStyleSheets = [...document.adoptedStyleSheets, copy];
  }
}
