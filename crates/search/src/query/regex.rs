//! Regexes in queries and filters.

use regex_automata::meta::Regex;
use regex_syntax::hir::Hir;

use super::error::QueryError;

/// Compiles a user's regex within limits on its size. An error quotes `typed`.
pub fn compile_regex(pattern: &str, ignores_case: bool, typed: &str) -> Result<(Regex, Hir), QueryError> {
    let bad = |cause: String| QueryError::BadRegex { typed: typed.to_owned(), cause };
    let mut parser = regex_syntax::ParserBuilder::new();
    parser.utf8(false).multi_line(true).crlf(true).case_insensitive(ignores_case);
    let hir = parser.build().parse(pattern).map_err(|error| bad(error.to_string()))?;
    // A full DFA takes longer to build than a search takes.
    let config = Regex::config().dfa(false).utf8_empty(false).nfa_size_limit(Some(10 << 20));
    let regex = Regex::builder().configure(config).build_from_hir(&hir);
    Ok((regex.map_err(|_| bad("it compiles to more than 10 MB; lower its repeat counts".to_owned()))?, hir))
}
