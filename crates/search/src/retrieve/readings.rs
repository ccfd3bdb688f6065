//! The tiers of a text that stands for something else: those of its [`Reading`], and then its own.

use super::tiers::{self, Tier, When};
use super::{nested_key, path, qualified, route, text};
use crate::query::{AnalysedQuery, QualifiedName, QueryError, Reading, without_markup};

/// All the tiers of one clause, best first.
pub fn tiers_of(query: &AnalysedQuery) -> Result<Vec<Tier>, QueryError> {
    if query.text.is_empty() {
        return tiers::of_clause(query);
    }
    if query.name.is_some() {
        return of_part(query);
    }
    let query = &query.with_text(without_markup(&query.text));
    // A frame's file and line say more than its function does.
    let has_line = query.locations.iter().any(|location| location.line.is_some());
    let applies = |it: &Reading| query.name.is_none() && !(has_line && matches!(it, Reading::Signature(_)));
    let mut tiers = match Reading::of(&query.text).filter(applies) {
        Some(reading) => of_reading(query, reading)?,
        None => Vec::new(),
    };
    tiers.extend(of_part(query)?);
    Ok(tiers)
}

/// The tiers of a text that is read no further. A name that no file has may be a nested key's variable.
fn of_part(query: &AnalysedQuery) -> Result<Vec<Tier>, QueryError> {
    let mut tiers = tiers::of_clause(query)?;
    if let Some(nested) = query.name.as_ref().and_then(|_| nested_key::of_variable(query)) {
        let place = tiers.iter().position(|(when, _)| *when == When::WithoutHits).unwrap_or(tiers.len());
        tiers.insert(place, (When::WithoutHits, vec![Some(nested)]));
    }
    Ok(tiers)
}

fn of_reading(query: &AnalysedQuery, reading: Reading) -> Result<Vec<Tier>, QueryError> {
    let as_typed = text::phrase(query);
    let defined = |name: &str, words: &[String]| qualified::defined(query, QualifiedName::alone(name), words);
    let mut tiers = vec![(When::Always, vec![text::as_spaced(query).filter(|_| query.is_line_of_code())])];
    match reading {
        Reading::Name(name) => {
            // In Ruby and Elixir a `?` or a `!` is part of the name.
            let signed = query.text.ends_with(['?', '!']).then(|| defined(&query.text, &[])).flatten();
            tiers = vec![(When::Always, vec![defined(&name, &[]), signed, as_typed])];
            tiers.extend(tiers::of_clause(&query.with_text(&name))?);
        }
        Reading::Part(part) => {
            // `.env` may be a file.
            let file = path::exact(query).filter(|_| query.text.starts_with('.'));
            tiers.push((When::Always, vec![file, as_typed]));
            tiers.extend(of_part(&query.with_text(&part))?);
        }
        Reading::Key(key) => {
            let key = query.with_text(&key);
            let mut of_key = of_part(&key)?;
            // Code that reads a variable or a key has its name as a string.
            if key.name.is_some() && !key.text.starts_with("--") {
                of_key[0].1.push(text::whole_string(&key.text)?);
            }
            tiers.push((When::Always, vec![as_typed]));
            tiers.extend(of_key);
        }
        Reading::Member(name) => {
            let elsewhere = defined(&name.name, &name.qualifiers);
            let module = path::of_module(query, name.clone());
            tiers = vec![
                (When::Always, vec![qualified::defined(query, name, &[]), module, as_typed]),
                (When::WithoutHits, vec![elsewhere]),
            ];
        }
        Reading::Signature(signature) => {
            let (name, words) = (signature.name, &signature.words);
            let elsewhere = defined(&name.name, words).filter(|_| !name.qualifiers.is_empty());
            let mistyped = qualified::defined_mistyped(query, name.clone(), words);
            let definitions = qualified::defined(query, name, words);
            if signature.is_declaration {
                tiers.push((When::Always, vec![as_typed, definitions]));
            } else {
                tiers.extend([(When::Always, vec![as_typed]), (When::Always, vec![definitions])]);
            }
            tiers.push((When::WithoutHits, vec![elsewhere, mistyped]));
        }
        Reading::File(location) => tiers = vec![(When::Always, vec![path::of_locations(&[location])])],
        Reading::Folder(folder) => tiers = vec![(When::Always, vec![path::loose(&query.with_text(&folder))])],
        Reading::Route(route) => {
            let file = path::exact(query).filter(|_| query.text.starts_with('/'));
            tiers =
                vec![(When::Always, vec![route::declared(&route), path::of_route(&route), file, as_typed])];
        }
    }
    tiers.retain(|(_, strategies)| strategies.iter().any(Option::is_some));
    Ok(tiers)
}
