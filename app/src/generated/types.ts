// Generated from the Rust types. To refresh it:
// ASSENT_WRITE_TYPES=1 cargo test -p mobile-bridge --test app_types

export const PROTOCOL = 1;
export const SCHEMA = 2;
export const ADDRESS_PATTERN = "[\\p{L}\\p{N}][\\p{L}\\p{M}\\p{N}._%+'-]*@(?:[\\p{L}\\p{M}\\p{N}-]+\\.)+\\p{L}[\\p{L}\\p{M}\\p{N}-]*[\\p{L}\\p{M}\\p{N}]";
export const TEXT_BYTES = 131072;
export const MESSAGE_BYTES = 32768;
export const EDIT_BYTES = 524288;
export const UNDO_HOLD_MS = 5000;
export const FULL_ACCESS_MINUTES = 720;
export const UNFILTERED_LIFE_MS = 600000;
export const SNOOZE_DAYS = 366;
export const FEEDBACK_CARDS = 500;
export const APP_BRIDGE = "bridge-v1";
export const APP_STATE_BYTES = 65536;
export const APP_STATE_DEPTH = 32;
export const APP_INPUT_BYTES = 16384;
export const APP_URL_BYTES = 2048;
export const APP_CALLS_PER_MINUTE = 30;
export const APP_CALL_TIME_MS = 20000;
export const RING_BYTES = 6144;
export const COMMAND_BYTES = 1048576;
export const MAILBOX_COMMANDS = 500;
export const MAILBOX_BYTES = 8388608;

/**
 * Milliseconds since 1970 in the database, and RFC 3339 in JSON.
 */
export type Timestamp = string;

export type FeedId = string;

export type CardId = string;

export type WorkId = string;

export type Digest = string;

export type Role = "user" | "agent" | "assent";

export type EventKind = "feed_created" | "lane_bound" | "card_created" | "card_updated" | "card_dismissed" | "card_returned" | "work_queued" | "work_approved" | "work_edited" | "work_claimed" | "work_verified" | "work_released" | "work_completed" | "work_failed" | "work_blocked" | "work_cancelled" | "work_stale" | "work_outcome_unknown" | "work_settled" | "command_undone" | "device_paired" | "device_revoked" | "cloud_taken_over" | "backup_restored" | "data_deleted" | "work_requeued" | "prompt_answered" | "prompt_withdrawn" | "grant_added" | "grant_used" | "grant_revoked" | "feed_archived" | "feed_restored" | "document_revised" | "proposal_made" | "proposal_applied" | "proposal_dropped" | "run_recorded" | "sweep_recorded" | "card_superseded" | "card_removed" | "pass_begun" | "learning_agreed" | "learning_declined" | "work_started" | "work_main_succeeded" | "executor_changed" | "app_allowed" | "app_disallowed" | "app_quarantined" | "app_reinstated" | "images_allowed" | "images_stopped" | "card_snoozed" | "unfiltered_allowed" | "unfiltered_stopped" | "viewed_unfiltered";

export type CardStatus = "to_review" | "queued" | "working" | "blocked" | "done";

/**
 * How a card came to be done.
 */
export type Disposition = "completed" | "archived" | "dismissed" | "removed";

export type WorkKind = "instruction" | "choice" | "approved_action" | "cleanup" | "feedback" | "recollection" | "revision" | "learning";

export type WorkStatus = "queued" | "working" | "blocked" | "outcome_unknown" | "completed" | "failed" | "cancelled" | "stale";

export type Shown = string;

export type Link = { 
/**
 * The URL, or words that stand in for it.
 */
text: Shown, 
/**
 * Whether `text` is a whole web or mail URL.
 */
opens: boolean, };

export type BlockView = { label: Shown | null, title: Shown | null, text: Shown | null, } & ({ "type": "rich_text" } | { "type": "memo" } | { "type": "clarification" } | { "type": "email_thread" } | { "type": "receipt" } | { "type": "code" } | { "type": "editable_text", value: Shown, 
/**
 * False if the filter altered the text, which must not flow back into the Mac's copy, or
 * if no approval would carry an edit.
 */
editable: boolean, } | { "type": "evidence", items: Array<EntryView>, } | { "type": "options", items: Array<EntryView>, } | { "type": "checklist", items: Array<EntryView>, } | { "type": "routine", items: Array<RoutineItemView>, } | { "type": "diff", before: Shown, after: Shown, } | { "type": "profile", name: Shown, subtitle: Shown | null, link: Link | null, image: Link | null, links: Array<EntryView>, } | { "type": "image", alt: Shown | null, 
/**
 * Differs when the picture does, and says nothing about it.
 */
serial: number, delivery: Delivery, } | { "type": "video", name: Shown | null, link: Link, } | { "type": "chart", unit: Shown | null, max: number | null, series: Array<Shown>, rows: Array<ChartRowView>, note: Shown | null, } | { "type": "app", block: Shown, name: Shown, } | { "type": "unknown", name: Shown, });

/**
 * How far an image has got towards a screen.
 */
