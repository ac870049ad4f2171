import { writeFile } from "node:fs/promises";
import { BlockPacker, FILE_HEADER, readBlocks } from "../../../src/recording/blocks.js";
import { Input, Output } from "../../../src/recording/codec.js";
import { type RecordingRecord, recordCodec } from "../../../src/recording/records.js";

/**
 * Copies a recording as a forger would, with every length and CRC made right. `edit` gets each record
 * with the latest finished tick, and returns what to put in its place.
 */
export async function alterRecording(
  from: string,
  to: string,
  edit: (record: RecordingRecord, tick: number) => RecordingRecord | RecordingRecord[],
): Promise<void> {
  const [cells, ...blocks] = readBlocks(from);
  const packer = new BlockPacker();
  const parts = [FILE_HEADER, packer.pack(cells)];
  const output = new Output();
  let tick = 0;
  for (const block of blocks) {
    for (const input = new Input(block); !input.done; ) {
      const record = recordCodec.read(input);
      for (const edited of [edit(record, tick)].flat()) recordCodec.write(output, edited);
      if (record.op === "start") tick = record.snapshot.tick;
      if (record.op === "ticks") tick += record.count;
    }
    parts.push(packer.pack(output.take()));
  }
  await writeFile(to, Buffer.concat(parts));
}
