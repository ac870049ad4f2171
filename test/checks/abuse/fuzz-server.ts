import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { Protocol } from "@colyseus/core";
import { RawClient } from "../../../loadtest/bots/raw-client.js";
import { reserveSeat, type Seat, seatPath } from "../../../loadtest/bots/seat.js";
import { pick, type Random } from "../../../shared/math/random.js";
import { TICK_MS } from "../../../shared/time/ticks.js";
import { moveMessage, postJoin, wireFrame } from "../../support/raw-messages.js";
import { below, mutate, ODD_WORDS, oddMessage, randomBytes, type Whereabouts } from "./hostile-bytes.js";
import { MAP_NAME } from "./target.js";

const BINARY = 0x82;
/** Text, ping, pong, close, a fragment's start and end, a reserved opcode, and a reserved bit. */
const OTHER_FRAMES = [0x81, 0x89, 0x8a, 0x88, 0x02, 0x80, 0x83, 0xc2];
const BATCHES_PER_VISIT = 6;
const FRAMES_PER_BATCH = 20;
const ANSWER_WAIT_MS = 200;
const METHODS = ["joinOrCreate", "join", "joinById", "create", "reconnect", "query", ...ODD_WORDS];
const URL_WORDS = [MAP_NAME, MAP_NAME, "%", "%00", "%ff%fe", "%25", "..%2f..", "a/b", ...ODD_WORDS];
const OPTION_NAMES = [
  "name",
  "guestKey",
  "login",
  "rejoin",
  "ticket",
  "host",
  "channel",
  "x",
  "reconnectionToken",
];
const JSON_VALUES = [
  ...ODD_WORDS.map((word) => JSON.stringify(word)),
  ...["null", "true", "1e999", "-0", "[]", "{}", '"\\ud800"', '"\\u0000"', '"one-shared-guest-key"'],
  ...['{"toString":1}', '{"__proto__":{"x":1}}', '{"transfer":{"to":{"cell":{"x":null}}}}'],
  "[".repeat(1500) + "]".repeat(1500),
  JSON.stringify("y".repeat(5000)),
];

/** The ways of being a bad client of one server, and the tally of what came of them. */
export class ServerFuzzer {
  readonly tally = { frames: 0, replies: 0, acceptedMoves: 0, joins: 0, socketUrls: 0, httpRequests: 0 };
  readonly faults: string[] = [];
  readonly #url: string;
  readonly #mapVersion: number;

  constructor(url: string, mapVersion: number) {
    this.#url = url;
    this.#mapVersion = mapVersion;
  }

