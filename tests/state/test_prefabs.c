/* Making and spawning prefabs from the host. */
#include "camp.h"

static cadre_world *camp(test_heap *heap)
{
    return make_world(camp_schema(NULL), 1, heap);
}

static void finish(cadre_world *world)
{
    CHECK_VALID(world);
    cadre_world_destroy(world);
    CHECK_EQ(camp_charms, 0);
}

static uint32_t size_of(const cadre_world *world, const char *name)
{
    const cadre_prefab prefab = cadre_prefab_named(name);
    return cadre_prefab_describe(world, &prefab).count;
}

static void each_spawn_has_parts_of_its_own(void)
{
    cadre_world *const world = camp_furnish(camp(NULL));
    CHECK(size_of(world, "grunt") == 3 && size_of(world, "warlord") == 6);
    CHECK_EQ(camp_charms, 1);
    OrcRef orcs[700]; /* enough for the tables to grow */
    for (uint32_t i = 0; i < LENGTH(orcs); i++)
        orcs[i] = camp_spawn(world, i % 2 ? "grunt" : "warlord");
    for (uint32_t i = 0; i < LENGTH(orcs); i += 2) {
        camp_check_warlord(world, orcs[i]);
        const SwordRef sword = *CADRE_GET(world, Orc, sword, orcs[i + 1]);
        CHECK_EQ(CADRE_GET(world, Sword, maker, sword)->slot, orcs[i + 1].slot);
        CHECK(!CADRE_HAS(world, Orc, name, orcs[i + 1]));
    }
    CHECK(CADRE_COUNT(world, Sword) == 1400 && CADRE_COUNT(world, Totem) == 350);
    CHECK_EQ(camp_charms, 351);
    finish(world);
}

static void values_are_kept_and_not_computed_again(void)
{
    cadre_world *const world = camp(NULL);
    const OrcRef orc = camp_warlord(world);
    CHECK_OK(CADRE_SET(world, Orc, vigor, orc, 1));
    CHECK_OK(CADRE_MAKE_PREFAB(world, Orc, orc, "warlord"));
    camp_check_warlord(world, orc);
    CHECK_OK(CADRE_SET(world, Orc, name, orc, camp_text("Bolg")));
    CHECK_OK(CADRE_SET_ISOTOPE(world, Totem, ward, 9, (TotemRef){1}, 99));
    const OrcRef spawned = camp_spawn(world, "warlord");
    camp_check_warlord(world, spawned);
    CHECK_EQ(*CADRE_GET(world, Orc, vigor, spawned), 1);
    CHECK_EQ(*CADRE_GET_ISOTOPE(world, Totem, ward, 9, (TotemRef){2}), 7);
    finish(world);
}

static void references_that_leave_are_cleared_or_refused(void)
{
    cadre_world *const world = camp(NULL);
    const OrcRef other = camp_grunt(world, 1), orc = camp_grunt(world, 2);
    CHECK_OK(CADRE_SET(world, Orc, prey, orc, other));
    CHECK_OK(CADRE_SET(world, Orc, grudge, orc,
        (Grudge){.foes = {other, orc}, .rival = CADRE_WEAK(world, Orc, other)}));
    CHECK_OK(CADRE_MAKE_PREFAB(world, Orc, orc, "grunt"));
    CHECK_OK(CADRE_SET(world, Orc, chief, orc, other));
    CHECK_EQ(CADRE_MAKE_PREFAB(world, Orc, orc, "grunt"), CADRE_ERROR_REFERENCE);
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE,
        "cannot make the prefab 'grunt': chief of Orc 2 refers to Orc 1");

    const OrcRef spawned = camp_spawn(world, "grunt");
    CHECK(!CADRE_HAS(world, Orc, prey, spawned) && !CADRE_HAS(world, Orc, chief, spawned));
    const Grudge *const grudge = CADRE_GET(world, Orc, grudge, spawned);
    CHECK(grudge->foes[0].slot == 0 && grudge->foes[1].slot == spawned.slot);
    CHECK(grudge->rival.id == 0 && grudge->rival.generation == 0);

    CHECK_EQ(CADRE_MAKE_PREFAB(world, Aura, (AuraRef){1}, "aura"), CADRE_ERROR_REFERENCE);
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "source of Aura 1 refers to Orc 1");
    CHECK_EQ(CADRE_MAKE_PREFAB(world, Orc, (OrcRef){0}, "none"), CADRE_ERROR_REFERENCE);
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "cannot make a prefab of a null Orc");
    CADRE_EDIT(world, Orc, prey, orc)->slot = 77;
    CHECK_EQ(CADRE_MAKE_PREFAB(world, Orc, orc, "bad"), CADRE_ERROR_REFERENCE);
    CHECK(cadre_prefab_at(world, 1).name[0] == '\0');
    finish(world);
}

