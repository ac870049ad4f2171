import { createHash } from "node:crypto";
import { Client } from "@colyseus/sdk";
import { MessageType } from "../../shared/protocol/messages.js";
import { openSqliteStore } from "../../src/index.js";
import { openMap } from "../support/maps.js";
import { stockClient, until } from "../support/server.js";
import { tempFolder } from "../support/temp.js";

export const guestKey = "ada's secret key, long enough";
export const guestId = (key = guestKey) => `guest:${createHash("sha256").update(key).digest("hex")}`;

const portal = (x, y, map, cell) => ({ x, y, width: 1, height: 1, map, cell });

/** Everyone spawns at (20, 20). Town's portal is two cells east of that, and leads onto the portal back. */
export const maps = [
  openMap("town", 40, 12, { portals: [portal(4, 2, "cave", { x: 8, y: 8 })] }),
  openMap("cave", 40, 12, { portals: [portal(8, 8, "town", { x: 2, y: 6 })] }),
];
export const TOWN_PORTAL = { x: 36, y: 20 };
export const CAVE_LANDING = { x: 68, y: 68 };

/** Every player's entity on the server. */
export function everyone(server) {
  return [...server.host.rooms].flatMap((room) =>
    [...room.zone.actors.values()].map(({ id, position: { x, y } }) => ({ id, map: room.map.name, x, y })),
  );
}

function stepUntil(server, condition) {
  return until(async () => {
    await server.step();
    return condition();
  });
}

export async function walk(server, client, x, y) {
  client.move(x, y);
  await server.step(20);
}

/** Runs ticks until the stock client has been offered a seat. */
export async function offeredSeat(server, client) {
  const { message } = await stepUntil(server, () =>
    client.messages.findLast(({ type }) => type === MessageType.Transfer),
  );
  return JSON.parse(new TextDecoder().decode(message));
}

export async function takeSeat(server, seat) {
  return server.adopt(await new Client(server.url).consumeSeatReservation(seat));
}

export async function resume(server, client) {
  return server.adopt(await new Client(server.url).reconnect(client.room.reconnectionToken));
}

/** Asks for a seat without taking it. */
export async function reserve(server, map, body) {
  return (await new Client(server.url).http.post(`/matchmake/joinOrCreate/${map}`, { body })).data;
}

/** Cuts a stock client off, and waits until the server has noticed. */
export async function drop(server, client, map = "town") {
  client.cut();
  await until(() => client.left && !server.room(map).clients.get(client.id));
}

/** A stock client of a server in another process. */
export async function joinAt(url, map, options) {
  return stockClient(await new Client(url).joinOrCreate(map, options));
}

export function closureOf(player) {
  return new Promise((resolve) => player.on("close", resolve));
}

/** A real SQLite store whose methods can be made to fail or wait: `before[method]` is awaited first. */
export async function troubledStore(folder = tempFolder()) {
  const real = await openSqliteStore(folder);
  const before = {};
  const troubled =
    (method) =>
    async (...args) => {
      await before[method]?.();
      return real[method](...args);
    };
  const store = {
    savesGroups: true,
    load: troubled("load"),
    claim: troubled("claim"),
    save: troubled("save"),
    close: () => real.close(),
  };
  return { store, real, before };
}

export const failure = () => Promise.reject(new Error("the disk is on fire"));

/** For `before`: calls wait at it until it is opened. */
export function barrier() {
  let open;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  const gate = {
    open,
    waiting: 0,
    wait() {
      gate.waiting++;
      return opened;
    },
  };
  return gate;
}
