//! The two trees side by side, and what became of the reports on them.

use std::collections::BTreeSet;

use probe_model::Selection;
use probe_model::display::{count, counted, fixed, or_dash, p_value, share};
use probe_model::results::{ALL, AtFix, FixedTreeSummary, PairedReports, ReadingCounts, Recurrence};
use probe_model::schema::EXECUTIONS;

use super::{percent_text, short_name};
use crate::canvas::{Align, Canvas, Key, Tip};
use crate::chart::{Axis, Cell, Grid, GridCell, GridRow, Panel, Row, RowChart, RowKind, Unit};
use crate::font::Font;
use crate::style::{Marker, Shape};

const MOST_LEADS: usize = 20;

/// For the buggy tree and for the fixed one.
pub(super) fn tree_markers(canvas: &Canvas) -> [Marker; 2] {
    [
        Marker::new(Shape::Circle, canvas.palette.series(0)).sized(2.2),
        Marker::new(Shape::Circle, canvas.palette.series(1)).hollow().sized(2.9),
    ]
}

pub(super) fn tree_legend(canvas: &Canvas) -> Vec<(Key, String)> {
    tree_markers(canvas)
        .into_iter()
        .zip(["Buggy tree", "Fixed tree"])
        .map(|(marker, name)| (Key::Marker(marker), name.to_owned()))
        .collect()
}

/// The first row pools the others, and says nothing new where there is only one.
pub(super) fn without_lone_total<R>(rows: &[R]) -> &[R] {
    if rows.len() == 2 { &rows[1..] } else { rows }
}

pub(super) fn model_of(name: &str) -> (&str, Option<String>) {
    if name == ALL { ("All models", None) } else { (name, Some(name.to_owned())) }
}

pub(super) fn caveat(canvas: &mut Canvas) {
    canvas.y += 2.0;
    let text = "The fixed tree has had its known bugs removed. It is not known to be correct.";
    canvas.paragraph(text, canvas.ink(Font::SMALL.bold_if(true), Align::Start));
}

pub fn paired(
    canvas: &mut Canvas,
    models: &[PairedReports],
    configs: &[PairedReports],
    trees: &[FixedTreeSummary],
) -> String {
    let [on_buggy, on_fixed] = tree_markers(canvas);
    let (has_recall, is_wide) = (models.iter().any(|row| row.recall.is_some()), !canvas.is_narrow());
    let mean = |reports: Option<f64>| or_dash(reports, |reports| fixed(reports, 2));
    let row = |label: &str, row: &PairedReports, selection: Selection| {
        let PairedReports { more_buggy, more_fixed, ties, .. } = *row;
        let tip =
            Tip::new(label, selection)
                .line(format!("{} reports on the buggy tree and {} on the fixed one", mean(row.buggy), mean(row.fixed)))
                .line(format!(
                    "Of {}, {more_buggy} have more on buggy, {more_fixed} more on fixed and {ties} tie",
                    counted(row.pairs, "pair")
                ))
                .line(format!("Sign test: p {}", or_dash(row.p, p_value)))
                .line(row.recall.map(|_| format!("Recall {}", share(row.recall))))
                .line(row.recall_on_fixed.map(|_| {
                    format!("On the fixed tree, {} of the removed bugs are matched", share(row.recall_on_fixed))
                }));
        let reports = Cell::text(format!("{} / {}", mean(row.buggy), mean(row.fixed))).range(
            row.buggy,
            row.fixed,
            canvas.palette.grid,
        );
        let mut cells = vec![reports.dot(row.fixed, on_fixed).dot(row.buggy, on_buggy)];
        cells.extend(is_wide.then(|| Cell::text(count(row.pairs))));
        cells
            .extend([Cell::text(format!("{more_buggy} / {more_fixed} / {ties}")), Cell::text(or_dash(row.p, p_value))]);
        cells.extend(has_recall.then(|| Cell::text(percent_text(row.recall))));
        Row::new(label, cells, tip).emphasised_if(row.model == ALL)
    };
    let of_model = |one: &PairedReports| {
        let (label, model) = model_of(&one.model);
        row(label, one, Selection::Trees { model, config: None })
    };
    let mut rows: Vec<Row> = without_lone_total(models).iter().map(of_model).collect();
    if configs.len() >= models.len() {
        rows.push(Row::heading("By configuration"));
        rows.extend(
            configs
                .iter()
                .map(|one| row(&one.model, one, Selection::Trees { model: None, config: Some(one.model.clone()) })),
        );
    }
    let mut panels = vec![Panel::plot(Axis::new("Reports on a repository", Unit::Count).with_zero())];
    panels.extend(is_wide.then(|| Panel::column("Pairs")));
    panels.extend([Panel::column(">\u{a0}/\u{a0}<\u{a0}/\u{a0}="), Panel::column("p")]);
    panels.extend(has_recall.then(|| Panel::column("Recall (%)")));
    RowChart { panels, rows }.draw(canvas);
    canvas.legend(&tree_legend(canvas));
    canvas.note("The fixed tree's rate is the baseline of false alarms. The counts are of pairs with more, fewer and as many reports on the buggy tree, and p is their exact sign test.");
    let removed = (!trees.is_empty()).then(|| {
        canvas.gap();
        format!(" {}", fixed_trees(canvas, trees))
    });
    if removed.is_none() {
        caveat(canvas);
    }

    let Some(all) = models.first() else { return "There is no pair in view.".to_owned() };
    format!(
        "Over {}, an audit files {} reports with the reference bugs and {} without them (sign test, p {}).{}",
        counted(all.pairs, "pair"),
        mean(all.buggy),
        mean(all.fixed),
        or_dash(all.p, |p| if p_value(p).starts_with('<') { p_value(p) } else { format!("= {}", p_value(p)) }),
        removed.unwrap_or_default()
    )
}

