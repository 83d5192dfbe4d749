/* Terms that reach the target of a reference: whom they visit, what they stamp, when they split. */
#include "check.h"
#include "world/world.h"

CADRE_REFS(Wolf, Brain);
CADRE_OWNED_LIST(Brains, BrainRef);
CADRE_STRUCT(Ties, CADRE_FIELD(BrainRef, left, .on_delete = CADRE_CLEAR),
    CADRE_FIELD(BrainRef, right, .on_delete = CADRE_CLEAR));
CADRE_STRUCT(Seen, CADRE_FIELD(uint32_t, count));

CADRE_ARCHETYPE(Brain,
    CADRE_REQUIRED(int32_t, rage, .tracked = true),
    CADRE_OPTIONAL(int32_t, fear),
    CADRE_OPTIONAL(int32_t, dream, .sparse = true),
    CADRE_OPTIONAL(WolfRef, grudge, .on_delete = CADRE_CLEAR),
    CADRE_ISOTOPE(int32_t, memory),
    CADRE_TAG(asleep));

CADRE_ARCHETYPE(Wolf,
    CADRE_REQUIRED(int32_t, power),
    CADRE_OPTIONAL(BrainRef, brain, .owns = true),
    CADRE_OPTIONAL(BrainRef, spare, .owns = true),
    CADRE_REQUIRED(WolfRef, leader, .on_delete = CADRE_CLEAR),
    CADRE_OPTIONAL(BrainRef, idol, .on_delete = CADRE_CLEAR, .sparse = true),
    CADRE_OPTIONAL(Ties, ties),
    CADRE_OPTIONAL(Brains, trophies, .on_delete = CADRE_CLEAR));

CADRE_EACH(seethe, Wolf, CADRE_WRITE_VIA(brain, Brain, rage))
{
    ++*rage;
}

CADRE_EACH(tremble, Wolf, CADRE_WRITE(power), CADRE_READ_VIA(brain, Brain, fear),
    CADRE_READ_VIA(idol, Brain, dream))
{
    *power += *fear + *dream;
}

CADRE_EACH(follow, Wolf, CADRE_WRITE(power), CADRE_READ_VIA(leader, Wolf, power, led))
{
    *power += *led;
}

CADRE_EACH(blend, Wolf, CADRE_WRITE_VIA(brain, Brain, rage),
    CADRE_READ_VIA(spare, Brain, rage, spared))
{
    *rage += *spared;
}

CADRE_EACH(peek, Wolf, CADRE_READ_VIA(brain, Brain, rage), CADRE_LOOKUP(Brain, rage, rages),
    CADRE_WRITE(power))
{
    *power = *rage;
}

CADRE_EACH(meddle, Wolf, CADRE_WRITE_VIA(brain, Brain, rage), CADRE_LOOKUP(Brain, rage, rages))
{
    *rage = CADRE_AT(rages, (BrainRef){1});
}

CADRE_EACH(notice, Brain, CADRE_CHANGED(rage), CADRE_WRITE_GLOBAL(Seen, seen))
{
    seen->count++;
}

CADRE_EACH(resent, Wolf, CADRE_READ(power), CADRE_WRITE_VIA(brain, Brain, grudge),
    CADRE_COMMANDS(Wolf, wolves))
{
    *grudge = *power != 0 ? (WolfRef){(uint32_t)*power} : CADRE_CREATE(wolves, Wolf, .power = 77);
}

CADRE_EACH(replace, Wolf, CADRE_WRITE(brain), CADRE_WRITE_VIA(brain, Brain, rage),
    CADRE_COMMANDS(Brain, brains))
{
    *brain = CADRE_CREATE(brains, Brain, .rage = 100);
    ++*rage;
}

/* Each wolf makes the next one's brain fearless, and points every later wolf at nothing. */
CADRE_EACH(soothe, Wolf, CADRE_WRITE(power), CADRE_READ_VIA(brain, Brain, fear),
    CADRE_UPDATE(Brain, fear, fears), CADRE_UPDATE(Wolf, brain, brains))
{
    *power = *fear;
    CADRE_UNSET(fears, (BrainRef){self.slot + 1});
    CADRE_UNSET(brains, (WolfRef){self.slot + 2});
}

