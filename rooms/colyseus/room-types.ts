import { matchMaker, type RegisteredHandler, type Room, ServerError } from "@colyseus/core";
import { JoinErrorCode } from "../../shared/protocol/messages.js";
import { constructWithPlugins } from "./plugins.js";

type RoomClass = new () => Room;

/** Those of earlier worlds stay defined until the next one is mounted. */
const mapHandlers = new WeakSet<RegisteredHandler>();

export function isMapRoom(name: string): boolean {
  return mapHandlers.has(matchMaker.getAllHandlers()[name]);
}

/** Colyseus lets one room type replace another of its name without a word. */
export function checkNamesAreFree(maps: Iterable<string>): void {
  const handlers = matchMaker.getAllHandlers();
  for (const map of maps) if (handlers[map] && !isMapRoom(map)) throw nameClash(map, handlers[map]);
}

/** Defines a map's room type. Until the returned function is called, no other can take its name. */
export function defineMapRoom(map: string, roomClass: RoomClass, options: object): () => void {
  const handler = matchMaker.defineRoomType(map, refusingServerSeats(map, roomClass), options);
  mapHandlers.add(handler);
  const handlers = matchMaker.getAllHandlers();
  Object.defineProperty(handlers, map, {
    get: () => handler,
    set(other: RegisteredHandler): void {
      throw nameClash(map, other);
    },
  });
  return () => {
    if (handlers[map] === handler) Object.defineProperty(handlers, map, { value: handler, writable: true });
  };
}

export function seatRefusal(map: string): ServerError {
  return new ServerError(
    JoinErrorCode.Forbidden,
    `"${map}" is a map, on which matchMaker cannot give seats: use reserveSeat() from truestep`,
  );
}

export function creationRefusal(map: string): ServerError {
  return new ServerError(
    JoinErrorCode.Forbidden,
    `"${map}" is a map, whose rooms open by themselves: use reserveSeat() from truestep to put a player there, or travel(player, { map, instance }) for a private room`,
  );
}

/**
 * `matchMaker.joinOrCreate` and its like would give a seat that is refused only when the client takes it.
 * They have no hook, but each begins by reading the class's `onAuth`. A client's request never gets that far.
 */
function refusingServerSeats(map: string, roomClass: RoomClass): RoomClass {
  return new Proxy(roomClass, {
    construct: () => constructWithPlugins(roomClass),
    get(target, key): unknown {
      if (key === "onAuth") throw seatRefusal(map);
      return Reflect.get(target, key);
    },
  });
}

function nameClash(map: string, { klass }: RegisteredHandler): Error {
  return new Error(
    `the map "${map}" and the app's room ${klass.name} have the same name: rename one of them`,
  );
}
