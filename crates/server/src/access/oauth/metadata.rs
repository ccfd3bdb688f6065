//! How an agent finds out where to sign in: the challenge of a 401, and the documents under `/.well-known`.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::{HeaderValue, StatusCode, Uri, header};
use axum::response::Response;
use serde_json::{Value, json};

use super::MCP_ROUTE;
use super::exchange::GRANT_TYPES;
use super::issuer::Issuer;
use crate::error::ApiError;
use crate::service::Service;

const RESOURCE: &str = "/.well-known/oauth-protected-resource";
const SERVER: &str = "/.well-known/oauth-authorization-server";
const OPENID: &str = "/.well-known/openid-configuration";
const KEYS: &str = "/.well-known/jwks.json";

/// Makes a 401 from `/mcp` name the resource's metadata, if agents can sign in.
pub fn add_challenge(service: &Service, reply: &mut Response) {
    if reply.status() == StatusCode::UNAUTHORIZED
        && let Ok(issuer) = Issuer::of(service)
        && let Ok(challenge) = HeaderValue::try_from(format!(
            r#"Bearer resource_metadata="{}{MCP_ROUTE}""#,
            issuer.address(RESOURCE)
        ))
    {
        reply.headers_mut().insert(header::WWW_AUTHENTICATE, challenge);
    }
}

/// The documents of RFC 9728 and RFC 8414. Those put a path prefix after the document's name, at the root of the
/// host. A proxy may not pass that on, so the documents are also below the prefix.
pub async fn describe(State(service): State<Arc<Service>>, uri: Uri) -> Result<Json<Value>, ApiError> {
    let (issuer, prefix) = (Issuer::of(&service)?, service.settings.path_prefix.as_str());
    let is_at = |name, ends: &[&str]| uri.path().strip_prefix(name).is_some_and(|end| ends.contains(&end));
    if is_at(RESOURCE, &["", MCP_ROUTE, &format!("{prefix}{MCP_ROUTE}")]) {
        Ok(Json(of_resource(&issuer)))
    } else if is_at(SERVER, &["", prefix]) {
        Ok(Json(of_server(&issuer)))
    } else if uri.path() == OPENID {
        Ok(Json(in_openid_form(&issuer)))
    } else if uri.path() == KEYS {
        Ok(Json(json!({"keys": []})))
    } else {
        Err(ApiError::not_found("there is no such document"))
    }
}

fn of_resource(issuer: &Issuer) -> Value {
    json!({
        "resource": issuer.address(MCP_ROUTE),
        "resource_name": "nearmiss",
        "authorization_servers": [issuer.url],
        "bearer_methods_supported": ["header"],
    })
}

fn of_server(issuer: &Issuer) -> Value {
    json!({
        "issuer": issuer.url,
        "registration_endpoint": issuer.address("/auth/agent/register"),
        "authorization_endpoint": issuer.address("/auth/agent/authorize"),
        "token_endpoint": issuer.address("/auth/agent/token"),
        "revocation_endpoint": issuer.address("/auth/agent/revoke"),
        "response_types_supported": ["code"],
        "response_modes_supported": ["query"],
        "grant_types_supported": GRANT_TYPES,
        "token_endpoint_auth_methods_supported": ["none"],
        "revocation_endpoint_auth_methods_supported": ["none"],
        "code_challenge_methods_supported": ["S256"],
        "authorization_response_iss_parameter_supported": true,
    })
}

/// Below a path prefix, agents look only for OpenID's document. They insist on its fields about ID tokens, of
/// which this server issues none.
fn in_openid_form(issuer: &Issuer) -> Value {
    let mut document = of_server(issuer);
    document["jwks_uri"] = issuer.address(KEYS).into();
    document["subject_types_supported"] = json!(["public"]);
    document["id_token_signing_alg_values_supported"] = json!([]);
    document
}
