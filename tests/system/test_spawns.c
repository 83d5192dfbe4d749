/* Spawning prefabs from systems. */
#include "camp.h"

#include "base/thread.h"

CADRE_STRUCT(Born, CADRE_FIELD(OrcRef, orc, .on_delete = CADRE_CLEAR));
CADRE_EXTENSION(Litter, Den, CADRE_OPTIONAL(OrcRef, cub, .on_delete = CADRE_CLEAR),
    CADRE_OPTIONAL(uint32_t, cub_slot));

CADRE_INITIALIZER(note_cub, Den, CADRE_WRITE(cub_slot), CADRE_MAYBE_READ(cub))
{
    *cub_slot = cub ? cub->slot : 0;
}

CADRE_EACH(whelp, Den, CADRE_READ(breed), CADRE_READ(health), CADRE_WRITE(cub),
    CADRE_SPAWNS(Orc, orcs), CADRE_EMITS(Born, births))
{
    *cub = CADRE_SPAWN(orcs, Orc, *breed);
    if (cub->slot == 0)
        return;
    CADRE_SET(orcs, Orc, vigor, *cub, *health);
    CADRE_EMIT(births, Born, (Born){*cub});
    if (*health < 0)
        CADRE_DELETE(orcs, Orc, *cub);
}

static cadre_schema *litter_schema(uint32_t max_orcs)
{
    const cadre_archetype_options orcs = {.max_slots = max_orcs};
    cadre_schema *const schema = camp_schema(&orcs);
    CADRE_ADD_EXTENSION(schema, Litter);
    CADRE_ADD_INITIALIZER(schema, note_cub);
    CADRE_ADD_EVENT(schema, Born);
    return schema;
}

/* Each even den breeds warlords, and each tenth loses its cub at once. */
static cadre_world *dig_dens(cadre_world *world, int32_t count)
{
    for (int32_t i = 1; i <= count; i++) {
        const DenRef den = CADRE_CREATE(world, Den,
            .breed = cadre_prefab_named(i % 2 ? "grunt" : "warlord"), .health = i % 10 ? i : -i);
        CHECK_OK(CADRE_ADD(world, Den, cub, den));
    }
    return world;
}

static cadre_world *whelping(uint32_t threads, int32_t dens, uint32_t max_orcs, test_heap *heap)
{
    cadre_schema *const schema = litter_schema(max_orcs);
    CADRE_ADD_SYSTEM(schema, whelp, .grain = 7);
    return dig_dens(camp_furnish(make_world(schema, threads, heap)), dens);
}

static void finish(cadre_world *world)
{
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void one_result_at_any_thread_count(void)
{
    uint64_t serial = 0;
    for (uint32_t threads = 1; threads <= 4; threads++) {
        cadre_world *const world = whelping(threads, 400, 0, NULL);
        CHECK(threads == 1 || cadre_system_describe(world, 0).splits);
        CHECK_OK(cadre_tick(world));
        for (uint32_t i = 1; i <= 400; i++) {
            const OrcRef *const cub = CADRE_GET(world, Den, cub, (DenRef){i});
            CHECK_EQ(cub != NULL, i % 10 != 0);
            CHECK(!cub || (cub->slot == i && *CADRE_GET(world, Orc, vigor, *cub) == (int32_t)i));
            if (cub && i % 2 == 0)
                camp_check_warlord(world, *cub);
        }
        CHECK(CADRE_COUNT(world, Orc) == 360 && CADRE_COUNT(world, Aura) == 360);
        CHECK_OK(cadre_tick(world));
        serial = threads == 1 ? cadre_hash(world) : serial;
        CHECK(cadre_hash(world) == serial);
        finish(world);
    }
    CHECK_EQ(camp_charms, 0);
}

static void the_first_refusal_is_reported_and_the_rest_spawn(void)
{
    for (uint32_t threads = 1; threads <= 3; threads += 2) {
        cadre_world *const world = whelping(threads, 99, 0, NULL);
        CHECK_OK(CADRE_MAKE_PREFAB(world, Sword, CADRE_CREATE(world, Sword), "sword"));
        CHECK_OK(CADRE_SET(world, Den, breed, (DenRef){31}, cadre_prefab_named("grnt")));
        CHECK_OK(CADRE_SET(world, Den, breed, (DenRef){77}, cadre_prefab_named("sword")));
        CHECK_EQ(cadre_tick(world), CADRE_ERROR_UNKNOWN);
        CHECK_ERROR(world, CADRE_ERROR_UNKNOWN,
            "system whelp: there is no prefab 'grnt'; did you mean 'grunt'? (at ");
        CHECK_EQ(CADRE_COUNT(world, Orc), 99 - 9 - 2);
        CHECK_OK(CADRE_DELETE(world, Den, (DenRef){31}));
        CHECK_EQ(cadre_tick(world), CADRE_ERROR_ARGUMENT);
        CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "the prefab 'sword' is of Sword, not of Orc");
        finish(world);
    }
}

