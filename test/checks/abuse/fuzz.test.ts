import { spawnSync } from "node:child_process";
import { expect } from "vitest";
import { packagePath } from "../../../rooms/base/package-root.js";
import { drill } from "../../support/runs.js";

drill("a short seeded fuzz causes no crash, no NaN and no lost reply", () => {
  const script = packagePath("dist/test/checks/abuse/fuzz.js");
  const seed = process.env.TEST_SEED ?? "1";
  const { status, stdout, stderr } = spawnSync(process.execPath, [script, "--seed", seed, "--seconds", "3"], {
    encoding: "utf8",
  });
  expect(status, stdout + stderr).toBe(0);
  expect(stdout).toMatch(/server: [1-9]\d* frames \([1-9]\d* replies, [1-9]/);
});
