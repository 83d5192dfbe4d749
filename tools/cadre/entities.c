/* The archetypes of an opened save, and turning their columns into entities. A heap of cursors, one
 * for each column, keeps the time in proportion to the values even where an isotope has thousands
 * of keys. */
#include "common/value_json.h"
#include "tool.h"

#include <stdlib.h>

#define NO_SLOT UINT32_MAX

const char *component_kind_name(cadre_component_kind kind)
{
    return cdr_json_component_kind(kind);
}

bool is_isotope(const cadre_component_desc *component)
{
    return component->kind == CADRE_COMPONENT_ISOTOPE ||
           component->kind == CADRE_COMPONENT_DEFAULT_ISOTOPE;
}

saved_table table_of(cadre_world *world, cadre_archetype archetype)
{
    const cadre_component deleting = cadre_component_find(world, archetype, "deleting");
    return (saved_table){world, archetype, cadre_archetype_describe(world, archetype), deleting,
        cadre_column_get(world, deleting, 0).end};
}

cadre_component table_component(const saved_table *table, uint32_t index)
{
    const uint32_t count = table->info.component_count;
    if (index > count)
        return cadre_hidden_component_at(table->world, table->archetype, index - count - 1);
    return index < count ? cadre_component_at(table->world, table->archetype, index)
                         : table->deleting;
}

uint32_t *column_keys(cadre_world *world, cadre_component component, uint32_t *count)
{
    const bool isotope = is_isotope(cadre_component_describe(world, component));
    *count = isotope ? cadre_keys(world, component, 0, NULL, 0) : 1;
    uint32_t *const keys = allocate(*count, sizeof *keys);
    if (isotope)
        (void)cadre_keys(world, component, 0, keys, *count);
    else
        keys[0] = 0;
    return keys;
}

/* A place in one column: in its arrays or, if it has none, in a copy of its rows. */
typedef struct cursor {
    uint32_t slot; /* of its next value; NO_SLOT after the last */
    size_t rank;   /* its column's place in the save */
    cadre_column column;
    uint32_t *slots; /* of the copy, ending with NO_SLOT */
    void *copy;
    size_t row; /* of the next value in `column.values` */
    const cadre_component_desc *component;
    bool hidden;
    uint32_t key;
    const char *name; /* of the key, or NULL */
} cursor;

struct entity_walk {
    const saved_table *table;
    uint32_t slot;
    const uint64_t *live;
    cursor *heap;
    size_t count, capacity;
};

/* The first slot of a set that is not below `slot`, or NO_SLOT. */
static uint32_t first_from(const uint64_t *set, uint32_t end, uint32_t slot)
{
    while (slot < end) {
        const uint64_t rest = set[slot / 64] >> slot % 64;
        if (rest & 1)
            return slot;
        slot = rest != 0 ? slot + 1 : (slot | 63) + 1;
    }
    return NO_SLOT;
}

static void seek(cursor *at, size_t row)
{
    at->slot =
        at->slots ? at->slots[row] : first_from(at->column.present, at->column.end, (uint32_t)row);
    at->row = at->slots ? row : at->slot;
}

static bool comes_before(const cursor *a, const cursor *b)
{
    return a->slot != b->slot ? a->slot < b->slot : a->rank < b->rank;
}

static void sift_down(entity_walk *walk, size_t at)
{
    cursor *const heap = walk->heap;
    for (size_t child; (child = 2 * at + 1) < walk->count; at = child) {
        child += child + 1 < walk->count && comes_before(&heap[child + 1], &heap[child]);
        if (!comes_before(&heap[child], &heap[at]))
            return;
        const cursor parent = heap[at];
        heap[at] = heap[child];
        heap[child] = parent;
    }
}

static void add_cursor(entity_walk *walk, cadre_component component, uint32_t key, bool hidden)
{
    cadre_world *const world = walk->table->world;
    const cadre_component_desc *const desc = cadre_component_describe(world, component);
    cursor at = {.rank = walk->count,
        .column = cadre_column_get(world, component, key),
        .component = desc,
        .hidden = hidden,
        .key = key,
        .name = is_isotope(desc) ? cadre_key_name(world, component, key) : NULL};
    if (!at.column.present) {
        const uint32_t count = cadre_column_copy(world, component, key, NULL, NULL, 0);
        at.slots = allocate((size_t)count + 1, sizeof *at.slots);
        at.column.values = at.copy = allocate(count, desc->type ? desc->type->size : 0);
        (void)cadre_column_copy(world, component, key, at.slots, at.copy, count);
        at.slots[count] = NO_SLOT;
    }
    seek(&at, 0);
    if (walk->count == walk->capacity) {
        walk->capacity = 2 * walk->capacity + 1;
        walk->heap = resize(walk->heap, walk->capacity, sizeof *walk->heap);
    }
    walk->heap[walk->count++] = at;
}

entity_walk *entity_walk_start(const saved_table *table)
{
    entity_walk *const walk = allocate(1, sizeof *walk);
    *walk = (entity_walk){
        .table = table, .live = cadre_column_get(table->world, table->deleting, 0).live};
    cadre_component component;
    for (uint32_t i = 0; (component = table_component(table, i)).id != 0; i++) {
        uint32_t count;
        uint32_t *const keys = column_keys(table->world, component, &count);
        for (uint32_t j = 0; j < count; j++)
            add_cursor(walk, component, keys[j], i > table->info.component_count);
        free(keys);
    }
    for (size_t i = walk->count / 2; i > 0; i--)
        sift_down(walk, i - 1);
    return walk;
}

void entity_walk_end(entity_walk *walk)
{
    for (size_t i = 0; i < walk->count; i++) {
        free(walk->heap[i].slots);
        free(walk->heap[i].copy);
    }
    free(walk->heap);
    free(walk);
}

/* The object under `name`, made if it is new. */
static json_t *member(json_t *object, const char *name)
{
    char *const key = printable(name);
    if (!json_object_get(object, key))
        json_object_set_new(object, key, json_object());
    json_t *const found = json_object_get(object, key);
    free(key);
    return found;
}

/* A key goes by its name, unless that is not printable or could be taken for a number. */
static void put_under_key(json_t *object, const cursor *at, json_t *value)
{
    char number[16];
    (void)snprintf(number, sizeof number, "#%u", at->key);
    char *const name = at->name ? printable(at->name) : NULL;
    put(object, name && name[0] != '#' && strcmp(name, at->name) == 0 ? name : number, value);
    free(name);
}

static void put_value(json_t *entity, const cursor *at)
{
    const cadre_type *const type = at->component->type;
    json_t *const value =
        type ? value_json(type, (const unsigned char *)at->column.values + at->row * type->size)
             : json_true();
    json_t *const group = member(entity, at->hidden ? "tracking" : "components");
    if (is_isotope(at->component))
        put_under_key(member(group, at->component->name), at, value);
    else
        put(group, at->component->name, value);
}

json_t *entity_walk_next(entity_walk *walk, uint32_t *slot)
{
    const saved_table *const table = walk->table;
    *slot = first_from(walk->live, table->end, walk->slot + 1);
    if (*slot == NO_SLOT)
        return NULL;
    walk->slot = *slot;
    json_t *const entity = json_pack("{s:I, s:o, s:{}}", "slot", (json_int_t)*slot, "weak",
        weak_json(cadre_identity(table->world, table->archetype, *slot)), "components");
    /* The heap is never empty: every archetype has the tag `deleting`. */
    for (cursor *const at = walk->heap; at->slot == *slot; sift_down(walk, 0)) {
        put_value(entity, at);
        seek(at, at->row + 1);
    }
    return entity;
}
