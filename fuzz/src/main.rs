//! Runs the target that `NEARMISS_FUZZ_TARGET` names: under libFuzzer as `scripts/fuzz` builds it, and
//! otherwise on the files that are given.
#![cfg_attr(feature = "libfuzzer", no_main)]

use nearmiss_fuzz::targets::Target;

fn target() -> Target {
    Target::named(&std::env::var("NEARMISS_FUZZ_TARGET").expect("NEARMISS_FUZZ_TARGET names the target"))
}

#[cfg(feature = "libfuzzer")]
libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    static TARGET: std::sync::LazyLock<Target> = std::sync::LazyLock::new(target);
    TARGET.run(input);
});

#[cfg(not(feature = "libfuzzer"))]
fn main() {
    let target = target();
    for path in std::env::args_os().skip(1) {
        target.run(&std::fs::read(path).expect("each argument is a file"));
    }
}
