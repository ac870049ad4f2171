import { parentPort, Worker } from "node:worker_threads";
import { packagePath } from "../rooms/base/package-root.js";

/** Answers come in the order of the calls. */
type Answer = { readonly result: unknown } | { readonly error: string };

/** Has a worker thread do calls one after another. If it dies, its calls fail and the next call starts another. */
export class WorkerCaller<Call> {
  readonly #script: string;
  readonly #workerData: unknown;
  readonly #waiting: ((answer: Answer) => void)[] = [];
  #worker: Worker | undefined;

  /** `script` is a built file in this package, which runs `answerCalls`. */
  constructor(script: string, workerData: unknown) {
    this.#script = script;
    this.#workerData = workerData;
  }

  call<T>(call: Call): Promise<T> {
    return new Promise((resolve, reject) => {
      this.#worker ??= this.#start();
      this.#worker.postMessage(call);
      this.#waiting.push((answer) =>
        "error" in answer ? reject(new Error(answer.error)) : resolve(answer.result as T),
      );
    });
  }

  async terminate(): Promise<void> {
    await this.#worker?.terminate();
  }

  #start(): Worker {
    const worker = new Worker(packagePath(this.#script), { workerData: this.#workerData, execArgv: [] });
    let cause = "the worker thread ended";
    worker.on("message", (answer: Answer) => this.#waiting.shift()?.(answer));
    worker.on("error", (error: Error) => {
      cause = error.message;
    });
    worker.on("exit", () => {
      this.#worker = undefined;
      for (const settle of this.#waiting.splice(0)) settle({ error: cause });
    });
    return worker;
  }
}

/** The worker's side of a `WorkerCaller`. */
export function answerCalls<Call>(
  perform: (call: Call) => unknown,
  messageOf = (error: unknown): string => (error as Error).message,
): void {
  parentPort?.on("message", (call: Call) => {
    let answer: Answer;
    try {
      answer = { result: perform(call) };
    } catch (error) {
      answer = { error: messageOf(error) };
    }
    parentPort?.postMessage(answer);
  });
}
