import fc from "fast-check";

// A fixed seed keeps every run alike. Set TEST_SEED to explore further.
fc.configureGlobal({ seed: Number(process.env.TEST_SEED ?? 20) });