static void a_spawn_past_a_limit_leaves_no_part(void)
{
    cadre_world *const world = whelping(2, 9, 3, NULL);
    CHECK_EQ(cadre_tick(world), CADRE_ERROR_LIMIT);
    CHECK_ERROR(world, CADRE_ERROR_LIMIT, "cannot spawn the prefab 'warlord'");
    CHECK(CADRE_COUNT(world, Orc) == 3 && CADRE_COUNT(world, Sword) == 5);
    CHECK_EQ(CADRE_GET(world, Den, cub, (DenRef){4})->slot, 0);
    finish(world);
}

CADRE_SYSTEM(forge, CADRE_COMMANDS(Sword, swords), CADRE_COMMANDS(Orc, orcs))
{
    CHECK(CADRE_SPAWN(swords, Sword, cadre_prefab_named("sword")).slot != 0);
    CHECK(CADRE_SPAWN(orcs, Orc, cadre_prefab_named("grunt")).slot == 0);
}

static void commands_suffice_only_where_they_cover_the_prefab(void)
{
    cadre_schema *const schema = camp_schema(NULL);
    CADRE_ADD_SYSTEM(schema, forge);
    cadre_world *const world = camp_furnish(make_world(schema, 1, NULL));
    CHECK_OK(CADRE_MAKE_PREFAB(world, Sword, CADRE_CREATE(world, Sword), "sword"));
    CHECK_EQ(cadre_tick(world), CADRE_ERROR_ARGUMENT);
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "no commands for Aura, which the prefab 'grunt' has");
    CHECK(CADRE_COUNT(world, Sword) == 2 && CADRE_COUNT(world, Orc) == 0);
    finish(world);
}

CADRE_SYSTEM(smith, CADRE_SPAWNS(Sword, swords))
{
    (void)swords;
}

/* Writes the archetypes of a system's terms, with a dash before each nested one. */
static void list_terms(cadre_world *world, const char *system, char text[128])
{
    uint32_t position;
    cadre_term_info terms[16];
    CHECK(cadre_system_find(world, system, &position));
    const uint32_t count = cadre_system_terms(world, position, terms, LENGTH(terms));
    text[0] = '\0';
    for (uint32_t i = 0; i < count; i++) {
        if (terms[i].kind == CADRE_TERM_SPAWNS || terms[i].kind == CADRE_TERM_COMMANDS)
            (void)snprintf(text + strlen(text), 128 - strlen(text), "%s%s",
                terms[i].depth ? "-" : "",
                cadre_archetype_describe(world, terms[i].archetype).name);
    }
}

static void the_term_reaches_dependents_and_no_owner(void)
{
    cadre_schema *schema = litter_schema(0);
    CADRE_ADD_SYSTEM(schema, whelp);
    CADRE_ADD_SYSTEM(schema, smith);
    cadre_world *const world = make_world(schema, 1, NULL);
    char text[128];
    list_terms(world, "whelp", text);
    CHECK(strcmp(text, "Orc-Sword-Aura-Totem") == 0);
    list_terms(world, "smith", text);
    CHECK(strcmp(text, "Sword-Totem") == 0);
    finish(world);

    schema = litter_schema(0);
    CADRE_ADD_SYSTEM(schema, smith, .observer = true);
    check_refused(schema, CADRE_ERROR_SCHEMA, "an observer may write only");
    schema = litter_schema(0);
    CADRE_ADD_SYSTEM(schema, smith);
    check_making_survives(schema, 1);
}

/* The initializer of the first den needs the cub's slot, so all later spawns are made ahead. */
CADRE_EACH(whelp_and_note, Den, CADRE_READ(breed), CADRE_WRITE(cub), CADRE_COMMANDS(Den, dens),
    CADRE_SPAWNS(Orc, orcs))
{
    CADRE_ADD(dens, Den, cub_slot, self);
    *cub = CADRE_SPAWN(orcs, Orc, *breed);
    CADRE_SET(orcs, Orc, vigor, *cub, -1);
}

static void an_initializer_sees_the_root_of_a_later_spawn(void)
{
    cadre_schema *const schema = litter_schema(0);
    CADRE_ADD_SYSTEM(schema, whelp_and_note, .grain = 3);
    cadre_world *const world = dig_dens(camp_furnish(make_world(schema, 2, NULL)), 20);
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(CADRE_COUNT(world, Orc), 20);
    for (uint32_t i = 1; i <= 20; i++) {
        CHECK_EQ(*CADRE_GET(world, Den, cub_slot, (DenRef){i}), i);
        CHECK_EQ(*CADRE_GET(world, Orc, vigor, (OrcRef){i}), -1);
    }
    finish(world);
}

CADRE_EACH(arm, Orc, CADRE_WITHOUT(captive), CADRE_COMMANDS(Orc, orcs), CADRE_SPAWNS(Sword, swords))
{
    const SwordRef sword = CADRE_SPAWN(swords, Sword, cadre_prefab_named("sword"));
    CADRE_SET(orcs, Orc, captive, self, CADRE_WIDEN(Loot, Sword, sword));
}

