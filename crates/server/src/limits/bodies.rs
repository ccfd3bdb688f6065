//! The memory that the bodies of requests and replies may take.

use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody, to_bytes};
use axum::http::StatusCode;
use axum::response::Response;

use super::{Account, Resource, Share, Shares};
use crate::error::ApiError;

pub const LARGEST_REQUEST: usize = 1 << 20;
const SENDING_TIME: Duration = Duration::from_secs(30);
/// A reply up to this size is no more than a connection's own buffers.
const SMALL_REPLY: u64 = 128 << 10;

/// `most` is a whole number of mebibytes.
pub async fn read_body(body: Body, most: usize) -> Result<Bytes, ApiError> {
    let too_large = || {
        let message = format!("the request's body is cut short or over {} MiB", most >> 20);
        ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, "too_large", message)
    };
    if body.size_hint().lower() > most as u64 {
        return Err(too_large());
    }
    let read = tokio::time::timeout(SENDING_TIME, to_bytes(body, most)).await.map_err(|_| {
        ApiError::new(StatusCode::REQUEST_TIMEOUT, "too_slow", "the request's body took over 30 seconds")
    });
    read?.map_err(|_| too_large())
}

/// A large reply holds a share of the memory for replies until its last byte has been sent.
pub async fn charge_for_reply(
    reply: Response,
    shares: &Shares,
    account: Option<&Account>,
) -> Result<Response, ApiError> {
    let Some(size) = reply.body().size_hint().exact().filter(|&size| size > SMALL_REPLY) else {
        return Ok(reply);
    };
    let share = shares.take(account, Resource::ReplyKibibytes, size >> 10).await?;
    let (head, body) = reply.into_parts();
    let bytes = to_bytes(body, usize::MAX).await.map_err(|_| ApiError::internal())?;
    Ok(Response::from_parts(head, Bytes::from_owner(Charged { bytes, _share: share }).into()))
}

struct Charged {
    bytes: Bytes,
    _share: Share,
}

impl AsRef<[u8]> for Charged {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}
