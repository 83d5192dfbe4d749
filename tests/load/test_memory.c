/* Each allocation of a load into a changed schema fails in turn. A load takes its scratch memory by
 * the page, so every part of the change is larger than one. */
#include "two_versions.h"

enum {
    MANY = 600,
    UNIT_COUNT = 40000
};

CADRE_STRUCT(Chart, CADRE_ARRAY(uint8_t, marks, 5000));

static bool first_mark(void *context, void *to, const void *from)
{
    (void)context;
    *(Bare *)to = (Bare){((const Chart *)from)->marks[0]};
    return true;
}

/* The second version has its enumerators in the other order. */
static cadre_type enum_of(bool reversed, cadre_enumerator enumerators[MANY])
{
    static char names[MANY][8];
    for (uint32_t i = 0; i < MANY; i++) {
        (void)snprintf(names[i], sizeof names[i], "e%u", (unsigned)i);
        enumerators[i] = (cadre_enumerator){names[i], reversed ? MANY - 1 - i : i};
    }
    return (cadre_type){
        "Kind", CADRE_TYPE_ENUM, 4, 4, .enumerators = enumerators, .enumerator_count = MANY};
}

static cadre_world *version(bool second, test_heap *heap)
{
    static cadre_enumerator enumerators[MANY];
    const cadre_type kind = enum_of(second, enumerators);
    cadre_schema *const schema = ADD(cadre_schema_create(), "Unit", NULL,
        {"hp", CADRE_TYPE(uint8_t),
            .kind = second ? CADRE_COMPONENT_REQUIRED : CADRE_COMPONENT_OPTIONAL},
        {"kind", &kind, .kind = CADRE_COMPONENT_OPTIONAL, .sparse = true},
        {"chart", second ? CADRE_TYPE(Bare) : CADRE_TYPE(Chart), CADRE_COMPONENT_OPTIONAL,
            .sparse = true});
    return make_world(schema, 1, heap);
}

int main(void)
{
    static const Chart chart = {{7}};
    static unsigned char bytes[65536];
    const uint32_t kind = 1;
    const uint8_t hp = 9;
    size_t size = 0;
    cadre_world *const old = version(false, NULL);
    CHECK_OK(cadre_create_many(old, cadre_archetype_at(old, 0), UNIT_COUNT, NULL, NULL));
    CHECK_OK(cadre_set(old, part(old, "hp"), 0, 1, &hp));
    CHECK_OK(cadre_set(old, part(old, "kind"), 0, 1, &kind));
    CHECK_OK(cadre_set(old, part(old, "chart"), 0, 1, &chart));
    CHECK_OK(cadre_save_memory(old, bytes, sizeof bytes, &size));

    static cadre_conversion conversions[2 * MANY];
    for (uint32_t i = 0; i < LENGTH(conversions); i++)
        conversions[i] =
            (cadre_conversion){CADRE_TYPE(Chart), CADRE_TYPE(Bare), .convert = first_mark};
    const cadre_load_options options = {conversions, .conversion_count = LENGTH(conversions)};
    test_heap heap = {0};
    cadre_world *const world = version(true, &heap);
    const uint64_t hash = cadre_hash(world);
    for (size_t call = 1;; call++) {
        heap.fail_at = heap.calls + call;
        if (cadre_load_memory(world, bytes, size, &options) == CADRE_OK)
            break;
        CHECK_ERROR(world, CADRE_ERROR_MEMORY, "out of memory");
        CHECK(cadre_hash(world) == hash);
    }
    heap.fail_at = 0;
    CHECK(heap.failures > 0);
    CHECK(GET(uint8_t, world, "hp", 1) == 9 && GET(uint8_t, world, "hp", UNIT_COUNT) == 0);
    CHECK_EQ(GET(uint32_t, world, "kind", 1), MANY - 2);
    CHECK_EQ(GET(Bare, world, "chart", 1).hp, 7);
    finish(old, world);
    CHECK_EQ(heap.blocks, 0);
    return 0;
}
