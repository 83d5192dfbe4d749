/* The cache: hits and repairs, shared lists, handles, costs, and running out of memory. */
#include "query_world.h"

#define CHECK_STATS(stats, hit_count, repair_count, rebuild_count)               \
    (CHECK_EQ((stats).hits, hit_count), CHECK_EQ((stats).repairs, repair_count), \
        CHECK_EQ((stats).rebuilds, rebuild_count),                               \
        CHECK_EQ((stats).misses, (repair_count) + (rebuild_count)))

static void finish(const units *u)
{
    CHECK_VALID(u->world);
    cadre_world_destroy(u->world);
}

static void runs_are_hits_until_a_named_column_changes_the_result(void)
{
    const units u = make_units(3, NULL);
    give(&u, A, 3);
    const cadre_slots first = cadre_query_list(u.world, query_of(&u, "Unit: a, !c"));
    const cadre_query query = query_of(&u, "Unit: a, !c");
    CHECK(cadre_query_list(u.world, query).items == first.items);
    CHECK_LIST(first, 3);
    CHECK_STATS(cadre_get_query_stats(u.world), 1, 0, 1);

    give(&u, A, 1);
    CHECK_LIST(cadre_query_list(u.world, query), 1, 3);
    CHECK_STATS(cadre_get_query_stats(u.world), 1, 1, 1);

    const uint64_t blocks = cadre_get_query_stats(u.world).blocks;
    give(&u, B, 1);
    CHECK_OK(cadre_set(u.world, u.part[POSITION], 0, 1, &(uint32_t){5}));
    CHECK(cadre_create(u.world, u.unit, NULL));
    CHECK_LIST(cadre_query_list(u.world, query), 1, 3);
    CHECK_STATS(cadre_get_query_stats(u.world), 2, 1, 1);
    CHECK_EQ(cadre_get_query_stats(u.world).blocks, blocks);

    give(&u, C, 2);
    take(&u, A, 3);
    give(&u, A, 3);
    CHECK_LIST(cadre_query_list(u.world, query), 1, 3);
    CHECK_STATS(cadre_query_describe(u.world, query), 3, 1, 1);
    CHECK_EQ(cadre_get_query_stats(u.world).blocks, blocks + 1);
    finish(&u);
}

static void a_none_term_follows_its_column(void)
{
    const units u = make_units(1, NULL);
    const cadre_query query = query_of(&u, "Unit: a, !b");
    give(&u, A, 1);
    CHECK_LIST(cadre_query_list(u.world, query), 1);
    give(&u, B, 1);
    CHECK_EMPTY(cadre_query_list(u.world, query));
    take(&u, B, 1);
    CHECK_LIST(cadre_query_list(u.world, query), 1);
    finish(&u);
}

static void dead_slots_never_match(void)
{
    const uint32_t counts[] = {1, 63, 64, 65, 511, 512, 513, 16384};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        const units u = make_units(counts[i], NULL);
        const cadre_query query = query_of(&u, "Unit: !b");
        const cadre_query dying = query_of(&u, "Unit: deleting");
        CHECK_EQ(cadre_query_count(u.world, query), counts[i]);
        CHECK_OK(cadre_delete(u.world, u.unit, counts[i]));
        CHECK_EQ(cadre_query_list(u.world, query).count, counts[i] - 1);
        CHECK_LIST(cadre_query_list(u.world, dying), counts[i]);
        CHECK_EQ(cadre_query_count(u.world, query_of(&u, "Unit: position | deleting")), counts[i]);
        CHECK_OK(cadre_flush(u.world));
        CHECK_EQ(cadre_query_list(u.world, query).count, counts[i] - 1);
        CHECK_EMPTY(cadre_query_list(u.world, dying));
        CHECK(!cadre_query_test(u.world, query, 0) && !cadre_query_test(u.world, query, counts[i]));
        CHECK(!cadre_query_test(u.world, query, UINT32_MAX));
        finish(&u);
    }
}

