"""Reads the files of test_schedule_views with a JSON parser and with Graphviz.

Usage: parse_views.py FOLDER timeline | parse_views.py FOLDER plan DOT
"""

import json
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

NAMES = [
    "plain",
    'say "hi" \\',
    '"]; s0 -> s1; //',
    "\\N\\l",
    "<b>&amp;</b>{a|b}",
    "two\nlines\t\x01",
    "d\xe9j\xe0 \U0001f419",
    "100%s%n",
    "cut" + 2 * "\ufffd",
    6 * "\ufffd",
    20000 * "w",
]


def expect(got: object, wanted: object) -> None:
    if got != wanted:
        sys.exit(f"got {got!r:.2000}, wanted {wanted!r:.2000}")


def check_timeline(folder: Path) -> None:
    events = json.loads((folder / "timeline.json").read_text(encoding="utf-8"))["traceEvents"]
    *systems, tick = [event for event in events if event["ph"] == "X"]
    expect([event["name"] for event in systems], NAMES)
    expect(tick["name"], "tick")
    times = [tick["ts"]]
    for event in systems:
        times += [event["ts"], round(event["ts"] + event["dur"], 3)]
    times.append(round(tick["ts"] + tick["dur"], 3))
    expect(times, sorted(times))


def check_plan(folder: Path, dot: str) -> None:
    drawn = subprocess.run([dot, "-Tsvg", folder / "plan.dot"], stdout=subprocess.PIPE, check=True)
    labels = {
        group.findtext("{*}title"): "".join(text.text or "" for text in group.findall("{*}text"))
        for group in ElementTree.fromstring(drawn.stdout).findall("{*}g/{*}g")
    }
    wanted = {"cluster_0": '"odd" \\'}
    for i, name in enumerate(NAMES):
        wanted[f"s{i}"] = re.sub("[\x00-\x1f]", lambda found: f"\\x{ord(found[0]):02x}", name)
        if i > 0:
            wanted[f"s{i - 1}->s{i}"] = "A.x" + "write, then write"
    expect(labels, wanted)


if sys.argv[2] == "plan":
    check_plan(Path(sys.argv[1]), sys.argv[3])
else:
    check_timeline(Path(sys.argv[1]))
