/* Fails each allocation in turn, from the schema's first to the scene's last. The call that fails
 * says so, leaves a valid world with the hash that it had, and succeeds when retried. The scene
 * then runs to its end, which is that of an undisturbed run, and nothing leaks.
 *
 * A tick that fails is not cut short, so it does change the world. The scene goes on from there,
 * with no hashes to compare, and is then played again with that tick rolled back and retried. */
#include "town.h"

enum {
    MAX_STEPS = 48
};

/* One run of a scene. */
typedef struct story {
    test_heap heap;
    cadre_world *world, *clone;
    cadre_snapshot *snapshot;
    PersonRef root;
    unsigned char save[8192];
    size_t save_size;
} story;

typedef struct scene {
    void (*declare)(cadre_schema *schema);
    cadre_status (*take_step)(story *s, uint32_t step);
    uint32_t steps;
    uint32_t first_tick, ticks_end; /* the steps that are ticks */
    uint32_t threads;
} scene;

/* The states of an undisturbed run: before each step, and after the last. */
typedef struct history {
    uint64_t hashes[MAX_STEPS + 1];
    cadre_snapshot *before_tick[MAX_STEPS];
} history;

static bool is_tick(const scene *play, uint32_t step)
{
    return step >= play->first_tick && step < play->ticks_end;
}

static cadre_schema *make_schema(story *s, void (*declare)(cadre_schema *))
{
    const cadre_allocator allocator = test_allocator(&s->heap);
    cadre_schema *schema = cadre_schema_create_with(&allocator);
    declare(schema);
    return schema;
}

static bool try_world(story *s, const scene *play, const cadre_schema *schema)
{
    const cadre_world_desc desc = {.threads = play->threads,
        .always_parallel = play->threads > 1,
        .allocator = test_allocator(&s->heap),
        .log = quiet_log};
    const size_t bytes = s->heap.bytes;
    cadre_error error;
    s->world = cadre_world_create(schema, &desc, &error);
    if (s->world)
        return true;
    CHECK_EQ(s->heap.failures, 1);
    CHECK_CONTAINS(error.message, "memory");
    CHECK_EQ(error.status, schema ? CADRE_ERROR_MEMORY : CADRE_ERROR_ARGUMENT);
    CHECK_EQ(s->heap.bytes, bytes);
    return false;
}

static void begin_story(story *s, const scene *play)
{
    cadre_schema *schema = make_schema(s, play->declare);
    const bool spoilt = s->heap.failures > 0; /* a schema keeps its first error */
    if (!try_world(s, play, schema)) {
        if (spoilt) {
            cadre_schema_destroy(schema);
            CHECK_EQ(s->heap.bytes, 0);
            schema = make_schema(s, play->declare);
        }
        CHECK(try_world(s, play, schema));
        CHECK_VALID(s->world);
    }
    cadre_schema_destroy(schema);
}

static void end_story(story *s)
{
    s->heap.fail_at = 0;
    CHECK_VALID(s->world);
    if (s->clone)
        CHECK_VALID(s->clone);
    cadre_snapshot_destroy(s->snapshot);
    cadre_world_destroy(s->clone);
    cadre_world_destroy(s->world);
    CHECK_EQ(s->heap.bytes, 0);
}

typedef enum outcome {
    NOT_REACHED,
    RECOVERED,
    DIVERGED /* by a failed tick that was not rolled back */
} outcome;

static outcome tell_story(const scene *play, const history *past, size_t fail_at, bool roll_back)
{
    story s = {.heap = {.fail_at = fail_at}};
    bool comparable = true;
    uint32_t steps_since_failure = 0;
    begin_story(&s, play);
    CHECK(s.heap.failures == 0 || cadre_hash(s.world) == past->hashes[0]);
    for (uint32_t step = 0; step < play->steps; step++) {
        const size_t earlier_failures = s.heap.failures;
        const cadre_status status = play->take_step(&s, step);
        if (status != CADRE_OK) {
            CHECK_EQ(earlier_failures, 0);
            CHECK_EQ(s.heap.failures, 1);
            CHECK_EQ(status, CADRE_ERROR_MEMORY);
            CHECK_ERROR(s.world, CADRE_ERROR_MEMORY, "out of memory");
            CHECK_VALID(s.world);
            comparable = roll_back || !is_tick(play, step);
            if (roll_back && is_tick(play, step))
                CHECK_OK(cadre_snapshot_restore(s.world, past->before_tick[step]));
            CHECK(!comparable || cadre_hash(s.world) == past->hashes[step]);
            CHECK_OK(play->take_step(&s, step));
        }
        /* Hashes are slow, so only the steps near the failure are compared, and the end. */
        if (comparable && s.heap.failures > 0 && steps_since_failure++ < 3)
            CHECK(cadre_hash(s.world) == past->hashes[step + 1]);
    }
    s.heap.fail_at = 0;
    CHECK(!comparable || cadre_hash(s.world) == past->hashes[play->steps]);
    end_story(&s);
    if (s.heap.failures == 0)
        return NOT_REACHED;
    return comparable ? RECOVERED : DIVERGED;
}

