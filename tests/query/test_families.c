/* A family's queries, holders and parents-first order, against what its members say one entity at a
 * time: through random changes, and through failed allocations. */
#include "bestiary.h"

#define MEMBERS 3U
#define SLOTS 1400U /* more than a member ever uses */
#define MOST (MEMBERS * SLOTS)

typedef struct listing {
    cadre_family_ref items[MOST];
    uint32_t count;
} listing;

static listing wanted, copied;

static cadre_archetype member_of(cadre_world *world, uint32_t member)
{
    return cadre_member_at(world, CADRE_ARCHETYPE_OF(world, Thing), member);
}

static const void *value_of(cadre_world *world, cadre_family_ref ref, const char *name,
    uint32_t key)
{
    const cadre_component own = cadre_component_find(world, member_of(world, ref.member), name);
    return own.id ? cadre_get(world, own, key, ref.slot) : NULL;
}

static void list_living(cadre_world *world, listing *all)
{
    all->count = 0;
    for (uint32_t member = 0; member < MEMBERS; member++) {
        const cadre_archetype archetype = member_of(world, member);
        for (uint32_t slot = 1; slot < SLOTS; slot++) {
            if (cadre_alive(world, archetype, slot))
                all->items[all->count++] = (cadre_family_ref){slot, member};
        }
    }
}

static void check_is_wanted(const void *items, uint32_t count)
{
    CHECK(items);
    CHECK_EQ(count, wanted.count);
    CHECK(memcmp(items, wanted.items, count * sizeof *wanted.items) == 0);
}

static const char *const filter_names[] = {"armor", "asleep", "goods", "parent", "health"};

typedef struct question {
    cadre_filter filters[3];
    uint32_t names[3];
    cadre_query_desc desc;
} question;

/* Few enough are possible that they come again, and find their cached lists. */
static void choose_question(cadre_world *world, uint32_t number, question *q)
{
    static const cadre_term_kind kinds[] = {CADRE_TERM_WITH, CADRE_TERM_WITHOUT, CADRE_TERM_ANY};
    rng random = {number};
    q->desc =
        (cadre_query_desc){CADRE_ARCHETYPE_OF(world, Thing), q->filters, rng_below(&random, 4)};
    for (uint32_t i = 0; i < q->desc.filter_count; i++) {
        q->names[i] = rng_below(&random, LENGTH(filter_names));
        q->filters[i].kind = kinds[rng_below(&random, 3)];
        q->filters[i].component =
            cadre_component_find(world, q->desc.archetype, filter_names[q->names[i]]);
        q->filters[i].key = rng_below(&random, 2);
    }
}

static bool answers(cadre_world *world, const question *q, cadre_family_ref ref)
{
    bool asks_any = false, has_any = false;
    for (uint32_t i = 0; i < q->desc.filter_count; i++) {
        const bool has = value_of(world, ref, filter_names[q->names[i]], q->filters[i].key) != NULL;
        const bool any = q->filters[i].kind == CADRE_TERM_ANY;
        asks_any |= any;
        has_any |= any && has;
        if (!any && has != (q->filters[i].kind == CADRE_TERM_WITH))
            return false;
    }
    return has_any || !asks_any;
}

static void want_matches(cadre_world *world, const listing *all, const question *q)
{
    wanted.count = 0;
    for (uint32_t i = 0; i < all->count; i++) {
        if (answers(world, q, all->items[i]))
            wanted.items[wanted.count++] = all->items[i];
    }
}

static void check_query(cadre_world *world, const listing *all, rng *random)
{
    question q;
    choose_question(world, rng_below(random, 16), &q);
    want_matches(world, all, &q);
    const cadre_query query = cadre_query_lookup(world, &q.desc);
    if (rng_below(random, 4) != 0) {
        const cadre_family_refs list = cadre_query_list_refs(world, q.desc.archetype, query);
        check_is_wanted(list.items, list.count);
    }
    CHECK_EQ(cadre_query_count(world, query), wanted.count);
    const uint32_t capacity = rng_below(random, wanted.count + 2), count = wanted.count;
    wanted.count = capacity < count ? capacity : count;
    for (int scans = 0; scans < 2; scans++) {
        memset(copied.items, 0, (wanted.count + 1) * sizeof *copied.items);
        CHECK_EQ(scans ? cadre_query_scan_refs(world, &q.desc, copied.items, capacity)
                       : cadre_query_copy_refs(world, query, copied.items, capacity),
            count);
        check_is_wanted(copied.items, wanted.count);
        CHECK_EQ(copied.items[wanted.count].slot, 0);
    }
    const cadre_family_ref one = all->items[rng_below(random, all->count)];
    CHECK_EQ(cadre_query_test_ref(world, query, one), answers(world, &q, one));
    if (rng_below(random, 8) == 0)
        CHECK_OK(cadre_query_release(world, query));
}

