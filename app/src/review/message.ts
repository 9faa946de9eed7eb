// A message to an agent, whether a reply or a new task, and how far the Mac says that it has got.
import type { ConversationView, Decision, MessageState, MessageView } from "../generated/types";
import type { Catalog } from "./catalog";
import { EFFECT_WAIT_MS, type Entry } from "./entry";
import { FORGOTTEN, type Progress, RECEIVED } from "./progress";

export type Message = Extract<Decision, { kind: "reply" | "start" }>;

/** The subject of a task that is yet to be started. */
export const NEW_TASK = "new";
export const TAKE_BACK = "Take back";

const STATES: Record<MessageState, Pick<Progress, "text" | "tone" | "isLive">> = {
  waiting: { text: "Waiting", tone: "waiting", isLive: true },
  sending: { text: "Sending", tone: "active", isLive: true },
  unconfirmed: { text: "Sent, but not confirmed", tone: "warn" },
  undeliverable: { text: "Not deliverable", tone: "bad" },
};

export const isMessage = (decision: Decision): decision is Message =>
  decision.kind === "reply" || decision.kind === "start";

/** The subject of the draft that it was typed as. */
export const fieldOf = (message: Message): string =>
  message.kind === "reply" ? message.conversation : NEW_TASK;

export const nameOf = ({ title, agent }: ConversationView): string =>
  title ?? `A conversation with ${agent}`;

export const stateProgress = ({ state, note }: MessageView): Progress => ({
  ...STATES[state],
  detail: null,
  note,
});

export const DELIVERED: Progress = { text: "Delivered", tone: "good", detail: null };

/** The command that takes a message out of its conversation, unless the Mac refused it. */
export const removalOf = (entries: readonly Entry[], id: string): Entry | undefined =>
  entries.findLast(
    ({ command: { decision }, outcome }) =>
      decision.kind === "take_back" && decision.message === id && outcome?.result !== "refused",
  );

/** Whether the receipt is so new that the item which shows its effect may still be coming. */
export const isJustAnswered = ({ answeredAt }: Entry, now: number): boolean =>
  Math.abs(now - (answeredAt ?? now)) < EFFECT_WAIT_MS;

/** For a message that the Mac has accepted. Its receipt says nothing of whether the agent has it. */
export function messageProgress(
  entry: Entry,
  catalog: Catalog,
  entries: readonly Entry[],
  now: number,
): Progress {
  const { id } = entry.command;
  if (catalog.all("page").some(({ lines }) => lines.some(({ message }) => message === id))) {
    return DELIVERED;
  }
  const removal = removalOf(entries, id);
  if (removal?.outcome) {
    const text = removal.intent.label === TAKE_BACK ? "Taken back" : "Cleared after it failed";
    return { text, tone: "quiet", detail: null };
  }
  const held = catalog.all("conversation").flatMap(({ messages }) => messages);
  const message = held.find((each) => each.id === id);
  if (message) return stateProgress(message);
  return isJustAnswered(entry, now) || !catalog.lacksNothing.value ? RECEIVED : FORGOTTEN;
}
