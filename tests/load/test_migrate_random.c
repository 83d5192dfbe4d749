/* A world goes through random versions of a schema while it is played. Each migration is compared
 * with a save that a new world loads, and what a save leaves out with a model. */
#include "check.h"

enum {
    UNIT,
    ITEM,
    GHOST,
    KINDS
};

enum {
    WEAKS = 24,
    ROOTS = 4,
    PREFABS = 3,
    TEXT = 4096
};

typedef struct version {
    const char *names[KINDS];              /* NULL for an archetype that it lacks */
    uint32_t declared[KINDS];              /* the order of the archetypes */
    uint32_t members[KINDS], member_count; /* and that of the family */
    char roster[64];
    bool wide, armored, reversed, shielded, sparse, packed, counts;
    cadre_type thing, thing_weak, item, stats, score, ping;
    cadre_field stats_fields[3], score_fields[2], ping_fields[2];
} version;

typedef struct remembered {
    uint32_t kind;
    cadre_weak weak;
} remembered;

typedef struct game {
    rng dice;
    test_heap heap;
    version *now;
    cadre_world *world;
    remembered weaks[WEAKS];
    cadre_family_ref roots[ROOTS];
    cadre_query armed;
} game;

static uint32_t migrations, refusals;

static bool one_in(game *g, uint32_t chances)
{
    return rng_below(&g->dice, chances) == 0;
}

static void shuffle(game *g, uint32_t *items, uint32_t count)
{
    for (uint32_t i = 1; i < count; i++) {
        const uint32_t other = rng_below(&g->dice, i + 1), held = items[i];
        items[i] = items[other];
        items[other] = held;
    }
}

static cadre_type lay_out(const char *name, cadre_field *fields, uint32_t count)
{
    cadre_type type = {name, .alignment = 1, .fields = fields, .field_count = count};
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t alignment = fields[i].type->alignment;
        fields[i].offset = (type.size + alignment - 1) / alignment * alignment;
        type.size = fields[i].offset + fields[i].type->size;
        type.alignment = alignment > type.alignment ? alignment : type.alignment;
    }
    type.size = (type.size + type.alignment - 1) / type.alignment * type.alignment;
    return type;
}

static version *invent(game *g)
{
    version *const v = calloc(1, sizeof *v);
    CHECK(v);
    *v = (version){
        .names = {one_in(g, 2) ? "Unit" : "Soldier", "Item", one_in(g, 4) ? NULL : "Ghost"},
        .declared = {UNIT, ITEM, GHOST},
        .members = {UNIT, ITEM, GHOST}};
    v->member_count = v->names[GHOST] ? 3 : 2;
    shuffle(g, v->declared, KINDS);
    shuffle(g, v->members, v->member_count);
    for (uint32_t i = 0; i < v->member_count; i++) {
        const size_t used = strlen(v->roster);
        (void)snprintf(v->roster + used, sizeof v->roster - used, "%s%s", i ? "," : "",
            v->names[v->members[i]]);
    }
    bool *const choices[] = {
        &v->armored, &v->reversed, &v->shielded, &v->sparse, &v->packed, &v->counts};
    for (uint32_t i = 0; i < LENGTH(choices); i++)
        *choices[i] = one_in(g, 2);
    v->wide = g->now && g->now->wide ? !one_in(g, 8) : one_in(g, 4);

    v->thing = (cadre_type){"ThingRef", CADRE_TYPE_FAMILY_REFERENCE, 8, 4, .target = v->roster};
    v->thing_weak = (cadre_type){"ThingWeak", CADRE_TYPE_FAMILY_WEAK, 12, 4, .target = v->roster};
    v->item = (cadre_type){"ItemRef", CADRE_TYPE_REFERENCE, 4, 4, .target = "Item"};
    const cadre_type *const number = cadre_builtin_type("int32_t");
    v->stats_fields[v->reversed] =
        (cadre_field){"hp", .type = v->wide ? number : cadre_builtin_type("int16_t")};
    v->stats_fields[!v->reversed] =
        (cadre_field){"name", .type = cadre_builtin_type("cadre_string")};
    v->stats_fields[2] = (cadre_field){"armor", .type = number};
    v->stats = lay_out("Stats", v->stats_fields, v->armored ? 3 : 2);
    v->score_fields[0] = (cadre_field){"points", .type = number};
    v->score_fields[1] = (cadre_field){"best", .type = &v->thing_weak};
    v->score = lay_out("Score", v->score_fields, v->shielded ? 2 : 1);
    v->ping_fields[0] = (cadre_field){"number", .type = number};
    v->ping_fields[1] = (cadre_field){"echo", .type = number};
    v->ping = lay_out("Ping", v->ping_fields, v->reversed ? 2 : 1);
    return v;
}

