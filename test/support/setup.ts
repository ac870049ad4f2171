import { matchMaker } from "@colyseus/core";
import { Encoder } from "@colyseus/schema";
import fc from "fast-check";
import { afterAll, vi } from "vitest";

// A fixed seed keeps every run alike. Set TEST_SEED to explore further.
fc.configureGlobal({ seed: Number(process.env.TEST_SEED ?? 20) });

// The next file runs in this same process. The benchmark's baseline raises the buffer size, as any app would.
const bufferBytes = Encoder.BUFFER_SIZE;
afterAll(() => {
  Encoder.BUFFER_SIZE = bufferBytes;
  // One file's room may have the name of another's map.
  for (const name of Object.keys(matchMaker.getAllHandlers())) matchMaker.removeRoomType(name);
  vi.restoreAllMocks().unstubAllEnvs().unstubAllGlobals().useRealTimers();
});
