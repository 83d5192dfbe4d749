/* Random changes of every kind, after which each find must give what a scan does. Some seeds fail
 * an allocation in each find. Usage: test_index_values_random [SEEDS]. */
#include "check.h"

CADRE_REFS(Ant, Bee, Cat);
CADRE_FAMILY_REFS(Bug, Bee, Cat, Ant);

CADRE_STRUCT(Cell, CADRE_FIELD(int32_t, x), CADRE_FIELD(int32_t, y), CADRE_FIELD(int32_t, z));
CADRE_STRUCT(Mix, CADRE_FIELD(uint8_t, small), CADRE_FIELD(float, large));

CADRE_ARCHETYPE(Ant,
    CADRE_ID(id),
    CADRE_REQUIRED(int32_t, team, .tracked = true),
    CADRE_REQUIRED(uint32_t, mates),
    CADRE_OPTIONAL(uint16_t, rank),
    CADRE_OPTIONAL(cadre_string, name),
    CADRE_OPTIONAL(Cell, cell, .sparse = true),
    CADRE_FINALIZER(uint8_t, will));

CADRE_ARCHETYPE(Bee,
    CADRE_REQUIRED(int32_t, team),
    CADRE_OPTIONAL(uint16_t, rank),
    CADRE_REQUIRED(Mix, mix));

CADRE_ARCHETYPE(Cat,
    CADRE_ID(id),
    CADRE_REQUIRED(int32_t, team));

CADRE_FAMILY(Bug, CADRE_REQUIRED(int32_t, team), CADRE_OPTIONAL(uint16_t, rank));

/* Each counts those of its team as they were, while it changes that column. */
CADRE_EACH(defect, Ant, CADRE_WRITE(team), CADRE_WRITE(mates), CADRE_FINDS(Ant, team, teams),
    CADRE_FINDS(Bug, team, bugs), CADRE_RANDOM(dice))
{
    *mates = CADRE_FIND(teams, Ant, team, *team).count +
             (CADRE_FIND(bugs, Bug, team, *team).count << 16);
    if (cadre_random_below(dice, 50) == 0)
        *team = (int32_t)cadre_random_below(dice, 3);
}

CADRE_EACH(promote, Bee, CADRE_UPDATE(Bee, rank, ranks), CADRE_SUM_INTO(Bee, team, teams),
    CADRE_COMMANDS(Bee, bees), CADRE_RANDOM(dice))
{
    const uint16_t rank = (uint16_t)cadre_random_below(dice, 3);
    switch (cadre_random_below(dice, 200)) {
    case 0:
        CADRE_PUT(ranks, self, rank);
        break;
    case 1:
        CADRE_UNSET(ranks, self);
        break;
    case 2:
        CADRE_SEND(teams, self, 1);
        break;
    case 3:
        CADRE_CREATE(bees, Bee, .team = rank, .rank = CADRE_SOME(rank));
        break;
    case 4:
        CADRE_DELETE(bees, Bee, self);
        break;
    case 5:
        CADRE_SET(bees, Bee, rank, self, rank);
        break;
    default:
        break;
    }
}

CADRE_SYSTEM(follow, CADRE_CHANGES(Ant, team, changes))
{
    (void)changes;
}

static const struct subject {
    const char *archetype, *component;
} subjects[] = {{"Ant", "id"}, {"Ant", "team"}, {"Ant", "rank"}, {"Ant", "name"}, {"Ant", "cell"},
    {"Bee", "rank"}, {"Bee", "mix"}, {"Bee", "team"}, {"Bug", "team"}, {"Bug", "rank"}};

static const char *const members[] = {"Bee", "Cat", "Ant"};

typedef struct trial {
    cadre_world *world;
    cadre_snapshot *snapshot;
    test_heap heap;
    rng random;
    uint32_t variety; /* of values */
    bool faulty;
} trial;

static cadre_schema *declare(bool packed)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Ant, .packed = packed);
    CADRE_ADD_ARCHETYPE(schema, Bee, .packed = packed, .group_by = packed ? "rank" : NULL);
    CADRE_ADD_ARCHETYPE(schema, Cat);
    CADRE_ADD_FAMILY(schema, Bug);
    for (uint32_t i = 0; i < LENGTH(subjects); i++)
        cadre_schema_add_index(schema, subjects[i].archetype, subjects[i].component, NULL);
    CADRE_ADD_SYSTEM(schema, defect, .grain = 64);
    CADRE_ADD_SYSTEM(schema, promote);
    CADRE_ADD_SYSTEM(schema, follow);
    return schema;
}