export type Delivery = { "state": "off" } | { "state": "waiting", width: number, height: number, } | { "state": "ready", width: number, height: number, copy: FileView, 
/**
 * On the Mac only.
 */
original: FileView | null, };

export type FileView = { hash: Digest, mediaType: string, };

export type EntryView = { label: Shown, detail: Shown | null, link: Link | null, checked: boolean, };

export type ChartRowView = { label: Shown, values: Array<number | null>, detail: Shown | null, };

/**
 * What the approval sheet shows, together with the block that `artifact` names.
 */
export type ApprovalView = { label: Shown, instruction: Shown, 
/**
 * An index into the card's blocks.
 */
artifact: number | null, 
/**
 * Without the addresses in a draft, which change as the user types.
 */
recipients: Array<Shown>, account: Shown | null, cleanup: Shown | null, external: boolean, 
/**
 * Set if Assent carries the action out itself. Otherwise an agent does.
 */
execution?: ExecutionView, 
/**
 * The Mac was restored from a backup, after which this may have been done. Approving it needs
 * `despiteDuplicate`.
 */
possiblyDone: boolean, 
/**
 * Set if this action of the card's has already happened.
 */
doneBefore?: DoneBefore, 
/**
 * What the filter held back from any of this. If anything, only the Mac can approve.
 */
withheld: Array<string>, 
/**
 * Set if `show_unfiltered` would show all that was withheld.
 */
canUnfilter?: boolean, };

export type ExecutionView = { name: Shown, 
/**
 * `None` if it was removed or no longer fits the action, which then cannot be approved.
 */
executor: ExecutorView | null, 
/**
 * It runs when the agent says so, not at once.
 */
waitsForAgent: boolean, };

/**
 * What an executor can touch, as the user is shown it.
 */
export type ExecutorView = { name: Shown, description: Shown, 
/**
 * Another host that does the work, outside the sandbox. `None` for the Mac itself.
 */
runsOn: Shown | null, read: Array<Shown>, write: Array<Shown>, hosts: Array<Shown>, 
/**
 * The names of the variables that it is given.
 */
env: Array<Shown>, sshAgent: boolean, checksAccount: boolean, readOnly: boolean, };

export type Phase = "awaiting_verification" | "verified" | "outcome_unknown" | "cleanup_pending" | "completed" | "blocked";

/**
 * Who says that an action happened. Assent vouches only for its own runs.
 */
export type Witness = "executor" | "agent" | "user";

export type AppId = string;

export type CallId = string;

export type AppAccess = "not_allowed" | "asks_more" | "allowed";

export type AppAsks = { tools: Array<ToolView>, routes: Array<Shown>, 
/**
 * What the filter held back from this. If anything, only the Mac can allow it.
 */
withheld: Array<string>, };

export type ToolView = { name: Shown, 
/**
 * `None` if the user no longer lets apps call it. Unless it is read-only, each call is approved.
 */
executor: ExecutorView | null, };

/**
 * Opens the app on a page of its own, in a browser that could see its card anyway.
 */
export type AppLink = { id: string, expiresAt: Timestamp, };

export type AppRequest = { "kind": "tool", name: string, input: string, } | { "kind": "get", url: string, };

export type AppView = { id: AppId, feed: FeedId, card: CardId, 
/**
 * With `card`, this matches it to its block.
 */
block: Shown, 
/**
 * The precondition on `id`. It must never reach the frame.
 */
capability: Digest, 
/**
 * The version on the card.
 */
published: Shown, 
/**
 * That or, after a quarantine, an earlier one. `None` if none is left to run.
 */
running: Shown | null, 
/**
 * Newest first.
 */
versions: Array<AppVersionView>, access: AppAccess, asks: AppAsks, 
/**
 * As JSON. It may not parse unless it is `stateWhole`.
 */
state: Shown, 
/**
 * False if the filter altered the state, which can then be changed only on the Mac.
 */
stateWhole: boolean, 
/**
 * The precondition on `<id>/state`.
 */
stateDigest: Digest, link: AppLink | null, 
/**
 * When the saved state and the access go, unless the app saves or calls before.
 */
expiresAt: Timestamp, };

export type AppVersionView = { version: Shown, name: Shown, quarantined: boolean, };

export type BundleView = { app: AppId, feed: FeedId, version: Shown, 
/**
 * `None` if the filter would alter it, in which case it runs only on the Mac.
 */
html: Shown | null, };

export type CallView = { id: CallId, app: AppId, 
/**
 * The id of the `call_app` command.
 */
command: string, reply: ReplyView, };

export type ReplyView = { "kind": "answered", text: Shown, status: number | null, withheld: Array<string>, } | { "kind": "failed", why: Shown, } | { "kind": "approval", card: CardId, };

/**
 * Names a folder under the home, so it is kept to a plain lower-case word.
 */
export type AgentName = string;

export type RunnerState = "idle" | "running" | "failing" | "capped";

export type Whereabouts = "auto" | "here" | "away";

export type Scope = "once" | "conversation" | "project" | "everywhere";

