//! What the stages let through: the funnel of mining, and the filter's bound on recall.

use probe_model::Selection;
use probe_model::display::{count, counted, mean_count, or_dash, points, share};
use probe_model::results::{FunnelStage, RecallBound};

use super::{NO_BUGS, as_f64, mean_of_runs, range_text};
use crate::canvas::{Align, Canvas, Key, Tip};
use crate::chart::{Axis, Cell, Panel, Row, RowChart, Unit};
use crate::font::Font;

/// The first stages count commits, and the rest bugs.
const STAGES_OF_COMMITS: usize = 2;

/// `in_view` is how many repositories the view holds.
pub fn funnel(canvas: &mut Canvas, stages: &[FunnelStage], in_view: usize) -> String {
    let is_partial = |stage: &FunnelStage| stage.count.is_some() && stage.repos.is_some_and(|repos| repos < in_view);
    let change = |stage: &FunnelStage| stage.change.map(|change| format!("{}%", points(change)));
    let columns: [(&str, Vec<Option<String>>); 3] = [
        ("Change", stages.iter().map(change).collect()),
        ("Dropped", stages.iter().map(|stage| stage.dropped.map(count)).collect()),
        ("Failed", stages.iter().map(|stage| stage.failed.map(count)).collect()),
    ];
    let columns: Vec<_> = columns.into_iter().filter(|(_, cells)| cells.iter().any(Option::is_some)).collect();
    let colours = [canvas.palette.faint(canvas.palette.muted), canvas.palette.series(0)];

    let row = |(index, stage): (usize, &FunnelStage)| {
        let lost = |items: Option<usize>, how: &str| {
            items.filter(|&items| items > 0).map(|items| format!("{} {how}", count(items)))
        };
        let left = match (stage.count, change(stage)) {
            (None, _) => "Not recorded".to_owned(),
            (Some(left), None) => count(left),
            (Some(left), Some(change)) => format!("{}, {change} on the stage before", count(left)),
        };
        let coverage = stage.repos.filter(|_| is_partial(stage));
        let tip = Tip::new(&stage.stage, Selection::Funnel { stage: stage.stage.clone() })
            .line(left)
            .line(lost(stage.dropped, "dropped"))
            .line(lost(stage.failed, "failed, and so undecided"))
            .line(coverage.map(|repos| format!("Known for {repos} of {}", counted(in_view, "repository"))));
        let colour = colours[usize::from(index >= STAGES_OF_COMMITS)];
        let mut cells = vec![Cell::text(or_dash(stage.count, count)).bar(0.0, as_f64(stage.count), colour)];
        cells.extend(columns.iter().map(|(_, cells)| Cell::text(or_dash(cells[index].clone(), |text| text))));
        let label = format!("{}{}", stage.stage, if is_partial(stage) { " †" } else { "" });
        Row { is_muted: stage.count.is_none(), ..Row::new(label, cells, tip) }.emphasised_if(index + 1 == stages.len())
    };
    let mut panels = vec![Panel::plot(Axis::new("Count", Unit::Count).with_zero()).at_least(24.0)];
    panels.extend(columns.iter().map(|(title, _)| Panel::column(title)));
    RowChart { panels, rows: stages.iter().enumerate().map(row).collect() }.draw(canvas);
    canvas.legend(&[(Key::Swatch(colours[0]), "Commits".to_owned()), (Key::Swatch(colours[1]), "Bugs".to_owned())]);
    if stages.iter().any(is_partial) {
        canvas.note(&format!("† Known for only some of the {}.", counted(in_view, "repository")));
    }

    let Some((first, last)) = stages.first().zip(stages.last()) else { return NO_BUGS.to_owned() };
    let failed: usize = stages.iter().filter_map(|stage| stage.failed).sum();
    let failed = if failed > 0 { format!(" Mining failed on {}.", counted(failed, "item")) } else { String::new() };
    match (first.count.filter(|_| first.repos == last.repos), last.count) {
        (Some(commits), Some(bugs)) => {
            format!("The reference set has {} from {}.{failed}", counted(bugs, "bug"), counted(commits, "commit"))
        }
        (None, Some(bugs)) => format!("The reference set has {}.{failed}", counted(bugs, "bug")),
        (_, None) => format!("Mining has not ended, so the bugs are not known yet.{failed}"),
    }
}

/// Unranked, in one pale colour and on the whole scale, so that it cannot pass for a leaderboard.
pub fn recall_bound(canvas: &mut Canvas, bounds: &[RecallBound], in_view: usize) -> String {
    let (is_wide, colour) = (!canvas.is_narrow(), canvas.palette.faint(canvas.palette.muted));
    let row = |bound: &RecallBound| {
        let (bugs, reached) = (or_dash(bound.bugs, mean_count), or_dash(bound.with_candidate, mean_count));
        let tip = Tip::new(&bound.config, Selection::Candidates { config: bound.config.clone() })
            .line(
                bound
                    .upper_bound
                    .map(|_| format!("Recall is at most {}; this is not a score", share(bound.upper_bound))),
            )
            .line(format!("{reached} of {bugs} bugs have a candidate"))
            .line(mean_of_runs(Some(bound.runs)))
            .line(format!("{} of {} pass the filter", count(bound.passed), counted(bound.pairs, "pair")))
            .line(format!("Filtered on {} of {}", bound.repos, counted(in_view, "repository")));
        let text = or_dash(bound.upper_bound, |most| format!("≤ {}", probe_model::display::percent(most)));
        let mut cells = vec![Cell::text(text).bar(0.0, bound.upper_bound, colour)];
        cells.extend(is_wide.then(|| Cell::text(count(bound.pairs))));
        cells.push(Cell::text(count(bound.passed)));
        Row::new(format!("{}{}", bound.config, if bound.repos < in_view { " †" } else { "" }), cells, tip)
    };
    let mut panels =
        vec![Panel::plot(Axis::new("Bugs with a candidate (%)", Unit::Percent).with_zero().spanning([1.0]))];
    panels.extend(is_wide.then(|| Panel::column("Pairs")));
    panels.push(Panel::column("Pairs passed"));
    RowChart { panels, rows: bounds.iter().map(row).collect() }.draw(canvas);
    if bounds.iter().any(|bound| bound.repos < in_view) {
        canvas.note(&format!("† Filtered on only some of the {}.", counted(in_view, "repository")));
    }
    if bounds.iter().any(|bound| bound.runs > 1) {
        canvas.note("Over repeated runs, the share is a mean and the pairs are a sum.");
    }
    canvas.y += 2.0;
    let caveat = "An upper bound on recall, not a score: a candidate counts here whatever a judge would say of it.";
    canvas.paragraph(caveat, canvas.ink(Font::SMALL.bold_if(true), Align::Start));

    let values = || bounds.iter().filter_map(|bound| bound.upper_bound);
    match values().reduce(f64::min) {
        None => NO_BUGS.to_owned(),
        least => format!(
            "The filter leaves a candidate for {} of the bugs, which is an upper bound on recall and not a score.",
            range_text(share(least), share(values().reduce(f64::max)))
        ),
    }
}
