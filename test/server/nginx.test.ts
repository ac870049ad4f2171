import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { packagePath } from "../../rooms/base/package-root.js";
import { freePort } from "../support/redis-server.js";
import { testServer, until } from "../support/server.js";
import { tempFolder } from "../support/temp.js";
import { maps } from "./support.js";

const NGINX = process.env.NGINX_PATH ?? "/usr/sbin/nginx";
const NAME = "play.example.com";
const TOKEN = "an-accounts-token";
const lacksNginx = !process.env.CI && !existsSync(NGINX);
if (lacksNginx) process.stderr.write("SKIPPED, because nginx is not installed: the nginx example\n");

const [, EXAMPLE] = /```nginx\r?\n(.*?)```/s.exec(readFileSync(packagePath("docs/deploying.md"), "utf8"));

/** Runs the example from the docs, or another, with only its ports and folders changed. */
async function startExample(portA, portB, example = EXAMPLE) {
  const [folder, port] = [tempFolder(), await freePort()];
  const site = example
    .replace("listen 443", `listen 127.0.0.1:${port}`)
    .replace(/:256([78])\b/g, (_, last) => `:${last === "7" ? portA : portB}`)
    .replace(/\/etc\/ssl|\/var\/log\/nginx/g, folder);
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
    (use) => `${use}_temp_path ${use};`,
  );
  const main = "daemon off; master_process off; pid nginx.pid; error_log error.log warn; events {}";
  writeFileSync(
    join(folder, "nginx.conf"),
    `${main} http { access_log access.log; ${temporary.join(" ")} ${site} }`,
  );
  const request = `req -x509 -nodes -newkey rsa:2048 -subj /CN=${NAME} -keyout ${NAME}.key -out ${NAME}.crt`;
  execFileSync("openssl", request.split(" "), { cwd: folder, stdio: "ignore" });
  const nginx = spawn(NGINX, ["-p", folder, "-c", "nginx.conf", "-e", "error.log"], { stdio: "inherit" });
  onTestFinished(() => void nginx.kill("SIGKILL"));
  await until(() => existsSync(join(folder, "nginx.pid")));
  const read = (name) => (existsSync(join(folder, name)) ? readFileSync(join(folder, name), "utf8") : "");
  return {
    url: `http://127.0.0.1:${port}`,
    logs: () => ["error.log", "access.log", "truestep.log"].map(read).join(""),
    open: (path) =>
      new WebSocket(`wss://127.0.0.1:${port}${path}`, { ca: read(`${NAME}.crt`), servername: NAME }),
  };
}

test.skipIf(lacksNginx)(
  "the nginx example logs a process that is down, and never a URL's token",
  async () => {
    const [server, downPort] = [await testServer({ maps }), await freePort()];
    const { open, logs } = await startExample(server.port, downPort);
    const seatPath = async () => {
      const answer = await fetch(`${server.url}/matchmake/joinOrCreate/field`, {
        method: "POST",
        body: "{}",
      });
      const { processId, roomId, sessionId } = await answer.json();
      return `/${processId}/${roomId}?sessionId=${sessionId}&_authToken=${TOKEN}`;
    };
    for (const prefix of ["/a", "", ""]) {
      const socket = open(prefix + (await seatPath()));
      await once(socket, "message");
      socket.terminate();
    }
    const [error] = await once(open(`/b${await seatPath()}`), "error");
    expect(error.message).toContain("502");

    await until(() => logs().match(/ GET /g)?.length === 4);
    expect(logs()).toContain(`502 127.0.0.1:${downPort}`);
    expect(logs()).not.toContain(TOKEN);
  },
);

test.skipIf(lacksNginx).each([
  ["its defaults", ""],
  [
    "only the lines for WebSockets",
    'proxy_http_version 1.1; proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection "upgrade";',
  ],
])("an nginx with %s does not open the monitor to its visitors", async (_, lines) => {
  const server = await testServer({ maps });
  const site = `server { listen 443; location / { ${lines} proxy_pass http://127.0.0.1:2567; } }`;
  const { url } = await startExample(server.port, undefined, site);
  const statuses = ["/healthz", "/monitor/api", "/metrics"].map(
    async (path) => (await fetch(url + path)).status,
  );
  expect(await Promise.all(statuses)).toEqual([200, 404, 404]);
});
