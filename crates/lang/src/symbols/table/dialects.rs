//! The line rules of languages with braces.

use super::entry::entry;
use crate::symbols::Kind::{
    Class, Constant, Constructor, Enum, EnumMember, Function, Interface, Macro, Module, Struct, TypeAlias,
    Variable,
};
use crate::symbols::lines::keywords::{Dialect, Members};
use crate::symbols::lines::lexer::Lexicon;
use crate::symbols::lines::{Rules, c_family};

const C: Lexicon = Lexicon { preprocessor: true, raw_prefixes: true, ..Lexicon::PLAIN };
const JAVA: Lexicon = Lexicon { triple_quoted: true, ..Lexicon::PLAIN };
const KOTLIN: Lexicon = Lexicon { nested_comments: true, raw_triples: true, ..JAVA };
const SWIFT: Lexicon = Lexicon { nested_comments: true, hashed_strings: true, ..JAVA };
const C_SHARP: Lexicon = Lexicon { triple_quoted: true, raw_triples: true, ..C };
const DART: Lexicon = Lexicon { single_quoted: true, nested_comments: true, r_strings: true, ..JAVA };
const GROOVY: Lexicon = Lexicon { single_quoted: true, dollar_slashes: true, ..JAVA };
const SCHEMA: Lexicon = Lexicon { single_quoted: true, ..Lexicon::PLAIN };

const BASE: Dialect = Dialect {
    lexicon: Lexicon::PLAIN,
    keywords: &[],
    extensions: &[],
    members: Members::None,
    newline_ends: false,
    has_mnemonics: false,
    has_item_macros: false,
    has_name_lists: false,
    reads_bodies: false,
    has_indented_bodies: false,
};

macro_rules! type_first {
    ($($fields:tt)*) => { entry!(Rules, Rules::CFamily(c_family::Dialect { $($fields)* })) };
}

macro_rules! keyword_first {
    ($($fields:tt)*) => { entry!(Rules, Rules::Keywords(Dialect { $($fields)* ..BASE })) };
}

