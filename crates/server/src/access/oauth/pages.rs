//! The pages of an agent's sign-in. They have no script, and borrow the web interface's styles.

use std::time::Duration;

use axum::http::{HeaderValue, header};
use axum::response::{Html, IntoResponse, Response};
use nearmiss_sources::git::is_loopback;
use openidconnect::url::{Position, Url};

use super::authorize::Authorization;
use crate::error::ApiError;
use crate::page::stylesheet;

/// An error, for a person to read.
pub struct ErrorPage(ApiError);

/// The consent form. Anybody can give an agent any name, so it stresses where the code will go.
pub fn question(request: &Authorization, user: &str, time_left: Duration, ticket: &str) -> Html<String> {
    let redirect = &request.redirect;
    let receiver = if redirect.scheme() == "https" && !is_loopback(redirect) {
        format!("the web site <strong>{}</strong>", escape(redirect.host_str().unwrap_or_default()))
    } else {
        "a program on this computer".to_owned()
    };
    let (agent, user, address) =
        (escape(&request.agent), escape(user), escape(&redirect[..Position::AfterPath]));
    let (time, ticket) = (in_words(time_left), escape(ticket));
    let content = format!(
        r#"<p>An agent that calls itself <strong><bdi>{agent}</bdi></strong> asks to read all the code that you, <strong><bdi>{user}</bdi></strong>, may see. Its access lasts {time}, or until you sign out.</p>
<div role="alert">Access goes to {receiver}:<pre>{address}</pre></div>
<p>Allow it only if you have just started this sign-in yourself.</p>
<div>
<button class="button" form="consent" name="answer" value="allow">Allow</button>
<button class="button" form="consent" name="answer" value="deny">Deny</button>
</div>
<form id="consent" method="post" action="consent"><input type="hidden" name="ticket" value="{ticket}"></form>"#
    );
    document("Allow this agent?", "", &content)
}

/// Sends the browser on to the agent. A redirect would not do: after a form, browsers hold it and every further
/// one to the `form-action` of the Content-Security-Policy.
pub fn return_to(target: &Url) -> Html<String> {
    let target = escape(target.as_str());
    let refresh = format!(r#"<meta http-equiv="refresh" content="0; url={target}">"#);
    let content = format!(r#"<p><a href="{target}">Return to the agent</a>, and then close this page.</p>"#);
    document("Returning to the agent", &refresh, &content)
}

impl From<ApiError> for ErrorPage {
    fn from(error: ApiError) -> Self {
        Self(error)
    }
}

impl IntoResponse for ErrorPage {
    fn into_response(self) -> Response {
        let content =
            format!(r#"<p>The agent cannot sign in.</p><p role="alert">{}</p>"#, escape(self.0.message()));
        let mut reply =
            self.0.into_response().map(|_| document("The agent cannot sign in", "", &content).0.into());
        reply
            .headers_mut()
            .insert(header::CONTENT_TYPE, HeaderValue::from_static("text/html; charset=utf-8"));
        reply
    }
}

/// Addresses are relative to `/auth/agent/`, so that they hold under any path prefix.
fn document(title: &str, head: &str, content: &str) -> Html<String> {
    let stylesheet = stylesheet().unwrap_or_default();
    Html(format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>{title} · nearmiss</title>
<link rel="icon" href="../../icon.svg" type="image/svg+xml">
<link rel="stylesheet" href="../../{stylesheet}">
{head}
</head>
<body>
<main class="sign-in">
<h1><img src="../../icon.svg" alt="" width="36" height="36"> nearmiss</h1>
{content}
</main>
</body>
</html>
"#
    ))
}

/// Rounded up, so that the page never understates what is allowed.
fn in_words(time: Duration) -> String {
    let minutes = time.as_secs().div_ceil(60);
    match minutes {
        0..=1 => "a minute".to_owned(),
        2..=119 => format!("{minutes} minutes"),
        120..=2880 => format!("{} hours", minutes.div_ceil(60)),
        _ => format!("{} days", minutes.div_ceil(24 * 60)),
    }
}

/// For an element's text, or an attribute in double quotes.
fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
