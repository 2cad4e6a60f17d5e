//! Verifying a study, copying it for review, and reading its report.

use crate::support::{Desk, assert_says};

#[test]
fn verify_lists_what_weakens_the_results() {
    let desk = Desk::small();
    desk.write(
        "in/matches.csv",
        desk.text("in/matches.csv")
            .lines()
            .map(|line| {
                format!(
                    "{line},{}\n",
                    if line.starts_with("finding_id") {
                        "prompt_hash"
                    } else if line.contains("judge-2") {
                        "p2"
                    } else {
                        "p1"
                    }
                )
            })
            .collect::<String>(),
    );
    let desk = desk.imported();
    desk.ok(&["copy", "s.probe", "-o", "blind.probe", "--anonymous"]);
    assert_says(&desk.ok(&["verify", "blind.probe"]), &["prompt-2: b1"]);
    let report = desk.ok(&["verify", "s.probe"]).split_whitespace().collect::<Vec<_>>().join(" ");
    assert_says(
        &report,
        &[
            "The data is simulated",
            "a2: passes failed in org/alpha (1 of 5 passes)",
            "A: the judge failed on 1 pair",
            "c1: audited, but not scored, on org/beta",
            "af: audited 1 of 2 repositories",
            "Different judges across runs judge-1: a1, a2 and c1 judge-2: b1",
            "Different prompts across runs p1: a1, a2 and c1 p2: b1",
            "f04 and 005: grader-1 says match, where the model said no_match (One fix mends both.)",
            "004 is excluded",
            // Without the two edits, a1 finds 001 and 004 of five bugs, and a2 finds 001.
            "A 30.00 37.50 62.50 62.50",
        ],
    );
}

#[test]
fn the_digest_ignores_order_except_where_order_decides() {
    let desk = Desk::small().imported();
    let digest = desk.digest("s.probe");
    let reverse = |file: &str| {
        let text = desk.text(file);
        let (header, rows) = text.split_once('\n').unwrap();
        desk.write(file, format!("{header}\n{}\n", rows.lines().rev().collect::<Vec<_>>().join("\n")));
        desk.ok(&["import", "in", "-o", "s.probe", "--force"]);
        desk.digest("s.probe")
    };
    for file in ["in/findings.csv", "in/runs.csv", "in/repos.csv", "in/verdicts.csv"] {
        assert_eq!(reverse(file), digest, "{file}");
    }
    assert_ne!(reverse("in/matches.csv"), digest, "f06's two verdicts have changed places");
}

#[test]
fn verify_catches_one_edited_match() {
    let desk = Desk::small().imported();
    let digest = desk.digest("s.probe");
    desk.ok(&["table", "s.probe", "leaderboard", "-o", "board.csv"]);

    desk.ok(&["export", "s.probe", "-o", "out"]);
    desk.replace("out/matches.csv", "f08,001,no_match", "f08,001,match");
    desk.ok(&["import", "out", "-o", "edited.probe"]);
    assert_says(
        &desk.ok(&["verify", "edited.probe"]),
        &[&format!("edited after they were exported from the study {digest}")],
    );
    assert_says(&desk.fails(1, &["verify", "edited.probe", "--digest", &digest[..12]]), &["not the records"]);
    assert_says(
        &desk.fails(1, &["verify", "edited.probe", "--table", "board.csv"]),
        &["exported from other records", "column recall"],
    );

    for sql in [
        "UPDATE matches SET verdict = 'match' WHERE finding_id = 'f08'",
        "UPDATE matches_text SET reasoning = 'Trust me' WHERE seq = 1",
    ] {
        desk.write("tampered.probe", desk.bytes("s.probe"));
        desk.sql("tampered.probe", sql);
        assert_says(
            &desk.fails(1, &["verify", "tampered.probe"]),
            &["changed after it was written, in: matches.", "NOT VERIFIED"],
        );
        desk.fails(1, &["copy", "tampered.probe", "-o", "laundered.probe", "--without-code"]);
    }
}

#[test]
fn an_exported_table_is_checked_under_its_own_filter() {
    let desk = Desk::small().imported();
    for (file, value, forged) in [
        ("t.csv", "0.75", "0.85"),
        ("t.json", "0.75", "0.85"),
        ("t.tex", "66.7", "76.7"),
        ("t.md", "66.7", "76.7"),
        ("t.txt", "66.7", "76.7"),
    ] {
        desk.ok(&["table", "s.probe", "leaderboard", "--repo", "org/alpha", "-o", file]);
        assert_says(&desk.ok(&["verify", "s.probe", "--table", file]), &["agrees", "leaderboard --repo org/alpha"]);
        desk.replace(file, value, forged);
        assert_says(&desk.fails(1, &["verify", "s.probe", "--table", file]), &["does not agree", value, forged]);
    }
    desk.write("piped.csv", desk.ok(&["table", "s.probe", "by-repo", "--severity", "high", "--format", "csv"]));
    desk.ok(&["verify", "s.probe", "--table", "piped.csv", "--severity", "high"]);
    desk.fails(1, &["verify", "s.probe", "--table", "piped.csv"]);
}

