// Numbers, as the command writes them. This runs in k6 too, which has no `Intl`.

/** @type {(value: number) => string} */
export const figure = (value) => String(Math.round(value)).replace(/\B(?=(\d{3})+$)/g, ",");

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @type {(ms: number) => string} */
export const duration = (ms) => `${Number((ms / 1000).toFixed(1))} s`;
