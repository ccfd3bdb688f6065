//! Every flag, once: its names, its line of help and its effect.

use anyhow::{Context as _, Result, ensure};
use log::LevelFilter;
use termcolor::ColorChoice;

use nearmiss_search::plan::Case;

use super::typed::{
    Binary, Boundary, Context, Encoding, Flags, Mode, PatternSource, RegexEngine, Sort, TypeChange,
};
use super::value::Value;

/// One of ripgrep's flags.
pub struct Flag {
    /// Separated by spaces, the short name first.
    pub names: &'static str,
    pub help: &'static str,
    pub action: Action,
}

/// What giving a flag does.
pub enum Action {
    Switch(fn(&mut Flags)),
    /// A switch whose last name undoes the others.
    Toggle(fn(&mut Flags, bool)),
    /// Takes a value, which the help calls by the given word.
    Value(&'static str, fn(&mut Flags, Value) -> Result<()>),
    /// A ripgrep flag that cannot be honoured. Its help says why.
    Refused,
}

impl Flag {
    /// The flags of every section.
    pub fn all() -> impl Iterator<Item = &'static Flag> {
        SECTIONS.iter().flat_map(|(_, flags)| *flags)
    }

    /// Every spelling of the flag.
    pub fn names(&self) -> impl DoubleEndedIterator<Item = &'static str> + use<> {
        self.names.split(' ')
    }

    /// Records the flag, which was typed as `name`.
    pub fn apply(&self, name: &str, parser: &mut lexopt::Parser, flags: &mut Flags) -> Result<()> {
        match self.action {
            Action::Switch(set) => set(flags),
            Action::Toggle(set) => set(flags, self.names().next_back() != Some(name)),
            Action::Value(_, set) => {
                let value = parser.value().with_context(|| format!("missing value for flag {name}"))?;
                set(flags, Value(value)).with_context(|| format!("error parsing flag {name}"))?;
            }
            Action::Refused => anyhow::bail!("flag {name} is not supported: {}", self.help),
        }
        ensure!(
            flags.unrestricted <= 3,
            "error parsing flag {name}: flag can only be repeated up to 3 times"
        );
        Ok(())
    }
}

/// One row of the table: names, help, and what is done to the flags.
macro_rules! flag {
    ($names:literal = $word:literal, $help:expr, |$flags:pat_param, $value:ident| $effect:expr) => {
        flag!($names, $help => Action::Value($word, |$flags, $value| { $effect; Ok(()) }))
    };
    ($names:literal, $help:expr, |$flags:ident, $on:ident| $effect:expr) => {
        flag!($names, $help => Action::Toggle(|$flags, $on| $effect))
    };
    ($names:literal, $help:expr, |$flags:pat_param| $effect:expr) => {
        flag!($names, $help => Action::Switch(|$flags| $effect))
    };
    ($names:literal, $help:expr => $action:expr) => {
        Flag { names: $names, help: $help, action: $action }
    };
}

/// The flags, under the headings that `--help` gives them.
pub const SECTIONS: &[(&str, &[Flag])] = &[
    ("Patterns", PATTERNS),
    ("Reading files", READING),
    ("Choosing files", SELECTION),
    ("What to print", MODES),
    ("How to print it", LAYOUT),
    ("Other flags", OTHER),
    ("Not supported", REFUSED),
];

