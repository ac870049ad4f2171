import { distance } from "../../../shared/math/geometry.js";
import type { Player } from "../../client/index.js";
import { shownName } from "../names.js";
import { lookOf } from "../scene/figure.js";
import { byId, cellText, element, setText } from "./dom.js";

const MOST_LISTED = 10;

/** Says in words what the canvas shows: the map, the player's cell, and who is nearest. */
export function showWhereabouts(player: Player): void {
  const { position, eyes } = player;
  const others = [...player.others.values()].filter((other) => player.canSee(other.position, eyes));
  setText(byId("map-name"), player.map.name);
  setText(byId("own-cell"), cellText(position));
  setText(byId("nearby-count"), String(others.length));

  const listed = others
    .map((other) => ({ other, name: shownName(other), npc: !other.isPlayer }))
    .filter(({ name }) => name !== "")
    .map((row) => ({ ...row, units: distance(position, row.other.position) }))
    .sort((a, b) => Number(a.npc) - Number(b.npc) || a.units - b.units)
    .slice(0, MOST_LISTED)
    // By name, so that rows do not swap as people walk.
    .sort((a, b) => Number(a.npc) - Number(b.npc) || a.name.localeCompare(b.name));

  const list = byId("nearby");
  while (list.children.length > listed.length) list.lastElementChild?.remove();
  listed.forEach(({ other, name, npc }, index) => {
    const row = (list.children[index] as HTMLElement | undefined) ?? list.appendChild(newRow());
    row.classList.toggle("npc", npc);
    row.style.setProperty("--tint", lookOf(other).coat);
    setText(row.children[0], name);
    setText(row.children[1], cellText(other.position));
  });
}

/** `bdi` keeps a right-to-left name from reordering the cell beside it. */
function newRow(): HTMLElement {
  return element("li", element("bdi"), " ", Object.assign(element("span"), { className: "cell" }));
}
