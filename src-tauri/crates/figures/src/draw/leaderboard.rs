//! Scores set in rows: the leaderboard, the harness ablation, and the gaps between neighbours.

use probe_model::Selection;
use probe_model::display::{counted, fixed, mean_count, money, or_dash, points, share};
use probe_model::results::{HarnessScore, Score, Separation};

use super::{NO_BUGS, PAPER, best_by, grouped, leaders, paper_marker, percent_text, score_tip};
use crate::canvas::{Canvas, Key, Tip};
use crate::chart::{Axis, Cell, Panel, Row, RowChart, Unit};
use crate::style::{Marker, Shape, Stroke};

/// The panels that a set of scores fills. One column of a page has room for two plots and F1.
struct ScorePanels {
    is_wide: bool,
    has_cost: bool,
}

impl ScorePanels {
    fn new<'s>(canvas: &Canvas, mut scores: impl Iterator<Item = &'s Score>) -> Self {
        Self { is_wide: !canvas.is_narrow(), has_cost: scores.any(|score| score.cost_usd.is_some()) }
    }

    fn panels(&self) -> Vec<Panel> {
        let plot = |title: &str| Panel::plot(Axis::new(title, Unit::Percent).with_zero());
        let mut panels = vec![
            plot("Recall (%)"),
            plot("Precision (%)"),
            if self.is_wide { plot("F1 (%)") } else { Panel::column("F1") },
        ];
        panels.extend(self.is_wide.then(|| Panel::column("Findings")));
        panels.extend((self.is_wide && self.has_cost).then(|| Panel::column("Cost")));
        panels
    }

    fn cells(&self, canvas: &Canvas, score: &Score, marker: Marker) -> Vec<Cell> {
        let cell = |value, low, high| {
            // A score on a few repositories has so wide an interval that it would squeeze all the others.
            let range = if marker.hollow { Cell::loose_range } else { Cell::range };
            range(Cell::text(percent_text(value)), low, high, canvas.palette.faint(marker.colour)).dot(value, marker)
        };
        let mut cells = vec![
            cell(score.recall, score.recall_low, score.recall_high),
            cell(score.precision, score.precision_low, score.precision_high),
            cell(score.f1, score.f1_low, score.f1_high),
        ];
        cells.extend(self.is_wide.then(|| Cell::text(or_dash(score.findings, |findings| fixed(findings, 0)))));
        cells.extend((self.is_wide && self.has_cost).then(|| Cell::text(or_dash(score.cost_usd, money))));
        cells
    }

    fn paper_row(&self, canvas: &Canvas, label: &str, score: &Score) -> Row {
        let tip = score_tip(score, None).line(PAPER.to_owned());
        Row { is_muted: true, ..Row::new(label, self.cells(canvas, score, paper_marker(canvas)), tip) }
    }
}

/// `repos` are the repositories that the scores are on, and `in_view` is how many the view holds.
pub fn leaderboard(canvas: &mut Canvas, scores: &[Score], repos: &[String], in_view: usize, paper: &[Score]) -> String {
    let layout = ScorePanels::new(canvas, scores.iter().chain(paper));
    let is_partial = |score: &Score| score.repos.is_some_and(|repos| repos < in_view);
    let row = |score: &Score| {
        let selection = Selection::Score { config: Some(score.config.clone()), repos: repos.to_vec() };
        let coverage = score.repos.map(|repos| format!("Scored on {repos} of {}", counted(in_view, "repository")));
        let (marker, dagger) = (canvas.marker_of(&score.config), if is_partial(score) { " †" } else { "" });
        let cells = layout.cells(canvas, score, if is_partial(score) { marker.hollow() } else { marker });
        Row::new(format!("{}{dagger}", score.config), cells, score_tip(score, Some(selection)).line(coverage))
    };
    let mut rows: Vec<Row> = scores.iter().map(row).collect();
    rows.extend((!paper.is_empty()).then(|| Row::heading(PAPER)));
    rows.extend(paper.iter().map(|score| layout.paper_row(canvas, &score.config, score)));
    RowChart { panels: layout.panels(), rows }.draw(canvas);

    if scores.iter().any(|score| score.recall_low.is_some()) {
        let stroke = Stroke::new(canvas.palette.faint(canvas.palette.muted), 1.1);
        canvas.legend(&[(Key::Line(stroke), "95% interval, resampling repositories".to_owned())]);
    }
    if scores.iter().any(is_partial) {
        canvas.note(&format!("† Scored on only some of the {}.", counted(in_view, "repository")));
    }

    let complete: Vec<&Score> = scores.iter().filter(|score| !is_partial(score)).collect();
    let rivals = if complete.is_empty() { scores.iter().collect() } else { complete };
    let Some((most, names)) = leaders(&rivals, |score| score.recall, |score| &score.config) else {
        return NO_BUGS.to_owned();
    };
    let counts = most
        .found
        .zip(most.bugs)
        .map(|(found, bugs)| format!(" ({} of {})", mean_count(found), counted(bugs.round() as usize, "bug")));
    let recall = format!("{}{}", share(most.recall), counts.unwrap_or_default());
    match leaders(&rivals, |score| score.precision, |score| &score.config) {
        _ if most.recall == Some(0.0) => "No configuration finds any of the reference bugs in view.".to_owned(),
        Some((only, _)) if rivals.len() == 1 => {
            format!("{names} reaches a recall of {recall} at a precision of {}.", share(only.precision))
        }
        Some((surest, others)) => format!(
            "Recall is highest for {names}, at {recall}; precision for {others}, at {}.",
            share(surest.precision)
        ),
        None => format!("Recall is highest for {names}, at {recall}."),
    }
}

