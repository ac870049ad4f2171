import { draftFromRows, filledLines, type Line } from "./character-rows.js";
import type { MapDraft } from "./draft.js";
import { checkExtent } from "./limits.js";
import { MapError } from "./map-error.js";
import { counted, quote } from "./wording.js";

export function readMovingAiMap(file: string, text: string): MapDraft {
  const lines = filledLines(text);
  const headerLine = (pattern: RegExp, expected: string): RegExpExecArray => {
    const { value: line } = lines.next();
    if (!line) throw new MapError({ file, at: "header" }, `the file ends before ${expected}`);
    const match = pattern.exec(line.text);
    if (match) return match;
    throw new MapError(
      { file, at: `line ${line.number}` },
      `expected ${expected}, found ${quote(line.text)}`,
    );
  };

  headerLine(/^type\s+\S+$/i, 'the MovingAI header "type octile"');
  const first = headerLine(/^(height|width)\s+(\d+)$/i, '"height N"');
  const heightFirst = first[1].toLowerCase() === "height";
  const other = heightFirst ? "width" : "height";
  const second = headerLine(new RegExp(`^(${other})\\s+(\\d+)$`, "i"), `"${other} N"`);
  headerLine(/^map$/i, '"map"');
  const [height, width] = (heightFirst ? [first, second] : [second, first]).map((match) => Number(match[2]));
  checkExtent({ file, at: "header" }, width, height);

  const rows: Line[] = [];
  for (const line of lines) {
    if (rows.push(line) > height) {
      throw new MapError(
        { file, at: `line ${line.number}` },
        `more rows than the header's height of ${height}`,
      );
    }
  }
  if (rows.length < height) {
    throw new MapError(
      { file, at: rows.length > 0 ? `line ${rows[rows.length - 1].number}` : "header" },
      `the file ends after ${counted(rows.length, "row")} of ${height}`,
    );
  }
  return draftFromRows(file, rows, width, { format: "MovingAI", blocked: "@OTW", free: ".GS", spawn: "" });
}
