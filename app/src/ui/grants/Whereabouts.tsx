// Whether a prompt rings the phone.
import { useState } from "preact/hooks";
import type { Whereabouts } from "../../generated/types";
import { NOTIFYING, WHEREABOUTS, setWhereabouts } from "../../review/grants";
import { decide } from "../deciding";
import { Button, Segments, Sheet } from "../kit";
import { useClient } from "../surroundings";

const CHOICES = (["auto", "here", "away"] as const).map(
  (mode) => [mode, WHEREABOUTS[mode]] as const,
);

const MEANING: Record<Whereabouts, string> = {
  auto: "Your phone notifies you of a prompt unless you are using the Mac.",
  here: "Your phone stays quiet for what you can answer at the Mac.",
  away: "Your phone notifies you of a prompt, even while the Mac is in use.",
};

function Control() {
  const client = useClient();
  const asked = client.outbox.awaited("whereabouts").at(-1)?.mode;
  const mode = asked ?? client.catalog.mac.value.whereabouts;
  return (
    <>
      <Segments
        label={NOTIFYING}
        choices={CHOICES}
        value={mode}
        onChange={(next) => decide(() => client.send(setWhereabouts(next)))}
      />
      <p class="hint" aria-live="polite">
        {asked ? "Waiting for your Mac to apply this." : MEANING[mode]}
      </p>
      <p class="hint">
        Prompts are always in the app, and the agent’s own dialog works at your desk.
      </p>
    </>
  );
}

export function WhereaboutsSetting() {
  return (
    <section class="group">
      <h2 class="caption">{NOTIFYING}</h2>
      <Control />
    </section>
  );
}

/** A forgotten Here would keep the phone silent, so a fixed choice stays in view. */
export function WhereaboutsReminder() {
  const { whereabouts } = useClient().catalog.mac.value;
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      {whereabouts !== "auto" && (
        <Button icon={whereabouts === "here" ? "mac" : "phone"} onClick={() => setOpen(true)}>
          {WHEREABOUTS[whereabouts]}
        </Button>
      )}
      {isOpen && (
        <Sheet title={NOTIFYING} onClose={() => setOpen(false)}>
          <div class="group">
            <Control />
          </div>
        </Sheet>
      )}
    </>
  );
}
