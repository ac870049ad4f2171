export const DEFAULT_NAME = "Guest";
/** Control characters, and lone surrogates, which the schema library would encode at the wrong length. */
const UNPRINTABLE = /[\p{Cc}\p{Cs}]/u;

/** Why a server would refuse this name, if it would. */
export function nameFault(name: string, maxLength: number): string | undefined {
  if ([...name].length > maxLength) return `a name may have ${maxLength} characters at most`;
  return UNPRINTABLE.test(name) ? "a name may not have control characters" : undefined;
}
