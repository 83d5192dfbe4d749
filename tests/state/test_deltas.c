/* Deltas, and the steps of recordings. tests/model mixes them with every other feature. */
#include "deltas.h"

#include "state/delta_layout.h"
#include "store/ids.h"
#include "world/world.h"

static void check_applies(cadre_world *world, saved delta, cadre_world *writer)
{
    CHECK_OK(cadre_delta_apply(world, delta.bytes, delta.size));
    CHECK(cadre_hash(world) == cadre_hash(writer));
    CHECK_VALID(world);
}

/* Sends what the server has changed since the base, which it takes anew. Gives the size. */
static size_t send_on(cadre_world *server, cadre_snapshot *base, cadre_world *client)
{
    const saved delta = delta_of(server, base);
    check_applies(client, delta, server);
    CHECK_OK(cadre_snapshot_take(server, base));
    free(delta.bytes);
    return delta.size;
}

static void each_scene_arrives_and_ticks_on(void)
{
    for (uint32_t i = 0; i < DELTA_SCENES; i++) {
        delta_scene scene = delta_scene_create(i);
        const saved step = step_in(scene.delta);
        CHECK_OK(cadre_delta_apply(scene.world, scene.delta.bytes, scene.delta.size));
        CHECK_OK(cadre_unstable_step_apply(scene.opened, step.bytes, step.size));
        CHECK(cadre_hash(scene.world) == scene.next_hash);
        CHECK(cadre_hash(scene.opened) == scene.next_hash);
        CHECK_EQ(cadre_delta_apply(scene.opened, scene.delta.bytes, scene.delta.size),
            CADRE_ERROR_READ_ONLY);
        CHECK_VALID(scene.opened);
        check_reached(&scene);
        delta_scene_destroy(&scene);
    }
    cadre_world *const server = realm_create(2, NULL, 700), *const client =
                                                                realm_create(1, NULL, 700);
    cadre_snapshot *const base = cadre_snapshot_create(server);
    for (int i = 0; i < 12; i++) {
        CHECK_OK(cadre_tick(server));
        (void)send_on(server, base, client);
        CHECK_OK(cadre_tick(server));
        CHECK_OK(cadre_tick(client));
        CHECK(cadre_hash(client) == cadre_hash(server));
        CHECK_OK(cadre_snapshot_take(server, base));
    }
    cadre_snapshot_destroy(base);
    cadre_world_destroy(client);
    cadre_world_destroy(server);
    CHECK_EQ(realm_oaths, 0);
}

/* version1.delta is the first scene's, so the format cannot change unnoticed on any platform. */
static void the_stored_delta_still_applies(void)
{
    delta_scene scene = delta_scene_create(0);
    unsigned char bytes[4096];
    FILE *const file = fopen(CADRE_SOURCE_DIR "/tests/fixtures/version1.delta", "rb");
    CHECK(file);
    const size_t size = fread(bytes, 1, sizeof bytes, file);
    CHECK_EQ(fclose(file), 0);
    CHECK(size == scene.delta.size && memcmp(bytes, scene.delta.bytes, size) == 0);
    CHECK_OK(cadre_delta_apply(scene.world, bytes, size));
    CHECK(cadre_hash(scene.world) == scene.next_hash);
    delta_scene_destroy(&scene);
}