CADRE_EACH(doom, Brain, CADRE_COMMANDS(Brain, brains))
{
    CADRE_DELETE(brains, Brain, self);
}

static cadre_schema *begin(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Wolf);
    CADRE_ADD_ARCHETYPE(schema, Brain);
    CADRE_ADD_GLOBAL(schema, Seen);
    return schema;
}

/* Wolf i owns brain i. */
static cadre_world *make_pack(cadre_schema *schema, uint32_t count, test_heap *heap)
{
    cadre_world *world = make_world(schema, heap ? 1 : 2, heap);
    for (uint32_t i = 0; i < count; i++) {
        const BrainRef brain = CADRE_CREATE(world, Brain, .rage = 0);
        CHECK(CADRE_CREATE(world, Wolf, .brain = CADRE_SOME(brain)).slot == brain.slot);
    }
    return world;
}

static int32_t power_of(cadre_world *world, uint32_t slot)
{
    return *CADRE_GET(world, Wolf, power, (WolfRef){slot});
}

static int32_t rage_of(cadre_world *world, uint32_t slot)
{
    return *CADRE_GET(world, Brain, rage, (BrainRef){slot});
}

static void only_those_with_a_value_are_visited(void)
{
    cadre_schema *schema = begin();
    CADRE_ADD_SYSTEM(schema, tremble);
    cadre_world *world = make_pack(schema, 6, NULL);
    for (uint32_t i = 1; i <= 6; i++) {
        CHECK_OK(CADRE_SET(world, Brain, fear, (BrainRef){i}, 1));
        CHECK_OK(CADRE_SET(world, Wolf, idol, (WolfRef){i}, (BrainRef){1}));
    }
    CHECK_OK(CADRE_SET(world, Brain, dream, (BrainRef){1}, 10));
    CHECK_OK(cadre_tick(world));
    CHECK_OK(CADRE_REMOVE(world, Brain, fear, (BrainRef){2}));
    CHECK_OK(cadre_tick(world));
    CHECK_OK(CADRE_REMOVE(world, Wolf, brain, (WolfRef){3}));
    CHECK_OK(CADRE_SET(world, Wolf, brain, (WolfRef){4}, (BrainRef){0}));
    CHECK_OK(cadre_tick(world));
    CHECK_OK(CADRE_SET(world, Wolf, idol, (WolfRef){5}, (BrainRef){2}));
    CHECK_OK(cadre_tick(world));
    const int32_t wanted[] = {44, 11, 22, 22, 33, 44};
    for (uint32_t i = 0; i < 6; i++)
        CHECK_EQ(power_of(world, i + 1), wanted[i]);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void a_column_reached_twice_is_not_split(void)
{
    cadre_schema *schema = begin();
    CADRE_ADD_SYSTEM(schema, seethe);
    CADRE_ADD_SYSTEM(schema, tremble);
    CADRE_ADD_SYSTEM(schema, peek);
    CADRE_ADD_SYSTEM(schema, replace);
    CADRE_ADD_SYSTEM(schema, follow);
    CADRE_ADD_SYSTEM(schema, blend);
    CADRE_ADD_SYSTEM(schema, meddle);
    cadre_world *world = make_pack(schema, 0, NULL);
    for (uint32_t i = 0; i < 7; i++)
        CHECK_EQ(cadre_system_describe(world, i).splits, i < 4);
    cadre_term_info terms[2];
    CHECK_EQ(cadre_system_terms(world, 0, terms, 2), 2);
    CHECK(terms[0].kind == CADRE_TERM_WRITE_VIA && !terms[0].writes && terms[1].writes);
    CHECK(terms[1].depth == 1 &&
          terms[1].component.id == CADRE_COMPONENT_OF(world, Brain, rage).id);
    cadre_world_destroy(world);
}

static void a_write_is_seen_through_a_later_reference(void)
{
    cadre_schema *schema = begin();
    CADRE_ADD_SYSTEM(schema, follow);
    cadre_world *world = make_world(schema, 2, NULL);
    for (uint32_t i = 0; i < 2000; i++)
        CADRE_CREATE(world, Wolf, .power = 1, .leader = {i});
    CHECK_OK(CADRE_SET(world, Wolf, leader, (WolfRef){1}, (WolfRef){1}));
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(power_of(world, 2000), 2001);
    cadre_world_destroy(world);
}

static void writes_reach_trackers_and_snapshots(void)
{
    cadre_schema *schema = begin();
    CADRE_ADD_SYSTEM(schema, seethe);
    CADRE_ADD_SYSTEM(schema, notice);
    cadre_world *world = make_pack(schema, 3000, NULL);
    cadre_snapshot *snapshot = cadre_snapshot_create(world);
    CHECK_OK(cadre_tick(world));
    for (uint32_t owners = 3000; owners >= 3; owners /= 10) {
        for (uint32_t slot = 1; slot <= 3000; slot++) {
            if (slot % (3000 / owners) != 0)
                CHECK_OK(CADRE_REMOVE(world, Wolf, brain, (WolfRef){slot}));
        }
        CADRE_GET_GLOBAL(world, Seen)->count = 0;
        CHECK_OK(cadre_snapshot_take(world, snapshot));
        const uint64_t hash = cadre_hash(world);
        CHECK_OK(cadre_tick(world));
        CHECK_EQ(CADRE_GET_GLOBAL(world, Seen)->count, owners);
        CHECK_OK(cadre_snapshot_restore(world, snapshot));
        CHECK(cadre_hash(world) == hash);
    }
    cadre_snapshot_destroy(snapshot);
    cadre_world_destroy(world);
}

static void a_write_stamps_only_what_it_reaches(void)
{
    cadre_schema *schema = begin();
    CADRE_ADD_SYSTEM(schema, seethe);
    cadre_world *world = make_pack(schema, 3000, NULL);
    for (uint32_t slot = 2; slot <= 3000; slot++)
        CHECK_OK(CADRE_REMOVE(world, Wolf, brain, (WolfRef){slot}));
    CHECK_OK(CADRE_SET(world, Wolf, brain, (WolfRef){1}, (BrainRef){2000}));
    const uint64_t since = cadre_value_revision(world, CADRE_COMPONENT_OF(world, Brain, rage), 0);
    CHECK_OK(cadre_tick(world));
    const cdr_stamps *const stamps = &world->store->tables[1].components[0].column->writes;
    CHECK_EQ(cdr_stamps_next(stamps, since, 0), 2000 / CDR_BLOCK_SLOTS);
    CHECK_EQ(cdr_stamps_next(stamps, since, 2000 / CDR_BLOCK_SLOTS + 1), CDR_NONE);
    cadre_world_destroy(world);
}

static void references_written_through_it_are_checked(void)
{
    cadre_schema *schema = begin();
    CADRE_ADD_SYSTEM(schema, resent);
    cadre_world *world = make_pack(schema, 3, NULL);
    const int32_t powers[] = {2, 0, 999};
    for (uint32_t i = 1; i <= 3; i++) {
        CHECK_OK(CADRE_SET(world, Brain, grudge, (BrainRef){i}, (WolfRef){1}));
        CHECK_OK(CADRE_SET(world, Wolf, power, (WolfRef){i}, powers[i - 1]));
    }
    CHECK_EQ(cadre_tick(world), CADRE_ERROR_REFERENCE);
    CHECK_ERROR(world, CADRE_ERROR_REFERENCE, "Brain 3's grudge");
    const uint32_t wanted[] = {2, 4, 1};
    for (uint32_t i = 1; i <= 3; i++)
        CHECK_EQ(CADRE_GET(world, Brain, grudge, (BrainRef){i})->slot, wanted[i - 1]);
    CHECK_OK(CADRE_DELETE(world, Wolf, (WolfRef){4}));
    CHECK_OK(cadre_flush(world));
    CHECK(!CADRE_HAS(world, Brain, grudge, (BrainRef){2}));
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void a_body_that_writes_the_reference_keeps_the_old_target(void)
{
    cadre_schema *schema = begin();
    CADRE_ADD_SYSTEM(schema, replace);
    cadre_world *world = make_pack(schema, 1, NULL);
    CHECK_OK(cadre_tick(world));
    CHECK_OK(cadre_tick(world));
    CHECK(rage_of(world, 1) == 1 && rage_of(world, 2) == 101 && rage_of(world, 3) == 100);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void a_value_that_a_view_removed_is_not_given(void)
{
    cadre_schema *schema = begin();
    CADRE_ADD_SYSTEM(schema, soothe);
    cadre_world *world = make_pack(schema, 8, NULL);
    for (uint32_t i = 1; i <= 6; i++)
        CHECK_OK(CADRE_SET(world, Brain, fear, (BrainRef){i}, 5));
    CHECK_OK(cadre_tick(world));
    for (uint32_t i = 1; i <= 6; i++)
        CHECK_EQ(power_of(world, i), i % 2 ? 5 : 0);
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void a_deleting_target_is_reached(void)
{
    cadre_schema *schema = begin();
    CADRE_ADD_SYSTEM(schema, doom);
    CADRE_ADD_SYSTEM(schema, peek);
    cadre_world *world = make_pack(schema, 1, NULL);
    CHECK_OK(CADRE_SET(world, Brain, rage, (BrainRef){1}, 9));
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(power_of(world, 1), 9);
    CHECK_OK(CADRE_SET(world, Wolf, power, (WolfRef){1}, 0));
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(power_of(world, 1), 0);
    cadre_world_destroy(world);
}

static void sum_targets(const cadre_chunk *chunk)
{
    for (uint32_t i = 0; i < chunk->count; i++) {
        const uint32_t slot = chunk->first + (chunk->rows ? chunk->rows[i] : i);
        *(int32_t *)chunk->context += *(const int32_t *)cadre_via_get(chunk->args[0], slot);
    }
    CHECK(!cadre_via_get(chunk->args[0], 0) && !cadre_via_get(chunk->args[0], UINT32_MAX));
}

static cadre_schema *with_term(cadre_term term, const cadre_term *nested, int32_t *sum)
{
    static const uint32_t keys[] = {7};
    term.terms = nested;
    term.term_count = nested != NULL;
    const cadre_system_desc desc = {"plain", "Wolf", &term, 1, sum_targets, sum};
    cadre_schema *schema = begin();
    cadre_schema_add_system(schema, &desc, &(cadre_system_options){.keys = keys, .key_count = 1});
    return schema;
}

static void a_field_and_a_key_can_be_named(void)
{
    int32_t sum = 0;
    const cadre_term memory = {CADRE_TERM_READ, "Brain", .component = "memory"};
    const cadre_term right = {CADRE_TERM_READ_VIA, .component = "ties", .field = "right"};
    cadre_world *world = make_pack(with_term(right, &memory, &sum), 3, NULL);
    CHECK_OK(CADRE_SET(world, Wolf, ties, (WolfRef){1}, (Ties){{1}, {2}}));
    CHECK_OK(CADRE_SET(world, Wolf, ties, (WolfRef){2}, (Ties){{2}, {3}}));
    CHECK_OK(cadre_set(world, CADRE_COMPONENT_OF(world, Brain, memory), 7, 2, &(int32_t){20}));
    CHECK_OK(cadre_set(world, CADRE_COMPONENT_OF(world, Brain, memory), 8, 3, &(int32_t){30}));
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(sum, 20);
    cadre_world_destroy(world);
}

static void mistakes_are_refused_by_name(void)
{
    const cadre_term_kind read = CADRE_TERM_READ_VIA, write = CADRE_TERM_WRITE_VIA;
    const cadre_term rage = {CADRE_TERM_READ, "Brain", .component = "rage"};
    const cadre_term raging = {CADRE_TERM_WRITE, "Brain", .component = "rage"};
    const cadre_term asleep = {CADRE_TERM_READ, "Brain", .component = "asleep"};
    const cadre_term power = {CADRE_TERM_READ, .component = "power"};
    const cadre_term_kind parent = CADRE_TERM_FROM_PARENT;
    const struct {
        cadre_term_kind kind;
        cadre_status status;
        const char *component;
        const cadre_term *nested;
        const char *message;
    } cases[] = {{write, CADRE_ERROR_SCHEMA, "idol", &raging, "Wolf.idol needs '.owns = true'"},
        {read, CADRE_ERROR_SCHEMA, "leader", &rage, "Wolf.leader cannot refer to a Brain"},
        {read, CADRE_ERROR_SCHEMA, "trophies", &rage, "is not a single reference"},
        {read, CADRE_ERROR_ARGUMENT, "power", &rage, "Wolf.power holds no reference"},
        {read, CADRE_ERROR_ARGUMENT, "ties", &rage, "name a field"},
        {read, CADRE_ERROR_SCHEMA, "brain", &asleep, "the tag 'asleep' has no value"},
        {read, CADRE_ERROR_SCHEMA, "brain", &raging, "must nest one term read"},
        {write, CADRE_ERROR_SCHEMA, "brain", NULL, "must nest one term write"},
        {parent, CADRE_ERROR_SCHEMA, "brain", &power, "Wolf.brain may name a Brain as the parent"},
        {parent, CADRE_ERROR_SCHEMA, "brain", &rage, "a parent is a Wolf"}};
    for (uint32_t i = 0; i < LENGTH(cases); i++) {
        const cadre_term term = {cases[i].kind, .component = cases[i].component};
        check_refused(with_term(term, cases[i].nested, NULL), cases[i].status, cases[i].message);
    }
    cadre_schema *schema = begin();
    CADRE_ADD_SYSTEM(schema, seethe, .observer = true);
    check_refused(schema, CADRE_ERROR_SCHEMA, "not 'rage'");
}

static cadre_schema *busy_schema(void)
{
    cadre_schema *schema = begin();
    CADRE_ADD_SYSTEM(schema, tremble);
    CADRE_ADD_SYSTEM(schema, resent);
    return schema;
}

static void each_failed_allocation_is_survived(void)
{
    check_making_survives(busy_schema(), 2);
    for (size_t call = 1, failures = 1; failures != 0; call++) {
        test_heap heap = {0};
        cadre_world *world = make_pack(busy_schema(), 3, &heap);
        for (uint32_t i = 1; i <= 3; i++)
            CHECK_OK(CADRE_SET(world, Wolf, power, (WolfRef){i}, 2));
        CHECK_OK(CADRE_SET(world, Brain, grudge, (BrainRef){2}, (WolfRef){1}));
        CHECK_OK(CADRE_SET(world, Wolf, idol, (WolfRef){3}, (BrainRef){1}));
        heap.fail_at = heap.calls + call;
        const cadre_status status = cadre_tick(world);
        failures = heap.failures;
        heap.fail_at = 0;
        CHECK(status == CADRE_OK || (failures != 0 && status == CADRE_ERROR_MEMORY));
        CHECK_VALID(world);
        CHECK_OK(cadre_tick(world));
        CHECK_EQ(CADRE_GET(world, Brain, grudge, (BrainRef){2})->slot, 2);
        cadre_world_destroy(world);
        CHECK_EQ(heap.bytes, 0);
    }
}

int main(void)
{
    RUN(only_those_with_a_value_are_visited);
    RUN(a_column_reached_twice_is_not_split);
    RUN(a_write_is_seen_through_a_later_reference);
    RUN(writes_reach_trackers_and_snapshots);
    RUN(a_write_stamps_only_what_it_reaches);
    RUN(references_written_through_it_are_checked);
    RUN(a_body_that_writes_the_reference_keeps_the_old_target);
    RUN(a_value_that_a_view_removed_is_not_given);
    RUN(a_deleting_target_is_reached);
    RUN(a_field_and_a_key_can_be_named);
    RUN(mistakes_are_refused_by_name);
    RUN(each_failed_allocation_is_survived);
    return 0;
}
