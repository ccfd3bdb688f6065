//! The order of commits, and the revisions that reach each.

use std::collections::BinaryHeap;

use fixedbitset::FixedBitSet;
use foldhash::HashMap;
use nearmiss_index::table::RevisionSet;

use super::commits::Commits;
use crate::git::ObjectId;

/// A commit that some revision reaches.
struct Reached {
    /// How many of its children have yet to be listed.
    children: u32,
    revisions: FixedBitSet,
}

/// The commits that `tips` reach, as `git log --date-order` lists them, each with the positions of those
/// tips. Fails with the id of a commit that is reached and unknown.
pub(super) fn newest_first(
    commits: &Commits,
    tips: &[ObjectId],
) -> Result<Vec<(ObjectId, RevisionSet)>, ObjectId> {
    let unreached = || Reached { children: 0, revisions: FixedBitSet::with_capacity(tips.len()) };
    let mut reached = HashMap::<ObjectId, Reached>::default();
    for (position, &tip) in tips.iter().enumerate() {
        reached.entry(tip).or_insert_with(unreached).revisions.insert(position);
    }
    let mut unvisited: Vec<ObjectId> = reached.keys().copied().collect();
    while let Some(id) = unvisited.pop() {
        for &parent in &commits.get(&id).ok_or(id)?.parents {
            unvisited.extend((!reached.contains_key(&parent)).then_some(parent));
            reached.entry(parent).or_insert_with(unreached).children += 1;
        }
    }

    let dated = |id: ObjectId| (commits[&id].committed.seconds, id);
    let childless = reached.iter().filter(|(_, commit)| commit.children == 0);
    let mut ready: BinaryHeap<_> = childless.map(|(&id, _)| dated(id)).collect();
    // Most commits are in the same revisions, and can share one set.
    let (mut ordered, mut sets) = (Vec::new(), HashMap::<FixedBitSet, RevisionSet>::default());
    while let Some((_, id)) = ready.pop() {
        let Reached { revisions, .. } = reached.remove(&id).expect("a commit is ready once");
        for parent_id in &commits[&id].parents {
            let parent = reached.get_mut(parent_id).expect("a parent waits for its children");
            parent.revisions.union_with(&revisions);
            parent.children -= 1;
            ready.extend((parent.children == 0).then(|| dated(*parent_id)));
        }
        ordered.push((id, sets.entry(revisions).or_insert_with_key(|set| set.ones().collect()).clone()));
    }
    // Only a corrupt repository has a cycle, whose commits never become ready.
    reached.into_keys().next().map_or(Ok(ordered), Err)
}
