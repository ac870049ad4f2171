import { Command, InvalidArgumentError, Option } from "commander";

export interface ScenarioArguments {
  readonly folder: string;
  readonly sampleSize: number;
}

/** Runs a script that takes `FOLDER [--sample N]`. It fails when `run` throws or gives false. */
export async function runScenarioCommand(
  description: string,
  defaultSampleSize: number,
  run: (args: ScenarioArguments) => boolean | Promise<boolean>,
): Promise<void> {
  const command = new Command()
    .description(description)
    .argument("<folder>", "MovingAI maps, each NAME.map with its NAME.map.scen")
    .addOption(
      new Option("--sample <count>", "scenarios for each map, spread over all lengths")
        .argParser(parseCount)
        .default(defaultSampleSize, Number.isFinite(defaultSampleSize) ? undefined : "all"),
    )
    .parse();
  try {
    const passed = await run({
      folder: command.args[0],
      sampleSize: command.opts<{ sample: number }>().sample,
    });
    if (!passed) process.exitCode = 1;
  } catch (error) {
    command.error(`error: ${error instanceof Error ? error.message : error}`);
  }
}

export function parseCount(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("It must be a whole number above 0.");
  return Number(text);
}
