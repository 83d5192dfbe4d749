"""How cadre's values look in a debugger. cadre_gdb.py and cadre_lldb.py each supply a Debugger.

Everything is read from memory and nothing is called, so it also works on a core dump.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Protocol

Value = Any  # the debugger's own
Children = Iterator[tuple[str, Value]]

NO_DEBUG_INFORMATION = "cadre was built without debug information"
LAST_SLOT = 0x80000000  # CADRE_MAX_SLOTS; provisional references lie above it


class Debugger(Protocol):
    def member(self, value: Value, name: str) -> Value:
        """A member of a struct, or of the struct that a pointer leads to."""

    def element(self, pointer: Value, index: int) -> Value: ...

    def number(self, value: Value) -> int:
        """An integer, an enum, or the address in a pointer."""

    def text(self, pointer: Value) -> str: ...

    def read(self, address: int, size: int) -> bytes: ...

    def cast(self, address: int, name: str, size: int) -> Value:
        """The value there, or its bytes if the program has no type of that name and size."""

    def shape(self, value: Value) -> tuple[str, tuple[str, ...]]:
        """The name of a struct, and those of its members."""

    def static(self, name: str) -> Value | None: ...

    def show(self, value: Value) -> str:
        """The value on one line."""


class Refusal(Exception):
    """What a command cannot do, for the user to read."""


@dataclass
class View:
    summary: str
    children: Children = field(default_factory=lambda: iter(()))


class Reader:
    def __init__(self, debugger: Debugger) -> None:
        self.debugger = debugger

    def at(self, value: Value, path: str) -> Value:
        for name in path.split("."):
            value = self.debugger.member(value, name)
        return value

    def number(self, value: Value, path: str) -> int:
        return self.debugger.number(self.at(value, path))

    def text(self, value: Value, path: str) -> str:
        return self.debugger.text(self.at(value, path))

    def items(self, pointer: Value, count: int) -> Iterator[Value]:
        return (self.debugger.element(pointer, index) for index in range(count))

    def array(self, value: Value, path: str) -> Iterator[Value]:
        return self.items(self.at(value, path + ".items"), self.number(value, path + ".count"))

    def typed(self, address: int, description: Value) -> Value:
        name, size = self.text(description, "name"), self.number(description, "size")
        return self.debugger.cast(address, name, size)

    def table_of(self, type_name: str) -> Value | None:
        """A type's description, which in C++ is in the type's namespace."""
        scope, colons, name = type_name.rpartition("::")
        return self.debugger.static(f"{scope}{colons}cadre_impl_type_of_{name}")

    def target(self, value: Value, type_name: str, stem: str, members: tuple[str, ...]) -> str:
        """The archetype of a reference. A family's table lists the names of its members."""
        stem = stem.rpartition("::")[2]
        if "member" not in members:
            return stem
        member = self.number(value, "member")
        table = self.table_of(type_name)
        names = [] if table is None else self.text(table, "target").split(",")
        return names[member].strip() if member < len(names) else f"{stem}[{member}]"

    def reference(self, value: Value) -> tuple[str, int] | None:
        name, members = self.debugger.shape(value)
        if not name.endswith("Ref") or members not in (("slot",), ("slot", "member")):
            return None
        return self.target(value, name, name[:-3], members), self.number(value, "slot")

    def has(self, column: Value, slot: int) -> bool:
        """Whether a dense column has a row."""
        if slot >= self.number(column, "head.readable"):
            return False
        byte = self.debugger.read(self.number(column, "head.present") + slot // 8, 1)[0]
        return bool(byte >> slot % 8 & 1)

    def rows(self, column: Value, first: int, end: int) -> Iterator[tuple[int, int]]:
        """The slot and the address of each present row from `first` up to `end`."""
        if self.number(column, "sparse"):
            yield from self.sparse_rows(self.at(column, "sparse"), first, end)
            return
        end = min(end, self.number(column, "head.readable"))
        present, values = self.number(column, "head.present"), self.number(column, "head.values")
        size = self.number(column, "shape.size")
        for start in range(first - first % 512, end, 512):
            bits = int.from_bytes(self.debugger.read(present + start // 8, 64), "little")
            for slot in range(max(start, first), min(start + 512, end)) if bits else ():
                if bits >> (slot - start) & 1:
                    yield slot, values + slot * size

    def sparse_rows(self, sparse: Value, first: int, end: int) -> Iterator[tuple[int, int]]:
        shift, stride = self.number(sparse, "chunk_shift"), self.number(sparse, "stride")
        for page in self.array(sparse, "pages"):
            size = self.number(page, "count") * 8
            entries = self.debugger.read(self.number(page, "items"), size) if size else b""
            words = memoryview(entries).cast("I")
            for slot, place in zip(words[0::2], words[1::2]):
                if first <= slot < end:
                    chunk = self.debugger.element(self.at(sparse, "chunks.items"), place >> shift)
                    yield slot, self.debugger.number(chunk) + place % (1 << shift) * stride

    def values(self, component: Value, first: int, end: int) -> Iterator[tuple[int, str, Value]]:
        """The slot, the key as `[7]` or nothing, and the value of each row. A tag gives None."""
        description = self.at(component, "model.desc.type")
        is_tag = not self.debugger.number(description)
        keyed = self.number(component, "model.isotope")
        for column in self.array(component, "columns"):
            key = f"[{self.number(column, 'key')}]" if keyed else ""
            for slot, address in self.rows(column, first, end):
                yield slot, key, None if is_tag else self.typed(address, description)

    def components(self, table: Value) -> Children:
        """Those that the user declared, and then `deleting`."""
        count = self.number(table, "model.user_count") + 1
        for component in self.items(self.at(table, "components"), count):
            yield self.text(component, "model.desc.name"), component

    def tables(self, world: Value) -> Children:
        count = self.number(world, "store.model.archetype_count")
        for table in self.items(self.at(world, "store.tables"), count):
            yield self.text(table, "model.name"), table

    def world_children(self, world: Value) -> Children:
        yield from self.tables(world)
        count = self.number(world, "store.model.global_count")
        for cell in self.items(self.at(world, "store.cells"), count):
            value = self.typed(self.number(cell, "values"), self.at(cell, "model.type.desc"))
            yield self.text(cell, "model.name"), value

    def alive(self, table: Value) -> int:
        return self.number(table, "live_count") - self.number(table, "deleting_count")

    def view_world(self, world: Value) -> View:
        counts = [self.alive(table) for _, table in self.tables(world)]
        summary = f"world of {sum(counts)} entities in {len(counts)} archetypes"
        if self.number(world, "error.status"):
            summary += f"; last error: {self.text(world, 'error.message')}"
        return View(summary, self.world_children(world))

    def view_table(self, table: Value) -> View:
        summary = f"{self.alive(table)} alive, {self.number(table, 'deleting_count')} deleting"
        return View(summary, self.components(table))

    def view_component(self, component: Value) -> View:
        rows = self.values(component, 1, self.number(component, "table.end"))
        if self.number(component, "model.desc.type"):
            children = ((f"[{slot}]{key}", value) for slot, key, value in rows)
            return View(self.text(component, "model.desc.type.name"), children)
        slots = [str(slot) for _, (slot, _, _) in zip(range(21), rows)]
        return View("tag on " + (", ".join(slots[:20] + ["..."] * len(slots[20:])) or "none"))

    def view_list(self, value: Value, pointer: str) -> View:
        count = self.number(value, "count") if self.number(value, pointer) else 0
        items = enumerate(self.items(self.at(value, pointer), count))
        return View(f"count {count}", ((f"[{index}]", item) for index, item in items))

    def view_string(self, value: Value) -> View:
        text = self.text(value, "text") if self.number(value, "text") else ""
        return View('"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"')

    def view_reference(self, value: Value) -> View:
        archetype, slot = self.reference(value) or ("", 0)
        if slot > LAST_SLOT:
            return View(f"provisional {archetype} {slot - LAST_SLOT}")
        return View(f"{archetype} {slot}" if slot else "null")

    def view_weak(self, value: Value) -> View:
        name, members = self.debugger.shape(value)
        identity = self.number(value, "id"), self.number(value, "generation")
        if not identity[0]:
            return View("null")
        return View(f"weak {self.target(value, name, name[:-4], members)} %d:%d" % identity)

    def viewer(self, value: Value) -> Any:
        """The method that gives the View of a struct of cadre's, or None for any other."""
        name, members = self.debugger.shape(value)
        if name.endswith("Ref") and members in (("slot",), ("slot", "member")):
            return self.view_reference
        if name.endswith("Weak") and members in (
            ("id", "generation"),
            ("id", "generation", "member"),
        ):
            return self.view_weak
        if name.endswith("List") and members == ("refs", "count"):
            return lambda of: self.view_list(of, "refs")
        if name == "cadre_slots" or (
            members == ("items", "count", "capacity") and self.table_of(name) is not None
        ):
            return lambda of: self.view_list(of, "items")
        if name == "cadre_world" and not members:
            return lambda _: View(NO_DEBUG_INFORMATION)
        return {
            "cadre_string": self.view_string,
            "cadre_world": self.view_world,
            "cdr_table": self.view_table,
            "cdr_component": self.view_component,
        }.get(name)

    def entity(self, world: Value, reference: Value) -> str:
        """The entity on one line, with each component that it has."""
        archetype, slot = self.reference(reference) or (None, 0)
        if archetype is None:
            raise Refusal("that is no reference to an entity")
        name, members = self.debugger.shape(world)
        if name != "cadre_world" or not members:
            raise Refusal(NO_DEBUG_INFORMATION if name == "cadre_world" else "that is no world")
        title = self.view_reference(reference).summary
        if not 0 < slot <= LAST_SLOT:
            return title
        table = dict(self.tables(world)).get(archetype)
        if table is None:
            raise Refusal(f"the world has no archetype {archetype}")
        if not self.has(self.at(table, "live"), slot):
            return title + " is free"
        parts = [
            name + key + ("" if value is None else ": " + self.debugger.show(value))
            for name, component in self.components(table)
            for _, key, value in self.values(component, slot, slot + 1)
        ]
        return f"{title} {{{', '.join(parts)}}}"
