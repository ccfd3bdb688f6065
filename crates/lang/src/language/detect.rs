//! Telling a file's language from its name and, where that leaves doubt, its first lines.

use bstr::ByteSlice;

use super::Language;
use crate::text::{file_name, without_bom};

impl Language {
    /// Detects a file's language. `head` is the file's first few KB.
    pub fn detect(path: &[u8], head: &[u8]) -> Language {
        let head = without_bom(head);
        let name = file_name(path);
        if !name.contains(&b'.')
            && let Some(language) = from_shebang(head)
        {
            return language;
        }
        from_file_name(name, head).or_else(|| from_shebang(head)).unwrap_or_default()
    }
}

fn from_file_name(mut name: &[u8], head: &[u8]) -> Option<Language> {
    // `config.h.in` is a template for `config.h`.
    while let Some(stem) = name.strip_suffix(b".in") {
        name = stem;
    }
    if let Some(language) = Language::with_sign(b"/", name) {
        return Some(language);
    }
    let Some((stem, extension)) = name.rsplit_once_str(".") else {
        return is_bare_cpp_header(head).then(|| with_extension("cpp"))?;
    };
    let is = |wanted: &str| extension.eq_ignore_ascii_case(wanted.as_bytes());
    if is("h") {
        with_extension(c_dialect(head).unwrap_or("c"))
    } else if is("inc") || is("def") {
        included_file(head)
    } else if is("m") && has_line_starting(head, &["function ", "classdef ", "% ", "%%"]) {
        Language::with_sign(b"", b"octave")
    } else if is("ts") && head.starts_with(b"<?xml") {
        with_extension("xml")
    } else {
        // `Makefile.debug` and `Dockerfile.test` are named by their first part.
        Language::with_sign(b".", extension)
            .or_else(|| Language::with_sign(b"/", stem).filter(|_| stem[0].is_ascii_uppercase()))
    }
}

fn with_extension(extension: &str) -> Option<Language> {
    Language::with_sign(b".", extension.as_bytes())
}

fn from_shebang(head: &[u8]) -> Option<Language> {
    let line = head.strip_prefix(b"#!")?.lines().next()?;
    let mut words = line.fields_with(char::is_whitespace).map(file_name);
    let program = words.find(|word| *word != b"env" && !word.starts_with(b"-") && !word.contains(&b'='))?;
    Language::with_sign(b"!", program.trim_end_with(|it| it.is_ascii_digit() || it == '.'))
}

/// The extension of the C dialect that the text gives away, if it is more than plain C.
fn c_dialect(head: &[u8]) -> Option<&'static str> {
    if has_cpp_mode_line(head) {
        return Some("cpp");
    }
    head.lines().find_map(|line| {
        let line = line.trim_ascii();
        let starts = |prefixes: &[&str]| prefixes.iter().any(|it| line.starts_with(it.as_bytes()));
        let is_cpp = match line.first()? {
            b'@' => return starts(&["@interface ", "@protocol ", "@class "]).then_some("m"),
            b'#' if starts(&["#import "]) => return Some("m"),
            b'#' => starts(&["#include <"]) && line.ends_with(b">") && !line.contains(&b'.'),
            b'n' | b'c' => {
                starts(&["namespace ", "class ", "constexpr "]) && matches!(line.last()?, b'{' | b';')
            }
            b't' => starts(&["template <", "template<"]),
            b'u' => starts(&["using "]) && line.ends_with(b";"),
            b'p' => matches!(line, b"public:" | b"private:" | b"protected:"),
            _ => false,
        };
        let has_base = starts(&["struct ", "class "]) && line.contains_str(": public ");
        (is_cpp || has_base || line.ends_with(b";") && !starts(&["*", "/"]) && line.contains_str("std::"))
            .then_some("cpp")
    })
}

fn has_cpp_mode_line(head: &[u8]) -> bool {
    let first_line = head.lines().next().unwrap_or_default();
    first_line.contains_str("-*-") && (first_line.contains_str("C++") || first_line.contains_str("c++"))
}

/// The standard library's headers, such as `vector`, have no extension.
fn is_bare_cpp_header(head: &[u8]) -> bool {
    has_cpp_mode_line(head)
        || (head.starts_with(b"/") || head.starts_with(b"#"))
            && has_line_starting(head, &["#ifndef ", "#pragma once", "#include <", "#include \""])
}

/// `.inc` and `.def` files are pieces of some other language.
fn included_file(head: &[u8]) -> Option<Language> {
    if head.starts_with(b"<?php") {
        with_extension("php")
    } else if let Some(dialect) = c_dialect(head) {
        with_extension(dialect)
    } else if has_line_starting(head, &[".macro", ".globl", ".section", "%macro", "%define"]) {
        with_extension("asm")
    } else if has_line_starting(head, &["#include", "#define", "#if", "/*", "//"]) {
        with_extension("c")
    } else {
        None
    }
}

fn has_line_starting(head: &[u8], prefixes: &[&str]) -> bool {
    head.lines().any(|line| prefixes.iter().any(|it| line.trim_ascii_start().starts_with(it.as_bytes())))
}
