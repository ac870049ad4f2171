import fc from "fast-check";
import { afterAll, vi } from "vitest";

// A fixed seed keeps every run alike. Set TEST_SEED to explore further.
fc.configureGlobal({ seed: Number(process.env.TEST_SEED ?? 20) });

// The next file runs in this same process.
afterAll(() => {
  vi.restoreAllMocks().unstubAllEnvs().unstubAllGlobals().useRealTimers();
});
