//! The permission requests that an agent is stopped on, and passing their answers on.

use std::time::{Duration, Instant};

use agent_client_protocol::v1::schema::{
    PermissionOptionId, PermissionOptionKind, RequestPermissionOutcome, RequestPermissionRequest,
    RequestPermissionResponse, SelectedPermissionOutcome, ToolCallId,
};
use mac_core::conversation::page::{self, LineKind};
use mac_core::digest::Digest;
use mac_core::id::CardId;
use mac_core::prompt::{self, Ending, Fate};
use mac_core::{Error, Fault};

use super::connection::Answerer;
use super::requests::{self, Reading};
use super::session::Session;
use crate::hosting::conversation::{Asked, Speaker};
use crate::hosting::hook::DEFAULT_SECONDS;

const LIFE: Duration = Duration::from_secs(DEFAULT_SECONDS as u64);
/// After this a request whose input has not come is shown as it is.
const INPUT_WITHIN: Duration = Duration::from_secs(2);

pub(super) struct Request {
    asked: Box<RequestPermissionRequest>,
    answerer: Answerer,
    since: Instant,
}

/// A request that the user has been shown.
pub(super) struct Held {
    request: Request,
    reading: Reading,
    card: CardId,
    gist: Digest,
}

impl Request {
    pub fn new(asked: Box<RequestPermissionRequest>, answerer: Answerer) -> Self {
        Self { asked, answerer, since: Instant::now() }
    }

    fn id(&self) -> &ToolCallId {
        &self.asked.tool_call.tool_call_id
    }

    /// `None` unless exactly one is of that kind, since a yes would not say which was meant.
    fn option(&self, kind: PermissionOptionKind) -> Option<PermissionOptionId> {
        let mut options = self.asked.options.iter().filter(|option| option.kind == kind);
        Some(options.next().filter(|_| options.next().is_none())?.option_id.clone())
    }

    /// Never with an "always", which would have the agent stop asking.
    fn answer(self, is_allowed: bool) {
        use PermissionOptionKind::{AllowOnce, RejectOnce};
        match self.option(if is_allowed { AllowOnce } else { RejectOnce }) {
            Some(option) => self.respond(RequestPermissionOutcome::Selected(
                SelectedPermissionOutcome::new(option),
            )),
            None => self.cancel(),
        }
    }

    pub fn cancel(self) {
        self.respond(RequestPermissionOutcome::Cancelled);
    }

    fn respond(self, outcome: RequestPermissionOutcome) {
        let _ = self.answerer.respond(RequestPermissionResponse::new(outcome));
    }
}

impl Session<'_, '_> {
    /// Makes a prompt of each request that is ready. True if any was.
    pub(super) fn raise_requests(&mut self) -> Result<bool, Fault> {
        let (calls, dialect) = (&self.turn.calls, self.dialect);
        let is_ready = |request: &mut Request| {
            !requests::is_early(dialect, calls.get(request.id()))
                || request.since.elapsed() >= INPUT_WITHIN
        };
        let ready: Vec<_> = self.turn.requests.extract_if(.., is_ready).collect();
        let is_any = !ready.is_empty();
        for request in ready {
            let (known, project) =
                (self.turn.calls.get(request.id()), &self.drive.conversation.project);
            let reading = Reading::of(dialect, &request.asked.tool_call, known, project);
            self.hold(request, reading)?;
        }
        Ok(is_any)
    }

    /// The agent's updates say when a call is over, so no hook's report of that is awaited.
    fn describe(&self, reading: &Reading) -> Asked {
        Asked { call: None, ..reading.call().describe(&self.drive.conversation) }
    }

    fn hold(&mut self, request: Request, reading: Reading) -> Result<(), Fault> {
        if request.option(PermissionOptionKind::AllowOnce).is_none() {
            self.refuse(request, "the agent offered no plain way to allow it just once");
            return Ok(());
        }
        let asked = self.describe(&reading);
        let (gist, from, asker) = (asked.gist(), &self.drive.conversation, self.drive.asker);
        from.herald(&mut self.drive.store, &asked)?;
        let raised = self.drive.store.write(|tx| {
            let is_covered = prompt::is_covered(tx, &asked.topic, &from.origin(tx)?)?;
            let card = from.raise(tx, asked, Speaker::Main, (Some(asker), LIFE), false)?;
            if !is_covered {
                page::add(tx, &from.id, self.turn.lines.take_for_prompt())?;
            }
            Ok(card)
        });
        match raised {
            Ok(card) => self.turn.held.push(Held { request, reading, card, gist }),
            Err(Error::Fault(fault)) => return Err(fault),
            Err(why) => self.refuse(request, &format!("it could not be shown: {why}")),
        }
        Ok(())
    }

    fn refuse(&mut self, request: Request, why: &str) {
        self.turn.lines.add(LineKind::Note, &format!("Assent denied a request, because {why}."));
        request.answer(false);
    }

    pub(super) fn pass_on_answers(&mut self) -> Result<(), Fault> {
        while let Some(Held { request, reading, card, gist }) = self.next_ended()? {
            match self.drive.store.write(|tx| prompt::withdraw(tx, &card))? {
                Ending::Unanswered => request.answer(false),
                Ending::Allowed if self.describe(&reading).gist() != gist => {
                    self.settle(&card, Fate::Missed)?;
                    self.hold(request, reading)?;
                }
                // An answer has no room for a reason, so that goes as a message, at once.
                Ending::Denied { reason: Some(reason) } => {
                    self.turn.requests.push(request);
                    self.turn.reason = Some((card, reason));
                    self.cancel()?;
                }
                ending => {
                    self.settle(&card, Fate::Handed)?;
                    self.turn.handed.push((request.id().clone(), card));
                    request.answer(ending == Ending::Allowed);
                }
            }
        }
        Ok(())
    }

    fn next_ended(&mut self) -> Result<Option<Held>, Fault> {
        let now = self.drive.store.env().now();
        for at in 0..self.turn.held.len() {
            let prompt = self.drive.store.read(|tx| prompt::of(tx, &self.turn.held[at].card))?;
            if prompt.is_none_or(|prompt| prompt.ending.is_some() || now >= prompt.expires_at) {
                return Ok(Some(self.turn.held.remove(at)));
            }
        }
        Ok(None)
    }

    /// Ends the requests about one call, or all. An answer that has not been passed on never will be.
    pub(super) fn release_requests(&mut self, call: Option<&ToolCallId>) -> Result<(), Fault> {
        let is_over = |request: &Request| call.is_none_or(|call| request.id() == call);
        self.turn.requests.extract_if(.., |it| is_over(it)).for_each(Request::cancel);
        for Held { request, card, .. } in self.turn.held.extract_if(.., |it| is_over(&it.request)) {
            request.cancel();
            self.drive.store.write(|tx| {
                prompt::withdraw(tx, &card)?;
                prompt::settle(tx, &card, Fate::Missed)
            })?;
        }
        Ok(())
    }

    /// The agent has gone on with a call, so it has used the answer.
    pub(super) fn confirm_answer(&mut self, call: &ToolCallId) -> Result<(), Fault> {
        let used: Vec<_> = self.turn.handed.extract_if(.., |(id, _)| id == call).collect();
        used.iter().try_for_each(|(_, card)| self.settle(card, Fate::Taken))
    }

    pub(super) fn settle(&mut self, card: &CardId, fate: Fate) -> Result<(), Fault> {
        self.drive.store.write(|tx| prompt::settle(tx, card, fate))
    }
}
