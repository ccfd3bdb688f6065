//! What a filter on paths means in each source. That depends on the source's own name, folder and
//! files, and on nothing else, so it is the same however the index is divided.

use std::cell::OnceCell;
use std::ops::Range;
use std::path::PathBuf;

use bstr::ByteSlice;
use foldhash::HashMap;
use nearmiss_index::Result;
use nearmiss_index::table::FileTable;
use regex_automata::meta::Regex;

use crate::query::filter::Name;
use crate::query::{OnDisk, PathFilter, TypedPath};
use crate::visible::VisibleSnapshot;

/// One filter on paths, settled for each searched source.
pub struct PathScope {
    pattern: Regex,
    /// By shard and position, the sources in which the filter means any of these instead.
    exceptions: HashMap<(usize, u32), Vec<Regex>>,
}

/// Finds the sources that a typed path leads into, by their names or their folders.
pub struct Roots<'a> {
    visible: &'a VisibleSnapshot<'a>,
    path: &'a TypedPath,
    /// The path on disk, and the folders of the sources by their stored names.
    on_disk: Option<(OnDisk, HashMap<String, PathBuf>)>,
}

/// The paths of one source.
struct Files<'a> {
    table: &'a FileTable,
    rows: Range<u32>,
    folder: &'a [u8],
}

impl PathScope {
    /// `is_searched` takes a shard and a source's position in it.
    pub fn new(
        visible: &VisibleSnapshot,
        filter: &PathFilter,
        is_negated: bool,
        is_searched: impl Fn(usize, u32) -> bool,
    ) -> Self {
        let mut scope = Self { pattern: filter.pattern.clone(), exceptions: HashMap::default() };
        let Some(path) = &filter.path else { return scope };
        let roots = Roots::new(visible, path);
        for (number, shard) in visible.snapshot.shards().iter().enumerate() {
            let signed_rows = OnceCell::new();
            let mut settle = |position: u32| {
                let inner = roots.paths_within(number, position, is_negated)?;
                if filter.literal.is_some() || !inner.is_empty() {
                    let (table, folder) = (&shard.table, visible.folder());
                    let rows = table.rows_starting(table.source(position)?.rows, folder)?;
                    let meanings = Files { table, rows, folder }.meanings(filter, &inner, &signed_rows)?;
                    scope.exceptions.extend(meanings.map(|meanings| ((number, position), meanings)));
                }
                Ok(())
            };
            let positions = 0..visible.sources[number].len() as u32;
            visible.tolerate(
                positions.filter(|&position| is_searched(number, position)).try_for_each(&mut settle),
            );
        }
        scope
    }

    /// Whether the filter matches a path of this source.
    #[inline]
    pub fn holds(&self, shard: usize, position: u32, path: &[u8]) -> bool {
        match self.exceptions.get(&(shard, position)) {
            Some(meanings) => meanings.iter().any(|regex| regex.is_match(path)),
            None => self.pattern.is_match(path),
        }
    }
}

impl<'a> Roots<'a> {
    /// The sources' folders are listed only if the path may be one on disk.
    pub fn new(visible: &'a VisibleSnapshot<'a>, path: &'a TypedPath) -> Self {
        let on_disk = path.on_disk(visible.access.sees_everything());
        let on_disk =
            on_disk.map(|on_disk| (on_disk, HashMap::from_iter((visible.source_folders)(visible.snapshot))));
        Self { visible, path, on_disk }
    }

    /// The path from the root of a visible source, for each way in which it leads there. An empty one is
    /// the whole source, which `-path:test` and `-path:/tmp/` must not mean just because of where it lies.
    pub fn paths_within(&self, shard: usize, position: u32, is_negated: bool) -> Result<Vec<String>> {
        let named = self.path.after_name(self.visible.source(shard, position).name);
        let named = named.filter(|rest| !(is_negated && rest.is_empty() && !self.path.text.ends_with('/')));
        let mut paths = Vec::from_iter(named.map(str::to_owned));
        if let Some((on_disk, folders)) = &self.on_disk
            && let Some(root) = self.root(folders, shard, position)?
        {
            paths.extend(on_disk.below(&root));
            if paths.is_empty() && !is_negated && self.path.parts().contains('/') && on_disk.holds(&root) {
                paths.push(String::new());
            }
        }
        Ok(paths)
    }

    fn root(
        &self,
        folders: &HashMap<String, PathBuf>,
        shard: usize,
        position: u32,
    ) -> Result<Option<PathBuf>> {
        let stored = self.visible.snapshot.shards()[shard].table.source(position)?;
        Ok(folders.get(stored.name).map(|folder| folder.join(self.visible.folder().to_path_lossy())))
    }
}

impl Files<'_> {
    /// `None` if the filter means its pattern alone. `inner` are the paths that it names from the root.
    fn meanings(
        &self,
        filter: &PathFilter,
        inner: &[String],
        signed_rows: &OnceCell<Vec<u32>>,
    ) -> Result<Option<Vec<Regex>>> {
        let literal = self.literal_meaning(filter, signed_rows)?;
        if inner.is_empty() {
            return Ok(literal.map(|regex| vec![regex.clone()]));
        }
        let mut meanings = vec![literal.unwrap_or(&filter.pattern).clone()];
        for path in inner {
            // A source named `app` often has a folder `app` too, and then `app/` and `app/**` mean that.
            let is_broad = path.is_empty() || path.starts_with('*');
            if is_broad && self.has(self.rows.clone(), &meanings[0])? {
                continue;
            }
            if let Ok(rooted) = PathFilter::new(Name::Path, &format!("./{path}"), "") {
                let literal = self.literal_meaning(&rooted, &OnceCell::new())?;
                meanings.push(literal.unwrap_or(&rooted.pattern).clone());
            }
        }
        Ok(Some(meanings))
    }

    /// `signed_rows` keeps, for the shard's other sources, the rows that have the literal's sign.
    fn literal_meaning<'f>(
        &self,
        filter: &'f PathFilter,
        signed_rows: &OnceCell<Vec<u32>>,
    ) -> Result<Option<&'f Regex>> {
        let Some(literal) = &filter.literal else { return Ok(None) };
        let Some(sign) = literal.sign else {
            return Ok(self.has(self.rows.clone(), &literal.regex)?.then_some(&literal.regex));
        };
        let mut found = Vec::new();
        if signed_rows.get().is_none() {
            self.table.for_each_path_containing(&[sign], |row| found.push(row))?;
        }
        let all = signed_rows.get_or_init(|| found);
        let own = all[all.partition_point(|&row| row < self.rows.start)..].iter().copied();
        let own = own.take_while(|&row| row < self.rows.end);
        Ok(self.has(own, &literal.regex)?.then_some(&literal.regex))
    }

    fn has(&self, rows: impl Iterator<Item = u32>, regex: &Regex) -> Result<bool> {
        for row in rows {
            // In a history shard, a NUL and more follow the path.
            let path = self.table.path(row)?.split_str("\0").next().unwrap_or_default();
            if path.strip_prefix(self.folder).is_some_and(|path| regex.is_match(path)) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
