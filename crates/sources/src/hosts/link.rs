//! The pieces from which each host makes its links.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use url::Url;

const ESCAPED_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// The file, and perhaps the line, that a link leads to.
pub(crate) struct FileLink {
    pub commit: String,
    /// Percent-encoded.
    pub path: String,
    pub line: Option<u64>,
}

impl FileLink {
    pub fn new(commit: String, path: &[u8], line: Option<u64>) -> Self {
        Self { commit, path: percent_encode(path, ESCAPED_IN_PATHS).to_string(), line }
    }

    /// The line's number after `prefix`; empty for a whole file.
    pub(super) fn anchor(&self, prefix: &str) -> String {
        self.line.map_or_else(String::new, |line| format!("{prefix}{line}"))
    }

    /// Whether a line is wanted of a file that hosts show as a document, which has no lines to link to.
    pub(super) fn needs_source_view(&self) -> bool {
        const EXTENSIONS: [&str; 9] =
            ["md", "markdown", "mdx", "rst", "adoc", "asciidoc", "org", "csv", "tsv"];
        let extension = self.path.rsplit('.').next().unwrap_or_default();
        self.line.is_some() && EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
    }

    /// The common form of link, `HOME/ROUTE/COMMIT/PATH#L1`. `source_view` is the query that shows a
    /// document's source.
    pub(super) fn below(&self, remote: &Url, route: &str, source_view: &str) -> Option<String> {
        let Self { commit, path, .. } = self;
        let query = if self.needs_source_view() { source_view } else { "" };
        Some(format!("{}/{route}/{commit}/{path}{query}{}", home_page(remote)?, self.anchor("#L")))
    }
}

/// The repository's page, on hosts where it has the git URL's path.
pub(super) fn home_page(remote: &Url) -> Option<String> {
    Some(format!("{}/{}", site(remote)?, repository_path(remote)))
}

/// The origin of the web pages. For an SSH URL it is a guess.
pub(super) fn site(remote: &Url) -> Option<String> {
    if remote.scheme().starts_with("http") {
        Some(remote.origin().ascii_serialization())
    } else {
        Some(format!("https://{}", remote.host_str()?))
    }
}

/// The URL's path without outer slashes and `.git`.
pub(super) fn repository_path(remote: &Url) -> &str {
    let path = remote.path().trim_matches('/');
    path.strip_suffix(".git").unwrap_or(path)
}

/// Whether one of `words` is a part of the host name, between dots or dashes.
pub(super) fn is_named(remote: &Url, words: &[&str]) -> bool {
    let mut parts = remote.host_str().unwrap_or_default().split(['.', '-']);
    parts.any(|part| words.iter().any(|word| part.eq_ignore_ascii_case(word)))
}
