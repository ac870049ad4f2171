export { DEFAULT_AOI_BLOCK_CELLS, DEFAULT_SPEED } from "../rooms/base/defaults.js";

export const DEFAULT_PORT = 2567;
export const DEFAULT_HOST = "127.0.0.1";
export const DEFAULT_DATA_FOLDER = "truestep-data";
