import type { Socket } from "node:net";
import { isUint8Array } from "node:util/types";
import { stopReading } from "./descriptor.js";
import { NOTHING, OUTBOX_BYTES, type Outboxes, ROOMS_THREAD } from "./outboxes.js";

type Done = (error?: Error | null) => void;

/** A thread is in one write for microseconds, unless it has lost its core or died. */
const RETRY_MS = 1;

export interface Posting {
  /** There from the start of the first send thread. */
  readonly outboxes: Outboxes | undefined;
  /** Returns false if the caller has to write the bytes itself, after those in the outbox. */
  post(descriptor: number, bytes: Uint8Array): boolean;
}

/**
 * Keeps a socket's stream in step with its outbox. What the stream writes goes into the outbox too, where it fits.
 * For all else the stream waits until the outbox is empty: so nothing overtakes, and no thread can be left
 * writing to a descriptor that has been closed and given to another client.
 */
export class ThreadedSocket {
  readonly socket: Socket;
  readonly #descriptor: number;
  readonly #posting: Posting;
  readonly #write: Socket["_write"];
  /** While the stream is given bytes that the system would not take from the outbox. They must not go back into it. */
  #isTakingBack = false;

  /** `onClose` is called just before the descriptor is given up. */
  constructor(socket: Socket, descriptor: number, posting: Posting, onClose: () => void) {
    this.socket = socket;
    this.#descriptor = descriptor;
    this.#posting = posting;
    const { _write, _writev, _final, _destroy } = socket;
    this.#write = _write;
    socket._write = (chunk, encoding, done): void => {
      if (isUint8Array(chunk) && !this.#isTakingBack && posting.post(descriptor, chunk)) done();
      else this.#afterOutbox(() => _write.call(socket, chunk, encoding, done), done);
    };
    socket._writev = (chunks, done): void => {
      if (this.#postAll(chunks)) done();
      else this.#afterOutbox(() => _writev?.call(socket, chunks, done), done);
    };
    socket._final = (done): void => this.#afterOutbox(() => _final.call(socket, done), done);
    socket._destroy = (error, done): void => {
      stopReading(socket);
      if (!this.#emptyOutbox()) return void setTimeout(() => socket._destroy(error, done), RETRY_MS);
      onClose();
      _destroy.call(socket, error, done);
    };
  }

  /** Sends what it can from this thread, and leaves the rest to the stream, which can wait for a slow reader. */
  sendNow(): void {
    const { socket } = this;
    // A stream that is busy or closing sees to the outbox itself.
    if (!socket.writable || socket.writableLength > 0) return;
    const rest = this.#emptyOutbox();
    if (!rest?.length) return;
    this.#isTakingBack = true;
    socket.write(rest);
    this.#isTakingBack = false;
  }

  #postAll(chunks: readonly { readonly chunk: Uint8Array }[]): boolean {
    const parts = chunks.map(({ chunk }) => chunk);
    const mayFit = this.#posting.outboxes && this.socket.writableLength <= OUTBOX_BYTES;
    return (
      Boolean(mayFit) &&
      parts.every(isUint8Array) &&
      this.#posting.post(this.#descriptor, Buffer.concat(parts))
    );
  }

  /** Returns what the system would not take, or nothing while a thread is in the middle of a write. */
  #emptyOutbox(): Uint8Array | undefined {
    const { outboxes } = this.#posting;
    outboxes?.send(this.#descriptor, ROOMS_THREAD);
    return outboxes ? outboxes.takeBack(this.#descriptor) : NOTHING;
  }

  #afterOutbox(goOn: () => void, done: Done): void {
    // By now the descriptor, and so the outbox, may be another client's.
    if (this.socket.destroyed) {
      done(new Error("the socket has been closed"));
      return;
    }
    const again: Done = (error) => (error ? done(error) : this.#afterOutbox(goOn, done));
    const rest = this.#emptyOutbox();
    if (!rest) setTimeout(again, RETRY_MS);
    else if (rest.length === 0) goOn();
    else this.#write.call(this.socket, Buffer.from(rest.buffer), "buffer" as BufferEncoding, again);
  }
}
