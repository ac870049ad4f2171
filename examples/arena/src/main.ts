import { connect, type Player } from "truestep/client";
import { listenToControls } from "./controls.js";
import { View } from "./draw.js";
import type { Fields, State } from "./room.js";
import { DASH } from "./rules.js";

const element = (id: string) => document.getElementById(id) as HTMLElement;
const { name = `Guest ${Math.floor(10 + 90 * Math.random())}`, lag } = Object.fromEntries(
  new URLSearchParams(location.search),
);

/** A match keeps nothing of a player, so there is no guest key, and each tab is a player of its own. */
async function join(): Promise<Player<Fields>> {
  for (;;) {
    try {
      return await connect<Fields>({ url: location.origin, name, reconnectMs: Number.POSITIVE_INFINITY });
    } catch (error) {
      element("notice").textContent = `Cannot join (${(error as Error).message}). Trying again…`;
      await new Promise((resolve) => setTimeout(resolve, 2000));
    }
  }
}

const player = await join();
if (Number(lag) > 0) player.debug.simulateNetwork({ roundTripMs: Number(lag), jitterMs: Number(lag) / 5 });
const view = new View(document.querySelector("canvas") as HTMLCanvasElement, player);
const control = listenToControls(player, view);
let closure = "";
player.on("close", ({ message }) => {
  closure = `Disconnected: ${message}. Reload the page to play again.`;
});

function noticeOf({ winner }: State): string {
  const { hp, killedBy, side } = player.entity;
  if (player.status !== "connected") return closure || "The connection is lost. Reconnecting…";
  if (winner) return `${winner === side ? "Victory!" : "Defeat."} A new round begins in a moment.`;
  return hp === 0 ? `Shot by ${killedBy}. You are back in a moment.` : "";
}

function frame(): void {
  requestAnimationFrame(frame);
  view.draw(control());
  const state: State = player.room.state;
  for (const [id, text] of Object.entries({ blue: state.blue, red: state.red, notice: noticeOf(state) }))
    if (element(id).textContent !== String(text)) element(id).textContent = String(text);
  element("dash").style.setProperty("--ready", String(1 - (player.dashReadyInMs ?? 0) / DASH.cooldownMs));
  element("ward").style.setProperty("--ready", player.entity.hasWard ? "1" : "0");
}
frame();
// For the browser's console: try player.shots.
Object.assign(window, { player, view });
