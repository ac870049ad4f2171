import { type ParseErrorCode, printParseErrorCode, visit } from "jsonc-parser";
import { treeLimitFault } from "../limits.js";
import { MapError } from "../map-error.js";
import { printable, wordsOf } from "../wording.js";

export function parseJson(file: string, text: string, maxNodes?: number): unknown {
  const closed = checkBrackets(file, text, maxNodes);
  try {
    return JSON.parse(text);
  } catch (error) {
    // JSON.parse is many times faster, but does not always say where the fault is.
    const onError = (code: ParseErrorCode, offset: number, length: number): never => {
      const end = text.trimEnd().length;
      throw !closed && offset + length >= end
        ? new MapError({ file, at: lineAt(text, end) }, "the file is cut short: it ends inside its JSON")
        : new MapError({ file, at: lineAt(text, offset) }, `bad JSON: ${wordsOf(printParseErrorCode(code))}`);
    };
    visit(text, { onError }, { disallowComments: true });
    throw new MapError({ file }, `bad JSON: ${printable((error as Error).message)}`);
  }
}

/** Applies the limits before `JSON.parse` takes the memory. Returns whether every bracket was closed. */
function checkBrackets(file: string, text: string, maxNodes?: number): boolean {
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
      const fault = treeLimitFault(++depth, ++nodes, maxNodes);
      if (fault) throw new MapError({ file, at: lineAt(text, marks.lastIndex) }, fault);
    }
  }
  return depth <= 0;
}

function lineAt(text: string, offset: number): string {
  let line = 1;
  for (let at = text.indexOf("\n"); at >= 0 && at < offset; at = text.indexOf("\n", at + 1)) line++;
  return `line ${line}`;
}
