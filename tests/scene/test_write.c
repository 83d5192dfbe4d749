/* Writing scenes. With a number, it writes that many random worlds as N.yaml, and the first as
 * harbour.cadre, for test_tools.py. */
#include "harbour.h"

/* ---- Random worlds, filled through reflection ---- */

typedef struct maker {
    cadre_world *world;
    rng random;
    bool tows; /* which an opened save knows only as bytes */
    uint32_t depth;
} maker;

static const char *const awkward[] = {"", "no", "007", "null", "~", "$null", "$root", "1e3", "<<",
    "a: b", " lead", "trail ", "two\nlines\n", "\t\r", "#", "a #b", "- x", "[a, b]", "{}", "*a",
    "it's \"so\"\\", "Z\303\274rich", "\360\237\216\262", "\357\273\277", "a\302\205b",
    "a\342\200\250b", "---", "a,b", "x?y", "x\177", "$without", "\377", "\355\240\200", "\300\200",
    "\364\220\200\200"};

enum {
    AWKWARD_TEXTS = LENGTH(awkward) - 4 /* the rest are not UTF-8 */
};

static uint32_t below(maker *make, uint32_t bound)
{
    return rng_below(&make->random, bound);
}

static cadre_archetype vessel(const maker *make, uint32_t member)
{
    return cadre_archetype_find(make->world, member == 0 ? "Ship" : "Barge");
}

static uint32_t any_of(maker *make, cadre_archetype archetype)
{
    const uint32_t slot = below(make, 2 + cadre_count(make->world, archetype) * 5 / 4);
    return cadre_alive(make->world, archetype, slot) ? slot : 0;
}

static uint32_t make_entity(maker *make, cadre_archetype archetype);

static void fill_reference(maker *make, const cadre_type *type, unsigned char *value, bool owns)
{
    const bool family = strchr(type->target, ',') != NULL;
    const uint32_t member = family ? below(make, 4) != 0 : type->target[0] == 'B';
    const cadre_archetype archetype = vessel(make, member);
    uint32_t slot = 0;
    if (!owns)
        slot = any_of(make, archetype);
    else if (make->depth < 6 && below(make, 3) != 0)
        slot = make_entity(make, archetype);
    const cadre_weak weak = cadre_make_weak(make->world, archetype, slot);
    const uint32_t strong[] = {slot, member}, weaker[] = {weak.id, weak.generation, member};
    const bool is_weak = type->kind == CADRE_TYPE_WEAK || type->kind == CADRE_TYPE_FAMILY_WEAK;
    if (slot != 0)
        memcpy(value, is_weak ? weaker : strong, type->size);
}

static void fill_number(maker *make, const cadre_type *type, unsigned char *value)
{
    static const char *const floats[] = {
        "inf", "-inf", "nan", "-nan", "nan(0x1)", "-0", "1e-40", "0.1"};
    const uint32_t way = below(make, 6);
    for (uint32_t i = 0; way < 2 && i < type->size; i++)
        value[i] = (unsigned char)(way == 0 ? below(make, 256) : 255);
    if (way == 2)
        value[type->size - 1] = 128;
    else if (way == 3 && type->kind == CADRE_TYPE_FLOAT)
        CHECK_OK(cadre_value_parse(type, value, "", floats[below(make, LENGTH(floats))], NULL,
            NULL));
    else if (way == 3)
        value[0] = (unsigned char)below(make, 3);
    if (type->kind == CADRE_TYPE_BOOL)
        value[0] &= 1;
}

