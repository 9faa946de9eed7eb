// All that is loaded for conversations: their list, and whatever is open beside it.
import { useEffect } from "preact/hooks";
import { NEW_TASK, isJustAnswered } from "../../review/message";
import { Pane } from "../card/Pane";
import { keep } from "../deciding";
import { Empty } from "../kit";
import { closeRow, openRow } from "../route";
import { useClient } from "../surroundings";
import { Loading, useIsShared } from "./Absent";
import { ConversationPane } from "./ConversationPane";
import { SETUP } from "./Deferred";
import { NewTask } from "./NewTask";
import { Setup } from "./Setup";
import "./conversations.css";

export { List } from "./List";

/** A task that is taken back before it begins leaves no conversation, so its words go back to New task. */
function useTakenBack(id: string, isGone: boolean): void {
  const { drafts, outbox } = useClient();
  useEffect(() => {
    const isOwnDoing = outbox.entries.value.some((entry) => {
      const { decision } = entry.command;
      return (
        decision.kind === "take_back" &&
        decision.conversation === id &&
        isJustAnswered(entry, Date.now())
      );
    });
    if (!isGone || !isOwnDoing) return;
    const draft = drafts.get(id, null);
    if (!draft) return closeRow();
    keep(drafts.append(NEW_TASK, draft.text).then(() => drafts.discard(draft)));
    openRow(NEW_TASK);
  }, [isGone]);
}

export function Opened({ id, onDecided }: { id: string; onDecided: () => void }) {
  const { catalog, transport } = useClient();
  const conversation = catalog.conversations.value.get(id);
  useTakenBack(id, useIsShared() && catalog.lacksNothing.value && !conversation);
  if (conversation) return <ConversationPane conversation={conversation} onDecided={onDecided} />;
  if (catalog.isWhole.value && id === NEW_TASK) return <NewTask />;
  if (catalog.isWhole.value && id === SETUP && transport.place === "desktop") return <Setup />;
  return (
    <Pane source="Agents" dock={null}>
      {catalog.lacksNothing.value ? (
        <Empty icon="search" title="This conversation is not here">
          It may be too old, or your Mac may no longer share it. Anything that you had typed is in
          Activity.
        </Empty>
      ) : (
        <Loading />
      )}
    </Pane>
  );
}
