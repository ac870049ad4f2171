import { dirname } from "node:path";
import { workerData } from "node:worker_threads";
import { answerCalls } from "../worker-calls.js";
import { SqliteDatabase } from "./sqlite-database.js";
import { checkedFormatOf, explain, migrateFile } from "./sqlite-file.js";
import { lockFileIn } from "./sqlite-lock.js";

/** What the worker does for its store. */
export interface SqliteCalls extends Omit<SqliteDatabase, "watch"> {
  format(): number;
  migrate(): void;
  watchLock(): void;
}

export interface WorkerCall {
  readonly method: keyof SqliteCalls;
  readonly args: readonly unknown[];
}

const file = workerData as string;
let database: SqliteDatabase | undefined;

function perform({ method, args }: WorkerCall): unknown {
  if (method === "format") return checkedFormatOf(file);
  if (method === "migrate") return migrateFile(file);
  if (method === "close") return database?.close();
  const opened = database ?? new SqliteDatabase(file);
  database = opened;
  return opened.watch.guard(() =>
    method === "watchLock"
      ? opened.watch.include(lockFileIn(dirname(file)))
      : Reflect.apply(opened[method], opened, args),
  );
}

answerCalls(perform, explain);