static void damage_and_strangers_are_refused(void)
{
    delta_scene scene = delta_scene_create(0);
    cadre_world *const world = scene.world, *const other = hunt_begin();
    const saved delta = scene.delta;
    for (size_t i = 0; i < delta.size; i++) {
        CHECK_EQ(cadre_delta_apply(world, delta.bytes, i), CADRE_ERROR_CORRUPT);
        delta.bytes[i] ^= (unsigned char)(1U << i % 8);
        CHECK_EQ(cadre_delta_apply(world, delta.bytes, delta.size), CADRE_ERROR_CORRUPT);
        delta.bytes[i] ^= (unsigned char)(1U << i % 8);
    }
    CHECK(cadre_hash(world) == scene.base_hash);
    CHECK_EQ(cadre_delta_apply(world, NULL, 1), CADRE_ERROR_ARGUMENT);
    size_t size = 1;
    CHECK_EQ(cadre_delta_write(world, NULL, NULL, 0, &size), CADRE_ERROR_ARGUMENT);
    CHECK_EQ(cadre_delta_write(world, scene.base, NULL, 0, NULL), CADRE_ERROR_ARGUMENT);
    CHECK_EQ(cadre_delta_write(other, scene.base, NULL, 0, &size), CADRE_ERROR_INCOMPATIBLE);
    CHECK(cadre_delta_apply(other, delta.bytes, delta.size));
    CHECK_ERROR(other, CADRE_ERROR_INCOMPATIBLE, "another schema");

    CADRE_EDIT(world, Town, position, (TownRef){2})->x++;
    CHECK(cadre_delta_apply(world, delta.bytes, delta.size));
    CHECK_ERROR(world, CADRE_ERROR_INCOMPATIBLE, "not in the state of the delta's base");
    CHECK_OK(cadre_snapshot_restore(world, scene.base));
    CADRE_GET_GLOBAL(world, Calendar)->day++;
    CHECK_EQ(cadre_delta_apply(world, delta.bytes, delta.size), CADRE_ERROR_INCOMPATIBLE);

    delta.bytes[CDR_DELTA_MAGIC_SIZE]++;
    seal_delta(delta);
    CHECK(cadre_delta_apply(world, delta.bytes, delta.size));
    CHECK_ERROR(world, CADRE_ERROR_VERSION, "version 2");
    cadre_world_destroy(other);
    delta_scene_destroy(&scene);
}

static void crafted_bytes_never_break_a_world(void)
{
    rng random = {18};
    uint32_t applied = 0;
    for (uint32_t i = 0; i < DELTA_SCENES; i++) {
        delta_scene scene = delta_scene_create(i);
        const saved step = step_in(scene.delta);
        for (int round = 0; round < 80; round++) {
            unsigned char *const byte = &step.bytes[rng_below(&random, (uint32_t)step.size)];
            const unsigned char original = *byte;
            *byte = (unsigned char)(round % 2 ? rng_below(&random, 8) : original + 1U);
            applied += try_step(&scene, step.bytes, step.size);
            *byte = original;
        }
        delta_scene_destroy(&scene);
    }
    CHECK(applied > 30 && applied < 280);
    CHECK_EQ(realm_oaths, 0);
}

/* Gives one nest's step to another that has gone its own way, and checks that this is refused. */
static void check_clash(cadre_world *writer, cadre_snapshot *base, cadre_world *world,
    const char *part)
{
    const saved delta = delta_of(writer, base), step = step_in(delta);
    const uint64_t hash = cadre_hash(world);
    CHECK(cadre_unstable_step_apply(world, step.bytes, step.size));
    CHECK_ERROR(world, CADRE_ERROR_CORRUPT, part);
    CHECK(cadre_hash(world) == hash);
    CHECK_VALID(world);
    free(delta.bytes);
    CHECK_OK(cadre_snapshot_restore(writer, base));
    CHECK_OK(cadre_snapshot_restore(world, base));
}

static void impossible_states_are_refused(void)
{
    cadre_world *const writer = nest_begin(), *const world = nest_begin();
    cadre_snapshot *const base = cadre_snapshot_create(writer);
    nest_put(writer, 4, 5);
    nest_put(world, 6, 5);
    check_clash(writer, base, world, "cannot own Box 5");
    nest_put(writer, 4, 5);
    nest_put(world, 5, 4);
    check_clash(writer, base, world, "cannot own");
    CHECK_OK(CADRE_DELETE(writer, Box, (BoxRef){6}));
    CHECK_OK(cadre_flush(writer));
    CHECK_OK(CADRE_SET(world, Box, beside, (BoxRef){1}, (BoxRef){6}));
    check_clash(writer, base, world, "Box 1's beside still refers to");
    CHECK_OK(CADRE_SET(writer, Box, beside, (BoxRef){1}, (BoxRef){6}));
    CHECK_OK(CADRE_DELETE(world, Box, (BoxRef){6}));
    CHECK_OK(cadre_flush(world));
    check_clash(writer, base, world, "Box.beside: cannot refer to");
    cadre_snapshot_destroy(base);
    cadre_world_destroy(world);
    cadre_world_destroy(writer);
}

