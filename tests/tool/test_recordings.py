"""Runs the cadre tool on recordings from write_recordings.c. Arguments: the tool, then that."""
from __future__ import annotations

import json
import pathlib
import subprocess
import sys
import unittest

TOOL, WRITER = sys.argv[1:3]
DRIFT = "Boat 2: position.y is 0 in the first world and 0.5 in the second"


def run(*arguments: str, status: int = 0) -> subprocess.CompletedProcess[str]:
    result = subprocess.run([TOOL, *arguments], capture_output=True, encoding="utf-8")
    assert result.returncode == status, result
    return result


def info(name: str) -> list[str]:
    return [" ".join(line.split()) for line in run("info", f"{name}.rec").stdout.splitlines()]


def diff(first: str, second: str, status: int = 1) -> list[str]:
    paths = [name if "." in name else f"{name}.rec" for name in (first, second)]
    return run("diff", *paths, status=status).stdout.splitlines()


class Info(unittest.TestCase):
    def test_a_whole_recording(self) -> None:
        lines = info("keyframes")
        size = pathlib.Path("keyframes.rec").stat().st_size
        self.assertEqual(lines[0], f"recording, format version 1, {size} bytes")
        self.assertIn("ticks: 20, from the state at tick 0 to that at 20;", lines[1])
        self.assertIn("sail - Boat", lines)
        self.assertIn("struct Vec {float x; float y}", lines)

    def test_it_shows_the_last_state(self) -> None:
        self.assertIn("archetype Boat: 2 alive, 0 deleting, 1 free slots", info("sink"))
        self.assertIn("paint optional uint8_t 0 0", info("migrated"))
        self.assertIn("from the state at tick 18 to that at 20", info("ring")[1])
        self.assertEqual(run("json", "plain.rec").stdout, run("json", "tick20.cadre").stdout)
        self.assertEqual(json.loads(run("json", "short.rec").stdout)["globals"]["Tide"]["hour"], 5)

    def test_inputs_only(self) -> None:
        for name in ("inputs", "inputs_migrated"):
            self.assertIn("inputs only", info(name)[0])
            self.assertIn("the state at tick 16,", "\n".join(info(name)))

    def test_names_stay_text(self) -> None:
        self.assertNotIn("\x1b", "".join(info("watched")))

    def test_one_that_was_cut_short(self) -> None:
        pathlib.Path("cut.rec").write_bytes(pathlib.Path("plain.rec").read_bytes()[:-25])
        self.assertIn("unfinished", info("cut")[0])
        self.assertEqual(diff("plain", "cut")[0], "they agree from tick 0 to 19")

    def test_damage(self) -> None:
        data = bytearray(pathlib.Path("plain.rec").read_bytes())
        pathlib.Path("stub.rec").write_bytes(data[:40])
        data[-22] ^= 1
        pathlib.Path("damaged.rec").write_bytes(data)
        for command in (["info"], ["diff", "plain.rec"], ["diff", "tick5.cadre"]):
            self.assertIn("'stub.rec'", run(*command, "stub.rec", status=2).stderr)
            self.assertIn("is damaged", run(*command, "damaged.rec", status=2).stderr)
        self.assertIn("missing.rec", run("diff", "plain.rec", "missing.rec", status=2).stderr)


class Diff(unittest.TestCase):
    def test_equal_runs(self) -> None:
        for other in ("plain", "keyframes", "watched", "harking", "inputs"):
            self.assertEqual(diff("plain", other, 0) + diff(other, "plain", 0), [])
        self.assertEqual(diff("migrated", "migrated", 0) + diff("tune", "tune", 0), [])

    def test_a_system(self) -> None:
        self.assertEqual(diff("plain", "drift"), [f"tick 7, system sail: {DRIFT}"])
        self.assertEqual(diff("watched", "drift"), [f"tick 7, system sail: {DRIFT}"])
        self.assertEqual(diff("long", "long_drift"), [f"tick 2999, system sail: {DRIFT}"])

    def test_a_difference_that_the_tick_undoes(self) -> None:
        lines = diff("spill", "plain")
        self.assertIn("tick 6, system sail: Boat 1: cargo is 500 in the first", lines[0])
        self.assertEqual(lines[1], "by the end of that tick they agree again")

    def test_the_host(self) -> None:
        self.assertIn("tick 3, the host: Boat 3: cargo is 10 in the", diff("plain", "load")[0])
        self.assertIn("tick 11, the host: Boat 3: deleting is absent", diff("plain", "sink")[0])
        self.assertEqual(
            diff("plain", "tune"),
            [
                "tick 9, the host: the parameters of a system differ",
                "set in the first: {}",
                'set in the second: {"sail": 2.0}',
            ],
        )

    def test_other_systems(self) -> None:
        for first, second, side in (("plain", "pirates", "second"), ("pirates", "plain", "first")):
            wanted = f"tick 4, system plunder (here only in the {side}): Boat 1: cargo"
            self.assertIn(wanted, diff(first, second)[0])
        self.assertIn("tick 7, system sail", diff("harking", "drift")[0])

    def test_schemas(self) -> None:
        for first, second in (("plain", "painted"), ("painted", "plain")):
            self.assertRegex(diff(first, second)[0], "^tick 0, .*schemas differ.*Boat.paint")
        self.assertRegex(diff("plain", "migrated")[0], "^tick 10, at a restart: the schemas")
        self.assertEqual(diff("migrated", "migrated_drift"), [f"tick 12, system sail: {DRIFT}"])

    def test_lengths_and_starts(self) -> None:
        extent = "the first goes from tick 0 to {}, and the second from {} to 20"
        agree = "they agree from tick {} to {}"
        self.assertEqual(diff("short", "plain"), [agree.format(0, 5), extent.format(5, 0)])
        self.assertEqual(diff("plain", "ring"), [agree.format(18, 20), extent.format(20, 18)])
        self.assertEqual(diff("inputs", "ring"), diff("plain", "ring"))
        self.assertEqual(diff("short", "ring")[0], "they have no tick in common")
        self.assertEqual(diff("plain", "ring_drift")[0], f"tick 18, where both begin: {DRIFT}")

    def test_inputs_only(self) -> None:
        for first in ("plain", "inputs"):
            lines = diff(first, "inputs_drift")
            self.assertIn("tick 7: the hashes differ", lines[0])
            self.assertEqual(lines[1], f"at tick 8: {DRIFT}")
            self.assertIn("tick 3, the host", diff(first, "inputs_load")[0])

    def test_a_save(self) -> None:
        for name in ("plain", "inputs"):
            self.assertEqual(diff("tick20.cadre", name, 0) + diff(name, "tick20.cadre", 0), [])
            self.assertIn("the save is the state at tick 5,", diff(name, "tick5.cadre")[0])
        self.assertIn("Boat[2].position.y: 0.5 -> 0.0", diff("tick9.cadre", "plain"))
        self.assertIn("Boat[2].position.y: 0.0 -> 0.5", diff("plain", "tick9.cadre"))


if __name__ == "__main__":
    subprocess.run([WRITER], check=True)
    unittest.main(argv=sys.argv[:1])
