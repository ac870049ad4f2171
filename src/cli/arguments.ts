import { InvalidArgumentError } from "commander";

/** A parser for a numeric flag. `Number` alone would take "" and "0x10". */
export function numberWhere(accepts: (value: number) => boolean, expected: string): (text: string) => number {
  return (text) => {
    if (!/^-?(\d+\.?\d*|\.\d+)$/.test(text) || !accepts(Number(text))) {
      throw new InvalidArgumentError(`It must be ${expected}.`);
    }
    return Number(text);
  };
}

export function wholeNumber(min: number, max: number): (text: string) => number {
  return numberWhere(
    (value) => Number.isInteger(value) && value >= min && value <= max,
    `a whole number from ${min} to ${max}`,
  );
}

export const positiveNumber = numberWhere((value) => value > 0 && Number.isFinite(value), "a number above 0");

/** A parser for a flag that may be given more than once. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
