//! A scripted repository through all six steps, the auditor, and the rules alone.

use serde_json::{Value, json};

use crate::model_server::{Model, PROTOCOLS, SETTINGS, Say, Seen, answer, fair_judge, tags};
use crate::scripted_repo::{History, history};
use crate::support::{Desk, Outcome, PROBE, assert_says, words};

const MINE: &str = "mine s.probe --model m";

fn between<'a>(text: &'a str, before: &str, after: &str) -> &'a str {
    text.split_once(before)
        .and_then(|(_, rest)| rest.split_once(after))
        .unwrap_or_else(|| panic!("no {before} in {text}"))
        .0
}

/// The planted answers. The lines are those of each fix's parent, which the rename has moved down by three.
pub fn miner(seen: &Seen) -> Say {
    let says = |words: &str| seen.request.contains(words);
    let bug = |tag: &str, file: &str, line: u32| {
        let hunks = [json!({"file": file, "parent_lines": [line, line]})];
        json!({"summary": format!("Wrong [[{tag}]]"), "files": [file], "hunks": hunks, "bug_kind_hint": "logic"})
    };
    match seen.system.split(' ').take(3).collect::<Vec<_>>()[..] {
        ["Decide", "whether", "a"] => answer(
            json!({"rationale": "Read.", "is_bug_fix": !says("Move the box"), "confidence": "high", "bug_kind_hint": ""}),
        ),
        ["A", "commit", "has"] => answer(json!({"bugs": match () {
            () if says("Fix clamp") => vec![bug("clamp", "pkg/crate.py", 6), bug("initials", "b/pkg/names.py", 2)],
            () if says("Fix halve") => vec![bug("halve", "pkg/later.py", 2)],
            () if says("Guard the") => vec![bug("average", "pkg/crate.py", 11)],
            () if says("Fix ports") => vec![bug("port", "pkg/crate.py", 19)],
            () if says("average again") => vec![bug("average", "pkg/crate.py", 15)],
            () => Vec::new(),
        }})),
        ["A", "commit", "fixed"] => presence(seen, |_| {}),
        ["Write", "the", "report"] => {
            let tag = tags(&seen.request)[0];
            let description = if seen.later.is_empty() && tag == "clamp" {
                "The fix drops a 1.".into()
            } else {
                format!("It is wrong. [[{tag}]]")
            };
            answer(
                json!({"primary_candidate_index": 0, "title": tag, "description": description, "severity": "Low", "suggested_fix": "Mend it."}),
            )
        }
        _ => fair_judge(seen),
    }
}

pub fn citation(check: &str, kind: &str, locator: &str, quote: &str) -> Value {
    json!({"check": check, "kind": kind, "locator": locator, "quote": quote})
}

/// It reads the fix and the snapshot's line with its tools, and cites what they return.
fn investigate(seen: &Seen, file: &str, line: &str) -> Result<Value, Say> {
    let (snapshot, fix) = (
        between(&seen.request, "snapshot is ", if seen.request.contains(", and the fix") { "," } else { "." }),
        &seen.request.split(" fix is ").nth(1).unwrap()[..40],
    );
    let number: u32 = line.parse().unwrap();
    let [diff, code, ..] = &seen.later[..] else {
        return Err(match seen.later.len() {
            0 => Say::Call("show_commit", json!({"commit": fix, "path": null})),
            _ => Say::Call(
                "show_file",
                json!({"revision": "snapshot", "path": file, "first_line": number, "last_line": number}),
            ),
        });
    };
    let added = diff.lines().rfind(|line| line.get(12..13) == Some("+")).unwrap();
    let (place, code) =
        (format!("{file}:{line}"), code.lines().find(|text| text.trim_start().starts_with(line)).unwrap());
    Ok(json!({
        "citations": [
            citation("fix_diff", "fix_diff", file, added),
            citation("fix_shape", "fix_diff", file, "+++ b/pkg/"),
            citation("snapshot_file", "snapshot_line", &place, code),
            citation("temporal_ancestry", "ancestry", snapshot, "ANCESTOR"),
            citation("symbol_sites", "symbol_site", &place, code),
        ],
        "introducing_commit": snapshot, "ancestry_answer": "ANCESTOR", "snapshot_misbehavior": "A wrong result.",
        "reasoning": "Read.", "decisive_check": "snapshot_file", "decisive_evidence": "The line is there.",
        "drop_ground": null, "confidence": "high",
    }))
}