static void start_shield(void *context, void *const *values)
{
    (void)context;
    *(int32_t *)values[0] = *(const int32_t *)values[1] + 100;
}

/* Folds all that it is shown into the score, so that a lost cursor or shadow changes the hash. */
static void count_news(const cadre_chunk *chunk)
{
    const cadre_changes *const changes = chunk->args[2];
    uint32_t *const points = chunk->args[0];
    *points = *points * 31 + ++*(uint32_t *)chunk->args[3] +
              ((const cadre_events *)chunk->args[1])->count + 3 * changes->added.count +
              5 * changes->changed.count + 7 * changes->removed.count;
}

static void add_archetype(cadre_schema *schema, const version *v, uint32_t kind)
{
    const cadre_type *const number = cadre_builtin_type("int32_t");
    const cadre_component_desc all[] = {{"level", .type = number},
        {"pal", &v->thing, CADRE_COMPONENT_OPTIONAL, CADRE_CLEAR, .sparse = v->sparse},
        {"stats", &v->stats, .tracked = true}, {"foe", .type = &v->thing_weak},
        {"bag", &v->item, CADRE_COMPONENT_OPTIONAL, .owns = true},
        {"stock", number, CADRE_COMPONENT_ISOTOPE, .sparse = v->sparse},
        {"shield", number, .kind = CADRE_COMPONENT_COMPUTED}};
    const uint32_t count = kind != UNIT ? 2 : v->shielded ? 7 : 6;
    const cadre_component_desc *list[LENGTH(all)];
    for (uint32_t i = 0; i < count; i++)
        list[i] = &all[v->reversed ? count - 1 - i : i];
    const char *const alias = strcmp(v->names[UNIT], "Unit") == 0 ? "Soldier" : "Unit";
    cadre_schema_add_archetype(schema, &(cadre_archetype_desc){v->names[kind], list, count},
        &(cadre_archetype_options){
            .alias = kind == UNIT ? alias : NULL, .packed = kind == ITEM && v->packed});
}

static cadre_schema *declare(const version *v)
{
    cadre_schema *const schema = cadre_schema_create();
    for (uint32_t i = 0; i < KINDS; i++) {
        if (v->names[v->declared[i]])
            add_archetype(schema, v, v->declared[i]);
    }
    cadre_schema_add_family(schema, &(cadre_family_desc){"Thing", .members = v->roster});
    cadre_schema_add_global(schema, &v->score, NULL);
    cadre_schema_add_event(schema, &v->ping);
    const cadre_term shield[] = {
        {CADRE_TERM_WRITE, .component = "shield"}, {CADRE_TERM_READ, .component = "level"}};
    if (v->shielded)
        cadre_schema_add_initializer(schema,
            &(cadre_initializer_desc){"shield", v->names[UNIT], shield, 2, start_shield, NULL});
    const cadre_term terms[] = {{CADRE_TERM_WRITE_GLOBAL, .type = &v->score},
        {CADRE_TERM_RECEIVES, .type = &v->ping},
        {CADRE_TERM_CHANGES, v->names[UNIT], .component = "stats"},
        {CADRE_TERM_LOCAL, .type = cadre_builtin_type("uint32_t")}};
    const cadre_system_desc news = {"news", NULL, terms, LENGTH(terms), count_news, NULL};
    cadre_schema_add_system(schema, &news, NULL);
    if (v->counts)
        cadre_schema_add_system(schema, &news, &(cadre_system_options){.name = "more_news"});
    return schema;
}

