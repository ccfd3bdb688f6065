//! Imports and exports, of ECMAScript and of CommonJS.

use nearmiss_lang::symbols::Kind;
use tree_sitter::Node;

use super::builder::Builder;
use super::node::NodeExt;
use super::script::function;
use crate::model::{DeclarationId, Expr, ExprId, FILE_SCOPE, Form, Space, UNKNOWN};
use crate::occurrence::Role;

/// The name under which a file declares `export default` and `module.exports`.
pub const DEFAULT_EXPORT: &str = "default";

fn module(b: &mut Builder, quoted: Option<Node>) -> Option<ExprId> {
    Some(b.module(quoted?.find("string_fragment")?.span()))
}

/// The module that `require("…")` or `import("…")` gives.
pub fn required(b: &mut Builder, call: Node) -> Option<ExprId> {
    call.get("function").filter(|&it| matches!(b.text(it), "require" | "import"))?;
    module(b, call.get("arguments")?.first())
}

/// Whether an expression is a module or one of its exports.
pub fn is_import(b: &Builder, expr: ExprId) -> bool {
    match b.model[expr] {
        Expr::Member { object, .. } | Expr::Awaited(object) => matches!(b.model[object], Expr::Module { .. }),
        Expr::Module { .. } => true,
        _ => false,
    }
}

/// `const name = require(…)` and `const { a, b: c } = require(…)`.
pub fn bind_import(b: &mut Builder, pattern: Node, node: Node, value: ExprId) {
    if pattern.kind() == "identifier" {
        let value = if matches!(b.model[value], Expr::Module { .. }) {
            whole_export(b, value, pattern)
        } else {
            value
        };
        return b.import(pattern.span(), node, value);
    }
    for part in pattern.parts() {
        let export = b.member(value, part.get("key").unwrap_or(part));
        b.import(part.get("value").unwrap_or(part).span(), node, export);
    }
}

/// A module's default export, which the importer's name for it refers to.
fn whole_export(b: &mut Builder, object: ExprId, local_name: Node) -> ExprId {
    let name = b.spell(DEFAULT_EXPORT);
    b.refer(local_name.span(), Expr::Member { object, name, space: Space::Value }, Role::Import)
}

pub fn import(b: &mut Builder, node: Node) -> ExprId {
    let clause = node.find("import_clause").or(node.find("import_require_clause"));
    let from = module(b, node.get("source").or(clause.and_then(|it| it.get("source"))));
    let (Some(clause), Some(from)) = (clause, from) else { return UNKNOWN };
    for part in clause.parts() {
        match part.kind() {
            "identifier" => bind_import(b, part, node, from),
            "namespace_import" => part.first().into_iter().for_each(|name| b.import(name.span(), node, from)),
            "named_imports" => part.parts().into_iter().for_each(|it| specifier(b, it, Some(from))),
            _ => {}
        }
    }
    UNKNOWN
}

/// `name` or `name as alias`, between the braces of an import or an export.
fn specifier(b: &mut Builder, node: Node, from: Option<ExprId>) {
    let Some(name) = node.get("name") else { return };
    let value = match from {
        Some(from) => b.member(from, name),
        None => b.name(name, Space::Value),
    };
    match node.get("alias").or(from.and(Some(name))) {
        Some(declared) => b.import(declared.span(), node, value),
        None => _ = b.mark(value, Role::Import),
    }
}

pub fn export(b: &mut Builder, node: Node) -> ExprId {
    let from = module(b, node.get("source"));
    if let Some(clause) = node.find("export_clause") {
        clause.parts().into_iter().for_each(|it| specifier(b, it, from));
    } else if let Some(from) = from {
        match node.find("namespace_export").and_then(NodeExt::first) {
            Some(name) => b.import(name.span(), node, from),
            None => b.import_all(from),
        }
    } else {
        let exported = b.last_child(node, UNKNOWN);
        if node.find("default").or(node.find("=")).is_some() {
            export_as_default(b, node, exported);
        }
    }
    UNKNOWN
}

fn export_as_default(b: &mut Builder, node: Node, exported: ExprId) {
    let (outer, name) = (std::mem::replace(&mut b.scope, FILE_SCOPE), b.spell(DEFAULT_EXPORT));
    b.import(name, node, exported);
    b.scope = outer;
}

/// `module.exports = value` and `exports.name = value`; `None` for any other assignment.
pub fn assigned_export(b: &mut Builder, node: Node) -> Option<ExprId> {
    let (left, right) = (node.get("left")?, node.get("right")?);
    if b.text(left) == "module.exports" {
        let exported = b.visit(right);
        // In `module.exports = { a, b: c }` the properties are other names for `a` and `c`.
        if let (&Expr::Declared(object), "object") = (&b.model[exported], right.kind()) {
            for id in b.model[b.model[object].inner?].declarations.clone() {
                let value = b.model[id].value;
                if b.model[id].kind == Kind::Field && matches!(b.model[value], Expr::Name { .. }) {
                    b.model[id].form = Form::Import;
                    b.mark(value, Role::Import);
                }
            }
        }
        export_as_default(b, node, exported);
        return Some(exported);
    }
    left.get("object").filter(|&it| matches!(b.text(it), "exports" | "module.exports"))?;
    let (name, first) = (left.get("property")?, DeclarationId(b.model.declarations.len() as u32));
    if b.text(name) == b.text(right) {
        let exported = b.visit(right);
        return Some(b.mark(exported, Role::Import));
    }
    if right.get("parameters").is_some() && b.scope == FILE_SCOPE {
        function(b, Some(name), Kind::Function, right, UNKNOWN);
        return Some(b.add(Expr::Declared(first)));
    }
    let value = b.visit(right);
    b.declare_in(FILE_SCOPE, name.span(), Kind::Variable, node.span(), value);
    Some(value)
}