export type RuleView = { "kind": "command", command: Shown, conditions: Shown | null, } | { "kind": "tool", name: Shown, } | { "kind": "tool", name: Shown, reach: Reach, conditions: Shown | null, } | { "kind": "edits" } | { "kind": "reads" } | { "kind": "everything" };

export type PromptKind = "ask" | "permission" | "plan" | "notice";

export type PromptView = { kind: PromptKind, expiresAt: Timestamp, 
/**
 * Those of the only question, for the answer `choose`.
 */
options: Array<Shown>, 
/**
 * If there are any, the answer is `reply`.
 */
questions: Array<QuestionView>, 
/**
 * Whether a plan takes the answer `allow_edits`.
 */
offersEdits: boolean, 
/**
 * What allowing it for more than once would grant. Without one, it can only be allowed once.
 */
offer: OfferView | null, 
/**
 * What the filter held back from any of this. If anything, the phone can only deny.
 */
withheld: Array<string>, 
/**
 * Set if `show_unfiltered` would show all that was withheld.
 */
canUnfilter?: boolean, hindrance: Hindrance | null, origin: OriginView | null, 
/**
 * Set once it has ended.
 */
outcome: OutcomeView | null, 
/**
 * The outcome of an answer in one text, for apps that do not know `outcome`.
 */
answer: Shown | null, };

export type OfferView = { rule: RuleView, project: Shown, 
/**
 * Each part of a command that can be granted by its first words, for `allow_leading`.
 */
leading?: Array<LeadingView>, };

/**
 * The user's side of a prompt. `view_hash` is of what was on the screen.
 */
export type Answer = { "kind": "allow", viewHash: Digest, scope: Scope, } | { "kind": "allow_leading", viewHash: Digest, scope: Scope, words: Array<number>, } | { "kind": "allow_edits", viewHash: Digest, } | { "kind": "choose", viewHash: Digest, option: number, } | { "kind": "reply", viewHash: Digest, replies: Array<Picked>, } | { "kind": "deny", reason: string | null, };

/**
 * A reply as the app sends it. Options go by position, so that no filtered text flows back.
 */
export type Picked = { options: Array<number>, text: string | null, };

export type Typing = "text" | "number";

export type Fate = "waiting" | "handed" | "taken" | "missed" | "unknown" | "elsewhere" | "expired" | "dismissed" | "gone";

/**
 * Why the app cannot say yes to a prompt.
 */
export type Hindrance = "too_large" | "at_the_mac";

/**
 * The question's words and options are in an `options` block, and so within the view's hash.
 */
export type QuestionView = { block: number, several: boolean, typing: Typing | null, optional: boolean, };

export type LeadingView = { 
/**
 * The first words, each as it would be typed.
 */
words: Array<Shown>, 
/**
 * How many of them may be granted, fewest first.
 */
lengths: Array<number>, };

export type OriginView = { 
/**
 * `None` for a script.
 */
agent: Shown | null, 
/**
 * The whole path, since two projects can have one name.
 */
project: Shown, branch: Shown | null, 
/**
 * The first words of the user's request.
 */
conversation: Shown | null, beganAt: Timestamp | null, subagent: Shown | null, 
/**
 * The feed whose runner started the agent.
 */
runner: Shown | null, };

export type OutcomeView = { 
/**
 * Never `handed`, which is `waiting` to the user.
 */
fate: Fate, 
/**
 * How it stands, in a few words.
 */
text: Shown, 
/**
 * Whether the answer was a refusal.
 */
refused: boolean, 
/**
 * What the user chose, unless `text` says it.
 */
chosen: Shown | null, reason: Shown | null, 
/**
 * Those that answered in the user's place.
 */
grants: Array<GrantedView>, };

export type GrantedView = { rule: RuleView, scope: Scope, };

export type Reach = "leading" | "domain" | "folder";

export type GrantView = { id: string, rule: RuleView, scope: Scope, project: Shown | null, 
/**
 * Whose conversation it is, for that scope.
 */
agent: Shown | null, createdAt: Timestamp, 
/**
 * A grant can still be listed after this, when it no longer counts.
 */
expiresAt: Timestamp | null, };

/**
 * It is published once any of it has changed. Until then the mode is `auto` and nothing is granted.
 */
export type MacView = { id: string, whereabouts: Whereabouts, grants: Array<GrantView>, 
/**
 * An older Mac has none.
 */
agents?: AgentsView, 
/**
 * Whether a phone may send `show_unfiltered`. An older Mac does not say.
 */
allowsUnfiltered?: boolean, };

export type ConversationId = string;

export type ProjectId = string;

/**
 * It holds for a folder and all that is under it.
 */
export type ProjectAccess = "start" | "follow" | "hidden";

/**
 * Unless conversations are `shared`, a phone gets none of them, and no agent or project.
 */
export type AgentsView = { shared: boolean, agents: Array<AllowedAgentView>, 
/**
 * A phone gets only those in which it may start a task.
 */
projects: Array<ProjectView>, };

export type AllowedAgentView = { id: AgentName, title: Shown, mode: Shown, };

export type ProjectView = { id: ProjectId, path: Shown, access: ProjectAccess, };

