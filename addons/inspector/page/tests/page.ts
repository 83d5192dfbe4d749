// The page's main paths, on the world of tests/inspector/harbour.h.
// CADRE_ONLY=TEXT in the environment runs only those whose names contain it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import type { Link, Schedule, Status } from "../src/protocol";
import { setting } from "./harness";
import { shows, visit } from "./visit";

const MARKUP = `<img src=x onerror="document.title='broken'"> & <b>bold</b>`;

const harbour = (...args: string[]): [string, ...string[]] => [
  "inspected_world",
  "--paused",
  ...args,
];

/** `cadre view` on a file of the harbour after 40 ticks. */
function viewing(option: string, file: string): [string, ...string[]] {
  execFileSync(join(setting("CADRE_PROGRAMS"), "inspected_world"), ["--ticks", "40", option, file]);
  return ["cadre", "view", file];
}

visit("the table queries, sorts and selects, and the URL follows", harbour(), async (v) => {
  const { page } = v;
  await v.open({});
  await shows(page.getByRole("row"), /^Ship.*leaking.*12.*iB$/);
  await v.link("Ship").click();
  await shows(page.getByTestId("total"), "12 entities");
  await shows(v.row(0), /18446744073709551615"Argo"/);

  await v.button("health").click();
  await shows(v.row(0), /Beagle/);
  await v.button("health").click();
  await shows(v.row(11), /Beagle/);

  const query = page.getByRole("textbox", { name: "Query" });
  await query.fill("Ship: leeking");
  await v.press("Enter");
  await shows(page.getByRole("alert"), /did you mean 'leaking'/);
  await query.fill("Ship: leaking");
  await v.press("Enter");
  await shows(page.getByTestId("total"), "2 entities");

  await v.row(1).getByRole("rowheader").click();
  await shows(v.heading, "Ship 2 Beagle");
  await shows(v.field("id"), "18446744073709551614");
  await v.field("captain").getByRole("link").click();
  await shows(v.heading, "Sailor 2 Captain");
  await shows(v.region("Holders").getByRole("link"), "Ship 2 Beagle");

  await page.goBack();
  await shows(v.heading, "Ship 2 Beagle");
  await page.reload();
  await shows(v.heading, "Ship 2 Beagle");
  assert.equal(await query.inputValue(), "Ship: leaking");
  await page.goForward();
  await shows(v.heading, "Sailor 2 Captain");

  assert.equal(await page.getByRole("button", { name: /^(Edit|Delete|New) / }).count(), 0);
});

visit("a million rows scroll and sort", harbour("--million", "--no-history"), async (v) => {
  const { page } = v;
  const grid = page.getByRole("grid");
  await v.open({ view: "entities", query: "Drop" });
  await shows(page.getByTestId("total"), "1,000,000 entities");
  await grid.press("End");
  await shows(v.row(999_999).getByRole("rowheader"), "Drop 1000000");
  await page.waitForFunction(() => {
    const bottom = (selector: string) =>
      document.querySelector(selector)?.getBoundingClientRect().bottom ?? NaN;
    return Math.abs(bottom("#row-999999") - bottom(".grid")) < 20;
  });
  await v.press("ArrowUp", "Enter");
  await shows(v.heading, "Drop 999999");

  await grid.evaluate((element) => element.scrollTo(0, element.scrollHeight / 2));
  await shows(page.getByRole("rowheader"), /^Drop 500\d\d\d$/);
  assert.ok((await page.getByRole("row").count()) < 80);

  // The heats are distinct residues of 1,000,003.
  await v.button("heat").click();
  await shows(v.row(0).getByRole("gridcell").nth(2), "1");
});

visit("markup stays text, and numbers stay exact", harbour("--ticks", "10"), async (v) => {
  const { page } = v;
  const noMarkup = async () =>
    assert.equal(await page.locator("#app :is(img, b, i, u, script)").count(), 0);
  await v.open({ view: "entities", query: "Port", entity: await v.entity("Port", 1) });
  await shows(v.field("name"), JSON.stringify(MARKUP));
  await shows(v.field("tide"), "NaN");
  await shows(v.region("Components"), /<u>tea<\/u>/);
  await shows(v.row(2), /Not \uFFFD UTF-8.*-Infinity/);
  await noMarkup();

  await v.link("Hierarchy").click();
  await shows(page.locator(".node"), /<img src=x/);
  await noMarkup();

  await v.link("Schedule").click();
  await v.link("<i>books</i>").first().waitFor();
  await noMarkup();

  await v.link("Globals").click();
  await shows(v.field("forecast"), `"fair <script>alert(1)</script>"`);
  await shows(v.field("coins"), "9007199254740993");
  await noMarkup();
  assert.equal(await page.title(), "Globals · cadre");
});

