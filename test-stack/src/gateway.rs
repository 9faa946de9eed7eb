//! A hosted project's front door: it checks the API key, swaps it for a role's JWT and passes the
//! request on. It also counts traffic and plays outages.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::body::{Body, to_bytes};
use axum::extract::{Request as HttpRequest, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::any;
use axum::{Json, Router};
use jsonwebtoken::{EncodingKey, Header};
use relay::{Relay, StandIn};
use secrecy::ExposeSecret;
use serde_json::json;

use crate::postgres::Psql;
use crate::users::Users;

const PROJECT_PAUSED: u16 = 540;
const BODY_BYTES: usize = 64 * 1024 * 1024;

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub enum Outage {
    #[default]
    None,
    /// Connections are refused and open ones close.
    Down,
    /// Every request gets 540 and WebSockets close.
    Paused,
    /// Realtime is refused and its WebSockets close. The rest works.
    NoRealtime,
    /// A publish waits until it is over. The rest works.
    HangingPublishes,
}

/// An HTTP request that reached the gateway.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Request {
    /// Without the query.
    pub path: String,
    /// The request line, headers and body.
    pub bytes: usize,
    /// The headers and body of PostgREST's reply, once it has come.
    pub reply_bytes: usize,
}

pub struct Gateway {
    relay: Relay,
    stand_in: StandIn,
    users: Users,
    postgrest_port: u16,
    /// Off in a new project.
    pub allows_anonymous: AtomicBool,
    outage: Mutex<Outage>,
    traffic: Mutex<Vec<Request>>,
}

impl Gateway {
    pub fn new(relay: &Relay, postgrest_port: u16, psql: Psql) -> Self {
        let stand_in = StandIn(relay.clone());
        Self {
            relay: relay.clone(),
            users: Users::new(stand_in.clone(), psql),
            stand_in,
            postgrest_port,
            allows_anonymous: AtomicBool::default(),
            outage: Mutex::default(),
            traffic: Mutex::default(),
        }
    }

    pub fn router(self: &Arc<Self>) -> Router {
        // Roots are not loaded: this client speaks plain HTTP to one loopback port.
        let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).build();
        let rest =
            any(to_postgrest).with_state((Arc::clone(self), client.expect("build a client")));
        let router = self
            .stand_in
            .router()
            .route("/rest/v1/", rest.clone())
            .route("/rest/v1/{*path}", rest)
            .layer(from_fn_with_state(Arc::clone(self), admit));
        StandIn::with_cors(router)
    }

    pub fn set_outage(&self, outage: Outage) {
        *lock(&self.outage) = outage;
        if !matches!(outage, Outage::None | Outage::HangingPublishes) {
            self.stand_in.close_sockets();
        }
    }

    pub fn take_traffic(&self) -> Vec<Request> {
        std::mem::take(&mut lock(&self.traffic))
    }

    fn note_reply(&self, path: &str, bytes: usize) {
        let is_waiting = |request: &&mut Request| request.path == path && request.reply_bytes == 0;
        if let Some(request) = lock(&self.traffic).iter_mut().rfind(is_waiting) {
            request.reply_bytes = bytes;
        }
    }

    /// The `Authorization` that PostgREST is to see, or `None` if the key is refused.
    fn authorization(&self, headers: &HeaderMap) -> Option<HeaderValue> {
        let text = |name| headers.get(name).and_then(|value: &HeaderValue| value.to_str().ok());
        let key = text("apikey")?;
        let is_browser = text("user-agent").is_some_and(|agent| agent.starts_with("Mozilla/"));
        let role = if key == self.relay.publishable_key() {
            "anon"
        } else if key == self.relay.secret_key().expose_secret() && !is_browser {
            "service_role"
        } else {
            return None;
        };
        if text("authorization").is_some_and(|given| given.strip_prefix("Bearer ") != Some(key)) {
            return headers.get(header::AUTHORIZATION).cloned();
        }
        let secret =
            EncodingKey::from_secret(self.stand_in.jwt_secret().expose_secret().as_bytes());
        let token =
            jsonwebtoken::encode(&Header::default(), &json!({ "role": role }), &secret).ok()?;
        format!("Bearer {token}").try_into().ok()
    }
}