/* For each of a listing, its parent; null unless that is alive. */
static ThingRef parents[MOST];

static void find_parents(cadre_world *world, const listing *all)
{
    for (uint32_t i = 0; i < all->count; i++) {
        const ThingRef *const parent = value_of(world, all->items[i], "parent", 0);
        const bool alive =
            parent && cadre_alive(world, member_of(world, parent->member), parent->slot);
        parents[i] = alive ? *parent : (ThingRef){0, 0};
    }
}

static void want_below(const listing *all, cadre_family_ref above, bool deep)
{
    for (uint32_t i = 0; i < all->count; i++) {
        if (parents[i].slot != above.slot || parents[i].member != above.member)
            continue;
        wanted.items[wanted.count++] = all->items[i];
        if (deep)
            want_below(all, all->items[i], true);
    }
}

static void check_hierarchy(cadre_world *world, const listing *all)
{
    find_parents(world, all);
    wanted.count = 0;
    want_below(all, (cadre_family_ref){0, 0}, true);
    const ThingList order = CADRE_PARENTS_FIRST(world, Thing, parent);
    check_is_wanted(order.refs, order.count);

    /* All are asked for before any is read, since each list outlives the questions about others. */
    static ThingList children[MOST];
    for (uint32_t i = 0; i < all->count; i++)
        children[i] = CADRE_GET_HOLDERS(world, Thing, parent,
            ((ThingRef){all->items[i].slot, all->items[i].member}));
    for (uint32_t i = 0; i < all->count; i++) {
        wanted.count = 0;
        want_below(all, all->items[i], false);
        check_is_wanted(children[i].refs, children[i].count);
    }
}

static ThingRef pick(const listing *all, rng *random)
{
    const cadre_family_ref ref = all->items[rng_below(random, all->count)];
    return (ThingRef){ref.slot, ref.member};
}

/* A parent has less health than its child, so there is no cycle. Writes to what a member lacks
 * fail. */
static void change_one(cadre_world *world, const listing *all, rng *random)
{
    const ThingRef thing = pick(all, random), other = pick(all, random);
    const uint32_t key = rng_below(random, 2);
    const bool adds = rng_below(random, 3) != 0;
    switch (rng_below(random, 6)) {
    case 0:
        (void)(adds ? CADRE_SET(world, Thing, armor, thing, 1)
                    : CADRE_REMOVE(world, Thing, armor, thing));
        break;
    case 1:
        (void)(adds ? CADRE_ADD(world, Thing, asleep, thing)
                    : CADRE_REMOVE(world, Thing, asleep, thing));
        break;
    case 2:
        (void)(adds ? CADRE_ADD_ISOTOPE(world, Thing, goods, key, thing)
                    : CADRE_REMOVE_ISOTOPE(world, Thing, goods, key, thing));
        break;
    case 3:
        if (adds || CADRE_COUNT(world, Thing) < 4)
            make_thing(world, thing.member, (int32_t)rng_below(random, 1000));
        else
            CHECK_OK(CADRE_DELETE(world, Thing, thing));
        break;
    default:
        if (CADRE_ALIVE(world, Thing, other) &&
            *CADRE_GET(world, Thing, health, other) < *CADRE_GET(world, Thing, health, thing))
            (void)CADRE_SET(world, Thing, parent, thing, other);
    }
}

static cadre_world *populate(uint32_t count, test_heap *heap, rng *random, listing *all)
{
    cadre_world *world = make_world(bestiary_schema(), 1, heap);
    for (uint32_t i = 0; i < count; i++)
        make_thing(world, i % MEMBERS, (int32_t)rng_below(random, 1000));
    list_living(world, all);
    for (uint32_t i = 0; i < 3 * count; i++)
        change_one(world, all, random);
    list_living(world, all);
    return world;
}

static listing living;

static void run_seed(uint32_t seed, uint32_t count, uint32_t steps)
{
    rng random = {seed};
    test_heap heap = {0};
    cadre_world *world = populate(count, &heap, &random, &living);
    cadre_snapshot *snapshot = cadre_snapshot_create(world);
    for (uint32_t step = 0; step < steps; step++) {
        for (uint32_t i = rng_below(&random, 4); i > 0; i--)
            change_one(world, &living, &random);
        const uint32_t event = rng_below(&random, 24);
        if (event < 4) {
            CHECK_OK(cadre_tick(world));
        } else if (event == 4) {
            CHECK_OK(cadre_flush(world));
            CHECK_OK(rng_below(&random, 2) ? CADRE_SORT(world, Crate, CADRE_BY_VALUE(health))
                                           : CADRE_COMPACT(world, Wolf));
        } else if (event == 5) {
            CHECK_OK(cadre_snapshot_restore(world, snapshot));
        }
        list_living(world, &living);
        check_query(world, &living, &random);
        if (count < 100 || step % 16 == 0)
            check_hierarchy(world, &living);
        CHECK_VALID(world);
    }
    cadre_snapshot_destroy(snapshot);
    cadre_world_destroy(world);
    CHECK_EQ(heap.bytes, 0);
}