pub fn presence(seen: &Seen, tamper: impl Fn(&mut Value)) -> Say {
    let (file, line) = between(&seen.request, " at=\"", "-").split_once(':').unwrap();
    let mut verdict = match investigate(seen, file, line) {
        Ok(verdict) => verdict,
        Err(call) => return call,
    };
    let subject = between(&seen.request, "<commit id", "</commit>").lines().nth(1).unwrap();
    verdict["citations"].as_array_mut().unwrap().push(citation("upstream_text", "upstream_text", "message", subject));
    (verdict["resolution"], verdict["runner_up_resolution"]) = ("keep_A".into(), Value::Null);
    if tags(&seen.request)[0] == "port" {
        (verdict["resolution"], verdict["drop_ground"]) = ("drop_C".into(), "deliberate_rejection".into());
    }
    tamper(&mut verdict);
    answer(verdict)
}

fn prepared(model: &Model, protocol: &str) -> History {
    let history = history().added();
    model.serve(&history.desk, protocol);
    history
}

#[track_caller]
fn assert_planted_bugs(History { desk, commits }: &History) {
    let bugs = desk.stored("bugs");
    assert_eq!(bugs.column("title"), ["clamp", "initials", "average"]);
    let at = |file: &str, line: u32, fix: &str, index: u32| json!({"file": file, "line_start": line, "line_end": line, "fix_commit": commits[fix], "fix_index": index});
    bugs.has(json!({"title": "clamp"}), at("pkg/box.py", 3, "Fix clamp and initials", 1));
    bugs.has(json!({"title": "initials"}), at("pkg/names.py", 2, "Fix clamp and initials", 1));
    bugs.has(json!({"title": "average"}), at("pkg/box.py", 8, "Guard the average", 3));
    let snippet = "def average(values):\n    total = sum(values)\n    return total / len(values)";
    bugs.has(
        json!({"title": "average"}),
        json!({"code_snippet": snippet, "fix_time": "2025-01-07T12:00:00Z", "severity": "low"}),
    );
    bugs.has(json!({"title": "clamp"}), json!({"description": "It is wrong. [[clamp]]"}));

    let funnel = desk.stored("funnel");
    let drops = funnel.0.iter().filter(|row| row["outcome"] != "kept");
    let drops: Vec<[&str; 3]> =
        drops.map(|row| ["step", "subject", "ground"].map(|cell| row[cell].as_str().unwrap())).collect();
    let planted = [
        ["rules", "Fix the pins", "bot"],
        ["rules", "Add a logo", "no-source"],
        ["rules", "Revert \"Fix the pins\"", "revert"],
        ["classifier", "Move the box, and add halve", "not-a-fix"],
        ["extraction", "Fix up a signature", "no-bug"],
        ["anchoring", "Fix halve", "new-file"],
        ["presence", "Fix ports with spaces", "deliberate_rejection"],
        ["deduplication", "Fix the average again", "duplicate"],
    ];
    assert_eq!(drops, planted);
    assert!(funnel.0.iter().all(|row| row["outcome"] == "kept" || row["reason"].is_string()));
    let size = json!({"commits": 10, "files": 3, "lines": 20, "fix_commits": 6, "bugs": 3});
    desk.table("repos", &[]).has(json!({"repo": "o/pkg"}), size);
}

