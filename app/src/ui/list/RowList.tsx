// A scrolling list that renders only the rows in view, and holds still while rows come and go.
// It opens where it was left, and points to what has arrived above the screen.
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useReducer, useRef, useState } from "preact/hooks";
import type { Client } from "../../review/client";
import { type Listed, keyOf } from "../../review/merge";
import { noteScrolledByApp } from "../aim";
import { On, useShown } from "../computers";
import { Button, Empty } from "../kit";
import { type ListPlace, listPlaces } from "../place";
import { hrefOf, isMerged, route } from "../route";
import { useClient, windowHeight } from "../surroundings";
import { RowItem } from "./RowItem";
import { isPicked, isSelectable, selectTo, selection, toggle } from "./selecting";

/** A row's height follows from its kind, so nothing is measured. */
const ROW_REM = 6.5;
const DENSE_ROW_REM = 4;
const PROMPT_REM = 7.75;
const ENDED_PROMPT_REM = 9;
const SPARE_ROWS = 6;

interface Props {
  rows: readonly Listed[];
  /** Whether each row says which feed it is from. */
  namesFeed?: boolean;
  /** Words to show in place of a row's own summary. */
  excerptOf?: (listed: Listed) => string | null;
  empty: ComponentChildren;
  /** Whether it can have finished things, which load last. */
  hasHistory?: boolean;
}

export function RowList({ empty, hasHistory, ...list }: Props) {
  const [shown, own] = [useShown(), useClient()];
  const [rem] = useState(() => parseFloat(getComputedStyle(document.documentElement).fontSize));
  const clients = isMerged(route.value.place) ? shown : [own];
  const loaded = clients.filter(
    ({ catalog }) => catalog.isWhole.value || (!hasHistory && catalog.hasAllOpen.value),
  );
  if (list.rows.length > 0) return <Window {...list} loaded={loaded} rem={rem} />;
  if (loaded.length > 0) return <>{empty}</>;
  if (clients.every(({ transport }) => transport.connection.value.state === "unreachable")) {
    return (
      <Empty icon="offline" title={`Cannot reach your ${clients.length > 1 ? "computers" : "Mac"}`}>
        Your cards will appear as soon as there is a connection.
      </Empty>
    );
  }
  return (
    <output class="skeleton" aria-label="Loading cards">
      <span />
      <span />
      <span />
      <span />
    </output>
  );
}

/** Where each row begins, in pixels, and then where the last one ends. */
function topsOf(rows: readonly Listed[], rem: number, rowRem: number): number[] {
  let top = 0;
  const bottoms = rows.map(({ row: { card, lane } }) => {
    const prompt = lane === "done" ? ENDED_PROMPT_REM : PROMPT_REM;
    const plain = card?.prompt ? ROW_REM : rowRem;
    return (top += rem * (card?.prompt?.origin ? prompt : plain));
  });
  return [0, ...bottoms];
}

const rowAt = (tops: number[], offset: number) => tops.findLastIndex((top) => top <= offset);

/** Carries a place over to the rows as they are now. If its row has gone, the next one takes over. */
function follow(place: ListPlace, rows: readonly Listed[], loaded: readonly Client[]): void {
  const ids = rows.map(({ key }) => key);
  const [known, present] = [new Set(place.ids), new Set(ids)];
  const isAtTop = place.first === 0 && place.within <= 0;
  const anchor = place.ids.slice(place.first).find((id) => present.has(id));
  const kept = anchor ? ids.indexOf(anchor) : Math.min(place.first, ids.length - 1);
  place.first = isAtTop ? 0 : kept;
  place.ids = ids;
  const isUnseen = ({ key, client }: Listed) =>
    place.unseen.has(key) || (loaded.includes(client) && !known.has(key));
  place.unseen = new Set(
    rows
      .slice(0, place.first)
      .filter(isUnseen)
      .map(({ key }) => key),
  );
}

function placeOf(list: string): ListPlace {
  const top = {
    ids: [],
    first: 0,
    within: 0,
    inView: 0,
    unseen: new Set<string>(),
    lastOpen: null,
  };
  const place = listPlaces.get(list) ?? top;
  listPlaces.set(list, place);
  return place;
}

