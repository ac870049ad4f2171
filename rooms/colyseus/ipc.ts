import { matchMaker, subscribeIPC } from "@colyseus/core";

/** Answers other processes' requests. The presence outlives devMode's reloads, and an earlier world would answer too. */
export async function answerRequests(
  topic: string,
  answer: Parameters<typeof subscribeIPC>[2],
): Promise<void> {
  await matchMaker.presence.unsubscribe(topic);
  await subscribeIPC(matchMaker.presence, topic, answer);
}