static void neither_owners_nor_the_deleted_go_along(void)
{
    cadre_world *const world = camp(NULL);
    const OrcRef orc = camp_grunt(world, 2);
    const SwordRef sword = *CADRE_GET(world, Orc, sword, orc);
    CHECK_OK(CADRE_MAKE_PREFAB(world, Sword, sword, "sword"));
    CHECK_EQ(size_of(world, "sword"), 1);
    CHECK_OK(CADRE_DELETE(world, Sword, sword));
    CHECK_OK(CADRE_DELETE(world, Aura, (AuraRef){1}));
    CHECK_OK(CADRE_MAKE_PREFAB(world, Orc, orc, "bare"));
    CHECK_EQ(size_of(world, "bare"), 1);
    CHECK(!CADRE_HAS(world, Orc, sword, camp_spawn(world, "bare")));
    CHECK(!CADRE_HAS(world, Orc, sword, CADRE_CLONE(world, Orc, orc)));
    finish(world);
}

static void clones_and_copies_take_what_is_owned(void)
{
    cadre_world *const world = camp(NULL);
    const cadre_entity orc = {CADRE_ARCHETYPE_OF(world, Orc), camp_warlord(world).slot};
    OrcRef copy;
    CHECK_OK(cadre_copy_entities(world, world, &orc, 1, &copy.slot, NULL));
    camp_check_warlord(world, copy);
    const OrcRef clone = CADRE_CLONE(world, Orc, copy);
    CHECK(CADRE_COUNT(world, Sword) == 9 && CADRE_COUNT(world, Aura) == 2);
    const SwordRef sword = *CADRE_GET(world, Orc, sword, clone);
    CHECK_EQ(CADRE_GET(world, Sword, maker, sword)->slot, clone.slot);
    finish(world);
}

static void refusals_name_the_prefab(void)
{
    cadre_world *const world = camp(NULL);
    CHECK_EQ(camp_spawn(world, "grunt").slot, 0);
    CHECK_ERROR(world, CADRE_ERROR_UNKNOWN, "there is no prefab 'grunt' (at ");
    camp_furnish(world);
    const uint64_t before = cadre_hash(world);
    CHECK_EQ(camp_spawn(world, "grnut").slot, 0);
    CHECK_ERROR(world, CADRE_ERROR_UNKNOWN, "no prefab 'grnut'; did you mean 'grunt'?");
    CHECK_EQ(CADRE_SPAWN(world, Sword, cadre_prefab_named("grunt")).slot, 0);
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "the prefab 'grunt' is of Orc, not of Sword");
    CHECK(camp_spawn(world, NULL).slot == 0 && camp_spawn(world, "").slot == 0);
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "the name of the prefab is empty");
    CHECK_EQ(CADRE_SPAWN(world, Orc, (cadre_prefab){"grunt\0y"}).slot, 0);
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "'grunt' has other bytes after its name");
    CHECK_EQ(camp_spawn(world, "gr\xFF\n").slot, 0);
    CHECK_ERROR(world, CADRE_ERROR_UNKNOWN,
        "no prefab 'gr?"
        "?'");

    const cadre_prefab grunt = cadre_prefab_named("grunt");
    const cadre_archetype orcs = CADRE_ARCHETYPE_OF(world, Orc),
                          stranger = {orcs.id ^ 1 << 20, NULL};
    CHECK_EQ(cadre_spawn(world, orcs, NULL).slot, 0);
    CHECK_EQ(cadre_spawn(world, stranger, &grunt).slot, 0);
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "handle");
    CHECK_EQ(cadre_prefab_make(world, stranger, 1, "x"), CADRE_ERROR_ARGUMENT);
    CHECK(cadre_spawn(NULL, orcs, &grunt).slot == 0 &&
          cadre_prefab_describe(NULL, &grunt).count == 0);
    CHECK(cadre_prefab_describe(world, NULL).count == 0 && !cadre_prefab_at(NULL, 0).name[0]);
    CHECK(cadre_hash(world) == before);
    finish(world);
}

