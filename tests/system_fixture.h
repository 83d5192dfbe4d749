/* A schema with one component of each kind, for tests of systems through the function API. */
#ifndef SYSTEM_FIXTURE_H
#define SYSTEM_FIXTURE_H

#include "check.h"

/* Owns a block of `box_heap`, so a missed or repeated drop shows in that heap's count. */
typedef struct box {
    uint32_t *number;
} box;

typedef struct wide {
    _Alignas(128) uint32_t number;
} wide;

typedef struct total {
    uint32_t count;
    float sum;
    uint32_t last; /* a Unit */
} total;

typedef struct ping {
    uint32_t number;
    uint32_t who; /* a Unit */
} ping;

static test_heap box_heap;

static inline box make_box(uint32_t number)
{
    const cadre_allocator heap = test_allocator(&box_heap);
    const box made = {heap.allocate(heap.context, sizeof number, sizeof number)};
    CHECK(made.number);
    *made.number = number;
    return made;
}

static inline void drop_box(void *value)
{
    const cadre_allocator heap = test_allocator(&box_heap);
    uint32_t *const number = ((box *)value)->number;
    if (number)
        heap.release(heap.context, number, sizeof *number, sizeof *number);
}

static inline bool copy_box(void *to, const void *from)
{
    const uint32_t *const number = ((const box *)from)->number;
    if (number)
        *(box *)to = make_box(*number);
    return true;
}

static inline bool save_box(const void *value, const cadre_writer *writer)
{
    const uint32_t *const number = ((const box *)value)->number;
    const uint32_t saved = number ? *number : 0;
    return writer->write(writer->context, &saved, sizeof saved);
}

static inline bool load_box(void *value, const cadre_reader *reader)
{
    uint32_t saved;
    if (reader->read(reader->context, &saved, sizeof saved) != sizeof saved)
        return false;
    *(box *)value = make_box(saved);
    return true;
}

static const cadre_type number_type = {"uint32_t", CADRE_TYPE_UINT, .size = 4, .alignment = 4};
static const cadre_type float_type = {"float", CADRE_TYPE_FLOAT, .size = 4, .alignment = 4};
static const cadre_type unit_ref_type = {
    "UnitRef", CADRE_TYPE_REFERENCE, .size = 4, .alignment = 4, .target = "Unit"};
static const cadre_type box_type = {"Box", CADRE_TYPE_OPAQUE, sizeof(box), _Alignof(box),
    .drop = drop_box, .copy = copy_box, .save = save_box, .load = load_box};

static const cadre_field wide_fields[] = {{.name = "number", .type = &number_type}};
static const cadre_type wide_type = {
    "Wide", CADRE_TYPE_STRUCT, sizeof(wide), 128, .fields = wide_fields, .field_count = 1};

static const cadre_field total_fields[] = {{.name = "count", .type = &number_type},
    {"sum", &float_type, .offset = offsetof(total, sum)},
    {"last", &unit_ref_type, offsetof(total, last), .on_delete = CADRE_CLEAR}};
static const cadre_type total_type = {
    "Total", CADRE_TYPE_STRUCT, sizeof(total), 4, .fields = total_fields, .field_count = 3};

static const cadre_field ping_fields[] = {{.name = "number", .type = &number_type},
    {"who", &unit_ref_type, offsetof(ping, who), .on_delete = CADRE_CLEAR}};
static const cadre_type ping_type = {
    "Ping", CADRE_TYPE_STRUCT, sizeof(ping), 4, .fields = ping_fields, .field_count = 2};

enum {
    N,
    OPT,
    MARK,
    RARE,
    GOODS,
    STATS,
    PAL,
    BOX,
    WIDE,
    TIES,
    WIDES,
    UNIT_COMPONENTS
};

static const cadre_component_desc unit_components[UNIT_COMPONENTS] = {
    {"n", &number_type, CADRE_COMPONENT_REQUIRED, .tracked = true},
    {"opt", &number_type, CADRE_COMPONENT_OPTIONAL, .tracked = true},
    {"mark", NULL, CADRE_COMPONENT_TAG, .tracked = true},
    {"rare", &number_type, CADRE_COMPONENT_OPTIONAL, .tracked = true, .sparse = true},
    {"goods", &number_type, CADRE_COMPONENT_ISOTOPE, .tracked = true},
    {"stats", &number_type, .kind = CADRE_COMPONENT_DEFAULT_ISOTOPE},
    {"pal", &unit_ref_type, CADRE_COMPONENT_REQUIRED, CADRE_CLEAR, .tracked = true},
    {"box", &box_type, CADRE_COMPONENT_OPTIONAL, .tracked = true},
    {"wide", &wide_type, .kind = CADRE_COMPONENT_OPTIONAL},
    {"ties", &unit_ref_type, CADRE_COMPONENT_ISOTOPE, .on_delete = CADRE_CLEAR},
    {"wides", &wide_type, .kind = CADRE_COMPONENT_ISOTOPE},
};

static const cadre_component_desc owner_component = {
    "owner", &unit_ref_type, CADRE_COMPONENT_REQUIRED, .on_delete = CADRE_CASCADE};

/* Set by `open_world`, and equal in every world of the fixture that has the same systems. */
static cadre_archetype unit, item;
static cadre_component part[UNIT_COMPONENTS], item_n, item_owner;

