// The phone's way to the Mac: rounds of posting to the cloud's mailbox and pulling its projection.
import { type Signal, computed, signal } from "@preact/signals";
import { type Command, PROTOCOL, type Pulled, SCHEMA } from "../../generated/types";
import { blobName, openBlob } from "../../protocol/blob";
import type { Device } from "../../protocol/device";
import { Epoch, type Grant } from "../../protocol/epoch";
import type { Local } from "../../review/client";
import { republish } from "../../review/intent";
import { Pacer, backoffMs, onReturn } from "../../review/pacer";
import type { Connection, Fetched, Problem, Transport } from "../../review/transport";
import type { Vault } from "../../storage/vault";
import { type Paired, savePairing } from "../pairing";
import { Cache } from "./cache";
import { type Cloud, CloudError } from "./cloud";
import { Doorbell } from "./doorbell";
import { Express } from "./express";
import { Mailbox } from "./mailbox";
import { Mirror, type Verdict } from "./mirror";
import { APP_IS_OLDER, DAMAGED, MAC_IS_OLDER, PROBLEM_OF, STORAGE_FAILED } from "./problems";

const PULL_WITH_DOORBELL_MS = 30_000;
const PULL_WITHOUT_DOORBELL_MS = 5000;
const PULL_WHEN_HIDDEN_MS = 60_000;
const PULL_WHEN_DUE_MS = 1000;
/** A command that is still waiting this long after a ring is rung for again. */
const RING_AGAIN_MS = 900;
/** A relay on a sleeping Mac refuses nothing: the call just hangs. */
const SILENCE_MS = 10_000;
/** The Mac obeys no more often than this. */
const REPUBLISH_INTERVAL_MS = 10 * 60_000;
const MAC_SEEN = "mac-seen";

export interface Parts {
  vault: Vault;
  cloud: Cloud;
  device: Device;
  pairing: Paired;
  local: Local;
  /** Called on the Mac's sealed word that it has revoked this phone. */
  onRevoked: () => void;
}

export class CloudTransport implements Transport {
  readonly place = "phone";
  readonly connection = signal<Connection>({ state: "connecting", macSeenAt: null, problem: null });
  /** The Mac's latest. It is never older than a receipt that the outbox has. */
  readonly grant: Signal<Grant>;
  private readonly epoch = computed(() =>
    Epoch.from(this.parts.pairing.identity.workspace, this.grant.value),
  );
  private readonly pacer = new Pacer();
  private readonly listeners = new AbortController();
  private readonly cache: Cache;
  private readonly mirror: Mirror;
  private readonly mailbox: Mailbox;
  private readonly express: Express;
  private doorbell: Doorbell | null = null;
  /** `grant` as it came. Each pull brings it again, and need not wait for it to be opened. */
  private sealedGrant: string | null = null;
  private rangAt = 0;
  private isHung = false;
  /** Whether the last pull showed a Mac that can read this app's commands. */
  private mayPost = false;

  constructor(private readonly parts: Parts) {
    this.grant = signal(parts.pairing.grant);
    this.cache = new Cache(parts.vault);
    this.mirror = new Mirror(this.cache, parts.local.catalog);
    this.mailbox = new Mailbox(parts.cloud, parts.device, parts.local.outbox);
    this.express = new Express(parts.pairing.identity.device, parts.device, parts.local.outbox);
  }

  async showFirstScreen(): Promise<void> {
    const [views, macSeenAt] = await Promise.all([
      this.cache.firstScreen().catch(() => null),
      this.parts.vault.get<number>("records", MAC_SEEN),
    ]);
    if (views) this.parts.local.catalog.show(views, false);
    this.report({ macSeenAt });
  }

  start(): void {
    const reconnect = () => {
      // Until the next pull, an old heartbeat says nothing about whether the Mac is awake.
      if (this.connection.value.state === "online") this.report({ state: "connecting" });
      this.hangUp();
      this.wake();
    };
    onReturn(reconnect, this.listeners.signal);
    addEventListener("offline", reconnect, { signal: this.listeners.signal });
    // As soon as it is stored: before the screen is drawn, and whatever the round is waiting for.
    const unsubscribe = this.parts.local.outbox.entries.subscribe(() => {
      if (this.mayPost && this.express.hasNews()) this.ring();
    });
    this.listeners.signal.addEventListener("abort", unsubscribe);
    void this.run();
  }

