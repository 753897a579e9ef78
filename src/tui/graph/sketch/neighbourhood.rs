//! Choosing the part of a large graph to draw.

/// A graph with more boxes than this is not drawn whole.
pub(super) const MAX_WHOLE: usize = 50;
const SIZE: usize = 24;
/// One value with a thousand users must not crowd out everything else.
const MAX_FAN: usize = 6;

/// Whether a value is an input of the block with so many users that wires to it would be clutter.
/// Its users name it, and a jump reaches it.
pub(super) fn is_common_input(has_operands: bool, mut users: impl Iterator) -> bool {
    !has_operands && users.nth(MAX_FAN).is_some()
}

/// What is near a centre, nearest first. The centre stays while the cursor is well inside, so that
/// the picture does not change with every key.
pub(super) fn around<Key, Keys>(
    cursor: Key,
    old_centre: Option<Key>,
    parents: impl Fn(Key) -> Keys,
    children: impl Fn(Key) -> Vec<Key>,
) -> Vec<Key>
where
    Key: Copy + Eq,
    Keys: IntoIterator<Item = Key>,
{
    let neighbours = |key, is_centre: bool| {
        let mut parents: Vec<_> = parents(key).into_iter().take(MAX_FAN + 1).collect();
        // What shares only a much-used value with the centre is not near it.
        if parents.len() > MAX_FAN && !is_centre {
            parents.clear();
        }
        children(key).into_iter().take(MAX_FAN).chain(parents)
    };
    let search = |centre| {
        let mut found = vec![centre];
        let mut next = 0;
        while let Some(&key) = found.get(next) {
            for neighbour in neighbours(key, key == centre) {
                if found.len() < SIZE && !found.contains(&neighbour) {
                    found.push(neighbour);
                }
            }
            next += 1;
        }
        found
    };
    let is_inside = |found: &Vec<Key>| {
        found.contains(&cursor) && neighbours(cursor, true).all(|key| found.contains(&key))
    };
    let old = old_centre.map(search).filter(is_inside);
    old.unwrap_or_else(|| search(cursor))
}
