//! `assent mcp`: every agent verb as a tool. A tool's result is the verb's `--json` object.

mod brief;
mod dense;
mod long;

use std::io;
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::mpsc;
use std::time::Duration;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use schemars::generate::SchemaSettings;
use schemars::{Schema, SchemaGenerator};
use serde_json::Value;

use self::long::Waiting;
use super::{Entry, ToolCall, VERBS};
use crate::console::block_on;
use crate::console::reply::{Answer, Failure, Kind, Reply};
use crate::hosting::setup::brief::{CALL, DESCRIBE};

/// Claude Code cuts a server's instructions at 2,048 characters.
const GUIDANCE: &str = include_str!("guidance.md");
/// How long a client that has said its last has to read what is still on its way out.
const LAST_ANSWERS: Duration = Duration::from_secs(10);

pub fn serve(is_brief: bool) -> Answer {
    let (output, messages) = UnixStream::pair().map_err(failed)?;
    let waiting = Waiting::default();
    let server = Server { is_brief, waiting: waiting.clone() };
    let (done, forwarded) = mpsc::channel();
    std::thread::spawn(move || done.send(waiting.forward(messages, io::stdout())));
    let served = block_on(async {
        output.set_nonblocking(true).map_err(failed)?;
        let output = output.try_clone().and_then(tokio::net::UnixStream::from_std);
        let transport = (dense::screened(tokio::io::stdin()), output.map_err(failed)?);
        let service = server.serve(transport).await.map_err(failed)?;
        service.waiting().await.map(|_| Reply::silent()).map_err(failed)
    });
    let _ = output.shutdown(Shutdown::Write);
    let _ = forwarded.recv_timeout(LAST_ANSWERS);
    served
}

fn failed(error: impl ToString) -> Failure {
    Kind::Error.because(error)
}

struct Server {
    is_brief: bool,
    waiting: Waiting,
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("assent", env!("CARGO_PKG_VERSION")))
            .with_instructions(if self.is_brief { brief::INSTRUCTIONS } else { GUIDANCE })
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = if self.is_brief { brief::tools() } else { VERBS.iter().map(tool).collect() };
        Ok(ListToolsResult::with_all_items(tools))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = request.arguments.unwrap_or_default().into();
        let verb = match &*request.name {
            DESCRIBE if self.is_brief => {
                return Ok(response(brief::describe(arguments).map(text).map_err(Into::into)));
            }
            dense::STAND_IN => Err(dense::refusal()),
            CALL if self.is_brief => brief::unwrap(arguments),
            name => {
                let unknown = || ErrorData::invalid_params("there is no such tool", None);
                Ok((find(name).ok_or_else(unknown)?, arguments))
            }
        };
        Ok(response(match verb {
            Ok((entry, arguments)) => {
                let answer = dispatch(entry, arguments, context, self.waiting.clone()).await;
                answer.map_err(|failure| entry.refusal(failure))
            }
            Err(failure) => Err(failure.into()),
        }))
    }
}

/// Every call of a verb comes through here, however it was named.
async fn dispatch(
    entry: &'static Entry,
    arguments: Value,
    context: RequestContext<RoleServer>,
    waiting: Waiting,
) -> Result<String, Failure> {
    let RequestContext { meta, ct, .. } = context;
    let call = ToolCall {
        meta: serde_json::json!(meta),
        is_cancelled: Box::new(move || ct.is_cancelled()),
    };
    let answer = move || {
        let mut reply = entry.with_next((entry.call)(arguments, &call)?);
        Ok(match reply.take_long() {
            // Nothing is sent for a call that was cancelled, so its answer would wait for ever.
            Some(long) if !(call.is_cancelled)() => waiting.add(long),
            _ => text(reply),
        })
    };
    tokio::task::spawn_blocking(answer).await.map_err(failed)?
}

fn text(reply: Reply) -> String {
    reply.json.to_string()
}

fn response(answer: Result<String, Reply>) -> CallToolResponse {
    match answer {
        Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]).into(),
        Err(refusal) => CallToolResult::error(vec![ContentBlock::text(text(refusal))]).into(),
    }
}

fn find(name: &str) -> Option<&'static Entry> {
    VERBS.iter().find(|entry| entry.tool == name)
}

fn tool(entry: &Entry) -> Tool {
    described(entry.tool, entry.schema)
}

fn described(name: &'static str, schema: fn(&mut SchemaGenerator) -> Schema) -> Tool {
    let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
    let mut schema = std::mem::take(schema(&mut settings.into_generator()).ensure_object());
    schema.entry("properties").or_insert(serde_json::json!({}));
    let description = schema.remove("description").unwrap_or_default();
    Tool::new(name, description.as_str().unwrap_or_default().to_owned(), schema)
}
