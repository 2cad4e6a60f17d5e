use probe_plan::Snippet;

use crate::script::plan;

fn names(snippets: &[Snippet]) -> Vec<&str> {
    snippets.iter().map(|snippet| snippet.function.as_str()).collect()
}

#[test]
fn a_snippet_has_its_place_its_code_and_its_partners() {
    let b = "class B:\n  @mark\n  def g(self):\n    f1(); f2()\n";
    let plan = plan(".", &[("a.py", "def f1(): 0\ndef f2(): 0\n"), ("b.py", b)]);
    let pass = plan.passes.iter().find(|pass| pass.name == "a.py").unwrap();
    let expected = Snippet {
        path: "b.py".into(),
        function: "B.g".into(),
        start: 2,
        end: 4,
        code: "  @mark\n  def g(self):\n    f1(); f2()".into(),
        partners: vec!["f1".into(), "f2".into()],
    };
    assert_eq!(pass.callers, [expected]);
    assert_eq!(pass.callees, []);
}

#[test]
fn one_file_gets_the_40_longest_and_a_batch_25_with_the_most_shared_first() {
    // Each of these functions is one character longer than the one before.
    let hub: String = (0..45).map(|at| format!("def h{at:02}(): a(); solo() #{}\n", "x".repeat(at))).collect();
    let all: String = (0..45).map(|at| format!("h{at:02}(); ")).collect();
    let plan = plan(
        ".",
        &[
            ("hub.py", hub + "def tiny(): a(); b()\n"),
            ("solo.py", format!("def solo(): {all}\n")),
            ("d/a.py", format!("def a(): {all}b()\n")),
            ("d/b.py", "def b(): h00()\n".to_owned()),
            ("top/top.py", "\n".repeat(9000)),
        ],
    );
    let pass = |name: &str| plan.passes.iter().find(|pass| pass.name == name).unwrap();
    let hubs = ["hub.py", "solo.py"];
    assert_eq!(pass(". (part 1)").files, hubs);
    let longest = |count: usize| (45 - count..45).rev().map(|at| format!("h{at:02}")).collect::<Vec<_>>();
    let batch = pass("d (part 1)");
    assert_eq!(names(&batch.callers), [vec!["tiny".to_owned()], longest(24)].concat());
    assert_eq!(names(&batch.callees), [vec!["h00".to_owned()], longest(24)].concat());
    assert_eq!(batch.callers[0].partners, ["d/a.py:a", "d/b.py:b"]);
    // The calls between hub.py and solo.py stay within their batch.
    assert_eq!(names(&pass(". (part 1)").callers), ["a", "b"]);

    let hub: String = (0..45).map(|at| format!("def h{at:02}(): solo() #{}\n", "x".repeat(at))).collect();
    let two = crate::script::plan(".", &[("hub.py", hub), ("solo.py", format!("def solo(): {all}\n"))]);
    assert_eq!(names(&two.passes[0].callers), longest(40));
    assert_eq!(names(&two.passes[0].callees), longest(40));
}

#[test]
fn long_functions_and_long_lines_are_cut() {
    let long = format!("def tall():\n{}def wide(): f('{}')\n", "  f()\n".repeat(99), "é".repeat(9000));
    let plan = plan(".", &[("a.py", "def f(): 0\n"), ("b.py", &long)]);
    let callers = &plan.passes.iter().find(|pass| pass.name == "a.py").unwrap().callers;
    assert_eq!(callers[0].code, format!("def wide(): f('{}\n[cut: the function ends on line 101]", "é".repeat(2385)));
    assert_eq!(callers[1].code, format!("def tall():\n{}[cut: the function ends on line 100]", "  f()\n".repeat(39)));
}
