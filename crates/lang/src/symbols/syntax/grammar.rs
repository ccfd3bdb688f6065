//! A grammar's table entry, and the lookup by node id that is made from it.

use std::sync::OnceLock;

use tree_sitter::Node;
use tree_sitter_language::LanguageFn;

use crate::symbols::Kind;

/// The kind that a node defines, the node's type, and the path to its name.
///
/// A path's steps, joined by `/`, are fields or `:types` of children; a last `*` is every child. A path that
/// ends in `?` may come first as a condition: the rule applies only if that path exists.
type Entry = (Kind, &'static str, &'static str);

pub(in crate::symbols) struct Grammar {
    language: LanguageFn,
    closed: &'static [&'static str],
    entries: &'static [Entry],
    compiled: OnceLock<Compiled>,
}

pub(in crate::symbols) struct Compiled {
    pub language: tree_sitter::Language,
    roles: Vec<NodeRole>,
}

pub(super) enum NodeRole {
    Plain,
    /// The node holds only locals, so its children are skipped.
    Closed,
    /// A function with no name.
    Function,
    /// The first rule that finds a name counts.
    Defines(Vec<Rule>),
}

pub(super) struct Rule {
    pub kind: Kind,
    path: &'static str,
}

pub(super) struct Name<'tree> {
    pub node: Node<'tree>,
    pub qualifier: Option<Node<'tree>>,
}

impl Grammar {
    pub const fn new(
        language: LanguageFn,
        closed: &'static [&'static str],
        entries: &'static [Entry],
    ) -> Grammar {
        Grammar { language, closed, entries, compiled: OnceLock::new() }
    }

    pub fn compiled(&self) -> &Compiled {
        self.compiled.get_or_init(|| {
            let language = tree_sitter::Language::new(self.language);
            let role = |id: u16| {
                let node = language
                    .node_kind_for_id(id)
                    .filter(|_| language.node_kind_is_named(id))
                    .unwrap_or_default();
                let entries = self.entries.iter().filter(|entry| entry.1 == node);
                let rules: Vec<_> = entries.map(|&(kind, _, path)| Rule { kind, path }).collect();
                match node {
                    _ if !rules.is_empty() => NodeRole::Defines(rules),
                    _ if self.closed.contains(&node) => NodeRole::Closed,
                    "arrow_function"
                    | "function_expression"
                    | "lambda_expression"
                    | "statement_block"
                    | "for_statement"
                    | "constructor_declaration"
                    | "catch_clause" => NodeRole::Function,
                    _ => NodeRole::Plain,
                }
            };
            Compiled { roles: (0..language.node_kind_count() as u16).map(role).collect(), language }
        })
    }
}

impl Compiled {
    /// An error node counts as `Closed`, since its children may be the inside of anything.
    pub(super) fn role(&self, node: Node) -> &NodeRole {
        self.roles.get(usize::from(node.kind_id())).unwrap_or(&NodeRole::Closed)
    }
}

impl Rule {
    pub fn names<'tree>(&self, node: Node<'tree>) -> Vec<Name<'tree>> {
        let path = match self.path.split_once("? ") {
            Some((condition, _)) if follow(node, condition).is_none() => return Vec::new(),
            Some((_, path)) => path,
            None => self.path,
        };
        match path.strip_suffix("/*").and_then(|path| follow(node, path)) {
            Some(list) => list.named_children(&mut list.walk()).filter_map(innermost_name).collect(),
            None => follow(node, path).and_then(innermost_name).into_iter().collect(),
        }
    }
}

fn follow<'tree>(node: Node<'tree>, path: &str) -> Option<Node<'tree>> {
    path.split('/').try_fold(node, |node, step| match step.strip_prefix(':') {
        Some(kind) => node.named_children(&mut node.walk()).find(|child| child.kind() == kind),
        None => node.child_by_field_name(step),
    })
}

/// Unwraps declarators and qualifiers. Patterns, strings and other expressions give no name.
fn innermost_name(mut node: Node) -> Option<Name> {
    let mut qualifier = None;
    loop {
        node = match node.kind() {
            "operator_name" | "destructor_name" | "setter" => return Some(Name { node, qualifier }),
            "primitive_type" => return None,
            // Error recovery makes up tokens.
            _ if node.byte_range().is_empty() => return None,
            _ if node.child_count() == 0 => return Some(Name { node, qualifier }),
            "parenthesized_declarator" | "reference_declarator" | "attributed_declarator" => {
                node.named_child(0)?
            }
            "qualified_identifier" | "scope_resolution" | "template_type" | "template_function" => {
                let scope = node.child_by_field_name("scope");
                qualifier = scope.map(|it| it.child_by_field_name("name").unwrap_or(it)).or(qualifier);
                qualifier = qualifier.filter(|it| !it.byte_range().is_empty());
                node.child_by_field_name("name")?
            }
            _ => node.child_by_field_name("declarator")?,
        };
    }
}
