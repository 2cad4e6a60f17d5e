use probe_analysis::tables::*;
use probe_analysis::{Analysis, Error, Result, remedies};
use probe_figures::Canvas;
use probe_figures::draw;
use probe_model::Dimension;
use probe_model::results::Gap;

use super::options::{self, A, B, BY, CURVES, LAYOUT, MAX_BUGS, METRIC, OVERLAY, PANEL, PERMUTATIONS};
use super::{Context, View, control};

const MAIN: &str = "Main";
const SCORES: &str = "Scores";
const COMPARE_SECTION: &str = "Compare";
const REPEATS: &str = "Repeated runs";
const FINDINGS: &str = "Findings";
const REFERENCE: &str = "Reference set";

pub static VIEWS: &[View] = &[
    View {
        name: "overview",
        label: "Overview",
        title: "Leaderboard, and F1 against cost",
        section: MAIN,
        in_paper: "Table 3, Figure 4",
        method: "Scores",
        options: &[&PANEL, &OVERLAY],
        tables: &[&LEADERBOARD, &RUNS],
        draw: overview,
    },
    View {
        name: "by-repo",
        label: "Repositories",
        title: "Scores by repository",
        section: MAIN,
        in_paper: "Tables 12 and 13",
        method: "By repository",
        options: &[&METRIC, &OVERLAY],
        tables: &[&BY_REPO, &POOLED, &ROW_MEANS],
        draw: |context, canvas| {
            let metric = options::metric(context.option(&METRIC));
            let (cells, pooled, means) =
                (context.rows(&BY_REPO)?, context.optional_rows(&POOLED)?, context.rows(&ROW_MEANS)?);
            Ok(draw::by_repo(canvas, metric, &cells, &pooled, &means, &context.paper_rows(&ROW_MEANS)?))
        },
    },
    View {
        name: "taxonomy",
        label: "Bug types",
        title: "Bug types: agents against maintainers",
        section: MAIN,
        in_paper: "Tables 4 and 20",
        method: "Bug types and triggers",
        options: &[&BY, &OVERLAY],
        tables: &[&TAXONOMY, &FAMILIES],
        draw: |context, canvas| {
            let (dimension, table) = if context.option(&BY) == "family" {
                (Dimension::Family, &FAMILIES)
            } else {
                (Dimension::Category, &TAXONOMY)
            };
            gaps(context, canvas, dimension, table, (context.option(&BY) == "extremes").then_some(5))
        },
    },
    View {
        name: "divergence",
        label: "Divergence",
        title: "Distances between distributions of bug types",
        section: MAIN,
        in_paper: "Figure 6",
        method: "Divergence",
        options: &[&LAYOUT],
        tables: &[&DIVERGENCE],
        draw: |context, canvas| {
            let draw =
                if context.option(&LAYOUT) == "matrix" { draw::divergence_matrix } else { draw::divergence_strip };
            Ok(draw(canvas, &context.rows(&DIVERGENCE)?))
        },
    },
    View {
        name: "ensemble",
        label: "Ensembles",
        title: "Ensembles, from union to intersection",
        section: MAIN,
        in_paper: "Figure 9",
        method: "Ensembles",
        options: &[&CURVES],
        tables: &[&ENSEMBLE],
        draw: |context, canvas| Ok(draw::ensemble(canvas, &context.rows(&ENSEMBLE)?, context.option(&CURVES) == "all")),
    },
    View {
        name: "separability",
        label: "Separability",
        title: "Which neighbours really differ",
        section: SCORES,
        in_paper: "",
        method: "Intervals and separability",
        options: &[],
        tables: &[&SEPARABILITY],
        draw: |context, canvas| Ok(draw::separability(canvas, &context.rows(&SEPARABILITY)?)),
    },
    View {
        name: "like-for-like",
        label: "Like for like",
        title: "Scores on the repositories that all runs share",
        section: SCORES,
        in_paper: "Table 11",
        method: "Like for like, and harnesses",
        options: &[&OVERLAY],
        tables: &[&LIKE_FOR_LIKE],
        draw: |context, canvas| {
            let (scores, repos) = (context.rows(&LIKE_FOR_LIKE)?, common_repos(context.scope)?);
            let repos: Vec<String> = repos.into_iter().map(str::to_owned).collect();
            Ok(draw::leaderboard(canvas, &scores, &repos, repos.len(), &context.paper_rows(&LIKE_FOR_LIKE)?))
        },
    },
    View {
        name: "harness",
        label: "Harnesses",
        title: "One model under different harnesses",
        section: SCORES,
        in_paper: "Table 5",
        method: "Like for like, and harnesses",
        options: &[&OVERLAY],
        tables: &[&HARNESS],
        draw: |context, canvas| Ok(draw::harness(canvas, &context.rows(&HARNESS)?, &context.paper_rows(&HARNESS)?)),
    },
    View {
        name: "correlations",
        label: "Correlations",
        title: "What recall goes with",
        section: SCORES,
        in_paper: "The correlations in its text",
        method: "Correlations",
        options: &[],
        tables: &[&CORRELATIONS],
        draw: |context, canvas| {
            let (statistics, means, scores) = (
                context.rows(&CORRELATIONS)?,
                context.supporting_rows(&ROW_MEANS)?,
                context.supporting_rows(&LEADERBOARD)?,
            );
            Ok(draw::correlations(canvas, &statistics, &means, &scores, context.repos_in_view()))
        },
    },
    View {
        name: "recall-bound",
        label: "Bound on recall",
        title: "What the filter lets through: an upper bound on recall",
        section: SCORES,
        in_paper: "",
        method: "The bound on recall",
        options: &[],
        tables: &[&RECALL_BOUND, &CANDIDATES],
        draw: |context, canvas| Ok(draw::recall_bound(canvas, &context.rows(&RECALL_BOUND)?, context.repos_in_view())),
    },
    View {
        name: "compare",
        label: "Two finders",
        title: "Two configurations, bug by bug",
        section: COMPARE_SECTION,
        in_paper: "",
        method: "Comparing configurations",
        options: &[&A, &B],
        tables: &[&COMPARE],
        draw: |context, canvas| Ok(draw::compare(canvas, &context.rows(&COMPARE)?)),
    },
    View {
        name: "unique",
        label: "Unique finds",
        title: "What one finds alone, and what nobody finds",
        section: COMPARE_SECTION,
        in_paper: "",
        method: "Comparing configurations",
        options: &[],
        tables: &[&UNIQUE, &REACH],
        draw: |context, canvas| Ok(draw::unique(canvas, &context.rows(&UNIQUE)?, &context.rows(&REACH)?[0])),
    },
    View {
        name: "combinations",
        label: "Best by count",
        title: "The best combination of each size",
        section: COMPARE_SECTION,
        in_paper: "",
        method: "Comparing configurations",
        options: &[],
        tables: &[&COMBINATIONS],
        draw: |context, canvas| Ok(draw::combinations(canvas, &context.rows(&COMBINATIONS)?)),
    },
    View {
        name: "budget",
        label: "Best by budget",
        title: "The best combination for a budget",
        section: COMPARE_SECTION,
        in_paper: "",
        method: "Comparing configurations",
        options: &[&options::BUDGET],
        tables: &[&BUDGET],
        draw: |context, canvas| Ok(draw::budget(canvas, &context.rows(&BUDGET)?, context.scope.parameters.budget_usd)),
    },
    View {
        name: "reruns",
        label: "Reruns",
        title: "The spread and the overlap of reruns",
        section: REPEATS,
        in_paper: "The spreads in its text",
        method: "Reruns",
        options: &[&OVERLAY],
        tables: &[&RERUNS],
        draw: |context, canvas| {
            Ok(draw::reruns(
                canvas,
                &context.rows(&RERUNS)?,
                &context.optional_rows(&RUNS)?,
                &context.paper_rows(&RERUNS)?,
            ))
        },
    },
    View {
        name: "overlap",
        label: "Overlap by type",
        title: "Overlap with other runs and with maintainers",
        section: REPEATS,
        in_paper: "Figure 7",
        method: "Overlap by type",
        options: &[],
        tables: &[&OVERLAP],
        draw: |context, canvas| Ok(draw::overlap(canvas, &context.rows(&OVERLAP)?)),
    },
    View {
        name: "rediscovery",
        label: "Rediscovery",
        title: "Whether other models find the same bugs",
        section: REPEATS,
        in_paper: "Figure 8",
        method: "Rediscovery",
        options: &[],
        tables: &[&REDISCOVERY],
        draw: |context, canvas| Ok(draw::rediscovery(canvas, &context.rows(&REDISCOVERY)?)),
    },
    View {
        name: "discovery",
        label: "Discovery model",
        title: "How often a finding recurs, observed and fitted",
        section: REPEATS,
        in_paper: "Figure 12, Tables 22 and 23",
        method: "Models of discovery",
        options: &[],
        tables: &[&DISCOVERY, &SPECTRUM],
        draw: |context, canvas| {
            Ok(draw::discovery(canvas, &context.rows(&DISCOVERY)?, &context.optional_rows(&SPECTRUM)?))
        },
    },
    View {
        name: "growth",
        label: "Union growth",
        title: "How the union grows with more runs",
        section: REPEATS,
        in_paper: "The growth in its text",
        method: "Models of discovery",
        options: &[&MAX_BUGS],
        tables: &[&GROWTH, &UNION_BOUND],
        draw: |context, canvas| {
            Ok(draw::growth(canvas, &context.rows(&GROWTH)?, &context.optional_rows(&UNION_BOUND)?))
        },
    },
    View {
        name: "triggers",
        label: "Triggers",
        title: "What it takes to trigger a bug",
        section: FINDINGS,
        in_paper: "Table 21",
        method: "Bug types and triggers",
        options: &[&OVERLAY],
        tables: &[&TRIGGERS],
        draw: |context, canvas| gaps(context, canvas, Dimension::Trigger, &TRIGGERS, None),
    },
    View {
        name: "validity",
        label: "Validity",
        title: "Validity against precision",
        section: FINDINGS,
        in_paper: "Figure 5, Table 14",
        method: "Validity",
        options: &[&OVERLAY],
        tables: &[&VALIDITY, &VALIDITY_SPLIT],
        draw: |context, canvas| {
            let (scores, splits) = (context.rows(&VALIDITY)?, context.optional_rows(&VALIDITY_SPLIT)?);
            Ok(draw::validity(canvas, &scores, &splits, &context.paper_rows(&VALIDITY)?))
        },
    },
    View {
        name: "extrapolation",
        label: "Unfixed findings",
        title: "Precision against ten years of fixes",
        section: FINDINGS,
        in_paper: "The extrapolation in its text",
        method: "Extrapolated precision",
        options: &[],
        tables: &[&EXTRAPOLATION],
        draw: |context, canvas| Ok(draw::extrapolation(canvas, &context.rows(&EXTRAPOLATION)?)),
    },
    View {
        name: "agreement",
        label: "Agreement",
        title: "People's grades against the panel",
        section: FINDINGS,
        in_paper: "Table 15",
        method: "Validity",
        options: &[],
        tables: &[&AGREEMENT, &KAPPA],
        draw: |context, canvas| Ok(draw::agreement(canvas, &context.rows(&AGREEMENT)?, &context.rows(&KAPPA)?[0])),
    },
    control::PAIRED_VIEW,
    control::BELIEFS_VIEW,
    control::STOPPING_VIEW,
    control::READINGS_VIEW,
    control::LEADS_VIEW,
    control::BENCHMARK_VIEW,
    View {
        name: "funnel",
        label: "Reference set",
        title: "From commits to reference bugs",
        section: REFERENCE,
        in_paper: "Table 1",
        method: "The funnel",
        options: &[],
        tables: &[&FUNNEL, &DROPS],
        draw: |context, canvas| Ok(draw::funnel(canvas, &context.rows(&FUNNEL)?, context.repos_in_view())),
    },
    View {
        name: "repos",
        label: "Bug counts",
        title: "Reference bugs per repository",
        section: REFERENCE,
        in_paper: "Figure 2, Tables 2 and 6",
        method: "The reference set",
        options: &[&OVERLAY],
        tables: &[&REPOS, &REPO_SUMMARY],
        draw: |context, canvas| Ok(draw::repos(canvas, &context.rows(&REPOS)?, &context.paper_rows(&REPOS)?)),
    },
    View {
        name: "bug-pool",
        label: "Bug pool",
        title: "The bug pool and the ceiling on precision",
        section: REFERENCE,
        in_paper: "Figure 3, Tables 8 and 9",
        method: "The bug pool",
        options: &[&OVERLAY],
        tables: &[&BUG_POOL, &POOL_PARAMETERS, &HELD_OUT, &FIX_POSITIONS],
        draw: |context, canvas| {
            let (fits, positions) = (context.rows(&BUG_POOL)?, context.optional_rows(&FIX_POSITIONS)?);
            Ok(draw::bug_pool(canvas, &fits, &positions, &context.paper_rows(&BUG_POOL)?))
        },
    },
    View {
        name: "fix-activity",
        label: "Fix activity",
        title: "Bug-fixing commits by month",
        section: REFERENCE,
        in_paper: "Figure 10",
        method: "The reference set",
        options: &[],
        tables: &[&FIX_ACTIVITY],
        draw: |context, canvas| Ok(draw::fix_activity(canvas, &context.rows(&FIX_ACTIVITY)?)),
    },
    View {
        name: "contamination",
        label: "Contamination",
        title: "Whether earlier fixes are found more often",
        section: REFERENCE,
        in_paper: "Tables 16 and 17",
        method: "Contamination",
        options: &[&PERMUTATIONS],
        tables: &[&CONTAMINATION, &CUTOFFS],
        draw: |context, canvas| Ok(draw::contamination(canvas, &context.rows(&CONTAMINATION)?)),
    },
];

