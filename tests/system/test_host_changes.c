/* Changes that the host takes. A mirror that is kept from them alone must equal the world, whatever
 * happens to it, and the world must equal one that nobody watches. */
#include "check.h"

CADRE_REFS(Ant, Bee, Cow);
CADRE_FAMILY_REFS(Beast, Cow, Ant, Bee);
CADRE_ARCHETYPE(Ant,
    CADRE_OPTIONAL(int32_t, load, .tracked = true),
    CADRE_REQUIRED(int32_t, rank),
    CADRE_OPTIONAL(cadre_string, name, .tracked = true),
    CADRE_OPTIONAL(BeeRef, ally, .tracked = true, .on_delete = CADRE_CLEAR),
    CADRE_TAG(asleep, .tracked = true),
    CADRE_ISOTOPE(int32_t, stock, .tracked = true),
    CADRE_DEFAULT_ISOTOPE(int32_t, debt, .tracked = true));
CADRE_ARCHETYPE(Bee, CADRE_OPTIONAL(int32_t, load, .tracked = true, .sparse = true));
CADRE_ARCHETYPE(Cow, CADRE_REQUIRED(int32_t, rank));
CADRE_FAMILY(Beast, CADRE_OPTIONAL(int32_t, load));

typedef CADRE_CHANGES_TYPE(Ant, load) AntLoads;

enum {
    KEY = 7,
    MOST = 2048
};

CADRE_EACH(tire, Ant, CADRE_WRITE(load), CADRE_WITH(asleep), CADRE_COMMANDS(Ant, ants))
{
    if (--*load < -3)
        CADRE_DELETE(ants, Ant, self);
}

static cadre_schema *farm_schema(bool watched)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Ant);
    CADRE_ADD_ARCHETYPE(schema, Bee, .packed = true);
    CADRE_ADD_ARCHETYPE(schema, Cow);
    CADRE_ADD_FAMILY(schema, Beast);
    CADRE_ADD_SYSTEM(schema, tire);
    for (int twice = 0; watched && twice < 2; twice++) {
        CADRE_ADD_CHANGES(schema, Ant, load);
        CADRE_ADD_CHANGES(schema, Ant, name);
        CADRE_ADD_CHANGES(schema, Ant, ally);
        CADRE_ADD_CHANGES(schema, Ant, asleep);
        CADRE_ADD_CHANGES_ISOTOPE(schema, Ant, stock, KEY);
        CADRE_ADD_CHANGES(schema, Beast, load);
    }
    return schema;
}

/* What the host knows of one component: a number for each entity that has it. */
typedef struct mirror {
    const char *name;
    uint32_t key;
    bool family;
    struct known {
        cadre_family_weak who;
        int64_t value;
    } items[MOST];
    uint32_t count;
} mirror;

static const char *const members[] = {"Cow", "Ant", "Bee"};

static cadre_archetype member_of(cadre_world *world, const mirror *seen, uint32_t member)
{
    return cadre_archetype_find(world, members[seen->family ? member : 1]);
}

/* A reference stands for its target, wherever that is. */
static int64_t number_of(cadre_world *world, const mirror *seen, const void *value)
{
    if (strcmp(seen->name, "asleep") == 0)
        return 0;
    if (strcmp(seen->name, "name") == 0)
        return ((const cadre_string *)value)->length;
    if (strcmp(seen->name, "ally") != 0)
        return *(const int32_t *)value;
    const uint32_t slot = ((const BeeRef *)value)->slot;
    const cadre_weak weak =
        slot ? cadre_identity(world, CADRE_ARCHETYPE_OF(world, Bee), slot) : (cadre_weak){0, 0};
    return (int64_t)weak.id << 32 | weak.generation;
}

static struct known *mirror_find(mirror *seen, cadre_family_weak who)
{
    for (uint32_t i = 0; i < seen->count; i++) {
        if (memcmp(&seen->items[i].who, &who, sizeof who) == 0)
            return &seen->items[i];
    }
    return NULL;
}

/* False if the entity lacks the component. */
static bool look_at(cadre_world *world, const mirror *seen, cadre_family_ref ref, struct known *now)
{
    const cadre_archetype archetype = member_of(world, seen, ref.member);
    const cadre_component component = cadre_component_find(world, archetype, seen->name);
    if (!component.id || !cadre_alive(world, archetype, ref.slot) ||
        !cadre_has(world, component, seen->key, ref.slot))
        return false;
    const cadre_weak weak = cadre_make_weak(world, archetype, ref.slot);
    const bool valued = cadre_component_describe(world, component)->type != NULL;
    *now = (struct known){{weak.id, weak.generation, ref.member},
        number_of(world, seen, valued ? cadre_get(world, component, seen->key, ref.slot) : NULL)};
    return true;
}

