import { systemClock } from "../../rooms/base/system-clock.js";
import { withDeadline } from "../../shared/time/clock.js";
import { type Connection, type ConnectionListener, JOIN_TIMEOUT_MS, type JoinRequest } from "./connection.js";
import { RawClient } from "./raw-client.js";
import { reserveSeat, seatPath } from "./seat.js";

/** Joins on a bare socket that decodes no state, which lets one process carry thousands of bots. */
export async function joinBare(
  { url, map, options }: JoinRequest,
  listener: ConnectionListener,
): Promise<Connection> {
  const seat = await reserveSeat(url, map, options);
  const base = seat.publicAddress ? `${new URL(url).protocol}//${seat.publicAddress}` : url;
  const client = new RawClient(base, seatPath(seat));
  const { socket } = client;
  client.onBytes = (type, payload) => listener.message(type, payload);
  socket.on("traffic", (receivedBytes, sentBytes) => listener.traffic(receivedBytes, sentBytes));
  const whyClosed = new Promise<string>((resolve) => socket.once("close", (_code, why) => resolve(why)));
  try {
    if (!(await withDeadline(systemClock, client.seated, JOIN_TIMEOUT_MS, "the room")))
      throw new Error(await whyClosed);
  } catch (error) {
    socket.terminate();
    throw error;
  }
  whyClosed.then((why) => listener.closed(why));
  return {
    roomId: seat.roomId,
    sessionId: seat.sessionId,
    send: (type, payload) => client.sendBytes(type, payload),
    leave: () => client.leave(),
    drop: () => socket.terminate(),
  };
}
