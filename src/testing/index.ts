export { checkStore, type StoreCheck } from "./check-store.js";
export { type TestJoinOptions, type TestWorld, type TestWorldOptions, testWorld } from "./test-world.js";
