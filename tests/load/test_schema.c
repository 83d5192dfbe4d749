/* Loading a save after archetypes, components, keys, globals or systems have changed. */
#include "two_versions.h"

static void references_keep_their_targets(void)
{
    cadre_world *const old =
        UNITS({.name = "boss", .type = CADRE_TYPE(UnitRef), .on_delete = CADRE_CLEAR});
    create(old, NULL);
    create(old, &(UnitRef){1});

    cadre_schema *schema = cadre_schema_create();
    ADD(schema, "Hero", "Unit",
        {.name = "boss", .type = CADRE_TYPE(HeroRef), .on_delete = CADRE_CLEAR});
    ADD(schema, "Unit", NULL, {.name = "n", .type = CADRE_TYPE(float)});
    cadre_world *const world = make_world(schema, 1, NULL);
    CHECK_OK(carry(old, world));
    CHECK_REPORT("NHero +Unit ");
    CHECK_EQ(GET(HeroRef, world, "boss", 2).slot, 1);

    /* The name Unit now stands for another archetype. */
    schema = cadre_schema_create();
    ADD(schema, "Hero", "Unit",
        {.name = "boss", .type = CADRE_TYPE(UnitRef), .on_delete = CADRE_CLEAR});
    ADD(schema, "Unit", NULL, {.name = "n", .type = CADRE_TYPE(float)});
    check_refusal(old, make_world(schema, 1, NULL),
        "Hero.boss referred to the saved archetype Unit");

    check_refusal(old, UNITS({.name = "boss", .type = CADRE_TYPE(UnitWeak)}),
        "Unit.boss was saved as");
    check_refusal(old, UNITS({.name = "boss", .type = CADRE_TYPE(uint32_t)}),
        "Unit.boss was saved as");
    check_refusal(old, UNITS({.name = "boss", .type = CADRE_TYPE(UnitRef)}),
        "Unit.boss may not be null");
    check_refusal(old, UNITS({.name = "mate", .type = CADRE_TYPE(UnitRef)}),
        "Unit.mate may not be null");
    finish(old, world);
}

static void plus_one(void *context, void *const *values)
{
    (void)context;
    *(int32_t *)values[0] = values[1] ? *(const int32_t *)values[1] + 1 : -1;
}

static void add_plus_one(cadre_schema *schema, const char *computed, const char *read)
{
    const cadre_term terms[] = {{.kind = CADRE_TERM_WRITE, .component = computed},
        {.kind = CADRE_TERM_MAYBE_READ, .component = read}};
    cadre_schema_add_initializer(schema,
        &(cadre_initializer_desc){computed, "Unit", terms, 2, plus_one, NULL});
}

static void components_change(void)
{
    const cadre_type *const i32 = CADRE_TYPE(int32_t);
    cadre_schema *schema = cadre_schema_create();
    ADD(schema, "Unit", NULL, {.name = "hp", .type = i32, .kind = CADRE_COMPONENT_OPTIONAL},
        {.name = "mana", .type = i32, .kind = CADRE_COMPONENT_OPTIONAL, .sparse = true},
        {.name = "age", .type = i32}, {.name = "gone", .type = CADRE_TYPE(cadre_string)});
    ADD(schema, "Town", NULL, {.name = "n", .type = i32});
    cadre_world *const old = make_world(schema, 1, NULL);
    create(old, &(int32_t){50});
    create(old, NULL);
    CHECK_OK(cadre_set(old, part(old, "mana"), 0, 2, &(int32_t){9}));
    CHECK_OK(cadre_set(old, part(old, "age"), 0, 2, &(int32_t){33}));

    schema = cadre_schema_create();
    ADD(schema, "Unit", NULL, {.name = "rank", .type = i32, .kind = CADRE_COMPONENT_COMPUTED},
        {.name = "mana", .type = i32, .kind = CADRE_COMPONENT_COMPUTED},
        {.name = "health",
            .type = i32,
            .kind = CADRE_COMPONENT_OPTIONAL,
            .sparse = true,
            .alias = "hp"},
        {.name = "age", .type = i32, .kind = CADRE_COMPONENT_OPTIONAL},
        {.name = "name", .type = CADRE_TYPE(cadre_string)},
        {.name = "new", .kind = CADRE_COMPONENT_TAG});
    add_plus_one(schema, "rank", "mana");
    add_plus_one(schema, "mana", "health");
    cadre_world *const world = make_world(schema, 1, NULL);
    CHECK_OK(carry(old, world));
    CHECK_REPORT("-Town +Unit.rank NUnit.health +Unit.name +Unit.new -Unit.gone OUnit KUnit.mana "
                 "KUnit.age ");
    CHECK(GET(int32_t, world, "health", 1) == 50 && !get(world, "health", 0, 2));
    CHECK(GET(int32_t, world, "mana", 1) == 51 && GET(int32_t, world, "mana", 2) == 9);
    CHECK(GET(int32_t, world, "rank", 1) == 52 && GET(int32_t, world, "rank", 2) == 10);
    CHECK_EQ(GET(int32_t, world, "age", 2), 33);
    CHECK(GET(cadre_string, world, "name", 2).length == 0 && !get(world, "new", 0, 1));
    finish(old, world);
}

