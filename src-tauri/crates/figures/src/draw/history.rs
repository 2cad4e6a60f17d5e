//! The reference set's repositories and their history of fixes.

use probe_model::Selection;
use probe_model::display::{count, counted, fixed, or_dash, p_value, share};
use probe_model::results::{MonthlyFixes, RankTest, RepoSize};

use super::{PAPER, as_f64, best_by, grouped, leaders, paper_marker, short_name};
use crate::canvas::{Canvas, Key, Tip};
use crate::chart::{Axis, Cell, Grid, GridCell, GridRow, Panel, Row, RowChart, RowKind, Unit};

const SIGNIFICANCE: f64 = 0.05;

pub fn repos(canvas: &mut Canvas, repos: &[RepoSize], paper: &[RepoSize]) -> String {
    let names: Vec<&str> = repos.iter().map(|row| row.repo.as_str()).collect();
    let published = |row: &RepoSize| {
        paper.iter().find(|other| other.repo.eq_ignore_ascii_case(&row.repo)).and_then(|other| other.bugs)
    };
    let languages = grouped(repos, |row| row.language.as_deref().unwrap_or("Other"));
    let (has_groups, mut rows) = (languages.len() > 1 && languages.len() < repos.len(), Vec::new());
    let mut groups: Vec<(&str, Vec<&RepoSize>)> =
        if has_groups { languages.into_iter().collect() } else { vec![("", repos.iter().collect())] };
    for (index, (language, members)) in groups.iter_mut().enumerate() {
        members.sort_by_key(|row| std::cmp::Reverse(row.bugs));
        let bugs: Option<usize> = members.iter().map(|row| row.bugs).sum();
        let bugs = bugs.map(|bugs| format!(", {}", counted(bugs, "bug"))).unwrap_or_default();
        rows.extend(has_groups.then(|| Row::heading(format!("{language}{bugs}"))));
        rows.extend(members.iter().map(|row| {
            let tip = Tip::new(&row.repo, Selection::Repo { repo: row.repo.clone() })
                .line(row.bugs.map_or("Its bugs are not known yet".to_owned(), |bugs| counted(bugs, "reference bug")))
                .line(row.fix_commits.map(|commits| counted(commits, "bug-fixing commit")))
                .line(row.domain.clone().or_else(|| row.language.clone()))
                .line(published(row).map(|bugs| format!("{PAPER}: {}", counted(bugs, "bug"))));
            let bar = Cell::text(or_dash(row.bugs, count)).bar(0.0, as_f64(row.bugs), canvas.palette.series(index));
            Row::new(short_name(&row.repo, &names), vec![bar.dot(as_f64(published(row)), paper_marker(canvas))], tip)
        }));
    }
    RowChart { panels: vec![Panel::plot(Axis::new("Reference bugs", Unit::Count).with_zero())], rows }.draw(canvas);
    if repos.iter().any(|row| published(row).is_some()) {
        canvas.legend(&[(Key::Marker(paper_marker(canvas)), PAPER.to_owned())]);
    }

    let known = repos.iter().filter(|row| row.bugs.is_some()).count();
    let unknown = format!("The bugs of {} are not known yet.", counted(repos.len() - known, "repository"));
    if known < repos.len() {
        canvas.note(&unknown);
    }
    if known == 0 {
        return unknown;
    }
    let bugs: usize = repos.iter().filter_map(|row| row.bugs).sum();
    let largest = best_by(repos, |row| as_f64(row.bugs)).filter(|_| known > 1 && bugs > 0);
    let largest =
        largest.map(|row| format!(", with {} in {}", or_dash(row.bugs, count), short_name(&row.repo, &names)));
    format!(
        "The view holds {} in {}{}.{}",
        counted(bugs, "reference bug"),
        counted(known, "repository"),
        largest.unwrap_or_default(),
        if known < repos.len() { format!(" {unknown}") } else { String::new() }
    )
}