typedef union any_value {
    cadre_id id;
    int32_t team;
    uint16_t rank;
    cadre_string name;
    Cell cell;
    Mix mix;
} any_value;

static any_value random_value(trial *t, const char *component)
{
    const uint32_t n = rng_below(&t->random, t->variety);
    any_value value;
    memset(&value, 0, sizeof value);
    char text[200];
    (void)snprintf(text, sizeof text, "%*u", (int)(n * 37 % 190), (unsigned)n);
    if (strcmp(component, "name") == 0)
        CHECK_OK(cadre_string_set(&value.name, text));
    else if (strcmp(component, "cell") == 0)
        value.cell = (Cell){1, 2, (int32_t)n};
    else if (strcmp(component, "mix") == 0)
        value.mix = (Mix){(uint8_t)(n % 2), (float)(n >> 1)};
    else if (strcmp(component, "rank") == 0)
        value.rank = (uint16_t)n;
    else
        value.team = (int32_t)n;
    return value;
}

static bool same_value(const cadre_type *type, const void *a, const void *b)
{
    if (type->kind == CADRE_TYPE_STRING)
        return strcmp(cadre_string_text(a), cadre_string_text(b)) == 0;
    if (strcmp(type->name, "Mix") != 0)
        return memcmp(a, b, type->size) == 0;
    const Mix *const one = a, *const other = b;
    return one->small == other->small && one->large == other->large;
}

static cadre_component component_of(cadre_world *world, const char *archetype, const char *name)
{
    return cadre_component_find(world, cadre_archetype_find(world, archetype), name);
}

static uint32_t end_of(cadre_world *world, const char *archetype)
{
    return cadre_archetype_describe(world, cadre_archetype_find(world, archetype)).capacity + 1;
}

/* The value of an entity that is alive, or NULL. */
static const void *value_of(cadre_world *world, cadre_component component, uint32_t slot)
{
    return component.id && cadre_alive(world, cadre_component_archetype(world, component), slot)
               ? cadre_get(world, component, 0, slot)
               : NULL;
}

static cadre_slots find(trial *t, const struct subject *subject, const void *value)
{
    const cadre_component handle = component_of(t->world, subject->archetype, subject->component);
    if (strcmp(subject->archetype, "Bug") != 0)
        return cadre_find(t->world, handle, value);
    const cadre_family_refs refs = cadre_find_refs(t->world, handle, value);
    return (cadre_slots){(const uint32_t *)(const void *)refs.items, refs.count};
}

static void check_find(trial *t, const struct subject *subject, const void *value)
{
    cadre_world *const world = t->world;
    const size_t failures = t->heap.failures;
    t->heap.fail_at = t->faulty ? t->heap.calls + 1 + rng_below(&t->random, 12) : 0;
    cadre_slots found = find(t, subject, value);
    t->heap.fail_at = 0;
    CHECK(!found.items == (t->heap.failures != failures));
    if (!found.items) {
        CHECK_ERROR(world, CADRE_ERROR_MEMORY, "while indexing");
        found = find(t, subject, value);
    }

    const bool family = strcmp(subject->archetype, "Bug") == 0;
    const cadre_type *const type =
        cadre_component_describe(world, component_of(world, subject->archetype, subject->component))
            ->type;
    cadre_component columns[LENGTH(members)], ids[LENGTH(members)];
    uint32_t wanted = 0;
    for (uint32_t i = 0; i < (family ? LENGTH(members) : 1); i++) {
        const char *const name = family ? members[i] : subject->archetype;
        columns[i] = component_of(world, name, subject->component);
        ids[i] = component_of(world, name, "id");
        for (uint32_t slot = end_of(world, name); slot > 0; slot--) {
            const void *const own = value_of(world, columns[i], slot);
            wanted += own && same_value(type, own, value);
        }
    }
    CHECK_EQ(found.count, wanted);
    uint64_t last_id = 0, last_place = 0;
    for (size_t i = 0; i < found.count; i++) {
        const uint32_t slot = found.items[family ? 2 * i : i];
        const uint32_t member = family ? found.items[2 * i + 1] : 0;
        const void *const own = value_of(world, columns[member], slot);
        CHECK(own && same_value(type, own, value));
        const cadre_id *const held = value_of(world, ids[member], slot);
        const uint64_t id = held ? *held : 0, place = (uint64_t)member << 32 | slot;
        CHECK(id > last_id || (id == last_id && place > last_place));
        last_id = id;
        last_place = place;
    }
}

