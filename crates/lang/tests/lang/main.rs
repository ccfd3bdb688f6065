mod language;
mod traits;