fn overview(context: &Context, canvas: &mut Canvas) -> Result<String> {
    let (scores, paper, repos) =
        (context.rows(&LEADERBOARD)?, context.paper_rows(&LEADERBOARD)?, context.repos_in_view());
    let cost = |canvas: &mut Canvas| {
        draw::cost(canvas, &scores, &context.optional_rows(&RUNS)?, repos, &paper).ok_or_else(|| {
            Error::missing(
                "No run that covers the view has a known cost, so F1 cannot be set against it.",
                remedies::COST,
            )
        })
    };
    if context.option(&PANEL) == "cost" {
        return cost(canvas);
    }
    let ranking = draw::leaderboard(canvas, &scores, &[], repos, &paper);
    match (context.option(&PANEL) == "both").then(|| cost(canvas)) {
        Some(Err(Error::Missing(missing))) => context.note(missing.what),
        Some(Err(error)) => return Err(error),
        _ => {}
    }
    Ok(ranking)
}

fn gaps(
    context: &Context,
    canvas: &mut Canvas,
    dimension: Dimension,
    table: &'static Analysis<Gap>,
    extremes: Option<usize>,
) -> Result<String> {
    let (rows, paper) = (context.rows(table)?, context.paper_rows(table)?);
    if !paper.is_empty() && !rows.iter().any(|row| paper.iter().any(|other| other.category == row.category)) {
        context.note("The study uses none of the paper's labels, so there is nothing to overlay.".to_owned());
    }
    Ok(draw::gaps(canvas, dimension, &rows, extremes, &paper))
}
