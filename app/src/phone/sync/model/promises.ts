// For tests: what the phone promises, whatever the network, the cloud, the disk and the clock do.
import assert from "node:assert/strict";
import type { CardView, Outcome, SealedCommand } from "../../../generated/types";
import type { Client } from "../../../review/client";
import type { Entry } from "../../../review/entry";
import type { ModelMac } from "./mac";

export const lastOn = ({ outbox }: Client, subject: string | null) =>
  outbox.entries.value.findLast(({ intent }) => intent.subject === subject);

export const lastSave = ({ outbox }: Client) =>
  outbox.entries.value.findLast(({ command }) => command.decision.kind === "save_app");

const summaryOf = (cards: Iterable<CardView>) =>
  Array.from(cards, ({ id, digest }) => id + digest)
    .sort()
    .join();

export class Promises {
  /** The commands that the user was told had been stored. */
  readonly stored = new Set<string>();
  /** The cards whose place may be other than the user's last word, through no fault of the phone. */
  readonly disturbed = new Set<string>();
  hasTampered = false;
  /** By command, the text first sent and the outcome first shown. */
  private readonly texts = new Map<string, string>();
  private readonly outcomes = new Map<string, Outcome>();
  /** Each state of the catalog since the last check, and the newest version shown of each card. */
  private readonly screens: { cards: CardView[]; isWhole: boolean }[] = [];
  private readonly newest = new Map<string, number>();

  constructor(private readonly mac: ModelMac) {}

  watch({ catalog }: Client): void {
    catalog.cards.subscribe((cards) =>
      this.screens.push({ cards: [...cards.values()], isWhole: catalog.isWhole.peek() }),
    );
  }

  checkSent({ id, body }: SealedCommand, stored: Entry | null): void {
    if (!this.texts.has(id)) this.texts.set(id, body);
    assert.equal(body, this.texts.get(id), "a command is sent byte for byte");
    assert.ok(
      stored?.body === body && !stored.outcome,
      "only what is stored and unanswered is sent",
    );
  }

  check(client: Client): void {
    for (const id of this.stored) assert.ok(client.outbox.find(id), "no command is lost");
    for (const entry of client.outbox.entries.value) this.checkCommand(client, entry);
    this.checkScreens();
    for (const row of client.rows.value) {
      const meant = this.lastWordOn(client, row.id);
      if (meant && row.card)
        assert.equal(row.status, meant, "a card is where the user last put it");
    }
  }

  checkReopened({ catalog, outbox, transport }: Client): void {
    if (!catalog.isWhole.value || transport.connection.value.problem) return;
    for (const [subject, { command, outcome, before }] of outbox.chainEnds.value) {
      const isAlone = !command.after && command.decision.kind !== "undo";
      const hasEffect = !before.includes(catalog.cards.value.get(subject)?.digest ?? "");
      assert.ok(!(isAlone && outcome && hasEffect), "what has taken effect is not pending offline");
    }
  }

  isInStep({ catalog, outbox, transport }: Client): boolean {
    return (
      summaryOf(catalog.cards.value.values()) === this.mac.summary() &&
      catalog.isWhole.value &&
      !transport.connection.value.problem &&
      outbox.entries.value.every(({ outcome, isOpen }) => outcome && !isOpen)
    );
  }

  checkInStep(client: Client): void {
    assert.ok(this.isInStep(client), "the phone comes into step, and every command is answered");
    const saved = lastSave(client)?.command.decision;
    const state = saved?.kind === "save_app" ? saved.state : null;
    assert.equal(this.mac.appState, state, "an app's last save stands");
  }

  private checkCommand(client: Client, entry: Entry): void {
    const { command, intent, outcome, needsAttention } = entry;
    const isSuccess = client.progressOfCommand(entry).tone === "good";
    assert.ok(!isSuccess || outcome?.result === "applied", "success needs a receipt");
    const isHeard = needsAttention || lastOn(client, intent.subject) !== entry;
    assert.ok(isHeard || outcome?.result !== "refused", "a refusal is shown");

    const first = this.outcomes.get(command.id);
    if (first) return assert.deepEqual(outcome, first, "an outcome never changes");
    if (!outcome) return;
    this.outcomes.set(command.id, outcome);
    const atMac = this.mac.journal.get(command.id);
    assert.deepEqual(
      [command, outcome],
      [atMac?.command, atMac?.outcome],
      "an outcome is the Mac's",
    );
  }

  private checkScreens(): void {
    for (const { cards, isWhole } of this.screens.splice(0)) {
      const wasPublished = this.mac.published.has(summaryOf(cards));
      assert.ok(wasPublished || !isWhole, "a whole screen is one that the Mac published");
      // What fails its check is shown with a warning, since it is better than nothing.
      if (!isWhole && this.hasTampered) continue;
      for (const { id, digest } of cards) {
        assert.ok(Number(digest) >= (this.newest.get(id) ?? 0), "no card goes back");
        this.newest.set(id, Number(digest));
      }
    }
  }

  /** Null if anything but the user may have decided where the card is. */
  private lastWordOn({ outbox }: Client, card: string) {
    if (this.hasTampered || this.disturbed.has(card)) return null;
    const entries = outbox.entries.value.filter(({ intent }) => intent.subject === card);
    const outcomes = entries.map(({ command }) => this.mac.journal.get(command.id)?.outcome.result);
    if (!outcomes.includes("refused")) return entries.at(-1)?.intent.leadsTo ?? null;
    // An undo overtakes the chain that it is in, so the Mac cannot vouch for what follows it.
    const hasUndo = entries.some(({ command }) => command.decision.kind === "undo");
    assert.ok(hasUndo, "a chain on a card that nothing else changed is not refused");
    return null;
  }
}