/* `value` is zero. */
static void fill(maker *make, const cadre_type *type, void *value, bool owns)
{
    if (type->kind == CADRE_TYPE_STRUCT) {
        for (const cadre_field *field = type->fields; field < type->fields + type->field_count;
             field++) {
            for (uint32_t i = field->count ? below(make, field->count + 1) : 1; i-- > 0;)
                fill(make, field->type,
                    (char *)value + field->offset + (size_t)i * field->type->size,
                    owns || field->owns);
        }
        crate_held += type->drop ? ((Lease *)value)->handle : 0;
    } else if (type->kind == CADRE_TYPE_LIST) {
        for (uint32_t i = below(make, 3); i > 0; i--) {
            uint64_t item[8] = {0};
            fill(make, type->element, item, owns);
            CHECK_OK(cadre_list_push(type, value, item));
        }
    } else if (type->kind == CADRE_TYPE_STRING) {
        CHECK_OK(cadre_string_set(value, awkward[below(make, LENGTH(awkward))]));
    } else if (type->kind == CADRE_TYPE_PREFAB) {
        *(cadre_prefab *)value = cadre_prefab_named(awkward[below(make, AWKWARD_TEXTS)]);
    } else if (type->trace) {
        fill(make, CADRE_TYPE(ShipRef), &((Tow *)value)->tug, false);
        fill(make, CADRE_TYPE(VesselRef), &((Tow *)value)->load, false);
    } else if (type->target) {
        fill_reference(make, type, value, owns);
    } else if (type->save) {
        CHECK(seal_make(value, below(make, 2) ? (const unsigned char *)"7" : NULL));
    } else {
        fill_number(make, type, value);
    }
}

static void set_some(maker *make, cadre_archetype archetype, uint32_t slot)
{
    const uint32_t count = cadre_archetype_describe(make->world, archetype).component_count;
    for (uint32_t i = 0; i < count; i++) {
        const cadre_component component = cadre_component_at(make->world, archetype, i);
        const cadre_component_desc *const desc = cadre_component_describe(make->world, component);
        if (desc->kind == CADRE_COMPONENT_ID || desc->on_delete == CADRE_CASCADE ||
            (desc->type && desc->type->trace && !make->tows) || below(make, 3) != 0)
            continue;
        uint64_t value[64] = {0};
        _Static_assert(sizeof value >= sizeof(Crate), "room for the largest");
        if (desc->type)
            fill(make, desc->type, value, desc->owns);
        const uint32_t key = below(make, 8) != 0 ? below(make, 4) : UINT32_MAX - 1;
        CHECK_OK(desc->type ? cadre_set(make->world, component, key, slot, value)
                            : cadre_add(make->world, component, 0, slot));
    }
}

static uint32_t make_entity(maker *make, cadre_archetype archetype)
{
    const uint32_t slot =
        archetype.id == vessel(make, 0).id
            ? CADRE_CREATE(make->world, Ship, .tons = CADRE_SOME(5),
                  .id = below(make, 2) ? 0 : rng_next(&make->random))
                  .slot
            : CADRE_CREATE(make->world, Barge, .at = {(float)below(make, 100), 0}).slot;
    CHECK(slot != 0);
    make->depth++;
    set_some(make, archetype, slot);
    make->depth--;
    return slot;
}

static void flush_all(cadre_world *world)
{
    CHECK_OK(cadre_flush(world));
    for (BargeList sunk;
         (sunk = CADRE_QUERY(world, Barge, CADRE_WITH(deleting), CADRE_WITH(sinking))).count !=
         0;) {
        CHECK_OK(CADRE_REMOVE(world, Barge, sinking, sunk.refs[0]));
        CHECK_OK(cadre_flush(world));
    }
}

static void reverse(cadre_world *world, const char *name)
{
    const cadre_archetype archetype = cadre_archetype_find(world, name);
    uint32_t slots[2048], count = 0;
    for (uint32_t slot = LENGTH(slots); slot > 0; slot--) {
        if (cadre_alive(world, archetype, slot))
            slots[count++] = slot;
    }
    CHECK_OK(cadre_sort(world, archetype,
        &(cadre_order){.kind = CADRE_ORDER_LIST, .list = {slots, count}}));
}

static void wear(maker *make, uint32_t steps)
{
    cadre_world *const world = make->world;
    for (uint32_t step = 0; step < steps; step++) {
        const cadre_archetype archetype = vessel(make, below(make, 2));
        const uint32_t slot = any_of(make, archetype), way = below(make, 10);
        if (slot == 0 || way < 3)
            (void)make_entity(make, archetype);
        else if (way < 6)
            set_some(make, archetype, slot);
        else if (way < 8)
            CHECK_OK(cadre_delete(world, archetype, slot));
        else if (way == 8 && archetype.id == vessel(make, 0).id)
            set_some(make, CADRE_ARCHETYPE_OF(world, Buoy),
                CADRE_CREATE(world, Buoy, .of = {slot}).slot);
        else
            reverse(world, cadre_archetype_describe(world, archetype).name);
        flush_all(world);
    }
}

