//! Every bound that the authority enforces. `docs/limits.md` lists them for users.

use std::time::Duration;

use crate::Error;

const KIB: usize = 1024;
const MIB: usize = 1024 * KIB;
const DAY: Duration = Duration::from_hours(24);

/// One card as compact JSON, so that indentation and escapes do not count against it.
pub const CARD_BYTES: usize = 512 * KIB;
/// One card as written. Larger input is refused before its fields are read.
pub const CARD_SOURCE_BYTES: usize = 4 * MIB;
/// All the cards of one call.
pub const CARD_FILE_BYTES: usize = 64 * MIB;
pub const CALL_CARDS: usize = 20_000;
/// The cards that are never stored in separate transactions, with their images.
pub const PART_CARDS: usize = 100;
pub const PART_BYTES: usize = 4 * MIB;
/// The values and keys in one input: cards, snapshots, an MCP message or a hook's event.
pub const JSON_VALUES: usize = 1_000_000;
pub const CARD_BLOCKS: usize = 500;
pub const CARD_ACTIONS: usize = 32;
pub const RECIPIENTS: usize = 500;
/// How many of a card's past actions an approval is compared with, to warn of a repeat.
pub const REMEMBERED_ACTIONS: u32 = 20;
pub const CARD_IMAGES: usize = 20;
/// All the images of one call, with their copies.
pub const CALL_IMAGE_BYTES: usize = 256 * MIB;
/// The copy of an image that a phone gets.
pub const IMAGE_COPY_BYTES: usize = 1_500_000;

/// One record or document of a Tend home. An import holds one at a time, and a list of the rest.
pub const IMPORT_RECORD_BYTES: usize = 2 * MIB;
pub const IMPORT_RECORDS: usize = 200_000;
pub const IMPORT_FEEDS: usize = 1_000;
/// A feed's unfinished work, whose tokens are sought in all of its text.
pub const IMPORT_OPEN_WORK: usize = 1_000;
/// Each of a report's two lists. The rest are counted.
pub const IMPORT_REPORT_LINES: usize = 10_000;
/// Tend's database, or its log. Each is copied.
pub const IMPORT_DATABASE_BYTES: u64 = 4 << 30;

/// A chosen id, a thread id or a name.
pub const NAME_BYTES: usize = 256;
pub const AGENT_NAME_BYTES: usize = 32;
/// An instruction, result, error, purpose or cleanup.
pub const TEXT_BYTES: usize = 128 * KIB;
pub const EDIT_BYTES: usize = CARD_BYTES;
pub const DEVICES: usize = 20;

pub const DEFAULT_APPROVAL_HOURS: u32 = 24;
pub const MAX_APPROVAL_HOURS: u32 = 7 * 24;
pub const COMMAND_LIFE: Duration = DAY.saturating_mul(7);
/// How long `status` and `doctor` list a command or work that was set aside.
pub const SET_ASIDE_LIFE: Duration = DAY.saturating_mul(7);
/// How far a phone's clock may run ahead.
pub const CLOCK_SKEW: Duration = Duration::from_mins(10);
/// How long approved external work waits, so that an undo can overtake it.
pub const UNDO_HOLD: Duration = Duration::from_secs(5);
/// From verifying an action to starting its executor.
pub const EXECUTION_GRANT_LIFE: Duration = Duration::from_mins(2);
/// How long finished cards and work stay in the projection.
pub const FINISHED_LIFE: Duration = DAY.saturating_mul(14);
/// The default retention of finished cards and work, of evidence, and of the events of what has gone.
pub const HISTORY_LIFE: Duration = DAY.saturating_mul(90);
pub const ENDED_PROMPT_LIFE: Duration = DAY.saturating_mul(30);
/// Well over [`COMMAND_LIFE`], so that only an expired command loses its outcome.
pub const OUTCOME_LIFE: Duration = DAY.saturating_mul(30);
/// Each sender's latest, however old, since a phone may be away for long before it asks for them.
pub const KEPT_OUTCOMES: u32 = 500;
pub const SNOOZE_DAYS: u32 = 366;
pub const SNOOZE: Duration = DAY.saturating_mul(SNOOZE_DAYS);
pub const REPUBLISH_INTERVAL: Duration = Duration::from_mins(10);