static void a_long_name_is_never_cut_to_another(void)
{
    cadre_world *const world = camp(NULL);
    const OrcRef orc = camp_grunt(world, 1);
    char name[100] = {0};
    memset(name, 'a', CADRE_MAX_NAME);
    CHECK_OK(CADRE_MAKE_PREFAB(world, Orc, orc, name));
    CHECK(camp_spawn(world, name).slot != 0);
    for (size_t length = CADRE_MAX_NAME; length < sizeof name - 1; length++) {
        name[length] = 'a';
        CHECK_EQ(CADRE_MAKE_PREFAB(world, Orc, orc, name), CADRE_ERROR_LIMIT);
        CHECK_EQ(camp_spawn(world, name).slot, 0);
        CHECK_ERROR(world, CADRE_ERROR_LIMIT, "aaa...' is longer than 63 bytes");
    }
    CHECK_EQ(CADRE_MAKE_PREFAB(world, Orc, orc, ""), CADRE_ERROR_ARGUMENT);
    CHECK_EQ(CADRE_MAKE_PREFAB(world, Orc, orc, NULL), CADRE_ERROR_ARGUMENT);
    finish(world);
}

static void a_value_is_its_name_in_text_and_in_saves(void)
{
    cadre_world *const world = camp(NULL);
    const DenRef den = CADRE_CREATE(world, Den, .breed = cadre_prefab_named("caves/troll"));
    char text[128];
    cadre_print_entity(world, CADRE_ARCHETYPE_OF(world, Den), den.slot, text, sizeof text);
    CHECK_CONTAINS(text, "{breed: \"caves/troll\", health: 0}");
    cadre_prefab parsed = cadre_prefab_named("a much longer name");
    const cadre_type *const type = CADRE_TYPE(cadre_prefab);
    CHECK_OK(cadre_value_parse(type, &parsed, NULL, "\"caves/troll\"", NULL, NULL));
    CHECK(memcmp(&parsed, CADRE_GET(world, Den, breed, den), sizeof parsed) == 0);
    (void)snprintf(text, sizeof text, "\"%064d\"", 0);
    CHECK_EQ(cadre_value_parse(type, &parsed, NULL, text, NULL, NULL), CADRE_ERROR_LIMIT);

    cadre_world *const other = camp(NULL);
    camp_transfer(world, other);
    CHECK(cadre_hash(other) == cadre_hash(world));
    CHECK_EQ(CADRE_SPAWN(other, Orc, *CADRE_GET(other, Den, breed, den)).slot, 0);
    CHECK_ERROR(other, CADRE_ERROR_UNKNOWN, "there is no prefab 'caves/troll'");
    CHECK_OK(CADRE_SET(other, Den, breed, den, cadre_prefab_named("caves/trolls")));
    CHECK(cadre_hash(other) != cadre_hash(world));
    cadre_world_destroy(other);
    finish(world);
}

static void a_used_name_is_replaced_in_its_place(void)
{
    cadre_world *const world = camp_furnish(camp(NULL));
    const SwordRef sword = CADRE_CREATE(world, Sword, .edge = 1);
    char name[16];
    for (int i = 0; i < 200; i++) {
        (void)snprintf(name, sizeof name, "sword number %d", i % 100);
        CHECK_OK(CADRE_SET(world, Sword, edge, sword, i));
        CHECK_OK(CADRE_MAKE_PREFAB(world, Sword, sword, name));
    }
    CHECK_OK(CADRE_MAKE_PREFAB(world, Sword, sword, "warlord"));
    CHECK_EQ(camp_charms, 0);
    CHECK(strcmp(cadre_prefab_at(world, 1).name, "warlord") == 0 && size_of(world, "warlord") == 1);
    for (uint32_t i = 0; i < 100; i++) {
        const SwordRef spawned = CADRE_SPAWN(world, Sword, cadre_prefab_at(world, 2 + i));
        CHECK_EQ(*CADRE_GET(world, Sword, edge, spawned), 100 + i);
    }
    CHECK(cadre_prefab_at(world, 102).name[0] == '\0');
    finish(world);
}

