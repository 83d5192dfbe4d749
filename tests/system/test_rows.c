/* Which rows a system visits, and how they are cut into chunks. */
#include "system_fixture.h"

static void count_visit(const cadre_chunk *chunk)
{
    CHECK(chunk->count > 0);
    for (uint32_t i = 0; i < chunk->count; i++)
        *number_at(chunk, 0, i) += 1000000;
}

static bool every_third(uint32_t slot)
{
    return slot % 3 == 0;
}

static bool few_holes(uint32_t slot)
{
    return slot % 4099 == 0 || slot == 1 || slot == 512;
}

static bool nearly_all(uint32_t slot)
{
    return slot != 19999;
}

static void holes_in_split_loops(uint32_t threads)
{
    bool (*const patterns[])(uint32_t) = {every_third, few_holes, nearly_all};
    for (uint32_t p = 0; p < LENGTH(patterns); p++) {
        cadre_schema *const schema = unit_schema();
        ADD(schema, count_visit, "Unit", OWN(WRITE, n));
        cadre_world *const world = open_world(schema, threads, NULL);
        create_units(world, 20000);
        const uint32_t *const column = cadre_get(world, part[N], 0, 1);
        for (uint32_t slot = 1; slot <= 20000; slot++) {
            if (patterns[p](slot))
                CHECK_OK(cadre_delete(world, unit, slot));
        }
        CHECK_OK(cadre_flush(world));
        static uint32_t before[20000];
        memcpy(before, column, sizeof before);
        tick(world);
        for (uint32_t slot = 1; slot <= 20000; slot++)
            CHECK_EQ(column[slot - 1], before[slot - 1] + (patterns[p](slot) ? 0 : 1000000));
        close_world(world);
    }
}

/* Gives each entity the length of its call, which must be a dense run. */
static void note_run_length(const cadre_chunk *chunk)
{
    CHECK(!chunk->rows);
    for (uint32_t i = 0; i < chunk->count; i++)
        *number_at(chunk, 0, i) = chunk->count;
}

/* With one chunk for all, each stretch between two holes is one call. */
static void a_few_holes_leave_long_dense_runs(uint32_t threads)
{
    const uint32_t holes[] = {1, 512, 513, 4099, 8198, 10000};
    cadre_schema *const schema = unit_schema();
    ADD_WITH(schema, OPTIONS(.grain = UINT32_MAX), note_run_length, "Unit", OWN(WRITE, n));
    ADD(schema, note_run_length, "Unit", OWN(WRITE, opt));
    cadre_world *const world = open_world(schema, threads, NULL);
    create_units(world, 10000);
    for (uint32_t slot = 1; slot <= 10000; slot++)
        set_number(world, OPT, 0, slot, 0);
    tick(world);
    for (uint32_t i = 0; i < LENGTH(holes); i++)
        CHECK_OK(cadre_delete(world, unit, holes[i]));
    CHECK_OK(cadre_flush(world));
    tick(world);
    uint32_t in_long_runs = 0;
    for (uint32_t i = 1; i < LENGTH(holes); i++) {
        for (uint32_t slot = holes[i - 1] + 1; slot < holes[i]; slot++) {
            CHECK_EQ(get_number(world, N, 0, slot), holes[i] - holes[i - 1] - 1);
            in_long_runs += get_number(world, OPT, 0, slot) >= 256;
        }
    }
    CHECK(in_long_runs > 9000); /* also where the default grain cuts them */
    close_world(world);
}

/* Gives each entity the slot that began its call. */
static void note_bounds(const cadre_chunk *chunk)
{
    CHECK(!chunk->rows);
    for (uint32_t i = 0; i < chunk->count; i++)
        *number_at(chunk, 0, i) = chunk->first;
}

static void chunk_bounds_follow_from_the_matches(uint32_t threads)
{
    const uint32_t cases[][3] = {{700, 0, 512}, {16000, 0, 1000}, {1000, 7, 7}, {5, UINT32_MAX, 5}};
    for (uint32_t c = 0; c < LENGTH(cases); c++) {
        cadre_schema *const schema = unit_schema();
        ADD_WITH(schema, OPTIONS(.grain = cases[c][1]), note_bounds, "Unit", OWN(WRITE, n));
        cadre_world *const world = open_world(schema, threads, NULL);
        create_units(world, cases[c][0]);
        tick(world);
        for (uint32_t slot = 1; slot <= cases[c][0]; slot++)
            CHECK_EQ(get_number(world, N, 0, slot), slot - (slot - 1) % cases[c][2]);
        close_world(world);
    }
}

