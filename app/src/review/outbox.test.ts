// How commands are chained, kept and closed.
import "fake-indexeddb/auto";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import type { CardStatus, Command, Outcome } from "../generated/types";
import { Vault } from "../storage/vault";
import { Catalog } from "./catalog";
import { EFFECT_WAIT_MS } from "./entry";
import { type Intent, dismiss, republish, returnToReview, undo } from "./intent";
import { Outbox } from "./outbox";
import { FEED, cardWith } from "./samples";

const CARD = cardWith("Yes.");
const APPLIED: Outcome = { result: "applied", work: null };
const STALE: Outcome = { result: "refused", reason: "stale", message: "The card changed." };

let vault: Vault;
let catalog: Catalog;
let outbox: Outbox;

const pack = (command: Command) => Promise.resolve(JSON.stringify(command));
const add = (intent: Intent) => outbox.add(intent, pack);
const answer = (id: string, outcome: Outcome) => outbox.answer(new Map([[id, outcome]]));
const pendingOnCard = () => outbox.chainEnds.value.get(CARD.id)?.command.id;

function macShows(status: CardStatus, digest: string): Promise<void> {
  catalog.show([{ kind: "card", view: { ...CARD, status, digest } }], true);
  return outbox.reconcile();
}

beforeEach(async () => {
  vault = await Vault.open(() => {});
  catalog = new Catalog();
  outbox = new Outbox(vault, catalog);
  await macShows("to_review", CARD.digest);
});

afterEach(async () => {
  vault.close();
  await Vault.erase();
});

test("commands made at once keep their order and their text after a restart", async () => {
  await Promise.all([dismiss(FEED, CARD), republish(), returnToReview(FEED, CARD)].map(add));
  const reopened = new Outbox(vault, catalog);
  await reopened.load();
  expect(reopened.due()).toEqual(outbox.due());
  const kinds = reopened.due().map(({ command }) => command.decision.kind);
  expect(kinds).toEqual(["dismiss", "republish", "return"]);
});

test("a command follows only the one before it on the same subject", async () => {
  const first = await add(dismiss(FEED, CARD));
  await add(dismiss(FEED, { ...CARD, id: "another" }));
  await add(returnToReview(FEED, CARD));
  expect(outbox.due().map(({ command }) => command.after)).toEqual([null, null, first]);
});

test("an undo waits for nothing, and is sent before what it takes back", async () => {
  const intent = dismiss(FEED, CARD);
  const id = await add(undo(await add(intent), intent, "to_review"));
  expect(outbox.due()[0]?.command).toMatchObject({ id, after: null });
});

test("a command is pending until both its receipt and its effect have come, in either order", async () => {
  const first = await add(dismiss(FEED, CARD));
  await answer(first, APPLIED);
  await macShows("to_review", CARD.digest);
  expect(pendingOnCard()).toBe(first);
  await macShows("done", "dismissed");
  expect(pendingOnCard()).toBeUndefined();

  const second = await add(returnToReview(FEED, CARD));
  await macShows("to_review", "returned");
  expect(pendingOnCard()).toBe(second);
  await answer(second, APPLIED);
  await outbox.reconcile();
  expect(pendingOnCard()).toBeUndefined();
});

test("cards that may be older than a receipt close only the command whose effect they show", async () => {
  const ids = [await add(dismiss(FEED, CARD)), await add(republish())];
  await outbox.answer(new Map(ids.map((id) => [id, APPLIED])));
  const stillOpen = async () => {
    await outbox.reconcile({ isInStep: false });
    return ids.map((id) => outbox.find(id)?.isOpen);
  };
  vi.setSystemTime(Date.now() + 2 * EFFECT_WAIT_MS);
  expect(await stillOpen()).toEqual([true, true]);
  catalog.show([], true);
  expect(await stillOpen()).toEqual([false, true]);
  vi.useRealTimers();
});

test("the effect of an earlier command is not taken for that of the next", async () => {
  const [first, second] = [await add(dismiss(FEED, CARD)), await add(returnToReview(FEED, CARD))];
  await answer(first, APPLIED);
  await answer(second, APPLIED);
  await macShows("done", "dismissed");
  expect(pendingOnCard()).toBe(second);
  await macShows("to_review", "returned");
  expect(pendingOnCard()).toBeUndefined();
});

test("old finished commands are dropped, but never a refusal or one that is unsent", async () => {
  const refused = await add(dismiss(FEED, CARD));
  await answer(refused, STALE);
  const unsent = await add(republish());
  const ids = await Promise.all(Array.from({ length: 205 }, () => add(republish())));
  await outbox.answer(new Map(ids.map((id) => [id, APPLIED])));
  await outbox.reconcile();

  const kept = [...(await vault.all("outbox")).keys()];
  expect(kept.sort()).toEqual([refused, unsent, ...ids.slice(5)].sort());
});

test("a command that cannot be stored is not shown as made", async () => {
  vault.close();
  await expect(add(dismiss(FEED, CARD))).rejects.toThrow();
  expect(outbox.entries.value).toEqual([]);
});

test("a receipt that came ahead of the Mac's publish holds its card until there has been one", async () => {
  const id = await add(dismiss(FEED, CARD));
  await outbox.answer(new Map([[id, APPLIED]]), { isAhead: true });
  const afterTheWait = async () => {
    vi.setSystemTime(Date.now() + 2 * EFFECT_WAIT_MS);
    await outbox.reconcile();
    return pendingOnCard();
  };
  expect(await afterTheWait()).toBe(id);
  await outbox.notePublish();
  expect(await afterTheWait()).toBeUndefined();
  vi.useRealTimers();
});
