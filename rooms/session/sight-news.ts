import { MessageType } from "../../shared/protocol/messages.js";
import { encodeSightInfo, type SightInfo } from "../../shared/protocol/sight-info.js";
import type { Replica } from "../replication/replica.js";
import type { SharedSight } from "../sight/shared-sight.js";
import type { Visibility } from "../sight/visibility.js";
import { messageFrame } from "../wire/frames.js";

/** All that a player's client needs in order to draw fog. */
function sightFrame(viewer: Replica): Uint8Array {
  const { sight, team, viewpoint, nextViewSight: shared } = viewer;
  const own = { sight, team, from: viewpoint === viewer ? undefined : viewpoint.key, range: viewpoint.sight };
  const seers = shared?.team === undefined ? [] : [...shared.seers].filter(({ nextHidden }) => !nextHidden);
  return frameOf({ own, eyes: seers.map(({ key, sight = 0 }) => [key, sight]) });
}

/** Call while a patch is built. Those whose own sight has changed are told all, and their team mates what is new. */
export function tellOfSights(
  { sights, changedViewers }: Visibility<Replica>,
  tell: (viewer: Replica, frame: Uint8Array) => void,
): void {
  for (const viewer of changedViewers) tell(viewer, sightFrame(viewer));
  for (const shared of sights.teamsWithNews) {
    const eyes = [...shared.changedSeers].flatMap((seer) => changeOf(seer, shared));
    shared.changedSeers.clear();
    if (eyes.length === 0) continue;
    const frame = frameOf({ eyes });
    for (const viewer of shared.viewers) if (!changedViewers.has(viewer)) tell(viewer, frame);
  }
  sights.teamsWithNews.clear();
}

/** Even the id of one who has been hidden all along is not sent. */
function changeOf(seer: Replica, shared: SharedSight<Replica>): SightInfo["eyes"] {
  if (shared.seers.has(seer) && !seer.hidden) return [[seer.key, seer.sight as number]];
  return shared.has(seer) ? [[seer.key, null]] : [];
}

function frameOf(info: SightInfo): Uint8Array {
  return messageFrame(MessageType.SightInfo, encodeSightInfo(info));
}
