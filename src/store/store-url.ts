/**
 * A URL without its user, password and query, for messages; `undefined` if it is malformed. A bare `/`, `?` or `#`
 * in a password would leave the rest of it in what is taken for the host or the path.
 */
export function withoutSecrets(url: string): string | undefined {
  // PostgreSQL's URLs for a Unix socket have a user and no host.
  const whole = url.replace("@/", "@localhost/");
  if (!/^\w+:\/\//.test(whole) || !URL.canParse(whole)) return undefined;
  const { protocol, username, password, host, pathname, search, hash } = new URL(whole);
  try {
    decodeURIComponent(`${username}:${password}`);
  } catch {
    return undefined;
  }
  return `${pathname}${search}${hash}`.includes("@") ? undefined : `${protocol}//${host}${pathname}`;
}

export const ENCODING_ADVICE = "with any / ? # % or @ in the password percent-encoded";

/** A driver's errors also carry the command, with the players' data or a password, which a game's log would print. */
export function bareError(error: unknown): Error {
  const { message, code } = error as NodeJS.ErrnoException;
  return new Error(message || code);
}

export function throwBare(error: unknown): never {
  throw bareError(error);
}
