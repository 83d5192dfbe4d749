#include "system/contests.h"

#include "schema/contention.h"
#include "schema/via.h"
#include "store/component.h"
#include "store/table.h"
#include "system/commands.h"
#include "system/sends.h"

#include <cadre/contention.h>

typedef struct contest_bid {
    uint64_t rank; /* in the order of the priorities */
    uint32_t target;
    uint32_t claimant;  /* 0 once it has lost */
    uint32_t component; /* the target's, in the model */
    uint32_t member;    /* the claimant's, among those that the system visits */
} contest_bid;

/* A term's argument. Lanes share no cache line. */
typedef struct contest_lane {
    _Alignas(CDR_CACHE_LINE) CDR_ARRAY(contest_bid) bids;
    cdr_slack slack;
} contest_lane;

struct cdr_contest {
    cdr_store *store;
    const cdr_system_model *system;
    contest_lane *lanes;
    uint32_t lane_count;
    uint32_t settled; /* how many bids the last run left in the first lane's list */
};

cdr_contest *cdr_contest_create(const cdr_system_model *system, uint32_t position,
    const cdr_lanes *lanes, cdr_arena *arena)
{
    cdr_contest *const contest = CDR_ARENA_NEW(arena, cdr_contest, 1);
    contest_lane *const own = cdr_arena_allocate(arena, lanes->count * sizeof *own, CDR_CACHE_LINE);
    if (!contest || !own)
        return NULL;
    *contest = (cdr_contest){lanes->items[0]->store, system, own, .lane_count = lanes->count};
    for (uint32_t i = 0; i < lanes->count; i++)
        lanes->items[i]->args[position] = &own[i];
    return contest;
}

/* The zeroes are equal, and so are the NaNs, which come last. */
static uint64_t contest_rank(double priority)
{
    const uint64_t sign = UINT64_C(1) << 63, bits = cadre_impl_load_number(&priority, 8);
    const uint64_t magnitude = bits & ~sign;
    if (magnitude > CADRE_IMPL_INFINITY(8))
        return UINT64_MAX;
    return bits & sign ? sign - magnitude : sign + magnitude;
}

static const cdr_table *contest_visited(const cdr_store *store, const cdr_system_model *system,
    uint32_t member)
{
    return &store->tables[system->visited ? system->visited[member] : system->archetype];
}

cadre_status cadre_defer_claim(const cadre_chunk *chunk, uint32_t term, uint32_t claimant,
    cadre_family_ref target, double priority, const char *site)
{
    cdr_lane *const lane = cdr_lane_of(chunk);
    cdr_component *component;
    CDR_TRY(cdr_contention_aim(lane, term, CDR_BIND_CLAIMS, target, site, &component));
    const uint32_t member = lane->chunk.member;
    const cdr_table *const visited = contest_visited(lane->store, lane->commands->system, member);
    if (!cdr_table_live(visited, claimant))
        return CDR_FAILURE(&lane->failure, site, CADRE_ERROR_REFERENCE,
            "the claimant is no %s that it visits", visited->model->name);
    if (!component || !cdr_table_alive(component->table, target.slot))
        return CADRE_OK;
    contest_lane *const own = lane->args[term];
    const contest_bid bid = {
        contest_rank(priority), target.slot, claimant, component->model->index, member};
    if (CDR_PUSH(&lane->store->allocator, &own->bids, bid))
        return CADRE_OK;
    return CDR_FAILURE(&lane->failure, site, CADRE_ERROR_MEMORY,
        "out of memory while claiming a %s", component->table->model->name);
}

/* A claimant without an id comes after those with one. */
static uint64_t contest_id(const cdr_contest *contest, const contest_bid *bid)
{
    const cdr_store *const store = contest->store;
    const uint32_t id = contest_visited(store, contest->system, bid->member)->model->id_component;
    if (id == CDR_NONE)
        return UINT64_MAX;
    return *(const uint64_t *)cdr_column_at(store->components[id].column, bid->claimant);
}

static bool contest_beats(const cdr_contest *contest, const contest_bid *a, const contest_bid *b)
{
    if (a->rank != b->rank)
        return a->rank < b->rank;
    const uint64_t a_id = contest_id(contest, a), b_id = contest_id(contest, b);
    if (a_id != b_id)
        return a_id < b_id;
    return a->member != b->member ? a->member < b->member : a->claimant < b->claimant;
}

