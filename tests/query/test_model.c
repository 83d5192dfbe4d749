/* Random changes and random queries, against a model that keeps a mask for each slot. */
#include "query/cache.h"
#include "query_world.h"
#include "world/world.h"

enum {
    MAX_SLOTS = 40000,
    QUERY_COUNT = 14,
    MAX_FILTERS = 5
};

/* What a filter can name. Those from FIRST_OPTIONAL up to `deleting` can be added and removed. */
static const struct {
    int part;
    uint32_t key;
} facts[] = {{POSITION, 0}, {PRICE, 3}, {A, 0}, {B, 0}, {C, 0}, {D, 0}, {RARE, 0}, {STOCK, 1},
    {STOCK, 900}, {ORE, 5}, {CORPSE, 0}, {DELETING, 0}};
enum {
    FIRST_OPTIONAL = 2,
    FACT_CORPSE = 10,
    FACT_DELETING = 11,
    FACT_COUNT = 12
};
enum {
    NEWBORN = 3,
    HAS_CORPSE = 1 << FACT_CORPSE,
    IS_DELETING = 1 << FACT_DELETING
};

typedef struct trial_query {
    cadre_filter filters[MAX_FILTERS];
    cadre_query_desc desc;
    cadre_query handle;
    uint32_t all, none, any;
    uint32_t gap;   /* it runs on one step in this many */
    uint32_t *last; /* its matches when it last ran, if `known` */
    uint32_t last_count;
    bool known;
} trial_query;

typedef struct trial {
    units u;
    rng random;
    uint16_t masks[MAX_SLOTS + 1]; /* 0 for a free slot */
    uint32_t end;
    cadre_snapshot *snapshot; /* of the next two */
    uint16_t saved_masks[MAX_SLOTS + 1];
    uint32_t saved_end;
    trial_query queries[QUERY_COUNT];
    uint32_t wanted[MAX_SLOTS], got[MAX_SLOTS + 1];
} trial;

static bool model_matches(const trial_query *query, uint32_t mask)
{
    if (!mask || (mask & IS_DELETING && !((query->all | query->any) & IS_DELETING)))
        return false;
    return (mask & query->all) == query->all && !(mask & query->none) &&
           (!query->any || mask & query->any);
}

static void choose_query(trial *t, trial_query *query)
{
    static const cadre_term_kind kinds[] = {CADRE_TERM_WITH, CADRE_TERM_WITHOUT, CADRE_TERM_ANY};
    CHECK_OK(cadre_query_release(t->u.world, query->handle));
    *query = (trial_query){.last = query->last, .gap = 1U << 2 * rng_below(&t->random, 4)};
    uint32_t *const sets[] = {&query->all, &query->none, &query->any};
    query->desc = (cadre_query_desc){t->u.unit, query->filters, rng_below(&t->random, MAX_FILTERS)};
    for (uint32_t i = 0; i < query->desc.filter_count; i++) {
        const uint32_t fact = rng_below(&t->random, FACT_COUNT), kind = rng_below(&t->random, 3);
        query->filters[i] =
            (cadre_filter){kinds[kind], t->u.part[facts[fact].part], facts[fact].key};
        *sets[kind] |= 1U << fact;
    }
    query->handle = cadre_query_prepare(t->u.world, &query->desc);
    CHECK(query->handle.id);
}

static void toggle(trial *t, uint32_t slot, uint32_t fact, bool present)
{
    if (slot >= t->end || !t->masks[slot])
        return;
    const cadre_component component = t->u.part[facts[fact].part];
    CHECK_OK((present ? cadre_add : cadre_remove)(t->u.world, component, facts[fact].key, slot));
    t->masks[slot] = (uint16_t)((t->masks[slot] & ~(1U << fact)) | (uint32_t)present << fact);
}

static void create_some(trial *t, uint32_t count)
{
    for (; count > 0 && t->end <= MAX_SLOTS; count--) {
        const uint32_t slot = cadre_create(t->u.world, t->u.unit, NULL);
        CHECK(slot && !t->masks[slot]);
        t->masks[slot] = NEWBORN;
        t->end = slot < t->end ? t->end : slot + 1;
    }
}

static void delete_some(trial *t, uint32_t first, uint32_t count)
{
    for (uint32_t slot = first; slot < first + count && slot < t->end; slot++) {
        if (t->masks[slot]) {
            CHECK_OK(cadre_delete(t->u.world, t->u.unit, slot));
            t->masks[slot] |= IS_DELETING;
        }
    }
}

