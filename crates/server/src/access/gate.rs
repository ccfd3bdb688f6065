//! The layer around every route. Whatever is not listed here needs a login.

use std::sync::Arc;
use std::time::Instant;

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::{MatchedPath, Request, State};
use axum::http::request::Parts;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::Identity;
use super::audit::Event;
use crate::Service;
use crate::error::ApiError;
use crate::limits::{LARGEST_REQUEST, charge_for_reply, read_body};

/// These tell nothing of the index. A webhook has a signature of its own.
const OPEN_ROUTES: [&str; 8] = [
    "/api/v1/webhook",
    "/auth/callback",
    "/auth/login",
    "/auth/logout",
    "/auth/session",
    "/auth/token",
    "/healthz",
    "/opensearch.xml",
];

pub async fn gate(State(service): State<Arc<Service>>, request: Request, next: Next) -> Response {
    let route = request.extensions().get::<MatchedPath>();
    if route.is_some_and(|route| OPEN_ROUTES.contains(&route.as_str())) {
        return next.run(request).await;
    }
    let (head, body) = request.into_parts();
    let (address, target) = (service.settings.access.client_address(&head), head.uri.clone());
    let (identity, body) = match admit(&service, &head, body).await {
        Ok(admitted) => admitted,
        Err(refusal) => return refusal.into_response(),
    };
    let mut request = Request::from_parts(head, body.clone().into());
    request.extensions_mut().insert(Arc::clone(&identity));
    let reply = next.run(request).await;
    let reply = charge_for_reply(reply, &service.shares, identity.account.as_deref()).await.into_response();
    let event = Event { identity: &identity, address, target: &target, body: &body, status: reply.status() };
    service.settings.access.record(event).map(|()| reply).into_response()
}

/// A body is read only once its sender is known.
async fn admit(service: &Service, head: &Parts, body: Body) -> Result<(Arc<Identity>, Bytes), ApiError> {
    let mut identity = match &service.settings.access.login {
        Some(login) => login.identify(head, service).await?,
        None => Identity::anybody(),
    };
    charge(service, head, &mut identity)?;
    let body = if body.is_end_stream() { Bytes::new() } else { read_body(body, LARGEST_REQUEST).await? };
    Ok((Arc::new(identity), body))
}

/// Counts the request against its sender's rate.
pub(super) fn charge(service: &Service, head: &Parts, identity: &mut Identity) -> Result<(), ApiError> {
    if let Some(accounts) = &service.accounts {
        let address = || service.settings.access.client_address(head).to_string();
        identity.account =
            Some(accounts.charge(&identity.account_name().unwrap_or_else(address), Instant::now())?);
    }
    Ok(())
}