pub fn harness(canvas: &mut Canvas, harnesses: &[HarnessScore], paper: &[HarnessScore]) -> String {
    let as_score = |row: &HarnessScore| {
        let HarnessScore { config, repos, bugs, recall, precision, f1, findings, cost_usd, .. } = row.clone();
        Score { config, repos, bugs, recall, precision, f1, findings, cost_usd, ..Score::default() }
    };
    let layout = ScorePanels::new(canvas, harnesses.iter().chain(paper).map(as_score).collect::<Vec<_>>().iter());
    let (groups, mut rows) = (grouped(harnesses, |row| &row.group), Vec::new());
    for (group, members) in &groups {
        let repos = members[0].repos.map(|repos| format!(", on {}", counted(repos, "repository"))).unwrap_or_default();
        rows.push(Row::heading(format!("{group}{repos}")));
        let known = members.iter().find(|row| canvas.cast.role(&row.config).is_some()).unwrap_or(&members[0]);
        rows.extend(members.iter().map(|row| {
            let (score, selection) = (as_score(row), Selection::Harness { config: row.config.clone() });
            Row::new(
                &row.harness,
                layout.cells(canvas, &score, canvas.marker_of(&known.config)),
                score_tip(&score, Some(selection)),
            )
        }));
    }
    for (group, members) in grouped(paper, |row| &row.group) {
        rows.push(Row::heading(format!("{PAPER}: {group}")));
        rows.extend(members.iter().map(|row| layout.paper_row(canvas, &row.harness, &as_score(row))));
    }
    RowChart { panels: layout.panels(), rows }.draw(canvas);

    let sentence = |(group, members): (&&str, &Vec<&HarnessScore>)| {
        let most = best_by(members.iter().copied(), |row| row.recall)?;
        let least = best_by(members.iter().copied(), |row| row.recall.map(|recall| -recall))?;
        if least.recall == most.recall {
            return Some(format!("For {group}, recall is {} under every harness.", share(most.recall)));
        }
        Some(format!(
            "For {group}, recall runs from {} with {} to {} with {}.",
            share(least.recall),
            least.harness,
            share(most.recall),
            most.harness
        ))
    };
    groups.iter().find_map(sentence).unwrap_or_else(|| NO_BUGS.to_owned())
}

pub fn separability(canvas: &mut Canvas, pairs: &[Separation]) -> String {
    let (clear, unclear) = (
        Marker::new(Shape::Circle, canvas.palette.series(0)),
        Marker::new(Shape::Circle, canvas.palette.muted).hollow(),
    );
    let row = |pair: &Separation| {
        let marker = if pair.separable == Some(true) { clear } else { unclear };
        let cell = Cell::text(or_dash(pair.difference, points))
            .range(pair.low, pair.high, marker.colour)
            .dot(pair.difference, marker);
        let selection = Selection::Pair {
            a: pair.a.clone(),
            b: pair.b.clone(),
            repos: Vec::new(),
            first: Some("only_a".to_owned()),
        };
        let tip = Tip::new(format!("{} over {}", pair.a, pair.b), selection)
            .line(format!("Difference in recall: {} points", or_dash(pair.difference, points)))
            .line(
                pair.low.zip(pair.high).map(|(low, high)| format!("95% interval: {} to {}", points(low), points(high))),
            )
            .line("The difference is of the means over runs; the records are the first runs'.".to_owned());
        Row::new(format!("{} − {}", pair.a, pair.b), vec![cell], tip)
    };
    let panels = vec![Panel::plot(Axis::new("Difference in recall (points)", Unit::Percent)).ruled_at(0.0)];
    RowChart { panels, rows: pairs.iter().map(row).collect() }.draw(canvas);

    if pairs.iter().all(|pair| pair.separable.is_none()) {
        return "There are too few repositories in view to tell whether neighbours on the leaderboard really differ."
            .to_owned();
    }
    canvas.legend(&[
        (Key::Marker(clear), "95% interval above zero".to_owned()),
        (Key::Marker(unclear), "Not separable".to_owned()),
    ]);
    let separable = pairs.iter().filter(|pair| pair.separable == Some(true)).count();
    format!(
        "Resampling the repositories separates {separable} of {} of neighbours by recall.",
        counted(pairs.len(), "pair")
    )
}
