// For tests: one phone, its cloud and its Mac, and the steps that they take.
import assert from "node:assert/strict";
import { vi } from "vitest";
import type { Submit } from "../../../generated/types";
import type { Client } from "../../../review/client";
import { bare, dismiss, instruct, returnToReview } from "../../../review/intent";
import { FEED } from "../../../review/samples";
import { CloudError } from "../cloud";
import { ModelCloud } from "./cloud";
import type { Keys } from "./keys";
import { CARDS, ModelMac } from "./mac";
import { type Mishap, ModelPhone, type Wait } from "./phone";
import { Promises, lastOn, lastSave } from "./promises";

/** Far more than any run has needed. */
const RECOVERY_ROUNDS = 30;
const REPUBLISH_MINUTES = 10;

export type Step =
  | { kind: "decide"; card: string; choice: "dismiss" | "instruct" | "undo" }
  | { kind: "save" }
  /** The phone's next calls get through. */
  | { kind: "calls"; count: number }
  | {
      kind: "network";
      fault: "request_lost" | "reply_lost" | "repeated" | "late" | "slow" | "full";
    }
  | { kind: "arrive"; which: number }
  | { kind: "sync"; commands: number; items: number }
  | { kind: "rewrite"; card: string; status: "to_review" | "done" | "deleted" }
  | { kind: "epoch" }
  | { kind: "rewind"; publishes: number }
  | { kind: "tamper"; how: "old_item" | "no_item" | "command" | "no_command" | "receipts" }
  | { kind: "restart" }
  | { kind: "disk"; mishap: Mishap; writes: number }
  | { kind: "clock"; minutes: number };

export class World {
  private readonly cloud = new ModelCloud();
  private readonly mac: ModelMac;
  private readonly phone: ModelPhone;
  /** Requests that are still on their way, though the phone has stopped waiting for them. */
  private readonly strays: Submit[] = [];
  /** Replies that the cloud has given and the phone has yet to get. */
  private readonly replies = new WeakMap<Wait, unknown>();
  private readonly promises: Promises;
  private saves = 0;

  constructor(keys: Keys) {
    this.mac = new ModelMac(keys, this.cloud);
    this.phone = new ModelPhone(keys, { identity: keys.identity, grant: this.mac.grant });
    this.promises = new Promises(this.mac);
  }

  async run(steps: Step[]): Promise<void> {
    await this.mac.sync();
    await this.take({ kind: "calls", count: 2 });
    for (const step of steps) await this.take(step);
    await this.recover();
  }

  private async take(step: Step): Promise<void> {
    await this.act(step, await this.client());
    this.promises.check(await this.client());
  }

  /** Opens the app again if it has died. */
  private async client(): Promise<Client> {
    if (this.phone.client) return this.phone.client;
    await this.phone.open((client) => this.promises.watch(client));
    if (this.phone.client) this.promises.checkReopened(this.phone.client);
    return this.client();
  }

  private async act(step: Step, client: Client): Promise<void> {
    const { cloud, mac, phone } = this;
    switch (step.kind) {
      case "decide":
        return this.decide(client, step);
      case "save":
        return this.save(client);
      case "calls":
        for (let left = step.count; left > 0; left--) await this.call(null);
        return;
      case "network":
        return this.call(step.fault);
      case "arrive":
        return this.strays
          .splice(step.which % this.strays.length, 1)
          .forEach((it) => cloud.submit(it));
      case "sync":
        return mac.sync(step.commands, step.items);
      case "rewrite":
        this.promises.disturbed.add(step.card);
        return mac.rewrite(step.card, step.status);
      case "epoch":
        return mac.startEpoch();
      case "rewind":
        return cloud.rewind(step.publishes);
      case "tamper":
        return this.tamper(step.how);
      case "restart":
        return phone.kill();
      case "disk":
        phone.mishap = { kind: step.mishap, writes: step.writes };
        return;
      case "clock":
        // An effect is awaited only for so long.
        for (const card of CARDS) this.promises.disturbed.add(card);
        vi.setSystemTime(Date.now() + step.minutes * 60_000);
    }
  }

  /** The user does what the screen offers. */
  private async decide(client: Client, { card, choice }: Step & { kind: "decide" }) {
    const row = client.rows.value.find(({ id }) => id === card);
    if (!row?.card) return;
    const last = lastOn(client, card);
    if (choice === "undo" && last && client.canUndo(last))
      return this.send(() => client.undo(last));
    const inReview =
      choice === "instruct" ? instruct(FEED, row.card, "Go.") : dismiss(FEED, row.card);
    const intent = row.status === "to_review" ? inReview : returnToReview(FEED, row.card);
    return this.send(() => client.send(intent));
  }

  private save(client: Client): Promise<void> {
    const state = `${++this.saves}`;
    const intent = bare("Save", "Planner", { kind: "save_app", app: "app", version: "1", state });
    return this.send(() => client.send({ ...intent, follows: lastSave(client)?.command.id }));
  }

  private async send(make: () => Promise<string>): Promise<void> {
    let failure: unknown;
    await this.phone.until((done) => {
      void make()
        .then((id) => this.promises.stored.add(id))
        .catch((error: unknown) => (failure = error))
        .finally(done);
    });
    assert.ok(!failure || failure instanceof DOMException, failure as Error);
  }

  private async call(fault: (Step & { kind: "network" })["fault"] | null): Promise<void> {
    const { phone, cloud } = this;
    if (!phone.wait?.pull && !phone.wait?.submit)
      await phone.until((done) => (phone.wait ? phone.wait.resolve(null) : done()));
    const wait = phone.wait;
    if (!wait) return;
    const { pull, submit } = wait;
    for (const sent of submit?.commands ?? []) {
      this.promises.checkSent(sent, phone.stored("outbox", sent.id));
    }
    if (submit && (fault === "late" || fault === "repeated")) this.strays.push(submit);
    const isServed = fault !== "request_lost" && fault !== "late" && fault !== "full";
    if (isServed && !this.replies.has(wait)) {
      this.replies.set(wait, pull ? cloud.pull(pull) : submit && cloud.submit(submit));
    }
    if (fault === "slow") return;
    const error = new CloudError(fault === "full" && submit ? "mailbox_full" : "unreachable");
    await phone.until(() =>
      isServed && fault !== "reply_lost"
        ? wait.resolve(this.replies.get(wait))
        : wait.reject(error),
    );
  }

  private tamper(how: (Step & { kind: "tamper" })["how"]): void {
    const { items, mailbox } = this.cloud.tables;
    this.promises.hasTampered ||= how === "old_item" || how === "no_item";
    if (how === "old_item") this.cloud.replayItem();
    if (how === "no_item") items.pop();
    if (how === "no_command") mailbox.pop();
    const last = mailbox.at(-1);
    if (last && how === "command") last.body = last.body.slice(0, -4);
    if (last && how === "receipts") last.receipt = mailbox[0]?.receipt ?? "forged";
  }

  /** The faults stop. Every command must get its outcome, and the phone must show what the Mac has. */
  private async recover(): Promise<void> {
    this.phone.mishap = null;
    for (let round = 1; round <= RECOVERY_ROUNDS; round++) {
      await this.take({ kind: "sync", commands: Infinity, items: Infinity });
      await this.take({ kind: "calls", count: 4 });
      if (this.promises.isInStep(await this.client())) break;
      if (round % 2 === 0) await this.take({ kind: "clock", minutes: REPUBLISH_MINUTES + 1 });
    }
    this.promises.checkInStep(await this.client());
  }
}
