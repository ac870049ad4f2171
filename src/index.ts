export type { Limits } from "../rooms/base/limits.js";
export type { Log } from "../rooms/base/log.js";
export type { SeenMap } from "../rooms/engine/seen-map.js";
export type { GiveUpReason } from "../rooms/following/follower.js";
export { type ActorOf, MapRoom, type NpcOptions } from "../rooms/map-room.js";
export type { GeneratedMap, MapGenerator } from "../rooms/matchmaking/generators.js";
export { reserveSeat } from "../rooms/matchmaking/reserve-seat.js";
export { type MountedWorld, mountWorld, type WorldOptions } from "../rooms/mount.js";
export type { PlayerRecord, PlayerStore, PlayerWrite, StoredPlayer } from "../rooms/players/player-store.js";
export type { SavedData } from "../rooms/players/room-data.js";
export type { Destination, TravelTarget } from "../rooms/players/ticket.js";
export { defineMapState, Entity, type MapState, OWNER } from "../rooms/replication/state.js";
export type { RoomMap } from "../rooms/room-map.js";
export type { ShotEndReason, ShotOptions } from "../rooms/shots/shot.js";
export type {
  Actor,
  DashOptions,
  ExitReason,
  FollowOptions,
  Refusal,
  Shot,
  WalkToOptions,
} from "../rooms/zone/actor.js";
export type { MapObject, Properties, PropertyValue } from "../shared/map/map-object.js";
export { type LoadedMap, type LoadMapOptions, loadMap, loadMaps } from "./maps/load.js";
export { MapError } from "./maps/map-error.js";
export type { MapTile } from "./maps/options.js";
export { type RunningServer, type ServerOptions, startServer } from "./server/start-server.js";
export { openPostgresStore, openRedisStore, openSqliteStore } from "./store/open-store.js";
