import { dirname } from "node:path";
import { workerData } from "node:worker_threads";
import type { PlayerWrite } from "../../rooms/players/player-store.js";
import { answerCalls } from "../worker-calls.js";
import { SqliteDatabase } from "./sqlite-database.js";
import { explain } from "./sqlite-file.js";
import { lockFileIn } from "./sqlite-lock.js";

export type WorkerCall =
  | { readonly method: "open" | "watchLock" | "checkWritable" | "close" }
  | { readonly method: "load"; readonly playerId: string }
  | {
      readonly method: "claim";
      readonly playerId: string;
      readonly holder: string;
      readonly onlyFrom?: string;
    }
  | { readonly method: "deleteHeld"; readonly playerId: string; readonly holder: string }
  | { readonly method: "expireGuests"; readonly savedBeforeMs: number; readonly afterId: string | undefined }
  | { readonly method: "save"; readonly writes: readonly PlayerWrite[] };

const file = workerData as string;
let database: SqliteDatabase | undefined;

function perform(call: WorkerCall): unknown {
  if (call.method === "close") return database?.close();
  const opened = database ?? new SqliteDatabase(file);
  database = opened;
  return opened.watch.guard(() => {
    switch (call.method) {
      case "watchLock":
        return opened.watch.include(lockFileIn(dirname(file)));
      case "checkWritable":
        return opened.checkWritable();
      case "load":
        return opened.load(call.playerId);
      case "claim":
        return opened.claim(call.playerId, call.holder, call.onlyFrom);
      case "save":
        return opened.save(call.writes);
      case "deleteHeld":
        return opened.deleteHeld(call.playerId, call.holder);
      case "expireGuests":
        return opened.expireGuests(call.savedBeforeMs, call.afterId);
      default:
        return undefined;
    }
  });
}

answerCalls(perform, explain);
