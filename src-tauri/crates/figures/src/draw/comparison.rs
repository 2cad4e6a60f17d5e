//! Which bugs the configurations find, side by side and together.

use probe_model::Selection;
use probe_model::display::{count, counted, money, or_dash, points, share};
use probe_model::results::{Combination, PairOutcome, Reach, UniqueFinds};

use super::{NO_BUGS, percent_text, share_line, short_name};
use crate::canvas::{Canvas, Key, Tip};
use crate::chart::{Axis, Cell, Panel, Plot, Row, RowChart, Spot, Unit, draw_plots};
use crate::style::{Marker, Shape, Stroke};

/// The first of `outcomes` pools the rest.
pub fn compare(canvas: &mut Canvas, outcomes: &[PairOutcome]) -> String {
    let (palette, all) = (canvas.palette, &outcomes[0]);
    let parts = [
        ("only_a", format!("Only {}", all.a), palette.series(0)),
        ("both", "Both".to_owned(), palette.ink),
        ("only_b", format!("Only {}", all.b), crate::style::blend(palette.series(1), palette.paper, 0.2)),
        ("neither", "Neither".to_owned(), palette.grid),
    ];
    let names: Vec<&str> = outcomes.iter().filter_map(|row| row.repo.as_deref()).collect();
    let is_wide = !canvas.is_narrow();
    let row = |outcome: &PairOutcome| {
        let (title, counts) = (
            outcome.repo.as_deref().unwrap_or("All repositories"),
            [outcome.only_a, outcome.both, outcome.only_b, outcome.neither],
        );
        let tip = |first: Option<&str>| {
            let (repos, first) = (outcome.repo.iter().cloned().collect(), first.map(str::to_owned));
            let tip = Tip::new(title, Selection::Pair { a: all.a.clone(), b: all.b.clone(), repos, first });
            parts.iter().zip(counts).fold(tip, |tip, (part, bugs)| {
                tip.line(format!("{}: {} of {}", part.1, count(bugs), counted(outcome.bugs, "bug")))
            })
        };
        let (mut bars, mut before) = (Cell::default(), 0);
        for ((key, _, colour), bugs) in parts.iter().zip(counts).filter(|part| part.1 > 0) {
            bars = bars
                .bar(before as f64 / outcome.bugs as f64, Some((before + bugs) as f64 / outcome.bugs as f64), *colour)
                .tip(tip(Some(key)));
            before += bugs;
        }
        let mut cells = vec![bars];
        cells.extend(counts[..if is_wide { 4 } else { 3 }].iter().map(|&bugs| Cell::text(count(bugs))));
        let difference = Cell::text(or_dash(outcome.difference, points)).range(
            outcome.difference_low,
            outcome.difference_high,
            palette.muted,
        );
        cells.extend(
            is_wide.then(|| difference.dot(outcome.difference, Marker::new(Shape::Circle, palette.ink).sized(1.8))),
        );
        Row::new(outcome.repo.as_deref().map_or("All", |repo| short_name(repo, &names)), cells, tip(None))
            .emphasised_if(outcome.repo.is_none())
    };
    let mut panels = vec![Panel::plot(Axis::new("Reference bugs (%)", Unit::Percent).with_zero()).weighted(2.5)];
    panels.extend(
        ["Only\u{a0}A", "Both", "Only\u{a0}B", "Neither"][..if is_wide { 4 } else { 3 }]
            .iter()
            .map(|title| Panel::column(title)),
    );
    panels.extend(is_wide.then(|| Panel::plot(Axis::new("A − B (points)", Unit::Percent)).ruled_at(0.0)));
    RowChart { panels, rows: outcomes.iter().map(row).collect() }.draw(canvas);
    let labels = [format!("Only A: {}", all.a), "Both".to_owned(), format!("Only B: {}", all.b), "Neither".to_owned()];
    canvas.legend(&parts.iter().zip(labels).map(|(part, label)| (Key::Swatch(part.2), label)).collect::<Vec<_>>());

    if all.bugs == 0 {
        return NO_BUGS.to_owned();
    }
    let interval = all
        .difference_low
        .zip(all.difference_high)
        .map(|(low, high)| format!(" (95% interval {} to {})", points(low), points(high)));
    let difference = format!("{} points{}", or_dash(all.difference, points), interval.unwrap_or_default());
    canvas.note(&format!("Recall of A minus recall of B: {difference}."));
    format!(
        "Of {}, {} alone finds {}, {} alone {}, both {} and neither {}: a difference in recall of {difference}.",
        counted(all.bugs, "bug"),
        all.a,
        count(all.only_a),
        all.b,
        count(all.only_b),
        count(all.both),
        count(all.neither)
    )
}

