import { cellOf, type Point } from "../../client/index.js";

export function byId<Kind extends HTMLElement = HTMLElement>(id: string): Kind {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found as Kind;
}

/** Unchanged text is left alone, so that a selection survives and a screen reader does not repeat it. */
export function setText(target: Element, text: string): void {
  if (target.textContent !== text) target.textContent = text;
}

/** Strings become text nodes, never markup. */
export function element(tag: string, ...children: (Node | string)[]): HTMLElement {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

export function cellText(position: Point): string {
  const { x, y } = cellOf(position);
  return `${x}, ${y}`;
}
