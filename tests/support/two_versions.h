/* For tests that load into a schema other than the one that saved. Two versions of a program
 * cannot share names in one file, so archetypes here are made through the function API. */
#ifndef TWO_VERSIONS_H
#define TWO_VERSIONS_H

#include "check.h"

/* Adds an archetype of the components, which are cadre_component_descs. */
#define ADD(schema, name, alias, ...)                                         \
    add_archetype(schema, name, alias, (cadre_component_desc[]){__VA_ARGS__}, \
        LENGTH(((cadre_component_desc[]){__VA_ARGS__})))

/* A world of the one archetype Unit. */
#define UNITS(...) make_world(ADD(cadre_schema_create(), "Unit", NULL, __VA_ARGS__), 1, NULL)

static inline cadre_schema *add_archetype(cadre_schema *schema, const char *name, const char *alias,
    const cadre_component_desc *components, uint32_t count)
{
    const cadre_component_desc *pointers[8];
    for (uint32_t i = 0; i < count; i++)
        pointers[i] = &components[i];
    cadre_schema_add_archetype(schema, &(cadre_archetype_desc){name, pointers, count},
        &(cadre_archetype_options){.alias = alias});
    return schema;
}

static inline cadre_type renamed(const cadre_type *type, const char *name)
{
    cadre_type copy = *type;
    copy.name = name;
    return copy;
}

static inline cadre_component part(cadre_world *world, const char *name)
{
    return cadre_component_find(world, cadre_archetype_at(world, 0), name);
}

/* Creates an entity of the first archetype, and gives its first component. */
static inline uint32_t create(cadre_world *world, const void *value)
{
    const uint32_t slot = cadre_create(world, cadre_archetype_at(world, 0),
        &(cadre_row){.values = &value, .count = 1});
    CHECK(slot != 0);
    return slot;
}

static inline const void *get(cadre_world *world, const char *name, uint32_t key, uint32_t slot)
{
    return cadre_get(world, part(world, name), key, slot);
}

#define GET(T, world, name, slot) (*(const T *)get(world, name, 0, slot))

/* The last load's differences, each as a letter for its kind and its path: "+Unit.armor ". */
static char report[2048];

static inline bool note(void *context, const cadre_difference *difference)
{
    const size_t length = strlen(report);
    CHECK_CONTAINS(difference->message, difference->path);
    (void)snprintf(report + length, sizeof report - length, "%c%s ", "?+-NOW#KC"[difference->kind],
        difference -> path);
    return !context || difference->kind != *(cadre_difference_kind *)context;
}

#define CHECK_REPORT(wanted) \
    (CHECK_CONTAINS(report, wanted), CHECK_EQ(strlen(report), strlen(wanted)))

/* Saves one world and loads it into another. A failure must leave that as it was. */
static inline cadre_status carry_with(cadre_world *from, cadre_world *to,
    cadre_load_options options)
{
    static unsigned char bytes[16384];
    size_t size;
    CHECK_OK(cadre_save_memory(from, bytes, sizeof bytes, &size));
    report[0] = '\0';
    options.report = note;
    const uint64_t hash = cadre_hash(to);
    const cadre_status status = cadre_load_memory(to, bytes, size, &options);
    CHECK(status == CADRE_OK || cadre_hash(to) == hash);
    CHECK_VALID(to);
    return status;
}

static inline cadre_status carry(cadre_world *from, cadre_world *to)
{
    return carry_with(from, to, (cadre_load_options){0});
}

static inline void check_refusal(cadre_world *from, cadre_world *to, const char *message)
{
    CHECK_EQ(carry(from, to), CADRE_ERROR_INCOMPATIBLE);
    CHECK_ERROR(to, CADRE_ERROR_INCOMPATIBLE, message);
    cadre_world_destroy(to);
}

static inline void finish(cadre_world *a, cadre_world *b)
{
    cadre_world_destroy(a);
    cadre_world_destroy(b);
}

CADRE_STRUCT(Bare, CADRE_FIELD(int32_t, hp));
CADRE_STRUCT(Armored, CADRE_FIELD(int32_t, armor), CADRE_FIELD(int32_t, hp));
CADRE_STRUCT(Triple, CADRE_ARRAY(float, v, 3));
CADRE_REFS(Unit, Town, Hero);

#endif
