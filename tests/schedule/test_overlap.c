/* Which systems overlap, shown by making them meet. */
#include "support.h"

#define OWN(kind_, name)                                \
    {                                                   \
        .kind = CADRE_TERM_##kind_, .component = (name) \
    }
#define VIEW(kind_, owner, name)                                              \
    {                                                                         \
        .kind = CADRE_TERM_##kind_, .archetype = (owner), .component = (name) \
    }
#define CELL(kind_, type_)                           \
    {                                                \
        .kind = CADRE_TERM_##kind_, .type = &(type_) \
    }
#define COMMANDS(owner)                                   \
    {                                                     \
        .kind = CADRE_TERM_COMMANDS, .archetype = (owner) \
    }
#define REDUCE(type_)                                                    \
    {                                                                    \
        .kind = CADRE_TERM_REDUCE, .type = &(type_), .merge = merge_sums \
    }
#define NESTED(kind_, owner, term)                                                          \
    {                                                                                       \
        .kind = CADRE_TERM_##kind_, .archetype = (owner), .terms = &(term), .term_count = 1 \
    }

typedef struct side {
    const char *archetype;
    cadre_term terms[2];
    uint32_t key;         /* 0 for no keys */
    cadre_term condition; /* the one term of its condition, if any */
} side;

typedef struct pairing {
    const char *reason; /* on the edge between them; NULL if they may overlap */
    side sides[2];
} pairing;

static const cadre_term with_flag = OWN(WITH, "flag");
static const cadre_term write_x = {.kind = CADRE_TERM_WRITE, .component = "x", .type = &word_type};

#define EACH(owner, ...)                               \
    {                                                  \
        .archetype = (owner), .terms = { __VA_ARGS__ } \
    }
#define ONCE(...)                \
    {                            \
        .terms = { __VA_ARGS__ } \
    }
#define KEYED(key_, owner, ...)                                     \
    {                                                               \
        .archetype = (owner), .terms = {__VA_ARGS__}, .key = (key_) \
    }

