/* What a move keeps: every reference, value, weak reference, query and tracked state. */
#include "check.h"

CADRE_REFS(Unit, Note);

CADRE_OWNED_LIST(Units, UnitRef);

/* A heap array that only its hooks understand. */
typedef struct Route {
    UnitRef *stops;
} Route;

#define STOPS 2

static void route_drop(void *value)
{
    free(((Route *)value)->stops);
}

static void route_trace(void *value, cadre_tracer *tracer)
{
    if (((Route *)value)->stops)
        CADRE_TRACE(tracer, Unit, ((Route *)value)->stops, STOPS);
}

CADRE_OPAQUE(Route, .target = "Unit", .drop = route_drop, .trace = route_trace);
CADRE_STRUCT(Pair, CADRE_FIELD(uint16_t, tag), CADRE_ARRAY(UnitRef, both, 2));
CADRE_STRUCT(Chosen, CADRE_FIELD(UnitRef, unit, .on_delete = CADRE_CLEAR));
CADRE_STRUCT(Memory, CADRE_FIELD(UnitRef, unit, .on_delete = CADRE_CLEAR));
CADRE_STRUCT(Ping, CADRE_FIELD(UnitRef, unit, .on_delete = CADRE_CLEAR));
CADRE_STRUCT(Seen, CADRE_FIELD(uint32_t, remembered), CADRE_FIELD(uint32_t, pinged),
    CADRE_FIELD(uint32_t, added), CADRE_FIELD(uint32_t, changed), CADRE_FIELD(uint32_t, removed));

CADRE_ARCHETYPE(Unit,
    CADRE_REQUIRED(uint32_t, id),
    CADRE_OPTIONAL(UnitRef, ally, .on_delete = CADRE_CLEAR, .tracked = true),
    CADRE_OPTIONAL(cadre_string, name),
    CADRE_FINALIZER(uint8_t, will),
    CADRE_TAG(marked));

CADRE_ARCHETYPE(Note,
    CADRE_REQUIRED(UnitRef, about),
    CADRE_OPTIONAL(UnitRef, rare, .sparse = true),
    CADRE_ISOTOPE(UnitRef, keyed),
    CADRE_DEFAULT_ISOTOPE(UnitRef, usual),
    CADRE_OPTIONAL(Pair, pair),
    CADRE_OPTIONAL(Units, list),
    CADRE_OPTIONAL(Route, route));

CADRE_SYSTEM(remember, CADRE_LOCAL(Memory, memory), CADRE_READ_GLOBAL(Chosen, chosen),
    CADRE_RECEIVES(Ping, pings), CADRE_LOOKUP(Unit, id, ids), CADRE_WRITE_GLOBAL(Seen, seen))
{
    if (memory->unit.slot == 0)
        memory->unit = chosen->unit;
    seen->remembered = memory->unit.slot ? CADRE_AT(ids, memory->unit) : 0;
    for (uint32_t i = 0; i < pings.count; i++)
        seen->pinged += CADRE_AT(ids, pings.items[i].unit);
}

/* Adds up the ids of the units whose ally came or changed, and of the allies that went. */
CADRE_SYSTEM(watch, CADRE_CHANGES(Unit, ally, allies), CADRE_LOOKUP(Unit, id, ids),
    CADRE_WRITE_GLOBAL(Seen, seen))
{
    seen->added = seen->changed = seen->removed = 0;
    for (uint32_t i = 0; i < allies.added.count; i++)
        seen->added += CADRE_AT(ids, allies.added.refs[i]);
    for (uint32_t i = 0; i < allies.changed.count; i++)
        seen->changed += CADRE_AT(ids, allies.changed.refs[i]);
    for (uint32_t i = 0; i < allies.removed.count; i++)
        seen->removed += CADRE_AT(ids, allies.removed_values[i]);
}

static UnitRef unit(uint32_t slot)
{
    return (UnitRef){slot};
}

static cadre_world *make_units(uint32_t count, bool append_only, test_heap *heap)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Unit, .append_only = append_only);
    CADRE_ADD_ARCHETYPE(schema, Note);
    CADRE_ADD_GLOBAL(schema, Chosen);
    CADRE_ADD_GLOBAL(schema, Seen);
    CADRE_ADD_EVENT(schema, Ping);
    CADRE_ADD_SYSTEM(schema, remember);
    CADRE_ADD_SYSTEM(schema, watch);
    cadre_world *world = make_world(schema, 1, heap);
    for (uint32_t id = 1; id <= count; id++)
        CHECK_EQ(CADRE_CREATE(world, Unit, .id = id).slot, id);
    return world;
}

