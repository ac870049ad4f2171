import { matchMaker } from "@colyseus/core";
import { afterAll, afterEach, beforeAll } from "vitest";
import { createLog } from "../../rooms/base/log.js";
import { cellCenter } from "../../shared/index.js";
import { Sides } from "../../shared/map/sides.js";
import { connect } from "../../src/client/index.js";
import { startServer } from "../../src/index.js";
import { pageRoom } from "../../src/server/page-room.js";
import { memoryStore } from "../../src/store/memory-store.js";
import { mapOf, openMap } from "../support/maps.js";
import { until } from "../support/server.js";

const portal = (x, y, map) => ({ x, y, width: 1, height: 1, map });

/** The cell (9, 6) is not entered from below. */
const LEDGE = Sides.fromRows(
  Array.from({ length: 9 }, (_, y) => (y === 6 ? ".........v.." : "............")),
  { v: { enterFrom: ["up", "left", "right"] } },
);

const MAPS = [
  {
    sides: LEDGE,
    ...mapOf(
      "yard",
      [
        "............",
        "............",
        "............",
        "......#.....",
        "....S.#.....",
        "......#.....",
        "............",
        "............",
        "............",
      ],
      [portal(1, 1, "cellar"), portal(1, 4, "attic")],
    ),
  },
  openMap("cellar", 6, 6, { spawn: { x: 2, y: 3 } }),
  openMap("plain", 301, 301, { spawn: { x: 150, y: 150 } }),
  mapOf("pocket", [
    ".........",
    ".........",
    ".........",
    "..#####..",
    "..#...#..",
    "..#...#..",
    "..#...#..",
    "..#.S.#..",
    ".........",
  ]),
  openMap("hall", 60, 9, { spawn: { x: 4, y: 4 } }),
];

/** The room of `truestep serve`. On `hall` it is a game's own, which knows nothing of the page. */
class Room extends pageRoom({ wanderers: 0, bundled: false }) {
  onEnter(player, options) {
    if (this.map.name !== "hall") super.onEnter(player, options);
  }
}

/** One server for the tests of a suite, each of which finds it empty. Everyone walks 8 cells a second. */
export function sharedWorld() {
  let server;
  const players = [];
  const rooms = () => [...server.host.rooms].map(({ roomId }) => matchMaker.getLocalRoomById(roomId));
  const actors = () => rooms().flatMap((room) => [...room.actors.values()]);

  beforeAll(async () => {
    const options = { port: 0, store: memoryStore(), handleSignals: false, log: createLog("error") };
    server = await startServer({ ...options, maps: MAPS, room: Room, speed: 64 });
  });
  afterEach(async () => {
    await Promise.all(players.splice(0).map((player) => player.leave()));
    for (const room of rooms())
      for (const actor of [...room.actors.values()])
        if (actor.isPlayer) room.engine.players.kick(actor, 4105, "the test is over");
        else room.removeNpc(actor);
    await until(() => actors().length === 0);
  });
  afterAll(() => server?.close());

  return {
    get url() {
      return server.url;
    },
    get port() {
      return server.port;
    },
    room: (name) => rooms().find((room) => room.map.name === name),
    actor: (name) => actors().find(({ entity }) => entity.name === name),
    /** Another player, without a page. */
    async connect(options, cell = undefined) {
      const player = await connect({ url: server.url, ...options });
      players.push(player);
      if (cell)
        actors()
          .find(({ id }) => id === player.id)
          .teleport(cellCenter(...cell));
      return player;
    },
  };
}
