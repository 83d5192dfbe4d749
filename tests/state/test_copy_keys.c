/* Copying entities between worlds that know other keys, or declare a component otherwise. */
#include "check.h"

CADRE_REFS(Crate);
CADRE_ARCHETYPE(Crate,
    CADRE_ISOTOPE(int32_t, goods),
    CADRE_ISOTOPE(int32_t, rare, .sparse = true),
    CADRE_OPTIONAL(CrateRef, under));

static const CrateRef first = {1};

static cadre_world *depot(test_heap *heap)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Crate);
    cadre_world *world = make_world(schema, 1, heap);
    CHECK_EQ(CADRE_CREATE(world, Crate).slot, 1);
    return world;
}

static cadre_status copy_first(cadre_world *world, cadre_world *source, uint32_t *copy)
{
    const cadre_entity crate = {cadre_archetype_find(source, "Crate"), 1};
    return cadre_copy_entities(world, source, &crate, 1, copy, NULL);
}

/* The source has 7 under the unnamed key 1, and 9 under "wood". Key 0 is taken in `world`. */
static void copy_beside_unnamed(const char *isotope, uint32_t wood)
{
    cadre_world *source = depot(NULL);
    cadre_world *world = depot(NULL);
    const cadre_component goods =
        cadre_component_find(world, CADRE_ARCHETYPE_OF(world, Crate), isotope);
    const int32_t amounts[] = {7, 9};
    CHECK_OK(cadre_set(source, goods, 1, 1, &amounts[0]));
    CHECK_OK(cadre_set(source, goods, wood, 1, &amounts[1]));
    CHECK_OK(cadre_key_set_name(source, goods, wood, "wood"));
    CHECK_OK(cadre_key_set_name(world, goods, 0, "stone"));
    uint32_t copy = 0;
    uint32_t key = 0;
    CHECK_OK(copy_first(world, source, &copy));
    CHECK(cadre_key_find(world, goods, "wood", &key));
    CHECK_EQ(key, 2);
    CHECK_EQ(*(const int32_t *)cadre_get(world, goods, 1, copy), 7);
    CHECK_EQ(*(const int32_t *)cadre_get(world, goods, 2, copy), 9);
    CHECK_VALID(world);
    cadre_world_destroy(world);
    cadre_world_destroy(source);
}

static void a_new_name_avoids_the_unnamed_keys_of_the_source(void)
{
    copy_beside_unnamed("goods", 5);
    copy_beside_unnamed("goods", 0);
    copy_beside_unnamed("rare", 5);
    copy_beside_unnamed("rare", 0);
}

static void a_failed_copy_names_no_key(void)
{
    test_heap heap = {0};
    cadre_world *source = depot(NULL);
    cadre_world *world = depot(&heap);
    const cadre_component goods = CADRE_COMPONENT_OF(world, Crate, goods);
    uint32_t key = 0;
    CHECK_OK(cadre_key_set_name(source, goods, 3, "wood"));
    CHECK_OK(CADRE_SET_ISOTOPE(source, Crate, goods, 3, first, 9));
    CHECK_OK(CADRE_SET(source, Crate, under, first, CADRE_CREATE(source, Crate)));
    CHECK_EQ(copy_first(world, source, NULL), CADRE_ERROR_REFERENCE);
    CHECK(!cadre_key_find(world, goods, "wood", &key));

    CHECK_OK(CADRE_REMOVE(source, Crate, under, first));
    for (size_t allowed = 0;; allowed++) {
        heap.fail_at = heap.calls + allowed + 1;
        const cadre_status status = copy_first(world, source, NULL);
        CHECK_EQ(cadre_key_find(world, goods, "wood", &key), status == CADRE_OK);
        if (status == CADRE_OK)
            break;
        CHECK_EQ(status, CADRE_ERROR_MEMORY);
    }
    CHECK(heap.failures > 2);
    cadre_world_destroy(world);
    cadre_world_destroy(source);
    CHECK_EQ(heap.bytes, 0);
}