static uint32_t id_of(cadre_world *world, UnitRef ref)
{
    const uint32_t *const id = CADRE_GET(world, Unit, id, ref);
    return id ? *id : 0;
}

static cadre_status reverse(cadre_world *world)
{
    return CADRE_SORT(world, Unit, CADRE_BY_VALUE(id, .descending = true));
}

static NoteRef write_note(cadre_world *world)
{
    const NoteRef note = CADRE_CREATE(world, Note, .about = unit(1), .rare = CADRE_SOME({2}),
        .pair = CADRE_SOME({77, {{0}, {5}}}));
    CHECK_OK(CADRE_SET_ISOTOPE(world, Note, keyed, 900, note, unit(3)));
    CHECK_OK(CADRE_SET_ISOTOPE(world, Note, usual, 4, note, unit(4)));
    Units list = {0};
    CHECK_OK(CADRE_PUSH(Units, &list, unit(6)));
    CHECK_OK(CADRE_SET(world, Note, list, note, list));
    const Route route = {calloc(STOPS, sizeof(UnitRef))};
    CHECK(route.stops);
    route.stops[1] = unit(7);
    CHECK_OK(CADRE_SET(world, Note, route, note, route));
    return note;
}

static void check_note(cadre_world *world, NoteRef note)
{
    CHECK_EQ(id_of(world, *CADRE_GET(world, Note, about, note)), 1);
    CHECK_EQ(id_of(world, *CADRE_GET(world, Note, rare, note)), 2);
    CHECK_EQ(id_of(world, *CADRE_GET_ISOTOPE(world, Note, keyed, 900, note)), 3);
    CHECK_EQ(id_of(world, *CADRE_GET_ISOTOPE(world, Note, usual, 4, note)), 4);
    CHECK_EQ(CADRE_GET(world, Note, pair, note)->tag, 77);
    CHECK_EQ(CADRE_GET(world, Note, pair, note)->both[0].slot, 0);
    CHECK_EQ(id_of(world, CADRE_GET(world, Note, pair, note)->both[1]), 5);
    CHECK_EQ(id_of(world, CADRE_GET(world, Note, list, note)->items[0]), 6);
    CHECK_EQ(id_of(world, CADRE_GET(world, Note, route, note)->stops[1]), 7);
}

static void every_holder_is_rewritten(void)
{
    cadre_world *world = make_units(1000, false, NULL);
    const NoteRef note = write_note(world);
    Chosen *const chosen = CADRE_GET_GLOBAL(world, Chosen);
    chosen->unit = unit(8);
    CHECK_OK(cadre_tick(world));
    chosen->unit = unit(9);
    CHECK_OK(CADRE_EMIT(world, Ping, (Ping){{10}}));
    UnitRef roots[] = {{11}, {0}};
    const cadre_root_desc root = {.type = CADRE_TYPE(UnitRef), .values = roots, .count = 2};
    CHECK_OK(cadre_root_add(world, &root, NULL));
    CHECK_OK(CADRE_SET(world, Unit, ally, unit(1), unit(1)));
    *CADRE_EDIT(world, Unit, ally, unit(1)) = unit(12);

    CHECK_OK(reverse(world));
    CHECK_VALID(world);
    CHECK_EQ(id_of(world, unit(1)), 1000);
    check_note(world, note);
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(CADRE_GET_GLOBAL(world, Seen)->remembered, 8);
    CHECK_EQ(id_of(world, chosen->unit), 9);
    CHECK_EQ(CADRE_GET_GLOBAL(world, Seen)->pinged, 10);
    CHECK_EQ(id_of(world, roots[0]), 11);
    CHECK_EQ(roots[1].slot, 0);
    CHECK_EQ(id_of(world, *CADRE_GET(world, Unit, ally, unit(1000))), 12);

    /* A bad reference falls back to the last good one, which must be the rewritten one. */
    chosen->unit = roots[0] = unit(5000);
    CHECK_EQ(CADRE_SORT(world, Unit, CADRE_BY_VALUE(id)), CADRE_ERROR_REFERENCE);
    CHECK_EQ(id_of(world, unit(1)), 1000);
    CHECK_EQ(id_of(world, chosen->unit), 9);
    CHECK_EQ(id_of(world, roots[0]), 11);
    cadre_world_destroy(world);
}

