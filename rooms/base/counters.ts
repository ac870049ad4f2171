import { REASONS, type Reason } from "../../shared/movement/reasons.js";

/** Running totals for one map in one process. */
export class Counters {
  ticks = 0;
  /** Full ticks that ended after the next was due. */
  overruns = 0;
  instancesOpened = 0;
  /** Instances that this process asked for and did not get. */
  instanceFailures = 0;
  bytesSent = 0;
  bytesReceived = 0;
  readonly replies = Object.fromEntries(REASONS.map((reason) => [reason, 0])) as Record<Reason, number>;
  readonly disconnections = { Flooding: 0, NotReading: 0 };
}
