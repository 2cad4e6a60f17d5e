//! A guess from its message alone at whether a commit fixes a bug.

use std::sync::LazyLock;

use regex::Regex;

use crate::rules::pattern;
use crate::window::MERGED_HEADING;

const FIX_TYPES: &str = "fix fixes fixed bugfix hotfix bug rob sec security";
const OTHER_TYPES: &str = "feat feature docs doc chore style sty refactor perf pi test tests tst ci build bld deps \
                           enh maint mnt dev dep rel release revert";
/// What can be fixed without correcting any behaviour.
const CHORES: &str = r"typos?|spelling|grammar|wording|docs?|documentation|doc-?strings?|jsdocs?|readme|changelog|
    lint(s|er|ing)?|eslint|flake8|ruff|mypy|pylint|clippy|prettier|pre-commit|ci|workflows?|deps|deps-dev|
    (code|coding)\ style|merge\ conflicts?|(type\ )(hints?|annotations?)|(unit|integration|e2e)[-\ ]?tests?|tests?|doctests?";

static TYPE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:(?<type>[a-z]+)(?:\((?<scope>[^)]*)\))?!?:|\[(?<tag>[a-z]+)\])\s*(?<rest>.*)"));
static CHORE_SCOPE: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("(?x)^({CHORES}|build|release|examples?)$")));
/// A chore that is the direct object of the fixing, or a word that in code can only end a phrase as one.
static CHORE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"(?x) \b(?:fix(?:e[sd]|ing)?|correct(?:s|ed)?):?\s+
          (?:(?:a|an|the|some|few|two|more|minor|small|various|several|broken|failing|flaky|up)\s+)*
          (?:(?:{CHORES})(?:\s+(?:errors?|failures?|bugs?))?(?:$|[^\w-])
            |(?:build|comments?|formatting|style|whitespace|indentation|links?|examples?|warnings?)\s*(?:$|[.(,]))
          | \b(?:{CHORES})\s+fix(?:es)?\b"
    ))
});
static KEYWORD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x) (?:^|[^\w.`-]) ( (?:bug|hot)-?fix(?:es)? | fix(?:e[sd]|ing)? | bugs? | crash(?:es|ed|ing)?
          | regression | incorrect(?:ly)? | wrong(?:ly)? | broken | ^correct(?:s|ed)? | correctly | ^prevent(?:s|ed)?
          | ^repair(?:s|ed)? | infinite\ (?:loop|recursion) | memory\ leak | race\ condition | deadlock | off[-\ ]by[-\ ]one
          ) (?:$|[^\w-])",
    )
});
/// Words of the list above in their other meanings.
static INNOCENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\bfixed[ -](point|width|size|length|layout|position)|\b(linear|logistic) regression|\bregression tests?")
});
static FEATURE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(add|implement|introduce|support|bump|release)(s|ed)?\b"));
static CLOSES: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(fix(?:e[sd])?):?\s+(?:\S*#\d|https?://\S+/issues/\d)"));
static FIX_BRANCH: LazyLock<Regex> = LazyLock::new(|| pattern(r"[/'](bugfix|hotfix|fix)[-_/](\S*)"));

enum Reading {
    Fix(String),
    NoFix,
    Silent,
}

/// The keyword that marks the commit as a fix, in lower case. A declared type, as in `docs:` or `BUG:`, outranks the
/// words after it. A merge is judged by its title, or without one by the subjects that it brings in.
pub fn fix_keyword(message: &str) -> Option<String> {
    let (own, merged) = message.split_once(MERGED_HEADING).unwrap_or((message, ""));
    let (own, merged) = (own.to_lowercase(), merged.to_lowercase());
    let mut lines = own.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    let subject = own.lines().next()?.trim();
    let is_merge =
        ["merge pull request ", "merge branch ", "merge remote-tracking "].iter().any(|it| subject.starts_with(it));
    let title = if is_merge { lines.nth(1) } else { Some(subject) };

    match title.map_or(Reading::Silent, read) {
        Reading::Fix(keyword) => return Some(keyword),
        Reading::NoFix => return None,
        Reading::Silent => {}
    }
    let branch = FIX_BRANCH.captures(subject).filter(|_| is_merge);
    let branch = branch.map(|found| format!("{} {}", &found[1], found[2].replace(['-', '_', '\''], " ")));
    let brought = merged.lines().filter(|_| title.is_none()).filter_map(|line| line.strip_prefix("- "));
    let fix = |line: &str| if let Reading::Fix(keyword) = read(line) { Some(keyword) } else { None };
    (branch.as_deref().into_iter().chain(brought).find_map(fix)).or_else(|| Some(CLOSES.captures(&own)?[1].to_owned()))
}

fn read(title: &str) -> Reading {
    if let Some(found) = TYPE.captures(title) {
        let declared = found.name("type").or(found.name("tag")).map_or("", |word| word.as_str());
        if OTHER_TYPES.split(' ').any(|other| other == declared) {
            return Reading::NoFix;
        }
        if FIX_TYPES.split(' ').any(|fix| fix == declared) {
            let rest = &found["rest"];
            let is_chore = found.name("scope").is_some_and(|scope| CHORE_SCOPE.is_match(scope.as_str()))
                || CHORE.find(&format!("fix {rest}")).is_some_and(|chore| chore.start() <= "fix ".len());
            return if is_chore { Reading::NoFix } else { Reading::Fix(declared.to_owned()) };
        }
    }
    if FEATURE.is_match(title) && !title.contains("and fix") && !title.contains("to fix") {
        return if title.contains(" missing ") { Reading::Silent } else { Reading::NoFix };
    }
    match KEYWORD.captures(&INNOCENT.replace_all(&CHORE.replace_all(title, " "), " ")) {
        Some(found) => Reading::Fix(found[1].to_owned()),
        None if CHORE.is_match(title) => Reading::NoFix,
        None => Reading::Silent,
    }
}
