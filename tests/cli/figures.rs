use std::fmt::Write;

use probe_api::views::VIEWS;
use probe_api::views::options::OptionKind;
use probe_api::{Options, Request, Session, Theme};

use crate::support::{Desk, SIMULATED, assert_says};

/// The pieces of text in an SVG, in the order that they are drawn.
pub fn labels(svg: &str) -> Vec<&str> {
    svg.split("</text>")
        .filter(|part| part.contains("<text"))
        .map(|part| part.rsplit('>').next().unwrap().trim())
        .collect()
}

/// Every view with each value of each of its choices and switches.
pub fn every_figure() -> Vec<Request> {
    let request = |view: &str, option: &str, value: &str| {
        Request::new(
            view,
            &Default::default(),
            &Options::from([(option.into(), value.into()), ("permutations".into(), "100".into())]),
        )
    };
    let mut requests = Vec::new();
    for view in VIEWS {
        requests.push(request(view.name, "overlay", "off"));
        for spec in view.options {
            match spec.kind {
                OptionKind::Choice { values } => {
                    requests.extend(values[1..].iter().map(|value| request(view.name, spec.name, value.0)))
                }
                OptionKind::Switch => requests.push(request(view.name, spec.name, "on")),
                _ => {}
            }
        }
    }
    requests
}

/// A study of many repositories and 30 configurations, all with long names.
fn crowded(repos: usize) -> Desk {
    let (mut bugs, mut findings) = (
        "bug_id,repo,description,category,fix_index\n".to_owned(),
        "finding_id,run_id,repo,description,category\n".to_owned(),
    );
    let (mut runs, mut matches) = ("run_id,config,model,cost_usd\n".to_owned(), "finding_id,bug_id\n".to_owned());
    let name = |repo: usize| format!("an-organisation/a-repository-with-a-rather-long-name-{repo}");
    for (repo, bug) in (0..repos).flat_map(|repo| (0..3).map(move |bug| (repo, bug))) {
        writeln!(bugs, "{repo}-{bug},{},x,type {bug},{}", name(repo), bug + 1).unwrap();
    }
    for run in 0..30 {
        writeln!(runs, "r{run},A finder that goes by a long name with its settings in it {run},m{run},{}", 1 + run % 4)
            .unwrap();
        for repo in 0..repos {
            writeln!(findings, "f{run}-{repo},r{run},{},x,type {}", name(repo), (run + repo * repo) % 5).unwrap();
            matches.extend((run * (repo + 1) % 7 < 3).then(|| format!("f{run}-{repo},{repo}-{}\n", (run + repo) % 3)));
        }
    }
    Desk::with(&[("bugs.csv", &bugs), ("findings.csv", &findings), ("runs.csv", &runs), ("matches.csv", &matches)])
        .imported()
}

#[test]
fn no_label_collides_or_is_cut_off() {
    let desks = [Desk::example("paper"), Desk::small().imported(), crowded(3), crowded(100)];
    for study in desks.iter().map(|desk| desk.path("s.probe")).chain([SIMULATED.as_str().into()]) {
        let (session, mut drawn) = (Session::open(&study).unwrap(), 0);
        for (request, inches) in every_figure().iter().flat_map(|request| [(request, 3.03), (request, 6.75)]) {
            let page = session.page(request, inches, Theme::Light, &Default::default()).unwrap();
            let warnings = page.figure.inspect(|_| drawn += 1).map(|figure| figure.warnings).unwrap_or_default();
            assert!(warnings.is_empty(), "{request:?} at {inches} in, of {}: {warnings:?}", session.info().title);
        }
        assert!(drawn >= 40, "only {drawn} figures");
    }
}

