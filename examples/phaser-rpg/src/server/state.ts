import { type SchemaType, t } from "@colyseus/schema";
import { type ActorOf, defineMapState, Entity, OWNER } from "truestep";

/** A hero or a monster. Everyone near sees its hit points, and only its own player the rest. */
const Fields = Entity.extend(
  {
    hp: t.uint8(),
    maxHp: t.uint8(),
    bag: t.map("uint32").view(OWNER),
    party: t.string().view(OWNER),
    // What has happened to the hero, until the page has shown it. A message would miss someone who is away.
    news: t.array("string").view(OWNER),
  },
  "Creature",
);
export type Fields = SchemaType<typeof Fields>;

export const State = defineMapState(Fields);
export type State = InstanceType<typeof State>;
export type Creature = ActorOf<State>;

/** What is kept of a hero between maps, visits and crashes. */
export interface Saved {
  readonly hp: number;
  readonly bag: Readonly<Record<string, number>>;
  readonly news?: readonly string[];
}