static void a_set_of_filters_is_one_query_in_any_spelling(void)
{
    const units u = make_units(0, NULL);
    const cadre_query query = query_of(&u, "Unit: a, !b, c | d");
    const cadre_filter filters[] = {{CADRE_TERM_ANY, u.part[D], 0},
        {CADRE_TERM_WITHOUT, u.part[B], 9}, {CADRE_TERM_WITH, u.part[A], 0},
        {CADRE_TERM_ANY, u.part[C], 0}, {CADRE_TERM_WITH, u.part[A], 1}};
    CHECK(same_query(query, cadre_query_lookup(u.world, &(cadre_query_desc){u.unit, filters, 5})));
    CHECK(!same_query(query, query_of(&u, "Unit: b, !a, c | d")));
    CHECK(!same_query(query_of(&u, "Unit: stock[1]"), query_of(&u, "Unit: stock[2]")));
    CHECK(!same_query(query_of(&u, "Unit"), query_of(&u, "Prop")));
    CHECK_EQ(cadre_get_query_stats(u.world).queries, 6);
    finish(&u);
}

static void a_list_stands_while_the_world_changes(void)
{
    const units u = make_units(1000, NULL);
    const cadre_query query = query_of(&u, "Unit: !c");
    const cadre_slots list = cadre_query_list(u.world, query);
    for (uint32_t i = 0; i < list.count; i++) {
        uint32_t first;
        CHECK_EQ(list.items[i], i + 1);
        CHECK(cadre_create(u.world, u.unit, NULL) && cadre_create(u.world, u.unit, NULL));
        if (i % 2)
            give(&u, C, list.items[i]);
        else
            CHECK_OK(cadre_delete(u.world, u.unit, list.items[i]));
        CHECK_EQ(cadre_query_copy(u.world, query, &first, 1), 1001 + i);
        CHECK_EQ(first, i + 2);
        CHECK_EQ(cadre_query_list(u.world, query_of(&u, "Unit: position, !c")).count, 1001 + i);
    }
    CHECK_EQ(cadre_query_list(u.world, query).items[0], 1001);
    finish(&u);
}

static void released_handles_are_refused_and_free_their_query(void)
{
    const units u = make_units(5000, NULL);
    const cadre_query_desc desc = {.archetype = u.unit};
    const cadre_query shared = cadre_query_lookup(u.world, &desc);
    const cadre_query mine = cadre_query_prepare(u.world, &desc);
    CHECK(cadre_query_list(u.world, shared).items == cadre_query_list(u.world, mine).items);
    CHECK(cadre_archetype_describe(u.world, u.unit).query_bytes > 5000 * sizeof(uint32_t));

    CHECK_OK(cadre_query_release(u.world, shared));
    CHECK_EQ(cadre_query_release(u.world, shared), CADRE_ERROR_ARGUMENT);
    CHECK_EQ(cadre_query_count(u.world, mine), 5000);
    CHECK_OK(cadre_query_release(u.world, mine));
    CHECK_OK(cadre_query_release(u.world, (cadre_query){0}));
    const cadre_query_stats stats = cadre_get_query_stats(u.world);
    CHECK_STATS(stats, 2, 0, 1);
    CHECK(stats.queries == 0 && stats.bytes == 0);

    const cadre_query next = query_of(&u, "Unit: a");
    CHECK(next.id == mine.id && !cadre_query_list(u.world, mine).items);
    CHECK_ERROR(u.world, CADRE_ERROR_ARGUMENT, "was released");
    finish(&u);
}