static cadre_archetype archetype_of(const game *g, uint32_t kind)
{
    return cadre_archetype_find(g->world, g->now->names[kind]);
}

static cadre_component component_of(const game *g, uint32_t kind, const char *name)
{
    return cadre_component_find(g->world, archetype_of(g, kind), name);
}

/* Null if the slot that it tries is not alive. */
static cadre_family_ref pick(game *g, uint32_t member)
{
    const uint32_t slot = 1 + rng_below(&g->dice, 12);
    const bool alive = cadre_alive(g->world, archetype_of(g, g->now->members[member]), slot);
    return alive ? (cadre_family_ref){.slot = slot, .member = member} : (cadre_family_ref){0};
}

static void create_unit(game *g, uint32_t slot)
{
    char text[64];
    (void)snprintf(text, sizeof text, "{hp: %u, name: \"u%u\"}", rng_below(&g->dice, 999), slot);
    CHECK_OK(cadre_value_parse(&g->now->stats,
        cadre_edit(g->world, component_of(g, UNIT, "stats"), 0, slot), NULL, text, NULL, NULL));
    uint32_t key;
    const cadre_component stock = component_of(g, UNIT, "stock");
    CHECK_OK(cadre_key_intern(g->world, stock, one_in(g, 2) ? "wood" : "iron", &key));
    if (one_in(g, 3))
        CHECK_OK(cadre_set(g->world, stock, key, slot, &slot));
    if (one_in(g, 2))
        return;
    /* The item and its owner name each other, so that a prefab has references among its parts. */
    cadre_family_ref owner = {.slot = slot};
    cadre_family_weak foe = {0};
    while (g->now->members[owner.member] != UNIT)
        owner.member++;
    while (g->now->members[foe.member] != ITEM)
        foe.member++;
    const uint32_t item = cadre_create(g->world, archetype_of(g, ITEM), NULL);
    const cadre_weak weak = cadre_make_weak(g->world, archetype_of(g, ITEM), item);
    foe.id = weak.id;
    foe.generation = weak.generation;
    CHECK_OK(cadre_set(g->world, component_of(g, UNIT, "bag"), 0, slot, &item));
    CHECK_OK(cadre_set(g->world, component_of(g, UNIT, "foe"), 0, slot, &foe));
    CHECK_OK(cadre_set(g->world, component_of(g, ITEM, "pal"), 0, item, &owner));
}

static void play(game *g)
{
    const uint32_t member = rng_below(&g->dice, g->now->member_count);
    const uint32_t kind = g->now->members[member];
    const cadre_archetype archetype = archetype_of(g, kind);
    const cadre_family_ref some = pick(g, member);
    const uint32_t action = rng_below(&g->dice, 12), number = rng_below(&g->dice, 1000);
    if (action < 3) {
        const uint32_t slot = cadre_create(g->world, archetype, NULL);
        CHECK_OK(cadre_set(g->world, component_of(g, kind, "level"), 0, slot, &number));
        if (kind == UNIT)
            create_unit(g, slot);
        g->weaks[number % WEAKS] = (remembered){kind, cadre_make_weak(g->world, archetype, slot)};
    } else if (action == 3) {
        CHECK_OK(cadre_tick(g->world));
    } else if (action == 4) {
        CHECK_OK(cadre_emit(g->world, &g->now->ping, (const uint64_t[2]){number}, NULL));
    } else if (action == 5) {
        const cadre_order order = {CADRE_ORDER_VALUE, .component = component_of(g, kind, "level")};
        CHECK_OK(cadre_sort(g->world, archetype, &order));
    } else if (some.slot == 0) {
        return;
    } else if (action == 6) {
        CHECK_OK(cadre_delete(g->world, archetype, some.slot));
    } else if (action == 7) {
        g->roots[number % ROOTS] = some;
    } else if (action == 8) {
        const cadre_family_ref pal = pick(g, rng_below(&g->dice, g->now->member_count));
        if (g->now->members[pal.member] != GHOST || one_in(g, 4))
            CHECK_OK(cadre_set(g->world, component_of(g, kind, "pal"), 0, some.slot, &pal));
    } else {
        const char name[] = {(char)('a' + number % PREFABS), '\0'};
        CHECK_OK(cadre_prefab_make(g->world, archetype, some.slot, name));
    }
}

