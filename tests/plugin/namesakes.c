/* Which system a rebind replaces, where several have one name. */
#include "modules.h"

#define WORLD(...) make_world(ADD_MODULES(cadre_schema_create(), __VA_ARGS__), 1, NULL)
#define REBIND(world, ...) rebind(world, ADD_MODULES(cadre_schema_create(), __VA_ARGS__))
#define CHECK_RUNS(world, wanted) \
    (CHECK_CONTAINS(tick(world), wanted), CHECK_EQ(strlen(ran), strlen(wanted)))

/* The names of what the last rebind left, each followed by a space. */
static char left[128];

static bool note_left(void *context, const cadre_unbound *unbound)
{
    (void)context;
    const size_t length = strlen(left);
    (void)snprintf(left + length, sizeof left - length, "%s ", unbound->name);
    return true;
}

static cadre_status rebind(cadre_world *world, cadre_schema *schema)
{
    left[0] = '\0';
    const cadre_status status =
        cadre_rebind_with(world, schema, &(cadre_rebind_options){.report = note_left});
    cadre_schema_destroy(schema);
    return status;
}

static const char *tick(cadre_world *world)
{
    ran[0] = '\0';
    CHECK_OK(cadre_tick(world));
    return ran;
}

static void what_could_be_either_is_refused(void)
{
    cadre_world *const world = WORLD({.run = run_a}, {.run = run_b});
    CHECK_EQ(REBIND(world, {.run = run_B}), CADRE_ERROR_SCHEMA);
    CHECK_ERROR(world, CADRE_ERROR_SCHEMA, "could replace either 'update' or 'update#2'");
    CHECK_EQ(REBIND(world, {.run = run_B}, {.run = run_A}), CADRE_ERROR_SCHEMA);
    CHECK_RUNS(world, "ab");

    CHECK_OK(REBIND(world, {run_B, .options.name = "update#2"}));
    CHECK(strcmp(left, "update ") == 0);
    CHECK_RUNS(world, "aB");
    /* The one that has not changed leaves one place for the other. */
    CHECK_OK(REBIND(world, {.run = run_A}, {.run = run_B}));
    CHECK_RUNS(world, "AB");
    cadre_world_destroy(world);
}

static void bundles_tell_them_apart(void)
{
    cadre_world *const world =
        WORLD({run_a, .bundle = "air"}, {run_b, .bundle = "sea"}, {run_c, "land", .system = "dig"});
    CHECK_OK(REBIND(world, {run_B, .bundle = "sea"}));
    CHECK_RUNS(world, "aBc");
    CHECK_OK(REBIND(world, {run_b, .bundle = "sea"}, {run_A, .bundle = "air"}));
    CHECK_RUNS(world, "Abc");
    CHECK_EQ(REBIND(world, {run_C, .bundle = "land"}), CADRE_ERROR_UNKNOWN);
    CHECK_ERROR(world, CADRE_ERROR_UNKNOWN,
        "'update' of bundle 'land' is new, and no version of 'update' of bundle 'air'");
    CHECK_OK(REBIND(world, {run_C, "land2", .system = "dig"}));
    CHECK_RUNS(world, "AbC");
    cadre_world_destroy(world);
}

static void a_bundle_cannot_take_over_a_system_of_the_host(void)
{
    cadre_world *const world =
        WORLD({run_a, .origin = "main.c:10"}, {run_b, "air", .system = "dig"});
    CHECK_EQ(REBIND(world, {run_B, "air", .origin = "air.c:3"}), CADRE_ERROR_UNKNOWN);
    CHECK_ERROR(world, CADRE_ERROR_UNKNOWN, "(from air.c:3) is new, and no version of 'update'");
    CHECK_RUNS(world, "ab");
    cadre_world_destroy(world);
}

static void files_tell_them_apart(void)
{
    cadre_world *const world =
        WORLD({run_a, .origin = "src/air.c:10"}, {run_b, .origin = "src/sea.c:10"});
    CHECK_OK(REBIND(world, {run_B, .origin = "C:\\mods\\sea.c:12"}));
    CHECK_RUNS(world, "aB");
    CHECK_OK(REBIND(world, {run_A, .origin = "air.c:9"}, {run_A, .origin = "air.c:9"}));
    CHECK_RUNS(world, "AB");
    CHECK_EQ(REBIND(world, {run_C, .origin = "sea.cpp:10"}), CADRE_ERROR_SCHEMA);
    CHECK_ERROR(world, CADRE_ERROR_SCHEMA, "(from src/air.c:10) or 'update#2' (from src/sea.c:10)");
    cadre_world_destroy(world);
}