static cadre_family_refs widened(cadre_slots slots, cadre_family_ref refs[MOST])
{
    for (uint32_t i = 0; i < slots.count; i++)
        refs[i] = (cadre_family_ref){slots.items[i], 0};
    return (cadre_family_refs){refs, slots.count};
}

/* Takes either kind of changes in the form of a family's. */
static cadre_status take(cadre_world *world, const mirror *seen, cadre_family_changes *changes)
{
    static cadre_family_ref refs[3][MOST];
    static cadre_family_weak weak[MOST];
    if (seen->family)
        return cadre_take_family_changes(world, CADRE_COMPONENT_OF(world, Beast, load), 0, changes);
    cadre_changes own;
    const cadre_status status = cadre_take_changes(world,
        cadre_component_find(world, member_of(world, seen, 0), seen->name), seen->key, &own);
    for (uint32_t i = 0; i < own.removed.count; i++)
        weak[i] = (cadre_family_weak){own.removed_weak[i].id, own.removed_weak[i].generation, 0};
    *changes = (cadre_family_changes){widened(own.added, refs[0]), widened(own.changed, refs[1]),
        widened(own.removed, refs[2]), weak, own.removed_values};
    return status;
}

static void mirror_apply(cadre_world *world, mirror *seen, const cadre_family_changes *changes)
{
    const bool refers = strcmp(seen->name, "ally") == 0;
    const size_t size = strcmp(seen->name, "name") == 0 ? sizeof(cadre_string) : 4;
    struct known now;
    for (uint32_t i = 0; i < changes->removed.count; i++) {
        struct known *const known = mirror_find(seen, changes->removed_weak[i]);
        CHECK(known);
        if (changes->removed_values && !refers)
            CHECK_EQ(number_of(world, seen, (const char *)changes->removed_values + i * size),
                known->value);
        *known = seen->items[--seen->count];
    }
    for (uint32_t i = 0; i < changes->changed.count; i++) {
        CHECK(look_at(world, seen, changes->changed.items[i], &now));
        struct known *const known = mirror_find(seen, now.who);
        CHECK(known && (refers || known->value != now.value));
        *known = now;
    }
    for (uint32_t i = 0; i < changes->added.count; i++) {
        CHECK(look_at(world, seen, changes->added.items[i], &now) && !mirror_find(seen, now.who));
        seen->items[seen->count++] = now;
    }
}

/* With `heap`, each allocation of the taking first fails in turn. */
static void check_mirror(cadre_world *world, mirror *seen, test_heap *heap)
{
    cadre_family_changes changes;
    for (size_t call = 1;; call++) {
        if (heap)
            heap->fail_at = heap->calls + call;
        if (take(world, seen, &changes) == CADRE_OK)
            break;
        CHECK_ERROR(world, CADRE_ERROR_MEMORY, "out of memory");
        CHECK_EQ(changes.added.count + changes.changed.count + changes.removed.count, 0);
    }
    if (heap)
        heap->fail_at = 0;
    mirror_apply(world, seen, &changes);
    uint32_t count = 0;
    for (uint32_t member = 0; member < (seen->family ? 3 : 1); member++) {
        const uint32_t end =
            cadre_archetype_describe(world, member_of(world, seen, member)).capacity;
        for (uint32_t slot = 1; slot <= end; slot++) {
            struct known now;
            if (!look_at(world, seen, (cadre_family_ref){slot, member}, &now))
                continue;
            CHECK(mirror_find(seen, now.who) && mirror_find(seen, now.who)->value == now.value);
            count++;
        }
    }
    CHECK_EQ(count, seen->count);
}

