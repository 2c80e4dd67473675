/** Shows the HTML that the dashboard posts, in a sandbox from which it cannot reach the token. */

/** Elements to remove. The sandbox would refuse them anyway, but log an error for each. */
const ACTIVE = 'script, link[rel="modulepreload"], meta[http-equiv="refresh" i]';

addEventListener("message", ({ source, origin, data }) => {
  if (source !== parent || origin !== location.origin || typeof data?.html !== "string") return;
  const page = new DOMParser().parseFromString(data.html, "text/html");
  for (const element of page.querySelectorAll(ACTIVE)) element.remove();

  // A new frame each time, as loading into the old one would add to the Back button's history.
  const frame = document.createElement("iframe");
  frame.title = "Waiting page";
  frame.setAttribute("sandbox", "");
  frame.srcdoc = page.documentElement.outerHTML;
  document.body.replaceChildren(frame);
});