static void a_move_is_no_change(void)
{
    cadre_world *world = make_units(2000, false, NULL);
    const Seen *const seen = CADRE_GET_GLOBAL(world, Seen);
    for (uint32_t slot = 1; slot <= 1500; slot++)
        CHECK_OK(CADRE_SET(world, Unit, ally, unit(slot), unit(slot + 100)));
    CHECK_OK(cadre_tick(world));
    CHECK_OK(reverse(world));
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(seen->added + seen->changed + seen->removed, 0);

    /* Changes that wait to be seen are not lost either. Slot s now has the id 2001 - s. */
    CHECK_OK(CADRE_SET(world, Unit, ally, unit(1), unit(1)));
    CHECK_OK(CADRE_SET(world, Unit, ally, unit(1994), unit(1)));
    CHECK_OK(CADRE_REMOVE(world, Unit, ally, unit(1981)));
    CHECK_OK(CADRE_DELETE(world, Unit, unit(1971)));
    CHECK_OK(cadre_flush(world));
    CHECK_OK(CADRE_SORT(world, Unit, CADRE_BY_VALUE(id)));
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(seen->added, 2000);
    CHECK_EQ(seen->changed, 7);
    CHECK_EQ(seen->removed, 120 + 130);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void deleting_entities_move_too(void)
{
    cadre_world *world = make_units(5, false, NULL);
    CHECK_OK(CADRE_SET(world, Unit, will, unit(1), 1));
    CHECK_OK(CADRE_SET(world, Unit, ally, unit(5), unit(2)));
    CHECK_OK(CADRE_DELETE(world, Unit, unit(1)));
    CHECK_OK(cadre_flush(world));
    CHECK_OK(CADRE_DELETE(world, Unit, unit(2)));
    CHECK_OK(reverse(world));
    CHECK_EQ(CADRE_COUNT(world, Unit), 3);
    CHECK_OK(cadre_flush(world));
    CHECK(!CADRE_HAS(world, Unit, ally, unit(1)));
    CHECK(CADRE_HAS(world, Unit, deleting, unit(5)));
    CHECK_OK(CADRE_REMOVE(world, Unit, will, unit(5)));
    CHECK_OK(cadre_flush(world));
    CHECK_EQ(CADRE_CREATE(world, Unit, .id = 6).slot, 4);
    CHECK_EQ(CADRE_CREATE(world, Unit, .id = 7).slot, 5);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void a_sort_that_moves_nothing_changes_nothing(void)
{
    for (int compact = 0; compact < 2; compact++) {
        cadre_world *worlds[2];
        for (int i = 0; i < 2; i++) {
            worlds[i] = make_units(600, false, NULL);
            CHECK_OK(CADRE_RESERVE(worlds[i], Unit, 5000));
            CHECK_OK(CADRE_DELETE(worlds[i], Unit, unit(compact ? 3 : 600)));
            CHECK_OK(cadre_flush(worlds[i]));
            if (compact)
                CADRE_CREATE(worlds[i], Unit, .id = 3);
        }
        CHECK_OK(compact ? CADRE_COMPACT(worlds[0], Unit)
                         : CADRE_SORT(worlds[0], Unit, CADRE_BY_VALUE(id)));
        CHECK(cadre_hash(worlds[0]) == cadre_hash(worlds[1]));
        UnitWeak weak[2];
        for (int i = 0; i < 2; i++) {
            CHECK_OK(CADRE_DELETE(worlds[i], Unit, unit(3)));
            CHECK_OK(cadre_tick(worlds[i]));
            for (int made = 0; made < 600; made++)
                weak[i] = CADRE_WEAK(worlds[i], Unit, CADRE_CREATE(worlds[i], Unit, .id = 0));
            CHECK_VALID(worlds[i]);
        }
        CHECK(weak[0].id == weak[1].id && weak[0].generation == weak[1].generation);
        CHECK(cadre_hash(worlds[0]) == cadre_hash(worlds[1]));
        cadre_world_destroy(worlds[0]);
        cadre_world_destroy(worlds[1]);
    }
}

static void append_only_keeps_creation_order(void)
{
    cadre_world *world = make_units(4, true, NULL);
    CHECK_OK(CADRE_DELETE(world, Unit, unit(2)));
    CHECK_OK(CADRE_DELETE(world, Unit, unit(4)));
    CHECK_OK(cadre_flush(world));
    const UnitRef fifth = CADRE_CREATE(world, Unit, .id = 5);
    const UnitWeak weak = CADRE_WEAK(world, Unit, fifth);
    CHECK_EQ(fifth.slot, 5);
    CHECK_OK(CADRE_COMPACT(world, Unit));
    for (uint32_t slot = 1; slot <= 3; slot++)
        CHECK_EQ(id_of(world, unit(slot)), 2 * slot - 1);

    /* Compaction also takes back the slots at the end, where nothing has to move. */
    CHECK_OK(CADRE_DELETE(world, Unit, unit(3)));
    CHECK_OK(cadre_flush(world));
    CHECK_OK(CADRE_COMPACT(world, Unit));
    CHECK_EQ(CADRE_CREATE(world, Unit, .id = 6).slot, 3);
    CHECK_EQ(CADRE_UPGRADE(world, Unit, weak).slot, 0);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void compaction_returns_memory(void)
{
    const uint32_t count = 1000000;
    for (int keep_last = 0; keep_last < 2; keep_last++) {
        test_heap heap = {0};
        cadre_world *world = make_units(0, false, &heap);
        const size_t at_first = heap.bytes;
        const uint32_t made = keep_last ? count : count / 10;
        CHECK_OK(cadre_create_many(world, CADRE_ARCHETYPE_OF(world, Unit), made, NULL, NULL));
        const UnitRef kept = unit(keep_last ? made : 1);
        const UnitWeak weak = CADRE_WEAK(world, Unit, kept);
        CHECK_OK(CADRE_SET(world, Unit, id, kept, 42));
        const cadre_archetype units = CADRE_ARCHETYPE_OF(world, Unit);
        for (uint32_t slot = 1; slot <= made; slot++)
            if (slot != kept.slot)
                cadre_delete(world, units, slot);
        CHECK_OK(cadre_flush(world));
        CHECK(heap.bytes > at_first + made * sizeof(uint32_t));

        CHECK_OK(CADRE_COMPACT(world, Unit));
        CHECK(heap.bytes < at_first + 20000);
        CHECK_EQ(id_of(world, CADRE_UPGRADE(world, Unit, weak)), 42);
        CHECK_VALID(world);
        cadre_world_destroy(world);
    }
}

static void a_sort_keeps_what_was_reserved(void)
{
    cadre_world *world = make_units(10, false, NULL);
    CHECK_OK(CADRE_RESERVE(world, Unit, 9000));
    CHECK_OK(reverse(world));
    CHECK(cadre_archetype_describe(world, CADRE_ARCHETYPE_OF(world, Unit)).capacity >= 9000);
    CHECK_OK(CADRE_SORT(world, Note, CADRE_BY_REF(about)));
    CHECK_OK(CADRE_SORT(world, Note, CADRE_BY_PRESENCE(rare)));
    CHECK_OK(CADRE_COMPACT(world, Note));
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static cadre_status sort_in_some_way(cadre_world *world, int way)
{
    switch (way) {
    case 0:
        return reverse(world);
    case 1:
        return CADRE_SORT(world, Unit, CADRE_BY_PARENT(ally));
    case 2:
        return CADRE_SORT(world, Unit, CADRE_BY_NEIGHBOURS(Unit, ally));
    case 3:
        return CADRE_COMPACT(world, Unit);
    default:
        return CADRE_SORT(world, Note, CADRE_BY_PRESENCE(route));
    }
}

static void without_memory_nothing_moves(void)
{
    for (int way = 0; way < 5; way++) {
        test_heap heap = {0};
        cadre_world *world = make_units(700, false, &heap);
        CADRE_CREATE(world, Note, .about = unit(9), .rare = CADRE_SOME({9}));
        const NoteWeak note = CADRE_WEAK(world, Note, write_note(world));
        cadre_string name = {0};
        CHECK_OK(cadre_string_set(&name, "dropped once"));
        CHECK_OK(CADRE_SET(world, Unit, name, unit(600), name));
        CHECK_OK(CADRE_SET(world, Unit, ally, unit(2), unit(600)));
        CHECK_OK(CADRE_DELETE(world, Unit, unit(50)));
        CHECK_OK(cadre_tick(world));
        const uint64_t hash = cadre_hash(world);

        for (size_t call = 1;; call++) {
            const size_t bytes = heap.bytes;
            const size_t failures = heap.failures;
            heap.fail_at = heap.calls + call;
            const cadre_status status = sort_in_some_way(world, way);
            heap.fail_at = 0;
            if (status == CADRE_OK) {
                CHECK(call > 10 && heap.failures == failures);
                break;
            }
            CHECK_ERROR(world, CADRE_ERROR_MEMORY, "cannot rearrange");
            CHECK_EQ(heap.bytes, bytes);
            CHECK(cadre_hash(world) == hash);
            CHECK_VALID(world);
        }
        CHECK(cadre_hash(world) != hash);
        check_note(world, CADRE_UPGRADE(world, Note, note));
        CHECK_VALID(world);
        cadre_world_destroy(world);
        CHECK_EQ(heap.bytes, 0);
    }
}

int main(void)
{
    RUN(every_holder_is_rewritten);
    RUN(a_move_is_no_change);
    RUN(deleting_entities_move_too);
    RUN(a_sort_that_moves_nothing_changes_nothing);
    RUN(append_only_keeps_creation_order);
    RUN(compaction_returns_memory);
    RUN(a_sort_keeps_what_was_reserved);
    RUN(without_memory_nothing_moves);
    return 0;
}
