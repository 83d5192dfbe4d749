/* Whose state a load gives to each of several systems named "update". */
#include "modules.h"
#include "two_versions.h"

CADRE_STRUCT(Air, CADRE_FIELD(uint32_t, count));
CADRE_STRUCT(Sea, CADRE_FIELD(uint32_t, count));
CADRE_STRUCT(Wind, CADRE_FIELD(uint32_t, count));
CADRE_STRUCT(Tide, CADRE_FIELD(uint32_t, count));

static const cadre_term air = {CADRE_TERM_LOCAL, .type = CADRE_TYPE(Air)};
static const cadre_term sea = {CADRE_TERM_LOCAL, .type = CADRE_TYPE(Sea)};
static const cadre_term wind = {CADRE_TERM_LOCAL, .type = CADRE_TYPE(Wind)};
static const cadre_term tide = {CADRE_TERM_LOCAL, .type = CADRE_TYPE(Tide)};
static const cadre_term events = {CADRE_TERM_RECEIVES, .type = CADRE_TYPE(Bare)};
static const cadre_term changes = {CADRE_TERM_CHANGES, "Unit", .component = "hp"};

/* What each function last left in its local state, or was shown. */
static uint32_t ones, tens, heard, added;

static void count_ones(const cadre_chunk *chunk)
{
    ones = *(uint32_t *)chunk->args[0] += 1;
}

static void count_tens(const cadre_chunk *chunk)
{
    tens = *(uint32_t *)chunk->args[0] += 10;
}

static void hear(const cadre_chunk *chunk)
{
    heard = ((const cadre_events *)chunk->args[0])->count;
}

static void watch(const cadre_chunk *chunk)
{
    added = ((const cadre_changes *)chunk->args[0])->added.count;
}

static cadre_schema *game(void)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_EVENT(schema, Bare);
    return ADD(schema, "Unit", NULL, {.name = "hp", .type = CADRE_TYPE(float), .tracked = true});
}

#define WORLD(...) make_world(ADD_MODULES(game(), __VA_ARGS__), 1, NULL)

static cadre_world *ticked(cadre_world *world)
{
    ones = tens = heard = added = 0;
    ran[0] = '\0';
    CHECK_OK(cadre_tick(world));
    return world;
}

/* Loads `from` into `to`, checks the next tick of that, and destroys it. */
static void check_counts(cadre_world *from, cadre_world *to, uint32_t wanted_ones,
    uint32_t wanted_tens)
{
    CHECK_OK(carry(from, to));
    cadre_world_destroy(ticked(to));
    CHECK_EQ(ones, wanted_ones);
    CHECK_EQ(tens, wanted_tens);
}

static void state_that_looks_alike_makes_no_world(void)
{
    check_refused(ADD_MODULES(game(), {count_ones, .origin = "air.c:3", .terms = &air},
                      {count_tens, .origin = "sea.c:3", .terms = &air}),
        CADRE_ERROR_SCHEMA, "systems 'update' (from air.c:3) and 'update#2' (from sea.c:3) are");
    const cadre_term *const kept[] = {&air, &events, &changes};
    const cadre_system_desc ready = {"ready", NULL, &air, 1, run_c, NULL};
    for (uint32_t i = 0; i < LENGTH(kept); i++)
        check_refused(ADD_MODULES(game(), {run_a, .terms = kept[i]}, {run_b, .terms = kept[i]}),
            CADRE_ERROR_SCHEMA, "could not tell apart");
    check_refused(ADD_MODULES(game(), {run_a, .options.condition = &ready},
                      {run_b, .options.condition = &ready}),
        CADRE_ERROR_SCHEMA, "could not tell apart");
    check_refused(ADD_MODULES(game(), {.run = run_a}, {run_b, .options.disabled = true}),
        CADRE_ERROR_SCHEMA, "could not tell apart");
    check_refused(ADD_MODULES(game(), {run_a, .terms = &air}, {run_b, "sea", .terms = &air},
                      {run_c, .terms = &air}),
        CADRE_ERROR_SCHEMA, "could not tell apart");
    cadre_world_destroy(WORLD({run_a, .terms = &air, .options.transient = true},
        {run_b, .terms = &air, .options.transient = true}));
}