static void check_failures(cadre_world *(*create)(test_heap *), void (*go_on)(cadre_world *))
{
    test_heap heap = {0};
    unsigned char bytes[4096];
    for (size_t failing = 1, failures = 1; failures != 0; failing++) {
        cadre_world *const server = create(&heap), *const client = create(&heap);
        cadre_snapshot *const base = cadre_snapshot_create(server);
        const uint64_t hash = cadre_hash(client);
        go_on(server);
        size_t size;
        heap.failures = 0;
        heap.fail_at = heap.calls + failing;
        cadre_status status = cadre_delta_write(server, base, bytes, sizeof bytes, &size);
        if (status == CADRE_OK)
            status = cadre_delta_apply(client, bytes, size);
        failures = heap.failures;
        heap.fail_at = 0;
        if (status != CADRE_OK) {
            CHECK(status == CADRE_ERROR_MEMORY && failures != 0 && cadre_hash(client) == hash);
            CHECK_VALID(client);
            (void)send_on(server, base, client);
        }
        CHECK(cadre_hash(client) == cadre_hash(server));
        cadre_snapshot_destroy(base);
        cadre_world_destroy(client);
        cadre_world_destroy(server);
        CHECK_EQ(heap.blocks + (size_t)realm_oaths, 0);
    }
}

static cadre_world *small_realm(test_heap *heap)
{
    return realm_create(1, heap, 4);
}

static void each_allocation_may_fail(void)
{
    check_failures(small_realm, realm_go_on);
    check_failures(nest_create, nest_go_on);
}

static void the_host_hears_an_apply(void)
{
    delta_scene scene = delta_scene_create(2);
    cadre_world *const world = scene.world;
    const cadre_component beside = CADRE_COMPONENT_OF(world, Box, beside);
    cadre_changes changes;
    CHECK_OK(cadre_take_changes(world, beside, 0, &changes));
    CHECK_EQ(CADRE_GET_HOLDERS(world, Box, beside, (BoxRef){1}).count, 1);
    CHECK_OK(cadre_delta_apply(world, scene.delta.bytes, scene.delta.size));
    CHECK_OK(cadre_take_changes(world, beside, 0, &changes));
    CHECK(changes.added.count == 1 && changes.added.items[0] == 7);
    CHECK(changes.changed.count == 0 && changes.removed.count == 2);
    CHECK_EQ(CADRE_GET_HOLDERS(world, Box, beside, (BoxRef){1}).count, 2);
    delta_scene_destroy(&scene);
}

CADRE_REFS(Mote);
CADRE_STRUCT(Field, CADRE_ARRAY(uint32_t, heights, 30000));

/* How often its hook runs tells how much of a world is read. */
typedef struct Counted {
    uint32_t number;
} Counted;
static uint32_t counted_saves;

static bool counted_save(const void *value, const cadre_writer *writer)
{
    counted_saves++;
    return writer->write(writer->context, value, sizeof(Counted));
}

static bool counted_load(void *value, const cadre_reader *reader)
{
    return reader->read(reader->context, value, sizeof(Counted)) == sizeof(Counted);
}

CADRE_OPAQUE(Counted, .save = counted_save, .load = counted_load);
CADRE_ARCHETYPE(Mote,
    CADRE_REQUIRED(Vec2, place),
    CADRE_OPTIONAL(Counted, counted),
    CADRE_OPTIONAL(MoteRef, near, .on_delete = CADRE_CLEAR),
    CADRE_OPTIONAL(PreyWeak, omen));

static cadre_world *make_motes(uint32_t count, bool counted)
{
    cadre_schema *const schema = hunt_schema();
    CADRE_ADD_ARCHETYPE(schema, Mote);
    CADRE_ADD_GLOBAL(schema, Field);
    cadre_world *const world = make_world(schema, 1, NULL);
    for (uint32_t i = 0; i < count; i++) {
        const MoteRef mote = CADRE_CREATE(world, Mote, .place = {(float)(i * 7919 % count), 0});
        if (counted)
            CHECK_OK(CADRE_SET(world, Mote, counted, mote, (Counted){i}));
    }
    return world;
}

