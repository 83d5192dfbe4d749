/* Random types, changed at random in each way that needs no conversion. What is loaded is compared,
 * field by field, with what the saving world still holds. */
#include "check.h"

#define MAX_FIELDS 6
#define SLOTS 140

typedef struct shape {
    cadre_type type;
    const struct shape *former;      /* NULL if it is new */
    struct shape *parts[MAX_FIELDS]; /* of the fields, or a list's element */
    cadre_field fields[MAX_FIELDS];
    int sources[MAX_FIELDS]; /* the former field of each, or -1 */
    char name[16], field_names[MAX_FIELDS][16];
} shape;

static shape shapes[1024];
static uint32_t shape_count, name_count;
static rng dice;

/* Each of the first three widens to any later one of the first four. */
static const char *const leaves[] = {
    "uint8_t", "int16_t", "int32_t", "double", "bool", "char", "float", "cadre_string"};

static bool one_in(uint32_t chances)
{
    return rng_below(&dice, chances) == 0;
}

static uint32_t length_of(const cadre_field *field)
{
    return field->count != 0 ? field->count : 1;
}

static shape *new_shape(cadre_type type, const shape *former)
{
    CHECK(shape_count < sizeof shapes / sizeof *shapes);
    shape *const made = &shapes[shape_count++];
    *made = (shape){.type = type, .former = former};
    if (!type.name) {
        (void)snprintf(made->name, sizeof made->name, "T%u", name_count++);
        made->type.name = made->name;
    }
    return made;
}

static shape *list_of(shape *element, const shape *former)
{
    shape *const list = new_shape((cadre_type){.kind = CADRE_TYPE_LIST,
                                      .size = sizeof(cadre_list),
                                      .alignment = _Alignof(cadre_list),
                                      .element = &element->type},
        former);
    list->parts[0] = element;
    return list;
}

static shape *new_struct(const shape *former)
{
    shape *const made = new_shape((cadre_type){.kind = CADRE_TYPE_STRUCT,
                                      .alignment = 1,
                                      .alias = former ? former->name : NULL},
        former);
    made->type.fields = made->fields;
    return made;
}

static uint32_t round_up(uint32_t size, uint32_t alignment)
{
    return (size + alignment - 1) / alignment * alignment;
}

/* Appends a field, laid out as a compiler would. A kept one is sometimes renamed. */
static void add_field(shape *owner, shape *part, uint32_t count, int source)
{
    cadre_type *const type = &owner->type;
    const uint32_t at = type->field_count++;
    const cadre_field *const last = at != 0 ? &owner->fields[at - 1] : NULL;
    const uint32_t end = last ? last->offset + length_of(last) * last->type->size : 0;
    const char *const former = source >= 0 ? owner->former->fields[source].name : NULL;
    (void)snprintf(owner->field_names[at], sizeof *owner->field_names, "f%u", name_count++);
    cadre_field *const field = &owner->fields[at];
    *field = (cadre_field){.name = former && !one_in(4) ? former : owner->field_names[at],
        .type = &part->type,
        .offset = round_up(end, part->type.alignment),
        .count = count,
        .alias = former};
    owner->parts[at] = part;
    owner->sources[at] = source;
    if (part->type.alignment > type->alignment)
        type->alignment = part->type.alignment;
    type->size = round_up(field->offset + length_of(field) * part->type.size, type->alignment);
}

static shape *invent(uint32_t depth)
{
    if (depth == 0 || (depth < 3 && one_in(2)))
        return new_shape(*cadre_builtin_type(leaves[rng_below(&dice, one_in(3) ? 8 : 7)]), NULL);
    if (one_in(8))
        return list_of(invent(depth - 1), NULL);
    shape *const made = new_struct(NULL);
    for (uint32_t left = 1 + rng_below(&dice, 3); left > 0; left--) {
        shape *const part = invent(depth - 1);
        add_field(made, part, one_in(4) ? 2 : 0, -1);
    }
    return made;
}

/* Makes each possible change once in `calm` times. */
static shape *evolve(const shape *former, uint32_t calm)
{
    if (former->type.kind == CADRE_TYPE_LIST)
        return list_of(evolve(former->parts[0], calm), former);
    if (former->type.kind != CADRE_TYPE_STRUCT) {
        for (uint32_t i = 0; i < 3; i++) {
            if (strcmp(former->type.name, leaves[i]) == 0 && one_in(calm))
                return new_shape(*cadre_builtin_type(leaves[i + 1 + rng_below(&dice, 3 - i)]),
                    former);
        }
        return new_shape(former->type, former);
    }
    shape *const made = new_struct(former);
    const uint32_t count = former->type.field_count;
    const uint32_t turn = one_in(calm) ? rng_below(&dice, count) : 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t source = (i + turn) % count;
        if (one_in(calm))
            add_field(made, invent(1), 0, -1);
        if (one_in(calm))
            continue;
        shape *const part = evolve(former->parts[source], calm);
        add_field(made, part, one_in(calm) ? 3 : former->fields[source].count, (int)source);
    }
    if (made->type.field_count == 0)
        add_field(made, invent(0), 0, -1);
    return made;
}

