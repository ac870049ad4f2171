import { getHeapStatistics } from "node:v8";
import { spreadOf } from "../../report/statistics.js";

const CALIBRATION_RUNS = 50;

/** Undefined when a collection ran meanwhile. */
function heapGrowthBytes(work: () => void): number | undefined {
  const before = getHeapStatistics().used_heap_size;
  work();
  const growth = getHeapStatistics().used_heap_size - before;
  return growth < 0 ? undefined : growth;
}

/**
 * The heap bytes that `work` allocates, as the median of many runs with `prepare` before each. Reading the
 * heap's size allocates too, and that much is taken off.
 */
export function allocatedBytes(prepare: () => void, work: () => void, runs: number): number {
  const median = (count: number, measured: () => void): number =>
    spreadOf(
      Array.from({ length: count }, () => {
        prepare();
        return heapGrowthBytes(measured) ?? Number.NaN;
      }),
    ).median;
  return Math.max(0, median(runs, work) - median(CALIBRATION_RUNS, () => {}));
}