static cadre_world *random_world(uint32_t seed, uint32_t steps, bool tows, test_heap *heap)
{
    maker make = {harbour_create(heap), {seed}, tows, 0};
    const cadre_component isotopes[] = {CADRE_COMPONENT_OF(make.world, Ship, price),
        CADRE_COMPONENT_OF(make.world, Ship, stock), CADRE_COMPONENT_OF(make.world, Barge, raft)};
    for (uint32_t i = 0; i < 2 * LENGTH(isotopes); i++)
        (void)cadre_key_set_name(make.world, isotopes[i / 2], below(&make, 5),
            awkward[below(&make, LENGTH(awkward))]);
    wear(&make, steps);
    Port *const port = CADRE_GET_GLOBAL(make.world, Port);
    *port = (Port){0};
    fill(&make, CADRE_TYPE(Port), port, false);
    CADRE_GET_GLOBAL(make.world, Lens)->zoom = 2;
    CHECK_OK(cadre_flush(make.world));
    return make.world;
}

/* ---- Coming back the same ---- */

static void random_worlds_come_back(void)
{
    for (uint32_t seed = 1; seed <= 60; seed++) {
        cadre_world *const world = random_world(seed, seed / 2, true, NULL);
        const uint64_t hash = cadre_hash(world);
        harbour_check_round_trip(world, NULL);
        CHECK(cadre_hash(world) == hash);

        /* The names of a loaded scene meet those that are made for newer entities. */
        const harbour_text text = harbour_write(world, NULL);
        maker make = {harbour_create(NULL), {seed}, true, 0};
        cadre_scene *const scene = harbour_load(make.world, text.bytes);
        make.random.state += 1000;
        wear(&make, 8);
        harbour_check_round_trip(make.world, scene);
        free(text.bytes);
        cadre_scene_destroy(scene);
        cadre_world_destroy(make.world);
        cadre_world_destroy(world);
    }
    CHECK_EQ(crate_held, 0);
}

static void an_opened_save_gives_the_same_text(void)
{
    for (uint32_t seed = 1; seed <= 10; seed++) {
        cadre_world *const world = random_world(seed, 20, false, NULL);
        harbour_text save = {0};
        CHECK_OK(cadre_save_to(world, &(cadre_writer){harbour_append, &save}));
        cadre_world *const opened = cadre_world_open_memory(save.bytes, save.size, NULL, NULL);
        const harbour_text wanted = harbour_write(world, NULL), got = harbour_write(opened, NULL);
        CHECK_CONTAINS(got.bytes, wanted.bytes);
        free(save.bytes);
        free(wanted.bytes);
        free(got.bytes);
        cadre_world_destroy(opened);
        cadre_world_destroy(world);
    }
}

/* ---- Diffs ---- */

/* The lines that are left of both once their common first and last ones are taken away. That is at
 * least what a diff shows. It replaces `before` by the world's present text. */
static uint32_t changed_lines(harbour_text *before, cadre_world *world, const cadre_scene *names)
{
    const harbour_text after = harbour_write(world, &(cadre_scene_write_options){.names = names});
    size_t start = 0, ends[] = {before->size, after.size};
    while (start < after.size && before->bytes[start] == after.bytes[start])
        start++;
    while (start > 0 && after.bytes[start - 1] != '\n')
        start--;
    uint32_t lines = 0;
    for (; ends[0] > start && ends[1] > start &&
           before->bytes[ends[0] - 1] == after.bytes[ends[1] - 1];
         ends[0]--)
        ends[1]--;
    for (int side = 0; side < 2; side++) {
        const char *const text = side ? after.bytes : before->bytes;
        for (size_t at = start; at < ends[side]; at++)
            lines += at == start || text[at - 1] == '\n';
    }
    free(before->bytes);
    *before = after;
    return lines;
}

