/* The order of systems, and steering it: partitions, bundles, enabling, conditions, fixed steps. */
#include "support.h"

#include <math.h>

static char diary[256];

static void note(char letter)
{
    const size_t length = strlen(diary);
    CHECK(length + 1 < sizeof diary);
    diary[length] = letter;
    diary[length + 1] = '\0';
}

#define CHECK_DIARY(wanted) \
    (CHECK_CONTAINS(diary, wanted), CHECK_EQ(strlen(diary), strlen(wanted)), diary[0] = '\0')

static void sign(const cadre_chunk *chunk)
{
    note((char)*(const uint32_t *)chunk->args[1]);
    ++*(uint32_t *)chunk->args[0];
}

/* Adds a system that is named by one letter, notes it, and counts in the global Word. */
static void add(cadre_schema *schema, const char *name, cadre_system_options options)
{
    static const cadre_term terms[] = {{.kind = CADRE_TERM_WRITE_GLOBAL, .type = &word_type},
        {.kind = CADRE_TERM_PARAMS, .type = &word_type}};
    const uint32_t letter = (uint32_t)name[0];
    options.name = name;
    options.params = (cadre_value){&word_type, &letter};
    cadre_schema_add_system(schema, &(cadre_system_desc){"sign", NULL, terms, 2, sign, NULL},
        &options);
}

#define ADD(schema, name, ...) add(schema, name, (cadre_system_options){__VA_ARGS__})
#define PARTITION(schema, ...) \
    cadre_schema_add_partition(schema, &(cadre_partition_desc){__VA_ARGS__})

static cadre_world *staged_world(uint32_t threads)
{
    cadre_schema *schema = sample_schema();
    ADD(schema, "r", .partition = "render");
    ADD(schema, "a", .after = "input");
    ADD(schema, "b", 0);
    ADD(schema, "p", .partition = "physics");
    ADD(schema, "i", .partition = "input");
    ADD(schema, "q", .partition = "physics");
    ADD(schema, "z", .before = "input , render");
    PARTITION(schema, .name = "empty", .before = "render");
    PARTITION(schema, .name = "physics", .after = "input");
    PARTITION(schema, .name = "physics", .before = "empty");
    return make_world(schema, threads, NULL);
}

static void test_constraints_adjust_registration(void)
{
    for (uint32_t threads = 1; threads <= 3; threads += 2) {
        cadre_world *world = staged_world(threads);
        CHECK_OK(cadre_tick(world));
        CHECK_DIARY("bziapqr");
        for (uint32_t i = 0; i < cadre_system_count(world); i++)
            note(cadre_system_describe(world, i).name[0]);
        CHECK_DIARY("bziapqr");
        uint32_t position = 0;
        CHECK(cadre_system_find(world, "p", &position) && position == 4);
        CHECK(strcmp(cadre_system_describe(world, position).partition, "physics") == 0);
        CHECK(!cadre_system_find(world, "nobody", &position));
        CHECK(!cadre_system_describe(world, 7).name);
        CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "position 7");
        cadre_world_destroy(world);
    }
}

static void test_bad_constraints_are_refused(void)
{
    cadre_schema *schema = sample_schema();
    ADD(schema, "x", .after = "c");
    PARTITION(schema, .name = "a", .before = "b", .after = "c");
    PARTITION(schema, .name = "b");
    PARTITION(schema, .name = "c", .after = "b");
    check_refused(schema, CADRE_ERROR_CYCLE,
        "cycle: partition 'a' -> partition 'b' -> partition 'c' -> partition 'a'");

    schema = sample_schema();
    ADD(schema, "x", .before = "a", .after = "b");
    PARTITION(schema, .name = "a", .before = "b");
    PARTITION(schema, .name = "b");
    check_refused(schema, CADRE_ERROR_CYCLE,
        "system 'x' -> partition 'a' -> partition 'b' -> system 'x'");

    schema = sample_schema();
    ADD(schema, "x", .partition = "a", .after = "a");
    check_refused(schema, CADRE_ERROR_CYCLE, "system 'x' -> partition 'a' -> system 'x'");

    schema = sample_schema();
    PARTITION(schema, .name = "a", .after = "a");
    check_refused(schema, CADRE_ERROR_CYCLE, "cycle: partition 'a' -> partition 'a'");

    schema = sample_schema();
    ADD(schema, "x", .partition = "render", .after = "phisics");
    ADD(schema, "y", .partition = "physics");
    check_refused(schema, CADRE_ERROR_UNKNOWN,
        "'after' of system 'x': there is no partition or system 'phisics'; did you mean "
        "'physics'?");

    schema = sample_schema();
    PARTITION(schema, .name = "a", .before = "b");
    check_refused(schema, CADRE_ERROR_UNKNOWN, "'before' of partition 'a'");

    schema = sample_schema();
    ADD(schema, "x", .partition = "a,b");
    check_refused(schema, CADRE_ERROR_SCHEMA, "a,b");
}

