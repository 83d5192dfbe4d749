"""Runs `cadre check`, `schema` and `scene`, and gives the JSON Schema to a real validator.

Arguments: the tool, test_scene_write, the dungeon, and then the tests to run.
"""
from __future__ import annotations

import json
import pathlib
import subprocess
import sys
import unittest
from importlib import import_module
from typing import Any

TOOL, WRITER, DUNGEON = sys.argv[1:4]
LEVEL = pathlib.Path(__file__).parents[2] / "examples" / "dungeon" / "level.yaml"
SAMPLES = [pathlib.Path(f"{number}.yaml") for number in range(1, 4)]

GOOD = [
    "{}",
    "{version: 1, $schema: a.json, define: [1], entities: }",
    "entities: [Barge, {$is: Ship, tons: 0xFF, motto: 007, moored: false, log: null}]",
    "entities: {a: {$is: Ship, tons: '3', motto: no, log: {pace: 3, dinghy: {at: [1e3, .nan]}}}}",
    "entities: {a: {$is: Ship, tons: 1, hold: [{$is: Barge}, b], price: {ore: 1, 7: 2}}, b: Barge}",
    "entities: {a: {$is: Ship, tons: 1, cargo: {code: {$bytes: FF}, seal: {$bytes: 01}}}}",
    "entities: {all: [{$is: Barge, $name: b, grade: FINE}, {$is: Barge, follows: b, saw: $null}]}",
    "{define: &a {at: [1, 2]}, entities: [{$is: Barge, <<: *a}]}",
    "{prefabs: {p: {$is: Ship, $abstract: true}}, entities: [{$is: p, tons: 1}]}",
    "{prefabs: {p: {$is: Barge, grade: 1}}, entities: [p, {$is: p, $without: [grade]}]}",
    "prefabs: {p: {$is: Ship, tons: 1, $parts: {mark: {$is: Buoy, of: $root}}}}",
    "{prefabs: {small/p: {$is: Barge, at: [-Infinity, NaN], $parts: }}, entities: [small/p]}",
    "entities: [{$is: Ship, tons: 1, price: null}]",
    "{external: [x], globals: {Port: {ferry: x, berths: [1]}}, keys: {Ship: {price: {coal: 9}}}}",
]

# Each with a part of what `cadre check` says.
BAD = {
    "entitys: {}": "entities",
    "version: 2": "version",
    "entities: [{tons: 1}]": "$is",
    "entities: {a/b: Barge}": "/",
    "entities: [{$is: Ship}]": "tons",
    "entities: [{$is: Barge, tons: 1}]": "tons",
    "entities: [{$is: Ship, tons: 1.5}]": "1.5",
    "entities: [{$is: Ship, tons: 3000000000}]": "3000000000",
    "entities: [{$is: Ship, tons: many}]": "many",
    "entities: [{$is: Ship, tons: 1, moored: 1}]": "true",
    "entities: [{$is: Ship, tons: 1, cargo: {sides: [1, 2, 3, 4]}}]": "3",
    "entities: [{$is: Ship, tons: 1, cargo: {code: abcde}}]": "4",
    "entities: [{$is: Ship, tons: 1, price: {ore: dear}}]": "dear",
    "entities: [{$is: Ship, tons: 1, hold: [{$is: Ship}]}]": "tons",
    "entities: [{$is: Barge, grade: FIN}]": "FINE",
    "entities: [{$is: Barge, at: [1]}]": "2",
    "entities: [{$is: Barge, at: {z: 1}}]": "z",
    "entities: [{$is: Barge, follows: {$is: Barge}}]": "own",
    "entities: [{$is: Barge, next: {grad: FINE}}]": "grade",
    "{prefabs: {p: Barge}, entities: [{$is: p, grad: FINE}]}": "grade",
    "globals: {Prot: {}}": "Port",
    "globals: {Port: {berths: [-1]}}": "-1",
    "keys: {Ship: {tons: {a: 1}}}": "tons",
}


def run(*command: str | pathlib.Path, status: int = 0) -> subprocess.CompletedProcess[str]:
    result = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert result.returncode == status, result
    return result


def check(text: str, status: int) -> str:
    pathlib.Path("scene.yaml").write_text(text, encoding="utf-8")
    return run(TOOL, "check", "scene.yaml", "--schema", "harbour.cadre", status=status).stderr


def setUpModule() -> None:
    run(WRITER, str(len(SAMPLES)))
    run(DUNGEON, "dungeon.cadre")


