/* CADRE_TABLE_AT and CADRE_TABLE_RUN, over tables with holes, filters and every kind of column. */
#include "check.h"

CADRE_REFS(Dense, Optional, Sparse);
CADRE_ARCHETYPE(Dense, CADRE_REQUIRED(int32_t, mass), CADRE_REQUIRED(int32_t, gain),
    CADRE_TAG(still), CADRE_REQUIRED(DenseRef, mate, .on_delete = CADRE_CLEAR),
    CADRE_REQUIRED(cadre_string, name));
CADRE_ARCHETYPE(Optional, CADRE_OPTIONAL(int32_t, mass), CADRE_REQUIRED(int32_t, gain),
    CADRE_TAG(still));
CADRE_ARCHETYPE(Sparse, CADRE_OPTIONAL(int32_t, mass, .sparse = true),
    CADRE_REQUIRED(int32_t, gain));

/* An initializer makes a column one that the host's inlined code may not write. */
CADRE_INITIALIZER(first_mass, Optional, CADRE_WRITE(mass))
{
    *mass = 1;
}

CADRE_SYSTEM(grow_by_match, CADRE_MATCH_ACROSS(all, CADRE_WITHOUT(still),
                                CADRE_WRITE_AS(int32_t, mass), CADRE_READ_AS(int32_t, gain)))
{
    for (uint32_t t = 0; t < all.count; t++) {
        for (uint32_t i = 0; i < all.tables[t].matches.count; i++)
            CADRE_TABLE_AT(all, mass, t, i) += CADRE_TABLE_AT(all, gain, t, i);
    }
}

/* Whether a run that could go on has stopped only to align the rest. */
static void check_run(cadre_slots matches, uint32_t index, uint32_t run)
{
    CHECK(run >= 1 && run <= matches.count - index);
    const uint32_t next = matches.items[index] + run;
    CHECK_EQ(matches.items[index + run - 1], next - 1);
    CHECK(index + run == matches.count || matches.items[index + run] != next ||
          (run < 16 && next % 16 == 0));
}

CADRE_SYSTEM(grow_by_run, CADRE_MATCH_ACROSS(all, CADRE_WITHOUT(still),
                              CADRE_WRITE_AS(int32_t, mass), CADRE_READ_AS(int32_t, gain)))
{
    for (uint32_t t = 0; t < all.count; t++) {
        for (uint32_t i = 0, run = 0; i < all.tables[t].matches.count; i += run) {
            run = CADRE_TABLE_RUN(all, t, i);
            if (t == 2)
                CHECK_EQ(run, 1);
            else
                check_run(all.tables[t].matches, i, run);
            int32_t *const masses = &CADRE_TABLE_AT(all, mass, t, i);
            const int32_t *const gains = &CADRE_TABLE_AT(all, gain, t, i);
            for (uint32_t j = 0; j < run; j++)
                masses[j] += gains[j];
        }
    }
}

CADRE_SYSTEM(pair_up, CADRE_MATCH_ACROSS(mated, CADRE_WRITE_AS(DenseRef, mate)),
    CADRE_MATCH_ACROSS(named, CADRE_WRITE_AS(cadre_string, name)),
    CADRE_MATCH_ACROSS(resting, CADRE_WITH(still)), CADRE_LOCAL(uint32_t, runs))
{
    const char *const name = ++*runs % 2 ? "odd" : "even";
    const cadre_slots all = mated.tables[0].matches;
    for (uint32_t i = 0; i < all.count; i++) {
        CHECK_EQ(CADRE_TABLE_RUN(mated, 0, i), 1);
        CADRE_TABLE_AT(mated, mate, 0, i).slot = all.items[all.count - 1 - i];
        CHECK_EQ(CADRE_TABLE_RUN(named, 0, i), 1);
        CHECK_OK(cadre_string_set(&CADRE_TABLE_AT(named, name, 0, i), name));
    }
    for (uint32_t i = 0; i < resting.tables[0].matches.count; i++)
        check_run(resting.tables[0].matches, i, CADRE_TABLE_RUN(resting, 0, i));
}

enum {
    ROWS = 1300
};

