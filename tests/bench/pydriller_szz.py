#!/usr/bin/env python3
"""The peer of `probe mine --rules-only`: PyDriller's diffs and SZZ over one window.

It diffs every commit of SNAPSHOT..END along first parents, and runs PyDriller's SZZ on the source files of those whose
subject reads like a fix. That is less than the workbench does, as nothing is anchored and PyDriller gives a merge no
diff. With --fixes, SZZ runs on exactly the commits that the workbench took for fixes. The CPU time includes git's.
"""

import argparse
import csv
import json
import os
import re
import subprocess
import tempfile
import time

from pydriller import Git
from szz_blame import is_source

FIX = re.compile(r"^(fix|bug|rob|sec)\b|^[^:]*\b(fix(e[sd])?|bug)\b[^:]*$", re.IGNORECASE)


def mine(path, arguments, listed):
    repository = Git(path)
    window = repository.repo.git.rev_list("--first-parent", "--reverse", f"{arguments.snapshot}..{arguments.end}")
    counts = dict.fromkeys(("commits", "changed_lines", "fixes", "fixes_with_introducers"), 0)
    for commit in map(repository.get_commit, window.split()):
        counts["commits"] += 1
        files = commit.modified_files
        source = [file for file in files if is_source(file.old_path or file.new_path, [arguments.source_root])]
        counts["changed_lines"] += sum(file.added_lines + file.deleted_lines for file in source)
        is_fix = FIX.search(commit.msg.partition("\n")[0]) if listed is None else commit.hash in listed
        if is_fix and source:
            counts["fixes"] += 1
            # Passing each file spares PyDriller a second diff, and blame on tests and documents.
            introducers = [repository.get_commits_last_modified_lines(commit, file) for file in source if file.old_path]
            counts["fixes_with_introducers"] += any(introducers)
    # This ends GitPython's helper processes, whose time is counted only then.
    repository.repo.close()
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("REPO_PATH", "SNAPSHOT", "END", "SOURCE_ROOT"):
        parser.add_argument(name.lower(), metavar=name)
    parser.add_argument("--fixes", metavar="FILE.csv", help="a table whose column `commit` lists the fixes")
    arguments = parser.parse_args()
    listed = None
    if arguments.fixes:
        with open(arguments.fixes, newline="", encoding="utf-8-sig") as file:
            listed = {row["commit"] for row in csv.DictReader(file)}

    with tempfile.TemporaryDirectory() as copy:
        # PyDriller writes to the configuration of what it opens, so it gets a clone that borrows the objects.
        subprocess.run(["git", "clone", "--quiet", "--shared", "--no-checkout", arguments.repo_path, copy], check=True)
        wall, cpu = time.perf_counter(), sum(os.times()[:4])
        counts = mine(copy, arguments, listed)
        seconds = {"wall_seconds": time.perf_counter() - wall, "cpu_seconds": sum(os.times()[:4]) - cpu}
    print(json.dumps(counts | {name: round(value, 2) for name, value in seconds.items()}))


if __name__ == "__main__":
    main()
