//! Dominance, by Lengauer and Tarjan's algorithm with path compression.
//!
//! The simpler iterative algorithm takes quadratic time on a long run of early exits.

use std::ops::Range;

/// The dominator tree of a graph whose entry is node 0.
pub(super) struct Dominators {
    /// The preorder numbers of each node's subtree; `None` for a node that cannot be reached.
    subtrees: Vec<Option<Range<usize>>>,
}

impl Dominators {
    pub(super) fn new(successors: &[Vec<usize>]) -> Dominators {
        let search = Search::run(successors);
        let ranges = subtree_ranges(&immediate_dominators(&search));
        let subtrees = search
            .numbers
            .iter()
            .map(|number| number.map(|number| ranges[number].clone()));
        Dominators {
            subtrees: subtrees.collect(),
        }
    }

    pub(super) fn is_reachable(&self, node: usize) -> bool {
        self.subtrees[node].is_some()
    }

    /// Whether every path from the entry to `node` passes through `dominator`.
    pub(super) fn dominates(&self, dominator: usize, node: usize) -> bool {
        match (&self.subtrees[dominator], &self.subtrees[node]) {
            (_, None) => true,
            (None, _) => false,
            (Some(outer), Some(inner)) => outer.contains(&inner.start),
        }
    }
}

/// A depth-first search. From here on a node goes by its number, the order of its discovery.
struct Search {
    numbers: Vec<Option<usize>>,
    parents: Vec<usize>,
    predecessors: Vec<Vec<usize>>,
}

impl Search {
    fn run(successors: &[Vec<usize>]) -> Search {
        let mut search = Search {
            numbers: vec![None; successors.len()],
            parents: Vec::new(),
            predecessors: Vec::new(),
        };
        let mut edges = vec![(0, 0)];
        while let Some((from, node)) = edges.pop() {
            if let Some(number) = search.numbers[node] {
                search.predecessors[number].push(from);
                continue;
            }
            let number = search.parents.len();
            search.numbers[node] = Some(number);
            search.parents.push(from);
            // The parent is left out: it is where the search for a semidominator starts.
            search.predecessors.push(Vec::new());
            edges.extend(successors[node].iter().map(|&next| (number, next)));
        }
        search
    }
}

fn immediate_dominators(search: &Search) -> Vec<usize> {
    let count = search.parents.len();
    let mut forest = Forest::new(count);
    let mut dominators = vec![0; count];
    let mut semidominated = vec![Vec::new(); count];
    for node in (1..count).rev() {
        let parent = search.parents[node];
        let mut semi = parent;
        for &predecessor in &search.predecessors[node] {
            let lowest = forest.lowest_on_path(predecessor);
            semi = semi.min(forest.semi[lowest]);
        }
        forest.semi[node] = semi;
        forest.ancestors[node] = Some(parent);
        semidominated[semi].push(node);
        for waiting in semidominated[parent].drain(..) {
            let lowest = forest.lowest_on_path(waiting);
            dominators[waiting] = if forest.semi[lowest] < parent {
                lowest
            } else {
                parent
            };
        }
    }
    // A node that was given another in place of its semidominator shares that one's dominator.
    for node in 1..count {
        if dominators[node] != forest.semi[node] {
            dominators[node] = dominators[dominators[node]];
        }
    }
    dominators
}

/// The part of the search tree that has been processed.
struct Forest {
    ancestors: Vec<Option<usize>>,
    semi: Vec<usize>,
    /// The node with the least semidominator from here up to, but without, the ancestor.
    lowest: Vec<usize>,
    path: Vec<(usize, usize)>,
}

impl Forest {
    fn new(count: usize) -> Forest {
        Forest {
            ancestors: vec![None; count],
            semi: (0..count).collect(),
            lowest: (0..count).collect(),
            path: Vec::new(),
        }
    }

    /// The node with the least semidominator between `start` and its tree's root.
    fn lowest_on_path(&mut self, start: usize) -> usize {
        let mut node = start;
        while let Some(ancestor) = self.ancestors[node]
            && self.ancestors[ancestor].is_some()
        {
            self.path.push((node, ancestor));
            node = ancestor;
        }
        while let Some((node, ancestor)) = self.path.pop() {
            if self.semi[self.lowest[ancestor]] < self.semi[self.lowest[node]] {
                self.lowest[node] = self.lowest[ancestor];
            }
            self.ancestors[node] = self.ancestors[ancestor];
        }
        self.lowest[start]
    }
}

/// Numbers a tree in preorder, given that each parent comes before its children.
fn subtree_ranges(parents: &[usize]) -> Vec<Range<usize>> {
    let mut sizes = vec![1; parents.len()];
    for node in (1..parents.len()).rev() {
        sizes[parents[node]] += sizes[node];
    }
    let mut ranges = vec![0..sizes[0]; parents.len()];
    let mut next_free = vec![1; parents.len()];
    for node in 1..parents.len() {
        let start = next_free[parents[node]];
        next_free[parents[node]] += sizes[node];
        next_free[node] = start + 1;
        ranges[node] = start..start + sizes[node];
    }
    ranges
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::Dominators;

    fn reaches_without(successors: &[Vec<usize>], goal: usize, avoided: usize) -> bool {
        let mut seen = vec![false; successors.len()];
        let mut pending = vec![0];
        while let Some(node) = pending.pop() {
            if node != avoided && !std::mem::replace(&mut seen[node], true) {
                pending.extend(&successors[node]);
            }
        }
        seen[goal]
    }

    proptest! {
        #[test]
        fn agrees_with_the_definition(successors in vec(vec(0..14_usize, 1..3), 14)) {
            let dominators = Dominators::new(&successors);
            for dominator in 0..successors.len() {
                for node in 0..successors.len() {
                    let expected = !reaches_without(&successors, node, dominator);
                    prop_assert_eq!(dominators.dominates(dominator, node), expected);
                }
            }
        }
    }
}
