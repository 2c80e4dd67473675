/** Makes a button that is pressed twice do its work once. */

/**
 * Drops the second click of a double click on any button in `root`. A quick answer can arrive between the two.
 * @param {HTMLElement} root
 */
export function ignoreSecondClicks(root) {
  // The same function is never added twice.
  root.addEventListener("click", dropSecondClick, { capture: true });
}

/** @param {MouseEvent} click */
function dropSecondClick(click) {
  const isOnButton = click.target instanceof Element && click.target.closest("button, summary");
  if (click.detail < 2 || !isOnButton) return;
  click.preventDefault();
  click.stopPropagation();
}

/**
 * Returns a function that does `action`, unless its last call had the same value and is still under way.
 * @template [T=void]
 * @param {(value: T) => Promise<unknown>} action
 * @returns {(value: T) => Promise<void>}
 */
export function unlessUnderWay(action) {
  /** @type {{ value: T } | undefined} */
  let underWay;
  return async (value) => {
    if (underWay && underWay.value === value) return;
    const call = (underWay = { value });
    await action(value).finally(() => underWay === call && (underWay = undefined));
  };
}
