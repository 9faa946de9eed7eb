// The mirror against a cloud that pages, drops, replays and alters what the Mac sealed.
import "fake-indexeddb/auto";
import { randomBytes } from "node:crypto";
import { afterEach, beforeEach, expect, test } from "vitest";
import type { Item, Manifest, View } from "../../generated/types";
import { fromBase64url, utf8 } from "../../protocol/bytes";
import { Epoch, type Grant } from "../../protocol/epoch";
import { context, deriveKey, seal } from "../../protocol/sealing";
import { Vault } from "../../storage/vault";
import { Cache } from "./cache";
import { Mirror, type Verdict } from "./mirror";

const WORKSPACE = "workspace";
const PAGE_ROWS = 2;

/** One epoch as the Mac publishes it. A test plays the cloud by changing `rows`. */
class Published {
  readonly rows = new Map<string, Item>();
  complete = true;
  private readonly key = randomBytes(32).toString("base64url");
  private readonly tags = new Map<string, bigint>();
  private head = 0;

  constructor(private readonly epoch: number) {}

  async put(id: string, title = id, kind = "card"): Promise<void> {
    const [seq, tag] = [++this.head, randomBytes(16).toString("hex")];
    const prompt = id.startsWith("prompt") ? { kind: "permission" } : null;
    const item = { tag, kind, view: { id, title, order: seq, status: "to_review", prompt } };
    const key = await deriveKey(fromBase64url(this.key), context("projection-key"));
    const purpose = context("item", WORKSPACE, this.epoch, id, seq);
    this.rows.set(id, { key: id, seq, body: await seal(key, purpose, utf8(JSON.stringify(item))) });
    this.tags.set(id, BigInt(`0x${tag}`));
  }

  remove(id: string): void {
    this.rows.set(id, { key: id, seq: ++this.head, body: null });
    this.tags.delete(id);
  }

  manifest(): Manifest {
    const xor = [...this.tags.values()].reduce((all, tag) => all ^ tag, 0n).toString(16);
    const { epoch, head, complete } = this;
    const open = [...this.rows.values()].filter(
      ({ key, body }) => body && key.startsWith("prompt"),
    );
    const prompts = open.map(({ seq }) => seq).sort((a, b) => b - a);
    return { protocol: 1, epoch, head, complete, count: this.tags.size, xor, prompts };
  }

  keys(): Promise<Epoch> {
    return Epoch.from(WORKSPACE, { epoch: this.epoch, key: this.key } as Grant);
  }
}

let vault: Vault;
let mirror: Mirror;
let shown: { titles: string[]; isWhole: boolean };

async function reopen(room?: number): Promise<void> {
  const show = (views: Iterable<View>, isWhole: boolean, hasAllOpen = isWhole) => {
    const cards = [...views].filter((item) => item.kind === "card");
    shown = { titles: cards.map(({ view }) => view.title).sort(), isWhole: isWhole && hasAllOpen };
  };
  shown = { titles: [], isWhole: false };
  mirror = new Mirror(new Cache(vault), { show }, room);
  await mirror.load();
}

async function pull(cloud: Published, manifest = cloud.manifest()): Promise<Verdict> {
  const after = mirror.cursor.epoch === manifest.epoch ? mirror.cursor.after : 0;
  const rows = [...cloud.rows.values()].filter(({ seq }) => seq > after);
  const page = rows.sort((a, b) => a.seq - b.seq).slice(0, PAGE_ROWS);
  const keys = await cloud.keys();
  return mirror.take(keys.number, manifest, await keys.openPage(page), rows.length > page.length);
}

async function sync(cloud: Published, manifest = cloud.manifest()): Promise<Verdict> {
  for (;;) {
    const verdict = await pull(cloud, manifest);
    if (verdict !== "more") return verdict;
  }
}

async function inStepWith(...ids: string[]): Promise<Published> {
  const cloud = new Published(1);
  for (const id of ids) await cloud.put(id);
  expect(await sync(cloud)).toBe("in_step");
  return cloud;
}

beforeEach(async () => {
  vault = await Vault.open(() => {});
  await reopen();
});

afterEach(async () => {
  vault.close();
  await Vault.erase();
});

test("pages, changes and removals all arrive, and are there after reopening", async () => {
  const cloud = await inStepWith("a", "b", "c", "d", "e");
  await cloud.put("a", "a, changed");
  cloud.remove("b");
  expect(await sync(cloud)).toBe("in_step");

  await reopen();
  expect(shown).toEqual({ titles: ["a, changed", "c", "d", "e"], isWhole: true });
  expect(mirror.cursor).toEqual({ epoch: 1, after: 7 });
});

test("an item of an unknown kind counts towards the check", async () => {
  const cloud = await inStepWith("a");
  await cloud.put("b", "b", "from_a_newer_mac");
  expect(await sync(cloud)).toBe("in_step");
});

test("a removal that the cloud leaves out is cured by a reload", async () => {
  const cloud = await inStepWith("a", "b");
  cloud.remove("a");
  cloud.rows.delete("a");
  expect(await sync(cloud)).toBe("in_step");
  expect(shown.titles).toEqual(["b"]);
});

