// Every command from this device: stored before it is sent, and kept afterwards as its activity.
import { computed, signal } from "@preact/signals";
import { COMMAND_BYTES, type Command, type Decision, type Outcome } from "../generated/types";
import type { Durability, Vault } from "../storage/vault";
import type { Catalog } from "./catalog";
import { type Entry, type SubjectState, chainEnds, isFromApp, isHeld, reconcile } from "./entry";
import type { Intent } from "./intent";
import { withoutTraces } from "./unfiltered";

const FINISHED_ENTRIES = 200;
/** Counted apart, so that neither an app nor reading can push the user's decisions out of Activity. */
const FINISHED_UNLISTED_ENTRIES = 40;

const isUnlisted = (entry: Entry) =>
  isFromApp(entry) || entry.command.decision.kind === "mark_read";

export class Outbox {
  /** Oldest first. */
  readonly entries = signal<readonly Entry[]>([]);
  readonly chainEnds = computed(() => chainEnds(this.entries.value));
  readonly unanswered = computed(() => this.entries.value.filter(({ outcome }) => !outcome));
  readonly refused = computed(() => this.entries.value.filter((entry) => entry.needsAttention));
  /** Runs each change. Where windows share the vault, it takes in theirs first and keeps them out. */
  inTurn = (change: () => Promise<void>): Promise<void> => change();
  private turn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly vault: Vault,
    private readonly catalog: Catalog,
  ) {}

  async load(): Promise<void> {
    const stored = await this.vault.all<Entry>("outbox");
    this.entries.value = [...stored.values()].sort((a, b) => a.serial - b.serial);
  }

  find(id: string): Entry | undefined {
    return this.entries.value.find(({ command }) => command.id === id);
  }

  /** The decisions of one kind that the Mac has yet to answer, oldest first. */
  awaited<Kind extends Decision["kind"]>(kind: Kind) {
    return this.unanswered.value
      .map(({ command }) => command.decision)
      .filter((decision): decision is Extract<Decision, { kind: Kind }> => decision.kind === kind);
  }

  /** What is left to send. Undos go first, so that what they take back is never applied. */
  due(): Entry[] {
    const rank = ({ command }: Entry) => Number(command.decision.kind !== "undo");
    return this.unanswered.value
      .filter((entry) => !isHeld(this.entries.value, entry))
      .sort((a, b) => rank(a) - rank(b));
  }

  /** Resolves with the command's id once it would survive a crash. */
  async add(intent: Intent, pack: (command: Command) => Promise<string>): Promise<string> {
    const { decision, preconditions, subject } = intent;
    let id: string = crypto.randomUUID();
    await this.update(async () => {
      const earlier = this.chainEnds.value.get(subject ?? "") ?? this.find(intent.follows ?? "");
      let after = decision.kind === "undo" ? null : (earlier?.command.id ?? null);
      // What is held has never left this device, so its id and its place are free.
      const replaced = earlier && !earlier.outcome && isHeld(this.entries.value, earlier);
      if (replaced) ({ id, after } = earlier.command);
      const command = { id, at: new Date().toISOString(), after, preconditions, decision };
      const body = await pack(command);
      if (body.length > COMMAND_BYTES) throw new Error("This is too long to send. Shorten it.");
      const state = this.stateOf(subject ?? "");
      const kept = intent.isUnfiltered ? withoutTraces(decision) : decision;
      const entry: Entry = {
        serial: replaced ? earlier.serial : (this.entries.value.at(-1)?.serial ?? 0) + 1,
        command: { ...command, decision: kept },
        intent: intent.isUnfiltered ? { ...intent, decision: kept } : intent,
        body,
        isPosted: false,
        outcome: null,
        answeredAt: null,
        before: state ? [state.digest] : [],
        from: earlier?.intent.leadsTo ?? intent.seen?.status ?? null,
        isOpen: true,
        needsAttention: false,
      };
      // A new decision on a subject is the user's answer to any refusal on it.
      const superseded = this.refused.value.filter(
        (old) => subject && old.intent.subject === subject,
      );
      return [...superseded.map(acknowledged), entry];
    });
    return id;
  }

  markPosted(ids: readonly string[], isPosted: boolean): Promise<void> {
    const mark = () =>
      this.unanswered.value
        .filter((entry) => entry.isPosted !== isPosted && ids.includes(entry.command.id))
        .map((entry) => ({ ...entry, isPosted }));
    return this.update(mark, "relaxed");
  }

  /** Outcomes that are ahead of the Mac's publish start no wait for their effects until `notePublish`. */
  answer(outcomes: ReadonlyMap<string, Outcome>, { isAhead = false } = {}): Promise<void> {
    const answer = () =>
      this.unanswered.value.flatMap((entry) => {
        const outcome = outcomes.get(entry.command.id);
        return outcome ? [answered(entry, outcome, isAhead ? null : Date.now())] : [];
      });
    // A command that is sent again gets the same outcome.
    return this.update(answer, "relaxed");
  }

  notePublish(): Promise<void> {
    return this.update(() =>
      this.entries.value
        .filter(({ outcome, answeredAt }) => outcome && answeredAt === null)
        .map((entry) => ({ ...entry, answeredAt: Date.now() })),
    );
  }

  acknowledge(id: string): Promise<void> {
    return this.update(() =>
      this.refused.value.filter(({ command }) => command.id === id).map(acknowledged),
    );
  }

  markHandedBack(id: string): Promise<void> {
    return this.update(() =>
      this.refused.value
        .filter(({ command }) => command.id === id)
        .map((entry) => ({ ...entry, isHandedBack: true })),
    );
  }

  /** Call it when the catalog is whole. One that is not in step with the Mac may lack an effect. */
  async reconcile({ isInStep = true } = {}): Promise<void> {
    const step = () =>
      reconcile(this.entries.value, (id) => this.stateOf(id), isInStep ? Date.now() : null);
    await this.update(step);
  }

  private stateOf(subject: string): SubjectState | undefined {
    const { cards, work, documents, proposals, apps } = this.catalog;
    const digest =
      apps.value.get(subject)?.capability ??
      proposals.value.get(subject)?.digest ??
      documents.value.get(subject)?.revisions[0]?.number.toString();
    if (digest) return { digest, status: "open" };
    const card = cards.value.get(subject);
    // A snooze leaves the digest as it was, and its effect must still be seen to arrive.
    if (card) return { status: card.status, digest: card.digest + (card.snoozedUntil ?? "") };
    return work.value.get(subject);
  }

  /** Changes take turns, and reach the screen only after the disk. */
  private update(change: () => Entry[] | Promise<Entry[]>, durability?: Durability): Promise<void> {
    const apply = async () => {
      const changed = await change();
      if (changed.length === 0) return;
      const next = new Map([...this.entries.value, ...changed].map((e) => [e.command.id, e]));
      const finished = [...next.values()].filter((entry) => !entry.isOpen && !entry.needsAttention);
      const dropped = [
        ...finished.filter((entry) => !isUnlisted(entry)).slice(0, -FINISHED_ENTRIES),
        ...finished.filter(isUnlisted).slice(0, -FINISHED_UNLISTED_ENTRIES),
      ];
      for (const { command } of dropped) next.delete(command.id);
      const touched = [...changed, ...dropped];
      await this.vault.write(
        touched.map(({ command: { id } }) => ({
          store: "outbox",
          key: id,
          value: next.get(id) ?? null,
        })),
        durability,
      );
      this.entries.value = [...next.values()];
    };
    const done = this.turn.then(() => this.inTurn(apply));
    this.turn = done.catch(() => undefined);
    return done;
  }
}

function answered(entry: Entry, outcome: Outcome, answeredAt: number | null): Entry {
  const needsAttention =
    outcome.result === "refused" &&
    entry.command.decision.kind !== "republish" &&
    !entry.intent.isQuiet;
  return {
    ...entry,
    intent: needsAttention ? entry.intent : { ...entry.intent, seen: null },
    body: "",
    outcome,
    answeredAt,
    isOpen: outcome.result === "applied",
    needsAttention,
  };
}

const acknowledged = (entry: Entry): Entry => ({
  ...entry,
  intent: { ...entry.intent, seen: null },
  needsAttention: false,
});
