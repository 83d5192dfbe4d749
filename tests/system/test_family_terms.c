/* Systems on families among the rest: the plan, reflection, saves, threads and failures. */
#include "check.h"

#include <setjmp.h>

CADRE_REFS(Ant, Bee, Cow, Den);
CADRE_FAMILY_REFS(Beast, Ant, Bee, Cow);
CADRE_STRUCT(Seen, CADRE_FIELD(uint32_t, count), CADRE_FIELD(uint32_t, sum));

CADRE_ARCHETYPE(Ant,
    CADRE_REQUIRED(uint32_t, health, .tracked = true),
    CADRE_OPTIONAL(uint32_t, armor),
    CADRE_OPTIONAL(BeastRef, prey, .on_delete = CADRE_CLEAR));
CADRE_ARCHETYPE(Bee, CADRE_REQUIRED(uint32_t, health, .tracked = true));
CADRE_ARCHETYPE(Cow,
    CADRE_REQUIRED(uint32_t, health, .tracked = true),
    CADRE_OPTIONAL(uint32_t, armor, .tracked = true),
    CADRE_OPTIONAL(BeastRef, prey, .on_delete = CADRE_CLEAR));
CADRE_ARCHETYPE(Den, CADRE_REQUIRED(uint32_t, health, .tracked = true));
CADRE_FAMILY(Beast, CADRE_REQUIRED(uint32_t, health), CADRE_OPTIONAL(uint32_t, armor),
    CADRE_OPTIONAL(BeastRef, prey));

static cadre_schema *begin(void)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Ant);
    CADRE_ADD_ARCHETYPE(schema, Bee);
    CADRE_ADD_ARCHETYPE(schema, Cow);
    CADRE_ADD_ARCHETYPE(schema, Den);
    CADRE_ADD_FAMILY(schema, Beast);
    CADRE_ADD_GLOBAL(schema, Seen);
    return schema;
}

/* Each ant and cow hunts one of a few bees. */
static void populate(cadre_world *world, uint32_t each)
{
    for (uint32_t i = 0; i < each; i++) {
        CADRE_CREATE(world, Bee, .health = 2);
        const BeastRef prey = {i % 4 == 0 ? i + 1 : i % 4, CADRE_MEMBER(Beast, Bee)};
        CADRE_CREATE(world, Ant, .health = 1, .prey = CADRE_SOME(prey));
        CADRE_CREATE(world, Cow, .health = 3, .prey = CADRE_SOME(prey));
    }
}

static void idle(const cadre_chunk *chunk)
{
    (void)chunk;
}

/* clang-format off */
#define ON(what, owner, name) {.kind = CADRE_TERM_##what, .archetype = (owner), .component = (name)}
/* clang-format on */
#define SYSTEM(run, visited, ...)                                           \
    (&(cadre_system_desc){#run, visited, (const cadre_term[]){__VA_ARGS__}, \
        LENGTH(((const cadre_term[]){__VA_ARGS__})), run, NULL})

static cadre_schema *with(const cadre_system_desc *system, const cadre_system_options *options)
{
    cadre_schema *const schema = begin();
    cadre_schema_add_system(schema, system, options);
    return schema;
}

static void mistakes_are_refused(void)
{
    check_refused(with(SYSTEM(idle, "Beast", ON(READ, NULL, "helth")), NULL), CADRE_ERROR_UNKNOWN,
        "'health'");
    check_refused(with(SYSTEM(idle, "Beast", ON(READ, "Ant", "health")), NULL), CADRE_ERROR_SCHEMA,
        "own-row term on Ant");
    check_refused(with(SYSTEM(idle, "Ant", ON(READ, "Beast", "health")), NULL), CADRE_ERROR_SCHEMA,
        "own-row term on Beast");
    check_refused(with(SYSTEM(idle, "Beast", ON(CHANGED, NULL, "armor")), NULL), CADRE_ERROR_SCHEMA,
        "Ant.armor, which needs '.tracked = true'");
    check_refused(with(SYSTEM(idle, "Beast", ON(READ, NULL, "armor"), ON(WRITE, NULL, "armor")),
                      NULL),
        CADRE_ERROR_SCHEMA, "'armor' repeats");
    check_refused(with(SYSTEM(idle, NULL, ON(HOLDERS, "Beast", "health")), NULL),
        CADRE_ERROR_ARGUMENT, "holds no reference");
    const cadre_system_options observer = {.observer = true};
    check_refused(with(SYSTEM(idle, "Beast", ON(WRITE, NULL, "armor")), &observer),
        CADRE_ERROR_SCHEMA, "not 'armor'");
    check_refused(with(SYSTEM(idle, NULL, ON(COMMANDS, "Beast", NULL)), &observer),
        CADRE_ERROR_SCHEMA, "not 'Ant'");
}

