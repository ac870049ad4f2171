import type { LoadResult } from "../bots/load-run.js";
import { type BotFigures, troublesOf } from "../bots/tally.js";
import { escapeHtml } from "./format.js";
import { plot, type Series } from "./plot.js";
import { figureRows, replyRows, titleOf } from "./summary.js";

const STYLE = `
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
body { max-width: 1040px; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.4rem; margin-bottom: 0; overflow-wrap: anywhere }
section { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(400px, 100%), 1fr));
  gap: 1.5rem 2.5rem; align-items: start; margin: 1.5rem 0 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { text-align: left; padding: 0.2rem 1rem 0.2rem 0; border-bottom: 1px solid #8884 }
figure { margin: 0 }
figcaption span { margin-left: 1rem; white-space: nowrap }
svg text { font-size: 12px; fill: currentColor; opacity: 0.7 }
svg line { stroke: #8884 }
svg path { fill: none; stroke-width: 2; stroke-linejoin: round; stroke-linecap: round }
.trouble { color: #d55e00 }`;

/** One page that needs no script and no network. */
export function htmlReport(result: LoadResult): string {
  const { timeline, total, options, startedAt } = result;
  const series = (name: string, read: (second: BotFigures) => number): Series => ({
    name,
    values: timeline.map(read),
  });
  const plots = [
    plot("Tick rate, Hz", [series("Hz", ({ hz }) => hz)]),
    plot("Reply latency, ms", [
      series("p50", ({ replyMs }) => replyMs.p50),
      series("p99", ({ replyMs }) => replyMs.p99),
    ]),
    plot("Replies a second", [
      series("all", ({ repliesPerSecond }) => repliesPerSecond),
      series("refused", ({ refusals }) => refusals),
      series("corrected", ({ corrections }) => corrections),
    ]),
    plot("Bytes a client a second", [
      series("down", ({ bytesDown }) => bytesDown),
      series("up", ({ bytesUp }) => bytesUp),
    ]),
    plot("Bots", [
      series("connected", ({ bots }) => bots),
      series("moving", ({ bots, movingShare }) => bots * movingShare),
    ]),
    plot("Bots' own CPU, % of a core", [series("CPU", ({ botCpuShare }) => botCpuShare * 100)]),
  ];
  const troubles = troublesOf(total);
  const verdict =
    troubles.length > 0
      ? `<b class="trouble">${escapeHtml(troubles.join(", "))}.</b>`
      : "No refusals, disconnections or view faults.";
  const title = escapeHtml(titleOf(result));
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Truestep load test: ${title}</title>
<style>${STYLE}</style>
<h1>${title}</h1>
<p>Started ${startedAt}, gait ${options.gait}. ${verdict}</p>
<section>${htmlTable(figureRows(result), false)}${htmlTable(replyRows(total), true)}</section>
<section>${plots.join("\n")}</section>
</html>
`;
}

function htmlTable(rows: readonly string[][], headed: boolean): string {
  const lines = rows.map((row, index) => {
    const tag = headed && index === 0 ? "th" : "td";
    return `<tr>${row.map((cell) => `<${tag}>${escapeHtml(cell)}</${tag}>`).join("")}</tr>`;
  });
  return `<table>${lines.join("")}</table>`;
}