#[rustfmt::skip]
const PATTERNS: &[Flag] = &[
    flag!("-e --regexp" = "PATTERN", "Search for this pattern. May be repeated.",
        |f, v| f.patterns.push(PatternSource::Text(v.text()?))),
    flag!("-f --file" = "FILE", "Search for each line of FILE; - is standard input.",
        |f, v| f.patterns.push(PatternSource::File(v.path()))),
    flag!("-F --fixed-strings --no-fixed-strings", "Take patterns literally.", |f, on| f.syntax.fixed = on),
    flag!("-i --ignore-case", "Match in any case.", |f| f.syntax.case = Case::Insensitive),
    flag!("-S --smart-case", "Match in any case unless a pattern has a capital.", |f| f.syntax.case = Case::Smart),
    flag!("-s --case-sensitive", "Match case exactly (the default).", |f| f.syntax.case = Case::Sensitive),
    flag!("-w --word-regexp", "Match whole words only.", |f| f.syntax.boundary = Boundary::Word),
    flag!("-x --line-regexp", "Match whole lines only.", |f| f.syntax.boundary = Boundary::Line),
    flag!("-v --invert-match --no-invert-match", "Select the lines that do not match.",
        |f, on| f.reading.invert = on),
    flag!("-U --multiline --no-multiline", "Let a match span lines.",
        |f, on| { f.syntax.multiline = on; f.reading.stop_on_nonmatch &= !on }),
    flag!("--multiline-dotall --no-multiline-dotall", "With -U, let . match a line end.",
        |f, on| f.syntax.dot_matches_newline = on),
    flag!("--crlf --no-crlf", "Let $ match before CRLF.",
        |f, on| { f.syntax.crlf = on; f.syntax.null_data &= !on }),
    flag!("--null-data", "End lines at NUL bytes.", |f| { f.syntax.null_data = true; f.syntax.crlf = false }),
    flag!("--no-unicode --unicode", "Keep classes and case folding to ASCII.", |f, on| f.syntax.no_unicode = on),
    flag!("--no-pcre2-unicode --pcre2-unicode", "Older names for the same.", |f, on| f.syntax.no_unicode = on),
    flag!("--regex-size-limit" = "SIZE", "Allow a compiled regex this large (100M).",
        |f, v| f.syntax.regex_size_limit = Some(v.size()?)),
    flag!("--dfa-size-limit" = "SIZE", "Allow a regex's cache this large.",
        |f, v| f.syntax.dfa_size_limit = Some(v.size()?)),
    flag!("-P --pcre2 --no-pcre2", "Use PCRE2, which has look-around and backreferences.",
        |f, on| f.syntax.engine = if on { RegexEngine::Pcre2 } else { RegexEngine::Default }),
    flag!("--engine" = "ENGINE", "default, pcre2, or auto: PCRE2 where the default one fails.",
        |f, v| f.syntax.engine =
            v.choice(&[("default", RegexEngine::Default), ("pcre2", RegexEngine::Pcre2), ("auto", RegexEngine::Auto)])?),
    flag!("--auto-hybrid-regex --no-auto-hybrid-regex", "An older name for --engine auto.",
        |f, on| f.syntax.engine = if on { RegexEngine::Auto } else { RegexEngine::Default }),
];

#[rustfmt::skip]
const READING: &[Flag] = &[
    flag!("-m --max-count" = "NUM", "Leave a file after NUM matching lines.",
        |f, v| f.reading.max_count = Some(v.number()?)),
    flag!("--stop-on-nonmatch", "Leave a file when its first run of matches ends.",
        |f| { f.reading.stop_on_nonmatch = true; f.syntax.multiline = false }),
    flag!("-a --text --no-text", "Search binary files as text.",
        |f, on| f.reading.binary = if on { Binary::AsText } else { Binary::Skip }),
    flag!("--binary --no-binary", "Search binary files, and only say that they match.",
        |f, on| f.reading.binary = if on { Binary::Report } else { Binary::Skip }),
    flag!("-E --encoding" = "NAME", "Decode files from this encoding; also auto or none.",
        |f, v| f.reading.encoding = v.encoding()?),
    flag!("--no-encoding", "Same as --encoding auto.", |f| f.reading.encoding = Encoding::Auto),
    flag!("-z --search-zip --no-search-zip", "Search inside compressed files.",
        |f, on| { f.reading.decompress = on; f.reading.preprocessor.take_if(|_| on); }),
    flag!("--pre" = "PROGRAM", "Search what `PROGRAM FILE` prints.",
        |f, v| { f.reading.preprocessor = v.program(); f.reading.decompress &= f.reading.preprocessor.is_none() }),
    flag!("--no-pre", "Undo --pre.", |f| f.reading.preprocessor = None),
    flag!("--pre-glob" = "GLOB", "Use --pre on these files only.",
        |f, v| f.reading.preprocessor_globs.push(v.text()?)),
    flag!("--mmap --no-mmap", "Map files into memory when every PATH is a file.", |f, on| f.reading.map = Some(on)),
    flag!("-j --threads" = "NUM", "Use this many threads.", |f, v| f.threads = v.number()?),
];

