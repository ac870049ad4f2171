/** How far behind the latest news others are drawn: a leg is sent a tick after it starts, and the tick takes time. */
const VIEW_MARGIN_TICKS = 1.5;
/** A sample this far from the median is a stall, and no measure of jitter. */
export const JITTER_CAP_TICKS = 3;

/** The interpolation delay, on top of the network's. */
export function viewMarginTicks(patchIntervalTicks: number): number {
  return VIEW_MARGIN_TICKS + (patchIntervalTicks - 1);
}

/** 0 if there are none. */
export function lowerMedian(values: readonly number[]): number {
  return [...values].sort((a, b) => a - b)[(values.length - 1) >> 1] ?? 0;
}

/** The highest of some delays in ticks, stalls left out. */
export function highestUsual(ticks: readonly number[]): number {
  const median = lowerMedian(ticks);
  return Math.max(median, ...ticks.filter((value) => value <= median + JITTER_CAP_TICKS));
}
