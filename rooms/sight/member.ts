import type { Body } from "../../shared/simulation/body.js";
import { AoiMember, type BlockKey, type News } from "./aoi.js";
import { Timeline } from "./timeline.js";

/** An actor, as one who is seen. A player is a viewer as well. */
export abstract class Member extends AoiMember {
  readonly body: Body;
  readonly isViewer: boolean;
  /** Its blocks as of the recent patches. */
  readonly blocks = new Timeline<BlockKey | null>(null);
  /** When it was hidden lately, if ever. */
  hiding: Timeline<boolean> | undefined = undefined;
  /** Those whom it watches, or did until lately. */
  watches: Map<this, Timeline<boolean>> | undefined = undefined;
  watchers: Set<this> | undefined = undefined;

  /** The block from which its client last saw the map. */
  viewBlock: BlockKey | null = null;
  /** Those whom its client has though that does not follow from `viewBlock`. */
  exceptions: Set<this> | undefined = undefined;
  /** From a first state until the next patch: all whom its client has. */
  had: Set<this> | undefined = undefined;
  /** While a patch is built: what it is told besides what its audience is. */
  ownNews: News<this> | undefined = undefined;

  constructor(body: Body, isViewer: boolean) {
    super();
    this.body = body;
    this.isViewer = isViewer;
  }

  /** Whether it has a client that takes patches. */
  abstract get isListening(): boolean;
}
