import * as Phaser from "phaser";
import { connect, createGuestKey, type Player } from "truestep/client";
import type { Fields } from "../server/state.js";
import { element, wirePanels } from "./panels.js";
import { TownScene } from "./scene.js";

const HERO = "hero:";
const RETRY_MS = 2000;

const query = new URLSearchParams(location.search);
const typedName = query.get("name")?.trim();
if (typedName) void play(typedName);
else showForm("");

function showForm(message: string): void {
  element("problem").textContent = message;
  element("join").hidden = false;
  element("play").hidden = true;
  element<HTMLInputElement>("lag").value = query.get("lag") ?? "0";
  const names = Object.keys(localStorage).flatMap((key) =>
    key.startsWith(HERO) ? [JSON.parse(localStorage[key]).name] : [],
  );
  const linkTo = (name: string) => `?${new URLSearchParams({ ...Object.fromEntries(query), name })}`;
  element("heroes").replaceChildren(
    ...names.map((name) =>
      Object.assign(document.createElement("a"), { textContent: name, href: linkTo(name) }),
    ),
  );
}

/** One hero for each name, however it is typed, so that two tabs can be two players. */
async function play(typed: string): Promise<void> {
  const key = HERO + typed.toLowerCase().replace(/\s+/g, " ");
  localStorage[key] ??= JSON.stringify({ name: typed, guestKey: createGuestKey() });
  element("play").hidden = false;
  let player: Player<Fields>;
  try {
    player = await connect({ url: location.origin, ...JSON.parse(localStorage[key]), reconnectMs: Infinity });
  } catch (error) {
    element("status").textContent = `Could not join (${(error as Error).message}). Trying again…`;
    setTimeout(play, RETRY_MS, typed);
    return;
  }
  const lag = Number(query.get("lag"));
  if (lag > 0) player.debug.simulateNetwork({ roundTripMs: lag, jitterMs: lag / 5 });
  player.on("close", ({ message }) => showForm(`Disconnected: ${message}`));
  wirePanels(player);

  const scene = new TownScene(player);
  const scale = { mode: Phaser.Scale.RESIZE };
  new Phaser.Game({
    parent: "game",
    scene,
    scale,
    pixelArt: true,
    backgroundColor: "#24583a",
    audio: { noAudio: true },
  });
  // For the browser's console: try scene.player.position.
  Object.assign(window, { scene });
}