export type ConversationState = "working" | "needs_you" | "finished" | "failed" | "ended";

export type MessageState = "waiting" | "sending" | "unconfirmed" | "undeliverable";

export type LineKind = "user" | "agent" | "tool" | "note";

export type FileState = "added" | "modified" | "deleted";

/**
 * Whether the Mac would accept something, and what that does or why it would not.
 */
export type Ability = { possible: boolean, note: Shown | null, };

export type ConversationView = { id: ConversationId, agent: Shown, 
/**
 * The whole path, since two projects can have one name.
 */
project: Shown, branch: Shown | null, title: Shown | null, state: ConversationState, since: Timestamp, beganAt: Timestamp, 
/**
 * A reply and a stop name this. It moves when a turn ends, or the user speaks at the Mac.
 */
turn: number, 
/**
 * Why its last turn failed.
 */
trouble: Shown | null, 
/**
 * Its open prompts and notices.
 */
prompts: Array<CardId>, 
/**
 * One that is delivered leaves these, and becomes a line.
 */
messages: Array<MessageView>, 
/**
 * The id of the `start` that began it.
 */
startedBy: string | null, 
/**
 * The mode in which Assent runs it, or would.
 */
mode: Shown | null, reply: Ability, stop: Ability, isStopping: boolean, 
/**
 * Its first pages have been dropped.
 */
isCut: boolean, 
/**
 * The command that continues it in a terminal. Only on the Mac, while no process has it.
 */
continueWith: Shown | null, };

export type MessageView = { 
/**
 * That of its `reply` or `start`.
 */
id: string, text: Shown, at: Timestamp, state: MessageState, 
/**
 * What it is waiting for, or why it failed.
 */
note: Shown | null, };

/**
 * A turn, or part of a long one.
 */
export type PageView = { id: string, conversation: ConversationId, number: number, lines: Array<LineView>, };

export type LineView = { kind: LineKind, text: Shown, at: Timestamp, 
/**
 * The message from the app that this was.
 */
message: string | null, };

/**
 * The answer to the `show_changes` whose id is `command`.
 */
export type ChangesView = { id: string, conversation: ConversationId, command: string, at: Timestamp, files: Array<FileChangeView>, 
/**
 * How many more files have changed.
 */
more: number, problem: Shown | null, };

export type FileChangeView = { path: Shown, state: FileState, added: number, removed: number, 
/**
 * Unified hunks, with no file header. Without it, `note` says why.
 */
diff: Shown | null, note: Shown | null, };

/**
 * A card's words, for an approval that has no artifact and so binds them all.
 */
export type BoundCardView = { title: Shown, eyebrow: Shown | null, why: Shown | null, focus: Shown | null, blocks: Array<BlockView>, };

/**
 * It holds secrets, so it cannot be printed.
 */
export type Unfiltered = { "kind": "prompt", title: Shown, blocks: Array<BlockView>, options: Array<Shown>, 
/**
 * What no phone is ever shown. If anything, it can still only be denied.
 */
withheld: Array<string>, } | { "kind": "approval", approval: ApprovalView, artifact: BlockView | null, 
/**
 * Set if the approval binds the whole card.
 */
card: BoundCardView | null, } | { "kind": "too_large" };

/**
 * The answer to the `show_unfiltered` whose id is `command`.
 */
export type UnfilteredView = { id: string, command: string, 
/**
 * An `Unfiltered`, which the bridge seals for the phone that asked.
 */
sealed: string | null, };

export type RunnerView = { 
/**
 * `capped` ends by itself at `notBefore`.
 */
state: RunnerState, 
/**
 * Why the last run failed.
 */
error: Shown | null, notBefore: Timestamp | null, everyMinutes: number | null, };

export type LaneView = { agent: AgentName, 
/**
 * Until then the agent has said that it is listening.
 */
presentUntil: Timestamp | null, label: Shown | null, runner: RunnerView | null, };

export type RunId = string;

export type SweepId = string;

export type ProposalId = string;

export type DocumentId = string;

export type DocumentKind = "workspace_policy" | "purpose" | "policy" | "source";

/**
 * A source's boundary. It is kept apart from prose, so that no policy can widen it.
 */
export type Access = { name: string, connector: string | null, account: string | null, 
/**
 * What may be read, such as labels, channels or repositories.
 */
scopes: Array<string>, 
/**
 * What may be done there.
 */
permissions: Array<string>, enabled: boolean, };

export type Contents = { 
/**
 * The purpose, the policy or the source's recipe.
 */
text: string, 
/**
 * Set for a source, and for nothing else.
 */
access: Access | null, };

export type RevisionOrigin = "created" | "edited" | "proposal" | "reverted" | "imported" | "removed";

export type ProposalOrigin = "steering" | "learning" | "request";

export type RunStatus = "completed" | "partial" | "failed";

/**
 * What of a card is waiting for the next pass.
 */
export type Waiting = "card" | "update";

export type MindState = "fresh" | "stale" | "unavailable";

export type SignalKind = "changed_now" | "ongoing" | "unresolved";

