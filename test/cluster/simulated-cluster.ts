import { vi } from "vitest";
import { Leases } from "../../rooms/players/leases.js";
import { isOlder } from "../../rooms/players/live-record.js";
import { Peers } from "../../rooms/players/peers.js";
import { RESTORE } from "../../rooms/players/player-store.js";
import { sleep } from "../../shared/time/clock.js";
import { memoryStore } from "../../src/store/memory-store.js";
import { SimulatedClock } from "../../src/testing/simulated-clock.js";

const silent = { info() {}, warn() {}, error() {} };
const { ask } = Peers.prototype;

/**
 * The real leases of several processes, with one store that can lose its latest writes. Each call to the store
 * and each question between processes takes a random time, so that a seed stands for one interleaving.
 */
export async function simulatedCluster(processCount, random) {
  const clock = new SimulatedClock();
  const delayMs = () => (random() < 0.15 ? 150 : 10) * random();
  const processes = [];
  /** By session. */
  const owners = new Map();
  let store = memoryStore();
  let journal = [];
  let losses = 0;

  const apply = (call) => {
    journal.push(call);
    return call(store);
  };

  /** Calls arrive in order, and a loss cuts off those that are on their way. */
  function connectionOf(process) {
    let arrivesAtMs = 0;
    const send = async (call) => {
      if (clock.nowMs() < process.connectedAtMs) throw new Error("not connected");
      const lossesBefore = losses;
      arrivesAtMs = Math.max(arrivesAtMs, Math.ceil(clock.nowMs() + delayMs()));
      await sleep(clock, arrivesAtMs - clock.nowMs());
      if (losses > lossesBefore) throw new Error("the connection closed");
      return apply(call);
    };
    return {
      savesGroups: true,
      load: (...args) => send((to) => to.load(...args)),
      claim: (...args) => send((to) => to.claim(...args)),
      save: (writes) => send((to) => to.save(writes)),
      [RESTORE]: (players) => send((to) => restore(to, players)),
    };
  }

  const membership = {
    isRestored: async () => processes.every(({ restoredLosses }) => restoredLosses === losses),
    async untilRestored() {
      while (!(await this.isRestored())) await sleep(clock, 1 + delayMs());
    },
  };

  vi.spyOn(Peers.prototype, "listen").mockImplementation(async function () {
    processes.at(-1).peers = this;
  });
  vi.spyOn(Peers.prototype, "ask").mockImplementation(async (holder, question) => {
    const owner = owners.get(holder.split("/")[1]);
    await sleep(clock, delayMs());
    // All of them have this process's id, so each answers by itself.
    const answer = owner && (await ask.call(owner.peers, holder, question));
    await sleep(clock, delayMs());
    return answer;
  });
  for (let index = 0; index < processCount; index++) {
    const process = { connectedAtMs: 0, restoredLosses: 0, beat: Promise.resolve() };
    process.leases = new Leases(connectionOf(process), membership, clock, silent);
    processes.push(process);
    await process.leases.listen();
  }

  return {
    clock,
    processes,
    stored: (playerId) => store.load(playerId),
    acquire(process, ticket) {
      const sessionId = `session${owners.size}`;
      owners.set(sessionId, process);
      return process.leases.acquire(sessionId, ticket, () => true);
    },
    /** The store goes back to this share of its history. Resolves when every process has restored. */
    async lose(keptShare) {
      losses++;
      journal = journal.slice(0, Math.floor(journal.length * keptShare));
      store = memoryStore();
      for (const process of processes) process.connectedAtMs = clock.nowMs() + 1 + 200 * random() ** 2;
      for (const call of journal) await call(store);
      await Promise.all(
        processes.map(async (process) => {
          await sleep(clock, 200 * random() ** 2);
          // As in its heartbeat: one at a time, and once for all the losses so far.
          process.beat = process.beat.then(async () => {
            const noticed = losses;
            if (process.restoredLosses < noticed) await process.leases.restore();
            process.restoredLosses = noticed;
          });
          await process.beat;
        }),
      );
    },
  };
}

/** What the Redis store does in one script. Nothing comes between these calls, since none of them takes time. */
async function restore(store, players) {
  for (const { playerId, record, holder } of players) {
    const stored = await store.load(playerId);
    const fillsVacancy = holder && !stored.holder && !isOlder(record, stored.record ?? record);
    if (!isOlder(stored.record, record) && !fillsVacancy) continue;
    await store.claim(playerId, holder ?? "leaver");
    await store.save([{ playerId, holder: holder ?? "leaver", record, release: !holder }]);
  }
}
