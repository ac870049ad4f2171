import { SaxesParser } from "saxes";
import { treeLimitFault } from "../limits.js";
import { MapError } from "../map-error.js";

export interface XmlElement {
  readonly tag: string;
  readonly attributes: Readonly<Record<string, string>>;
  readonly children: XmlElement[];
  text: string;
  /** The ids of the `<tile>` children of tile data, which are too many to keep as elements. */
  readonly gids?: number[];
}

/** V8 keeps a longer piece of a string as a view of the whole. */
const MAX_COPIED_CHARACTERS = 12;

/** A copy, so that a name which the map keeps does not keep the file's whole text in memory. */
function detached(piece: string): string {
  return piece.length > MAX_COPIED_CHARACTERS ? structuredClone(piece) : piece;
}

export function parseXml(file: string, text: string): XmlElement {
  // XML forbids anything before its declaration, but a pasted file often has a blank line there.
  const body = text.trimStart();
  const skippedLines = text.slice(0, text.length - body.length).split("\n").length - 1;
  const parser = new SaxesParser();
  const fail = (cause: string): never => {
    throw new MapError({ file, at: `line ${parser.line + skippedLines}` }, cause);
  };

  const document: XmlElement = { tag: "", attributes: {}, children: [], text: "" };
  const open = [document];
  let nodes = 0;
  let ended = false;
  parser.on("opentag", ({ name, attributes }) => {
    const parent = open[open.length - 1];
    const isTile = name === "tile" && parent.gids !== undefined;
    const fault = treeLimitFault(open.length, isTile ? nodes : ++nodes);
    if (fault) fail(fault);
    if (isTile) {
      parent.gids.push(Number(attributes.gid ?? 0));
      open.push(parent);
      return;
    }
    for (const key in attributes) attributes[key] = detached(attributes[key]);
    const gids = name === "data" || name === "chunk" ? [] : undefined;
    const element: XmlElement = { tag: name, attributes, children: [], text: "", gids };
    parent.children.push(element);
    open.push(element);
  });
  parser.on("closetag", () => {
    const element = open.pop();
    if (element?.tag === "property") element.text = detached(element.text);
  });
  const addText = (piece: string): void => {
    if (/\S/.test(piece)) open[open.length - 1].text += piece;
  };
  parser.on("text", addText);
  parser.on("cdata", addText);
  parser.on("error", ({ message }) => {
    const cause = message.replace(/^\d+:\d+: |\.$/g, "");
    fail(ended ? `the file is cut short: ${cause}` : `bad XML: ${cause}`);
  });

  parser.write(body);
  ended = true;
  parser.close();
  return document.children[0];
}