static cadre_world *stock_world(cadre_component_kind kind, bool sparse)
{
    return UNITS({.name = "stock", .type = CADRE_TYPE(int32_t), .kind = kind, .sparse = sparse});
}

static void give(cadre_world *world, uint32_t key, const char *name, int32_t amount)
{
    if (name)
        CHECK_OK(cadre_key_set_name(world, part(world, "stock"), key, name));
    if (amount != 0)
        CHECK_OK(cadre_set(world, part(world, "stock"), key, 1, &amount));
}

static int32_t stock_of(cadre_world *world, const char *name, uint32_t wanted_key)
{
    uint32_t key = wanted_key;
    CHECK(!name || cadre_key_find(world, part(world, "stock"), name, &key));
    CHECK_EQ(key, wanted_key);
    const int32_t *const amount = get(world, "stock", key, 1);
    return amount ? *amount : -1;
}

static void keys_follow_their_names(void)
{
    cadre_world *const old = stock_world(CADRE_COMPONENT_ISOTOPE, true);
    create(old, NULL);
    create(old, NULL);
    give(old, 0, "iron", 10);
    give(old, 1, "wood", 11);
    give(old, 2, "silk", 12);
    give(old, 3, NULL, 13);
    give(old, 4, "salt", 14);

    for (int with_default = 0; with_default <= 1; with_default++) {
        cadre_world *const world =
            stock_world(with_default ? CADRE_COMPONENT_DEFAULT_ISOTOPE : CADRE_COMPONENT_ISOTOPE,
                false);
        give(world, 0, "wood", 0);
        give(world, 1, "iron", 0);
        give(world, 2, "gold", 0);
        CHECK_OK(carry(old, world));
        CHECK_CONTAINS(report, "#Unit.stock #Unit.stock #Unit.stock ");
        CHECK(stock_of(world, "iron", 1) == 10 && stock_of(world, "wood", 0) == 11);
        CHECK(stock_of(world, "silk", 5) == 12 && stock_of(world, "salt", 4) == 14);
        CHECK_EQ(stock_of(world, NULL, 3), 13);
        CHECK_EQ(stock_of(world, "gold", 2), with_default ? 0 : -1);
        CHECK_EQ(get(world, "stock", 1, 2) != NULL, with_default);
        cadre_world_destroy(world);
    }

    cadre_world *const world = stock_world(CADRE_COMPONENT_ISOTOPE, false);
    give(world, 3, "iron", 0);
    CHECK_EQ(carry(old, world), CADRE_ERROR_INCOMPATIBLE);
    CHECK_ERROR(world, CADRE_ERROR_INCOMPATIBLE, "'iron' and for the unnamed key 3");
    CHECK(!cadre_key_name(world, part(world, "stock"), 1));
    finish(old, world);
}

CADRE_STRUCT(Wide, CADRE_FIELD(double, hp), CADRE_FIELD(cadre_string, note),
    CADRE_FIELD(double, mp));
CADRE_STRUCT(Narrow, CADRE_FIELD(int32_t, hp), CADRE_FIELD(cadre_string, note),
    CADRE_FIELD(int32_t, mp));

static bool scale(void *factor, void *to, const void *from)
{
    const double value = *(const double *)from;
    *(int32_t *)to = (int32_t)(value * *(const double *)factor);
    return value >= 0;
}

static bool parse(void *context, void *to, const void *from)
{
    (void)context;
    ((Bare *)to)->hp = (int32_t)strtol(cadre_string_text(&((const Wide *)from)->note), NULL, 10);
    return true;
}

static void create_wide(cadre_world *world, double hp, double mp)
{
    Wide wide = {.hp = hp, .mp = mp};
    CHECK_OK(cadre_string_set(&wide.note, "77"));
    create(world, &wide);
}

