const MAX_DATA_BYTES = { player: 64 * 1024, room: 1024 * 1024 };
const MAX_DEPTH = 100;

/** The JSON text of a game's data. Throws for whatever would not come back from it as it is. */
export function dataTextOf(value: unknown, owner: keyof typeof MAX_DATA_BYTES = "player"): string {
  const maxBytes = MAX_DATA_BYTES[owner];
  let valuesLeft = maxBytes;
  const ancestors = new Set<object>();
  const path: (string | number)[] = ["data"];
  const notJson = (what: string): Error => new TypeError(`setData needs JSON, but ${path.join(".")} ${what}`);
  const tooLarge = (size: string): Error =>
    new RangeError(`a ${owner}'s data may have ${maxBytes} bytes as JSON; this has ${size}`);

  const check = (item: unknown): void => {
    // Each value takes a byte at least. Counting them bounds the work on a huge or much-shared structure.
    if (valuesLeft-- === 0) throw tooLarge("more");
    if (item === null || typeof item === "string" || typeof item === "boolean" || Number.isFinite(item))
      return;
    if (typeof item === "number" || item === undefined) throw notJson(`is ${item}`);
    if (typeof item !== "object") throw notJson(`is a ${typeof item}`);
    if (ancestors.has(item)) throw notJson("contains itself");
    if (ancestors.size === MAX_DEPTH)
      throw new RangeError(`a ${owner}'s data may be nested ${MAX_DEPTH} deep`);
    const isArray = Array.isArray(item);
    if (!(isArray || isPlainObject(item))) throw notJson(`is an instance of ${item.constructor?.name}`);
    ancestors.add(item);
    if (isArray) {
      for (let index = 0; index < item.length; index++) checkChild(index, item[index]);
    } else {
      for (const key of Object.keys(item)) {
        const child = (item as Record<string, unknown>)[key];
        // A property that is left out reads as undefined again.
        if (child !== undefined) checkChild(key, child);
      }
    }
    ancestors.delete(item);
  };
  const checkChild = (key: string | number, child: unknown): void => {
    path.push(key);
    check(child);
    path.pop();
  };

  check(value);
  const text = JSON.stringify(value);
  const bytes = Buffer.byteLength(text);
  if (bytes > maxBytes) throw tooLarge(`${bytes}`);
  return text;
}

/** Frozen throughout, so that a change in place, which would never be saved, throws. */
export function parseFrozen(text: string): unknown {
  // A reviver would make the parsing several times slower.
  return freezeAll(JSON.parse(text));
}

function freezeAll(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  for (const child of Object.values(value)) freezeAll(child);
  return Object.freeze(value);
}

/** Also one from another realm, as under Jest. */
function isPlainObject(item: object): boolean {
  const prototype = Object.getPrototypeOf(item);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}