pub fn fix_activity(canvas: &mut Canvas, months: &[MonthlyFixes]) -> String {
    let by_repo = grouped(months, |row| row.repo.as_deref().unwrap_or_default());
    let names: Vec<&str> = by_repo.keys().copied().collect();
    let columns: Vec<String> = grouped(months, |row| &row.month).into_keys().map(str::to_owned).collect();
    let has_room_for_numbers = canvas.width() - 110.0 > 12.0 * columns.len() as f64;
    let row = |(repo, own): (&&str, &Vec<&MonthlyFixes>)| {
        let total: usize = own.iter().map(|month| month.commits).sum();
        let cell = |column: &String| {
            let Some(month) = own.iter().find(|month| month.month == *column) else { return GridCell::default() };
            let title = format!("{}, {column}", month.repo.as_deref().unwrap_or("All repositories"));
            let tip = Tip::new(title, Selection::FixActivity { repo: month.repo.clone(), month: column.clone() }).line(
                format!("{}: {} of {}", share(month.share), count(month.commits), counted(total, "bug-fixing commit")),
            );
            let text =
                month.share.filter(|_| has_room_for_numbers).map(|share| fixed(100.0 * share, 0)).unwrap_or_default();
            GridCell { value: month.share, text, is_best: false, tip: Some(tip) }
        };
        let (label, kind) =
            if repo.is_empty() { ("All", RowKind::Profile) } else { (short_name(repo, &names), RowKind::Plain) };
        GridRow { label: label.to_owned(), side: count(total), kind, cells: columns.iter().map(cell).collect() }
    };
    let rows = by_repo.iter().map(row).collect();
    let bar = Some(("Share of the row's commits (%)".to_owned(), Unit::Percent));
    Grid { columns, ends_in_summary: false, side_title: "n", rows, bar }.draw(canvas);
    canvas.note("The bars pool the repositories, and the dashed line is an even pace.");

    let pooled: Vec<&MonthlyFixes> = months.iter().filter(|row| row.repo.is_none()).collect();
    let extreme = |sign: f64| leaders(&pooled, |row| Some(sign * row.commits as f64), |row| &row.month);
    match extreme(-1.0).zip(extreme(1.0)) {
        Some(((least, quiet), (most, busy))) if least.commits < most.commits => {
            format!(
                "Bug-fixing commits a month run from {} in {quiet} to {} in {busy}.",
                count(least.commits),
                count(most.commits)
            )
        }
        even => format!("Each month has {}.", counted(even.map_or(0, |even| even.0.0.commits), "bug-fixing commit")),
    }
}

pub fn contamination(canvas: &mut Canvas, tests: &[RankTest]) -> String {
    let is_telling = |test: &RankTest| test.cutoff.as_deref() == Some("inside");
    let is_significant = |test: &RankTest| test.p_holm.is_some_and(|p| p < SIGNIFICANCE);
    let is_wide = !canvas.is_narrow();
    let row = |(index, test): (usize, &RankTest)| {
        let config = test.config.as_deref().unwrap_or(&test.run_id);
        let siblings = |tests: &[RankTest]| {
            tests.iter().filter(|other| other.config.is_some() && other.config == test.config).count()
        };
        let label =
            if siblings(tests) > 1 { format!("{config} #{}", siblings(&tests[..=index])) } else { config.to_owned() };
        let (marker, d) = (canvas.marker_of(config), or_dash(test.d, |d| fixed(d, 3)));
        let tip = Tip::new(&test.run_id, Selection::Run { run_id: test.run_id.clone() })
            .line(format!("D = {d}, n = {} matched bugs", or_dash(test.matched, count)))
            .line(format!(
                "p = {}, and {} after Holm's correction",
                or_dash(test.p, p_value),
                or_dash(test.p_holm, p_value)
            ))
            .line(test.cutoff.as_ref().map(|cutoff| format!("Knowledge cut-off against the window: {cutoff}")));
        let mut cells = vec![Cell::text(d).dot(test.d, if is_telling(test) { marker } else { marker.hollow() })];
        cells.extend(is_wide.then(|| Cell::text(or_dash(test.matched, count))));
        cells.extend([test.p, test.p_holm].map(|p| Cell::text(or_dash(p, p_value))));
        Row::new(label, cells, tip).emphasised_if(is_significant(test))
    };
    let mut panels = vec![Panel::plot(Axis::new("Distance D", Unit::Plain).with_zero())];
    panels.extend(is_wide.then(|| Panel::column("Matched")));
    panels.extend([Panel::column("p"), Panel::column("Holm")]);
    RowChart { panels, rows: tests.iter().enumerate().map(row).collect() }.draw(canvas);
    let marker = paper_marker(canvas).sized(2.5);
    canvas.legend(&[
        (
            Key::Marker(crate::style::Marker { hollow: false, ..marker }),
            "Knowledge cut-off inside the window".to_owned(),
        ),
        (Key::Marker(marker), "Outside it or unknown: the test shows nothing".to_owned()),
    ]);

    let (significant, telling) = (
        tests.iter().filter(|test| is_significant(test)).count(),
        tests.iter().filter(|test| is_telling(test)).count(),
    );
    format!(
        "A preference for earlier or later fixes shows in {significant} of {} (Holm's p < {SIGNIFICANCE}); the knowledge cut-off is known to lie inside the window for {telling}.",
        counted(tests.len(), "run")
    )
}
