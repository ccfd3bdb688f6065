//! Short ways to reach a node's children.

use tree_sitter::Node;

use crate::model::Span;

pub trait NodeExt<'t> {
    fn span(self) -> Span;
    fn get(self, field: &str) -> Option<Node<'t>>;
    /// Every named child with this field name.
    fn all(self, field: &str) -> Vec<Node<'t>>;
    /// The named children, without comments.
    fn parts(self) -> Vec<Node<'t>>;
    /// The [`parts`](Self::parts) of a field's node.
    fn parts_of(self, field: &str) -> Vec<Node<'t>>;
    fn first(self) -> Option<Node<'t>>;
    /// The first child of this kind, which may be a keyword or a sign.
    fn find(self, kind: &str) -> Option<Node<'t>>;
}

impl<'t> NodeExt<'t> for Node<'t> {
    fn span(self) -> Span {
        self.byte_range().into()
    }

    fn get(self, field: &str) -> Option<Node<'t>> {
        self.child_by_field_name(field)
    }

    fn all(self, field: &str) -> Vec<Node<'t>> {
        self.children_by_field_name(field, &mut self.walk()).filter(Node::is_named).collect()
    }

    fn parts(self) -> Vec<Node<'t>> {
        if self.named_child_count() == 0 {
            return Vec::new();
        }
        self.named_children(&mut self.walk()).filter(|it| !it.is_extra() || it.is_error()).collect()
    }

    fn parts_of(self, field: &str) -> Vec<Node<'t>> {
        self.get(field).map(NodeExt::parts).unwrap_or_default()
    }

    fn first(self) -> Option<Node<'t>> {
        self.named_child(0).filter(|it| !it.is_extra()).or_else(|| self.parts().first().copied())
    }

    fn find(self, kind: &str) -> Option<Node<'t>> {
        self.children(&mut self.walk()).find(|child| child.kind() == kind)
    }
}