typedef struct drawing {
    char text[2048];
    size_t size;
} drawing;

static bool draw(void *context, const void *bytes, size_t size)
{
    drawing *const to = context;
    CHECK(to->size + size < sizeof to->text);
    memcpy(to->text + to->size, bytes, size);
    to->size += size;
    return true;
}

/* `reason` is NULL if the two may overlap. */
static void check_conflict(const cadre_system_desc *first, const cadre_system_desc *second,
    const char *reason)
{
    cadre_schema *const schema = with(first, NULL);
    cadre_schema_add_system(schema, second, NULL);
    cadre_world *const world = make_world(schema, 2, NULL);
    drawing plan = {0};
    CHECK_OK(cadre_plan_save_to(world, &(cadre_writer){draw, &plan}));
    CHECK_EQ(strstr(plan.text, "s0 -> s1") != NULL, reason != NULL);
    if (reason)
        CHECK_CONTAINS(plan.text, reason);
    cadre_world_destroy(world);
}

static void conflicts_are_by_real_columns(void)
{
    const cadre_system_desc *const heal = SYSTEM(idle, "Beast", ON(WRITE, NULL, "health"));
    const cadre_system_desc *const shielded =
        SYSTEM(idle, "Beast", ON(WRITE, NULL, "health"), ON(WITH, NULL, "armor"));
    const cadre_system_desc *const bees = SYSTEM(idle, "Bee", ON(READ, NULL, "health"));
    const cadre_system_desc *const swarm = SYSTEM(idle, NULL, ON(COMMANDS, "Bee", NULL));
    check_conflict(heal, bees, "Bee.health");
    check_conflict(heal, SYSTEM(idle, "Den", ON(WRITE, NULL, "health")), NULL);
    check_conflict(heal, SYSTEM(idle, NULL, ON(UPDATE, "Beast", "armor")), NULL);
    check_conflict(shielded, bees, NULL);
    check_conflict(shielded, swarm, NULL);
    check_conflict(&(cadre_system_desc){"idle", "Beast", .run = idle}, swarm, "entities of Bee");
    check_conflict(SYSTEM(idle, NULL, ON(COMMANDS, "Beast", NULL)), bees, "entities of Bee");
    check_conflict(SYSTEM(idle, NULL, ON(HOLDERS, "Ant", "prey")), swarm, "entities of Bee");
}

static bool splits(const cadre_system_desc *system)
{
    cadre_world *const world = make_world(with(system, NULL), 2, NULL);
    const bool result = cadre_system_describe(world, 0).splits;
    cadre_world_destroy(world);
    return result;
}

static void one_member_decides_whether_it_splits(void)
{
    CHECK(splits(SYSTEM(idle, "Beast", ON(WRITE, NULL, "health"), ON(LOOKUP, "Den", "health"))));
    CHECK(!splits(SYSTEM(idle, "Beast", ON(WRITE, NULL, "health"), ON(LOOKUP, "Cow", "health"))));
    CHECK(!splits(SYSTEM(idle, "Bee", ON(WRITE, NULL, "health"), ON(LOOKUP, "Beast", "health"))));
    CHECK(splits(SYSTEM(idle, "Beast", ON(MAYBE_WRITE, NULL, "armor"),
        ON(LOOKUP, NULL, "health"))));
    CHECK(!splits(SYSTEM(idle, "Beast", ON(MAYBE_WRITE, NULL, "armor"),
        ON(LOOKUP, NULL, "armor"))));
}