static void prefabs_are_no_part_of_the_state(void)
{
    cadre_world *const world = camp(NULL), *const empty = camp(NULL);
    cadre_snapshot *const start = cadre_snapshot_create(world);
    const OrcRef orc = camp_warlord(world);
    const uint64_t hash = cadre_hash(world);
    static char saved[1 << 14];
    size_t size;
    CHECK_OK(cadre_save_memory(world, saved, sizeof saved, &size));
    CHECK_OK(CADRE_MAKE_PREFAB(world, Orc, orc, "warlord"));
    CHECK(cadre_hash(world) == hash);
    check_saves_as(world, saved, size);

    CHECK_OK(cadre_snapshot_restore(world, start));
    camp_check_warlord(world, camp_spawn(world, "warlord"));
    CHECK(cadre_hash(world) == hash);
    camp_transfer(empty, world);
    camp_check_warlord(world, camp_spawn(world, "warlord"));
    CHECK(cadre_hash(world) == hash);

    const cadre_world_desc quiet = {.threads = 1, .log = quiet_log};
    cadre_world *const opened = cadre_world_open_memory(saved, size, &quiet, NULL);
    CHECK_EQ(cadre_prefab_make(opened, cadre_archetype_find(opened, "Orc"), 1, "x"),
        CADRE_ERROR_READ_ONLY);
    cadre_world_destroy(opened);
    cadre_snapshot_destroy(start);
    cadre_world_destroy(empty);
    finish(world);
}

static void clones_share_prefabs_until_one_makes_its_own(void)
{
    cadre_world *const world = camp_furnish(camp(NULL));
    cadre_world *const clone = cadre_world_clone(world, NULL);
    cadre_world *const grandchild = cadre_world_clone(clone, NULL);
    CHECK_EQ(camp_charms, 1);
    const OrcRef orc = camp_grunt(clone, 3);
    CHECK_OK(CADRE_MAKE_PREFAB(clone, Orc, orc, "warlord"));
    CHECK_OK(CADRE_MAKE_PREFAB(clone, Orc, orc, "scout"));
    CHECK(size_of(clone, "warlord") == 3 && size_of(world, "scout") == 0);
    camp_check_warlord(world, camp_spawn(world, "warlord"));
    cadre_world_destroy(world);
    cadre_world_destroy(clone);
    camp_check_warlord(grandchild, camp_spawn(grandchild, "warlord"));
    finish(grandchild);
}

static void a_clone_with_another_allocator_has_copies(void)
{
    test_heap first = {0}, second = {0};
    cadre_world *const world = camp_furnish(camp(&first));
    const cadre_world_desc desc = {
        .threads = 1, .allocator = test_allocator(&second), .log = quiet_log};
    cadre_world *clone = NULL;
    for (second.fail_at = 1; !clone; second.fail_at++) {
        CHECK(second.blocks == 0 && camp_charms == 1);
        second.calls = 0;
        clone = cadre_world_clone(world, &desc);
    }
    second.fail_at = 0;
    cadre_world_destroy(world);
    const size_t held = first.bytes;
    camp_check_warlord(clone, camp_spawn(clone, "warlord"));
    CHECK_OK(CADRE_MAKE_PREFAB(clone, Orc, camp_spawn(clone, "grunt"), "warlord"));
    CHECK_EQ(first.bytes, held);
    finish(clone);
    CHECK(first.blocks == 0 && second.blocks == 0);
}

static void a_limit_refuses_the_whole(void)
{
    const cadre_archetype_options few = {.max_slots = 2};
    cadre_world *const world = camp_furnish(make_world(camp_schema(&few), 1, NULL));
    CHECK_EQ(camp_spawn(world, "grunt").slot, 1);
    CHECK_EQ(camp_spawn(world, "grunt").slot, 2);
    const uint64_t before = cadre_hash(world);
    CHECK_EQ(camp_spawn(world, "grunt").slot, 0);
    CHECK_ERROR(world, CADRE_ERROR_LIMIT,
        "cannot spawn the prefab 'grunt': cannot create 1 more of Orc");
    CHECK(cadre_hash(world) == before);
    finish(world);
}

static void a_failed_copy_hook_loses_nothing(void)
{
    cadre_world *const world = camp_furnish(camp(NULL));
    const OrcRef orc = camp_warlord(world);
    const uint64_t before = cadre_hash(world);
    camp_fail_in = 1;
    CHECK_EQ(camp_spawn(world, "warlord").slot, 0);
    CHECK_ERROR(world, CADRE_ERROR_HOOK, "'warlord': the copy hook of type 'Charm' failed");
    camp_fail_in = 1;
    CHECK_EQ(CADRE_MAKE_PREFAB(world, Orc, orc, "grunt"), CADRE_ERROR_HOOK);
    CHECK(cadre_hash(world) == before && size_of(world, "grunt") == 3 && camp_charms == 2);
    finish(world);
}

