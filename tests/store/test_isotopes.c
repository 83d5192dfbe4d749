/* Isotopes and sparse storage, from outside systems. */
#include "check.h"

CADRE_REFS(Shop);
CADRE_ARCHETYPE(Shop,
    CADRE_ISOTOPE(int32_t, dense),
    CADRE_ISOTOPE(int32_t, sparse, .sparse = true),
    CADRE_DEFAULT_ISOTOPE(int32_t, price),
    CADRE_ISOTOPE(ShopRef, supplier, .on_delete = CADRE_CLEAR),
    CADRE_ISOTOPE(ShopRef, owner, .on_delete = CADRE_CASCADE, .sparse = true),
    CADRE_ISOTOPE(cadre_string, sign),
    CADRE_REQUIRED(int32_t, floor));

CADRE_INITIALIZER(usual_price, Shop, CADRE_WRITE(price))
{
    *price = 10;
}

static cadre_world *market(uint32_t shops, test_heap *heap)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Shop);
    CADRE_ADD_INITIALIZER(schema, usual_price);
    cadre_world *world = make_world(schema, 1, heap);
    CHECK_OK(CADRE_CREATE_MANY(world, Shop, shops, NULL));
    return world;
}

#define SHOPS 40000
#define SAMPLES 300
#define KEYS 4

