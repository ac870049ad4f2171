/** An instance, as far as its visitors keep it open. */
export interface VisitedInstance {
  /** Those who have it among their latest. */
  readonly visitors: Set<string>;
  /** Nobody has it among their latest any more. */
  abandoned(): void;
}

/** Each player's latest instances on this process. Only those wait for their return, so nobody can fill the process. */
export class RecentInstances {
  readonly #perPlayer: number;
  /** Oldest first. */
  readonly #byVisitor = new Map<string, Set<VisitedInstance>>();

  constructor(perPlayer: number) {
    this.#perPlayer = perPlayer;
  }

  noteVisit(visitor: string, instance: VisitedInstance): void {
    this.#remove(visitor, instance);
    const latest = (this.#byVisitor.get(visitor) ?? new Set()).add(instance);
    this.#byVisitor.set(visitor, latest);
    instance.visitors.add(visitor);
    if (latest.size <= this.#perPlayer) return;
    const [oldest] = latest;
    this.#remove(visitor, oldest);
    if (oldest.visitors.size === 0) oldest.abandoned();
  }

  closed(instance: VisitedInstance): void {
    for (const visitor of instance.visitors) this.#remove(visitor, instance);
  }

  #remove(visitor: string, instance: VisitedInstance): void {
    const latest = this.#byVisitor.get(visitor);
    latest?.delete(instance);
    instance.visitors.delete(visitor);
    if (latest?.size === 0) this.#byVisitor.delete(visitor);
  }
}