export type ObservationKind = "source_receipt" | "chronicle_ocr";

export type Signal = { id: string, kind: SignalKind, title: string, summary: string, observationIds: Array<string>, };

export type Observation = { id: string, kind: ObservationKind, title: string, app: string | null, observedFrom: Timestamp | null, observedTo: Timestamp | null, excerpt: string, 
/**
 * The full window.
 */
fullText?: string, };

export type MindUpdate = { id: string, state: MindState, publishedAt: Timestamp, observedFrom: Timestamp | null, observedTo: Timestamp | null, summary: string, signals: Array<Signal>, observations: Array<Observation>, };

export type RoutineItemView = { id: Shown, label: Shown, detail: Shown | null, };

export type RevisionView = { number: number, origin: RevisionOrigin, at: Timestamp, contents: Contents, 
/**
 * False if the filter altered it, so that only the Mac can edit it or go back to it.
 */
whole: boolean, };

/**
 * A revision that is older than those which its document's view lists.
 */
export type EarlierView = { id: string, feed: FeedId | null, document: DocumentId, revision: RevisionView, };

/**
 * What feedback did to a card, which is not always what the agent asked for.
 */
export type Judged = { "kind": "kept", from: number, to: number, } | { "kind": "removed" } | { "kind": "decided" };

export type JudgedView = { card: CardId, outcome: Judged, };

export type RunView = { id: RunId, status: RunStatus, at: Timestamp, error: Shown | null, };

/**
 * A document that was never written has no view. It is empty, at revision 0.
 */
export type DocumentView = { id: DocumentId, feed: FeedId | null, role: DocumentKind, 
/**
 * The latest few, newest first. The first is the document as it stands.
 */
revisions: Array<RevisionView>, 
/**
 * For a source.
 */
lastRun: RunView | null, 
/**
 * Its latest failure, until the user has seen it.
 */
failure: RunView | null, };

/**
 * It leaves the projection once it is decided.
 */
export type ProposalView = { id: ProposalId, feed: FeedId, digest: Digest, document: DocumentId, role: DocumentKind, 
/**
 * It can be applied only while this is the document's revision. 0 for a new source.
 */
base: number, 
/**
 * It would bring back a source that the user removed.
 */
restores: boolean, origin: ProposalOrigin, at: Timestamp, rationale: Shown | null, 
/**
 * How many of the user's decisions a learning proposal was made from.
 */
lessons: number | null, before: Contents, after: Contents, 
/**
 * False if the filter altered either side, so that only the Mac can apply it.
 */
whole: boolean, };

export type SnapshotView = { run: RunId, 
/**
 * The source's name.
 */
source: Shown, at: Timestamp, 
/**
 * The source's own words, never to be read as Markdown. `None` if it failed its integrity check.
 */
text: Shown | null, };

export type EvidenceView = { 
/**
 * When it last came to say something else, after the card was first shown.
 */
changedAt: Timestamp | null, 
/**
 * A newer sweep has overtaken it, so nothing on the card can be approved.
 */
superseded: boolean, snapshots: Array<SnapshotView>, 
/**
 * Whether the card cites more than these.
 */
more: boolean, };

export type SignalView = { kind: SignalKind, title: Shown, summary: Shown, 
/**
 * Indexes into the update's observations.
 */
observations: Array<number>, };

export type ObservationView = { kind: ObservationKind, title: Shown, app: Shown | null, from: Timestamp | null, excerpt: Shown, };

/**
 * The latest update.
 */
export type MindView = { id: string, update: Shown, state: MindState, publishedAt: Timestamp, 
/**
 * After this a `fresh` update counts as stale.
 */
freshUntil: Timestamp, summary: Shown, signals: Array<SignalView>, observations: Array<ObservationView>, };

export type SweepView = { id: SweepId, at: Timestamp, };

export type FeedView = { id: FeedId, digest: Digest, order: number, name: Shown, purpose: Shown | null, 
/**
 * The agent of the first lane. Without one, work waits.
 */
agent: AgentName | null, lanes: Array<LaneView>, approvalHours: number, 
/**
 * Assent's own feed of prompts, which takes no instructions.
 */
own: boolean, archived: boolean, 
/**
 * How many review passes have begun.
 */
pass: number, 
/**
 * While a pass is open, new cards and updates wait for the next.
 */
passOpen: boolean, sweep: SweepView | null, learningOffered: boolean, sendsImages: boolean, };

export type Tone = "waiting" | "active" | "good" | "warn" | "bad" | "quiet";

export type Standing = { text: string, tone: Tone, 
/**
 * Who vouches for it, or what it means for the action.
 */
note: Shown | null, 
/**
 * It holds only for as long as the daemon is running.
 */
isLive: boolean, };

export type CardStanding = { 
/**
 * The work that explains it.
 */
work: WorkId | null, text: string, tone: Tone, 
/**
 * Who vouches for it, or what it means for the action.
 */
note: Shown | null, 
/**
 * It holds only for as long as the daemon is running.
 */
isLive: boolean, };

export type DoneView = { label: Shown, at: Timestamp, };