static const pairing pairings[] = {
    {NULL, {EACH("A", OWN(READ, "x")), EACH("A", OWN(READ, "x"))}},
    {NULL, {EACH("A", OWN(WRITE, "x")), EACH("A", OWN(WRITE, "y"))}},
    {NULL, {EACH("A", OWN(WRITE, "x")), EACH("B", OWN(WRITE, "x"))}},
    {"A.x", {EACH("A", OWN(WRITE, "x")), EACH("A", OWN(READ, "x"))}},
    {"A.x", {EACH("A", OWN(WRITE, "x")), EACH("B", VIEW(LOOKUP, "A", "x"))}},
    {"A.x", {ONCE(VIEW(UPDATE, "A", "x")), ONCE(VIEW(UPDATE, "A", "x"))}},
    {"A.maybe", {EACH("A", OWN(MAYBE_WRITE, "maybe")), EACH("A", OWN(MAYBE_READ, "maybe"))}},
    /* Filters never separate writers. */
    {"A.x", {EACH("A", OWN(WRITE, "x"), OWN(MAYBE_READ, "maybe")),
                EACH("A", OWN(WRITE, "x"), OWN(WITHOUT, "rare"))}},
    {"A.x", {EACH("A", OWN(WRITE, "x"), OWN(MAYBE_READ, "flag")),
                EACH("A", OWN(WRITE, "x"), OWN(WITHOUT, "flag"))}},
    /* Presence, and queries that are shared. */
    {NULL, {EACH("A", OWN(WRITE, "maybe")), EACH("A", OWN(WITH, "maybe"))}},
    {NULL, {EACH("A", OWN(WRITE, "x"), OWN(WITHOUT, "flag")),
               EACH("A", OWN(WRITE, "y"), OWN(WITHOUT, "flag"))}},
    {NULL, {ONCE(NESTED(MATCH, "A", with_flag)), ONCE(NESTED(MATCH, "A", with_flag))}},
    {"presence of A.maybe", {ONCE(VIEW(UPDATE, "A", "maybe")), EACH("A", OWN(WITH, "maybe"))}},
    {"presence of A.flag", {ONCE(VIEW(UPDATE, "A", "flag")), ONCE(NESTED(MATCH, "A", with_flag))}},
    {"C.x", {ONCE(NESTED(MATCH_ACROSS, NULL, write_x)), EACH("C", OWN(READ, "x"))}},
    {NULL, {ONCE(NESTED(MATCH_ACROSS, NULL, write_x)), EACH("C", OWN(WRITE, "y"))}},
    /* Commands. */
    {"entities of A", {ONCE(COMMANDS("A")), EACH("A", OWN(READ, "x"))}},
    {"entities of A", {ONCE(COMMANDS("A")), ONCE(VIEW(ENTITIES, "A", NULL))}},
    {NULL, {ONCE(COMMANDS("A")), EACH("B", OWN(WRITE, "x"))}},
    {NULL, {ONCE(COMMANDS("A")), ONCE(COMMANDS("C"))}},
    /* Writing a reference, by each route, reads its target's live set. */
    {"entities of B", {ONCE(COMMANDS("B")), EACH("A", OWN(WRITE, "link"))}},
    {"entities of B", {ONCE(COMMANDS("B")), ONCE(VIEW(UPDATE, "A", "link"))}},
    {"entities of B", {ONCE(COMMANDS("B")), ONCE(COMMANDS("A"))}},
    {"entities of A", {ONCE(COMMANDS("A")), ONCE(CELL(WRITE_GLOBAL, ref_types[0]))}},
    {"entities of A", {ONCE(COMMANDS("A")), ONCE(CELL(LOCAL, ref_types[0]))}},
    {"entities of A", {ONCE(COMMANDS("A")), ONCE(CELL(EMITS, ref_types[0]))}},
    {"entities of A", {ONCE(COMMANDS("A")), ONCE(REDUCE(ref_types[0]))}},
    {NULL, {ONCE(COMMANDS("B")), EACH("A", OWN(READ, "link"))}},
    {NULL, {EACH("B", OWN(WRITE, "x")), EACH("A", OWN(WRITE, "link"))}},
    {"A.link", {EACH("A", OWN(WRITE, "link")), ONCE(VIEW(HOLDERS, "A", "link"))}},
    {NULL, {ONCE(VIEW(HOLDERS, "A", "link")), ONCE(VIEW(HOLDERS, "A", "link"))}},
    /* Isotopes. */
    {NULL, {KEYED(1, "A", OWN(WRITE, "stock")), KEYED(2, "A", OWN(WRITE, "stock"))}},
    {NULL,
        {KEYED(1, NULL, VIEW(UPDATE, "A", "stock")), KEYED(2, NULL, VIEW(UPDATE, "A", "stock"))}},
    {NULL, {KEYED(1, "A", OWN(READ, "stock")), ONCE(VIEW(LOOKUP, "A", "stock"))}},
    {"A.stock[1]", {KEYED(1, "A", OWN(WRITE, "stock")), KEYED(1, "A", OWN(READ, "stock"))}},
    {"A.stock", {KEYED(1, "A", OWN(WRITE, "stock")), ONCE(VIEW(LOOKUP, "A", "stock"))}},
    {"presence of A.stock", {KEYED(1, "A", OWN(WITH, "stock")), ONCE(VIEW(UPDATE, "A", "stock"))}},
    /* Trackers and initializers. */
    {NULL, {EACH("A", OWN(CHANGED, "y")), ONCE(VIEW(CHANGES, "A", "y"))}},
    {"A.y", {EACH("A", OWN(CHANGED, "y")), EACH("A", OWN(WRITE, "y"))}},
    {"C.y", {ONCE(VIEW(UPDATE, "C", "maybe")), EACH("C", OWN(WRITE, "y"))}},
    {NULL, {ONCE(VIEW(UPDATE, "B", "maybe")), EACH("B", OWN(WRITE, "y"))}},
    /* Globals, state and events. */
    {NULL, {ONCE(CELL(READ_GLOBAL, word_type)), ONCE(CELL(READ_GLOBAL, word_type))}},
    {NULL, {ONCE(CELL(WRITE_GLOBAL, word_type)), ONCE(CELL(EMITS, word_type))}},
    {NULL, {ONCE(CELL(LOCAL, word_type)), ONCE(CELL(LOCAL, word_type))}},
    {"global Word", {ONCE(CELL(WRITE_GLOBAL, word_type)), ONCE(CELL(READ_GLOBAL, word_type))}},
    {"global Sum", {EACH("A", REDUCE(sum_type)), EACH("B", REDUCE(sum_type))}},
    {NULL, {ONCE(CELL(RECEIVES, ping_type)), ONCE(CELL(RECEIVES, ping_type))}},
    {"event Ping", {ONCE(CELL(EMITS, ping_type)), ONCE(CELL(EMITS, ping_type))}},
    {"event Ping", {ONCE(CELL(EMITS, ping_type)), ONCE(CELL(RECEIVES, ping_type))}},
    {"global Score",
        {ONCE(CELL(WRITE_GLOBAL, score_type)), {.condition = CELL(READ_GLOBAL, score_type)}}},
};

