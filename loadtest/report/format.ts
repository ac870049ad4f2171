import type { Spread } from "./statistics.js";

export function figure(value: number, decimals = 0): string {
  if (!Number.isFinite(value)) return "-";
  return value.toLocaleString("en-US", { minimumFractionDigits: decimals, maximumFractionDigits: decimals });
}

export function percent(share: number): string {
  return Number.isFinite(share) ? `${figure(share * 100)}%` : "-";
}

/** The median, then the least and the greatest where they differ. */
export function spreadText({ median, min, max }: Spread, decimals: number): string {
  const [middle, least, greatest] = [median, min, max].map((value) => figure(value, decimals));
  return least === greatest ? middle : `${middle} (${least}..${greatest})`;
}

/** Rows of cells in aligned columns. */
export function table(rows: readonly (readonly string[])[]): string {
  const widthOf = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const lineOf = (row: readonly string[]): string =>
    row.map((cell, column) => cell.padEnd(widthOf(column))).join("  ");
  return rows.map((row) => lineOf(row).trimEnd()).join("\n");
}

/** Numbers are cut to six digits, which is more than any measurement here has. */
export function jsonText(value: unknown): string {
  const shorten = (_key: string, item: unknown): unknown =>
    typeof item === "number" && !Number.isInteger(item) ? Number(item.toPrecision(6)) : item;
  return `${JSON.stringify(value, shorten, 2)}\n`;
}

export function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