static void cost_follows_what_was_written(void)
{
    const uint32_t count = 16 * CDR_BLOCK_SLOTS;
    cadre_world *const server = make_motes(count, true), *const client = make_motes(count, true);
    cadre_snapshot *const base = cadre_snapshot_create(server);
    for (uint32_t round = 0; round < 4; round++) {
        CHECK_OK(CADRE_SET(server, Mote, counted, (MoteRef){1 + 2000 * round}, (Counted){99}));
        unsigned char bytes[256];
        size_t size;
        counted_saves = 0;
        CHECK_OK(cadre_delta_write(server, base, bytes, sizeof bytes, &size));
        CHECK_OK(cadre_delta_apply(client, bytes, size));
        /* Both sides of one block are compared, and each peer sums the one of the round before. */
        CHECK(round == 0 ? counted_saves > 2 * count : counted_saves < 5 * CDR_BLOCK_SLOTS);
        CHECK_OK(cadre_snapshot_take(server, base));
    }
    CHECK(cadre_hash(client) == cadre_hash(server));
    cadre_snapshot_destroy(base);
    cadre_world_destroy(client);
    cadre_world_destroy(server);
}

static void sort_motes(cadre_world *world)
{
    const cadre_order order = {
        CADRE_ORDER_VALUE, CADRE_COMPONENT_OF(world, Mote, place), .field = "x"};
    CHECK_OK(cadre_sort(world, CADRE_ARCHETYPE_OF(world, Mote), &order));
}

static void size_follows_what_differs(void)
{
    const size_t count = 3000, frame = 28, directory = 16;
    cadre_world *const server = make_motes(3000, false), *const client = make_motes(3000, false);
    cadre_snapshot *const base = cadre_snapshot_create(server);
    for (uint32_t slot = 1; slot <= count; slot++)
        CADRE_EDIT(server, Mote, place, (MoteRef){slot})->y = 0;
    CHECK_EQ(send_on(server, base, client), frame);
    for (uint32_t stride = 1; stride < count; stride *= 5) {
        size_t changed = 0;
        for (uint32_t slot = 1; slot <= count; slot += stride, changed++)
            CADRE_EDIT(server, Mote, place, (MoteRef){slot})->y++;
        CHECK(send_on(server, base, client) <= frame + directory + changed * (sizeof(Vec2) + 4));
    }
    for (size_t i = 0; i < 10; i++)
        CADRE_GET_GLOBAL(server, Field)->heights[i * 3333 + 2] = 1;
    CHECK(send_on(server, base, client) <= frame + directory + 10 * (sizeof(uint32_t) + 3));
    sort_motes(server);
    CHECK(send_on(server, base, client) <= frame + 4 * count);

    /* The member of a null is no part of its value. */
    CHECK_OK(CADRE_SET(server, Mote, omen, (MoteRef){5}, (PreyWeak){0, 0, 1}));
    (void)send_on(server, base, client);
    CHECK_OK(CADRE_SET(server, Mote, omen, (MoteRef){5}, (PreyWeak){0, 7, 2}));
    CHECK_EQ(send_on(server, base, client), frame);
    cadre_snapshot_destroy(base);
    cadre_world_destroy(client);
    cadre_world_destroy(server);
}

static void do_nothing(const cadre_chunk *chunk)
{
    (void)chunk;
}

/* The same declarations, in one order with tight values or in the other with padding and a system.
 */
static cadre_world *make_either(bool second)
{
    const cadre_field fields[] = {{.name = "on", .type = CADRE_TYPE(uint8_t)},
        {.name = "code", .type = CADRE_TYPE(char), .offset = 1, .count = 2}};
    const cadre_type type = {.name = "Gadget",
        .size = second ? 4 : 3,
        .alignment = second ? 4 : 1,
        .fields = fields,
        .field_count = 2};
    const cadre_component_desc gadget = {.name = "gadget", .type = &type};
    const cadre_component_desc weight = {.name = "weight",
        .type = CADRE_TYPE(float),
        .kind = CADRE_COMPONENT_OPTIONAL,
        .sparse = second};
    const cadre_component_desc *const components[] = {&gadget, &weight, &gadget};
    cadre_schema *const schema = cadre_schema_create();
    for (int turn = 0; turn < 2; turn++) {
        if (turn == second) {
            CADRE_ADD_ARCHETYPE(schema, Deer);
            CADRE_ADD_GLOBAL(schema, Dice);
        } else {
            cadre_schema_add_archetype(schema,
                &(cadre_archetype_desc){"Thing", components + second, 2}, NULL);
            CADRE_ADD_GLOBAL(schema, Ledger);
        }
    }
    if (second)
        cadre_schema_add_system(schema, &(cadre_system_desc){.name = "render", .run = do_nothing},
            NULL);
    return make_world(schema, 1, NULL);
}

