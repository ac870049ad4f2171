import { readFileSync } from "node:fs";
import { systemClock } from "../../rooms/base/system-clock.js";
import { type CancelTimer, repeat } from "../../shared/time/clock.js";

/** As a container's first process, npm outlives its shell by half a second, and everything ends with it. */
const POLL_MS = 50;

/**
 * Under npx, or an npm script without `exec`, a signal goes from npm to its shell, and Debian's sh dies of it
 * without passing it on. So the end of that shell has to count as the signal.
 */
export function onNpmShellEnd(callback: () => void): CancelTimer {
  const shellPid = process.ppid;
  if (!isNpmShell(shellPid)) return () => {};
  return repeat(systemClock, POLL_MS, () => void (process.ppid === shellPid || callback()), {
    background: true,
  });
}

function isNpmShell(pid: number): boolean {
  const script = process.env.npm_lifecycle_script;
  // A script with a single & means to leave its server running.
  if (!script || /(?<![&>])&(?![&>])/.test(script)) return false;
  try {
    const [, flag, command] = readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0");
    return flag === "-c" && command.startsWith(script);
  } catch {
    return false;
  }
}
