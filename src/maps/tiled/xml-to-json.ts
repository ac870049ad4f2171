import type { XmlElement } from "./parse-xml.js";
import { typedValue } from "./properties.js";

type Fields = Record<string, unknown>;

const LAYER_TYPES = new Map([
  ["layer", "tilelayer"],
  ["objectgroup", "objectgroup"],
  ["imagelayer", "imagelayer"],
  ["group", "group"],
]);

/** Rearranges a map, tileset or template as Tiled's JSON has it, so that one reader serves both. */
export function xmlToJson(root: XmlElement): Fields {
  if (root.tag === "tileset") return { ...tileset(root), type: root.tag };
  if (root.tag === "template") {
    return {
      type: root.tag,
      tileset: child(root, "tileset")?.attributes,
      object: children(root, "object").map(object)[0],
    };
  }
  return {
    ...root.attributes,
    properties: propertiesOf(root),
    type: root.tag,
    tilesets: children(root, "tileset").map(tileset),
    layers: layers(root),
  };
}

function children(parent: XmlElement, tag: string): XmlElement[] {
  return parent.children.filter((element) => element.tag === tag);
}

function child(parent: XmlElement, tag: string): XmlElement | undefined {
  return parent.children.find((element) => element.tag === tag);
}

function withProperties(element: XmlElement): Fields {
  return { ...element.attributes, properties: propertiesOf(element) };
}

function propertiesOf(element: XmlElement): Fields[] {
  return children(element, "properties")
    .flatMap((list) => children(list, "property"))
    .map(property);
}

function property(element: XmlElement): Fields {
  const { name, type, propertytype } = element.attributes;
  return { name, type, propertytype, value: propertyValue(element) };
}

function propertyValue(element: XmlElement): unknown {
  const { type, value = element.text } = element.attributes;
  if (type === "list") return children(element, "item").map(property);
  if (type !== "class") return value;
  return Object.fromEntries(
    propertiesOf(element).map((member) => [member.name, typedValue(member.type, member.value)]),
  );
}

function image(parent: XmlElement): Fields | undefined {
  const attributes = child(parent, "image")?.attributes;
  return attributes && { image: attributes.source, transparentcolor: attributes.trans };
}

function tileset(element: XmlElement): Fields {
  return {
    ...withProperties(element),
    ...image(element),
    grid: child(element, "grid")?.attributes,
    tileoffset: child(element, "tileoffset")?.attributes,
    tiles: children(element, "tile").map((tile) => ({
      ...withProperties(tile),
      ...image(tile),
      animation: child(tile, "animation")?.children.map((frame) => frame.attributes),
      imagewidth: child(tile, "image")?.attributes.width,
      imageheight: child(tile, "image")?.attributes.height,
      objectgroup: children(tile, "objectgroup").map(layer)[0],
    })),
  };
}

function layers(parent: XmlElement): Fields[] {
  return parent.children.filter(({ tag }) => LAYER_TYPES.has(tag)).map(layer);
}

function layer(element: XmlElement): Fields {
  const data = child(element, "data");
  return {
    ...withProperties(element),
    ...image(element),
    type: LAYER_TYPES.get(element.tag),
    layers: layers(element),
    objects: children(element, "object").map(object),
    ...(data && tileData(data)),
  };
}

function tileData(data: XmlElement): Fields {
  const { encoding, compression } = data.attributes;
  const content = ({ text, gids }: XmlElement): unknown => (encoding || text ? text : gids);
  const chunks = children(data, "chunk").map((chunk) => ({ ...chunk.attributes, data: content(chunk) }));
  return { encoding, compression, ...(chunks.length > 0 ? { chunks } : { data: content(data) }) };
}

function object(element: XmlElement): Fields {
  const fields = withProperties(element);
  for (const { tag, attributes } of element.children) {
    if (tag === "polygon" || tag === "polyline") fields[tag] = points(attributes.points ?? "");
    else if (["ellipse", "capsule", "point", "text"].includes(tag)) fields[tag] = true;
  }
  return fields;
}

function points(list: string): Fields[] {
  return (list.match(/\S+/g) ?? []).map((pair) => {
    const [x, ...y] = pair.split(",");
    // Joined again, so that decimal commas fail as numbers and are not read as other points.
    return { x, y: y.join(",") };
  });
}
