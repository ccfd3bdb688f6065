//! What calls return, and what they expect of their arguments.

use nearmiss_lang::symbols::Kind;

use super::library;
use super::paths::{ancestors, join};
use super::value::{Bindings, bind};
use super::{Item, Meaning, Query, Resolver, Value};
use crate::family::Family;
use crate::model::{Expr, ExprId, FILE_SCOPE, Form, Space};
use crate::project::File;

impl<'a> Resolver<'a> {
    pub(super) fn call(&mut self, file: &'a File, callee: ExprId, arguments: &[ExprId]) -> Value<'a> {
        let (is_type, value) = (self.names_type(file, callee), self.value(file, callee));
        if is_type {
            return value;
        }
        if let Some(Value::External(path, types)) =
            Some(&value).filter(|_| self.callable(&value, false).is_none())
        {
            return self.library_call(file, path, types, arguments);
        }
        let Some((function, mut bindings)) = self.callable(&value, false) else {
            // As in Python's `cls()`.
            return if matches!(value, Value::Type(..)) && file.model.family == Family::Python {
                value
            } else {
                Value::Unknown
            };
        };
        let result = self.value(function.file, function.value);
        if !function.type_parameters.is_empty() {
            self.infer_from_arguments(function, file, arguments, &mut bindings);
        }
        result.substitute(&bindings)
    }

    /// Whether calling an expression constructs or converts.
    fn names_type(&mut self, file: &'a File, mut callee: ExprId) -> bool {
        if let Expr::Generic { base, .. } = file.model[callee] {
            callee = base;
        }
        let is_type = |item: &Item| item.is_type() || item.kind == Kind::EnumMember;
        matches!(file.model[callee], Expr::This(_) | Expr::Builtin { .. })
            || self.meaning(file, callee).items().first().is_some_and(is_type)
    }

    fn infer_from_arguments(
        &mut self,
        function: Item<'a>,
        file: &'a File,
        arguments: &[ExprId],
        bindings: &mut Bindings<'a>,
    ) {
        for (&declared, &argument) in function.get().parameters.iter().zip(arguments) {
            match (self.value(function.file, declared), self.value(file, argument)) {
                (Value::Function(declared, _), Value::Function(actual, _)) => {
                    let actual = self.value(actual.file, actual.value);
                    self.value(declared.file, declared.value).infer(&actual, bindings);
                }
                (declared, actual) => declared.infer(&actual, bindings),
            }
        }
    }

    /// The function that runs when a value is called. With `constructs`, that of a type is its constructor.
    pub(super) fn callable(
        &mut self,
        value: &Value<'a>,
        constructs: bool,
    ) -> Option<(Item<'a>, Bindings<'a>)> {
        self.step(|resolver| match value {
            Value::Function(function, bindings) => Some((*function, bindings.to_vec())),
            Value::Union(alternatives) => {
                alternatives.iter().find_map(|it| resolver.callable(it, constructs))
            }
            Value::TypeParameter(parameter) => {
                let bound = resolver.value(parameter.file, parameter.value);
                resolver.callable(&bound, constructs)
            }
            Value::External(_, arguments) if library::is_pointer(value) => {
                resolver.callable(arguments.first()?, constructs)
            }
            Value::Type(class, arguments) => {
                let mut members = class.model().contents(class.inner?).map(|id| class.sibling(id));
                let own = members.find(|member| match class.family() {
                    _ if constructs => member.kind == Kind::Constructor,
                    Family::Java => class.kind == Kind::Interface && member.form == Form::Prototype,
                    _ => matches!(member.name(), "__call__" | "operator()"),
                });
                own.map(|it| (it, bind(*class, arguments))).or_else(|| {
                    resolver
                        .supertypes(*class, arguments)
                        .iter()
                        .find_map(|it| resolver.callable(it, constructs))
                })
            }
            _ => None,
        })
    }

    /// The type that a call expects at a position.
    pub(super) fn argument(&mut self, file: &'a File, call: ExprId, position: usize) -> Value<'a> {
        let Expr::Call { callee, ref arguments } = file.model[call] else { return Value::Unknown };
        let (is_type, value) = (self.names_type(file, callee), self.value(file, callee));
        let Some((function, mut bindings)) = self.callable(&value, is_type) else {
            return match value {
                Value::External(path, types) => library::expected(&path, &types, position),
                // A conversion, as in `Handler(func() {})`.
                _ if is_type && file.model.family == Family::Go => value,
                _ => Value::Unknown,
            };
        };
        if !function.type_parameters.is_empty() {
            self.infer_from_arguments(
                function,
                file,
                &arguments[..position.min(arguments.len())],
                &mut bindings,
            );
        }
        self.declared_parameter(function, position).substitute(&bindings)
    }

    /// The type of a parameter of a function type.
    pub(super) fn parameter(&mut self, function: &Value<'a>, position: usize) -> Value<'a> {
        match self.callable(function, false) {
            Some((function, bindings)) => self.declared_parameter(function, position).substitute(&bindings),
            None => {
                let types = self.library_supertypes(function);
                types.iter().find_map(|it| library::callback_parameter(it, position)).unwrap_or_default()
            }
        }
    }

    fn declared_parameter(&mut self, function: Item<'a>, position: usize) -> Value<'a> {
        let parameters = &function.get().parameters;
        let declared = parameters.get(position).or(parameters.last().filter(|_| function.is_variadic));
        declared.map_or(Value::Unknown, |&it| self.value(function.file, it))
    }

    /// What the fixture of this name gives: the file's own, or that of the nearest `conftest.py`.
    pub(super) fn fixture(&mut self, file: &'a File, name: &'a str) -> Value<'a> {
        let shared =
            ancestors(&file.path).filter_map(|it| self.project.first_file([join(it, "conftest.py")]));
        for holder in std::iter::once(file).chain(shared) {
            let query = Query { file: holder, name, space: Space::Value };
            if let Some(Meaning::Declared(items, _)) = self.in_module(holder, FILE_SCOPE, query)
                && items[0].is_function()
            {
                let result = self.value(items[0].file, items[0].value);
                let is_generator = matches!(result.type_name(), Some("Iterator" | "Generator"));
                return result.arguments().first().filter(|_| is_generator).unwrap_or(&result).clone();
            }
        }
        Value::Unknown
    }
}