static void terms_are_listed_for_each_member(void)
{
    cadre_world *const world =
        make_world(with(SYSTEM(idle, "Beast", ON(READ, NULL, "armor"), ON(ENTITIES, NULL, NULL)),
                       NULL),
            1, NULL);
    static const char *const owners[] = {"Beast", "Ant", "Cow", "Beast", "Ant", "Bee", "Cow"};
    cadre_term_info terms[8];
    CHECK_EQ(cadre_system_describe(world, 0).archetype.id, cadre_archetype_find(world, "Beast").id);
    CHECK_EQ(cadre_system_terms(world, 0, terms, 8), LENGTH(owners));
    for (uint32_t i = 0; i < LENGTH(owners); i++) {
        const cadre_archetype owner = cadre_archetype_find(world, owners[i]);
        CHECK(owner.id != 0 && terms[i].archetype.id == owner.id);
        CHECK_EQ(terms[i].depth, i != 0 && i != 3);
        CHECK_EQ(terms[i].kind, i < 3 ? CADRE_TERM_READ : CADRE_TERM_ENTITIES);
        CHECK_EQ(terms[i].component.id, i < 3 ? cadre_component_find(world, owner, "armor").id : 0);
        CHECK_EQ(terms[i].type != NULL, i < 3);
    }
    cadre_world_destroy(world);
}

static void misuse(const cadre_chunk *chunk)
{
    const cadre_view *const whole = chunk->args[0], *const nobody = cadre_view_member(whole, 3);
    const cadre_view *const cows = cadre_view_member(whole, 2);
    CHECK(cadre_view_member(cows, 0) == cows && cadre_view_member(cows, 1) == nobody);
    CHECK(cadre_view_get(cows, 0, 1) && !cadre_view_get(whole, 0, 1) &&
          !cadre_view_get(nobody, 0, 1));
    CHECK(!cadre_view_alive(whole, 1) && !cadre_view_alive(nobody, 1));
    CHECK_EQ(cadre_view_weak(nobody, 1).id, 0);
    CHECK_EQ(cadre_view_upgrade(nobody, cadre_view_weak(cows, 1)), 0);
    CHECK_EQ(cadre_view_count(whole), 6);
    CHECK_EQ(cadre_view_count(nobody) + cadre_view_keys(nobody, 0, NULL, 0), 0);
    uint32_t *const tries = &((Seen *)chunk->args[1])->count;
    CHECK(!cadre_view_edit(chunk, ++*tries == 1 ? whole : nobody, 0, 1, NULL));
    CHECK_EQ(cadre_view_set(chunk, whole, 0, 1, tries, NULL), CADRE_ERROR_ARGUMENT);
    CHECK_EQ(cadre_view_remove(chunk, nobody, 0, 1, NULL), CADRE_ERROR_ARGUMENT);
    cadre_view_report(chunk, whole, 1, NULL);
}

static void a_whole_family_has_no_slots(void)
{
    cadre_world *const world =
        make_world(with(SYSTEM(misuse, NULL, ON(UPDATE, "Beast", "health"),
                            {CADRE_TERM_WRITE_GLOBAL, .type = CADRE_TYPE(Seen)}),
                       NULL),
            1, NULL);
    populate(world, 2);
    CHECK(cadre_tick(world) != CADRE_OK);
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "cadre_view_member");
    CHECK(cadre_tick(world) != CADRE_OK);
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "a member that its family does not have");
    cadre_world_destroy(world);
}

static void count_changed(const cadre_chunk *chunk)
{
    Seen *const seen = chunk->args[2];
    for (uint32_t i = 0; i < chunk->count; i++, seen->count++)
        seen->sum += ((const uint32_t *)chunk->args[1])[chunk->rows ? chunk->rows[i] : i];
}