/* It has more members than a spawn lists on its stack, and keys that the world has lost. */
static void each_failed_allocation_loses_nothing(void)
{
    for (size_t failing = 1;; failing++) {
        test_heap heap = {0};
        cadre_world *const world = camp(&heap);
        const OrcRef orc = camp_warlord(world);
        for (int32_t i = 0; i < 600; i++)
            CADRE_CREATE(world, Aura, .source = orc, .power = i);
        cadre_world *const blank = camp(NULL);

        heap.fail_at = heap.calls + failing;
        if (CADRE_MAKE_PREFAB(world, Orc, orc, "warlord") != CADRE_OK) {
            CHECK_ERROR(world, CADRE_ERROR_MEMORY, "out of memory");
            CHECK(size_of(world, "warlord") == 0 && camp_charms == 1);
            CHECK_VALID(world);
            CHECK_OK(CADRE_MAKE_PREFAB(world, Orc, orc, "warlord"));
        }
        const uint64_t whole = cadre_hash(world);
        const size_t left = heap.fail_at > heap.calls ? heap.fail_at - heap.calls : 0;
        heap.fail_at = 0;
        camp_transfer(blank, world); /* which also shrinks the tables */
        const uint64_t empty = cadre_hash(world);
        heap.fail_at = left ? heap.calls + left : 0;
        if (camp_spawn(world, "warlord").slot == 0) {
            CHECK_ERROR(world, CADRE_ERROR_MEMORY, "prefab 'warlord': out of memory");
            CHECK(cadre_hash(world) == empty && camp_charms == 1);
            CHECK_VALID(world);
            CHECK_EQ(camp_spawn(world, "warlord").slot, 1);
        }
        heap.fail_at = 0;
        CHECK(cadre_hash(world) == whole);
        cadre_world_destroy(blank);
        finish(world);
        CHECK_EQ(heap.blocks, 0);
        if (heap.failures == 0) {
            CHECK(failing > 20);
            return;
        }
    }
}

static int relics_dropped[2];

static void drop_old(void *value)
{
    relics_dropped[0] += *(const int *)value;
}

static void drop_new(void *value)
{
    relics_dropped[1] += *(const int *)value;
}

static bool copy_relic(void *to, const void *from)
{
    *(int *)to = *(const int *)from;
    return true;
}

static cadre_schema *shrine_schema(void (*drop)(void *))
{
    const cadre_type relic = {
        "Relic", CADRE_TYPE_OPAQUE, sizeof(int), _Alignof(int), .drop = drop, .copy = copy_relic};
    const cadre_component_desc component = {.name = "relic", .type = &relic};
    const cadre_component_desc *const components[] = {&component};
    const cadre_archetype_desc shrine = {"Shrine", components, 1};
    cadre_schema *const schema = cadre_schema_create();
    CHECK_OK(cadre_schema_add_archetype(schema, &shrine, NULL));
    return schema;
}

static void kept_values_follow_a_rebind(void)
{
    cadre_world *const world = make_world(shrine_schema(drop_old), 1, NULL);
    const cadre_archetype shrines = cadre_archetype_find(world, "Shrine");
    const int one = 1;
    const void *const values[] = {&one};
    const uint32_t slot = cadre_create(world, shrines, &(cadre_row){values, 1, NULL});
    CHECK_OK(cadre_prefab_make(world, shrines, slot, "shrine"));
    cadre_schema *const reloaded = shrine_schema(drop_new);
    CHECK_OK(cadre_rebind(world, reloaded));
    cadre_schema_destroy(reloaded);
    CHECK_EQ(cadre_spawn(world, shrines, &(cadre_prefab){"shrine"}).slot, 2);
    finish(world);
    CHECK(relics_dropped[0] == 0 && relics_dropped[1] == 3);
}

int main(void)
{
    RUN(each_spawn_has_parts_of_its_own);
    RUN(values_are_kept_and_not_computed_again);
    RUN(references_that_leave_are_cleared_or_refused);
    RUN(neither_owners_nor_the_deleted_go_along);
    RUN(clones_and_copies_take_what_is_owned);
    RUN(refusals_name_the_prefab);
    RUN(a_long_name_is_never_cut_to_another);
    RUN(a_value_is_its_name_in_text_and_in_saves);
    RUN(a_used_name_is_replaced_in_its_place);
    RUN(prefabs_are_no_part_of_the_state);
    RUN(clones_share_prefabs_until_one_makes_its_own);
    RUN(a_clone_with_another_allocator_has_copies);
    RUN(a_limit_refuses_the_whole);
    RUN(a_failed_copy_hook_loses_nothing);
    RUN(each_failed_allocation_loses_nothing);
    RUN(kept_values_follow_a_rebind);
    return 0;
}