static void bad_arguments_are_refused(void)
{
    const units u = make_units(1, NULL);
    cadre_filter filter = {CADRE_TERM_READ, u.part[A], 0};
    cadre_query_desc desc = {u.unit, &filter, 1};
    CHECK(!cadre_query_lookup(u.world, &desc).id);
    CHECK_ERROR(u.world, CADRE_ERROR_ARGUMENT, "Unit.a has kind 1");
    filter.kind = CADRE_TERM_WITH;
    desc.archetype = cadre_archetype_find(u.world, "Prop");
    desc.archetype.site = "game.c:7";
    CHECK(!cadre_query_prepare(u.world, &desc).id);
    CHECK_ERROR(u.world, CADRE_ERROR_ARGUMENT, "on Prop cannot filter on Unit.a (at game.c:7)");
    filter.component.id = 9999;
    CHECK_EQ(cadre_query_scan(u.world, &desc, NULL, 0), 0);
    CHECK_ERROR(u.world, CADRE_ERROR_ARGUMENT, "component");
    desc.filters = NULL;
    CHECK(!cadre_query_lookup(u.world, &desc).id);
    CHECK_ERROR(u.world, CADRE_ERROR_ARGUMENT, "filters are NULL");
    CHECK(!cadre_query_lookup(u.world, NULL).id && !cadre_query_lookup(NULL, &desc).id);
    CHECK_EQ(cadre_query_copy(u.world, query_of(&u, "Unit"), NULL, 1), 0);
    CHECK_ERROR(u.world, CADRE_ERROR_ARGUMENT, "capacity is not 0");
    CHECK(!cadre_query_runs(u.world, (cadre_query){0}).runs);
    CHECK_ERROR(u.world, CADRE_ERROR_ARGUMENT, "query");
    CHECK_EQ(cadre_query_count(u.world, (cadre_query){.id = 77}), 0);
    CHECK_EQ(cadre_get_query_stats(u.world).queries, 1);
    finish(&u);
}

static void a_query_on_an_unused_key_changes_nothing(void)
{
    const units u = make_units(3, NULL);
    const uint64_t hash = cadre_hash(u.world);
    const size_t bytes = cadre_archetype_describe(u.world, u.unit).bookkeeping_bytes;
    const cadre_query query = query_of(&u, "Unit: stock[4], price[8], !ore[2]");
    CHECK_EMPTY(cadre_query_list(u.world, query));
    CHECK_EQ(cadre_query_count(u.world, query), 0);
    CHECK_STATS(cadre_query_describe(u.world, query), 1, 0, 1);
    CHECK_EQ(cadre_query_count(u.world, query_of(&u, "Unit: price[8]")), 3);
    CHECK(cadre_hash(u.world) == hash);
    CHECK_EQ(cadre_keys(u.world, u.part[PRICE], 0, NULL, 0), 0);
    CHECK_EQ(cadre_archetype_describe(u.world, u.unit).bookkeeping_bytes, bytes);

    CHECK_OK(cadre_add(u.world, u.part[STOCK], 4, 2));
    CHECK(cadre_query_test(u.world, query, 2));
    CHECK_LIST(cadre_query_list(u.world, query), 2);
    CHECK_OK(cadre_add(u.world, u.part[ORE], 2, 2));
    CHECK_EMPTY(cadre_query_list(u.world, query));
    CHECK_STATS(cadre_query_describe(u.world, query), 1, 2, 1);
    finish(&u);
}

static void a_rare_tag_costs_by_its_matches(void)
{
    const units u = make_units(600000, NULL);
    const uint32_t slots[] = {7, 300000, 599999};
    for (int i = 0; i < 3; i++)
        give(&u, C, slots[i]);
    const cadre_query rare = query_of(&u, "Unit: c, !d"), common = query_of(&u, "Unit: !d");
    CHECK_LIST(cadre_query_list(u.world, rare), 7, 300000, 599999);
    CHECK_EQ(cadre_query_describe(u.world, rare).blocks, 3);
    CHECK(cadre_query_describe(u.world, rare).bytes < 3000);

    CHECK_EQ(cadre_query_runs(u.world, common).count, 1);
    const uint64_t blocks = cadre_query_describe(u.world, common).blocks;
    give(&u, D, 599999);
    const cadre_runs runs = cadre_query_runs(u.world, common);
    CHECK(runs.count == 2 && runs.runs[1].first == 600000 && runs.runs[1].before == 599998);
    CHECK_EQ(cadre_query_describe(u.world, common).blocks, blocks + 1);

    const cadre_query sparse = query_of(&u, "Unit: rare");
    CHECK_EMPTY(cadre_query_list(u.world, sparse));
    give(&u, RARE, 560000);
    CHECK_LIST(cadre_query_list(u.world, sparse), 560000);
    CHECK_EQ(cadre_query_describe(u.world, sparse).blocks, 32);
    finish(&u);
}