static cadre_world *watching(const char *members)
{
    const cadre_component_desc health = {.name = "health", .type = CADRE_TYPE(uint32_t)};
    cadre_schema *const schema =
        with(SYSTEM(count_changed, "Watched", ON(CHANGED, NULL, "health"), ON(READ, NULL, "health"),
                 {CADRE_TERM_WRITE_GLOBAL, .type = CADRE_TYPE(Seen)}),
            NULL);
    cadre_schema_add_family(schema,
        &(cadre_family_desc){"Watched", members, (const cadre_component_desc *[]){&health}, 1});
    return make_world(schema, 1, NULL);
}

static Seen see(cadre_world *world)
{
    Seen *const seen = CADRE_GET_GLOBAL(world, Seen);
    *seen = (Seen){0};
    CHECK_OK(cadre_tick(world));
    CHECK_VALID(world);
    return *seen;
}

/* Only the member that is new to the family starts from nothing. */
static void trackers_outlast_a_change_of_members(void)
{
    static unsigned char bytes[1 << 14];
    size_t size = 0;
    cadre_world *const before = watching("Ant,Bee");
    populate(before, 5);
    CHECK_EQ(see(before).count, 10);
    CHECK_OK(CADRE_SET(before, Bee, health, (BeeRef){4}, 100));
    CHECK_OK(cadre_save_memory(before, bytes, sizeof bytes, &size));
    cadre_world_destroy(before);

    static const char *const members[] = {"Bee,Ant", "Cow,Bee,Ant", "Ant"};
    static const uint32_t sums[] = {100, 115, 0};
    for (uint32_t i = 0; i < LENGTH(members); i++) {
        cadre_world *const after = watching(members[i]);
        CHECK_OK(cadre_load_memory(after, bytes, size, NULL));
        CHECK_EQ(see(after).sum, sums[i]);
        CHECK_EQ(see(after).count, 0);
        cadre_world_destroy(after);
    }
}

static void add_seen(Seen *total, const Seen *part)
{
    total->count += part->count;
    total->sum = total->sum * 31 + part->sum;
}

/* Asks for short lists and long ones, for the same ones often, and keeps one across another. */
CADRE_EACH(rivals, Beast, CADRE_READ(prey), CADRE_HOLDERS(Beast, prey, hunters),
    CADRE_LOOKUP(Beast, prey, preys), CADRE_REDUCE(Seen, seen, add_seen))
{
    const BeastList pack = CADRE_HOLDERS_OF(hunters, *prey);
    const BeastList other = CADRE_HOLDERS_OF(hunters, ((BeastRef){1 + self.slot % 9, 1}));
    bool found = pack.count == 0; /* only without memory */
    for (uint32_t i = 0; i < pack.count; i++) {
        found |= CADRE_SAME(Beast, pack.refs[i], self);
        CHECK(CADRE_SAME(Beast, *CADRE_TRY(preys, pack.refs[i]), *prey));
    }
    CHECK(found);
    seen->count += pack.count;
    seen->sum = seen->sum * 7 + other.count;
}

static void holders_are_gathered_on_any_thread(void)
{
    uint64_t hashes[3];
    for (uint32_t i = 0; i < LENGTH(hashes); i++) {
        cadre_schema *const schema = begin();
        CADRE_ADD_SYSTEM(schema, rivals, .grain = 16);
        cadre_world *const world = make_world(schema, i == 2 ? 8 : i + 1, NULL);
        populate(world, 400);
        /* Bee 1 has 101 hunters of each kind, the next two 100, and 99 others have one. */
        CHECK_EQ(see(world).count, 202 * 202 + 2 * 200 * 200 + 99 * 2 * 2);
        CHECK_OK(CADRE_DELETE(world, Ant, (AntRef){1}));
        CHECK_EQ(see(world).count, 201 * 201 + 2 * 200 * 200 + 99 * 2 * 2);
        hashes[i] = cadre_hash(world);
        CHECK_EQ(hashes[i], hashes[0]);
        cadre_world_destroy(world);
    }
}

