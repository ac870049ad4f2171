import { t } from "@colyseus/schema";
import { createLog } from "../../../rooms/base/log.js";
import type { GameMap, Portal } from "../../../shared/map/game-map.js";
import { Grid } from "../../../shared/map/grid.js";
import type { Cell } from "../../../shared/math/geometry.js";
import {
  type ActorOf,
  defineMapState,
  Entity,
  MapRoom,
  type Refusal,
  startServer,
} from "../../../src/index.js";

const ROWS = [
  "################",
  "#......#.......#",
  "#..#...D.......#",
  "#..#...#.......#",
  "################",
];
export const SPAWN = { x: 1, y: 3 };
export const DOOR = { x: 7, y: 2 };
export const PORTAL = { x: 14, y: 3 };
export const LANDING = { x: 9, y: 1 };
export const SPEED = 64;
export const NUMBERED_MESSAGE = 7;

const mapOf = (name: string, portals: Portal[]): GameMap => ({
  name,
  grid: Grid.fromRows(ROWS),
  spawns: [{ name: "", ...SPAWN }],
  portals,
  tiles: { orientation: "orthogonal", tileWidthPx: 32, tileHeightPx: 32, originXPx: 0 },
});

const GameState = defineMapState(Entity.extend({ score: t.uint8().default(0) }, "Scorer"));
type State = InstanceType<typeof GameState>;

/** A server of today's on loopback, and its own view of the game. */
export interface Game {
  readonly url: string;
  /** By id. */
  readonly players: ReadonlyMap<string, ActorOf<State>>;
  readonly refusals: readonly Refusal[];
  /** Reloads the yard with more columns on its right, and a wall on one cell. */
  widenYard(columns: number, wall: Cell): Promise<void>;
  close(): Promise<void>;
}

/** Serves a yard with a shut door, and behind it a portal to a cellar. Its room uses nothing newer than the first release. */
export async function startGame(dataFolder: string): Promise<Game> {
  const players = new Map<string, ActorOf<State>>();
  const refusals: Refusal[] = [];

  class GameRoom extends MapRoom<State> {
    override state = new GameState();

    override onReady(): void {
      this.closeCells([DOOR]);
      this.onMessage("open", () => this.openCells([DOOR]));
      this.onMessage("shout", (_client, message) => this.broadcast("shout", message));
      this.onMessage(NUMBERED_MESSAGE, (client, message) => client.send(NUMBERED_MESSAGE, message));
    }

    override onEnter(player: ActorOf<State>): void {
      players.set(player.id, player);
    }

    override onRefusal(_player: ActorOf<State>, refusal: Refusal): void {
      refusals.push(refusal);
    }
  }

  const yard = mapOf("yard", [{ ...PORTAL, width: 1, height: 1, map: "cellar", cell: LANDING }]);
  const server = await startServer({
    maps: [yard, mapOf("cellar", [])],
    room: GameRoom,
    speed: SPEED,
    host: "127.0.0.1",
    port: 0,
    data: dataFolder,
    log: createLog("error"),
    handleSignals: false,
  });
  const widenYard = (columns: number, wall: Cell): Promise<void> => {
    const grid = Grid.fromRows(ROWS.map((row) => row + ".".repeat(columns)));
    grid.setBlocked(wall.x, wall.y, true);
    return server.reloadMap({ ...yard, grid });
  };
  return { url: server.url, players, refusals, widenYard, close: () => server.close() };
}
