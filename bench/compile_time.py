#!/usr/bin/env python3
"""Times the compilation of a generated file with 100 systems, as C11 and C++20, at -O2.

usage: compile_time.py [COMPILER]...    (by default those of gcc and clang that are installed)
"""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ARCHETYPES = 10
SYSTEMS = 100
TARGET_SECONDS = 5

ARCHETYPE = """
CADRE_ARCHETYPE(Kind{a}, CADRE_REQUIRED(Vec3, position), CADRE_REQUIRED(Vec3, velocity),
    CADRE_REQUIRED(float, health), CADRE_REQUIRED(Kind0Ref, target, .on_delete = CADRE_CLEAR),
    CADRE_OPTIONAL(float, poison), CADRE_TAG(asleep));
"""

# Four kinds of system, in equal numbers. {s} keeps the compiler from merging their bodies.
BODIES = [
    """
CADRE_EACH(system{s}, Kind{a}, CADRE_WRITE(position), CADRE_READ(velocity),
    CADRE_READ_GLOBAL(Clock, clock))
{{
    position->x += velocity->x * clock->dt;
    position->y += velocity->y * clock->dt;
    position->z += velocity->z * clock->dt + {s};
}}
""",
    """
CADRE_EACH(system{s}, Kind{a}, CADRE_WRITE(velocity), CADRE_READ(target), CADRE_WITHOUT(asleep),
    CADRE_LOOKUP(Kind0, position, positions))
{{
    velocity->x = CADRE_AT(positions, *target).x * {s};
}}
""",
    """
CADRE_EACH(system{s}, Kind{a}, CADRE_WRITE(health), CADRE_READ(poison),
    CADRE_COMMANDS(Kind{a}, commands))
{{
    *health -= *poison * {s};
    if (*health < 0)
        CADRE_DELETE(commands, Kind{a}, self);
}}
""",
    """
CADRE_SYSTEM(system{s}, CADRE_MATCH(Kind{a}, sleepers, CADRE_WITH(asleep)),
    CADRE_COMMANDS(Kind{a}, commands))
{{
    for (uint32_t i = 0; i < sleepers.count; i++)
        CADRE_SET(commands, Kind{a}, poison, sleepers.refs[i], {s});
    CADRE_CREATE(commands, Kind{a}, .health = {s});
}}
""",
]


def generate() -> str:
    kinds = range(ARCHETYPES)
    return "\n".join(
        [
            "#include <cadre/cadre.h>",
            f"CADRE_REFS({', '.join(f'Kind{a}' for a in kinds)});",
            "CADRE_STRUCT(Vec3, CADRE_FIELD(float, x), CADRE_FIELD(float, y),",
            "    CADRE_FIELD(float, z));",
            "CADRE_STRUCT(Clock, CADRE_FIELD(float, dt));",
            *(ARCHETYPE.format(a=a) for a in kinds),
            *(BODIES[s % len(BODIES)].format(s=s, a=s % ARCHETYPES) for s in range(SYSTEMS)),
            "void declare(cadre_schema *schema)\n{",
            *(f"    CADRE_ADD_ARCHETYPE(schema, Kind{a});" for a in kinds),
            *(f"    CADRE_ADD_SYSTEM(schema, system{s});" for s in range(SYSTEMS)),
            "}\n",
        ]
    )


def main() -> None:
    include = Path(__file__).resolve().parent.parent / "include"
    compilers = sys.argv[1:] or list(filter(shutil.which, ["gcc", "g++", "clang", "clang++"]))
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "systems.c")
        source.write_text(generate())
        for compiler in compilers:
            language = ["-x", "c++", "-std=c++20"] if "++" in compiler else ["-std=c11"]
            command = [compiler, *language, "-O2", f"-I{include}", "-c", str(source)]
            start = time.perf_counter()
            subprocess.run(command, cwd=folder, check=True)
            seconds = time.perf_counter() - start
            verdict = "met" if seconds < TARGET_SECONDS else "MISSED"
            print(f"{compiler:10} {seconds:6.2f} s    under {TARGET_SECONDS} s {verdict}")


if __name__ == "__main__":
    main()