  /** Joins properly, and then sends anything at all. */
  async frames(random: Random): Promise<void> {
    const client = await RawClient.join(this.#url, MAP_NAME);
    let self: Whereabouts = { x: 0, y: 0, tick: 0, mapVersion: this.#mapVersion };
    client.onReply = ({ x, y, tick, reason }) => {
      this.tally.replies++;
      if (reason === "Ok") this.tally.acceptedMoves++;
      if (Number.isFinite(x + y)) self = { ...self, x, y, tick };
      else this.faults.push(`a reply had the position (${x}, ${y})`);
    };
    client.socket.send(moveMessage(self, 0));
    // Much of Colyseus's protocol ends the connection at the first fault, so some visits keep off it.
    const gentle = random() < 0.5;
    for (let batch = 0; batch < BATCHES_PER_VISIT; batch++) {
      await sleep(TICK_MS);
      // Drawn even when the socket has closed, so that timing does not change what a seed sends.
      const frames = Array.from({ length: FRAMES_PER_BATCH }, () => oddFrame(self, gentle, random));
      if (!client.open) continue;
      this.tally.frames += frames.length;
      await client.write(Buffer.concat(frames));
    }
    if (random() < 0.8) client.leave();
    client.socket.terminate();
  }

  /** Asks for a seat with odd options at an odd URL, and takes the seat if there is one. */
  async join(random: Random): Promise<void> {
    const field = (): string =>
      `"${pick([...OPTION_NAMES, "__proto__"], random)}":${pick(JSON_VALUES, random)}`;
    const json =
      random() < 0.1 ? pick(JSON_VALUES, random) : `{${Array.from({ length: below(3, random) }, field)}}`;
    const body = random() < 0.1 ? mutate(Buffer.from(json), random).toString() : json;
    const { roomId } = await reserveSeat(this.#url, MAP_NAME);
    const path =
      random() < 0.5
        ? `joinOrCreate/${MAP_NAME}`
        : `${pick(METHODS, random)}/${pick([roomId, ...URL_WORDS], random)}`;
    const headers = { authorization: pick(["", "Bearer", "Bearer a.b.c"], random) };
    const response = await postJoin(this.#url, path, body, headers);
    const answer = await response.text();
    this.tally.joins++;
    if (/\bat .*\.js:\d/.test(answer)) this.faults.push(`${path} was answered with a stack trace`);
    if (!response.ok) return;
    const client = new RawClient(this.#url, seatPath(JSON.parse(answer) as Seat));
    await client.joined;
    client.leave();
    client.socket.terminate();
  }

  /** Opens a WebSocket with parts of a real seat's URL replaced, and talks without waiting to be let in. */
  async socketUrl(random: Random): Promise<void> {
    const seat = await reserveSeat(this.#url, MAP_NAME);
    const either = (real: string): string => (random() < 0.6 ? real : pick(URL_WORDS, random));
    const extra = pick(["", "", "reconnectionToken", "skipHandshake", "_authToken", "sessionId"], random);
    const path = seatPath({
      processId: either(seat.processId),
      roomId: either(seat.roomId),
      sessionId: either(seat.sessionId),
    });
    const query = `&${extra}=${pick(URL_WORDS, random)}`;
    const frame = oddFrame({ x: 0, y: 0, tick: 0, mapVersion: 0 }, false, random);
    const client = new RawClient(this.#url, random() < 0.1 ? "/" : path + query);
    const patienceMs = pick([0, ANSWER_WAIT_MS], random);
    this.tally.socketUrls++;
    if (await client.opened) await client.write(frame);
    await Promise.race([client.closed, sleep(patienceMs)]);
    client.socket.terminate();
  }

  /** Sends a damaged HTTP request or upgrade, as no HTTP client would. */
  async http(random: Random): Promise<void> {
    const { hostname, port, host } = new URL(this.#url);
    const start = pick(
      ["/", "//", "/matchmake/", "/matchmake/join/", "/healthz", "/world", "http://[", "*"],
      random,
    );
    const headers = [
      "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==",
      "Content-Type: application/json\r\nContent-Length: 2",
      "Content-Encoding: gzip",
      "Sec-WebSocket-Protocol: ,",
      "Origin: \u00ff",
      "Range: bytes=9-1",
      "X-Forwarded-For: ,,",
    ].filter(() => random() < 0.4);
    const line = `${pick(["GET", "GET", "POST", "OPTIONS", "HEAD"], random)} ${start}${pick(URL_WORDS, random)} HTTP/1.1`;
    const request = mutate(Buffer.from([line, `Host: ${host}`, ...headers, "", "{}"].join("\r\n")), random);
    this.tally.httpRequests++;
    const socket = connect(Number(port), hostname).setTimeout(ANSWER_WAIT_MS);
    socket.write(request);
    await new Promise((resolve) => {
      for (const event of ["data", "error", "close", "timeout"]) socket.on(event, resolve);
    });
    socket.destroy();
  }
}

function oddFrame(self: Whereabouts, gentle: boolean, random: Random): Buffer {
  const message = oddMessage(self, random);
  if (gentle) {
    const closes = [Protocol.ROOM_DATA, Protocol.LEAVE_ROOM].some((code) => code === (message[0] & 0x1f));
    return wireFrame(BINARY, closes ? Buffer.of() : message);
  }
  const roll = random();
  if (roll < 0.01) return randomBytes(below(20, random), random);
  if (roll < 0.02) return wireFrame(BINARY, Buffer.alloc(5000));
  if (roll < 0.04) return wireFrame(0x81, Buffer.from(pick(ODD_WORDS, random)));
  return wireFrame(roll < 0.07 ? pick(OTHER_FRAMES, random) : BINARY, message);
}
