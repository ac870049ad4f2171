// Phaser alone is well over Vite's limit of 500 kB.
export default { logLevel: "warn", build: { outDir: "dist/page", chunkSizeWarningLimit: 2500 } };
