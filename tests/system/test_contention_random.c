/* Views of the start, sends and claims against a twin world in which the host does the same one
 * entity at a time. Both are changed, rearranged and restored at random between ticks. */
#include "check.h"

#include "schedule/schedule.h"
#include "system/runner.h"
#include "world/world.h"

#include <math.h>

#define MOST 4096U
#define LANES 8U

CADRE_REFS(Cell, Ant, Bee);
CADRE_FAMILY_REFS(Agent, Ant, Bee);

CADRE_STRUCT(Pair, CADRE_FIELD(float, x), CADRE_FIELD(float, y));
CADRE_STRUCT(Mixed, CADRE_FIELD(uint8_t, a), CADRE_ARRAY(int16_t, b, 2), CADRE_FIELD(double, d));

CADRE_ARCHETYPE(Cell, CADRE_REQUIRED(int32_t, n), CADRE_REQUIRED(uint64_t, wide),
    CADRE_REQUIRED(float, f), CADRE_REQUIRED(float, low), CADRE_REQUIRED(Mixed, high),
    CADRE_REQUIRED(Mixed, all), CADRE_REQUIRED(cadre_string, name),
    CADRE_REQUIRED(AgentRef, guest, .on_delete = CADRE_CLEAR),
    CADRE_REQUIRED(CellRef, next, .on_delete = CADRE_CLEAR), CADRE_OPTIONAL(Pair, push),
    CADRE_OPTIONAL(int32_t, count), CADRE_OPTIONAL(int64_t, rare, .sparse = true),
    CADRE_OPTIONAL(AgentRef, holder, .on_delete = CADRE_CLEAR), CADRE_TAG(hot));

#define AGENT                                                                                 \
    CADRE_REQUIRED(CellRef, goal, .on_delete = CADRE_CLEAR), CADRE_REQUIRED(int32_t, amount), \
        CADRE_REQUIRED(float, odd), CADRE_REQUIRED(int32_t, energy),                          \
        CADRE_REQUIRED(AgentRef, pal, .on_delete = CADRE_CLEAR)
CADRE_ARCHETYPE(Ant, CADRE_ID(id), AGENT);
CADRE_ARCHETYPE(Bee, AGENT);
CADRE_FAMILY(Agent, AGENT);

static Mixed mixed_of(int32_t amount, double d)
{
    const int16_t half = (int16_t)(amount / 65536);
    return (Mixed){(uint8_t)amount, {half, (int16_t)(half / 3)}, d};
}

static float weight_of(int32_t amount)
{
    return (float)amount / 3;
}

/* Only hot cells, so that most blocks change in other ways or not at all. */
CADRE_EACH(shift, Cell, CADRE_WITH(hot), CADRE_WRITE(next), CADRE_WRITE(n), CADRE_WRITE(name),
    CADRE_WRITE(guest), CADRE_MAYBE_WRITE(push), CADRE_MAYBE_WRITE(rare),
    CADRE_AT_START(Cell, next, nexts), CADRE_AT_START(Cell, n, ns),
    CADRE_AT_START(Cell, name, names), CADRE_AT_START(Cell, guest, guests),
    CADRE_AT_START(Cell, push, pushes), CADRE_AT_START(Cell, rare, rares))
{
    const CellRef other = *next;
    if (other.slot == 0)
        return;
    *next = CADRE_AT(nexts, other);
    *n = CADRE_AT(ns, other);
    *guest = CADRE_AT(guests, other);
    CHECK_OK(cadre_string_set(name, cadre_string_text(&CADRE_AT(names, other))));
    if (push)
        *push = CADRE_TRY(pushes, other) ? *CADRE_TRY(pushes, other) : (Pair){0, 0};
    if (rare)
        *rare = CADRE_TRY(rares, other) ? *CADRE_TRY(rares, other) : 0;
}

CADRE_EACH(mimic, Agent, CADRE_READ(pal), CADRE_WRITE(amount),
    CADRE_AT_START(Agent, amount, amounts))
{
    if (pal->slot != 0)
        *amount ^= CADRE_AT(amounts, *pal) / 2;
}

