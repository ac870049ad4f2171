export function report(line: string, met: boolean): void {
  console.log(`${met ? "ok  " : "FAIL"} ${line}`);
  if (!met) process.exitCode = 1;
}
