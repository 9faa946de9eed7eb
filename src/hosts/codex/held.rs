//! The prompts that are open for one conversation on Codex's app server, and passing their answers on.

use std::path::Path;
use std::time::Duration;

use mac_core::digest::Digest;
use mac_core::id::CardId;
use mac_core::prompt::{self, Ending, Fate, Prompt, Question, Reply};
use mac_core::{Error, conversation};
use serde_json::{Value, json};

use super::follow::{Follower, Stop, word};
use super::requests::{self, Shape};
use crate::hosting::conversation::{Asked, Conversation, News, Speaker};
use crate::hosting::hook::DEFAULT_SECONDS;
use crate::hosts::project_at;
use crate::local::whereabouts;

const LIFE: Duration = Duration::from_secs(DEFAULT_SECONDS as u64);

pub(super) struct Held {
    /// `None` for a request that only the terminal can answer.
    card: Option<CardId>,
    way: Way,
}

pub(super) enum Way {
    Request(Request),
    /// These two are answered by a message from the user.
    Plan,
    Questions(Vec<Question>),
}

pub(super) struct Request {
    pub id: Value,
    method: String,
    params: Value,
    /// Of what the user was shown.
    gist: Option<Digest>,
    is_sent: bool,
}

pub(super) fn input(text: String) -> Value {
    json!([{ "type": "text", "text": text }])
}

impl Follower<'_, '_> {
    pub(super) fn take_request(
        &mut self,
        method: &str,
        id: Value,
        params: Value,
    ) -> Result<(), Stop> {
        if self.held.iter().any(|held| matches!(&held.way, Way::Request(it) if it.id == id)) {
            return Ok(());
        }
        let (from, read) = self.read(method, &params);
        let asked = read.map(|(asked, _)| asked);
        let (method, gist) = (method.into(), asked.as_ref().map(Asked::gist));
        self.hold(&from, asked, Way::Request(Request { id, method, params, gist, is_sent: false }))
    }

    fn read(&self, method: &str, params: &Value) -> (Conversation, Option<(Asked, Shape)>) {
        let mut from = self.turn.conversation.clone();
        from.subagent = self.thread(word(&params["threadId"])).and_then(|it| it.subagent.clone());
        if let Some(folder) = params["cwd"].as_str() {
            from.project = project_at(Path::new(folder), self.turn.store.home());
        }
        let read = requests::read(method, params, self.changes.get(word(&params["itemId"])), &from);
        (from, read)
    }

    /// Without `asked`, or if that is refused, the user is told to answer in the terminal.
    pub(super) fn hold(
        &mut self,
        from: &Conversation,
        asked: Option<Asked>,
        way: Way,
    ) -> Result<(), Stop> {
        let gain = self.turn.gain()?;
        let (store, waiter) = (&mut self.turn.store, (Some(self.turn.asker), LIFE));
        let hushed = whereabouts::is_here(store)?;
        let raise = |asked| {
            from.herald(store, &asked)?;
            store.write(|tx| {
                gain.record(tx, &from.id)?;
                from.raise(tx, asked, Speaker::Watcher, waiter, hushed)
            })
        };
        let card = match asked.map(raise).transpose() {
            Err(Error::Fault(fault)) => return Err(fault.into()),
            raised => raised.unwrap_or_default(),
        };
        if card.is_none() {
            let said = "It asks something that only its terminal can answer.";
            let _ = from.tell(store, News::Waiting, Some(said), Speaker::Watcher);
        }
        self.held.push(Held { card, way });
        Ok(())
    }

    /// Codex is no longer stopped on these.
    pub(super) fn release(&mut self, is_over: impl Fn(&Way) -> bool) -> Result<(), Stop> {
        let (id, watcher) = (&self.turn.conversation.id, Speaker::Watcher.id());
        for Held { card, way } in self.held.extract_if(.., |held| is_over(&held.way)) {
            let is_sent = matches!(way, Way::Request(Request { is_sent: true, .. }));
            self.turn.store.write(|tx| match &card {
                Some(card) => {
                    prompt::close(tx, card, Fate::Elsewhere)?;
                    prompt::settle(tx, card, if is_sent { Fate::Taken } else { Fate::Missed })
                }
                None => conversation::withdraw(tx, id, Fate::Elsewhere, |prompt| {
                    prompt.is_notice() && prompt.speaker == watcher
                }),
            })?;
        }
        Ok(())
    }

