//! The tree-sitter grammars, and which of their nodes define something.

use tree_sitter_language::LanguageFn;

use super::entry::entry;
use crate::Language;
use crate::symbols::Kind::{
    Class, Constant, Constructor, Enum, EnumMember, Field, Function, Interface, Macro, Method, Module,
    Struct, TypeAlias, Variable,
};
use crate::symbols::syntax::readers::{php, ruby, rust, script, shell};
use crate::symbols::syntax::{Clues, Grammar};

/// The grammar, its clues, the nodes that hold no symbols, the nodes that have a reader, and for each other
/// defining node its kind and the path to its name.
macro_rules! grammar {
    (
        $language:expr, clues: $clues:expr, closed: $closed:expr, readers: [$($read:literal $reader:expr),* $(,)?],
        $($kind:ident $node:literal $path:literal,)*
    ) => {
        entry!(Grammar, Grammar::new($language, &$closed, &[$(($kind, $node, $path)),*], &[$(($read, $reader)),*], $clues))
    };
}

macro_rules! script_grammar {
    ($language:expr, $assignment:expr) => {
        grammar! { $language,
            clues: None,
            closed: ["formal_parameters", "import_statement", "decorator"],
            readers: [
                "variable_declarator" script::variable,
                "pair" script::pair,
                "assignment_expression" $assignment,
                "function_expression" script::named_value,
                "generator_function" script::named_value,
                "class" script::named_value,
            ],
            Function "function_declaration" "name",
            Function "generator_function_declaration" "name",
            Method "method_definition" "name",
            Method "method_signature" "name",
            Method "abstract_method_signature" "name",
            Field "public_field_definition" "name",
            Field "property_signature" "name",
            Class "class_declaration" "name",
            Class "abstract_class_declaration" "name",
            Interface "interface_declaration" "name",
            Enum "enum_declaration" "name",
            EnumMember "enum_body" "name*",
            EnumMember "enum_assignment" "name",
            TypeAlias "type_alias_declaration" "name",
            Module "internal_module" "name",
        }
    };
}

const GO_CLUES: &str = r"[\t{;] ?type [\w(\x80-\xff]";