static void flush(trial *t)
{
    CHECK_OK(cadre_flush(t->u.world));
    for (uint32_t slot = 1; slot < t->end; slot++) {
        if ((t->masks[slot] & (IS_DELETING | HAS_CORPSE)) == IS_DELETING)
            t->masks[slot] = 0;
    }
}

static void compact(trial *t)
{
    CHECK_OK(cadre_sort(t->u.world, t->u.unit, NULL));
    uint32_t end = 1;
    for (uint32_t slot = 1; slot < t->end; slot++) {
        const uint16_t mask = t->masks[slot];
        t->masks[slot] = 0;
        if (mask)
            t->masks[end++] = mask;
    }
    t->end = end;
    for (int i = 0; i < QUERY_COUNT; i++)
        t->queries[i].known = false;
}

static void take_snapshot(trial *t)
{
    CHECK_OK(cadre_snapshot_take(t->u.world, t->snapshot));
    memcpy(t->saved_masks, t->masks, sizeof t->masks);
    t->saved_end = t->end;
}

static void roll_back(trial *t)
{
    CHECK_OK(cadre_snapshot_restore(t->u.world, t->snapshot));
    memcpy(t->masks, t->saved_masks, sizeof t->masks);
    t->end = t->saved_end;
}

static void change(trial *t)
{
    rng *const random = &t->random;
    const uint32_t action = rng_below(random, 100), slot = rng_below(random, t->end);
    const uint32_t fact = FIRST_OPTIONAL + rng_below(random, FACT_DELETING - FIRST_OPTIONAL);
    const uint32_t count = 1 + rng_below(random, 1U << rng_below(random, 12));
    if (action < 40) {
        for (uint32_t i = 0; i < count; i++)
            toggle(t, rng_below(random, t->end), fact, rng_below(random, 2));
    } else if (action < 60) {
        for (uint32_t i = 0; i < count; i++)
            toggle(t, slot + i, fact, action % 2);
    } else if (action < 72) {
        create_some(t, count);
    } else if (action < 84) {
        delete_some(t, slot, count);
    } else if (action < 90) {
        flush(t);
    } else if (action < 93) {
        take_snapshot(t);
    } else if (action < 95) {
        roll_back(t);
    } else if (action < 99) {
        choose_query(t, &t->queries[rng_below(random, QUERY_COUNT)]);
    } else {
        compact(t);
    }
}

static void check_slots(const trial *t, const uint32_t *slots, uint32_t got, uint32_t count)
{
    CHECK_EQ(got, count);
    CHECK(slots && memcmp(slots, t->wanted, count * sizeof *slots) == 0);
}

static void check_runs(const trial *t, cadre_runs runs, uint32_t count)
{
    uint32_t at = 0;
    for (uint32_t i = 0; i < runs.count; i++) {
        const cadre_run run = runs.runs[i];
        CHECK(run.before == at && run.count > 0 && run.count <= count - at);
        CHECK(t->wanted[at] == run.first && (at == 0 || t->wanted[at - 1] + 1 < run.first));
        at += run.count;
        CHECK_EQ(t->wanted[at - 1], run.first + run.count - 1);
    }
    CHECK_EQ(at, count);
}

/* The form that systems use. */
static void check_matches(const trial *t, cadre_query handle, uint32_t count)
{
    const cdr_matches *matches;
    CHECK_OK(cdr_query_matches(cdr_queries_resolve(t->u.world->queries, handle), &matches, NULL));
    CHECK(!matches->runs != !matches->slots && matches->count == count);
    if (matches->runs) {
        check_runs(t, (cadre_runs){matches->runs, matches->run_count}, count);
        CHECK(matches->run_count <= 1 || count / matches->run_count >= 8);
    } else {
        check_slots(t, matches->slots, count, count);
    }
}

