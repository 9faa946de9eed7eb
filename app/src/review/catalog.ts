// All that the Mac last showed, whichever transport brought it.
import { type Signal, batch, computed, signal } from "@preact/signals";
import type { FeedView, MacView, View, WorkView } from "../generated/types";
import { upToDate, workUpToDate } from "./older";
import { ordered } from "./ordered";

/** The Mac publishes its own view only once something in it has changed. */
const UNTOUCHED: MacView = { id: "mac", whereabouts: "auto", grants: [] };

type Kind = View["kind"];
type ViewOf = { [Each in View as Each["kind"]]: Each["view"] };

export class Catalog {
  /** Whether it has a whole copy. A phone's stays whole while a newer one is downloading. */
  readonly isWhole = signal(false);
  /** Whether all that is not finished is here, which may be well before the rest. */
  readonly hasAllOpen = signal(false);
  /** False while a missing subject may still turn up. */
  readonly lacksNothing = computed(() => this.isWhole.value && this.hasAllOpen.value);
  /** Each kind changes by itself, so that a busy agent's lines do not have every card sorted again. */
  private readonly kinds = new Map<Kind, Signal<readonly View["view"][]>>();

  readonly allFeeds = computed(ordered(() => this.all("feed")));
  /** Those that are not archived. */
  readonly feeds = computed<ReadonlyMap<string, FeedView>>(
    () => new Map([...this.allFeeds.value].filter(([, { archived }]) => !archived)),
  );
  readonly cards = computed(
    ordered(() => {
      const workOn = (card: string) => this.workByCard.value.get(card) ?? [];
      return this.all("card").map((card) => upToDate(card, workOn));
    }),
  );
  /** The path of each project that a prompt has come from. */
  readonly projects = computed(
    () => new Set([...this.cards.value.values()].flatMap((it) => it.prompt?.origin?.project ?? [])),
  );
  readonly work = computed(ordered(() => this.all("work").map(workUpToDate)));
  readonly documents = computed(ordered(() => this.all("document")));
  readonly proposals = computed(ordered(() => this.all("proposal")));
  readonly apps = computed(ordered(() => this.all("app")));
  readonly bundles = computed(() => this.all("bundle"));
  /** The replies to apps' calls. */
  readonly calls = computed(() => this.all("call"));
  readonly mind = computed(() => this.all("mind")[0]);
  readonly mac = computed(() => this.all("mac")[0] ?? UNTOUCHED);
  readonly conversations = computed(ordered(() => this.all("conversation")));

  /** Each card's work, oldest first. */
  readonly workByCard = computed(() => {
    const groups = new Map<string, WorkView[]>();
    for (const work of this.work.value.values()) {
      if (work.card) groups.set(work.card, [...(groups.get(work.card) ?? []), work]);
    }
    return groups;
  });

  /** In no order. */
  all<Of extends Kind>(kind: Of): readonly ViewOf[Of][] {
    return this.signalOf(kind).value as readonly ViewOf[Of][];
  }

  show(views: Iterable<View>, isWhole: boolean, hasAllOpen = isWhole): void {
    const next = new Map([...this.kinds.keys()].map((kind) => [kind, [] as View["view"][]]));
    for (const { kind, view } of views) {
      if (!next.has(kind)) next.set(kind, []);
      next.get(kind)?.push(view);
    }
    batch(() => {
      for (const [kind, is] of next) {
        const held = this.signalOf(kind);
        const was = held.peek();
        if (is.length !== was.length || is.some((view, at) => view !== was[at])) held.value = is;
      }
      this.isWhole.value = isWhole;
      this.hasAllOpen.value = hasAllOpen;
    });
  }

  private signalOf(kind: Kind) {
    const held = this.kinds.get(kind) ?? signal<readonly View["view"][]>([]);
    this.kinds.set(kind, held);
    return held;
  }
}
