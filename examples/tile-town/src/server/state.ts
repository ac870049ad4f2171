import { type SchemaType, t } from "@colyseus/schema";
import { type ActorOf, defineMapState, Entity, OWNER } from "truestep";

/** Only its own player gets a hero's bag, and the news of its latest change. */
const Fields = Entity.extend(
  { bag: t.map("uint32").view(OWNER), news: t.string().view(OWNER), emptied: t.boolean() },
  "Townsfolk",
);
export type Fields = SchemaType<typeof Fields>;

export const State = defineMapState(Fields);
export type State = InstanceType<typeof State>;
export type Someone = ActorOf<State>;
