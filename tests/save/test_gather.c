/* Scattered rows of random struct types are saved as the format says, whichever way gathers them.
 */
#include "check.h"
#include "save/checksum.h"
#include "save/save.h"

#include "world/world.h"

enum {
    MOST_FIELDS = 8
};

typedef struct shape {
    cadre_field fields[MOST_FIELDS];
    cadre_type type;
} shape;

/* Laid out as C would, but described in any order. */
static void random_shape(rng *random, shape *made)
{
    static const char *const names[MOST_FIELDS] = {"a", "b", "c", "d", "e", "f", "g", "h"};
    const cadre_type *const scalars[] = {CADRE_TYPE(uint32_t), CADRE_TYPE(uint64_t),
        CADRE_TYPE(bool), CADRE_TYPE(uint8_t), CADRE_TYPE(uint16_t)};
    const uint32_t kinds = 1 + rng_below(random, LENGTH(scalars));
    const uint32_t first = rng_below(random, 3) == 0 ? rng_below(random, kinds) : 0;
    const uint32_t count = 1 + rng_below(random, 1 + rng_below(random, MOST_FIELDS));
    uint32_t size = 0, alignment = 1;
    for (uint32_t i = 0; i < count; i++) {
        const cadre_type *const type = scalars[first + rng_below(random, kinds - first)];
        size = (uint32_t)cdr_round_up(size, type->alignment);
        made->fields[i] = (cadre_field){.name = names[i], .type = type, .offset = size};
        size += type->size;
        alignment = CDR_MAX(alignment, type->alignment);
    }
    const uint32_t other = rng_below(random, 4) == 0 ? rng_below(random, count) : 0;
    const cadre_field held = made->fields[0];
    made->fields[0] = made->fields[other];
    made->fields[other] = held;
    made->type = (cadre_type){.name = "Shape",
        .kind = CADRE_TYPE_STRUCT,
        .size = (uint32_t)cdr_round_up(size, alignment),
        .alignment = alignment,
        .fields = made->fields,
        .field_count = count};
}

typedef struct bytes {
    unsigned char *data;
    size_t size;
} bytes;

static bool append(void *context, const void *data, size_t size)
{
    bytes *const to = context;
    memcpy(to->data + to->size, data, size);
    to->size += size;
    return true;
}

/* Padding and bools hold any bytes. Stretches of rows are full, empty, or of any density. */
static void fill(rng *random, cadre_world *world, cadre_component component, const cadre_type *type,
    uint32_t count, bytes *expected)
{
    uint32_t density = 0;
    for (uint32_t slot = 1; slot <= count; slot++) {
        if (slot == 1 || rng_below(random, 400) == 0)
            density = rng_below(random, 11);
        if (rng_below(random, 8) >= density)
            continue;
        unsigned char value[8 * MOST_FIELDS];
        for (uint32_t i = 0; i < type->size; i++)
            value[i] = (unsigned char)(rng_below(random, 4) == 0 ? 0 : rng_next(random));
        CHECK_OK(cadre_set(world, component, 0, slot, value));
        for (const cadre_field *field = type->fields; field < type->fields + type->field_count;
             field++) {
            if (field->type->kind == CADRE_TYPE_BOOL)
                value[field->offset] = value[field->offset] != 0;
            (void)append(expected, value + field->offset, field->type->size);
        }
    }
}

static bool contains(bytes whole, bytes part)
{
    for (size_t at = 0; at + part.size <= whole.size; at++) {
        if (whole.data[at] == part.data[0] && memcmp(whole.data + at, part.data, part.size) == 0)
            return true;
    }
    return false;
}

static void check_save(cadre_world *world, const cdr_kernels *kernels, bytes expected)
{
    cadre_error error;
    bytes save = {0};
    CHECK_OK(cadre_save_memory(world, NULL, 0, &save.size));
    save.data = malloc(save.size);
    bytes written = {malloc(save.size), 0};
    CHECK(save.data && written.data);
    CHECK_OK(cdr_save_memory(world->store, kernels, save.data, save.size, &save.size,
        &(uint64_t){0}, &error));
    CHECK(expected.size == 0 || contains(save, expected));
    const uint64_t sum = cdr_checksum_of(save.data, save.size - sizeof sum);
    CHECK(memcmp(save.data + save.size - sizeof sum, &sum, sizeof sum) == 0);

    CHECK_OK(cdr_save_to(world->store, kernels, &(cadre_writer){append, &written}, &(uint64_t){0},
        &error));
    CHECK(written.size == save.size && memcmp(written.data, save.data, save.size) == 0);
    free(written.data);
    free(save.data);
}

static void rows_are_their_fields_in_order(void)
{
    const cdr_kernels sets[] = {cdr_kernels_portable(), cdr_kernels_best()};
    rng random = {1};
    for (int round = 0; round < 150; round++) {
        shape made;
        random_shape(&random, &made);
        const cadre_component_desc desc = {
            .name = "value", .type = &made.type, .kind = CADRE_COMPONENT_OPTIONAL};
        const cadre_component_desc *const components[] = {&desc};
        const cadre_archetype_desc thing = {"Thing", components, 1};
        cadre_schema *const schema = cadre_schema_create();
        cadre_schema_add_archetype(schema, &thing, NULL);
        cadre_world *const world = make_world(schema, 1, NULL);

        /* Half of the tables end where their columns do. */
        const uint32_t count = round % 2 ? 4095 : 300 + rng_below(&random, 9000);
        const cadre_component component = cadre_resolve_component(world, "Thing", &desc, NULL);
        CHECK_OK(cadre_create_many(world, cadre_resolve_archetype(world, "Thing", NULL), count,
            NULL, NULL));
        bytes expected = {malloc((size_t)count * made.type.size), 0};
        CHECK(expected.data);
        fill(&random, world, component, &made.type, count, &expected);
        for (uint32_t i = 0; i < LENGTH(sets); i++)
            check_save(world, &sets[i], expected);
        free(expected.data);
        cadre_world_destroy(world);
    }
}

int main(void)
{
    RUN(rows_are_their_fields_in_order);
    return 0;
}
