/**
 * Covers what a client and a room say to each other, and what the processes of a cluster do. Each refuses a peer of
 * another version, so raise it whenever any of that changes.
 */
export const PROTOCOL_VERSION = 4;
