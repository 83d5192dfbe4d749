/* Steps that go from one state to another by a delta. */
#include "trial.h"

#include <cadre/unstable.h>

typedef struct written {
    unsigned char *bytes;
    size_t size;
} written;

static written write_delta(trial *t, const moment *base)
{
    written delta;
    ATTEMPT(t, cadre_delta_write(t->world, base->snapshot, NULL, 0, &delta.size));
    delta.bytes = malloc(delta.size);
    CHECK(delta.bytes);
    CHECK_OK(cadre_delta_write(t->world, base->snapshot, delta.bytes, delta.size, &delta.size));
    return delta;
}

/* What the stamps spare the writer changes no byte: a clone knows nothing of the base. */
static void check_without_stamps(trial *t, const moment *base, written delta)
{
    cadre_world *const clone = cadre_world_clone(t->world, NULL);
    written again = {malloc(delta.size), 0};
    CHECK(clone && again.bytes);
    CHECK_OK(cadre_delta_write(clone, base->snapshot, again.bytes, delta.size, &again.size));
    CHECK(again.size == delta.size && memcmp(again.bytes, delta.bytes, delta.size) == 0);
    free(again.bytes);
    cadre_world_destroy(clone);
}

/* The sums that the world has kept through all its writes are those that a clone takes afresh. */
static void check_sums(trial *t)
{
    cadre_world *const clone = cadre_world_clone(t->world, NULL);
    uint64_t kept = 0, fresh = 0;
    CHECK_OK(cadre_unstable_sums(t->world, NULL, &kept));
    CHECK_OK(cadre_unstable_sums(clone, NULL, &fresh));
    CHECK(kept == fresh);
    cadre_world_destroy(clone);
}

static bool count_change(void *count, const cadre_unstable_change *change)
{
    CHECK(change->kind == CADRE_UNSTABLE_CELL || change->entity.id != 0);
    ++*(uint32_t *)count;
    return true;
}

/* The step inside a delta also suits a world that is opened from a save of its base. */
static void check_opened(trial *t, written delta, uint64_t hash)
{
    written save;
    CHECK_OK(cadre_save_memory(t->world, NULL, 0, &save.size));
    save.bytes = malloc(save.size);
    CHECK_OK(cadre_save_memory(t->world, save.bytes, save.size, &save.size));
    const cadre_world_desc desc = {.allocator = test_allocator(&t->heap), .log = quiet_log};
    cadre_world *const opened = cadre_world_open_memory(save.bytes, save.size, &desc, NULL);
    uint64_t sums[2];
    CHECK_OK(cadre_unstable_sums(opened, &sums[0], &sums[1]));
    CHECK(memcmp(sums, delta.bytes + delta.size - 24, sizeof sums) == 0);

    uint32_t changes[2] = {0, 0};
    const written step = {delta.bytes + 4, delta.size - 28};
    CHECK_OK(cadre_unstable_step_list(opened, step.bytes, step.size, NULL, count_change, changes));
    CHECK_OK(cadre_unstable_step_list(t->world, step.bytes, step.size, NULL, count_change,
        changes + 1));
    CHECK(changes[0] >= changes[1]); /* it cannot follow what only a trace hook reports */
    CHECK_OK(cadre_unstable_step_apply(opened, step.bytes, step.size));
    CHECK(cadre_hash(opened) == hash);
    CHECK_VALID(opened);
    cadre_world_destroy(opened);
    free(save.bytes);
}

/* Writes the delta from a moment of the ring to the present, or the other way round, and then goes
 * to its base and applies it. */
void step_delta(trial *t)
{
    const moment *const past = &t->ring[rng_below(&t->random, RING)];
    if (!past->snapshot)
        return;
    take_moment(t, &t->present);
    check_sums(t);
    const bool backwards = rng_below(&t->random, 3) == 0;
    const moment *const base = backwards ? &t->present : past;
    const moment *const goal = backwards ? past : &t->present;
    if (backwards)
        restore_moment(t, past);
    const uint64_t hash = cadre_hash(t->world);
    const written delta = write_delta(t, base);
    if (rng_below(&t->random, 4) == 0)
        check_without_stamps(t, base, delta);

    restore_moment(t, base);
    if (rng_below(&t->random, 2))
        compare_state(t); /* so that all that is derived knows the base */
    if (rng_below(&t->random, 4) == 0)
        check_opened(t, delta, hash);
    const bool same = cadre_hash(t->world) == hash;
    ATTEMPT(t, cadre_delta_apply(t->world, delta.bytes, delta.size));
    roll_back(t, &goal->state, hash);
    CHECK_EQ(cadre_delta_apply(t->world, delta.bytes, delta.size),
        same ? CADRE_OK : CADRE_ERROR_INCOMPATIBLE);
    free(delta.bytes);
}