interface WindowProps extends Omit<Props, "empty"> {
  /** The computers whose rows are all here, so that any more have just arrived. */
  loaded: readonly Client[];
  /** In pixels. */
  rem: number;
}

function Window({ rows, namesFeed = false, excerptOf, loaded, rem }: WindowProps) {
  const own = useClient();
  const isDense = own.transport.place === "desktop";
  const rowRem = isDense ? DENSE_ROW_REM : ROW_REM;
  const open = route.value.open && keyOf(own, route.value.open);
  const scroller = useRef<HTMLDivElement>(null);
  const [place] = useState(() => placeOf(hrefOf(route.value.place)));
  const [, redraw] = useReducer<number, void>((count) => count + 1, 0);
  const laidOut = useRef<{ tops: number[]; loaded: readonly Client[] } | null>(null);

  const notePlace = () => {
    if (!scroller.current || !laidOut.current) return;
    const [{ scrollTop, clientHeight }, { tops }] = [scroller.current, laidOut.current];
    place.first = Math.max(0, rowAt(tops, scrollTop));
    place.within = scrollTop - (tops[place.first] ?? 0);
    place.inView = rowAt(tops, scrollTop + clientHeight) - place.first;
    for (const id of place.unseen)
      if (place.ids.indexOf(id) >= place.first) place.unseen.delete(id);
  };
  const tops = useMemo(() => {
    // Read before the list shrinks, which would clamp it.
    notePlace();
    follow(place, rows, laidOut.current?.loaded ?? loaded);
    return topsOf(rows, rem, rowRem);
  }, [rows]);
  const topOf = (at: number) => tops[at] ?? 0;

  useLayoutEffect(() => {
    laidOut.current = { tops, loaded };
    const top = topOf(place.first) + place.within;
    // Setting it, even to what it is, would stop a flick.
    if (scroller.current && Math.abs(scroller.current.scrollTop - top) >= 1)
      scroller.current.scrollTop = top;
    notePlace();
  }, [tops, loaded.length]);

  useLayoutEffect(() => {
    const at = rows.findIndex(({ key }) => key === open);
    if (!scroller.current || at < 0) return;
    place.lastOpen = open;
    const { scrollTop, clientHeight } = scroller.current;
    const lowest = topOf(at + 1) - clientHeight;
    scroller.current.scrollTop = Math.min(topOf(at), Math.max(scrollTop, lowest));
  }, [open]);

  const { first } = place;
  const onScroll = () => {
    notePlace();
    if (place.first !== first) redraw();
  };
  const showUnseen = () => {
    scroller.current?.scrollTo(0, topOf(place.ids.findIndex((id) => place.unseen.has(id))));
    noteScrolledByApp();
  };

  const height = Math.max(windowHeight.value, screen.height);
  const span = Math.ceil(height / (rowRem * rem)) + 2 * SPARE_ROWS;
  const start = Math.max(0, Math.min(first - SPARE_ROWS, rows.length - span));
  return (
    <>
      <div class="arrivals" aria-live="polite">
        {place.unseen.size > 0 && (
          <Button kind="primary" icon="up" onClick={showUnseen}>
            {place.unseen.size} arrived above
          </Button>
        )}
      </div>
      <div ref={scroller} class={isDense ? "rows is-dense" : "rows"} onScroll={onScroll}>
        <ul style={{ height: `${topOf(rows.length)}px`, paddingTop: `${topOf(start)}px` }}>
          {rows.slice(start, start + span).map((listed, at) => (
            <li
              key={listed.key}
              style={{ height: `${topOf(start + at + 1) - topOf(start + at)}px` }}
              aria-posinset={start + at + 1}
              aria-setsize={rows.length}
            >
              <On client={listed.client}>
                <RowItem
                  row={listed.row}
                  namesFeed={namesFeed}
                  excerpt={excerptOf?.(listed)}
                  isOpen={listed.key === open}
                  tick={
                    selection.value && { isOn: isPicked(listed), isPossible: isSelectable(listed) }
                  }
                  onTick={(isRange) =>
                    isRange ? selectTo(rows, listed, open) : toggle(rows, listed)
                  }
                />
              </On>
            </li>
          ))}
        </ul>
      </div>
    </>
  );
}
