import * as Phaser from "phaser";
import { connect, createGuestKey } from "truestep/client";
import type { Fields } from "../server/state.js";
import { element } from "./hud.js";
import { GameScene } from "./scene.js";

// The form on the page sends these in the address.
const { name, party, lag } = Object.fromEntries(new URLSearchParams(location.search));
if (name) play().catch((error) => showForm(`Could not join: ${error.message}`));
else showForm("");

function showForm(message: string): void {
  element("problem").textContent = message;
  element("join").hidden = false;
  element("hud").hidden = true;
}

async function play(): Promise<void> {
  // One hero for each name, so that two tabs can be two players.
  localStorage[`hero:${name}`] ??= createGuestKey();
  const guestKey = localStorage[`hero:${name}`];
  const player = await connect<Fields>({ url: location.origin, name, guestKey, joinOptions: { party } });
  player.on("close", ({ message }) => showForm(`Disconnected: ${message}`));
  if (Number(lag) > 0) player.debug.simulateNetwork({ roundTripMs: Number(lag), jitterMs: Number(lag) / 5 });

  const scene = new GameScene(player);
  new Phaser.Game({
    parent: "game",
    scene,
    pixelArt: true,
    backgroundColor: "#1a1622",
    scale: { mode: Phaser.Scale.RESIZE },
    audio: { noAudio: true },
  });
  element("hud").hidden = false;
  // For the browser's console: try scene.player.position.
  Object.assign(window, { scene });
}
