use probe_repo::History;

use crate::script::{Script, assert_fails, functions};

/// The commits are the root, the snapshot, a rename and a fix. Every message holds the word "secret".
fn scripted(messages: bool) -> (History, [String; 4], Script) {
    let mut script = Script::new();
    let root = script.write("src/a.py", functions("alpha")).write("logo.png", b"\0alpha").commit("A secret root");
    let snapshot = script
        .write("src/a.py", functions("alpha beta"))
        .write("crlf.txt", "one\r\ntwo\r\n")
        .commit("A secret feature");
    let rename = script.rename("src/a.py", "src/b.py").commit("A secret rename");
    let fix = script.replace("src/b.py", "scale_beta", "grow_beta").commit("A secret fix");
    (History::new(&script.open(), &snapshot, messages).unwrap(), [root, snapshot, rename, fix], script)
}

#[test]
fn revisions_are_the_snapshot_and_ids() {
    let (history, [root, snapshot, rename, fix], _script) = scripted(true);
    for (rev, id) in [("snapshot", &snapshot), ("HEAD^", &root), (&fix[..8], &fix), (&format!("{fix}^"), &rename)] {
        assert_eq!(&history.resolve(rev).unwrap(), id);
    }
    for rev in [":/secret", "snapshot^{/secret}", "main", ""] {
        assert_fails(history.resolve(rev), "is not a revision");
    }
    assert_fails(history.resolve(&format!("{root}^")), "names no single commit");
    assert!(history.is_ancestor(&root, "snapshot").unwrap() && history.is_ancestor(&snapshot, "snapshot").unwrap());
    assert!(!history.is_ancestor(&fix, "snapshot").unwrap());
}

#[test]
fn files_are_shown_listed_and_searched() {
    let (history, [.., fix], _script) = scripted(true);
    assert_eq!(history.show_file("snapshot", "./crlf.txt", Some(2), Some(9)).unwrap(), "2\ttwo\n");
    assert_fails(history.show_file("snapshot", "crlf.txt", Some(3), None), "has 2 lines");
    assert_fails(history.show_file(&fix, "src/a.py", None, None), "src/a.py does not exist");
    assert_fails(history.show_file("snapshot", "logo.png", None, None), "binary");
    assert_eq!(history.line("snapshot", "crlf.txt", 2).unwrap().as_deref(), Some("two"));
    for (path, line) in [("crlf.txt", 0), ("crlf.txt", 3), ("absent", 1), ("src", 1), ("logo.png", 1)] {
        assert_eq!(history.line("snapshot", path, line).unwrap(), None);
    }
    assert_eq!(history.list("snapshot", ".").unwrap(), "crlf.txt\nlogo.png\nsrc/\n");
    assert_eq!(
        history.grep("snapshot", r"def \w+ta|two$", None).unwrap(),
        "src/a.py:6:def beta(argument):\ncrlf.txt:2:two\n"
    );
    assert_eq!(history.grep("snapshot", "two", Some("src/")).unwrap(), "No line matches.\n");
    assert_fails(history.grep("snapshot", "two", Some("lib")), "no path at snapshot starts with");
    assert_fails(history.grep("snapshot", "f(", None), "unclosed group");
}

#[test]
fn a_search_admits_what_it_could_not_read() {
    let (history, _, script) = scripted(true);
    script.lose("main:crlf.txt");
    for answer in [history.grep("snapshot", "two", None), history.pickaxe("two", None, "snapshot", None)] {
        assert!(answer.unwrap().ends_with("missing from this clone (1 in all): crlf.txt]\n"));
    }
}

#[test]
fn the_pickaxe_and_the_log_see_through_renames() {
    let (history, [_, snapshot, rename, fix], _script) = scripted(true);
    let removal = format!("{} 2025-01-04 A secret fix\n    src/b.py: 1 -> 0 occurrences\n", &fix[..12]);
    let addition = format!("{} 2025-01-02 A secret feature\n    src/a.py: 0 -> 1 occurrences\n", &snapshot[..12]);
    assert_eq!(history.pickaxe("scale_beta", None, &fix, None).unwrap(), format!("{removal}{addition}"));
    assert_eq!(history.pickaxe("scale_beta", Some("snapshot"), &fix, Some("src")).unwrap(), removal);
    assert!(history.pickaxe("alpha", None, &fix, Some("src/b.py")).unwrap().contains("renamed from src/a.py"));
    assert!(history.pickaxe("alpha", None, &fix, Some("lib")).unwrap().contains("changes that path"));
    assert_eq!(
        history.log(&fix, "src/b.py").unwrap(),
        format!(
            "{} 2025-01-04 A secret fix\n{} 2025-01-03 A secret rename [renamed from src/a.py]\n",
            &fix[..12],
            &rename[..12]
        )
    );
}

#[test]
fn messages_can_be_withheld() {
    for messages in [true, false] {
        let (history, [.., fix], _script) = scripted(messages);
        let answers =
            [history.show_commit(&fix, None), history.log(&fix, "src"), history.pickaxe("grow", None, &fix, None)];
        for answer in answers.map(Result::unwrap) {
            assert!(answer.contains(&fix[..12]));
            assert_eq!(answer.contains("secret"), messages, "{answer}");
        }
    }
}

#[test]
fn long_answers_are_cut_and_say_so() {
    let mut script = Script::new();
    for file in 0..400 {
        script.write(&format!("{file:060}.py"), "é".repeat(2000));
    }
    let snapshot = script.write("long.py", "a_line = 1\n".repeat(9000)).commit(&"Long ".repeat(9000));
    let history = History::new(&script.open(), &snapshot, true).unwrap();
    for answer in [
        history.show_file("snapshot", "long.py", None, None),
        history.show_commit("snapshot", None),
        history.list("snapshot", ""),
        history.grep("snapshot", "é", None),
    ] {
        let answer = answer.unwrap();
        assert!(answer.len() < History::MAX_BYTES + 1000);
        assert!(answer.lines().last().unwrap().starts_with("[cut"));
    }
}
