#!/usr/bin/env python3
"""Checks the SZZ signal of each fix against `git blame -w`.

FILE.csv has the columns `commit` and `szz` (before, after, mixed or unknown). For each commit, git names the lines of
source files that it removes or changes, and blames them in the first parent. A line dates from before the snapshot if
the blamed commit is one of the snapshot's ancestors. Blank lines, comments and hunks that only move white space are
left out. The script shares no code with the workbench, and exits with 1 if the agreement is under the threshold.
"""

import argparse
import ast
import csv
import io
import re
import subprocess
import sys
import tokenize
import warnings
from collections import Counter
from fnmatch import fnmatch

ENDINGS = (".py", ".ts", ".tsx", ".js", ".jsx", ".go", ".rs")
OTHER_FOLDERS = {"tests", "test", "__tests__", "testdata", "vendor", "_vendor", "third_party", "generated"}
OTHER_NAMES = ("test_*.py", "*_test.*", "conftest.py", "tests.rs", "*.test.*", "*.spec.*", "*.d.ts", "*.min.js")
HUNK = re.compile(r"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
BLAMED = re.compile(r"^([0-9a-f]{40}) \d+ \d+", re.MULTILINE)
VERDICTS = {(False, False): "unknown", (True, False): "before", (False, True): "after", (True, True): "mixed"}


def git(repo, *arguments):
    done = subprocess.run(["git", "-C", repo, *arguments], capture_output=True, check=True)
    return done.stdout.decode(errors="replace")


def is_source(path, roots):
    for root in roots:
        prefix = "" if root in ("", ".") else root.strip("/") + "/"
        *folders, name = path.removeprefix(prefix).split("/")
        is_other = OTHER_FOLDERS.intersection(folders) or any(fnmatch(name, other) for other in OTHER_NAMES)
        if path.startswith(prefix) and name.endswith(ENDINGS) and not is_other:
            return True
    return False


def without_python_comments(text):
    """The lines without comments and docstrings, or as they are if this Python cannot parse them."""
    lines = text.split("\n")
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
    except (SyntaxError, ValueError):
        return lines
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        if token.type == tokenize.COMMENT:
            row, column = token.start
            lines[row - 1] = lines[row - 1][:column]
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str):
            lines[node.lineno - 1 : node.end_lineno] = [""] * (node.end_lineno - node.lineno + 1)
    return lines


def code_lines(path, text):
    """Each line without white space, and empty if it is a comment."""
    is_python = path.endswith(".py")
    lines = ["".join(line.split()) for line in (without_python_comments(text) if is_python else text.split("\n"))]
    if is_python:
        return lines
    code, in_comment = [], False
    for line in lines:
        if in_comment or line.startswith("/*"):
            _, end, line = line.partition("*/")
            in_comment = not end
        code.append("" if line.startswith("//") else line)
    return code


def changed_files(repo, commit):
    """The old path and the old and new blob of each file that exists before the commit."""
    fields = iter(git(repo, "diff-tree", "-r", "-z", "-M", "-l0", f"{commit}^", commit).split("\0")[:-1])
    for record in fields:
        mode, _, old, new, status = record.split()
        path = next(fields)
        if status.startswith("R"):
            next(fields)
        if mode.startswith(":100"):
            yield path, old, None if status == "D" else new


def removed_lines(repo, path, old, new):
    before = code_lines(path, git(repo, "cat-file", "blob", old))
    if new is None:
        return [number for number, line in enumerate(before, 1) if line]
    after = code_lines(path, git(repo, "cat-file", "blob", new))
    removed = []
    for hunk in HUNK.findall(git(repo, "diff", "--no-ext-diff", "--no-color", "-w", "-U0", old, new)):
        start, length, new_start, new_length = (int(number or 1) for number in hunk)
        if "".join(before[start - 1 :][:length]) != "".join(after[new_start - 1 :][:new_length]):
            removed += [number for number in range(start, start + length) if before[number - 1]]
    return removed


def blame_verdict(repo, commit, snapshot, ancestors, roots):
    parent = git(repo, "rev-parse", f"{commit}^").strip()
    # Blame may stop at the snapshot's ancestors, since which of them wrote a line makes no difference.
    history = parent if parent in ancestors else f"{snapshot}..{parent}"
    blamed = set()
    for path, old, new in changed_files(repo, commit):
        if is_source(path, roots) and (lines := removed_lines(repo, path, old, new)):
            ranges = [f"-L{line},{line}" for line in lines]
            output = git(repo, "blame", "-w", "--porcelain", *ranges, history, "--", path)
            blamed.update(BLAMED.findall(output))
    return VERDICTS[bool(blamed & ancestors), bool(blamed - ancestors)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repo", metavar="REPO_PATH")
    parser.add_argument("snapshot", metavar="SNAPSHOT")
    parser.add_argument("table", metavar="FILE.csv")
    parser.add_argument("--source-root", action="append", help="give it again for each place to which the root moves")
    parser.add_argument("--threshold", type=float, default=0.95)
    arguments = parser.parse_args()

    with open(arguments.table, newline="", encoding="utf-8-sig") as file:
        table = csv.DictReader(file)
        if not {"commit", "szz"} <= set(table.fieldnames or ()):
            sys.exit(f"{arguments.table} needs the columns commit and szz")
        signals = {row["commit"]: row["szz"] for row in table if row["szz"]}
    if not signals:
        sys.exit(f"{arguments.table} lists no fix")

    ancestors = set(git(arguments.repo, "rev-list", arguments.snapshot, "--").split())
    roots = arguments.source_root or ["."]
    pairs = Counter()
    for commit, signal in signals.items():
        verdict = blame_verdict(arguments.repo, commit, arguments.snapshot, ancestors, roots)
        pairs[signal, verdict] += 1
        if signal != verdict:
            print(f"{commit}: szz says {signal}, blame says {verdict}")
    agreed = sum(count for (signal, verdict), count in pairs.items() if signal == verdict)
    share = agreed / len(signals)
    print(f"{agreed} of {len(signals)} fixes agree ({share:.1%}); {pairs['unknown', 'unknown']} of them blame no line")
    sys.exit(share < arguments.threshold)


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        sys.exit(f"git failed: {error.stderr.decode(errors='replace').strip()}")
