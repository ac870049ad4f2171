import type { RefusalReason } from "../../../shared/movement/reasons.js";
import type { Player } from "../../client/index.js";
import { type Attempt, CHEATS, type Cheat, tryCheat } from "../cheats.js";
import { byId, element } from "./dom.js";

const VERDICT_SHOWN_MS = 7000;
const TITLES: Readonly<Record<Cheat, string>> = {
  speed: "Speed hack",
  wall: "Wall hack",
  teleport: "Teleport",
};
const EXPLANATIONS: Partial<Readonly<Record<RefusalReason, string>>> = {
  TooFast: "The server knows how far your speed can take you.",
  ThroughWall: "The server found a wall on that route.",
  GoalTooFar: "The server allows three cells a move at most.",
  BadSpeed: "You cannot move at the moment.",
  RateLimited: "That was too many requests at once.",
};

/** The cheat buttons, and the server's answer to them. */
export class CheatPanel {
  /** The latest, for the scene to draw. */
  attempt: Attempt | undefined;
  #player: Player | undefined;
  #unanswered: Attempt[] = [];
  #hideTimer: ReturnType<typeof setTimeout> | undefined;

  constructor() {
    for (const cheat of CHEATS) {
      byId(`cheat-${cheat}`).addEventListener("click", () => {
        if (this.#player?.status !== "connected") return;
        this.attempt = tryCheat(this.#player, cheat);
        this.#unanswered.push(this.attempt);
      });
    }
  }

  watch(player: Player): void {
    this.#player = player;
    player.on("status", (status) => {
      byId<HTMLFieldSetElement>("cheats").disabled = status !== "connected";
    });
    player.on("map", () => {
      this.attempt = undefined;
      this.#unanswered = [];
    });
    // Replies come in order. A refusal with no cheat waiting is from lag, and the library mends it.
    player.on("refusal", ({ reason }) => {
      const attempt = this.#unanswered.shift();
      if (!attempt) return;
      attempt.refusal = { reason, atMs: performance.now() };
      this.#showVerdict(attempt.cheat, reason);
    });
  }

  #showVerdict(cheat: Cheat, reason: RefusalReason): void {
    const verdict = byId("verdict");
    verdict.replaceChildren(
      element("strong", `${TITLES[cheat]} refused: `),
      element("code", reason),
      element("p", EXPLANATIONS[reason] ?? "The request changed nothing."),
    );
    clearTimeout(this.#hideTimer);
    this.#hideTimer = setTimeout(() => verdict.replaceChildren(), VERDICT_SHOWN_MS);
  }
}