static void check_subject(trial *t, const struct subject *subject)
{
    any_value value = random_value(t, subject->component);
    if (strcmp(subject->component, "id") == 0) {
        const cadre_id *const id = value_of(t->world, component_of(t->world, "Ant", "id"),
            rng_below(&t->random, end_of(t->world, "Ant")));
        value.id = id ? *id : 0;
    }
    check_find(t, subject, &value);
    if (strcmp(subject->component, "name") == 0)
        cadre_string_drop(&value.name);
}

static void create(trial *t)
{
    const int32_t team = random_value(t, "team").team;
    const cadre_id id = (uint64_t)rng_next(&t->random) << 24 | t->random.state % 0xFFFFFF;
    switch (rng_below(&t->random, 6)) {
    case 0:
        CADRE_CREATE(t->world, Ant, .team = team, .will = CADRE_SOME(1));
        break;
    case 1:
    case 2:
        CADRE_CREATE(t->world, Ant, .id = id, .team = team, .rank = CADRE_SOME((uint16_t)team));
        break;
    case 3:
        CADRE_CREATE(t->world, Cat, .id = id, .team = team);
        break;
    default:
        CADRE_CREATE(t->world, Bee, .team = team, .rank = CADRE_SOME((uint16_t)team));
    }
}

static void change(trial *t)
{
    cadre_world *const world = t->world;
    const struct subject *const subject =
        &subjects[1 + rng_below(&t->random, LENGTH(subjects) - 3)];
    const cadre_component component = component_of(world, subject->archetype, subject->component);
    const cadre_archetype archetype = cadre_component_archetype(world, component);
    const uint32_t slot = rng_below(&t->random, end_of(world, subject->archetype));
    if (!cadre_alive(world, archetype, slot))
        return;
    const uint32_t choice = rng_below(&t->random, 10);
    const bool ant = subject->archetype[0] == 'A';
    if (choice == 0) {
        CHECK_OK(cadre_delete(world, archetype, slot));
    } else if (choice == 1 &&
               cadre_component_describe(world, component)->kind == CADRE_COMPONENT_OPTIONAL) {
        CHECK_OK(cadre_remove(world, component, 0, slot));
    } else if (choice == 2 && ant) {
        CADRE_SET(world, Ant, rank, (AntRef){slot}, random_value(t, "rank").rank);
    } else if (choice == 3 && ant) {
        *CADRE_EDIT(world, Ant, team, (AntRef){slot}) = random_value(t, "team").team;
    } else if (choice == 4 && ant && CADRE_HAS(world, Ant, name, (AntRef){slot})) {
        CHECK_OK(cadre_string_set(CADRE_EDIT(world, Ant, name, (AntRef){slot}), "0"));
    } else {
        const any_value value = random_value(t, subject->component);
        CHECK_OK(cadre_set(world, component, 0, slot, &value));
    }
}

static void tick(trial *t)
{
    cadre_world *const world = t->world;
    CHECK_OK(cadre_flush(world));
    const AntRef ant = {rng_below(&t->random, end_of(world, "Ant"))};
    const bool alive = CADRE_ALIVE(world, Ant, ant);
    const int32_t team = alive ? *CADRE_GET(world, Ant, team, ant) : 0;
    const uint32_t mates =
        CADRE_FIND(world, Ant, team, team).count + (CADRE_FIND(world, Bug, team, team).count << 16);
    const AntWeak weak = alive ? CADRE_WEAK(world, Ant, ant) : (AntWeak){0};
    CHECK_OK(cadre_tick(world));
    if (alive)
        CHECK_EQ(*CADRE_GET(world, Ant, mates, CADRE_UPGRADE(world, Ant, weak)), mates);
}

