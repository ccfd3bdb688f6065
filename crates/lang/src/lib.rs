//! What nearmiss knows about source code: languages, file traits, identifiers and definitions.