static void check_order(cadre_schema *schema, const char *wanted)
{
    cadre_world *const world = make_world(schema, 2, NULL);
    CHECK_OK(cadre_tick(world));
    CHECK_DIARY(wanted);
    cadre_world_destroy(world);
}

static void test_constraints_name_systems(void)
{
    cadre_schema *schema = sample_schema();
    ADD(schema, "a", .after = "c, late");
    ADD(schema, "b", 0);
    ADD(schema, "c", 0);
    ADD(schema, "l", .partition = "late");
    ADD(schema, "d", .before = "b");
    PARTITION(schema, .name = "late", .after = "b");
    check_order(schema, "cdbla");

    /* A partition's name comes first. */
    schema = sample_schema();
    ADD(schema, "x", .after = "p");
    ADD(schema, "q", .partition = "p");
    ADD(schema, "p", 0);
    check_order(schema, "qxp");

    schema = sample_schema();
    ADD(schema, "x", .after = "y");
    ADD(schema, "y", .partition = "p");
    ADD(schema, "z", .before = "p", .after = "x");
    check_refused(schema, CADRE_ERROR_CYCLE,
        "system 'x' -> system 'z' -> partition 'p' -> system 'y' -> system 'x'");

    schema = sample_schema();
    ADD(schema, "x", .before = "x");
    check_refused(schema, CADRE_ERROR_CYCLE, "cycle: system 'x' -> system 'x'");

    schema = sample_schema();
    ADD(schema, "steer", .before = "mvoe");
    ADD(schema, "move", .partition = "physics");
    check_refused(schema, CADRE_ERROR_UNKNOWN, "or system 'mvoe'; did you mean 'move'?");
}

static void idle(const cadre_chunk *chunk)
{
    (void)chunk;
}

static cadre_schema *observed_schema(const char *before_observer)
{
    cadre_schema *const schema = sample_schema();
    ADD(schema, "a", .after = "o");
    ADD(schema, "b", .before = before_observer);
    cadre_schema_add_system(schema, &(cadre_system_desc){"o", .run = idle},
        &(cadre_system_options){.observer = true});
    return schema;
}

static void test_naming_an_observer_moves_only_that(void)
{
    cadre_world *const world = make_world(observed_schema(NULL), 1, NULL);
    for (uint32_t i = 0; i < 3; i++)
        note(cadre_system_describe(world, i).name[0]);
    CHECK_DIARY("oab");
    cadre_world_destroy(world);
    check_refused(observed_schema("o"), CADRE_ERROR_CYCLE, "an observer cannot change the order");
}

static void sign_for_module(const cadre_chunk *chunk)
{
    note(*(const char *)chunk->context);
}

/* `context` is two letters. */
static void declare_module(void *context, cadre_schema *schema)
{
    static const cadre_term term = {.kind = CADRE_TERM_WRITE_GLOBAL, .type = &word_type};
    cadre_schema_add_system(schema,
        &(cadre_system_desc){"draw", NULL, &term, 1, sign_for_module, (char *)context + 1},
        &(cadre_system_options){.after = "update"});
    cadre_schema_add_system(schema,
        &(cadre_system_desc){"update", NULL, &term, 1, sign_for_module, context}, NULL);
}