/* The first system stays until the third, which conflicts with nothing, has run. The other thread
 * takes systems in order, so by then it has run the second if the plan allows. */
typedef struct probe {
    meeting place;
    uint32_t second_runs;
    bool overlapped;
} probe;

static void stay(const cadre_chunk *chunk)
{
    probe *self = chunk->context;
    meet(&self->place, 2);
    self->overlapped = self->second_runs > 0;
}

static void follow(const cadre_chunk *chunk)
{
    ((probe *)chunk->context)->second_runs++;
}

static void witness(const cadre_chunk *chunk)
{
    meet(&((probe *)chunk->context)->place, 2);
}

static void always(const cadre_chunk *chunk)
{
    *chunk->verdict = true;
}

static void copy_y(void *context, void *const *values)
{
    (void)context;
    *(uint32_t *)values[0] = *(const uint32_t *)values[1];
}

static void add_side(cadre_schema *schema, const side *one, void (*run)(const cadre_chunk *),
    void *context)
{
    const uint32_t count = (uint32_t)((one->terms[0].kind != 0) + (one->terms[1].kind != 0));
    const cadre_system_desc condition = {"always", NULL, &one->condition, 1, always, NULL};
    cadre_schema_add_system(schema,
        &(cadre_system_desc){
            run == stay ? "first" : "other", one->archetype, one->terms, count, run, context},
        &(cadre_system_options){.condition = one->condition.kind ? &condition : NULL,
            .keys = &one->key,
            .key_count = one->key != 0});
}