/* Unit has the components above; Item has `n`, `owner` and `box`. 0 is no limit. */
static inline cadre_schema *limited_schema(uint32_t max_units)
{
    cadre_schema *const schema = cadre_schema_create();
    const cadre_component_desc *units[UNIT_COMPONENTS];
    for (uint32_t i = 0; i < UNIT_COMPONENTS; i++)
        units[i] = &unit_components[i];
    const cadre_component_desc *const items[] = {units[N], &owner_component, units[BOX]};
    cadre_schema_add_archetype(schema, &(cadre_archetype_desc){"Unit", units, UNIT_COMPONENTS},
        &(cadre_archetype_options){.max_slots = max_units});
    cadre_schema_add_archetype(schema, &(cadre_archetype_desc){"Item", items, 3}, NULL);
    const cadre_type *const globals[] = {&total_type, &wide_type, &box_type};
    const cadre_type *const events[] = {&ping_type, &wide_type, &box_type};
    for (uint32_t i = 0; i < 3; i++) {
        cadre_schema_add_global(schema, globals[i], NULL);
        cadre_schema_add_event(schema, events[i]);
    }
    return schema;
}

static inline cadre_schema *unit_schema(void)
{
    return limited_schema(0);
}

static inline cadre_world *open_world(cadre_schema *schema, uint32_t threads, test_heap *heap)
{
    cadre_world *const world = make_world(schema, threads, heap);
    unit = cadre_resolve_archetype(world, "Unit", NULL);
    item = cadre_resolve_archetype(world, "Item", NULL);
    for (uint32_t i = 0; i < UNIT_COMPONENTS; i++)
        part[i] = cadre_resolve_component(world, "Unit", &unit_components[i], NULL);
    item_n = cadre_resolve_component(world, "Item", &unit_components[N], NULL);
    item_owner = cadre_resolve_component(world, "Item", &owner_component, NULL);
    return world;
}

/* Validates and destroys a world, which must hold the last of the boxes. */
static inline void close_world(cadre_world *world)
{
    CHECK_VALID(world);
    cadre_world_destroy(world);
    CHECK_EQ(box_heap.blocks, 0);
}

/* clang-format off */
#define OWN(what, name) {.kind = CADRE_TERM_##what, .component = #name}
#define OF(what, owner, name) {.kind = CADRE_TERM_##what, .archetype = #owner, .component = #name}
#define ALL_OF(what, owner) {.kind = CADRE_TERM_##what, .archetype = #owner}
#define TYPED(what, name) {.kind = CADRE_TERM_##what, .type = &name##_type}
/* clang-format on */

/* Adds the function `run` as a system. `visited` is an archetype's name or NULL. */
#define ADD_WITH(schema, options, run, visited, ...)                           \
    cadre_schema_add_system(schema,                                            \
        &(cadre_system_desc){#run, visited, (const cadre_term[]){__VA_ARGS__}, \
            LENGTH(((const cadre_term[]){__VA_ARGS__})), run, NULL},           \
        options)
#define ADD(schema, run, visited, ...) ADD_WITH(schema, NULL, run, visited, __VA_ARGS__)
#define OPTIONS(...) (&(cadre_system_options){__VA_ARGS__})

static inline uint32_t row_at(const cadre_chunk *chunk, uint32_t index)
{
    return chunk->rows ? chunk->rows[index] : index;
}

static inline uint32_t slot_at(const cadre_chunk *chunk, uint32_t index)
{
    return chunk->first + row_at(chunk, index);
}

/* The visited entity's value for a READ or WRITE of four bytes. */
static inline uint32_t *number_at(const cadre_chunk *chunk, uint32_t term, uint32_t index)
{
    return (uint32_t *)chunk->args[term] + row_at(chunk, index);
}

/* Creates units in a new world; each one's `n` is its slot. */
static inline void create_units(cadre_world *world, uint32_t count)
{
    for (uint32_t slot = 1; slot <= count; slot++) {
        const void *const values[] = {&slot};
        CHECK_EQ(cadre_create(world, unit, &(cadre_row){values, 1, NULL}), slot);
    }
}

static inline void set_number(cadre_world *world, uint32_t component, uint32_t key, uint32_t slot,
    uint32_t number)
{
    CHECK_OK(cadre_set(world, part[component], key, slot, &number));
}

#define ABSENT UINT32_MAX

static inline uint32_t get_number(cadre_world *world, uint32_t component, uint32_t key,
    uint32_t slot)
{
    const void *const value = cadre_get(world, part[component], key, slot);
    if (!value)
        return ABSENT;
    return component == BOX ? *((const box *)value)->number : *(const uint32_t *)value;
}

static inline total *total_of(cadre_world *world)
{
    total *const value = cadre_get_global(world, &total_type, NULL);
    CHECK(value);
    return value;
}

static inline void tick(cadre_world *world)
{
    if (cadre_tick(world) != CADRE_OK)
        check_failed(__FILE__, __LINE__, "a tick failed: %s", cadre_last_error(world)->message);
    CHECK_VALID(world);
}

/* A run condition whose one term is a uint32_t of its own. */
static inline void every_third_tick(const cadre_chunk *chunk)
{
    *chunk->verdict = ++*(uint32_t *)chunk->args[0] % 3 == 0;
}

/* Runs a test that takes a number of threads, on one and on several. */
#define RUN_THREADED(test) (printf("%s\n", #test), (void)fflush(stdout), (test)(1), (test)(4))

#endif
