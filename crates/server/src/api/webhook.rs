//! Push events from code hosts.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use nearmiss_sources::hosts::webhook::{WebhookError, verify};

use crate::Service;
use crate::error::ApiError;

/// GitHub sends no larger event.
const LARGEST_EVENT: usize = 25 << 20;

/// Syncs a repository now. GitHub, GitLab or Gitea must have signed the event with the webhook secret.
#[utoipa::path(
    post,
    path = "/api/v1/webhook",
    request_body(content = Object, description = "The code host's event"),
    responses(
        (status = ACCEPTED, description = "The repository will be synced, if it is a source"),
        (status = NO_CONTENT, description = "The event changes no code"),
    )
)]
pub async fn webhook(
    State(service): State<Arc<Service>>,
    headers: HeaderMap,
    body: Body,
) -> Result<StatusCode, ApiError> {
    let Some((secret, refresher)) = service.settings.webhook_secret.as_ref().zip(service.index.refresher())
    else {
        return Err(ApiError::not_found(
            "this server takes no webhooks; it needs sources that it syncs, and --webhook-secret-env",
        ));
    };
    let event = axum::body::to_bytes(body, LARGEST_EVENT).await.map_err(|_| {
        ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, "too_large", "the event is cut short or over 25 MiB")
    })?;
    // Read each time, so that it can be changed without a restart.
    let secret = secret.read().map_err(|error| {
        tracing::error!(cause = error.to_string(), "the webhook secret cannot be read");
        ApiError::internal()
    })?;
    match verify(&headers, &event, &secret) {
        Ok(Some(push)) => {
            refresher.push(push);
            Ok(StatusCode::ACCEPTED)
        }
        Ok(None) => Ok(StatusCode::NO_CONTENT),
        Err(error @ WebhookError::Malformed) => Err(ApiError::bad_parameter(error)),
        Err(error) => {
            tracing::warn!(cause = error.to_string(), "a webhook was refused");
            Err(ApiError::new(StatusCode::UNAUTHORIZED, "unauthorized", error))
        }
    }
}
