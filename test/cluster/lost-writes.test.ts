import { matchMaker } from "@colyseus/core";
import fc from "fast-check";
import { afterAll, afterEach, beforeAll, expect, test, vi } from "vitest";
import { pick, seededRandom } from "../../shared/math/random.js";
import { sleep } from "../../shared/time/clock.js";
import { runs } from "../support/runs.js";
import { simulatedCluster } from "./simulated-cluster.js";

const PLAYER = "account:ada";
const TICKET = { name: "Ada", playerId: PLAYER, login: "ada", rejoin: false, options: {} };
const ACTIONS = 14;

beforeAll(() => matchMaker.setup());
afterAll(() => matchMaker.gracefullyShutdown());
afterEach(() => vi.restoreAllMocks());

/** One player who logs in, walks, travels and leaves at random. Their x counts the steps that they have ever taken. */
function wanderer(cluster, random, hasData) {
  const { clock, processes } = cluster;
  const faults = [];
  const present = new Set();
  let steps = 0;

  function leave(session) {
    if (!session.lease.transfer?.takenBy) session.lease.transfer = undefined;
    if (present.delete(session)) session.process.leases.release(session.lease);
  }

  async function enter(ticket) {
    const process = pick(processes, random);
    const lease = await cluster.acquire(process, ticket).catch(() => {});
    if (!lease) return;
    // The connection may have closed meanwhile.
    if (lease.ended || random() < 0.2) return process.leases.release(lease);
    const session = { process, lease, x: lease.record?.x ?? 0, held: false };
    if (present.size > 0) faults.push("was on two maps at once");
    if (session.x !== steps) faults.push(`left at ${steps} and came back at ${session.x}`);
    if (hasData && (lease.data.value ?? 0) !== steps) faults.push("came back with older data");
    present.add(session);
    process.leases.activate(lease, {
      record: () => ({ map: "town", x: session.x, y: 0, allowance: 0, savedAtMs: clock.unixMs() }),
      remove: () => leave(session),
    });
  }

  async function travel(session) {
    const { process, lease } = session;
    if (session.held) return;
    const transfer = { id: `${random()}`, fromHolder: lease.holder };
    session.held = true;
    lease.transfer = { id: transfer.id };
    if (await process.leases.saver.saveNow(lease)) await enter({ ...TICKET, transfer });
    session.held = false;
  }

  return {
    faults,
    steps: () => steps,
    act() {
      const [session] = present;
      if (!session) return enter(TICKET);
      if (!session.held) session.x = ++steps;
      if (hasData) session.lease.data.set(`${steps}`);
      return pick([leave, travel, travel, () => enter(TICKET)], random)(session);
    },
    leaveAll: () => present.forEach(leave),
  };
}

test.each([
  ["only a position", false],
  ["data too", true],
])("whenever the store loses writes, a player with %s comes back as they left", async (_, hasData) => {
  const losses = fc.uniqueArray(
    fc.record({ at: fc.nat(ACTIONS - 1), keptShare: fc.constantFrom(0, 0.5, 0.9) }),
    {
      minLength: 1,
      maxLength: 2,
      selector: ({ at }) => at,
    },
  );
  await fc.assert(
    fc.asyncProperty(
      fc.noBias(fc.nat()),
      fc.integer({ min: 1, max: 5 }),
      losses,
      async (seed, count, schedule) => {
        const random = seededRandom(seed);
        const cluster = await simulatedCluster(count, random);
        const { clock } = cluster;
        const ada = wanderer(cluster, random, hasData);
        const work = [];
        for (let action = 0; action < ACTIONS; action++) {
          work.push(ada.act());
          const loss = schedule.find(({ at }) => at === action);
          if (loss) work.push(sleep(clock, 100 * random()).then(() => cluster.lose(loss.keptShare)));
          await clock.advance(1 + 400 * random() ** 2);
        }
        await clock.advanceUntil(Promise.all(work));
        ada.leaveAll();
        await clock.advance(3000);
        expect(ada.faults).toEqual([]);
        expect((await cluster.stored(PLAYER)).record?.x ?? 0).toBe(ada.steps());
      },
    ),
    { numRuns: runs(1000, 1 / 10), endOnFailure: true },
  );
});
