//! Blind grading, through the calls that the window makes.

use probe_api::Session;
use probe_api::grading::{Card, Grade, Grading, Sample};
use probe_model::RecordKind;

use crate::support::Desk;

fn sample(kind: RecordKind, size: usize, seed: u32) -> Option<Sample> {
    Some(Sample { kind, size, seed, grader: "grader-2".to_owned() })
}

fn open(desk: &Desk, sample: Option<Sample>) -> anyhow::Result<(Session, Grading)> {
    let session = Session::open(&desk.path("s.probe"))?;
    let grading = Grading::open(&session, &desk.path("grades.csv"), sample)?;
    Ok((session, grading))
}

fn grade_all(grading: &mut Grading, grade_of: impl Fn(&Card) -> Grade) {
    for card in grading.sheet().cards.clone() {
        grading.grade(&card.key, grade_of(&card)).unwrap();
    }
}

fn fault<T>(result: anyhow::Result<T>) -> String {
    format!("{:#}", result.err().expect("it has to fail"))
}

/// Each title gives its finding's configuration away to the test: A has 60 and 20 in the two repositories, B 5 and 15.
fn uneven() -> Desk {
    let mut findings = "finding_id,run_id,repo,title,description,severity,confidence\n".to_owned();
    for (config, repo, number) in [("A", "x", 60), ("A", "y", 20), ("B", "x", 5), ("B", "y", 15)] {
        for place in 0..number {
            findings += &format!("id-{config}{repo}{place},run-{config},o/{repo},{config}{repo},Text,critical,high\n");
        }
    }
    let (runs, bugs) =
        ("run_id,config\nrun-A,Config-A\nrun-B,Config-B\n", "bug_id,repo,description\n1,o/x,T\n2,o/y,T\n");
    Desk::with(&[("findings.csv", &findings), ("runs.csv", runs), ("bugs.csv", bugs)]).imported()
}

#[test]
fn a_sample_is_stratified_seeded_shuffled_and_blind() {
    let desk = uneven();
    let cards = |seed| open(&desk, sample(RecordKind::Finding, 16, seed)).unwrap().1.sheet().cards.clone();
    for seed in 0..5 {
        let titles: Vec<String> = cards(seed).into_iter().map(|card| card.title.unwrap()).collect();
        let counts = ["Ax", "Ay", "Bx", "By"].map(|stratum| titles.iter().filter(|title| *title == stratum).count());
        assert_eq!(counts, [6, 2, 2, 6]);
        let changes = titles.windows(2).filter(|pair| pair[0][..1] != pair[1][..1]).count();
        assert!((2..15).contains(&changes), "the configurations neither come in blocks nor take turns");
    }
    assert_eq!(cards(1), cards(1));
    assert_ne!(cards(1), cards(2));
    let sent = serde_json::to_string(&cards(1)).unwrap();
    for secret in ["id-", "run-", "Config-", "critical", "high"] {
        assert!(!sent.contains(secret), "{secret} is in {sent}");
    }
}

#[test]
fn grades_resume_from_their_file_and_are_compared_with_the_panel_alone() {
    let desk = Desk::small().imported();
    let before = desk.bytes("s.probe");
    let (session, mut grading) = open(&desk, sample(RecordKind::Finding, 50, 7)).unwrap();
    assert!(grading.sheet().is_of_judged);
    let first = grading.sheet().cards[0].key.clone();
    grading.grade(&first, Grade::Unsure).unwrap();
    assert!(fault(grading.results(&session)).contains("still has 3 records to grade"));

    let (session, mut resumed) = open(&desk, sample(RecordKind::Bug, 1, 0)).unwrap();
    assert_eq!(resumed.sheet(), grading.sheet());
    // The panel confirmed f01 and f04, rejected f02 and left f03 open. The study's own grader rejected f01.
    let is_short_loop = |card: &Card| card.title.as_deref() == Some("Short loop");
    grade_all(&mut resumed, |card| if is_short_loop(card) { Grade::Rejected } else { Grade::Confirmed });
    let results = resumed.results(&session).unwrap();
    assert_eq!(results.counts, Some([[2, 0, 1], [0, 1, 0], [0, 0, 0]]));
    assert_eq!((results.decided, results.agreement, results.kappa), (3, Some(1.0), Some(1.0)));
    assert_eq!(desk.bytes("s.probe"), before);

    assert_eq!(resumed.add_to(&desk.path("s.probe")).unwrap(), "Added 4 grades by grader-2 to the study.");
    assert!(resumed.add_to(&desk.path("s.probe")).unwrap().contains("in place of 4"));
    desk.ok(&["verify", "s.probe"]);
    assert!(desk.text("grades.csv").contains("\nf02,grader-2,rejected,1,person,50,7\n"));
    desk.write("in/verdicts.csv", desk.bytes("grades.csv"));
    desk.imported();
}

#[test]
fn grades_of_bugs_are_compared_with_the_flags() {
    let bugs =
        "bug_id,repo,description,excluded\n1,o/x,yes,\n2,o/x,yes,\n3,o/x,no,\n4,o/y,no,\n5,o/y,yes,\n6,o/y,no,true\n";
    let flags = "bug_id,judge,verdict\n1,m,stands\n2,m,stands\n3,m,stands\n3,n,flagged\n4,m,stands\n5,m,failed\n";
    let desk = Desk::with(&[("bugs.csv", bugs), ("flags.csv", flags)]).imported();
    let (session, mut grading) = open(&desk, sample(RecordKind::Bug, 9, 0)).unwrap();
    let is_real = |card: &Card| card.description.as_deref() == Some("yes");
    grade_all(&mut grading, |card| if is_real(card) { Grade::Confirmed } else { Grade::Rejected });
    let results = grading.results(&session).unwrap();
    assert_eq!((results.held_up, results.counts), (Some(0.6), Some([[2, 0, 1], [1, 1, 0], [0, 0, 0]])));
    assert_eq!((results.agreement, results.kappa), (Some(0.75), Some(0.5)));
    assert!(fault(grading.add_to(&desk.path("s.probe"))).contains("none of bugs"));
}

#[test]
fn a_file_that_is_not_this_studys_grades_is_refused_and_kept() {
    let (desk, header) = (Desk::small().imported(), "finding_id,judge,verdict,tier,source,sample_size,sample_seed");
    assert!(fault(open(&desk, None)).contains("holds no grades"));
    assert!(fault(open(&desk, sample(RecordKind::Finding, 0, 0))).contains("from 1 to 2,000"));
    for (text, cause) in [
        ("name,price\ntea,3\n".to_owned(), "not a file of grades"),
        (format!("{header}\nf99,g,confirmed,1,person,4,0\n"), "\"f99\", which this study does not have"),
        (format!("{header}\nf01,g,maybe,1,person,4,0\n"), "maybe"),
        (format!("{header}\nf01,g,unsure,1,person,4,0\nf02,h,unsure,1,person,4,0\n"), "another grader"),
    ] {
        desk.write("grades.csv", &text);
        let fault = fault(open(&desk, sample(RecordKind::Finding, 4, 0)));
        assert!(fault.contains(cause), "{fault}");
        assert_eq!(desk.text("grades.csv"), text);
    }
}
