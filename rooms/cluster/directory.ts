import { matchMaker } from "@colyseus/core";
import type { GameMap } from "../../shared/map/game-map.js";
import type { CellRectangle } from "../../shared/pathfinding/avoid.js";
import { PROTOCOL_VERSION } from "../../shared/protocol/version.js";
import type { Limits } from "../base/limits.js";
import type { Log } from "../base/log.js";
import { boundsOf, type Catalog, digestOf, type PartListing, partsOf } from "./catalog.js";
import { CATALOG_REVISIONS_KEY, CATALOGS_KEY, HEARTBEATS_KEY, leaseTopic } from "./keys.js";
import { TASK_INTERVAL_MS } from "./recurring-task.js";
import { RoomIndex } from "./room-index.js";

/** Counted in this process's own heartbeats, so that no clocks are compared and an outage of Redis is nobody's silence. */
const MAX_SILENT_BEATS = 4;

/** `unknown` is a process that is long gone. */
export type Liveness = "live" | "silent" | "unknown";

export interface DirectoryOptions {
  readonly maps: ReadonlyMap<string, GameMap>;
  readonly generators: ReadonlyMap<string, unknown>;
  readonly entries: readonly string[];
  readonly limits: Limits;
  readonly log: Log;
}

interface Peer {
  /** As Redis has it now; 0 if it has none. */
  heartbeat: number;
  highestHeartbeat: number;
  silentBeats: number;
  maps: ReadonlyMap<string, { readonly digest: string; readonly bounds: CellRectangle }>;
  parts: ReadonlyMap<string, PartListing>;
  generators: readonly string[];
  entries: readonly string[];
  catalogIsCurrent: boolean;
  catalogRevision?: string;
  /** What to do about it, if it has another protocol version. Then it counts as having no maps. */
  versionFault?: string;
}