static void test_a_bundle_means_its_own_system(void)
{
    static char land[] = "lL", sea[] = "sS";
    cadre_schema *const schema = sample_schema();
    cadre_schema_add_bundle(schema, &(cadre_bundle){"land", declare_module, .context = land});
    cadre_schema_add_bundle(schema, &(cadre_bundle){"sea", declare_module, .context = sea});
    check_order(schema, "lLsS");
}

static void test_partitions_run_alone(void)
{
    for (uint32_t threads = 1; threads <= 2; threads++) {
        cadre_world *world = staged_world(threads);
        const cadre_archetype archetype = archetype_of(world, "A");
        CHECK_OK(cadre_delete(world, archetype, cadre_create(world, archetype, NULL)));
        CHECK_OK(cadre_tick_partition(world, "physics"));
        CHECK_DIARY("pq");
        CHECK_EQ(cadre_archetype_describe(world, archetype).deleting, 0);
        CHECK_OK(cadre_enable_system(world, "p", false));
        CHECK_OK(cadre_tick_partition(world, "render, physics,empty"));
        CHECK_DIARY("qr");
        CHECK_EQ(cadre_tick_partition(world, "physics,rendr"), CADRE_ERROR_UNKNOWN);
        CHECK_ERROR(world, CADRE_ERROR_UNKNOWN, "did you mean 'render'?");
        CHECK_EQ(cadre_tick_partition(world, NULL), CADRE_ERROR_ARGUMENT);
        CHECK_DIARY("");
        CHECK_VALID(world);
        cadre_world_destroy(world);
    }
}

static void test_enabling_is_state(void)
{
    cadre_world *world = staged_world(2);
    const uint64_t hash = cadre_hash(world);
    CHECK_EQ(cadre_enable_partition(world, "physics,nothing", false), CADRE_ERROR_UNKNOWN);
    CHECK_EQ(cadre_enable_system(world, "qq", false), CADRE_ERROR_UNKNOWN);
    CHECK_ERROR(world, CADRE_ERROR_UNKNOWN, "did you mean 'q'?");
    CHECK_EQ(cadre_enable_system(world, NULL, false), CADRE_ERROR_ARGUMENT);
    CHECK(cadre_hash(world) == hash);
    CHECK_OK(cadre_enable_partition(world, "physics", false));
    CHECK(cadre_hash(world) != hash);
    CHECK_OK(cadre_save(world, "enabled.cadre"));
    CHECK_OK(cadre_enable_partition(world, "physics", true));
    CHECK(cadre_hash(world) == hash);
    CHECK_OK(cadre_load(world, "enabled.cadre"));
    CHECK_EQ(remove("enabled.cadre"), 0);
    CHECK(!cadre_system_describe(world, 4).enabled);
    CHECK_OK(cadre_tick(world));
    CHECK_DIARY("bziar");
    cadre_world_destroy(world);
}

static void is_even(const cadre_chunk *chunk)
{
    *chunk->verdict = *(const uint32_t *)chunk->args[0] % 2 == 0;
}

static void test_conditions_see_earlier_systems(void)
{
    static const cadre_term term = {.kind = CADRE_TERM_READ_GLOBAL, .type = &word_type};
    static const cadre_system_desc even = {"is_even", NULL, &term, 1, is_even, NULL};
    for (uint32_t threads = 1; threads <= 2; threads++) {
        cadre_schema *schema = sample_schema();
        ADD(schema, "a", 0);
        ADD(schema, "b", .condition = &even);
        ADD(schema, "c", .disabled = true);
        cadre_world *world = make_world(schema, threads, NULL);
        for (int tick = 0; tick < 3; tick++)
            CHECK_OK(cadre_tick(world));
        CHECK_DIARY("aabab");
        cadre_world_destroy(world);
    }
}

typedef struct module {
    const char *name;
    const cadre_bundle *needs;
} module;

static void declare(void *context, cadre_schema *schema)
{
    const module *self = context;
    if (self->needs)
        cadre_schema_add_bundle(schema, self->needs);
    ADD(schema, self->name, 0);
}

