//! A file's symbols, as replies name and list them.

use nearmiss_api::{Line, OutlineSymbol};

use crate::mcp::text::clip;

const SIGNATURE_CHARS: usize = 120;

/// Whether the symbol has statements, so that what it holds is local.
pub fn is_function(symbol: &OutlineSymbol) -> bool {
    matches!(&*symbol.kind, "function" | "method" | "constructor" | "macro")
}

/// Where the symbol starts, with its comment.
pub fn start_of(symbol: &OutlineSymbol) -> u32 {
    symbol.start_line.unwrap_or(symbol.line)
}

/// `Type.name` for a member, and otherwise the name.
pub fn full_name(symbol: &OutlineSymbol) -> String {
    match symbol.scope.as_ref().filter(|_| matches!(&*symbol.kind, "method" | "field")) {
        Some(scope) => format!("{scope}.{}", symbol.name),
        None => symbol.name.clone(),
    }
}

/// The innermost function around a line, or else the innermost other symbol.
pub fn around(symbols: &[OutlineSymbol], line: u32) -> Option<&OutlineSymbol> {
    let holding =
        symbols.iter().filter(|it| it.kind != "module" && (start_of(it)..=it.end_line).contains(&line));
    holding.min_by_key(|it| (!is_function(it), it.end_line.saturating_sub(it.line)))
}

/// The symbols that are not local to a function, each with the number of types that it is nested in.
pub fn nested(symbols: &[OutlineSymbol]) -> Vec<(usize, &OutlineSymbol)> {
    let (mut open, mut listed) = (Vec::<&OutlineSymbol>::new(), Vec::new());
    for symbol in symbols {
        open.retain(|outer| outer.line < symbol.line && symbol.end_line <= outer.end_line);
        if !open.iter().any(|outer| is_function(outer)) {
            listed.push((open.iter().filter(|outer| outer.kind != "module").count(), symbol));
        }
        open.push(symbol);
    }
    listed.dedup_by_key(|(_, symbol)| symbol.line);
    listed
}

/// `12-40: signature`, indented by its depth. `lines` are consecutive.
pub fn signature(depth: usize, symbol: &OutlineSymbol, lines: &[Line]) -> String {
    let line = lines.first().and_then(|first| lines.get(symbol.line.checked_sub(first.line)? as usize));
    let text = line.map_or(&symbol.name, |line| &line.text).trim_end().trim_end_matches('{');
    let at = text.find(&symbol.name);
    // A method outside its type, as in Rust, may not say whose it is.
    let is_unowned =
        |scope: &&String| depth == 0 && symbol.kind == "method" && !text[..at.unwrap_or(0)].contains(*scope);
    let owner =
        symbol.scope.as_ref().filter(is_unowned).map_or(String::new(), |scope| format!(" (in {scope})"));
    let text = at.map_or(symbol.name.clone(), |at| clip(text, at, SIGNATURE_CHARS));
    let end = if symbol.end_line > symbol.line { format!("-{}", symbol.end_line) } else { String::new() };
    format!("{}{end}: {}{text}{owner}", symbol.line, "  ".repeat(depth))
}
