"""`cadre view` on a save and a recording.

usage: test_view.py CADRE INSPECTED_WORLD
"""

import json
import subprocess
import sys
import unittest
import urllib.request
from pathlib import Path
from typing import Any, Callable

TOOL, PROGRAM = sys.argv.pop(1), sys.argv.pop(1)
HOUR = {"global": "Weather", "field": "hour"}


class View(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        files = ["--save", "harbour.cadre", "--record", "harbour.recording"]
        subprocess.run([PROGRAM, "--ticks", "40", *files], check=True)

    def view(self, name: str) -> Callable[..., Any]:
        tool = subprocess.Popen([TOOL, "view", str(Path(name).resolve())], stdout=subprocess.PIPE)
        self.addCleanup(tool.communicate)
        self.addCleanup(tool.terminate)
        assert tool.stdout
        address = tool.stdout.readline().decode().strip()
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

        def ask(request: str, **arguments: object) -> Any:
            body = json.dumps({"request": request, **arguments}).encode()
            with opener.open(address + "api", body) as reply:
                return json.load(reply)

        self.assertEqual(ask("status")["title"], name)
        self.assertEqual(ask("get", **HOUR)["value"], 40)
        for refused in (ask("delete", entity="Ship:1:0"), ask("run")):
            self.assertEqual(refused["error"]["status"], "CADRE_ERROR_READ_ONLY")
        return ask

    def test_a_save(self) -> None:
        ask = self.view("harbour.cadre")
        self.assertEqual(ask("status")["source"], "save")
        self.assertEqual(ask("rows", query="Ship", sort="health")["total"], 11)

    def test_a_recording(self) -> None:
        ask = self.view("harbour.recording")
        self.assertEqual(ask("status")["history"]["last"], 40)
        self.assertEqual(ask("rows", query="Ship", sort="health", tick=25)["total"], 12)
        self.assertEqual(ask("history", entity="Ship:2:0")["deleted"]["by"]["name"], "sink")
        self.assertEqual(ask("schedule")["systems"][2]["writes"], ["Ship.position"])

    def test_bad_arguments(self) -> None:
        Path("junk").write_text("neither of the two")
        cases: list[list[str]] = [[], ["missing"], ["junk"], ["harbour.cadre", "--port", "70000"]]
        for arguments in cases:
            result = subprocess.run([TOOL, "view", *arguments], capture_output=True)
            self.assertEqual((result.returncode, result.stdout), (2, b""), arguments)
            self.assertLessEqual(result.stderr.count(b"cadre: "), 1, result.stderr)
            self.assertTrue(result.stderr)


if __name__ == "__main__":
    unittest.main()