static void try_pairing(uint32_t index, uint32_t first)
{
    static const cadre_term computed[] = {OWN(WRITE, "maybe"), OWN(READ, "y")};
    const pairing *pair = &pairings[index];
    probe state = {0};
    meeting_open(&state.place);
    cadre_schema *schema = sample_schema();
    cadre_schema_add_initializer(schema,
        &(cadre_initializer_desc){"copy_y", "C", computed, 2, copy_y, NULL});
    add_side(schema, &pair->sides[first], stay, &state);
    add_side(schema, &pair->sides[1 - first], follow, &state);
    cadre_schema_add_system(schema,
        &(cadre_system_desc){.name = "witness", .run = witness, .context = &state}, NULL);
    cadre_world *world = make_world(schema, 2, NULL);
    for (uint32_t i = 0; i < 3; i++) {
        const char *name = archetype_names[i];
        const uint32_t slot = cadre_create(world, archetype_of(world, name), NULL);
        CHECK_OK(cadre_add(world, component_of(world, name, "maybe"), 0, slot));
        CHECK_OK(cadre_add(world, component_of(world, name, "stock"), 1, slot));
        CHECK_OK(cadre_add(world, component_of(world, name, "stock"), 2, slot));
    }

    const char *plan = written_by(cadre_plan_save_to, world);
    char edge[80];
    snprintf(edge, sizeof edge, "s0 -> s1 [label=\"%s\\n", pair->reason ? pair->reason : "");
    if (occurrences(plan, "->") != (pair->reason != NULL) || (pair->reason && !strstr(plan, edge)))
        check_failed(__FILE__, __LINE__, "pairing %u has the plan\n%s", (unsigned)index, plan);
    if (HAS_THREADS) {
        CHECK_OK(cadre_tick(world));
        CHECK_EQ(state.second_runs, 1);
        CHECK_EQ(state.overlapped, pair->reason == NULL);
        CHECK_VALID(world);
    }
    cadre_world_destroy(world);
    meeting_close(&state.place);
}

static void test_pairs_overlap_unless_they_conflict(void)
{
    for (uint32_t i = 0; i < LENGTH(pairings); i++) {
        try_pairing(i, 0);
        try_pairing(i, 1);
    }
}

typedef struct party {
    meeting place;
    uint32_t size;
} party;

static void attend(const cadre_chunk *chunk)
{
    party *self = chunk->context;
    meet(&self->place, self->size);
}

static void idle(const cadre_chunk *chunk)
{
    (void)chunk;
}

/* Ticks a world of four entities in A several times, so that helpers are found in every state. */
static void hold_party(cadre_schema *schema, party *guests, host_kind kind)
{
    host jobs;
    meeting_open(&guests->place);
    cadre_world *world = world_with(schema,
        (cadre_world_desc){
            .threads = guests->size, .always_parallel = true, .jobs = host_jobs(&jobs, kind)});
    CHECK_OK(cadre_create_many(world, archetype_of(world, "A"), 4, &(cadre_row){0}, NULL));
    for (int tick = 0; tick < 20; tick++) {
        guests->place.arrivals = 0;
        CHECK_OK(cadre_tick(world));
        CHECK_EQ(guests->place.arrivals, guests->size);
    }
    cadre_world_destroy(world);
    meeting_close(&guests->place);
}

static void test_readers_all_meet(void)
{
    for (int hosted = 0; hosted < 2; hosted++) {
        party guests = {.size = 8};
        cadre_schema *schema = sample_schema();
        for (uint32_t i = 0; i < guests.size; i++)
            add_side(schema, &(side)ONCE(VIEW(LOOKUP, "A", "x")), attend, &guests);
        hold_party(schema, &guests, hosted ? HOST_THREADS : HOST_NONE);
    }
}

static void test_chunks_meet_another_system(void)
{
    static const cadre_term term = OWN(WRITE, "x");
    party guests = {.size = 5};
    cadre_schema *schema = sample_schema();
    add_side(schema, &(side)ONCE(COMMANDS("A")), idle, NULL);
    cadre_schema_add_system(schema, &(cadre_system_desc){"split", "A", &term, 1, attend, &guests},
        &(cadre_system_options){.grain = 1});
    add_side(schema, &(side)ONCE(VIEW(UPDATE, "A", "y")), attend, &guests);
    hold_party(schema, &guests, HOST_NONE);
}

/* The start of one chain meets the end of another, across commands and partitions. */
static void test_no_barrier(void)
{
    static const cadre_term term = COMMANDS("C");
    party guests = {.size = 2};
    cadre_schema *schema = sample_schema();
    cadre_schema_add_system(schema,
        &(cadre_system_desc){.name = "slow", .run = attend, .context = &guests},
        &(cadre_system_options){.partition = "first"});
    for (int i = 0; i < 5; i++)
        cadre_schema_add_system(schema,
            &(cadre_system_desc){
                i < 4 ? "link" : "end", NULL, &term, 1, i < 4 ? idle : attend, &guests},
            &(cadre_system_options){.after = "first"});
    hold_party(schema, &guests, HOST_NONE);
}