/// How long a notification waits for more to join it, and the least time between two.
pub const ALERT_GATHERING: Duration = Duration::from_secs(10);
pub const ALERT_SPACING: Duration = Duration::from_mins(1);
/// Each field of a push subscription.
pub const SUBSCRIPTION_BYTES: usize = 2 * KIB;

pub const OPEN_PROMPTS: usize = 200;
/// What one prompt shows. The rest of a card's limit is left for the notice of a missed answer.
pub const PROMPT_BYTES: usize = 480 * KIB;
/// The ended requests that stay in the projection, within [`FINISHED_LIFE`].
pub const RECORDED_PROMPTS: usize = 1000;
pub const NOTICE_LIFE: Duration = Duration::from_hours(12);
/// How long a turn is watched and holds off sleep, from the user's last message or its last request.
pub const TURN_LIFE: Duration = Duration::from_hours(12);
pub const ASK_OPTIONS: usize = 20;
/// With [`RULE_BYTES`], this keeps the list of grants within one item of the projection.
pub const GRANTS: usize = 200;
/// A longer command can be allowed once, but not granted.
pub const RULE_BYTES: usize = 2 * KIB;
/// The parts of a command, and the words of each, that one card offers to grant.
pub const LEADING_PARTS: usize = 8;
pub const LEADING_WORDS: usize = 6;
pub const CONVERSATION_GRANT_LIFE: Duration = DAY.saturating_mul(7);
pub const FULL_ACCESS_MINUTES: u32 = 12 * 60;
pub const PRESENCE_LIFE: Duration = Duration::from_mins(5);
pub const DEFAULT_DAILY_RUNS: u32 = 100;
pub const MAX_DAILY_RUNS: u32 = 1440;
/// The wait after a failed run. It doubles with each failure in a row.
pub const RUNNER_BACKOFF: Duration = Duration::from_secs(30);
pub const MAX_RUNNER_BACKOFF: Duration = Duration::from_mins(30);

/// The newest are kept, within [`FINISHED_LIFE`], and of each its last pages.
pub const CONVERSATIONS: u32 = 50;
pub const CONVERSATION_PAGES: u32 = 40;
/// A page that has reached this takes no more lines, so that adding one uploads little.
pub const PAGE_BYTES: usize = 2 * KIB;
/// A longer line is left out.
pub const LINE_BYTES: usize = 64 * KIB;
/// The least time between two records of a busy agent's lines. At this pace four agents fit
/// Supabase's free plan even if no two share an upload.
pub const LINES_GATHER: Duration = Duration::from_secs(10);
pub const MESSAGE_BYTES: usize = 32 * KIB;
/// Those that are waiting or have failed, in all conversations.
pub const MESSAGES: u32 = 100;
/// How long a new task may wait to reach the Mac, and any message for room to run its agent.
pub const START_LIFE: Duration = Duration::from_mins(10);
/// How long an agent has to show that it has a message, or an idle one to offer a way in.
pub const MESSAGE_PATIENCE: Duration = Duration::from_secs(30);
/// The agents that Assent runs at once for conversations, and how long one may idle.
pub const DRIVEN_AGENTS: usize = 4;
pub const DRIVEN_IDLE: Duration = Duration::from_mins(5);
/// How long a request for a project's changes may take to reach the Mac, and its answer is kept.
pub const CHANGES_LIFE: Duration = Duration::from_mins(10);
/// The files in that answer, the longest text that is read, all of them together, and the time allowed.
pub const CHANGED_FILES: usize = 200;
pub const CHANGED_FILE_BYTES: usize = 256 * KIB;
pub const CHANGED_BYTES: usize = 2048 * KIB;
pub const CHANGES_PATIENCE: Duration = Duration::from_secs(15);
/// How long a request for unfiltered text may take to reach the Mac, and the text stays in the cloud.
pub const UNFILTERED_LIFE: Duration = Duration::from_mins(10);
/// The projects, and the agents, that have a setting.
pub const REMOTE_SETTINGS: u32 = 200;