export type DoneBefore = { at: Timestamp, 
/**
 * With the same text, for the same recipients.
 */
exactly: boolean, };

export type CardAct = "approve" | "choose" | "dismiss" | "instruct" | "return" | "revive" | "snooze";

export type WorkAct = "cancel" | "requeue" | "retry" | "settle" | "skip_cleanup" | "undo" | "acknowledge";

export type CardView = { id: CardId, feed: FeedId, digest: Digest, 
/**
 * Grows with each new card, across feeds. Only an answer to feedback changes it.
 */
order: number, status: CardStatus, disposition: Disposition | null, 
/**
 * A prompt has its `outcome` instead.
 */
standing: CardStanding | null, 
/**
 * Empty for a prompt, whose own view says how it can be answered.
 */
allowed: Array<CardAct>, 
/**
 * The last of its external actions that has happened.
 */
done?: DoneView, 
/**
 * The user has not opened it since it last came to them.
 */
unread?: boolean, snoozedUntil?: Timestamp, title: Shown, eyebrow: Shown | null, why: Shown | null, urgent: boolean, blocks: Array<BlockView>, actions: Array<ActionView>, 
/**
 * Set for a card that rests on source runs.
 */
evidence: EvidenceView | null, 
/**
 * How On Your Mind drew attention to it, if it did.
 */
focus: Shown | null, 
/**
 * A card that waits stays out of the review. One whose update waits cannot be approved.
 */
waiting: Waiting | null, 
/**
 * Set if this is a prompt, which is answered and has no actions.
 */
prompt: PromptView | null, 
/**
 * The kinds of thing that the filter held back from this card.
 */
withheld: Array<string>, 
/**
 * The latest events, oldest first, with repeats folded.
 */
history: Array<HistoryEntry>, createdAt: Timestamp, updatedAt: Timestamp, };

export type ActionView = { label: Shown, primary: boolean, shortcut: Shown | null, digest: Digest, } & ({ "kind": "approve", approval: ApprovalView, } | { "kind": "archive", approval: ApprovalView, } | { "kind": "preset", instruction: Shown | null, } | { "kind": "dismiss" });

export type HistoryEntry = { at: Timestamp, by: Role, event: EventKind, };

export type WorkView = { id: WorkId, feed: FeedId, card: CardId | null, 
/**
 * What a revision is of.
 */
document: DocumentId | null, 
/**
 * What answered feedback did to each card. An older Mac does not say.
 */
judged?: Array<JudgedView>, digest: Digest, order: number, kind: WorkKind, status: WorkStatus, standing: Standing, allowed: Array<WorkAct>, 
/**
 * The command whose words it carries, which an edit changes.
 */
command: string | null, 
/**
 * The lane that may claim it.
 */
agent: AgentName | null, requestedBy: Role, instruction: Shown, 
/**
 * A queued instruction that the filter left as it is.
 */
editable: boolean, external: boolean, 
/**
 * How far an approval has got.
 */
phase: Phase | null, executor: Shown | null, 
/**
 * Assent itself has it in hand, so it needs no agent and cannot be given to one.
 */
gateway: boolean, 
/**
 * Its executor has started and not ended. Nothing can be decided meanwhile.
 */
running: boolean, 
/**
 * What is left to do, in the phase `cleanup_pending`.
 */
cleanup: Shown | null, 
/**
 * Who says that it happened.
 */
witness: Witness | null, result: Shown | null, error: Shown | null, claimedAt: Timestamp | null, 
/**
 * From then on it cannot be taken back, only settled.
 */
verifiedAt: Timestamp | null, createdAt: Timestamp, updatedAt: Timestamp, };

export type View = { "kind": "feed", "view": FeedView } | { "kind": "card", "view": CardView } | { "kind": "work", "view": WorkView } | { "kind": "document", "view": DocumentView } | { "kind": "revision", "view": EarlierView } | { "kind": "proposal", "view": ProposalView } | { "kind": "mac", "view": MacView } | { "kind": "mind", "view": MindView } | { "kind": "app", "view": AppView } | { "kind": "bundle", "view": BundleView } | { "kind": "call", "view": CallView } | { "kind": "conversation", "view": ConversationView } | { "kind": "page", "view": PageView } | { "kind": "changes", "view": ChangesView } | { "kind": "unfiltered", "view": UnfilteredView };

/**
 * One subject's latest change.
 */
export type Delta = { 
/**
 * Pass it as the cursor to get what changed after this.
 */
cursor: number, id: string, 
/**
 * `None` once the subject has left the projection.
 */
item: View | null, };

export type AlertSettings = { subscription: Subscription, 
/**
 * Whether a notification may name the cards, and not only count them.
 */
titles: boolean, mutedFeeds: Array<FeedId>, quietHours: QuietHours | null, 
/**
 * The phone has other computers too, so it must name this one and add up the badge itself.
 */
amongOthers?: boolean, };

/**
 * A browser's `PushSubscription`, with its keys in base64url.
 */
export type Subscription = { endpoint: string, p256dh: string, auth: string, };

