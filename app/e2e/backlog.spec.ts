// A prompt does not wait for the cards that a phone has yet to download.
import type { Pulled } from "../src/generated/types";
import { ALLOWED, bash, test } from "./screens/asking";
import { notes } from "./screens/cards";
import { button, card, row } from "./screens/steps";
import { expectAccessible } from "./support/accessibility";
import { expect } from "./support/fixtures";

const RUN = "wants to run a command";

test("a prompt is shown and answered in the middle of a download that crawls", async ({
  mac,
  phone,
  hook,
}) => {
  await mac.addFeed("home", "Home");
  await mac.upsert("home", notes(1));
  await expect(phone.locator(".rows a")).toHaveCount(1);
  // While it is slow, each page has one item.
  let [isSlow, isHeld] = [true, true];
  await phone.route("**/assent_pull", async (route) => {
    await expect.poll(() => isHeld, { timeout: 60_000 }).toBe(false);
    const response = await route.fetch();
    const json = (await response.json()) as Pulled;
    if (isSlow && json.items.length > 1) {
      await new Promise((resolve) => setTimeout(resolve, 300));
      Object.assign(json, { items: json.items.slice(0, 1), more: true });
    }
    await route.fulfill({ response, json });
  });
  await mac.upsert("home", notes(400));
  await mac.run("status", "--sync");
  const allowing = hook("claude", bash("npm test"));
  await expect.poll(async () => JSON.stringify(await mac.run("requests"))).toContain("npm test");
  await mac.upsert("home", notes(700));
  await mac.run("status", "--sync");
  isHeld = false;

  await expect(row(phone, RUN)).toBeVisible();
  await expect(phone.locator(".rows a")).toHaveCount(2);
  await expectAccessible(phone, "prompt-amid-download");
  await row(phone, RUN).click();
  await button(card(phone), "Allow once").click();
  expect(await allowing).toEqual(ALLOWED);

  isSlow = false;
  await expect(phone.getByRole("link", { name: /Needs you/ }).first()).toContainText("700");
  await phone.unrouteAll({ behavior: "ignoreErrors" });
});
