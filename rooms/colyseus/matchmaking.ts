import { matchMaker } from "@colyseus/core";

type InvokeMethod = typeof matchMaker.controller.invokeMethod;

/**
 * Puts `handle` in front of every matchmaking request from a client, since Colyseus has no hook that runs
 * before a room is chosen. Returns a function that takes it away again.
 */
export function interceptMatchmaking(
  handle: (
    passOn: () => ReturnType<InvokeMethod>,
    ...request: Parameters<InvokeMethod>
  ) => ReturnType<InvokeMethod>,
): () => void {
  const { controller } = matchMaker;
  const stock = controller.invokeMethod;
  controller.invokeMethod = (...request) => handle(() => stock.apply(controller, request), ...request);
  return () => {
    controller.invokeMethod = stock;
  };
}
