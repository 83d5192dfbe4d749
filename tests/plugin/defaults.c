/* After a rebind, the default of an isotope is the new initializer's, wherever it is used. */
#include "check.h"

/* Larger than a page of an arena, so that making one can fail. */
CADRE_STRUCT(Stock, CADRE_ARRAY(int32_t, bins, 2000));
CADRE_REFS(Town);
CADRE_ARCHETYPE(Town, CADRE_DEFAULT_ISOTOPE(Stock, stock));

/* Each version fills another bin. */
static void first_stock(void *context, void *const *values)
{
    ((Stock *)values[0])->bins[*(const int *)context] = 1;
}

static cadre_schema *declare(const int *version)
{
    const cadre_term term = {CADRE_TERM_WRITE, .component = "stock"};
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Town);
    CHECK_OK(cadre_schema_add_initializer(schema,
        &(cadre_initializer_desc){"first_stock", "Town", &term, 1, first_stock, (void *)version}));
    return schema;
}

static const int versions[] = {0, 1};

static void check_version(cadre_world *world, uint32_t key, uint32_t slot, int version)
{
    const Stock *const stock = CADRE_GET_ISOTOPE(world, Town, stock, key, (TownRef){slot});
    CHECK(stock->bins[version] == 1 && stock->bins[!version] == 0);
}

static void use_key(cadre_world *world, uint32_t key)
{
    CHECK(CADRE_EDIT_ISOTOPE(world, Town, stock, key, (TownRef){1}));
}

static void every_world_of_the_model_has_the_new_default(void)
{
    cadre_world *worlds[4] = {make_world(declare(&versions[0]), 1, NULL)};
    CHECK_EQ(CADRE_CREATE(worlds[0], Town).slot, 1);
    use_key(worlds[0], 3);
    check_version(worlds[0], 4, 1, 0);
    worlds[1] = cadre_world_clone(worlds[0], NULL);
    cadre_snapshot *const snapshot = cadre_snapshot_create(worlds[0]);
    const uint64_t hash = cadre_hash(worlds[0]);

    cadre_schema *const schema = declare(&versions[1]);
    CHECK_OK(cadre_rebind(worlds[0], schema));
    worlds[2] = cadre_world_clone(worlds[0], NULL);
    worlds[3] = make_world(schema, 1, NULL);
    CHECK_OK(cadre_snapshot_restore(worlds[3], snapshot));
    for (uint32_t i = 0; i < LENGTH(worlds); i++) {
        CHECK(cadre_hash(worlds[i]) == hash);
        check_version(worlds[i], 3, 1, 0); /* state */
        check_version(worlds[i], 4, 1, 1);
        use_key(worlds[i], 4);
        check_version(worlds[i], 4, 1, 1);
        check_version(worlds[i], 3, CADRE_CREATE(worlds[i], Town).slot, 1);
    }
    for (uint32_t i = LENGTH(worlds); i-- > 0;) {
        CHECK(cadre_hash(worlds[i]) == cadre_hash(worlds[0]));
        cadre_world_destroy(worlds[i]);
    }
    cadre_snapshot_destroy(snapshot);
}

static void a_default_survives_a_lack_of_memory(void)
{
    check_making_survives(declare(&versions[0]), 1);
}

int main(void)
{
    RUN(every_world_of_the_model_has_the_new_default);
    RUN(a_default_survives_a_lack_of_memory);
    return 0;
}
