//! Code inside a file of another language: the scripts of pages and components, and the cells of notebooks.

mod markup;
mod notebook;

use super::definition::{Definition, Span, slice};
use crate::Language;

/// A kind of file that holds code.
#[derive(Clone, Copy)]
pub(super) enum Host {
    Markup,
    /// Markup that may start with a script between two lines of `---`.
    Astro,
    Notebook,
}

impl Host {
    pub fn of(language: Language) -> Option<Host> {
        match language.name() {
            "Vue" | "Svelte" | "HTML" | "HTML+ERB" => Some(Host::Markup),
            "Astro" => Some(Host::Astro),
            "Jupyter Notebook" => Some(Host::Notebook),
            _ => None,
        }
    }

    /// The scripts of markup, in order.
    pub fn scripts(self, text: &[u8]) -> Vec<(Language, Span)> {
        let front_matter = markup::front_matter(text).filter(|_| matches!(self, Host::Astro));
        front_matter.into_iter().chain(markup::scripts(text)).collect()
    }

    /// Has `find` read each piece of code, and gives the definitions their places in `text`.
    pub fn definitions(
        self,
        text: &[u8],
        find: impl Fn(Language, &[u8]) -> Vec<Definition>,
    ) -> Vec<Definition> {
        let mut definitions = Vec::new();
        if let Host::Notebook = self {
            notebook::for_each_cell(text, |language, cell| {
                for mut definition in find(language, &cell.code) {
                    let name = slice(&cell.code, &definition.name);
                    relocate(&mut definition, |offset| cell.offsets[offset as usize]);
                    if slice(text, &definition.name) != name {
                        definition.alias.get_or_insert_with(|| String::from_utf8_lossy(name).into_owned());
                    }
                    definitions.push(definition);
                }
            });
        } else {
            for (language, script) in self.scripts(text) {
                for mut definition in find(language, slice(text, &script)) {
                    relocate(&mut definition, |offset| script.start + offset);
                    definitions.push(definition);
                }
            }
        }
        definitions
    }
}

fn relocate(definition: &mut Definition, place: impl Fn(u32) -> u32) {
    let spans: [&mut Span; 2] = [&mut definition.name, &mut definition.extent];
    for span in spans.into_iter().chain(&mut definition.scope) {
        *span = place(span.start)..place(span.end);
    }
}
