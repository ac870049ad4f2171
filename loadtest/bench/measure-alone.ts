import { once } from "node:events";
import { Worker } from "node:worker_threads";

/** Runs a job in a thread of its own, so that nothing is timed on code that was compiled for something else. */
export async function measureAlone<Result>(script: URL, job: object): Promise<Result> {
  const worker = new Worker(script, { workerData: job });
  const [result] = await once(worker, "message");
  await worker.terminate();
  return result;
}
