import { Room } from "@colyseus/core";
import { Metadata } from "@colyseus/schema";
import { Entity, PlainMapState } from "../replication/state.js";

/** From the state's root to a value, as the monitor's State tab gives it. */
type Path = readonly (string | number)[];

/** The methods that the monitor adds to every room. */
interface StateEditing {
  _editStateProperty(path: Path, value: unknown): Promise<unknown>;
  _deleteStateProperty(path: Path): Promise<unknown>;
}

/** The schema library would encode these at the wrong length, which corrupts the rest of the patch. */
const LONE_SURROGATE = /\p{Cs}/u;

/** Keeps the monitor's State tab from changing what Truestep and its clients rely on. */
export function guardStateEditing(room: Room, onRefusal: (path: string, why: string) => void): void {
  const stock = Room.prototype as unknown as StateEditing;
  // The monitor prints the answer in the browser's console, and then shows the state as it still is.
  const refuse = (path: Path, why: string): object => {
    onRefusal(path.join("."), why);
    return { refused: why };
  };
  const guarded: StateEditing = {
    async _editStateProperty(path, value) {
      const why = objectionTo(path, value);
      return why ? refuse(path, why) : stock._editStateProperty.call(room, path, value);
    },
    async _deleteStateProperty(path) {
      const why = objectionTo(path, undefined);
      return why ? refuse(path, why) : stock._deleteStateProperty.call(room, path);
    },
  };
  Object.assign(room, guarded);
}

function objectionTo([top, , field]: Path, value: unknown): string | undefined {
  if (typeof value === "string" && LONE_SURROGATE.test(value)) return "the text is not valid Unicode";
  if (!Object.hasOwn(Metadata.getFields(PlainMapState), top)) return undefined;
  if (top !== "entities") return `${top} is Truestep's own`;
  if (field === undefined) return "entities are Truestep's own: use Disconnect, or removeNpc in the game";
  if (field === "name")
    return typeof value === "string" ? undefined : "a name can be edited, but must be text";
  if (!Object.hasOwn(Metadata.getFields(Entity), field)) return undefined;
  return `${field} is Truestep's own: use the actor's methods, such as teleport, in the game`;
}
