// Makes docs/inspector.png from the colony, whose scripted game is the same each time.
import type { History, Row, Status } from "../src/protocol";
import { launch, setting, start } from "./harness";
import { shows } from "./visit";

const TICKS = 1000;
const CANDIDATES = 6;

const colony = await start("colony", "--headless", "--paused", "--creeps", "30000");
await colony.ask("step", { ticks: TICKS });
while ((await colony.ask<Status>("status")).tick < TICKS)
  await new Promise((resolve) => setTimeout(resolve, 250));

// Of the queens that are most hurt, the one with the most to tell.
const { rows } = await colony.ask<{ rows: Row[] }>("rows", {
  query: "Creep: brood",
  sort: "health",
  limit: CANDIDATES,
});
const stories = [];
for (const { entity } of rows) {
  const { changes } = await colony.ask<History>("history", { entity, field: "health" });
  stories.push({ entity, changes, authors: new Set(changes.map(({ by }) => by.name)).size });
}
const [story] = stories.sort(
  (a, b) => b.authors - a.authors || b.changes.length - a.changes.length,
);
const tick = story?.changes.filter(({ by }) => by.name === "suffer").at(-7)?.tick;
if (!story || tick === undefined) throw new Error("No queen has been hurt.");

const browser = await launch();
const page = await browser.newPage({ viewport: { width: 1400, height: 900 }, colorScheme: "dark" });
const route = new URLSearchParams({
  view: "map",
  query: "Creep",
  color: "health",
  hide: "Spark",
  entity: story.entity,
  field: "health",
  span: `${(story.changes[0]?.tick ?? tick) - 20}-${TICKS}`,
  tick: String(tick),
});
await page.goto(`${colony.address}#${route.toString()}`);
for (const part of [".ring", ".ramp", ".changes [aria-current]", ".detail .life", ".track path"])
  await page.locator(part).waitFor({ state: "attached", timeout: 120_000 });
await shows(page.getByRole("region", { name: "Holders" }), /Held by \d/);
await page.screenshot({ path: setting("CADRE_SCREENSHOT") });
await browser.close();
await colony.stop();