static void add_second_to_first(const cadre_chunk *chunk)
{
    for (uint32_t i = 0; i < chunk->count; i++)
        *number_at(chunk, 0, i) += *number_at(chunk, 1, i);
}

static void filters_choose_rows(uint32_t threads)
{
    const uint32_t keys[] = {9, 4};
    cadre_schema *const schema = unit_schema();
    ADD_WITH(schema, OPTIONS(.keys = keys, .key_count = 2, .grain = 16), add_second_to_first,
        "Unit", OWN(WRITE, n), OWN(READ, opt), OWN(WITHOUT, mark), OWN(ANY, rare),
        {CADRE_TERM_ANY, .component = "goods", .key = 1});
    cadre_world *const world = open_world(schema, threads, NULL);
    create_units(world, 1024);
    for (uint32_t slot = 1; slot <= 1024; slot++) {
        const uint32_t given[][2] = {{OPT, 0}, {RARE, 0}, {GOODS, 4}, {GOODS, 9}};
        for (uint32_t bit = 0; bit < 4; bit++) {
            if (slot >> bit & 1)
                set_number(world, given[bit][0], given[bit][1], slot, 5000);
        }
        if (slot & 16)
            CHECK_OK(cadre_add(world, part[MARK], 0, slot));
    }
    tick(world);
    for (uint32_t slot = 1; slot <= 1024; slot++) {
        const bool matches = (slot & 1) && (slot & 6) && !(slot & 16);
        CHECK_EQ(get_number(world, N, 0, slot), slot + (matches ? 5000 : 0));
    }
    close_world(world);
}

static void sparse_rows_meet_dense_ones(uint32_t threads)
{
    cadre_schema *const schema = unit_schema();
    ADD_WITH(schema, OPTIONS(.grain = 8), add_second_to_first, "Unit", OWN(WRITE, rare),
        OWN(READ, n));
    cadre_world *const world = open_world(schema, threads, NULL);
    create_units(world, 3000);
    for (uint32_t step = 97; step >= 1; step /= 97) { /* scattered, then one run */
        for (uint32_t slot = 3000; slot >= step; slot -= step)
            set_number(world, RARE, 0, slot, 1);
        tick(world);
        for (uint32_t slot = 3000; slot >= step; slot -= step)
            CHECK_EQ(get_number(world, RARE, 0, slot), slot + 1);
    }
    close_world(world);
}

static void bump_if_present(const cadre_chunk *chunk)
{
    for (uint32_t i = 0; i < chunk->count; i++) {
        uint32_t *const opt = (uint32_t *)cadre_view_get(chunk->args[0], 0, slot_at(chunk, i));
        const uint32_t *const rare = cadre_view_get(chunk->args[1], 0, slot_at(chunk, i));
        const bool marked = cadre_view_get(chunk->args[2], 0, slot_at(chunk, i)) != NULL;
        if (opt)
            *opt += (rare ? *rare : 1) + (marked ? 100 : 0);
    }
}

static void maybe_terms_do_not_filter(uint32_t threads)
{
    cadre_schema *const schema = unit_schema();
    ADD_WITH(schema, OPTIONS(.grain = 1), bump_if_present, "Unit", OWN(MAYBE_WRITE, opt),
        OWN(MAYBE_READ, rare), OWN(MAYBE_READ, mark));
    cadre_world *const world = open_world(schema, threads, NULL);
    create_units(world, 4);
    for (uint32_t slot = 1; slot <= 3; slot++)
        set_number(world, OPT, 0, slot, 0);
    set_number(world, RARE, 0, 2, 20);
    CHECK_OK(cadre_add(world, part[MARK], 0, 3));
    tick(world);
    const uint32_t wanted[] = {1, 20, 101, ABSENT};
    for (uint32_t slot = 1; slot <= 4; slot++)
        CHECK_EQ(get_number(world, OPT, 0, slot), wanted[slot - 1]);
    close_world(world);
}

static void running_sum(const cadre_chunk *chunk)
{
    CHECK(chunk->rows);
    for (uint32_t i = 0; i < chunk->count; i++) {
        const uint32_t *const earlier = cadre_view_get(chunk->args[1], 0, slot_at(chunk, i) - 1);
        *number_at(chunk, 0, i) += earlier ? *earlier : 0;
    }
}