static void random_changes(void)
{
    for (uint32_t seed = 1; seed <= 6; seed++)
        run_seed(seed, 30, 200);
    run_seed(7, 1800, 40);
}

static void each_allocation_may_fail(void)
{
    for (size_t failing = 1;; failing++) {
        rng random = {3};
        test_heap heap = {0};
        cadre_world *world = populate(30, &heap, &random, &living);
        heap.fail_at = heap.calls + failing;
        bool failed = !CADRE_QUERY(world, Thing, CADRE_WITHOUT(asleep)).refs ||
                      !CADRE_PARENTS_FIRST(world, Thing, parent).refs;
        for (uint32_t i = 0; i < living.count && !failed; i++)
            failed = !CADRE_GET_HOLDERS(world, Thing, parent,
                ((ThingRef){living.items[i].slot, living.items[i].member}))
                          .refs;
        if (failed)
            CHECK_ERROR(world, CADRE_ERROR_MEMORY, "out of memory");
        cadre_world *clone = cadre_world_clone(world, NULL);
        const bool reached = heap.failures != 0;
        heap.fail_at = 0;
        cadre_world_destroy(clone);
        CHECK_EQ(CADRE_QUERY(world, Thing, CADRE_WITHOUT(asleep)).count,
            CADRE_QUERY_SCAN(world, Thing, NULL, 0, CADRE_WITHOUT(asleep)));
        check_hierarchy(world, &living);
        CHECK_VALID(world);
        cadre_world_destroy(world);
        CHECK_EQ(heap.bytes, 0);
        if (!reached)
            return;
    }
}

static void handles_share_count_and_clone(void)
{
    cadre_world *world = make_world(bestiary_schema(), 1, NULL);
    const ThingRef wolf = make_thing(world, 2, 1);
    const cadre_archetype thing = CADRE_ARCHETYPE_OF(world, Thing);
    const cadre_component armor = CADRE_COMPONENT_OF(world, Thing, armor);
    const cadre_query own = CADRE_QUERY_PREPARE(world, Thing, CADRE_WITHOUT(armor));
    CHECK(cadre_query_archetype(world, own).id == thing.id &&
          cadre_get_query_stats(world).queries == 4);
    CHECK_EQ(CADRE_QUERY_COUNT(world, Crate), 0);
    CHECK_EQ(cadre_get_query_stats(world).queries, 4);

    const ThingRef *const first = CADRE_QUERY_LIST(world, Thing, own).refs;
    const cadre_query_stats before = cadre_query_describe(world, own);
    const uint64_t revisions[] = {cadre_query_revision(world, own),
        cadre_presence_revision(world, armor, 0), cadre_value_revision(world, armor, 0),
        cadre_archetype_revision(world, thing)};
    CHECK(CADRE_QUERY_LIST(world, Thing, own).refs == first &&
          cadre_query_revision(world, own) == revisions[0]);
    CHECK(cadre_query_describe(world, own).misses == before.misses &&
          cadre_query_describe(world, own).hits > before.hits);
    CHECK(cadre_archetype_describe(world, thing).query_bytes > 0);
    CHECK_OK(CADRE_SET(world, Thing, armor, wolf, 1));
    CHECK(cadre_query_revision(world, own) > revisions[0] && CADRE_SAME(Thing, *first, wolf));
    CHECK(cadre_presence_revision(world, armor, 0) > revisions[1] &&
          cadre_value_revision(world, armor, 0) > revisions[2]);
    CHECK(cadre_archetype_revision(world, thing) == revisions[3]);
    make_thing(world, 1, 1);
    CHECK(cadre_archetype_revision(world, thing) > revisions[3]);

    cadre_world *clone = cadre_world_clone(world, NULL);
    CHECK_EQ(CADRE_QUERY_LIST(clone, Thing, own).refs[0].member, 1);
    cadre_world_destroy(clone);
    CHECK_OK(cadre_query_release(world, own));
    CHECK_EQ(cadre_get_query_stats(world).queries, 1);
    cadre_world_destroy(world);
}

