use probe_model::Job;
use probe_plan::{Error, Plan};
use probe_repo::Scope;

use crate::script::{FILE, Script, absent, plan, scope};

/// A file without functions, whose score is thus its lines / 20. With its line numbers it has `characters`.
fn sized(path: &str, lines: usize, characters: usize) -> (String, String) {
    (path.to_owned(), "#".repeat(characters - 6 * lines) + &"\n".repeat(lines))
}

fn of_lines(lines: impl IntoIterator<Item = usize>) -> Plan {
    let files = lines.into_iter().enumerate().map(|(at, lines)| sized(&format!("f{at:02}.py"), lines, 6 * lines));
    plan(".", &files.collect::<Vec<_>>())
}

fn alone(plan: &Plan) -> Vec<&str> {
    plan.passes.iter().filter(|pass| pass.is_individual).map(|pass| pass.name.as_str()).collect()
}

fn layout(plan: &Plan) -> Vec<String> {
    plan.passes.iter().map(|pass| format!("{}: {}", pass.name, pass.files.join(" "))).collect()
}

#[test]
fn a_file_stands_alone_from_15_percent_of_the_top_score() {
    assert_eq!(alone(&of_lines([14, 15, 100].into_iter().chain([1; 17]))), ["f02.py", "f01.py"]);
}

#[test]
fn at_most_15_percent_stand_alone_and_at_least_one_with_ties_by_path() {
    // 15% of these are 0.45, 1.5, 2.4, 2.55 and 4.5.
    assert_eq!([3, 10, 16, 17, 30].map(|files| alone(&of_lines(vec![9; files])).len()), [1, 2, 2, 3, 4]);
    assert_eq!(alone(&of_lines([9; 10])), ["f00.py", "f01.py"]);
}

#[test]
fn a_batch_holds_60000_tokens_and_no_more() {
    let with = |last| plan(".", &[sized("top.py", 99, 600), sized("a.py", 1, 105_000), sized("b.py", 2, last)]);
    let batch = &with(105_000).passes[1];
    assert_eq!((batch.name.as_str(), batch.is_individual, batch.lines, batch.tokens), (". (part 1)", false, 3, 60_000));
    assert_eq!(alone(&with(105_001)), ["top.py", "a.py", "b.py"]);
}

#[test]
fn batches_split_by_folder_and_then_into_halves_by_lines() {
    let small = ["s/x.py", "s/y.py", "s/one/a.py", "s/m/a.py", "s/m/n/b.py", "s/d/e/p.py", "s/d/e/q.py", "else/z.py"];
    let mut files = small.map(|path| sized(path, 1, 10)).to_vec();
    files.push(sized("s/top.py", 999, 6000));
    let large = [("a", 5), ("b", 1), ("c", 4), ("d", 2), ("e", 3)];
    files.extend(large.map(|(name, lines)| sized(&format!("s/d/e/f/{name}.py"), lines, 60_000)));
    let plan = plan("s", &files);
    let expected = [
        "s/top.py: s/top.py",
        "s (part 1): s/x.py s/y.py",
        "s/d/e (part 1): s/d/e/p.py s/d/e/q.py",
        "s/d/e/f (part 1): s/d/e/f/b.py s/d/e/f/d.py",
        "s/d/e/f (part 2): s/d/e/f/a.py s/d/e/f/c.py s/d/e/f/e.py",
        "s/m (part 1): s/m/a.py s/m/n/b.py",
        "s/one/a.py: s/one/a.py",
    ];
    assert_eq!(layout(&plan), expected);
    assert_eq!(alone(&plan), ["s/top.py", "s/one/a.py"]);
}

#[test]
fn an_excluded_file_is_a_caller_but_has_no_pass() {
    let script = Script::new();
    let snapshot = script.files(&[("a.py", "def f(): 0"), ("old/b.py", "def g(): f()"), ("test_a.py", "def t(): f()")]);
    let plan = probe_plan::plan(&snapshot, &Scope::new(".", &["old".to_owned()]).unwrap(), &Job::default()).unwrap();
    assert_eq!(layout(&plan), ["a.py: a.py"]);
    assert_eq!(plan.passes[0].callers.iter().map(|caller| &caller.path).collect::<Vec<_>>(), ["old/b.py"]);
}

#[test]
fn other_languages_are_planned_by_size_only_where_no_parsed_one_is() {
    let files =
        [("j/A.java", "\n"), ("j/B.java", "\n\n"), ("j/c.c", "\n"), ("j/ATest.java", ""), ("j/x.md", ""), ("y.py", "")];
    let java = plan("j", &files);
    assert_eq!(layout(&java), ["j/B.java: j/B.java", "j (part 1): j/A.java j/c.c"]);
    let expected = [
        "There is no call graph for C, so 1 file is planned by size alone.",
        "There is no call graph for Java, so 2 files are planned by size alone.",
    ];
    assert_eq!(java.notes, expected);
    assert_eq!(layout(&plan(".", &files)), ["y.py: y.py"]);
    let script = Script::new();
    let size = script.files(&files).measure(&scope("j")).unwrap();
    assert_eq!((size.files, size.lines, size.language.as_str()), (3, 4, "Java"));
}

#[test]
fn files_that_cannot_be_read_or_parsed_are_planned_with_a_note() {
    let script = Script::new();
    let contents = [script.blob("def (:\n"), script.blob("\0"), absent(), script.blob("#".repeat(5 << 20))];
    let entries: Vec<_> =
        ["a.py", "b.py", "c.py", "d.py"].into_iter().zip(contents).map(|(name, id)| (FILE, name, id)).collect();
    let plan = probe_plan::plan(&script.snapshot(script.tree(&entries)), &scope("."), &Job::default()).unwrap();
    assert_eq!(plan.passes.iter().flat_map(|pass| &pass.files).count(), 4);
    let expected = ["a.py was parsed only in part", "b.py is binary", "c.py cannot be read", "d.py is too large"];
    assert_eq!(plan.notes.len(), expected.len());
    assert!(plan.notes.iter().zip(expected).all(|(note, start)| note.starts_with(start)), "{:?}", plan.notes);
}

#[test]
fn an_empty_scope_and_a_cancelled_job_are_errors() {
    let (script, job) = (Script::new(), Job::default());
    let snapshot = script.files(&[("src/a.py", "")]);
    assert!(
        matches!(probe_plan::plan(&snapshot, &scope("lib"), &job), Err(Error::NothingToAudit(root)) if root == "lib")
    );
    job.cancel();
    assert!(matches!(probe_plan::plan(&snapshot, &scope("src"), &job), Err(Error::Cancelled)));
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let file =
        |at: usize| (format!("d{}/m{at}.py", at % 4), format!("def f{at}(): f{}(); f{}()\n", at / 3, at * 7 % 60));
    let files: Vec<_> = (0..60).map(file).collect();
    let on =
        |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| plan(".", &files));
    assert_eq!(on(1), on(5));
}