#[test]
fn an_anonymous_code_free_copy_holds_neither_and_scores_the_same() {
    let desk = Desk::small();
    desk.replace("in/bugs.csv", "src/parse.py,10", "/home/zelphira/src/parse.py,10");
    desk.replace("in/bugs.csv", "T-01", "quorvax_secret()");
    desk.replace(
        "in/findings.csv",
        "The last item is lost.",
        "Zelphira saw for index in range(len(items) - 1): in C:\\Users\\Tarnok\\x and ```hidden_call()```",
    );
    desk.replace(
        "in/matches.csv",
        "Both describe the short loop.",
        "Ask ysolde@uni.invalid or Brannoch about emit(items[index])",
    );
    desk.replace("in/study.json", "\"funding\"", "\"credit\": \"Odalys Vex\", \"funding\"");
    ["runs", "coverage", "findings"]
        .iter()
        .for_each(|table| desk.replace(&format!("in/{table}.csv"), "b1,", "zelphira_b1,"));
    let desk = desk.imported();
    desk.ok(&["table", "s.probe", "leaderboard", "-o", "board.tex"]);

    let flags = ["--anonymous", "--without-code", "--redact", "Brannoch"];
    desk.ok(&[&["copy", "s.probe", "-o", "blind.probe"], &flags[..]].concat());
    desk.ok(&[&["export", "s.probe", "-o", "blind"], &flags[..]].concat());
    let raw = |files: Vec<String>| {
        files.iter().map(|file| String::from_utf8_lossy(&desk.bytes(file)).to_lowercase()).collect::<String>()
    };
    let original = raw(vec!["s.probe".into()]);
    let copies =
        raw(desk.names_in("blind").iter().map(|name| format!("blind/{name}")).chain(["blind.probe".into()]).collect());
    for planted in [
        "zelphira",
        "tarnok",
        "ysolde",
        "brannoch",
        "odalys",
        "grader-1",
        "range(len(items)",
        "emit(items",
        "hidden_call",
        "quorvax",
    ] {
        assert!(original.contains(planted) && !copies.contains(planted), "{planted}");
    }
    assert_eq!(desk.table_of("blind.probe", "leaderboard", &[]), desk.table("leaderboard", &[]));
    desk.ok(&["verify", "blind.probe", "--table", "board.tex"]);
    desk.fails(1, &["verify", "blind.probe", "--digest", &desk.digest("s.probe")]);
}

#[test]
fn names_that_differed_still_differ_in_an_anonymous_copy() {
    for (b, c) in
        [("tool@v1.high", "tool@v1.low"), ("/home/ada/run", "/home/bob/run"), ("/home/ada/x Ada", "/home/ada/x ADA")]
    {
        let desk = Desk::small();
        desk.replace("in/runs.csv", ",B,", &format!(",{b},"));
        desk.replace("in/runs.csv", ",C,", &format!(",{c},"));
        let desk = desk.imported();
        desk.ok(&["copy", "s.probe", "-o", "blind.probe", "--anonymous"]);
        assert_eq!(desk.table_of("blind.probe", "leaderboard", &[]).0.len(), 3, "{b} and {c}");
    }
}

#[test]
fn a_plain_copy_is_the_same_study() {
    let desk = Desk::small().imported();
    desk.ok(&["copy", "s.probe", "-o", "copy.probe"]);
    assert_eq!(desk.digest("copy.probe"), desk.digest("s.probe"));
    assert_says(&desk.fails(1, &["copy", "s.probe", "-o", "s.probe", "--force", "--without-code"]), &["being copied"]);
}

#[test]
fn the_report_is_one_page_that_loads_nothing() {
    let desk = Desk::small();
    desk.replace("in/runs.csv", ",B,", ",<script>alert(2)</script>,");
    let desk = desk.imported();
    for folder in ["one", "two"] {
        desk.ok(&["report", "s.probe", "-o", folder, "--permutations", "100"]);
    }
    let page = desk.text("one/index.html");
    assert_says(
        &page,
        &["&lt;script&gt;alert(2)", "&lt;b&gt;more", "<svg", "<table>", "a fit needs 4", &desk.digest("s.probe")],
    );
    let page_alone = page.replace("http://www.w3.org/2000/svg", "").replace("url(data:", "");
    assert!(["<script", "<link", "src=", "url(", "://"].iter().all(|outside| !page_alone.contains(outside)));
    assert!(page == desk.text("two/index.html"));
    for link in
        page.split("href=\"").skip(1).map(|rest| rest.split('"').next().unwrap()).filter(|link| !link.starts_with('#'))
    {
        assert!(desk.bytes(&format!("one/{link}")) == desk.bytes(&format!("two/{link}")), "{link}");
    }
}
