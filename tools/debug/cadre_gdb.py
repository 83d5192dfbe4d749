"""Printers for gdb, and the command `cadre-entity`. Load them with `source cadre_gdb.py`."""

from __future__ import annotations

import functools
import importlib
import os
import re
import sys
from collections.abc import Iterator
from typing import Any

sys.path.insert(0, os.path.dirname(os.path.abspath(__file__)))
from cadre_views import Children, Reader, Refusal, Value, View

gdb: Any = importlib.import_module("gdb")


def is_pointer(value: Value) -> bool:
    return bool(value.type.strip_typedefs().code == gdb.TYPE_CODE_PTR)


@functools.lru_cache(maxsize=None)
def type_named(name: str, size: int) -> Any:
    """The program's type of that size, or else bytes. A world does not know a C++ type's scope."""
    # C knows `bool` only as a macro.
    symbol = gdb.lookup_static_symbol("_Bool" if name == "bool" else name)
    if symbol and symbol.addr_class == gdb.SYMBOL_LOC_TYPEDEF and symbol.type.sizeof == size:
        return symbol.type
    fitting = {}
    listed = gdb.execute(rf"info types \b{name}$", to_string=True) if name.isidentifier() else ""
    for scoped in re.findall(rf"\s((?:(?:\w+|\(anonymous namespace\))::)*{name});", listed):
        symbol = gdb.lookup_global_symbol(scoped) or gdb.lookup_static_symbol(scoped)
        if symbol and symbol.type.sizeof == size:
            fitting[str(symbol.type.strip_typedefs())] = symbol.type
    if len(fitting) == 1:
        return fitting.popitem()[1]
    return gdb.lookup_type("unsigned char").array(size - 1)


class Gdb:
    def member(self, value: Value, name: str) -> Value:
        return value[name]

    def element(self, pointer: Value, index: int) -> Value:
        return pointer[index]

    def number(self, value: Value) -> int:
        return int(value)

    def text(self, pointer: Value) -> str:
        return str(pointer.string("utf-8", "replace"))

    def read(self, address: int, size: int) -> bytes:
        return bytes(gdb.selected_inferior().read_memory(address, size))

    def cast(self, address: int, name: str, size: int) -> Value:
        return gdb.Value(address).cast(type_named(name, size).pointer()).dereference()

    def shape(self, value: Value) -> tuple[str, tuple[str, ...]]:
        found = value.type.strip_typedefs()
        if found.code != gdb.TYPE_CODE_STRUCT:
            return "", ()
        stored = (each for each in found.fields() if hasattr(each, "bitpos"))
        return found.tag or "", tuple(each.name for each in stored)

    def static(self, name: str) -> Value | None:
        values = (symbol.value() for symbol in gdb.lookup_static_symbols(name))
        return next((value for value in values if not value.is_optimized_out), None)

    def show(self, value: Value) -> str:
        return str(value.format_string(pretty_structs=False, pretty_arrays=False))


reader = Reader(Gdb())


class Printer:
    def __init__(self, view: View) -> None:
        self.view = view

    def to_string(self) -> str:
        return self.view.summary


class ParentPrinter(Printer):
    def __init__(self, viewer: Any, value: Value) -> None:
        super().__init__(viewer(value))
        self.viewer, self.value = viewer, value

    def children(self) -> Children:
        view: View = self.viewer(self.value)  # gdb may ask more than once
        return view.children


class BoxPrinter:
    def __init__(self, box: Value) -> None:
        self.pointer = box["pointer_"]

    def to_string(self) -> Value:
        return self.pointer.dereference() if int(self.pointer) else "empty"


def choose_printer(value: Value) -> Printer | BoxPrinter | None:
    name, members = reader.debugger.shape(value)
    if len(members) == 1 and str(members[0]).startswith("cadre::box<"):
        return None if value.is_optimized_out else BoxPrinter(value)
    if name == "cadre::world":
        value = as_world(value)
    viewer = reader.viewer(value)
    if viewer is None or value.is_optimized_out:
        return None
    try:
        view = viewer(value)
        return Printer(view) if next(view.children, None) is None else ParentPrinter(viewer, value)
    except gdb.error:  # not yet initialised, so gdb's own way shows more
        return None


def variables_on_stacks() -> Iterator[Value]:
    """Of the selected thread from the innermost frame on, and then of the others."""
    selected, selected_frame = gdb.selected_thread(), gdb.selected_frame()
    try:
        for thread in (selected, *gdb.selected_inferior().threads()):
            thread.switch()
            frame = gdb.newest_frame()
            while frame:
                block = frame.block() if frame.function() else None
                while block and block.superblock and block.superblock.superblock:
                    yield from (each.value(frame) for each in block if each.needs_frame)
                    block = block.superblock
                frame = frame.older()
    finally:
        selected.switch()
        selected_frame.select()


def as_world(value: Value) -> Value:
    """What a pointer, or the owner in cadre.hpp, leads to."""
    if reader.debugger.shape(value)[0] == "cadre::world":
        value = value["pointer_"]
    if not is_pointer(value):
        return value
    is_world = value.type.strip_typedefs().target().strip_typedefs().tag == "cadre_world"
    return value.dereference() if is_world and not value.is_optimized_out and int(value) else value


class EntityCommand(gdb.Command):  # type: ignore[misc]
    """cadre-entity REFERENCE [WORLD]: prints an entity with its components.

    Without WORLD, it takes the nearest one on a stack. Quote an expression that has spaces."""

    def invoke(self, line: str, _from_terminal: bool) -> None:
        values = [gdb.parse_and_eval(word) for word in gdb.string_to_argv(line)]
        if len(values) not in (1, 2):
            raise gdb.GdbError("usage: cadre-entity REFERENCE [WORLD]")
        worlds = [as_world(each) for each in values[1:]] or [
            each
            for each in map(as_world, list(variables_on_stacks()))
            if reader.debugger.shape(each)[0] == "cadre_world"
        ]
        if not worlds:
            raise gdb.GdbError("no world is on a stack: name one")
        try:
            print(reader.entity(worlds[0], values[0]))
        except (Refusal, gdb.error) as refusal:  # as for a value that was optimised out
            raise gdb.GdbError(str(refusal)) from None


gdb.pretty_printers.append(choose_printer)
gdb.events.new_objfile.connect(lambda _: type_named.cache_clear())
EntityCommand("cadre-entity", gdb.COMMAND_DATA, gdb.COMPLETE_EXPRESSION)