#[test]
fn all_six_steps_recover_the_planted_bugs_through_every_provider() {
    for protocol in PROTOCOLS {
        let model = Model::new(miner);
        let history = prepared(&model, protocol);
        let said = history.desk.ok(&words(MINE));
        assert_says(&said, &["10 commits, 6 bug-fixing commits, 6 candidates, 5 anchored, 4 present, 3 bugs."]);
        assert_planted_bugs(&history);
        let is_high = |seen: &Seen| seen.body.to_string().to_lowercase().replace("\\\"", "").contains(":\"high\"");
        assert!(
            model.take().iter().all(|seen| is_high(seen) == seen.system.starts_with("A commit fixed")),
            "{protocol}"
        );
        history
            .desk
            .stored("sources")
            .has(json!({}), json!({"method": "model", "links": "none", "source_root": "pkg"}));

        let digest = history.desk.digest("s.probe");
        history.desk.ok(&words(&format!("{MINE} --redo")));
        assert_eq!((model.take().len(), history.desk.digest("s.probe")), (0, digest));
        assert_eq!(history.git(&["status", "--porcelain"], 1), "");
    }
}

#[test]
fn batch_files_and_small_budgets_reach_the_same_reference_set() {
    let model = Model::new(miner);
    let (batched, thrifty) = (prepared(&model, "openai-responses"), prepared(&model, "openai-responses"));
    assert_says(
        &batched.desk.ok(&words(&format!("{MINE} --dry-run"))),
        &["It would make 7 requests, and their answers would lead to"],
    );
    model.run_in_batches(&batched.desk, MINE);
    assert_planted_bugs(&batched);

    let mut calls = 1;
    while thrifty.desk.run(&words(&format!("{MINE} --budget 0.04"))).code != 0 {
        assert!((1..=20).contains(&model.take().len()) && thrifty.desk.stored("bugs").0.is_empty());
        calls += 1;
    }
    assert!(calls > 1);
    assert_eq!(thrifty.desk.digest("s.probe"), batched.desk.digest("s.probe"));
    batched.desk.ok(&words("export s.probe -o out"));
    batched.desk.ok(&words("import out -o again.probe"));
    assert_eq!(batched.desk.digest("again.probe"), batched.desk.digest("s.probe"));
}

#[test]
fn a_verdict_that_breaks_a_rule_or_cites_falsely_is_sent_back() {
    let commits = history().commits;
    let drop = |ground: &str| vec![("/resolution", json!("drop_C")), ("/drop_ground", json!(ground))];
    let later = |commit: &str, answer: &str| {
        vec![("/introducing_commit", json!(commits[commit])), ("/ancestry_answer", json!(answer))]
    };
    let absent = |name: &str| vec![("/citations/4", citation("symbol_sites", "symbol_absent", name, "absent"))];
    for (changes, complaint) in [
        (vec![("/citations/2/quote", json!("if value < limit:"))], "the line reads \"if value > limit + 1:\""),
        (vec![("/citations/2/locator", json!("pkg/crate.py:6"))], "no such file or line"),
        (vec![("/citations/0/quote", json!("+ return None"))], "the fix has no"),
        (vec![("/citations/3/quote", json!("NOT-ANCESTOR"))], "the answer is ANCESTOR"),
        (vec![("/citations/5/quote", json!("A regression."))], "none of those texts says"),
        (vec![("/citations/1/check", json!("fix_diff"))], "fix_shape has no citation"),
        (vec![("/decisive_check", json!("upstream_text"))], "cannot be upstream_text"),
        (vec![("/resolution", json!("drop_C"))], "has to name its drop_ground"),
        (drop("precondition_postdates"), "ANCESTOR rules it out"),
        (later("Move the box, and add halve", "ANCESTOR"), "is not an ancestor of the snapshot"),
        (later("Fix clamp and initials", "NOT-ANCESTOR"), "does not come before the fix"),
        (absent("clamp"), "the snapshot has it, at pkg/box.py:1"),
        (absent("invented_name"), "no such name either"),
        (vec![("/citations/2", citation("snapshot_file", "ancestry", "snapshot", "ANCESTOR"))], "a kind that fits it"),
        (
            vec![("/citations/3", citation("temporal_ancestry", "introducing_commit", "snapshot", "made up"))],
            "commit has no",
        ),
        (vec![("/citations/2/locator", json!("pkg/box.py:1-9999"))], "may span 200 lines"),
        (vec![("/citations/2/quote", json!("e"))], "long enough to check"),
    ] {
        let model = Model::new(move |seen| {
            match seen.system.starts_with("A commit fixed") && tags(&seen.request)[0] == "clamp" {
                true => presence(seen, |verdict| {
                    changes.iter().for_each(|(at, value)| *verdict.pointer_mut(at).unwrap() = value.clone())
                }),
                // The other candidates are of no interest here.
                false if seen.system.starts_with("Decide whether a") && !seen.request.contains("Fix clamp") => {
                    answer(json!({"rationale": "No.", "is_bug_fix": false, "confidence": "low", "bug_kind_hint": ""}))
                }
                false => miner(seen),
            }
        });
        let History { desk, .. } = prepared(&model, "openai-chat");
        desk.fails(1, &words(MINE));
        assert_says(&model.take().iter().flat_map(|seen| seen.later.get(2).cloned()).collect::<String>(), &[complaint]);
        desk.stored("funnel")
            .has(json!({"step": "presence", "summary": "Wrong [[clamp]]"}), json!({"outcome": "failed"}));
        assert_eq!(desk.stored("bugs").column("title"), ["initials"]);
    }
}

