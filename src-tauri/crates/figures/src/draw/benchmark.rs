//! The audit of the benchmark itself.

use probe_model::Selection;
use probe_model::display::{count, counted, mean_count, or_dash, share};
use probe_model::results::{BenchmarkHealth, SmallRepoShare};

use super::{percent_text, score_of};
use crate::canvas::{Canvas, Key, Tip};
use crate::chart::{Axis, Cell, Panel, Row, RowChart, Unit};
use crate::style::{Marker, Shape};

/// `neighbours` are the leaderboard's pairs that cannot be separated, and all of them. `small` names the small repositories.
pub fn benchmark(
    canvas: &mut Canvas,
    all: &BenchmarkHealth,
    neighbours: Option<(usize, usize)>,
    shares: &[SmallRepoShare],
    small: &[String],
) -> String {
    let (colour, repairs) = (canvas.palette.faint(canvas.palette.warning), Some(Selection::Repairs { repo: None }));
    let offsets = all.median_offset.map(|median| {
        format!("By a median of {} lines, and at most {}", mean_count(median), or_dash(all.largest_offset, count))
    });
    let groups = all.fix_groups.map(|groups| {
        format!(
            "In {}, of which {} share their hidden tests too",
            counted(groups, "group"),
            or_dash(all.test_groups, count)
        )
    });
    let checks = [
        ("Bugs with no visible test as a guard", all.unguarded.zip(all.with_known_tests), None, repairs.clone()),
        ("Bugs that share a fix", all.grouped_bugs.zip(all.with_known_fix), groups, repairs.clone()),
        ("Hunks off their stated lines", all.offset_hunks.zip(all.hunks), offsets, repairs),
        (
            "Neighbours that cannot be separated",
            neighbours,
            None,
            Some(Selection::Score { config: None, repos: Vec::new() }),
        ),
    ];
    let (mut rows, mut weaknesses) = (Vec::new(), Vec::new());
    for (label, counts, detail, selection) in checks {
        let text = counts.map_or("unknown".to_owned(), |(part, whole)| format!("{} of {}", count(part), count(whole)));
        let part = counts.filter(|counts| counts.1 > 0).map(|(part, whole)| part as f64 / whole as f64);
        weaknesses.extend((part > Some(0.0)).then(|| format!("{} ({text})", label.to_lowercase())));
        let tip = Tip::new(label, selection.filter(|_| counts.is_some())).line(text.clone()).line(detail);
        let cells = vec![Cell::text(percent_text(part)).bar(0.0, part, colour), Cell::text(text)];
        rows.push(Row { is_muted: counts.is_none(), ..Row::new(label, cells, tip) });
    }
    let plot = |title: &str, least: f64| Panel::plot(Axis::new(title, Unit::Percent).with_zero().spanning([least]));
    RowChart { panels: vec![plot("Share of those known (%)", 1.0), Panel::column("Count")], rows }.draw(canvas);

    if !shares.is_empty() {
        let (bar, of_bugs) =
            (canvas.palette.faint(canvas.palette.series(0)), Marker::new(Shape::Tick, canvas.palette.ink).sized(4.2));
        let row = |row: &SmallRepoShare| {
            let selection = if small.is_empty() {
                score_of(&row.config)
            } else {
                Selection::Score { config: Some(row.config.clone()), repos: small.to_vec() }
            };
            let tip = Tip::new(&row.config, selection)
                .line(format!(
                    "{} of the {} bugs found are in small repositories",
                    or_dash(row.found_in_small, mean_count),
                    or_dash(row.found, mean_count)
                ))
                .line(format!("Those hold {} of the bugs", share(row.bug_share)));
            Row::new(
                &row.config,
                vec![
                    Cell::text(percent_text(row.score_share))
                        .bar(0.0, row.score_share, bar)
                        .dot(row.bug_share, of_bugs),
                ],
                tip,
            )
        };
        canvas.gap();
        RowChart {
            panels: vec![plot("From repositories with fewer than 25 bugs (%)", 0.01)],
            rows: shares.iter().map(row).collect(),
        }
        .draw(canvas);
        canvas
            .legend(&[(Key::Swatch(bar), "Of the score".to_owned()), (Key::Marker(of_bugs), "Of the bugs".to_owned())]);
    }
    match probe_model::display::listed(weaknesses) {
        found if found.is_empty() => "None of the checks that this study allows finds a weakness.".to_owned(),
        found => format!("The benchmark has {found}."),
    }
}
