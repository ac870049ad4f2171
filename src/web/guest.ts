import { pick } from "../../shared/math/random.js";
import { LOOK_COUNT } from "../../shared/protocol/page.js";
import { createGuestKey } from "../client/index.js";
import { isVisibleText } from "./names.js";
import { type LastHeard, lockForTab, type Unlock } from "./tab-lock.js";

const MOODS = ["Brisk", "Merry", "Nimble", "Quiet", "Bold", "Sunny", "Lucky", "Clever", "Gentle", "Swift"];
const ANIMALS = ["Otter", "Heron", "Fox", "Badger", "Wren", "Hare", "Lynx", "Newt", "Finch", "Marten"];
/** In `localStorage`, followed by a guest's key. */
const GUEST_PREFIX = "truestep.guest.";
/** In `sessionStorage`: the key of this tab's guest. */
const TAB_ITEM = "truestep.tab";
const PAGE_ID = Math.random().toString(36).slice(2);

interface StoredGuest {
  readonly key: string;
  readonly name: string;
  readonly look: number;
  /** A known player is sent to where they are, so `?map=` takes effect only with a guest of its own. */
  readonly map: string | undefined;
  readonly usedAtMs: number;
  /** The id of the page that has it, until that page says goodbye. A duplicated tab finds it set, and a reload does not. */
  readonly heldBy?: string;
}

/** Who this tab plays as. The browser keeps its guests, and a tab takes one that no other open tab has. */
export class Guest {
  readonly key: string;
  readonly look: number;
  readonly map: string | undefined;
  name: string;
  #unlock: Unlock | undefined;

  private constructor({ key, look, map, name }: Omit<StoredGuest, "usedAtMs">, unlock?: Unlock) {
    this.key = key;
    this.look = look;
    this.map = map;
    this.name = name;
    this.#unlock = unlock;
    amend(key, (stored) => ({ ...stored, heldBy: PAGE_ID }));
    addEventListener("pagehide", () => this.#release());
  }

  /** This tab's own from before a reload, or else one of the name in the address, or else the latest. */
  static async claim(): Promise<Guest> {
    const query = new URLSearchParams(location.search);
    const map = query.get("map") || undefined;
    const name = [query.get("name")?.trim() ?? ""].find(isVisibleText);
    const ownKey = orNothing(() => sessionStorage.getItem(TAB_ITEM));
    const rank = (guest: StoredGuest): number => (guest.key === ownKey ? 2 : Number(guest.name === name));
    const known = storedGuests()
      .filter((guest) => guest.map === map)
      .sort((a, b) => rank(b) - rank(a) || b.usedAtMs - a.usedAtMs);
    for (const guest of known) {
      const lastHeard: LastHeard = guest.heldBy ? "open" : guest.key === ownKey ? "ours" : "left";
      const unlock = await lockForTab(GUEST_PREFIX + guest.key, lastHeard);
      if (unlock) return new Guest({ ...guest, name: name ?? guest.name }, unlock);
    }
    return Guest.#create(name ?? `${pick(MOODS, Math.random)} ${pick(ANIMALS, Math.random)}`, map);
  }

  static async #create(name: string, map: string | undefined): Promise<Guest> {
    const key = createGuestKey();
    const look = Math.floor(Math.random() * LOOK_COUNT);
    return new Guest({ key, name, look, map }, await lockForTab(GUEST_PREFIX + key, "left"));
  }

  rename(name: string): void {
    if (name === this.name) return;
    this.name = name;
    dropFromAddress("name");
  }

  /** Someone of the same name whom the server has not met, on its entry map. */
  startAnew(): Promise<Guest> {
    this.#release();
    dropFromAddress("map");
    return Guest.#create(this.name, undefined);
  }

  /** Call it only with a name that the server takes, or every later visit would be refused. */
  save(): void {
    const { key, name, look, map } = this;
    const heldBy = this.#unlock ? PAGE_ID : storedGuest(key)?.heldBy;
    store({ key, name, look, map, usedAtMs: Date.now(), heldBy });
    orNothing(() => sessionStorage.setItem(TAB_ITEM, key));
  }

  #release(): void {
    this.#unlock?.();
    this.#unlock = undefined;
    amend(this.key, (stored) => (stored.heldBy === PAGE_ID ? { ...stored, heldBy: undefined } : stored));
  }
}

function store(guest: StoredGuest): void {
  orNothing(() => localStorage.setItem(GUEST_PREFIX + guest.key, JSON.stringify(guest)));
}

function amend(key: string, change: (stored: StoredGuest) => StoredGuest): void {
  const stored = storedGuest(key);
  if (stored) store(change(stored));
}

function storedGuest(key: string): StoredGuest | undefined {
  return storedGuests().find((guest) => guest.key === key);
}

function storedGuests(): StoredGuest[] {
  const items = orNothing(() => Object.entries<string>(localStorage)) ?? [];
  return items
    .filter(([item]) => item.startsWith(GUEST_PREFIX))
    .map(([, text]) => orNothing(() => JSON.parse(text)))
    .filter((guest) => typeof guest?.key === "string" && typeof guest.name === "string");
}

/** Where storage is turned off, a guest lasts until the page is reloaded. */
function orNothing<Value>(useStorage: () => Value): Value | undefined {
  try {
    return useStorage();
  } catch {
    return undefined;
  }
}

/** Or a reload would undo the player's choice. */
export function dropFromAddress(parameter: string): void {
  const url = new URL(location.href);
  url.searchParams.delete(parameter);
  history.replaceState(null, "", url);
}
