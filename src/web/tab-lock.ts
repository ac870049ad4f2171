/** A tab that is thought to be open gets this many chances to say so. */
const ASKS = 30;
const ASK_INTERVAL_MS = 100;

/**
 * What the browser's storage says of a name:
 * - `open`: a tab took it and has not said goodbye. That tab is still open, or it crashed.
 * - `left`: its last tab has said goodbye.
 * - `ours`: the same, and that was this tab, before a reload.
 */
export type LastHeard = "open" | "left" | "ours";

export type Unlock = () => void;

/**
 * Takes a name that no other open tab has, until the returned function is called or the tab closes. Only another
 * tab's lock or word refuses it, never a timer: on a slow device any wait can run out.
 */
export function lockForTab(name: string, lastHeard: LastHeard): Promise<Unlock | undefined> {
  // Web Locks exist only on HTTPS and loopback, and a phone on the local network has neither.
  if (!navigator.locks) return lockByAsking(name, lastHeard);
  // The lock of the page before a reload may outlast that page.
  const options = lastHeard === "ours" ? { steal: true } : { ifAvailable: true };
  return new Promise((resolve) => {
    navigator.locks
      .request(name, options, (lock) =>
        lock ? new Promise<void>((release) => resolve(release)) : resolve(undefined),
      )
      // A browser that refuses locks refuses them to every tab.
      .catch(() => resolve(() => {}));
  });
}

async function lockByAsking(name: string, lastHeard: LastHeard): Promise<Unlock | undefined> {
  const channel = new BroadcastChannel(name);
  let isHeld = false;
  channel.onmessage = ({ data }): void => {
    isHeld ||= data === "held";
  };
  // Many short waits and not one long one, so that time in which this page was busy does not count.
  for (let asks = 0; lastHeard === "open" && asks < ASKS && !isHeld; asks++) {
    channel.postMessage("free?");
    await new Promise((resolve) => setTimeout(resolve, ASK_INTERVAL_MS));
  }
  if (isHeld) {
    channel.close();
    return undefined;
  }
  channel.onmessage = ({ data }): void => {
    if (data === "free?") channel.postMessage("held");
  };
  return () => channel.close();
}
