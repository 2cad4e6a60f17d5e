"""Keeps the pilot's answers, by request id, with quoted code replaced by its place in the repositories.

usage: pack.py pack|unpack ANSWERS.jsonl CLONE...    (the three clones, in the order of repositories.json)
"""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any, Callable

HERE = Path(__file__).parent
PACKED = HERE / "answers.jsonl"
PILOT = ("opshin", "jsonschema", "msgpack")
QUOTING = {"code_snippet", "quote", "decisive_evidence", "poc", "suggested_fix", "document"}


def corpus(clones: list[str]) -> str:
    presets = json.loads((HERE.parent / "repositories.json").read_text())
    presets = [preset for preset in presets if any(name in preset["repo"].lower() for name in PILOT)]
    text = ""
    for preset, clone in zip(presets, clones, strict=True):
        window, root = f"{preset['snapshot']}..{preset['window_end']}", preset["source_root"]
        for words in (["grep", "-hI", "", preset["snapshot"], "--", root], ["log", "-p", window, "--", root]):
            text += subprocess.check_output(["git", "-C", clone, *words]).decode(errors="replace")
    return text


def rewrite(value: Any, change: Callable[[str], str], key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: rewrite(item, change, name) for name, item in value.items()}
    if isinstance(value, list):
        return [rewrite(item, change, key) for item in value]
    return change(value) if isinstance(value, str) and key in QUOTING else value


def main(action: str, answers: str, *clones: str) -> None:
    code = corpus(list(clones))

    def point(line: re.Match[str]) -> str:
        return line[0] if (start := code.find(line[0])) < 0 else f"⟦{start}+{len(line[0])}⟧"

    def follow(place: re.Match[str]) -> str:
        return code[int(place[1]) :][: int(place[2])]

    if action == "pack":
        done = len(PACKED.read_text().splitlines()) if PACKED.exists() else 0
        source, target = Path(answers).read_text().splitlines()[done:], PACKED.open("a")
        pattern, change = r"[^\s+-].{10,}\S", point
    else:
        source, target = PACKED.read_text().splitlines(), open(answers, "x")
        pattern, change = r"⟦(\d+)\+(\d+)⟧", follow
    with target:
        for line in source:
            print(json.dumps(rewrite(json.loads(line), lambda text: re.sub(pattern, change, text))), file=target)


main(*sys.argv[1:])
