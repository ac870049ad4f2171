import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

/** A loopback port that leads to another, and can be moved as a DNS name or a floating address can. */
export class TcpProxy {
  readonly #server = createServer({ noDelay: true }, (socket) => this.#accept(socket));
  readonly #sockets = new Set<Socket>();
  #targetPort: number | undefined;

  static async start(targetPort: number): Promise<TcpProxy> {
    const proxy = new TcpProxy();
    proxy.moveTo(targetPort);
    await once(proxy.#server.listen(0, "127.0.0.1"), "listening");
    return proxy;
  }

  get port(): number {
    return (this.#server.address() as AddressInfo).port;
  }

  /** New connections go to this port. Those that are open stay as they are. */
  moveTo(targetPort: number): void {
    this.#targetPort = targetPort;
  }

  /** Open connections never carry a byte again, and nor do those made before the next `moveTo`. None is closed. */
  silence(): void {
    this.#targetPort = undefined;
    for (const socket of this.#sockets) socket.unpipe().resume();
  }

  /** Closes the open connections. */
  cut(): void {
    for (const socket of this.#sockets) socket.destroy();
  }

  async close(): Promise<void> {
    this.cut();
    await new Promise((resolve) => this.#server.close(resolve));
  }

  #accept(near: Socket): void {
    this.#track(near);
    if (this.#targetPort === undefined) return void near.resume();
    const far = connect({ host: "127.0.0.1", port: this.#targetPort, noDelay: true });
    this.#track(far);
    near.on("close", () => far.destroy()).pipe(far);
    far.on("error", () => near.destroy()).pipe(near);
  }

  #track(socket: Socket): void {
    this.#sockets.add(socket);
    socket.on("error", () => {}).on("close", () => this.#sockets.delete(socket));
  }
}