static void a_lookup_of_the_written_column_runs_in_order(uint32_t threads)
{
    cadre_schema *const schema = unit_schema();
    ADD(schema, running_sum, "Unit", OWN(WRITE, n), OF(LOOKUP, Unit, n));
    cadre_world *const world = open_world(schema, threads, NULL);
    create_units(world, 10000);
    tick(world);
    for (uint32_t slot = 1; slot <= 10000; slot++)
        CHECK_EQ(get_number(world, N, 0, slot), slot * (slot + 1) / 2);
    close_world(world);
}

static void copy_the_number(void *context, void *const *values)
{
    (void)context;
    *(uint32_t *)values[0] = *(const uint32_t *)values[1];
}

/* Without a list of rows, a loop may take it that nothing else reads them, and delay its writes. */
static void add_between_writes(const cadre_chunk *chunk)
{
    CHECK(chunk->rows);
    for (uint32_t i = 0; i < chunk->count; i++) {
        *number_at(chunk, 0, i) = 1;
        CHECK_OK(cadre_view_set(chunk, chunk->args[1], 0, slot_at(chunk, i), NULL, NULL));
        *number_at(chunk, 0, i) = 2;
    }
}

static void an_initializer_overlaps_the_rows_that_it_reads(void)
{
    const cadre_term terms[] = {OWN(WRITE, opt), OWN(READ, n)};
    cadre_schema *const schema = unit_schema();
    cadre_schema_add_initializer(schema,
        &(cadre_initializer_desc){"copy", "Unit", terms, 2, copy_the_number, NULL});
    ADD(schema, add_between_writes, "Unit", OWN(WRITE, n), OF(UPDATE, Unit, opt));
    cadre_world *const world = open_world(schema, 1, NULL);
    create_units(world, 64);
    tick(world);
    CHECK_EQ(get_number(world, OPT, 0, 5), 1);
    close_world(world);
}

static void remove_the_next(const cadre_chunk *chunk)
{
    for (uint32_t i = 0; i < chunk->count; i++) {
        const box *const own = (const box *)chunk->args[0] + row_at(chunk, i);
        CHECK_EQ(*own->number % 2, 1);
        CHECK_OK(cadre_view_remove(chunk, chunk->args[1], 0, *own->number + 1, NULL));
    }
}

static void a_row_removed_by_a_view_is_not_visited(uint32_t threads)
{
    cadre_schema *const schema = unit_schema();
    ADD(schema, remove_the_next, "Unit", OWN(READ, box), OF(UPDATE, Unit, box));
    cadre_world *const world = open_world(schema, threads, NULL);
    create_units(world, 1000);
    for (uint32_t slot = 1; slot <= 1000; slot++) {
        const box value = make_box(slot);
        CHECK_OK(cadre_set(world, part[BOX], 0, slot, &value));
    }
    tick(world);
    CHECK_EQ(box_heap.blocks, 500);
    close_world(world);
}

/* A system that ran on unchanged matches must notice each way in which they can change. */
static void a_quiet_system_notices_change(void)
{
    cadre_schema *const schema = unit_schema();
    ADD(schema, count_visit, "Unit", OWN(WRITE, n), OWN(WITHOUT, mark));
    cadre_world *const world = open_world(schema, 1, NULL);
    uint32_t wanted[4] = {0};
    bool visited[4] = {false};
    for (uint32_t step = 0; step < 8; step++) {
        if (step == 1 || step == 2) {
            CHECK_EQ(cadre_create(world, unit, NULL), step);
            visited[step] = true;
        } else if (step == 3) {
            CHECK_OK(cadre_reserve(world, unit, 50000));
        } else if (step == 4 || step == 5) {
            CHECK_OK((step == 4 ? cadre_add : cadre_remove)(world, part[MARK], 0, 1));
            visited[1] = step == 5;
        } else if (step == 6) {
            CHECK_OK(cadre_delete(world, unit, 1));
            visited[1] = false;
        } else if (step == 7) {
            CHECK_OK(cadre_sort(world, unit, NULL));
            wanted[1] = wanted[2];
            visited[1] = true;
        }
        for (uint32_t repeat = 0; repeat < 3; repeat++)
            tick(world);
        for (uint32_t slot = 1; slot <= 2; slot++) {
            wanted[slot] += visited[slot] ? 3000000 : 0;
            if (cadre_alive(world, unit, slot))
                CHECK_EQ(get_number(world, N, 0, slot), wanted[slot]);
        }
    }
    close_world(world);
}