static void order_and_padding_do_not_matter(void)
{
    cadre_world *const worlds[] = {make_either(false), make_either(true)};
    for (uint32_t round = 0; round < 4; round++) {
        cadre_world *const writer = worlds[round % 2];
        cadre_snapshot *const base = cadre_snapshot_create(writer);
        const cadre_archetype things = cadre_archetype_find(writer, "Thing");
        for (uint32_t i = 0; i < 600; i++) {
            _Alignas(4) unsigned char bytes[4];
            memset(bytes, (int)(i + round), sizeof bytes); /* the padding too */
            const uint32_t slot = round == 0 ? cadre_create(writer, things, NULL) : i + 1;
            CHECK_OK(cadre_set(writer, cadre_component_find(writer, things, "gadget"), 0, slot,
                bytes));
            if (i % 7 == round)
                CHECK_OK(cadre_set(writer, cadre_component_find(writer, things, "weight"), 0, slot,
                    &(float){2}));
        }
        CHECK(CADRE_CREATE(writer, Deer, .age = 3).slot);
        CADRE_GET_GLOBAL(writer, Ledger)->added++;
        (void)send_on(writer, base, worlds[1 - round % 2]);
        cadre_snapshot_destroy(base);
    }
    cadre_snapshot *const base = cadre_snapshot_create(worlds[1]);
    CHECK_OK(cadre_enable_system(worlds[1], "render", false));
    const saved delta = delta_of(worlds[1], base);
    CHECK(cadre_delta_apply(worlds[0], delta.bytes, delta.size));
    CHECK_ERROR(worlds[0], CADRE_ERROR_INCOMPATIBLE, "a system that this world lacks");
    free(delta.bytes);
    cadre_snapshot_destroy(base);
    cadre_world_destroy(worlds[0]);
    cadre_world_destroy(worlds[1]);
}

static void forget(void *value)
{
    (void)value;
}

static bool copy_nothing(void *to, const void *from)
{
    (void)to, (void)from;
    return true;
}

typedef struct Handle {
    int number;
} Handle;
CADRE_OPAQUE(Handle, .drop = forget, .copy = copy_nothing);

static void what_cannot_be_saved_is_named(void)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_GLOBAL(schema, Handle);
    cadre_world *const world = make_world(schema, 1, NULL);
    cadre_snapshot *const base = cadre_snapshot_create(world);
    size_t size;
    CHECK(cadre_delta_write(world, base, NULL, 0, &size));
    CHECK_ERROR(world, CADRE_ERROR_HOOK, "global Handle");
    cadre_snapshot_destroy(base);
    cadre_world_destroy(world);
}

typedef struct follower {
    cadre_snapshot *shadow;
    cadre_world *opened;
    cadre_unstable_buffer step;
    uint32_t steps;
} follower;

static void follow_step(void *context, cadre_world *world, const cadre_unstable_step *step)
{
    (void)step;
    follower *const own = context;
    own->step.size = 0;
    CHECK_OK(cadre_unstable_step_write(world, own->shadow, &own->step, NULL));
    CHECK_OK(cadre_unstable_step_apply(own->opened, own->step.data, own->step.size));
    CHECK(cadre_hash(own->opened) == cadre_hash(world));
    CHECK_VALID(own->opened);
    own->steps += own->step.size != 0;
}

static void steps_hold_between_systems(void)
{
    cadre_world *const world = realm_create(2, NULL, 600);
    follower own = {.shadow = cadre_snapshot_create(world), .opened = open_copy(world)};
    cadre_unstable_tap tap = {.call = follow_step, .context = &own, .steps = true};
    CHECK_OK(cadre_unstable_tap_add(world, &tap));
    realm_go_on(world);
    CHECK_OK(cadre_tick(world));
    CHECK(own.steps > 15);
    cadre_unstable_tap_remove(world, &tap);
    cadre_unstable_release(NULL, own.step.data, own.step.capacity);
    cadre_snapshot_destroy(own.shadow);
    cadre_world_destroy(own.opened);
    cadre_world_destroy(world);
}

typedef struct tally {
    uint32_t of[CADRE_UNSTABLE_CELL + 1];
    cadre_weak written; /* the entity of the last value */
    float before, after;
} tally;

