import { REASONS } from "../../shared/movement/reasons.js";
import { printable } from "../../src/maps/wording.js";
import type { LoadResult } from "../bots/load-run.js";
import type { BotFigures, Counts } from "../bots/tally.js";
import { figure, percent, table } from "./format.js";

/** Past this share of a core, the bots delay their own requests and readings. */
export const BOTS_SATURATED = 0.9;

export function titleOf({ options: { bots, map, url }, total }: LoadResult): string {
  return `${figure(bots)} bots on "${map}" at ${url} for ${figure(total.seconds)} s`;
}

/** With a heading row. */
export function replyRows({ replies }: BotFigures): string[][] {
  const columns = Object.values(replies);
  const rows = REASONS.filter((reason) => reason === "Ok" || columns.some((counts) => counts[reason])).map(
    (reason) => [reason, ...columns.map((counts) => figure(counts[reason] ?? 0))],
  );
  return [["Replies", ...Object.keys(replies)], ...rows];
}

export function figureRows({ total, joinSeconds }: LoadResult): string[][] {
  const latencies = Object.entries(total.replyMs).map(([name, ms]) => `${name} ${figure(ms, 1)} ms`);
  const saturated =
    total.botCpuShare > BOTS_SATURATED ? ": the bots are the limit, so use fewer a process" : "";
  return [
    ["Tick rate", `${figure(total.hz, 2)} Hz`],
    ["Reply latency", latencies.join(", ")],
    ["Requests", `${figure(total.repliesPerSecond)} a second, ${figure(total.unanswered)} unanswered`],
    ["Corrections", figure(total.corrections)],
    ["Bytes a client", `${figure(total.bytesDown)} down and ${figure(total.bytesUp)} up a second`],
    ["Moving", `${percent(total.movingShare)} of the time`],
    ["Others in view", figure(total.othersSeen, 1)],
    ["View checks", `${figure(total.viewChecks)}, faults: ${countsText(total.viewFaults)}`],
    ["Disconnections", countsText(total.disconnections)],
    ["Joining took", `${figure(joinSeconds, 1)} s`],
    ["Bots' own CPU", `${percent(total.botCpuShare)} of a core${saturated}`],
  ];
}

export function summaryText(result: LoadResult): string {
  return `${printable(titleOf(result))}\n\n${table(replyRows(result.total))}\n\n${table(figureRows(result))}\n`;
}

export function progressText(second: number, seconds: number, figures: BotFigures): string {
  return [
    `${second}/${seconds} s`,
    `${figure(figures.bots)} bots`,
    `${figure(figures.hz, 1)} Hz`,
    `${figure(figures.repliesPerSecond)} replies/s`,
    `p99 ${figure(figures.replyMs.p99)} ms`,
    `${figure(figures.refusals)} refused`,
  ].join("  ");
}

function countsText(counts: Counts<string>): string {
  const parts = Object.entries(counts).map(([what, count]) => `${printable(what)} (${count})`);
  return parts.join(", ") || "none";
}