pub fn unique(canvas: &mut Canvas, finders: &[UniqueFinds], reach: &Reach) -> String {
    let palette = canvas.palette;
    let of_all = |name: &str, bugs: usize| format!("{name} {} of {}", count(bugs), counted(reach.bugs, "bug"));
    let row = |finder: &UniqueFinds| {
        let colour = canvas.marker_of(&finder.config).colour;
        let bars = Cell::text(count(finder.found)).bar(0.0, Some(finder.found as f64), palette.faint(colour)).bar(
            0.0,
            Some(finder.unique as f64),
            colour,
        );
        let tip = Tip::new(&finder.config, Selection::Unique { config: Some(finder.config.clone()) });
        Row::new(
            &finder.config,
            vec![bars, Cell::text(count(finder.unique))],
            tip.line(of_all("Finds", finder.found)).line(of_all("Alone finds", finder.unique)),
        )
    };
    let summary = |label: &str, bugs: usize, colour, selection| {
        let cells = vec![Cell::text(count(bugs)).bar(0.0, Some(bugs as f64), colour), Cell::default()];
        Row::new(label, cells, Tip::new(label, selection).line(of_all("Reference bugs:", bugs))).emphasised_if(true)
    };
    let everyone = Selection::Combination { configs: finders.iter().map(|finder| finder.config.clone()).collect() };
    let mut rows: Vec<Row> = finders.iter().map(row).collect();
    rows.push(summary("All together", reach.found, palette.muted, everyone));
    rows.push(summary(
        "Found by nobody",
        reach.by_nobody,
        palette.faint(palette.muted),
        Selection::Unique { config: None },
    ));
    RowChart {
        panels: vec![Panel::plot(Axis::new("Reference bugs found", Unit::Count).with_zero()), Panel::column("Alone")],
        rows,
    }
    .draw(canvas);
    canvas.note("The solid part of a configuration's bar is what it alone finds.");
    if reach.bugs == 0 {
        return NO_BUGS.to_owned();
    }
    format!(
        "The {} together find {} of {} ({}); nobody finds {}.",
        counted(reach.configs, "configuration"),
        count(reach.found),
        counted(reach.bugs, "bug"),
        share(reach.recall),
        count(reach.by_nobody)
    )
}

fn members(team: &Combination) -> Vec<String> {
    team.members.as_deref().and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default()
}

fn team_tip(team: &Combination) -> Tip {
    Tip::new(&team.configs, Selection::Combination { configs: members(team) })
        .line(share_line("Recall", team.recall, Some(team.found as f64), Some(team.bugs as f64), "bugs"))
        .line(team.cost_usd.map(|usd| format!("Cost {}", money(usd))))
        .line(team.ties.filter(|&ties| ties > 0).map(|ties| format!("Tied with {}", counted(ties, "other set"))))
}

