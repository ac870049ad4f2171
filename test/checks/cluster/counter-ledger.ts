/** What each bot keeps in its data. */
export interface Counter {
  readonly count: number;
  /** The session that counted last. */
  readonly writer?: string;
}

/** A session's counter when it entered, left, or called a `save()` that was confirmed or rejected. */
export interface CounterEvent extends Counter {
  readonly kind: "enter" | "exit" | "confirmed" | "rejected";
  readonly playerId: string;
  readonly sessionId: string;
  readonly atMs: number;
  readonly confirmedAtMs?: number;
}

export interface CounterAudit {
  readonly faults: string[];
  entries: number;
  confirmed: number;
  rejected: number;
  /** Entries without the previous session's last, unconfirmed counts. */
  setBacks: number;
}

/**
 * Nobody may enter with less than a confirmed save, or with what a session wrote after it was replaced, and
 * no save that a replaced session began may be confirmed.
 */
export function auditCounters(events: readonly CounterEvent[]): CounterAudit {
  const audit: CounterAudit = { faults: [], entries: 0, confirmed: 0, rejected: 0, setBacks: 0 };
  const byPlayer = new Map<string, CounterEvent[]>();
  for (const event of [...events].sort((a, b) => a.atMs - b.atMs)) {
    if (!byPlayer.get(event.playerId)?.push(event)) byPlayer.set(event.playerId, [event]);
  }
  for (const [playerId, own] of byPlayer)
    for (const fault of auditPlayer(own, audit)) audit.faults.push(`${playerId} ${fault}`);
  return audit;
}

function* auditPlayer(events: readonly CounterEvent[], audit: CounterAudit): Generator<string> {
  const ofKind = (kind: CounterEvent["kind"]): CounterEvent[] =>
    events.filter((event) => event.kind === kind);
  const [entries, saves] = [ofKind("enter"), ofKind("confirmed")];
  const exits = new Map(ofKind("exit").map((exit) => [exit.sessionId, exit]));
  /** By session: the entry of the one that replaced it. */
  const successors = new Map<string | undefined, CounterEvent>(
    entries.slice(1).map((entry, index) => [entries[index].sessionId, entry]),
  );
  audit.entries += entries.length;
  audit.confirmed += saves.length;
  audit.rejected += ofKind("rejected").length;
  for (const { sessionId, count } of saves) {
    const next = successors.get(sessionId);
    if (next && next.count < count)
      yield `had ${count} confirmed, and the next session began with ${next.count}`;
  }
  for (const [index, { count, writer, atMs }] of entries.entries()) {
    const higher = saves.find((save) => save.count > count && (save.confirmedAtMs as number) < atMs);
    if (higher) yield `entered with ${count}, below the confirmed ${higher.count}`;
    if (count > (successors.get(writer)?.count ?? count))
      yield `entered with a stale session's write of ${count}`;
    if (index > 0 && exits.get(entries[index - 1].sessionId)?.count !== count) audit.setBacks++;
  }
}
