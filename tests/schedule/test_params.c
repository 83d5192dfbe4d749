/* Changing a system's parameters, which are state just while they differ from the schema's. */
#include "check.h"

CADRE_STRUCT(Tuning, CADRE_FIELD(int32_t, step), CADRE_FIELD(cadre_string, label));
CADRE_STRUCT(Total, CADRE_FIELD(int32_t, sum));

CADRE_CONDITION(tuned, CADRE_PARAMS(Tuning, tuning))
{
    return tuning->step != 13;
}

CADRE_SYSTEM(add, CADRE_PARAMS(Tuning, tuning), CADRE_WRITE_GLOBAL(Total, total))
{
    total->sum += tuning->step + 1000 * (int32_t)tuning->label.length;
}

/* The same, as it would be written without parameters. */
CADRE_SYSTEM(add_one, CADRE_WRITE_GLOBAL(Total, total))
{
    total->sum++;
}

CADRE_SYSTEM(look, CADRE_PARAMS(int32_t, zoom))
{
    CHECK(*zoom >= 0);
}

static cadre_schema *schema_of(int32_t step)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_GLOBAL(schema, Total);
    CADRE_ADD_SYSTEM(schema, add, .params = CADRE_VALUE(Tuning, .step = step),
        .condition = CADRE_IF(tuned));
    CADRE_ADD_SYSTEM(schema, look, .observer = true);
    return schema;
}

static cadre_world *plain_world(void)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_GLOBAL(schema, Total);
    CADRE_ADD_SYSTEM(schema, add_one, .name = "add");
    return make_world(schema, 1, NULL);
}

static cadre_status tune(cadre_world *world, int32_t step, const char *label)
{
    Tuning tuning = {step, {0}};
    CHECK_OK(cadre_string_set(&tuning.label, label));
    const cadre_status status = CADRE_SET_PARAMS(world, "add", Tuning, tuning);
    cadre_string_drop(&tuning.label);
    return status;
}

/* What one more tick adds. */
static int32_t gain(cadre_world *world)
{
    const int32_t before = CADRE_GET_GLOBAL(world, Total)->sum;
    CHECK_OK(cadre_tick(world));
    return CADRE_GET_GLOBAL(world, Total)->sum - before;
}

typedef struct save {
    unsigned char bytes[1024];
    size_t size;
} save;

static save save_of(cadre_world *world)
{
    save made;
    CHECK_OK(cadre_save_memory(world, made.bytes, sizeof made.bytes, &made.size));
    return made;
}

static void unchanged_ones_are_no_state(void)
{
    cadre_world *const world = make_world(schema_of(1), 1, NULL), *const plain = plain_world();
    const save first = save_of(plain);
    for (int round = 0; round < 2; round++) {
        CHECK(cadre_hash(world) == cadre_hash(plain));
        check_saves_as(world, first.bytes, first.size);
        CHECK_OK(tune(world, 2, "x"));
        cadre_desync desync;
        CHECK(cadre_hash(world) != cadre_hash(plain));
        CHECK_OK(cadre_compare(world, plain, &desync));
        CHECK_CONTAINS(desync.message, "parameters of system add");
        CHECK_OK(tune(world, 1, ""));
        CHECK_OK(CADRE_SET_PARAMS(world, "look", int32_t, 5));
    }
    cadre_world_destroy(world);
    cadre_world_destroy(plain);
}

static void they_reach_the_system_and_its_condition(void)
{
    cadre_world *const world = make_world(schema_of(1), 2, NULL);
    const Tuning *const shown = CADRE_GET_PARAMS(world, "add", Tuning);
    for (int i = 0; i < 5; i++)
        CHECK_EQ(gain(world), 1);
    CHECK_OK(tune(world, 13, ""));
    CHECK_EQ(gain(world), 0);
    CHECK_OK(tune(world, 5, "ab"));
    Tuning edited = *shown; /* which shares the string */
    edited.step++;
    CHECK_OK(CADRE_SET_PARAMS(world, "add", Tuning, edited));
    CHECK_EQ(gain(world), 2006);
    CHECK(shown->step == 6 && strcmp(shown->label.text, "ab") == 0);

    cadre_schema *const fresh = schema_of(9);
    CHECK_OK(cadre_rebind(world, fresh));
    cadre_schema_destroy(fresh);
    CHECK_EQ(gain(world), 2006);
    cadre_world_destroy(world);
}

