/* Random steps that mix all features, on a world and on a model of it.
 *
 *     test_model [SEEDS [FIRST]]
 *
 * With one seed, each step is printed and followed by a comparison. */
#include "trial.h"

#define STEP(name, weight)         \
    {                              \
#name, step_##name, weight \
    }

static const struct {
    const char *name;
    void (*run)(trial *t);
    uint32_t weight;
} steps[] = {STEP(create, 8), STEP(create_many, 4), STEP(clone, 2), STEP(copy, 2), STEP(change, 12),
    STEP(edit, 8), STEP(write_column, 4), STEP(mask, 2), STEP(point, 6), STEP(bad_reference, 1),
    STEP(delete, 6), STEP(delete_many, 1), STEP(let_go, 3), STEP(flush, 4), STEP(emit, 2),
    STEP(enable, 2), STEP(tick, 10), STEP(sort, 3), STEP(upkeep, 1), STEP(take, 6),
    STEP(restore, 5), STEP(save, 1), STEP(load, 1), STEP(change_worlds, 1), STEP(query, 16),
    STEP(holders, 6), STEP(hierarchy, 2), STEP(revisions, 2), STEP(stray_key, 6), STEP(detour, 4),
    STEP(retire_key, 2), STEP(migrate, 1), STEP(delta, 4)};

enum {
    DEFAULT_SEEDS = 16,
    STEPS = 250
};

/* Each seed does without some kinds of step, so that those that rebuild everything do not always
 * hide what the others left stale. */
static uint32_t choose_weights(rng *random, uint32_t weights[LENGTH(steps)])
{
    uint32_t total = 0;
    for (uint32_t i = 0; i < LENGTH(steps); i++) {
        weights[i] = steps[i].weight * (i < 2 ? 1 : rng_below(random, 4));
        total += weights[i];
    }
    return total;
}

static void end_trial(trial *t)
{
    cadre_world_destroy(t->world);
    for (uint32_t i = 0; i < RING; i++)
        cadre_snapshot_destroy(t->ring[i].snapshot);
    cadre_snapshot_destroy(t->undo.snapshot);
    cadre_snapshot_destroy(t->present.snapshot);
    cadre_schema_destroy(t->schema);
    free(t->save.bytes);
    CHECK_EQ(t->heap.blocks, 0);
}

/* Returns a digest of the world's hashes along the way. */
static uint64_t run_trial(uint32_t seed, uint32_t threads, bool detours, bool verbose)
{
    static const uint32_t sizes[] = {6, 20, 90, 700, 20, 150, 40, 1200};
    static trial current;
    trial *const t = &current;
    memset(t, 0, sizeof *t);
    t->random = (rng){seed};
    t->threads = threads;
    t->detours = detours;
    t->size = sizes[seed % LENGTH(sizes)];
    printf("seed %u, threads %u\n", seed, threads);
    (void)fflush(stdout);
    t->schema = random_schema(&t->random);
    if (detours)
        add_observers(t->schema, seed);
    adopt_world(t, new_world(t));
    for (uint32_t q = 0; q < QUERIES; q++)
        t->queries[q].filters =
            random_filters(&t->random, q < ARCHETYPES ? q : UNIT, MAX_FILTERS, RIVAL);

    uint64_t hashes = 0;
    uint32_t weights[LENGTH(steps)];
    const uint32_t total = choose_weights(&t->random, weights);
    for (uint32_t step = 0; step < STEPS; step++) {
        uint32_t kind = 0;
        for (uint32_t left = rng_below(&t->random, total); left >= weights[kind]; kind++)
            left -= weights[kind];
        for (uint32_t a = 0; a < ARCHETYPES; a++)
            t->live.of[a] = model_live(&t->state, a, t->live_slots[a]);
        if (verbose)
            printf("%u %s, with %u Units and %u Items\n", step, steps[kind].name,
                t->live.of[UNIT].count, t->live.of[ITEM].count);
        /* A restore straight after one step shows any block that the step wrote without a stamp. */
        const bool undone = rng_below(&t->random, 6) == 0;
        if (undone)
            take_moment(t, &t->undo);
        steps[kind].run(t);
        if (undone)
            restore_moment(t, &t->undo);
        if (rng_below(&t->random, 3 + t->size / 50) == 0 || undone || verbose)
            compare_state(t);
        if (step % 4 == 0)
            hashes = cadre_impl_mix(hashes, cadre_hash(t->world));
    }
    compare_state(t);
    const uint64_t hash = cadre_impl_mix(hashes, cadre_hash(t->world));
    end_trial(t);
    return hash;
}

int main(int argc, char **argv)
{
    const uint32_t count = argc > 1 ? (uint32_t)strtoul(argv[1], NULL, 10) : DEFAULT_SEEDS;
    const uint32_t first = argc > 2 ? (uint32_t)strtoul(argv[2], NULL, 10) : 0;
    for (uint32_t seed = first; seed - first < count; seed++) {
        const bool threaded = seed / 8 % 2 != seed % 2;
        const uint64_t hash = run_trial(seed, threaded ? 3 : 1, false, count == 1);
        /* The model does not cover the bits of weak references, nor when upkeep sorts. */
        if ((seed % 3 == 2 || count == 1) && run_trial(seed, threaded ? 1 : 3, true, false) != hash)
            check_failed(__FILE__, __LINE__,
                "seed %u takes another course with other threads, detours and observers", seed);
    }
    printf("%u detours were taken, and %u told apart\n", detours_taken, detours_told_apart);
    CHECK(count < DEFAULT_SEEDS || (detours_taken > 0 && detours_told_apart > 0));
    return 0;
}