/* One entity in `gap` of each archetype is freed, and as many are left out in each other way. */
static cadre_world *make(uint32_t gap, uint32_t rows)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Dense);
    CADRE_ADD_ARCHETYPE(schema, Optional);
    CADRE_ADD_ARCHETYPE(schema, Sparse);
    CADRE_ADD_INITIALIZER(schema, first_mass);
    CADRE_ADD_SYSTEM(schema, grow_by_match);
    CADRE_ADD_SYSTEM(schema, grow_by_run);
    CADRE_ADD_SYSTEM(schema, pair_up);
    cadre_world *world = make_world(schema, 1, NULL);
    for (int32_t i = 1; i <= (int32_t)rows; i++) {
        CADRE_CREATE(world, Dense, .gain = i);
        CADRE_CREATE(world, Optional, .mass = CADRE_SOME(0), .gain = i);
        CADRE_CREATE(world, Sparse, .mass = CADRE_SOME(0), .gain = i);
    }
    rng random = {gap};
    for (uint32_t slot = 1; gap != 0 && slot <= rows; slot++) {
        const uint32_t fate = rng_below(&random, gap);
        if (fate == 0) {
            CHECK_OK(CADRE_DELETE(world, Dense, (DenseRef){slot}));
            CHECK_OK(CADRE_DELETE(world, Optional, (OptionalRef){slot}));
            CHECK_OK(CADRE_DELETE(world, Sparse, (SparseRef){slot}));
        } else if (fate == 1) {
            CHECK_OK(CADRE_ADD(world, Dense, still, (DenseRef){slot}));
            CHECK_OK(CADRE_REMOVE(world, Optional, mass, (OptionalRef){slot}));
            CHECK_OK(CADRE_REMOVE(world, Sparse, mass, (SparseRef){slot}));
        }
    }
    CHECK_OK(cadre_flush(world));
    return world;
}

static void check_masses(cadre_world *world, uint32_t rows, uint32_t steps)
{
    for (uint32_t slot = 1; slot <= rows; slot++) {
        if (!CADRE_ALIVE(world, Dense, (DenseRef){slot}))
            continue;
        const bool still = CADRE_HAS(world, Dense, still, (DenseRef){slot});
        CHECK_EQ(*CADRE_GET(world, Dense, mass, (DenseRef){slot}), still ? 0 : slot * steps);
        if (still)
            continue;
        CHECK_EQ(*CADRE_GET(world, Optional, mass, (OptionalRef){slot}), slot * steps);
        CHECK_EQ(*CADRE_GET(world, Sparse, mass, (SparseRef){slot}), slot * steps);
    }
}

/* A restore goes by the stamps, so it shows that every write had one. */
static void every_match_is_written_once_and_stamped(void)
{
    static const uint32_t gaps[] = {0, 3, 20, 150, 2000}, sizes[] = {0, 1, 33, ROWS};
    for (uint32_t i = 0; i < LENGTH(gaps) * LENGTH(sizes); i++) {
        const uint32_t rows = sizes[i % LENGTH(sizes)];
        cadre_world *world = make(gaps[i / LENGTH(sizes)], rows);
        CHECK_OK(cadre_tick(world));
        const uint64_t hash = cadre_hash(world);
        cadre_snapshot *snapshot = cadre_snapshot_create(world);
        CHECK_OK(cadre_tick(world));
        check_masses(world, rows, 4);
        CHECK_VALID(world);
        CHECK_OK(cadre_snapshot_restore(world, snapshot));
        check_masses(world, rows, 2);
        CHECK(cadre_hash(world) == hash);
        cadre_snapshot_destroy(snapshot);
        cadre_world_destroy(world);
    }
}

static void a_run_follows_columns_that_move_and_tables_that_break(void)
{
    cadre_world *world = make(0, 100);
    CHECK_OK(cadre_tick(world));
    CHECK_OK(CADRE_RESERVE(world, Dense, 100000));
    CHECK_OK(cadre_tick(world));
    CHECK_OK(CADRE_DELETE(world, Dense, (DenseRef){50}));
    CHECK_OK(cadre_tick(world));
    check_masses(world, 100, 6);
    cadre_world_destroy(world);
}

static void a_run_follows_entities_that_packing_moves(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Dense, .packed = true);
    CADRE_ADD_SYSTEM(schema, grow_by_match);
    CADRE_ADD_SYSTEM(schema, grow_by_run);
    cadre_world *world = make_world(schema, 1, NULL);
    for (int32_t i = 1; i <= 100; i++)
        CADRE_CREATE(world, Dense, .gain = i);
    for (uint32_t tick = 1; tick <= 20; tick++) {
        CHECK_OK(CADRE_DELETE(world, Dense, (DenseRef){tick * 3}));
        CHECK_OK(cadre_tick(world));
        for (DenseRef ref = {1}; ref.slot <= 100 - tick; ref.slot++)
            CHECK_EQ(*CADRE_GET(world, Dense, mass, ref),
                *CADRE_GET(world, Dense, gain, ref) * 2 * (int32_t)tick);
    }
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(every_match_is_written_once_and_stamped);
    RUN(a_run_follows_columns_that_move_and_tables_that_break);
    RUN(a_run_follows_entities_that_packing_moves);
    return 0;
}
