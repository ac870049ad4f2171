import { spawn } from "node:child_process";
import { once } from "node:events";
import { onTestFinished } from "vitest";
import { packagePath } from "../../rooms/base/package-root.js";
import { tempFolder } from "../support/temp.js";

/** Starts a built tool with a temporary folder of its own, so that what it leaves there can be seen. */
export function startTool(script, args) {
  const temp = tempFolder();
  const child = spawn(process.execPath, [packagePath("dist/loadtest", script), ...args], {
    env: { ...process.env, TMPDIR: temp },
  });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].on("data", (chunk) => {
      output[name] += chunk;
    });
  }
  onTestFinished(() => void child.kill("SIGTERM"));
  // Its children share its stderr, so this waits until they have ended too.
  const ended = once(child, "close").then(([code]) => ({ code, ...output }));
  return { child, temp, output, ended };
}
