import { expect, test } from "vitest";
import { describeWithRedis, testRedis } from "../support/redis.js";
import { freePort } from "../support/redis-server.js";
import { testServer, until } from "../support/server.js";
import { maps } from "./support.js";

// A request that is answered twice leaves an unhandled rejection, which fails the run.
describeWithRedis("a cluster's process that is starting", () => {
  test.each([
    ["GET", "/healthz"],
    ["POST", "/matchmake/joinOrCreate/field"],
  ])("answers %s %s with 503, and then with 200", async (method, path) => {
    const [redis, port] = [await testRedis(), await freePort()];
    const request = { method, ...(method === "POST" && { body: "{}" }) };
    const statuses = new Set();
    const poll = async () => {
      for (let status; status === undefined || status === 503; ) {
        const answer = await fetch(`http://127.0.0.1:${port}${path}`, request).catch(() => undefined);
        await answer?.text();
        status = answer?.status;
        if (status) statuses.add(status);
      }
    };
    // The start may otherwise be over before the first request.
    const express = () => until(() => statuses.size > 0);
    await Promise.all([testServer({ maps, port, redis: redis.url, express }), poll(), poll(), poll()]);
    expect([...statuses]).toEqual([503, 200]);
  });
});
