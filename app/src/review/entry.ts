// One command in the outbox, and the rules for how long its effect is still to come.
import type { CardStatus, Command, Outcome } from "../generated/types";
import type { Intent } from "./intent";

/**
 * By then a client in step with the Mac has seen all that an applied command will change. A clock
 * that is set back ends the wait too.
 */
export const EFFECT_WAIT_MS = 60_000;

export interface Entry {
  /** Its place in the outbox, which a changed clock cannot upset. */
  serial: number;
  command: Command;
  intent: Intent;
  /** The exact text to send, and to send again. Empty once there is an outcome. */
  body: string;
  /** Whether the mailbox is known to hold it. */
  isPosted: boolean;
  outcome: Outcome | null;
  /** Null until there is an outcome, and the Mac has published since. */
  answeredAt: number | null;
  /** The subject's digests that are known to come before this command's effect. */
  before: string[];
  /** Where the card appeared to be when the user decided. */
  from: CardStatus | null;
  /** True until the effect is on the screen, or there will be none. */
  isOpen: boolean;
  /** A refusal that the user has yet to deal with. */
  needsAttention: boolean;
  /** Set once a refused message is a draft again, so that it is put there only once. */
  isHandedBack?: boolean;
}

export interface SubjectState {
  digest: string;
  status: string;
}

export const undoOf = (entries: readonly Entry[], id: string): Entry | undefined =>
  entries.findLast(
    ({ command: { decision }, outcome }) =>
      decision.kind === "undo" && decision.command === id && outcome?.result !== "refused",
  );

export const isFromApp = ({ command: { decision } }: Entry): boolean =>
  decision.kind === "save_app" || decision.kind === "call_app";

/**
 * An app's save waits for the answer to the one before it, so that a newer can take its place and no
 * app fills the mailbox. Any later decision lets it go, since an agent may then read the state.
 */
export function isHeld(entries: readonly Entry[], { command, serial }: Entry): boolean {
  if (command.decision.kind !== "save_app") return false;
  const isFollowed = entries.some((other) => other.serial > serial && !isFromApp(other));
  return !isFollowed && entries.some((it) => it.command.id === command.after && !it.outcome);
}

/** The last command on each subject whose effect is still to come. */
export function chainEnds(entries: readonly Entry[]): Map<string, Entry> {
  const ends = new Map<string, Entry>();
  for (const entry of entries) {
    if (entry.isOpen && entry.intent.subject) ends.set(entry.intent.subject, entry);
  }
  return ends;
}

/**
 * Returns the entries that change now that the subjects are as `stateOf` says. A receipt and the
 * item that shows its effect come in either order, so an entry closes only once both are here.
 * `now` is null if the subjects may be older than the receipts, and then only a change counts.
 */
export function reconcile(
  entries: readonly Entry[],
  stateOf: (subject: string) => SubjectState | undefined,
  now: number | null,
): Entry[] {
  const byId = new Map(entries.map((entry) => [entry.command.id, entry]));
  const changed: Entry[] = [];
  // A chain closes in order, or else an earlier decision would pass for the user's last.
  const stillOpen = new Set<string | null>();
  for (const entry of entries.filter(({ isOpen }) => isOpen)) {
    const { command, intent, outcome } = entry;
    const { decision } = command;
    const state = intent.subject ? stateOf(intent.subject) : undefined;
    const earlier = byId.get((decision.kind === "undo" ? decision.command : command.after) ?? "");
    const hasMoved = state
      ? !entry.before.includes(state.digest)
      : now !== null || entry.before.length > 0;

    const showsEarlierEffect =
      state &&
      hasMoved &&
      earlier?.isOpen &&
      state.status === earlier.intent.leadsTo &&
      state.status !== intent.leadsTo;
    const undidNothing =
      decision.kind === "undo" && earlier?.outcome && earlier.outcome.result !== "applied";
    const isOverdue = now !== null && Math.abs(now - (entry.answeredAt ?? now)) > EFFECT_WAIT_MS;
    const isOver = outcome && (hasMoved || undidNothing || isOverdue);
    if (isOver && !showsEarlierEffect && !stillOpen.has(intent.subject)) {
      changed.push({ ...entry, isOpen: false });
      continue;
    }
    if (intent.subject) stillOpen.add(intent.subject);
    if (showsEarlierEffect) changed.push({ ...entry, before: [...entry.before, state.digest] });
  }
  return changed;
}
