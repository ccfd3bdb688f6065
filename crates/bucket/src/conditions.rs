//! Conditional writes, and the check that the store honours them.
//!
//! A store that ignores a condition answers as if it held, and writers would overwrite each other. So each
//! condition is first tried on a probe, with a write that must be refused.

use std::time::Duration;

use nearmiss_index::{Error, Result};
use object_store::{PutMode, UpdateVersion};

use crate::Bucket;
use crate::objects::failure;

const PROBE: &str = "probe";
/// How long a passed check is remembered. Some stores take only one write a second to a key, so writers
/// cannot all try the probe; but another store may come to stand behind the same address.
const REMEMBERED: Duration = Duration::from_hours(24);

impl Bucket {
    /// Writes the object if `mode` allows it, and returns whether it did.
    pub(crate) fn write_if(&self, name: &str, bytes: &[u8], mode: PutMode) -> Result<bool> {
        self.check_create()?;
        if matches!(mode, PutMode::Update(_)) {
            self.check_update()?;
        }
        // A write whose response was lost is retried, and then conflicts with the object that it wrote.
        Ok(self.objects.put(name, bytes, &mode)?
            || self.objects.read(name)?.is_some_and(|object| object.bytes == bytes))
    }

    /// Fails unless the store refuses to create an object that exists.
    pub(crate) fn check_create(&self) -> Result<()> {
        self.unless_passed("create", || {
            let create = || self.objects.put(PROBE, b"\n", &PutMode::Create);
            let header = self.objects.service().absent_header;
            if create()? && create()? {
                return Err(self.unfit(&format!("ignores {header}, so writers could undo each other's work")));
            }
            match self.objects.written(PROBE)? {
                Some(_) => Ok(()),
                None => Err(self.unfit(&format!("refuses {header} even for a new object"))),
            }
        })
    }

    /// Fails unless the store refuses to replace an object that has changed.
    fn check_update(&self) -> Result<()> {
        self.unless_passed("update", || {
            let other = UpdateVersion { e_tag: Some(format!("\"{:032}\"", 0)), version: Some("1".into()) };
            let header = self.objects.service().unchanged_header;
            if self.objects.put(PROBE, b"\n", &PutMode::Update(other))? {
                return Err(self.unfit(&format!("ignores {header}, so writers could undo each other's work")));
            }
            Ok(())
        })
    }

    fn unless_passed(&self, name: &str, check: impl FnOnce() -> Result<()>) -> Result<()> {
        if self.cache.time_since_check(name).is_none_or(|age| age > REMEMBERED) {
            check()?;
            // If this cannot be recorded, the check is only made again.
            let _ = self.cache.record_check(name);
        }
        Ok(())
    }

    fn unfit(&self, fault: &str) -> Error {
        let advice = "use one that has conditional writes, and gs:// for Google Cloud Storage";
        failure("write to", self.objects.location(), format!("the store {fault}; {advice}"))
    }
}
