//! Rust's crates and modules, by Cargo's conventions for their files.

use nearmiss_lang::symbols::Kind;

use crate::model::{FILE_SCOPE, ScopeId, ScopeKind, Space};
use crate::project::File;
use crate::resolver::paths::{ancestors, file_name, folder, join};
use crate::resolver::{Meaning, Query, Resolver, Value};

impl<'a> Resolver<'a> {
    /// `name` is `crate`, `super`, `self`, or that of a `mod name;`.
    pub(super) fn rust_module(&self, file: &'a File, scope: ScopeId, name: &str) -> Option<Value<'a>> {
        let model = &*file.model;
        let mut modules = model.enclosing(scope).filter(|&it| model[it].kind == ScopeKind::Module);
        let found = match name {
            "self" => return Some(Value::Module(file, modules.next()?)),
            "super" => match modules.nth(1) {
                Some(outer) => return Some(Value::Module(file, outer)),
                None => {
                    let parent = folder(module_folder(&file.path));
                    let inside = ["mod.rs", "lib.rs", "main.rs"].map(|name| join(parent, name));
                    self.project.first_file([format!("{parent}.rs")].into_iter().chain(inside))?
                }
            },
            "crate" if matches!(file_name(&file.path), "lib.rs" | "main.rs") => file,
            "crate" => {
                let roots =
                    ancestors(&file.path).flat_map(|it| ["lib.rs", "main.rs"].map(|name| join(it, name)));
                self.project.first_file(roots).unwrap_or(file)
            }
            _ => {
                let mut inline: Vec<_> =
                    modules.filter_map(|it| Some(model.text(model[model[it].owner?].name))).collect();
                inline.reverse();
                let relative = join(&inline.join("/"), name);
                // A test or an example is a crate's root too, and has its modules beside it.
                let paths = [module_folder(&file.path), folder(&file.path)].map(|home| join(home, &relative));
                self.project
                    .first_file(paths.iter().flat_map(|path| [format!("{path}.rs"), join(path, "mod.rs")]))?
            }
        };
        Some(Value::Module(found, FILE_SCOPE))
    }

    /// A library of the same repository: the file's own, or one that a manifest above it gives a path for.
    pub(in crate::resolver) fn rust_crate(&self, file: &File, name: &str) -> Option<Value<'a>> {
        if name.starts_with(char::is_uppercase) {
            return None;
        }
        let is_named = |text: &str| text.trim().trim_matches('"').replace('-', "_") == name;
        for root in ancestors(&file.path) {
            for (key, value) in
                self.project.manifest(&join(root, "Cargo.toml")).lines().filter_map(|it| it.split_once('='))
            {
                let path = match value.split_once("path") {
                    Some((_, rest)) if is_named(key) => rest.split('"').nth(1),
                    _ => (key.trim() == "name" && is_named(value)).then_some(""),
                };
                if let Some(library) =
                    path.and_then(|it| self.project.first_file([join(&join(root, it), "src/lib.rs")]))
                {
                    return Some(Value::Module(library, FILE_SCOPE));
                }
            }
        }
        None
    }

    pub(super) fn undeclared_in_rust_module(
        &mut self,
        file: &'a File,
        scope: ScopeId,
        query: Query<'a>,
    ) -> Option<Meaning<'a>> {
        match query.name {
            "super" => self.rust_module(file, scope, "super").map(Meaning::Value),
            // An exported macro belongs to its crate's root, wherever it stands.
            _ if file.path.ends_with("lib.rs") => {
                self.anywhere(Query { space: Space::Macro, ..query }, |kind| kind == Kind::Macro)
            }
            _ => None,
        }
    }
}

/// The folder that holds the files of a file's submodules.
fn module_folder(path: &str) -> &str {
    if matches!(file_name(path), "mod.rs" | "lib.rs" | "main.rs") {
        folder(path)
    } else {
        path.trim_end_matches(".rs")
    }
}
