import { canWalk } from "../../../shared/map/line.js";
import { directionOf, distance, dot } from "../../../shared/math/geometry.js";
import { GRID_SIZE, type Player, type Point } from "../../client/index.js";

/** A held pointer has to lead this much further before it is followed. */
const LEAST_PROGRESS_UNITS = GRID_SIZE / 2;

/** Turns what the keys, the pointer and the buttons ask for into the player's orders. */
export class Controls {
  /** Whether the keys gave the latest order, and not a click. */
  steering = false;
  /** Whether the player has moved at all. */
  used = false;
  #player: Player | undefined;
  /** The point of the latest click, or of the held pointer when it was last followed. */
  #aim: Point | undefined;
  #direction: Point | undefined;
  #sprint = { held: false, locked: false };

  watch(player: Player): void {
    this.#player = player;
    player.on("map", () => {
      this.#aim = undefined;
    });
    this.#applyPace();
  }

  walkTo(point: Point): void {
    this.steering = false;
    this.used = true;
    this.#aim = point;
    this.#player?.moveTo(point);
  }

  /**
   * For a pointer that is held still, under which the ground moves. A way round a wall moves the point too,
   * and following that would turn the avatar back and forth. So a detour is walked to its end, and only a
   * point that lies further on counts.
   */
  keepWalkingTo(point: Point): void {
    const player = this.#player;
    if (!player) return;
    const { position } = player;
    const aim = this.#aim ?? position;
    const progress = dot(directionOf(position, point), { x: point.x - aim.x, y: point.y - aim.y });
    const mayTurn = !player.moving || canWalk(player.map.grid, position, point);
    if (progress >= LEAST_PROGRESS_UNITS && mayTurn) this.walkTo(point);
  }

  steer(direction: Point): void {
    const held = direction.x !== 0 || direction.y !== 0;
    this.#direction = held ? direction : undefined;
    this.steering ||= held;
    this.used ||= held;
    this.#player?.steer(direction);
  }

  holdSprint(held: boolean): void {
    this.#sprint.held = held;
    this.#applyPace();
  }

  toggleSprint(): void {
    this.#sprint.locked = !this.#sprint.locked;
    this.#applyPace();
  }

  /** The library gives a click up at a dash. Here the walk goes on, unless the dash has about ended it. */
  dash(): void {
    const player = this.#player;
    if (!player) return;
    const { position } = player;
    const destination = this.steering ? undefined : player.route.at(-1);
    if (!player.dash(this.#direction ?? player.heading) || !destination) return;
    const landing = player.route.at(-1) ?? position;
    if (distance(position, destination) > distance(position, landing)) player.moveTo(destination);
  }

  /** The library brings a pace down to what the game allows, on whichever map. */
  #applyPace(): void {
    const { held, locked } = this.#sprint;
    this.#player?.setPace(held || locked ? Number.POSITIVE_INFINITY : 1);
  }
}
