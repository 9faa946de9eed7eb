// Standing grants, full access and whereabouts: each changes what the hook does next.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { ALLOWED, bash, request, test } from "./screens/asking";
import { button, card, goTo, goToPastRequests, row, sheet, toast } from "./screens/steps";
import { expectAccessible } from "./support/accessibility";
import { expect } from "./support/fixtures";
import { expectInstalled } from "./support/phone";

const RUN = "wants to run a command";

async function expectAsked(phone: Page, title: string): Promise<void> {
  await goTo(phone, "Needs you");
  await expect(row(phone, title)).toBeVisible();
}

test("a grant given on a card answers the next such request until it is revoked", async ({
  phone,
  hook,
  project,
}) => {
  const first = hook("claude", bash("npm test"));
  await row(phone, RUN).click();
  await button(card(phone), "Always…").click();
  await expect(sheet(phone).locator(".code")).toHaveText(["npm test", project]);
  await sheet(phone)
    .getByRole("radio", { name: /^This project/ })
    .check();
  await expectAccessible(phone, "grant-offer");
  await button(sheet(phone), "Allow for this project").click();
  expect(await first).toEqual(ALLOWED);
  expect(await hook("claude", { ...bash("npm test"), session_id: "another" })).toEqual(ALLOWED);

  await goTo(phone, "Settings");
  await phone.getByRole("button", { name: "Standing grants" }).click();
  await expect(sheet(phone).getByRole("listitem")).toContainText(`npm testIn ${project}`);
  await expectAccessible(phone, "grant-list");
  await button(sheet(phone), "Revoke").click();
  await expect(sheet(phone)).toContainText("No standing grants");
  await button(sheet(phone), "Close").click();
  void hook("claude", bash("npm test"));
  await expectAsked(phone, RUN);
});

test("a command is granted by its first words, and the record says what that let through", async ({
  phone,
  desktop,
  hook,
}) => {
  const first = hook("claude", bash("cargo test -p shop && git status --short"));
  await row(phone, RUN).click();
  await button(card(phone), "Always…").click();
  const radio = (name: string) => sheet(phone).getByRole("radio", { name, exact: true });
  await expect(radio("Run this exact command")).toBeChecked();
  await radio("cargo test …").check();
  await expect(radio("Run this exact command")).not.toBeChecked();
  await expect(radio("git status --short …")).toBeChecked();
  await expect(sheet(phone)).toContainText("some options can run other programs");
  await expectAccessible(phone, "grant-leading");
  await sheet(phone)
    .getByRole("radio", { name: /^Everywhere/ })
    .scrollIntoViewIfNeeded();
  await sheet(phone)
    .getByRole("radio", { name: /^This project/ })
    .check();
  await button(sheet(phone), "Allow for this project").click();
  expect(await first).toEqual(ALLOWED);
  expect(await hook("claude", bash("cargo test -p basket"))).toEqual(ALLOWED);

  const other = hook("claude", bash("git status --ignored"));
  await row(phone, "git status --ignored").click();
  await button(card(phone), "Deny").click();
  await sheet(phone).getByRole("textbox", { name: "Reason" }).fill("Not the ignored files.");
  await button(sheet(phone), "Deny").click();
  await other;

  await goToPastRequests(phone);
  await expect(phone.getByText("the last 1,000 for up to 14 days")).toBeVisible();
  await expect(row(phone, "git status --ignored")).toContainText(/Denied.*Not the ignored files/);
  await expect(row(phone, "cargo test -p basket")).toContainText(
    /Allowed by a grant.*commands that start with cargo test \(this project\).*shop/,
  );
  await expectAccessible(phone, "record");
  await goTo(desktop, "Settings");
  await desktop.getByRole("button", { name: "Past requests" }).click();
  await row(desktop, "cargo test -p basket").click();
  await expect(card(desktop)).toContainText("Grant: commands that start with cargo test");
  await expect(card(desktop)).not.toContainText("Always");
  await expectAccessible(desktop, "record-desktop");

  await goTo(phone, "Settings");
  await phone.getByRole("button", { name: "Standing grants" }).click();
  await expect(sheet(phone)).toContainText("Run commands that start withcargo test");
});