static void a_spawned_root_can_be_given_to_an_owner(void)
{
    cadre_schema *const schema = camp_schema(NULL);
    CADRE_ADD_SYSTEM(schema, arm, .grain = 2);
    cadre_world *const world = camp_furnish(make_world(schema, 2, NULL));
    CHECK_OK(CADRE_MAKE_PREFAB(world, Sword, CADRE_CREATE(world, Sword), "sword"));
    for (int i = 0; i < 9; i++)
        camp_spawn(world, "grunt");
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(CADRE_COUNT(world, Sword), 19);
    const SwordRef taken = *CADRE_GET(world, Orc, sword, (OrcRef){1});
    CHECK(CADRE_SET(world, Orc, sword, (OrcRef){2}, taken) != CADRE_OK);
    CHECK_OK(CADRE_DELETE_ALL(world, Orc));
    CHECK_OK(cadre_flush(world));
    CHECK_EQ(CADRE_COUNT(world, Sword), 1);
    finish(world);
}

static uint32_t auras_seen;

CADRE_EACH(sense, Aura, CADRE_ADDED(power))
{
    auras_seen++;
}

static void later_systems_see_the_parts_as_added(void)
{
    cadre_schema *const schema = litter_schema(0);
    CADRE_ADD_SYSTEM(schema, whelp);
    CADRE_ADD_SYSTEM(schema, sense);
    cadre_world *const world = dig_dens(camp_furnish(make_world(schema, 2, NULL)), 5);
    for (uint32_t tick = 1; tick <= 3; tick++) {
        camp_spawn(world, "grunt");
        CHECK_OK(cadre_tick(world));
        CHECK_EQ(auras_seen, 6 * tick);
    }
    finish(world);
}

static void each_spawn_is_whole_or_absent_without_memory(void)
{
    for (size_t failing = 1;; failing++) {
        test_heap heap = {0};
        cadre_world *const world = whelping(1, 4, 0, &heap);
        heap.fail_at = heap.calls + failing;
        const cadre_status status = cadre_tick(world);
        heap.fail_at = 0;
        CHECK(status == CADRE_OK || (status == CADRE_ERROR_MEMORY && heap.failures == 1));
        const uint32_t orcs = CADRE_COUNT(world, Orc), warlords = CADRE_COUNT(world, Totem);
        CHECK(CADRE_COUNT(world, Sword) == orcs + 2 * warlords && CADRE_COUNT(world, Aura) == orcs);
        CHECK(status != CADRE_OK || orcs == 4);
        finish(world);
        CHECK(heap.blocks == 0 && camp_charms == 0);
        if (heap.failures == 0)
            return;
    }
}

/* Spawns, replaces the prefab that it shares, spawns again and ends. */
static void live_apart(void *context)
{
    cadre_world *const world = context;
    for (int i = 0; i < 50; i++)
        CHECK(strcmp(CADRE_GET(world, Orc, name, camp_spawn(world, "named"))->text, "Ugluk") == 0);
    CHECK_OK(CADRE_MAKE_PREFAB(world, Orc, camp_grunt(world, 1), "named"));
    CHECK(!CADRE_HAS(world, Orc, name, camp_spawn(world, "named")));
    finish(world);
}

static void clones_use_and_replace_a_prefab_on_their_own_threads(void)
{
    cadre_world *const world = make_world(camp_schema(NULL), 1, NULL);
    const OrcRef orc = CADRE_CREATE(world, Orc, .name = CADRE_SOME(camp_text("Ugluk")));
    CHECK_OK(CADRE_MAKE_PREFAB(world, Orc, orc, "named"));
    cdr_thread threads[3];
    bool started[3];
    for (uint32_t i = 0; i < LENGTH(threads); i++) {
        threads[i] = (cdr_thread){.run = live_apart, .argument = cadre_world_clone(world, NULL)};
        started[i] = cdr_thread_start(&threads[i]) == 0;
    }
    live_apart(world);
    for (uint32_t i = 0; i < LENGTH(threads); i++) {
        if (started[i])
            cdr_thread_join(&threads[i]);
        else
            live_apart(threads[i].argument);
    }
}

int main(void)
{
    RUN(one_result_at_any_thread_count);
    RUN(the_first_refusal_is_reported_and_the_rest_spawn);
    RUN(a_spawn_past_a_limit_leaves_no_part);
    RUN(commands_suffice_only_where_they_cover_the_prefab);
    RUN(the_term_reaches_dependents_and_no_owner);
    RUN(an_initializer_sees_the_root_of_a_later_spawn);
    RUN(a_spawned_root_can_be_given_to_an_owner);
    RUN(later_systems_see_the_parts_as_added);
    RUN(each_spawn_is_whole_or_absent_without_memory);
    RUN(clones_use_and_replace_a_prefab_on_their_own_threads);
    return 0;
}