visit("the map colours, pans, zooms and selects", harbour("--no-history"), async (v) => {
  const { page } = v;
  const map = page.getByRole("application");
  const legend = page.getByRole("group", { name: "Legend" });
  // Calypso is at (16, 74), and Discovery at (24, 21). A unit is 4 pixels.
  await v.open({ view: "map", query: "Ship", camera: "16_74_4", hide: "Port,Crate,Drop" });
  await page.getByLabel("Colour").selectOption("mood");
  await shows(legend, /12 entities.*CALM.*HURRIED.*LOST/);
  await page.waitForFunction(() => {
    const canvas = document.querySelector("canvas");
    const pixel = canvas?.getContext("2d")?.getImageData(canvas.width / 2, canvas.height / 2, 1, 1);
    const hex = [...(pixel?.data ?? [])].map((n) => n.toString(16).padStart(2, "0")).join("");
    return (
      `#${hex}` === `${getComputedStyle(document.body).getPropertyValue("--series-2").trim()}ff`
    );
  });
  await map.click();
  await shows(v.heading, "Ship 3 Calypso");

  await map.hover({ position: { x: 200, y: 100 } });
  await page.mouse.down();
  await map.hover({ position: { x: 200 - 8 * 4, y: 100 + 53 * 4 } });
  await page.mouse.up();
  await page.waitForURL(/camera=24_21_4&/);
  await map.press("+");
  await page.waitForURL(/camera=24_21_6&/);
  await page.reload();
  await legend.waitFor();
  await map.press("Enter");
  await shows(v.heading, "Ship 4 Discovery");
});

visit("a field's history says who changed it", harbour("--changes", "--ticks", "40"), async (v) => {
  const { page } = v;
  const changes = v.region("History").locator("tbody tr");
  const entity = await v.entity("Ship");
  await v.program.ask("set", { entity, field: "health", text: "500" });
  await v.open({ view: "entities", query: "Ship", entity });
  await v.button("Step").click();
  await shows(v.tick, "41");
  await v.link("health").click();
  await shows(changes.nth(0), "41996→500the host");
  await shows(changes.nth(1), "40997→996leak");

  await changes.nth(3).getByRole("cell").first().click();
  await shows(v.tick, "20");
  await shows(v.field("health"), "998");
  assert.equal(await v.button("Edit health").count(), 0);
  await v.press("h", "ArrowDown");
  await shows(v.tick, "10");
  await shows(v.field("health"), "999");
  await page.locator(".plot .u-over").click();
  await shows(v.tick, /^2[01]$/);

  await page.locator(".plot .u-over").hover({ position: { x: 1, y: 20 } });
  await page.mouse.down();
  await page.locator(".plot .u-over").hover({ position: { x: 200, y: 20 } });
  await page.mouse.up();
  await shows(v.region("History").locator(".badge"), "1 change");
  await page.getByRole("button", { name: /^Ticks 0–/ }).click();
  await shows(v.region("History").locator(".badge"), "5 changes");

  // Beagle sinks in tick 30.
  await shows(v.row(1), /Beagle/);
  await v.row(1).getByRole("rowheader").click();
  await shows(v.heading, "Ship 2 Beagle");
  await shows(v.region("Life"), /Deleted in tick 30 by sink/);
  await v.button("Present").click();
  await shows(page.getByRole("complementary"), /does not exist at this tick/);

  await v.open({ entity: await v.entity("Ship"), field: "health", tick: "99" });
  await shows(page.getByRole("alert"), /^Tick 99 is not in the history. The nearest is tick 41/);
  assert.ok(await v.button("Resume from here").isDisabled());

  await v.open({ entity: await v.entity("Drop", 300) });
  await shows(v.region("Life"), /Created in tick 25 by rain/);
  await v.link("tick 25").click();
  await shows(v.tick, "25");
});

visit(
  "time scrubs, resumes and stops at a watch",
  harbour("--changes", "--ticks", "40"),
  async (v) => {
    const { page } = v;
    await v.open({ view: "globals", entity: await v.entity("Ship"), field: "health" });
    await page.getByRole("slider").fill("12");
    await shows(v.field("hour"), "12");
    await v.button("Step back").click();
    await shows(v.field("hour"), "11");

    await v.button("Resume from here").click();
    await v.button("Resume").click();
    await page.waitForURL((url) => !url.hash.includes("tick"));
    await shows(v.tick, "11");
    assert.equal((await v.program.ask<Status>("status")).history?.last, 11);

    await v.button("Watch").click();
    await page.getByRole("list", { name: "Watches" }).waitFor();
    await v.button("Run").click();
    await shows(page.getByRole("alert"), /In tick 20, leak changed health .* from 999 to 998/);
    await shows(v.tick, "20");

    await v.link("Events").click();
    await shows(v.region("Steps").getByRole("row"), /^leak2/);
    await shows(v.region("Emitted"), /Hail 2 leak.*Ship 1 Argo, hour: 20/);
    await shows(v.region("Queues"), /Hail 2/);

    await page.getByRole("button", { name: /^Stop watching/ }).click();
    await page.getByRole("list", { name: "Watches" }).waitFor({ state: "detached" });
    await v.button("Run").click();
    await shows(v.tick, /^([4-9]\d|\d\d\d|\d+,\d+)$/);
    await v.button("Pause").click();
    await shows(page.getByRole("status"), "paused");
  },
);

