/** Why an actor may have to stand still, apart from a root with a duration. Each comes and goes by itself. */
export type RootCause = "game" | "travel" | "profile";

/** What keeps one actor from walking. */
export class ActorRoot {
  /** When the game's root with a duration ends, while there is one. */
  endTick: number | undefined = undefined;
  readonly #causes: Record<RootCause, boolean> = { game: false, travel: false, profile: false };

  get byGame(): boolean {
    return this.#causes.game || this.endTick !== undefined;
  }

  get byAnything(): boolean {
    return this.byGame || this.#causes.travel || this.#causes.profile;
  }

  has(cause: RootCause): boolean {
    return this.#causes[cause];
  }

  set(cause: RootCause, rooted: boolean): void {
    this.#causes[cause] = rooted;
  }

  /** A short root does not cut a longer one short. */
  lastUntil(tick: number): void {
    this.endTick = Math.max(this.endTick ?? tick, tick);
  }
}