const JAVA_CLUES: &str = r"(?x)
    \b new \s [^;]* \) \s* \{
  | (?: ^ | [{};] ) [\ \t]* (?: [@\w]+ \  )* (?: class | interface | enum | record ) \  [\w\x80-\xff]
  | ^ [\ \t]* [A-Z][A-Z\d_]* (?: \( [^;]* \) )? \s* \{
  | \b enum \s [^;{]* \{ [^;}]* \{";

const C_SHARP_CLUES: &str = r"(?x)
    (?: ^ | [{};] ) [\ \t]* (?: (?: static | async ) \  )*
    (?: void | bool | int | long | double | string | object | [A-Z] [\w.]* (?: < [^\n()=]* > )? ) [\[\]?]*
    \  [\w\x80-\xff]+ [(<]";

const RUST_CLUES: &str = r#"(?x)
    (?: ^ | [{}\];] ) [\ \t]* (?: (?: pub (?: \( \w+ \) )? | async | unsafe | extern (?: \ "\w+" )? ) \  )*
    (?: (?: fn | const \ (?: unsafe \  )? fn | struct | enum | union | trait | type | mod | macro_rules! ) \  [\w\x80-\xff]
      | (?: const | static | static \ mut ) \  [A-Z\x80-\xff] )"#;

const KOTLIN_CLUES: &str = r"(?x)
    (?: ^ | [{};] ) [\ \t]* (?: [@\w]+ \  )* (?: fun \  [^(\n]* \( | (?: class | interface ) \  [\w\x80-\xff] )
  | [=(,n] \s* object \s* [:{]
  | \b object \ `";

/// The grammar that was written for a language, whether or not its symbols are found with it.
pub(in crate::symbols) fn own_grammar(language: Language) -> Option<LanguageFn> {
    match language.name() {
        "C" => Some(tree_sitter_c::LANGUAGE),
        "C++" | "Cuda" => Some(tree_sitter_cpp::LANGUAGE),
        "JavaScript" => Some(tree_sitter_javascript::LANGUAGE),
        "Python" => Some(tree_sitter_python::LANGUAGE),
        _ => grammar(language).map(|grammar| grammar.language),
    }
}

/// The grammar that finds a language's symbols. For C, C++ and Python one would add nothing to the line rules.
pub(in crate::symbols) fn grammar(language: Language) -> Option<&'static Grammar> {
    Some(match language.name() {
        // JavaScript's own grammar fails on Flow's types, and on `class="a"` in JSX.
        "JavaScript" => script_grammar!(tree_sitter_typescript::LANGUAGE_TSX, script::assignment),
        "TypeScript" => {
            script_grammar!(tree_sitter_typescript::LANGUAGE_TYPESCRIPT, script::typed_assignment)
        }
        "TSX" => script_grammar!(tree_sitter_typescript::LANGUAGE_TSX, script::typed_assignment),
        "Go" => grammar! { tree_sitter_go::LANGUAGE,
            clues: Some(Clues::new(GO_CLUES)),
            closed: ["parameter_list"],
            readers: [],
            Function "function_declaration" "name",
            Method "method_declaration" "name",
            Struct "type_spec" ":struct_type? name",
            Interface "type_spec" ":interface_type? name",
            TypeAlias "type_spec" "name",
            TypeAlias "type_alias" "name",
            Field "field_declaration" "name*",
            Method "method_elem" "name",
        },
        "Java" => grammar! { tree_sitter_java::LANGUAGE,
            clues: Some(Clues::new(JAVA_CLUES)),
            closed: [],
            readers: [],
            Class "class_declaration" "name",
            Class "record_declaration" "name",
            Interface "interface_declaration" "name",
            Enum "enum_declaration" "name",
            EnumMember "enum_constant" "name",
            Method "method_declaration" "name",
            Constructor "constructor_declaration" "name",
            Constructor "compact_constructor_declaration" "name",
            Field "formal_parameter" "name",
            Field "variable_declarator" "name",
        },
        "C#" => grammar! { tree_sitter_c_sharp::LANGUAGE,
            clues: Some(Clues::new(C_SHARP_CLUES)),
            closed: ["parameter_list"],
            readers: [],
            Module "namespace_declaration" "name",
            Class "class_declaration" "name",
            Class "record_declaration" "name",
            Struct "struct_declaration" "name",
            Interface "interface_declaration" "name",
            Enum "enum_declaration" "name",
            Method "method_declaration" "body? name",
            Constructor "constructor_declaration" "name",
            Function "local_function_statement" "name",
            Field "property_declaration" "name",
        },
        "Rust" => grammar! { tree_sitter_rust::LANGUAGE,
            clues: Some(Clues::new(RUST_CLUES)),
            closed: ["token_tree"],
            readers: ["const_item" rust::value, "static_item" rust::value, "impl_item" rust::implementation],
            Function "function_item" "name",
            Function "function_signature_item" "name",
            Struct "struct_item" "name",
            Struct "union_item" "name",
            Enum "enum_item" "name",
            EnumMember "enum_variant" "name",
            Field "field_declaration" "name",
            Interface "trait_item" "name",
            TypeAlias "type_item" "name",
            Module "mod_item" "name",
            Macro "macro_definition" "name",
        },
        "Kotlin" => grammar! { tree_sitter_kotlin_sg::LANGUAGE,
            clues: Some(Clues::new(KOTLIN_CLUES)),
            closed: [],
            readers: [],
            Class "class_declaration" ":type_identifier",
            Class "object_declaration" ":type_identifier",
            Function "function_declaration" ":function_body? :simple_identifier",
            Field "class_parameter" ":binding_pattern_kind? :simple_identifier",
            Variable "property_declaration" ":variable_declaration/:simple_identifier",
            EnumMember "enum_entry" ":simple_identifier",
        },
        "Ruby" => grammar! { tree_sitter_ruby::LANGUAGE,
            clues: None,
            closed: ["method_parameters"],
            readers: ["assignment" ruby::assignment, "call" ruby::call],
            Class "class" "name",
            Module "module" "name",
            Function "method" "name",
            Function "singleton_method" "name",
            Function "alias" "name",
        },
        "PHP" => grammar! { tree_sitter_php::LANGUAGE_PHP,
            clues: None,
            closed: [],
            readers: [
                "property_element" php::property,
                "assignment_expression" php::assignment,
                "function_call_expression" php::call,
            ],
            Function "function_definition" "name",
            Method "method_declaration" "name",
            Class "class_declaration" "name",
            Interface "interface_declaration" "name",
            Interface "trait_declaration" "name",
            Enum "enum_declaration" "name",
            Constant "const_element" ":name",
        },
        "Shell" => grammar! { tree_sitter_bash::LANGUAGE,
            clues: None,
            closed: [],
            readers: ["declaration_command" shell::declaration],
            Function "function_definition" "name",
        },
        _ => return None,
    })
}
