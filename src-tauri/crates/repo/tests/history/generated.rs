//! Properties of generated histories, in which a model of the code knows where every line came from.

use std::collections::BTreeMap;

use probe_repo::{Method, Verdict};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use crate::script::Script;

/// Each number picks one of the files, functions, places or styles that there are when the edit is made.
#[derive(Clone, Copy, Debug)]
enum Edit {
    AddStatement(usize, usize),
    RemoveStatement(usize, usize),
    Rewrite(usize, usize),
    AddFunction(usize, usize),
    RemoveFunction(usize),
    Move(usize, usize, usize),
    Rename(usize),
    Reformat(usize, usize),
}

/// An edit with what a merge needs to make it again: the id of what it creates, and of the function that it picked.
struct Action {
    edit: Edit,
    id: usize,
    function: Option<usize>,
}

#[derive(Clone, Debug)]
enum Step {
    Commit(Vec<Edit>),
    /// The commits of a branch, and one that the main line gets meanwhile.
    Merge(Vec<Vec<Edit>>, Vec<Edit>),
}

#[derive(Clone)]
struct File {
    path: String,
    style: usize,
    functions: Vec<Function>,
}

#[derive(Clone)]
struct Function {
    id: usize,
    statements: Vec<usize>,
}

/// What a line is. Openings and statements are unique in their text; the other lines are the same in every function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Opening,
    Statement(usize),
    Return,
    Closing,
}

/// The path and the first and last line of each part of each function.
type Places = BTreeMap<(usize, Part), (String, u32, u32)>;

#[derive(Clone)]
struct Code(Vec<File>);

impl Code {
    fn new() -> Code {
        let function = |id| Function { id, statements: (1..4).map(|offset| id + offset).collect() };
        let file = |at: usize| File {
            path: format!("src/file{at}.js"),
            style: at * 3,
            functions: (0..4).map(|place| function(100 * at + 10 * place)).collect(),
        };
        Code((0..3).map(file).collect())
    }

    /// An edit that a merge makes again does nothing if its function has gone.
    fn apply(&mut self, action: &mut Action) {
        let (id, files) = (action.id, self.0.len());
        let mut all: Vec<usize> = self.0.iter().flat_map(|file| &file.functions).map(|function| function.id).collect();
        all.sort();
        let mut find = |number: usize| {
            let wanted = *action.function.get_or_insert(all[number % all.len()]);
            let place = |file: &File| file.functions.iter().position(|function| function.id == wanted);
            self.0.iter().enumerate().find_map(|(at, file)| Some((at, place(file)?)))
        };
        let insert = |file: &mut File, place: usize, it| file.functions.insert(place % (file.functions.len() + 1), it);
        match action.edit {
            Edit::AddStatement(function, at) | Edit::RemoveStatement(function, at) | Edit::Rewrite(function, at) => {
                let Some((file, place)) = find(function) else { return };
                let statements = &mut self.0[file].functions[place].statements;
                let length = statements.len();
                match action.edit {
                    Edit::AddStatement(..) => statements.insert(at % (length + 1), id),
                    Edit::RemoveStatement(..) if length > 1 => drop(statements.remove(at % length)),
                    _ => statements[at % length] = id,
                }
            }
            Edit::AddFunction(file, place) => {
                insert(&mut self.0[file % files], place, Function { id, statements: vec![id] })
            }
            Edit::RemoveFunction(function) => {
                if let Some((file, place)) = find(function).filter(|_| all.len() > 4) {
                    self.0[file].functions.remove(place);
                }
            }
            Edit::Move(function, to, at) => {
                let Some((file, place)) = find(function) else { return };
                let moved = self.0[file].functions.remove(place);
                insert(&mut self.0[to % files], at, moved);
            }
            Edit::Rename(file) => self.0[file % files].path = format!("src/folder{}/file{id}.js", id % 7),
            Edit::Reformat(file, style) => self.0[file % files].style = style,
        }
    }

