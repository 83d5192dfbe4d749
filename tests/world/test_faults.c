/* Fails each allocation of two scenes in turn, and checks that nothing leaks.
 *
 * A creation that fails keeps no memory, and its retry gives the world of an undisturbed run. A
 * later call that fails leaves a valid world with the hash that it had, and succeeds when retried;
 * the scene then runs to its end, which is that of an undisturbed run.
 *
 * A tick that fails is not cut short, so it does change the world. The scene goes on from there,
 * with no hashes to compare, and is then played again with that tick rolled back and retried. */
#include "town.h"

enum {
    MAX_STEPS = 48,
    FIRST_CAPACITY = 512 /* the slots of a new table, the null one included */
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

/* Returns whether the first attempt made the world. */
static bool begin_story(story *s, const scene *play)
{
    cadre_schema *schema = make_schema(s, play->declare);
    const bool spoilt = s->heap.failures > 0; /* a schema keeps its first error */
    const bool made = try_world(s, play, schema);
    if (!made) {
        if (spoilt) {
            cadre_schema_destroy(schema);
            CHECK_EQ(s->heap.bytes, 0);
            schema = make_schema(s, play->declare);
        }
        CHECK(try_world(s, play, schema));
    }
    cadre_schema_destroy(schema);
    return made;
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
    const bool made = begin_story(&s, play);
    CHECK(s.heap.failures == 0 || cadre_hash(s.world) == past->hashes[0]);
    if (!made) {
        end_story(&s);
        return RECOVERED;
    }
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
    CHECK(begin_story(&undisturbed, play));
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

/* The farm has what the town lacks: threads, bundles, an extension, parameters, partitions, more
 * kinds of term, upkeep, rebinding, and a save from a former version of its schema. */
CADRE_REFS(Beast, Cow, Pen);
CADRE_STRUCT(Milk, CADRE_FIELD(int32_t, litres));
CADRE_OWNED_LIST(Yields, int32_t);

CADRE_ARCHETYPE(Pen, CADRE_REQUIRED(int32_t, weight));
CADRE_ARCHETYPE(Cow,
    CADRE_REQUIRED(int32_t, weight, .tracked = true, .alias = "mass"),
    CADRE_REQUIRED(CowRef, mother, .on_delete = CADRE_CLEAR),
    CADRE_OPTIONAL(cadre_string, name),
    CADRE_OPTIONAL(Milk, milk),
    CADRE_OPTIONAL(Yields, yields),
    CADRE_ISOTOPE(int32_t, feed),
    CADRE_ISOTOPE(cadre_string, remarks, .sparse = true),
    CADRE_TAG(calf));
CADRE_EXTENSION(Branding, Cow, CADRE_OPTIONAL(cadre_string, brand, .sparse = true));

CADRE_SYSTEM(fatten, CADRE_MATCH_ACROSS(all, CADRE_WRITE_AS(int32_t, weight), CADRE_WITHOUT(calf)),
    CADRE_PARAMS(int32_t, gain))
{
    for (uint32_t table = 0; table < all.count; table++) {
        for (uint32_t i = 0; i < all.tables[table].matches.count; i++)
            CADRE_TABLE_AT(all, weight, table, i) += *gain;
    }
}

CADRE_EACH(breed, Cow, CADRE_CHANGED(weight), CADRE_WITHOUT(calf), CADRE_READ(weight),
    CADRE_COMMANDS(Cow, cows), CADRE_EMITS(Milk, pails), CADRE_PARAMS(int32_t, birth_weight))
{
    CADRE_EMIT(pails, Milk, (Milk){*weight});
    CADRE_CREATE(cows, Cow, .weight = *birth_weight, .mother = self, .calf = true);
}

CADRE_EACH(brand_calves, Cow, CADRE_ADDED(weight), CADRE_WITH(calf), CADRE_WITHOUT(name),
    CADRE_WITHOUT(milk), CADRE_WITHOUT(yields), CADRE_WRITE(mother),
    CADRE_UPDATE(Cow, brand, brands), CADRE_UPDATE(Cow, feed, feeds))
{
    if (self.slot % 2)
        *mother = (CowRef){0};
    CADRE_PUT_ISOTOPE(feeds, 2, self, 1);
    CADRE_PUT(brands, self, town_text(self.slot));
}

CADRE_EACH(milk_cows, Cow, CADRE_MAYBE_WRITE(milk), CADRE_LOOKUP(Cow, feed, feeds), CADRE_ANY(calf),
    CADRE_ANY(name))
{
    const int32_t *hay = CADRE_TRY_ISOTOPE(feeds, 1, self);
    if (milk && hay)
        milk->litres += *hay;
}

CADRE_SYSTEM(churn, CADRE_RECEIVES(Milk, pails), CADRE_LOCAL(int32_t, butter))
{
    for (uint32_t i = 0; i < pails.count; i++)
        *butter += pails.items[i].litres;
}

static void declare_herd(void *context, cadre_schema *schema)
{
    (void)context;
    CADRE_ADD_ARCHETYPE(schema, Pen);
    CADRE_ADD_ARCHETYPE(schema, Cow, .alias = "Beast");
    CADRE_ADD_EVENT(schema, Milk);
    CADRE_ADD_SYSTEM(schema, fatten, .params = CADRE_VALUE(int32_t, 3), .partition = "field");
    CADRE_ADD_SYSTEM(schema, breed, .grain = 1, .partition = "field");
}

static cadre_status populate_herd(void *context, cadre_world *world)
{
    static const uint32_t hay = 1;
    (void)context;
    uint32_t slot = CADRE_CREATE(world, Pen).slot;
    for (int32_t i = 0; slot && i < 4; i++)
        slot = CADRE_CREATE(world, Cow, .weight = 9 - i, .name = CADRE_SOME(town_text(slot)),
            .milk = CADRE_SOME({i}), .feed = {&hay, &i, 1})
                   .slot;
    return town_made(world, slot);
}

static void declare_dairy(void *context, cadre_schema *schema)
{
    static const uint32_t keys[] = {2, 1};
    (void)context;
    cadre_schema_add_bundle(schema, &(cadre_bundle){"herd", declare_herd, populate_herd, NULL});
    cadre_schema_add_partition(schema, &(cadre_partition_desc){.name = "barn", .after = "field"});
    CADRE_ADD_EXTENSION(schema, Branding);
    CADRE_ADD_GLOBAL(schema, Milk, .initial = CADRE_VALUE(Milk, 5));
    CADRE_ADD_SYSTEM(schema, brand_calves, .keys = keys, .key_count = 2, .partition = "barn");
    CADRE_ADD_SYSTEM(schema, milk_cows, .keys = keys, .key_count = 2, .grain = 2);
    CADRE_ADD_SYSTEM(schema, churn, .local = CADRE_VALUE(int32_t, 1), .alias = "stir",
        .pinned = true);
}

static void farm_declare(cadre_schema *schema)
{
    cadre_schema_add_bundle(schema, &(cadre_bundle){.name = "dairy", .declare = declare_dairy});
}

/* The former version: other names, kinds, types and order, and a component that has since gone. */
CADRE_ARCHETYPE(Beast,
    CADRE_REQUIRED(cadre_string, name),
    CADRE_REQUIRED(int16_t, mass, .tracked = true),
    CADRE_OPTIONAL(float, milk),
    CADRE_OPTIONAL(cadre_string, bell),
    CADRE_ISOTOPE(int16_t, feed));

CADRE_SYSTEM(weigh, CADRE_CHANGES(Beast, mass, masses))
{
}

static unsigned char former_save[4096];
static size_t former_save_size;

static void save_former_farm(void)
{
    uint32_t key;
    const int16_t amount = 2;
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Beast);
    CADRE_ADD_EVENT(schema, Milk);
    CADRE_ADD_SYSTEM(schema, weigh, .name = "breed");
    CADRE_ADD_SYSTEM(schema, churn, .name = "stir");
    cadre_world *world = make_world(schema, 1, NULL);
    CHECK_OK(cadre_key_intern(world, CADRE_COMPONENT_OF(world, Beast, feed), "oats", &key));
    for (uint32_t i = 0; i < 3; i++)
        CHECK(CADRE_CREATE(world, Beast, .name = town_text(i), .mass = 20, .milk = CADRE_SOME(2.0f),
            .bell = CADRE_SOME(town_text(i)), .feed = {&key, &amount, 1})
                  .slot);
    CHECK_OK(cadre_tick(world));
    CHECK_OK(CADRE_EMIT(world, Milk, (Milk){4}));
    CHECK_OK(cadre_save_memory(world, former_save, sizeof former_save, &former_save_size));
    cadre_world_destroy(world);
}

static bool convert_milk(void *context, void *to, const void *from)
{
    const float *litres = from;
    (void)context;
    *(Milk *)to = (Milk){(int32_t)*litres};
    return true;
}

static bool note_difference(void *context, const cadre_difference *difference)
{
    *(uint32_t *)context |= 1U << difference->kind;
    return true;
}

static size_t read_former_save(void *context, void *bytes, size_t size)
{
    size_t *offset = context;
    if (size > former_save_size - *offset)
        size = former_save_size - *offset;
    memcpy(bytes, former_save + *offset, size);
    *offset += size;
    return size;
}

static cadre_status load_former_farm(cadre_world *world)
{
    const cadre_conversion conversion = {
        .from = CADRE_TYPE(float), .to = CADRE_TYPE(Milk), .convert = convert_milk};
    uint32_t kinds = 0;
    const cadre_load_options options = {&conversion, 1, note_difference, &kinds, 0};
    size_t offset = 0;
    const cadre_status status =
        cadre_load_from(world, &(cadre_reader){read_former_save, &offset}, &options);
    for (int kind = CADRE_DIFFERENCE_ADDED; kind <= CADRE_DIFFERENCE_CONVERTED; kind++)
        CHECK(status != CADRE_OK || kind == CADRE_DIFFERENCE_RENUMBERED || (kinds >> kind & 1));
    return status;
}

static cadre_status rebind_farm(cadre_world *world)
{
    cadre_schema *schema = cadre_schema_create();
    farm_declare(schema);
    const cadre_status status = cadre_rebind(world, schema);
    cadre_schema_destroy(schema);
    return status;
}

static cadre_status prepare_farm(cadre_world *world, uint32_t step)
{
    const CowRef cow = {2};
    Yields yields = {0};
    switch (step) {
    case 0:
        return CADRE_SET(world, Cow, brand, cow, town_text(step));
    case 1:
        return CADRE_SET_ISOTOPE(world, Cow, remarks, 3, cow, town_text(step));
    case 2:
        CHECK_OK(CADRE_PUSH(Yields, &yields, 12));
        return CADRE_SET(world, Cow, yields, cow, yields);
    case 3:
        return town_made(world, CADRE_CLONE(world, Cow, cow).slot);
    case 4:
        return CADRE_UPKEEP_START(world, Cow, CADRE_BY_VALUE(weight), 0);
    default:
        return rebind_farm(world);
    }
}

static cadre_status compare_with_clone(story *s)
{
    cadre_desync desync;
    const cadre_status status = cadre_compare(s->world, s->clone, &desync);
    CHECK(status != CADRE_OK || !desync.found);
    return status;
}

static cadre_status copy_branded_cow(cadre_world *world, cadre_world *source)
{
    CowRef cow = {1};
    while (!CADRE_HAS(source, Cow, brand, cow))
        CHECK(++cow.slot <= CADRE_COUNT(source, Cow));
    const cadre_entity entity = {CADRE_ARCHETYPE_OF(source, Cow), cow.slot};
    return cadre_copy_entities(world, source, &entity, 1, NULL, NULL);
}

static cadre_status use_farm(story *s, uint32_t step)
{
    cadre_world *world = s->world;
    cadre_matches found[2];
    uint32_t count;
    double scatter;
    switch (step) {
    case 0:
        s->clone = cadre_world_clone(world, NULL);
        return town_made(world, s->clone != NULL);
    case 1:
        return compare_with_clone(s);
    case 2:
        return CADRE_QUERY_ACROSS(world, found, 2, &count, CADRE_READ_AS(int32_t, weight),
            CADRE_WITHOUT(name));
    case 3:
        return town_made(world, cadre_query_parse(world, "Cow: milk, !brand", NULL).id);
    case 4:
        return CADRE_MEASURE_SCATTER(world, Cow, CADRE_BY_PARENT(mother), &scatter);
    case 5:
        return CADRE_SORT(world, Cow, CADRE_BY_PARENT(mother));
    case 6:
        return CADRE_SORT(world, Cow, CADRE_BY_NEIGHBOURS(Cow, mother));
    case 7:
        return cadre_validate(world);
    case 8:
        return cadre_save_memory(world, s->save, sizeof s->save, &s->save_size);
    case 9:
        return load_former_farm(world);
    case 10:
        return cadre_load_memory(world, s->save, s->save_size, NULL);
    case 11:
        return town_made(world, CADRE_PARENTS_FIRST(world, Cow, mother).refs != NULL);
    case 12:
        return copy_branded_cow(world, s->clone);
    case 13: /* fills the table, so that the next pen makes it grow */
        return CADRE_CREATE_MANY(world, Pen, FIRST_CAPACITY - 2, NULL);
    default:
        return town_made(world, CADRE_CREATE(world, Pen, .weight = 1).slot);
    }
}

enum {
    FARM_FIRST_TICK = 6,
    FARM_TICKS_END = FARM_FIRST_TICK + 3,
    FARM_STEPS = FARM_TICKS_END + 15
};

static cadre_status farm_step(story *s, uint32_t step)
{
    if (step < FARM_FIRST_TICK)
        return prepare_farm(s->world, step);
    if (step == FARM_FIRST_TICK)
        return cadre_tick_partition(s->world, "field");
    return step < FARM_TICKS_END ? cadre_tick(s->world) : use_farm(s, step - FARM_TICKS_END);
}

static void each_allocation_of_the_farm_fails_in_turn(void)
{
    const scene farm = {
        farm_declare, farm_step, FARM_STEPS, FARM_FIRST_TICK, FARM_TICKS_END, .threads = 2};
    save_former_farm();
    CHECK(fail_each_allocation(&farm) > 500);
}

int main(void)
{
    RUN(each_allocation_of_the_town_fails_in_turn);
    RUN(each_allocation_of_the_farm_fails_in_turn);
    return 0;
}