visit("a long history is listed in parts", harbour("--ticks", "260"), async (v) => {
  const current = v.region("History").locator("[aria-current]");
  await v.open({ view: "globals", global: "Weather", field: "hour" });
  await shows(v.region("History").locator(".badge"), "260 changes");
  await v.button("Earlier changes").click();
  await shows(current, "6059→60pass_time");
  await v.button("Later changes").click();
  await shows(current, "7170→71pass_time");
  await shows(v.field("hour"), "71");
});

visit("the tree turns to the selected entity", harbour("--changes", "--no-history"), async (v) => {
  // A page has 100 nodes. The last root gets a child on its second page.
  const crate = (values: object) => v.program.ask<Link>("create", { archetype: "Crate", values });
  const many = async (values: object) => {
    for (let i = 0; i < 10; i++) await Promise.all(Array.from({ length: 10 }, () => crate(values)));
    return crate(values);
  };
  const root = await many({});
  const { entity, slot } = await many({ parent: `Crate ${root.slot}` });
  await v.open({ view: "hierarchy", entity });
  await shows(v.page.getByRole("treeitem", { selected: true }), `Crate ${slot}`);
  await shows(v.page.locator(".pager"), "101–101 of 101");
  await shows(v.page.locator(".pager"), "101–104 of 104");
});

visit(
  "the schedule gives reasons, times and switches",
  harbour("--changes", "--ticks", "3"),
  async (v) => {
    const { page } = v;
    await v.open({ view: "schedule" });
    await shows(page.locator(".diagram text"), "Ship.health");
    await shows(page.locator(".system"), /^sail[\d.]+ [nµm]?s$/);
    await v.link("sink").first().click();
    const runs = page.getByRole("listitem").filter({ hasText: "Timed runs" });
    await v.press(".", ".");
    await shows(runs, "Timed runs2");
    await v.press(",");
    await shows(runs, "Timed runs1");
    await shows(v.region("Waits for"), /leak Ship\.health/);

    await page.getByRole("switch", { name: "Enable rain" }).click();
    await page.getByRole("switch", { name: "Enable rain", checked: false }).waitFor();
    const { systems } = await v.program.ask<Schedule>("schedule");
    assert.deepEqual(
      systems.filter(({ enabled }) => !enabled).map(({ name }) => name),
      ["rain"],
    );
  },
);

visit("values are edited, and entities created and deleted", harbour("--changes"), async (v) => {
  const { page } = v;
  const enter = async (button: string, text: string) => {
    await v.button(button).click();
    await page.getByRole("textbox", { name: button.replace(/^\w+/, "New value of") }).fill(text);
    await v.press("Enter");
  };
  await v.open({ view: "entities", query: "Crate", entity: await v.entity("Crate") });
  await enter("Edit weight", "256");
  await shows(page.getByRole("alert"), /256.*fit|fit.*256/);
  await v.press("Escape");
  await shows(v.field("weight"), "1");
  await enter("Edit position.x", "2.5");
  await shows(v.field("position.x"), "2.5");
  await enter("Add debt", "-9223372036854775807");
  await shows(v.field("debt"), "-9223372036854775807");
  await v.button("Remove debt").click();
  await shows(v.field("debt"), "absent");

  await v.button("New entity").click();
  await page.getByRole("textbox", { name: "weight" }).fill("heavy");
  await v.button("Create").click();
  await page.getByRole("dialog").getByRole("alert").waitFor();
  await page.getByRole("textbox", { name: "weight" }).fill("77");
  await v.button("Create").click();
  await shows(v.field("weight"), "77");
  await shows(page.getByTestId("total"), "19 entities");
  await v.button("Delete entity").click();
  await shows(page.getByRole("complementary"), /deleting/);
  await v.button("Step").click();
  await shows(page.getByTestId("total"), "18 entities");

  await v.button("New entity").click();
  await v.button("Spawn heavy crate").click();
  await shows(v.field("weight"), "99");

  await v.open({ entity: await v.entity("Port") });
  await enter("Add stock", "9 = 12");
  await shows(v.field("stock[9]"), "12");
});

