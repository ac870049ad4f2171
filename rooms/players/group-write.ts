import type { Lease, SettleSave } from "./lease.js";
import { type LiveRecord, toStored, type Writable } from "./live-record.js";
import type { PlayerWrite } from "./player-store.js";
import { endTrade } from "./undo-log.js";

/** Players who stand still are written too now and then, which reveals a holder lost unnoticed. */
const REFRESH_MS = 10_000;

export interface LeaseWrite {
  readonly lease: Lease;
  readonly record: LiveRecord;
  /** The lease has ended, and has nothing more to write. */
  readonly isLast: boolean;
  readonly write: PlayerWrite;
}

/** A group of leases as they are at one moment, or a single one. */
export interface GroupWrite {
  readonly members: readonly Lease[];
  /** For those members that are stored. */
  readonly parts: readonly LeaseWrite[];
  /** The `save()` calls that it confirms. */
  readonly saves: readonly SettleSave[];
}

export function groupWriteOf(
  members: readonly Lease[],
  group: number,
  accepted: ReadonlyMap<Lease, LiveRecord | undefined>,
): GroupWrite {
  // What goes to the store cannot be taken back.
  endTrade();
  const saves: SettleSave[] = [];
  for (const { pendingSaves } of members) if (pendingSaves.size > 0) saves.push(...pendingSaves);
  const isAlone = members.length === 1;
  const parts = members
    .filter(({ isStored }) => isStored)
    .map((lease): LeaseWrite => {
      const record = lease.record as LiveRecord;
      const before = accepted.get(lease);
      const isLeaving = lease.state === "left" && !lease.isEmptyRoom;
      // A group may have to be written twice, and after a release the second write would be refused.
      const release = isLeaving && isAlone;
      const write: Writable<PlayerWrite> = {
        playerId: lease.playerId as string,
        holder: lease.holder,
        record: toStored(record),
        release,
      };
      if (before?.data !== undefined && before.dataVersion === record.dataVersion) write.dataUnchanged = true;
      if (!isAlone) write.group = group;
      else if (saves.length === 0) write.unconfirmed = true;
      return { lease, record, write, isLast: lease.ended && !lease.onMap && release === isLeaving };
    });
  return { members, parts, saves };
}

export function isNews(record: LiveRecord, stored: LiveRecord | undefined): boolean {
  return (
    !stored ||
    record.data !== stored.data ||
    record.map !== stored.map ||
    record.x !== stored.x ||
    record.y !== stored.y ||
    record.instance?.x !== stored.instance?.x ||
    record.instance?.y !== stored.instance?.y ||
    record.rootedMs !== stored.rootedMs ||
    record.travel !== stored.travel ||
    record.savedAtMs - stored.savedAtMs > REFRESH_MS
  );
}