/* A prefab that is left out is no part of a load's report. */
static bool write_down(void *context, const cadre_difference *difference)
{
    char *const text = context;
    const size_t used = strlen(text);
    CHECK(used + strlen(difference->message) + 8 < TEXT);
    if (!strstr(difference->message, "is a prefab"))
        (void)snprintf(text + used, TEXT - used, "%d %s\n", difference->kind, difference->message);
    return true;
}

/* A new world that has loaded a save of `world`, or has failed to with `*status`. */
static cadre_world *reload(cadre_world *world, const version *v, char *report, cadre_status *status)
{
    size_t size;
    CHECK_OK(cadre_save_memory(world, NULL, 0, &size));
    void *const bytes = malloc(size);
    CHECK_OK(cadre_save_memory(world, bytes, size, &size));
    cadre_world *const loaded = make_world(declare(v), 1, NULL);
    const cadre_load_options options = {
        .report = report ? write_down : NULL, .report_context = report};
    *status = cadre_load_memory(loaded, bytes, size, &options);
    free(bytes);
    return loaded;
}

static void check_equal_worlds(cadre_world *world, cadre_world *other)
{
    cadre_desync desync;
    CHECK_OK(cadre_compare(world, other, &desync));
    if (desync.found)
        check_failed(__FILE__, __LINE__, "%s", desync.message);
    CHECK(cadre_hash(world) == cadre_hash(other));
}

/* A clone in which nothing is left but one spawn; NULL if there is no such prefab. */
static cadre_world *spawn_alone(const game *g, uint32_t index)
{
    const char name[] = {(char)('a' + index), '\0'};
    const cadre_prefab prefab = cadre_prefab_named(name);
    const cadre_prefab_info info = cadre_prefab_describe(g->world, &prefab);
    if (info.count == 0)
        return NULL;
    cadre_world *const clone = cadre_world_clone(g->world, NULL);
    CHECK_OK(cadre_delete_all(clone, cadre_archetype_find(clone, "Thing")));
    CHECK_OK(cadre_flush(clone));
    CHECK(cadre_spawn(clone, info.archetype, &prefab).slot != 0);
    CHECK_VALID(clone);
    return clone;
}

/* Spawning and then loading gives what migrating and then spawning does. */
static void check_prefab(const game *g, uint32_t index, cadre_world *before)
{
    cadre_world *const after = spawn_alone(g, index);
    CHECK(before || !after);
    if (!before)
        return;
    cadre_status status;
    cadre_world *const loaded = reload(before, g->now, NULL, &status);
    CHECK_OK(status);
    CHECK_EQ(after != NULL, cadre_count(loaded, cadre_archetype_find(loaded, "Thing")) != 0);
    for (uint32_t kind = 0; after && kind < KINDS && g->now->names[kind]; kind++) {
        const cadre_archetype archetype = archetype_of(g, kind);
        CHECK_EQ(cadre_count(after, archetype), cadre_count(loaded, archetype));
    }
    CHECK(!after || cadre_digest(after) == cadre_digest(loaded));
    cadre_world_destroy(loaded);
    cadre_world_destroy(after);
}

static uint32_t upgrade(const game *g, const remembered *it)
{
    return g->now->names[it->kind] ? cadre_upgrade(g->world, archetype_of(g, it->kind), it->weak)
                                   : 0;
}

