/* A key of a default isotope is state, so a write that fails for lack of memory must not leave one.
 */
#include "check.h"

CADRE_REFS(Town);
CADRE_ARCHETYPE(Town,
    CADRE_DEFAULT_ISOTOPE(int32_t, price),
    CADRE_DEFAULT_ISOTOPE(TownRef, market, .on_delete = CADRE_CLEAR),
    CADRE_ISOTOPE(int32_t, rare, .sparse = true),
    CADRE_OPTIONAL(int32_t, charter, .sparse = true));

static const TownRef first = {1};
static const int32_t ones[] = {1, 1};

CADRE_SYSTEM(through_commands, CADRE_COMMANDS(Town, towns))
{
    static const uint32_t keys[] = {1, 2};
    CADRE_CREATE(towns, Town, .price = {keys, ones, 2}, .rare = {keys, ones, 2},
        .charter = CADRE_SOME(1));
    CADRE_SET_ISOTOPE(towns, Town, price, 3, first, 1);
}

CADRE_SYSTEM(through_a_view, CADRE_UPDATE(Town, price, prices), CADRE_UPDATE(Town, market, markets))
{
    CADRE_PUT_ISOTOPE(markets, 1, first, first);
    TownRef *const market = CADRE_TRY_ISOTOPE(markets, 2, first);
    if (market)
        *market = first;
    CADRE_PUT_ISOTOPE(prices, 4, first, 1);
    int32_t *const price = CADRE_TRY_ISOTOPE(prices, 5, first);
    if (price)
        *price = 1;
}

static void write_keys(cadre_world *world, cadre_world *source)
{
    static const uint32_t keys[] = {6, 7};
    const cadre_component price = CADRE_COMPONENT_OF(world, Town, price);
    const cadre_entity town = {CADRE_ARCHETYPE_OF(source, Town), first.slot};
    (void)cadre_tick(world);
    CADRE_CREATE(world, Town, .price = {keys, ones, 2}, .rare = {keys, ones, 2});
    (void)cadre_column_set(world, price, 8, &first.slot, ones, 1);
    (void)cadre_copy_entities(world, source, &town, 1, NULL, NULL);
    int32_t *const column = cadre_column_edit(world, price, 10);
    if (column)
        column[first.slot] = 1;
    TownRef *const markets = cadre_column_edit(world, CADRE_COMPONENT_OF(world, Town, market), 3);
    if (markets)
        markets[first.slot] = first;
}

/* Each write puts one 1 in four bytes. Returns how many keys there are. */
static uint32_t check_every_key_was_written(cadre_world *world, cadre_component isotope)
{
    uint32_t keys[16];
    const uint32_t count = cadre_keys(world, isotope, 0, keys, LENGTH(keys));
    for (uint32_t i = 0; i < count; i++) {
        int32_t sum = 0;
        for (uint32_t slot = 1; slot <= CADRE_COUNT(world, Town); slot++)
            sum += *(const int32_t *)cadre_get(world, isotope, keys[i], slot);
        CHECK_EQ(sum, 1);
    }
    return count;
}

static cadre_world *towns(test_heap *heap)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Town);
    CADRE_ADD_SYSTEM(schema, through_commands);
    CADRE_ADD_SYSTEM(schema, through_a_view);
    cadre_world *world = make_world(schema, 1, heap);
    CADRE_CREATE(world, Town);
    return world;
}

int main(void)
{
    cadre_world *source = towns(NULL);
    CHECK_OK(CADRE_SET_ISOTOPE(source, Town, price, 9, first, 1));
    CHECK_OK(CADRE_SET(source, Town, charter, first, 1));
    for (size_t call = 1, failures = 1; failures != 0; call++) {
        test_heap heap = {0};
        cadre_world *world = towns(&heap);
        heap.fail_at = heap.calls + call;
        write_keys(world, source);
        failures = heap.failures;
        heap.fail_at = 0;
        const uint32_t count =
            check_every_key_was_written(world, CADRE_COMPONENT_OF(world, Town, price)) +
            check_every_key_was_written(world, CADRE_COMPONENT_OF(world, Town, market));
        CHECK(failures != 0 || count == 13);
        CHECK_VALID(world);
        cadre_world_destroy(world);
        CHECK_EQ(heap.blocks, 0);
    }
    cadre_world_destroy(source);
    return 0;
}
