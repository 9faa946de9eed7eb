// The command palette: what the screen offers, every place and every card, by typing a part of its name.
// It only does what a key or a link does, so nothing is approved from it.
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Client } from "../review/client";
import { NOTIFYING, WHEREABOUTS, setWhereabouts } from "../review/grants";
import { fromEach } from "../review/merge";
import { NEW_TASK } from "../review/message";
import { fold } from "../review/search";
import { useClients } from "./computers";
import { decide } from "./deciding";
import { namedKeys } from "./keys";
import { Sheet } from "./kit";
import { selection } from "./list/selecting";
import { type Place, go, openRow, route } from "./route";

const CARDS = 8;

interface Option {
  name: string;
  /** Its shortcut, or where it is. */
  key?: string | undefined;
  detail?: string;
  run: () => void;
}

const PLACES: [string, Place, string?][] = [
  ["Needs you", { name: "inbox" }, "h"],
  ["Snoozed", { name: "snoozed" }],
  ["Agents", { name: "agents" }],
  ["Feeds", { name: "feeds" }],
  ["Search", { name: "search" }, "/"],
  ["Activity", { name: "activity" }, "g"],
  ["Settings", { name: "settings" }],
];

function openIn(place: Place, id: string, client: Client): void {
  selection.value = null;
  if (route.peek().place.name !== place.name) go(place);
  openRow(id, client.id);
}

function optionsOn(client: Client, detail: string): Option[] {
  const feeds = [...client.catalog.feeds.value.values()].flatMap(({ id, name, own }) => [
    { name: `Go to ${name}`, run: () => go({ name: "feed", feed: id, lane: "review" }, client.id) },
    ...(own
      ? []
      : [
          {
            name: `Settings of ${name}`,
            run: () => go({ name: "configure", feed: id }, client.id),
          },
        ]),
  ]);
  const modes = (["auto", "here", "away"] as const).map((mode) => ({
    name: `${NOTIFYING}: ${WHEREABOUTS[mode]}`,
    run: () => decide(() => client.send(setWhereabouts(mode))),
  }));
  const task = { name: "New task", run: () => openIn({ name: "agents" }, NEW_TASK, client) };
  return [...feeds, task, ...modes].map((option) => ({ ...option, detail }));
}

function cardsOn(client: Client, computer: string, fits: (name: string) => boolean): Option[] {
  const found = client.rows.value.filter(({ card }) => card && fits(card.title));
  const [open, done] = [false, true].map((is) =>
    found.filter(({ lane }) => (lane === "done") === is),
  );
  return [...(open ?? []), ...(done ?? [])].slice(0, CARDS).map(({ id, feed, card }) => ({
    name: card?.title ?? "",
    detail: [computer, client.catalog.feeds.value.get(feed)?.name].filter(Boolean).join(" · "),
    run: () => openIn({ name: "inbox" }, id, client),
  }));
}

interface Props {
  onSearch: (words: string) => void;
  onClose: () => void;
}

export function Palette({ onSearch, onClose }: Props) {
  const clients = useClients();
  const [typed, setTyped] = useState("");
  const [offered] = useState(namedKeys);
  const [at, setAt] = useState(0);
  const list = useRef<HTMLDivElement>(null);
  const id = useId();

  const words = fold(typed).split(/\s+/).filter(Boolean);
  const fits = (name: string) => words.every((word) => fold(name).includes(word));
  const computerOf = (client: Client) => (clients.length > 1 ? client.name.value : "");
  const commands: Option[] = [
    ...offered,
    ...PLACES.map(([name, place, key]) => ({ name: `Go to ${name}`, key, run: () => go(place) })),
    ...fromEach(clients, (client) => optionsOn(client, computerOf(client))),
  ];
  const options = commands.filter(({ name }) => fits(name));
  if (words.length > 0) {
    options.push(...fromEach(clients, (client) => cardsOn(client, computerOf(client), fits)), {
      name: `Search everything for “${typed.trim()}”`,
      run: () => onSearch(typed.trim()),
    });
  }
  const chosen = Math.min(at, options.length - 1);
  useLayoutEffect(() => {
    list.current?.children[chosen]?.scrollIntoView({ block: "nearest" });
  }, [chosen, typed]);

  // Once the sheet has gone, so that what this opens can take the focus.
  const choose = ({ run }: Option) => {
    onClose();
    setTimeout(run);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const option = options[chosen];
    if (event.isComposing) return;
    if (step) setAt((chosen + step + options.length) % options.length);
    else if (event.key === "Enter" && option && !event.repeat) choose(option);
    else return;
    event.preventDefault();
  };

  /* oxlint-disable jsx-a11y/prefer-tag-over-role, jsx-a11y/click-events-have-key-events -- the field has the keys */
  return (
    <Sheet title="Commands" onClose={onClose}>
      <input
        type="text"
        class="palette-field"
        role="combobox"
        aria-label="Command or card"
        aria-expanded
        aria-controls={id}
        aria-activedescendant={`${id}-${chosen}`}
        placeholder="Type a command, a feed or a card"
        autocomplete="off"
        value={typed}
        onKeyDown={onKeyDown}
        onInput={(event) => {
          setTyped(event.currentTarget.value);
          setAt(0);
        }}
      />
      <div ref={list} id={id} class="palette" role="listbox" aria-label="Matches" tabIndex={0}>
        {options.map((option, place) => (
          <div
            key={place}
            id={`${id}-${place}`}
            role="option"
            tabIndex={-1}
            aria-selected={place === chosen}
            onClick={() => choose(option)}
          >
            <span dir="auto">{option.name}</span>
            {option.detail && <small>{option.detail}</small>}
            {option.key && option.key.length <= 2 && (
              <kbd aria-hidden="true">{option.key.toUpperCase()}</kbd>
            )}
          </div>
        ))}
      </div>
    </Sheet>
  );
}