class Tool(unittest.TestCase):
    def test_good_scenes(self) -> None:
        self.assertEqual(run(TOOL, "check", "--schema", "harbour.cadre", *SAMPLES).stderr, "")
        self.assertEqual(run(TOOL, "check", LEVEL, "--schema", "dungeon.cadre").stderr, "")
        for text in GOOD:
            self.assertEqual(check(text, 0), "")

    def test_bad_scenes(self) -> None:
        for text, part in BAD.items():
            with self.subTest(text):
                said = check(text, 1)
                self.assertRegex(said, r"^scene\.yaml:1:\d+: ")
                self.assertIn(part, said.split(" ", 1)[1])

    def test_reports_as_a_load_does(self) -> None:
        text = LEVEL.read_text().replace("bestiary.yaml", str(LEVEL.with_name("bestiary.yaml")))
        pathlib.Path("level.yaml").write_text(text.replace("left", "lef").replace("30,", "3.5,"))
        said = run(TOOL, "check", "level.yaml", "--schema", "dungeon.cadre", status=1).stderr
        loaded = run(DUNGEON, "unused.cadre", "level.yaml", status=1).stderr
        self.assertEqual(len(said.splitlines()), 3)
        self.assertEqual(said, loaded.replace("cadre: ", ""))

    def test_slips_are_explained(self) -> None:
        ship = "entities:\n  a:\n    $is: Ship\n"
        for text, part in {
            ship + "\ttons: 1\n": "indent with spaces, not tabs",
            ship + "    tons:\u00a01\n    id: 2\n": "the line before has a no-break space",
            ship + "    motto: Ahoy: there\n": "quote text that has ': '",
            ship + "    tons 1\n    id: 2\n": "a key needs a colon",
            "entities: [{$is: Ship, tons:1}]": "put a space after the colon",
            "entities: [{$is: Ship, tons: 1,500}]": "no component '500'; the nearest is",
            "hero: {$is: Ship}": "; expected '",
            "{prefabs: {p: Barge}, entities: [{$is: p, next: p}]}": "'p' is a prefab, not an",
            "entities: {a: {$is: Buoy}, b: {$is: Barge, saw: a}}": "expected one of Ship,Barge",
        }.items():
            self.assertIn(part, check(text, 1))

    def test_trouble(self) -> None:
        for *arguments, part in [
            ("absent.yaml", "--schema", "harbour.cadre", "absent.yaml"),
            ("1.yaml", "--schema", "absent.cadre", "absent.cadre"),
            ("harbour.cadre", "--schema", "1.yaml", "save"),
            ("1.yaml", "usage"),
            ("--schema", "harbour.cadre", "usage"),
        ]:
            self.assertIn(part, run(TOOL, "check", *arguments, status=2).stderr)
        self.assertIn("absent.yaml", check("include: absent.yaml", 1))
        self.assertNotIn("\x1b", check('"\\e[2J": 1', 1))

    def test_a_save_as_a_scene(self) -> None:
        written = SAMPLES[0].read_text(encoding="utf-8")
        self.assertEqual(run(TOOL, "scene", "harbour.cadre").stdout, written)

    def test_files_as_editors_save_them(self) -> None:
        def ending(encoding: str, mark: str, newline: str) -> bytes:
            for path in (LEVEL, LEVEL.with_name("bestiary.yaml")):
                text = path.read_text().replace("Ada", "Åda").replace("\n", newline)
                pathlib.Path(path.name).write_bytes((mark + text).encode(encoding))
            run(DUNGEON, "variant.cadre", LEVEL.name)
            return pathlib.Path("variant.cadre").read_bytes()

        clean = ending("utf-8", "", "\n")
        self.assertIn("Åda".encode(), clean)
        for encoding, newline in [("utf-8", "\r\n"), ("utf-16-le", "\r\n"), ("utf-16-be", " \r")]:
            self.assertEqual(ending(encoding, "\ufeff", newline), clean)


class Schema(unittest.TestCase):
    def mistakes(self, schema: str, text: str) -> list[str]:
        jsonschema, yaml = import_module("jsonschema"), import_module("yaml")
        validator = jsonschema.Draft7Validator(json.loads(schema))
        # An editor makes every key a string, as JSON does.
        scene: Any = json.loads(json.dumps(yaml.safe_load(text)))
        return [error.message for error in validator.iter_errors(scene)]

    def test_harbour(self) -> None:
        own = pathlib.Path("harbour.json").read_text(encoding="utf-8")
        saved = run(TOOL, "schema", "harbour.cadre").stdout
        import_module("jsonschema").Draft7Validator.check_schema(json.loads(own))
        for schema in (own, saved):
            for text in GOOD + [path.read_text(encoding="utf-8") for path in SAMPLES]:
                self.assertEqual(self.mistakes(schema, text), [], text)
            for text in BAD:
                self.assertNotEqual(self.mistakes(schema, text), [], text)

    def test_dungeon(self) -> None:
        schema = run(TOOL, "schema", "dungeon.cadre").stdout
        for path in LEVEL.parent.glob("*.yaml"):
            self.assertEqual(self.mistakes(schema, path.read_text()), [])
        self.assertEqual(self.mistakes(schema, run(TOOL, "scene", "dungeon.cadre").stdout), [])
        (mistake,) = self.mistakes(schema, LEVEL.read_text().replace("delay", "dealy"))
        self.assertIn("'dealy' was unexpected", mistake)


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *sys.argv[4:]])
