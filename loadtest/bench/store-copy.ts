import { spawnSync } from "node:child_process";
import { Command } from "commander";
import { wholeNumber } from "../../src/cli/arguments.js";
import { runProgram } from "../../src/cli/run.js";
import { PAGE_RECORDS } from "../../src/store/built-in-store.js";
import { openFolder } from "../../src/store/open-store.js";
import { temporaryFolder } from "../bots/leftovers.js";
import { TRUESTEP_SCRIPT } from "../bots/server-process.js";

const PLACE = { map: "town", x: 20, y: 20, allowance: 22, savedAtMs: 1767225600000, dataVersion: "1" };
const REPORT_PEAK = "data:text/javascript,process.on('exit',()=>console.log(process.resourceUsage().maxRSS))";

async function measure(urls: string[], { players }: { readonly players: number }): Promise<void> {
  const places = [temporaryFolder(), ...urls, temporaryFolder()];
  const store = await openFolder(places[0]);
  for (let first = 0; first < players; first += PAGE_RECORDS) {
    const page = Array.from({ length: Math.min(PAGE_RECORDS, players - first) }, (_, index) => ({
      playerId: `account:${first + index}`,
      record: { ...PLACE, data: JSON.stringify(`${first + index} `.padEnd(1022, "x")) },
    }));
    await store.insert(page);
  }
  await store.close();

  for (const [index, to] of places.slice(1).entries()) {
    const startMs = performance.now();
    const args = ["--import", REPORT_PEAK, TRUESTEP_SCRIPT, "store", "copy", places[index], to];
    const { status, stdout, stderr } = spawnSync(process.execPath, args, { encoding: "utf8" });
    if (status !== 0) throw new Error(stderr);
    const [result, peakKib] = stdout.split("\n");
    const seconds = ((performance.now() - startMs) / 1000).toFixed(1);
    console.log(`${result}: ${seconds} s, ${Math.round(Number(peakKib) / 1024)} MB resident at most`);
  }
}

await runProgram(
  new Command("bench-copy")
    .description("copy players with 1 KiB of data each from SQLite, through these stores, and back to SQLite")
    .argument("[urls...]", "empty stores, which are left full")
    .option("--players <count>", "how many", wholeNumber(1, 10_000_000), 100_000)
    .action(measure),
);
