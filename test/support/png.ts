import { PNG } from "pngjs";

/** A PNG file's bytes. A colour is red, green, blue and, if it is not opaque, alpha. */
export function pngOf(
  width: number,
  height: number,
  colorAt: (x: number, y: number) => readonly number[],
): Buffer {
  const png = new PNG({ width, height });
  png.data.fill(255);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) png.data.set(colorAt(x, y), 4 * (y * width + x));
  }
  return PNG.sync.write(png);
}