export type QuietHours = { 
/**
 * Minutes after local midnight.
 */
from: number, to: number, 
/**
 * An IANA name.
 */
timeZone: string, };

export type Command = { id: string, 
/**
 * When the user decided.
 */
at: Timestamp, 
/**
 * The sender's previous command on the same subject, if it has not yet seen the effect.
 */
after: string | null, preconditions: Array<Precondition>, decision: Decision, };

export type Precondition = { 
/**
 * A feed, card or work id, `<card id>/<action index>` or `<app id>/state`.
 */
subject: string, digest: Digest, };

export type DraftEdit = { 
/**
 * The place of an editable block on the card.
 */
block: number, text: string, };

/**
 * What a new feed starts with, besides its purpose.
 */
export type Template = { policy: string, source: Contents, };

/**
 * Unknown fields are refused: a newer app must never have half of a decision carried out.
 */
export type Decision = { "kind": "approve", feed: FeedId, card: CardId, action: number, viewHash: Digest, 
/**
 * The draft, if the user changed it.
 */
edit: string | null, recipients: Array<string>, 
/**
 * The user has accepted that an action marked `possiblyDone` may happen twice.
 */
despiteDuplicate?: boolean, } | { "kind": "archive", feed: FeedId, card: CardId, action: number, viewHash: Digest, despiteDuplicate?: boolean, } | { "kind": "preset", feed: FeedId, card: CardId, action: number, } | { "kind": "choose", feed: FeedId, card: CardId, block: number, option: number, } | { "kind": "instruct", feed: FeedId, card: CardId | null, text: string, 
/**
 * The lane to give it to, if not the feed's first.
 */
agent?: AgentName, } | { "kind": "with_edits", edits: Array<DraftEdit>, decision: Decision, } | { "kind": "dismiss", feed: FeedId, card: CardId, } | { "kind": "return", feed: FeedId, card: CardId, } | { "kind": "snooze", feed: FeedId, card: CardId, until: Timestamp | null, } | { "kind": "mark_read", read: boolean, } | { "kind": "edit_work", feed: FeedId, work: WorkId, text: string, } | { "kind": "cancel_work", feed: FeedId, work: WorkId, } | { "kind": "requeue_work", feed: FeedId, work: WorkId, agent: AgentName, } | { "kind": "settle", feed: FeedId, work: WorkId, happened: boolean, } | { "kind": "retry", feed: FeedId, work: WorkId, } | { "kind": "skip_cleanup", feed: FeedId, work: WorkId, } | { "kind": "acknowledge_work", feed: FeedId, work: WorkId, } | { "kind": "acknowledge_run", feed: FeedId, run: RunId, } | { "kind": "undo", command: string, } | { "kind": "republish" } | { "kind": "answer", feed: FeedId, card: CardId, answer: Answer, } | { "kind": "whereabouts", mode: Whereabouts, } | { "kind": "allow_reads" } | { "kind": "full_access", minutes: number, } | { "kind": "revoke_grant", grant: string, } | { "kind": "create_feed", name: string, purpose: string, } | { "kind": "create_feed_from", name: string, purpose: string, template: Template, } | { "kind": "rename_feed", feed: FeedId, name: string, } | { "kind": "order_feeds", feeds: Array<FeedId>, } | { "kind": "archive_feed", feed: FeedId, archived: boolean, } | { "kind": "send_images", feed: FeedId, enabled: boolean, } | { "kind": "add_source", feed: FeedId, contents: Contents, } | { "kind": "edit_document", document: DocumentId, 
/**
 * The revision that the user edited.
 */
base: number, contents: Contents, } | { "kind": "revert_document", document: DocumentId, revision: number, } | { "kind": "restore_document", document: DocumentId, 
/**
 * The latest revision, as the user saw it.
 */
base: number, revision: number, } | { "kind": "remove_source", document: DocumentId, base: number, } | { "kind": "apply_proposal", feed: FeedId, proposal: ProposalId, 
/**
 * As the user saw or edited them.
 */
contents: Contents, } | { "kind": "reject_proposal", feed: FeedId, proposal: ProposalId, } | { "kind": "begin_pass", feed: FeedId, 
/**
 * The feed's `pass` as the user saw it.
 */
after: number, } | { "kind": "take_update", feed: FeedId, card: CardId, } | { "kind": "feedback", feed: FeedId, sweep: SweepId | null, 
/**
 * Those on the screen, in their order.
 */
cards: Array<CardId>, text: string, } | { "kind": "recollect", feed: FeedId, } | { "kind": "ask_revision", feed: FeedId, document: DocumentId, text: string, } | { "kind": "learn", feed: FeedId, agreed: boolean, } | { "kind": "allow_app", app: AppId, } | { "kind": "disallow_app", app: AppId, } | { "kind": "quarantine_app", app: AppId, version: string, quarantined: boolean, } | { "kind": "link_app", app: AppId, } | { "kind": "save_app", app: AppId, version: string, 
/**
 * As JSON.
 */
state: string, } | { "kind": "call_app", app: AppId, version: string, request: AppRequest, } | { "kind": "reply", conversation: ConversationId, 
/**
 * The conversation's `turn` as the user saw it.
 */
turn: number, text: string, } | { "kind": "take_back", conversation: ConversationId, message: string, 
/**
 * As the user saw it. One that has been sent since is not taken back.
 */
state: MessageState, } | { "kind": "stop", conversation: ConversationId, turn: number, } | { "kind": "start", project: ProjectId, agent: AgentName, text: string, } | { "kind": "show_changes", conversation: ConversationId, } | { "kind": "show_unfiltered", feed: FeedId, card: CardId, action?: number, } | { "kind": "allow_unfiltered", allowed: boolean, } | { "kind": "share_conversations", shared: boolean, } | { "kind": "set_project", path: string, access: ProjectAccess, } | { "kind": "notifications", settings: AlertSettings | null, };

