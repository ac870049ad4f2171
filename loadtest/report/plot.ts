import { escapeHtml, figure } from "./format.js";

export interface Series {
  readonly name: string;
  /** One a second, from second 1. NaN leaves a gap. */
  readonly values: readonly number[];
}

const WIDTH = 480;
const HEIGHT = 220;
const MARGIN = { left: 54, right: 18, top: 10, bottom: 26 };
const AXIS_STEPS = 5;
/** Told apart with any colour vision. */
const COLOURS = ["#0072b2", "#d55e00", "#009e73"];

/** A line chart over time, as an HTML figure with inline SVG. */
export function plot(title: string, series: readonly Series[]): string {
  const seconds = Math.max(1, ...series.map(({ values }) => values.length));
  const highest = series
    .flatMap(({ values }) => values)
    .reduce((most, value) => Math.max(most, value || 0), 0);
  const yStep = roundStep((highest || 1) / AXIS_STEPS);
  const top = yStep * (Math.floor((highest || 1) / yStep) + 1);
  const xOf = (second: number): string =>
    (MARGIN.left + (second / seconds) * (WIDTH - MARGIN.left - MARGIN.right)).toFixed(1);
  const yOf = (value: number): string =>
    (HEIGHT - MARGIN.bottom - (value / top) * (HEIGHT - MARGIN.top - MARGIN.bottom)).toFixed(1);

  const decimals = Math.max(0, -Math.floor(Math.log10(yStep)));
  const yAxis = multiples(yStep, top).map(
    (value) =>
      `<line x1="${xOf(0)}" x2="${xOf(seconds)}" y1="${yOf(value)}" y2="${yOf(value)}"/>` +
      `<text x="${MARGIN.left - 6}" y="${yOf(value)}" dy="4" text-anchor="end">${figure(value, decimals)}</text>`,
  );
  const xAxis = multiples(Math.max(1, roundStep(seconds / (AXIS_STEPS + 1))), seconds).map(
    (second) => `<text x="${xOf(second)}" y="${HEIGHT - 8}" text-anchor="middle">${second} s</text>`,
  );
  const lines = series.map(({ values }, index) => {
    // "h0" makes a dot of a point that has no neighbour.
    const steps = values.map((value, at) =>
      Number.isFinite(value)
        ? `${Number.isFinite(values[at - 1]) ? "L" : "M"}${xOf(at + 1)} ${yOf(value)}h0`
        : "",
    );
    return `<path d="${steps.join("")}" stroke="${COLOURS[index]}"/>`;
  });
  const legend = series.map(
    ({ name }, index) => `<span style="color:${COLOURS[index]}">■ ${escapeHtml(name)}</span>`,
  );
  return `<figure><figcaption><b>${escapeHtml(title)}</b>${series.length > 1 ? legend.join("") : ""}</figcaption>
<svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="${escapeHtml(title)}">${[...yAxis, ...xAxis, ...lines].join("")}</svg></figure>`;
}

/** The least of 1, 2, 5, 10 and so on that is not below `step`. */
function roundStep(step: number): number {
  const power = 10 ** Math.floor(Math.log10(step));
  return power * ([1, 2, 5].find((factor) => factor * power >= step) ?? 10);
}

function multiples(step: number, last: number): number[] {
  return Array.from({ length: Math.floor(last / step + 1e-9) + 1 }, (_, index) => index * step);
}
