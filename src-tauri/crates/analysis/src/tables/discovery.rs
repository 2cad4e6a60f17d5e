//! Models of repeated discovery, and what they predict of further runs.

use probe_model::display::counted;
use probe_model::results::{DiscoveryCount, DiscoveryFit, UnionBound};
use probe_stats::discovery::{FEWEST_RUNS, Fit, Model, fit_all};
use probe_stats::ratio;

use crate::analysis::Notes;
use crate::clusters::Repeated;
use crate::{Analysis, Error, Result, Scope, remedies};

pub static DISCOVERY: Analysis<DiscoveryFit> = Analysis::new("discovery", "Models of repeated discovery", discovery);
pub static SPECTRUM: Analysis<DiscoveryCount> =
    Analysis::new("spectrum", "Distinct findings seen in exactly k runs", spectrum);
pub static GROWTH: Analysis<DiscoveryCount> =
    Analysis::new("growth", "Distinct findings in the union of k runs", growth);
pub static UNION_BOUND: Analysis<UnionBound> =
    Analysis::new("union-bound", "The share of the union that must be false", union_bound);

/// Growth is predicted out to this many times the runs that were made.
const HORIZON: usize = 3;

struct Fitted<'a> {
    repeated: Repeated<'a>,
    spectrum: Vec<usize>,
    fits: [Fit; 3],
}

fn fitted<'a>(scope: &Scope<'a>, notes: &mut Notes) -> Result<Vec<Fitted<'a>>> {
    let (mut all, mut reasons) = (Vec::new(), Vec::new());
    for repeated in Repeated::all(scope, notes)? {
        let (config, runs) = (repeated.config, repeated.runs.len());
        let spectrum = repeated.clusters(scope, runs).spectrum(runs);
        match fit_all(&spectrum.iter().map(|&count| count as f64).collect::<Vec<_>>()) {
            Some(fits) => all.push(Fitted { repeated, spectrum, fits }),
            None if runs < FEWEST_RUNS => {
                reasons.push(format!("{config} has {}, and a fit needs {FEWEST_RUNS}.", counted(runs, "run")))
            }
            None => {
                reasons.push(format!("{config} has no findings that differ in how many runs report them, so no fit."))
            }
        }
    }
    if all.is_empty() {
        return Err(Error::missing(reasons.join(" "), remedies::REPEATS));
    }
    notes.extend(reasons);
    Ok(all)
}

fn discovery(scope: &Scope, notes: &mut Notes) -> Result<Vec<DiscoveryFit>> {
    let mut rows = Vec::new();
    for Fitted { repeated, spectrum, fits } in fitted(scope, notes)? {
        if fits[2].expected.iter().any(|&expected| expected < 5.0) {
            notes.push(format!(
                "{} expects under five findings for some k, so its χ² and p are rough.",
                repeated.config
            ));
        }
        rows.extend(fits.map(|fit| {
            let size = Some(fit.size).filter(|_| fit.size_is_estimated);
            let row = DiscoveryFit {
                config: repeated.config.to_owned(),
                fit: fit.model.name().to_owned(),
                runs: Some(spectrum.len()),
                distinct: Some(spectrum.iter().sum()),
                chi2: Some(fit.chi2),
                df: Some(fit.df),
                p: Some(fit.p),
                w: Some(fit.w),
                recurrence: Some(fit.model.recurrence()),
                ..DiscoveryFit::default()
            };
            match fit.model {
                Model::Binomial { probability } => DiscoveryFit { pool: size, probability: Some(probability), ..row },
                Model::BetaBinomial { alpha, beta } => {
                    DiscoveryFit { pool: size, alpha: Some(alpha), beta: Some(beta), ..row }
                }
                Model::StableBeta { discount, concentration } => {
                    DiscoveryFit { mass: size, discount: Some(discount), concentration: Some(concentration), ..row }
                }
            }
        }));
    }
    if rows.iter().any(|row| row.alpha.is_some() && row.pool.is_none()) {
        notes.push(
            "A beta-binomial that ends at its bound has no pool size: the bound would set it, not the data.".to_owned(),
        );
    }
    Ok(rows)
}

impl Fitted<'_> {
    fn row(&self, k: usize, observed: Option<usize>, expected: impl Fn(&Fit) -> f64) -> DiscoveryCount {
        let [binomial, beta_binomial, stable_beta] = self.fits.each_ref().map(expected).map(Some);
        DiscoveryCount { config: self.repeated.config.to_owned(), k, observed, binomial, beta_binomial, stable_beta }
    }
}

fn spectrum(scope: &Scope, notes: &mut Notes) -> Result<Vec<DiscoveryCount>> {
    let mut rows = Vec::new();
    for own in fitted(scope, notes)? {
        rows.extend((1..).zip(&own.spectrum).map(|(k, &seen)| own.row(k, Some(seen), |fit| fit.expected[k - 1])));
    }
    Ok(rows)
}

fn growth(scope: &Scope, notes: &mut Notes) -> Result<Vec<DiscoveryCount>> {
    let mut rows = Vec::new();
    for own in fitted(scope, notes)? {
        let made = own.spectrum.len();
        let observed = |runs: usize| (runs <= made).then(|| own.repeated.clusters(scope, runs).shown().count());
        rows.extend(
            (1..=HORIZON * made).map(|runs| own.row(runs, observed(runs), |fit| fit.size * fit.model.union(runs))),
        );
    }
    Ok(rows)
}

fn union_bound(scope: &Scope, notes: &mut Notes) -> Result<Vec<UnionBound>> {
    let (max_bugs, mut rows) = (scope.parameters.max_bugs, Vec::new());
    for repeated in Repeated::all(scope, notes)? {
        let mut distinct = vec![0; scope.facts.repos.len()];
        for finding in repeated.clusters(scope, repeated.runs.len()).shown().filter_map(|cluster| cluster.shown) {
            distinct[scope.facts.findings[finding as usize].repo as usize] += 1;
        }
        rows.extend(repeated.repos.iter().map(|&repo| UnionBound {
            config: repeated.config.to_owned(),
            repo: scope.repo_name(repo).to_owned(),
            distinct: Some(distinct[repo as usize]),
            max_bugs: Some(max_bugs),
            false_share: ratio(max_bugs as f64, distinct[repo as usize] as f64).map(|room| (1.0 - room).max(0.0)),
        }));
    }
    Ok(rows)
}
