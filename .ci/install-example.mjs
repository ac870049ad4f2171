// Packs Truestep into the given folder, and installs that folder's packages.
import { execSync } from "node:child_process";

const folder = process.argv[2];
const flags = "--include=dev --ignore-scripts --no-audit --no-fund --loglevel=error";
execSync(`npm run -s tarball -- ${folder}`, { stdio: "inherit" });
execSync(`npm install --prefix ${folder} ${flags} ./${folder}/truestep.tgz`, { stdio: "inherit" });
