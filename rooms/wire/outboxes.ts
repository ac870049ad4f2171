import { writeNow } from "./descriptor.js";

/** Sockets with a higher descriptor have no outbox. Only the memory of those in use is ever touched. */
export const OUTBOX_COUNT = 32_768;
/** Not a power of two, or the beginnings of all would compete for the same few lines of the cache. */
export const OUTBOX_BYTES = 8192 - 64;
/** The sender that is the rooms' own thread. Send threads count from 1. */
export const ROOMS_THREAD = 31;

// An outbox's state is one word: the sender that is writing from it, if any, and where its unsent bytes start and end.
const START_SHIFT = 13;
const SENDER_SHIFT = 26;
const OFFSET_MASK = (1 << START_SHIFT) - 1;
const endOf = (state: number): number => state & OFFSET_MASK;
const startOf = (state: number): number => (state >> START_SHIFT) & OFFSET_MASK;
const senderOf = (state: number): number => state >> SENDER_SHIFT;
const isEmpty = (state: number): boolean => startOf(state) === endOf(state);

const DUE_WORDS = OUTBOX_COUNT / 32;
const WORD_BYTES = Int32Array.BYTES_PER_ELEMENT;
/** The signals have a line of the cache to themselves. */
const SIGNAL_WORDS = 16;
const HEAD_BYTES = (OUTBOX_COUNT + DUE_WORDS + SIGNAL_WORDS) * WORD_BYTES;
const Signal = { Wakes: 0, Stop: 1, DueWordsInUse: 2 } as const;
export const NOTHING = new Uint8Array(0);

/**
 * The bytes that wait to be written to each descriptor, in memory that threads share. Only the rooms' thread adds
 * to an outbox. Any thread may send from one, but only one at a time, so its bytes keep their order.
 */
export class Outboxes {
  readonly memory: SharedArrayBuffer;
  readonly #states: Int32Array;
  /** A bit for each outbox that was added to since a send thread last looked. */
  readonly #due: Int32Array;
  readonly #signals: Int32Array;
  readonly #bytes: Uint8Array;

  constructor(memory = new SharedArrayBuffer(HEAD_BYTES + OUTBOX_COUNT * OUTBOX_BYTES)) {
    this.memory = memory;
    this.#states = new Int32Array(memory, 0, OUTBOX_COUNT);
    this.#due = new Int32Array(memory, OUTBOX_COUNT * WORD_BYTES, DUE_WORDS);
    this.#signals = new Int32Array(memory, (OUTBOX_COUNT + DUE_WORDS) * WORD_BYTES, SIGNAL_WORDS);
    this.#bytes = new Uint8Array(memory, HEAD_BYTES);
  }

  /** Whether all has been written. It then stays so until the next `add`, and the descriptor may be closed. */
  isEmpty(descriptor: number): boolean {
    return isEmpty(Atomics.load(this.#states, descriptor));
  }

  /** Returns false, and adds nothing, if the bytes do not fit. */
  add(descriptor: number, bytes: Uint8Array): boolean {
    const state = Atomics.load(this.#states, descriptor);
    const wasEmpty = isEmpty(state);
    const end = wasEmpty ? 0 : endOf(state);
    if (end + bytes.length > OUTBOX_BYTES) return false;
    this.#bytes.set(bytes, descriptor * OUTBOX_BYTES + end);
    if (wasEmpty) Atomics.store(this.#states, descriptor, bytes.length);
    else Atomics.add(this.#states, descriptor, bytes.length);
    const word = descriptor >> 5;
    if (word >= this.#signals[Signal.DueWordsInUse])
      Atomics.store(this.#signals, Signal.DueWordsInUse, word + 1);
    Atomics.or(this.#due, word, 1 << descriptor);
    return true;
  }

  /** Returns false if the system would not take it all. An outbox that another thread is sending from is left to it. */
  send(descriptor: number, sender: number): boolean {
    const held = sender << SENDER_SHIFT;
    for (;;) {
      const state = Atomics.load(this.#states, descriptor);
      if (isEmpty(state) || senderOf(state) !== 0) return true;
      if (Atomics.compareExchange(this.#states, descriptor, state, state | held) !== state) continue;
      const count = endOf(state) - startOf(state);
      const written = writeNow(descriptor, this.#bytes, descriptor * OUTBOX_BYTES + startOf(state), count);
      Atomics.add(this.#states, descriptor, (written << START_SHIFT) - held);
      if (written < count) return false;
    }
  }

  /** Empties an outbox, and returns a copy of what it had. Nothing while a thread is sending from it. */
  takeBack(descriptor: number): Uint8Array | undefined {
    for (;;) {
      const state = Atomics.load(this.#states, descriptor);
      if (isEmpty(state)) return NOTHING;
      if (senderOf(state) !== 0) return undefined;
      if (Atomics.compareExchange(this.#states, descriptor, state, 0) !== state) continue;
      const at = descriptor * OUTBOX_BYTES;
      return this.#bytes.slice(at + startOf(state), at + endOf(state));
    }
  }

  /** For a thread that has ended. Empties the outbox that it was sending from, if any, and returns its descriptor. */
  abandon(sender: number): number | undefined {
    const descriptor = this.#states.findIndex((state) => senderOf(state) === sender);
    if (descriptor < 0) return undefined;
    Atomics.store(this.#states, descriptor, 0);
    return descriptor;
  }

  wake(threadCount: number): void {
    Atomics.add(this.#signals, Signal.Wakes, 1);
    Atomics.notify(this.#signals, Signal.Wakes, threadCount);
  }

  stop(): void {
    Atomics.store(this.#signals, Signal.Stop, 1);
    this.wake(Number.POSITIVE_INFINITY);
  }

  /** A send thread's whole life, until `stop`. `onStuck` gets the descriptors that would not take all their bytes. */
  sendUntilStopped(sender: number, onStuck: (descriptor: number) => void): void {
    const signals = this.#signals;
    for (;;) {
      const wakes = Atomics.load(signals, Signal.Wakes);
      if (Atomics.load(signals, Signal.Stop)) return;
      this.#sendDue(sender, onStuck);
      Atomics.wait(signals, Signal.Wakes, wakes);
    }
  }

  #sendDue(sender: number, onStuck: (descriptor: number) => void): void {
    const wordCount = Atomics.load(this.#signals, Signal.DueWordsInUse);
    for (let word = 0; word < wordCount; word++) {
      if (Atomics.load(this.#due, word) === 0) continue;
      for (let bits = Atomics.exchange(this.#due, word, 0); bits !== 0; bits &= bits - 1) {
        const descriptor = word * 32 + 31 - Math.clz32(bits & -bits);
        if (!this.send(descriptor, sender)) onStuck(descriptor);
      }
    }
  }
}
