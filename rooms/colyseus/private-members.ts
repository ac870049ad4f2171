import { type Client, matchMaker, Room, RoomInternalState } from "@colyseus/core";
import { setupRoomPlugins } from "@colyseus/core/RoomPlugin";
import { getRoomRestoreListKey } from "@colyseus/core/utils/DevMode";
import { $changes, $childType, $values, Encoder, Root, schema, t } from "@colyseus/schema";
import { WebSocketClient, WebSocketTransport } from "@colyseus/ws-transport";
import * as ws from "ws";
import type { RoomInternals } from "./internals.js";
import { stockOnMessage } from "./latency.js";

// Every member of another package that Truestep uses and that the package does not promise to keep. Any patch
// release may drop one, and most would then fail in silence. A test holds the source to this table.

// biome-ignore lint/suspicious/noExplicitAny: these members have no public types
type Untyped = any;

/** Tries a member on throwaway objects. It is missing if this returns anything falsy, or throws. */
type Probe = () => unknown;

export interface PackageMembers {
  /** For a package that a world may run without. */
  readonly inUse?: () => unknown;
  readonly members: Readonly<Record<string, Probe>>;
}

const Sample = schema({ rows: t.map("string"), note: t.string().optional() }, "Sample");
const Holder = schema({ held: t.ref(Sample).optional() }, "Holder");
const SampleInput = schema({ x: t.int8() }, "SampleInput");

const isMethod = (value: unknown): boolean => typeof value === "function";
/** For a field that only a running server sets. */
const mentions = (method: unknown, name: string): boolean => new RegExp(`\\.${name}\\b`).test(String(method));
const newRoom = (): Untyped => new Room();
const newTransport = (): Untyped => new WebSocketTransport({ noServer: true });
const newSocket = (): Untyped => new (ws as Untyped).WebSocket(null, undefined, {});
const newTree = (): Untyped => (new Encoder(new Sample()).state as Untyped)[$changes];
const driver = (): Untyped => matchMaker.driver;
const presence = (): Untyped => matchMaker.presence;

/** By name, since importing a class would load its package. */
function prototypeNamed(className: string, object: Untyped): Untyped {
  const prototype = object && Object.getPrototypeOf(object);
  return !prototype || prototype.constructor.name === className
    ? prototype
    : prototypeNamed(className, prototype);
}

function withInputs(): { room: Untyped; client: Untyped } {
  const [room, client] = [newRoom(), {}];
  room.defineInput(SampleInput, { tickRate: 7 });
  room._inputController.allocate(client);
  return { room, client };
}

/** The methods of its root that a state calls when it gains and loses an instance. */
function rootCalls(): Set<string> {
  const holder = new Holder();
  const root: Untyped = new Encoder(holder).root;
  const called = new Set<string>();
  for (const name of ["add", "remove", "enqueueChangeTree"].filter((name) => isMethod(root[name])))
    root[name] = () => void called.add(name);
  holder.held = new Sample();
  holder.held = undefined;
  return called;
}

const CHANGE_TREE_FIELDS = [
  ...["root", "parent", "extraParents", "changesNode", "refTarget", "metadata", "isArray", "isFullStateOnly"],
  ...[
    "change",
    "getValue",
    "parentIndex",
    "endEncode",
    "operationAt",
    "unreliableRecorder",
    "forEachChild",
    "forEachWithCtx",
  ],
];

const ROOM_MEMBERS: Readonly<Record<`Room.${keyof RoomInternals}`, Probe>> = {
  "Room._onMessage": () => isMethod(newRoom()._onMessage) && isMethod(stockOnMessage),
  "Room._reserveSeat": () => isMethod(newRoom()._reserveSeat),
  "Room._reservedSeats": () => newRoom()._reservedSeats,
  "Room._reservedSeatTimeouts": () => newRoom()._reservedSeatTimeouts,
  "Room._internalState": () => newRoom()._internalState === RoomInternalState.CREATING,
  "Room._lockedExplicitly": () => newRoom()._lockedExplicitly === false,
  "Room._listing": () => Object.assign(newRoom(), { _listing: { metadata: true } }).metadata,
  "Room._inputController": () => withInputs().room._inputController.options.tickRate === 7,
  "Room._simulationInterval": () => mentions(Room.prototype.setTimestep, "_simulationInterval"),
  "Room._autoDisposeTimeout": () => mentions(newRoom().resetAutoDisposeTimeout, "_autoDisposeTimeout"),
  "Room.resetAutoDisposeTimeout": () => isMethod(newRoom().resetAutoDisposeTimeout),
};

