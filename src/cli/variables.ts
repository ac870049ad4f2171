import type { Command, Option } from "commander";
import { listOf, textOf, variableOf } from "../server/environment.js";

const SWITCH_VALUES = new Map([
  ...["1", "true", "yes", "on"].map((word) => [word, true] as const),
  ...["0", "false", "no", "off"].map((word) => [word, false] as const),
]);

/**
 * Gives each flag that is not on the command line the value of its variable. Commander's own way takes
 * `TRUESTEP_ART=0` for on, and has no lists.
 */
export function fillFromVariables(command: Command, except: readonly string[]): void {
  for (const option of command.options) {
    const [flag, key] = [option.name(), option.attributeName()];
    const text = textOf(flag);
    if (text === undefined || option.negate || except.includes(flag)) continue;
    if (command.getOptionValueSource(key) === "cli") continue;
    try {
      command.setOptionValueWithSource(key, parsed(option, text), "env");
    } catch (error) {
      throw new Error(`${variableOf(flag)} is "${text}". ${(error as Error).message}`);
    }
  }
}

function parsed(option: Option, text: string): unknown {
  if (option.isBoolean()) {
    if (!SWITCH_VALUES.has(text.toLowerCase())) throw new Error("It must be true or false.");
    return SWITCH_VALUES.get(text.toLowerCase());
  }
  const items = option.description.includes("(repeatable") ? (listOf(option.name()) ?? []) : [text];
  return items.reduce<unknown>((earlier, item) => option.parseArg?.(item, earlier) ?? item, undefined);
}
