const FIRST_CAPACITY_BYTES = 1024;

/** A buffer that grows as it is written. */
export class Output {
  buffer = Buffer.alloc(FIRST_CAPACITY_BYTES);
  length = 0;

  /** Makes room, which may replace `buffer`, and returns where to write. */
  claim(bytes: number): number {
    const at = this.length;
    this.length += bytes;
    if (this.length > this.buffer.length) this.buffer = Buffer.concat([this.buffer], this.length * 2);
    return at;
  }

  /** Hands over a copy of what was written, and starts again. */
  take(): Buffer {
    const written = Buffer.from(this.buffer.subarray(0, this.length));
    this.length = 0;
    return written;
  }
}

export class Input {
  readonly buffer: Buffer;
  #at = 0;

  constructor(buffer: Buffer) {
    this.buffer = buffer;
  }

  get done(): boolean {
    return this.#at === this.buffer.length;
  }

  /** Returns where to read. */
  claim(bytes: number): number {
    if (this.#at + bytes > this.buffer.length) throw new RangeError("a record runs past its block");
    this.#at += bytes;
    return this.#at - bytes;
  }
}

/** One description of a value's bytes for both directions, so that the two cannot drift apart. */
export interface Codec<T> {
  write(output: Output, value: T): void;
  read(input: Input): T;
}

function number(
  size: number,
  kind: "UInt8" | "UInt16BE" | "UInt32BE" | "Int32BE" | "DoubleBE",
): Codec<number> {
  const write = Buffer.prototype[`write${kind}`];
  const read = Buffer.prototype[`read${kind}`];
  return {
    write(output, value) {
      const at = output.claim(size);
      write.call(output.buffer, value, at);
    },
    read: (input) => read.call(input.buffer, input.claim(size)),
  };
}

const u8 = number(1, "UInt8");
export const u16 = number(2, "UInt16BE");
export const u32 = number(4, "UInt32BE");
export const i32 = number(4, "Int32BE");
export const f64 = number(8, "DoubleBE");

export const bytes: Codec<Uint8Array> = {
  write(output, value) {
    u32.write(output, value.length);
    const at = output.claim(value.length);
    output.buffer.set(value, at);
  },
  read(input) {
    const length = u32.read(input);
    const at = input.claim(length);
    return input.buffer.subarray(at, at + length);
  },
};

export const text: Codec<string> = {
  write: (output, value) => bytes.write(output, Buffer.from(value)),
  read: (input) => Buffer.from(bytes.read(input)).toString(),
};

/** One byte: the value's place in `values`. */
export function oneOf<const T>(values: readonly T[]): Codec<T> {
  const index = checked(u8, (value) => value < values.length, "a choice");
  return {
    write: (output, value) => index.write(output, values.indexOf(value)),
    read: (input) => values[index.read(input)],
  };
}

export const flag = oneOf([false, true]);

/** Refuses on reading what no room writes. */
export function checked<T>(codec: Codec<T>, accepts: (value: T) => boolean, what: string): Codec<T> {
  return {
    write: codec.write,
    read(input) {
      const value = codec.read(input);
      if (!accepts(value)) throw new RangeError(`${what} is out of range`);
      return value;
    },
  };
}

export function optional<T, Absent extends null | undefined>(
  codec: Codec<T>,
  absent: Absent,
): Codec<T | Absent> {
  return {
    write(output, value) {
      flag.write(output, value !== absent);
      if (value !== absent) codec.write(output, value as T);
    },
    read: (input) => (flag.read(input) ? codec.read(input) : absent),
  };
}

export function list<T>(item: Codec<T>): Codec<readonly T[]> {
  return {
    write(output, values) {
      u32.write(output, values.length);
      for (const value of values) item.write(output, value);
    },
    read(input) {
      const values: T[] = [];
      for (let left = u32.read(input); left > 0; left--) values.push(item.read(input));
      return values;
    },
  };
}

/** Optional fields too must be listed, so that a new field does not compile until it is stored. */
type Fields<T> = { readonly [Name in keyof Required<T>]: Codec<T[Name]> };

/** The fields in the order given. */
export function struct<T>(fields: Fields<T>): Codec<T> {
  const names = Object.keys(fields) as (keyof T)[];
  return {
    write(output, value) {
      for (const name of names) fields[name].write(output, value[name]);
    },
    read(input) {
      const value = {} as T;
      for (const name of names) value[name] = fields[name].read(input);
      return value;
    },
  };
}

/** One byte for the variant's place in `variants`, then its fields. */
export function union<T extends { readonly op: string }>(
  variants: { readonly [Op in T["op"]]: Fields<Omit<Extract<T, { op: Op }>, "op">> },
): Codec<T> {
  const entries = Object.entries<Fields<object>>(variants);
  const tag = oneOf(entries.map(([op]) => op));
  const codecs = Object.fromEntries(entries.map(([op, fields]) => [op, struct<object>(fields)]));
  return {
    write(output, value) {
      tag.write(output, value.op);
      codecs[value.op].write(output, value);
    },
    read(input) {
      const op = tag.read(input);
      return { op, ...codecs[op].read(input) } as T;
    },
  };
}