/// The first row pools the others.
pub fn fixed_trees(canvas: &mut Canvas, trees: &[FixedTreeSummary]) -> String {
    let (names, has_tests): (Vec<&str>, _) =
        (trees.iter().map(|tree| tree.repo.as_str()).collect(), trees[0].tested > 0);
    let row = |tree: &FixedTreeSummary| {
        let repo = (tree.repo != ALL).then(|| tree.repo.clone());
        let tip =
            Tip::new(repo.as_deref().unwrap_or("All repositories"), Selection::Repairs { repo: repo.clone() })
                .line(format!(
                    "The fixes of {} of {} apply; the others count as still present",
                    count(tree.applied),
                    counted(tree.bugs, "bug")
                ))
                .line((tree.tested > 0).then(|| {
                    format!("Hidden tests fail before and pass after for {} of {}", tree.confirmed, tree.tested)
                }));
        let mut cells = vec![
            Cell::text(percent_text(tree.share)).bar(0.0, tree.share, canvas.palette.faint(canvas.palette.muted)),
            Cell::text(format!("{} of {}", count(tree.applied), count(tree.bugs))),
        ];
        cells.extend(has_tests.then(|| Cell::text(format!("{} of {}", count(tree.confirmed), count(tree.tested)))));
        Row::new(if repo.is_some() { short_name(&tree.repo, &names) } else { "All repositories" }, cells, tip)
            .emphasised_if(repo.is_none())
    };
    let mut panels = vec![
        Panel::plot(Axis::new("Fixes applied (%)", Unit::Percent).with_zero().spanning([1.0])),
        Panel::column("Bugs"),
    ];
    panels.extend(has_tests.then(|| Panel::column("Tests agree")));
    RowChart { panels, rows: without_lone_total(trees).iter().map(row).collect() }.draw(canvas);
    caveat(canvas);
    format!("The fixes of {} of {} apply.", count(trees[0].applied), counted(trees[0].bugs, "bug"))
}

fn spoken(name: &str) -> String {
    let mut letters = name.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>().replace('_', " ")
}

