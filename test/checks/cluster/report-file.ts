import { appendFileSync, closeSync, fstatSync, openSync, readSync } from "node:fs";

/** Lines of JSON from a process to its parent. Messages that wait in a pipe's queue are lost when the process ends. */
export class ReportFile<Report> {
  readonly #fd: number;
  #readBytes = 0;

  constructor(path: string) {
    this.#fd = openSync(path, "a+");
  }

  write(report: Report): void {
    appendFileSync(this.#fd, `${JSON.stringify(report)}\n`);
  }

  /** The whole lines that have been added since the last call. */
  readNew(): Report[] {
    const buffer = Buffer.alloc(fstatSync(this.#fd).size - this.#readBytes);
    readSync(this.#fd, buffer, 0, buffer.length, this.#readBytes);
    const whole = buffer.subarray(0, buffer.lastIndexOf("\n") + 1);
    this.#readBytes += whole.length;
    return whole
      .toString()
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  }

  close(): void {
    closeSync(this.#fd);
  }
}