#[test]
fn a_name_that_the_fix_adds_is_no_ground_and_a_step_that_mostly_fails_replaces_nothing() {
    let model = Model::new(|seen| match seen.system.starts_with("A commit fixed") {
        true => presence(seen, |verdict| {
            verdict["citations"][4] = citation("symbol_sites", "symbol_absent", "strip", "absent");
            (verdict["introducing_commit"], verdict["ancestry_answer"]) = (Value::Null, Value::Null);
            (verdict["resolution"], verdict["drop_ground"]) = ("drop_C".into(), "precondition_postdates".into());
        }),
        false => miner(seen),
    });
    let History { desk, .. } = prepared(&model, "openai-chat");
    desk.ok(&words("mine s.probe --rules-only"));
    let digest = desk.digest("s.probe");
    assert_says(&desk.fails(1, &words(MINE)), &["No answer on", "--accept-failures"]);
    let of_ports = model.take().into_iter().filter(|seen| tags(&seen.request).first() == Some(&"port"));
    assert_says(&of_ports.flat_map(|seen| seen.later).collect::<String>(), &["that the fix does not itself add"]);
    assert_eq!(desk.digest("s.probe"), digest);
}

#[test]
fn a_renamed_repository_keeps_its_bugs_ids_and_exclusions() {
    let History { desk, .. } = history().added();
    desk.ok(&words("mine s.probe --rules-only"));
    desk.ok(&["exclude", "s.probe", desk.stored("bugs").column("bug_id")[0], "--reason", "Reread."]);
    desk.ok(&words("rename s.probe --repo o/pkg o/new"));
    let bugs = desk.stored("bugs");
    desk.ok(&words("mine s.probe --rules-only --redo"));
    assert_eq!(desk.stored("bugs"), bugs);
    desk.ok(&words("add-repo s.probe repo --name o/pkg --snapshot 2025-01-01 --until HEAD"));
    desk.ok(&words("mine s.probe --rules-only"));
    assert_eq!(desk.stored("bugs").0.len(), 2 * bugs.0.len());

    desk.tool("git", &words("init -q other"));
    desk.tool("git", &words("-C other -c user.name=A -c user.email=a@example.com commit -q --allow-empty -m Other"));
    assert_says(
        &desk.fails(1, &words("attach s.probe other --repo o/new --snapshot HEAD")),
        &["names no single commit"],
    );
}