/* Returns the number of allocations. With threads, it and their order may vary from run to run. */
static size_t fail_each_allocation(const scene *play)
{
    story undisturbed = {0};
    history past = {0};
    CHECK(play->steps <= MAX_STEPS);
    begin_story(&undisturbed, play);
    past.hashes[0] = cadre_hash(undisturbed.world);
    for (uint32_t step = 0; step < play->steps; step++) {
        if (is_tick(play, step))
            past.before_tick[step] = cadre_snapshot_create(undisturbed.world);
        CHECK_OK(play->take_step(&undisturbed, step));
        past.hashes[step + 1] = cadre_hash(undisturbed.world);
    }

    size_t count = 0;
    for (outcome end; (end = tell_story(play, &past, count + 1, false)) != NOT_REACHED; count++) {
        if (end == DIVERGED)
            (void)tell_story(play, &past, count + 1, true);
    }
    printf("%u allocations\n", (unsigned)count);

    for (uint32_t step = 0; step < play->steps; step++)
        cadre_snapshot_destroy(past.before_tick[step]);
    end_story(&undisturbed);
    return count;
}

static cadre_status use_everything(story *s, uint32_t step)
{
    cadre_world *world = s->world;
    uint32_t key;
    switch (step) {
    case 0:
        return cadre_key_intern(world, CADRE_COMPONENT_OF(world, House, stock), "wood", &key);
    case 1:
        return CADRE_ROOT_ADD(world, PersonRef, &s->root, .on_delete = CADRE_CLEAR);
    case 2:
        s->snapshot = cadre_snapshot_create(world);
        return town_made(world, s->snapshot != NULL);
    case 3:
        return cadre_save_memory(world, s->save, sizeof s->save, &s->save_size);
    case 4:
        return CADRE_RESERVE(world, House, 600);
    case 5:
        return CADRE_SORT(world, House, CADRE_BY_PRESENCE(name));
    case 6:
        return cadre_snapshot_take(world, s->snapshot);
    case 7:
        return cadre_load_memory(world, s->save, s->save_size, NULL);
    case 8:
        return cadre_snapshot_restore(world, s->snapshot);
    case 9:
        s->clone = cadre_world_clone(world, NULL);
        return town_made(world, s->clone != NULL);
    case 10:
        return town_made(world, CADRE_GET_HOLDERS(world, Person, home, (HouseRef){1}).refs != NULL);
    case 11:
        return cadre_timeline_start(world, 16);
    default:
        return CADRE_COMPACT(world, Person);
    }
}

enum {
    HOUSES = 4,
    ACTS = HOUSES + 1 + TOWN_ACTIONS,
    TICKS = ACTS + 4,
    STEPS = TICKS + 13
};

static cadre_status town_step(story *s, uint32_t step)
{
    if (step < HOUSES)
        return town_build(s->world, step);
    if (step == HOUSES) {
        static const HouseRef homes[12] = {
            {1}, {2}, {3}, {4}, {1}, {2}, {3}, {4}, {4}, {3}, {2}, {1}};
        return CADRE_CREATE_MANY(s->world, Person, 12, NULL, .home = homes);
    }
    if (step < ACTS)
        return town_act(s->world, step - HOUSES - 1, step * 4);
    return step < TICKS ? cadre_tick(s->world) : use_everything(s, step - TICKS);
}

static void each_allocation_of_the_town_fails_in_turn(void)
{
    const scene town = {town_declare, town_step, STEPS, ACTS, TICKS, .threads = 1};
    CHECK(fail_each_allocation(&town) > 500);
}

int main(void)
{
    RUN(each_allocation_of_the_town_fails_in_turn);
    return 0;
}
