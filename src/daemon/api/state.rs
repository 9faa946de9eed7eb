//! `GET /api/state`, which can be very large. It is sent as it is read, from a connection of its
//! own, so it takes little memory and holds up nothing else.

use std::io::{self, Write};
use std::time::Duration;

use axum::body::Body;
use axum::extract::rejection::QueryRejection;
use axum::extract::{Query, State};
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use futures_util::StreamExt;
use futures_util::stream::{iter, poll_fn};
use mac_core::Store;
use serde::Deserialize;
use tokio::runtime::Handle;
use tokio::sync::mpsc;

use super::Shared;
use crate::console::reply::{Failure, Kind};
use crate::console::stream::{self, Out};

/// A caller that stops reading must not keep its snapshot, for which a deletion waits.
const READER_PATIENCE: Duration = Duration::from_secs(30);

#[derive(Deserialize)]
pub(super) struct Scope {
    feed: Option<String>,
}

pub(super) async fn get(
    State(daemon): Shared,
    scope: Result<Query<Scope>, QueryRejection>,
) -> Result<Response, Failure> {
    let (Query(Scope { feed }), home) = (scope?, daemon.home.clone());
    let (sender, mut parts) = mpsc::channel(1);
    let writing = tokio::task::spawn_blocking(move || {
        let mut store = Store::open(&home)?;
        let fields = |out: &mut Out| store.read(|tx| out.state(tx, feed.as_deref()));
        Ok::<_, Failure>(stream::ok(Parts(sender), fields)?)
    });
    let written = async { writing.await.map_err(|error| Kind::Error.because(error))? };
    let Some(first) = parts.recv().await else {
        return written.await.map(IntoResponse::into_response);
    };
    // It is too late for a status, so a failure breaks the connection off.
    let end = async { written.await.map(|()| Vec::new()).map_err(|failure| failure.message) };
    let body = iter([first]).chain(poll_fn(move |context| parts.poll_recv(context))).map(Ok);
    let body = Body::from_stream(body.chain(futures_util::stream::once(end)));
    Ok(([(CONTENT_TYPE, "application/json")], body).into_response())
}

struct Parts(mpsc::Sender<Vec<u8>>);

impl Write for Parts {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let sent = Handle::current().block_on(self.0.send_timeout(bytes.to_vec(), READER_PATIENCE));
        sent.map(|()| bytes.len()).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
