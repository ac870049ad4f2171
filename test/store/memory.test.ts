import { memoryStore } from "../../src/store/memory-store.js";
import { dataContract } from "./data-contract.js";

dataContract(async () => memoryStore());
