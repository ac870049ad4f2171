import * as Phaser from "phaser";
import { connect, createGuestKey } from "truestep/client";
import type { Fields } from "../server/state.js";
import { element, wirePanels } from "./panels.js";
import { TownScene } from "./scene.js";

/** With a hero's name in lower case, this is where `localStorage` has them. */
const HERO = "tile-town:";

const query = new URLSearchParams(location.search);
const typedName = query.get("name")?.normalize().replace(/\s+/g, " ").trim();
if (typedName) play(typedName).catch((error) => showForm(`Could not join: ${error.message}`));
else showForm("");

function showForm(message: string): void {
  const linkTo = (name: string) => `?${new URLSearchParams({ ...Object.fromEntries(query), name })}`;
  const names = Object.keys(localStorage).flatMap((key) =>
    key.startsWith(HERO) ? [JSON.parse(localStorage[key]).name] : [],
  );
  element("heroes").replaceChildren(
    ...names.map((name) =>
      Object.assign(document.createElement("a"), { textContent: `Play as ${name}`, href: linkTo(name) }),
    ),
  );
  element("join").onsubmit = () => {
    location.search = linkTo(element<HTMLInputElement>("name").value);
    return false;
  };
  element("problem").textContent = message;
  element("join").hidden = false;
  element("play").hidden = true;
}

/** One hero for each name, however it is typed, so that two tabs can be two players. */
async function play(name: string): Promise<void> {
  const key = HERO + name.toLowerCase();
  const hero = localStorage[key] ?? JSON.stringify({ name, guestKey: createGuestKey() });
  const player = await connect<Fields>({
    url: location.origin,
    ...JSON.parse(hero),
    reconnectMs: Infinity,
    onRetry: () => (element("status").textContent = "The server does not answer. Trying again…"),
  });
  localStorage[key] = hero;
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