static void conversions(void)
{
    cadre_world *const old = UNITS({.name = "x", .type = CADRE_TYPE(Wide)});
    create_wide(old, 1.5, 2.5);
    cadre_world *const world = UNITS({.name = "x", .type = CADRE_TYPE(Narrow)});
    double ten = 10, hundred = 100;
    cadre_conversion list[] = {{CADRE_TYPE(float), CADRE_TYPE(int32_t), scale, NULL, NULL},
        {CADRE_TYPE(double), CADRE_TYPE(int32_t), scale, &ten, "Narrow.hp"},
        {CADRE_TYPE(double), CADRE_TYPE(int32_t), scale, &hundred, "Unit.x.mp"}};
    cadre_load_options options = {.conversions = list, .conversion_count = 2};
    CHECK_EQ(carry_with(old, world, options), CADRE_ERROR_INCOMPATIBLE);
    CHECK_ERROR(world, CADRE_ERROR_INCOMPATIBLE, "Unit.x.mp was saved as double");
    options.conversion_count = 3;
    CHECK_OK(carry_with(old, world, options));
    CHECK_REPORT("CUnit.x.hp CUnit.x.mp NUnit.x ");
    CHECK(GET(Narrow, world, "x", 1).hp == 15 && GET(Narrow, world, "x", 1).mp == 250);

    /* A newer save has not the former shape, so the same options leave it alone. */
    CHECK_OK(carry_with(world, world, options));
    CHECK_REPORT("");

    create_wide(old, 1, -1);
    CHECK_EQ(carry_with(old, world, options), CADRE_ERROR_HOOK);
    CHECK_ERROR(world, CADRE_ERROR_HOOK, "the conversion of Unit.x.mp");

    cadre_world *const bare = UNITS({.name = "x", .type = CADRE_TYPE(Bare)});
    const cadre_type former = renamed(CADRE_TYPE(Wide), "Bare");
    list[0] = (cadre_conversion){&former, CADRE_TYPE(Bare), parse, NULL, NULL};
    options.conversion_count = 1;
    CHECK_OK(carry_with(old, bare, options));
    CHECK_EQ(GET(Bare, bare, "x", 2).hp, 77);

    CHECK_EQ(carry_with(old, world, options), CADRE_ERROR_UNKNOWN);
    const cadre_type impostor = renamed(CADRE_TYPE(Armored), "Bare");
    list[0].to = &impostor;
    CHECK_EQ(carry_with(old, bare, options), CADRE_ERROR_LAYOUT);
    list[0].convert = NULL;
    CHECK_EQ(carry_with(old, bare, options), CADRE_ERROR_ARGUMENT);
    finish(old, world);
    cadre_world_destroy(bare);
}

CADRE_STRUCT(Rules, CADRE_FIELD(int32_t, hp), CADRE_FIELD(int32_t, armor),
    CADRE_FIELD(cadre_string, motto), CADRE_OPTIONS(.alias = "Bare"));

static void globals_keep_their_initial_fields(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_GLOBAL(schema, Bare, .initial = CADRE_VALUE(Bare, 4));
    CADRE_ADD_GLOBAL(schema, Triple);
    cadre_world *const old = make_world(schema, 1, NULL);

    Rules rules = {.hp = 1, .armor = 2};
    CHECK_OK(cadre_string_set(&rules.motto, "onward"));
    schema = cadre_schema_create();
    CADRE_ADD_GLOBAL(schema, Rules, .initial = {CADRE_TYPE(Rules), &rules});
    CADRE_ADD_GLOBAL(schema, Armored, .initial = CADRE_VALUE(Armored, 8, 9));
    cadre_world *const world = make_world(schema, 1, NULL);
    cadre_string_drop(&rules.motto);
    CADRE_GET_GLOBAL(world, Rules)->armor = 100;
    CADRE_GET_GLOBAL(world, Armored)->hp = 100;

    CHECK_OK(carry(old, world));
    CHECK_REPORT("NRules +Armored -Triple +Rules.armor +Rules.motto NRules ");
    const Rules *const loaded = CADRE_GET_GLOBAL(world, Rules);
    CHECK(loaded->hp == 4 && loaded->armor == 2 && strcmp(loaded->motto.text, "onward") == 0);
    CHECK_EQ(CADRE_GET_GLOBAL(world, Armored)->hp, 9);
    finish(old, world);
}

typedef struct sightings {
    uint32_t events, added, changed, removed;
} sightings;