static void terms_and_given_names_tell_them_apart(void)
{
    const cadre_term local = {CADRE_TERM_LOCAL, .type = CADRE_TYPE(float)};
    cadre_world *const world =
        WORLD({.run = run_a}, {run_b, .terms = &local}, {run_c, .options.name = "third"});
    CHECK_OK(REBIND(world, {run_B, .terms = &local}));
    CHECK_RUNS(world, "aBc");
    CHECK_OK(REBIND(world, {.run = run_A}));
    CHECK_RUNS(world, "ABc");
    CHECK_OK(REBIND(world, {run_C, .options.name = "third"}));
    CHECK_RUNS(world, "ABC");
    cadre_world_destroy(world);
}

static void a_new_namesake_is_refused(void)
{
    cadre_world *const world = WORLD({.run = run_a});
    CHECK_EQ(REBIND(world, {.run = run_B}, {.run = run_A}), CADRE_ERROR_UNKNOWN);
    CHECK_EQ(REBIND(world, {run_B, .options.name = "other"}), CADRE_ERROR_UNKNOWN);
    CHECK_RUNS(world, "a");
    cadre_world_destroy(world);
}

static void one_system_may_be_added_twice(void)
{
    cadre_world *world = WORLD({.run = run_a}, {.run = run_a}, {run_a, .options.name = "third"});
    CHECK_OK(REBIND(world, {.run = run_A}));
    CHECK_EQ(strlen(left), 0);
    CHECK_RUNS(world, "AAA");
    CHECK_OK(REBIND(world, {.run = run_a}, {.run = run_a}, {.run = run_a}, {.run = run_a}));
    CHECK_RUNS(world, "aaa");
    cadre_world_destroy(world);

    /* A header's system has another address in each library. */
    world = WORLD({run_a, "air", .origin = "game.h:7"}, {run_b, "sea", .origin = "../game.h:7"});
    CHECK_OK(REBIND(world, {run_B, .origin = "game.h:8"}));
    CHECK_RUNS(world, "BB");
    cadre_world_destroy(world);
}

static void each_addition_keeps_a_context_of_its_own(void)
{
    cadre_world *const world = WORLD({run_a, .context = "1"}, {run_a, .context = "2"});
    CHECK_OK(REBIND(world, {run_A, .context = "3"}, {run_A, .context = "4"}));
    CHECK_RUNS(world, "A3A4");
    CHECK_EQ(REBIND(world, {run_a, .context = "5"}), CADRE_ERROR_SCHEMA);
    CHECK_OK(REBIND(world, {run_a, .context = "5", .options.name = "update#2"}));
    CHECK(strcmp(left, "update ") == 0);
    CHECK_RUNS(world, "a3a5");
    cadre_world_destroy(world);
}

static void a_condition_replaces_only_itself(void)
{
    const cadre_system_desc own = {"ready", .run = run_b}, next = {"ready", .run = run_B};
    const cadre_system_desc namesake = {"ready", .run = run_c};
    cadre_world *const world = WORLD({run_a, .options.condition = &own},
        {run_a, .system = "shares", .options.condition = &own},
        {run_a, .system = "apart", .options.condition = &namesake},
        {run_a, .options = {"again", .condition = &namesake}});
    CHECK_OK(REBIND(world, {run_A, .options.condition = &next}));
    CHECK(strcmp(left, "shares apart ready ready ") == 0);
    CHECK_RUNS(world, "BABacacA");
    cadre_world_destroy(world);
}

static void the_host_may_name_and_condition_a_system(void)
{
    const cadre_system_desc ready = {"ready", .run = run_c}, next = {"ready", .run = run_C};
    cadre_world *const world = WORLD({run_a, .options = {"hosted", .condition = &ready}});
    CHECK_OK(REBIND(world, {.run = run_A}));
    CHECK(strcmp(left, "ready ") == 0);
    CHECK_RUNS(world, "cA");
    CHECK_OK(REBIND(world, {run_a, .options.condition = &next}));
    CHECK_RUNS(world, "Ca");
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(what_could_be_either_is_refused);
    RUN(bundles_tell_them_apart);
    RUN(a_bundle_cannot_take_over_a_system_of_the_host);
    RUN(files_tell_them_apart);
    RUN(terms_and_given_names_tell_them_apart);
    RUN(a_new_namesake_is_refused);
    RUN(one_system_may_be_added_twice);
    RUN(each_addition_keeps_a_context_of_its_own);
    RUN(a_condition_replaces_only_itself);
    RUN(the_host_may_name_and_condition_a_system);
    return 0;
}
