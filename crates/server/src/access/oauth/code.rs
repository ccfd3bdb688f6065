//! The authorization code, which carries a user's consent to the agent.

use data_encoding::BASE64URL_NOPAD;
use openidconnect::url::Url;
use ring::digest::{SHA256, digest};
use serde::{Deserialize, Serialize};

use super::authorize::Authorization;
use super::delegation::Delegation;
use super::fields::Fields;
use super::invalid_grant;
use super::issuer::Issuer;
use crate::access::session::Session;
use crate::error::ApiError;

const PURPOSE: &str = "code";
/// Long enough for a user to confirm that the browser may open their editor.
const LIFETIME_SECONDS: u64 = 5 * 60;

#[derive(Serialize, Deserialize)]
struct Code {
    delegation: Delegation,
    redirect: Url,
    challenge: String,
}

/// A new code for a request that the session's holder has allowed.
pub async fn issue(
    issuer: &Issuer<'_>,
    request: Authorization,
    session: Session,
) -> Result<String, ApiError> {
    let delegation = Delegation::begin(issuer.login, &request, session, LIFETIME_SECONDS).await?;
    let code = Code { delegation, redirect: request.redirect, challenge: request.challenge };
    issuer.seal(PURPOSE, &code, LIFETIME_SECONDS)
}

/// What the code in a token request carries, if the sender has the secret of the agent that asked for it.
pub fn open(issuer: &Issuer, fields: &Fields) -> Result<Delegation, ApiError> {
    let code: Code = (issuer.open(PURPOSE, fields.required("code")?))
        .ok_or_else(|| invalid_grant("code: it is wrong or has expired"))?;
    if fields.optional("redirect_uri")?.is_some_and(|uri| Url::parse(uri).as_ref() != Ok(&code.redirect)) {
        return Err(invalid_grant("redirect_uri: the code was sent to another"));
    }
    let verifier = fields.required("code_verifier")?;
    if BASE64URL_NOPAD.encode(digest(&SHA256, verifier.as_bytes()).as_ref()) != code.challenge {
        return Err(invalid_grant("code_verifier: it does not match the challenge"));
    }
    Ok(code.delegation)
}