#[test]
fn an_agent_that_never_stops_calling_tools_is_cut_off_and_its_transcript_kept() {
    let model =
        Model::new(|seen| match seen.system.starts_with("A commit fixed") && tags(&seen.request)[0] == "port" {
            true => Say::Call(
                if seen.later.is_empty() { "shell" } else { "grep" },
                json!({"revision": "snapshot", "pattern": "(", "path": null}),
            ),
            false => miner(seen),
        });
    let History { desk, .. } = prepared(&model, "anthropic");
    assert_says(&desk.fails(1, &words(MINE)), &["no answer within 32 steps"]);
    let funnel = desk.stored("funnel");
    let last = funnel.row(json!({"outcome": "failed"}))["request_id"].as_str().unwrap();
    let transcript = desk.ok(&["requests", "s.probe", last]);
    assert_says(&transcript, &["There is no tool \"shell\"", "No tool calls are left"]);
    assert_eq!(transcript.matches("--- tool call ---").count(), 33);
}

#[test]
fn the_auditor_flags_without_seeing_a_message_and_a_person_excludes() {
    let model = Model::new(|seen| {
        if !seen.system.starts_with("A benchmark claims") {
            return miner(seen);
        }
        let (file, line) = between(&seen.request, "Location: ", " to ").split_once(", lines ").unwrap();
        investigate(seen, file, line).map_or_else(std::convert::identity, |mut verdict| {
            for check in ["location", "description"] {
                let mut cited = verdict["citations"][2].clone();
                cited["check"] = check.into();
                verdict["citations"].as_array_mut().unwrap().push(cited);
            }
            verdict["ground"] = if tags(&seen.request)[0] == "initials" { "wrong_description" } else { "none" }.into();
            (verdict["defect_site"], verdict["runner_up_ground"]) = (Value::Null, Value::Null);
            answer(verdict)
        })
    });
    let History { desk, commits } = prepared(&model, "openai-chat");
    desk.ok(&words(MINE));
    model.take();
    assert_says(&desk.ok(&words("flag s.probe --model m")), &["Checked 3 bugs, and flagged 1"]);
    assert!(model.take().iter().all(|seen| commits.keys().all(|subject| !seen.body.to_string().contains(subject))));
    let flagged =
        desk.stored("flags").row(json!({"verdict": "flagged", "ground": "wrong_description"}))["bug_id"].clone();

    desk.write(
        "found.json",
        r#"[{"file": "/srcs/pkg/box.py", "line_start": 3, "line_end": 4, "description": "Off. [[clamp]]"}]"#,
    );
    desk.ok(&words("add-run s.probe found.json --repo o/pkg --config A"));
    let filled = json!({"file": "pkg/box.py", "code_snippet": "    if value > limit + 1:\n        return limit"});
    desk.stored("findings").has(json!({}), filled);
    desk.ok(&words("add-run s.probe found.json --repo o/pkg --config A --tree fixed"));
    desk.stored("findings").has(json!({"run_id": "a-fixed-r1"}), json!({"code_snippet": null}));
    desk.ok(&words("match s.probe --model m"));
    for (command, recall) in [("", 1.0 / 3.0), ("exclude", 0.5), ("restore", 1.0 / 3.0)] {
        if !command.is_empty() {
            desk.ok(&[command, "s.probe", flagged.as_str().unwrap(), "--reason", "Reread."]);
        }
        desk.table("leaderboard", &[]).has(json!({"config": "A"}), json!({"recall": recall}));
    }
    assert_eq!(desk.stored("exclusions").column("reason"), ["Reread.", "Reread."]);
}

