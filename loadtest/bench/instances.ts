import { Command, Option } from "commander";

const { only } = new Command()
  .description("Measures what instances cost: CPU and memory to open them, and Redis traffic in a cluster.")
  .addOption(new Option("--only <part>").choices(["opening", "redis"]))
  .parse()
  .opts<{ only?: "opening" | "redis" }>();

if (only !== "redis") await import("./instances/opening.js");
if (only !== "opening") await import("./instances/redis-traffic.js");
