import { MapRoom } from "../../rooms/map-room.js";
import { openMap } from "../support/maps.js";
import { openWorld } from "../support/world.js";

const portal = (x, y, map, cell) => ({ x, y, width: 1, height: 1, map, cell });

/** Everyone spawns at (20, 20). Town has a portal to the cave at (36, 20), and one within itself at (20, 36). */
export const maps = [
  openMap("town", 40, 12, { portals: [portal(4, 2, "cave"), portal(2, 4, "town", { x: 30, y: 10 })] }),
  openMap("keep", 20, 12),
];

/** As wide as the instance's text is long, and ten more. */
const generators = { cave: (instance) => openMap("unnamed", 10 + instance.length, 8) };

export const keyOf = (name) => `${name}'s secret key, long enough`;

export async function instanceWorld(options = {}) {
  const world = await openWorld({ maps, generators, room: MapRoom, ...options });
  const roomOf = (player) =>
    [...world.host.rooms]
      .map(({ map, instance, channel }) => world.room(map.name, instance ?? channel))
      .find((room) => room.actors.has(player.id));
  const actorOf = (player) => roomOf(player).actors.get(player.id);
  return Object.assign(world, {
    roomOf,
    actorOf,
    joinAs: (name, more = {}) => world.join({ name, guestKey: keyOf(name), ...more }),
    placeOf: (player) => [player.map.name, roomOf(player).instance],
    /** Resolves to what `travel` did, once the client has settled. */
    async send(player, to) {
      let arrived;
      void roomOf(player)
        .travel(actorOf(player), to)
        .then((result) => {
          arrived = result;
        });
      await world.stepUntil(() => arrived !== undefined);
      await world.step(10);
      return arrived;
    },
  });
}
