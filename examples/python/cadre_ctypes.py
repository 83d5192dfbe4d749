"""The part of cadre's function API that the example needs, declared for ctypes."""

import ctypes
from ctypes import POINTER, c_bool, c_char_p, c_int, c_size_t, c_uint32, c_void_p

TYPE_STRUCT = 0
COMPONENT_REQUIRED, COMPONENT_TAG = 0, 3
TERM_READ, TERM_WRITE, TERM_WITHOUT, TERM_COMMANDS = 1, 2, 6, 17


class Handle(ctypes.Structure):
    """cadre_archetype or cadre_component."""

    _fields_ = [("id", c_uint32), ("site", c_char_p)]


class Query(ctypes.Structure):
    _fields_ = [("id", c_uint32), ("generation", c_uint32), ("site", c_char_p)]


class Error(ctypes.Structure):
    _fields_ = [("status", c_int), ("message", ctypes.c_char * 1020)]


class Slots(ctypes.Structure):
    _fields_ = [("items", POINTER(c_uint32)), ("count", c_uint32)]


class Type(ctypes.Structure):
    pass


class Field(ctypes.Structure):
    _fields_ = [
        ("name", c_char_p),
        ("type", POINTER(Type)),
        ("offset", c_uint32),
        ("count", c_uint32),
        ("on_delete", c_int),
        ("alias", c_char_p),
        ("owns", c_bool),
    ]


Type._fields_ = [
    ("name", c_char_p),
    ("kind", c_int),
    ("size", c_uint32),
    ("alignment", c_uint32),
    ("fields", POINTER(Field)),
    ("field_count", c_uint32),
    ("enumerators", c_void_p),
    ("enumerator_count", c_uint32),
    ("element", POINTER(Type)),
    ("target", c_char_p),
    *[(hook, c_void_p) for hook in ("drop", "copy", "trace", "save", "load")],
    ("alias", c_char_p),
]


class ComponentDesc(ctypes.Structure):
    _fields_ = [
        ("name", c_char_p),
        ("type", POINTER(Type)),
        ("kind", c_int),
        ("on_delete", c_int),
        ("tracked", c_bool),
        ("sparse", c_bool),
        ("alias", c_char_p),
        ("owns", c_bool),
    ]


class ArchetypeDesc(ctypes.Structure):
    _fields_ = [
        ("name", c_char_p),
        ("components", POINTER(POINTER(ComponentDesc))),
        ("component_count", c_uint32),
    ]


class Term(ctypes.Structure):
    _fields_ = [
        ("kind", c_int),
        ("archetype", c_char_p),
        ("component", c_char_p),
        ("declared", POINTER(ComponentDesc)),
        ("type", POINTER(Type)),
        ("key", c_uint32),
        ("field", c_char_p),
        ("terms", c_void_p),
        ("term_count", c_uint32),
        ("start", c_void_p),
        ("merge", c_void_p),
        ("combine", c_int),
        ("afresh", c_bool),
        ("order_free", c_bool),
    ]


class Chunk(ctypes.Structure):
    _fields_ = [
        ("first", c_uint32),
        ("count", c_uint32),
        ("rows", POINTER(c_uint32)),
        ("args", POINTER(c_void_p)),
        ("context", c_void_p),
        ("verdict", POINTER(c_bool)),
        ("directory", c_void_p),
    ]


Run = ctypes.CFUNCTYPE(None, POINTER(Chunk))


class SystemDesc(ctypes.Structure):
    _fields_ = [
        ("name", c_char_p),
        ("archetype", c_char_p),
        ("terms", POINTER(Term)),
        ("term_count", c_uint32),
        ("run", Run),
        ("context", c_void_p),
    ]


def load(path: str) -> ctypes.CDLL:
    """Opens the shared library and declares the result and parameters of each function."""
    library = ctypes.CDLL(path)
    signatures: dict[str, list[type | None]] = {
        "builtin_type": [POINTER(Type), c_char_p],
        "schema_create": [c_void_p],
        "schema_destroy": [None, c_void_p],
        "schema_add_archetype": [c_int, c_void_p, POINTER(ArchetypeDesc), c_void_p],
        "schema_add_system": [c_int, c_void_p, POINTER(SystemDesc), c_void_p],
        "world_create": [c_void_p, c_void_p, c_void_p, POINTER(Error)],
        "world_destroy": [None, c_void_p],
        "last_error": [POINTER(Error), c_void_p],
        "tick": [c_int, c_void_p],
        "archetype_find": [Handle, c_void_p, c_char_p],
        "component_at": [Handle, c_void_p, Handle, c_uint32],
        "component_find": [Handle, c_void_p, Handle, c_char_p],
        "component_describe": [POINTER(ComponentDesc), c_void_p, Handle],
        "create": [c_uint32, c_void_p, Handle, c_void_p],
        "set": [c_int, c_void_p, Handle, c_uint32, c_uint32, c_void_p],
        "query_parse": [Query, c_void_p, c_char_p, c_void_p],
        "query_list": [Slots, c_void_p, Query],
        "print_entity": [c_size_t, c_void_p, Handle, c_uint32, c_char_p, c_size_t],
        "chunk_resolve_component": [
            Handle,
            POINTER(Chunk),
            c_char_p,
            POINTER(ComponentDesc),
            c_char_p,
        ],
        "defer_add": [c_int, POINTER(Chunk), Handle, c_uint32, c_uint32],
    }
    for name, (result, *parameters) in signatures.items():
        function = getattr(library, "cadre_" + name)
        function.restype = result
        function.argtypes = parameters
    return library
