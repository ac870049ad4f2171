import { Command } from "commander";
import { counted, quote } from "../maps/wording.js";
import type { EndReason } from "../recording/records.js";
import { type ReplayListener, type ReplayReport, replayFile } from "../recording/replay.js";
import { timeText, trailOf } from "../recording/trail.js";

const ENDINGS: Record<EndReason | "cut", string> = {
  closed: "the room closed there",
  continued: "the room goes on in its next file",
  overloaded: "recording paused there because the disk was too slow",
  cut: "the file is cut there: the server crashed, could not write, or is still recording",
};

export function replayCommand(): Command {
  return new Command("replay")
    .description("run a recording again and say whether every position agrees")
    .argument("<file>", "a .tsrec file written by serve --record")
    .option("--player <who>", "print the trail and refusals of this session id, name or player id")
    .action(replay);
}

function replay(file: string, { player }: { readonly player?: string }): void {
  let trailLines = 0;
  const print = (line: string): void => {
    trailLines++;
    console.log(line);
  };
  const report = replayOrExplain(file, player === undefined ? undefined : trailOf(player, print));
  const { first, last, outcome } = report;
  const inputs = Object.values(report.inputs).reduce((sum, count) => sum + count, 0);
  const room =
    report.instance === undefined ? `channel ${report.channel}` : `instance ${quote(report.instance)}`;
  console.log(
    `map ${quote(report.map)}, ${room}: ticks ${first.tick} to ${last.tick}, ` +
      `${timeText(first)} to ${timeText(last)}, ${counted(inputs, "input")}, ${counted(report.refusals, "refusal")}`,
  );
  if (outcome.kind === "differs")
    throw new Error(`${file} first differs at tick ${last.tick} (${timeText(last)}): ${outcome.detail}`);
  if (outcome.kind === "damaged")
    throw new Error(`${file} cannot be trusted after tick ${last.tick}: ${outcome.detail}`);
  console.log(
    `every position agrees up to tick ${last.tick}; ${ENDINGS[outcome.kind === "cut" ? "cut" : outcome.reason]}`,
  );
  if (player !== undefined && trailLines === 0)
    throw new Error(`nobody in ${file} has the session id, name or player id ${quote(player)}`);
}

function replayOrExplain(file: string, listener: ReplayListener | undefined): ReplayReport {
  try {
    return replayFile(file, listener);
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException;
    throw new Error(`cannot replay ${file}: ${code === "ENOENT" ? "there is no such file" : message}`, {
      cause,
    });
  }
}
