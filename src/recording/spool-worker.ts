import { workerData } from "node:worker_threads";
import { answerCalls } from "../worker-calls.js";
import { BlockPacker, FILE_HEADER } from "./blocks.js";
import { RecordingFolder } from "./folder.js";

export interface SpoolSettings {
  readonly path: string;
  readonly maxBytes: number;
}

/** Each is answered with the number of bytes of records that it wrote. */
export type SpoolCall =
  | { readonly method: "open" }
  | { readonly method: "begin"; readonly name: string; readonly layers: readonly Uint8Array[] }
  | { readonly method: "write"; readonly name: string; readonly records: Uint8Array }
  | { readonly method: "finish"; readonly name: string };

const { path, maxBytes } = workerData as SpoolSettings;
const folder = new RecordingFolder(path, maxBytes);
/** Of the files that are being written. */
const packers = new Map<string, BlockPacker>();

function append(name: string, block: Buffer): void {
  try {
    folder.append(name, block);
  } catch (error) {
    // Later blocks may be on their way already, and must not follow a missing one.
    finish(name);
    throw error;
  }
}

function finish(name: string): void {
  packers.delete(name);
  folder.finish(name);
}

answerCalls((call: SpoolCall): number => {
  if (call.method === "begin") {
    const packer = new BlockPacker();
    packers.set(call.name, packer);
    append(call.name, Buffer.concat([FILE_HEADER, packer.pack(Buffer.concat(call.layers))]));
  } else if (call.method === "write") {
    const block = packers.get(call.name)?.pack(call.records);
    if (!block) throw new Error("an earlier block of the file was lost");
    append(call.name, block);
    return block.length;
  } else if (call.method === "finish") {
    finish(call.name);
  }
  return 0;
});
