//! The layers that the architecture page describes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

type Imports = BTreeMap<String, BTreeSet<String>>;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn files(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|it| files(&it.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.is_file().then(|| path.to_owned())),
    }
}

/// The first name of each path that follows `prefix`, outside a file's tests.
fn names_after<'a>(text: &'a str, prefix: &str) -> impl Iterator<Item = &'a str> {
    let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let is_name = |it: char| it.is_alphanumeric() || it == '_';
    let lists = code.split(prefix).skip(1);
    let lists = lists.map(|rest| match rest.strip_prefix('{') {
        Some(list) => list.split(';').next().unwrap(),
        None => rest.split([',', ';']).next().unwrap(),
    });
    let paths = lists.flat_map(|list| list.split(','));
    paths.filter_map(move |path| path.trim_start().split(|it| !is_name(it)).next())
}

/// What each module of a folder takes from the others. `prefix` is the folder's own path.
fn imports(folder: &str, prefix: &str) -> Imports {
    let folder = root().join(folder);
    let mut imports = Imports::new();
    for file in files(&folder) {
        let path = file.strip_prefix(&folder).unwrap().with_extension("");
        let module = path.iter().next().unwrap().to_str().unwrap();
        if ["main", "lib"].contains(&module) || path.ends_with("tests") {
            continue;
        }
        let text = fs::read_to_string(&file).unwrap();
        let siblings = names_after(&text, "super::").filter(|_| path.iter().count() == 1);
        let used = names_after(&text, prefix).chain(siblings);
        let used = used.filter(|it| *it != module && folder.join(format!("{it}.rs")).is_file());
        let entry = imports.entry(module.to_owned()).or_default();
        entry.extend(used.map(str::to_owned));
    }
    imports
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    for (folder, prefix) in [
        ("backend/codegen/src", "crate::"),
        ("src", "crate::"),
        ("src/questions", "crate::questions::"),
        ("src/tui", "crate::tui::"),
        ("src/workspace", "crate::workspace::"),
    ] {
        let mut left = imports(folder, prefix);
        assert!(left.values().any(|used| !used.is_empty()), "{folder}");
        while let Some(lowest) = lowest(&left) {
            left.remove(&lowest);
        }
        assert!(
            left.is_empty(),
            "in or above a circle in {folder}: {left:#?}"
        );
    }
}

fn lowest(left: &Imports) -> Option<String> {
    let stands_alone = |used: &BTreeSet<String>| used.iter().all(|it| !left.contains_key(it));
    Some(left.iter().find(|(_, used)| stands_alone(used))?.0.clone())
}

#[test]
fn no_module_imports_from_a_floor_above_its_own() {
    let page = fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let table = page.split_once("| Floor |").unwrap().1.lines().skip(2);
    let floors = Vec::from_iter(table.take_while(|row| row.starts_with('|')));
    let depth = |module: &str| {
        let lists = |row: &&str| {
            row.split('|')
                .nth(2)
                .unwrap()
                .contains(&format!("`{module}`"))
        };
        let depth = floors.iter().position(lists);
        depth.unwrap_or_else(|| panic!("the page puts {module} on no floor"))
    };
    for (module, used) in imports("src", "crate::") {
        let own = depth(&module);
        for other in used {
            assert!(own <= depth(&other), "{module} imports {other}");
        }
    }
}
