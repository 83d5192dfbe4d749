"""The inspector's transport and its guards, against servers that these tests start on loopback.

usage: test_server.py INSPECTED_WORLD [unittest's arguments]
"""

import json
import os
import random
import re
import select
import socket
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

PROGRAM = sys.argv.pop(1)
PROTOCOL = Path(__file__).parents[2] / "docs" / "inspector-protocol.md"
STATUS = b'{"request": "status"}'
POINTS = b'{"request": "points", "query": "Drop", "x": "heat", "y": "heat", "limit": 131072}'


def read_all(connection: socket.socket) -> bytes:
    data = b""
    try:
        while piece := connection.recv(1 << 16):
            data += piece
    except ConnectionError:
        pass
    return data


class Server:
    def __init__(self, test: unittest.TestCase, *arguments: str) -> None:
        self.test = test
        self.errors = tempfile.TemporaryFile()
        self.process = subprocess.Popen(
            [PROGRAM, *arguments], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self.errors
        )
        test.addCleanup(self.stop)
        assert self.process.stdout
        self.address = self.process.stdout.readline().decode().strip()
        test.assertRegex(self.address, r"^http://127\.0\.0\.1:\d+/[0-9a-f]{32}/$")
        parts = urlsplit(self.address)
        self.port, self.host, self.path = parts.port or 0, parts.netloc, parts.path

    def stop(self) -> None:
        """It ends cleanly, and has printed nothing about its clients."""
        if self.errors.closed:
            return
        try:
            self.process.communicate()
        finally:
            self.process.kill()
        with self.errors:
            self.errors.seek(0)
            self.test.assertEqual((self.process.returncode, self.errors.read()), (0, b""))

    def open(self, data: bytes = b"") -> socket.socket:
        connection = socket.create_connection(("127.0.0.1", self.port))
        self.test.addCleanup(connection.close)
        connection.sendall(data)
        return connection

    def message(self, body: bytes = STATUS, line: str = "", **headers: object) -> bytes:
        fields: dict[str, object] = {"Host": self.host, "Content_Length": len(body) or None}
        fields.update(headers)
        lines = [f"{line or f'POST {self.path}api'} HTTP/1.1"]
        lines += [f"{k.replace('_', '-')}: {v}" for k, v in fields.items() if v is not None]
        return "\r\n".join([*lines, "", ""]).encode() + body

    def exchange(self, data: bytes) -> bytes:
        with self.open() as connection:
            try:
                connection.sendall(data)
            except ConnectionError:
                return b""
            return read_all(connection)

    def code(self, body: bytes = STATUS, line: str = "", **headers: object) -> int:
        """The HTTP status, or 0 if the server just hangs up."""
        return int(self.exchange(self.message(body, line, **headers))[9:12] or 0)

    def ask(self, request: str, **arguments: object) -> Any:
        reply = self.exchange(self.message(json.dumps({"request": request, **arguments}).encode()))
        return json.loads(reply.partition(b"\r\n\r\n")[2])

    def hoard(self, data: bytes) -> int:
        """Reads only the HTTP status, with buffers so small that most of a reply stays unsent."""
        connection = socket.socket()
        self.test.addCleanup(connection.close)
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 536)
        connection.connect(("127.0.0.1", self.port))
        connection.sendall(data)
        return int(connection.recv(12, socket.MSG_WAITALL)[9:])

    def expire(self) -> None:
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(b"\n")
        self.process.stdin.flush()
        self.test.assertEqual(self.process.stdout.readline().strip(), b"expired")

    def check_ticking(self) -> None:
        start = self.ask("status")["tick"]
        while self.ask("status")["tick"] == start:
            continue

    def expire_down_to(self, sockets: int) -> None:
        while self.sockets() > sockets:
            self.expire()

    def sockets(self) -> int:
        links = []
        for entry in Path(f"/proc/{self.process.pid}/fd").iterdir():
            try:
                links.append(str(entry.readlink()))
            except FileNotFoundError:
                continue
        return sum(link.startswith("socket:") for link in links)