#[test]
fn linked_issues_reach_the_classifier_and_are_asked_for_once() {
    const TOKEN: &str = "ghp_planted0123456789";
    let server = std::sync::Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap());
    let (model, listener) = (Model::new(miner), server.clone());
    let github = std::thread::spawn(move || {
        let answer = |mut request: tiny_http::Request| {
            let body: Value = serde_json::from_reader(request.as_reader()).unwrap();
            request.respond(tiny_http::Response::from_string(github_reply(&body).to_string())).unwrap();
        };
        listener.incoming_requests().map(answer).count()
    });
    let history = prepared(&model, "openai-chat");
    let desk = &history.desk;
    let section = format!("[github]\nendpoint = 'http://{}/graphql'\nkey_env = 'MY_TOKEN'\n", server.server_addr());
    desk.write(SETTINGS, desk.text(SETTINGS) + &section);
    assert_says(&desk.fails(1, &words(MINE)), &["MY_TOKEN", "--no-links"]);
    for line in [MINE.to_owned(), format!("{MINE} --redo")] {
        let outcome = Outcome::of(desk.command(PROBE, &words(&line)).env("MY_TOKEN", TOKEN));
        assert_eq!(outcome.code, 0, "{}", outcome.err);
    }
    server.unblock();
    assert_eq!(github.join().unwrap(), 1);
    assert_says(&model.take()[0].request, &["Pull request #7: Mend it\nLabels: bug"]);
    desk.stored("sources").has(json!({}), json!({"links": "github"}));
    assert_eq!(Outcome::of(&mut desk.command("grep", &["-rl", TOKEN, "."])).out, "");
}

fn github_reply(request: &Value) -> Value {
    let page = |nodes: Value| json!({"nodes": nodes, "pageInfo": {"hasNextPage": false, "endCursor": null}});
    let pull_request = json!({
        "id": "p", "number": 7, "title": "Mend it", "body": "", "merged": true,
        "labels": page(json!([{"name": "bug"}])), "closingIssuesReferences": page(json!([])),
    });
    let commit = json!({"id": "c", "message": "", "associatedPullRequests": page(json!([pull_request]))});
    let aliases = (0..request["query"].as_str().unwrap().matches("object(oid").count())
        .map(|at| (format!("c{at}"), commit.clone()));
    json!({"data": {"repository": Value::from_iter(aliases)}})
}

#[test]
fn rules_alone_give_a_reference_set_that_says_it_is_heuristic_until_a_model_replaces_it() {
    let model = Model::new(miner);
    let history = prepared(&model, "openai-chat");
    let desk = &history.desk;
    desk.write("none.json", "[]");
    desk.ok(&words("add-run s.probe none.json --repo o/pkg --config A"));
    assert_says(&desk.fails(1, &words("match s.probe --model m")), &["no reference set yet for o/pkg"]);

    assert_says(&desk.ok(&words("mine s.probe --rules-only")), &["5 bug-fixing commits", "(heuristic)"]);
    let bugs = desk.stored("bugs");
    bugs.has(
        json!({"title": "Fix ports with spaces"}),
        json!({"file": "pkg/box.py", "line_start": 14, "szz": "before"}),
    );
    assert!(!bugs.column("title").contains(&"Fix halve") && model.take().is_empty());
    desk.ok(&words("match s.probe --model m"));
    assert_says(&desk.run(&words("table s.probe leaderboard")).err.to_lowercase(), &["heuristic"]);

    desk.ok(&["exclude", "s.probe", bugs.column("bug_id")[0], "--reason", "Two in one."]);
    assert_says(&desk.fails(1, &words(MINE)), &["a person has ruled on", "--redo"]);
    assert_says(&desk.run(&words(&format!("{MINE} --redo"))).err, &["1 run on it must be matched again"]);
    assert_planted_bugs(&history);
    assert!(desk.table("leaderboard", &[]).0.is_empty());
    assert_says(&desk.ok(&words("mine s.probe --rules-only")), &["mined already, by scripted (medium)"]);
}

