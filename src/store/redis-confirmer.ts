import type { Redis } from "ioredis";
import { infoOf } from "./redis-settings.js";

/** Longer than `appendfsync everysec` takes. */
const WAIT_MS = 2000;

/**
 * Waits until writes are in the append-only file and on the replicas. WAIT blocks its connection, so this has one of
 * its own. That may lead to another Redis after a failover, so each write leaves a receipt, a key which this deletes:
 * a log that has the deletion has the write.
 */
export class RedisConfirmer {
  readonly #redis: Redis;
  #canWaitForDisk = true;
  /** Those who come during a wait share the next. */
  #next: { readonly receipts: string[]; readonly found: Promise<Set<string>> } | undefined;
  #idle: Promise<unknown> = Promise.resolve();

  constructor(redis: Redis) {
    this.#redis = redis;
  }

  async confirm(receipts: readonly string[]): Promise<void> {
    if (receipts.length === 0) return;
    const round = this.#next ?? this.#planRound();
    round.receipts.push(...receipts);
    const found = await round.found;
    if (!receipts.every((receipt) => found.has(receipt)))
      throw new Error("Redis has lost a write that it had taken");
  }

  #planRound(): { readonly receipts: string[]; readonly found: Promise<Set<string>> } {
    const receipts: string[] = [];
    const found = this.#idle.then(() => {
      this.#next = undefined;
      return this.#wait(receipts);
    });
    this.#idle = found.catch(() => {});
    this.#next = { receipts, found };
    return this.#next;
  }

  async #wait(receipts: readonly string[]): Promise<Set<string>> {
    const info = await infoOf(this.#redis);
    if (info.aof_enabled !== "1") throw new Error("Redis now has appendonly no, and cannot confirm a write");
    const replicas = Object.entries(info).filter(
      ([name, value]) => /^slave\d+$/.test(name) && value?.includes("state=online"),
    ).length;
    // Sent together, so that they all go over one connection or fail.
    const [deleted, isOnDisk, copies] = await Promise.all([
      Promise.all(receipts.map((receipt) => this.#redis.del(receipt))),
      this.#waitForDisk(),
      replicas > 0 ? this.#redis.wait(replicas, WAIT_MS) : 0,
    ]);
    if (!isOnDisk)
      throw new Error("Redis has not synced its append-only file in time; check its appendfsync");
    if (copies < replicas) throw new Error(`only ${copies} of Redis's ${replicas} replicas have the write`);
    return new Set(receipts.filter((_, index) => deleted[index] === 1));
  }

  /** Before 7.2, Redis cannot tell. It has by now given the write to the operating system. */
  async #waitForDisk(): Promise<boolean> {
    if (!this.#canWaitForDisk) return true;
    try {
      const [synced] = (await this.#redis.call("WAITAOF", 1, 0, WAIT_MS)) as number[];
      return synced === 1;
    } catch (error) {
      if (!(error as Error).message.includes("unknown command")) throw error;
      // It may be upgraded without our process being restarted.
      this.#canWaitForDisk = false;
      this.#redis.once("ready", () => {
        this.#canWaitForDisk = true;
      });
      return true;
    }
  }
}
