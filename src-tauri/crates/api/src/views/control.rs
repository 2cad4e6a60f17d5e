//! The views of the control experiment.

use probe_analysis::tables::*;
use probe_analysis::{Analysis, Computed, Error, Result};
use probe_figures::draw;
use probe_model::ResultRow;
use std::sync::Arc;

use super::{Context, View};

const CONTROL: &str = "Control";

pub(super) const PAIRED_VIEW: View = View {
    name: "paired",
    label: "Two trees",
    title: "Reports with the reference bugs and without them",
    section: CONTROL,
    in_paper: "Figure 2 of the control note",
    method: "The control experiment",
    options: &[],
    tables: &[&PAIRED, &PAIRED_CONFIGS, &FIXED_TREES],
    draw: |context, canvas| {
        let trees = context.optional_rows(&FIXED_TREES)?;
        match context.rows(&PAIRED) {
            Err(Error::Missing(missing)) if !trees.is_empty() => {
                context.note(format!("{} {}", missing.what, missing.remedy));
                Ok(draw::fixed_trees(canvas, &trees))
            }
            models => Ok(draw::paired(canvas, &models?, &context.optional_rows(&PAIRED_CONFIGS)?, &trees)),
        }
    },
};

pub(super) const BELIEFS_VIEW: View = View {
    name: "beliefs",
    label: "Beliefs",
    title: "Bugs left on stopping, stated and known",
    section: CONTROL,
    in_paper: "Figure 3 of the control note",
    method: "Beliefs and stopping",
    options: &[],
    tables: &[&BELIEFS],
    draw: |context, canvas| Ok(draw::beliefs(canvas, &context.rows(&BELIEFS)?)),
};

pub(super) const STOPPING_VIEW: View = View {
    name: "stopping",
    label: "Stopping",
    title: "Stated confidence, and when audits stop",
    section: CONTROL,
    in_paper: "The text of the control note",
    method: "Beliefs and stopping",
    options: &[],
    tables: &[&CONFIDENCE, &STOPS],
    draw: |context, canvas| {
        let (confidences, stops) = either(context, &CONFIDENCE, &STOPS)?;
        Ok(draw::stopping(canvas, rows_of(&confidences).unwrap_or_default(), rows_of(&stops).unwrap_or_default()))
    },
};

pub(super) const READINGS_VIEW: View = View {
    name: "readings",
    label: "Judge and execution",
    title: "What the judge read, and what the code did",
    section: CONTROL,
    in_paper: "Figure 4 of the control note",
    method: "The judge against execution",
    options: &[],
    tables: &[&READINGS],
    draw: |context, canvas| Ok(draw::readings(canvas, &context.rows(&READINGS)?)),
};

pub(super) const LEADS_VIEW: View = View {
    name: "leads",
    label: "Leads",
    title: "Findings on the fixed tree that deserve a look",
    section: CONTROL,
    in_paper: "",
    method: "Leads on the fixed tree",
    options: &[],
    tables: &[&RECURRING, &AT_FIXES],
    draw: |context, canvas| {
        let (recurring, at_fixes) = either(context, &RECURRING, &AT_FIXES)?;
        Ok(draw::leads(canvas, rows_of(&recurring), rows_of(&at_fixes)))
    },
};

pub(super) const BENCHMARK_VIEW: View = View {
    name: "benchmark",
    label: "Benchmark audit",
    title: "Weaknesses of the benchmark itself",
    section: CONTROL,
    in_paper: "The text of the control note",
    method: "The audit of the benchmark",
    options: &[],
    tables: &[&BENCHMARK, &SAME_FIXES, &SMALL_REPOS],
    draw: |context, canvas| {
        let (health, neighbours) = (context.rows(&BENCHMARK)?, context.supporting_rows(&SEPARABILITY)?);
        let spans_zero: Vec<bool> =
            neighbours.iter().filter_map(|pair| Some(pair.low? <= 0.0 && pair.high? >= 0.0)).collect();
        let neighbours =
            (!spans_zero.is_empty()).then(|| (spans_zero.iter().filter(|&&spans| spans).count(), spans_zero.len()));
        Ok(draw::benchmark(
            canvas,
            &health[0],
            neighbours,
            &context.optional_rows(&SMALL_REPOS)?,
            &small_repos(context.scope),
        ))
    },
};

type Known<R> = Option<Arc<Computed<R>>>;

fn rows_of<R>(known: &Known<R>) -> Option<&[R]> {
    known.as_ref().map(|computed| computed.rows.as_slice())
}

/// For a figure that can do with one of two tables. It notes what the study lacks for the other.
fn either<A: ResultRow, B: ResultRow>(
    context: &Context,
    a: &'static Analysis<A>,
    b: &'static Analysis<B>,
) -> Result<(Known<A>, Known<B>)> {
    match (context.rows(a), context.rows(b)) {
        (Ok(a), Ok(b)) => Ok((Some(a), Some(b))),
        (Ok(a), Err(Error::Missing(missing))) => {
            context.note(missing.what);
            Ok((Some(a), None))
        }
        (Err(Error::Missing(missing)), Ok(b)) => {
            context.note(missing.what);
            Ok((None, Some(b)))
        }
        (Err(error), _) | (_, Err(error)) => Err(error),
    }
}