static void rollback_and_clones_carry_them(void)
{
    test_heap heap = {0};
    cadre_world *const world = make_world(schema_of(1), 1, &heap);
    cadre_snapshot *const before = cadre_snapshot_create(world);
    CHECK_OK(tune(world, 2, "x"));
    CHECK_OK(CADRE_SET_PARAMS(world, "look", int32_t, 5));
    cadre_snapshot *const after = cadre_snapshot_create(world);
    cadre_world *const clone = cadre_world_clone(world, NULL);
    CHECK_OK(tune(world, 3, "yy"));
    CHECK_EQ(gain(clone), 1002);
    CHECK_OK(cadre_snapshot_restore(world, after));
    CHECK_EQ(gain(world), 1002);
    CHECK_OK(cadre_snapshot_restore(world, before));
    CHECK_EQ(gain(world), 1);
    CHECK_EQ(*CADRE_GET_PARAMS(world, "look", int32_t), 5);
    CHECK_EQ(*CADRE_GET_PARAMS(clone, "look", int32_t), 0);
    CHECK_OK(cadre_snapshot_take(world, after));
    CHECK_OK(cadre_snapshot_restore(clone, after));
    CHECK_EQ(gain(clone), 1);
    cadre_snapshot_destroy(before);
    cadre_snapshot_destroy(after);
    cadre_world_destroy(clone);
    cadre_world_destroy(world);
    CHECK_EQ(heap.blocks, 0);
}

static void only_changed_ones_keep_a_snapshot_from_another_schema(void)
{
    test_heap heap = {0};
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_GLOBAL(schema, Total);
    CADRE_ADD_SYSTEM(schema, look, .name = "add");
    cadre_world *const world = make_world(schema_of(1), 1, &heap), *const later =
                                                                       make_world(schema_of(7), 1,
                                                                           NULL);
    cadre_world *const unlike[] = {plain_world(), make_world(schema, 1, NULL)};
    cadre_snapshot *const own = cadre_snapshot_create(world);
    for (uint32_t i = 0; i < LENGTH(unlike); i++) {
        cadre_snapshot *const foreign = cadre_snapshot_create(unlike[i]);
        CHECK_OK(cadre_snapshot_restore(unlike[i], own));
        CHECK_OK(tune(world, 2, "x"));
        CHECK_OK(cadre_snapshot_take(world, own));
        CHECK_EQ(cadre_snapshot_restore(unlike[i], own), CADRE_ERROR_INCOMPATIBLE);
        CHECK_ERROR(unlike[i], CADRE_ERROR_INCOMPATIBLE, "the parameters of system 'add'");
        CHECK_EQ(cadre_snapshot_take(world, foreign), CADRE_ERROR_INCOMPATIBLE);
        CHECK_OK(cadre_snapshot_restore(later, own));
        CHECK_EQ(gain(later), 1002);

        CHECK_OK(cadre_snapshot_restore(world, foreign));
        CHECK_EQ(gain(world), 1);
        CHECK_OK(cadre_snapshot_take(unlike[i], own));
        CHECK_OK(cadre_snapshot_restore(later, own));
        CHECK_EQ(gain(later), 7);
        cadre_snapshot_destroy(foreign);
        cadre_world_destroy(unlike[i]);
    }
    cadre_snapshot_destroy(own);
    cadre_world_destroy(later);
    cadre_world_destroy(world);
    CHECK_EQ(heap.blocks, 0);
}

static bool note_difference(void *context, const cadre_difference *difference)
{
    (void)snprintf(context, 200, "%s", difference->message);
    return true;
}