pub fn readings(canvas: &mut Canvas, readings: &[ReadingCounts]) -> String {
    let has_unrun = readings.iter().any(|row| row.not_run > Some(0));
    let outcomes: Vec<Option<&str>> = EXECUTIONS.iter().copied().map(Some).chain(has_unrun.then_some(None)).collect();
    let heading = |outcome: Option<&str>| spoken(outcome.unwrap_or("not run"));
    let row = |reading: &ReadingCounts| {
        let counts = [reading.reproduced, reading.contradicted, reading.script_failed, reading.not_run.unwrap_or(0)];
        let total: usize = counts.iter().sum();
        let cell = |(&outcome, reports): (&Option<&str>, usize)| {
            let selection =
                Selection::Readings { reading: reading.judge.clone(), execution: outcome.map(str::to_owned) };
            let tip = Tip::new(format!("{}: {}", spoken(&reading.judge), heading(outcome).to_lowercase()), selection)
                .line(format!("{} of {}", count(reports), counted(total, "report")));
            GridCell { value: Some(reports as f64), text: count(reports), is_best: false, tip: Some(tip) }
        };
        GridRow {
            label: spoken(&reading.judge),
            side: count(total),
            kind: RowKind::Plain,
            cells: outcomes.iter().zip(counts).map(cell).collect(),
        }
    };
    let (columns, rows) = (outcomes.iter().copied().map(heading).collect(), readings.iter().map(row).collect());
    Grid { columns, ends_in_summary: false, side_title: "n", rows, bar: None }.draw(canvas);
    canvas.note("Rows are the judge's reading, and columns what a script showed. Behaviour that reproduces can still be the design.");
    let [cited, passing] = [|row: &ReadingCounts| row.cited_tests, |row: &ReadingCounts| row.cited_tests_passing]
        .map(|column| readings.iter().filter_map(column).sum::<usize>());
    if cited > 0 {
        canvas.note(&format!(
            "Of the {} that cite a test that ran, the test passes for {}.",
            counted(cited, "report"),
            count(passing)
        ));
    }
    let rate = |judge: &str| {
        let row = readings.iter().find(|row| row.judge == judge)?;
        let run = row.reproduced + row.contradicted + row.script_failed;
        (run > 0).then(|| {
            format!("{} of {} read as “{}”", count(row.reproduced), counted(run, "report"), judge.replace('_', " "))
        })
    };
    match probe_model::display::listed(["genuine", "not_a_bug"].into_iter().filter_map(rate)) {
        rates if rates.is_empty() => "No report that the judge calls genuine, or not a bug, has been run.".to_owned(),
        rates => format!("The behaviour reproduces for {rates}."),
    }
}

/// A list that is `None` cannot be known from the study.
pub fn leads(canvas: &mut Canvas, recurring: Option<&[Recurrence]>, at_fixes: Option<&[AtFix]>) -> String {
    let colour = canvas.palette.series(1);
    let at_a_fix = at_fixes.map(|rows| rows.iter().map(|row| &row.finding_id).collect::<BTreeSet<_>>().len());
    let (mut rows, shown) = (Vec::new(), recurring.unwrap_or_default().iter().take(MOST_LEADS));
    for lead in shown {
        let tip = Tip::new(
            format!("{}, {}", lead.repo, lead.location),
            Selection::Leads { finding_id: Some(lead.finding_id.clone()) },
        )
        .line(format!(
            "{} from {} of {}",
            counted(lead.reports, "report"),
            counted(lead.runs, "run"),
            counted(lead.models, "model")
        ));
        let cells = vec![
            Cell::text(count(lead.reports)).bar(0.0, Some(lead.reports as f64), colour),
            Cell::text(count(lead.runs)),
            Cell::text(count(lead.models)),
        ];
        let place = lead.location.rsplit('/').next().unwrap_or_default();
        rows.push(Row::new(format!("{} {place}", short_name(&lead.repo, &[])), cells, tip));
    }
    if let Some(reports) = at_a_fix {
        let tip = Tip::new("At a reference fix", Selection::Leads { finding_id: None })
            .line(format!("{} on lines that a fix wrote", counted(reports, "report")));
        let bar = Cell::text(count(reports)).bar(0.0, rows.is_empty().then_some(reports as f64), colour);
        rows.push(Row::new("At a reference fix", vec![bar, Cell::default(), Cell::default()], tip).emphasised_if(true));
    }
    let mut panels = vec![Panel::plot(Axis::new("Reports on the fixed tree", Unit::Count).with_zero().spanning([1.0]))];
    if recurring.is_some_and(|leads| !leads.is_empty()) {
        panels.extend([Panel::column("Runs"), Panel::column("Models")]);
    }
    RowChart { panels, rows }.draw(canvas);
    if let Some(more) = recurring.and_then(|leads| leads.len().checked_sub(MOST_LEADS + 1)) {
        canvas.note(&format!("The table has {} more.", count(more + 1)));
    }
    canvas.note("A finding that recurs is a candidate for the reference set. One at a fix may take the fix for a bug, or show that it is incomplete.");
    caveat(canvas);
    let parts = [
        recurring.map(|leads| format!("recurring across runs: {}", counted(leads.len(), "finding"))),
        at_a_fix.map(|reports| format!("at a reference fix: {}", counted(reports, "report"))),
    ];
    format!("On the fixed tree, {}.", parts.into_iter().flatten().collect::<Vec<_>>().join("; "))
}
