import type { Cell } from "../../shared/math/geometry.js";

const MAX_QUOTED_CHARACTERS = 80;
const MAX_LISTED_NAMES = 30;

/** Spells out control characters, so that text from a file cannot steer a terminal or break a line. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (character) =>
    character
      .split("")
      .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
      .join(""),
  );
}

export function quote(text: string): string {
  const shown = text.length > MAX_QUOTED_CHARACTERS ? `${text.slice(0, MAX_QUOTED_CHARACTERS)}...` : text;
  return `"${printable(shown)}"`;
}

export function quoteAll(names: readonly string[]): string {
  const listed = names.slice(0, MAX_LISTED_NAMES).map(quote).join(", ") || "none";
  return names.length > MAX_LISTED_NAMES ? `${listed} and ${names.length - MAX_LISTED_NAMES} more` : listed;
}

export function cellText(cell: Cell): string {
  return `(${cell.x}, ${cell.y})`;
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
}

/** Names match whatever their letter case, outer spaces and Unicode composition. */
export function foldName(name: string): string {
  return name.trim().normalize("NFC").toLowerCase();
}

/** The words of a name, however they are joined: `playerStart_2` gives "player start". */
export function wordsOf(name: string): string {
  return (name.match(/\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|\p{Lo}+/gu) ?? []).join(" ").toLowerCase();
}