static void check_small_diffs(cadre_world *world, const cadre_scene *names, harbour_text *text)
{
    reverse(world, "Ship");
    reverse(world, "Barge");
    reverse(world, "Buoy");
    CHECK_EQ(changed_lines(text, world, names), 0);

    const BargeRef added = CADRE_CREATE(world, Barge, .at = {1, 2});
    const BargeWeak weak = CADRE_WEAK(world, Barge, added);
    CHECK_EQ(changed_lines(text, world, names), 3);
    CHECK_OK(CADRE_SET(world, Barge, at, added, (Spot){1, 5}));
    CHECK_EQ(changed_lines(text, world, names), 2);
    CHECK_OK(CADRE_SET(world, Barge, next, added, CADRE_CREATE(world, Barge, .at = {3, 4})));
    CHECK_EQ(changed_lines(text, world, names), 2);

    /* From the first slot of a packed archetype, so that another entity takes its place. */
    reverse(world, "Barge");
    CHECK_OK(CADRE_DELETE(world, Barge, CADRE_UPGRADE(world, Barge, weak)));
    CHECK_OK(cadre_flush(world));
    CHECK_EQ(changed_lines(text, world, names), 5);
}

static void diffs_are_small(void)
{
    cadre_world *const world = random_world(7, 150, true, NULL);
    harbour_text text = harbour_write(world, NULL);
    CHECK(text.size > 10000);
    check_small_diffs(world, NULL, &text);

    cadre_world *const loaded = harbour_create(NULL);
    cadre_scene *const scene = harbour_load(loaded, text.bytes);
    check_small_diffs(loaded, scene, &text);
    free(text.bytes);
    cadre_scene_destroy(scene);
    cadre_world_destroy(loaded);
    cadre_world_destroy(world);
}

static void names_are_kept(void)
{
    cadre_world *const world = harbour_create(NULL);
    cadre_scene *const scene =
        harbour_load(world, "entities:\n"
                            "  zephyr: {$is: Ship, id: 9, tons: 8, plan: '', hold: [{$is: Barge, "
                            "next: {at: [1, 2]}}],\n"
                            "           $parts: {mark: {$is: Buoy, of: $root, label: no}}}\n"
                            "  gone: {$is: Barge}\n"
                            "  Ship-4: {$is: Buoy, of: zephyr}\n"
                            "  'null': {$is: Barge, saw: gone, follows: 'null'}\n");
    CHECK_OK(CADRE_DELETE(world, Barge, CADRE_SCENE_FIND(scene, Barge, "gone")));
    CHECK(CADRE_CREATE(world, Ship, .id = 4, .tons = CADRE_SOME(0)).slot != 0);
    const harbour_text text = harbour_write(world, &(cadre_scene_write_options){.names = scene});
    CHECK_CONTAINS(text.bytes,
        "entities:\n  zephyr:\n    $is: Ship\n    id: 9\n    tons: 8\n    draught: 5\n");
    CHECK_CONTAINS(text.bytes,
        "    hold:\n    - $is: Barge\n      next:\n        at: {x: 1, y: 2}\n"
        "    plan: \"\"\n"
        "    $parts:\n      mark:\n        $is: Buoy\n        of: zephyr\n        label: \"no\"\n"
        "  Ship-4:\n    $is: Buoy\n    of: zephyr\n"
        "  \"null\":\n    $is: Barge\n    follows: \"null\"\n    saw: $null\n"
        "  Ship-4-2:\n    $is: Ship\n");
    CHECK(!strstr(text.bytes, "Lens"));
    harbour_check_round_trip(world, scene);

    cadre_world *const other = harbour_create(NULL);
    CHECK_EQ(cadre_scene_write(other, "never.yaml", &(cadre_scene_write_options){.names = scene}),
        CADRE_ERROR_ARGUMENT);
    CHECK_ERROR(other, CADRE_ERROR_ARGUMENT, "another world");
    free(text.bytes);
    cadre_scene_destroy(scene);
    cadre_world_destroy(other);
    cadre_world_destroy(world);
}