/** Which processes there are, and which maps each serves. It remembers them while Redis does not. */
export class Directory {
  /** This process's own number in Redis, at the latest `refresh`. */
  ownHeartbeat = 0;
  /** Changes whenever `catalog` does. */
  catalogRevision = 0;
  /** A process that has yet to write its heartbeat again after a loss is still connected. */
  readonly rooms = new RoomIndex(() =>
    [...new Set([...this.#peers.keys(), ...this.#connected])].filter((id) => id !== matchMaker.processId),
  );
  readonly #options: DirectoryOptions;
  readonly #digests: Map<string, string>;
  #parts: ReadonlyMap<string, PartListing>;
  readonly #peers = new Map<string, Peer>();
  #connected: ReadonlySet<string> = new Set();
  #latestRead: Promise<unknown> = Promise.resolve();
  #nextRead: Promise<void> | undefined;

  constructor(options: DirectoryOptions) {
    this.#options = options;
    this.#digests = new Map([...options.maps].map(([name, map]) => [name, digestOf(map)]));
    this.#parts = partsOf(options.maps.values());
  }

  get catalog(): Catalog {
    const { maps, generators, entries } = this.#options;
    return {
      protocolVersion: PROTOCOL_VERSION,
      maps: [...maps].map(([name, map]) => [name, this.#digests.get(name) as string, boundsOf(map)]),
      parts: [...this.#parts],
      generators: [...generators.keys()],
      entries,
    };
  }

  /** This world's processes, this one too. */
  get processIds(): string[] {
    return [matchMaker.processId, ...this.#peers.keys()];
  }

  /** What to do about a running process of another protocol version, if there is one. */
  get versionFault(): string | undefined {
    return [...this.#peers].find(([id, peer]) => peer.versionFault && this.#connected.has(id))?.[1]
      .versionFault;
  }

  mapChanged(map: GameMap): void {
    this.#digests.set(map.name, digestOf(map));
    this.#parts = partsOf(this.#options.maps.values());
    this.catalogRevision++;
  }

  /** Whether Redis has lost writes of a running process, which has not yet made them again. */
  get hasPeerBehind(): boolean {
    return this.#livePeers().some(([, peer]) => peer.heartbeat < peer.highestHeartbeat);
  }

  /** This process's maps of which a running one has another version. */
  get differingMaps(): string[] {
    return [...new Set(this.#livePeers().flatMap(([, peer]) => this.#differences(peer)))];
  }

  livenessOf(processId: string): Liveness {
    const peer = this.#peers.get(processId);
    if (!peer) return processId === matchMaker.processId ? "live" : "unknown";
    return peer.silentBeats < MAX_SILENT_BEATS ? "live" : "silent";
  }

  isReachable(processId: string): boolean {
    return this.#connected.has(processId) && this.livenessOf(processId) !== "silent";
  }

  /** The processes that could open a room of the map now. */
  serversOf(map: string): string[] {
    const others = [...this.#peers].filter(
      ([id, { maps, generators }]) => (maps.has(map) || generators.includes(map)) && this.isReachable(id),
    );
    const isOwn = this.#digests.has(map) || this.#options.generators.has(map);
    return [...(isOwn ? [matchMaker.processId] : []), ...others.map(([id]) => id)];
  }

  /** The name of the rooms that a name stands for: for a part, that of its world. */
  mapOf(name: string): string {
    return this.#partNamed(name)?.world ?? name;
  }

  /** Whether any process serves the map or part, or did until less than `missingMapSeconds` ago. */
  has(name: string): boolean {
    const map = this.mapOf(name);
    return this.#digests.has(map) || [...this.#peers.values()].some(({ maps }) => maps.has(map));
  }

  /** As `has`, but a map that is generated counts too. */
  knows(map: string): boolean {
    if (this.has(map) || this.#options.generators.has(map)) return true;
    return [...this.#peers.values()].some(({ generators }) => generators.includes(map));
  }

  /** A map's or a part's own cells, as this process has it, or else as some other does. */
  boundsOf(map: string): CellRectangle | undefined {
    const part = this.#partNamed(map);
    if (part) return part.bounds;
    const own = this.#options.maps.get(map);
    return own
      ? boundsOf(own)
      : [...this.#peers.values()].find(({ maps }) => maps.has(map))?.maps.get(map)?.bounds;
  }

  /** Whether any process lets new players begin there. */
  isEntry(map: string): boolean {
    return [this.#options, ...this.#peers.values()].some(({ entries }) => entries.includes(map));
  }

  /** Reads what the processes say now. Callers at one time share a read. */
  refresh(): Promise<void> {
    this.#nextRead ??= this.#latestRead.then(() => {
      this.#nextRead = undefined;
      return this.#read();
    });
    this.#latestRead = this.#nextRead.catch(() => {});
    return this.#nextRead;
  }

  /** Call it at the start. The maps of a process that ran alone end with it, so nobody waits for them to return. */
  async forgetLonePredecessor(): Promise<void> {
    const [only, another] = this.#peers.keys();
    if (only && !another && !this.#connected.has(only)) await this.#forget(only);
  }

  /** Call it once a heartbeat. */
  async countSilence(): Promise<void> {
    const graceBeats = (this.#options.limits.missingMapSeconds * 1000) / TASK_INTERVAL_MS;
    for (const [processId, peer] of this.#peers) {
      // Colyseus unlists the rooms of a process that fails this check.
      if (++peer.silentBeats === MAX_SILENT_BEATS) void matchMaker.healthCheckProcessId(processId);
      if (peer.silentBeats >= MAX_SILENT_BEATS + graceBeats) await this.#forget(processId);
    }
  }

  async #read(): Promise<void> {
    const { presence, processId: ownId } = matchMaker;
    const [heartbeats, revisions, topics] = await Promise.all([
      presence.hgetall(HEARTBEATS_KEY),
      presence.hgetall(CATALOG_REVISIONS_KEY),
      presence.channels(leaseTopic("*")),
    ]);
    this.ownHeartbeat = Number(heartbeats[ownId] ?? 0);
    this.#connected = new Set(topics.map((topic) => topic.slice(leaseTopic("").length)));
    const others = new Set([...Object.keys(heartbeats), ...this.#peers.keys()]);
    others.delete(ownId);
    await Promise.all([...others].map((id) => this.#update(id, Number(heartbeats[id] ?? 0), revisions[id])));
  }

  async #update(processId: string, heartbeat: number, catalogRevision: string | undefined): Promise<void> {
    const known = this.#peers.get(processId);
    const connected = this.#connected.has(processId);
    const peer: Peer = known ?? {
      heartbeat,
      highestHeartbeat: heartbeat,
      silentBeats: connected ? 0 : MAX_SILENT_BEATS,
      maps: new Map(),
      parts: new Map(),
      generators: [],
      entries: [],
      catalogIsCurrent: false,
    };
    if (heartbeat > peer.heartbeat) {
      if (peer.silentBeats >= MAX_SILENT_BEATS) peer.catalogIsCurrent = false;
      peer.silentBeats = 0;
    }
    if (catalogRevision !== peer.catalogRevision) peer.catalogIsCurrent = false;
    peer.heartbeat = heartbeat;
    peer.highestHeartbeat = Math.max(peer.highestHeartbeat, heartbeat);
    const text = peer.catalogIsCurrent ? undefined : await matchMaker.presence.hget(CATALOGS_KEY, processId);
    const catalog = text ? (JSON.parse(text) as Catalog) : undefined;
    this.#peers.set(processId, peer);
    if (!catalog) return;
    if (catalog.protocolVersion !== PROTOCOL_VERSION) {
      const advice = versionAdvice(processId, catalog.protocolVersion);
      Object.assign(peer, { versionFault: advice, catalogIsCurrent: true, catalogRevision });
      if (connected)
        this.#options.log.error({ advice }, "a process of another protocol version is in the cluster");
      return;
    }
    const { generators, entries } = catalog;
    Object.assign(peer, {
      maps: new Map(catalog.maps.map(([name, digest, bounds]) => [name, { digest, bounds }])),
      parts: new Map(catalog.parts),
      generators,
      entries,
      catalogIsCurrent: true,
      catalogRevision,
    });
    const maps = this.#differences(peer);
    if (maps.length > 0 && peer.silentBeats < MAX_SILENT_BEATS)
      this.#options.log.warn({ maps, processId }, "another process has different maps under the same names");
  }

  async #forget(processId: string): Promise<void> {
    const keys = [HEARTBEATS_KEY, CATALOGS_KEY, CATALOG_REVISIONS_KEY];
    await Promise.all([
      this.rooms.forget(processId),
      ...keys.map((key) => matchMaker.presence.hdel(key, processId)),
    ]);
    this.#peers.delete(processId);
  }

  #partNamed(name: string): PartListing | undefined {
    if (this.#digests.has(name)) return undefined;
    return (
      this.#parts.get(name) ?? [...this.#peers.values()].find(({ parts }) => parts.has(name))?.parts.get(name)
    );
  }

  #livePeers(): [string, Peer][] {
    return [...this.#peers].filter(([, { silentBeats }]) => silentBeats < MAX_SILENT_BEATS);
  }

  #differences({ maps }: Peer): string[] {
    return [...maps]
      .filter(([name, { digest }]) => (this.#digests.get(name) ?? digest) !== digest)
      .map(([name]) => name);
  }
}

function versionAdvice(processId: string, version: number | undefined): string {
  const has = `the cluster's process ${processId} has ${version ? `protocol ${version}` : "Truestep 0.1.0"}, and this one has protocol ${PROTOCOL_VERSION}`;
  return (version ?? 0) < PROTOCOL_VERSION
    ? `${has}: stop all the older processes, update truestep there, and then start the new ones`
    : `${has}: update truestep here`;
}
