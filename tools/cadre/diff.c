/* `cadre diff`. It compares what `cadre json` would write, so it matches by name, and by slot. */
#include "tool.h"

#include <math.h>
#include <stdlib.h>

/* A path, from its last step back. A step is a name or, where that is NULL, an index. */
typedef struct place {
    const struct place *parent;
    const char *name;
    size_t index;
} place;

static void print_place(const place *at)
{
    if (at->parent)
        print_place(at->parent);
    if (at->name)
        printf("%s%s", at->parent ? "." : "", at->name);
    else
        printf("[%zu]", at->index);
}

static void print_side(const json_t *json)
{
    if (json)
        print_json(json);
    else
        printf("absent");
}

static bool same_leaf(const json_t *left, const json_t *right)
{
    return json_equal(left, right) &&
           !signbit(json_real_value(left)) == !signbit(json_real_value(right));
}

/* Prints each difference, and counts them. Either side may be NULL, for absent. */
static size_t compare(const place *at, json_t *left, json_t *right)
{
    size_t count = 0;
    if (json_is_object(left) && json_is_object(right)) {
        for (void *i = json_object_iter(left); i; i = json_object_iter_next(left, i)) {
            const char *const name = json_object_iter_key(i);
            count += compare(&(place){at, name, 0}, json_object_iter_value(i),
                json_object_get(right, name));
        }
        for (void *i = json_object_iter(right); i; i = json_object_iter_next(right, i)) {
            const char *const name = json_object_iter_key(i);
            if (!json_object_get(left, name))
                count += compare(&(place){at, name, 0}, NULL, json_object_iter_value(i));
        }
    } else if (json_is_array(left) && json_is_array(right)) {
        for (size_t i = 0; i < json_array_size(left) || i < json_array_size(right); i++)
            count +=
                compare(&(place){at, NULL, i}, json_array_get(left, i), json_array_get(right, i));
    } else if ((left || right) && !same_leaf(left, right)) {
        print_place(at);
        printf(": ");
        print_side(left);
        printf(" -> ");
        print_side(right);
        printf("\n");
        count++;
    }
    return count;
}

/* Like compare, and releases both sides. */
static size_t compare_once(const place *at, json_t *left, json_t *right)
{
    const size_t count = compare(at, left, right);
    json_decref(left);
    json_decref(right);
    return count;
}

static size_t compare_entity(const place *at, json_t *left, json_t *right)
{
    size_t count =
        compare(at, json_object_get(left, "components"), json_object_get(right, "components"));
    static const char *const others[] = {"weak", "tracking"};
    for (size_t i = 0; left && right && i < sizeof others / sizeof *others; i++) {
        char label[16];
        (void)snprintf(label, sizeof label, "(%s)", others[i]);
        count += compare(&(place){at, label, 0}, json_object_get(left, others[i]),
            json_object_get(right, others[i]));
    }
    json_decref(left);
    json_decref(right);
    return count;
}

static size_t compare_entities(const place *at, const saved_table *left_table,
    const saved_table *right_table)
{
    entity_walk *const left_walk = entity_walk_start(left_table);
    entity_walk *const right_walk = entity_walk_start(right_table);
    uint32_t left_slot, right_slot;
    json_t *left = entity_walk_next(left_walk, &left_slot);
    json_t *right = entity_walk_next(right_walk, &right_slot);
    size_t count = 0;
    while (left || right) {
        const uint32_t slot = left_slot < right_slot ? left_slot : right_slot;
        count += compare_entity(&(place){at, NULL, slot}, left_slot == slot ? left : NULL,
            right_slot == slot ? right : NULL);
        if (left_slot == slot)
            left = entity_walk_next(left_walk, &left_slot);
        if (right_slot == slot)
            right = entity_walk_next(right_walk, &right_slot);
    }
    entity_walk_end(left_walk);
    entity_walk_end(right_walk);
    return count;
}

/* One of the two may be NULL. */
static size_t compare_tables(const char *saved_name, const saved_table *left,
    const saved_table *right)
{
    char *const name = printable(saved_name);
    const place at = {.name = name};
    size_t count =
        compare_once(&at, left ? table_json(left) : NULL, right ? table_json(right) : NULL);
    if (left && right)
        count += compare_entities(&at, left, right);
    free(name);
    return count;
}

/* An opened save gives its own bytes again. They are compared too, since a checksum is no defence
 * against tampering. */
static bool same_bytes(cadre_world *left, cadre_world *right)
{
    const cadre_save_info *const a = cadre_save_describe(left), *b = cadre_save_describe(right);
    size_t size = 0, other_size = 0;
    if (a->size != b->size || a->checksum != b->checksum ||
        cadre_save_memory(left, NULL, 0, &size) != CADRE_OK)
        return false;
    unsigned char *const bytes = allocate(size, 2);
    const bool same = cadre_save_memory(left, bytes, size, &size) == CADRE_OK &&
                      cadre_save_memory(right, bytes + size, size, &other_size) == CADRE_OK &&
                      other_size == size && memcmp(bytes, bytes + size, size) == 0;
    free(bytes);
    return same;
}

int run_diff(cadre_world *left, cadre_world *right)
{
    if (same_bytes(left, right))
        return EXIT_SUCCESS;
    size_t count = compare_once(&(place){.name = "types"}, types_json(left), types_json(right));
    for (uint32_t i = 0; i < cadre_archetype_count(left); i++) {
        const saved_table own = table_of(left, cadre_archetype_at(left, i));
        const cadre_archetype namesake = cadre_archetype_find(right, own.info.name);
        const saved_table other = namesake.id != 0 ? table_of(right, namesake) : own;
        count += compare_tables(own.info.name, &own, namesake.id != 0 ? &other : NULL);
    }
    for (uint32_t i = 0; i < cadre_archetype_count(right); i++) {
        const saved_table own = table_of(right, cadre_archetype_at(right, i));
        if (cadre_archetype_find(left, own.info.name).id == 0)
            count += compare_tables(own.info.name, NULL, &own);
    }
    count += compare_once(NULL, cells_json(left), cells_json(right));
    /* One state has other bytes in each version of the format. */
    if (count == 0 && cadre_save_describe(left)->version != cadre_save_describe(right)->version &&
        cadre_hash(left) == cadre_hash(right))
        return EXIT_SUCCESS;
    if (count == 0)
        printf("the values are equal; the saves differ in layout or in the history of free "
               "slots\n");
    return EXIT_DIFFERENT;
}
