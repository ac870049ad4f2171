import type { Lease } from "./lease.js";

/**
 * Which leases' data has to be stored together. Changes with no `await` between them make a group. Only a lease's
 * latest data is written, so groups that share a lease become one, until the store has confirmed it.
 */
export class SaveGroups {
  /** Only groups of two or more. */
  readonly #byLease = new Map<Lease, Set<Lease>>();
  readonly #beingWritten = new Set<Lease>();
  /** The first lease to change since the last `await`. */
  #first: Lease | undefined;

  /** Everyone who is in a group that is not being written. */
  get waiting(): Iterable<Lease> {
    return this.#byLease.keys();
  }

  /** Whether its data must not go to another session yet, since others' unstored data depends on it. */
  has(lease: Lease): boolean {
    return this.#byLease.has(lease) || this.#beingWritten.has(lease);
  }

  noteChange(lease: Lease): void {
    if (this.#first) {
      this.includeInChange(lease);
      return;
    }
    this.#first = lease;
    lease.changedWithOthers = false;
    queueMicrotask(() => {
      this.#first = undefined;
    });
  }

  /** Has it stored with whatever has changed since the last `await`. */
  includeInChange(lease: Lease): void {
    if (!this.#first || this.#first === lease) return;
    this.#first.changedWithOthers = lease.changedWithOthers = true;
    this.#merge(this.#first, lease);
  }

  /** Dissolves its group, and returns the members: at least the lease itself. */
  remove(lease: Lease): Lease[] {
    const members = [...(this.#byLease.get(lease) ?? [lease])];
    for (const member of members) this.#byLease.delete(member);
    return members;
  }

  /** As `remove`. Later changes make new groups, so a busy room cannot keep one open for ever. */
  beginWrite(lease: Lease): Lease[] {
    const members = this.remove(lease);
    if (members.length > 1) for (const member of members) this.#beingWritten.add(member);
    return members;
  }

  endWrite(members: readonly Lease[], confirmed: boolean): void {
    for (const member of members) {
      this.#beingWritten.delete(member);
      if (!confirmed && member !== members[0]) this.#merge(members[0], member);
    }
  }

  #merge(a: Lease, b: Lease): void {
    const groups = [a, b].map((lease) => this.#byLease.get(lease) ?? new Set([lease]));
    if (groups[0] === groups[1]) return;
    const [smaller, larger] = groups.sort((one, other) => one.size - other.size);
    for (const member of smaller) this.#byLease.set(member, larger.add(member));
    this.#byLease.set(a, larger).set(b, larger);
  }
}