/* ---- Selections ---- */

/* Copying into another world follows the same rules, and shares no code. */
static void selections_are_like_copies(void)
{
    uint32_t refused = 0;
    for (uint32_t seed = 1; seed <= 30; seed++) {
        maker make = {random_world(seed, 25, true, NULL), {seed}, true, 0};
        cadre_entity chosen[6];
        uint32_t count = 0;
        for (uint32_t i = 0; i < LENGTH(chosen); i++) {
            chosen[count].archetype = cadre_archetype_at(make.world, below(&make, 3));
            chosen[count].slot = any_of(&make, chosen[count].archetype);
            count += chosen[count].slot != 0;
        }
        cadre_world *const copied = harbour_create(NULL), *const loaded = harbour_create(NULL);
        const cadre_component stock = CADRE_COMPONENT_OF(make.world, Ship, stock);
        const cadre_component isotopes[] = {stock, CADRE_COMPONENT_OF(make.world, Ship, price),
            CADRE_COMPONENT_OF(make.world, Barge, raft)};
        for (uint32_t i = 0; i < 5 * LENGTH(isotopes); i++) {
            const char *const name = cadre_key_name(make.world, isotopes[i / 5], i % 5);
            CHECK(!name || cadre_key_set_name(copied, isotopes[i / 5], i % 5, name) == CADRE_OK);
        }
        harbour_text text = {0};
        const cadre_status status =
            cadre_scene_write_to(make.world, &(cadre_writer){harbour_append, &text},
                &(cadre_scene_write_options){.entities = chosen, .entity_count = count});
        CHECK_EQ(status == CADRE_OK,
            cadre_copy_entities(copied, make.world, chosen, count, NULL,
                &(cadre_copy_options){.alone = true, .keep_ids = true}) == CADRE_OK);
        if (status == CADRE_OK) {
            cadre_scene_destroy(harbour_load(loaded, text.bytes));
            CHECK(cadre_digest(loaded) == cadre_digest(copied));
        } else {
            CHECK_ERROR(make.world, CADRE_ERROR_REFERENCE, ": of in Buoy ");
            CHECK_ERROR(make.world, CADRE_ERROR_REFERENCE, "add that to the selection");
            CHECK_EQ(text.size, 0);
            refused++;
        }
        free(text.bytes);
        cadre_world_destroy(copied);
        cadre_world_destroy(loaded);
        cadre_world_destroy(make.world);
    }
    CHECK(refused > 0 && refused < 20);
}

/* ---- Failures ---- */

static bool refuse_bytes(void *context, const void *bytes, size_t size)
{
    (void)context, (void)bytes, (void)size;
    return false;
}

static void check_file_stands(cadre_world *world, const cadre_scene_write_options *options,
    cadre_status status, const char *part)
{
    CHECK_EQ(cadre_scene_write(world, "kept.yaml", options), status);
    CHECK_ERROR(world, status, part);
    cadre_world *const fresh = harbour_create(NULL);
    cadre_scene_destroy(cadre_scene_load(fresh, "kept.yaml"));
    CHECK_EQ(CADRE_COUNT(fresh, Barge), 1);
    cadre_world_destroy(fresh);
}