static uint64_t shuffled(void *context, uint32_t slot, const void *value)
{
    (void)slot;
    (void)value;
    return rng_next(context);
}

static void reload(cadre_world *world)
{
    size_t size;
    CHECK_OK(cadre_save_memory(world, NULL, 0, &size));
    void *const bytes = malloc(size);
    CHECK_OK(cadre_save_memory(world, bytes, size, &size));
    CADRE_DELETE_ALL(world, Bug);
    CHECK_EQ(CADRE_FIND(world, Bug, team, 0).count, 0);
    CHECK_OK(cadre_load_memory(world, bytes, size, NULL));
    free(bytes);
}

static void step(trial *t)
{
    const uint32_t choice = rng_below(&t->random, 40);
    const uint32_t many = rng_below(&t->random, 4) ? 1 + rng_below(&t->random, 4) : 300;
    for (uint32_t i = 0; choice < 28 && i < many; i++)
        (choice < 4 ? create : change)(t);
    if (choice == 28 || choice == 29) {
        CHECK_OK(cadre_flush(t->world));
    } else if (choice >= 30 && choice < 33) {
        tick(t);
    } else if (choice == 33) {
        CHECK_OK(cadre_snapshot_take(t->world, t->snapshot));
    } else if (choice == 34) {
        CHECK_OK(cadre_snapshot_restore(t->world, t->snapshot));
    } else if (choice == 35) {
        const cadre_order order = {CADRE_ORDER_RANK, .rank = shuffled, .context = &t->random};
        CHECK_OK(cadre_sort(t->world, cadre_archetype_find(t->world, members[many % 3]),
            many % 2 ? &order : NULL));
    } else if (choice == 36 && many == 1) {
        reload(t->world);
    } else if (choice == 37 && many == 1) {
        cadre_world *const clone = cadre_world_clone(t->world, NULL);
        cadre_world_destroy(t->world);
        t->world = clone;
    }
}

static void run(uint32_t seed)
{
    const uint32_t varieties[] = {2, 40, 3, 3000};
    trial t = {.random = {seed}, .variety = varieties[seed % 4], .faulty = seed % 3 == 2};
    t.world = make_world(declare(seed / 4 % 2), seed % 5 == 0 ? 4 : 1, &t.heap);
    for (uint32_t i = seed % 7 == 6 ? 10 : 3500; i > 0; i--)
        create(&t);
    t.snapshot = cadre_snapshot_create(t.world);
    for (uint32_t i = 0; i < 150; i++) {
        step(&t);
        for (uint32_t finds = rng_below(&t.random, 5); finds > 0; finds--)
            check_subject(&t, &subjects[rng_below(&t.random, LENGTH(subjects))]);
        if (i % 16 == 0)
            CHECK_VALID(t.world);
    }
    cadre_snapshot_destroy(t.snapshot);
    cadre_world_destroy(t.world);
    CHECK_EQ(t.heap.bytes, 0);
}

/* A tick without memory says so, and the next finds all that it should. */
static void test_ticks_without_memory(void)
{
    check_making_survives(declare(false), 1);
    for (size_t call = 1, failures = 1; failures != 0; call++) {
        trial t = {.random = {1}, .variety = 3};
        t.world = make_world(declare(false), 1, &t.heap);
        for (uint32_t i = 0; i < 30; i++)
            create(&t);
        t.heap.fail_at = t.heap.calls + call;
        const cadre_status status = cadre_tick(t.world);
        t.heap.fail_at = 0;
        failures = t.heap.failures;
        CHECK(status == CADRE_OK || (failures != 0 && status == CADRE_ERROR_MEMORY));
        CHECK_VALID(t.world);
        for (uint32_t i = 0; i < LENGTH(subjects); i++)
            check_subject(&t, &subjects[i]);
        cadre_world_destroy(t.world);
        CHECK_EQ(t.heap.bytes, 0);
    }
}

int main(int argc, char **argv)
{
    const uint32_t seeds = argc > 1 ? (uint32_t)strtoul(argv[1], NULL, 10) : 8;
    for (uint32_t seed = 0; seed < seeds; seed++) {
        printf("seed %u\n", (unsigned)seed);
        run(seed);
    }
    RUN(test_ticks_without_memory);
    return 0;
}