/* The key is there already, and its pool has to grow after some of the values have gone in. */
static void a_failed_copy_leaves_no_sparse_value(void)
{
    enum {
        COUNT = 600
    };
    static cadre_entity crates[COUNT];
    cadre_world *source = depot(NULL);
    for (uint32_t i = 0; i < COUNT; i++) {
        const CrateRef crate = CADRE_CREATE(source, Crate);
        CHECK_OK(CADRE_SET_ISOTOPE(source, Crate, rare, 0, crate, (int32_t)i));
        crates[i] = (cadre_entity){CADRE_ARCHETYPE_OF(source, Crate), crate.slot};
    }
    cadre_status status = CADRE_ERROR_MEMORY;
    for (size_t allowed = 0; status != CADRE_OK; allowed++) {
        test_heap heap = {0};
        cadre_world *world = depot(&heap);
        CHECK_OK(CADRE_SET_ISOTOPE(world, Crate, rare, 0, first, -1));
        const uint64_t before = cadre_hash(world);
        heap.fail_at = heap.calls + allowed + 1;
        status = cadre_copy_entities(world, source, crates, COUNT, NULL, NULL);
        heap.fail_at = 0;
        CHECK_VALID(world);
        if (status == CADRE_OK) {
            CHECK(allowed > 2);
            CHECK_EQ(*CADRE_GET_ISOTOPE(world, Crate, rare, 0, (CrateRef){COUNT + 1}), COUNT - 1);
        } else {
            CHECK_EQ(status, CADRE_ERROR_MEMORY);
            CHECK(cadre_hash(world) == before);
            CHECK(!CADRE_HAS_ISOTOPE(world, Crate, rare, 0, CADRE_CREATE(world, Crate)));
        }
        cadre_world_destroy(world);
        CHECK_EQ(heap.bytes, 0);
    }
    cadre_world_destroy(source);
}

static void a_failed_copy_keeps_the_names_that_were_there(void)
{
    cadre_world *source = depot(NULL);
    cadre_world *world = depot(NULL);
    const cadre_component rare = CADRE_COMPONENT_OF(world, Crate, rare);
    char name[16];
    for (uint32_t i = 0; i < 500; i++) {
        (void)snprintf(name, sizeof name, "good%u", i);
        CHECK_OK(cadre_key_set_name(i % 3 ? source : world, rare, i, name));
        if (i % 3)
            CHECK_OK(CADRE_SET_ISOTOPE(source, Crate, rare, i, first, 1));
    }
    CHECK_OK(CADRE_SET(source, Crate, under, first, CADRE_CREATE(source, Crate)));
    CHECK_EQ(copy_first(world, source, NULL), CADRE_ERROR_REFERENCE);
    for (uint32_t i = 0; i < 500; i++) {
        uint32_t key = i;
        (void)snprintf(name, sizeof name, "good%u", i);
        CHECK_EQ(cadre_key_find(world, rare, name, &key), i % 3 == 0);
        CHECK_EQ(key, i);
    }
    cadre_world_destroy(world);
    cadre_world_destroy(source);
}

static cadre_world *labelled(cadre_component_kind kind)
{
    const cadre_component_desc label = {
        .name = "label", .type = CADRE_TYPE(cadre_string), .kind = kind};
    const cadre_component_desc *const components[] = {&label};
    const cadre_archetype_desc crate = {"Crate", components, 1};
    cadre_schema *schema = cadre_schema_create();
    CHECK_OK(cadre_schema_add_archetype(schema, &crate, NULL));
    return make_world(schema, 1, NULL);
}

static void an_absent_component_cannot_fill_a_required_one(void)
{
    const cadre_component_kind kinds[] = {
        CADRE_COMPONENT_OPTIONAL, CADRE_COMPONENT_ISOTOPE, CADRE_COMPONENT_DEFAULT_ISOTOPE};
    for (int i = 0; i < 3; i++) {
        cadre_world *source = labelled(kinds[i]);
        cadre_world *world = labelled(CADRE_COMPONENT_REQUIRED);
        CHECK_EQ(cadre_create(source, cadre_archetype_at(source, 0), NULL), 1);
        CHECK_EQ(copy_first(world, source, NULL), CADRE_ERROR_LAYOUT);
        CHECK_ERROR(world, CADRE_ERROR_LAYOUT, "Crate.label is of the kind 'required'");
        CHECK_EQ(cadre_count(world, cadre_archetype_at(world, 0)), 0);
        cadre_world_destroy(world);
        cadre_world_destroy(source);
    }
}

int main(void)
{
    RUN(a_new_name_avoids_the_unnamed_keys_of_the_source);
    RUN(a_failed_copy_names_no_key);
    RUN(a_failed_copy_leaves_no_sparse_value);
    RUN(a_failed_copy_keeps_the_names_that_were_there);
    RUN(an_absent_component_cannot_fill_a_required_one);
    return 0;
}
