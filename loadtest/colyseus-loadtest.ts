import { cli, type Options } from "@colyseus/loadtest";
import { seededRandom } from "../shared/math/random.js";
import { Bot } from "./bots/bot.js";
import { KnownRoom } from "./bots/known-room.js";
import { joinWithSdk } from "./bots/sdk-connection.js";

// The load test's bots under Colyseus's own terminal dashboard, every one of them on the stock SDK.

const UPDATE_INTERVAL_MS = 20;
const rooms = new Map<string, KnownRoom>();

cli(async ({ endpoint, roomName, clientId }: Options): Promise<void> => {
  if (!roomName) throw new Error("name a map with --room; --roomId is not supported");
  let bot: Bot | undefined;
  const connection = await joinWithSdk(
    { url: endpoint, map: roomName, options: { name: `Bot ${clientId}` } },
    {
      message: (type, payload) => bot?.receive(type, payload),
      traffic: () => {},
      closed: () => clearInterval(timer),
    },
  );
  const room = rooms.get(connection.roomId) ?? new KnownRoom();
  rooms.set(connection.roomId, room);
  bot = new Bot({ connection, room, gait: "mixed", random: seededRandom(clientId), tallies: [] });
  bot.startAtMs = 0;
  const timer = setInterval(() => bot.update(performance.now()), UPDATE_INTERVAL_MS);
});
