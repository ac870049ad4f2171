import { OPERATION } from "@colyseus/schema";
import { ByteWriter } from "./byte-writer.js";
import type { Copier, Recipient } from "./copier.js";
import type { Replica } from "./replica.js";
import type { PlainField, Shape } from "./shape.js";
import { type Entity, valuesOf } from "./state.js";

/** What all who see an entity get of it, encoded once for a patch or a first state. Each replica notes where its bytes lie. */
export class EntityBytes {
  readonly out = new ByteWriter();
  readonly #copier: Copier<Replica>;
  /** Tells whether a replica's `wholeStart` still points into `out`. */
  #stamp = 0;
  #replica: Replica | undefined;

  constructor(copier: Copier<Replica>) {
    this.#copier = copier;
  }

  restart(): void {
    this.out.offset = 0;
    this.#stamp++;
  }

  /** Returns whether there was any change. */
  encodeChange(replica: Replica): boolean {
    const { out } = this;
    const { copy } = replica;
    this.#replica = replica;
    replica.changeStart = out.offset;
    out.switchTo(copy.refId);
    const fieldsStart = out.offset;
    copy.tree.forEachWithCtx(this, EntityBytes.#encodeChangedField);
    // Even its refId alone would tell the neighbours that something private has changed.
    if (out.offset === fieldsStart) out.offset = replica.changeStart;
    this.#copier.update(copy.part, out);
    replica.changeEnd = out.offset;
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
    replica.wholeStart = out.offset;
    out.switchTo(copy.refId);
    const { plain, untagged, untracked } = copy.shape as Shape;
    for (const field of plain) {
      const value = plainValueOf(replica.entity, field);
      if (value === undefined) {
        if (recipient?.isReturning) out.byte(OPERATION.DELETE | field.index);
      } else if (!field.isPatchOnly) {
        out.byte(OPERATION.ADD | field.index);
        out.value(field.encodeValue, value);
      }
    }
    if (recipient || untagged.length + untracked.length > 0) this.#copier.writeWhole(copy, out, recipient);
    replica.wholeEnd = out.offset;
  }

  static #encodeChangedField(self: EntityBytes, index: number, operation: OPERATION): void {
    const { copy, entity } = self.#replica as Replica;
    const field = copy.shape?.plainAt[index];
    if (!field) return;
    self.out.byte(operation | index);
    if (operation !== OPERATION.DELETE) self.out.value(field.encodeValue, plainValueOf(entity, field));
  }
}

function plainValueOf(entity: Entity, { index, name }: PlainField): unknown {
  return (
    valuesOf(entity)[index] ?? (name === undefined ? undefined : (Reflect.get(entity, name) ?? undefined))
  );
}