#[test]
fn a_repository_that_cannot_be_used_says_why_and_changes_nothing() {
    let history = history().added();
    let (desk, url) = (&history.desk, format!("file://{}", history.desk.path("repo").display()));
    desk.tool("git", &["clone", "-q", "--depth", "3", &url, "shallow"]);
    let digest = desk.digest("s.probe");
    for (flags, cause) in [
        ("shallow --snapshot 2025-01-01 --until 2025-06-30", "shallow clone"),
        ("repo --snapshot 2025-03-01 --until 2025-06-30", "the window is empty"),
        ("repo --snapshot 2024-03-01 --until 2025-06-30", "no commit on or before 2024-03-01"),
        ("repo --snapshot v9 --until HEAD", "\"v9\" names no single commit"),
        ("repo --snapshot 2025-01-01 --until HEAD --source-root src", "likeliest source root is \"pkg\""),
        ("home --snapshot 2025-01-01 --until HEAD", "cannot be opened as a git repository"),
    ] {
        assert_says(&desk.fails(1, &words(&format!("add-repo s.probe {flags}"))), &[cause]);
    }
    let surveyed =
        desk.ok(&["add-repo", "s.probe", &url, "--snapshot", "2025-01-02", "--until", "2025-01-05", "--dry-run"]);
    assert_says(&surveyed, &["repo: 3 commits after the snapshot", "4 files of Python"]);
    assert_eq!(desk.digest("s.probe"), digest);

    std::fs::rename(desk.path("repo"), desk.path("moved")).unwrap();
    assert_says(
        &desk.fails(1, &words("mine s.probe --rules-only")),
        &["no clone of o/pkg is attached", "probe attach"],
    );
    desk.ok(&words("attach s.probe moved --repo o/pkg"));
    desk.ok(&words("mine s.probe --rules-only"));
}

#[test]
fn a_missing_object_costs_only_its_own_commit() {
    let history = history().added();
    let blob = history.git(&["rev-parse", &format!("{}:pkg/later.py", history.commits["Fix halve"])], 1);
    std::fs::remove_file(history.desk.path(&format!("repo/.git/objects/{}/{}", &blob[..2], &blob[2..]))).unwrap();
    history.desk.ok(&words("mine s.probe --rules-only"));
    history
        .desk
        .stored("funnel")
        .has(json!({"subject": "Fix halve"}), json!({"step": "rules", "ground": "unreadable"}));
    assert!(history.desk.stored("bugs").column("title").contains(&"Fix the average again"));
}

#[test]
fn attaching_a_clone_fills_in_the_snippets_of_an_imported_study() {
    let History { desk, commits } = history();
    desk.write(
        "in/bugs.csv",
        "bug_id,repo,file,line_start,line_end,description\nb,o/pkg,pkg/names.py,2,2,x\nc,o/pkg,gone.py,1,1,y\n",
    );
    let desk: Desk = desk.imported();
    assert_says(&desk.fails(2, &words("attach s.probe repo --repo o/pkg")), &["--snapshot"]);
    let attached = desk.run(&["attach", "s.probe", "repo", "--repo", "o/pkg", "--snapshot", &commits["Start"][..8]]);
    assert_says(&(attached.out + &attached.err), &["filled in 1 snippet", "such as \"gone.py\""]);
    desk.stored("bugs").has(json!({"bug_id": "b"}), json!({"code_snippet": "    parts = name.split(\" \")"}));
    let home = desk.path("repo").display().to_string();
    assert!(!desk.bytes("s.probe").windows(home.len()).any(|bytes| bytes == home.as_bytes()), "the study names a path");
}

#[test]
fn attaching_warns_of_scores_without_snippets_unless_a_copy_only_lost_them() {
    let History { desk, commits } = history();
    desk.write("in/bugs.csv", "bug_id,repo,file,line_start,line_end,description\nb,o/pkg,pkg/names.py,2,2,x\n");
    desk.write("in/findings.csv", "finding_id,run_id,repo,description\nf,r,o/pkg,y\n");
    desk.write("in/matches.csv", "finding_id,bug_id\nf,b\n");
    let desk: Desk = desk.imported();
    let attach = |study: &str| desk.run(&["attach", study, "repo", "--repo", "o/pkg", "--snapshot", &commits["Start"]]);
    assert_says(&attach("s.probe").err, &["made without these snippets"]);
    desk.ok(&words("copy s.probe -o bare.probe --without-code"));
    let again = attach("bare.probe");
    assert!(again.out.contains("filled in 1 snippet") && again.err.is_empty(), "{}", again.err);
}
