"""Holds the imported code-review study against the counts that withmartian/code-review-benchmark publishes."""

import json
import subprocess
import sys

PUBLISHED = {"augment": 86, "copilot": 73, "bugbot": 60, "qodo": 60, "coderabbit": 54, "greptile": 53,
             "propel": 52, "gemini": 51, "claude": 49, "baz": 40, "kg": 23, "graphite": 12}


def table(name: str) -> list[dict]:
    return json.loads(subprocess.check_output([sys.argv[1], "table", sys.argv[2], name, "--format", "json"]))


recall = {row["config"]: row["recall"] for row in table("leaderboard")}
assert recall == {tool: found / 137 for tool, found in PUBLISHED.items()}, recall
assert table("reach")[0]["found"] == 118
pair = next(row for row in table("combinations") if row["size"] == 2)
assert (pair["configs"], pair["found"]) == ("augment + qodo", 100), pair
print("12 recalls, their union and the best pair agree")