    /// Deals with the first prompt that has ended. False if none has.
    pub(super) fn pass_on_an_answer(&mut self) -> Result<bool, Stop> {
        for at in 0..self.held.len() {
            let Held { card: Some(card), way } = &self.held[at] else { continue };
            let (card, is_sent) = (card.clone(), matches!(way, Way::Request(it) if it.is_sent));
            let prompt = self.turn.store.read(|tx| prompt::of(tx, &card))?;
            let now = self.turn.store.env().now();
            let is_open = |prompt: &Prompt| prompt.ending.is_none() && now < prompt.expires_at;
            if is_sent || prompt.as_ref().is_some_and(is_open) {
                continue;
            }
            let is_dismissed = prompt.is_some_and(|prompt| prompt.fate == Some(Fate::Dismissed));
            let ending = self.turn.store.write(|tx| prompt::withdraw(tx, &card))?;
            match (self.held.remove(at).way, ending) {
                (way @ Way::Request(_), Ending::Unanswered) if !is_dismissed => {
                    self.hold(&self.turn.conversation.clone(), None, way)?;
                }
                (_, Ending::Unanswered) => {}
                (Way::Request(request), ending) => self.respond(card, request, &ending)?,
                (Way::Plan, ending) => self.say(&card, self.about_plan(&ending))?,
                (Way::Questions(posed), ending) => {
                    self.say(&card, about_questions(&posed, &ending))?
                }
            }
            return Ok(true);
        }
        Ok(false)
    }

    fn respond(&mut self, card: CardId, request: Request, ending: &Ending) -> Result<(), Stop> {
        let (Request { id, method, params, gist, .. }, is_allowed) =
            (&request, *ending == Ending::Allowed);
        let is_as_shown = |(asked, _): &(Asked, _)| !is_allowed || Some(asked.gist()) == *gist;
        let Some((_, shape)) = self.read(method, params).1.filter(is_as_shown) else {
            self.settle(&card, Fate::Missed)?;
            return self.take_request(method, id.clone(), params.clone());
        };
        // Only a question's result has room for the user's reason.
        if let Ending::Denied { reason: reason @ Some(_) } = ending
            && !matches!(shape, Shape::Questions(_))
        {
            let text = input(requests::refusal("I denied that request.", reason));
            let (thread, turn) = (&params["threadId"], &params["turnId"]);
            let steer = json!({ "threadId": thread, "expectedTurnId": turn, "input": text });
            self.server.send(json!({ "id": "reason", "method": "turn/steer", "params": steer }))?;
        }
        self.settle(&card, Fate::Handed)?;
        self.server.send(json!({ "id": id, "result": shape.result(ending) }))?;
        let way = Way::Request(Request { is_sent: true, ..request });
        self.held.push(Held { card: Some(card), way });
        Ok(())
    }

    fn about_plan(&self, ending: &Ending) -> Value {
        if let Ending::Denied { reason } = ending {
            return json!({ "input": input(requests::refusal("Keep planning.", reason)) });
        }
        let settings = self.thread(&self.turn.start.session).map(|thread| &thread.settings);
        let mode = json!({ "mode": "default", "settings": settings });
        json!({ "input": input(requests::GO_AHEAD.into()), "collaborationMode": mode })
    }

    /// Starts a turn with the user's message, or adds it to the one that is under way.
    fn say(&mut self, card: &CardId, mut message: Value) -> Result<(), Stop> {
        message["threadId"] = self.turn.start.session.as_str().into();
        self.settle(card, Fate::Handed)?;
        let fate = self.server.call("turn/start", message)?.map_or(Fate::Missed, |_| Fate::Taken);
        self.settle(card, fate)
    }

    fn settle(&mut self, card: &CardId, fate: Fate) -> Result<(), Stop> {
        Ok(self.turn.store.write(|tx| prompt::settle(tx, card, fate))?)
    }
}

fn about_questions(posed: &[Question], ending: &Ending) -> Value {
    let pair = |(question, reply): (&Question, &Reply)| {
        let question = question.text.as_deref().unwrap_or_default();
        format!("> {question}\n\n{}", reply.words().join(", "))
    };
    let text = match ending {
        Ending::Replied { replies } => {
            posed.iter().zip(replies).map(pair).collect::<Vec<_>>().join("\n\n")
        }
        Ending::Denied { reason } => requests::refusal(requests::NO_ANSWER, reason),
        _ => requests::NO_ANSWER.into(),
    };
    json!({ "input": input(text) })
}