static void edit(cadre_world *world, rng *random)
{
    const AntRef ant = {1 + rng_below(random, 40)};
    const BeeRef bee = {1 + rng_below(random, 12)};
    const int32_t value = (int32_t)rng_below(random, 4);
    const uint32_t choice = rng_below(random, 10);
    cadre_string name = {0};
    if (!CADRE_ALIVE(world, Ant, ant))
        CHECK(CADRE_CREATE(world, Ant, .load = CADRE_SOME(value), .rank = (int32_t)bee.slot).slot);
    else if (!CADRE_ALIVE(world, Bee, bee))
        CHECK(CADRE_CREATE(world, Bee, .load = CADRE_SOME(value)).slot);
    else if (choice == 0)
        CHECK_OK(CADRE_DELETE(world, Ant, ant));
    else if (choice == 1)
        CHECK_OK(value ? CADRE_SET(world, Bee, load, bee, value) : CADRE_DELETE(world, Bee, bee));
    else if (choice < 4)
        CHECK_OK(value ? CADRE_SET(world, Ant, load, ant, value)
                       : CADRE_REMOVE(world, Ant, load, ant));
    else if (choice < 6)
        CHECK_OK(CADRE_SET(world, Ant, ally, ant, bee));
    else if (choice == 6)
        CHECK_OK(value ? CADRE_ADD(world, Ant, asleep, ant)
                       : CADRE_REMOVE(world, Ant, asleep, ant));
    else if (choice == 7)
        CHECK_OK(CADRE_SET_ISOTOPE(world, Ant, stock, KEY + ant.slot % 2, ant, value));
    else if (cadre_string_set(&name, &"adam"[value]) == CADRE_OK)
        CHECK_OK(CADRE_SET(world, Ant, name, ant, name));
}

static void random_history(uint32_t seed)
{
    static mirror mirrors[] = {{.name = "load"}, {.name = "name"}, {.name = "ally"},
        {.name = "asleep"}, {.name = "stock", .key = KEY}, {.name = "load", .family = true}};
    static unsigned char bytes[1 << 16];
    size_t size;
    rng random = {seed};
    test_heap heap = {0};
    cadre_world *const worlds[2] = {make_world(farm_schema(true), 1 + seed % 2, &heap),
        make_world(farm_schema(false), 1, NULL)};
    cadre_snapshot *const snapshot = cadre_snapshot_create(worlds[0]);
    CHECK_OK(cadre_save_memory(worlds[1], bytes, sizeof bytes, &size));
    for (uint32_t i = 0; i < LENGTH(mirrors); i++)
        mirrors[i].count = 0;
    for (uint32_t step = 0; step < 200; step++) {
        const uint32_t choice = rng_below(&random, 20);
        const rng before = random;
        for (uint32_t i = 0; i < 2; i++) {
            random = before;
            for (uint32_t edits = choice < 7 ? 1 + choice * 6 : 0; edits != 0; edits--)
                edit(worlds[i], &random);
            if (choice >= 7 && choice < 11)
                CHECK_OK(choice == 7 ? cadre_flush(worlds[i]) : cadre_tick(worlds[i]));
            else if (choice == 11)
                CHECK_OK(CADRE_SORT(worlds[i], Ant, CADRE_BY_VALUE(rank)));
            else if (choice == 12)
                CHECK_OK(cadre_snapshot_restore(worlds[i], snapshot));
            else if (choice == 13)
                CHECK_OK(cadre_load_memory(worlds[i], bytes, size, NULL));
        }
        if (choice == 14 || choice == 15)
            CHECK_OK(cadre_snapshot_take(worlds[0], snapshot));
        if (choice == 16) {
            CHECK_OK(cadre_save_memory(worlds[0], bytes, sizeof bytes, &size));
            check_saves_as(worlds[1], bytes, size);
        }
        for (uint32_t i = 0; i < LENGTH(mirrors); i++) {
            if (rng_below(&random, 5) == 0)
                check_mirror(worlds[0], &mirrors[i], seed % 3 == 0 ? &heap : NULL);
        }
        CHECK(cadre_hash(worlds[0]) == cadre_hash(worlds[1]));
        CHECK_VALID(worlds[0]);
    }
    cadre_world *const clone = cadre_world_clone(worlds[0], NULL);
    mirrors[0].count = 0;
    check_mirror(clone, &mirrors[0], NULL);
    cadre_snapshot_destroy(snapshot);
    cadre_world_destroy(clone);
    cadre_world_destroy(worlds[0]);
    cadre_world_destroy(worlds[1]);
    CHECK_EQ(heap.blocks, 0);
}

static void a_mirror_stays_right(void)
{
    check_making_survives(farm_schema(true), 1);
    for (uint32_t seed = 1; seed <= 12; seed++)
        random_history(seed);
}

static void churn(cadre_world *world)
{
    CHECK_OK(CADRE_DELETE_ALL(world, Ant));
    CHECK_OK(cadre_flush(world));
    for (int32_t i = 0; i < 100; i++)
        CHECK(CADRE_CREATE(world, Ant, .load = CADRE_SOME(i)).slot);
}

