import { MessageType } from "../../shared/protocol/messages.js";
import { encodeSightInfo, type SightInfo } from "../../shared/protocol/sight-info.js";
import type { Replica } from "../replication/replica.js";
import { alwaysSeenBy, hasExceptions } from "../sight/exceptions.js";
import type { SharedSight } from "../sight/shared-sight.js";
import type { Visibility } from "../sight/visibility.js";
import { messageFrame } from "../wire/frames.js";

/** All that a player's client needs in order to draw fog. */
function sightFrame(viewer: Replica): Uint8Array {
  const { sight, team, viewpoint, nextViewSight: shared } = viewer;
  const own = { sight, team, from: viewpoint === viewer ? undefined : viewpoint.key, range: viewpoint.sight };
  const always = alwaysSeenBy(viewer);
  const seers = shared?.team === undefined ? [] : [...shared.seers];
  const known = seers.filter((seer) => !seer.hidden || always.has(seer));
  return frameOf({ own, eyes: known.map(({ key, sight = 0 }) => [key, sight]) });
}

/** Call while a patch is built. Those whose own sight has changed are told all, and their team mates what is new. */
export function tellOfSights(
  { sights, changedViewers }: Visibility<Replica>,
  tell: (viewer: Replica, frame: Uint8Array) => void,
): void {
  for (const viewer of changedViewers) tell(viewer, sightFrame(viewer));
  for (const shared of sights.teamsWithNews) {
    const seers = [...shared.changedSeers];
    const eyes = seers.flatMap((seer) => changeOf(seer, shared));
    const frame = frameOf({ eyes });
    shared.changedSeers.clear();
    for (const viewer of shared.viewers) {
      if (changedViewers.has(viewer)) continue;
      if (hasExceptions(viewer) && seers.some((seer) => isExceptionOf(viewer, seer)))
        tell(viewer, sightFrame(viewer));
      else if (eyes.length > 0) tell(viewer, frame);
    }
  }
  sights.teamsWithNews.clear();
}

/** Whether the viewer had or will have a seer whom the rest of the team do not, such as a hidden ward that it watches. */
function isExceptionOf(viewer: Replica, seer: Replica): boolean {
  return viewer.exceptions?.has(seer) || (seer.hidden && alwaysSeenBy(viewer).has(seer));
}

/** Even the id of one who has been hidden all along is not sent. */
function changeOf(seer: Replica, shared: SharedSight<Replica>): SightInfo["eyes"] {
  if (shared.seers.has(seer) && !seer.hidden) return [[seer.key, seer.sight as number]];
  return shared.has(seer) ? [[seer.key, null]] : [];
}

function frameOf(info: SightInfo): Uint8Array {
  return messageFrame(MessageType.SightInfo, encodeSightInfo(info));
}
