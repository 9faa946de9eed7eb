// What every screen may ask about: the client, the time and the width of the window.
import { signal } from "@preact/signals";
import { createContext } from "preact";
import { useContext, useEffect } from "preact/hooks";
import type { Client } from "../review/client";
import { now } from "../review/clock";

const TICK_MS = 15_000;

export const ClientContext = createContext<Client | null>(null);

export function useClient(): Client {
  const client = useContext(ClientContext);
  if (!client) throw new Error("This screen must be inside the shell.");
  return client;
}

export { now };
const tick = () => (now.value = Date.now());
setInterval(tick, TICK_MS);
document.addEventListener("visibilitychange", tick);

/** Whether a moment is past. The screen learns of it then, and not at the next tick. */
export function useHasPassed(moment: string): boolean {
  const at = Date.parse(moment);
  const hasPassed = now.value >= at;
  useEffect(() => {
    if (hasPassed) return undefined;
    const timer = setTimeout(tick, Math.min(at - Date.now() + 1, TICK_MS));
    return () => clearTimeout(timer);
  }, [at, now.value]);
  return hasPassed;
}

const wide = matchMedia("(min-width: 760px)");

/** Whether a list and a card fit side by side. The stylesheet breaks at the same width. */
export const isWide = signal(wide.matches);
wide.addEventListener("change", () => (isWide.value = wide.matches));

/** Asking the window while a screen is half drawn has the browser lay it out twice. */
export const windowHeight = signal(innerHeight);
addEventListener("resize", () => (windowHeight.value = innerHeight));
