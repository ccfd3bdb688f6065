//! Errors, as clients get them.

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use nearmiss_search::{QueryError, browse};
use serde::Serialize;
use utoipa::ToSchema;

#[derive(Debug, Serialize, ToSchema)]
pub struct ApiError {
    #[serde(skip)]
    status: StatusCode,
    #[schema(inline)]
    error: Cause,
}

#[derive(Debug, Serialize, ToSchema)]
struct Cause {
    /// For programs; it does not change.
    code: &'static str,
    /// For people.
    message: String,
}

impl ApiError {
    pub fn new(status: StatusCode, code: &'static str, message: impl ToString) -> Self {
        Self { status, error: Cause { code, message: message.to_string() } }
    }

    pub fn message(&self) -> &str {
        &self.error.message
    }

    pub fn bad_parameter(message: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "bad_parameter", message)
    }

    pub fn not_found(message: impl ToString) -> Self {
        Self::new(StatusCode::NOT_FOUND, "not_found", message)
    }

    pub fn method_not_allowed() -> Self {
        Self::new(StatusCode::METHOD_NOT_ALLOWED, "method_not_allowed", "this address takes another method")
    }

    pub fn internal() -> Self {
        let message = "the server failed on this request; its log says where";
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "internal", message)
    }

    pub fn index_unavailable(cause: impl ToString) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "index_unavailable", cause)
    }

    pub fn busy() -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "busy", "too many searches are running; try again shortly")
    }
}

impl From<QueryError> for ApiError {
    fn from(error: QueryError) -> Self {
        match error {
            QueryError::TooDeep { .. } => Self::bad_parameter(format_args!("offset: {error}")),
            _ => Self::new(StatusCode::BAD_REQUEST, "bad_query", error),
        }
    }
}

impl From<browse::Error> for ApiError {
    fn from(error: browse::Error) -> Self {
        use browse::Error::{Index, LeftOut, NoPath, NoRepository, NoRevision, Query};
        match error {
            Query(error) => error.into(),
            Index(error) => Self::index_unavailable(error),
            NoRepository(_) | NoRevision { .. } | NoPath { .. } | LeftOut { .. } => Self::not_found(error),
        }
    }
}

impl From<nearmiss_sources::sync::Error> for ApiError {
    fn from(error: nearmiss_sources::sync::Error) -> Self {
        Self::index_unavailable(error)
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        if self.status.is_server_error() {
            tracing::error!(code = self.error.code, cause = self.error.message, "a request failed");
        }
        let mut response = (self.status, Json(&self)).into_response();
        if self.status == StatusCode::SERVICE_UNAVAILABLE {
            response.headers_mut().insert(header::RETRY_AFTER, HeaderValue::from_static("1"));
        }
        response
    }
}