/* Each form is one run, so the others fall behind and must catch up later. */
static void run_one_form(trial *t, const trial_query *query, uint32_t count)
{
    cadre_world *const world = t->u.world;
    const uint32_t form = rng_below(&t->random, 8);
    if (form < 3) {
        const cadre_slots list = cadre_query_list(world, query->handle);
        check_slots(t, list.items, list.count, count);
    } else if (form < 5) {
        CHECK_EQ(cadre_query_count(world, query->handle), count);
    } else if (form == 5) {
        check_runs(t, cadre_query_runs(world, query->handle), count);
    } else if (form == 6) {
        check_matches(t, query->handle, count);
    } else {
        const uint32_t capacity = rng_below(&t->random, count + 2);
        const uint32_t stored = capacity < count ? capacity : count;
        t->got[stored] = UINT32_MAX;
        CHECK_EQ(cadre_query_copy(world, query->handle, t->got, capacity), count);
        check_slots(t, t->got, stored, stored);
        memset(t->got, 0, stored * sizeof *t->got);
        CHECK_EQ(cadre_query_scan(world, &query->desc, t->got, capacity), count);
        check_slots(t, t->got, stored, stored);
        CHECK_EQ(t->got[stored], UINT32_MAX);
    }
}

static uint64_t runs_so_far(const trial *t, const trial_query *query, uint64_t *hits)
{
    const cadre_query_stats stats = cadre_query_describe(t->u.world, query->handle);
    CHECK_EQ(stats.misses, stats.repairs + stats.rebuilds);
    *hits = stats.hits;
    return stats.hits + stats.misses;
}

static void run_query(trial *t, trial_query *query)
{
    uint32_t count = 0;
    for (uint32_t slot = 1; slot < t->end; slot++) {
        if (model_matches(query, t->masks[slot]))
            t->wanted[count++] = slot;
    }
    for (int i = 0; i < 8; i++) {
        const uint32_t slot = rng_below(&t->random, t->end + 2000);
        CHECK_EQ(cadre_query_test(t->u.world, query->handle, slot),
            slot < t->end && model_matches(query, t->masks[slot]));
    }
    uint64_t hits_before, hits;
    const uint64_t runs = runs_so_far(t, query, &hits_before);
    run_one_form(t, query, count);
    CHECK_EQ(runs_so_far(t, query, &hits), runs + 1);

    /* A run is a hit exactly if its result stands. Two handles may name one query. */
    const size_t bytes = count * sizeof *t->wanted;
    if (query->known)
        CHECK_EQ(hits - hits_before,
            count == query->last_count && memcmp(query->last, t->wanted, bytes) == 0);
    for (trial_query *other = t->queries; other < t->queries + QUERY_COUNT; other++) {
        if (other->all == query->all && other->none == query->none && other->any == query->any) {
            memcpy(other->last, t->wanted, bytes);
            other->last_count = count;
            other->known = true;
        }
    }
}

static void run_trial(uint64_t seed, uint32_t size, int steps, bool portable)
{
    test_heap heap = {0};
    trial *const t = calloc(1, sizeof *t);
    CHECK(t);
    t->u = make_units(0, &heap);
    t->random.state = seed;
    t->end = 1;
    if (portable)
        t->u.world->queries->kernels = cdr_kernels_portable();
    for (int i = 0; i < QUERY_COUNT; i++) {
        t->queries[i].last = malloc(sizeof t->wanted);
        CHECK(t->queries[i].last);
        choose_query(t, &t->queries[i]);
    }
    create_some(t, size);
    t->snapshot = cadre_snapshot_create(t->u.world);
    take_snapshot(t);
    for (int step = 0; step < steps; step++) {
        change(t);
        for (int i = 0; i < QUERY_COUNT; i++) {
            if (rng_below(&t->random, t->queries[i].gap) == 0)
                run_query(t, &t->queries[i]);
        }
        if (step % 64 == 0)
            CHECK_VALID(t->u.world);
    }
    CHECK(cadre_get_query_stats(t->u.world).repairs > (uint64_t)steps / 4);
    cadre_snapshot_destroy(t->snapshot);
    cadre_world_destroy(t->u.world);
    CHECK_EQ(heap.bytes, 0);
    for (int i = 0; i < QUERY_COUNT; i++)
        free(t->queries[i].last);
    free(t);
}

/* A number on the command line runs that many rounds of other seeds. */
int main(int argc, char **argv)
{
    const unsigned long rounds = argc > 1 ? strtoul(argv[1], NULL, 10) : 1;
    for (uint64_t seed = 0; seed < rounds * 4; seed += 4) {
        run_trial(seed + 1, 0, 600, false);
        run_trial(seed + 2, 500, 400, true);
        run_trial(seed + 3, 16000, 200, false);
        run_trial(seed + 4, 33000, 100, true);
    }
    return 0;
}