/* The plan has no edge from the first system to the third, since the second implies it. */
static void test_disabled_system_still_orders(void)
{
    probe state = {0};
    const side writer = ONCE(CELL(WRITE_GLOBAL, word_type));
    meeting_open(&state.place);
    cadre_schema *schema = sample_schema();
    add_side(schema, &writer, stay, &state);
    add_side(schema, &writer, follow, &state);
    add_side(schema, &writer, follow, &state);
    cadre_schema_add_system(schema,
        &(cadre_system_desc){.name = "witness", .run = witness, .context = &state}, NULL);
    cadre_world *world = make_world(schema, 2, NULL);
    CHECK_EQ(occurrences(written_by(cadre_plan_save_to, world), "->"), 2);
    CHECK_OK(cadre_enable_system(world, "other", false));
    CHECK_OK(cadre_tick(world));
    CHECK(!state.overlapped && state.second_runs == 1);
    cadre_world_destroy(world);
    meeting_close(&state.place);
}

static _Thread_local bool is_caller;

static void need_caller(const cadre_chunk *chunk)
{
    CHECK(is_caller);
    ++*(uint32_t *)chunk->context;
}

/* The pinned systems become ready on a helper, while the calling thread waits. */
static const cadre_type screen = {
    .name = "Screen", .kind = CADRE_TYPE_UINT, .size = 4, .alignment = 4};

static void test_pinned_systems_run_on_the_caller(void)
{
    static const cadre_term term = OWN(WRITE, "x");
    party guests = {.size = 2};
    uint32_t calls = 0;
    cadre_schema *schema = sample_schema();
    cadre_schema_add_global(schema, &screen, &(cadre_global_options){.pinned = true});
    add_side(schema, &(side)ONCE(CELL(READ_GLOBAL, word_type)), attend, &guests);
    add_side(schema, &(side)ONCE(COMMANDS("A")), attend, &guests);
    cadre_schema_add_system(schema,
        &(cadre_system_desc){"draw", "A", &term, 1, need_caller, &calls},
        &(cadre_system_options){.grain = 1, .pinned = true});
    add_side(schema, &(side)ONCE(CELL(READ_GLOBAL, screen)), need_caller, &calls);
    add_side(schema, &(side){.condition = CELL(READ_GLOBAL, screen)}, need_caller, &calls);
    is_caller = true;
    hold_party(schema, &guests, HOST_NONE);
    CHECK_EQ(calls, 20 * (4 + 2));
}

static void test_a_pinned_global_forbids_splitting(void)
{
    cadre_schema *schema = sample_schema();
    cadre_schema_add_global(schema, &screen, &(cadre_global_options){.pinned = true});
    add_side(schema, &(side)EACH("A", CELL(READ_GLOBAL, screen)), need_caller, NULL);
    add_side(schema, &(side){"A", {OWN(READ, "x")}, .condition = CELL(READ_GLOBAL, screen)},
        need_caller, NULL);
    cadre_world *world = make_world(schema, 2, NULL);
    for (uint32_t i = 0; i < 2; i++)
        CHECK(cadre_system_describe(world, i).pinned && !cadre_system_describe(world, i).splits);
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(test_pairs_overlap_unless_they_conflict);
    RUN(test_a_pinned_global_forbids_splitting);
    if (HAS_THREADS) {
        RUN(test_readers_all_meet);
        RUN(test_chunks_meet_another_system);
        RUN(test_no_barrier);
        RUN(test_disabled_system_still_orders);
        RUN(test_pinned_systems_run_on_the_caller);
    }
    return 0;
}
