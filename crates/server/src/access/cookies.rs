//! Cookies that only servers with the session key can read or make.

use std::time::Duration;

use axum::http::request::Parts;
use axum::http::{HeaderValue, header};
use cookie::{Cookie, SameSite};
use data_encoding::{BASE64URL_NOPAD, HEXLOWER};
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce};
use ring::hkdf::{HKDF_SHA256, Salt};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::random::random;

/// Browsers drop a larger cookie silently.
const MAX_COOKIE_BYTES: usize = 4000;

/// The key that encrypts and authenticates cookies, and agents' codes and tokens.
pub struct SealingKey {
    key: LessSafeKey,
    /// Ends the names of its cookies. Browsers share cookies among a host's ports, so servers need names of their own.
    label: String,
}

/// The cookies of one request.
pub struct Jar<'a> {
    key: &'a SealingKey,
    head: &'a Parts,
    path_prefix: &'a str,
    is_secure: bool,
}

impl SealingKey {
    /// Derives the key from a secret of any length.
    pub fn new(secret: &[u8]) -> Self {
        let strong = Salt::new(HKDF_SHA256, b"nearmiss cookies").extract(secret);
        let key = strong.expand(&[], &CHACHA20_POLY1305).expect("one key is short enough");
        let mut label = [0; 32];
        strong
            .expand(&[b"label"], HKDF_SHA256)
            .and_then(|it| it.fill(&mut label))
            .expect("it is one hash long");
        Self { key: LessSafeKey::new(key.into()), label: HEXLOWER.encode(&label[..4]) }
    }

    /// What is sealed under one `name` does not open under another.
    pub fn seal(&self, name: &str, mut bytes: Vec<u8>) -> Option<String> {
        let nonce = random::<NONCE_LEN>();
        self.key
            .seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::from(name), &mut bytes)
            .ok()?;
        Some(BASE64URL_NOPAD.encode(&[&nonce[..], &bytes].concat()))
    }

    /// The JSON that was sealed under `name` with this key.
    pub fn open<T: DeserializeOwned>(&self, name: &str, sealed: &str) -> Option<T> {
        let mut bytes = BASE64URL_NOPAD.decode(sealed.as_bytes()).ok()?;
        let (nonce, rest) = bytes.split_first_chunk_mut()?;
        let opened =
            self.key.open_in_place(Nonce::assume_unique_for_key(*nonce), Aad::from(name), rest).ok()?;
        serde_json::from_slice(opened).ok()
    }
}

impl<'a> Jar<'a> {
    /// `is_secure` if the browser's connection is encrypted.
    pub fn new(key: &'a SealingKey, head: &'a Parts, path_prefix: &'a str, is_secure: bool) -> Self {
        Self { key, head, path_prefix, is_secure }
    }

    /// The cookie's value, if it is there and was made with this key.
    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        let (lines, full_name) = (self.head.headers.get_all(header::COOKIE), self.full_name(name));
        // Another program's cookies on this host need not be text.
        let pairs = lines.iter().flat_map(|line| line.as_bytes().split(|&byte| byte == b';'));
        let cookies = pairs.filter_map(|pair| Cookie::parse(str::from_utf8(pair).ok()?).ok());
        cookies
            .filter(|cookie| cookie.name() == full_name)
            .find_map(|cookie| self.key.open(name, cookie.value()))
    }

    /// A `Set-Cookie` header; `None` if the value is too large.
    pub fn set(&self, name: &str, value: &impl Serialize, lifetime: Duration) -> Option<HeaderValue> {
        let sealed = self.key.seal(name, serde_json::to_vec(value).ok()?)?;
        (sealed.len() <= MAX_COOKIE_BYTES).then(|| self.header(name, sealed, lifetime))
    }

    /// A `Set-Cookie` header that deletes the cookie.
    pub fn remove(&self, name: &str) -> HeaderValue {
        self.header(name, String::new(), Duration::ZERO)
    }

    fn header(&self, name: &str, value: String, lifetime: Duration) -> HeaderValue {
        let cookie = Cookie::build((self.full_name(name), value))
            .path(if self.path_prefix.is_empty() { "/" } else { self.path_prefix })
            .max_age(lifetime.try_into().unwrap_or_default())
            .http_only(true)
            .secure(self.is_secure)
            // Strict would leave it out when the provider, or a link in a chat, sends the browser here.
            .same_site(SameSite::Lax);
        cookie.to_string().try_into().expect("names, paths and sealed values are plain")
    }

    /// With these prefixes, browsers let no page on plain HTTP, or on a sibling host, plant the cookie.
    fn full_name(&self, name: &str) -> String {
        let prefix = match (self.is_secure, self.path_prefix) {
            (false, _) => "",
            (true, "") => "__Host-",
            (true, _) => "__Secure-",
        };
        format!("{prefix}nearmiss-{name}-{}", self.key.label)
    }
}
