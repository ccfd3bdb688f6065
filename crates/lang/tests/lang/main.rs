mod language;
mod symbols;
mod traits;
