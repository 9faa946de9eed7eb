// One phone's screens with three computers whose feeds and cards have the same names and ids.
import type { Locator, Page } from "@playwright/test";
import { bash } from "./screens/asking";
import { reply } from "./screens/cards";
import { approve, button, card, command, goTo, row, sheet, toast } from "./screens/steps";
import { TASK, field, test } from "./screens/talking";
import { expectFinished } from "./support/accessibility";
import { copyCards } from "./support/computers";
import { PHONE, expect } from "./support/fixtures";
import type { Mac } from "./support/mac";
import { pairAll } from "./support/pairing";

const TITLE = "Renew the lease";

const chip = (within: Locator) => within.locator(".computer bdi").first();
const on = (rows: Locator, name: string) => rows.filter({ hasText: `On ${name}` });
const narrow = (page: Page, label: string) => page.getByLabel("Computer").selectOption({ label });

async function statuses(...macs: Mac[]): Promise<string[]> {
  type State = { cards: { id: string; status: string }[] };
  const states = await Promise.all(macs.map((mac) => mac.run<State>("state")));
  return states.map(({ cards }) => cards.find(({ id }) => id === "lease")?.status ?? "");
}

test("every list has all three, says which will act, and acts on that one alone", async ({
  mac: laptop,
  newMac,
  newPage,
  terminal,
}) => {
  const [desk, server] = [await newMac("supabase"), await newMac()];
  await desk.addFeed("home", "Home");
  await desk.upsert("home", [reply("lease", TITLE)]);
  await copyCards(desk, server);
  await laptop.addFeed("home", "Home");
  await laptop.upsert("home", [reply("lease", TITLE)]);
  const page = await newPage(PHONE);
  await pairAll(page, { Laptop: laptop, Desk: desk, Server: server });
  const asking = await terminal(TASK);
  void asking.hook(bash("make deploy"));

  await expect(page.locator(".rows .computer bdi")).toHaveText([
    "Laptop",
    "Desk",
    "Server",
    "Laptop",
  ]);
  await expect(page.getByRole("link", { name: "Needs you 4 waiting" })).toBeVisible();
  await expect(page.getByText("3 computers, all awake")).toBeVisible();
  await expectFinished(page, "merged-inbox");
  await row(page, "make deploy").click();
  await expect(chip(card(page))).toHaveText("Laptop");
  await expectFinished(page, "merged-prompt");
  await button(card(page), "Deny").click();
  await expect(chip(sheet(page))).toHaveText("Laptop");
  await button(sheet(page), "Deny").click();

  await on(row(page, TITLE), "Server").click();
  await expect(chip(card(page))).toHaveText("Server");
  await expectFinished(page, "merged-card");
  await button(card(page), "Send reply").click();
  await expect(chip(sheet(page))).toHaveText("Server");
  await expectFinished(page, "merged-approval");
  await approve(page);
  await expect(toast(page)).toContainText(`Server · ${TITLE}`);
  await expect
    .poll(() => statuses(laptop, desk, server))
    .toEqual(["to_review", "to_review", "queued"]);

  // An empty filter must not say that nothing needs the user.
  await narrow(page, "Server");
  await expect(page.getByText("2 are waiting on your other computers")).toBeVisible();
  await narrow(page, "All computers");

  await goTo(page, "Search");
  await page.getByRole("searchbox").fill("lease");
  await expect(row(page, TITLE)).toHaveCount(3);
  await expect(page.getByText("are not shared (Desk, Server)")).toBeVisible();
  await expectFinished(page, "merged-search");

  await goTo(page, "Agents");
  await expect(chip(row(page, TASK))).toHaveText("Laptop");
  await expectFinished(page, "merged-agents");
  await row(page, TASK).click();
  await expect(field(page)).toBeVisible();
  await expect(chip(card(page))).toHaveText("Laptop");
  await expectFinished(page, "merged-conversation");
  await button(card(page), "Back").click();

  // One press dismisses on two computers, and the one that is off holds up nothing.
  await laptop.stop();
  await goTo(page, "Needs you");
  await button(page, "Select cards").click();
  await button(page, "Select all").click();
  await button(page, "Dismiss").click();
  await expect.poll(() => statuses(laptop, desk)).toEqual(["to_review", "done"]);
  await expect(page.getByText("Asleep or out of reach: Laptop")).toBeVisible();
  await goTo(page, "Activity");
  await expect(command(page, "Dismissing 2 cards…")).toBeVisible();
  await expect(chip(command(page, "Send reply"))).toHaveText("Server");
  await expectFinished(page, "merged-activity");
  await narrow(page, "Desk");
  await expect(command(page, "Send reply")).toBeHidden();

  await goTo(page, "Feeds");
  // Activity has a chooser too, and stays until the browser has followed the link.
  await expect(page.getByRole("heading", { name: "Activity" })).toBeHidden();
  await narrow(page, "Server");
  await page.getByRole("button", { name: "Home" }).click();
  await expect(page.getByRole("link", { name: "Queued 1" })).toBeVisible();
  await expectFinished(page, "merged-feed");
});
