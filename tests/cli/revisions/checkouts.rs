//! The user's repository comes in many forms, and is never changed.

use super::*;

/// Every file's checksum and time. Git renews the times of the objects and the shared index that it finds in use.
const STATE: &str = "find . -type f -exec cksum {} + | sort; find . -type f -newer ../then ! -path './.git/objects/*' \
    ! -name 'sharedindex.*'";

#[test]
fn neither_command_changes_the_files_the_index_the_refs_or_the_build() {
    let checkout = Checkout::new();
    checkout.commit("Harmless");
    checkout.set("IN_C", "10").commit("Slow");
    checkout.sh("sh configure; make; git config core.splitIndex true");
    checkout.set("in_lib", "11").sh("git add Lib; echo > new");
    checkout.sh(
        "mkdir -p .git/hooks; printf '#!/bin/sh\ntouch hooked' > .git/hooks/post-index-change; chmod +x .git/hooks/*",
    );
    checkout.set("IN_HEADER", "11").sh("touch ../then");
    let before = checkout.sh(STATE);
    assert_eq!(checkout.growth(&[NBODY]), 20);
    checkout.exits(0, &["bisect", "HEAD~2", "HEAD", NBODY]);
    assert_eq!(checkout.sh(STATE), before);
}

#[cfg(target_os = "linux")]
#[test]
fn the_dumps_that_an_old_version_writes_while_it_is_built_are_kept_from_the_users() {
    let checkout = Checkout::new();
    checkout.scratch.write("cpython/Include/pystats.h", "");
    let dump = format!("/tmp/py_stats/{:040}.txt", std::process::id());
    // Like CPython, sed writes with fopen. The build fails if it cannot.
    checkout.scratch.write("write-dump", format!("sed -n 'w {dump}' configure && touch {}", checkout.path("written")));
    checkout.commit("An old version");
    let mut ab = checkout.pystats(&["ab", NBODY]);
    let status = ab.env("BEFORE_COMPILING", format!("sh {}", checkout.path("write-dump"))).output().unwrap().status;
    let was_left = std::fs::remove_file(dump).is_ok();
    assert_eq!((status.code(), read(checkout.path("written")), was_left), (Some(0), String::new(), false));
}

#[test]
fn builds_and_the_cache_inside_the_checkout_are_no_part_of_its_source() {
    let checkout = Checkout::new();
    checkout.sh("sh configure; make; mkdir debug; touch debug/config.status debug/python; git init --quiet nested");
    for _ in 0..2 {
        let mut ab = checkout.pystats(&["ab", NBODY]);
        let outcome: Outcome = ab.env("PYSTATS_CACHE", "cache").output().unwrap().into();
        assert_has(&outcome.stderr, &["have the same files"]);
    }
}

#[test]
fn a_subfolder_a_worktree_and_clones_of_each_kind_all_work() {
    let checkout = Checkout::new();
    checkout.commit("Harmless");
    checkout.sh("git config uploadpack.allowFilter true; git config --global core.autocrlf true");
    for (percent, repo, make) in [
        (10, "Python", ""),
        (20, "../linked", "git worktree add --detach ../linked"),
        (30, "../shallow", "git clone --depth 2 file://$PWD ../shallow"),
        (40, "../partial", "git clone --bare --filter blob:none file://$PWD ../partial"),
    ] {
        checkout.set("IN_C", "0").commit("Fast");
        checkout.set("IN_C", &percent.to_string()).commit("Slow");
        checkout.sh(make);
        let mut ab = checkout.pystats(&["ab", "HEAD^1", "HEAD", NBODY, "--repo", repo, "--format", "json"]);
        // As in a hook of some other repository.
        ab.env("GIT_DIR", checkout.path("elsewhere")).env("GIT_INDEX_FILE", checkout.path("elsewhere/index"));
        assert_eq!(growth_in(&ab.output().unwrap().into()), percent, "{repo}");
    }
    checkout.refuses(&["ab", "HEAD~2", "--repo", "../shallow"], &["this clone is shallow"]);
    checkout.refuses(&["ab", "--repo", "../partial"], &["name both revisions"]);
}
