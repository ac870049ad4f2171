import { fork } from "node:child_process";
import { packagePath } from "../../rooms/base/package-root.js";
import { killAtExit } from "../bots/leftovers.js";

// biome-ignore lint/suspicious/noExplicitAny: each method has arguments of its own
type Methods = Record<string, (...args: any[]) => unknown>;

interface Call {
  readonly id: number;
  readonly method: string;
  readonly args: unknown[];
}

interface Answer {
  readonly id: number;
  readonly value?: unknown;
  readonly error?: string;
}

/** A child process whose methods can be called. */
export interface Worker<M extends Methods> {
  call<Name extends keyof M & string>(
    method: Name,
    ...args: Parameters<M[Name]>
  ): Promise<Awaited<ReturnType<M[Name]>>>;
  kill(): Promise<void>;
}

/** Runs a script of `workers/`, or another, in a fresh process, so that no measurement inherits another's heap or JIT. */
export function startWorker<M extends Methods>(
  name: "server" | "bots" | "offline" | "idle" | "rejoin-server" | "rejoin-bots" | URL,
): Worker<M> {
  const child = fork(name instanceof URL ? name : packagePath(`dist/loadtest/bench/workers/${name}.js`), {
    execArgv: ["--expose-gc"],
    // Plain JSON would turn NaN into null.
    serialization: "advanced",
    // Our stdout may be JSON, so theirs goes to stderr.
    stdio: ["ignore", 2, 2, "ipc"],
  });
  const kill = killAtExit(child);
  const waiting = new Map<number, (answer: Answer) => void>();
  let callCount = 0;
  child.on("message", (answer: Answer) => waiting.get(answer.id)?.(answer));
  child.on("exit", (code, signal) => {
    for (const [id, settle] of waiting)
      settle({ id, error: `the ${name} process ended (${signal ?? code})` });
  });
  return {
    kill,
    call: (method, ...args) =>
      new Promise((resolve, reject) => {
        const id = callCount++;
        const settle = ({ value, error }: Answer): void => {
          waiting.delete(id);
          if (error === undefined) resolve(value as never);
          else reject(new Error(error));
        };
        waiting.set(id, settle);
        const call: Call = { id, method, args };
        child.send(call, (error) => error && settle({ id, error: `the ${name} process has ended` }));
      }),
  };
}

/** The child's side. It exits when its parent has gone, even one that was killed outright. */
export function answerCalls(methods: Methods): void {
  process.on("disconnect", () => process.exit());
  process.on("message", async ({ id, method, args }: Call) => {
    let answer: Answer;
    try {
      answer = { id, value: await methods[method](...args) };
    } catch (error) {
      answer = { id, error: error instanceof Error ? error.message : String(error) };
    }
    process.send?.(answer, undefined, undefined, () => {});
  });
}