    fn render(&self) -> (BTreeMap<String, Vec<u8>>, Places) {
        let (mut files, mut places) = (BTreeMap::new(), Places::new());
        for file in &self.0 {
            let choose = |bit: usize, one, other| if file.style >> bit & 1 == 0 { one } else { other };
            let (indent, quote, ending) = (choose(0, "  ", "\t"), choose(1, "'", "\""), choose(3, "\n", "\r\n"));
            let mut lines: Vec<String> = Vec::new();
            for function in &file.functions {
                let statements = function.statements.iter().map(|&id| Part::Statement(id));
                for part in [Part::Opening].into_iter().chain(statements).chain([Part::Return, Part::Closing]) {
                    let text = match part {
                        Part::Opening => format!("function handler_{}(input) {{", function.id),
                        Part::Statement(id) => format!(
                            "{indent}const value_{id} = compute_{id}({}input_{id},{}{quote}label_{id}{quote}{});",
                            choose(2, "", "\n"),
                            choose(2, " ", "\n"),
                            choose(2, "", ",\n"),
                        ),
                        Part::Return => format!("{indent}return result;"),
                        Part::Closing => "}".to_owned(),
                    };
                    let first = lines.len() as u32 + 1;
                    lines.extend(text.lines().map(str::to_owned));
                    places.insert((function.id, part), (file.path.clone(), first, lines.len() as u32));
                }
                lines.push(String::new());
            }
            files.insert(file.path.clone(), lines.join(ending).into_bytes());
        }
        (files, places)
    }
}

struct Builder {
    script: Script,
    code: Code,
    head: String,
    next_id: usize,
    /// Each commit of the window, with the code of its first parent.
    window: Vec<(String, Code)>,
}

impl Builder {
    fn numbered(&mut self, edits: &[Edit]) -> Vec<Action> {
        self.next_id += edits.len();
        edits.iter().zip(self.next_id - edits.len()..).map(|(&edit, id)| Action { edit, id, function: None }).collect()
    }

    fn commit(&mut self, actions: &mut [Action], other: Option<&str>) -> (String, Code) {
        let before = self.code.clone();
        actions.iter_mut().for_each(|action| self.code.apply(action));
        self.script.checkout(&self.head).files = self.code.render().0;
        self.head = match other {
            Some(other) => self.script.merge(other, "Merge"),
            None => self.script.commit("Work"),
        };
        (self.head.clone(), before)
    }

    /// Returns the first commit of a merged branch, with its code.
    fn step(&mut self, step: &Step) -> Option<(String, Code)> {
        let (branch, main) = match step {
            Step::Commit(edits) => (&[][..], edits),
            Step::Merge(branch, main) => (&branch[..], main),
        };
        let (fork, mut merged, mut first) = ((self.head.clone(), self.code.clone()), Vec::new(), None);
        for edits in branch {
            let mut actions = self.numbered(edits);
            self.commit(&mut actions, None);
            first.get_or_insert((self.head.clone(), self.code.clone()));
            merged.extend(actions);
        }
        let tip = self.head.clone();
        (self.head, self.code) = fork;
        let mut actions = self.numbered(main);
        let commit = self.commit(&mut actions, None);
        self.window.push(commit);
        if first.is_some() {
            let merge = self.commit(&mut merged, Some(&tip));
            self.window.push(merge);
        }
        first
    }
}

/// If `is_off_chain` and the history opens with a merge, the snapshot is the first commit of that merge's branch.
fn build(steps: &[Step], is_off_chain: bool) -> (Builder, String, Places) {
    let (mut script, code) = (Script::new(), Code::new());
    script.files = code.render().0;
    let head = script.commit("Root");
    let mut snapshot = (head.clone(), code.clone());
    let mut builder = Builder { script, code, head, next_id: 1000, window: Vec::new() };
    for (at, step) in steps.iter().chain([&Step::Commit(Vec::new())]).enumerate() {
        snapshot = builder.step(step).filter(|_| at == 0 && is_off_chain).unwrap_or(snapshot);
    }
    (builder, snapshot.0, snapshot.1.render().1)
}

fn histories(edit: impl Strategy<Value = Edit> + Clone) -> impl Strategy<Value = Vec<Step>> {
    let edits = || vec(edit.clone(), 1..4);
    let merge = (vec(edits(), 1..3), edits()).prop_map(|(branch, main)| Step::Merge(branch, main));
    vec(prop_oneof![edits().prop_map(Step::Commit), merge], 1..6)
}