static void check_survivors(game *g, const game *before, const uint32_t slots[WEAKS])
{
    for (uint32_t i = 0; i < WEAKS; i++) {
        if (!g->now->names[g->weaks[i].kind])
            g->weaks[i] = (remembered){0};
        else
            CHECK_EQ(upgrade(g, &g->weaks[i]), slots[i]);
    }
    for (uint32_t i = 0; i < ROOTS; i++) {
        const uint32_t kind = before->now->members[before->roots[i].member];
        CHECK_EQ(g->roots[i].slot, g->now->names[kind] ? before->roots[i].slot : 0);
        CHECK(g->roots[i].slot == 0 || g->now->members[g->roots[i].member] == kind);
    }
    const cadre_filter bag = {CADRE_TERM_WITH, .component = component_of(g, UNIT, "bag")};
    const cadre_query_desc armed = {archetype_of(g, UNIT), &bag, 1};
    CHECK_EQ(cadre_query_list(g->world, g->armed).count,
        cadre_query_scan(g->world, &armed, NULL, 0));
    CHECK_EQ(cadre_query_archetype(g->world, g->armed).id, armed.archetype.id);
}

static void migrate(game *g)
{
    version *const next = invent(g);
    const game before = *g;
    const uint64_t hash = cadre_hash(g->world);
    uint32_t slots[WEAKS];
    for (uint32_t i = 0; i < WEAKS; i++)
        slots[i] = upgrade(g, &g->weaks[i]);
    cadre_world *spawns[PREFABS];
    for (uint32_t i = 0; i < PREFABS; i++)
        spawns[i] = spawn_alone(g, i);
    char wanted[TEXT] = "", heard[TEXT] = "";
    cadre_status status;
    cadre_world *const loaded = reload(g->world, next, wanted, &status);

    cadre_schema *const schema = declare(next);
    CHECK_EQ(cadre_migrate(g->world, schema,
                 &(cadre_load_options){.report = write_down, .report_context = heard}),
        status);
    cadre_schema_destroy(schema);
    CHECK(strcmp(heard, wanted) == 0);
    CHECK_VALID(g->world);
    if (status == CADRE_OK) {
        migrations++;
        g->now = next;
        check_equal_worlds(g->world, loaded);
        check_survivors(g, &before, slots);
        for (uint32_t i = 0; i < PREFABS; i++)
            check_prefab(g, i, spawns[i]);
        CHECK_OK(cadre_tick(g->world));
        CHECK_OK(cadre_tick(loaded));
        check_equal_worlds(g->world, loaded);
    } else {
        refusals++;
        CHECK(cadre_hash(g->world) == hash);
        check_survivors(g, &before, slots);
    }
    for (uint32_t i = 0; i < PREFABS; i++)
        cadre_world_destroy(spawns[i]);
    cadre_world_destroy(loaded);
    free(status == CADRE_OK ? before.now : next);
}

static void run_seed(uint32_t seed)
{
    game g = {.dice = {seed}};
    g.now = invent(&g);
    g.world = make_world(declare(g.now), 1 + seed % 2, &g.heap);
    CHECK_OK(cadre_root_add(g.world,
        &(cadre_root_desc){&g.now->thing, g.roots, ROOTS, CADRE_CLEAR, "chosen"}, NULL));
    const cadre_filter bag = {CADRE_TERM_WITH, .component = component_of(&g, UNIT, "bag")};
    g.armed = cadre_query_prepare(g.world, &(cadre_query_desc){archetype_of(&g, UNIT), &bag, 1});
    for (uint32_t round = 0; round < 8; round++) {
        for (uint32_t steps = rng_below(&g.dice, 60); steps > 0; steps--)
            play(&g);
        migrate(&g);
    }
    cadre_world_destroy(g.world);
    free(g.now);
    CHECK_EQ(g.heap.blocks, 0);
}

int main(int argc, char **argv)
{
    const uint32_t seeds = argc > 1 ? (uint32_t)strtoul(argv[1], NULL, 10) : 20;
    for (uint32_t seed = 1; seed <= seeds; seed++)
        run_seed(seed);
    printf("%u migrations, %u refusals\n", migrations, refusals);
    CHECK(migrations > refusals && refusals > 0);
    return 0;
}
