/* Turning columns into entities. A heap of cursors, one for each column, keeps the time in
 * proportion to the values even where an isotope has thousands of keys. */
#include "tool.h"

#include <stdlib.h>

typedef struct cursor {
    uint32_t slot; /* of its next value; CDR_NONE after the last */
    size_t rank;   /* its column's place in the save */
    cdr_set_walk rows;
    const unsigned char *value;
    const cdr_image_component *component;
    uint32_t key;
    const char *name; /* of the key, or NULL */
} cursor;

struct entity_walk {
    const cdr_image_table *table;
    cursor live;
    cursor *heap;
    size_t count;
};

static void advance(cursor *at)
{
    if (at->slot + 1 - at->rows.first < at->rows.count)
        at->slot++;
    else
        at->slot = cdr_set_next(&at->rows) ? at->rows.first : CDR_NONE;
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

static void add_cursors(entity_walk *walk, const cdr_image_component *component)
{
    uint32_t named = 0;
    for (uint32_t i = 0; i < component->column_count; i++) {
        const cdr_image_column *const column = &component->columns[i];
        while (named < component->key_count && component->keys[named].key < column->key)
            named++;
        const bool has_name =
            named < component->key_count && component->keys[named].key == column->key;
        walk->heap[walk->count] = (cursor){.rank = walk->count,
            .rows = cdr_set_start(&column->rows),
            .value = column->values.bytes,
            .component = component,
            .key = column->key,
            .name = has_name ? component->keys[named].name : NULL};
        advance(&walk->heap[walk->count++]);
    }
}

entity_walk *entity_walk_start(const cdr_image_table *table)
{
    size_t columns = 0;
    for (uint32_t i = 0; i < table->component_count; i++)
        columns += table->components[i].column_count;
    entity_walk *const walk = allocate(sizeof *walk);
    *walk = (entity_walk){.table = table,
        .live.rows = cdr_set_start(&table->live),
        .heap = allocate(cdr_bytes(columns, sizeof(cursor)))};
    for (uint32_t i = 0; i < table->component_count; i++)
        add_cursors(walk, &table->components[i]);
    for (size_t i = walk->count / 2; i > 0; i--)
        sift_down(walk, i - 1);
    return walk;
}

void entity_walk_end(entity_walk *walk)
{
    free(walk->heap);
    free(walk);
}

static cadre_weak identity_of(const cdr_image_table *table, uint32_t slot)
{
    cadre_weak weak = {0};
    if (slot < table->kept_count)
        memcpy(&weak, table->kept + slot * sizeof weak, sizeof weak);
    if (weak.id != 0)
        return weak;
    uint32_t age = 0;
    if (slot < table->generation_count)
        memcpy(&age, table->generations + slot * sizeof age, sizeof age);
    return (cadre_weak){table->id_base + slot, table->floor + age};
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

json_t *entity_walk_next(entity_walk *walk, uint32_t *slot)
{
    advance(&walk->live);
    *slot = walk->live.slot;
    if (*slot == CDR_NONE)
        return NULL;
    json_t *const entity = json_pack("{s:I, s:o, s:{}}", "slot", (json_int_t)*slot, "weak",
        weak_json(identity_of(walk->table, *slot)), "components");
    for (cursor *const at = walk->heap; at->slot == *slot; advance(at), sift_down(walk, 0)) {
        const cdr_image_component *const component = at->component;
        json_t *const value =
            component->type ? value_json(component->type, &at->value) : json_true();
        json_t *const group =
            member(entity, cdr_image_is_hidden(component) ? "tracking" : "components");
        if (component->isotope)
            put_under_key(member(group, component->name), at, value);
        else
            put(group, component->name, value);
    }
    return entity;
}
