import { EventEmitter, once } from "node:events";
import { connect } from "node:net";
import { expect, test, vi } from "vitest";
import { resolveLimits } from "../../rooms/base/limits.js";
import { AddressLimits } from "../../src/server/addresses.js";
import { limitRequests } from "../../src/server/request-limits.js";
import { postJoin } from "../support/raw-messages.js";
import { testServer, until } from "../support/server.js";
import { get, maps, rawPlayer, rawSocket } from "./support.js";

// The addresses here are those set aside for documentation. They are only ever text in a header.
const from = (address) => ({ "x-forwarded-for": address });
const trustProxy = ["127.0.0.1"];

async function joinStatuses(server, addresses) {
  const statuses = [];
  for (const address of addresses)
    statuses.push((await postJoin(server.url, "joinOrCreate/field", "{}", address && from(address))).status);
  return statuses;
}

test("joins are limited for each address behind a named proxy, and come back with time", async () => {
  const server = await testServer({ maps, trustProxy, limits: { joinsPerMinute: 2 } });
  const [one, other] = ["192.0.2.1", "192.0.2.2"];
  expect(await joinStatuses(server, [one, one, one, other])).toEqual([200, 200, 429, 200]);
  server.advance(30_001);
  expect(await joinStatuses(server, [one, one])).toEqual([200, 429]);
});

test("loopback is exempt", async () => {
  const limits = { joinsPerMinute: 1, connectionsPerAddress: 1, requestsPerSecond: 1 };
  const server = await testServer({ maps, limits });
  for (let count = 0; count < 12; count++) expect((await rawPlayer(server)).open).toBe(true);
});

test.each([
  ["X-Forwarded-For", from],
  ["X-Real-IP", (address) => ({ "x-real-ip": address })],
  ["Forwarded", (address) => ({ forwarded: `for=127.0.0.1, for="${address}:80";proto=https` })],
])("the address that an unnamed proxy on loopback gives in %s is limited", async (_, headersFor) => {
  const server = await testServer({ maps, limits: { joinsPerMinute: 1 } });
  const statuses = [];
  for (const address of ["192.0.2.1", "192.0.2.1", "192.0.2.2"])
    statuses.push((await postJoin(server.url, "joinOrCreate/field", "{}", headersFor(address))).status);
  expect(statuses).toEqual([200, 429, 200]);
});

test("a proxy's connection is kept longer than any balancer keeps it", async () => {
  const server = await testServer({ maps });
  expect((await fetch(`${server.url}/healthz`)).headers.get("keep-alive")).toBe("timeout=620");
});

test("a browser's idle connection is not, and a proxy that is not named is logged once", () => {
  const warn = vi.fn();
  const listener = limitRequests(() => {}, new AddressLimits(resolveLimits(), [], () => 0), { warn });
  const idleMsAfter = (remoteAddress, headers) => {
    const [socket, response] = [{ remoteAddress, setTimeout: vi.fn() }, new EventEmitter()];
    listener({ socket, headers }, response);
    response.emit("close");
    return socket.setTimeout.mock.lastCall?.[0];
  };
  expect([idleMsAfter("192.0.2.1", {}), idleMsAfter("127.0.0.1", {})]).toEqual([5000, undefined]);
  for (const client of ["192.0.2.1", "192.0.2.2"])
    expect(idleMsAfter("198.51.100.1", from(client))).toBeUndefined();
  expect(warn.mock.calls).toEqual([[{ address: "198.51.100.1" }, expect.stringContaining("--trust-proxy")]]);
});

test.each([
  ["what a client wrote before the proxy's entry", "127.0.0.1, 192.0.2.1", "203.0.113.9, 192.0.2.1"],
  ["another address in one IPv6 /64", "2001:db8:0:1::1", "2001:db8:0:1:ffff::2"],
  ["the IPv6 form of an IPv4 address", "192.0.2.1", "::ffff:192.0.2.1"],
  ["another port", "192.0.2.1:5000", "192.0.2.1"],
  ["another IPv6 port", "[2001:db8::1]:5000", "2001:db8::1"],
  ["text that is no address", "nonsense", "other nonsense"],
])("%s does not make a new address", async (_, first, second) => {
  const server = await testServer({ maps, trustProxy, limits: { joinsPerMinute: 1 } });
  expect(await joinStatuses(server, [first, second, "2001:db8:0:2::1"])).toEqual([200, 429, 200]);
});

test("WebSockets are limited for each address, and a closed one frees its place", async () => {
  const server = await testServer({ maps, trustProxy, limits: { connectionsPerAddress: 2 } });
  const enter = (address) => rawPlayer(server, from(address));
  const clients = [];
  for (const last of [1, 1, 1, 2]) clients.push(await enter(`192.0.2.${last}`));
  expect(clients.map(({ open }) => open)).toEqual([true, true, false, true]);
  clients[0].socket.terminate();
  await until(async () => (await enter("192.0.2.1")).open);
  expect((await enter("192.0.2.1")).open).toBe(false);
});

test("opening WebSockets has a rate too, since a reconnection needs no join", async () => {
  const server = await testServer({ maps, trustProxy, limits: { joinsPerMinute: 2 } });
  const opened = [];
  for (let count = 0; count < 5; count++) opened.push(await rawSocket(server, "/", from("192.0.2.1")).opened);
  expect(opened).toEqual([true, true, true, true, false]);
});

test("HTTP requests are limited for each address", async () => {
  const server = await testServer({ maps, trustProxy, limits: { requestsPerSecond: 1 } });
  const status = async (address) => (await get(server, "/healthz", from(address))).status;
  for (let count = 0; count < 10; count++) expect(await status("192.0.2.1")).toBe(200);
  expect([await status("192.0.2.1"), await status("192.0.2.2")]).toEqual([429, 200]);
  server.advance(1001);
  expect([await status("192.0.2.1"), await status("192.0.2.1")]).toEqual([200, 429]);
});

test("a connection that sends requests without waiting for answers is closed", async () => {
  let served = 0;
  const express = (app) => void app.get("/count", (_request, response) => response.json(++served));
  const server = await testServer({ maps, express });
  const socket = connect(server.port, "127.0.0.1").resume();
  socket.write("GET /count HTTP/1.1\r\nHost: localhost\r\n\r\n".repeat(1000));
  await once(socket, "close").catch(() => {});
  expect(served).toBeLessThanOrEqual(16);
  // One after another, on a connection that is kept, there is no such limit.
  for (let count = 0; count < 40; count++)
    expect(await (await fetch(`${server.url}/count`)).json()).toBe(served);
});

test("a direct client's plain sockets are bounded, and its own forwarding header is ignored", () => {
  const limits = resolveLimits({ connectionsPerAddress: 1, joinsPerMinute: 1 });
  const addresses = new AddressLimits(limits, ["198.51.100.1"], () => 0);
  const socketFrom = (remoteAddress) => Object.assign(new EventEmitter(), { remoteAddress });
  const allowed = (address) => Array.from({ length: 6 }, () => addresses.allowSocket(socketFrom(address)));
  expect(allowed("192.0.2.1")).toEqual([true, true, true, true, false, false]);
  expect(allowed("198.51.100.1")).toEqual(Array(6).fill(true));
  const join = (claimed) => addresses.allowJoin({ socket: socketFrom("192.0.2.1"), headers: from(claimed) });
  expect([join("203.0.113.1"), join("127.0.0.1")]).toEqual([true, false]);
});