static bool count_change(void *context, const cadre_unstable_change *change)
{
    tally *const counts = context;
    counts->of[change->kind]++;
    if (change->kind == CADRE_UNSTABLE_VALUE && change->before && change->after &&
        strcmp(change->name, "place") == 0) {
        counts->written = change->entity;
        counts->before = ((const Vec2 *)change->before)->y;
        counts->after = ((const Vec2 *)change->after)->y;
    }
    return true;
}

static void a_move_is_listed_as_no_change(void)
{
    cadre_world *const world = make_motes(50, false);
    for (uint32_t slot = 2; slot <= 50; slot++)
        CHECK_OK(CADRE_SET(world, Mote, near, (MoteRef){slot}, (MoteRef){slot - 1}));
    cadre_world *const before = open_copy(world);
    cadre_snapshot *const base = cadre_snapshot_create(world);
    const MoteWeak raised = CADRE_WEAK(world, Mote, (MoteRef){7});
    CADRE_EDIT(world, Mote, place, (MoteRef){7})->y = 5;
    CHECK_OK(CADRE_DELETE(world, Mote, (MoteRef){20})); /* so 21 is near none */
    CHECK(CADRE_CREATE(world, Mote, .place = {-1, 0}).slot);
    CADRE_GET_GLOBAL(world, Field)->heights[9] = 1;
    CHECK_OK(cadre_flush(world));
    sort_motes(world);

    const saved delta = delta_of(world, base), step = step_in(delta);
    tally all = {0}, some = {0}, none = {0};
    CHECK_OK(cadre_unstable_step_list(before, step.bytes, step.size, NULL, count_change, &all));
    CHECK(all.of[CADRE_UNSTABLE_BORN] == 1 && all.of[CADRE_UNSTABLE_FREED] == 1);
    CHECK(all.of[CADRE_UNSTABLE_MOVED] > 40 && all.of[CADRE_UNSTABLE_CELL] == 1);
    CHECK_EQ(all.of[CADRE_UNSTABLE_VALUE], 3);
    CHECK(all.written.id == raised.id && all.before == 0 && all.after == 5);
    const cadre_archetype motes = cadre_archetype_find(before, "Mote");
    const cadre_unstable_subject near = {
        .archetype = motes, .component = cadre_component_find(before, motes, "near")};
    CHECK_OK(cadre_unstable_step_list(before, step.bytes, step.size, &near, count_change, &some));
    CHECK(some.of[CADRE_UNSTABLE_VALUE] == 1 && some.of[CADRE_UNSTABLE_CELL] == 0);
    const cadre_unstable_subject bounty = {.cell_name = "Bounty"};
    CHECK_OK(cadre_unstable_step_list(before, step.bytes, step.size, &bounty, count_change, &none));
    CHECK(none.of[CADRE_UNSTABLE_MOVED] == 0 && none.of[CADRE_UNSTABLE_CELL] == 0);
    free(delta.bytes);
    cadre_snapshot_destroy(base);
    cadre_world_destroy(before);
    cadre_world_destroy(world);
}

typedef struct retargeted {
    uint32_t holders, count, cells;
} retargeted;

static bool note_retargeted(void *context, const cadre_unstable_change *change)
{
    retargeted *const seen = context;
    seen->cells += change->kind == CADRE_UNSTABLE_CELL;
    if (change->kind == CADRE_UNSTABLE_VALUE && change->before) {
        CHECK(change->after && memcmp(change->before, change->after, sizeof(MoteRef)) == 0);
        seen->holders += change->slot;
        seen->count++;
    }
    return true;
}

CADRE_STRUCT(Favourite, CADRE_FIELD(MoteRef, mote));
CADRE_REFS(Moth);
CADRE_ARCHETYPE(Moth, CADRE_OPTIONAL(MoteRef, circles, .on_delete = CADRE_CLEAR));