/* Until the first snapshot nobody asks what the system writes, so it stamps nothing. */
static void a_quiet_system_is_seen_by_snapshots(void)
{
    cadre_schema *const schema = unit_schema();
    ADD(schema, count_visit, "Unit", OWN(WRITE, n));
    cadre_world *const world = open_world(schema, 1, NULL);
    create_units(world, 2);
    for (uint32_t i = 0; i < 3; i++)
        tick(world);
    cadre_snapshot *const snapshot = cadre_snapshot_create(world);
    CHECK_OK(cadre_snapshot_take(world, snapshot));
    for (uint32_t i = 0; i < 3; i++) {
        tick(world);
        CHECK_OK(cadre_snapshot_restore(world, snapshot));
        CHECK_EQ(get_number(world, N, 0, 2), 3000002);
    }
    cadre_snapshot_destroy(snapshot);
    close_world(world);
}

static void count_visit_twice(const cadre_chunk *chunk)
{
    count_visit(chunk);
    count_visit(chunk);
}

static void a_quiet_system_is_rebound(void)
{
    cadre_schema *schema = unit_schema();
    ADD(schema, count_visit, "Unit", OWN(WRITE, n));
    cadre_world *const world = open_world(schema, 1, NULL);
    create_units(world, 1);
    for (uint32_t i = 0; i < 3; i++)
        tick(world);
    const cadre_term terms[] = {OWN(WRITE, n)};
    schema = unit_schema();
    cadre_schema_add_system(schema,
        &(cadre_system_desc){"count_visit", "Unit", terms, 1, count_visit_twice, NULL}, NULL);
    CHECK_OK(cadre_rebind(world, schema));
    cadre_schema_destroy(schema);
    tick(world);
    CHECK_EQ(get_number(world, N, 0, 1), 5000001);
    close_world(world);
}

static void every_nth_tick(const cadre_chunk *chunk)
{
    uint32_t *const ticks = chunk->args[0];
    *chunk->verdict = ++*ticks % *(const uint32_t *)chunk->args[1] == 0;
}

static void add_params_and_local(const cadre_chunk *chunk)
{
    CHECK(!chunk->verdict);
    CHECK_EQ(chunk->count, 0);
    uint32_t *const runs = chunk->args[2];
    ((total *)chunk->args[0])->count += *(const uint32_t *)chunk->args[1] * 1000 + ++*runs;
}

static void conditions_parameters_and_local_state(uint32_t threads)
{
    const cadre_term asked[] = {TYPED(LOCAL, number), TYPED(PARAMS, number)};
    const cadre_system_desc condition = {"every_nth_tick", NULL, asked, 2, every_nth_tick, NULL};
    cadre_schema *const schema = unit_schema();
    for (uint32_t period = 2; period <= 3; period++)
        ADD_WITH(schema, OPTIONS(.condition = &condition, .params = {&number_type, &period}),
            add_params_and_local, NULL, TYPED(WRITE_GLOBAL, total), TYPED(PARAMS, number),
            TYPED(LOCAL, number));
    cadre_world *const world = open_world(schema, threads, NULL);
    for (uint32_t i = 0; i < 6; i++)
        tick(world);
    CHECK_EQ(total_of(world)->count, 3 * 2000 + (1 + 2 + 3) + 2 * 3000 + (1 + 2));
    close_world(world);
}

int main(void)
{
    RUN_THREADED(holes_in_split_loops);
    RUN_THREADED(a_few_holes_leave_long_dense_runs);
    RUN_THREADED(chunk_bounds_follow_from_the_matches);
    RUN_THREADED(filters_choose_rows);
    RUN_THREADED(sparse_rows_meet_dense_ones);
    RUN_THREADED(maybe_terms_do_not_filter);
    RUN_THREADED(a_lookup_of_the_written_column_runs_in_order);
    RUN_THREADED(a_row_removed_by_a_view_is_not_visited);
    RUN(an_initializer_overlaps_the_rows_that_it_reads);
    RUN(a_quiet_system_notices_change);
    RUN(a_quiet_system_is_seen_by_snapshots);
    RUN(a_quiet_system_is_rebound);
    RUN_THREADED(conditions_parameters_and_local_state);
    return 0;
}
