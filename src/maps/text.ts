import { draftFromRows, filledLines, type Line } from "./character-rows.js";
import type { MapDraft } from "./draft.js";
import { checkExtent, MAX_SIDE_CELLS } from "./limits.js";
import { MapError } from "./map-error.js";

export function readTextMap(file: string, text: string): MapDraft {
  const rows: Line[] = [];
  for (const line of filledLines(text)) {
    if (rows.push(line) > MAX_SIDE_CELLS) {
      throw new MapError(
        { file, at: `line ${line.number}` },
        `too many rows; the limit is ${MAX_SIDE_CELLS} a side`,
      );
    }
  }
  const width = rows[0].text.length;
  checkExtent({ file, at: `line ${rows[0].number}` }, width, rows.length);
  return draftFromRows(file, rows, width, { format: "text", blocked: "#", free: ".", spawn: "S" });
}