  stop(): void {
    this.listeners.abort();
    this.pacer.stop();
    this.hangUp();
  }

  pack(command: Command): Promise<string> {
    return this.parts.device.sealCommand(command, this.grant.value.generation);
  }

  wake(): void {
    this.pacer.wake();
  }

  openUnfiltered(command: string, sealed: string) {
    return this.parts.device.openUnfiltered(command, sealed);
  }

  async fetchImage(hash: string): Promise<Fetched> {
    const { cloud, pairing } = this.parts;
    const grant = this.grant.value;
    const { body } = await cloud.getBlob({ key: await blobName(grant, hash) });
    if (!body) return "missing";
    return (await openBlob(pairing.identity.workspace, grant, hash, body)) ?? "damaged";
  }

  private async run(): Promise<void> {
    let failures = 0;
    let isLoaded = false;
    while (!this.pacer.isStopped) {
      try {
        if (!isLoaded) await this.load();
        isLoaded = true;
        const verdict = await this.round();
        failures = 0;
        if (verdict !== "more") await this.pacer.wait(this.intervalMs());
      } catch (error) {
        this.mayPost = false;
        if (error instanceof CloudError && error.failure === "interrupted") continue;
        const problem = error instanceof CloudError ? PROBLEM_OF[error.failure] : unforeseen(error);
        this.report({ state: "unreachable", problem: problem ?? null });
        await this.pacer.wait(backoffMs(++failures));
      }
    }
  }

  private async load(): Promise<void> {
    const { catalog, outbox } = this.parts.local;
    await this.mirror.load();
    // The app may have been closed between storing a command's effect and noting that it had come.
    if (catalog.isWhole.value) await outbox.reconcile({ isInStep: false });
  }

  /** After any doubt a round pulls first, so that what the mailbox already has is not sent again. */
  private async round(): Promise<Verdict | null> {
    const { cloud, local, vault } = this.parts;
    // A Mac may not have taken the commands in an earlier ring, and the app may be about to be closed.
    const post = () => this.mailbox.post(() => local.outbox.due().length > 0 && this.ring(false));
    const silence = setTimeout(() => {
      this.isHung = true;
      this.report({ state: "unreachable" });
    }, SILENCE_MS);
    // A refusal here may be a revocation, which only the pull can tell.
    if (this.mayPost) await post().catch(() => undefined);

    const asked = this.mailbox.awaited();
    const commands = asked.map(({ command }) => command.id);
    const request = { ...this.mirror.cursor, commands };
    const pulled = await cloud.pull(request).finally(() => {
      clearTimeout(silence);
      this.isHung = false;
    });
    await this.readMessages(pulled);
    if (this.pacer.isStopped) return null;
    if (pulled.schema < SCHEMA) throw new CloudError("unmigrated");
    if (!pulled.workspace) throw new CloudError("no_device");

    const epoch = await this.epoch.value;
    this.listen(epoch.topic);
    const [macSeenAt, manifest, page] = await Promise.all([
      this.noteHeartbeat(epoch, pulled.workspace.heartbeat),
      epoch.openManifest(pulled.workspace.manifest),
      epoch.openPage(pulled.items),
    ]);
    await this.mailbox.read(asked, pulled.commands);
    this.mayPost = !manifest || manifest.protocol === PROTOCOL;
    if (manifest && !this.mayPost) {
      const problem = manifest.protocol > PROTOCOL ? APP_IS_OLDER : MAC_IS_OLDER;
      this.report({ state: "online", problem });
      return null;
    }

    const verdict = manifest
      ? await this.mirror.take(epoch.number, manifest, page, pulled.more)
      : "damaged";
    if (pulled.items.length > 0) await local.outbox.notePublish();
    if (verdict === "in_step") await local.caughtUp();
    if (verdict === "damaged") await this.askForRepair();
    this.report({ state: "online", problem: verdict === "damaged" ? DAMAGED : null });
    await post();
    if (macSeenAt) {
      await vault.write([{ store: "records", key: MAC_SEEN, value: macSeenAt }], "relaxed");
    }
    const isOverdue = Math.abs(Date.now() - this.rangAt) > RING_AGAIN_MS;
    if (isOverdue && local.outbox.due().length > 0) this.ring();
    return verdict;
  }

