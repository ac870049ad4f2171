import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Command } from "commander";
import type { Page } from "playwright-core";
import { launchServer } from "../../../loadtest/bots/server-process.js";
import { packagePath } from "../../../rooms/base/package-root.js";
import { runProgram } from "../../../src/cli/run.js";
import { expectBusyPort, joinSlowly, sitOutLongOutage } from "../example/manners.js";
import { expectOneColyseus, npm, pack, run } from "../package/commands.js";
import { Tabs, until } from "../package/tabs.js";

const SERVES = /\s+# until Ctrl-C$/;
const INSTALLED_COMMAND = "node_modules/truestep/dist/src/cli/main.js";
/** On the tutorial's canvas. */
const [WELL, GARDEN] = [
  { x: 80, y: 80 },
  { x: 432, y: 80 },
];

/** What the reader does while a command serves. `restart` stops it, waits for `meanwhile`, and starts it on its port. */
type Visit = (
  tabs: Tabs,
  url: string,
  restart: (meanwhile: () => Promise<void>) => Promise<void>,
) => Promise<void>;

const shows = (page: Page, text: string): Promise<void> =>
  until(`a page shows "${text}"`, async () => (await page.textContent("body"))?.includes(text));
const openBoth = (tabs: Tabs, url: string): Promise<Page[]> =>
  Promise.all(["Ada", "Bob"].map((name) => tabs.open(`${url}/?name=${name}`)));

const visitBundledPage: Visit = async (tabs, url) => {
  const [ada, bob] = await openBoth(tabs, url);
  await Promise.all([shows(ada, "Bob"), shows(bob, "Ada")]);
};

const playOwnPage: Visit = async (tabs, url, restart) => {
  const [ada, bob] = await openBoth(tabs, url);
  await Promise.all([shows(ada, "Bob: 0"), shows(bob, "Ada: 0")]);
  const click = (position: typeof WELL) => () => ada.click("canvas", { position });
  const hasWater = () =>
    ada.evaluate(({ x, y }) => {
      const pen = document.querySelector("canvas")?.getContext("2d");
      return String(pen?.getImageData(x, y, 1, 1).data) === "0,0,128,255"; // navy
    }, WELL);
  const score = async (total: number): Promise<void> => {
    await until("Ada is drawn at the well, with water", hasWater, click(WELL));
    const seen = async () => (await bob.textContent("output"))?.includes(`Ada: ${total}`);
    await until(`Bob sees Ada's score of ${total}`, seen, click(GARDEN));
  };
  await score(1);
  assert.deepEqual(tabs.errors, []);

  await restart(() => sitOutLongOutage(ada));
  await score(2);
  await joinSlowly(ada, `${url}/?name=+ada+`);
  await shows(ada, "ada: 2");
  tabs.forgiveOutage();
};

async function serve(folder: string, line: string, visit: Visit): Promise<void> {
  const launch = (port: string) => {
    const command = line.replace("./node_modules/.bin/truestep", `node ${INSTALLED_COMMAND}`);
    const [, script, ...args] = command.split(" ");
    return launchServer(script, args, { cwd: folder, env: { PORT: port } });
  };
  let server = launch("0");
  try {
    const url = await server.listening;
    if (line.startsWith("node ")) await expectBusyPort(folder, line.split(" ")[1], url);
    await Tabs.use((tabs) =>
      visit(tabs, url, async (meanwhile) => {
        assert.equal((await server.stop("SIGINT")).code, 0);
        await meanwhile();
        server = launch(new URL(url).port);
        await server.listening;
      }),
    );
    assert.doesNotMatch(server.output.stderr, /^warning/m);
  } finally {
    await server.stop();
  }
}

function runLine(folder: string, line: string): void {
  const [program, ...args] = line.split(" ");
  if (program === "npm") npm(folder, ...args);
  else if (program === "npx") npm(folder, "exec", "--no", "--", ...args);
  else if (program === "node") run(folder, process.execPath, ...args);
  else throw new Error(`the tutorial runs "${program}", which a reader may not have`);
}

async function check(): Promise<void> {
  const scratch = mkdtempSync(join(tmpdir(), "truestep-tutorial-"));
  const [clone, folder] = [join(scratch, "truestep"), join(scratch, "yard")];
  const visits = [visitBundledPage, playOwnPage];
  try {
    for (const path of [clone, folder]) mkdirSync(path);
    pack(clone);
    const page = readFileSync(packagePath("docs/tutorial.md"), "utf8").replaceAll("\r\n", "\n");
    for (const [, language, text] of page.matchAll(/^```(\w*)\n(.*?)^```/gms)) {
      if (language !== "sh") {
        const [, name] = /^(?:\/\/|<!--) ([\w./]+)/.exec(text) ?? assert.fail(`no file name in: ${text}`);
        mkdirSync(dirname(join(folder, name)), { recursive: true });
        writeFileSync(join(folder, name), text);
        continue;
      }
      for (const line of text.trim().split("\n")) {
        console.log(`$ ${line}`);
        if (!SERVES.test(line)) runLine(folder, line);
        else
          await serve(folder, line.replace(SERVES, ""), visits.shift() ?? assert.fail("a server too many"));
      }
    }
    assert.equal(visits.length, 0, "the tutorial starts too few servers");
    expectOneColyseus(folder);
    console.log("the tutorial works as written: two pages play it, and a score outlasts a restart");
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

await runProgram(
  new Command("check-tutorial")
    .description("follow docs/tutorial.md in an empty folder, with its own commands and files")
    .action(check),
);