class Guards(unittest.TestCase):
    def setUp(self) -> None:
        self.server = Server(self, "--no-history")

    @unittest.skipUnless(Path("/proc/net/tcp").exists(), "needs Linux")
    def test_it_listens_on_loopback_alone(self) -> None:
        tables = [path for path in Path("/proc/net").glob("tcp*") if path.name in ("tcp", "tcp6")]
        rows = [line.split() for table in tables for line in table.read_text().splitlines()]
        port = f":{self.server.port:04X}"
        listening = [row[1] for row in rows if row[1].endswith(port) and row[3] == "0A"]
        self.assertEqual(listening, ["0100007F" + port])

    def test_everything_needs_the_token(self) -> None:
        server, path = self.server, self.server.path
        self.assertNotEqual(path, Server(self, "--no-history").path)
        wrong = path[:-2] + ("0" if path[-2] != "0" else "1") + "/"
        for other in ("/", wrong, path[:-2] + "/", path[:-1] + "0/", "/" + "a" * 3000 + "/"):
            self.assertEqual(server.code(b"", f"GET {other}"), 403, other)
            self.assertEqual(server.code(STATUS, f"POST {other}api"), 403, other)
        self.assertEqual(server.code(b"", f"GET {path}"), 200)
        self.assertEqual(server.code(b"", f"GET {path}api"), 404)
        self.assertEqual(server.code(b"", f"OPTIONS {path}api"), 404)

    def test_host_and_origin_must_be_its_own(self) -> None:
        server, own = self.server, self.server.host
        local = f"localhost:{server.port}"
        self.assertEqual(server.code(Host=local, Origin=f"http://{local}"), 200)
        self.assertEqual(server.code(Origin=f"http://{own}"), 200)
        for host in (f"other.invalid:{server.port}", "127.0.0.1", own + "0", "x" * 200):
            self.assertEqual(server.code(Host=host), 403, host)
        self.assertNotEqual(server.code(Host=None), 200)
        others = ("null", f"https://{own}", f"http://{own}.invalid", "http://127.0.0.1", "x" * 99)
        for origin in others:
            self.assertEqual(server.code(Origin=origin), 403, origin)

    def test_it_speaks_no_other_protocol(self) -> None:
        for upgrade in ("websocket", "h2c"):
            code = self.server.code(
                b"",
                f"GET {self.server.path}",
                Connection="Upgrade",
                Upgrade=upgrade,
                Sec_WebSocket_Version=13,
                Sec_WebSocket_Key="AAAAAAAAAAAAAAAAAAAAAA==",
                HTTP2_Settings="AAMAAABk",
            )
            self.assertNotEqual(code, 101)

    def test_the_page_may_load_nothing_else(self) -> None:
        reply = self.server.exchange(self.server.message(b"", f"GET {self.server.path}"))
        head, _, page = reply.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().split("\r\n")[1:])
        self.assertEqual(int(headers["content-length"]), len(page))
        self.assertIn("default-src 'none'", headers["content-security-policy"])
        self.assertNotRegex(headers["content-security-policy"], r"unsafe|\*|http")
        self.assertEqual(headers["x-content-type-options"], "nosniff")
        self.assertFalse([name for name in headers if name.startswith("access-control")])

    def test_it_is_read_only_unless_asked(self) -> None:
        refusal = self.server.ask("delete", entity="Ship:1:0")
        self.assertEqual(refusal["error"]["status"], "CADRE_ERROR_READ_ONLY")
        self.assertEqual(Server(self, "--changes").ask("delete", entity="Ship:1:0"), {})

    def test_requests_have_limits(self) -> None:
        server = self.server
        self.assertEqual(server.code(STATUS.ljust(65536)), 200)
        self.assertEqual(server.code(b"", Content_Length=65537), 413)
        self.assertIn(server.code(b"", Content_Length=10**30), (0, 400, 411, 413))
        self.assertEqual(server.code(b""), 411)
        self.assertEqual(server.code(Cookie="c" * 12000), 200)
        self.assertNotEqual(server.code(Cookie="c" * 20000), 200)
        self.assertIn(b"8 deep", server.exchange(server.message(b"[" * 60000)))

    def test_malformed_clients_do_no_harm(self) -> None:
        server, dice = self.server, random.Random(3)
        good = server.message(b'{"request": "rows", "query": "Ship", "sort": "name"}')
        for _ in range(150):
            data = bytearray(good)
            for _ in range(dice.randrange(3)):
                data[dice.randrange(len(data))] = dice.randrange(256)
            extra = dice.choice((b"", good, dice.randbytes(5000)))
            end = dice.choice((len(data), dice.randrange(len(data))))
            server.open(bytes(data[:end]) + extra).close()
        self.assertEqual(server.exchange(good + good).count(b'"rows"'), 1)
        server.check_ticking()

    @unittest.skipUnless(Path("/proc/self/fd").exists(), "needs Linux")
    def test_connections_beyond_the_limit_wait(self) -> None:
        server = self.server
        own = server.sockets()
        silent = [server.open() for _ in range(31)]
        server.check_ticking()
        silent += [server.open() for _ in range(20)]
        last = server.open(server.message())
        while server.sockets() - own < 32:
            os.sched_yield()
        self.assertFalse(select.select([last], [], [], 0)[0])
        self.assertEqual(server.sockets() - own, 32)
        for connection in silent:
            connection.close()
        self.assertIn(b'"tick"', read_all(last))

    def test_it_stops_with_requests_in_flight(self) -> None:
        deaf = Server(self, "--deaf")
        waiting = [deaf.open(deaf.message()) for _ in range(5)]
        self.assertEqual(deaf.code(b"", f"GET {deaf.path}"), 200)
        deaf.stop()
        self.assertEqual([read_all(connection) for connection in waiting], [b""] * 5)


