"""Formatters for lldb, and the command `cadre-entity`: `command script import cadre_lldb.py`."""

from __future__ import annotations

import importlib
import itertools
import shlex
from collections.abc import Iterator
from typing import Any

from cadre_views import Reader, Refusal, Value, View

lldb: Any = importlib.import_module("lldb")

# lldb wants the number of children first, and a column may have millions.
MOST_CHILDREN = 1000


class Lldb:
    def __init__(self, near: Value) -> None:
        self.near, self.target, self.process = near, near.GetTarget(), near.GetProcess()

    def member(self, value: Value, name: str) -> Value:
        return pointee(value).GetChildMemberWithName(name)

    def element(self, pointer: Value, index: int) -> Value:
        item = pointer.GetType().GetPointeeType()
        return self.at(self.number(pointer) + index * item.GetByteSize(), item)

    def at(self, address: int, found: Any) -> Value:
        return self.near.CreateValueFromAddress("value", address, found)

    def number(self, value: Value) -> int:
        return int(value.GetValueAsUnsigned())

    def text(self, pointer: Value) -> str:
        is_array = pointer.GetType().IsArrayType()
        address = pointer.GetLoadAddress() if is_array else self.number(pointer)
        return str(self.process.ReadCStringFromMemory(address, 65536, lldb.SBError()) or "")

    def read(self, address: int, size: int) -> bytes:
        return bytes(self.process.ReadMemory(address, size, lldb.SBError()) or size)

    def cast(self, address: int, name: str, size: int) -> Value:
        found = self.target.FindFirstType(name)
        if not found.IsValid() or found.GetByteSize() != size:
            found = self.target.GetBasicType(lldb.eBasicTypeUnsignedChar).GetArrayType(size)
        return self.at(address, found)

    def shape(self, value: Value) -> tuple[str, tuple[str, ...]]:
        found = value.GetType().GetCanonicalType().GetUnqualifiedType()
        return found.GetName() or "", tuple(each.GetName() for each in found.fields)

    def static(self, name: str) -> Value | None:
        values = self.target.FindGlobalVariables(name, 64)
        return next((each for each in values if each.GetError().Success()), None)

    def show(self, value: Value) -> str:
        view = view_of(value)
        summary = view.summary if view else value.GetSummary() or value.GetValue()
        if summary and not view:
            return str(summary)
        children = view.children if view else ((each.GetName(), each) for each in value)
        parts = [f"{name} = {self.show(each)}" for name, each in children]
        inside = "{" + ", ".join(parts) + "}"
        return f"{summary} = {inside}" if summary and parts else str(summary or inside)


def pointee(value: Value) -> Value:
    """A struct as it lies in memory, through any pointer."""
    value = value.GetNonSyntheticValue()
    if value.GetType().IsPointerType() or value.GetType().IsReferenceType():
        value = value.Dereference().GetNonSyntheticValue()
    return value


def view_of(value: Value) -> View | None:
    value = value.GetNonSyntheticValue()
    if value.GetType().IsPointerType() and not value.GetValueAsUnsigned():
        return None
    value = pointee(value)
    viewer = Reader(Lldb(value)).viewer(value)
    view: View | None = viewer(value) if viewer else None
    return view


def summarise(value: Value, _session: object) -> str:
    view = view_of(value)
    return view.summary if view else ""


class Parent:
    """The children of a value. One that only has a name like cadre's keeps its own."""

    def __init__(self, value: Value, _session: object) -> None:
        self.value = value
        self.children: list[Value] = []

    def update(self) -> bool:
        view = view_of(self.value)
        self.children = list(self.value)
        if view:
            self.children = [
                self.value.CreateValueFromAddress(name, each.GetLoadAddress(), each.GetType())
                for name, each in itertools.islice(view.children, MOST_CHILDREN)
            ]
        return False

    def num_children(self) -> int:
        return len(self.children)

    def get_child_at_index(self, index: int) -> Value:
        return self.children[index]

    def get_child_index(self, name: str) -> int:
        return next((at for at, each in enumerate(self.children) if each.GetName() == name), -1)


def variables_on_stacks(context: Any) -> Iterator[Value]:
    """Of the selected thread from the innermost frame on, and then of the others."""
    for thread in (context.GetThread(), *context.GetProcess()):
        for frame in thread:
            yield from frame.GetVariables(True, True, False, True)


def as_world(value: Value) -> Value:
    """What a pointer, or the owner in cadre.hpp, leads to."""
    if Lldb(value).shape(value)[0] == "cadre::world":
        value = value.GetChildMemberWithName("pointer_")
    return pointee(value) if value.GetValueAsUnsigned() else value


def entity(_debugger: Any, line: str, context: Any, result: Any, _session: object) -> None:
    """cadre-entity REFERENCE [WORLD]: prints an entity with its components.

    Without WORLD, it takes the nearest one on a stack. Quote an expression that has spaces."""
    try:
        values = [context.GetFrame().EvaluateExpression(word) for word in shlex.split(line)]
        if len(values) not in (1, 2):
            raise Refusal("usage: cadre-entity REFERENCE [WORLD]")
        for value in values:
            if value.GetError().Fail():
                raise Refusal(value.GetError().GetCString())
        debugger = Lldb(values[0])
        nearby = map(as_world, variables_on_stacks(context))
        worlds = itertools.chain(
            map(as_world, values[1:]),
            (each for each in nearby if debugger.shape(each)[0] == "cadre_world"),
        )
        world = next(worlds, None)
        if world is None:
            raise Refusal("no world is on a stack: name one")
        result.AppendMessage(Reader(debugger).entity(world, values[0]))
    except Refusal as refusal:
        result.SetError(str(refusal))


def __lldb_init_module(debugger: Any, _session: object) -> None:
    leaves = "'^([A-Za-z0-9_]+(Ref|Weak)|cadre_string)$'"
    parents = "'^([A-Za-z0-9_]+List|cadre_slots|cadre_world|cdr_table|cdr_component)$'"
    for command in (
        f"type summary add -w cadre -x {leaves} -F {__name__}.summarise --skip-pointers",
        f"type summary add -w cadre -x {parents} -F {__name__}.summarise --expand",
        f"type synthetic add -w cadre -x {parents} -l {__name__}.Parent",
        "type category enable cadre",
        f"command script add -f {__name__}.entity cadre-entity",
    ):
        debugger.HandleCommand(command)
