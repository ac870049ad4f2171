import { DEFAULT_NAME } from "../../shared/protocol/name.js";
import type { Other } from "../client/index.js";

/** U+2800 is the Braille blank, which Unicode counts as a symbol. */
const VISIBLE = /[^\p{White_Space}\p{Default_Ignorable_Code_Point}\p{Cc}\p{Cf}\p{M}\u2800]/u;

export function isVisibleText(text: string): boolean {
  return VISIBLE.test(text);
}

/** Empty for an NPC without a name. Another client may have given a player one that shows nothing. */
export function shownName({ name, isPlayer }: Pick<Other, "name" | "isPlayer">): string {
  if (isVisibleText(name ?? "")) return name;
  return isPlayer ? DEFAULT_NAME : "";
}
