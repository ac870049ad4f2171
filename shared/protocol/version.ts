/**
 * Covers what a client and a room say to each other, and what the processes of a cluster do. Each refuses a peer of
 * another version, so raise it whenever any of that changes.
 */
export const PROTOCOL_VERSION = 5;

/** What to update, when a client and a room differ. It fits the 123 bytes of a WebSocket's close reason. */
export function versionAdvice(clientVersion: number, serverVersion: number): string {
  return clientVersion < serverVersion
    ? `this client is out of date (protocol ${clientVersion}, the server has ${serverVersion}): reload the page, or update truestep in the client`
    : `the server is out of date (protocol ${serverVersion}, this client has ${clientVersion}): update truestep on the server`;
}
