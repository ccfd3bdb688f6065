//! Links: to a file on a code host, to a page of API documentation, or to a running service.

use std::borrow::Cow;

use nearmiss_lang::Language;
use percent_encoding::percent_decode_str;

use super::{Reading, Route, is_name, of_name_path};
use crate::query::location::Location;

/// The parts of a link after which code hosts put a revision and a path.
const VIEWS: [&str; 10] = ["blob", "blame", "raw", "tree", "src", "source", "browse", "plain", "xref", "+"];
/// How rustdoc names pages and anchors.
const ITEM_KINDS: [&str; 13] = [
    "struct", "enum", "trait", "fn", "macro", "type", "constant", "static", "attr", "derive", "method",
    "tymethod", "variant",
];
/// Only this many folders of a documentation page are taken for its package.
const MAX_PACKAGES: usize = 4;

struct Link<'a> {
    /// The parts of the path, decoded.
    parts: Vec<Cow<'a, str>>,
    parameters: &'a str,
    fragment: Cow<'a, str>,
}

pub(super) fn read(text: &str) -> Option<Reading> {
    let link = Link::parse(text.trim_end_matches([',', '.']))?;
    let route = || Route::new(None, link.parts.iter().map(AsRef::as_ref)).map(Reading::Route);
    link.documented_name().or_else(|| link.file()).or_else(|| link.folder()).or_else(route)
}

impl<'a> Link<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let has_host = |text: &&str| {
            let host = text.split('/').next().unwrap_or_default();
            host.starts_with("localhost:") || host.contains('.') && text.contains("/blob/")
        };
        let with_scheme = text.strip_prefix("https://").or(text.strip_prefix("http://"));
        let rest =
            with_scheme.or(Some(text).filter(has_host)).filter(|it| !it.contains(char::is_whitespace))?;
        let (rest, fragment) = rest.split_once('#').unwrap_or((rest, ""));
        let (path, parameters) = rest.split_once(['?', ';']).unwrap_or((rest, ""));
        let parts = path.split('/').skip(1).filter(|part| !part.is_empty()).map(decode).collect();
        Some(Self { parts, parameters, fragment: decode(fragment) })
    }

    fn parameter(&self, names: &[&str]) -> Option<Cow<'a, str>> {
        let mut pairs = self.parameters.split(['&', ';']).filter_map(|pair| pair.split_once('='));
        pairs.find(|(name, _)| names.contains(name)).map(|(_, value)| decode(value))
    }

    fn view(&self) -> Option<usize> {
        self.parts.iter().position(|part| VIEWS.contains(&part.as_ref()))
    }

    /// From `#L7`, `#n7`, `#7`, `#lines-7`, `?L7` or `line=7`.
    fn line(&self) -> Option<u32> {
        let number = |text: &str| text.split(|it: char| !it.is_ascii_digit()).next()?.parse().ok();
        let anchors = ["lines-", "L", "l", "n", ""];
        (anchors.iter().find_map(|lead| number(self.fragment.strip_prefix(lead)?)))
            .or_else(|| number(&self.parameter(&["line", "l"])?))
            .or_else(|| self.parameters.split('&').find_map(|it| number(it.strip_prefix('L')?)))
    }

    fn file(&self) -> Option<Reading> {
        let named = self.parameter(&["path", "f"]).filter(|path| path.contains('.'));
        let path = named.as_deref().map_or_else(|| self.parts.join("/"), str::to_owned);
        // A script's address in a stack frame ends in a line and a column.
        let (path, line) = match path.split_once(':') {
            Some((path, position)) if position.split(':').all(|it| it.parse::<u32>().is_ok()) => {
                (path, position.split(':').next()?.parse().ok())
            }
            _ => (path.as_str(), self.line()),
        };
        // Documentation shows the source of `a.rs` as `a.rs.html`.
        let is_source =
            |path: &&str| path.rsplit_once('.').is_some_and(|it| Language::from_name(it.1).is_some());
        let path = path.strip_suffix(".html").filter(is_source).unwrap_or(path);
        let parts: Vec<String> =
            path.split(['/', ':']).filter(|it| !it.is_empty()).map(str::to_owned).collect();
        let is_shown = named.is_some() || self.view().is_some() || line.is_some();
        let is_file = match parts.last()?.rsplit_once('.') {
            Some((_, "json" | "html" | "xml")) => is_shown,
            Some(_) => is_shown || is_source(&path),
            None => line.is_some() || self.parts.iter().any(|part| part == "blob"),
        };
        is_file.then_some(Reading::File(Location { parts, line, is_subject: true }))
    }

    /// `…/tree/REVISION/PATH`
    fn folder(&self) -> Option<Reading> {
        let path = self.parts.get(self.view().filter(|&at| self.parts[at] == "tree")? + 2..)?;
        (!path.is_empty()).then(|| Reading::Folder(path.join("/") + "/"))
    }

    /// The item of a page by rustdoc, Javadoc, ExDoc, YARD, Sphinx or pkgsite.
    fn documented_name(&self) -> Option<Reading> {
        let (last, folders) = self.parts.split_last().filter(|_| self.line().is_none())?;
        let page = last.strip_suffix(".html");
        let anchor = self.fragment.split(['(', '/', '-']).next().map(without_kind);
        let anchor = anchor.filter(|anchor| anchor.split('.').all(is_name));
        let is_capital = |name: &str| name.starts_with(char::is_uppercase);
        let names = match (page, anchor) {
            _ if self.parts.iter().any(|part| part == "blob") => return None,
            (Some(page), _) if is_capital(page) || without_kind(page) != page => {
                [Some(without_kind(page)), anchor]
            }
            (Some(_), Some(anchor)) if anchor.contains('.') => return of_name_path(anchor),
            (None, Some(anchor)) if is_name(last) && (is_capital(anchor) || is_capital(last)) => {
                [Some(last.as_ref()), Some(anchor)]
            }
            _ => return None,
        };
        let is_package =
            |folder: &&Cow<str>| is_name(folder) && !matches!(&***folder, "api" | "latest" | "stable");
        let count = folders.iter().rev().take(MAX_PACKAGES).take_while(is_package).count();
        let packages = folders[folders.len() - count..].iter().map(AsRef::as_ref);
        of_name_path(&Vec::from_iter(packages.chain(names.into_iter().flatten())).join("."))
    }
}

fn without_kind(name: &str) -> &str {
    name.split_once('.').filter(|(kind, _)| ITEM_KINDS.contains(kind)).map_or(name, |(_, name)| name)
}

fn decode(text: &str) -> Cow<'_, str> {
    percent_decode_str(text).decode_utf8_lossy()
}
