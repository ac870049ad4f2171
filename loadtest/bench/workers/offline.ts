import { timeSocketless } from "../offline/socketless.js";
import { timeStepAll } from "../offline/step-all.js";
import { answerCalls } from "../worker.js";

const methods = { timeSocketless, timeStepAll };

export type OfflineMethods = typeof methods;
answerCalls(methods);
