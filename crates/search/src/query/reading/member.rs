//! Qualified names as test runners, imports, routers and stack traces write them.

use super::{Reading, after_brackets, is_name, is_name_path, of_name_path};
use crate::query::qualified::{QualifiedName, without_frame_prefix};

/// What test runners print around a test's id.
const VERDICTS: &[&str] = &[
    "FAILED", "FAIL", "FAIL:", "ERROR", "ERROR:", "PASSED", "PASS", "PASS:", "SKIP:", "RUN", "ok", "stdout",
    "...", "---", "----", "===", "●", "[", "]",
];

pub(super) fn read(text: &str) -> Option<Reading> {
    test_id(text).or_else(|| import(text)).or_else(|| action(text)).or_else(|| frame(text))
}

fn test_id(text: &str) -> Option<Reading> {
    let all: Vec<&str> = text.split_whitespace().collect();
    let mut words: Vec<&str> = all.iter().copied().filter(|word| !VERDICTS.contains(word)).collect();
    let has_verdict = words.len() < all.len();
    if has_verdict && words.first() == Some(&"test") {
        words.remove(0);
    }
    // pytest
    if let Some((path, names)) = words.first()?.split_once("::")
        && let Some((stem, _)) = path.rsplit_once('.')
        && (words.len() == 1 || has_verdict || names.contains('['))
    {
        let folders = stem.split(['/', '\\']).filter(|part| is_name(part));
        return of_name_path(&Vec::from_iter(folders.chain(names.split('[').next())).join("."));
    }
    match words[..] {
        // unittest
        [name, class] if name.starts_with("test") && class.contains('.') && !class.ends_with("s)") => {
            let class = class.strip_prefix('(')?.strip_suffix(')')?;
            of_name_path(&format!("{}.{name}", class.trim_end_matches(name).trim_end_matches('.')))
        }
        // Go, with a subtest and a duration
        [name] | [name, _] if name.starts_with("Test") && (has_verdict || name.contains('/')) => {
            of_name_path(name.split('/').next()?).filter(|_| has_verdict || !name.contains('.'))
        }
        // Cargo and GoogleTest
        [name] if has_verdict && name.contains([':', '.']) => of_name_path(name).filter(|_| all.len() > 2),
        // Gradle
        [class, ">", name] if has_verdict && !class.contains('/') => {
            of_name_path(&format!("{class}.{}", name.trim_end_matches("()")))
        }
        // Jest, Vitest and Playwright name a test by its title.
        _ if has_verdict || text.contains(" › ") || words[0].contains(".test.") => {
            let (_, title) = text.rsplit_once(" › ").or_else(|| text.rsplit_once(" > "))?;
            Some(Reading::Part(title.to_owned())).filter(|_| !text.starts_with("ERROR"))
        }
        _ => None,
    }
}

/// An import of one name.
fn import(text: &str) -> Option<Reading> {
    let words: Vec<&str> = text.split([' ', '{', '}', ';']).filter(|word| !word.is_empty()).collect();
    match words[..] {
        ["from", module, "import", name] | ["from", module, "import", name, "as", _] => {
            of_name_path(format!("{module}.{name}").trim_start_matches('.'))
        }
        ["import", name, "from", _] | ["import", "type", name, "from", _] => of_name_path(name),
        ["import" | "use" | "using" | "alias", path] | ["import", "static", path] => {
            let name = of_name_path(path.trim_start_matches("crate::").trim_start_matches("super::"));
            name.filter(|_| !is_name(path))
        }
        _ => None,
    }
}

/// Rails' `admin/users#show` and Laravel's `UserController@show`.
fn action(text: &str) -> Option<Reading> {
    if let Some((controller, action)) = text.split_once('@') {
        return of_name_path(&format!("{controller}.{action}"))
            .filter(|_| controller.ends_with("Controller"));
    }
    let (controller, action) = text.split_once('#')?;
    let is_controller = controller.split('/').all(is_name) && !controller.contains(char::is_uppercase);
    let controller = controller.trim_end_matches("_controller").replace('/', ".");
    of_name_path(&format!("{controller}_controller.{action}")).filter(|_| is_controller)
}

/// A function's name as a compiler has rewritten it.
fn frame(text: &str) -> Option<Reading> {
    let text = without_frame_prefix(text);
    // Objective-C: `-[Type name:with:]`
    if let Some(call) = text.strip_prefix("-[").or(text.strip_prefix("+[")) {
        let (class, selector) = call.strip_suffix(']')?.split_once(' ')?;
        return of_name_path(&format!("{class}.{}", selector.split(':').next()?));
    }
    // Rust: `<Type as Trait>::name`
    if let Some(name) = after_brackets(text).filter(|name| text.starts_with('<') && name.starts_with("::")) {
        let class = text[1..].trim_start_matches('&').split([' ', '<', '>']).next()?;
        return QualifiedName::detect(&format!("{class}{name}")).map(Reading::Member);
    }
    let function = text.split('(').next().filter(|it| !it.contains(' ') && !text.contains(':'))?;
    // C#: `Type.<Name>d__3.MoveNext`; Java: `Type.lambda$name$0`
    if let Some((class, rest)) = function.split_once(".<").or_else(|| function.split_once(".lambda$")) {
        let name = rest.split(['>', '$', '<']).find(|part| is_name(part) && !part.starts_with("c__"))?;
        return of_name_path(&format!("{}.{name}", class.split('`').next()?));
    }
    // Elixir: `Module.name/2`
    let (path, arity) = function.rsplit_once('/')?;
    let is_function = arity.len() == 1 && arity.parse::<u8>().is_ok() && path.contains('.');
    (is_function && is_name_path(path.trim_end_matches(['?', '!'])))
        .then(|| Reading::Member(QualifiedName::split(path)))
}
