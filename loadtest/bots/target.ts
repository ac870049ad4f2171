import { causeOf } from "./connection.js";
import { removeFolder, temporaryFolder } from "./leftovers.js";
import { launchServer, TRUESTEP_SCRIPT } from "./server-process.js";

const ANSWER_TIMEOUT_MS = 10_000;

/** A server to put load on. */
export interface Target {
  readonly url: string;
  /** Where it puts new players. */
  readonly entryMap: string | undefined;
  /** Whether the load test started it. */
  readonly bundled: boolean;
  close(): Promise<void>;
}

/** A server that is already running. */
export async function reachServer(url: string): Promise<Target> {
  const response = await fetch(`${url}/world`, { signal: AbortSignal.timeout(ANSWER_TIMEOUT_MS) }).catch(
    (error) => {
      throw new Error(`cannot reach ${url}: ${causeOf(error)}`, { cause: error.cause });
    },
  );
  // A game that mounts the world on a server of its own has no such route.
  const world = await response.json().catch(() => undefined);
  const entryMap = typeof world?.entry === "string" ? world.entry : undefined;
  return { url, entryMap, bundled: false, close: async () => {} };
}

/** The server at `url`, or the bundled world if nothing listens there. */
export function reachOrStartServer(url: string): Promise<Target> {
  return reachServer(url).catch((error) => {
    if (error.cause?.code !== "ECONNREFUSED") throw error;
    return startBundledWorld();
  });
}

/** Runs `truestep serve` in a process of its own, on a free loopback port and a temporary store. */
export async function startBundledWorld(): Promise<Target> {
  const data = temporaryFolder();
  const args = ["serve", "--port", "0", "--data", data, "--log-level", "error"];
  // Away from the user's `.env` and secret, which would turn guests off.
  const env = { JWT_SECRET: undefined };
  const server = launchServer(TRUESTEP_SCRIPT, args, { cwd: data, env, showErrors: true });
  const close = (): Promise<void> => server.stop("SIGKILL").then(() => removeFolder(data));
  try {
    return { ...(await reachServer(await server.listening)), bundled: true, close };
  } catch (error) {
    await close();
    throw new Error(`the bundled world did not start: ${causeOf(error)}`);
  }
}