static void watch(const cadre_chunk *chunk)
{
    const cadre_changes *const changes = chunk->args[1];
    *(sightings *)chunk->context = (sightings){((const cadre_events *)chunk->args[0])->count,
        changes->added.count, changes->changed.count, changes->removed.count};
}

static cadre_world *watched_world(const char *archetype, cadre_component_desc component,
    const cadre_type *event, sightings *seen)
{
    cadre_schema *const schema =
        add_archetype(cadre_schema_create(), archetype, "Unit", &component, 1);
    const cadre_term terms[] = {{.kind = CADRE_TERM_RECEIVES, .type = event},
        {.kind = CADRE_TERM_CHANGES, .archetype = archetype, .component = component.name}};
    const cadre_system_desc system = {"watch", NULL, terms, 2, watch, seen};
    cadre_schema_add_event(schema, event);
    cadre_schema_add_system(schema, &system, NULL);
    /* A reader that never runs keeps events in their queue. */
    cadre_schema_add_system(schema, &system,
        &(cadre_system_options){.name = "idle", .disabled = true});
    return make_world(schema, 1, NULL);
}

/* Leaves an event, a change and a removal that no system has seen. */
static void leave_news(cadre_world *old)
{
    for (int16_t i = 0; i < 5; i++)
        create(old, &i);
    CHECK_OK(CADRE_EMIT(old, Bare, (Bare){1}));
    CHECK_OK(cadre_tick(old));
    CHECK_OK(CADRE_EMIT(old, Bare, (Bare){2}));
    CHECK_OK(cadre_set(old, part(old, "hp"), 0, 2, &(int16_t){99}));
    CHECK_OK(cadre_delete(old, cadre_archetype_at(old, 0), 3));
    CHECK_OK(cadre_flush(old));
}

static void readers_follow_a_renaming(void)
{
    sightings seen;
    cadre_world *const old = watched_world("Unit",
        (cadre_component_desc){.name = "hp", .type = CADRE_TYPE(int16_t), .tracked = true},
        CADRE_TYPE(Bare), &seen);
    leave_news(old);

    cadre_world *const world = watched_world("Hero",
        (cadre_component_desc){
            .name = "health", .type = CADRE_TYPE(int64_t), .tracked = true, .alias = "hp"},
        CADRE_TYPE(Rules), &seen);
    CHECK_OK(carry(old, world));
    CHECK_OK(cadre_tick(world));
    CHECK(seen.events == 1 && seen.added == 0 && seen.changed == 1 && seen.removed == 1);
    finish(old, world);
}

typedef struct diary {
    sightings seen;
    uint32_t runs, asked;
} diary;

static void keep_diary(const cadre_chunk *chunk)
{
    watch(chunk);
    ((diary *)chunk->context)->runs = ++*(uint32_t *)chunk->args[2];
}

static void ask(const cadre_chunk *chunk)
{
    ((diary *)chunk->context)->asked = ++*(uint32_t *)chunk->args[0];
    *chunk->verdict = true;
}

/* Two systems that keep all that a system can, and a third that holds their events back. */
static cadre_world *diary_world(const cadre_system_options names[3], diary diaries[3])
{
    cadre_schema *const schema = ADD(cadre_schema_create(), "Unit", NULL,
        {.name = "hp", .type = CADRE_TYPE(int16_t), .tracked = true});
    const cadre_term terms[] = {{.kind = CADRE_TERM_RECEIVES, .type = CADRE_TYPE(Bare)},
        {.kind = CADRE_TERM_CHANGES, .archetype = "Unit", .component = "hp"},
        {.kind = CADRE_TERM_LOCAL, .type = CADRE_TYPE(uint32_t)}};
    cadre_schema_add_event(schema, CADRE_TYPE(Bare));
    for (int i = 0; i < 3; i++) {
        const cadre_system_desc system = {"diary", NULL, terms, 3, keep_diary, &diaries[i]};
        const cadre_system_desc condition = {"ask", NULL, &terms[2], 1, ask, &diaries[i]};
        cadre_system_options options = names[i];
        options.condition = &condition;
        cadre_schema_add_system(schema, &system, &options);
    }
    return make_world(schema, 1, NULL);
}

static cadre_world *old_diaries(diary diaries[3])
{
    cadre_world *const old = diary_world((cadre_system_options[]){{.name = "a"}, {.name = "b"},
                                             {.name = "c", .disabled = true}},
        diaries);
    leave_news(old);
    return old;
}