/* The sampled slots span several pages of the sparse map. */
static void dense_and_sparse_follow_one_model(void)
{
    static const uint32_t keys[KEYS] = {0, 1, 70000, UINT32_MAX};
    static int32_t model[SAMPLES][KEYS]; /* 0 is absent */
    cadre_world *world = market(SHOPS, NULL);
    const cadre_component forms[] = {
        CADRE_COMPONENT_OF(world, Shop, dense), CADRE_COMPONENT_OF(world, Shop, sparse)};
    rng random = {5};
    for (int32_t step = 1; step <= 6000; step++) {
        const uint32_t sample = rng_below(&random, SAMPLES);
        const uint32_t k = rng_below(&random, KEYS);
        const uint32_t action = rng_below(&random, 20);
        const ShopRef shop = {1 + sample * (SHOPS / SAMPLES)};
        if (action == 0) {
            CHECK_OK(CADRE_DELETE(world, Shop, shop));
            CHECK_OK(cadre_flush(world));
            CHECK_EQ(CADRE_CREATE(world, Shop).slot, shop.slot);
            memset(model[sample], 0, sizeof model[sample]);
        } else {
            model[sample][k] = action < 12 ? step : 0;
            for (int f = 0; f < 2; f++)
                CHECK_OK(action < 12 ? cadre_set(world, forms[f], keys[k], shop.slot, &step)
                                     : cadre_remove(world, forms[f], keys[k], shop.slot));
        }
        for (int f = 0; f < 2; f++) {
            uint32_t held[KEYS];
            const uint32_t count = cadre_keys(world, forms[f], shop.slot, held, KEYS);
            uint32_t found = 0;
            for (uint32_t i = 0; i < KEYS; i++) {
                const int32_t *value = cadre_get(world, forms[f], keys[i], shop.slot);
                CHECK_EQ(value ? *value : 0, model[sample][i]);
                CHECK(!value || (found < count && held[found++] == keys[i]));
            }
            CHECK_EQ(count, found);
        }
    }
    uint32_t holders = 0;
    for (uint32_t i = 0; i < SAMPLES; i++)
        holders += model[i][2] != 0;
    CHECK_EQ(CADRE_QUERY(world, Shop, CADRE_WITH_ISOTOPE(sparse, 70000)).count, holders);
    CHECK_EQ(CADRE_QUERY(world, Shop, CADRE_WITH_ISOTOPE(dense, 70000),
                 CADRE_WITHOUT_ISOTOPE(sparse, 70000))
                 .count,
        0);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void every_entity_has_the_default_under_every_key(void)
{
    cadre_world *world = market(2, NULL);
    const ShopRef first = {1};
    const uint64_t hash = cadre_hash(world);
    CHECK_EQ(*CADRE_GET_ISOTOPE(world, Shop, price, 5, first), 10);
    CHECK(cadre_hash(world) == hash);
    CHECK_OK(CADRE_SET_ISOTOPE(world, Shop, price, 5, first, 3));
    CHECK_EQ(*CADRE_GET_ISOTOPE(world, Shop, price, 5, (ShopRef){2}), 10);
    CHECK_EQ(*CADRE_GET_ISOTOPE(world, Shop, price, 5, CADRE_CLONE(world, Shop, first)), 3);
    CHECK_OK(CADRE_DELETE(world, Shop, first));
    CHECK_OK(cadre_flush(world));
    CHECK_EQ(*CADRE_GET_ISOTOPE(world, Shop, price, 5, CADRE_CREATE(world, Shop)), 10);

    const uint32_t twice[] = {8, 8};
    const int32_t values[] = {1, 2};
    CHECK_EQ(CADRE_CREATE(world, Shop, .price = {twice, values, 2}).slot, 0);
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "Shop.price is given key 8 twice");
    CHECK_EQ(cadre_keys(world, CADRE_COMPONENT_OF(world, Shop, price), 0, NULL, 0), 1);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void references_and_owned_values_follow_their_rules(void)
{
    cadre_world *world = market(3, NULL);
    const ShopRef gone = {1};
    const ShopRef client = {2};
    const ShopRef branch = {3};
    cadre_string sign = {0};
    CHECK_OK(cadre_string_set(&sign, "open"));
    CHECK_OK(CADRE_SET_ISOTOPE(world, Shop, sign, 2, branch, sign));
    CHECK_OK(CADRE_SET_ISOTOPE(world, Shop, supplier, 7, client, gone));
    CHECK_OK(CADRE_SET_ISOTOPE(world, Shop, supplier, 8, client, client));
    CHECK_OK(CADRE_SET_ISOTOPE(world, Shop, owner, 9, branch, gone));
    CHECK_EQ(CADRE_SET_ISOTOPE(world, Shop, owner, 9, client, (ShopRef){4}), CADRE_ERROR_REFERENCE);
    CHECK_OK(CADRE_DELETE(world, Shop, gone));
    CHECK_OK(cadre_flush(world));
    CHECK_EQ(CADRE_COUNT(world, Shop), 1);
    CHECK(!CADRE_HAS_ISOTOPE(world, Shop, supplier, 7, client));
    CHECK(CADRE_HAS_ISOTOPE(world, Shop, supplier, 8, client));
    CHECK_EQ(cadre_keys(world, CADRE_COMPONENT_OF(world, Shop, sign), 0, NULL, 0), 0);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void keys_may_come_from_the_column_that_grows(void)
{
    test_heap heap = {0};
    cadre_world *world = market(1, &heap);
    const ShopRef first = {1};
    CHECK_OK(CADRE_SET(world, Shop, floor, first, 3));
    for (int i = 0; i < 600; i++) {
        const int32_t *three = CADRE_GET(world, Shop, floor, first);
        const ShopRef shop =
            CADRE_CREATE(world, Shop, .dense = {(const uint32_t *)three, three, 1});
        const int32_t *value = CADRE_GET_ISOTOPE(world, Shop, dense, 3, shop);
        CHECK(value && *value == 3);
    }
    cadre_world_destroy(world);
}

static void a_key_has_one_name(void)
{
    cadre_world *world = market(1, NULL);
    const cadre_component goods = CADRE_COMPONENT_OF(world, Shop, dense);
    uint32_t key;
    CHECK_OK(CADRE_SET_ISOTOPE(world, Shop, dense, 1, (ShopRef){1}, 4));
    CHECK_OK(cadre_key_set_name(world, goods, 2, "stone"));
    const char *const names[] = {"wood", "ale", "wood", "stone"};
    const uint32_t wanted[] = {0, 3, 0, 2};
    for (int i = 0; i < 4; i++) {
        CHECK_OK(cadre_key_intern(world, goods, names[i], &key));
        CHECK_EQ(key, wanted[i]);
        CHECK(strcmp(cadre_key_name(world, goods, key), names[i]) == 0);
    }
    CHECK(!cadre_key_find(world, goods, "iron", &key) && !cadre_key_name(world, goods, 1));
    CHECK_EQ(cadre_key_set_name(world, goods, 2, "iron"), CADRE_ERROR_ARGUMENT);
    CHECK_EQ(cadre_key_set_name(world, goods, 9, "ale"), CADRE_ERROR_ARGUMENT);
    CHECK_EQ(cadre_key_intern(world, goods, "", &key), CADRE_ERROR_ARGUMENT);
    CHECK_EQ(cadre_key_intern(world, CADRE_COMPONENT_OF(world, Shop, floor), "a", &key),
        CADRE_ERROR_ARGUMENT);
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "Shop.floor is no isotope");
    cadre_world_destroy(world);
}

static void an_isotope_takes_65536_keys(void)
{
    cadre_world *world = market(1, NULL);
    const ShopRef shop = {1};
    for (uint32_t key = 0; key < 65536; key++)
        CHECK_OK(CADRE_SET_ISOTOPE(world, Shop, sparse, key * 3, shop, (int32_t)key));
    CHECK_EQ(cadre_keys(world, CADRE_COMPONENT_OF(world, Shop, sparse), 1, NULL, 0), 65536);
    CHECK_EQ(*CADRE_GET_ISOTOPE(world, Shop, sparse, 65535 * 3, shop), 65535);
    cadre_world_destroy(world);
}

/* Key 0 is in use, so each new name lies past a gap in the named keys. */
static void many_names_are_found_both_ways(void)
{
    cadre_world *world = market(1, NULL);
    const cadre_component goods = CADRE_COMPONENT_OF(world, Shop, dense);
    CHECK_OK(CADRE_SET_ISOTOPE(world, Shop, dense, 0, (ShopRef){1}, 4));
    for (uint32_t i = 0; i < 2 * 20000; i++) {
        char name[16];
        uint32_t key = 0;
        (void)snprintf(name, sizeof name, "good%u", i % 20000);
        CHECK_EQ(cadre_key_find(world, goods, name, &key), i >= 20000);
        CHECK_OK(cadre_key_intern(world, goods, name, &key));
        CHECK_EQ(key, i % 20000 + 1);
        CHECK(strcmp(cadre_key_name(world, goods, key), name) == 0);
    }
    cadre_world_destroy(world);
}

static void a_default_key_without_entities_is_a_difference(void)
{
    cadre_world *worlds[2] = {market(1, NULL), market(1, NULL)};
    CHECK_OK(CADRE_SET_ISOTOPE(worlds[1], Shop, price, 6, (ShopRef){1}, 4));
    for (int i = 0; i < 2; i++) {
        CHECK_OK(CADRE_DELETE_ALL(worlds[i], Shop));
        CHECK_OK(cadre_flush(worlds[i]));
    }
    cadre_desync desync;
    CHECK(cadre_hash(worlds[0]) != cadre_hash(worlds[1]));
    CHECK_OK(cadre_compare(worlds[0], worlds[1], &desync));
    CHECK_CONTAINS(desync.message, "key 6 of Shop.price exists only in the second world");
    cadre_world_destroy(worlds[0]);
    cadre_world_destroy(worlds[1]);
}

int main(void)
{
    RUN(dense_and_sparse_follow_one_model);
    RUN(every_entity_has_the_default_under_every_key);
    RUN(references_and_owned_values_follow_their_rules);
    RUN(keys_may_come_from_the_column_that_grows);
    RUN(a_key_has_one_name);
    RUN(many_names_are_found_both_ways);
    RUN(a_default_key_without_entities_is_a_difference);
    RUN(an_isotope_takes_65536_keys);
    return 0;
}
