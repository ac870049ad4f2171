export { type TestJoinOptions, type TestWorld, type TestWorldOptions, testWorld } from "./test-world.js";