#[rustfmt::skip]
const SELECTION: &[Flag] = &[
    flag!("-g --glob" = "GLOB", "Search only these paths; !GLOB leaves them out.",
        |f, v| f.selection.globs.push(v.text()?)),
    flag!("--iglob" = "GLOB", "Like --glob, in any case.", |f, v| f.selection.caseless_globs.push(v.text()?)),
    flag!("--glob-case-insensitive --no-glob-case-insensitive", "Treat every --glob as --iglob.",
        |f, on| f.selection.all_globs_caseless = on),
    flag!("-t --type" = "TYPE", "Search only this type of file.",
        |f, v| f.selection.types.push(TypeChange::Select(v.text()?))),
    flag!("-T --type-not" = "TYPE", "Leave out this type of file.",
        |f, v| f.selection.types.push(TypeChange::Reject(v.text()?))),
    flag!("--type-add" = "TYPE:GLOB", "Define or extend a type.",
        |f, v| f.selection.types.push(TypeChange::Add(v.text()?))),
    flag!("--type-clear" = "TYPE", "Forget a type's globs.",
        |f, v| f.selection.types.push(TypeChange::Clear(v.text()?))),
    flag!("-. --hidden --no-hidden", "Search hidden files and folders.", |f, on| f.selection.hidden = on),
    flag!("-L --follow --no-follow", "Follow symbolic links.", |f, on| f.selection.follow = on),
    flag!("-d --max-depth --maxdepth" = "NUM", "Go at most NUM folders deep.",
        |f, v| f.selection.max_depth = Some(v.number()?)),
    flag!("--max-filesize" = "SIZE", "Leave out larger files, as in 10M.",
        |f, v| f.selection.max_filesize = Some(v.size()?)),
    flag!("--one-file-system --no-one-file-system", "Stay on each PATH's file system.",
        |f, on| f.selection.one_file_system = on),
    flag!("-u --unrestricted", "--no-ignore; twice adds --hidden, three times --binary.", |f| {
        f.unrestricted += 1;
        match f.unrestricted {
            1 => f.selection.no_ignore.set_standard(true),
            2 => f.selection.hidden = true,
            _ => f.reading.binary = Binary::Report,
        }
    }),
    flag!("--no-ignore --ignore", "Disregard .gitignore, .ignore and the like.",
        |f, on| f.selection.no_ignore.set_standard(on)),
    flag!("--no-ignore-dot --ignore-dot", "Disregard .ignore and .rgignore.", |f, on| f.selection.no_ignore.dot = on),
    flag!("--no-ignore-vcs --ignore-vcs", "Disregard all of git's rules.", |f, on| f.selection.no_ignore.vcs = on),
    flag!("--no-ignore-exclude --ignore-exclude", "Disregard .git/info/exclude.",
        |f, on| f.selection.no_ignore.exclude = on),
    flag!("--no-ignore-global --ignore-global", "Disregard git's global ignore file.",
        |f, on| f.selection.no_ignore.global = on),
    flag!("--no-ignore-parent --ignore-parent", "Disregard ignore files in folders above.",
        |f, on| f.selection.no_ignore.parent = on),
    flag!("--no-ignore-files --ignore-files", "Disregard --ignore-file.", |f, on| f.selection.no_ignore.files = on),
    flag!("--ignore-file" = "FILE", "Also obey this ignore file.", |f, v| f.selection.ignore_files.push(v.path())),
    flag!("--ignore-file-case-insensitive --no-ignore-file-case-insensitive", "Match ignore rules in any case.",
        |f, on| f.selection.ignore_files_caseless = on),
    flag!("--no-require-git --require-git", "Obey .gitignore outside a repository too.",
        |f, on| f.selection.no_require_git = on),
    flag!("--sort" = "KEY", "Order files by path, modified, accessed, created or none.",
        |f, v| f.selection.sort = v.sort(false)?),
    flag!("--sortr" = "KEY", "Like --sort, in reverse.", |f, v| f.selection.sort = v.sort(true)?),
    flag!("--sort-files --no-sort-files", "Same as --sort path.",
        |f, on| f.selection.sort = on.then_some(Sort::BY_PATH)),
];

