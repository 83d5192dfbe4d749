"""Runs `debugged` under gdb or lldb with the printers, and checks what each command shows."""

from __future__ import annotations

import os
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

TOOLS = Path(__file__).resolve().parents[2] / "tools" / "debug"
SKIP = 77

WOLF = (
    "Wolf 2 {at: {x = 1, y = 2.5}, fed: true, home: Den 1, known: count 1 = {[0] = Den 1}, alpha, "
    "scars: 4, scent[7]: 9}"
)

# Each command, and what its output must contain. `show` is the debugger's word for printing.
Steps = list[tuple[str, list[str]]]
STEPS: Steps = [
    ("up", []),
    ("show self", ["= Wolf 2"]),
    ("show dug", ["= provisional Den 1"]),
    ("cadre-entity self", [WOLF]),
    ("continue", []),
    ("up", []),
    ("show nobody", ["= null"]),
    ("show weak", ["= weak Wolf 2:0"]),
    ("show thing", ["= Wolf 2"]),
    ("show alphas", ["count 1", "[0] = Wolf 2"]),
    ("show book", ["page = 12"]),
    (
        "show *world",
        [
            "world of 2 entities in 2 archetypes",
            "Wolf = 1 alive, 0 deleting",
            r'[1] = "the \"old\" oak"',
            "alpha = tag on 2",
            "[2][7] = 9",
            "rain = 3",
        ],
    ),
    ("cadre-entity thing world", [WOLF]),
    ("cadre-entity gone", ["Wolf 1 is free"]),
    ("cadre-entity nobody", ["null"]),
    ("cadre-entity book", ["that is no reference to an entity"]),
    ("cadre-entity wolf book", ["that is no world"]),
]

# For debugged.cpp.
CXX_STEPS: Steps = [
    ("up", []),
    ("show wolf", ["= Wolf 1"]),
    ("show thing", ["= Wolf 1"]),
    ("show world", ["world of 1 entities in 2 archetypes"]),
    (
        "cadre-entity wolf",
        ["Wolf 1 {at: {x = 1, y = 2.5}, age: {years = 4}, rank: empty, dens: count 0}"],
    ),
]

# A value of each type that cadre.natvis shows.
NATVIS_VALUES = {
    "cadre_world": "(*world)",
    "cdr_table": "world->store->tables[1]",
    "cdr_component": "world->store->tables[1].components[0]",
    "cadre_error": "world->error",
    "cadre_weak": "identity",
    "cadre_family_ref": "plain",
    "cadre_string": "((cadre_string *)world->store->components[0].column->head.values)[1]",
    "cadre_slots": "slots",
}


def natvis_steps() -> Steps:
    """No debugger here reads that file, but gdb can tell whether its expressions mean anything."""
    steps: Steps = []
    for view in ElementTree.parse(TOOLS / "cadre.natvis").getroot():
        owner = NATVIS_VALUES[view.attrib["Name"]]
        for node in view.iter():
            text = (node.text or "").strip()
            shown = re.findall(r"{([^,}]+)", text) if node.tag.endswith("DisplayString") else [text]
            for expression in (each for each in [*shown, node.get("Condition", "")] if each):
                qualified = re.sub(r"(?<![.>\w])(?=[a-z])", owner + ".", expression)
                steps.append((f"whatis {qualified}", ["type = "]))
    return steps


def run_gdb(program: str, debugged: str, commands: list[str]) -> list[str]:
    start = [f"source {TOOLS / 'cadre_gdb.py'}", "break look", "run"]
    words = [program, "-nx", "-batch", debugged]
    for command in start + [line for each in commands for line in (r"echo @@\n", each)]:
        words += ["-ex", command.replace("show ", "print ")]
    return run(words, {}).split("@@\n")


def run_lldb(program: str, debugged: str, commands: list[str]) -> list[str]:
    start = [
        f"command script import '{TOOLS / 'cadre_lldb.py'}'",
        "settings set target.disable-aslr false",  # a container may forbid that
        "breakpoint set -n look",
        "run",
    ]
    lines = start + [each.replace("show ", "frame variable ") for each in commands]
    Path("commands").write_text("".join(line + "\n" for line in lines))
    # Debian's lldb 14 looks for its module in the wrong place, and for Python itself on the path.
    modules = Path(program).resolve().parents[1].glob("lib/python3.*/dist-packages")
    paths = {"PYTHONPATH": os.pathsep.join(map(str, modules)), "PATH": os.defpath}
    output = run([program, "-x", "-b", debugged, "-o", "command source -e 0 -c 0 commands"], paths)
    parts = [part.partition("\n")[2] for part in output.split("(lldb) ")]
    return ["".join(parts[: -len(commands)]), *parts[-len(commands) :]]


def run(words: list[str], environment: dict[str, str]) -> str:
    variables = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1", **environment}
    pipe, same = subprocess.PIPE, subprocess.STDOUT
    return subprocess.run(words, stdout=pipe, stderr=same, text=True, env=variables).stdout


def main(name: str, program: str, debugged: str, language: str = "c") -> int:
    steps = CXX_STEPS if language == "c++" else STEPS + natvis_steps() if name == "gdb" else STEPS
    commands = [command for command, _ in steps]
    start, *outputs = (run_gdb if name == "gdb" else run_lldb)(program, debugged, commands)
    if re.search("ptrace.*not permitted|Python scripting is not supported", start):
        print(start)
        return SKIP
    failures = 0 if len(outputs) == len(steps) else 1
    for (command, wanted), output in zip(steps, outputs):
        for text in wanted:
            if text not in output or "Traceback" in output or "Python Exception" in output:
                print(f"`{command}` should show `{text}`, but shows:\n{output}")
                failures += 1
    if failures:
        print(start)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