async fn admit(State(gateway): State<Arc<Gateway>>, request: HttpRequest, next: Next) -> Response {
    let (head, body) = request.into_parts();
    let Ok(body) = to_bytes(body, BODY_BYTES).await else {
        return StatusCode::PAYLOAD_TOO_LARGE.into_response();
    };
    let path = head.uri.path().to_owned();
    let line = format!("{} {} {:?}\r\n", head.method, head.uri, head.version).len();
    let bytes = line + header_bytes(&head.headers) + body.len();
    lock(&gateway.traffic).push(Request { path: path.clone(), bytes, reply_bytes: 0 });

    while path.ends_with("assent_publish") && *lock(&gateway.outage) == Outage::HangingPublishes {
        tokio::time::sleep(std::time::Duration::from_millis(10)).await;
    }
    let request = HttpRequest::from_parts(head, Body::from(body));
    let outage = *lock(&gateway.outage);
    let allows_anonymous = gateway.allows_anonymous.load(Ordering::Relaxed);
    match outage {
        Outage::Paused => {
            let status = StatusCode::from_u16(PROJECT_PAUSED).expect("540 is a status");
            (status, "Project paused. Please unpause the project before proceeding.")
                .into_response()
        }
        Outage::NoRealtime if path.starts_with("/realtime/") => {
            StatusCode::SERVICE_UNAVAILABLE.into_response()
        }
        _ if path == "/auth/v1/settings" => {
            let external = json!({ "anonymous_users": allows_anonymous });
            Json(json!({ "external": external, "disable_signup": false })).into_response()
        }
        _ if path == "/auth/v1/signup" && !allows_anonymous => {
            let refusal = json!({ "code": 422, "error_code": "anonymous_provider_disabled" });
            (StatusCode::UNPROCESSABLE_ENTITY, Json(refusal)).into_response()
        }
        _ if path.starts_with("/auth/") => {
            // In a task of its own, so that a client that hangs up cannot stop it half way.
            let call = tokio::spawn(async move { gateway.users.around(request, next).await });
            call.await.unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
        }
        _ => next.run(request).await,
    }
}

async fn to_postgrest(
    State((gateway, client)): State<(Arc<Gateway>, reqwest::Client)>,
    request: HttpRequest,
) -> Response {
    let (mut head, body) = request.into_parts();
    let Some(authorization) = gateway.authorization(&head.headers) else {
        return (StatusCode::UNAUTHORIZED, Json(json!({ "message": "Invalid API key" })))
            .into_response();
    };
    head.headers.insert(header::AUTHORIZATION, authorization);
    head.headers.remove(header::TRANSFER_ENCODING);
    let path = head.uri.path().to_owned();
    let target = head.uri.path_and_query().map_or("/", |target| target.as_str());
    let url = format!(
        "http://127.0.0.1:{}{}",
        gateway.postgrest_port,
        target.trim_start_matches("/rest/v1")
    );

    let forward = async {
        let body = to_bytes(body, BODY_BYTES).await.ok()?;
        let reply =
            client.request(head.method, url).headers(head.headers).body(body).send().await.ok()?;
        let (status, mut headers) = (reply.status(), reply.headers().clone());
        headers.remove(header::TRANSFER_ENCODING);
        let body = reply.bytes().await.ok()?;
        gateway.note_reply(&path, header_bytes(&headers) + body.len());
        Some((status, headers, body).into_response())
    };
    forward.await.unwrap_or_else(|| StatusCode::BAD_GATEWAY.into_response())
}

fn header_bytes(headers: &HeaderMap) -> usize {
    let fields =
        headers.iter().map(|(name, value)| name.as_str().len() + ": \r\n".len() + value.len());
    fields.sum::<usize>() + "\r\n".len()
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