static void slots_and_references_are_not_mixed(void)
{
    cadre_world *world = make_world(bestiary_schema(), 1, NULL);
    make_thing(world, 0, 1);
    const cadre_query things = CADRE_QUERY_LOOKUP(world, Thing),
                      heroes = CADRE_QUERY_LOOKUP(world, Hero);
    cadre_query_desc desc = {.archetype = CADRE_ARCHETYPE_OF(world, Thing)};
    CHECK(!cadre_query_list(world, things).items && !cadre_query_runs(world, things).runs);
    CHECK(!cadre_query_copy(world, things, NULL, 0) && !cadre_query_test(world, things, 1) &&
          !cadre_query_scan(world, &desc, NULL, 0));
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT,
        "the query is on the family Thing, so its matches are references");
    const cadre_filter filter = {CADRE_TERM_WITH, CADRE_COMPONENT_OF(world, Hero, armor), 0};
    CHECK(!cadre_query_lookup(world, &(cadre_query_desc){desc.archetype, &filter, 1}).id);
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "a query on Thing cannot filter on Hero.armor");
    desc.archetype = CADRE_ARCHETYPE_OF(world, Hero);
    CHECK(!cadre_query_copy_refs(world, heroes, NULL, 0) &&
          !cadre_query_test_ref(world, heroes, (cadre_family_ref){1, 0}) &&
          !cadre_query_scan_refs(world, &desc, NULL, 0));
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT,
        "the query is on the archetype Hero, so its matches are slots");
    CHECK(!cadre_query_list_refs(world, desc.archetype, heroes).items);
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "'Hero' is an archetype, but this takes a family");
    cadre_world_destroy(world);
}

static void text_names_a_family(void)
{
    cadre_world *world = make_world(bestiary_schema(), 1, NULL);
    const cadre_query typed = CADRE_QUERY_LOOKUP(world, Thing, CADRE_WITHOUT(asleep),
        CADRE_ANY(armor), CADRE_ANY_ISOTOPE(goods, 7));
    CHECK_EQ(cadre_query_parse(world, "Thing: armor | goods[7], !asleep", NULL).id, typed.id);
    size_t position;
    CHECK(!cadre_query_parse(world, "Thng", NULL).id);
    CHECK_ERROR(world, CADRE_ERROR_UNKNOWN, "did you mean 'Thing'?");
    CHECK(!cadre_query_parse(world, "Prey: armor", &position).id && position == 6);
    CHECK_ERROR(world, CADRE_ERROR_UNKNOWN, "Prey has no component 'armor'");

    const cadre_component of_hero = CADRE_COMPONENT_OF(world, Hero, goods),
                          of_crate = CADRE_COMPONENT_OF(world, Crate, goods);
    CHECK_OK(cadre_key_set_name(world, of_hero, 7, "gold"));
    CHECK(!cadre_query_parse(world, "Thing: goods[gold]", NULL).id);
    CHECK_ERROR(world, CADRE_ERROR_UNKNOWN, "Crate.goods has no key named 'gold'");
    CHECK_OK(cadre_key_set_name(world, of_crate, 7, "gold"));
    CHECK_EQ(cadre_query_parse(world, "Thing: !asleep, goods[gold] | armor", NULL).id, typed.id);
    CHECK_OK(cadre_key_set_name(world, of_hero, 1, "salt"));
    CHECK_OK(cadre_key_set_name(world, of_crate, 2, "salt"));
    CHECK(!cadre_query_parse(world, "Thing: goods[salt]", &position).id && position == 13);
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "key 1 of Hero.goods, but key 2 of Crate.goods");
    cadre_world_destroy(world);
}

static void a_burst_gives_its_room_back(void)
{
    test_heap heap = {0};
    cadre_world *world = make_world(bestiary_schema(), 1, &heap);
    for (uint32_t i = 0; i < 30000; i++)
        make_thing(world, i % MEMBERS, 1);
    const size_t before = heap.bytes;
    CHECK_EQ(CADRE_QUERY(world, Thing).count + CADRE_PARENTS_FIRST(world, Thing, parent).count,
        60000);
    CHECK(heap.bytes >= before + 60000 * sizeof(ThingRef));
    CHECK_OK(CADRE_DELETE_ALL(world, Thing));
    for (uint32_t i = 0; i < 1024; i++)
        CHECK_OK(cadre_tick(world));
    CHECK(heap.bytes < before + 25000 * sizeof(ThingRef));
    make_thing(world, 1, 1);
    CHECK_EQ(CADRE_QUERY(world, Thing).count + CADRE_PARENTS_FIRST(world, Thing, parent).count, 2);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(random_changes);
    RUN(each_allocation_may_fail);
    RUN(handles_share_count_and_clone);
    RUN(slots_and_references_are_not_mixed);
    RUN(text_names_a_family);
    RUN(a_burst_gives_its_room_back);
    return 0;
}
