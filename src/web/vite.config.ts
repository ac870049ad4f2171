import { fileURLToPath } from "node:url";
import { defineConfig } from "vite";

const fromHere = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

export default defineConfig({
  root: fromHere("."),
  // Relative, so that the page also works under a proxy's path prefix.
  base: "./",
  build: { outDir: fromHere("../../dist/page"), emptyOutDir: true },
});
