import assert from "node:assert/strict";
import { CloseCode } from "@colyseus/sdk";
import { type Cell, cellCenter, cellOf, distance, type Point } from "../../../shared/math/geometry.js";
import { type connect, createGuestKey, type Player } from "../../../src/client/index.js";
import { nextEvent, nextMessage, waitFor } from "../../support/player-waits.js";
import { DOOR, type Game, LANDING, NUMBERED_MESSAGE, PORTAL, SPAWN, SPEED } from "./game.js";

/** Replicated positions are rounded. */
const SAME_PLACE_UNITS = 0.01;
/** A busy machine makes a request late now and then. A client whose clock is wrong makes all of them late. */
const MAX_LATE_REFUSALS = 2;

const centerOf = ({ x, y }: Cell): Point => cellCenter(x, y);
const samePoint = (a: Point, b: Point): boolean => distance(a, b) < SAME_PLACE_UNITS;

/** Ada does all that a player can, and Bob watches. Calls `passed` after each step, and throws at the first fault. */
export async function playSession(
  game: Game,
  connectClient: typeof connect,
  passed: (step: string) => void,
): Promise<void> {
  const players: Player[] = [];
  const join = async (name: string, guestKey?: string): Promise<Player<{ score: number }>> => {
    const player = await connectClient<{ score: number }>({ url: game.url, name, guestKey });
    players.push(player);
    return player;
  };
  try {
    const guestKey = createGuestKey();
    const [ada, bob] = [await join("Ada", guestKey), await join("Bob")];
    const actor = () => game.players.get(ada.id) ?? assert.fail("the server does not have Ada");
    const standsOn = (cell: Cell): Promise<void> =>
      waitFor(`Ada to stand on (${cell.x}, ${cell.y}), for herself and for the server`, () =>
        [ada.position, ada.debug.serverPosition, actor().position].every((at) =>
          samePoint(at, centerOf(cell)),
        ),
      );
    const click = async (target: Cell, end: Cell = target): Promise<void> => {
      ada.moveTo(centerOf(target));
      assert.deepEqual(await nextEvent(ada, "arrive"), centerOf(end));
      await standsOn(end);
    };

    const steps: Record<string, () => Promise<void>> = {
      async "a join"() {
        assert.deepEqual([ada.status, ada.map.name, ada.speed], ["connected", "yard", SPEED]);
        assert.equal(ada.map.portals[0].map, "cellar");
        await standsOn(SPAWN);
      },
      "a click round a wall": () => click({ x: 5, y: 3 }),
      async "seeing others and their fields"() {
        actor().entity.score = 5;
        await waitFor("Bob to see Ada with her score", () => {
          const seen = bob.others.get(ada.id);
          return seen?.name === "Ada" && seen.entity.score === 5 && samePoint(seen.position, ada.position);
        });
        await waitFor("Ada to see her score", () => ada.entity.score === 5);
      },
      async "held keys"() {
        ada.steer({ x: 0, y: -1 });
        await waitFor("the keys to take Ada to the wall", () => actor().cell.y === 1);
        ada.steer({ x: 0, y: 0 });
        await waitFor(
          "Ada to stop where the server has her",
          () => !ada.moving && !actor().moving && samePoint(ada.position, actor().position),
        );
        assert.deepEqual(cellOf(ada.position), { x: 5, y: 1 });
      },
      async "a door"() {
        const behind = { x: DOOR.x + 1, y: DOOR.y };
        await click(behind, { x: DOOR.x - 1, y: DOOR.y });
        ada.send("open");
        assert.deepEqual(await nextEvent(ada, "cells"), [{ ...DOOR, blocked: false }]);
        await click(behind);
      },
      async "a speed change on the way"() {
        const slowDown = async (): Promise<void> => {
          await waitFor("Ada to set off", () => actor().cell.x > DOOR.x + 1);
          actor().setSpeed(SPEED / 2);
        };
        await Promise.all([click({ x: 13, y: 2 }), slowDown()]);
        await waitFor("the new speed", () => ada.speed === SPEED / 2);
        await click({ x: 12, y: 1 });
      },
      async "a teleport"() {
        const to = { x: 10, y: 3 };
        actor().teleport(centerOf(to));
        await nextEvent(ada, "correction", ({ teleported }) => teleported);
        await standsOn(to);
        await click({ x: 11, y: 3 });
      },
      async "the game's messages"() {
        const message = { text: "héllo", numbers: [1, 2.5] };
        ada.send("shout", message);
        assert.deepEqual(await Promise.all([ada, bob].map((each) => nextMessage(each, "shout"))), [
          message,
          message,
        ]);
        ada.send(NUMBERED_MESSAGE, message);
        assert.deepEqual(await nextMessage(ada, NUMBERED_MESSAGE), message);
      },
      async "a reconnection"() {
        const { id } = ada;
        ada.room.connection.close(CloseCode.MAY_TRY_RECONNECT);
        await nextEvent(ada, "map");
        // The same session, and not a fresh join.
        assert.deepEqual([ada.id, ada.speed, ada.map.grid.blocked(DOOR.x, DOOR.y)], [id, SPEED / 2, false]);
        await click({ x: 12, y: 3 });
      },
      async "a reloaded map"() {
        const [{ id, map }, wall] = [ada, actor().cell];
        await Promise.all([nextEvent(ada, "map"), nextEvent(bob, "map"), game.widenYard(3, wall)]);
        const { grid } = ada.map;
        assert.deepEqual([ada.id, grid.width, grid.blocked(wall.x, wall.y)], [id, map.grid.width + 3, true]);
        assert.notDeepEqual(actor().cell, wall);
        await standsOn(actor().cell);
        await click({ x: 11, y: 2 });
      },
      async "a portal"() {
        ada.moveTo(centerOf(PORTAL));
        await Promise.all([nextEvent(ada, "map", ({ name }) => name === "cellar"), nextEvent(bob, "leave")]);
        await standsOn(LANDING);
        await click({ x: LANDING.x + 2, y: LANDING.y });
      },
      async "a second login"() {
        const { position } = actor();
        const [{ cause }, again] = await Promise.all([nextEvent(ada, "close"), join("Ada", guestKey)]);
        assert.deepEqual([cause, again.map.name], ["replaced", "cellar"]);
        assert(samePoint(again.position, position), "the new login is elsewhere");
      },
      async "no unexpected refusal"() {
        const unexcused = game.refusals.filter(({ excused }) => !excused);
        const tolerated = unexcused.length <= MAX_LATE_REFUSALS && unexcused.every(({ late }) => late);
        assert(tolerated, `the server refused ${JSON.stringify(unexcused)}`);
        assert.equal(bob.status, "connected");
      },
    };
    for (const [name, step] of Object.entries(steps)) {
      await step().catch((error) => {
        throw new Error(`${name}: ${error.message}`);
      });
      passed(name);
    }
  } finally {
    await Promise.all(players.map((player) => player.leave()));
  }
}
