import type { Player } from "truestep/client";
import type { Fields } from "../server/state.js";

export const element = (id: string) => document.getElementById(id) as HTMLElement;

export function drawHud({ entity, status, dashReadyInMs }: Player<Fields>): void {
  const write = (id: string, text: string) => {
    if (element(id).textContent !== text) element(id).textContent = text;
  };
  write("hp", `${entity.hp} / ${entity.maxHp}`);
  write("party", entity.party ? `Party: ${entity.party}` : "No party");
  write("status", status === "reconnecting" ? "Reconnecting…" : "");
  for (const item of ["key", "coin", "gem"]) write(item, String(entity.bag?.get(item) ?? 0));
  element("hp").style.setProperty("--full", `${(100 * entity.hp) / entity.maxHp}%`);
  element("dash").classList.toggle("waiting", dashReadyInMs !== 0);
}