static void one_system_added_twice_goes_by_order(void)
{
    const module first = {count_ones, .origin = "game.h:3", .terms = &air};
    const module second = {count_tens, .origin = "../game.h:3", .terms = &air};
    cadre_world *const old = ticked(WORLD(first, second));
    check_counts(old, WORLD(first, second), 2, 20);
    check_counts(old, WORLD(first, first), 11, 0);
    check_counts(old, WORLD(first), 2, 0);
    CHECK_REPORT("-update#2 -update#2 ");
    cadre_world_destroy(old);
}

static void additions_that_differ_keep_their_names(void)
{
    const cadre_system_desc ready = {"ready", NULL, &sea, 1, run_c, NULL};
    cadre_world *const old = ticked(WORLD({count_ones, .terms = &air},
        {count_ones, .terms = &air, .options.condition = &ready}, {run_a, .system = "gone"}));
    check_counts(old,
        WORLD({count_ones, .terms = &wind},
            {count_ones, .terms = &wind, .options.condition = &ready}),
        2, 0);
    cadre_world_destroy(old);
}

static void local_state_follows_its_type(void)
{
    const module a = {count_ones, .terms = &air}, b = {count_tens, .terms = &sea};
    cadre_world *old = ticked(WORLD(a, b));
    check_counts(old, WORLD(a, b), 2, 20);
    CHECK_REPORT("");
    check_counts(old, WORLD(b, a), 2, 20);
    CHECK_REPORT("Nupdate Nupdate#2 Nupdate Nupdate#2 ");
    check_counts(old, WORLD(b), 0, 20);
    check_counts(old, WORLD({count_tens, .terms = &tide}, a), 2, 20);
    check_refusal(old, WORLD({count_tens, .terms = &tide}, {count_ones, .terms = &wind}),
        "saved as 'update' and 'update#2': that of the system 'update' or of 'update#2'");
    check_counts(old,
        WORLD({count_tens, .terms = &tide, .options = {"sea", .alias = "update#2"}},
            {count_ones, .terms = &wind}),
        2, 20);
    cadre_world_destroy(old);

    old = ticked(WORLD(a));
    check_counts(old, WORLD(b, a), 2, 10);
    cadre_world_destroy(old);
}

static void cursors_changes_and_flags_follow_their_systems(void)
{
    const module reader = {hear, .terms = &events}, watcher = {watch, .terms = &changes};
    const module late = {run_a, .system = "late", .terms = &events, .options.disabled = true};
    cadre_world *const old = WORLD(reader, watcher, {.run = run_b}, late);
    create(old, NULL);
    CHECK_OK(cadre_emit(old, CADRE_TYPE(Bare), &(Bare){1}, NULL));
    ticked(old);
    CHECK(heard == 1 && added == 1);
    CHECK_OK(cadre_enable_system(old, "update#3", false));
    for (int i = 0; i < 2; i++) {
        create(old, NULL);
        CHECK_OK(cadre_emit(old, CADRE_TYPE(Bare), &(Bare){1}, NULL));
    }
    cadre_world *const world = WORLD({.run = run_b}, reader, watcher, late);
    CHECK_OK(carry(old, world));
    ticked(world);
    CHECK(heard == 2 && added == 2 && !ran[0]);
    finish(old, world);
}

static const module in_air = {count_ones, "air", .terms = &air};
static const module in_sea = {count_tens, "sea", .terms = &air};

static void bundles_name_state_that_looks_alike(void)
{
    const module unbundled = {count_ones, .terms = &air};
    cadre_world *old = ticked(WORLD(in_air, in_sea));
    cadre_world *const world = ticked(WORLD(in_sea, in_air));
    CHECK(cadre_hash(old) == cadre_hash(world));
    CHECK_OK(cadre_enable_system(world, "sea.update", false));
    check_counts(old, world, 2, 20);
    CHECK_REPORT("");
    check_counts(old, WORLD(in_sea), 0, 20);
    cadre_world_destroy(old);

    old = ticked(WORLD(in_sea, unbundled));
    check_counts(old, WORLD(unbundled, in_sea), 2, 20);
    check_counts(old, WORLD(in_sea), 0, 20);
    cadre_world_destroy(old);

    old = ticked(WORLD(in_sea));
    check_refusal(old, WORLD(in_air, in_sea),
        "saved as 'update': that of the system 'air.update' of bundle 'air' or of 'sea.update'");
    check_refusal(old, WORLD(unbundled, in_sea, {run_a, .system = "other"}),
        "the system 'update' or of 'sea.update'");
    check_counts(old, WORLD(in_air, {count_tens, "sea", .terms = &air, .options.alias = "update"}),
        1, 20);
    cadre_world_destroy(old);
}