/* `value` is zeroed. */
static void fill(const shape *kind, unsigned char *value)
{
    const cadre_type *const type = &kind->type;
    if (type->kind == CADRE_TYPE_STRUCT) {
        for (uint32_t i = 0; i < type->field_count; i++) {
            const cadre_field *const field = &kind->fields[i];
            for (size_t j = 0; j < length_of(field); j++)
                fill(kind->parts[i], value + field->offset + j * field->type->size);
        }
    } else if (type->kind == CADRE_TYPE_LIST) {
        for (uint32_t left = rng_below(&dice, 3); left > 0; left--) {
            unsigned char *const item = calloc(1, type->element->size);
            CHECK(item != NULL);
            fill(kind->parts[0], item);
            CHECK_OK(cadre_list_push(type, value, item));
            free(item);
        }
    } else if (type->kind == CADRE_TYPE_STRING) {
        CHECK_OK(cadre_string_set((void *)value, &"abcdef"[rng_below(&dice, 7)]));
    } else {
        /* Without this bit, no float is a NaN. */
        const uint32_t mask = type->kind == CADRE_TYPE_BOOL ? 1 : 0xBF;
        for (uint32_t i = 0; i < type->size; i++)
            value[i] = (unsigned char)(rng_next(&dice) & mask);
    }
}

static double number_in(const cadre_type *type, const void *value)
{
    if (type->size == 1)
        return *(const uint8_t *)value;
    if (type->size == 2)
        return *(const int16_t *)value;
    return type->size == 4 ? *(const int32_t *)value : *(const double *)value;
}

/* `before` is NULL where the value must be zero. */
static void compare(const shape *kind, const void *now, const void *before)
{
    const cadre_type *const type = &kind->type;
    if (type->kind == CADRE_TYPE_STRUCT) {
        for (uint32_t i = 0; i < type->field_count; i++) {
            const cadre_field *const field = &kind->fields[i];
            const cadre_field *const was =
                before && kind->sources[i] >= 0 ? &kind->former->fields[kind->sources[i]] : NULL;
            for (size_t j = 0; j < length_of(field); j++)
                compare(kind->parts[i], (const char *)now + field->offset + j * field->type->size,
                    was && j < length_of(was)
                        ? (const char *)before + was->offset + j * was->type->size
                        : NULL);
        }
    } else if (type->kind == CADRE_TYPE_LIST) {
        const cadre_list *const list = now, *const was = before;
        CHECK_EQ(list->count, was ? was->count : 0);
        for (size_t i = 0; was && i < was->count; i++)
            compare(kind->parts[0], (const char *)list->items + i * type->element->size,
                (const char *)was->items + i * kind->former->type.element->size);
    } else if (type->kind == CADRE_TYPE_STRING) {
        CHECK(strcmp(cadre_string_text(now), before ? cadre_string_text(before) : "") == 0);
    } else {
        CHECK(number_in(type, now) == (before ? number_in(&kind->former->type, before) : 0));
    }
}

static cadre_world *world_of(const shape *kind, bool isotope, cadre_component *component)
{
    const uint32_t form = rng_below(&dice, 3);
    cadre_component_desc desc = {.name = "value", .type = &kind->type, .sparse = form == 2};
    if (isotope)
        desc.kind = CADRE_COMPONENT_ISOTOPE;
    else if (form != 0)
        desc.kind = CADRE_COMPONENT_OPTIONAL;
    const cadre_component_desc *const components[] = {&desc};
    cadre_schema *const schema = cadre_schema_create();
    cadre_schema_add_archetype(schema, &(cadre_archetype_desc){"Unit", components, 1}, NULL);
    cadre_world *const world = make_world(schema, 1, NULL);
    *component = cadre_component_find(world, cadre_archetype_at(world, 0), "value");
    return world;
}

static void migrate(uint32_t seed)
{
    dice = (rng){seed};
    shape_count = 0;
    const shape *const former = invent(one_in(2) ? 3 : 2);
    const shape *const kind = evolve(former, one_in(2) ? 4 : 30);
    const uint32_t key = one_in(4) ? 7 : 0;
    cadre_component from, to;
    cadre_world *const old = world_of(former, key != 0, &from);
    cadre_world *const world = world_of(kind, key != 0, &to);

    /* Slots 64 to 127 make a full word, which has a path of its own. */
    const cadre_archetype units = cadre_archetype_at(old, 0);
    CHECK_OK(cadre_create_many(old, units, SLOTS, NULL, NULL));
    for (uint32_t slot = 1; slot <= SLOTS; slot++) {
        if (slot / 64 == 1 || one_in(2)) {
            unsigned char *const value = calloc(1, former->type.size);
            CHECK(value != NULL);
            fill(former, value);
            CHECK_OK(cadre_set(old, from, key, slot, value));
            free(value);
        }
        if (slot / 64 != 1 && one_in(4))
            CHECK_OK(cadre_delete(old, units, slot));
    }
    CHECK_OK(cadre_flush(old));

    size_t size;
    CHECK_OK(cadre_save_memory(old, NULL, 0, &size));
    void *const bytes = malloc(size);
    CHECK_OK(cadre_save_memory(old, bytes, size, &size));
    CHECK_OK(cadre_load_memory(world, bytes, size, NULL));
    CHECK_VALID(world);
    CHECK_EQ(cadre_count(world, cadre_archetype_at(world, 0)), cadre_count(old, units));
    for (uint32_t slot = 1; slot <= SLOTS; slot++) {
        const void *const before = cadre_get(old, from, key, slot);
        const void *const now = cadre_get(world, to, key, slot);
        CHECK(now || !before);
        if (now)
            compare(kind, now, before);
    }
    free(bytes);
    cadre_world_destroy(old);
    cadre_world_destroy(world);
}

int main(int argc, char **argv)
{
    const uint32_t seeds = argc > 1 ? (uint32_t)strtoul(argv[1], NULL, 10) : 500;
    for (uint32_t seed = 1; seed <= seeds; seed++)
        migrate(seed);
    return 0;
}