export const PRIVATE_MEMBERS: Readonly<Record<string, PackageMembers>> = {
  "@colyseus/core": {
    members: {
      ...ROOM_MEMBERS,
      "Room.__pluginLayout": () => {
        class Plugged extends Room {}
        setupRoomPlugins(Object.assign(new Plugged() as Untyped, { plugins: {} }));
        return Object.hasOwn(Plugged, "__pluginLayout");
      },
      "Client._input": () => withInputs().client._input,
      "Client._inputBuffer": () => withInputs().client._inputBuffer.ackSeq === 0,
      "Client._lastMessageTime": () => {
        const client = {} as Client;
        stockOnMessage.call(newRoom(), client, Buffer.of(0));
        return "_lastMessageTime" in client;
      },
      "matchMaker.controller.invokeMethod": () => isMethod(matchMaker.controller.invokeMethod),
      "matchMaker.getAllHandlers": () => Object.is(matchMaker.getAllHandlers(), matchMaker.getAllHandlers()),
      "DevMode.getRoomRestoreListKey": () => getRoomRestoreListKey(),
    },
  },
  "@colyseus/timer": {
    members: {
      "ClockTimer.now": () => {
        const clock = Object.assign(newRoom().clock, { now: () => 7 });
        clock.start();
        return clock.currentTime === 7;
      },
      "ClockTimer.delayed": () => {
        const { clock } = newRoom();
        clock.setTimeout(() => {}, 7);
        const [{ time, elapsedTime, active, paused }] = clock.delayed;
        return time === 7 && elapsedTime === 0 && active && paused === false;
      },
    },
  },
  "@colyseus/schema": {
    members: {
      $changes: () => newTree().ref instanceof Sample,
      $childType: () => (new Sample().rows as Untyped)[$childType] === "string",
      $values: () => (Object.assign(new Sample(), { note: "a" }) as Untyped)[$values][1] === "a",
      ...Object.fromEntries(
        CHANGE_TREE_FIELDS.map((name) => [`ChangeTree.${name}`, () => name in newTree()]),
      ),
      "ChangeTree.encDescriptor": () => {
        const { names, types, tags, encoders } = newTree().encDescriptor;
        return names[0] === "rows" && types[0].map === "string" && tags && encoders;
      },
      "ChangeTree.visibleViews": () => {
        const tree = Object.assign((new Sample() as Untyped)[$changes], { visibleViews: [] });
        tree.recycle();
        return tree.visibleViews === undefined;
      },
      "Root.add": () => rootCalls().has("add"),
      "Root.remove": () => rootCalls().has("remove"),
      "Root.enqueueChangeTree": () => rootCalls().has("enqueueChangeTree"),
      "Root.enqueueUnreliable": () => isMethod(Root.prototype.enqueueUnreliable),
    },
  },
  "@colyseus/ws-transport": {
    members: {
      "WebSocketClient.raw": () => isMethod(WebSocketClient.prototype.raw),
      "WebSocketTransport.wss": () => newTransport().wss.clients,
      "WebSocketTransport.autoTerminateUnresponsiveClients": () =>
        mentions(newTransport().attachToServer, "autoTerminateUnresponsiveClients"),
      "WebSocketTransport.pingInterval": () => mentions(newTransport().attachToServer, "pingInterval"),
      "WebSocket.pingCount": () => mentions(newTransport().onConnection, "pingCount"),
    },
  },
  ws: {
    // Bun puts a module of its own in its place, and its sockets are written to through the transport.
    inUse: () => !process.versions.bun,
    members: {
      "WebSocket._socket": () => "_socket" in newSocket(),
      "WebSocket._receiver": () => "_receiver" in newSocket(),
      "Receiver._maxPayload": () => new (ws as Untyped).Receiver({ maxPayload: 7 })._maxPayload === 7,
    },
  },
  "@colyseus/monitor": {
    inUse: () => "getInspectData" in Room.prototype,
    members: {
      "Room._editStateProperty": () => isMethod(newRoom()._editStateProperty),
      "Room._deleteStateProperty": () => isMethod(newRoom()._deleteStateProperty),
    },
  },
  "@colyseus/redis-driver": {
    inUse: () => prototypeNamed("RedisDriver", driver()),
    members: {
      "RedisDriver._client": () => isMethod(driver()._client.hset),
      "RedisDriver._roomCacheRequestByName": () => driver()._roomCacheRequestByName,
      "RedisDriver._concurrentRoomCacheRequest": () =>
        mentions(prototypeNamed("RedisDriver", driver()).getRooms, "_concurrentRoomCacheRequest"),
    },
  },
  "@colyseus/redis-presence": {
    inUse: () => prototypeNamed("RedisPresence", presence()),
    members: {
      "RedisPresence.pub": () => isMethod(presence().pub.publish),
      "RedisPresence.sub": () => isMethod(presence().sub.subscribe),
    },
  },
};
