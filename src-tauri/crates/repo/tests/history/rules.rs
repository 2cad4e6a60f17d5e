use probe_repo::{Change, Commit, FileChange, Hunk, drop_rule, fix_keyword};

use crate::script::scope;

fn file(path: &str, lines: u32) -> FileChange {
    let hunks = vec![Hunk { old_start: 1, old_lines: 0, new_start: 2, new_lines: lines }];
    FileChange {
        old_path: Some(path.into()),
        new_path: Some(path.into()),
        role: scope().role(path),
        skipped: None,
        hunks,
    }
}

fn rule(author: &str, message: &str, files: &[FileChange]) -> Option<&'static str> {
    let commit = Commit {
        id: String::new(),
        parent: None,
        is_merge: message.starts_with("Merge"),
        time: 0,
        author: author.to_owned(),
        email: "author@example.org".to_owned(),
        message: message.to_owned(),
    };
    drop_rule(&commit, &Change { files: files.to_vec() }).map(|dropped| dropped.rule)
}

#[test]
fn maintenance_and_reverts_are_dropped_but_not_the_work_of_agents() {
    for (author, message, expected) in [
        ("Author", "Fix the parser", None),
        ("Abbot", "Fix the parser", None),
        ("dependabot[bot]", "Bump six", Some("bot")),
        ("semantic-release-bot", "Release 2.0", Some("bot")),
        ("Author", "Merge pull request #3 from owner/dependabot/pip/six", Some("bot")),
        ("copilot-swe-agent[bot]", "Fix the parser", None),
        ("github-actions[bot]", "Merge pull request #4 from owner/parser", None),
        ("Author", "Revert \"Fix the parser\"", Some("revert")),
        ("Author", "revert: fix the parser", Some("revert")),
        ("Author", "Merge pull request #5 from owner/revert-4-parser", Some("revert")),
        ("Author", "Reverting a move loses the cursor", None),
    ] {
        assert_eq!(rule(author, message, &[file("src/a.py", 1)]), expected, "{author}: {message}");
    }
}

#[test]
fn a_commit_needs_a_readable_change_of_source() {
    let binary = FileChange { skipped: Some("binary".to_owned()), ..file("src/b.py", 0) };
    for (files, expected) in [
        (vec![], Some("no-source")),
        (vec![file("tests/test_a.py", 1), file("README.md", 1)], Some("no-source")),
        (vec![file("src/a.py", 0)], Some("no-source")),
        (vec![file("src/_vendor/a.py", 1), file("src/a_pb2.py", 1), file("uv.lock", 1)], Some("generated")),
        (vec![binary.clone()], Some("unreadable")),
        (vec![binary, file("src/a.py", 1)], None),
        (vec![file("src/a.py", 20_001)], Some("huge")),
        (vec![file("src/a.py", 1), file("uv.lock", 90_000)], None),
    ] {
        assert_eq!(rule("Author", "Fix", &files), expected, "{files:?}");
    }
}

#[test]
fn keywords_mark_fixes_of_behaviour() {
    for (message, keyword) in [
        ("fix(parser)!: keep comments", "fix"),
        ("Fix: handle empty input", "fix"),
        ("BUG: Handle empty pages (#12)", "bug"),
        ("ROB: Tolerate a missing trailer", "rob"),
        ("[Editor] Fixed the cursor", "fixed"),
        ("Avoid a crash on empty input", "crash"),
        ("Fix comment parsing", "fix"),
        ("Fix typo and a crash in the lexer", "crash"),
        ("Handle empty input\n\nFixes #12", "fixes"),
        ("Merge pull request #3 from a/b\n\nFix the cursor\n\nMerged commits:\n- Work", "fix"),
        ("Merge pull request #3 from a/fix-cursor\n\nKeep the cursor", "fix"),
        ("Merge branch 'cursor'\n\nMerged commits:\n- Tidy\n- Fix the cursor", "fix"),
    ] {
        assert_eq!(fix_keyword(message).as_deref(), Some(keyword), "{message}");
    }
    for message in [
        "",
        "Fix typo",
        "fix: typos in the manual",
        "Fix some lint errors",
        "Fix CI\n\nFixes #12",
        "fix(docs): mention the option",
        "Fix the build",
        "Doc fixes",
        "docs: fix the example",
        "ENH: Fix the width of columns",
        "feat: add a mode\n\nFixes #12",
        "Add a mode\n\nFixes #12",
        "Allow a prefix and a suffix in fixtures",
        "Speed up debugging",
        "Use fixed-point numbers",
        "Merge pull request #3 from a/b\n\nDraw shadows\n\nMerged commits:\n- Draw shadows\n- Fix the shadows",
    ] {
        assert_eq!(fix_keyword(message), None, "{message}");
    }
}
