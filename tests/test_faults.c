/* Fails each allocation in turn, through a scene that uses every feature. After each failure the
 * world validates, a retry succeeds, the end is that of an undisturbed run, and nothing leaks. */
#include "town.h"

typedef struct story {
    test_heap heap;
    cadre_world *world, *clone;
    cadre_snapshot *snapshot;
    PersonRef root;
    unsigned char save[8192];
    size_t save_size;
} story;

static cadre_status make_town(story *s)
{
    const cadre_world_desc desc = {
        .threads = 1, .allocator = test_allocator(&s->heap), .log = quiet_log};
    cadre_schema *schema = cadre_schema_create_with(&desc.allocator);
    cadre_error error;
    town_declare(schema);
    s->world = cadre_world_create(schema, &desc, &error);
    if (!s->world)
        CHECK_CONTAINS(error.message, "memory");
    cadre_schema_destroy(schema);
    return s->world ? CADRE_OK : CADRE_ERROR_MEMORY;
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

static cadre_status take_step(story *s, uint32_t step)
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

/* `hashes` has the hash after each step; a run without a failure fills it in. Returns whether the
 * allocation was reached. */
static bool tell_story(size_t fail_at, uint64_t *hashes)
{
    story s = {.heap = {.fail_at = fail_at}};
    if (make_town(&s) != CADRE_OK) {
        CHECK_EQ(s.heap.bytes, 0);
        return true;
    }
    /* A tick that fails is not cut short, so what follows it is another story. */
    bool comparable = fail_at != 0;
    uint32_t left = STEPS;
    for (uint32_t step = 0; step < STEPS && left > 0; step++, left--) {
        const cadre_status status = take_step(&s, step);
        if (status != CADRE_OK) {
            CHECK_EQ(s.heap.failures, 1);
            CHECK_EQ(status, CADRE_ERROR_MEMORY);
            CHECK_ERROR(s.world, CADRE_ERROR_MEMORY, "out of memory");
            CHECK_VALID(s.world);
            comparable &= step < ACTS || step >= TICKS;
            CHECK(!comparable || step == 0 || cadre_hash(s.world) == hashes[step - 1]);
            CHECK_OK(take_step(&s, step));
            left = 3;
        }
        if (fail_at == 0)
            hashes[step] = cadre_hash(s.world);
        CHECK(!comparable || s.heap.failures == 0 || cadre_hash(s.world) == hashes[step]);
    }
    const bool reached = s.heap.failures > 0;
    s.heap.fail_at = 0;
    CHECK_VALID(s.world);
    cadre_snapshot_destroy(s.snapshot);
    cadre_world_destroy(s.clone);
    cadre_world_destroy(s.world);
    CHECK_EQ(s.heap.bytes, 0);
    return reached;
}

static void each_allocation_fails_in_turn(void)
{
    uint64_t hashes[STEPS] = {0};
    size_t fail_at = 1;
    CHECK(!tell_story(0, hashes));
    while (tell_story(fail_at, hashes))
        fail_at++;
    printf("%u allocations\n", (unsigned)fail_at - 1);
    CHECK(fail_at > 500);
}

int main(void)
{
    RUN(each_allocation_fails_in_turn);
    return 0;
}
