// One epoch's keys: they open the projection and name the doorbell.
import type { DeviceMessage, Heartbeat, Item, Manifest, SealedItem } from "../generated/types";
import { fromBase64url, hex } from "./bytes";
import { context, derive, deriveKey, open } from "./sealing";

export type Grant = Extract<DeviceMessage, { type: "grant" }>;

/** Its item is null if it is gone, or does not open. */
export type Opened = Pick<Item, "key" | "seq"> & { item: SealedItem | null };

export class Epoch {
  private constructor(
    readonly number: number,
    readonly topic: string,
    private readonly workspace: string,
    private readonly key: CryptoKey,
  ) {}

  static async from(workspace: string, grant: Grant): Promise<Epoch> {
    const secret = fromBase64url(grant.key);
    const topic = `assent-${hex(await derive(secret, context("doorbell")))}`;
    const key = await deriveKey(secret, context("projection-key"));
    return new Epoch(grant.epoch, topic, workspace, key);
  }

  openManifest(sealed: string): Promise<Manifest | null> {
    return open(this.key, context("manifest", this.workspace, this.number), sealed);
  }

  openHeartbeat(sealed: string): Promise<Heartbeat | null> {
    return open(this.key, context("heartbeat", this.workspace, this.number), sealed);
  }

  openPage(page: readonly Item[]): Promise<Opened[]> {
    const openOne = async ({ key, seq, body }: Item) => {
      const purpose = context("item", this.workspace, this.number, key, seq);
      return { key, seq, item: await open<SealedItem>(this.key, purpose, body) };
    };
    return Promise.all(page.map(openOne));
  }
}