CADRE_EACH(give, Agent, CADRE_READ(goal), CADRE_READ(amount), CADRE_READ(odd), CADRE_READ(pal),
    CADRE_SUM_INTO(Cell, n, ns), CADRE_SUM_INTO(Cell, wide, wides), CADRE_SUM_INTO(Cell, f, fs),
    CADRE_MIN_INTO(Cell, low, lows), CADRE_MAX_INTO(Cell, high, highs),
    CADRE_SUM_INTO(Cell, all, alls), CADRE_SUM_INTO(Cell, push, pushes),
    CADRE_MAX_INTO(Cell, count, counts), CADRE_MIN_INTO(Cell, rare, rares),
    CADRE_SUM_INTO(Agent, energy, energies), CADRE_CLAIMS(Cell, holder, cells))
{
    CADRE_SEND(ns, *goal, *amount);
    CADRE_SEND(wides, *goal, (uint64_t)*amount << 32);
    CADRE_SEND(fs, *goal, weight_of(*amount));
    CADRE_SEND(lows, *goal, *odd);
    CADRE_SEND(highs, *goal, mixed_of(*amount, *odd));
    CADRE_SEND(alls, *goal, mixed_of(*amount, *amount / 7.0));
    CADRE_SEND(pushes, *goal, (Pair){weight_of(*amount), 1});
    CADRE_SEND(counts, *goal, *amount);
    CADRE_SEND(rares, *goal, *amount);
    CADRE_SEND(energies, *pal, *amount);
    CADRE_CLAIM(cells, *goal, *odd);
}

/* It reads what it sends into, so nothing may arrive before it returns. */
CADRE_EACH(diffuse, Cell, CADRE_READ(next), CADRE_READ(n), CADRE_AT_START(Cell, f, before),
    CADRE_SUM_INTO(Cell, n, ns), CADRE_SUM_INTO(Cell, f, fs))
{
    CADRE_SEND(ns, *next, *n);
    CADRE_SEND(fs, *next, CADRE_AT(before, self) / 1024);
}

/* The host's version of each system. */

static CellList cells_of(cadre_world *world)
{
    return CADRE_QUERY(world, Cell, CADRE_WITH(n));
}

static AgentList agents_of(cadre_world *world)
{
    return CADRE_QUERY(world, Agent, CADRE_WITH(amount));
}

static void shift_by_hand(cadre_world *world, cadre_world *before)
{
    const CellList hot = CADRE_QUERY(before, Cell, CADRE_WITH(hot));
    for (uint32_t i = 0; i < hot.count; i++) {
        const CellRef self = hot.refs[i], other = *CADRE_GET(before, Cell, next, self);
        if (other.slot == 0)
            continue;
        CHECK_OK(CADRE_SET(world, Cell, next, self, *CADRE_GET(before, Cell, next, other)));
        CHECK_OK(CADRE_SET(world, Cell, n, self, *CADRE_GET(before, Cell, n, other)));
        CHECK_OK(CADRE_SET(world, Cell, guest, self, *CADRE_GET(before, Cell, guest, other)));
        CHECK_OK(cadre_string_set(CADRE_EDIT(world, Cell, name, self),
            cadre_string_text(CADRE_GET(before, Cell, name, other))));
        const Pair *const push = CADRE_GET(before, Cell, push, other);
        const int64_t *const rare = CADRE_GET(before, Cell, rare, other);
        if (CADRE_GET(before, Cell, push, self))
            CHECK_OK(CADRE_SET(world, Cell, push, self, push ? *push : (Pair){0, 0}));
        if (CADRE_GET(before, Cell, rare, self))
            CHECK_OK(CADRE_SET(world, Cell, rare, self, rare ? *rare : 0));
    }
    const AgentList agents = agents_of(before);
    for (uint32_t i = 0; i < agents.count; i++) {
        const AgentRef pal = *CADRE_GET(before, Agent, pal, agents.refs[i]);
        if (pal.slot != 0)
            *CADRE_EDIT(world, Agent, amount, agents.refs[i]) ^=
                *CADRE_GET(before, Agent, amount, pal) / 2;
    }
}

static void wrap_into(int32_t *total, int32_t amount)
{
    *total = (int32_t)((uint32_t)*total + (uint32_t)amount);
}

static bool below(double a, double b)
{
    return a < b || (a == b && signbit(a) && !signbit(b));
}

