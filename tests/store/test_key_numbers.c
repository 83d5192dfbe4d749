/* A new name takes the lowest key that has neither a name nor values, whatever the gaps. */
#include "check.h"

CADRE_REFS(Shop);
CADRE_ARCHETYPE(Shop, CADRE_ISOTOPE(int32_t, stock));

#define KEYS 40

static void fill_the_gaps(uint64_t seed)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Shop);
    cadre_world *world = make_world(schema, 1, NULL);
    const cadre_component stock = CADRE_COMPONENT_OF(world, Shop, stock);
    CHECK_OK(CADRE_CREATE_MANY(world, Shop, 1, NULL));

    rng random = {seed};
    bool taken[KEYS + 1] = {false};
    char name[32];
    for (uint32_t key = 0; key < KEYS; key++) {
        const bool named = rng_below(&random, 8) < seed % 9;
        const bool held = rng_below(&random, 4) == 0;
        (void)snprintf(name, sizeof name, "old%u", (unsigned)key);
        if (named)
            CHECK_OK(cadre_key_set_name(world, stock, key, name));
        if (held)
            CHECK_OK(cadre_set(world, stock, key, 1, &(int32_t){1}));
        taken[key] = named || held;
    }
    for (uint32_t wanted = 0; wanted <= KEYS; wanted++) {
        if (taken[wanted])
            continue;
        uint32_t key;
        (void)snprintf(name, sizeof name, "new%u", (unsigned)wanted);
        CHECK_OK(cadre_key_intern(world, stock, name, &key));
        CHECK_EQ(key, wanted);
    }
    cadre_world_destroy(world);
}

int main(void)
{
    for (uint64_t seed = 1; seed <= 45; seed++)
        fill_the_gaps(seed);
    return 0;
}
