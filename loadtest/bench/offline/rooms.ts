import { type Client, ClientState, getMessageBytes, Protocol, SchemaSerializer } from "@colyseus/core";
import { runTick, sendTick } from "../../../rooms/engine/tick.js";
import { dataTextOf } from "../../../rooms/players/data-text.js";
import type { Motion } from "../../../shared/movement/motion.js";
import { HELLO } from "../../../shared/protocol/control.js";
import { NPC_KEY_PREFIX } from "../../../shared/protocol/entity.js";
import { MessageType } from "../../../shared/protocol/messages.js";
import { totalOf } from "../../bots/tally.js";
import type { WalkRequest } from "../../bots/wandering.js";
import { enterGame, type GameActor, GameState } from "../game/our-room.js";
import { FOLLOWER } from "../game/rules.js";
import { baselineFor } from "../servers/baseline.js";
import { motionAtSpawn } from "../servers/paced-room.js";
import type { Stage } from "../workload.js";
import { socketlessZone } from "./socketless-zone.js";

export interface OfflinePlayer {
  readonly motion: Motion;
  send(request: WalkRequest): void;
}

/** A room whose writes are counted and thrown away, and which stores nothing. */
export interface OfflineRoom {
  join(sessionId: string, name: string): OfflinePlayer;
  /** Judges the requests, moves everyone, and encodes and writes replies and patches. */
  tick(): void;
  /** WebSocket framing included. */
  bytesWritten(): number;
  refusals(): number;
}

export function offlineZone({ workload, map, random, heroes }: Stage): OfflineRoom {
  const hasGame = workload.name === "game";
  const served = socketlessZone({ map, random, ...(hasGame && { state: new GameState() }) });
  const { zone, counters } = served;
  let bytes = 0;
  const write = (frames: Uint8Array): void => {
    bytes += frames.length;
  };
  return {
    join(key, name) {
      const { track, speed } = motionAtSpawn(map, random, zone.simulation.tick);
      const [{ x, y, allowance }] = track;
      const actor = zone.add({ key, name, isPlayer: true, at: { x, y }, speed, allowance });
      const session = served.openSession(actor, { write, backlogBytes: 0, carriesPings: true });
      if (hasGame) {
        const profile = { radius: FOLLOWER.radius, terrainSpeeds: {} };
        const npc = {
          ...FOLLOWER,
          key: NPC_KEY_PREFIX + key,
          isPlayer: false,
          at: { x, y },
          allowance,
          profile,
        };
        const [player, follower] = [actor, zone.add(npc)] as unknown as GameActor[];
        enterGame(heroes, player, follower, dataTextOf);
      }
      actor.setSight(workload.sight);
      session.firstState();
      session.receive(MessageType.Hello, HELLO, false);
      return {
        motion: actor.body.motion,
        send: ({ type, payload }) => session.receive(type, payload, false),
      };
    },
    tick() {
      runTick(served);
      heroes.tick();
      sendTick(served);
    },
    bytesWritten: () => bytes,
    refusals: () => totalOf(counters.replies) - counters.replies.Ok,
  };
}

export function offlineBaseline(stage: Stage): OfflineRoom {
  const game = baselineFor(stage);
  const serializer = new SchemaSerializer();
  serializer.reset(game.state);
  const clients: Client[] = [];
  let bytes = 0;
  const raw = ({ length }: Uint8Array): void => {
    bytes += length + (length < 126 ? 2 : length < 0x10000 ? 4 : 10);
  };
  const sendBytes = (type: string | number, payload: Uint8Array): void =>
    raw(getMessageBytes.raw(Protocol.ROOM_DATA_BYTES, type, undefined, payload));
  return {
    join(sessionId, name) {
      const client = { sessionId, state: ClientState.JOINED, raw, sendBytes } as Partial<Client> as Client;
      clients.push(client);
      game.join(client, name);
      return {
        motion: game.motionOf(client),
        send: ({ type, payload }) => game.receive(client, type, payload),
      };
    },
    tick() {
      game.advance(1);
      serializer.applyPatches(clients);
    },
    bytesWritten: () => bytes,
    refusals: () => game.refusals,
  };
}