#[rustfmt::skip]
const MODES: &[Flag] = &[
    flag!("-l --files-with-matches", "The files that match.", |f| f.set_mode(Mode::FilesWithMatches)),
    flag!("--files-without-match", "The files that do not match.", |f| f.set_mode(Mode::FilesWithoutMatch)),
    flag!("-c --count", "Each file's number of matching lines.", |f| f.set_mode(Mode::Count)),
    flag!("--count-matches", "Each file's number of matches.", |f| f.set_mode(Mode::CountMatches)),
    flag!("--include-zero --no-include-zero", "Counts of zero too.", |f, on| f.layout.include_zero = on),
    flag!("--json --no-json", "Matches as JSON Lines.",
        |f, on| if on { f.set_mode(Mode::Json) } else if f.mode == Mode::Json { f.mode = Mode::Lines }),
    flag!("--files", "The files that would be searched. Takes no pattern.", |f| f.set_mode(Mode::Files)),
    flag!("--type-list", "The file types and their globs.", |f| f.set_mode(Mode::TypeList)),
    flag!("-q --quiet", "Nothing: the exit status is the answer.", |f| f.reporting.quiet = true),
    flag!("--stats --no-stats", "Totals after the results.", |f, on| f.reporting.stats = on),
    flag!("-o --only-matching", "Only the matching part of a line.", |f| f.layout.only_matching = true),
    flag!("-r --replace" = "TEXT", "TEXT in place of each match; $1 and $name are groups.",
        |f, v| f.layout.replacement = Some(v.text()?.into())),
    flag!("-A --after-context" = "NUM", "NUM lines after each match.", |f, v| f.context().after = Some(v.number()?)),
    flag!("-B --before-context" = "NUM", "NUM lines before each match.",
        |f, v| f.context().before = Some(v.number()?)),
    flag!("-C --context" = "NUM", "NUM lines on both sides.", |f, v| f.context().both = v.number()?),
    flag!("--passthru --passthrough", "Every line, matching or not.",
        |f| f.reading.context = Context { passthru: true, ..Context::default() }),
];

