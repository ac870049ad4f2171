import { createGuestKey } from "../client/index.js";

const MOODS = ["Brisk", "Merry", "Nimble", "Quiet", "Bold", "Sunny", "Lucky", "Clever", "Gentle", "Swift"];
const ANIMALS = ["Otter", "Heron", "Fox", "Badger", "Wren", "Hare", "Lynx", "Newt", "Finch", "Marten"];
const NAME_ITEM = "truestep.name";

/** Who this tab plays as. It is kept in `sessionStorage`: a reload is the same player, another tab is not. */
export class Guest {
  name: string;
  map: string | undefined;
  key: string;

  constructor() {
    const query = new URLSearchParams(location.search);
    this.map = query.get("map") || undefined;
    this.name = query.get("name") || recall(NAME_ITEM) || `${anyOf(MOODS)} ${anyOf(ANIMALS)}`;
    this.key = recall(this.#keyItem) ?? createGuestKey();
    this.#save();
  }

  rename(name: string): void {
    if (!name.trim() || name.trim() === this.name) return;
    this.name = name.trim();
    dropFromAddress("name");
    this.#save();
  }

  /** Becomes someone whom the server has not met, on its entry map. */
  startAnew(): void {
    this.map = undefined;
    this.key = createGuestKey();
    dropFromAddress("map");
    this.#save();
  }

  /** A known player is sent to where they are, so `?map=` takes effect only with a guest of its own. */
  get #keyItem(): string {
    return `truestep.guestKey.${this.map ?? ""}`;
  }

  #save(): void {
    try {
      sessionStorage.setItem(NAME_ITEM, this.name);
      sessionStorage.setItem(this.#keyItem, this.key);
    } catch {
      // Where storage is turned off, a guest lasts until the page is reloaded.
    }
  }
}

function recall(item: string): string | null {
  try {
    return sessionStorage.getItem(item);
  } catch {
    return null;
  }
}

/** Or a reload would undo the player's choice. */
function dropFromAddress(parameter: string): void {
  const url = new URL(location.href);
  url.searchParams.delete(parameter);
  history.replaceState(null, "", url);
}

function anyOf(words: readonly string[]): string {
  return words[Math.floor(Math.random() * words.length)];
}