class Use(unittest.TestCase):
    def test_a_plain_loop_pauses_and_steps(self) -> None:
        server = Server(self, "--wait", "--paused")
        self.addCleanup(server.ask, "run")
        self.assertEqual([server.ask("status")["tick"] for _ in range(3)], [0, 0, 0])
        server.ask("step", ticks=3)
        while server.ask("status")["tick"] < 3:
            continue
        place = {"global": "Weather", "field": "hour"}
        self.assertEqual([server.ask("get", **place)["value"] for _ in range(3)], [3, 3, 3])

    def test_the_request_that_ends_the_program_is_answered(self) -> None:
        server = Server(self, "--wait", "--paused", "--no-history", "--once")
        self.assertFalse(server.ask("run")["paused"])

    def test_clients_leave_in_the_middle_of_long_requests(self) -> None:
        server = Server(self, "--drops", "20000", "--no-history")
        sorts = ("heat", "salty", "position.x", "position.y")
        bodies = [{"request": "rows", "query": "Drop", "sort": sort, "limit": 1} for sort in sorts]
        bodies.append({"request": "points", "query": "Drop", "x": "heat", "y": "position.y"})
        messages = [server.message(json.dumps(body).encode()) for body in bodies]
        leaving = [server.open(message) for message in messages]
        staying = [server.open(message) for message in messages]
        server.check_ticking()
        for connection in leaving:
            connection.close()
        for connection in staying:
            self.assertIn(b'"total":200', read_all(connection))
        server.open(messages[0])

    def test_the_documented_script_works(self) -> None:
        script = re.findall(r"```python\n(.*?)```", PROTOCOL.read_text("utf-8"), re.DOTALL)[0]
        command = [sys.executable, "-c", script, Server(self).address]
        direct = {**os.environ, "no_proxy": "127.0.0.1"}
        result = subprocess.run(command, capture_output=True, check=True, env=direct)
        self.assertIn(b"Port 3 [{'entity': 'Port:1:0'", result.stdout)


@unittest.skipUnless(Path("/proc/self/fd").exists(), "needs Linux")
class Patience(unittest.TestCase):
    """No time passes for these servers until `expire`."""

    def test_slow_clients_are_dropped_and_stall_nothing(self) -> None:
        server = Server(self, "--no-history")
        own = server.sockets()
        slow = [server.open(data) for data in (b"", server.message()[:20], server.message()[:-5])]
        server.check_ticking()
        self.assertFalse(select.select(slow, [], [], 0)[0])
        server.expire_down_to(own)
        self.assertEqual([read_all(connection) for connection in slow], [b""] * 3)
        server.check_ticking()

    def test_a_program_that_does_not_poll_is_named(self) -> None:
        deaf = Server(self, "--deaf")
        unanswered = deaf.open(deaf.message())
        for _ in range(3):  # by when it has read the request too
            self.assertEqual(deaf.code(b"", "GET /"), 403)
        deaf.expire()
        self.assertRegex(read_all(unanswered), rb"(?s) 503 .*not calling cadre_inspector_poll")

    def test_clients_that_never_read_are_dropped_whatever_else_they_send(self) -> None:
        server = Server(self, "--drops", "20000", "--no-history")
        own = server.sockets()
        page = f"GET {server.path}"
        messages = (server.message(POINTS), server.message(b"", page), server.message(b"a", page))
        for message in messages:
            for extra in (b"", b"more"):
                self.assertEqual(server.hoard(message + extra), 200)
        server.check_ticking()
        server.expire_down_to(own)
        server.check_ticking()

    def test_unsent_replies_have_a_limit(self) -> None:
        server = Server(self, "--drops", "131000", "--no-history", "--wait", "--paused")
        self.addCleanup(server.ask, "run")
        own = server.sockets()
        fitting = (64 << 20) // (28 * 131000)
        codes = [server.hoard(server.message(POINTS)) for _ in range(fitting + 1)]
        self.assertEqual(codes, [200] * fitting + [503])
        server.expire_down_to(own)
        self.assertEqual(server.code(POINTS), 200)


if __name__ == "__main__":
    unittest.main()
