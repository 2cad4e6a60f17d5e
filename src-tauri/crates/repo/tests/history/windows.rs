use probe_repo::{Repository, Window, presets};

use crate::script::{DAY, NEW_YEAR, Script, assert_fails};

fn ids(window: &Window) -> Vec<&str> {
    window.commits.iter().map(|commit| commit.id.as_str()).collect()
}

#[test]
fn days_are_whole_days_in_utc() {
    let mut script = Script::new();
    script.commit("Early");
    script.time = NEW_YEAR + DAY / 2 - 1;
    let snapshot = script.commit("In the last second");
    script.time = NEW_YEAR + DAY / 2;
    let first = script.commit("At midnight");
    script.time = NEW_YEAR + 61 * DAY;
    let end = script.commit("On the third of March");
    script.commit("Too late");

    let window = script.open().window(Some("main"), "2025-01-01", "2025-03-03").unwrap();
    assert_eq!((&window.snapshot.id, &window.end.id), (&snapshot, &end));
    assert_eq!(ids(&window), [&first, &end]);
    assert_eq!(window.commits[0].parent.as_ref(), Some(&snapshot));
    assert_eq!(window.end.date(), "2025-03-03");
    assert!((window.months() - 1.988).abs() < 0.001);
}

#[test]
fn the_snapshot_may_lie_on_a_merged_branch_but_the_end_may_not() {
    let mut script = Script::new();
    let base = script.commit("Base");
    let snapshot = script.commit("On the branch");
    let tip = script.commit("Mend the parser\n\nAt length.");
    let direct = script.checkout(&base).commit("On main");
    let merge = script.merge(&tip, "Merge the branch");
    let unmerged = script.commit("On another branch");
    script.checkout(&merge).merge(&unmerged, "Merge too late");

    let window = script.open().window(None, "2025-01-02", "2025-01-06").unwrap();
    assert_eq!(window.snapshot.id, snapshot);
    assert_eq!(ids(&window), [&direct, &merge]);
    assert!(window.commits[1].is_merge);
    assert_eq!(window.commits[1].message, "Merge the branch\n\nMerged commits:\n- Mend the parser");
}

#[test]
fn of_commits_with_one_time_the_last_is_the_snapshot() {
    let mut script = Script::new();
    let rebased = ["One", "Two", "Three"].map(|message| {
        script.time = NEW_YEAR;
        script.commit(message)
    });
    script.commit("Later");
    assert_eq!(script.open().window(None, "2025-01-01", "main").unwrap().snapshot.id, rebased[2]);
}

#[test]
fn a_long_branch_lists_only_its_first_subjects() {
    let mut script = Script::new();
    let base = script.commit("Base");
    let tip = (0..33).map(|step| script.commit(&format!("Step {step}"))).fold(String::new(), |_, id| id);
    script.checkout(&base).merge(&tip, "Merge");
    let window = script.open().window(None, &base, "main").unwrap();
    assert!(window.commits[0].message.ends_with("- Step 29\n(and 3 more)"));
}

#[test]
fn an_unusable_window_says_why() {
    let mut script = Script::new();
    assert_fails(script.open().window(None, "2025-01-01", "2025-02-01"), "HEAD points to no commit");
    let first = script.commit("First");
    let aside = script.commit("Aside");
    let last = script.checkout(&first).commit("Last");
    let repository = script.open();

    assert_fails(repository.window(None, "2025-06-01", "2025-07-01"), "the window is empty");
    assert_fails(repository.window(None, "2025-01-03", "2025-01-01"), "the window is reversed");
    assert_fails(repository.window(None, &last, &first), "the window is reversed");
    assert_fails(repository.window(None, &aside, &last), "is not an ancestor");
    assert_fails(repository.window(None, "2020-01-01", &last), "no commit on or before 2020-01-01");
    assert_fails(repository.window(None, "2025-02-30", &last), "not a day of the calendar");
    assert_fails(repository.window(None, "yesterday", &last), "\"yesterday\" names no single commit");
    assert_fails(repository.window(Some("trunk"), &first, "2025-07-01"), "no branch named \"trunk\"");
}

#[test]
fn a_shallow_or_damaged_repository_is_named_as_such() {
    let mut script = Script::new();
    let [root, snapshot, end] = ["Root", "Snapshot", "End"].map(|message| script.commit(message));
    script.lose(&root);
    assert_fails(script.open().window(None, &snapshot, &end), &format!("lacks a commit (object {root})"));
    std::fs::write(script.path().join("shallow"), format!("{snapshot}\n")).unwrap();
    assert_fails(script.open().window(None, &snapshot, &end), "git fetch --unshallow");
}

#[test]
fn only_a_repository_opens() {
    let folder = tempfile::tempdir().unwrap();
    assert_fails(Repository::open(&folder.path().join("absent")), "there is no such folder");
    assert_fails(Repository::open(folder.path()), "neither the top folder of a checkout nor a bare repository");
    git2::Repository::init(folder.path()).unwrap().remote("origin", "git@github.com:owner/name.git").unwrap();
    assert_eq!(Repository::open(folder.path()).unwrap().github_name().unwrap().as_deref(), Some("owner/name"));
}

#[test]
fn the_presets_add_up_to_the_papers_files() {
    let presets = presets();
    assert_eq!(presets.len(), 20);
    assert_eq!(presets.iter().map(|preset| preset.measured.files).sum::<u64>(), 4468);
    for preset in presets {
        assert_eq!(probe_repo::github::name_in(&preset.url()), Some(preset.repo.clone()));
        assert_eq!(preset.scope().unwrap().source_root, preset.source_root);
        assert_eq!((preset.snapshot.len(), preset.window_end.len()), (40, 40));
    }
}