CADRE_EACH(age, Beast, CADRE_WRITE(health), CADRE_COMMANDS(Den, dens))
{
    if (++*health == 3 && self.slot == 1)
        CADRE_CREATE(dens, Den, .health = self.member);
}

CADRE_EACH(notice, Beast, CADRE_ADDED(health), CADRE_LOCAL(uint32_t, count))
{
    ++*count;
}

CADRE_SYSTEM(census, CADRE_CHANGES(Beast, health, healths), CADRE_MATCH(Beast, beasts),
    CADRE_LOCAL(uint32_t, count))
{
    *count += healths.added.count - healths.removed.count;
    CHECK_EQ(*count, beasts.count);
}

static cadre_schema *busy_schema(void)
{
    cadre_schema *const schema = begin();
    CADRE_ADD_SYSTEM(schema, age);
    CADRE_ADD_SYSTEM(schema, notice);
    CADRE_ADD_SYSTEM(schema, census);
    CADRE_ADD_SYSTEM(schema, rivals);
    return schema;
}

static uint32_t local_of(cadre_world *world, const char *system)
{
    for (uint32_t i = 0;; i++) {
        const cadre_cell_info cell = cadre_cell_describe(world, i);
        if (cell.kind == CADRE_CELL_LOCAL && strcmp(cell.name, system) == 0)
            return *(const uint32_t *)cell.values;
    }
}

/* Whichever member's allocation fails, no member's changes are lost or seen twice. */
static void each_allocation_may_fail(uint32_t threads)
{
    check_making_survives(busy_schema(), threads);
    for (size_t call = 1, failures = 1; failures != 0; call++) {
        test_heap heap = {0};
        cadre_world *const world = make_world(busy_schema(), threads, &heap);
        populate(world, 40);
        heap.fail_at = heap.calls + call;
        const cadre_status status = cadre_tick(world);
        failures = heap.failures;
        heap.fail_at = 0;
        CHECK(status == CADRE_OK || (status == CADRE_ERROR_MEMORY && failures != 0));
        CHECK_VALID(world);
        CHECK_OK(CADRE_DELETE(world, Cow, (CowRef){7}));
        see(world);
        CHECK_EQ(local_of(world, "census"), 119);
        CHECK(local_of(world, "notice") == 120 || (failures && local_of(world, "notice") == 119));
        cadre_world_destroy(world);
        CHECK_EQ(heap.blocks, 0);
    }
}

/* The bytes that a world holds long after most of its entities went. */
static size_t bytes_after_a_burst(uint32_t each)
{
    test_heap heap = {0};
    cadre_world *const world = make_world(busy_schema(), 1, &heap);
    populate(world, each);
    CHECK_OK(cadre_tick(world));
    CHECK_OK(CADRE_DELETE_ALL(world, Ant));
    CHECK_OK(CADRE_DELETE_ALL(world, Bee));
    CHECK_OK(CADRE_DELETE_ALL(world, Cow));
    CHECK_OK(cadre_tick(world));
    CHECK_OK(CADRE_COMPACT(world, Ant));
    CHECK_OK(CADRE_COMPACT(world, Bee));
    CHECK_OK(CADRE_COMPACT(world, Cow));
    for (uint32_t i = 0; i < 400; i++)
        CHECK_OK(cadre_tick(world));
    const size_t bytes = heap.bytes;
    populate(world, 9);
    CHECK_EQ(see(world).count, 6 * 6 + 2 * 4 * 4 + 2 * 2 * 2);
    cadre_world_destroy(world);
    return bytes;
}

static void a_burst_is_given_back(void)
{
    CHECK(bytes_after_a_burst(2000) < bytes_after_a_burst(4) + 15000);
}

CADRE_EACH(watch, Beast, CADRE_CHANGED(health), CADRE_CHANGES(Beast, health, healths),
    CADRE_LOCAL(uint32_t, count))
{
    *count = healths.added.count + healths.changed.count;
}

