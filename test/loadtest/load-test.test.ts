import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { joinWithSdk, watchDecoder } from "../../loadtest/bots/sdk-connection.js";
import { reachOrStartServer } from "../../loadtest/bots/target.js";
import { htmlReport } from "../../loadtest/report/html.js";
import { serveProcess } from "../support/cli.js";
import { drill } from "../support/runs.js";
import { tempFolder } from "../support/temp.js";
import { startTool } from "./support.js";

const loadtest = (...args) => startTool("main.js", args);

async function closedUrl() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return `http://127.0.0.1:${port}`;
}

drill("bots walk on a running server, and the run is reported as JSON and HTML", async () => {
  const { url } = await serveProcess();
  const page = join(tempFolder(), "report.html");
  const args = ["--url", url, "--map", "forest", "--bots", "40", "--seconds", "3", "--json", "--html", page];
  const { code, stdout, stderr } = await loadtest(...args).ended;
  expect(code, stderr).toBe(0);
  const result = JSON.parse(stdout);
  const { bots, disconnections, viewFaults } = result.total;
  expect([bots, disconnections, viewFaults]).toEqual([40, {}, {}]);
  expect(result.total.replies.MoveReq.Ok).toBeGreaterThan(0);
  expect(result.total.replies.PathClaim.Ok).toBeGreaterThan(0);
  expect(result.total.viewChecks).toBeGreaterThan(0);
  expect(result.total.bytesDown).toBeGreaterThan(result.total.bytesUp);
  expect(result.timeline).toHaveLength(3);
  const html = readFileSync(page, "utf8");
  expect(html.match(/<svg/g)).toHaveLength(6);
  expect(html).not.toMatch(/NaN|undefined|src=|href=/);

  result.options.map = "<script>";
  result.total.disconnections = { "closed with 4000 <script>": 1 };
  const escaped = htmlReport(result);
  expect(escaped).not.toContain("<script>");
  expect(escaped).toMatch(/closed with 4000 &\S+script/);
  expect(escaped).not.toContain("forest");

  const missing = await loadtest("--url", url, "--map", "nowhere").ended;
  expect(missing.code).toBe(1);
  expect(missing.stderr).toMatch(/error: bot 1 could not join "nowhere" at \S+ .*nowhere.*\n$/);
});

test("a mistake is one line", async () => {
  const url = await closedUrl();
  const mistakes = [
    [["--url", url], /cannot reach .*ECONNREFUSED/],
    [["--url", "localhost:2567"], /must look like http/],
    [["--url", url, "--bots", "0"], /whole number/],
    [["--url", url, "--html", join(tempFolder(), "no", "report.html")], /cannot write .*no such file/],
  ];
  for (const [args, cause] of mistakes) {
    const { code, stderr } = await loadtest(...args).ended;
    expect(code).toBe(1);
    expect(stderr).toMatch(cause);
    expect(stderr.trim()).not.toContain("\n");
  }
});

drill(
  "the bundled world stands in where nothing listens, and a patch that the SDK cannot decode is noticed",
  async () => {
    const target = await reachOrStartServer(await closedUrl());
    onTestFinished(() => target.close());
    expect(target).toMatchObject({ bundled: true, entryMap: "town" });
    expect((await reachOrStartServer(target.url)).bundled).toBe(false);

    const listener = { message() {}, traffic() {}, closed() {} };
    const { room } = await joinWithSdk({ url: target.url, map: "town", options: { name: "Ada" } }, listener);
    const onError = vi.fn();
    watchDecoder(room, onError);
    await new Promise((resolve) => room.onStateChange.once(resolve));
    expect(onError).not.toHaveBeenCalled();
    room.serializer.patch(Uint8Array.of(255, 0xcd, 0xff, 0x7f, 128, 1), { offset: 0 });
    expect(onError).toHaveBeenCalled();
    await room.leave();
  },
);

drill("an interrupted run reports what it has, and leaves no server or folder behind", async () => {
  const { child, output, ended, temp } = loadtest("--bundled", "--bots", "4", "--seconds", "50");
  await vi.waitFor(() => expect(output.stderr).toContain("5/50 s"), { timeout: 45_000 });
  child.kill("SIGINT");
  const { code, stdout } = await ended;
  expect(code).toBe(0);
  expect(stdout).toMatch(/^4 bots on "town"/);
  expect(readdirSync(temp)).toEqual([]);
});
