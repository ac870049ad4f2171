import { Command, Redis, type RedisOptions } from "ioredis";
import { type CancelTimer, type Clock, repeat } from "../../shared/time/clock.js";

/** Without back-off, so that after an outage all of a cluster's connections are back at about one time. */
const RETRY_MS = 200;
const HEARTBEAT_MS = 1000;
/** Counted in heartbeats and not in time, so that a busy or frozen process does not blame Redis. */
const MAX_SILENT_HEARTBEATS = 4;
/** Never set. Deleting it changes nothing, yet a replica refuses to, and so gives itself away. */
const HEARTBEAT_KEY = "truestep:heartbeat";
/** Redis did not run the command, and a later connection may. Redis 6 wraps a script's errors in its own. */
const TRY_AGAIN = /(^|-)(READONLY|MASTERDOWN|LOADING|BUSY) /;
/** ioredis sends these during its handshake, and loses them without an answer if that fails. */
const SENT_TOO_EARLY = /^(publish|pubsub|subscribe|unsubscribe)$/;

/** What `reconnectOnError` may return. */
const RECONNECT_AND_REJECT = 1;
const RECONNECT_AND_RESEND = 2;

/**
 * A connection that looks its address up again when Redis has gone silent or become a replica.
 * ioredis does so only when the socket closes, which neither of those brings about.
 */
export class SelfHealingRedis extends Redis {
  readonly #url: string;
  readonly #clock: Clock;
  readonly #duplicates = new Set<SelfHealingRedis>();
  readonly #afterHandshake: (() => void)[] = [];
  #stopHeartbeat: CancelTimer | undefined;
  #retryMs = RETRY_MS;

  /** With `maxRetriesPerRequest: null`, commands wait out every outage. Otherwise they are never sent twice. */
  constructor(url: string, options: RedisOptions, clock: Clock) {
    const reconnect = options.maxRetriesPerRequest === null ? RECONNECT_AND_RESEND : RECONNECT_AND_REJECT;
    super(url, {
      ...options,
      maxLoadingRetryTime: RETRY_MS,
      retryStrategy: () => this.#retryMs,
      reconnectOnError: ({ message }) => TRY_AGAIN.test(message) && reconnect,
    });
    this.#url = url;
    this.#clock = clock;
    // Whoever sends a command hears of a failure. Without a listener, ioredis would print each one too.
    this.on("error", () => {});
    this.on("connecting", () => {
      this.#retryMs = RETRY_MS;
    });
    this.on("connect", () => {
      // ioredis adds a listener for each refused command, which Node would report as a leak.
      this.stream.setMaxListeners(0);
      this.#startHeartbeat();
    });
    this.on("ready", () => this.#sendHeldCommands());
    this.on("close", () => this.#stopHeartbeat?.());
    this.on("end", () => this.#sendHeldCommands());
    this.once("ready", () => this.on("ready", () => this.#reconnectDuplicates()));
  }

  /** Colyseus's presence subscribes on a duplicate. */
  override duplicate(override?: Partial<RedisOptions>): Redis {
    const copy = new SelfHealingRedis(this.#url, { ...this.options, ...override }, this.#clock);
    this.#duplicates.add(copy);
    return copy.on("end", () => this.#duplicates.delete(copy));
  }

  /**
   * Ends it and its duplicates for good, even while Redis is away. Commands that still wait get no answer:
   * `disconnect` would reject them, and Colyseus catches few of its rejections.
   */
  abandon(): void {
    for (const copy of this.#duplicates) copy.abandon();
    if (this.status === "reconnecting") this.disconnect();
    else if (this.status !== "end") this.once("reconnecting", () => this.disconnect()).disconnect(true);
  }

  override sendCommand(...[command, pipeline]: Parameters<Redis["sendCommand"]>): unknown {
    if (command.name === "select") this.#hangUpIfRefused(command);
    if (this.status !== "connect" || !SENT_TOO_EARLY.test(command.name))
      return super.sendCommand(command, pipeline);
    this.#afterHandshake.push(() => this.sendCommand(command));
    return command.promise;
  }

  /** ioredis would carry on in database 0, which may be another world's. */
  #hangUpIfRefused(select: Command): void {
    const { stream } = this;
    select.promise.catch(({ message }: Error) => {
      const error = new Error(`database ${select.args[0]} cannot be selected: ${message}`);
      if (stream.destroyed) return;
      stream.destroy();
      this.emit("error", error);
    });
  }

  #sendHeldCommands(): void {
    for (const send of this.#afterHandshake.splice(0)) send();
  }

  /** A subscriber cannot ask whether its Redis is still the primary, so it goes wherever this one has gone. */
  #reconnectDuplicates(): void {
    for (const copy of this.#duplicates) {
      if (copy.status !== "ready" && copy.status !== "connect") continue;
      copy.#retryMs = 0;
      copy.disconnect(true);
    }
  }

  #startHeartbeat(): void {
    const { stream } = this;
    let [bytesRead, silentHeartbeats] = [0, 0];
    const beat = (): void => {
      const awaited = this.commandQueue.peekFront()?.command;
      const overdue = awaited && !Command.checkFlag("BLOCKING_COMMANDS", awaited.name);
      silentHeartbeats = overdue && stream.bytesRead === bytesRead ? silentHeartbeats + 1 : 0;
      bytesRead = stream.bytesRead;
      if (silentHeartbeats >= MAX_SILENT_HEARTBEATS) stream.destroy(new Error("Redis has gone silent"));
      else if (!awaited && this.status === "ready") this.#probe().catch(() => {});
    };
    this.#stopHeartbeat = repeat(this.#clock, HEARTBEAT_MS, beat, { background: true });
  }

  #probe(): Promise<unknown> {
    return this.mode === "subscriber" ? this.ping() : this.del(HEARTBEAT_KEY);
  }
}
