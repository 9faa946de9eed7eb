// A command's or a work item's true state. The Mac words it; nothing here claims success without that.
import type { CardView, Standing, Tone, WorkView } from "../generated/types";
import type { Catalog } from "./catalog";
import type { Entry } from "./entry";
import { labelOf } from "./older";
import { outcomeProgress } from "./outcome";
import { saidOf } from "./said";

export type { Tone };

export interface Progress extends Partial<Standing> {
  text: string;
  tone: Tone;
  /** The Mac's reason, or the agent's answer. */
  detail: string | null;
  /** Set if `detail` is never to be read as Markdown, as what a program printed is not. */
  isOutput?: boolean;
}

export const UNDONE: Progress = { text: "Undone", tone: "quiet", detail: null };
export const RECEIVED: Progress = { text: "Your Mac has it", tone: "waiting", detail: null };
const REPLACED: Progress = { text: "Replaced by a later edit", tone: "quiet", detail: null };
export const FORGOTTEN: Progress = {
  text: "Outcome no longer shown",
  tone: "quiet",
  detail: null,
  note: "Your Mac received this. What came of it has since been deleted, or is too old to show.",
};

export const workProgress = ({ standing, result, error, executor }: WorkView): Progress => ({
  ...standing,
  detail: [result, error].filter(Boolean).join("\n\n") || null,
  isOutput: executor !== null,
});

/** `work` is the one that the card's standing names. Null for a card that only waits to be read. */
export function cardProgress(card: CardView, work: WorkView | undefined): Progress | null {
  if (card.prompt?.outcome) return outcomeProgress(card.prompt.outcome);
  return card.standing && { detail: null, ...(work && workProgress(work)), ...card.standing };
}

export function commandProgress(
  { command, intent, outcome, isPosted, isOpen }: Entry,
  { cards, work, lacksNothing }: Catalog,
  place: "phone" | "desktop",
): Progress {
  if (!outcome) {
    const held = place === "phone" ? "Waiting on this phone" : "Not sent yet";
    return { text: isPosted ? "On its way to your Mac" : held, tone: "waiting", detail: null };
  }
  if (outcome.result === "undone") return UNDONE;
  if (outcome.result === "refused") {
    const text = outcome.reason === "expired" ? "Expired" : "Refused by your Mac";
    return { text, tone: "bad", detail: outcome.message };
  }
  const { decision } = command;
  // The receipt for a prompt says nothing of what the agent did. Only a prompt's dismissal is final.
  if (decision.kind === "answer" || (decision.kind === "dismiss" && intent.isFinal)) {
    const ended = cards.value.get(decision.card)?.prompt?.outcome;
    if (ended) return outcomeProgress(ended);
    return isOpen || !lacksNothing.value || cards.value.has(decision.card) ? RECEIVED : FORGOTTEN;
  }
  if (outcome.work && decision.kind !== "undo") {
    const queued = work.value.get(outcome.work);
    if (!queued) return isOpen || !lacksNothing.value ? RECEIVED : FORGOTTEN;
    const hasOtherWords = "text" in decision && queued.command && queued.command !== command.id;
    if (hasOtherWords) return isOpen ? RECEIVED : REPLACED;
    const awaitsAgent = queued.status === "queued" && !queued.cleanup && !queued.gateway;
    if (!awaitsAgent) return workProgress(queued);
  }
  const [, done] = saidOf(decision);
  return { text: done, tone: "good", detail: null };
}

/** What has happened to the thing that the user has just decided on, and which thing that is. */
export function newsOf(
  { command, intent, outcome }: Entry,
  progress: Progress,
  isOutOfTouch: boolean,
): { title: string; detail: string } {
  if (outcome?.result === "refused") {
    return { title: `Not done: ${labelOf(intent)}`, detail: outcome.message };
  }
  if (outcome && progress !== RECEIVED) {
    // "Finished" beside the name of a feed would not say what has.
    const isFeedsWork = outcome.result === "applied" && outcome.work && !intent.subject;
    const detail = isFeedsWork ? `${labelOf(intent)} · ${intent.title}` : intent.title;
    return { title: progress.text, detail };
  }
  const [doing] = saidOf(command.decision);
  const delay = isOutOfTouch ? "Waiting for your Mac · " : "";
  return { title: `${doing}…`, detail: (outcome ? `${RECEIVED.text} · ` : delay) + intent.title };
}
