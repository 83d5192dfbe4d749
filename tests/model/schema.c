/* A seed's schema, and worlds of it. */
#include "trial.h"

cadre_archetype archetypes[ARCHETYPES];
cadre_component components[COLUMNS];

static const cadre_field dice_fields[] = {{.name = "words", .type = &number_type, .count = 4}};
static const cadre_field digest_fields[] = {{.name = "words", .type = &number_type, .count = 2}};
static cadre_field focus_fields[] = {{.name = "who", .type = &ref_types[UNIT]}};
static cadre_field ping_fields[] = {{.name = "number", .type = &number_type},
    {"who", &ref_types[UNIT], .offset = offsetof(ping, who)}};

cadre_type dice_type = {"Dice", CADRE_TYPE_STRUCT, sizeof(dice), 4, dice_fields, .field_count = 1};
cadre_type focus_type = {"Focus", CADRE_TYPE_STRUCT, 4, 4, focus_fields, .field_count = 1};
cadre_type ping_type = {"Ping", CADRE_TYPE_STRUCT, sizeof(ping), 4, ping_fields, .field_count = 2};
cadre_type digest_types[SYSTEMS];

static uint32_t number_or_zero(const void *value)
{
    return value ? *(const uint32_t *)value : 0;
}

static void start_health(void *context, void *const *values)
{
    (void)context;
    *(uint32_t *)values[0] = 10 * number_or_zero(values[1]) + number_or_zero(values[2]);
}

static void start_armor(void *context, void *const *values)
{
    (void)context;
    *(uint32_t *)values[0] = number_or_zero(values[1]) + 1;
}

static void start_stats(void *context, void *const *values)
{
    (void)context;
    *(uint32_t *)values[0] = DEFAULT_STAT;
}

static void add_initializer(cadre_schema *schema, uint32_t c, uint32_t term_count,
    void (*run)(void *, void *const *))
{
    const cadre_term terms[] = {{CADRE_TERM_WRITE, .component = columns[c].name},
        {CADRE_TERM_READ, .component = "level"}, {CADRE_TERM_MAYBE_READ, .component = "armor"}};
    cadre_schema_add_initializer(schema,
        &(cadre_initializer_desc){columns[c].name, "Unit", terms, term_count, run, NULL});
}

static void add_archetype(cadre_schema *schema, uint32_t archetype)
{
    cadre_component_desc descs[COLUMNS];
    const cadre_component_desc *list[COLUMNS];
    uint32_t count = 0;
    for (uint32_t c = first_column[archetype]; c < first_column[archetype + 1]; c++) {
        const column *const it = &columns[c];
        descs[c] = (cadre_component_desc){
            it->name, type_of(c), it->kind, it->rule, it->tracked, .sparse = it->sparse};
        if (it->position == 0)
            list[count++] = &descs[c];
    }
    char groups[64];
    (void)snprintf(groups, sizeof groups, "%s, %s", columns[grouped[archetype][0]].name,
        columns[grouped[archetype][1]].name);
    const char *const group_by[] = {NULL, columns[grouped[archetype][0]].name, groups};
    cadre_schema_add_archetype(schema,
        &(cadre_archetype_desc){archetype_names[archetype], list, count},
        &(cadre_archetype_options){.append_only = archetype == ITEM && setup.append_only,
            .packed = setup.packed[archetype],
            .group_by = group_by[setup.group_count[archetype]]});
}

static cadre_rule random_rule(rng *random)
{
    static const cadre_rule rules[] = {CADRE_RESTRICT, CADRE_CLEAR, CADRE_CASCADE};
    return rules[rng_below(random, LENGTH(rules))];
}

cadre_schema *random_schema(rng *random)
{
    setup.focus_rule = focus_fields[0].on_delete = random_rule(random);
    setup.event_rule = ping_fields[1].on_delete = random_rule(random);
    setup.root_rule = random_rule(random);
    setup.append_only = rng_below(random, 3) == 0;
    setup.quarantine = rng_below(random, 4) == 0 ? 1 + rng_below(random, 4) : 0;
    setup.burns = rng_below(random, 2);
    setup.stokes = rng_below(random, 2);
    const bool packs = rng_below(random, 2);
    for (uint32_t a = 0; a < ARCHETYPES; a++) {
        setup.packed[a] = packs && rng_below(random, 4) != 0 && !(a == ITEM && setup.append_only);
        setup.group_count[a] = setup.packed[a] ? rng_below(random, 3) : 0;
    }

    cadre_schema *const schema = cadre_schema_create();
    for (uint32_t a = 0; a < ARCHETYPES; a++)
        add_archetype(schema, a);
    add_initializer(schema, HEALTH, 3, start_health);
    add_initializer(schema, ARMOR, 2, start_armor);
    add_initializer(schema, STATS, 1, start_stats);
    cadre_schema_add_global(schema, &dice_type, NULL);
    cadre_schema_add_global(schema, &focus_type, NULL);
    cadre_schema_add_event(schema, &ping_type);
    /* A global for each system, since a shared one would keep them from overlapping. */
    for (uint32_t s = 0; s < SYSTEMS; s++) {
        digest_types[s] = (cadre_type){
            system_name(s), CADRE_TYPE_STRUCT, sizeof(digest), 4, digest_fields, .field_count = 1};
        cadre_schema_add_global(schema, &digest_types[s], NULL);
        add_random_system(schema, random, s);
    }
    add_typed_systems(schema);
    return schema;
}

static cadre_world_desc world_desc(trial *t)
{
    return (cadre_world_desc){.threads = t->threads,
        .always_parallel = true,
        .allocator = test_allocator(&t->heap),
        .log = quiet_log,
        .quarantine = setup.quarantine};
}

cadre_world *new_world(trial *t)
{
    const cadre_world_desc desc = world_desc(t);
    cadre_error error;
    cadre_world *const world = cadre_world_create(t->schema, &desc, &error);
    if (!world)
        check_failed(__FILE__, __LINE__, "no world: %s", error.message);
    for (uint32_t a = 0; a < ARCHETYPES; a++)
        archetypes[a] = cadre_archetype_find(world, archetype_names[a]);
    for (uint32_t c = 0; c < COLUMNS; c++)
        components[c] =
            cadre_component_find(world, archetypes[columns[c].archetype], columns[c].name);
    return world;
}
