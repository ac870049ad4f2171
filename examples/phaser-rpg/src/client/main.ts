import * as Phaser from "phaser";
import { connect, createGuestKey } from "truestep/client";
import type { Fields } from "../server/state.js";
import { HERO, heroNamed, showForm } from "./form.js";
import { write } from "./hud.js";
import { GameScene } from "./scene.js";

const { name: typed = "", party, lag } = Object.fromEntries(new URLSearchParams(location.search));
if (typed.trim()) play(heroNamed(typed)).catch((error) => showForm(`Could not join: ${error.message}`));
else showForm("");

async function play(name: string): Promise<void> {
  const guestKey = localStorage[HERO + name] ?? createGuestKey();
  const player = await connect<Fields>({
    url: location.origin,
    name,
    guestKey,
    joinOptions: { party },
    reconnectMs: Infinity,
    onRetry: () => write("news", "The server does not answer. Trying again…"),
  });
  localStorage[HERO + name] = guestKey;
  if (Number(lag) > 0) player.debug.simulateNetwork({ roundTripMs: Number(lag), jitterMs: Number(lag) / 5 });

  const scene = new GameScene(player);
  const game = new Phaser.Game({
    parent: "game",
    scene,
    pixelArt: true,
    backgroundColor: "#1a1622",
    scale: { mode: Phaser.Scale.RESIZE },
    audio: { noAudio: true },
  });
  player.on("close", ({ message }) => {
    game.destroy(true);
    showForm(`Disconnected: ${message}`);
  });
  // For the browser's console: try scene.player.position.
  Object.assign(window, { scene });
}