test.each<[string, (now: Item, before: Item) => Item]>([
  ["an older version", (_, before) => before],
  ["an older body under the new sequence", (now, before) => ({ ...now, body: before.body })],
  ["a forged tombstone", (now) => ({ ...now, body: null })],
  ["bytes that do not open", (now) => ({ ...now, body: "%%%" })],
])("%s fails the check and holds up no other card", async (_, tamper) => {
  const cloud = await inStepWith("a");
  const row = () => cloud.rows.get("a") as Item;
  const before = row();
  await cloud.put("a", "a, changed");
  cloud.rows.set("a", tamper(row(), before));
  expect(await sync(cloud)).toBe("damaged");

  await cloud.put("b");
  expect(await sync(cloud)).toBe("damaged");
  expect(shown.titles).toContain("b");
  expect(shown.isWhole).toBe(false);
});

test("a manifest older than one already seen is refused, even after reopening", async () => {
  const cloud = await inStepWith("a");
  const older = cloud.manifest();
  await cloud.put("b");
  await sync(cloud);
  await reopen();

  cloud.rows.delete("b");
  expect(await sync(cloud, older)).toBe("damaged");
  expect(shown.titles).toEqual(["a", "b"]);
});

test("the old cards stay until a new epoch is complete, and then none of them does", async () => {
  await inStepWith("a", "b");
  const next = new Published(2);
  next.complete = false;
  await next.put("c");
  expect(await sync(next)).toBe("filling");
  expect(shown.titles).toEqual(["a", "b"]);

  next.complete = true;
  await next.put("d");
  expect(await sync(next)).toBe("in_step");
  await reopen();
  expect(shown.titles).toEqual(["c", "d"]);
});

test("a prompt does not wait for a new epoch to fill, and takes its old self's place", async () => {
  await inStepWith("a", "prompt 1");
  const next = new Published(2);
  next.complete = false;
  await next.put("prompt 1", "prompt 1, ended");
  await next.put("prompt 2");
  await next.put("c");
  expect(await sync(next)).toBe("filling");
  expect(shown).toEqual({ titles: ["a", "prompt 1, ended", "prompt 2"], isWhole: false });

  next.remove("prompt 2");
  expect(await sync(next)).toBe("filling");
  expect(shown.titles).toEqual(["a", "prompt 1, ended"]);
  next.complete = true;
  expect(await sync(next)).toBe("in_step");
  expect(shown.titles).toEqual(["c", "prompt 1, ended"]);
});

test.each([
  ["a backlog", 1],
  ["a new epoch", 2],
])("a prompt amid %s is shown after two pulls, and so is each later one", async (_, epoch) => {
  const first = await inStepWith("a");
  const cloud = epoch === 1 ? first : new Published(epoch);
  const addCards = async () => {
    for (let at = 0; at < 6; at++) await cloud.put(`card ${cloud.rows.size}`);
  };
  const titles = ["a"];
  await addCards();
  for (const prompt of ["prompt 1", "prompt 2"]) {
    await cloud.put(prompt);
    await addCards();
    expect([await pull(cloud), await pull(cloud)]).toEqual(["more", "more"]);
    titles.push(prompt);
    expect(shown).toEqual({ titles, isWhole: false });
  }

  // Of the ten pages it has had two, and it fetches no prompt again.
  for (let page = 3; page < 10; page++) expect(await pull(cloud)).toBe("more");
  expect(await pull(cloud)).toBe("in_step");
  expect([shown.titles.length, shown.isWhole]).toEqual([cloud.rows.size, true]);
});

test("the cloud cannot bring back an ended prompt by putting it in a long download", async () => {
  const cloud = await inStepWith("prompt 1");
  const keys = await cloud.keys();
  const serve = async (...rows: (Item | undefined)[]) => {
    await cloud.put("a");
    const page = await keys.openPage([...rows, cloud.rows.get("a")] as Item[]);
    expect(await mirror.take(1, { ...cloud.manifest(), prompts: [] }, page, true)).toBe("more");
  };
  const checked = cloud.rows.get("prompt 1");
  await cloud.put("prompt 1", "ended 1");
  await sync(cloud);
  await cloud.put("prompt 2");
  const unchecked = cloud.rows.get("prompt 2");
  await cloud.put("prompt 2", "ended 2");

  await serve(cloud.rows.get("prompt 2"));
  await serve(checked, unchecked);
  expect(shown.titles).toEqual(["ended 1", "ended 2"]);
});

test("a cloud that promises more and gives nothing does not keep the phone pulling", async () => {
  const cloud = await inStepWith("a");
  expect(await mirror.take(1, cloud.manifest(), [], true)).toBe("in_step");
});

test("the first screen holds the oldest thirty cards, however many there are", async () => {
  await inStepWith(...Array.from({ length: 40 }, (_, at) => `card ${at}`));
  const views = await new Cache(vault).firstScreen();
  expect(views?.map(({ view }) => "order" in view && view.order)).toEqual(
    Array.from({ length: 30 }, (_, at) => at + 1),
  );
});

test("a computer cannot take more than its room, at once or bit by bit", async () => {
  const cloud = new Published(1);
  await reopen(3000);
  await cloud.put("a", "a".repeat(1000));
  await cloud.put("b", "b".repeat(1000));
  expect(await sync(cloud)).toBe("in_step");

  await cloud.put("c", "c".repeat(1000));
  await expect(sync(cloud)).rejects.toThrow("too_much");
  await reopen(3000);
  expect(shown.titles).toHaveLength(2);

  const endless = new Published(2);
  for (let at = 0; at < 50; at++) endless.remove(String(at));
  await expect(sync(endless)).rejects.toThrow("too_much");
  expect(mirror.cursor.after).toBeLessThan(12);
});
