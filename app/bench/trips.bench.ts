// What a user waits for, in round trips: the real app, daemon and hook, each behind a slow network.
// `scripts/bench trips` runs it with a release build and a project of its own, and holds it to the targets.
import type { Locator, Page } from "@playwright/test";
import { bash } from "../e2e/screens/asking";
import { button, card, row, settled, sheet } from "../e2e/screens/steps";
import { TASK, settingsIn, test as base } from "../e2e/screens/talking";
import { PHONE, expect } from "../e2e/support/fixtures";
import { Mac } from "../e2e/support/mac";
import { pair } from "../e2e/support/pairing";
import { FEED, reply, setHidden } from "../e2e/support/phone";
import type { Project } from "../e2e/support/stack";
import { HANDSHAKE_MS, Network, ROUND_TRIP_MS } from "./network";

const ROUNDS = 21;
const LOSSY_ROUNDS = 20;
const HOUR_MS = 3_601_000;
const PROMPT = "wants to run a command";

const test = base.extend<{ network: Network }>({
  network: async ({ stack }, use) => {
    const network = await Network.before((await projectOf(stack)).url);
    await use(network);
    network.stop();
  },
  mac: async ({ folder, host, network, stack }, use) => {
    const mac = new Mac(folder, settingsIn(folder));
    await mac.link({ ...(await projectOf(stack)), url: network.url }, host.url);
    await mac.start();
    await mac.run("agents", "share");
    await mac.addFeed(FEED, "Inbox");
    await use(mac);
    await mac.stop();
  },
});

async function projectOf(stack: () => Promise<{ project: Project }>): Promise<Project> {
  const given = process.env.ASSENT_BENCH_PROJECT;
  return given ? (JSON.parse(given) as Project) : (await stack()).project;
}

const print = (line: string) => process.stdout.write(`${line}\n`);
const now = () => performance.timeOrigin + performance.now();
const rest = (trips = 10) => new Promise((resolve) => setTimeout(resolve, trips * ROUND_TRIP_MS));
const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN;

/** Each figure is over a bare round trip through the same proxy, which its timers make a little longer. */
async function report(network: Network, figures: Record<string, number[]>): Promise<void> {
  const bare: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const started = now();
    await (await fetch(network.url, { method: "OPTIONS" })).arrayBuffer();
    bare.push(now() - started);
  }
  for (const [name, samples] of Object.entries(figures)) {
    print(`figure ${name} ${median(samples) / median(bare)}`);
  }
}

/** Starts watching. What it returns gives the time of the frame that first had the words. */
async function watchFor(page: Page, selector: string, words: string) {
  const watch = await page.evaluateHandle(
    ([where, pattern]) => ({
      seen: new Promise<number>((resolve) => {
        const has = (it: Element) => new RegExp(pattern).test(it.textContent ?? "");
        const observer = new MutationObserver(() => {
          if (![...document.querySelectorAll(where)].some(has)) return;
          observer.disconnect();
          requestAnimationFrame(() => resolve(performance.timeOrigin + performance.now()));
        });
        observer.observe(document, { childList: true, characterData: true, subtree: true });
      }),
    }),
    [selector, words] as const,
  );
  return () => watch.evaluate(({ seen }) => seen);
}

/** Returns when the click reached the page. */
async function tap(control: Locator): Promise<number> {
  await settled(control);
  const { x = 0, y = 0, width = 0, height = 0 } = (await control.boundingBox()) ?? {};
  const watch = await control.evaluateHandle((element) => ({
    at: new Promise<number>((resolve) => {
      const note = () => resolve(performance.timeOrigin + performance.now());
      element.addEventListener("click", note, { capture: true });
    }),
  }));
  await rest();
  // A bare touch and then a pause, so that Playwright's own checks take no processor from the app.
  await control.page().touchscreen.tap(x + width / 2, y + height / 2);
  await rest(5);
  return watch.evaluate(({ at }) => at);
}

/** The milliseconds until a prompt is on the phone, and from its Allow until the hook has ended. */
async function allow(phone: Page, ask: () => Promise<unknown>): Promise<[number, number]> {
  const listed = (await watchFor(phone, ".rows a", PROMPT))();
  // Playwright's own calls are over before the clock starts.
  await rest();
  const answered = ask().then((output) => ({ output, at: now() }));
  // The hook has just begun to run. Until here, Node was forking.
  const started = now();
  const shown = await listed;
  await row(phone, PROMPT).click();
  const tapped = await tap(button(card(phone), "Allow once"));
  const { output, at } = await answered;
  expect(JSON.stringify(output)).toContain('"allow"');
  await expect(row(phone, PROMPT)).toBeHidden({ timeout: 60_000 });
  return [shown - started, at - tapped];
}

test("prompts and taps", async ({ mac, network, phone, terminal }) => {
  const agent = await terminal(TASK);
  const rounds = async (count: number) => {
    const samples: [number, number][] = [];
    for (let round = 0; round < count; round++) {
      const command = `make target-${round}`;
      const ask = () => {
        // An agent logs a call before it asks, so the hook has lines to record too.
        agent.say(`Building target ${round}.`);
        agent.call("Bash", { command });
        return agent.hook(bash(command));
      };
      samples.push(await allow(phone, ask));
    }
    return samples;
  };
  const prompts = await rounds(ROUNDS);

  const receipts: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const title = `Card ${round}.`;
    await mac.upsert(FEED, [reply(`card-${round}`, title)]);
    await row(phone, title).click();
    await button(card(phone), "Send reply").click();
    await sheet(phone).getByRole("checkbox").check();
    const shown = await watchFor(phone, ".toast", `(Your Mac has it|Approved).*${title}`);
    const tapped = await tap(button(sheet(phone), "Approve"));
    receipts.push((await shown()) - tapped);
  }
  await report(network, {
    promptToPhoneTrips: prompts.map(([shown]) => shown),
    tapToAgentTrips: prompts.map(([, answered]) => answered),
    tapToReceiptTrips: receipts,
  });

  network.loss = 0.05;
  print(`figure worstLossySeconds ${Math.max(...(await rounds(LOSSY_ROUNDS)).flat()) / 1000}`);
});

test("coming back after an hour", async ({ mac, network, newPage }) => {
  network.preflightSeconds = 1;
  const phone = await newPage(PHONE);
  await pair(mac, phone);
  const samples: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    await rest();
    await setHidden(phone, true);
    await rest();
    network.forgetPhone();
    const title = `Card ${round}.`;
    await mac.upsert(FEED, [reply(`card-${round}`, title)]);
    await rest(20);
    const listed = await watchFor(phone, ".rows a", title);
    const returned = await phone.evaluate((ms) => {
      const before = Date.now;
      Date.now = () => before() + ms;
      Object.defineProperty(document, "hidden", { value: false, configurable: true });
      const at = performance.timeOrigin + performance.now();
      document.dispatchEvent(new Event("visibilitychange"));
      return at;
    }, HOUR_MS);
    samples.push((await listed()) - returned - HANDSHAKE_MS);
  }
  await report(network, { resumeToCardTrips: samples });
});
