import type { Command } from "commander";
import { printable } from "../maps/wording.js";

/** Runs a program so that any mistake ends in one line that names the cause, and a non-zero exit. */
export async function runProgram(program: Command): Promise<void> {
  // A mistyped flag is quoted, with any URL in it.
  const oneLine = (text: string): string =>
    `${printable(
      text
        .replace(/:\/\/\S*@/g, "://")
        .trim()
        .replace(/\s*\n\s*/g, " "),
    )}\n`;
  for (const command of withSubcommands(program)) {
    command.configureOutput({ outputError: (text, write) => write(oneLine(text)) });
  }
  // A reader such as `head` that has seen enough is no mistake.
  process.stdout.on("error", (error: NodeJS.ErrnoException) => process.exit(error.code === "EPIPE" ? 0 : 1));
  try {
    await program.parseAsync();
  } catch (error) {
    process.stderr.write(oneLine(`error: ${error instanceof Error ? error.message : String(error)}`), () =>
      process.exit(1),
    );
  }
}

function withSubcommands(command: Command): Command[] {
  return [command, ...command.commands.flatMap(withSubcommands)];
}