  private async readMessages({ farewell, device: row }: Pulled): Promise<void> {
    const { device, vault, onRevoked } = this.parts;
    const sealed = row?.message ?? null;
    if (!farewell && sealed === this.sealedGrant) return;
    const message = (await device.openMessage(farewell)) ?? (await device.openMessage(sealed));
    if (message?.type === "revoked") {
      this.stop();
      onRevoked();
    }
    // The cloud can replay an old grant, whose key a revoked phone may hold.
    if (message?.type !== "grant" || message.epoch < this.grant.value.epoch) return;
    if (JSON.stringify(message) !== JSON.stringify(this.grant.value)) {
      await savePairing(vault, { ...this.parts.pairing, grant: message });
      this.grant.value = message;
    }
    this.sealedGrant = farewell ? null : sealed;
  }

  /** Returns its time, if it is the latest so far. */
  private async noteHeartbeat(epoch: Epoch, sealed: string): Promise<number | null> {
    const macSeenAt = Date.parse((await epoch.openHeartbeat(sealed))?.at ?? "");
    if (!(macSeenAt > (this.connection.value.macSeenAt ?? 0))) return null;
    this.report({ macSeenAt });
    return macSeenAt;
  }

  private async askForRepair(): Promise<void> {
    const { outbox } = this.parts.local;
    const last = outbox.entries.value.findLast((e) => e.command.decision.kind === "republish");
    const since = Date.now() - (last?.answeredAt ?? Date.now());
    // Setting the clock back must not put the repair off.
    const isTooSoon = last && Math.abs(since) < REPUBLISH_INTERVAL_MS;
    if (!isTooSoon) await outbox.add(republish(), (command) => this.pack(command));
  }

  private listen(topic: string): void {
    if (this.doorbell?.topic === topic || this.pacer.isStopped) return;
    this.doorbell?.close();
    this.doorbell = new Doorbell(this.parts.cloud.address, topic, {
      ring: (ring) => {
        // Another phone's ring is for the Mac. Pulling for it would have the two ring each other.
        if (ring.commands) return;
        const pull = () => this.pacer.wake();
        this.express.hear(ring).then(pull, pull);
      },
      // Either side may have rung before the channel was open.
      join: () => {
        // The cloud is back, so a call that has hung since before would only run out its time.
        if (this.isHung) this.parts.cloud.interrupt();
        if (this.parts.local.outbox.unanswered.value.length > 0) this.ring();
        this.pacer.wake();
      },
    });
  }

  private ring(carries = this.mayPost): void {
    this.doorbell?.ring(() => {
      this.rangAt = Date.now();
      return carries ? this.express.nextRing() : { commands: [] };
    });
  }

  private hangUp(): void {
    this.parts.cloud.interrupt();
    this.doorbell?.close();
    this.doorbell = null;
  }

  /** Quick while a receipt is due, easing off as the wait suggests that the Mac is asleep. */
  private intervalMs(): number {
    if (document.hidden) return PULL_WHEN_HIDDEN_MS;
    const idle = this.doorbell?.works ? PULL_WITH_DOORBELL_MS : PULL_WITHOUT_DOORBELL_MS;
    const latest = this.parts.local.outbox.unanswered.value.at(-1);
    const waited = latest ? Date.now() - Date.parse(latest.command.at) : Infinity;
    return Math.min(idle, Math.max(PULL_WHEN_DUE_MS, waited / 10));
  }

  private report(change: Partial<Connection>): void {
    const next = { ...this.connection.value, ...change };
    if (JSON.stringify(next) !== JSON.stringify(this.connection.value))
      this.connection.value = next;
  }
}

/** A reply in the wrong shape is the cloud's fault, and passes like an outage. */
const unforeseen = (error: unknown): Problem | null =>
  error instanceof DOMException ? STORAGE_FAILED : null;