static void compaction_rebuilds_and_returns_memory(void)
{
    const units u = make_units(50000, NULL);
    const cadre_query query = query_of(&u, "Unit");
    CHECK_EQ(cadre_query_list(u.world, query).count, 50000);
    for (uint32_t slot = 1; slot < 50000; slot++)
        CHECK_OK(cadre_delete(u.world, u.unit, slot));
    CHECK_OK(cadre_flush(u.world));
    CHECK_OK(cadre_sort(u.world, u.unit, NULL));
    CHECK_LIST(cadre_query_list(u.world, query), 1);
    CHECK_STATS(cadre_query_describe(u.world, query), 0, 0, 2);
    CHECK(cadre_query_describe(u.world, query).bytes < 2000);
    finish(&u);
}

static void a_load_may_take_a_key_away_and_bring_it_back(void)
{
    static char before[4096], after[4096];
    size_t before_size, after_size;
    const units u = make_units(3, NULL);
    const cadre_query query = query_of(&u, "Unit: stock[4] | ore[4]");
    CHECK_OK(cadre_save_memory(u.world, before, sizeof before, &before_size));
    CHECK_OK(cadre_add(u.world, u.part[STOCK], 4, 1));
    CHECK_OK(cadre_add(u.world, u.part[ORE], 4, 3));
    CHECK_OK(cadre_save_memory(u.world, after, sizeof after, &after_size));
    for (int round = 0; round < 2; round++) {
        CHECK_LIST(cadre_query_list(u.world, query), 1, 3);
        CHECK_OK(cadre_load_memory(u.world, before, before_size, NULL));
        CHECK_VALID(u.world);
        CHECK(!cadre_query_test(u.world, query, 1));
        CHECK_EMPTY(cadre_query_list(u.world, query));
        CHECK_OK(cadre_load_memory(u.world, after, after_size, NULL));
    }
    CHECK_STATS(cadre_query_describe(u.world, query), 0, 0, 4);
    finish(&u);
}

/* Counts and copies are right whatever fails. Other forms say why, and are right the next time. */
static void check_despite_failure(const units *u, const char *text, uint32_t count, uint32_t last)
{
    cadre_query query = cadre_query_parse(u->world, text, NULL);
    if (!query.id) {
        CHECK_ERROR(u->world, CADRE_ERROR_MEMORY, "out of memory while");
        query = query_of(u, text);
    }
    if (count % 2)
        CHECK_EQ(cadre_query_count(u->world, query), count);
    cadre_slots list = cadre_query_list(u->world, query);
    if (!list.items) {
        CHECK_ERROR(u->world, CADRE_ERROR_MEMORY, "running a query on Unit");
        CHECK_VALID(u->world);
        list = cadre_query_list(u->world, query);
    }
    CHECK(list.count == count && list.items[count - 1] == last);
    cadre_runs runs = cadre_query_runs(u->world, query);
    if (!runs.runs)
        runs = cadre_query_runs(u->world, query);
    CHECK_EQ(runs.runs[runs.count - 1].before + runs.runs[runs.count - 1].count, count);
}

