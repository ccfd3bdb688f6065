//! Python's modules and packages.

use crate::model::FILE_SCOPE;
use crate::project::File;
use crate::resolver::paths::{ancestors, folder, join};
use crate::resolver::{Resolver, Value};

impl<'a> Resolver<'a> {
    /// An absolute import starts in any folder above the file that is no package, or in its `src` or `lib`.
    pub(super) fn python_module(&self, file: &File, dotted: &str) -> Option<Value<'a>> {
        let name = dotted.trim_start_matches('.');
        let relative = name.replace('.', "/");
        if let Some(levels) = (dotted.len() - name.len()).checked_sub(1) {
            return self.python_file(&join(ancestors(&file.path).nth(levels)?, &relative));
        }
        let is_root = |folder: &&str| !self.project.repository.has_file(&join(folder, "__init__.py"));
        let roots = ancestors(&file.path)
            .filter(is_root)
            .flat_map(|root| ["", "src", "lib"].map(|inner| join(root, inner)));
        roots.into_iter().find_map(|root| self.python_file(&join(&root, &relative)))
    }

    pub(super) fn python_submodule(&self, package: &File, name: &str) -> Option<Value<'a>> {
        let is_package = package.path.ends_with("__init__.py");
        is_package.then(|| self.python_file(&join(folder(&package.path), name)))?
    }

    fn python_file(&self, path: &str) -> Option<Value<'a>> {
        let candidates = [join(path, "__init__.py"), format!("{path}.py"), format!("{path}.pyi")];
        self.project.first_file(candidates).map(|file| Value::Module(file, FILE_SCOPE))
    }
}
