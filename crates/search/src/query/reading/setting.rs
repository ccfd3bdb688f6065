//! Environment variables, flags and configuration keys, with their values or the code that reads them.

use super::{Reading, after_brackets, is_code_name, is_name, is_name_path};

/// What stands before an assignment in a shell, a Dockerfile or a command line.
const ASSIGNERS: [&str; 7] = ["export ", "set ", "ENV ", "ARG ", "--set ", "- ", "$env:"];
/// What stands before the name of an environment variable.
const ENVIRONMENTS: [&str; 4] = ["process.env.", "import.meta.env.", "$env:", "env."];
/// The last names of functions that take a key.
const GETTERS: [&str; 9] = ["env", "var", "var_os", "fetch", "config", "t", "lookupenv", "value", "dig"];

pub(super) fn read(text: &str) -> Option<Reading> {
    let text = text.trim_end_matches([';', ',']);
    let variable = || ENVIRONMENTS.iter().find_map(|it| text.strip_prefix(it)).filter(|name| is_name(name));
    let key = assigned(text).or_else(variable).or_else(|| with_default(text)).map(str::to_owned);
    key.or_else(|| looked_up(text)).map(Reading::Key)
}

/// The key of `KEY=1`, `a.b: 1`, `--flag=1` and `-Da.b=1`. A plain word is left alone, as `n = 0` is code.
fn assigned(text: &str) -> Option<&str> {
    let text = ASSIGNERS.iter().find_map(|it| text.strip_prefix(it)).unwrap_or(text);
    let by_space = || text.split_once(' ').filter(|_| text.starts_with("--"));
    let (key, value) = text.split_once('=').or_else(|| text.split_once(": ")).or_else(by_space)?;
    let (key, value) = (key.trim_end().trim_start_matches("-D"), value.trim());
    let is_value = !value.starts_with(['=', '>'])
        && !value.contains('(')
        && (!value.contains(char::is_whitespace) || value.starts_with(['"', '\'']) && text.contains('='));
    let is_key = match key.strip_prefix("--") {
        Some(flag) => is_name(flag),
        None => is_code_name(key) || is_name_path(key) && key.contains(['.', '-']),
    };
    (is_key && is_value).then_some(key)
}

/// The key of `${KEY:-1}` and `${a.b:1}`.
fn with_default(text: &str) -> Option<&str> {
    let (key, _) = text.strip_prefix("${")?.strip_suffix('}')?.split_once(':')?;
    is_name_path(key).then_some(key)
}

/// The keys of `X['a']['b']`, `X[:a]` and `getenv("a", …)`, joined by dots.
fn looked_up(text: &str) -> Option<String> {
    let (holder, mut rest) = text.split_at(text.find(['[', '('])?);
    let function = holder.rsplit(['.', ':', '>']).next()?.trim_end_matches('!').to_ascii_lowercase();
    let is_getter = function.starts_with("get") || GETTERS.contains(&function.as_str());
    if holder.is_empty() || holder.contains(' ') || rest.starts_with('(') && !is_getter {
        return None;
    }
    let mut keys = Vec::new();
    while !rest.is_empty() {
        let after = after_brackets(rest)?;
        let argument = rest[1..rest.len() - after.len() - 1].split(',').next()?.trim();
        let key = argument.strip_prefix(['\'', '"', ':'])?.trim_end_matches(['\'', '"']);
        keys.extend(key.split(':'));
        rest = after;
    }
    Some(keys.join(".")).filter(|key| is_name_path(key))
}
