import { connect, createGuestKey } from "truestep/client";
import { listenToControls } from "./controls.js";
import { addSpark, draw } from "./draw.js";
import type { Fields, State } from "./room.js";
import { DASH } from "./rules.js";

const element = (id: string) => document.getElementById(id) as HTMLElement;
const { name, lag } = Object.fromEntries(new URLSearchParams(location.search));

// Each tab is a player of its own, and stays that player through a reload.
sessionStorage.guestKey ??= createGuestKey();
sessionStorage.guestName ??= `Guest ${Math.floor(10 + 90 * Math.random())}`;
const player = await connect<Fields>({
  url: location.origin,
  name: name?.replace(/\s+/g, " ").trim() || sessionStorage.guestName,
  guestKey: sessionStorage.guestKey,
  reconnectMs: Infinity,
  onRetry: () => (element("notice").textContent = "The server does not answer. Trying again…"),
}).catch((error) => {
  element("notice").textContent = `Could not join: ${error.message}`;
  throw error;
});
if (Number(lag) > 0) player.debug.simulateNetwork({ roundTripMs: Number(lag), jitterMs: Number(lag) / 5 });
const control = listenToControls(player);
let outage = "The connection is lost. Reconnecting…";
player.on("close", ({ message }) => (outage = `Disconnected: ${message}. Reload the page to play again.`));
player.on("shotEnd", ({ position, why }) => {
  if (why === "hit" || why === "wall") addSpark(position, why === "hit" ? 8 : 3);
});

function noticeOf({ winner }: State): string {
  const { hp, killedBy, side } = player.entity;
  if (player.status !== "connected") return outage;
  if (winner) return `${winner === side ? "Victory!" : "Defeat."} A new round begins in a moment.`;
  return hp === 0 ? `Shot by ${killedBy}. You are back in a moment.` : "";
}

function frame(): void {
  requestAnimationFrame(frame);
  draw(player, control());
  const state: State = player.room.state;
  for (const [id, text] of Object.entries({ blue: state.blue, red: state.red, notice: noticeOf(state) }))
    if (element(id).textContent !== String(text)) element(id).textContent = String(text);
  element("dash").style.setProperty("--ready", String(1 - (player.dashReadyInMs ?? 0) / DASH.cooldownMs));
  element("ward").style.setProperty("--ready", player.entity.hasWard ? "1" : "0");
}
frame();
// For the browser's console: try player.shots.
Object.assign(window, { player });
