// Installs Truestep's tarball in a folder of examples/, and starts what is there.
import { execSync, spawn } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";

const names = readdirSync("examples").filter((name) => existsSync(`examples/${name}/package.json`));
const [name = "phaser-rpg", ...rest] = process.argv.slice(2);
if (!names.includes(name) || rest.length > 0) {
  console.error(`error: there is no example "${[name, ...rest].join(" ")}": name one of ${names.join(", ")}`);
  process.exit(1);
}

const folder = `examples/${name}`;
try {
  execSync(`npm run -s example:install -- ${folder}`, { stdio: "inherit" });
} catch ({ status }) {
  process.exit(status ?? 1);
}

// Without `exec`, Debian's sh would die of a signal and not pass it on.
const start = `${process.platform === "win32" ? "" : "exec "}npm start -s`;
const example = spawn(start, { cwd: folder, shell: true, stdio: "inherit" });
// On Windows a signal cannot be passed on, and Ctrl-C reaches the server by itself.
for (const signal of ["SIGINT", "SIGTERM"])
  process.on(signal, () => process.platform === "win32" || example.kill(signal));
example.on("exit", (code) => process.exit(code ?? 1));
