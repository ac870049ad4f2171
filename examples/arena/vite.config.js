export default { logLevel: "warn", build: { outDir: "dist/page" } };
