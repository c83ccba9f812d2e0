//! Names for inputs in output that is passed on to other people.

use std::path::{Component, Path};

/// As much of each path's end as tells different paths apart, so that no home folder goes into a pull request.
pub fn shortest_ends(paths: &[&str]) -> Vec<String> {
    let names = |path: &&str| -> Vec<String> {
        let named =
            Path::new(path).components().filter(|part| matches!(part, Component::Normal(_) | Component::ParentDir));
        named.map(|part| part.as_os_str().to_string_lossy().into_owned()).collect()
    };
    let all: Vec<Vec<String>> = paths.iter().map(names).collect();
    let end = |(path, ours): (&&str, &Vec<String>)| {
        let shared =
            |theirs: &Vec<String>| ours.iter().rev().zip(theirs.iter().rev()).take_while(|(a, b)| a == b).count();
        let needed = 1 + all.iter().filter(|theirs| *theirs != ours).map(shared).max().unwrap_or(0);
        if ours.is_empty() { (*path).to_owned() } else { ours[ours.len().saturating_sub(needed)..].join("/") }
    };
    paths.iter().zip(&all).map(end).collect()
}

#[cfg(test)]
mod tests {
    use super::shortest_ends;

    #[test]
    fn only_the_end_that_differs_is_kept() {
        for (paths, ends) in [
            (["/home/me/base.json", "/home/me/head.json"], ["base.json", "head.json"]),
            (["/home/me/old/dumps/", "./new/dumps"], ["old/dumps", "new/dumps"]),
            (["/home/me/run", "/home/me/run/"], ["run", "run"]),
            (["run", "/home/me/work/run"], ["run", "work/run"]),
            ([".", "standard input"], [".", "standard input"]),
        ] {
            assert_eq!(shortest_ends(&paths), ends);
        }
    }
}
