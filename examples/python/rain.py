"""A world and a system defined from Python, with no macros: drops fall until they land.

Usage: python3 rain.py PATH_OF_THE_SHARED_LIBRARY
"""

import ctypes
import sys
from typing import Any

import cadre_ctypes as api


class Vec2(ctypes.Structure):
    _fields_ = [("x", ctypes.c_float), ("y", ctypes.c_float)]


class Rain:
    """Owns the world, and keeps the system's callback alive for as long."""

    def __init__(self, cadre: ctypes.CDLL) -> None:
        self.cadre = cadre
        number = cadre.cadre_builtin_type(b"float")
        fields = (api.Field * 2)(
            api.Field(b"x", number, Vec2.x.offset), api.Field(b"y", number, Vec2.y.offset)
        )
        vec2 = api.Type(
            b"Vec2", api.TYPE_STRUCT, ctypes.sizeof(Vec2), ctypes.alignment(Vec2), fields, 2
        )
        self.landed = api.ComponentDesc(b"landed", None, api.COMPONENT_TAG)
        components = (ctypes.POINTER(api.ComponentDesc) * 3)(
            ctypes.pointer(api.ComponentDesc(b"position", ctypes.pointer(vec2))),
            ctypes.pointer(api.ComponentDesc(b"speed", number)),
            ctypes.pointer(self.landed),
        )
        terms = (api.Term * 4)(
            api.Term(api.TERM_WRITE, component=b"position"),
            api.Term(api.TERM_READ, component=b"speed"),
            api.Term(api.TERM_WITHOUT, component=b"landed"),
            api.Term(api.TERM_COMMANDS, archetype=b"Drop"),
        )
        self.callback = api.Run(self.fall)

        schema = cadre.cadre_schema_create()
        cadre.cadre_schema_add_archetype(schema, api.ArchetypeDesc(b"Drop", components, 3), None)
        system = api.SystemDesc(b"fall", b"Drop", terms, len(terms), self.callback)
        cadre.cadre_schema_add_system(schema, system, None)
        error = api.Error()
        self.world = cadre.cadre_world_create(schema, None, error)
        cadre.cadre_schema_destroy(schema)
        if not self.world:
            sys.exit(error.message.decode())
        self.drops = cadre.cadre_archetype_find(self.world, b"Drop")

    def fall(self, pointer: Any) -> None:
        """The system: it is called with each chunk of the drops that have not landed."""
        chunk = pointer.contents
        positions = ctypes.cast(chunk.args[0], ctypes.POINTER(Vec2))
        speeds = ctypes.cast(chunk.args[1], ctypes.POINTER(ctypes.c_float))
        landed = self.cadre.cadre_chunk_resolve_component(pointer, b"Drop", self.landed, None)
        for row in chunk.rows[: chunk.count] if chunk.rows else range(chunk.count):
            positions[row].y = max(0.0, positions[row].y - speeds[row])
            if positions[row].y == 0:
                self.cadre.cadre_defer_add(pointer, landed, 0, chunk.first + row)

    def check(self, status: int) -> None:
        if status != 0:
            sys.exit(self.cadre.cadre_last_error(self.world).contents.message.decode())

    def add(self, position: Vec2, speed: float) -> None:
        slot = self.cadre.cadre_create(self.world, self.drops, None)
        for name, value in (b"position", position), (b"speed", ctypes.c_float(speed)):
            component = self.cadre.cadre_component_find(self.world, self.drops, name)
            self.check(self.cadre.cadre_set(self.world, component, 0, slot, ctypes.byref(value)))

    def component_names(self) -> list[str]:
        names: list[str] = []
        while (component := self.cadre.cadre_component_at(self.world, self.drops, len(names))).id:
            desc = self.cadre.cadre_component_describe(self.world, component)
            names.append(desc.contents.name.decode())
        return names

    def matches(self, text: str) -> list[int]:
        query = self.cadre.cadre_query_parse(self.world, text.encode(), None)
        result = self.cadre.cadre_query_list(self.world, query)
        self.check(not result.items)
        return list(result.items[: result.count])

    def show(self, slot: int) -> str:
        text = ctypes.create_string_buffer(256)
        self.cadre.cadre_print_entity(self.world, self.drops, slot, text, len(text))
        return text.value.decode()


def main() -> int:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    rain = Rain(api.load(sys.argv[1]))
    for index in range(2000):
        rain.add(Vec2(index, 10), 1 + index % 4)
    for _ in range(4):
        rain.check(rain.cadre.cadre_tick(rain.world))
    falling = rain.matches("Drop: !landed")
    report = f"{', '.join(rain.component_names())}; {len(falling)} falling; {rain.show(3)}"
    rain.cadre.cadre_world_destroy(rain.world)
    print(report)
    third = "Drop 3 {position: {x: 2, y: 0}, speed: 3, landed}"
    return 0 if report == "position, speed, landed; 1000 falling; " + third else 1


if __name__ == "__main__":
    sys.exit(main())
