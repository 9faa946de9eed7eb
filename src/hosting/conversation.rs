//! An agent's conversation, as a process beside the agent sees it: who is asking, and what the
//! user is told of it.

use std::path::Path;
use std::time::Duration;

use mac_core::card::content::{Body, Content};
use mac_core::digest::Digest;
use mac_core::grant::project::Project;
use mac_core::id::{AgentName, CardId};
use mac_core::prompt::{
    self, Asker, Fate, Hindrance, NewPrompt, Origin, Placing, Prompt, Question, Topic,
};
use mac_core::{Error, Fault, Home, Store, Tx, conversation, lane, limits};

use crate::hosting::Host;
use crate::hosting::headless::THREAD_VARIABLE;
use crate::local::whereabouts;

/// A longer message is left out, since cutting it could leave half of a secret for the filter to miss.
const NOTICE_BYTES: usize = 32 * 1024;

/// The part of a conversation that is stopped on a prompt. What ends one part's prompts leaves
/// the others' alone.
#[derive(Clone, Copy)]
pub enum Speaker<'a> {
    Main,
    Subagent(&'a str),
    /// Assent's own `ask` tool, whose answer can be collected until the agent rests.
    AskTool,
    /// The turn's watcher, which sees for itself when a prompt is over.
    Watcher,
}

impl Speaker<'_> {
    pub fn id(self) -> Option<Digest> {
        match self {
            Self::Main => None,
            Self::Subagent(id) => Some(Digest::of(&("subagent", id))),
            Self::AskTool => Some(Digest::of(&"ask")),
            Self::Watcher => Some(Digest::of(&"watcher")),
        }
    }
}

/// What an agent is stopped on.
pub struct Asked {
    pub content: Content,
    pub topic: Topic,
    /// The tool call, if its end will be reported.
    pub call: Option<Digest>,
    pub hindrance: Option<Hindrance>,
}

impl Asked {
    pub fn new(title: String, topic: Topic) -> Self {
        let content = Content { title, urgent: true, ..Content::default() };
        Self { content, topic, call: None, hindrance: None }
    }

    /// All that is shown, but for where in its file a change lies. The same request has another
    /// gist once the file or a link to it has changed.
    pub fn gist(&self) -> Digest {
        let blocks = self.content.blocks.iter().map(|block| (&block.body, &block.text));
        Digest::of(&blocks.collect::<Vec<_>>())
    }

    pub fn questions(agent: &str, questions: Vec<Question>) -> Self {
        let title = match questions.len() {
            1 => format!("{agent} has a question"),
            count => format!("{agent} has {count} questions"),
        };
        Self::new(title, Topic::Questions { questions })
    }
}

/// What the user is told when there is nothing to answer.
#[derive(Clone, Copy, PartialEq)]
pub enum News {
    Finished,
    Failed,
    Crashed,
    Waiting,
}

/// What an agent is called.
#[derive(Clone)]
pub struct Names {
    /// In Assent's commands, and in grants.
    pub word: AgentName,
    /// In titles. It is part of each conversation's hash.
    pub name: String,
    pub title: String,
}

impl Names {
    pub fn of(host: &dyn Host) -> Self {
        let word = AgentName::parse(host.word()).expect("an agent's word is plain");
        Self { word, name: host.name().into(), title: host.title().into() }
    }
}

#[derive(Clone)]
pub struct Conversation {
    pub agent: Names,
    /// A hash, since the agent's own id may be a lane's thread id.
    pub id: Digest,
    pub project: Project,
    /// The kind of subagent that is speaking, if one is.
    pub subagent: Option<String>,
}

/// Finds the project that a folder is in, with what every agent's settings make protected in it.
pub type FindProject = fn(&Path, &Home) -> Project;

pub fn id_of(host: &dyn Host, session: &str) -> Digest {
    Digest::of(&(host.name(), session))
}

/// An agent that a runner started has no terminal to ask in, and reports through its work.
pub fn is_runners() -> bool {
    std::env::var_os(THREAD_VARIABLE).is_some()
}

/// What is known of an asker that is in no conversation.
pub fn bare_origin(tx: &Tx, project: &Project) -> Result<Origin, Fault> {
    let thread = std::env::var(THREAD_VARIABLE).ok();
    let feed = thread.map(|thread| lane::feed_of(tx, &thread)).transpose()?.flatten();
    Ok(Origin {
        project: project.root.to_string_lossy().into(),
        repository: Some(project.repository())
            .filter(|main| *main != project.root)
            .map(|main| main.to_string_lossy().into()),
        branch: project.branch(),
        runner: feed.map(|feed| feed.settings.name),
        ..Origin::default()
    })
}