static void each_allocation_may_fail(void)
{
    char wide[2000] = "Unit: c";
    for (int key = 0; key < 100; key++)
        snprintf(wide + strlen(wide), sizeof wide - strlen(wide), " | stock[%d]", 99 - key);
    for (size_t failing = 1;; failing++) {
        test_heap heap = {0};
        const units u = make_units(17000, &heap);
        for (uint32_t key = 0; key < 7; key++) {
            const cadre_filter filter = {CADRE_TERM_WITH, u.part[ORE], key};
            CHECK(cadre_query_lookup(u.world, &(cadre_query_desc){u.unit, &filter, 1}).id);
        }
        give(&u, C, 5);
        heap.fail_at = heap.calls + failing;
        check_despite_failure(&u, "Unit: c", 1, 5);
        for (uint32_t slot = 170; slot <= 16830; slot += 170)
            give(&u, C, slot);
        check_despite_failure(&u, "Unit: c", 100, 16830);
        check_despite_failure(&u, wide, 100, 16830);
        check_despite_failure(&u, "Unit: !c", 16900, 17000);
        heap.fail_at = 0;
        CHECK_EQ(cadre_query_describe(u.world, query_of(&u, "Unit: c")).misses, 2);
        finish(&u);
        CHECK_EQ(heap.bytes, 0);
        if (!heap.failures) {
            CHECK(failing > 20);
            return;
        }
    }
}

static void counts_copies_and_scans_need_no_memory(void)
{
    test_heap heap = {0};
    const units u = make_units(3, &heap);
    const cadre_query query = query_of(&u, "Unit");
    uint32_t slots[3];
    heap.fail_at = heap.calls + 1;
    heap.stay_failed = true;
    CHECK_EQ(cadre_query_count(u.world, query), 3);
    CHECK_LIST(((cadre_slots){slots, cadre_query_copy(u.world, query, slots, 3)}), 1, 2, 3);
    CHECK_EQ(cadre_query_scan(u.world, &(cadre_query_desc){.archetype = u.unit}, slots, 3), 3);
    CHECK_EQ(cadre_query_revision(u.world, query), 0);
    heap.fail_at = 0;
    finish(&u);
}

static void a_scan_takes_any_number_of_filters(void)
{
    test_heap heap = {0};
    const units u = make_units(3, &heap);
    cadre_filter filters[300];
    for (uint32_t i = 0; i < 300; i++)
        filters[i] = (cadre_filter){CADRE_TERM_WITHOUT, u.part[STOCK], i * 7 % 200};
    CHECK_OK(cadre_add(u.world, u.part[STOCK], 199, 2));
    const cadre_query_desc desc = {u.unit, filters, 300};
    uint32_t slots[3], count = 0;
    for (size_t failing = 1; !count; failing++) {
        heap.fail_at = heap.calls + failing;
        count = cadre_query_scan(u.world, &desc, slots, 3);
        CHECK_ERROR(u.world, CADRE_ERROR_MEMORY, "filters");
    }
    heap.fail_at = 0;
    CHECK_LIST(((cadre_slots){slots, count}), 1, 3);
    CHECK_EQ(cadre_get_query_stats(u.world).queries, 0);
    const cadre_query query = cadre_query_prepare(u.world, &desc);
    CHECK_LIST(cadre_query_list(u.world, query), 1, 3);
    CHECK_OK(cadre_add(u.world, u.part[STOCK], 150, 1));
    CHECK_LIST(cadre_query_list(u.world, query), 3);
    finish(&u);
    CHECK_EQ(heap.bytes, 0);
}

int main(void)
{
    RUN(runs_are_hits_until_a_named_column_changes_the_result);
    RUN(a_none_term_follows_its_column);
    RUN(dead_slots_never_match);
    RUN(a_set_of_filters_is_one_query_in_any_spelling);
    RUN(a_list_stands_while_the_world_changes);
    RUN(released_handles_are_refused_and_free_their_query);
    RUN(bad_arguments_are_refused);
    RUN(a_query_on_an_unused_key_changes_nothing);
    RUN(a_rare_tag_costs_by_its_matches);
    RUN(compaction_rebuilds_and_returns_memory);
    RUN(a_load_may_take_a_key_away_and_bring_it_back);
    RUN(each_allocation_may_fail);
    RUN(counts_copies_and_scans_need_no_memory);
    RUN(a_scan_takes_any_number_of_filters);
    return 0;
}