/// A purpose, a policy or a source, as JSON.
pub const DOCUMENT_BYTES: usize = TEXT_BYTES + KIB;
pub const OPEN_PROPOSALS: usize = 20;
pub const RUN_SNAPSHOTS: usize = 1000;
/// One snapshot, or all of a run's judgments.
pub const SNAPSHOT_BYTES: usize = 512 * KIB;
/// The runs, and the items in them, that one card cites.
pub const CITATIONS: usize = 100;
pub const FEEDBACK_CARDS: usize = 500;
/// The decisions that one round of learning is given, and the most of each text in them.
pub const LESSONS: u32 = 50;
pub const LESSON_TEXT_BYTES: usize = 400;
pub const MIND_BYTES: usize = 4 * MIB;
/// Signals, and observations, in one update.
pub const MIND_ITEMS: usize = 50;
/// Each text of an update but its full windows. A longer one is cut.
pub const MIND_TEXT_BYTES: usize = 2 * KIB;
pub const MIND_FRESHNESS: Duration = Duration::from_hours(3);
pub const MIND_LIFE: Duration = DAY.saturating_mul(7);

pub const CARD_APPS: usize = 4;
pub const APP_HTML_BYTES: usize = 256 * KIB;
pub const APP_VERSION_BYTES: usize = 11;
/// The newest that are kept, to roll back to.
pub const APP_VERSIONS: u32 = 10;
/// Tools, and routes, in one manifest.
pub const APP_DECLARATIONS: usize = 16;
pub const APP_STATE_BYTES: usize = 64 * KIB;
pub const APP_STATE_DEPTH: usize = 32;
pub const APP_INPUT_BYTES: usize = 16 * KIB;
pub const APP_URL_BYTES: usize = 2 * KIB;
pub const APP_REPLY_BYTES: usize = 256 * KIB;
pub const APP_CALLS_PER_MINUTE: u32 = 30;
pub const APP_OPEN_APPROVALS: u32 = 5;
/// How long a tool or a route has to answer.
pub const APP_CALL_TIME: Duration = Duration::from_secs(20);
/// How long a call may take to reach the Mac, and how long its reply is kept.
pub const APP_CALL_LIFE: Duration = Duration::from_mins(10);
pub const APP_LINK_LIFE: Duration = DAY.saturating_mul(7);
pub const APP_IDLE_LIFE: Duration = DAY.saturating_mul(7);

/// Texts from phones that are shown back to them unfiltered. An older one is filtered again.
pub const TYPED_TEXTS: u32 = 256;

/// Counts the values and keys in JSON before it is parsed, since one of two bytes can take a
/// hundred in memory. It stops once it is past [`JSON_VALUES`].
pub fn count_values(json: &[u8]) -> usize {
    let (mut is_quoted, mut is_escaped, mut in_word, mut count) = (false, false, false, 0);
    for &byte in json {
        if is_quoted {
            is_quoted = is_escaped || byte != b'"';
            is_escaped = !is_escaped && byte == b'\\';
            continue;
        }
        let is_word = byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'+' | b'.');
        count += usize::from(matches!(byte, b'"' | b'[' | b'{') || (is_word && !in_word));
        (is_quoted, in_word) = (byte == b'"', is_word);
        if count > JSON_VALUES {
            break;
        }
    }
    count
}

/// Checks an id that a caller chose. It is stored as given, so it must not be a token.
pub(crate) fn check_id(what: &str, id: &str) -> Result<(), Error> {
    check_text(what, id, NAME_BYTES)?;
    if crate::storage::capability::scrub(id.to_owned()) != id {
        return Err(Error::Invalid(format!("{what} is a capability token; check the arguments")));
    }
    Ok(())
}

/// Refuses blank or oversized text, naming `what`.
pub(crate) fn check_text(what: &str, text: &str, max_bytes: usize) -> Result<(), Error> {
    if text.trim().is_empty() {
        return Err(Error::Invalid(format!("{what} is empty")));
    }
    if text.len() > max_bytes {
        let bytes = text.len();
        return Err(Error::Invalid(format!("{what} is {bytes} bytes; the limit is {max_bytes}")));
    }
    Ok(())
}
