/* Equal hashes mean equal futures. A seed's second run tries other histories on the way, and goes
 * on from each that ends on the hash that it began with. It must then take the first run's course.
 */
#include "trial.h"
#include "world/world.h"

uint32_t detours_taken, detours_told_apart;

/* Leaves room for one key beside the model's, so that the next one sheds the empty columns. */
void lower_key_limits(cadre_world *world)
{
    cdr_world_component(world, components[GOODS])->key_limit = KEYS + 1;
    cdr_world_component(world, components[TIES])->key_limit = KEYS + 1;
}

static void use_stray_key(cadre_world *world, rng *random, uint32_t slot)
{
    const uint32_t c = rng_below(random, 2) ? GOODS : TIES, key = 100000 + rng_below(random, 3);
    CHECK_OK(cadre_set(world, components[c], key, slot, &slot));
    CHECK_OK(cadre_remove(world, components[c], key, slot));
}

void step_stray_key(trial *t)
{
    const uint32_t slot = pick(&t->random, t->live.of[UNIT]);
    if (slot)
        use_stray_key(t->world, &t->random, slot);
}

static void come_and_go(cadre_world *world, cadre_archetype archetype, uint32_t slot)
{
    const uint32_t copy = cadre_clone(world, archetype, slot);
    CHECK_OK(cadre_delete(world, archetype, copy));
    (void)cadre_flush(world);
}

/* The first sort moves everyone, and the second puts them back. */
static void reverse_twice(cadre_world *world, cadre_archetype archetype, cadre_slots live)
{
    uint32_t slots[SLOTS];
    for (uint32_t turn = 0; turn < 2; turn++) {
        for (uint32_t i = 0; i < live.count; i++)
            slots[i] = turn ? live.count - i : live.items[live.count - 1 - i];
        const cadre_order order = {CADRE_ORDER_LIST, .list = {slots, live.count}};
        CHECK_OK(cadre_sort(world, archetype, &order));
    }
}

static void reload(cadre_world *world)
{
    size_t size = 0;
    CHECK_OK(cadre_save_memory(world, NULL, 0, &size));
    void *const bytes = malloc(size);
    CHECK_OK(cadre_save_memory(world, bytes, size, &size));
    CHECK_OK(cadre_load_memory(world, bytes, size, NULL));
    free(bytes);
}

static void wander(const trial *t, cadre_world *world, rng *random)
{
    const uint32_t a = rng_below(random, ARCHETYPES), slot = pick(random, t->live.of[a]);
    const uint32_t way = rng_below(random, 7);
    if (way <= 1 && slot)
        come_and_go(world, archetypes[a], slot);
    else if (way == 2)
        reverse_twice(world, archetypes[a], t->live.of[a]);
    else if (way == 3)
        CHECK_OK(cadre_sort(world, archetypes[a], &(cadre_order){.kind = CADRE_ORDER_SLOT}));
    else if (way == 4 && a == UNIT && slot)
        use_stray_key(world, random, slot);
    else if (way == 5)
        reload(world);
    else
        CHECK_OK(cadre_reserve(world, archetypes[a], rng_below(random, 3 * SLOTS)));
}

static cadre_world *clone_of(cadre_world *world)
{
    cadre_world *const clone = cadre_world_clone(world, NULL);
    CHECK(clone);
    lower_key_limits(clone);
    return clone;
}

/* Both runs go on in a clone, so that they draw the same random numbers. */
void step_detour(trial *t)
{
    rng random = {rng_next(&t->random)};
    cadre_world *next = clone_of(t->world);
    for (uint32_t tries = 0; t->detours && tries < 3; tries++) {
        cadre_world *const other = clone_of(next);
        wander(t, other, &random);
        const bool equal = cadre_hash(other) == cadre_hash(next);
        cadre_desync desync;
        CHECK_OK(cadre_compare(next, other, &desync));
        CHECK_EQ(desync.found, !equal);
        cadre_world_destroy(equal ? next : other);
        next = equal ? other : next;
        detours_taken += equal;
        detours_told_apart += !equal;
    }
    adopt_world(t, next);
}
