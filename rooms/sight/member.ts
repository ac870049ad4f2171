import type { Body } from "../../shared/simulation/body.js";
import { AoiMember, type BlockKey, type News } from "./aoi.js";
import type { SharedSight } from "./shared-sight.js";
import { Timeline } from "./timeline.js";

/** An actor, as one who is seen and who sees. A player is a viewer as well. */
export abstract class Member extends AoiMember {
  /** Its body's. */
  readonly id: number;
  // What a sight reads of each neighbour comes first, so that it shares a cache line.
  isUnsettled = false;
  stamp = 0;
  sightingIndex = 0;
  readonly body: Body;
  /** Its blocks as of the recent patches. */
  readonly blocks = new Timeline<BlockKey | null>(null);
  /** When it was hidden lately, if ever. */
  hiding: Timeline<boolean> | undefined = undefined;
  watchers: Set<this> | undefined = undefined;

  /** How far it sees, if it has a sight. */
  sight: number | undefined = undefined;
  team: string | undefined = undefined;
  /** Its team's, or its own if it has a sight and no team. */
  sharedSight: SharedSight<this> | undefined = undefined;
  /** The sights that it is in. */
  inSights: Set<SharedSight<this>> | undefined = undefined;

  /** The sights by which its client has seen the map lately. */
  viewSights: Timeline<SharedSight<this> | undefined> | undefined = undefined;

  // What every patch reads of a viewer comes last, and so lies beside the first fields of a Replica.
  /** Those whom it watches, or did until lately. */
  watches: Map<this, Timeline<boolean>> | undefined = undefined;
  /** From whom its client has looked lately, if ever from another. */
  standIns: Timeline<this | undefined> | undefined = undefined;
  /** The sight by which its client last saw the map. Without one, that was from `viewBlock`. */
  viewSight: SharedSight<this> | undefined = undefined;
  viewBlock: BlockKey | null = null;
  /** Those whom its client has though that does not follow from either. */
  exceptions: Set<this> | undefined = undefined;
  /** From a first state or a change of sight until the next patch: all whom its client has. */
  had: Set<this> | undefined = undefined;
  /** While a patch is built: what it is told besides what its audience is. */
  ownNews: News<this> | undefined = undefined;

  constructor(body: Body, isViewer: boolean) {
    super(isViewer);
    this.id = body.id;
    this.body = body;
  }

  /** Whether it has a client that takes patches. */
  abstract get isListening(): boolean;

  /** From whom its client looks. */
  get viewpoint(): this {
    return this.standIns?.now ?? this;
  }

  /** The sight that its client is to go by. */
  get nextViewSight(): SharedSight<this> | undefined {
    const { sight, sharedSight } = this.viewpoint;
    return sight === undefined ? undefined : sharedSight;
  }
}
