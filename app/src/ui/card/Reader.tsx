// The pane that shows the open card, work, proposal or conversation.
import { useRef } from "preact/hooks";
import type { FeedView } from "../../generated/types";
import type { Row } from "../../review/board";
import { isPrompt, termsOf } from "../../review/prompt";
import { AgentsPane, useConversationAt } from "../conversations/Deferred";
import { Empty } from "../kit";
import { selection } from "../list/selecting";
import { Occasional } from "../occasional/Occasional";
import { NoticePane } from "../prompt/NoticePane";
import { QuestionPane } from "../prompt/QuestionPane";
import { useClient } from "../surroundings";
import { absenceOf } from "./absence";
import { CardPane } from "./CardPane";
import { Pane } from "./Pane";
import { WorkPane } from "./WorkPane";

interface Props {
  id: string | null;
  hasRows: boolean;
  onDecided: () => void;
}

export function Reader({ id, hasRows, onDecided }: Props) {
  const conversation = useConversationAt(id);
  return (
    <>
      {conversation ? (
        <AgentsPane key={conversation} id={conversation} onDecided={onDecided} />
      ) : (
        id && <Opened key={id} id={id} onDecided={onDecided} />
      )}
      {selection.value ? (
        <Empty icon="select" title="Selecting cards">
          Move with <kbd>J</kbd> and <kbd>K</kbd>, select with <kbd>X</kbd>, or leave with{" "}
          <kbd>Esc</kbd>
        </Empty>
      ) : (
        !id &&
        hasRows && (
          <Empty icon="inbox" title="No card open">
            Pick one from the list, or press <kbd>J</kbd>
          </Empty>
        )
      )}
    </>
  );
}

export const Unreadable = () => (
  <Pane source="" dock={null}>
    <Empty icon="warning" title="This cannot be shown">
      Update Assent on the computer that sent it, and this app.
    </Empty>
  </Pane>
);

function Opened({ id, onDecided }: { id: string; onDecided: () => void }) {
  const client = useClient();
  const { rows, catalog } = client;
  // An instruction that was opened on its way to the Mac goes by its command's id.
  const outcome = client.outbox.find(id)?.outcome;
  const made = outcome?.result === "applied" ? outcome.work : null;
  const row = rows.value.find(
    (each) => each.id === id || each.id === made || each.work?.command === id,
  );
  const feed = row && catalog.feeds.value.get(row.feed);
  // What is being read stays on the screen even if it leaves the Mac's projection.
  const known = useRef<{ row: Row; feed: FeedView } | null>(null);
  if (row && feed) known.current = { row, feed };

  if (!known.current) {
    const { title, text } = absenceOf(client, id, false);
    return (
      <Pane source="" dock={null}>
        {catalog.lacksNothing.value ? (
          <Empty icon="search" title={title}>
            {text}
          </Empty>
        ) : (
          <output class="skeleton" aria-label="Loading the card">
            <span />
            <span />
          </output>
        )}
      </Pane>
    );
  }
  const last = known.current;
  if (last.row.work) return <WorkPane feed={last.feed} row={last.row} onDecided={onDecided} />;
  if (!last.row.card) {
    const { proposal } = last.row;
    return (
      <Occasional
        draw={({ ProposalPane }) => (
          <ProposalPane
            key={proposal.digest}
            feed={last.feed}
            proposal={proposal}
            isGone={!row}
            onDecided={onDecided}
          />
        )}
      />
    );
  }
  const { card } = last.row;
  const props = { feed: last.feed, row: last.row, isGone: !row, onDecided };
  if (!isPrompt(card)) return <CardPane {...props} />;
  if (card.prompt.kind === "notice") return <NoticePane {...props} card={card} />;
  // Should its words change, as when the filter does, they must be read afresh.
  return <QuestionPane key={JSON.stringify(termsOf(card))} {...props} card={card} />;
}
