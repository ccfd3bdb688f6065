//! From what a request shows to who sent it.

use std::sync::Arc;

use axum::http::header;
use axum::http::request::Parts;
use nearmiss_sources::rights::{Rights, Sight};

use super::ledger::{Scope, hash_of};
use super::live_ledger::{KnownToken, LiveLedger};
use super::{Identity, Store};
use crate::error::ApiError;

pub struct Login {
    ledger: Arc<LiveLedger>,
}

impl Login {
    pub fn by_token(store: Arc<dyn Store>) -> Self {
        Self { ledger: LiveLedger::new(store) }
    }

    pub(super) async fn identify(&self, head: &Parts) -> Result<Identity, ApiError> {
        let shown = head.headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
        match shown.and_then(|shown| shown.split_once(' ')) {
            Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => {
                self.holder_of(&hash_of(token.trim())).await
            }
            _ => Err(ApiError::unauthorized("sign in, or send a token as `Authorization: Bearer TOKEN`")),
        }
    }

    async fn holder_of(&self, hash: &str) -> Result<Identity, ApiError> {
        let mut ledger = self.ledger.recent().await?;
        if !ledger.tokens_by_hash.contains_key(hash) {
            ledger = self.ledger.newest().await?;
        }
        let KnownToken { name, token, sight } = (ledger.tokens_by_hash.get(hash))
            .ok_or_else(|| ApiError::unauthorized("the token is wrong or has been revoked"))?;
        if token.has_expired() {
            return Err(ApiError::unauthorized("the token has expired; ask for a new one"));
        }
        let seeing = |rights: &Rights| {
            Identity::seeing(Arc::clone(sight.get_or_init(|| Arc::new(Sight::new(rights.clone())))))
        };
        let identity = match &token.scope {
            Scope::Repositories(rights) => seeing(rights),
            Scope::User(user) => Identity { user: Some(user.clone()), ..seeing(&Rights::NOTHING) },
            Scope::Metrics => Identity { may_monitor: true, ..seeing(&Rights::NOTHING) },
        };
        Ok(Identity { token: Some(name.clone()), ..identity })
    }
}