static void send_by_hand(cadre_world *world, CellRef goal, int32_t amount, float odd)
{
    wrap_into(CADRE_EDIT(world, Cell, n, goal), amount);
    *CADRE_EDIT(world, Cell, wide, goal) += (uint64_t)amount << 32;
    *CADRE_EDIT(world, Cell, f, goal) += weight_of(amount);
    float *const low = CADRE_EDIT(world, Cell, low, goal);
    if (!isnan(odd) && (isnan(*low) || below(odd, *low)))
        *low = odd;
    const Mixed sent = mixed_of(amount, amount / 7.0);
    Mixed *const high = CADRE_EDIT(world, Cell, high, goal);
    Mixed *const all = CADRE_EDIT(world, Cell, all, goal);
    high->a = sent.a > high->a ? sent.a : high->a;
    high->d = !isnan(odd) && (isnan(high->d) || below(high->d, odd)) ? odd : high->d;
    all->a = (uint8_t)(all->a + sent.a);
    all->d += sent.d;
    for (uint32_t i = 0; i < 2; i++) {
        high->b[i] = (int16_t)(sent.b[i] > high->b[i] ? sent.b[i] : high->b[i]);
        all->b[i] = (int16_t)(uint16_t)(all->b[i] + sent.b[i]);
    }
    const Pair *const had = CADRE_GET(world, Cell, push, goal);
    const Pair push = had ? *had : (Pair){0, 0};
    CHECK_OK(CADRE_SET(world, Cell, push, goal, (Pair){push.x + weight_of(amount), push.y + 1}));
    const int32_t *const count = CADRE_GET(world, Cell, count, goal);
    if (!count || amount > *count)
        CHECK_OK(CADRE_SET(world, Cell, count, goal, amount));
    const int64_t *const rare = CADRE_GET(world, Cell, rare, goal);
    if (!rare || amount < *rare)
        CHECK_OK(CADRE_SET(world, Cell, rare, goal, amount));
}

/* Whether a later agent takes a claim from an earlier one. */
static bool outbids(cadre_world *world, AgentRef later, AgentRef earlier)
{
    const float a = *CADRE_GET(world, Agent, odd, later),
                b = *CADRE_GET(world, Agent, odd, earlier);
    if (a != b && !(isnan(a) && isnan(b)))
        return a < b || isnan(b);
    const AntRef ant = CADRE_NARROW(Agent, Ant, later), other = CADRE_NARROW(Agent, Ant, earlier);
    return ant.slot != 0 && *CADRE_GET(world, Ant, id, ant) < *CADRE_GET(world, Ant, id, other);
}

static void give_by_hand(cadre_world *world)
{
    static AgentRef winners[MOST];
    memset(winners, 0, sizeof winners);
    const AgentList agents = agents_of(world);
    for (uint32_t i = 0; i < agents.count; i++) {
        const AgentRef self = agents.refs[i], pal = *CADRE_GET(world, Agent, pal, self);
        const CellRef goal = *CADRE_GET(world, Agent, goal, self);
        const int32_t amount = *CADRE_GET(world, Agent, amount, self);
        if (pal.slot != 0)
            wrap_into(CADRE_EDIT(world, Agent, energy, pal), amount);
        if (goal.slot == 0)
            continue;
        send_by_hand(world, goal, amount, *CADRE_GET(world, Agent, odd, self));
        if (winners[goal.slot].slot == 0 || outbids(world, self, winners[goal.slot]))
            winners[goal.slot] = self;
    }
    for (CellRef cell = {1}; cell.slot < MOST; cell.slot++) {
        if (winners[cell.slot].slot != 0 && !CADRE_GET(world, Cell, holder, cell))
            CHECK_OK(CADRE_SET(world, Cell, holder, cell, winners[cell.slot]));
    }
}

static void diffuse_by_hand(cadre_world *world, cadre_world *before)
{
    const CellList cells = cells_of(before);
    for (uint32_t i = 0; i < cells.count; i++) {
        const CellRef self = cells.refs[i], next = *CADRE_GET(before, Cell, next, self);
        if (next.slot == 0)
            continue;
        wrap_into(CADRE_EDIT(world, Cell, n, next), *CADRE_GET(before, Cell, n, self));
        *CADRE_EDIT(world, Cell, f, next) += *CADRE_GET(before, Cell, f, self) / 1024;
    }
}

static void with_copy(cadre_world *world, void (*step)(cadre_world *, cadre_world *))
{
    cadre_world *const before = cadre_world_clone(world, NULL);
    CHECK(before);
    step(world, before);
    cadre_world_destroy(before);
}

static void tick_by_hand(cadre_world *world)
{
    with_copy(world, shift_by_hand);
    give_by_hand(world);
    with_copy(world, diffuse_by_hand);
    CHECK_OK(cadre_flush(world));
}