impl Conversation {
    pub fn new(host: &dyn Host, session: &str, project: Project) -> Self {
        Self { agent: Names::of(host), id: id_of(host, session), project, subagent: None }
    }

    pub fn origin(&self, tx: &Tx) -> Result<Origin, Fault> {
        let known = conversation::of(tx, &self.id)?;
        Ok(Origin {
            agent: Some(self.agent.title.clone()),
            began_at: known.as_ref().map(|known| known.began_at),
            conversation: known.and_then(|known| known.title),
            subagent: self.subagent.clone(),
            ..bare_origin(tx, &self.project)?
        })
    }

    /// Call it just before the write that raises a request.
    pub fn herald(&self, store: &mut Store, asked: &Asked) -> Result<(), Fault> {
        store.read(|tx| prompt::herald(tx, &asked.topic, &self.origin(tx)?))
    }

    /// `hushed` if the user is at the Mac and sees it there too.
    pub fn raise(
        &self,
        tx: &Tx,
        Asked { content, topic, call, hindrance }: Asked,
        speaker: Speaker,
        (asker, life): (Option<&Asker>, Duration),
        hushed: bool,
    ) -> Result<CardId, Error> {
        // What was told of the main agent's last turn is out of date once it asks again.
        if self.subagent.is_none() {
            let is_old_news = |prompt: &Prompt| prompt.is_notice() && prompt.speaker.is_none();
            conversation::withdraw(tx, &self.id, Fate::Gone, is_old_news)?;
        }
        let name = self.project.root.file_name().unwrap_or_default();
        let eyebrow = Some(format!("{} · {}", self.agent.name, name.display()));
        let (content, conversation) = (Content { eyebrow, ..content }, Some(&self.id));
        let (origin, speaker) = (Some(self.origin(tx)?), speaker.id());
        prompt::raise(
            tx,
            NewPrompt { content, topic, life, conversation, asker },
            Placing { origin, speaker, call, hushed, hindrance },
        )
    }

    /// Only a failure is told while the conversation has a prompt on the phone.
    pub fn tell(
        &self,
        store: &mut Store,
        news: News,
        said: Option<&str>,
        speaker: Speaker,
    ) -> Result<(), Error> {
        let said = said.map(str::trim).filter(|it| (1..=NOTICE_BYTES).contains(&it.len()));
        let is_failure = matches!(news, News::Failed | News::Crashed);
        if is_failure {
            let trouble = said.unwrap_or("The agent stopped in the middle of its work.");
            store.write(|tx| conversation::fail(tx, &self.id, trouble))?;
        }
        if is_runners() || (news == News::Finished && !store.home().has_daemon()?) {
            return Ok(());
        }
        let words = match news {
            News::Finished => "has finished",
            News::Failed => "has stopped on an error",
            News::Crashed => "has quit in the middle of its work",
            News::Waiting => "is waiting at the Mac",
        };
        let mut asked = Asked::new(format!("{} {words}", self.agent.name), Topic::Notice);
        asked.content.urgent = news != News::Finished;
        if let Some(said) = said {
            asked.content.push(Body::RichText, None, Some(said.into()));
        }
        let hushed = whereabouts::is_here(store)?;
        store.write(|tx| {
            if is_failure || prompt::of_conversation(tx, &self.id)?.is_empty() {
                self.raise(tx, asked, speaker, (None, limits::NOTICE_LIFE), hushed)?;
            }
            Ok(())
        })
    }

    /// Ends the prompts of one part, which has moved on.
    pub fn move_on(&self, tx: &Tx, speaker: Speaker) -> Result<(), Fault> {
        let speaker = speaker.id();
        conversation::withdraw(tx, &self.id, Fate::Gone, |prompt| prompt.speaker == speaker)
    }

    /// The turn is over, so nothing will come back for an answer. Its notices stay.
    pub fn rest(&self, tx: &Tx) -> Result<(), Fault> {
        let ask = Speaker::AskTool.id();
        conversation::withdraw(tx, &self.id, Fate::Gone, |prompt| {
            prompt.speaker == ask || (prompt.speaker.is_none() && !prompt.is_notice())
        })?;
        for answered in prompt::unsettled(tx)? {
            if answered.belongs_to(&self.id) && answered.speaker == ask {
                prompt::settle(tx, &answered.card, Fate::Missed)?;
            }
        }
        conversation::rest(tx, &self.id)
    }
}