static cdr_component *contest_component(const cdr_contest *contest, const contest_bid *bid)
{
    return &contest->store->components[bid->component];
}

/* Moves the bids for targets that are free to the first lane's list, and empties the lanes. Gives
 * their number. */
static uint32_t contest_join(const cdr_contest *contest, cdr_failure *failure)
{
    contest_lane *const first = contest->lanes, *const end = first + contest->lane_count;
    uint64_t total = 0;
    for (const contest_lane *own = first; own < end; own++)
        total += own->bids.count;
    const bool room = CDR_RESERVE(&contest->store->allocator, &first->bids, total);
    if (!room)
        (void)CDR_FAILURE(failure, NULL, CADRE_ERROR_MEMORY, "out of memory while settling claims");
    uint32_t count = 0;
    for (contest_lane *own = first; own < end; own++) {
        for (uint32_t i = 0; room && i < own->bids.count; i++) {
            const contest_bid *const bid = &own->bids.items[i];
            if (!cdr_column_has(contest_component(contest, bid)->column, bid->target))
                first->bids.items[count++] = *bid;
        }
        cdr_slack_note(&own->slack,
            (room && own == first ? (size_t)total : own->bids.count) * sizeof(contest_bid));
        own->bids.count = 0;
    }
    return count;
}

/* Until the award, a target's own row holds the number of its best bid. So no table is needed, and
 * claims on neighbours stay in the cache. */
static void contest_enter(const cdr_contest *contest, contest_bid *bids, uint32_t number,
    cdr_failure *failure)
{
    contest_bid *const bid = &bids[number];
    const cdr_component *const component = contest_component(contest, bid);
    uint32_t *best = cdr_column_find(component->column, bid->target);
    if (!best) {
        best = cdr_column_insert(component->column, bid->target);
        if (!best) {
            bid->claimant = 0;
            (void)CDR_FAILURE(failure, NULL, CADRE_ERROR_MEMORY,
                "out of memory while claiming a %s", component->table->model->name);
            return;
        }
    } else if (contest_beats(contest, bid, &bids[*best])) {
        bids[*best].claimant = 0;
    } else {
        bid->claimant = 0;
        return;
    }
    *best = number;
}

static void contest_award(const cdr_contest *contest, const contest_bid *bid, cdr_failure *failure)
{
    cdr_component *const component = contest_component(contest, bid);
    const cdr_table *const visited = contest_visited(contest->store, contest->system, bid->member);
    /* A plain reference is the first half of this. */
    const cadre_family_ref winner = {
        bid->claimant, cdr_claimant_place(component->model, visited->model->index)};
    if (!component->model->links.owns) {
        uint32_t *const row = cdr_column_at(component->column, bid->target);
        row[0] = winner.slot;
        if (component->column->shape.size == sizeof winner)
            row[1] = winner.member;
        return;
    }
    cdr_column_erase(component->column, bid->target);
    cdr_failure_note(failure,
        cdr_component_set(component, 0, bid->target, &winner, cdr_failure_sink(failure)), NULL);
}

void cdr_contest_finish(cdr_contest *contest, cdr_failure *failure)
{
    const uint32_t count = contest->settled = contest_join(contest, failure);
    contest_bid *const bids = contest->lanes->bids.items;
    for (uint32_t i = 0; i < count; i++)
        contest_enter(contest, bids, i, failure);
    for (uint32_t i = 0; i < count; i++) {
        if (bids[i].claimant != 0)
            contest_award(contest, &bids[i], failure);
    }
}

void cdr_contest_withdraw(const cdr_contest *contest)
{
    for (uint32_t i = 0; i < contest->settled; i++) {
        const contest_bid *const bid = &contest->lanes->bids.items[i];
        cdr_component *const component = contest_component(contest, bid);
        const uint32_t *const slot = cdr_column_find(component->column, bid->target);
        if (slot && *slot == 0 && component->model->links.owns)
            (void)cdr_component_remove(component, 0, bid->target, NULL);
    }
}

void cdr_contest_release(const cdr_contest *contest, bool for_good)
{
    for (contest_lane *own = contest->lanes; own < contest->lanes + contest->lane_count; own++) {
        if (for_good || cdr_slack_is_due(&own->slack, own->bids.capacity * sizeof(contest_bid)))
            CDR_ARRAY_FREE(&contest->store->allocator, &own->bids);
    }
}
