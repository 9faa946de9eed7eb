// Follows the cloud's copy of the projection, and checks it against the Mac's sealed manifest.
import type { Manifest, Pull, SealedItem } from "../../generated/types";
import type { Opened } from "../../protocol/epoch";
import type { Catalog } from "../../review/catalog";
import type { Cache, Changes, Items, Position } from "./cache";
import { CloudError } from "./cloud";
import { Preview, isForPrompt } from "./preview";

const NOWHERE: Position = { epoch: 0, head: 0, isDamaged: false };

/** The memory and the disk are shared, so no computer may take more than this many characters of them. */
const MOST_CHARACTERS = 128 * 1024 * 1024;
/** What an item costs besides its text. */
const ITEM_CHARACTERS = 256;

export type Verdict =
  /** Pull again now. */
  | "more"
  /** The Mac is still filling a new epoch. */
  | "filling"
  | "in_step"
  | "damaged";

/** Pages that have been read and not yet checked. */
interface Download {
  epoch: number;
  after: number;
  /** Whether it began at 0, and so replaces what is held. */
  isFromStart: boolean;
  changes: Map<string, SealedItem | null>;
  /** Of all that it has read. */
  size: number;
  /** The `seq` of the prompt that the next pull fetches out of turn, and of those that it has had so. */
  nextPrompt: number | undefined;
  fetched: Set<number>;
}

export class Mirror {
  private position = NOWHERE;
  private items: Items = new Map();
  private download: Download | null = null;
  private preview: Preview | null = null;

  constructor(
    private readonly cache: Cache,
    private readonly catalog: Pick<Catalog, "show">,
    private readonly room = MOST_CHARACTERS,
  ) {}

  async load(): Promise<void> {
    this.position = (await this.cache.position()) ?? NOWHERE;
    if (this.position === NOWHERE) return;
    try {
      this.items = await this.cache.items();
    } catch {
      // The cache is a copy of a copy. With no items, the next check fails and reloads them.
      return;
    }
    this.catalog.show(this.items.values(), !this.position.isDamaged);
  }

  /** Where the next pull starts. */
  get cursor(): Pick<Pull, "epoch" | "after"> {
    if (!this.download) return { epoch: this.position.epoch, after: this.position.head };
    const { epoch, after, nextPrompt } = this.download;
    return { epoch, after: nextPrompt === undefined ? after : nextPrompt - 1 };
  }

  /** Takes the page that a pull from `cursor` gave. */
  async take(epoch: number, manifest: Manifest, page: Opened[], more: boolean): Promise<Verdict> {
    const held = this.position;
    if ((manifest.epoch - held.epoch || manifest.head - held.head) < 0) return "damaged";

    const download = this.resume(epoch);
    const { nextPrompt, fetched } = download;
    const kept = nextPrompt === undefined ? page : page.filter(({ item }) => isForPrompt(item));
    const size = download.size + sizeOf(kept.map(({ item }) => item));
    // What it has read is kept, so that each retry fetches one page and not all of them.
    if (size > this.room) throw new CloudError("too_much");
    download.size = size;
    if (nextPrompt !== undefined) {
      for (const seq of [nextPrompt, ...kept.map((row) => row.seq)]) fetched.add(seq);
      download.nextPrompt = undefined;
      this.showMeanwhile(download, page);
      return "more";
    }

    for (const { key, item } of page) download.changes.set(key, item);
    const last = page.at(-1)?.seq ?? 0;
    // A cloud that promises more and gives nothing new must not keep the phone pulling.
    const hasMore = more && last > download.after;
    download.after = Math.max(download.after, last);
    if (hasMore || !manifest.complete) {
      const isAhead = (seq: number) => hasMore && seq > last && !fetched.has(seq);
      download.nextPrompt = manifest.prompts?.find(isAhead);
      this.showMeanwhile(download, page);
      return hasMore ? "more" : "filling";
    }

    const { isFromStart, changes } = download;
    const isUnchanged = !isFromStart && changes.size === 0;
    const items = isUnchanged ? this.items : merged(isFromStart ? new Map() : this.items, changes);
    if (!isUnchanged && sizeOf(items.values()) > this.room) throw new CloudError("too_much");
    const isDamaged = !matches(items, manifest);
    if (isDamaged && !isFromStart && !held.isDamaged) {
      this.download = newDownload(epoch, 0, true);
      return "more";
    }

    const position = { epoch, head: manifest.head, isDamaged };
    if (
      !isUnchanged ||
      this.preview ||
      position.head !== held.head ||
      isDamaged !== held.isDamaged
    ) {
      // Stored first, so that after a crash the cloud cannot take back what the user has seen.
      await this.cache.save(position, items, isFromStart ? null : changes);
      this.catalog.show(items.values(), !isDamaged);
    }
    [this.position, this.items, this.download, this.preview] = [position, items, null, null];
    return isDamaged ? "damaged" : "in_step";
  }

  private showMeanwhile({ epoch, changes }: Download, page: Opened[]): void {
    const held = this.position;
    this.preview ??= new Preview({ epoch: held.epoch, seq: held.head });
    this.preview.add(epoch, page);
    // With nothing else to show, cards that the Mac sealed are better than a blank screen.
    const isBlank = this.items.size === 0;
    const others = isBlank ? merged(new Map(), changes) : this.items;
    this.catalog.show(this.preview.over(others.values()), !isBlank && !held.isDamaged, false);
  }

  private resume(epoch: number): Download {
    if (this.download?.epoch !== epoch) {
      const isFromStart = this.cursor.epoch !== epoch;
      this.download = newDownload(epoch, isFromStart ? 0 : this.cursor.after, isFromStart);
    }
    return this.download;
  }
}

function newDownload(epoch: number, after: number, isFromStart: boolean): Download {
  const [changes, fetched] = [new Map(), new Set<number>()];
  return { epoch, after, isFromStart, changes, size: 0, nextPrompt: undefined, fetched };
}

const sizes = new WeakMap<SealedItem, number>();

function sizeOf(items: Iterable<SealedItem | null>): number {
  let sum = 0;
  for (const item of items) {
    if (item && !sizes.has(item)) sizes.set(item, JSON.stringify(item).length);
    sum += ITEM_CHARACTERS + ((item && sizes.get(item)) ?? 0);
  }
  return sum;
}

function merged(base: Items, changes: Changes): Items {
  const items = new Map(base);
  for (const [key, item] of changes) {
    if (item) items.set(key, item);
    else items.delete(key);
  }
  return items;
}

function matches(items: Items, { count, xor }: Manifest): boolean {
  let tags = 0n;
  for (const { tag } of items.values()) tags ^= BigInt(`0x${tag}`);
  return items.size === count && tags === BigInt(`0x${xor}`);
}