#[rustfmt::skip]
const LAYOUT: &[Flag] = &[
    flag!("-n --line-number", "With line numbers (the default on a terminal).", |f| f.layout.line_number = Some(true)),
    flag!("-N --no-line-number", "Without line numbers.", |f| f.layout.line_number = Some(false)),
    flag!("-H --with-filename", "With paths, even for one file.", |f| f.layout.with_filename = Some(true)),
    flag!("-I --no-filename", "Without paths.", |f| f.layout.with_filename = Some(false)),
    flag!("--column --no-column", "With the column of the first match.", |f, on| f.layout.column = Some(on)),
    flag!("-b --byte-offset --no-byte-offset", "With offsets into the file.", |f, on| f.layout.byte_offset = on),
    flag!("--heading --no-heading", "With the path above its matches.", |f, on| f.layout.heading = Some(on)),
    flag!("--vimgrep", "One path:line:column:text for each match.", |f| f.layout.vimgrep = true),
    flag!("-p --pretty", "With colours, headings and line numbers.", |f| {
        f.layout.color = ColorChoice::Always;
        f.layout.heading = Some(true);
        f.layout.line_number = Some(true);
    }),
    flag!("--color" = "WHEN", "never, auto, always or ansi.", |f, v| f.layout.color = v.color()?),
    flag!("--colors" = "SPEC", "Change a colour, as in match:fg:blue.",
        |f, v| f.layout.colors.push(v.text()?.parse()?)),
    flag!("--hyperlink-format" = "FORMAT", "Link paths: default, vscode, or a template.",
        |f, v| f.layout.hyperlink_format = v.text()?.parse().context("invalid hyperlink format")?),
    flag!("--hostname-bin" = "PROGRAM", "Ask PROGRAM for the host name in links.",
        |f, v| f.layout.hostname_program = v.program()),
    flag!("-M --max-columns" = "NUM", "Omit lines longer than NUM bytes.", |f, v| f.layout.max_columns = v.number()?),
    flag!("--max-columns-preview --no-max-columns-preview", "Show the start of such lines.",
        |f, on| f.layout.max_columns_preview = on),
    flag!("--trim --no-trim", "Without indentation.", |f, on| f.layout.trim = on),
    flag!("-0 --null", "With a NUL after each path.", |f| f.layout.null_after_path = true),
    flag!("--path-separator" = "BYTE", "Between the parts of a path.",
        |f, v| f.layout.separators.path = v.path_separator()?),
    flag!("--context-separator" = "TEXT", "Between groups of lines (--).",
        |f, v| f.layout.separators.context = Some(v.escaped()?)),
    flag!("--no-context-separator", "With nothing between groups.", |f| f.layout.separators.context = None),
    flag!("--field-match-separator" = "TEXT", "Between the fields of a matching line (:).",
        |f, v| f.layout.separators.match_field = v.escaped()?),
    flag!("--field-context-separator" = "TEXT", "Between the fields of a context line (-).",
        |f, v| f.layout.separators.context_field = v.escaped()?),
    flag!("--line-buffered --no-line-buffered", "As soon as found, even into a pipe.",
        |f, on| f.reporting.line_buffered = on.then_some(true)),
    flag!("--block-buffered --no-block-buffered", "In large writes, even to a terminal.",
        |f, on| f.reporting.line_buffered = on.then_some(false)),
];

#[rustfmt::skip]
const OTHER: &[Flag] = &[
    flag!("--no-config", "Disregard RIPGREP_CONFIG_PATH.", |f| f.no_config = true),
    flag!("--no-messages --messages", "Say nothing of unreadable files.", |f, on| f.reporting.no_messages = on),
    flag!("--no-ignore-messages --ignore-messages", "Say nothing of faulty ignore files.",
        |f, on| f.reporting.no_ignore_messages = on),
    flag!("--debug", "Say why files are left out.", |f| f.log = Some(LevelFilter::Debug)),
    flag!("--trace", "Say more than --debug.", |f| f.log = Some(LevelFilter::Trace)),
    flag!("-h --help", "Show this page.", |f| f.set_mode(Mode::Help)),
    flag!("-V --version", "Show the version.", |f| f.set_mode(Mode::Version)),
    flag!("--pcre2-version", "Show the version of PCRE2.", |f| f.set_mode(Mode::Pcre2Version)),
];

const REFUSED: &[Flag] =
    &[flag!("--generate", "ripgrep's man page and completions come with ripgrep." => Action::Refused)];

#[cfg(test)]
mod tests {
    use super::Flag;

    #[test]
    fn no_name_belongs_to_two_flags() {
        let mut seen = std::collections::HashSet::new();
        for name in Flag::all().flat_map(Flag::names) {
            assert!(seen.insert(name), "{name} is in the table twice");
        }
    }
}