static void a_host_that_stops_asking_costs_no_more_and_misses_nothing(void)
{
    test_heap heap = {0};
    cadre_world *const world = make_world(farm_schema(true), 1, &heap);
    AntLoads loads;
    churn(world);
    CHECK_OK(CADRE_TAKE_CHANGES(world, Ant, load, &loads));
    churn(world);
    churn(world);
    const size_t bytes = heap.bytes;
    for (int round = 0; round < 50; round++)
        churn(world);
    CHECK(heap.bytes <= bytes);
    CHECK_OK(CADRE_TAKE_CHANGES(world, Ant, load, &loads));

    /* What it was shown outlasts the next frees. */
    churn(world);
    CHECK(loads.added.count == 100 && loads.changed.count == 0 && loads.removed.count == 100);
    CHECK(loads.removed_values[99] == 99 && loads.removed_weak[99].generation == 0);
    cadre_world_destroy(world);
}

static void a_bad_reference_is_never_copied(void)
{
    cadre_world *const world = make_world(farm_schema(true), 1, NULL);
    const BeeRef bee = CADRE_CREATE(world, Bee, .load = CADRE_SOME(1));
    const AntRef ant = CADRE_CREATE(world, Ant, .ally = CADRE_SOME(bee));
    CADRE_EDIT(world, Ant, ally, ant)->slot = 9999;
    CADRE_CHANGES_TYPE(Ant, ally) allies;
    CHECK_EQ(CADRE_TAKE_CHANGES(world, Ant, ally, &allies), CADRE_ERROR_REFERENCE);
    CHECK_OK(CADRE_TAKE_CHANGES(world, Ant, ally, &allies));
    CHECK_EQ(allies.added.count, 1);
    CHECK_OK(cadre_tick(world));
    CHECK_VALID(world);
    cadre_world_destroy(world);
}

static void check_watch_refused(const char *archetype, const char *component, uint32_t key,
    cadre_status status, const char *message)
{
    cadre_schema *const schema = farm_schema(false);
    cadre_schema_add_changes(schema, archetype, component, key);
    check_refused(schema, status, message);
}

static void mistakes_are_refused_by_name(void)
{
    check_watch_refused("Ant", "rank", 0, CADRE_ERROR_SCHEMA, "Ant.rank needs '.tracked = true'");
    check_watch_refused("Ant", "lode", 0, CADRE_ERROR_UNKNOWN, "did you mean 'load'?");
    check_watch_refused("Ants", "load", 0, CADRE_ERROR_UNKNOWN, "the host's changes of Ants.load");
    check_watch_refused("Beast", "rank", 0, CADRE_ERROR_UNKNOWN, "'rank'");
    check_watch_refused("Ant", "load", 3, CADRE_ERROR_SCHEMA, "no isotope");
    check_watch_refused("Ant", "debt", 3, CADRE_ERROR_SCHEMA, "would add key 3 of Ant.debt");
    check_watch_refused("Ant", NULL, 0, CADRE_ERROR_ARGUMENT, "a null name");

    cadre_world *const world = make_world(farm_schema(true), 1, NULL);
    CADRE_CHANGES_TYPE(Bee, load) bees;
    CHECK_EQ(CADRE_TAKE_CHANGES(world, Bee, load, &bees), CADRE_ERROR_UNKNOWN);
    CHECK_ERROR(world, CADRE_ERROR_UNKNOWN, "changes of Bee.load; ask for them in the schema");
    CADRE_CHANGES_TYPE(Ant, stock) stocks;
    CHECK_EQ(CADRE_TAKE_CHANGES_ISOTOPE(world, Ant, stock, 1, &stocks), CADRE_ERROR_UNKNOWN);
    CHECK_ERROR(world, CADRE_ERROR_UNKNOWN, "Ant.stock under key 1");
    cadre_changes changes;
    CHECK(cadre_take_changes(world, CADRE_COMPONENT_OF(world, Beast, load), 0, &changes));
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "Beast.load are taken with cadre_take_family_changes");
    CHECK(cadre_take_changes(world, (cadre_component){0}, 0, &changes));
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "handle is null");
    CHECK(cadre_take_changes(world, CADRE_COMPONENT_OF(world, Ant, load), 0, NULL));
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(a_mirror_stays_right);
    RUN(a_host_that_stops_asking_costs_no_more_and_misses_nothing);
    RUN(a_bad_reference_is_never_copied);
    RUN(mistakes_are_refused_by_name);
    return 0;
}
