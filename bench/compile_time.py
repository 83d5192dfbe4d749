#!/usr/bin/env python3
"""Times the compilation of two generated files, as C11 and C++20: 100 systems at -O2, and the
declarations of 40 archetypes of 25 components with no flags.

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
WIDE_ARCHETYPES = 40
WIDE_COMPONENTS = 25

VEC3 = "CADRE_STRUCT(Vec3, CADRE_FIELD(float, x), CADRE_FIELD(float, y), CADRE_FIELD(float, z));"

# Five kinds of component, in equal numbers.
COMPONENTS = [
    "CADRE_REQUIRED(Vec3, position{c})",
    "CADRE_REQUIRED(float, health{c})",
    "CADRE_OPTIONAL(int32_t, poison{c})",
    "CADRE_REQUIRED(Kind0Ref, target{c}, .on_delete = CADRE_CLEAR)",
    "CADRE_TAG(asleep{c})",
]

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


def prologue(kinds: range) -> list[str]:
    return [
        "#include <cadre/cadre.h>",
        f"CADRE_REFS({', '.join(f'Kind{a}' for a in kinds)});",
        VEC3,
    ]


def generate_archetypes() -> str:
    kinds = range(WIDE_ARCHETYPES)
    components = ", ".join(
        COMPONENTS[c % len(COMPONENTS)].format(c=c) for c in range(WIDE_COMPONENTS)
    )
    archetypes = (f"CADRE_ARCHETYPE(Kind{a}, {components});" for a in kinds)
    return "\n".join([*prologue(kinds), *archetypes, ""])


def generate_systems() -> str:
    kinds = range(ARCHETYPES)
    return "\n".join(
        [
            *prologue(kinds),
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
    cases: list[tuple[str, str, list[str], int]] = [
        ("systems", generate_systems(), ["-O2"], 5),
        ("archetypes", generate_archetypes(), [], 1),
    ]
    with tempfile.TemporaryDirectory() as folder:
        for name, text, flags, target in cases:
            source = Path(folder, f"{name}.c")
            source.write_text(text)
            for compiler in compilers:
                language = ["-x", "c++", "-std=c++20"] if "++" in compiler else ["-std=c11"]
                command = [compiler, *language, *flags, f"-I{include}", "-c", str(source)]
                start = time.perf_counter()
                subprocess.run(command, cwd=folder, check=True)
                seconds = time.perf_counter() - start
                verdict = "met" if seconds < target else "MISSED"
                print(f"{name:12}{compiler:10} {seconds:6.2f} s    under {target} s {verdict}")


if __name__ == "__main__":
    main()