static void a_new_target_in_the_old_slot_is_listed(void)
{
    cadre_schema *const schema = hunt_schema();
    CADRE_ADD_ARCHETYPE(schema, Mote);
    CADRE_ADD_ARCHETYPE(schema, Moth);
    CADRE_ADD_GLOBAL(schema, Favourite);
    cadre_world *const world = make_world(schema, 1, NULL);
    for (uint32_t i = 0; i < 3; i++)
        CHECK(CADRE_CREATE(world, Mote, .place = {(float)(i == 2 ? 5 : 1 - i), 0}).slot);
    for (uint32_t slot = 1; slot <= 1200; slot++)
        CHECK(CADRE_CREATE(world, Moth, .circles = CADRE_SOME((MoteRef){slot % 550 ? 3 : 1})).slot);
    CADRE_GET_GLOBAL(world, Favourite)->mote = (MoteRef){1};
    cadre_world *const before = open_copy(world);
    cadre_snapshot *const base = cadre_snapshot_create(world);
    CHECK_OK(CADRE_SET(world, Moth, circles, (MothRef){550}, (MoteRef){2}));
    CHECK_OK(CADRE_SET(world, Moth, circles, (MothRef){1100}, (MoteRef){2}));
    CADRE_GET_GLOBAL(world, Favourite)->mote = (MoteRef){2};
    sort_motes(world); /* which swaps the first two */

    const saved delta = delta_of(world, base), step = step_in(delta);
    const cadre_archetype moths = cadre_archetype_find(before, "Moth");
    const cadre_unstable_subject circles = {
        .archetype = moths, .component = cadre_component_find(before, moths, "circles")};
    const cadre_unstable_subject favourite = {.cell_name = "Favourite"};
    const cadre_unstable_subject *const subjects[] = {NULL, &circles, &favourite};
    for (size_t i = 0; i < 3; i++) {
        retargeted seen = {0};
        CHECK_OK(cadre_unstable_step_list(before, step.bytes, step.size, subjects[i],
            note_retargeted, &seen));
        CHECK_EQ(seen.count, subjects[i] != &favourite ? 2 : 0);
        CHECK_EQ(seen.holders, subjects[i] != &favourite ? 550 + 1100 : 0);
        CHECK_EQ(seen.cells, subjects[i] != &circles);
    }
    free(delta.bytes);
    cadre_snapshot_destroy(base);
    cadre_world_destroy(before);
    cadre_world_destroy(world);
}

CADRE_STRUCT(Nerve, CADRE_FIELD(bool, awake), CADRE_FIELD(uint16_t, fear));
CADRE_STRUCT(Pose, CADRE_ARRAY(bool, seen, 2), CADRE_ARRAY(uint32_t, angles, 2));
CADRE_STRUCT(Gaze, CADRE_ARRAY(uint32_t, at, 3));
CADRE_STRUCT(Tint, CADRE_ARRAY(uint32_t, parts, 4));
CADRE_REFS(Doll);
CADRE_ARCHETYPE(Doll,
    CADRE_OPTIONAL(bool, lit),
    CADRE_OPTIONAL(Nerve, nerve),
    CADRE_OPTIONAL(Pose, pose),
    CADRE_OPTIONAL(uint32_t, age),
    CADRE_OPTIONAL(uint64_t, serial),
    CADRE_OPTIONAL(Gaze, gaze),
    CADRE_OPTIONAL(Tint, tint));

/* The client does without them, and must come to the same bytes. */
static void small_rows_are_packed_by_vectors(void)
{
    static const char *const names[] = {"lit", "nerve", "pose", "age", "serial", "gaze", "tint"};
    static const uint32_t bools[] = {1, 1, 2, 0, 0, 0, 0};
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Doll);
    cadre_world *const server = make_world(schema, 1, NULL);
    const cadre_archetype dolls = cadre_archetype_find(server, "Doll");
    for (uint32_t slot = 1; slot < 1024; slot++)
        CHECK(cadre_create(server, dolls, NULL));
    cadre_world *const client = cadre_world_clone(server, NULL);
    uint64_t sums[2];
    CHECK_OK(cadre_unstable_sums(client, NULL, sums));
    client->store->deltas->kernels.avx2 = false;
    cadre_snapshot *const base = cadre_snapshot_create(server);
    rng random = {7};
    static const uint32_t percents[] = {5, 60, 90, 100};
    for (size_t round = 0; round < 4; round++) {
        for (size_t i = 0; i < 7; i++) {
            const cadre_component component = cadre_component_find(server, dolls, names[i]);
            for (uint32_t slot = 1; slot < 1024; slot++) {
                uint64_t value[] = {rng_next(&random), rng_next(&random)};
                for (uint32_t j = 0; j < bools[i]; j++)
                    ((unsigned char *)value)[j] = (unsigned char)((slot + round) % 2);
                if (rng_below(&random, 100) < percents[round])
                    CHECK_OK(cadre_set(server, component, 0, slot, value));
            }
        }
        const saved delta = delta_of(server, base);
        cadre_snapshot *const own = cadre_snapshot_create(client);
        check_applies(client, delta, server);
        const saved plain = delta_of(client, own);
        CHECK(plain.size == delta.size && memcmp(plain.bytes, delta.bytes, delta.size) == 0);
        CHECK_OK(cadre_snapshot_restore(server, base));
        check_applies(server, delta, client);
        CHECK_OK(cadre_snapshot_take(server, base));
        cadre_snapshot_destroy(own);
        free(plain.bytes);
        free(delta.bytes);
    }
    cadre_snapshot_destroy(base);
    cadre_world_destroy(client);
    cadre_world_destroy(server);
}