static void an_observer_leaves_no_trace(void)
{
    cadre_schema *const schema = busy_schema();
    CADRE_ADD_SYSTEM(schema, watch, .observer = true);
    cadre_world *const worlds[] = {make_world(schema, 2, NULL), make_world(busy_schema(), 2, NULL)};
    for (uint32_t i = 0; i < 6; i++) {
        populate(worlds[i % 2], 3);
        see(worlds[i % 2]);
    }
    CHECK_EQ(local_of(worlds[0], "watch"), 27);
    CHECK_EQ(cadre_hash(worlds[0]), cadre_hash(worlds[1]));
    cadre_world_destroy(worlds[0]);
    cadre_world_destroy(worlds[1]);
}

CADRE_CONDITION(any_armored, CADRE_MATCH(Beast, armored, CADRE_WITH(armor)))
{
    return armored.count != 0;
}

static void one_condition_holds_back_all_members(void)
{
    cadre_schema *const schema = begin();
    CADRE_ADD_SYSTEM(schema, age, .condition = CADRE_IF(any_armored));
    cadre_world *const world = make_world(schema, 1, NULL);
    populate(world, 1);
    for (uint32_t i = 0; i < 7; i++) {
        if (i == 2)
            CHECK_OK(CADRE_ADD(world, Cow, armor, (CowRef){1}));
        if (i == 5)
            CHECK_OK(CADRE_REMOVE(world, Cow, armor, (CowRef){1}));
        see(world);
    }
    CHECK_EQ(*CADRE_GET(world, Bee, health, (BeeRef){1}), 5);
    cadre_world_destroy(world);
}

static void add_one(const cadre_chunk *chunk)
{
    ++*(uint32_t *)chunk->args[0];
}

static void add_ten(const cadre_chunk *chunk)
{
    *(uint32_t *)chunk->args[0] += 10;
}

static void a_rebind_reaches_each_member(void)
{
    cadre_system_desc system = *SYSTEM(add_one, "Beast", ON(WRITE, NULL, "health"));
    cadre_world *const world = make_world(with(&system, NULL), 1, NULL);
    populate(world, 1);
    see(world);
    see(world);
    system.run = add_ten;
    cadre_schema *const schema = with(&system, NULL);
    CHECK_OK(cadre_rebind(world, schema));
    cadre_schema_destroy(schema);
    see(world);
    CHECK_EQ(*CADRE_GET(world, Ant, health, (AntRef){1}), 13);
    CHECK_EQ(*CADRE_GET(world, Cow, health, (CowRef){1}), 15);
    cadre_world_destroy(world);
}

static jmp_buf escape;

CADRE_EACH(flee, Beast, CADRE_WRITE(health), CADRE_COMMANDS(Den, dens))
{
    CADRE_CREATE(dens, Den, .health = ++*health);
    if (self.member == 1 && *health == 3)
        longjmp(escape, 1);
}

static void a_run_may_be_cut_short_in_a_member(uint32_t threads)
{
    cadre_schema *const schema = begin();
    CADRE_ADD_SYSTEM(schema, flee, .pinned = true);
    cadre_world *const world = make_world(schema, threads, NULL);
    populate(world, 1);
    if (setjmp(escape) == 0)
        check_failed(__FILE__, __LINE__, "the tick gave %d", (int)cadre_tick(world));
    CHECK_OK(cadre_recover(world));
    CHECK_EQ(CADRE_COUNT(world, Den), 2);
    see(world);
    CHECK_EQ(CADRE_COUNT(world, Den), 5);
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(mistakes_are_refused);
    RUN(conflicts_are_by_real_columns);
    RUN(one_member_decides_whether_it_splits);
    RUN(terms_are_listed_for_each_member);
    RUN(a_whole_family_has_no_slots);
    RUN(trackers_outlast_a_change_of_members);
    RUN(holders_are_gathered_on_any_thread);
    RUN(a_burst_is_given_back);
    RUN(an_observer_leaves_no_trace);
    RUN(one_condition_holds_back_all_members);
    RUN(a_rebind_reaches_each_member);
    for (uint32_t threads = 1; threads <= 2; threads++) {
        each_allocation_may_fail(threads);
        a_run_may_be_cut_short_in_a_member(threads);
    }
    return 0;
}
