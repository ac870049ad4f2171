import { MapRoom } from "truestep";
import { distance, GRID_SIZE, type Point } from "truestep/shared";
import { type Bag, FIRST_BAG, ITEMS, type Item, type Offer, type Proposal } from "../rules.js";
import { type Someone, State } from "./state.js";

const TRADE_UNITS = 2 * GRID_SIZE;
const GATE_OPEN_MS = 8000;

/** The news is saved until the page has shown it. A message would miss someone whose connection is away. */
type Saved = Bag & { readonly news?: string };

const bagOf = (player: Someone): Saved => (player.data as Saved | undefined) ?? FIRST_BAG;
const showNews = ({ entity, data }: Someone) => entity.assign({ news: (data as Saved).news ?? "" });
const say = (player: Someone, text: string): undefined => void player.client?.send("say", text);
const towards = (from: Point, to: Point) => ({ x: to.x - from.x, y: to.y - from.y });

export class TownRoom extends MapRoom<State> {
  override state = new State();
  readonly #npcs = new Map<Someone, { readonly home: Point; readonly says: string }>();
  /** By the player who may accept it. */
  readonly #proposals = new WeakMap<Someone, Proposal>();
  #proposalCount = 0;
  #gateOpenUntilMs = 0;

  override onReady(): void {
    for (const { name, x, y, properties } of this.map.objects.filter((object) => object.class === "npc")) {
      const fields = { emptied: name === "Chest" && this.saved.data !== undefined };
      const npc = this.spawnNpc({ name, at: { x, y }, speed: 20, fields });
      this.#npcs.set(npc, { home: npc.position, says: String(properties.says) });
    }
    this.clock.setInterval(() => this.#stroll(), 1500);
    this.#onPlayer("use", (player) => this.#use(player));
    this.#onPlayer("offer", (player, offer) => this.#offer(player, offer as Offer));
    this.#onPlayer("answer", (player, answer) =>
      this.#answer(player, answer as { number: number; yes: boolean }),
    );
    this.#onPlayer("read", (player, { news }: { news?: unknown }) => {
      if (news !== bagOf(player).news) return;
      this.#give(player, {}, undefined);
      showNews(player);
    });
  }

  override onEnter(player: Someone): void {
    this.#give(player, {}, bagOf(player).news);
    showNews(player);
  }

  override onExit(player: Someone): void {
    const waiting = this.#waitingFor(player);
    if (waiting) say(waiting, `${player.entity.name} has gone.`);
  }

  /** Messages come from clients, so each handler checks what is in them. */
  #onPlayer(type: string, handle: (player: Someone, message: object) => unknown): void {
    this.onMessage(type, (client, message) => {
      const player = this.actors.get(client.sessionId);
      return player && handle(player, Object(message));
    });
  }

  #stroll(): void {
    const aside = () => Math.floor(Math.random() * 5) - 2;
    for (const [npc, { home }] of this.#npcs) {
      const { name } = npc.entity;
      if (name === "Cat") npc.walkTo({ x: home.x + aside() * GRID_SIZE, y: home.y + aside() * GRID_SIZE });
      if (name !== "Guard" || this.clock.elapsedTime < this.#gateOpenUntilMs || npc.moving) continue;
      if (distance(npc.position, home) > 0) npc.walkTo(home);
      npc.face({ x: 0, y: 1 });
    }
  }

  /** Talks to, opens or trades with whatever the player faces on their own screen. */
  async #use(player: Someone): Promise<void> {
    const seen = this.seenBy(player);
    const { x, y } = seen.positionOf(player) ?? player.position;
    const ahead = { x: x + player.facing.x * GRID_SIZE, y: y + player.facing.y * GRID_SIZE };
    const other = seen.near(ahead, 0.6 * GRID_SIZE).find((actor) => actor !== player);
    if (!other) return say(player, "There is nothing in front of you.");
    if (other.isPlayer) return player.client?.send("trade", { id: other.id, name: other.entity.name });

    const { name, emptied } = other.entity;
    if (name === "Chest" && !emptied) {
      // Set with no await between them, the chest and the bag are stored together or not at all.
      this.saved.setData({ chestEmptied: true });
      this.#give(player, { gem: 1 }, "You found the gem!");
      other.entity.emptied = true;
      await player.save();
      return void showNews(player);
    }
    say(player, `${name === "Chest" ? "" : `${name}: `}${this.#npcs.get(other)?.says}`);
    if (name === "Guard") {
      const { x, y } = this.#npcs.get(other)?.home ?? other.position;
      other.walkTo({ x: x - GRID_SIZE, y: y - GRID_SIZE });
      this.#gateOpenUntilMs = this.clock.elapsedTime + GATE_OPEN_MS;
    }
    other.face(towards(other.position, player.position));
  }

  #offer(player: Someone, { with: id, give, want }: Offer): undefined {
    const other = this.actors.get(id);
    if (!ITEMS.includes(give) || !ITEMS.includes(want) || give === want)
      return say(player, "Pick two different things.");
    if (!other?.isPlayer || other === player || !this.#areNear(player, other))
      return say(player, "They have gone.");
    if (bagOf(player)[give] < 1) return say(player, `You have no ${give}.`);
    const waiting = this.#waitingFor(other);
    if (waiting && waiting !== player) say(waiting, `No trade: ${other.entity.name} has a newer offer.`);
    const proposal = { number: ++this.#proposalCount, with: player.id, name: player.entity.name, give, want };
    this.#proposals.set(other, proposal);
    other.client?.send("proposal", proposal);
    say(player, `Waiting for ${other.entity.name}…`);
  }

  async #answer(player: Someone, { number, yes }: { number: number; yes: boolean }): Promise<void> {
    const proposal = this.#proposals.get(player);
    if (!proposal || proposal.number !== number) return say(player, "That offer is over.");
    this.#proposals.delete(player);
    const { give, want } = proposal;
    const other = this.actors.get(proposal.with);
    if (!other) return say(player, `${proposal.name} has gone.`);
    const tellBoth = (text: string) => {
      for (const each of [player, other]) say(each, text);
    };
    if (yes !== true) return tellBoth("No trade.");
    if (!this.#areNear(player, other)) return tellBoth("No trade: you are too far apart.");
    if (bagOf(other)[give] < 1 || bagOf(player)[want] < 1)
      return tellBoth("No trade: one of you lacks the goods.");

    this.#give(
      other,
      { [give]: -1, [want]: 1 },
      `You traded your ${give} for ${player.entity.name}'s ${want}.`,
    );
    this.#give(
      player,
      { [give]: 1, [want]: -1 },
      `You traded your ${want} for ${other.entity.name}'s ${give}.`,
    );
    await player.save();
    for (const each of [player, other]) showNews(each);
  }

  #waitingFor(player: Someone): Someone | undefined {
    return this.actors.get(this.#proposals.get(player)?.with ?? "");
  }

  #areNear(one: Someone, other: Someone): boolean {
    return distance(one.position, other.position) <= TRADE_UNITS;
  }

  #give(player: Someone, change: Partial<Record<Item, number>>, news: string | undefined): void {
    const bag = { ...bagOf(player), news };
    for (const item of ITEMS) bag[item] += change[item] ?? 0;
    player.setData(bag);
    for (const item of ITEMS) player.entity.bag.set(item, bag[item]);
  }
}
