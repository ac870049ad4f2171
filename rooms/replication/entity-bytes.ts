import { type Encoder, encodeSchemaOperation, OPERATION } from "@colyseus/schema";
import { ByteWriter } from "./byte-writer.js";
import type { Copier, Recipient } from "./copier.js";
import type { Copy } from "./copy.js";
import type { Replica } from "./replica.js";
import type { Shape } from "./shape.js";

/** What all who see an entity get of it, encoded once for a patch or a first state. Each replica notes where its bytes lie. */
export class EntityBytes {
  readonly out = new ByteWriter();
  readonly #encoder: Encoder;
  readonly #copier: Copier<Replica>;
  /** Tells whether a replica's `wholeStart` still points into `out`. */
  #stamp = 0;
  #copy: Copy | undefined;

  constructor(encoder: Encoder, copier: Copier<Replica>) {
    this.#encoder = encoder;
    this.#copier = copier;
  }

  restart(): void {
    this.out.offset = 0;
    this.#stamp++;
  }

  /** Returns whether there was any change. */
  encodeChange(replica: Replica): boolean {
    replica.changeStart = this.#encodePlainFields(replica.copy, false);
    this.#copier.update(replica.copy.part, this.out);
    replica.changeEnd = this.out.offset;
    return replica.changeEnd > replica.changeStart;
  }

  /** Its entry in `entities`, and then all its fields, unless they are there already. Its refId serves as its index. */
  encodeEntrance(replica: Replica, recipient?: Recipient): void {
    if (replica.wholeStamp === this.#stamp) return;
    const { out } = this;
    const { copy } = replica;
    replica.wholeStamp = this.#stamp;
    replica.entryStart = out.offset;
    out.operation(OPERATION.ADD, copy.refId);
    out.string(replica.key);
    out.number(copy.refId);
    replica.wholeStart = this.#encodePlainFields(copy, true);
    if (recipient?.isReturning) {
      const { ref, encDescriptor } = copy.tree;
      for (const index of (copy.shape as Shape).plain)
        if ((ref[encDescriptor.names[index]] ?? undefined) === undefined) out.byte(OPERATION.DELETE | index);
    }
    this.#copier.writeWhole(copy, out, recipient);
    replica.wholeEnd = out.offset;
  }

  /** Appends all of them, or those that the library has marked as changed, and returns where they start. */
  #encodePlainFields(copy: Copy, whole: boolean): number {
    const { out } = this;
    const start = out.offset;
    this.#copy = copy;
    out.switchTo(copy.refId);
    const fieldsStart = out.offset;
    if (whole) copy.tree.forEachLiveWithCtx(this, EntityBytes.#encodeField);
    else copy.tree.forEachWithCtx(this, EntityBytes.#encodeField);
    // Even its refId alone would tell the neighbours that something private has changed.
    if (out.offset === fieldsStart) out.offset = start;
    return out.hasOverflowedSince(start) ? this.#encodePlainFields(copy, whole) : start;
  }

  static #encodeField(self: EntityBytes, index: number, operation: OPERATION = OPERATION.ADD): void {
    const { shape, tree } = self.#copy as Copy;
    if (shape?.isPlain[index])
      encodeSchemaOperation(self.#encoder, self.out.bytes, tree, index, operation, self.out, false, true);
  }
}