static void count_by_script(const cadre_chunk *chunk)
{
    (*(const char *)chunk->context == 'a' ? count_ones : count_tens)(chunk);
}

static void check_told_apart(module first, module second)
{
    cadre_world *old = ticked(WORLD(first, second));
    check_counts(old, WORLD(second, first), 2, 20);
    cadre_world_destroy(old);
}

static void modules_of_one_template_or_one_binding_are_told_apart(void)
{
    check_told_apart((module){count_ones, "air", "mods/air/plugin.c:3", .terms = &air},
        (module){count_tens, "sea", "mods\\sea\\plugin.c:3", .terms = &air});
    check_told_apart((module){count_by_script, "air", .context = "a", .terms = &air},
        (module){count_by_script, "sea", .context = "s", .terms = &air});

    /* These are one system, wherever its file is found. */
    cadre_world_destroy(WORLD({count_ones, .origin = "src/age.h:3", .terms = &air},
        {count_tens, .origin = "/usr/include/age.h:3", .terms = &air}));
    cadre_world_destroy(WORLD({count_ones, .origin = "../age.c:3", .terms = &air},
        {count_tens, .origin = "game/age.c:3", .terms = &air}));
}

/* Release 1.0 called them "update" and "update#2", in saves and in calls. */
static void numbered_names_still_serve(void)
{
    cadre_world *old = ticked(WORLD({count_ones, .terms = &air, .options.name = "update"},
        {count_tens, .terms = &air, .options.name = "update#2"}));
    check_counts(old, WORLD(in_air, in_sea), 2, 20);
    check_counts(old, WORLD(in_air, {count_tens, .terms = &air}), 2, 20);
    check_counts(old, WORLD({count_ones, .terms = &air}, in_sea), 2, 20);
    cadre_world_destroy(old);

    cadre_world *const world = WORLD(in_air, in_sea);
    CHECK_OK(cadre_enable_system(world, "update#2", false));
    cadre_world_destroy(ticked(world));
    CHECK(ones == 1 && tens == 0);
}

/* An arena allocates by the page, so only what is larger than one is sure to meet a failure. */
#define PAGE_BYTES 4096

static void naming_survives_a_lack_of_memory(void)
{
    static char bundle[PAGE_BYTES + 1];
    memset(bundle, 'x', PAGE_BYTES);
    cadre_schema *const schema = ADD_MODULES(game(), in_sea, {count_ones, bundle, .terms = &air});
    check_making_survives(schema, 1);
}

static void loading_survives_a_lack_of_memory(void)
{
    const module a = {count_ones, .terms = &air}, b = {count_tens, .terms = &sea};
    cadre_world *const old = ticked(WORLD(a, b));
    cadre_schema *const schema = ADD_MODULES(game(), b, a);
    for (int i = 0; i < PAGE_BYTES / 8; i++)
        ADD_MODULES(schema, {run_a, .system = "filler"});
    test_heap heap = {0};
    cadre_world *const world = make_world(schema, 1, &heap);
    unsigned char bytes[1024];
    size_t size;
    CHECK_OK(cadre_save_memory(old, bytes, sizeof bytes, &size));
    const uint64_t hash = cadre_hash(world);
    for (size_t call = 1; call <= 40; call++) { /* matching comes first */
        heap.fail_at = heap.calls + call;
        CHECK_EQ(cadre_load_memory(world, bytes, size, NULL), CADRE_ERROR_MEMORY);
        CHECK(cadre_hash(world) == hash);
    }
    CHECK_OK(cadre_load_memory(world, bytes, size, NULL));
    cadre_world_destroy(ticked(world));
    CHECK(ones == 2 && tens == 20);
    CHECK_EQ(heap.blocks, 0);
    cadre_world_destroy(old);
}

int main(void)
{
    RUN(state_that_looks_alike_makes_no_world);
    RUN(one_system_added_twice_goes_by_order);
    RUN(additions_that_differ_keep_their_names);
    RUN(local_state_follows_its_type);
    RUN(cursors_changes_and_flags_follow_their_systems);
    RUN(bundles_name_state_that_looks_alike);
    RUN(modules_of_one_template_or_one_binding_are_told_apart);
    RUN(numbered_names_still_serve);
    RUN(naming_survives_a_lack_of_memory);
    RUN(loading_survives_a_lack_of_memory);
    return 0;
}
