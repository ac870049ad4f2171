import { counted } from "./wording.js";

/** Records a warning about a part of the map. */
export type Warn = (at: string | undefined, text: string) => void;

/** Up to this many warnings of one kind are each given in full. */
const MAX_OF_A_KIND = 3;
const MAX_LINES = 50;

/** Puts many warnings that differ only in their names and numbers on one line, with a count. */
export function condensed(warnings: readonly string[]): string[] {
  const kinds = new Map<string, string[]>();
  for (const warning of warnings) {
    const kind = warning.replace(/ ?"[^"]*"|#?-?\d[\d.,]*/g, "");
    const alike = kinds.get(kind) ?? [];
    alike.push(warning);
    kinds.set(kind, alike);
  }
  const lines = [...kinds.values()].flatMap((alike) =>
    alike.length > MAX_OF_A_KIND
      ? [`${alike[0]} (and ${(alike.length - 1).toLocaleString("en-US")} more like it)`]
      : alike,
  );
  const unlisted = lines.splice(MAX_LINES).length;
  return unlisted > 0 ? [...lines, `and ${counted(unlisted, "more warning")}`] : lines;
}