test("a fetch is granted for its host, and a read elsewhere for its folder", async ({
  phone,
  hook,
  project,
}) => {
  const manuals = join(project, "../manuals");
  mkdirSync(manuals);
  const fetching = (page: string) =>
    request("WebFetch", { url: `https://docs.example.com/${page}` });
  const reading = (page: string) => request("Read", { file_path: join(manuals, page) });
  for (const [event, words] of [
    [fetching, "Fetch from exactly this hostdocs.example.com"],
    [reading, `Read files under this folder${manuals}`],
  ] as const) {
    const first = hook("claude", event("first-page"));
    await row(phone, "Claude wants").click();
    await button(card(phone), "Always…").click();
    await expect(sheet(phone)).toContainText(words);
    await button(sheet(phone), "Allow for this conversation").click();
    expect(await first).toEqual(ALLOWED);
    expect(await hook("claude", event("second-page"))).toEqual(ALLOWED);
  }
});

test("the phone chooses when it notifies, and whether agents ask to read", async ({
  phone,
  hook,
  project,
}) => {
  await goTo(phone, "Settings");
  await expect(button(phone, "Away")).toHaveAttribute("aria-pressed", "true");
  await button(phone, "Here").click();
  await expect(toast(phone)).toContainText("Switched to Here");
  void hook("claude", bash("make"));
  await expectAsked(phone, RUN);
  await goTo(phone, "Settings");

  const read = request("Read", { file_path: join(project, "notes.txt") });
  const reads = phone.getByRole("switch", { name: "Allow reads inside the project" });
  await reads.click();
  await expect(reads).toBeChecked();
  await expectAccessible(phone, "grant-settings");
  expect(await hook("claude", read)).toEqual(ALLOWED);
  await reads.click();
  await expect(reads).not.toBeChecked();

  await goTo(phone, "Needs you");
  await button(phone, "Here").click();
  await button(sheet(phone), "Away").click();
  await expect(sheet(phone)).toContainText(
    "notifies you of a prompt, even while the Mac is in use.",
  );
  await button(sheet(phone), "Close").click();
  void hook("claude", read);
  await expectAsked(phone, "wants to read a file");
});

test("full access is given only on the Mac, shows everywhere and can be ended from the phone", async ({
  phone,
  desktop,
  hook,
}) => {
  await goTo(phone, "Settings");
  await expect(phone.getByRole("button", { name: "Standing grants" })).toBeVisible();
  await expect(phone.getByRole("button", { name: "Full access" })).toBeHidden();

  await goTo(desktop, "Settings");
  await desktop.getByRole("button", { name: "Full access" }).click();
  await button(sheet(desktop), "1 hour").click();
  const give = button(sheet(desktop), "Give full access for 1 hour");
  await expect(give).toBeDisabled();
  await sheet(desktop).getByRole("checkbox").check();
  await expectAccessible(desktop, "full-access-sheet");
  await give.click();

  const notices = (page: Page) => page.getByRole("complementary", { name: "Notices" });
  for (const page of [desktop, phone]) {
    await goTo(page, "Needs you");
    await expect(notices(page)).toContainText(/Agents have full access\s*Until /);
  }
  await expectAccessible(phone, "full-access-banner");
  expect(await hook("codex", bash("make clean"))).toEqual(ALLOWED);

  await expectInstalled(phone);
  await phone.context().setOffline(true);
  await phone.reload();
  await button(notices(phone), "End now").click();
  await expect(button(notices(phone), "Waiting…")).toBeVisible();
  await phone.context().setOffline(false);
  await expect(notices(desktop)).toBeHidden();
  void hook("codex", bash("make clean"));
  await expectAsked(phone, RUN);
  await goToPastRequests(phone);
  await expect(row(phone, "make clean")).toContainText("Grant: full access");
});
