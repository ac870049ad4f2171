import { expect, test } from "vitest";
import { measureShots } from "../../checks/lag/shots.js";

test.each([150, 300])("at %i ms the deciding screen and the room agree, both ways", async (roundTripMs) => {
  const result = await measureShots({ roundTripMs, jitterMs: 30 }, 1, 1);
  for (const { shots, hits, agreedShare, eventShare } of Object.values(result)) {
    expect(hits).toBeGreaterThan(shots / 10);
    expect(shots).toBeGreaterThan(100);
    expect(Math.min(agreedShare, eventShare)).toBeGreaterThanOrEqual(0.99);
  }
});