#[test]
fn a_pdf_has_its_venues_width_and_real_embedded_text() {
    let desk = Desk::small().imported();
    for (size, points) in
        [(["--venue", "icml"], "234 x"), (["--venue", "acl-full"], "453.6 x"), (["--width", "12.7cm"], "360 x")]
    {
        desk.ok(&[&["figure", "s.probe", "by-repo", "-o", "f.pdf", "--config", "A"], &size[..]].concat());
        assert_says(
            &desk.tool("pdfinfo", &["f.pdf"]),
            &[&format!("Page size:       {points}"), &desk.digest("s.probe"), "--config A"],
        );
    }
    let fonts = desk.tool("pdffonts", &["f.pdf"]);
    let fonts: Vec<&str> = fonts.lines().skip(2).collect();
    assert!(
        !fonts.is_empty()
            && fonts.iter().all(|font| font.contains("SourceSans3")
                && font.contains("CID TrueType")
                && font.contains("yes yes yes")),
        "{fonts:?}"
    );
    assert_says(&desk.tool("pdftotext", &["f.pdf", "-"]), &["alpha", "33.3", "Simulated data"]);
}

#[test]
fn the_command_beside_a_figure_remakes_its_bytes() {
    let desk = Desk::small().imported();
    for format in ["svg", "pdf", "png"] {
        let (first, again) = (format!("first/f.{format}"), format!("f.{format}"));
        desk.ok(&[
            "figure",
            "s.probe",
            "by-repo",
            "-o",
            &first,
            "--metric",
            "precision",
            "--config",
            "B",
            "--config",
            "A",
            "--venue",
            "acl",
            "--overlay",
        ]);
        let script = format!(
            "probe() {{ RAYON_NUM_THREADS=1 POLARS_MAX_THREADS=1 '{}' \"$@\"; }}; . first/f.remake.txt",
            crate::support::PROBE
        );
        // Several times, since an order that comes from a hash map is often the same by chance.
        for _ in 0..if format == "pdf" { 8 } else { 1 } {
            desk.tool("sh", &["-c", &script]);
            assert!(desk.bytes(&first) == desk.bytes(&again), "{format}");
        }
    }
    desk.ok(&["verify", "s.probe", "--table", "first/f.data-by-repo.csv", "first/f.paper-row-means.csv"]);
}

#[test]
fn tables_compile_with_pdflatex_whatever_their_names_hold() {
    let desk = Desk::small();
    desk.replace("in/runs.csv", ",B,", ",[B_1] 5% & $x #2 \\input{y} ~^ <é> 語,");
    desk.replace("in/runs.csv", ",C,", ",*C,");
    let desk = desk.imported();
    let paper = Desk::example("paper");
    for table in ["discovery", "by-repo"] {
        paper.ok(&[
            "table",
            "s.probe",
            table,
            "-o",
            desk.path(&format!("out/tables/paper-{table}.tex")).to_str().unwrap(),
        ]);
    }
    desk.ok(&["report", "s.probe", "-o", "out", "--permutations", "100"]);

    let tables = desk.names_in("out/tables").into_iter().filter(|name| name.ends_with(".tex"));
    let body: String = tables.map(|name| format!("\\input{{out/tables/{name}}}\\newpage\n")).collect();
    desk.write("main.tex", format!("\\documentclass{{article}}\\usepackage{{booktabs}}\\pdfpagewidth=30in\\begin{{document}}\n{body}\\end{{document}}\n"));
    desk.tool("pdflatex", &["-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "main.tex"]);
    assert!(!desk.tool("pdffonts", &["main.pdf"]).contains("Type 3"));
    assert_says(
        &desk.tool("pdftotext", &["-layout", "main.pdf", "-"]),
        &["5% & $x #2", "*C", "[U+8A9E]", "Simulated data", "22,197.0"],
    );
}

#[test]
fn every_form_of_a_simulated_table_says_so() {
    let desk = Desk::small().imported();
    for format in ["text", "json", "csv", "md", "tex"] {
        assert_says(&desk.ok(&["table", "s.probe", "leaderboard", "--format", format]).to_lowercase(), &["simulated"]);
    }
}
