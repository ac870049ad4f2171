import { parentPort, workerData } from "node:worker_threads";
import type { PlayerWrite } from "../../rooms/players/player-store.js";
import { SqliteDatabase } from "./sqlite-database.js";

export type WorkerCall =
  | { readonly method: "open" | "close" }
  | { readonly method: "load"; readonly playerId: string }
  | {
      readonly method: "claim";
      readonly playerId: string;
      readonly holder: string;
      readonly onlyFrom?: string;
    }
  | { readonly method: "save"; readonly writes: readonly PlayerWrite[] };

/** Answers come in the order of the calls. */
export type WorkerAnswer = { readonly result: unknown } | { readonly error: string };

let database: SqliteDatabase | undefined;

function perform(call: WorkerCall): unknown {
  database ??= new SqliteDatabase(workerData as string);
  switch (call.method) {
    case "open":
      return undefined;
    case "load":
      return database.load(call.playerId);
    case "claim":
      return database.claim(call.playerId, call.holder, call.onlyFrom);
    case "save":
      return database.save(call.writes);
    case "close":
      return database.close();
  }
}

parentPort?.on("message", (call: WorkerCall) => {
  let answer: WorkerAnswer;
  try {
    answer = { result: perform(call) };
  } catch (error) {
    answer = { error: (error as Error).message };
  }
  parentPort?.postMessage(answer);
});