visit("the keyboard alone is enough", harbour("--changes", "--ticks", "10"), async (v) => {
  const { page } = v;
  const focused = page.locator(":focus");
  await v.open({});
  await v.press("?");
  await shows(page.getByRole("dialog"), /Pause or run.*preact.*MIT/s);
  await v.press("Escape", "/");
  await page.getByRole("textbox", { name: "Query" }).and(focused).waitFor();
  await v.press("ControlOrMeta+a");
  await page.keyboard.type("Sailor\n");
  await shows(v.row(2), /Sailor 3/);
  await v.press("Tab", "ArrowDown", "ArrowDown", "Enter");
  await shows(v.heading, "Sailor 3 Captain");

  await v.press("e", "Tab", "Tab", "Tab", "Enter");
  await page.getByRole("textbox", { name: "New value of skill" }).and(focused).waitFor();
  await page.keyboard.type("41\n");
  await shows(v.field("skill"), "41");
  await v.button("Edit skill").and(focused).waitFor();
  await v.press(".");
  await shows(v.tick, "11");
  await v.press(",");
  await shows(v.field("skill"), "2");
  await v.press("l");
  await shows(v.field("skill"), "41");

  await v.press("Escape", "4");
  await page.getByRole("treeitem", { name: "Port 1 Aden" }).press("ArrowRight");
  await page.getByRole("treeitem", { name: "Ship 4 Discovery" }).waitFor();
  await v.press("ArrowRight", "ArrowDown", "Enter");
  await shows(v.heading, "Ship 4 Discovery");
  await v.press("ArrowLeft", "ArrowLeft");
  await page.getByRole("treeitem", { name: "Port 1 Aden", expanded: false }).waitFor();

  await v.press("t");
  await page.locator("html[data-theme=dark]").waitFor();
});

visit("requests do not pile up, and the end is told", ["inspected_world"], async (v) => {
  const { page } = v;
  await v.open({ view: "entities", query: "Drop" });
  await shows(v.row(0), /Drop 1/);

  // While no rows come, the table is moved about and the program ticks on.
  let held = 0;
  await new Promise<void>((resolve, reject) => {
    page
      .route("**/api", async (route) => {
        if (!route.request().postData()?.includes('"rows"')) return route.continue();
        held++;
        resolve();
        return undefined;
      })
      .catch(reject);
  });
  await page.getByRole("grid").press("End");
  await v.press("Home", "PageDown", "PageDown", "PageDown");
  for (let i = 0; i < 3; i++)
    await v.tick.filter({ hasNotText: await v.tick.innerText() }).waitFor();
  assert.equal(held, 1);

  await v.program.stop();
  await shows(page.getByRole("alert"), /The program has gone/);
  await shows(page.getByTestId("total"), /^\d{3} entities$/);
  assert.ok(await v.button("Pause").isDisabled());
});

visit("a stalled program and a stopped recording are told", harbour("--ticks", "9"), async (v) => {
  const { page } = v;
  const status = await v.program.ask<Status>("status");
  const history = { ...status.history, last: 5, error: "the recording has stopped: no memory" };
  let stalled = false;
  await page.route("**/api", (route) => {
    if (!route.request().postData()?.includes('"status"')) return route.continue();
    return route.fulfill(stalled ? { status: 503 } : { json: { ...status, history } });
  });
  await v.open({ view: "globals" });
  await shows(page.getByRole("alert"), /^The history ends at tick 5: .* no memory/);
  await v.button("Step back").click();
  await shows(v.field("hour"), "5");
  await v.button("Step").click();
  await shows(v.field("hour"), "9");

  const banner = page.getByRole("alert").filter({ hasText: "The program is not answering" });
  stalled = true;
  await banner.waitFor();
  stalled = false;
  await banner.waitFor({ state: "detached" });
});

visit("cadre view shows a save", viewing("--save", "harbour.cadre"), async (v) => {
  const { page } = v;
  await v.open({ view: "entities", query: "Ship" });
  await shows(page.getByRole("banner").first(), /harbour\.cadre.*save/);
  await shows(page.getByTestId("total"), "11 entities");
  await v.row(0).getByRole("rowheader").click();
  await shows(v.field("health"), "996");
  await v.link("health").click();
  await shows(v.region("History"), /A save holds one moment/);
  assert.equal(await page.getByRole("slider").count(), 0);
});

visit("cadre view shows a recording", viewing("--record", "harbour.recording"), async (v) => {
  const { page } = v;
  await v.open({ view: "schedule", entity: await v.entity("Ship"), field: "health" });
  await shows(page.locator(".diagram text"), "Ship.health");
  await shows(v.tick, "40");
  await v.region("History").getByRole("cell", { name: "30", exact: true }).click();
  await shows(v.field("health"), "997");
  assert.equal(await v.button("Resume from here").count(), 0);
  await v.button("Run").click();
  await shows(v.field("health"), "996");
});