static cadre_status populate(void *context, cadre_world *world)
{
    note(((const module *)context)->name[0]);
    return cadre_create_many(world, archetype_of(world, "A"), 1, &(cadre_row){0}, NULL);
}

static void test_a_shared_bundle_comes_once(void)
{
    const cadre_bundle base = {"base", declare, populate, &(module){"b", NULL}};
    cadre_schema *schema = sample_schema();
    cadre_schema_add_bundle(schema,
        &(cadre_bundle){"left", declare, populate, &(module){"l", &base}});
    cadre_schema_add_bundle(schema,
        &(cadre_bundle){"right", declare, populate, &(module){"r", &base}});
    cadre_world *world = make_world(schema, 2, NULL);
    CHECK_DIARY("blr");
    CHECK_EQ(cadre_count(world, archetype_of(world, "A")), 3);
    CHECK_OK(cadre_tick(world));
    CHECK_DIARY("blr");
    cadre_world_destroy(world);
}

static void test_fixed_step_loses_no_tick(void)
{
    cadre_world *world = make_world(sample_schema(), 1, NULL);
    for (uint32_t frames = 1; frames <= 240; frames++) {
        cadre_stepper exact = {.rate = 60};
        cadre_stepper rounded = {.rate = 60};
        uint32_t ticks = 0;
        for (uint32_t frame = 0; frame < frames; frame++) {
            CHECK_OK(cadre_advance(world, &exact, 1.0 / frames));
            CHECK_OK(cadre_advance(world, &rounded, (double)(1.0F / (float)frames)));
            CHECK(exact.ticks == rounded.ticks && exact.fraction < 1 && exact.fraction >= -0.001);
            CHECK(frames != 30 || exact.ticks == 2);
            ticks += exact.ticks;
        }
        CHECK_EQ(ticks, 60);
    }
    cadre_world_destroy(world);
}

static void test_fixed_step_limits(void)
{
    cadre_world *world = staged_world(1);
    cadre_stepper stepper = {.rate = 4, .partitions = "input"};
    CHECK_OK(cadre_advance(world, &stepper, 0.625));
    CHECK_DIARY("ii");
    CHECK(stepper.fraction == 0.5);
    const double bad[] = {-1, (double)NAN, (double)INFINITY};
    for (uint32_t i = 0; i < LENGTH(bad); i++) {
        CHECK_EQ(cadre_advance(world, &stepper, bad[i]), CADRE_ERROR_ARGUMENT);
        CHECK_EQ(cadre_advance(world, &(cadre_stepper){.rate = bad[i]}, 1), CADRE_ERROR_ARGUMENT);
        CHECK_EQ(cadre_advance(world, &(cadre_stepper){.rate = 1, .fraction = bad[i]}, 1),
            CADRE_ERROR_ARGUMENT);
    }
    CHECK_EQ(cadre_advance(world, NULL, 1), CADRE_ERROR_ARGUMENT);
    CHECK(stepper.fraction == 0.5);
    CHECK_OK(cadre_advance(world, &stepper, 1e308));
    CHECK_DIARY("iiii");
    stepper.max_ticks = 1;
    CHECK_OK(cadre_advance(world, &stepper, 1));
    CHECK_OK(cadre_advance(world, &stepper, 0));
    CHECK_DIARY("i");
    cadre_world_destroy(world);
}

static cadre_world *misused;

static void delete_a_stranger(const cadre_chunk *chunk)
{
    const char *name = chunk->context;
    cadre_defer_delete(chunk, cadre_chunk_resolve_archetype(chunk, name, NULL), 99);
}

static void use_the_world(const cadre_chunk *chunk)
{
    (void)chunk;
    CHECK_EQ(cadre_tick(misused), CADRE_ERROR_BUSY);
    CHECK_EQ(cadre_enable_system(misused, "z", false), CADRE_ERROR_BUSY);
    CHECK_EQ(cadre_flush(misused), CADRE_ERROR_BUSY);
}

