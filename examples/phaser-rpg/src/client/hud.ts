import type { Player } from "truestep/client";
import type { Fields } from "../server/state.js";

const NEWS_MS = 6000;

export const element = <E extends HTMLElement>(id: string) => document.getElementById(id) as E;

export function write(id: string, text: string): void {
  if (element(id).textContent !== text) element(id).textContent = text;
}

let lastFrameMs = 0;
let newsShownMs = 0;

export function drawHud(player: Player<Fields>, nowMs: number): void {
  const { entity, status, dashReadyInMs } = player;
  for (const id of ["stats", "controls"]) element(id).hidden = false;
  write("hp", `${entity.hp} / ${entity.maxHp}`);
  write("party", entity.party ? `Party: ${entity.party}` : "");
  for (const item of ["key", "coin", "gem"]) write(item, String(entity.bag?.get(item) ?? 0));
  element("hp").style.setProperty("--full", `${(100 * entity.hp) / entity.maxHp}%`);
  for (const dash of document.querySelectorAll(".dash"))
    dash.classList.toggle("waiting", dashReadyInMs !== 0);

  // The latest news stays until it has been on the screen for a while. A hidden tab has no frames.
  const news =
    status === "reconnecting" ? "The connection is lost. Reconnecting…" : (entity.news?.at(-1) ?? "");
  newsShownMs = element("news").textContent === news ? newsShownMs + Math.min(nowMs - lastFrameMs, 500) : 0;
  lastFrameMs = nowMs;
  write("news", news);
  if (newsShownMs > NEWS_MS && entity.news?.includes(news) && player.send("read", news)) newsShownMs = 0;
}
