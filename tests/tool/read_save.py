"""A reader of saves that follows docs/save-format.md and shares no code with the library.

It leaves the checksums to the library's tests.
"""
import struct
from typing import Any

STRUCT, BOOL, CHAR, INT, UINT, FLOAT, ENUM, REFERENCE, WEAK, STRING, LIST, OPAQUE = range(12)
FAMILY_REFERENCE, FAMILY_WEAK, PREFAB = range(12, 15)

# How many u32 a value of each kind of reference is.
WORDS = {REFERENCE: 1, WEAK: 2, FAMILY_REFERENCE: 2, FAMILY_WEAK: 3}

Type = tuple[int, Any]  # a kind, and what follows it
Component = dict[int, dict[int, Any]]  # values by key and slot


class Save:
    """tables[archetype][component][key][slot] and cells[kind, name] hold the values."""

    def __init__(self, data: bytes) -> None:
        self.data, self.at = data, 0
        assert self.take(8) == b"\x89CADRE\r\n" and self.number(8) == len(data)
        self.version = self.number(4)
        assert self.version in (1, 2)
        self.take(4)
        self.types: list[Type] = []
        for _ in range(self.number(4)):
            self.types.append(self.type())
        self.live: dict[str, list[int]] = {}
        self.weak: dict[str, dict[int, tuple[int, int]]] = {}
        self.tables = dict(self.table() for _ in range(self.number(4)))
        self.cells = dict(self.cell() for _ in range(self.number(4)))
        assert self.at == len(data) - 8

    def take(self, size: int) -> bytes:
        self.at += size
        return self.data[self.at - size : self.at]

    def number(self, size: int, signed: bool = False) -> int:
        return int.from_bytes(self.take(size), "little", signed=signed)

    def text(self) -> str:
        return self.take(self.number(4)).decode(errors="replace")

    def new_byte(self, former: int) -> int:
        """A byte that version 1 lacks, and what stands for it there."""
        return former if self.version == 1 else self.number(1)

    def field(self) -> tuple[str, Type, int]:
        field = self.text(), self.types[self.number(4)], self.number(4)
        self.new_byte(0)
        return field

    def type(self) -> Type:
        _, kind = self.text(), self.number(1)
        assert kind <= PREFAB
        if kind == STRUCT:
            return kind, [self.field() for _ in range(self.number(4))]
        if kind == ENUM:
            size, count = self.number(4), self.number(4)
            names = [(self.text(), self.number(8, True)) for _ in range(count)]
            return kind, (size, {value: name for name, value in names})
        if kind in WORDS:
            return kind, self.text()
        if kind == LIST:
            return kind, self.types[self.number(4)]
        return kind, self.number(4) if kind in (INT, UINT, FLOAT, OPAQUE) else 1

    def value(self, described: Type) -> Any:
        kind, detail = described
        if kind == STRUCT:
            return {
                name: [self.value(part) for _ in range(count)] if count else self.value(part)
                for name, part, count in detail
            }
        if kind == FLOAT:
            return struct.unpack("<f" if detail == 4 else "<d", self.take(detail))[0]
        if kind == ENUM:
            size, names = detail
            value = self.number(size, any(value < 0 for value in names))
            return names.get(value, value)
        if kind in WORDS:
            words = tuple(self.number(4) for _ in range(WORDS[kind]))
            return words[0] if kind == REFERENCE else words
        if kind == PREFAB:
            return self.take(64).rstrip(b"\0")
        if kind == LIST:
            return [self.value(detail) for _ in range(self.number(4))]
        if kind in (STRING, OPAQUE):
            return self.take(self.number(4) if kind == STRING or detail == 0 else detail)
        return self.number(detail, kind == INT)

    def values(self, index: int, count: int) -> list[Any]:
        end = self.number(8) + self.at
        tag = index == 0xFFFFFFFF
        values = [True if tag else self.value(self.types[index]) for _ in range(count)]
        assert self.at == end
        return values

    def pairs(self) -> list[tuple[int, int]]:
        return [(self.number(4), self.number(4)) for _ in range(self.number(4))]

    def slots(self, form: int, end: int) -> list[int]:
        if form == 1:
            bits = self.number((end + 63) // 64 * 8)
            return [slot for slot in range(end) if bits >> slot & 1]
        if form == 2:
            starts = range(0, end, 16384)
            return [start + self.number(2) for start in starts for _ in range(self.number(2))]
        assert form == 3
        return [slot for first, count in self.pairs() for slot in range(first, first + count)]

    def identities(self, live: list[int]) -> dict[int, tuple[int, int]]:
        id_base, floor, _, _ = (self.number(4) for _ in range(4))
        count, form = self.number(4), self.new_byte(4)
        if form == 0:
            generations = [value for length, value in self.pairs() for _ in range(length)]
        else:
            generations = [self.number(form) for _ in range(count)]
        assert len(generations) == count
        count, listed = self.number(4), self.new_byte(0)
        kept = {}
        for index in range(self.number(4) if listed else count):
            slot = self.number(4) if listed else index
            kept[slot] = self.number(4), self.number(4)
        ages = dict(enumerate(generations))
        born = {slot: (id_base + slot, floor + ages.get(slot, 0)) for slot in live}
        return born | {slot: weak for slot, weak in kept.items() if weak[0] != 0}

    def component(self, end: int, live: list[int]) -> tuple[str, Component]:
        name, _, index = self.text(), self.take(2), self.number(4)
        for _ in range(self.number(4)):
            self.text()
            self.number(4)
        columns = {}
        for _ in range(self.number(4)):
            key, form = self.number(4), self.number(1)
            slots = live if form == 0 else self.slots(form, end)
            columns[key] = dict(zip(slots, self.values(index, len(slots))))
        return name, columns

    def table(self) -> tuple[str, dict[str, Component]]:
        name, end = self.text(), self.number(4)
        self.live[name] = self.slots(self.new_byte(1), end)
        self.weak[name] = self.identities(self.live[name])
        return name, dict(self.component(end, self.live[name]) for _ in range(self.number(4)))

    def cell(self) -> tuple[tuple[int, str], list[Any]]:
        name, kind, index = self.text(), self.number(1), self.number(4)
        return (kind, name), self.values(index, self.number(4))
