// The prompts in a download that has yet to be checked. An agent is waiting, so they are shown at once.
import type { SealedItem } from "../../generated/types";
import type { Opened } from "../../protocol/epoch";

type ForPrompt = SealedItem & { kind: "card" | "feed" | "unfiltered" };

/** A prompt, or what it needs in order to be shown and answered. */
export function isForPrompt(item: SealedItem | null): item is ForPrompt {
  if (item?.kind === "card") return !!item.view.prompt;
  if (item?.kind === "feed") return item.view.own;
  return item?.kind === "unfiltered";
}

/** Where an item stands in all that the Mac has published. The seal covers both numbers. */
interface Place {
  epoch: number;
  seq: number;
}

const isAfter = (a: Place, b: Place) => (a.epoch - b.epoch || a.seq - b.seq) > 0;

export class Preview {
  /** By id, since a key lasts for only one epoch. */
  private readonly rows = new Map<string, Opened & Place>();
  private readonly ids = new Map<string, string>();

  /** `held` is how far the checked copy goes. */
  constructor(private readonly held: Place) {}

  /** Takes only what is newer than it has, so that the cloud cannot bring an ended prompt back. */
  add(epoch: number, page: Opened[]): void {
    for (const { key, seq, item } of page) {
      if (isForPrompt(item)) this.ids.set(key, item.view.id);
      const id = this.ids.get(key);
      if (id && isAfter({ epoch, seq }, this.rows.get(id) ?? this.held)) {
        this.rows.set(id, { epoch, key, seq, item });
      }
    }
  }

  over(items: Iterable<SealedItem>): SealedItem[] {
    const others = [...items].filter((item) => !(isForPrompt(item) && this.rows.has(item.view.id)));
    return [...others, ...[...this.rows.values()].flatMap(({ item }) => item ?? [])];
  }
}
