"""Runs the cadre tool on saves from write_saves.c. Arguments: the tool, then that program."""
from __future__ import annotations

import json
import math
import pathlib
import subprocess
import sys
import unittest
from typing import Any

sys.dont_write_bytecode = True
from read_save import Save

TOOL, WRITER = sys.argv[1:3]
FIXTURE = pathlib.Path(__file__).parent.parent / "fixtures" / "version1.cadre"
GUILD = FIXTURE.with_name("version2.cadre")
WORN = [FIXTURE.with_name(f"version{version}_worn.cadre") for version in (1, 2)]


def run(*arguments: str | pathlib.Path, status: int = 0) -> subprocess.CompletedProcess[str]:
    result = subprocess.run([TOOL, *arguments], capture_output=True, encoding="utf-8")
    assert result.returncode == status, result
    return result


def refuse(word: str) -> None:
    raise ValueError(f"{word} is not JSON")


def read_json(path: str | pathlib.Path) -> Any:
    return json.loads(run("json", path).stdout, parse_constant=refuse)


def entities(document: Any, archetype: str) -> dict[int, Any]:
    return {entity["slot"]: entity for entity in document["archetypes"][archetype]["entities"]}


class Tool(unittest.TestCase):
    def test_info(self) -> None:
        lines = [" ".join(line.split()) for line in run("info", FIXTURE).stdout.splitlines()]
        self.assertIn(f"format version 1, {FIXTURE.stat().st_size} bytes", lines[0])
        self.assertIn("struct Vec2 {float x; float y}", lines)
        self.assertIn("archetype Town: 2 alive, 1 deleting, 0 free slots", lines)
        self.assertIn("position required Vec2 3 24", lines)
        self.assertIn("price isotope float 1 4 keys: 1, names: 0", lines)

    def test_json_of_the_fixture(self) -> None:
        document = read_json(FIXTURE)
        towns, units = entities(document, "Town"), entities(document, "Unit")
        self.assertEqual(
            towns[3]["components"],
            {
                "name": "Zürich",
                "position": {"x": 9, "y": 9},
                "stock": {"grain": 13, "iron": 10},
                "price": {"#70000": 1.5},
                "treasury": str(-(2**63)),
            },
        )
        self.assertEqual(towns[2]["components"]["position"], {"x": 0.1, "y": -2.5})
        self.assertTrue(towns[1]["components"]["deleting"])
        self.assertEqual(towns[3]["weak"], {"id": 1, "generation": 0})
        hero = units[1]["components"]
        self.assertEqual(
            list(hero["stats"].values()), [-7, 12, 40, str(2**64 - 1), True, "AFRAID", 0.25, "hero"]
        )
        self.assertEqual(hero["route"], [2, 3])
        self.assertEqual(hero["banner"], {"hex": "ff0080"})
        self.assertEqual(units[6]["components"]["idol"], units[1]["weak"])
        self.assertEqual(
            document["globals"]["Calendar"]["notes"],
            ["first", "", {"hex": b"not \xff UTF-8".hex(), "text": "not \ufffd UTF-8"}],
        )
        self.assertEqual(document["events"]["Death"][0]["words"], "farewell")
        self.assertTrue(document["disabled"]["plague"])
        self.assertEqual(document["types"]["Mood"]["enumerators"]["AFRAID"], -2)

    def test_json_of_odd_values(self) -> None:
        document = read_json("odd.cadre")
        odd = document["globals"]["Odd"]
        self.assertEqual(odd["floats"], [0.1, "NaN", "Infinity", "-Infinity", 0, 3.4028235e38])
        self.assertEqual(math.copysign(1, odd["floats"][4]), -1)
        self.assertEqual(odd["doubles"], [0.1 + 0.2, 5e-324, 2, 1 / 3])
        self.assertEqual(odd["integers"], [2**53 - 1, str(2**53 + 1), str(-(2**53) - 1)])
        self.assertEqual(odd["texts"][:3], ["123", "NaN", '"\\\n\x1b\U0001f600\x7f\x9b£'])
        self.assertIn("\U0001f600\\u007F\\u009B£", run("json", "odd.cadre").stdout)
        self.assertEqual(odd["texts"][3]["hex"], "eda080")
        self.assertEqual([odd[name] for name in ("full", "letter", "letters")], ["a\0c", "q", "h"])
        self.assertEqual(odd["unnamed"], -1)
        prices = entities(document, "Town")[1]["components"]["price"]
        self.assertEqual(prices, {"#0": 0, "#1": 1, "7": 2})

    def test_each_number_has_its_own_digits(self) -> None:
        self.assertIn(
            '{"floats": [0.1, "NaN", "Infinity", "-Infinity", -0.0, 3.4028235e38], '
            '"doubles": [0.30000000000000004, 4.94065645841247e-324, 2.0, 0.3333333333333333], ',
            run("json", "odd.cadre").stdout,
        )

    def test_the_documented_format_agrees(self) -> None:
        for path in (FIXTURE, *WORN, pathlib.Path("large.cadre")):
            save, document = Save(path.read_bytes()), read_json(path)
            units = entities(document, "Unit")
            self.assertEqual(list(units), save.live["Unit"])
            for slot, unit in units.items():
                self.assertEqual(tuple(unit["weak"].values()), save.weak["Unit"][slot])
                stats = save.tables["Unit"]["stats"][0][slot]
                for field in ("luck", "level", "hp", "mood", "speed"):
                    self.assertEqual(unit["components"]["stats"][field], stats[field])
                held = {name for name, keys in save.tables["Unit"].items()
                        if any(slot in column for column in keys.values())}
                self.assertEqual({*unit["components"], *unit.get("tracking", ())}, held)
            self.assertEqual(save.cells[0, "Ledger"], [document["globals"]["Ledger"]])

    def test_what_version_2_added(self) -> None:
        save, document = Save(GUILD.read_bytes()), read_json(GUILD)
        self.assertEqual(save.tables["Smith"]["order"][0][1], (9, 1))
        self.assertEqual(save.tables["Smith"]["belt"][0][1], {"spare": 2, "wish": (7, 0, 1)})
        self.assertEqual(save.tables["Smith"]["pattern"][0][1], b"horseshoe")
        self.assertEqual(list(save.tables["Ore"]["smelted"][0]), list(range(61, 101)))
        self.assertEqual(save.weak["Tool"][10], (12, 0))
        self.assertEqual(save.cells[6, "practise"], [{"strokes": 3}])
        self.assertTrue(document["archetypes"]["Smith"]["components"]["hammer"]["owns"])
        self.assertTrue(document["types"]["Belt"]["fields"]["spare"]["owns"])
        smith = entities(document, "Smith")[1]["components"]
        self.assertEqual(smith["pattern"], "horseshoe")
        self.assertEqual(smith["order"], {"archetype": "Ore", "slot": 9})
        self.assertEqual(smith["belt"]["wish"], {"archetype": "Ore", "id": 7, "generation": 0})
        self.assertEqual(document["params"], {"practise": {"strokes": 3}})
        lines = [" ".join(line.split()) for line in run("info", GUILD).stdout.splitlines()]
        self.assertIn("format version 2", lines[0])
        self.assertIn("archetype Ore: 100 alive, 0 deleting, 1900 free slots", lines)
        self.assertIn("skill given int32_t 1 4", lines)
        self.assertIn("practise parameters Pace 1 4", lines)

    def test_diff(self) -> None:
        self.assertEqual(run("diff", "realm.cadre", FIXTURE).stdout, "")
        self.assertEqual(run("diff", *WORN).stdout, "")
        lines = run("diff", "realm.cadre", "edited.cadre", status=1).stdout.splitlines()
        self.assertRegex(lines.pop(2), r'^Town\[4\]: absent -> \{"name": "Ur"')
        self.assertEqual(
            lines,
            [
                "Town.end: 4 -> 5",
                "Town[2].stock.iron: -4 -> 6",
                "Unit[1].stats.hp: 40 -> 39",
                "Unit[1].veteran: true -> absent",
                "globals.Calendar.day: 3 -> 9",
            ],
        )
        zero = run("diff", "odd.cadre", "zero.cadre", status=1).stdout
        self.assertEqual(zero, "globals.Odd.floats[4]: -0.0 -> 0.0\n")
        other = run("diff", "odd.cadre", "realm.cadre", status=1).stdout
        self.assertIn("\nUnit: absent -> ", other)
        self.assertRegex(other, r"\ntypes\.Odd: .* -> absent\n")

    def test_family_references_go_by_name(self) -> None:
        hunter = entities(read_json("hunt.cadre"), "Hunter")[1]["components"]
        self.assertEqual(hunter["quarry"], {"archetype": "Fox", "slot": 3})
        self.assertEqual(hunter["plan"]["seen"], {"archetype": "Hare", "id": 2, "generation": 0})
        self.assertEqual(
            run("diff", "hunt.cadre", "aimed.cadre", status=1).stdout.splitlines(),
            [
                'Hunter[1].aim.archetype: "Hare" -> "Fox"',
                'Hunter[1].plan.seen.archetype: "Hare" -> 7',
                'globals.Bounty.wanted: {"archetype": "Hare", "slot": 2} -> null',
            ],
        )

    def test_trouble(self) -> None:
        pathlib.Path("short.cadre").write_bytes(FIXTURE.read_bytes()[:-1])
        cases: list[tuple[list[str], str]] = [
            (["json", "short.cadre"], "truncated"),
            (["info", __file__], "does not start as a cadre save"),
            (["diff", "realm.cadre", "missing.cadre"], "cannot read 'missing.cadre'"),
            (["diff", "realm.cadre"], "usage"),
            ([], "usage"),
        ]
        for arguments, message in cases:
            result = run(*arguments, status=2)
            self.assertIn(message, result.stderr)
            self.assertEqual(result.stdout, "")
            if message != "usage":
                self.assertEqual(len(result.stderr.splitlines()), 1)
        self.assertIn("usage", run("--help").stdout)

    def test_output_that_cannot_be_written(self) -> None:
        with open("realm.cadre", "rb") as read_only:
            command = [TOOL, "json", "large.cadre"]
            result = subprocess.run(command, stdout=read_only, stderr=subprocess.PIPE)
        self.assertEqual(result.returncode, 2)


if __name__ == "__main__":
    subprocess.run([WRITER], check=True)
    unittest.main(argv=sys.argv[:1])
