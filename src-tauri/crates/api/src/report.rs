//! Every figure and table as files, and one page that holds them all and needs nothing else.

use std::path::{Path, PathBuf};

use anyhow::Result;
use probe_figures::output::ImageFormat;
use probe_figures::typeset::{self, escape_html};
use probe_figures::{Figure, font_faces};
use probe_model::Job;

use crate::export::FigureStyle;
use crate::session::{Answer, MOST_SHOWN};
use crate::verify::{Verification, verify};
use crate::views::options::{METRIC, OptionKind};
use crate::views::{VIEWS, View};
use crate::{Request, Session, TableFormat};

/// The page's own figures are this wide, whatever size the files are made at.
const PAGE_INCHES: f64 = 7.5;

impl Session {
    /// `asked` gives the filter and the options. Returns the page's path.
    pub fn report(
        &self,
        asked: &Request,
        folder: &Path,
        format: ImageFormat,
        style: FigureStyle,
        job: &Job,
    ) -> Result<PathBuf> {
        let report = Report { session: self, asked, folder, format, style, job };
        let sections = VIEWS.iter().map(|view| report.section(view)).collect::<Result<String>>()?;
        let about = &self.dataset.facts.about;
        let filter = asked
            .filter
            .by_flag()
            .map(|(flag, values)| (!values.is_empty()).then(|| format!("{flag}: {}", values.join(", "))));
        let filter =
            Some(filter.into_iter().flatten().collect::<Vec<_>>().join("; ")).filter(|filter| !filter.is_empty());
        let facts = [
            ("Credit", &about.credit),
            ("Licence", &about.licence),
            ("Filter", &filter.or(Some("none".to_owned()))),
            ("Digest", &Some(self.digest.clone())),
        ];
        let facts: String = facts
            .iter()
            .filter_map(|(name, value)| Some(element("p", "muted", &format!("{name}: {}", value.as_ref()?))))
            .collect();
        let contents: String = VIEWS
            .iter()
            .map(|view| format!("<li><a href=\"#{}\">{}</a></li>", view.name, escape_html(view.title)))
            .collect();
        let page = format!(
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'; font-src data:\">\n\
             <meta name=\"viewport\" content=\"width=device-width\">\n<title>{title}</title>\n<style>\n{fonts}{css}</style>\n\
             <h1>{title}</h1>\n{origin}{description}{facts}<nav><ul>{contents}<li><a href=\"#verify\">Verification</a></li></ul></nav>\n\
             {sections}{verification}</html>\n",
            title = escape_html(&about.title),
            fonts = font_faces(),
            css = include_str!("report.css"),
            origin = (self.footnotes("", &asked.filter)?.iter())
                .map(|note| element("p", if note.is_warning { "warning" } else { "muted" }, &note.text))
                .collect::<String>(),
            description = about.description.as_ref().map(|text| element("p", "", text)).unwrap_or_default(),
            verification = verification(&verify(&self.path)?.0),
        );
        self.write(&folder.join("index.html"), page.as_bytes())
    }
}

struct Report<'a> {
    session: &'a Session,
    asked: &'a Request,
    folder: &'a Path,
    format: ImageFormat,
    style: FigureStyle,
    job: &'a Job,
}