static void note_error(void *context, const cadre_error *error)
{
    (void)context;
    if (error->status == CADRE_ERROR_BUSY)
        note('!');
    else
        note(strstr(error->message, "first") ? '1' : '2');
}

/* The inline host runs the second system before the first. */
static void test_errors_come_in_schedule_order(void)
{
    static char names[][2] = {"A", "C"};
    for (uint32_t threads = 1; threads <= 3; threads++) {
        cadre_schema *schema = sample_schema();
        for (int i = 0; i < 2; i++) {
            const cadre_term term = {.kind = CADRE_TERM_COMMANDS, .archetype = names[i]};
            cadre_schema_add_system(schema,
                &(cadre_system_desc){
                    i ? "second" : "first", NULL, &term, 1, delete_a_stranger, names[i]},
                NULL);
        }
        cadre_schema_add_system(schema, &(cadre_system_desc){.name = "rude", .run = use_the_world},
            NULL);
        ADD(schema, "z", 0);
        host jobs;
        misused =
            world_with(schema, (cadre_world_desc){.threads = threads,
                                   .always_parallel = true,
                                   .jobs = host_jobs(&jobs, threads == 2 ? HOST_INLINE : HOST_NONE),
                                   .log = note_error});
        CHECK_EQ(cadre_tick(misused), CADRE_ERROR_REFERENCE);
        CHECK_ERROR(misused, CADRE_ERROR_REFERENCE, "first");
        CHECK_DIARY("z12!");
        CHECK_OK(cadre_enable_system(misused, "first", false));
        CHECK_OK(cadre_enable_system(misused, "second", false));
        CHECK_EQ(cadre_advance(misused, &(cadre_stepper){.rate = 2}, 1), CADRE_ERROR_BUSY);
        /* The call that is named is neither the first nor the last, which timing could change. */
        CHECK_ERROR(misused, CADRE_ERROR_BUSY, "cadre_enable_system");
        CHECK_OK(cadre_enable_system(misused, "rude", false));
        CHECK_OK(cadre_tick(misused));
        CHECK_DIARY("zzz");
        CHECK_VALID(misused);
        cadre_world_destroy(misused);
    }
}

static void test_bad_worlds_are_refused(void)
{
    cadre_error error;
    cadre_schema *schema = sample_schema();
    CHECK(!cadre_world_create(schema, &(cadre_world_desc){.threads = CADRE_MAX_THREADS + 1},
        &error));
    CHECK_EQ(error.status, CADRE_ERROR_LIMIT);
    CHECK(!cadre_world_create(schema, &(cadre_world_desc){.jobs = {.enqueue = host_enqueue}},
        &error));
    CHECK_CONTAINS(error.message, "both enqueue and finish");
    cadre_schema_destroy(schema);
    CHECK_EQ(cadre_tick(NULL), CADRE_ERROR_ARGUMENT);
    CHECK_EQ(cadre_flush(NULL), CADRE_ERROR_ARGUMENT);
    CHECK_EQ(cadre_system_count(NULL), 0);
}

static void test_failing_allocations(void)
{
    cadre_schema *schema = sample_schema();
    for (int i = 0; i < 70; i++) {
        char name[8];
        snprintf(name, sizeof name, "s%d", i);
        ADD(schema, name, .partition = i % 2 ? "odd" : "even", .after = i % 2 ? "even" : NULL);
    }
    check_making_survives(schema, 2);
}

int main(void)
{
    RUN(test_constraints_adjust_registration);
    RUN(test_bad_constraints_are_refused);
    RUN(test_constraints_name_systems);
    RUN(test_naming_an_observer_moves_only_that);
    RUN(test_a_bundle_means_its_own_system);
    RUN(test_partitions_run_alone);
    RUN(test_enabling_is_state);
    RUN(test_conditions_see_earlier_systems);
    RUN(test_a_shared_bundle_comes_once);
    RUN(test_fixed_step_loses_no_tick);
    RUN(test_fixed_step_limits);
    RUN(test_errors_come_in_schedule_order);
    RUN(test_bad_worlds_are_refused);
    RUN(test_failing_allocations);
    return 0;
}