static void refusals_leave_the_file(void)
{
    cadre_world *const world = harbour_create(NULL);
    const BargeRef barge = CADRE_CREATE(world, Barge, .sinking = CADRE_SOME(1));
    CHECK_OK(cadre_scene_write(world, "kept.yaml", NULL));
    const ShipRef ship = CADRE_CREATE(world, Ship, .tons = CADRE_SOME(1),
        .cargo = {.aboard = CADRE_WIDEN(Vessel, Barge, barge)});
    CHECK_OK(CADRE_DELETE(world, Barge, barge));
    check_file_stands(world, NULL, CADRE_ERROR_REFERENCE,
        "cargo.aboard in Ship 1 refers to Barge 1, which is deleted");
    const cadre_entity deleted = {CADRE_ARCHETYPE_OF(world, Barge), barge.slot};
    check_file_stands(world, &(cadre_scene_write_options){.entities = &deleted, .entity_count = 1},
        CADRE_ERROR_REFERENCE, "item 0 of the selection");
    flush_all(world);

    crate_fail_in = 1;
    check_file_stands(world, NULL, CADRE_ERROR_HOOK,
        "cargo.seal in Ship 1 is a Seal, whose save hook failed");
    CHECK_OK(CADRE_SET(world, Ship, plan, ship, cadre_prefab_named("\377")));
    check_file_stands(world, NULL, CADRE_ERROR_ARGUMENT,
        "plan in Ship 1 names a prefab by what is not");
    CHECK_OK(CADRE_REMOVE(world, Ship, plan, ship));

    CHECK_EQ(cadre_scene_write(world, "no/such/folder.yaml", NULL), CADRE_ERROR_IO);
    CHECK_ERROR(world, CADRE_ERROR_IO, "no/such/folder.yaml");
    CHECK_EQ(cadre_scene_write_to(world, &(cadre_writer){refuse_bytes, NULL}, NULL),
        CADRE_ERROR_IO);
    CHECK_EQ(cadre_scene_write_to(world, NULL, NULL), CADRE_ERROR_ARGUMENT);
    CHECK_EQ(cadre_scene_write(world, NULL, NULL), CADRE_ERROR_ARGUMENT);
    CHECK_EQ(cadre_scene_write(NULL, "kept.yaml", NULL), CADRE_ERROR_ARGUMENT);
    cadre_world_destroy(world);
}

static void each_allocation_may_fail(void)
{
    cadre_world *const source = random_world(3, 12, true, NULL);
    const harbour_text wanted = harbour_write(source, NULL);
    test_heap heap = {0};
    cadre_world *const world = harbour_create(&heap);
    cadre_scene *const scene = harbour_load(world, wanted.bytes);
    harbour_text schema = {0};
    CHECK_OK(cadre_scene_write_schema_to(world, &(cadre_writer){harbour_append, &schema}));
    for (int way = 0; way < 2; way++) {
        const size_t bytes = heap.bytes;
        harbour_text text = {0};
        const cadre_writer writer = {harbour_append, &text};
        size_t attempt = 0;
        for (cadre_status status = CADRE_ERROR_MEMORY; status != CADRE_OK;) {
            CHECK(status == CADRE_ERROR_MEMORY && text.size == 0 && heap.bytes == bytes);
            heap.fail_at = heap.calls + ++attempt;
            status = way ? cadre_scene_write_schema_to(world, &writer)
                         : cadre_scene_write_to(world, &writer,
                               &(cadre_scene_write_options){.names = scene});
        }
        CHECK(attempt > 3 && heap.calls < heap.fail_at);
        CHECK_CONTAINS(text.bytes, way ? schema.bytes : wanted.bytes);
        free(text.bytes);
    }
    free(schema.bytes);
    free(wanted.bytes);
    cadre_scene_destroy(scene);
    cadre_world_destroy(world);
    cadre_world_destroy(source);
}

static void write_samples(uint32_t count)
{
    for (uint32_t seed = 1; seed <= count; seed++) {
        cadre_world *const world = random_world(seed, 12, false, NULL);
        char path[32];
        (void)snprintf(path, sizeof path, "%u.yaml", seed);
        CHECK_OK(cadre_scene_write(world, path, NULL));
        CHECK(seed > 1 || cadre_save(world, "harbour.cadre") == CADRE_OK);
        CHECK(seed > 1 || cadre_scene_write_schema(world, "harbour.json") == CADRE_OK);
        cadre_world_destroy(world);
    }
}

int main(int argc, char **argv)
{
    if (argc == 2) {
        write_samples((uint32_t)strtoul(argv[1], NULL, 10));
        return 0;
    }
    RUN(random_worlds_come_back);
    RUN(an_opened_save_gives_the_same_text);
    RUN(diffs_are_small);
    RUN(names_are_kept);
    RUN(selections_are_like_copies);
    RUN(refusals_leave_the_file);
    RUN(each_allocation_may_fail);
    return 0;
}
