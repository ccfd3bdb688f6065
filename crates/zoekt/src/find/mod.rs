//! Finds the files for which a query holds. `narrow` names candidates from the index, `examine`
//! confirms one on its `excerpt`, and `score` says how good a match is.
//!
//! A repository's files are taken in an order that depends on them alone, and kept up to the one that
//! reaches its limit. What else is in the index, or in the same round, changes nothing.

mod examine;
mod excerpt;
mod narrow;
mod score;

use rayon::prelude::*;

use self::examine::Examiner;
pub use self::examine::{Detail, Hit, Span};
use self::excerpt::Excerpt;
use self::narrow::Narrowing;
use crate::query::{Node, Pattern};
use crate::repository::Repository;
use crate::session::Session;

/// Rounds are short, so that other searches get the cores in between.
const ROUND_FILES: usize = 512;
/// A repository's share of a round starts here, and doubles until its limit is reached.
const FIRST_SHARE: usize = 4;

pub struct Finder<'a> {
    pub session: &'a Session<'a>,
    pub patterns: &'a [Pattern],
    pub repositories: &'a [Repository<'a>],
}

/// A repository is searched until it has given both.
#[derive(Clone, Copy, Default)]
pub struct Enough {
    pub matches: u64,
    pub files: usize,
}

/// The search of one repository.
pub struct Walk<'a> {
    pub repository: &'a Repository<'a>,
    pub hits: Vec<Hit>,
    /// Its matches, and one for each file that shows none.
    pub weight: u64,
    /// Whether it was left before its end.
    pub is_cut: bool,
    tree: Node,
    enough: Enough,
    candidates: std::vec::IntoIter<u32>,
}

impl<'a> Finder<'a> {
    /// The repositories that their names and flags do not rule out, not yet searched.
    pub fn eligible(&self, tree: &Node) -> Vec<Walk<'a>> {
        let tree = tree.with_leaves(&mut |leaf| {
            let Node::Somewhere(inner) = leaf else { return None };
            let mut ids: Vec<u64> = self.holding(inner).map(|repository| repository.stored.id).collect();
            ids.sort_unstable();
            Some(Node::Among(ids))
        });
        let walks = self.repositories.iter().map(|repository| Walk {
            repository,
            hits: Vec::new(),
            weight: 0,
            is_cut: false,
            tree: tree.with_leaves(&mut |leaf| self.settle(leaf, repository)),
            enough: Enough::default(),
            candidates: Default::default(),
        });
        walks.filter(|walk| walk.tree != Node::Constant(false)).collect()
    }

    /// The repositories in which the tree holds for a file, or whatever the file.
    pub fn holding(&self, tree: &Node) -> impl Iterator<Item = &'a Repository<'a>> + use<'a> {
        let (mut found, mut open): (Vec<_>, Vec<_>) =
            self.eligible(tree).into_iter().partition(|walk| walk.tree == Node::Constant(true));
        self.search(tree, &mut open, Detail::None, |_| Enough { matches: 1, files: 1 }, u64::MAX);
        found.extend(open.into_iter().filter(|walk| !walk.hits.is_empty()));
        found.into_iter().map(|walk| walk.repository)
    }

    /// A repository is left alone once those before it weigh more than `total`.
    pub fn search(
        &self,
        tree: &Node,
        walks: &mut [Walk<'a>],
        detail: Detail,
        enough: impl Fn(&Repository) -> Enough,
        total: u64,
    ) {
        let narrowing = Narrowing::new(self, tree, walks);
        let candidates: Vec<_> = walks.par_iter().map(|walk| narrowing.candidates(walk.repository)).collect();
        for (walk, candidates) in walks.iter_mut().zip(candidates) {
            (walk.candidates, walk.enough) = (candidates.into_iter(), enough(walk.repository));
        }
        let mut shares = vec![FIRST_SHARE; walks.len()];
        while !self.session.must_stop() {
            let (mut round, mut before) = (Vec::new(), 0);
            for (place, (walk, share)) in walks.iter_mut().zip(&mut shares).enumerate() {
                if before > total || round.len() >= ROUND_FILES {
                    break;
                }
                before += walk.weight;
                round.extend(walk.candidates.by_ref().take(*share).map(|row| (place, row)));
                *share = ROUND_FILES.min(*share * 2);
            }
            if round.is_empty() {
                return;
            }
            let examine = |excerpt: &mut Excerpt, &(place, row): &(usize, u32)| {
                let Walk { repository, tree, .. } = &walks[place];
                let examiner = Examiner { finder: self, narrowing: &narrowing, repository, row, detail };
                self.session.tolerate(examiner.examine(tree, excerpt)).flatten().map(|hit| (place, hit))
            };
            let hits: Vec<_> =
                round.par_iter().map_init(|| Excerpt::new(self.patterns), examine).flatten_iter().collect();
            hits.into_iter().for_each(|(place, hit)| walks[place].accept(hit));
        }
    }

    /// What a leaf comes to within one repository.
    fn settle(&self, leaf: &Node, repository: &Repository) -> Option<Node> {
        Some(match leaf {
            Node::Name(place) => Node::Constant(self.patterns[*place].regex.is_match(repository.name)),
            Node::Flag(flag) => Node::Constant(repository.has(*flag)),
            Node::Among(ids) => Node::Constant(ids.binary_search(&repository.stored.id).is_ok()),
            Node::Branch(part) => match repository.revisions_like(part) {
                places if places.is_empty() => Node::Constant(false),
                places => Node::Revisions(places),
            },
            _ => return None,
        })
    }
}

impl Walk<'_> {
    fn accept(&mut self, hit: Hit) {
        if self.is_cut {
            return;
        }
        self.weight += u64::from(hit.match_count.max(1));
        self.is_cut = hit.is_cut;
        self.hits.push(hit);
        self.is_cut |= self.weight >= self.enough.matches && self.hits.len() >= self.enough.files;
        if self.is_cut {
            self.candidates = Default::default();
        }
    }
}