fn edits(kinds: usize) -> impl Strategy<Value = Edit> + Clone {
    (0..kinds, 0..60usize, 0..60usize, 0..60usize).prop_map(|(kind, a, b, c)| match kind {
        0 => Edit::AddStatement(a, b),
        1 => Edit::RemoveStatement(a, b),
        2 => Edit::Rewrite(a, b),
        3 => Edit::AddFunction(a, b),
        4 => Edit::RemoveFunction(a),
        5 => Edit::Rename(a),
        6 => Edit::Reformat(a, b),
        _ => Edit::Move(a, b, c),
    })
}

/// The seed is fixed. `PROPTEST_CASES` asks for more histories.
fn runner() -> TestRunner {
    let cases = std::env::var("PROPTEST_CASES").map_or(40, |cases| cases.parse().unwrap());
    let config = Config { cases, failure_persistence: None, max_shrink_iters: 100, ..Config::default() };
    TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha))
}

#[test]
fn every_surviving_line_anchors_where_it_came_from_and_no_new_line_does() {
    let property = |(steps, is_off_chain): (Vec<Step>, bool)| {
        let (builder, snapshot, original) = build(&steps, is_off_chain);
        let lineage = builder.script.lineage(&snapshot);
        for (commit, before) in &builder.window {
            for ((function, part), (path, first, last)) in before.render().1 {
                let whole = original.get(&(function, Part::Opening)).zip(original.get(&(function, Part::Closing)));
                let whole = whole.map(|(opening, closing)| (&opening.0, opening.1, closing.2));
                let source = original.get(&(function, part));
                for line in first..=last {
                    let anchor = lineage.anchor(commit, &path, line, line).unwrap().ok();
                    let is_right = match (&anchor, source) {
                        (Some(it), _) if it.method == Method::Function => {
                            // A line that all functions share may lose its exact place, but never its function.
                            let is_unique = matches!(part, Part::Opening | Part::Statement(_));
                            whole == Some((&it.path, it.start, it.end)) && !(is_unique && source.is_some())
                        }
                        (Some(it), Some((path, first, last))) => {
                            it.path == *path && *first <= it.start && it.end <= *last
                        }
                        (anchor, source) => anchor.is_none() && source.is_none(),
                    };
                    prop_assert!(is_right, "{path}:{line}, {part:?} of {function}, from {source:?}, gives {anchor:?}");
                }
            }
        }
        Ok(())
    };
    runner().run(&(histories(edits(8)), any::<bool>()), property).unwrap();
}

#[test]
fn szz_dates_a_rewritten_statement_by_whether_the_snapshot_has_it() {
    let property = |(steps, is_off_chain, function, at): (Vec<Step>, bool, usize, usize)| {
        let (mut builder, snapshot, original) = build(&steps, is_off_chain);
        let before = builder.code.render().1;
        builder.step(&Step::Commit(vec![Edit::Rewrite(function, at)]));
        let after = builder.code.render().1;
        let rewritten = before.keys().find(|part| !after.contains_key(part)).unwrap();
        let expected = if original.contains_key(rewritten) { Verdict::Before } else { Verdict::After };
        prop_assert_eq!(builder.script.lineage(&snapshot).szz(&builder.head).unwrap().verdict, expected);
        Ok(())
    };
    // Blame dates moved and rewrapped code anew, so these histories only add, remove and rewrite.
    runner().run(&(histories(edits(5)), Just(false), 0..60usize, 0..60usize), property).unwrap();
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let property = |steps: Vec<Step>| {
        let (builder, snapshot, _) = build(&steps, true);
        let [one, many] = [1, 5].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let repository = builder.script.open();
            let window = repository.window(None, &snapshot, "main").unwrap();
            let lineage =
                pool.install(|| repository.lineage(&window, &crate::script::scope(), &Default::default())).unwrap();
            let mine = |commit: &str| {
                let suspects = lineage.suspects(commit).unwrap().into_iter();
                let anchors: Vec<_> =
                    suspects.map(|it| lineage.anchor(commit, &it.path, it.start, it.end).unwrap()).collect();
                (lineage.szz(commit).unwrap(), anchors)
            };
            window.commits.iter().map(|commit| mine(&commit.id)).collect::<Vec<_>>()
        });
        prop_assert_eq!(one, many);
        Ok(())
    };
    runner().run(&histories(edits(8)), property).unwrap();
}
