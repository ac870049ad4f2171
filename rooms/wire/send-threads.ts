import type { Socket } from "node:net";
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import type { Log } from "../base/log.js";
import { packagePath } from "../base/package-root.js";
import { OUTBOX_COUNT, Outboxes } from "./outboxes.js";
import type { SendThreadData, SendThreadNews } from "./send-thread.js";
import { type Posting, ThreadedSocket } from "./threaded-socket.js";

export const MAX_SEND_THREADS = 16;
/** With fewer, the writes take too little of a tick to be worth a thread's memory. */
const SOCKETS_FOR_FIRST_THREAD = 500;
/** A write each then takes a thread about half of a tick. */
const SOCKETS_PER_THREAD = 2500;
/** Waking a thread costs about as much as this many writes, and a Pong should not wait behind a tick's patches. */
const FEW_POSTS = 3;
const POSTS_PER_WOKEN_THREAD = 256;

/** How many send threads a process starts by itself. One core is the rooms'. */
export function defaultSendThreads(socketCount: number, cores: number): number {
  if (socketCount < SOCKETS_FOR_FIRST_THREAD) return 0;
  return Math.min(Math.ceil(socketCount / SOCKETS_PER_THREAD), cores - 1, MAX_SEND_THREADS);
}

export function checkSendThreads(count: number | undefined): void {
  if (count === undefined || (Number.isInteger(count) && count >= 0 && count <= MAX_SEND_THREADS)) return;
  throw new RangeError(`sendThreads must be a whole number from 0 to ${MAX_SEND_THREADS}; got ${count}`);
}

/**
 * The threads that write to a world's sockets in place of the rooms' thread. No socket belongs to one of them:
 * each takes whichever outboxes are due. They start as sockets come, and while none runs, nothing is posted.
 */
export class SendThreads implements Posting {
  outboxes: Outboxes | undefined;
  readonly #wanted: (socketCount: number) => number;
  readonly #log: Log;
  readonly #sockets = new Map<number, ThreadedSocket>();
  /** By sender. */
  readonly #workers = new Map<number, Worker>();
  #runningCount = 0;
  #mayStart = true;
  #isClosed = false;
  /** Since the threads were last woken. */
  #postCount = 0;
  readonly #firstPosted = new Int32Array(FEW_POSTS);

  constructor(count: number | undefined, log: Log) {
    const cores = availableParallelism();
    this.#wanted = (socketCount) => count ?? defaultSendThreads(socketCount, cores);
    this.#log = log;
  }

  get runningCount(): number {
    return this.#runningCount;
  }

  /** Returns whether bytes for the socket may be posted from now on. */
  adopt(socket: Socket, descriptor: number): boolean {
    const hasOutbox = descriptor >= 0 && descriptor < OUTBOX_COUNT && !socket.destroyed;
    if (!hasOutbox || this.#wanted(OUTBOX_COUNT) === 0) return false;
    const forget = (): void => void this.#sockets.delete(descriptor);
    this.#sockets.set(descriptor, new ThreadedSocket(socket, descriptor, this, forget));
    this.start();
    return true;
  }

  /** Starts as many as are wanted for the sockets so far. */
  start(): void {
    for (let sender = this.#wanted(this.#sockets.size); sender > 0 && this.#mayStart; sender--) {
      try {
        if (!this.#workers.has(sender)) this.#startThread(sender);
      } catch (err) {
        this.#giveUp(err);
      }
    }
  }

  post(descriptor: number, bytes: Uint8Array): boolean {
    if (this.#runningCount === 0 || !this.outboxes?.add(descriptor, bytes)) return false;
    if (this.#postCount === 0) process.nextTick(this.#dispatch);
    if (this.#postCount < FEW_POSTS) this.#firstPosted[this.#postCount] = descriptor;
    this.#postCount++;
    return true;
  }

  /** Whatever is still in an outbox is sent from this thread. */
  async close(): Promise<void> {
    this.#mayStart = false;
    this.#isClosed = true;
    this.outboxes?.stop();
    for (const worker of this.#workers.values()) {
      worker.ref();
      await new Promise((resolve) => worker.once("exit", resolve));
    }
    process.off("exit", this.#sendAllNow);
  }

  readonly #sendAllNow = (): void => {
    for (const socket of this.#sockets.values()) socket.sendNow();
  };

  readonly #dispatch = (): void => {
    const count = this.#postCount;
    this.#postCount = 0;
    if (count > FEW_POSTS) this.outboxes?.wake(Math.ceil(count / POSTS_PER_WOKEN_THREAD));
    else for (const descriptor of this.#firstPosted.slice(0, count)) this.#sockets.get(descriptor)?.sendNow();
  };

  #startThread(sender: number): void {
    if (!this.outboxes) process.on("exit", this.#sendAllNow);
    this.outboxes ??= new Outboxes();
    const workerData: SendThreadData = { memory: this.outboxes.memory, sender };
    const worker = new Worker(packagePath("dist/rooms/wire/send-thread.js"), { workerData, execArgv: [] });
    let hasRun = false;
    let cause: unknown;
    worker.on("message", (news: SendThreadNews) => {
      if (news !== "running") return this.#sockets.get(news)?.sendNow();
      hasRun = true;
      this.#log.info({ sendThreads: ++this.#runningCount }, "a send thread has started");
    });
    worker.on("error", (error) => {
      cause = error;
    });
    worker.on("exit", () => {
      this.#workers.delete(sender);
      if (hasRun) this.#takeOverFrom(sender, cause);
      else this.#giveUp(cause);
    });
    // Only now, since listening for messages undoes it.
    worker.unref();
    this.#workers.set(sender, worker);
  }

  #takeOverFrom(sender: number, err: unknown): void {
    this.#runningCount--;
    // Nobody knows how much of that write the client has had.
    const cut = this.#sockets.get(this.outboxes?.abandon(sender) ?? -1);
    cut?.socket.destroy();
    this.#sendAllNow();
    if (this.#isClosed) return;
    this.#log.error({ err, connectionsCut: cut ? 1 : 0 }, "a send thread died, and is being replaced");
    this.start();
  }

  #giveUp(err: unknown): void {
    this.#mayStart = false;
    this.#log.error({ err }, "a send thread could not be started, and no more will be");
  }
}
