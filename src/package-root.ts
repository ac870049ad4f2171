export { packagePath } from "../rooms/base/package-root.js";