pub fn combinations(canvas: &mut Canvas, teams: &[Combination]) -> String {
    // Past the size at which every findable bug is found, a larger team adds nothing.
    let most = teams.iter().map(|team| team.found).max().unwrap_or(0);
    let teams = &teams[..teams.iter().position(|team| team.found == most).map_or(0, |last| last + 1)];
    let has_cost = teams.iter().any(|team| team.cost_usd.is_some());
    let row = |(index, team): (usize, &Combination)| {
        let (own, before) = (members(team), index.checked_sub(1).map(|last| members(&teams[last])).unwrap_or_default());
        let added = own
            .iter()
            .filter(|name| !before.contains(name))
            .map(|name| format!("{}{name}", if index > 0 { "+ " } else { "" }));
        let dropped = before.iter().filter(|name| !own.contains(name)).map(|name| format!("− {name}"));
        let mut cells = vec![
            Cell::text(count(team.size)),
            Cell::text(percent_text(team.recall)).bar(0.0, team.recall, canvas.palette.series(0)),
            Cell::text(count(team.found)),
        ];
        cells.extend(has_cost.then(|| Cell::text(or_dash(team.cost_usd, money))));
        Row::new(added.chain(dropped).collect::<Vec<_>>().join(" "), cells, team_tip(team))
    };
    let mut panels = vec![
        Panel::column("Size"),
        Panel::plot(Axis::new("Recall (%)", Unit::Percent).with_zero()),
        Panel::column("Bugs"),
    ];
    panels.extend(has_cost.then(|| Panel::column("Cost")));
    RowChart { panels, rows: teams.iter().enumerate().map(row).collect() }.draw(canvas);
    canvas.note("Each row is the best set of its size, given as its change from the row above.");

    match teams {
        [_, pair, ..] => {
            let (found, last) =
                (format!("{} of {}", count(pair.found), counted(pair.bugs, "bug")), &teams[teams.len() - 1]);
            let tied = pair
                .ties
                .filter(|&ties| ties > 0)
                .map(|ties| format!(", tied with {}", counted(ties, "other pair")))
                .unwrap_or_default();
            format!(
                "The best pair, {}, finds {found}{tied}; {} finders reach all {} that any finds.",
                pair.configs,
                last.size,
                count(most)
            )
        }
        [one] => {
            format!("{} finds {}, and no other configuration adds to them.", one.configs, counted(one.found, "bug"))
        }
        [] => String::new(),
    }
}

pub fn budget(canvas: &mut Canvas, teams: &[Combination], budget_usd: Option<f64>) -> String {
    let is_free = teams.iter().any(|team| team.cost_usd == Some(0.0));
    let x = if is_free {
        Axis::new("Budget", Unit::Dollars).with_zero()
    } else {
        Axis::new("Budget (log scale)", Unit::Dollars).logarithmic()
    };
    let mut plot = Plot::new(x, Axis::new("Best recall (%)", Unit::Percent).with_zero());
    let (colour, places) = (
        canvas.palette.series(0),
        teams.iter().filter_map(|team| Some((team, team.cost_usd.zip(team.recall)?))).collect::<Vec<_>>(),
    );
    let steps = places.windows(2).flat_map(|pair| [pair[0].1, (pair[1].1.0, pair[0].1.1)]);
    plot.line(steps.chain(places.last().map(|last| last.1)), Stroke::new(colour, 0.8));
    for (index, &(team, at)) in places.iter().enumerate() {
        let is_last = index + 1 == places.len();
        let marker = if team.size == 1 {
            canvas.marker_of(&team.configs)
        } else {
            Marker::new(Shape::Circle, colour).sized(if is_last { 2.5 } else { 1.3 })
        };
        let name =
            if team.size == 1 { Some(team.configs.clone()) } else { is_last.then(|| counted(team.size, "finder")) };
        plot.spot(Spot::new(at, marker, team_tip(team)).named(name));
    }
    draw_plots(canvas, &[plot], Vec::new());

    let Some(best) = teams.last() else { return String::new() };
    let (limit, who) = (
        budget_usd.map_or("With no limit".to_owned(), |usd| format!("Within {}", money(usd))),
        probe_model::display::listed(members(best)),
    );
    format!(
        "{limit}, the best buy is {who}: {} of {} for {}.",
        count(best.found),
        counted(best.bugs, "bug"),
        or_dash(best.cost_usd, money)
    )
}
