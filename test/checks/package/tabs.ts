import { setTimeout as sleep } from "node:timers/promises";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { holdsWithin } from "../../../loadtest/bots/holds-within.js";
import { CHROMIUM_FLAGS, findChromium, NO_CHROMIUM, SERVER_DOWN } from "../../support/chromium.js";

const PATIENCE_MS = 90_000;
const RETRY_MS = 200;
/** Drawn in software at full rate, two pages would leave a small machine nothing for the server. */
const FRAME_MS = 100;

/** Pages in one Chromium, each with storage of its own. */
export class Tabs {
  /** What the pages have thrown, or logged as an error. */
  errors: string[] = [];
  readonly #browser: Browser;

  private constructor(browser: Browser) {
    this.#browser = browser;
  }

  /** Throws afterwards if `errors` has any left. */
  static async use(play: (tabs: Tabs) => Promise<void>): Promise<void> {
    const executablePath = findChromium();
    if (!executablePath) throw new Error(NO_CHROMIUM);
    const args = [...CHROMIUM_FLAGS, "--enable-unsafe-swiftshader"];
    const tabs = new Tabs(await chromium.launch({ executablePath, args }));
    try {
      await play(tabs).catch((error) => tabs.errors.unshift(error.message));
      if (tabs.errors.length > 0) throw new Error(tabs.errors.join("; "));
    } finally {
      await tabs.#browser.close();
    }
  }

  /** Call after a restart of the server. */
  forgiveOutage(): void {
    this.errors = this.errors.filter((error) => !SERVER_DOWN.test(error));
  }

  async open(url: string, device?: BrowserContextOptions): Promise<Page> {
    const page = await this.#browser.newPage({ viewport: { width: 640, height: 440 }, ...device });
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("pageerror", (error) => this.errors.push(`the page threw ${error.stack}`));
    page.on("console", (message) => {
      if (message.type() === "error") this.errors.push(`the page logged ${message.text()}`);
    });
    await page.addInitScript((frameMs) => {
      const request = requestAnimationFrame;
      window.requestAnimationFrame = (draw) => window.setTimeout(() => request(draw), frameMs);
      window.cancelAnimationFrame = (id) => clearTimeout(id);
    }, FRAME_MS);
    await page.goto(url);
    return page;
  }
}

/** Waits for something, and does `attempt` again and again meanwhile, as a player would whose click was lost. */
export async function until(
  what: string,
  holds: () => Promise<unknown>,
  attempt?: () => Promise<unknown>,
): Promise<void> {
  const held = await holdsWithin(PATIENCE_MS, async () => {
    if (await holds()) return true;
    await attempt?.();
    await sleep(RETRY_MS);
    return false;
  });
  if (!held) throw new Error(`waited in vain until ${what}`);
}
