//! Reading how a test suite went from what its runner printed.

use std::sync::LazyLock;

use regex::Regex;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct TestCounts {
    pub passed: u32,
    pub failed: u32,
    pub skipped: u32,
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

static COLOUR: LazyLock<Regex> = LazyLock::new(|| pattern(r"\x1b\[[0-9;]*m"));
/// "3 passed" as most runners say it, "# pass 3" as TAP does, and "failures=3" as unittest does.
static COUNT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"\b(\d+) (?:tests? )?(pass(?:ed|ing)?|fail(?:ed|ing)?|errors?|skip(?:ped)?|ignored|pending|xfailed)\b",
        r"|^[#ℹ] (pass|fail|skip)(?:ped)? +(\d+)$|(?:\(|, )(failures|errors|skipped|skips)=(\d+)"
    ))
});
/// The lines that sum up tests, and not files or suites.
static SUMMARY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:=* ?\d+ (?:passed|failed|errors?|skipped).* in \d|Tests:? +\d|test result:|\d+ (?:tests? )?(?:pass|fail|pending|skip)\w*(?: \(.*\))?$|[#ℹ] \w+ +\d+$|(?:OK|PASSED|FAILED) \()",
    )
});
static RAN: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^Ran (\d+) tests? in "));
static GO: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^--- (PASS|FAIL|SKIP): "));

/// `None` where no known runner's summary is there.
pub(super) fn read(output: &str) -> Option<TestCounts> {
    let (output, mut counts) = (COLOUR.replace_all(output, ""), None::<TestCounts>);
    let mut add = |word: &str, number: u32| {
        let counts = counts.get_or_insert_default();
        let count = match word.to_lowercase().get(..4) {
            Some("pass") => &mut counts.passed,
            Some("fail" | "erro") => &mut counts.failed,
            _ => &mut counts.skipped,
        };
        *count = count.saturating_add(number);
    };
    for line in output.lines().map(str::trim).filter(|line| SUMMARY.is_match(line)) {
        for found in COUNT.captures_iter(line) {
            let parts: Vec<&str> = found.iter().skip(1).flatten().map(|part| part.as_str()).collect();
            let (number, word) = if parts[0].starts_with(|first: char| first.is_ascii_digit()) {
                (parts[0], parts[1])
            } else {
                (parts[1], parts[0])
            };
            add(word, number.parse().ok()?);
        }
    }
    GO.captures_iter(&output).for_each(|found| add(&found[1], 1));
    let Some(ran) =
        RAN.captures_iter(&output).filter_map(|found| found[1].parse::<u32>().ok()).reduce(u32::saturating_add)
    else {
        return counts;
    };
    let TestCounts { failed, skipped, .. } = counts.unwrap_or_default();
    Some(TestCounts { passed: ran.saturating_sub(failed).saturating_sub(skipped), failed, skipped })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_runners_summary_gives_its_counts() {
        for (output, wanted) in [
            ("FAILED t.py::a - 9 passed\n==== 2 failed, 40 passed, 3 skipped, 1 error in 0.52s ====", (40, 3, 3)),
            ("\x1b[32m7 passed\x1b[0m, 1 warning in 0.1s", (7, 0, 0)),
            ("Ran 10 tests in 0.003s\n\nFAILED (failures=1, errors=2, skipped=3)", (4, 3, 3)),
            ("Ran 5 tests in 0.1s\n\nOK", (5, 0, 0)),
            ("Test Suites: 1 failed, 4 passed, 5 total\nTests:       2 failed, 30 passed, 32 total", (30, 2, 0)),
            (" Test Files  3 passed (3)\n      Tests  21 passed | 1 skipped (22)", (21, 0, 1)),
            ("  12 passing (40ms)\n  2 pending\n  1 failing", (12, 1, 2)),
            ("# tests 9\n# pass 8\n# fail 1\n# skipped 0", (8, 1, 0)),
            (
                "test result: ok. 3 passed; 0 failed; 1 ignored\ntest result: FAILED. 2 passed; 1 failed; 0 ignored",
                (5, 1, 1),
            ),
            ("--- PASS: TestA (0.00s)\n--- FAIL: TestB (0.00s)\n--- PASS: TestC (0.00s)", (2, 1, 0)),
        ] {
            assert_eq!(
                read(output).map(|counts| (counts.passed, counts.failed, counts.skipped)),
                Some(wanted),
                "{output}"
            );
        }
        assert_eq!(read("sh: pytest: not found"), None);
    }
}