export type Outcome = { "result": "applied", 
/**
 * The work that it queued or changed.
 */
work: WorkId | null, } | { "result": "undone" } | { "result": "refused", reason: Reason, message: string, };

export type Reason = "stale" | "expired" | "clock" | "withheld" | "recipients" | "conflict" | "invalid" | "unauthorized" | "unreadable";

export type Enrolment = { name: string, signingKey: string, agreementKey: string, };

/**
 * It can hold a key, so it cannot be printed.
 */
export type DeviceMessage = { "type": "code", code: string, } | { "type": "grant", epoch: number, key: string, generation: number, push: PushState, 
/**
 * What the computer calls itself. An older one gives none.
 */
name?: string, } | { "type": "revoked" } | { "type": "out_of_tries" };

export type PushState = { 
/**
 * The Mac's VAPID public key.
 */
key: string, 
/**
 * Of the endpoint that the Mac holds for this phone. It drops one that has stopped working.
 */
endpointHash: Digest | null, };

export type SealedItem = { tag: string, } & ({ "kind": "feed", "view": FeedView } | { "kind": "card", "view": CardView } | { "kind": "work", "view": WorkView } | { "kind": "document", "view": DocumentView } | { "kind": "revision", "view": EarlierView } | { "kind": "proposal", "view": ProposalView } | { "kind": "mac", "view": MacView } | { "kind": "mind", "view": MindView } | { "kind": "app", "view": AppView } | { "kind": "bundle", "view": BundleView } | { "kind": "call", "view": CallView } | { "kind": "conversation", "view": ConversationView } | { "kind": "page", "view": PageView } | { "kind": "changes", "view": ChangesView } | { "kind": "unfiltered", "view": UnfilteredView });

export type Manifest = { protocol: number, epoch: number, head: number, 
/**
 * False while the Mac is still filling a new epoch.
 */
complete: boolean, count: number, xor: string, 
/**
 * The `seq` of the open prompts, and of what answering them takes, newest first.
 */
prompts?: Array<number>, };

export type Heartbeat = { at: Timestamp, };

export type SignedCommand = { protocol: number, workspace: string, generation: number, device: string, command: Command, };

export type Receipt = { 
/**
 * Of the command's sealed text.
 */
hash: Digest, outcome: Outcome, };

/**
 * Stores the caller's sealed public keys. Repeating the same text succeeds; other text conflicts.
 */
export type Enrol = { enrolment: string, };

/**
 * Adds commands to the caller's mailbox, all or none, in order. An id that is already there is
 * replaced and waits for a receipt again.
 */
export type Submit = { commands: Array<SealedCommand>, };

export type SealedCommand = { id: string, body: string, };

/**
 * Reads all that the caller may see, from one snapshot.
 */
export type Pull = { 
/**
 * If this is not the workspace's epoch, `after` counts as 0.
 */
epoch: number, after: number, 
/**
 * The commands whose state the caller wants.
 */
commands: Array<string>, };

export type Pulled = { schema: number, device: OwnDevice | null, farewell: string | null, 
/**
 * Absent, like items and commands, until the device is paired.
 */
workspace: Workspace | null, 
/**
 * In order of sequence.
 */
items: Array<Item>, more: boolean, 
/**
 * Those of the named commands that are in the mailbox.
 */
commands: Array<CommandState>, };

export type OwnDevice = { id: string, paired: boolean, message: string | null, };

export type Workspace = { epoch: number, head: number, manifest: string, heartbeat: string, };

export type Item = { key: string, seq: number, 
/**
 * Absent in a tombstone.
 */
body: string | null, };

export type CommandState = { id: string, receipt: string | null, };

/**
 * Reads one of the workspace's blobs.
 */
export type GetBlob = { key: string, };

export type GotBlob = { 
/**
 * Absent if there is no such blob, or the caller is not paired.
 */
body: string | null, };

export type Ring = { 
/**
 * Set by the Mac, so that it knows its own ring when that comes back.
 */
from?: string, 
/**
 * Set by a phone: all that it has unanswered, in order, or else nothing.
 */
commands?: Array<Carried>, 
/**
 * For commands that came in a ring.
 */
receipts?: Array<Carried>, };

/**
 * A command or its receipt, sealed as it is for the mailbox.
 */
export type Carried = { device: string, id: string, body: string, };
