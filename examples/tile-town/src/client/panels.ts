import type { Player, Point } from "truestep/client";
import { ITEMS, type Proposal } from "../rules.js";
import type { Fields } from "../server/state.js";

export const element = <E extends HTMLElement>(id: string) => document.getElementById(id) as E;

function write(id: string, text: string): void {
  if (element(id).textContent !== text) element(id).textContent = text;
}

/** The direction in which the pad on a touch screen is held. */
export let pad: Point = { x: 0, y: 0 };

/** Everything on the page but the map. */
export function wirePanels(player: Player<Fields>): void {
  const show = (text: string, form?: "offer" | "answer") => {
    element("words").textContent = text;
    for (const id of ["offer", "answer"]) element(id).hidden = id !== form;
  };
  player.onMessage<string>("say", (text) => show(text));
  player.onMessage<{ id: string; name: string }>("trade", ({ id, name }) => {
    show(`Trade with ${name}:`, "offer");
    const [give, want] = ["give", "want"].map((select) => element<HTMLSelectElement>(select));
    element("send").onclick = () => player.send("offer", { with: id, give: give.value, want: want.value });
    element("cancel").onclick = () => show("No trade.");
  });
  player.onMessage<Proposal>("proposal", ({ number, name, give, want }) => {
    show(`${name} offers one ${give} for one ${want}.`, "answer");
    for (const id of ["yes", "no"])
      element(id).onclick = () => player.send("answer", { number, yes: id === "yes" });
  });
  for (const [index, id] of ["give", "want"].entries())
    element(id).append(...ITEMS.map((item) => new Option(item, item, false, item === ITEMS[index])));

  element("use").onpointerdown = () => player.send("use");
  const padElement = element("pad");
  padElement.onpointerdown = padElement.onpointermove = ({ buttons, clientX, clientY }) => {
    const { x, y, width, height } = padElement.getBoundingClientRect();
    const [across, down] = [clientX - x - width / 2, clientY - y - height / 2];
    if (buttons) pad = Math.abs(across) > Math.abs(down) ? { x: across, y: 0 } : { x: 0, y: down };
    // At once, since a tap may be over before the next frame.
    if (buttons) player.steer(pad);
  };
  padElement.onpointerup = padElement.onpointercancel = () => {
    pad = { x: 0, y: 0 };
  };

  // Offers end with the session that made or got them.
  let { id } = player;
  player.on("map", () => {
    if (player.id !== id) show("You are back.");
    id = player.id;
  });
  setInterval(() => {
    const { bag, news } = player.entity;
    write("bag", ITEMS.map((item) => `${item} × ${bag?.get(item) ?? 0}`).join(" · "));
    write("status", player.status === "connected" ? "" : "The connection is lost. Reconnecting…");
    if (news && news !== element("words").textContent && player.send("read", { news })) show(news);
  }, 100);
}
