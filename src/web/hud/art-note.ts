import { byId } from "./dom.js";

const SHOWN_MS = 10_000;

let timer: ReturnType<typeof setTimeout> | undefined;

/** Says for a while why the map is drawn without art. The minimap's tooltip goes on saying it. */
export function showArtNote(text: string): void {
  const minimap = byId("minimap");
  if (text === minimap.title) return;
  minimap.title = text;
  const note = byId("art-note");
  note.textContent = text;
  clearTimeout(timer);
  timer = setTimeout(() => note.replaceChildren(), SHOWN_MS);
}
