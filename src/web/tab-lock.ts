/** How long a tab that holds a name gets to say so, or the page before a reload to let go of it. */
const WAIT_MS = 300;

/** Takes a name that no other open tab has, until the returned function is called or the tab closes. */
export function lockForTab(name: string, { wait = false } = {}): Promise<(() => void) | undefined> {
  // Web Locks exist only on HTTPS and loopback, and a phone on the local network has neither.
  if (!navigator.locks) return lockByAsking(name);
  const options = wait ? { signal: AbortSignal.timeout(WAIT_MS) } : { ifAvailable: true };
  return new Promise((resolve) => {
    navigator.locks
      .request(name, options, (lock) =>
        lock ? new Promise<void>((release) => resolve(release)) : resolve(undefined),
      )
      .catch(() => resolve(undefined));
  });
}

function lockByAsking(name: string): Promise<(() => void) | undefined> {
  const channel = new BroadcastChannel(name);
  return new Promise((resolve) => {
    const timer = setTimeout(() => {
      channel.onmessage = ({ data }): void => {
        if (data === "free?") channel.postMessage("held");
      };
      resolve(() => channel.close());
    }, WAIT_MS);
    channel.onmessage = ({ data }): void => {
      if (data !== "held") return;
      clearTimeout(timer);
      channel.close();
      resolve(undefined);
    };
    channel.postMessage("free?");
  });
}
