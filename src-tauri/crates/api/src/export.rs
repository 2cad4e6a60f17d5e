//! Writing a figure or a table to a file that can go into a paper.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use probe_figures::output::{self, ImageFormat, Metadata};
use probe_figures::{Theme, typeset};
use probe_model::display::one_line;
use probe_model::{Filter, Job};
use probe_store::Error::{Io, NotAStudy};
use probe_store::{Staged, Study};
use serde::Serialize;
use ts_rs::TS;

use crate::session::{Drawn, paper};
use crate::transfer::cannot_write;
use crate::{Missing, Options, Request, Session, TableFormat, UsageError};

#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct Exported {
    /// The figure or the table, then whatever was written beside it.
    pub files: Vec<PathBuf>,
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Debug)]
pub struct FigureStyle {
    pub width_inches: f64,
    pub theme: Theme,
    /// Whether its data and the command that remakes it are written beside it.
    pub with_data: bool,
}

impl Session {
    /// The format follows from the file's ending.
    pub fn export_figure(&self, request: &Request, target: &Path, style: FigureStyle, job: &Job) -> Result<Exported> {
        let format = ImageFormat::from_extension(&extension(target));
        let format =
            format.ok_or_else(|| UsageError(format!("{} does not end in .svg, .pdf or .png", target.display())))?;
        let drawn = self.draw(request, style.width_inches, style.theme, style.with_data, job)?;
        self.write_figure(&drawn, target, format, style)
    }

    pub fn export_table(&self, request: &Request, target: &Path, format: TableFormat, job: &Job) -> Result<Exported> {
        let table = self.exported_text(request, format, job)?;
        if let Some(missing) = table.missing {
            return Err(nothing_to_write(&request.name, &missing));
        }
        Ok(Exported { files: vec![self.write(target, table.text.as_bytes())?], notes: table.notes })
    }

    pub(crate) fn write_figure(
        &self,
        drawn: &Drawn,
        target: &Path,
        format: ImageFormat,
        style: FigureStyle,
    ) -> Result<Exported> {
        let Drawn { view, request, page, data } = drawn;
        if let Some(missing) = &page.missing {
            return Err(nothing_to_write(view.name, missing));
        }
        let (Some(figure), Some(sentence)) = (&page.figure, &page.sentence) else {
            bail!("{} drew nothing", view.name)
        };
        let width = format!("{}in", style.width_inches);
        let sizing =
            [["--width", &width], ["--theme", "dark"]][..if style.theme == Theme::Dark { 2 } else { 1 }].concat();
        // No file name goes inside the figure, so that its bytes depend on the study's records alone.
        let provenance = self.provenance(&request.command("figure", "STUDY", &sizing));
        let bytes = output::encode(
            figure,
            format,
            &Metadata { title: view.title, description: sentence, provenance: &provenance },
        )?;
        let mut files = vec![self.write(target, &bytes)?];

        for (table, is_papers) in data {
            let (source, prefix) = if *is_papers { (paper()?, "paper") } else { (self, "data") };
            let asked = if *is_papers {
                Request::new(table.name, &Filter::default(), &Options::new())
            } else {
                Request::new(table.name, &request.filter, &request.options)
            };
            let text =
                source.spell(table, &asked.resolved(&crate::views::table(table.name)?.1)?, TableFormat::Csv, true)?;
            files.push(self.write(&target.with_extension(format!("{prefix}-{}.csv", table.name)), text.as_bytes())?);
        }
        if style.with_data {
            let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let command = request.command("figure", &name(&self.path), &[&sizing[..], &["-o", &name(target)]].concat());
            let footnotes = self.footnotes(view.name, &request.filter)?;
            let lines = [view.title, sentence].into_iter().chain(page.notes.iter().map(String::as_str));
            let about: String = lines
                .chain(footnotes.iter().map(|note| note.text.as_str()))
                .map(|line| format!("# {}\n", one_line(line)))
                .collect();
            let alt_text = typeset::escape_latex(sentence);
            let text = format!(
                "{about}#\n# \\Description{{{alt_text}}}\n# Digest of the records: {}\n# In the study's folder, this writes the figure again:\n\n{command}\n",
                self.digest
            );
            files.push(self.write(&target.with_extension("remake.txt"), text.as_bytes())?);
        }
        Ok(Exported { files, notes: page.notes.iter().chain(&figure.warnings).cloned().collect() })
    }

    /// Replaces `target` in one step, unless it is a study.
    pub(crate) fn write(&self, target: &Path, bytes: &[u8]) -> Result<PathBuf> {
        let write = || -> Result<()> {
            if target.is_file() && !matches!(Study::open(target), Err(NotAStudy(_) | Io(_))) {
                bail!("it is a study");
            }
            let file = Staged::new(target, true)?;
            std::fs::write(file.path(), bytes)?;
            Ok(file.commit_unsynced()?)
        };
        write().with_context(|| cannot_write(target))?;
        Ok(target.to_owned())
    }
}

pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().into_owned()
}

fn nothing_to_write(name: &str, missing: &Missing) -> anyhow::Error {
    anyhow::anyhow!("{name} has nothing to show. {} {}", missing.what, missing.remedy)
}
