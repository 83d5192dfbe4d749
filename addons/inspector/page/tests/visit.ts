// A test's program and page. Checks wait for a state, never for a time.
import assert from "node:assert/strict";
import { test } from "node:test";
import type { Locator, Page } from "playwright-core";
import type { Row } from "../src/protocol";
import { launch, type Program, start } from "./harness";

/** Only a failure waits this long. */
const PATIENCE_MS = Number(process.env.CADRE_PATIENCE_MS ?? 60_000);

/** Tests take turns in one tab, since a new one costs more than most of them do. */
let tab: Promise<Page> | undefined;
let faults: string[] = [];
let address = "";
let remaining = 0;

export class Visit {
  constructor(
    readonly page: Page,
    readonly program: Program,
  ) {}

  async open(route: Record<string, string>): Promise<void> {
    await this.page.goto(`${this.program.address}#${new URLSearchParams(route).toString()}`);
    await this.page.getByRole("navigation", { name: "Views" }).waitFor();
  }

  /** The identity of a query's entity, by position. */
  async entity(query: string, offset = 0): Promise<string> {
    const { rows } = await this.program.ask<{ rows: Row[] }>("rows", { query, offset, limit: 1 });
    assert.ok(rows[0]);
    return rows[0].entity;
  }

  button = (name: string): Locator => this.page.getByRole("button", { name, exact: true });
  link = (name: string): Locator => this.page.getByRole("link", { name, exact: true });
  region = (name: string): Locator => this.page.getByRole("region", { name, exact: true });
  field = (field: string): Locator => this.page.locator(`[data-field="${field}"] .value`);
  row = (index: number): Locator => this.page.locator(`[role=row][aria-rowindex="${index + 2}"]`);

  get heading(): Locator {
    return this.page.getByRole("complementary", { name: "Entity" }).locator("h2");
  }

  get tick(): Locator {
    return this.page.getByTestId("tick");
  }

  async press(...keys: string[]): Promise<void> {
    for (const key of keys) await this.page.keyboard.press(key);
  }
}

/** Waits until an element's whole text is this, or matches. */
export async function shows(element: Locator, text: string | RegExp): Promise<void> {
  const hasText = typeof text === "string" ? RegExp(`^${text.replace(/[^\w\s]/g, "\\$&")}$`) : text;
  try {
    await element.filter({ hasText }).first().waitFor();
  } catch (cause) {
    const found = JSON.stringify(await element.allTextContents());
    throw new Error(`Expected ${String(text)}, but found ${found}`, { cause });
  }
}

/** A test on a program of its own. Any error in the page, or request elsewhere, fails it. */
export function visit(
  name: string,
  command: [program: string, ...args: string[]],
  body: (visit: Visit) => Promise<void>,
): void {
  if (!name.includes(process.env.CADRE_ONLY ?? "")) return;
  remaining++;
  test(name, () =>
    run(command, body).finally(async () => {
      // Node 18 has no hook for the end of all tests.
      if (--remaining === 0) await (await tab)?.context().browser()?.close();
    }),
  );
}

async function openTab(): Promise<Page> {
  const page = await (await launch()).newPage();
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("pageerror", (error) => faults.push(error.stack ?? error.message));
  page.on("console", (message) => {
    // A program that has ended, or is slow to poll, is no fault of the page's.
    if (message.type() === "error" && !/net::ERR_|status of 503/.test(message.text()))
      faults.push(message.text());
  });
  page.on("request", (request) => {
    if (!request.url().startsWith(address)) faults.push(`requested ${request.url()}`);
  });
  return page;
}

async function run(command: [string, ...string[]], body: (visit: Visit) => Promise<void>) {
  const page = await (tab ??= openTab());
  const program = await start(...command);
  address = program.address;
  faults = [];
  try {
    await body(new Visit(page, program));
  } finally {
    await page.goto("about:blank");
    await page.unrouteAll({ behavior: "ignoreErrors" });
    await program.stop();
    assert.deepEqual(faults, []);
  }
}