/* Real threads seldom show the odd orders, so this deals each system's chunks to lanes itself. */
static void tick_dealt(cadre_world *world, rng *random)
{
    for (uint32_t i = 0; i < world->schedule->plan.count; i++) {
        cdr_runner *const runner = world->schedule->turns[i].runner;
        CHECK(cdr_runner_splits(runner));
        const uint32_t chunks = cdr_runner_prepare(runner);
        uint8_t dealt[MOST], lane = (uint8_t)rng_below(random, LANES);
        for (uint32_t chunk = 0; chunk < chunks; chunk++)
            dealt[chunk] = lane = rng_below(random, 3) ? lane : (uint8_t)rng_below(random, LANES);
        for (uint32_t turn = 0; turn < LANES; turn++) {
            for (uint32_t chunk = 0; chunk < chunks; chunk++) {
                if (dealt[chunk] == (lane + turn) % LANES)
                    cdr_runner_chunk(runner, chunk, dealt[chunk]);
            }
        }
        CHECK_OK(cdr_runner_finish(runner));
    }
    CHECK_OK(cadre_flush(world));
}

static float odd_number(rng *random)
{
    const float numbers[] = {NAN, -NAN, 0.0F, -0.0F, INFINITY, -INFINITY, 1, -1, 2.5F, 1e-40F};
    return numbers[rng_below(random, LENGTH(numbers))];
}

/* Often one of the first few, so that some blocks get many sends and others few. */
static CellRef any_cell(cadre_world *world, rng *random)
{
    const CellList cells = cells_of(world);
    const uint32_t bound = rng_below(random, 16) != 0 ? (cells.count + 7) / 8 : cells.count;
    return bound != 0 && rng_below(random, 20) != 0 ? cells.refs[rng_below(random, bound)]
                                                    : (CellRef){0};
}

static AgentRef any_agent(cadre_world *world, rng *random)
{
    const AgentList agents = agents_of(world);
    return agents.count != 0 ? agents.refs[rng_below(random, agents.count)] : (AgentRef){0};
}

static void change_cell(cadre_world *world, rng *random, CellRef cell)
{
    char text[16];
    switch (rng_below(random, 9)) {
    case 0:
        CHECK_OK(CADRE_ADD(world, Cell, hot, cell));
        CHECK_OK(CADRE_SET(world, Cell, next, cell,
            cells_of(world).refs[rng_below(random, cells_of(world).count)]));
        break;
    case 1:
        (void)snprintf(text, sizeof text, "%u", rng_next(random));
        CHECK_OK(cadre_string_set(CADRE_EDIT(world, Cell, name, cell), text));
        break;
    case 2:
        CHECK_OK(CADRE_REMOVE(world, Cell, holder, cell));
        CHECK_OK(CADRE_REMOVE(world, Cell, count, cell));
        break;
    case 3:
        CHECK_OK(CADRE_REMOVE(world, Cell, push, cell));
        CHECK_OK(CADRE_REMOVE(world, Cell, rare, cell));
        break;
    case 4:
        CHECK_OK(CADRE_SET(world, Cell, low, cell, odd_number(random)));
        CADRE_EDIT(world, Cell, high, cell)->d = odd_number(random);
        break;
    case 5:
        CHECK_OK(CADRE_SET(world, Cell, guest, cell, any_agent(world, random)));
        break;
    case 6:
        CHECK_OK(CADRE_SET(world, Cell, rare, cell, rng_next(random)));
        break;
    case 7:
        CHECK_OK(CADRE_SET(world, Cell, n, cell, (int32_t)rng_next(random)));
        break;
    default:
        CHECK_OK(CADRE_DELETE(world, Cell, cell));
    }
}

static void create_agent(cadre_world *world, rng *random)
{
    const CellRef goal = any_cell(world, random);
    const AgentRef pal = any_agent(world, random);
    const int32_t amount = (int32_t)rng_next(random);
    const float odd = odd_number(random);
    if (rng_below(random, 2))
        CADRE_CREATE(world, Ant, .goal = goal, .amount = amount, .odd = odd, .pal = pal);
    else
        CADRE_CREATE(world, Bee, .goal = goal, .amount = amount, .odd = odd, .pal = pal);
}

static void populate(cadre_world *world, rng *random, uint32_t cells, uint32_t agents)
{
    for (uint32_t i = 0; i < cells; i++) {
        const CellRef next = any_cell(world, random);
        CADRE_CREATE(world, Cell, .n = (int32_t)rng_next(random), .next = next);
    }
    for (uint32_t i = 0; i < agents; i++)
        create_agent(world, random);
    for (uint32_t i = 0; i < cells / 2 + 10; i++) {
        const CellRef cell = any_cell(world, random);
        if (cell.slot != 0)
            change_cell(world, random, cell);
    }
}

