import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { holdsWithin } from "../../loadtest/bots/holds-within.js";
import { killAtExit } from "../../loadtest/bots/leftovers.js";
import { distance, GRID_SIZE } from "../../shared/index.js";
import { connect, createGuestKey } from "../../src/client/index.js";
import { openSqliteStore } from "../../src/index.js";

const START_TIMEOUT_MS = 300_000;
const UNSHARE = [
  ...(process.getuid?.() === 0 ? [] : ["--map-root-user"]),
  ...["--pid", "--fork", "--kill-child", "--mount-proc"],
];

export function hasPidNamespaces(): boolean {
  return spawnSync("unshare", [...UNSHARE, "true"]).status === 0;
}

/**
 * Runs a command as a container does, has a player walk, and sends SIGTERM. Throws unless the player was saved where
 * they stood, and gives the exit code.
 */
export async function stopAsFirstProcess(cwd: string, command: string, data: string): Promise<number | null> {
  const env = { ...process.env, PORT: "0", TRUESTEP_HOST: "127.0.0.1", TRUESTEP_DATA: data };
  const namespace = spawn("unshare", [...UNSHARE, ...command.split(" ")], { cwd, env, stdio: "pipe" });
  const kill = killAtExit(namespace);
  const closed = once(namespace, "close");
  let output = "";
  for (const stream of [namespace.stdout, namespace.stderr]) {
    stream.on("data", (chunk) => {
      output += chunk;
    });
  }
  try {
    const urlOf = (): string | undefined => /listening on (\S+)\n/.exec(output)?.[1];
    await holdsWithin(START_TIMEOUT_MS, () => urlOf() !== undefined || namespace.exitCode !== null);
    const guestKey = createGuestKey();
    const player = await connect({ url: urlOf() ?? assert.fail(output), guestKey, reconnectMs: 0 });
    const goal = { x: player.position.x + GRID_SIZE, y: player.position.y };
    player.moveTo(goal);
    assert(
      await holdsWithin(20_000, () => distance(player.debug.serverPosition, goal) < GRID_SIZE / 4),
      "nobody walked",
    );

    const { pid } = namespace;
    process.kill(Number(readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8")), "SIGTERM");
    const [code] = await closed;
    await player.leave();
    const store = await openSqliteStore(data);
    const stored = store.load(`guest:${createHash("sha256").update(guestKey).digest("hex")}`);
    const { holder, record } = await stored.finally(() => store.close());
    // Only the last save lets go of the player.
    assert(
      !holder && record && distance(record, goal) < GRID_SIZE / 4,
      `${command} did not save: ${JSON.stringify({ goal, holder, record })} ${output}`,
    );
    return code;
  } finally {
    await kill();
  }
}