CADRE_REFS(Plot);
CADRE_ARCHETYPE(Plot, CADRE_OPTIONAL(Field, field, .sparse = true));

static void rows_without_values_get_no_room(void)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Plot);
    cadre_world *const world = make_world(schema, 1, NULL);
    for (uint32_t slot = 1; slot < 2 * CDR_BLOCK_SLOTS; slot++)
        CHECK(cadre_create(world, CADRE_ARCHETYPE_OF(world, Plot), NULL));
    CHECK_OK(cadre_unstable_sums(world, NULL, NULL));
    const uint32_t number = world->store->deltas->numbers[0];
    /* It writes all of the second block, which would take 60 MB. */
    const unsigned char step[] = {
        (unsigned char)(16 * number + CADRE_UNSTABLE_PATCHES), 0, 2, 5, 0, 5, 0, 0, 0};
    CHECK(cadre_unstable_step_apply(world, step, sizeof step));
    CHECK_ERROR(world, CADRE_ERROR_CORRUPT, "more new rows than values");
    cadre_world_destroy(world);
}

static void kernels_agree_with_plain_loops(void)
{
    static unsigned char some[64 * 48], others[sizeof some], packed[sizeof some];
    cdr_delta_kernels kernels[2];
    cdr_delta_kernels_start(&kernels[0]);
    kernels[1] = kernels[0];
    kernels[1].avx2 = false;
    rng random = {5};
    for (size_t i = 0; i < sizeof some; i++)
        some[i] = (unsigned char)rng_next(&random);
    for (size_t size = 0; size <= sizeof some; size += 61)
        CHECK(cdr_fold(&kernels[0], 3, some, size) == cdr_fold(&kernels[1], 3, some, size));
    for (uint32_t size = 1; size <= 48; size++) {
        const uint64_t rows = size % 5 == 0 ? UINT64_MAX : cdr_scramble(size);
        memcpy(others, some, sizeof some);
        for (uint64_t rest = rows; rest != 0; rest &= rest - 1)
            others[cdr_lowest_bit(rest) * size + rng_below(&random, size)] ^= 0x10;
        for (int i = 0; i < 2; i++)
            CHECK(cdr_rows_differ(&kernels[i], some, others, size, kernels[i].every_byte) == rows);
        cdr_rows_gather(packed, size, some, size, size, rows);
        cdr_rows_scatter(others, size, packed, size, size, rows);
        CHECK(memcmp(some, others, sizeof some) == 0);
    }
}

int main(void)
{
    RUN(kernels_agree_with_plain_loops);
    RUN(each_scene_arrives_and_ticks_on);
    RUN(damage_and_strangers_are_refused);
    RUN(crafted_bytes_never_break_a_world);
    RUN(impossible_states_are_refused);
    RUN(each_allocation_may_fail);
    RUN(the_host_hears_an_apply);
    RUN(cost_follows_what_was_written);
    RUN(size_follows_what_differs);
    RUN(order_and_padding_do_not_matter);
    RUN(what_cannot_be_saved_is_named);
    RUN(steps_hold_between_systems);
    RUN(a_move_is_listed_as_no_change);
    RUN(a_new_target_in_the_old_slot_is_listed);
    RUN(small_rows_are_packed_by_vectors);
    RUN(rows_without_values_get_no_room);
    RUN(the_stored_delta_still_applies);
    return 0;
}