static void saves_hold_only_changed_ones(void)
{
    char heard[200] = "";
    const cadre_load_options options = {.report = note_difference, .report_context = heard};
    cadre_world *const world = make_world(schema_of(1), 1, NULL);
    const save untouched = save_of(world);
    CHECK_OK(tune(world, 2, "x"));
    const save changed = save_of(world);

    cadre_world *const later = make_world(schema_of(7), 1, NULL);
    CHECK_OK(cadre_load_memory(later, changed.bytes, changed.size, &options));
    CHECK(cadre_hash(later) == cadre_hash(world));
    CHECK_EQ(gain(later), 1002);
    CHECK_OK(cadre_load_memory(later, untouched.bytes, untouched.size, &options));
    CHECK_EQ(gain(later), 7);
    CHECK_EQ(heard[0], 0);

    cadre_world *const plain = plain_world();
    CHECK_OK(cadre_load_memory(plain, changed.bytes, changed.size, &options));
    CHECK_CONTAINS(heard, "add is a saved set of parameters that the schema lacks");

    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_GLOBAL(schema, Total);
    CADRE_ADD_SYSTEM(schema, add, .name = "sum", .alias = "add");
    cadre_world *const renamed = make_world(schema, 1, NULL);
    CHECK_OK(cadre_load_memory(renamed, changed.bytes, changed.size, NULL));
    CHECK_EQ(gain(renamed), 1002);

    cadre_world *const opened = cadre_world_open_memory(changed.bytes, changed.size, NULL, NULL);
    CHECK(opened && cadre_hash(opened) == cadre_hash(world));
    check_saves_as(opened, changed.bytes, changed.size);
    cadre_world *const all[] = {world, later, plain, renamed, opened};
    for (uint32_t i = 0; i < LENGTH(all); i++)
        cadre_world_destroy(all[i]);
}

static void each_failed_allocation_changes_nothing(void)
{
    check_making_survives(schema_of(1), 1);
    test_heap heap = {0};
    cadre_world *const world = make_world(schema_of(1), 1, &heap);
    CHECK_OK(tune(world, 2, "x"));
    const save changed = save_of(world);
    for (size_t call = 1; heap.fail_at = heap.calls + call, tune(world, 3, "yy") != CADRE_OK;
         call++)
        CHECK_EQ(CADRE_GET_PARAMS(world, "add", Tuning)->label.length, 1);
    CHECK(heap.failures >= 2);
    for (size_t call = 1;; call++) {
        heap.fail_at = heap.calls + call;
        if (cadre_load_memory(world, changed.bytes, changed.size, NULL) == CADRE_OK)
            break;
        CHECK_EQ(CADRE_GET_PARAMS(world, "add", Tuning)->step, 3);
    }
    heap.fail_at = 0;
    CHECK_EQ(gain(world), 1002);
    cadre_world_destroy(world);
    CHECK_EQ(heap.blocks, 0);
}

static void mistakes_are_refused_by_name(void)
{
    cadre_world *const world = make_world(schema_of(1), 1, NULL), *const plain = plain_world();
    CHECK(!CADRE_GET_PARAMS(world, "ad", Tuning));
    CHECK_ERROR(world, CADRE_ERROR_UNKNOWN, "did you mean 'add'?");
    CHECK_EQ(CADRE_SET_PARAMS(world, "add", int32_t, 1), CADRE_ERROR_LAYOUT);
    CHECK_ERROR(world, CADRE_ERROR_LAYOUT, "the parameters of system 'add': ");
    CHECK_EQ(cadre_set_params(world, "add", CADRE_TYPE(Tuning), NULL, NULL), CADRE_ERROR_ARGUMENT);
    CHECK(!cadre_get_params(world, NULL, NULL, NULL));
    CHECK_EQ(tune(plain, 1, ""), CADRE_ERROR_ARGUMENT);
    CHECK_ERROR(plain, CADRE_ERROR_ARGUMENT, "system 'add' takes no parameters");
    cadre_world_destroy(world);
    cadre_world_destroy(plain);
}

int main(void)
{
    RUN(unchanged_ones_are_no_state);
    RUN(they_reach_the_system_and_its_condition);
    RUN(rollback_and_clones_carry_them);
    RUN(only_changed_ones_keep_a_snapshot_from_another_schema);
    RUN(saves_hold_only_changed_ones);
    RUN(each_failed_allocation_changes_nothing);
    RUN(mistakes_are_refused_by_name);
    return 0;
}
