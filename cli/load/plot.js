// Draws figures over time as an SVG line chart. Titles and names are not escaped.

import { figure } from "../words.js";

const [WIDTH, HEIGHT] = [760, 400];
const [LEFT, RIGHT, TOP, BOTTOM] = [60, 735, 70, 350];
/** Told apart with any kind of colour blindness. */
const COLOURS = ["#d55e00", "#009e73", "#0072b2"];

/**
 * @param {string} title
 * @param {{name: string, perSecond: number[], isLimit?: boolean}[]} curves
 */
export function plot(title, curves) {
  const times = ticks(Math.max(...curves.map(({ perSecond }) => perSecond.length)));
  const rates = ticks(Math.max(...curves.flatMap(({ perSecond }) => perSecond)));
  const x = scale(times, LEFT, RIGHT);
  const y = scale(rates, BOTTOM, TOP);

  const lines = curves.flatMap(({ name, perSecond, isLimit }, index) => {
    const points = perSecond.map((rate, second) => `${x(second)},${y(rate)}`).join(" ");
    const style = isLimit ? `stroke="#444" stroke-dasharray="6 4"` : `stroke="${COLOURS[index]}"`;
    const stroke = `fill="none" ${style} stroke-width="2"`;
    const legend = LEFT + (index * (RIGHT - LEFT)) / curves.length;
    return [
      `<polyline points="${points}" ${stroke} stroke-linejoin="round"/>`,
      `<path d="M${legend} 46h18" ${stroke}/>`,
      text(legend + 24, 50, "start", name),
    ];
  });

  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${HEIGHT}" font-family="sans-serif" font-size="12">`,
    `<title>${title}</title>`,
    `<rect width="${WIDTH}" height="${HEIGHT}" fill="white"/>`,
    `<text x="${LEFT}" y="24" font-size="14" font-weight="bold">${title}</text>`,
    ...rates.map((rate) => `<path d="M${LEFT} ${y(rate)}H${RIGHT}" stroke="#ddd"/>`),
    ...rates.map((rate) => text(LEFT - 8, y(rate) + 4, "end", figure(rate))),
    ...times.map((time) => text(x(time), BOTTOM + 18, "middle", figure(time))),
    text((LEFT + RIGHT) / 2, BOTTOM + 38, "middle", "Seconds since the first arrival"),
    ...lines,
    "</svg>\n",
  ].join("\n");
}

/** @type {(x: number, y: number, anchor: string, content: string) => string} */
const text = (x, y, anchor, content) =>
  `<text x="${x}" y="${y}" text-anchor="${anchor}">${content}</text>`;

/** @type {(ticks: number[], from: number, to: number) => (value: number) => number} */
const scale = (ticks, from, to) => (value) =>
  Math.round(from + ((to - from) * value) / Math.max(1, ...ticks));

/**
 * A handful of round values, from 0 to at least `most`.
 * @param {number} most
 */
function ticks(most) {
  const rough = Math.max(1, most / 6);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * ([1, 2, 5].find((multiple) => multiple * unit >= rough) ?? 10);
  return Array.from({ length: Math.ceil(most / step) + 1 }, (_, index) => index * step);
}
