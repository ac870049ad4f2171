import { treeLimitFault } from "../limits.js";
import { MapError } from "../map-error.js";

export function parseJson(file: string, text: string): unknown {
  const closed = checkBrackets(file, text);
  try {
    return JSON.parse(text);
  } catch (error) {
    const { message } = error as SyntaxError;
    const offset = offsetOfFault(text, message);
    const end = text.trimEnd().length;
    if (!closed && (offset === undefined || offset >= end - 1)) {
      throw new MapError({ file, at: lineAt(text, end) }, "the file is cut short: it ends inside its JSON");
    }
    const cause = message.replace(/( in JSON)? at position.*|, (\.\.\.)?".*is not valid JSON$/s, "");
    throw new MapError(
      { file, at: offset === undefined ? undefined : lineAt(text, offset) },
      `bad JSON: ${cause}`,
    );
  }
}

/** Applies the limits before `JSON.parse` takes the memory. Returns whether every bracket was closed. */
function checkBrackets(file: string, text: string): boolean {
  const marks = /["\\[\]{}]/g;
  let depth = 0;
  let nodes = 0;
  let inString = false;
  while (marks.test(text)) {
    const mark = text[marks.lastIndex - 1];
    if (mark === "\\") marks.lastIndex++;
    else if (mark === '"') inString = !inString;
    else if (inString) continue;
    else if (mark === "]" || mark === "}") depth--;
    else {
      const fault = treeLimitFault(++depth, ++nodes);
      if (fault) throw new MapError({ file, at: lineAt(text, marks.lastIndex) }, fault);
    }
  }
  return depth <= 0;
}

/** V8 gives either a position or the ten characters on each side of the fault. */
function offsetOfFault(text: string, message: string): number | undefined {
  const position = /at position (\d+)/.exec(message);
  if (position) return Number(position[1]);
  const excerpt = /, (\.\.\.)?"(.*)"(?:\.\.\.)? is not valid JSON$/s.exec(message);
  const start = excerpt ? text.indexOf(excerpt[2]) : -1;
  return start < 0 ? undefined : start + (excerpt?.[1] ? 10 : 0);
}

function lineAt(text: string, offset: number): string {
  let line = 1;
  for (let at = text.indexOf("\n"); at >= 0 && at < offset; at = text.indexOf("\n", at + 1)) line++;
  return `line ${line}`;
}