impl Report<'_> {
    fn section(&self, view: &View) -> Result<String> {
        if self.job.is_cancelled() {
            return Err(probe_analysis::Error::Cancelled.into());
        }
        let mut html = format!("<section id=\"{}\">\n{}", view.name, element("h2", "", view.title));
        html.extend(
            (!view.in_paper.is_empty()).then(|| element("p", "muted", &format!("In the papers: {}.", view.in_paper))),
        );
        let mut said = Vec::new();
        let mut once = |class: &str, text: String| {
            let html = if said.contains(&text) { String::new() } else { element("p", class, &text) };
            said.push(text);
            html
        };
        for (stem, request) in variants(view, self.asked) {
            let (file, session) = (format!("figures/{stem}.{}", self.format.extension()), self.session);
            let drawn =
                session.draw(&request, self.style.width_inches, self.style.theme, self.style.with_data, self.job)?;
            if let Some(missing) = &drawn.page.missing {
                html += &once("", format!("{} {}", missing.what, missing.remedy));
                self.remove_stale(&file);
                continue;
            }
            session.write_figure(&drawn, &self.folder.join(&file), self.format, self.style)?;
            // The overview's two panels are worth a file each, but the page has shown them together.
            if request.options.contains_key("panel") {
                continue;
            }
            let page = session.page(&request, PAGE_INCHES, Default::default(), self.job)?;
            html.extend(page.sentence.map(|sentence| once("", sentence)));
            html.extend(page.figure.iter().map(|figure| inline_figure(figure, &file)));
            html.extend(page.notes.into_iter().map(|note| once("muted", note)));
        }
        for table in view.tables {
            html += &self.table(table.name())?;
        }
        if view.options.iter().any(|spec| spec.name == METRIC.name) {
            self.precision_matrix(view.name)?;
        }
        let code = |paragraph: &String| -> String {
            let span = |(place, text): (usize, &str)| {
                if place % 2 == 1 { element("code", "", text).trim_end().to_owned() } else { escape_html(text) }
            };
            format!("<li>{}</li>", paragraph.split('`').enumerate().map(span).collect::<String>())
        };
        Ok(format!(
            "{html}<details><summary>Method</summary><ul>{}</ul></details>\n</section>\n",
            view.info().method.iter().map(code).collect::<String>()
        ))
    }

    fn table(&self, name: &str) -> Result<String> {
        let Answer { request, table, left_out, missing, notes } = self.session.first_rows(
            &Request::new(name, &self.asked.filter, &self.asked.options),
            MOST_SHOWN,
            self.job,
        )?;
        let whole = (left_out > 0).then(|| self.session.answer(&request, self.job)).transpose()?;
        let whole = whole.as_ref().map_or(&table, |whole| &whole.table);
        let mut links = String::new();
        for format in [TableFormat::Csv, TableFormat::Tex, TableFormat::Md] {
            let file = format!("tables/{name}.{}", format.extension());
            // A table that is too long for the page is too long to typeset.
            if missing.is_some() || left_out > 0 && format != TableFormat::Csv {
                self.remove_stale(&file);
                continue;
            }
            self.session
                .write(&self.folder.join(&file), self.session.spell(whole, &request, format, true)?.as_bytes())?;
            links += &format!("<a href=\"{file}\">{file}</a> ");
        }
        let notes: String = notes
            .into_iter()
            .chain(self.session.origin_note(whole.name).map(|note| note.text))
            .map(|note| element("p", "muted", &note))
            .collect();
        let body =
            format!("<div class=scroll>{}</div>{notes}<p class=muted>{links}</p>", typeset::html(&table.printed()));
        Ok(if missing.is_some() {
            String::new()
        } else {
            format!("<details><summary>Table: {}</summary>{body}</details>\n", escape_html(table.title))
        })
    }

    /// The typeset `by-repo` holds one metric, so the other gets files of its own.
    fn precision_matrix(&self, name: &str) -> Result<()> {
        let request =
            Request::new(name, &self.asked.filter, &[(METRIC.name.to_owned(), "precision".to_owned())].into());
        for format in [TableFormat::Tex, TableFormat::Md] {
            let file = format!("tables/{name}-precision.{}", format.extension());
            match self.session.exported_text(&request, format, self.job)? {
                table if table.missing.is_some() => self.remove_stale(&file),
                table => drop(self.session.write(&self.folder.join(file), table.text.as_bytes())?),
            }
        }
        Ok(())
    }

    /// An earlier report's file, under another filter, would pass for part of this one.
    fn remove_stale(&self, file: &str) {
        let _ = std::fs::remove_file(self.folder.join(file));
    }
}

/// The view as it opens, and then with each other value of each of its choices.
fn variants(view: &View, asked: &Request) -> Vec<(String, Request)> {
    let plain = Request::new(view.name, &asked.filter, &asked.options);
    let mut variants = vec![(view.name.to_owned(), plain.clone())];
    for spec in view.options {
        let OptionKind::Choice { values } = spec.kind else { continue };
        for (value, _) in &values[1..] {
            let mut request = plain.clone();
            request.options.insert(spec.name.to_owned(), (*value).to_owned());
            variants.push((format!("{}-{value}", view.name), request));
        }
    }
    variants
}

/// The figure, with each mark's values as a tooltip.
fn inline_figure(figure: &Figure, file: &str) -> String {
    let tooltip = |hit: &probe_figures::Hit| {
        let (area, lines) = (hit.area, std::iter::once(&hit.tip.title).chain(&hit.tip.lines));
        let text = lines.map(|line| escape_html(line)).collect::<Vec<_>>().join("\n");
        format!(
            "<rect x=\"{:.1}\" y=\"{:.1}\" width=\"{:.1}\" height=\"{:.1}\"><title>{text}</title></rect>",
            area.x, area.y, area.width, area.height
        )
    };
    let (drawing, tooltips) =
        (figure.svg.trim_end().trim_end_matches("</svg>"), figure.hits.iter().map(tooltip).collect::<String>());
    format!(
        "<figure>{drawing}<svg viewBox=\"0 0 {} {}\" fill=\"transparent\">{tooltips}</svg></svg>\n\
         <figcaption class=muted><a href=\"{file}\">{file}</a></figcaption></figure>\n",
        figure.width, figure.height
    )
}

fn verification(verification: &Verification) -> String {
    let list = |lines: &[String]| {
        format!("<ul>{}</ul>\n", lines.iter().map(|line| element("li", "", line)).collect::<String>())
    };
    let mut html = "<section id=\"verify\">\n<h2>Verification</h2>\n".to_owned();
    html.extend(verification.problems.iter().map(|problem| element("p", "warning", problem)));
    html.extend(
        verification
            .passes()
            .then(|| element("p", "", "The file is intact, and its records are the ones it was sealed with.")),
    );
    html.extend(
        verification.weaknesses.iter().map(|weakness| element("h3", "", &weakness.title) + &list(&weakness.details)),
    );
    if !verification.edits.is_empty() {
        let scores = verification.score_changes.as_ref().map(typeset::html).unwrap_or_default();
        html += &format!(
            "<h3>Manual edits</h3>{scores}<details><summary>All {}</summary>{}</details>\n",
            verification.edits.len(),
            list(&verification.edits)
        );
    }
    html + "</section>\n"
}

fn element(tag: &str, class: &str, text: &str) -> String {
    let class = if class.is_empty() { String::new() } else { format!(" class={class}") };
    format!("<{tag}{class}>{}</{tag}>\n", escape_html(text))
}
