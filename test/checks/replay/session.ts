import { setTimeout as sleep } from "node:timers/promises";
import { createLog } from "../../../rooms/base/log.js";
import type { GameMap } from "../../../shared/map/game-map.js";
import { cellCenter, distance } from "../../../shared/math/geometry.js";
import { pick, type Random, seededRandom } from "../../../shared/math/random.js";
import { MessageType } from "../../../shared/protocol/messages.js";
import { encodeMoveReq } from "../../../shared/protocol/move-req.js";
import { connect, createGuestKey, type Player } from "../../../src/client/index.js";
import { startServer } from "../../../src/index.js";
import { openRecorder } from "../../../src/recording/recorder.js";
import { busyRoom } from "./busy-room.js";

const THINK_MS = 250;
const JOINS_AT_ONCE = 10;

export interface SessionOptions {
  readonly maps: readonly GameMap[];
  readonly bots: number;
  readonly seconds: number;
  readonly seed: number;
  readonly recordings: string;
  readonly data: string;
}

/** Records bots on a server of its own on loopback. Resolves to how often they changed maps. */
export async function recordSession({
  maps,
  bots,
  seconds,
  seed,
  recordings,
  data,
}: SessionOptions): Promise<number> {
  const random = seededRandom(seed);
  const log = createLog("error");
  const recorder = await openRecorder({ folder: recordings, log });
  const server = await startServer({
    maps,
    room: busyRoom(random),
    observers: [recorder],
    host: "127.0.0.1",
    port: 0,
    data,
    log,
    handleSignals: false,
  });
  const players: Player[] = [];
  let transfers = 0;
  const join = async (index: number): Promise<void> => {
    const map = maps[index % maps.length].name;
    const player = await connect({ url: server.url, map, name: `Bot ${index}`, guestKey: createGuestKey() });
    let lastMap = map;
    player.on("map", ({ name }) => {
      if (name !== lastMap) transfers++;
      lastMap = name;
    });
    players.push(player);
  };
  try {
    while (players.length < bots) {
      const count = Math.min(JOINS_AT_ONCE, bots - players.length);
      await Promise.all(Array.from({ length: count }, (_, index) => join(players.length + index)));
    }
    for (const endMs = performance.now() + seconds * 1000; performance.now() < endMs; await sleep(THINK_MS)) {
      for (const player of players) if (player.status === "connected") think(player, maps, random);
    }
    return transfers;
  } finally {
    await Promise.all(players.map((player) => player.leave()));
    await server.close();
    await recorder.close();
  }
}

function think(player: Player, maps: readonly GameMap[], random: Random): void {
  if (random() < 0.05) player.setPace(0.5 + 1.5 * random());
  if (random() < 0.03) player.dash({ x: random() - 0.5, y: random() - 0.5 });
  if (player.moving && random() > 0.05) return;
  const { grid, portals } = maps.find(({ name }) => name === player.map.name) as GameMap;
  const roll = random();
  if (roll < 0.3 && portals.length > 0) {
    const centres = portals.map(({ x, y }) => cellCenter(x, y));
    const { position } = player;
    player.moveTo(centres.reduce((a, b) => (distance(position, a) < distance(position, b) ? a : b)));
  } else if (roll < 0.5) {
    player.steer({ x: random() - 0.5, y: random() - 0.5 });
  } else if (roll < 0.6) {
    const goal = { x: pick([Number.NaN, -0, 1e300], random), y: player.position.y };
    player.debug.sendRequest(MessageType.MoveReq, encodeMoveReq(goal, 0));
  } else {
    player.moveTo(cellCenter(grid.origin.x + random() * grid.width, grid.origin.y + random() * grid.height));
  }
}