static void systems_follow_their_aliases(void)
{
    diary before[3], diaries[3] = {{.runs = 0}};
    cadre_world *const old = old_diaries(before);
    char alias[] = "older, a"; /* the schema must copy it */
    cadre_world *const world =
        diary_world((cadre_system_options[]){{.name = "first", .alias = alias}, {.name = "a"},
                        {.name = "third", .alias = "c"}},
            diaries);
    memset(alias, 0, sizeof alias);
    CHECK_OK(carry(old, world));
    CHECK_CONTAINS(report, "Nfirst +a Nthird -b ");
    CHECK_CONTAINS(report, "Nask@first ");
    CHECK_OK(cadre_tick(world));
    const diary renamed = diaries[0], fresh = diaries[1];
    CHECK(renamed.runs == 2 && renamed.asked == 2 && renamed.seen.events == 1);
    CHECK(renamed.seen.added == 0 && renamed.seen.changed == 1 && renamed.seen.removed == 1);
    /* It has the former name of the first, and none of its state. */
    CHECK(fresh.runs == 1 && fresh.asked == 1 && fresh.seen.events == 2);
    CHECK(fresh.seen.added == 4 && fresh.seen.changed == 0 && fresh.seen.removed == 0);
    CHECK_EQ(diaries[2].runs, 0);
    finish(old, world);
}

static bool add_ten(void *context, void *to, const void *from)
{
    (void)context;
    *(uint32_t *)to = *(const uint32_t *)from + 10;
    return true;
}

/* A reader's place in its queue is a uint32_t too, but not one of the user's. */
static void conversions_spare_cursors(void)
{
    diary diaries[3];
    cadre_world *const world = old_diaries(diaries);
    const cadre_conversion conversion = {
        .from = CADRE_TYPE(uint32_t), .to = CADRE_TYPE(uint32_t), .convert = add_ten};
    CHECK_OK(carry_with(world, world,
        (cadre_load_options){.conversions = &conversion, .conversion_count = 1}));
    CHECK_OK(cadre_tick(world));
    CHECK(diaries[0].runs == 12 && diaries[0].seen.events == 1);
    cadre_world_destroy(world);
}

static uint32_t leases_ended;

static void end_lease(void *value)
{
    leases_ended += *(const uint32_t *)value != 0;
}

CADRE_STRUCT(Lease, CADRE_FIELD(uint32_t, id), CADRE_OPTIONS(.drop = end_lease));
CADRE_STRUCT(Leased, CADRE_FIELD(int32_t, hp), CADRE_FIELD(Lease, lease));

static void a_zero_default_needs_no_copy_hook(void)
{
    cadre_world *old =
        UNITS({.name = "held", .type = CADRE_TYPE(Lease), .kind = CADRE_COMPONENT_ISOTOPE});
    cadre_world *world =
        UNITS({.name = "held", .type = CADRE_TYPE(Lease), .kind = CADRE_COMPONENT_DEFAULT_ISOTOPE});
    create(old, NULL);
    CHECK_OK(cadre_set(old, part(old, "held"), 3, create(old, NULL), &(Lease){7}));
    CHECK_OK(carry(old, world));
    CHECK_EQ(((const Lease *)get(world, "held", 3, 1))->id, 0);
    CHECK_EQ(((const Lease *)get(world, "held", 3, 2))->id, 7);
    finish(old, world);
    CHECK_EQ(leases_ended, 2);

    /* The same for a field that is new. */
    old =
        UNITS({.name = "held", .type = CADRE_TYPE(Bare), .kind = CADRE_COMPONENT_DEFAULT_ISOTOPE});
    world = UNITS({.name = "held",
        .type = CADRE_TYPE(Leased),
        .kind = CADRE_COMPONENT_DEFAULT_ISOTOPE});
    CHECK_OK(cadre_set(old, part(old, "held"), 3, create(old, NULL), &(Bare){9}));
    CHECK_OK(carry(old, world));
    const Leased *const leased = get(world, "held", 3, 1);
    CHECK(leased->hp == 9 && leased->lease.id == 0);
    finish(old, world);
}

int main(void)
{
    RUN(references_keep_their_targets);
    RUN(components_change);
    RUN(keys_follow_their_names);
    RUN(conversions);
    RUN(globals_keep_their_initial_fields);
    RUN(readers_follow_a_renaming);
    RUN(systems_follow_their_aliases);
    RUN(conversions_spare_cursors);
    RUN(a_zero_default_needs_no_copy_hook);
    return 0;
}
