/** A double as an exact integer, in units of 2^-1074. */
function exact(value) {
  const view = new DataView(new ArrayBuffer(8));
  view.setFloat64(0, value);
  const bits = view.getBigUint64(0);
  const exponent = (bits >> 52n) & 0x7ffn;
  const fraction = bits & (2n ** 52n - 1n);
  const size = exponent === 0n ? fraction : (fraction + 2n ** 52n) << (exponent - 1n);
  return bits >> 63n ? -size : size;
}

/** Clips the segment to a closed square, in exact fractions. */
function touchesSquare(from, to, cellX, cellY, radius) {
  let [enter, leave] = [
    [0n, 1n],
    [1n, 1n],
  ];
  const below = ([a, b], [c, d]) => a * d < c * b;
  for (const [start, end, cell] of [
    [from.x, to.x, cellX],
    [from.y, to.y, cellY],
  ]) {
    const [low, high] = [exact(cell * 8) - exact(radius), exact(cell * 8 + 8) + exact(radius)].map(
      (edge) => edge - exact(start),
    );
    const span = exact(end) - exact(start);
    if (span === 0n) {
      if (low > 0n || high < 0n) return false;
      continue;
    }
    const [first, last] =
      span > 0n
        ? [
            [low, span],
            [high, span],
          ]
        : [
            [-high, -span],
            [-low, -span],
          ];
    if (below(enter, first)) enter = first;
    if (below(last, leave)) leave = last;
  }
  return !below(leave, enter);
}

/** Tries every cell near a segment given in units. It shares no code or method with the real line test. */
export function oracleBlocked(blocker, from, to, radius = 0) {
  const margin = 1 + Math.ceil(radius / 8);
  for (
    let y = Math.floor(Math.min(from.y, to.y) / 8) - margin;
    y <= Math.max(from.y, to.y) / 8 + margin;
    y++
  ) {
    for (
      let x = Math.floor(Math.min(from.x, to.x) / 8) - margin;
      x <= Math.max(from.x, to.x) / 8 + margin;
      x++
    ) {
      if (blocker.blocked(x, y) && touchesSquare(from, to, x, y, radius)) return true;
    }
  }
  return false;
}