pub(super) fn rules(language: &str) -> Option<&'static Rules> {
    Some(match language {
        "C" | "C++" | "Objective-C" | "Objective-C++" | "Cuda" | "OpenCL" | "GLSL" | "HLSL" | "Metal" => {
            type_first! { lexicon: C, is_c: true, newline_ends: false, reads_bodies: false }
        }
        "Java" => type_first! { lexicon: JAVA, is_c: false, newline_ends: false, reads_bodies: false },
        "C#" => type_first! { lexicon: C_SHARP, is_c: false, newline_ends: false, reads_bodies: false },
        "Dart" => type_first! { lexicon: DART, is_c: false, newline_ends: false, reads_bodies: true },
        "Groovy" => type_first! { lexicon: GROOVY, is_c: false, newline_ends: true, reads_bodies: true },
        "Go" => entry!(Rules, Rules::Go),
        "Rust" => keyword_first! {
            lexicon: Lexicon { nested_comments: true, multiline: true, raw_prefixes: true, ..Lexicon::PLAIN },
            keywords: &[
                ("fn", Function), ("struct", Struct), ("union", Struct), ("enum", Enum), ("trait", Interface),
                ("type", TypeAlias), ("mod", Module), ("macro_rules", Macro), ("const", Constant), ("static", Variable),
            ],
            extensions: &["impl"],
            has_item_macros: true,
            members: Members::NameFirst,
        },
        "JavaScript" | "TypeScript" | "TSX" => keyword_first! {
            lexicon: Lexicon { script: true, ..SCHEMA },
            keywords: &[
                ("function", Function), ("class", Class), ("interface", Interface), ("enum", Enum), ("type", TypeAlias),
                ("namespace", Module), ("const", Constant), ("let", Variable), ("var", Variable),
            ],
            extensions: &["module", "global"],
            members: Members::NameFirst,
            newline_ends: true,
        },
        "Kotlin" => keyword_first! {
            lexicon: KOTLIN,
            keywords: &[
                ("fun", Function), ("class", Class), ("object", Class), ("interface", Interface), ("enum", Enum),
                ("typealias", TypeAlias), ("val", Variable), ("var", Variable), ("constructor", Constructor),
                ("const", Constant),
            ],
            extensions: &["companion"],
            newline_ends: true,
        },
        "Scala" => keyword_first! {
            lexicon: KOTLIN,
            keywords: &[
                ("def", Function), ("class", Class), ("object", Class), ("trait", Interface), ("enum", Enum),
                ("type", TypeAlias), ("val", Variable), ("var", Variable),
            ],
            has_name_lists: true,
            reads_bodies: true,
            has_indented_bodies: true,
            newline_ends: true,
        },
        "Swift" => keyword_first! {
            lexicon: SWIFT,
            keywords: &[
                ("func", Function), ("class", Class), ("actor", Class), ("struct", Struct), ("protocol", Interface),
                ("enum", Enum), ("typealias", TypeAlias), ("let", Variable), ("var", Variable), ("init", Constructor),
            ],
            extensions: &["extension"],
            has_name_lists: true,
            reads_bodies: true,
            newline_ends: true,
        },
        "PHP" => keyword_first! {
            lexicon: Lexicon { hash_comments: true, multiline: true, php: true, ..SCHEMA },
            keywords: &[
                ("function", Function), ("class", Class), ("interface", Interface), ("trait", Interface), ("enum", Enum),
                ("namespace", Module), ("const", Constant), ("case", EnumMember),
            ],
            has_name_lists: true,
            members: Members::NameLast,
        },
        "Zig" => keyword_first! {
            lexicon: Lexicon { line_strings: true, ..Lexicon::PLAIN },
            reads_bodies: true,
            keywords: &[
                ("fn", Function), ("struct", Struct), ("union", Struct), ("enum", Enum), ("const", Constant),
                ("var", Variable),
            ],
            members: Members::NameFirst,
        },
        "Solidity" => keyword_first! {
            lexicon: SCHEMA,
            keywords: &[
                ("function", Function), ("modifier", Function), ("contract", Class), ("library", Class),
                ("interface", Interface), ("struct", Struct), ("event", Struct), ("error", Struct), ("enum", Enum),
                ("constructor", Constructor),
            ],
            members: Members::NameLast,
        },
        "Protocol Buffer" => keyword_first! {
            lexicon: SCHEMA,
            keywords: &[("message", Struct), ("enum", Enum), ("service", Interface), ("rpc", Function)],
            extensions: &["oneof", "extend"],
            members: Members::NameLast,
        },
        "Thrift" => keyword_first! {
            lexicon: Lexicon { hash_comments: true, ..SCHEMA },
            keywords: &[("struct", Struct), ("union", Struct), ("exception", Struct), ("enum", Enum), ("service", Interface)],
            members: Members::NameLast,
            newline_ends: true,
        },
        "GraphQL" => keyword_first! {
            lexicon: Lexicon { hash_comments: true, ..JAVA },
            keywords: &[
                ("type", Struct), ("input", Struct), ("interface", Interface), ("enum", Enum), ("union", TypeAlias),
                ("scalar", TypeAlias), ("query", Function), ("mutation", Function), ("fragment", Function),
            ],
            members: Members::NameFirst,
            newline_ends: true,
        },
        "TableGen" => keyword_first! {
            lexicon: Lexicon { preprocessor: true, nested_comments: true, code_blocks: true, ..Lexicon::PLAIN },
            keywords: &[
                ("def", Constant), ("defm", Constant), ("class", Class), ("multiclass", Macro), ("defvar", Variable),
                ("deftype", TypeAlias),
            ],
            extensions: &["let", "foreach", "if", "else", "defset"],
            members: Members::NameLast,
            has_mnemonics: true,
        },
        _ => return None,
    })
}