/* `random` is a copy, so that both worlds get the same. */
static void disturb(cadre_world *world, rng random, cadre_snapshot **snapshot)
{
    const uint32_t choice = rng_below(&random, 10);
    if (choice == 0)
        CHECK_OK(CADRE_SORT(world, Cell, CADRE_BY_VALUE(n)));
    if (choice == 1)
        CHECK_OK(CADRE_SORT(world, Ant, CADRE_BY_VALUE(amount)));
    if (choice == 2 && *snapshot)
        CHECK_OK(cadre_snapshot_restore(world, *snapshot));
    if (choice == 3 && *snapshot)
        CHECK_OK(cadre_snapshot_take(world, *snapshot));
    if (choice == 4 && !*snapshot)
        CHECK((*snapshot = cadre_snapshot_create(world)) != NULL);
    if (choice == 5) {
        size_t size = 0;
        (void)cadre_save_memory(world, NULL, 0, &size);
        void *const bytes = malloc(size);
        CHECK_OK(cadre_save_memory(world, bytes, size, &size));
        CHECK_OK(cadre_load_memory(world, bytes, size, NULL));
        free(bytes);
    }
    const AgentRef doomed = any_agent(world, &random);
    if (doomed.slot != 0)
        CHECK_OK(CADRE_DELETE(world, Agent, doomed));
    populate(world, &random, choice == 6 ? 100 : 2, 5);
    CHECK_OK(cadre_flush(world));
}

static cadre_world *open_world(uint32_t threads, uint32_t grain, bool packed)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Cell, .packed = packed);
    CADRE_ADD_ARCHETYPE(schema, Ant);
    CADRE_ADD_ARCHETYPE(schema, Bee, .packed = packed);
    CADRE_ADD_FAMILY(schema, Agent);
    CADRE_ADD_SYSTEM(schema, shift, .grain = grain);
    CADRE_ADD_SYSTEM(schema, mimic, .grain = grain);
    CADRE_ADD_SYSTEM(schema, give, .grain = grain);
    CADRE_ADD_SYSTEM(schema, diffuse, .grain = grain);
    const cadre_world_desc desc = {
        .threads = threads, .log = quiet_log, .always_parallel = threads > 1};
    cadre_world *const world = cadre_world_create(schema, &desc, NULL);
    cadre_schema_destroy(schema);
    CHECK(world);
    return world;
}

static void play(uint32_t seed)
{
    static const uint32_t threads[] = {1, 2, LANES, LANES};
    rng random = {seed};
    const uint32_t grain = 5 + rng_below(&random, 60), cells = seed % 5 == 0 ? 0 : 1600;
    const bool packed = seed % 3 == 0;
    cadre_world *const worlds[] = {
        open_world(threads[seed % 4], grain, packed), open_world(1, grain, packed)};
    cadre_snapshot *snapshots[] = {NULL, NULL};
    const bool dealt = seed % 4 == 3 && cdr_workers_count(worlds[0]->workers) == LANES;
    for (uint32_t i = 0; i < 2; i++) {
        rng same = random;
        populate(worlds[i], &same, cells, 700);
        CHECK_OK(cadre_flush(worlds[i]));
    }
    for (uint32_t tick = 0; tick < 16; tick++) {
        if (dealt)
            tick_dealt(worlds[0], &random);
        else
            CHECK_OK(cadre_tick(worlds[0]));
        tick_by_hand(worlds[1]);
        cadre_desync desync;
        CHECK_OK(cadre_compare(worlds[0], worlds[1], &desync));
        if (desync.found)
            check_failed(__FILE__, __LINE__, "seed %u, tick %u: %s", seed, tick, desync.message);
        const rng same = {rng_next(&random)};
        for (uint32_t i = 0; i < 2; i++)
            disturb(worlds[i], same, &snapshots[i]);
        CHECK_VALID(worlds[0]);
    }
    for (uint32_t i = 0; i < 2; i++) {
        cadre_snapshot_destroy(snapshots[i]);
        cadre_world_destroy(worlds[i]);
    }
}

int main(int argc, char **argv)
{
    const uint32_t seeds = argc > 1 ? (uint32_t)strtoul(argv[1], NULL, 10) : 12;
    for (uint32_t seed = 0; seed < seeds; seed++)
        play(seed);
    return 0;
}
