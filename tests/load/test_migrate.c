/* What a migration does with all that a save leaves out, and that it is whole or not at all. */
#include "check.h"

/* ---- Handles to things outside, which must be released exactly once ---- */

static bool held[64];
static uint32_t issued, old_drops, new_drops;

typedef struct Texture {
    uint32_t handle;
} Texture;

static uint32_t acquire(void)
{
    CHECK(++issued < LENGTH(held));
    held[issued] = true;
    return issued;
}

static void release(uint32_t handle, uint32_t *drops)
{
    CHECK(handle == 0 || held[handle]);
    held[handle] = false;
    *drops += handle != 0;
}

static uint32_t count_held(void)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < LENGTH(held); i++)
        count += held[i];
    return count;
}

static void drop_old_texture(void *value)
{
    release(((Texture *)value)->handle, &old_drops);
}

static void drop_new_texture(void *value)
{
    release(((Texture *)value)->handle, &new_drops);
}

/* Structs whose hook stands for the whole value. */
typedef struct OldVoice {
    uint32_t handle;
    cadre_string name;
} OldVoice;

typedef struct NewVoice {
    cadre_string name;
    float volume;
    uint32_t handle;
} NewVoice;

static void drop_old_voice(void *value)
{
    release(((OldVoice *)value)->handle, &old_drops);
    cadre_string_drop(&((OldVoice *)value)->name);
}

static void drop_new_voice(void *value)
{
    release(((NewVoice *)value)->handle, &new_drops);
    cadre_string_drop(&((NewVoice *)value)->name);
}

/* ---- Two versions of a game ---- */

typedef struct Place {
    float x, y;
} Place;

typedef struct Spot {
    int32_t floor;
    float east, y;
} Spot;

typedef struct Atlas {
    Texture sheet;
    uint32_t frames; /* only in the new version */
} Atlas;

typedef struct Hit {
    int32_t damage, splash; /* likewise */
} Hit;

/* What the observer has been shown. */
typedef struct Tally {
    uint32_t added, changed, removed, hits;
} Tally;

typedef struct types {
    cadre_type texture, textures, voice, place, atlas, hit, unit, cache;
    cadre_field voice_fields[3], place_fields[3], atlas_fields[2], hit_fields[2];
} types;

static types old, next;
static Tally tally;

#define NUMBER(name) cadre_builtin_type(#name)
#define SHAPE(T) sizeof(T), _Alignof(T)

static void describe(types *t, bool is_new)
{
    t->texture = (cadre_type){"Texture", CADRE_TYPE_OPAQUE, SHAPE(Texture),
        .drop = is_new ? drop_new_texture : drop_old_texture};
    t->textures =
        (cadre_type){"Textures", CADRE_TYPE_LIST, SHAPE(cadre_list), .element = &t->texture};
    t->unit = (cadre_type){is_new ? "SoldierRef" : "UnitRef", CADRE_TYPE_REFERENCE, SHAPE(uint32_t),
        .target = is_new ? "Soldier" : "Unit"};
    t->cache = (cadre_type){"Cache", is_new ? CADRE_TYPE_FLOAT : CADRE_TYPE_INT, .size = 4, 4};
    t->atlas_fields[0] = (cadre_field){"sheet", .type = &t->texture};
    t->atlas_fields[1] = (cadre_field){"frames", NUMBER(uint32_t), .offset = 4};
    t->atlas = (cadre_type){"Atlas", CADRE_TYPE_STRUCT, is_new ? 8 : 4, 4, t->atlas_fields,
        .field_count = is_new ? 2 : 1};
    t->hit_fields[0] = (cadre_field){"damage", .type = NUMBER(int32_t)};
    t->hit_fields[1] = (cadre_field){"splash", NUMBER(int32_t), .offset = 4};
    t->hit = (cadre_type){
        "Hit", CADRE_TYPE_STRUCT, is_new ? 8 : 4, 4, t->hit_fields, .field_count = is_new ? 2 : 1};

    cadre_field *const voice = t->voice_fields, *const place = t->place_fields;
    if (is_new) {
        voice[0] = (cadre_field){"name", .type = NUMBER(cadre_string)};
        voice[1] = (cadre_field){"volume", NUMBER(float), .offset = offsetof(NewVoice, volume)};
        voice[2] = (cadre_field){"handle", NUMBER(uint32_t), .offset = offsetof(NewVoice, handle)};
        t->voice = (cadre_type){
            "Voice", CADRE_TYPE_STRUCT, SHAPE(NewVoice), voice, 3, .drop = drop_new_voice};
        place[0] = (cadre_field){"floor", .type = NUMBER(int32_t)};
        place[1] = (cadre_field){"east", NUMBER(float), 4, .alias = "x"};
        place[2] = (cadre_field){"y", NUMBER(float), .offset = 8};
        t->place = (cadre_type){"Place", CADRE_TYPE_STRUCT, SHAPE(Spot), place, .field_count = 3};
    } else {
        voice[0] = (cadre_field){"handle", .type = NUMBER(uint32_t)};
        voice[1] = (cadre_field){"name", NUMBER(cadre_string), .offset = offsetof(OldVoice, name)};
        t->voice = (cadre_type){
            "Voice", CADRE_TYPE_STRUCT, SHAPE(OldVoice), voice, 2, .drop = drop_old_voice};
        place[0] = (cadre_field){"x", .type = NUMBER(float)};
        place[1] = (cadre_field){"y", NUMBER(float), .offset = 4};
        t->place = (cadre_type){"Place", CADRE_TYPE_STRUCT, SHAPE(Place), place, .field_count = 2};
    }
}

static void observe(const cadre_chunk *chunk)
{
    const cadre_changes *const changes = chunk->args[0];
    tally = (Tally){changes->added.count, changes->changed.count, changes->removed.count,
        ((const cadre_events *)chunk->args[1])->count};
    ++*(uint32_t *)chunk->args[2];
}

static void idle(const cadre_chunk *chunk)
{
    (void)chunk;
}

static void start_tint(void *context, void *const *values)
{
    (void)context;
    *(uint32_t *)values[0] = values[1] ? ((const Texture *)values[1])->handle : 99;
}

static cadre_status refuse_to_populate(void *context, cadre_world *world)
{
    (void)context, (void)world;
    return CADRE_ERROR_HOOK;
}

static void add_units(cadre_schema *schema, const types *t)
{
    const bool is_new = t == &next;
    const char *const name = t->unit.target;
    const cadre_component_kind optional = CADRE_COMPONENT_OPTIONAL;
    const cadre_component_desc all[] = {{"place", &t->place, .tracked = true},
        {"skin", &t->texture, optional, .sparse = is_new}, {"voice", &t->voice, .kind = optional},
        {"frames", &t->textures, .kind = optional},
        {"speed", .type = is_new ? NUMBER(float) : NUMBER(double)},
        is_new ? (cadre_component_desc){"tint", NUMBER(uint32_t), .kind = CADRE_COMPONENT_COMPUTED}
               : (cadre_component_desc){"badge", &t->texture, .kind = optional}};
    const cadre_component_desc *const list[] = {all, all + 1, all + 2, all + 3, all + 4, all + 5};
    cadre_schema_add_archetype(schema, &(cadre_archetype_desc){name, list, LENGTH(list)},
        &(cadre_archetype_options){.alias = is_new ? "Unit" : NULL});
    const cadre_term tint[] = {
        {CADRE_TERM_WRITE, .component = "tint"}, {CADRE_TERM_MAYBE_READ, .component = "skin"}};
    if (is_new)
        cadre_schema_add_initializer(schema,
            &(cadre_initializer_desc){"tint", name, tint, 2, start_tint, NULL});
    cadre_schema_add_changes(schema, name, "place", 0);
}

static cadre_schema *declare(const types *t)
{
    const bool is_new = t == &next;
    cadre_schema *const schema = cadre_schema_create();
    const cadre_component_desc height = {"height", .type = NUMBER(int32_t)},
                               moss = {"moss", .kind = CADRE_COMPONENT_TAG},
                               *const rock[] = {&height, &moss};
    cadre_schema_add_archetype(schema, &(cadre_archetype_desc){"Tree", rock, 1}, NULL);
    cadre_schema_add_archetype(schema, &(cadre_archetype_desc){"Rock", rock, is_new ? 1 : 2}, NULL);
    if (!is_new)
        cadre_schema_add_archetype(schema, &(cadre_archetype_desc){"Ghost", rock, 1}, NULL);
    add_units(schema, t);
    cadre_schema_add_global(schema, NUMBER(int64_t), NULL);
    cadre_schema_add_global(schema, &t->atlas, &(cadre_global_options){.transient = true});
    cadre_schema_add_global(schema, &t->cache, &(cadre_global_options){.transient = true});
    cadre_schema_add_global(schema, &t->texture, NULL);
    cadre_schema_add_event_with(schema, &t->hit, &(cadre_event_options){.for_host = true});

    const cadre_term shown[] = {{CADRE_TERM_CHANGES, t->unit.target, .component = "place"},
        {CADRE_TERM_RECEIVES, .type = &t->hit}, {CADRE_TERM_LOCAL, .type = NUMBER(uint32_t)}};
    cadre_schema_add_system(schema, &(cadre_system_desc){"draw", NULL, shown, 3, observe, NULL},
        &(cadre_system_options){.observer = true, .partition = "render"});
    const cadre_term tuned = {CADRE_TERM_PARAMS, .type = NUMBER(int32_t)};
    const char *const names[] = {"tuned", "untouched"};
    for (uint32_t i = 0; i < LENGTH(names); i++)
        cadre_schema_add_system(schema, &(cadre_system_desc){names[i], NULL, &tuned, 1, idle, NULL},
            &(cadre_system_options){
                .partition = "logic", .params = {NUMBER(int32_t), &(int32_t){is_new ? 2 : 1}}});
    if (is_new)
        cadre_schema_add_bundle(schema, &(cadre_bundle){"late", .populate = refuse_to_populate});
    return schema;
}

static bool narrow(void *context, void *to, const void *from)
{
    *(float *)to = (float)*(const double *)from;
    return !context || *(const double *)from != *(const double *)context;
}

static cadre_status migrate_with(cadre_world *world, cadre_load_options options, void *bad_speed)
{
    const cadre_conversion conversion = {NUMBER(double), NUMBER(float), narrow, bad_speed, NULL};
    options.conversions = &conversion;
    options.conversion_count = 1;
    cadre_schema *const schema = declare(&next);
    const cadre_status status = cadre_migrate(world, schema, &options);
    cadre_schema_destroy(schema);
    return status;
}

static cadre_status migrate(cadre_world *world)
{
    return migrate_with(world, (cadre_load_options){0}, NULL);
}

static cadre_status migrate_to(cadre_world *world, cadre_schema *schema)
{
    const cadre_status status = cadre_migrate(world, schema, NULL);
    cadre_schema_destroy(schema);
    return status;
}

static cadre_component find(cadre_world *world, const char *archetype, const char *name)
{
    return cadre_component_find(world, cadre_archetype_find(world, archetype), name);
}

static uint32_t add_unit(cadre_world *world, float x, double speed)
{
    const uint32_t slot = cadre_create(world, cadre_archetype_find(world, "Unit"), NULL);
    CHECK_OK(cadre_set(world, find(world, "Unit", "place"), 0, slot, &(Place){x, 0}));
    CHECK_OK(cadre_set(world, find(world, "Unit", "speed"), 0, slot, &speed));
    return slot;
}

static void dress(cadre_world *world, uint32_t slot)
{
    CHECK_OK(cadre_set(world, find(world, "Unit", "skin"), 0, slot, &(Texture){acquire()}));
    CHECK_OK(cadre_set(world, find(world, "Unit", "badge"), 0, slot, &(Texture){acquire()}));
    OldVoice voice = {acquire(), {0}};
    CHECK_OK(cadre_string_set(&voice.name, "bass"));
    CHECK_OK(cadre_set(world, find(world, "Unit", "voice"), 0, slot, &voice));
    cadre_list frames = {0};
    CHECK_OK(cadre_list_reserve(&old.textures, &frames, 2, NULL));
    for (; frames.count < 2; frames.count++)
        ((Texture *)frames.items)[frames.count].handle = acquire();
    CHECK_OK(cadre_set(world, find(world, "Unit", "frames"), 0, slot, &frames));
}

static uint32_t roots[2], moves;

static void count_moves(void *context, const uint32_t *new_slots, uint32_t count)
{
    (void)context, (void)new_slots, (void)count;
    moves++;
}

/* Three units, of which two are dressed, and something of everything else. The observer and the
 * host have seen a fourth that is gone, and have yet to hear of that, of a move and of a hit. */
static cadre_world *make_game(test_heap *heap)
{
    CHECK_EQ(count_held(), 0);
    issued = old_drops = new_drops = moves = 0;
    cadre_world *const world = make_world(declare(&old), 2, heap);
    const cadre_archetype unit = cadre_archetype_find(world, "Unit");
    const cadre_archetype ghost = cadre_archetype_find(world, "Ghost");
    for (uint32_t i = 1; i <= 4; i++)
        add_unit(world, (float)i, i);
    CHECK_OK(cadre_prefab_make(world, unit, 4, "scout"));
    CHECK_OK(cadre_prefab_make(world, ghost, cadre_create(world, ghost, NULL), "spook"));
    CHECK_OK(cadre_prefab_make(world, unit, 3, "guard"));
    dress(world, 1);
    dress(world, 2);
    ((Atlas *)cadre_get_global(world, &old.atlas, NULL))->sheet.handle = acquire();
    ((Texture *)cadre_get_global(world, &old.texture, NULL))->handle = acquire();
    *(int32_t *)cadre_get_global(world, &old.cache, NULL) = 7;
    CHECK_OK(cadre_set_params(world, "tuned", NUMBER(int32_t), &(int32_t){9}, NULL));

    roots[0] = 2;
    roots[1] = 1;
    const cadre_type spirit = {"GhostRef", CADRE_TYPE_REFERENCE, 4, 4, .target = "Ghost"};
    CHECK_OK(cadre_root_add(world, &(cadre_root_desc){&old.unit, .values = &roots[0]}, NULL));
    CHECK_OK(cadre_root_add(world, &(cadre_root_desc){&spirit, .values = &roots[1]}, NULL));
    const cadre_order by_x = {CADRE_ORDER_VALUE, find(world, "Unit", "place"), .field = "x"};
    CHECK_OK(cadre_upkeep_start(world, unit, &by_x, 0.3));
    CHECK_OK(cadre_set_move_listener(world, unit, count_moves, NULL));
    CHECK_OK(cadre_timeline_start(world, 64));
    CHECK(cadre_query_parse(world, "Unit: skin", NULL).id != 0);

    CHECK_OK(cadre_tick(world));
    CHECK_OK(cadre_take_changes(world, by_x.component, 0, &(cadre_changes){0}));
    CHECK_OK(cadre_delete(world, unit, 4));
    CHECK_OK(cadre_set(world, by_x.component, 0, 3, &(Place){3, 1}));
    CHECK_OK(cadre_emit(world, &old.hit, &(Hit){5, 0}, NULL));
    CHECK_OK(cadre_tick_partition(world, "logic"));
    CHECK_OK(cadre_emit(world, &old.hit, &(Hit){6, 0}, NULL));
    return world;
}

static void end_game(cadre_world *world)
{
    CHECK_VALID(world);
    cadre_world_destroy(world);
    CHECK_EQ(count_held(), 0);
}

static void check_moved_values(cadre_world *world)
{
    CHECK(old_drops == 2 && new_drops == 0); /* the badges, which the new version lacks */
    CHECK_EQ(((const Texture *)cadre_get(world, find(world, "Soldier", "skin"), 0, 2))->handle, 6);
    CHECK_EQ(*(const uint32_t *)cadre_get(world, find(world, "Soldier", "tint"), 0, 2), 6);
    const NewVoice *const voice = cadre_get(world, find(world, "Soldier", "voice"), 0, 1);
    CHECK(voice->handle == 3 && strcmp(cadre_string_text(&voice->name), "bass") == 0);
    const cadre_list *const frames = cadre_get(world, find(world, "Soldier", "frames"), 0, 1);
    CHECK(frames->count == 2 && ((const Texture *)frames->items)[1].handle == 5);
    const Atlas *const atlas = cadre_get_global(world, &next.atlas, NULL);
    CHECK(atlas->sheet.handle == 11 && atlas->frames == 0);
    CHECK_EQ(((const Texture *)cadre_get_global(world, &next.texture, NULL))->handle, 12);
}

static void values_with_hooks_are_moved(void)
{
    cadre_world *const world = make_game(NULL);
    CHECK_OK(migrate(world));
    check_moved_values(world);
    end_game(world);
    CHECK(old_drops == 2 && new_drops == 10);
}

static void nothing_is_heard_twice_or_lost(void)
{
    cadre_world *const world = make_game(NULL);
    CHECK_OK(migrate(world));
    cadre_changes changes;
    CHECK_OK(cadre_take_changes(world, find(world, "Soldier", "place"), 0, &changes));
    CHECK(changes.added.count == 0 && changes.changed.count == 1 && changes.removed.count == 1);
    CHECK(changes.changed.items[0] == 3 && ((const Spot *)changes.removed_values)->east == 4);
    cadre_events events;
    CHECK_OK(cadre_take_events(world, &next.hit, &events, NULL));
    const Hit *const hits = events.items;
    CHECK(events.count == 2 && hits[0].damage == 5 && hits[1].damage == 6 && hits[1].splash == 0);

    CHECK_OK(cadre_tick(world));
    CHECK(tally.added == 0 && tally.changed == 1 && tally.removed == 1 && tally.hits == 2);
    uint32_t runs = 0;
    for (uint32_t i = 0; i < cadre_cell_count(world); i++) {
        const cadre_cell_info cell = cadre_cell_describe(world, i);
        runs += cell.kind == CADRE_CELL_LOCAL ? *(const uint32_t *)cell.values : 0;
    }
    CHECK_EQ(runs, 2);
    end_game(world);
}

static void handles_mean_the_same_or_are_refused(void)
{
    cadre_world *const world = make_game(NULL);
    const cadre_archetype tree = cadre_archetype_find(world, "Tree");
    const cadre_archetype rock = cadre_archetype_find(world, "Rock");
    const cadre_component speed = find(world, "Unit", "speed");
    const cadre_query skinned = cadre_query_parse(world, "Unit: skin", NULL);
    const cadre_query lost[] = {
        cadre_query_parse(world, "Unit: !badge", NULL), cadre_query_parse(world, "Ghost", NULL)};
    CHECK(lost[0].id != 0 && lost[1].id != 0);
    const uint64_t revisions[] = {
        cadre_query_revision(world, skinned), cadre_archetype_revision(world, tree)};
    int64_t *const clock = cadre_get_global(world, NUMBER(int64_t), NULL);
    const int32_t *const params[] = {cadre_get_params(world, "tuned", NUMBER(int32_t), NULL),
        cadre_get_params(world, "untouched", NUMBER(int32_t), NULL)};
    *clock = 40;
    CHECK_OK(migrate(world));

    CHECK_EQ(cadre_create(world, tree, NULL), 1);
    CHECK(cadre_create(world, rock, NULL) == 0 && !cadre_get(world, speed, 0, 1));
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "not of this world's schema");
    CHECK_EQ(cadre_query_list(world, skinned).count, 2);
    CHECK_EQ(cadre_query_parse(world, "Soldier: skin", NULL).id, skinned.id);
    CHECK(cadre_query_parse(world, "Rock", NULL).id && cadre_query_parse(world, "Tree", NULL).id);
    for (uint32_t i = 0; i < LENGTH(lost); i++)
        CHECK(!cadre_query_list(world, lost[i]).items);
    CHECK(cadre_query_revision(world, skinned) > revisions[0]);
    CHECK(cadre_archetype_revision(world, tree) > revisions[1]);
    CHECK(clock == cadre_get_global(world, NUMBER(int64_t), NULL) && *clock == 40);
    CHECK(*params[0] == 9 && *params[1] == 2);
    end_game(world);
}

static bool append(void *context, const void *bytes, size_t size)
{
    char *const text = context;
    const size_t used = strlen(text);
    CHECK(used + size < 4096);
    memcpy(text + used, bytes, size);
    return true;
}

static void what_the_host_gave_goes_on(void)
{
    cadre_world *const world = make_game(NULL);
    CHECK_OK(cadre_set_profiler(world, &(cadre_profiler){.timings = true}));
    const uint32_t threads = cadre_thread_count(world);
    CHECK_OK(migrate(world));
    CHECK(roots[0] == 2 && roots[1] == 0 && cadre_thread_count(world) == threads);
    char timeline[4096] = "";
    CHECK_OK(cadre_timeline_save_to(world, &(cadre_writer){append, timeline}));
    CHECK_CONTAINS(timeline, "\"untouched\"");

    /* The order follows `x` to its new name and offset, and the root follows its unit. */
    const cadre_component place = find(world, "Soldier", "place");
    for (uint32_t slot = 1; slot <= 3; slot++)
        CHECK_OK(cadre_set(world, place, 0, slot,
            &(Spot){(int32_t)slot, slot == 2 ? 0 : 9.0f - (float)slot, 0}));
    CHECK_OK(cadre_tick(world));
    CHECK(moves == 1 && roots[0] == 1);
    CHECK_EQ(cadre_system_describe(world, 0).runs, 1);
    CHECK_OK(cadre_root_remove(world, &roots[1], NULL));

    const cadre_prefab scout = cadre_prefab_at(world, 0);
    CHECK(strcmp(scout.name, "scout") == 0 && strcmp(cadre_prefab_at(world, 1).name, "guard") == 0);
    const uint32_t slot = cadre_spawn(world, cadre_archetype_find(world, "Soldier"), &scout).slot;
    CHECK(((const Spot *)cadre_get(world, place, 0, slot))->east == 4);
    CHECK(*(const float *)cadre_get(world, find(world, "Soldier", "speed"), 0, slot) == 4);
    CHECK_EQ(*(const uint32_t *)cadre_get(world, find(world, "Soldier", "tint"), 0, slot), 99);
    end_game(world);
}

static void clones_and_snapshots_keep_the_old_schema(void)
{
    cadre_schema *schema = cadre_schema_create();
    cadre_schema_add_global(schema, NUMBER(int32_t), NULL);
    cadre_world *const world = make_world(schema, 1, NULL);
    *(int32_t *)cadre_get_global(world, NUMBER(int32_t), NULL) = 3;
    cadre_snapshot *const snapshot = cadre_snapshot_create(world);
    cadre_world *const clone = cadre_world_clone(world, NULL);
    const uint64_t hash = cadre_hash(clone);

    schema = cadre_schema_create();
    cadre_schema_add_global(schema, NUMBER(float), NULL);
    CHECK_OK(cadre_migrate(world, schema, NULL));
    cadre_schema_destroy(schema);
    CHECK_EQ(cadre_snapshot_restore(world, snapshot), CADRE_ERROR_INCOMPATIBLE);
    CHECK_EQ(cadre_snapshot_take(world, snapshot), CADRE_ERROR_INCOMPATIBLE);
    CHECK_OK(cadre_snapshot_restore(clone, snapshot));
    CHECK(cadre_hash(clone) == hash);
    cadre_world_destroy(world);
    cadre_world_destroy(clone);
    cadre_snapshot_destroy(snapshot);
}

typedef struct hearing {
    cadre_world *world;
    uint32_t count, refused;
    char all[4096];
} hearing;

static bool hear(void *context, const cadre_difference *difference)
{
    hearing *const h = context;
    CHECK_EQ(cadre_count(h->world, cadre_archetype_find(h->world, "Unit")), 3);
    CHECK_EQ(migrate(h->world), CADRE_ERROR_BUSY);
    append(h->all, difference->message, strlen(difference->message));
    return ++h->count != h->refused;
}

static void check_untouched(cadre_world *world, uint64_t hash)
{
    CHECK(cadre_hash(world) == hash && old_drops == 0 && new_drops == 0 && roots[1] == 1);
    CHECK_VALID(world);
}

static void a_refusal_changes_nothing(void)
{
    cadre_world *const world = make_game(NULL);
    const cadre_order by_moss = {CADRE_ORDER_PRESENCE,
        .components = (const cadre_component[]){find(world, "Rock", "moss")}, .component_count = 1};
    CHECK_OK(cadre_upkeep_start(world, cadre_archetype_find(world, "Rock"), &by_moss, 0.5));
    const uint64_t hash = cadre_hash(world);
    CHECK_EQ(cadre_migrate(world, NULL, NULL), CADRE_ERROR_ARGUMENT);
    cadre_schema *const schema = declare(&next);
    CHECK_EQ(cadre_migrate(world, schema, NULL), CADRE_ERROR_INCOMPATIBLE);
    CHECK_ERROR(world, CADRE_ERROR_INCOMPATIBLE, "cannot migrate: Soldier.speed was saved as");
    cadre_schema_destroy(schema);
    CHECK_EQ(migrate_with(world, (cadre_load_options){.max_table_bytes = 1}, NULL),
        CADRE_ERROR_LIMIT);

    /* Only a prefab has the speed 4. */
    CHECK_EQ(migrate_with(world, (cadre_load_options){0}, &(double){3}), CADRE_ERROR_HOOK);
    CHECK_EQ(migrate_with(world, (cadre_load_options){0}, &(double){4}), CADRE_ERROR_HOOK);
    CHECK_ERROR(world, CADRE_ERROR_HOOK, "the prefab 'scout': the conversion of Soldier.speed");
    hearing h = {0};
    for (uint32_t refused = 1; h.count == h.refused; refused++) {
        check_untouched(world, hash);
        h = (hearing){world, .refused = refused};
        const cadre_status status =
            migrate_with(world, (cadre_load_options){.report = hear, .report_context = &h}, NULL);
        CHECK_EQ(status, h.count == refused ? CADRE_ERROR_INCOMPATIBLE : CADRE_OK);
    }
    CHECK_CONTAINS(h.all, "Cache is transient, and starts anew");
    CHECK_CONTAINS(h.all, "spook is a prefab that is left out: the schema lacks Ghost");
    CHECK_CONTAINS(h.all, "Rock loses its rule of upkeep: the schema lacks Rock.moss");
    CHECK(*(const float *)cadre_get_global(world, &next.cache, NULL) == 0);
    check_moved_values(world);
    end_game(world);
}

static void each_allocation_may_fail(void)
{
    for (int stays = 0; stays < 2; stays++) {
        test_heap heap = {.stay_failed = stays};
        cadre_world *const world = make_game(&heap);
        const uint64_t hash = cadre_hash(world);
        const size_t blocks = heap.blocks;
        for (size_t call = 1;; call += stays ? 7 : 1) {
            heap.fail_at = heap.calls + call;
            const cadre_status status = migrate(world);
            heap.fail_at = 0;
            if (status == CADRE_OK)
                break;
            CHECK_EQ(status, CADRE_ERROR_MEMORY);
            check_untouched(world, hash);
            CHECK_EQ(heap.blocks, blocks);
        }
        CHECK(heap.failures > 20);
        check_moved_values(world);
        end_game(world);
        CHECK_EQ(heap.blocks, 0);
    }
}

/* ---- Prefabs whose parts change ---- */

CADRE_REFS(Knight, Blade, Gem);
CADRE_ARCHETYPE(Knight, CADRE_OPTIONAL(BladeRef, blade, .owns = true));
CADRE_ARCHETYPE(Blade, CADRE_REQUIRED(int32_t, edge));
CADRE_ARCHETYPE(Gem, CADRE_REQUIRED(BladeRef, setting, .on_delete = CADRE_CASCADE));

static cadre_schema *declare_knights(bool gems, uint32_t max_slots)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Blade);
    CADRE_ADD_ARCHETYPE(schema, Knight, .max_slots = max_slots);
    if (gems)
        CADRE_ADD_ARCHETYPE(schema, Gem);
    return schema;
}

static void prefabs_may_outnumber_slots_and_lose_parts(void)
{
    cadre_world *const world = make_world(declare_knights(true, 3), 1, NULL);
    const BladeRef blade = CADRE_CREATE(world, Blade);
    const KnightRef knight = CADRE_CREATE(world, Knight, .blade = CADRE_SOME(blade));
    CADRE_CREATE(world, Gem, .setting = blade);
    for (int32_t i = 0; i < 7; i++) {
        const char name[] = {(char)('a' + i), '\0'};
        CHECK_OK(CADRE_SET(world, Blade, edge, blade, i));
        CHECK_OK(CADRE_MAKE_PREFAB(world, Knight, knight, name));
    }
    CHECK_OK(migrate_to(world, declare_knights(false, 2)));
    for (uint32_t i = 0; i < 7; i++) {
        const cadre_prefab prefab = cadre_prefab_at(world, i);
        CHECK_EQ(cadre_prefab_describe(world, &prefab).count, 2);
        const KnightRef spawned = CADRE_SPAWN(world, Knight, prefab);
        CHECK_EQ(*CADRE_GET(world, Blade, edge, *CADRE_GET(world, Knight, blade, spawned)), i);
        CHECK_OK(CADRE_DELETE(world, Knight, spawned));
        CHECK_OK(cadre_flush(world));
    }
    end_game(world);
}

/* ---- Settings that only a later schema uses ---- */

CADRE_STRUCT(Throw, CADRE_FIELD(double, step), CADRE_FIELD(uint32_t, pips));

CADRE_SYSTEM(throw_dice, CADRE_TIME(time), CADRE_RANDOM(dice), CADRE_WRITE_GLOBAL(Throw, last))
{
    *last = (Throw){time->step, cadre_random_below(dice, UINT32_MAX)};
}

static cadre_schema *declare_dice(bool thrown)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_GLOBAL(schema, Throw);
    if (thrown)
        CADRE_ADD_SYSTEM(schema, throw_dice);
    return schema;
}

static void check_first_throw(cadre_world *world, uint64_t hash)
{
    CHECK_OK(migrate_to(world, declare_dice(true)));
    CHECK(cadre_hash(world) == hash);
    CHECK_OK(cadre_tick(world));
    CHECK(CADRE_GET_GLOBAL(world, Throw)->step == 0.25);
    end_game(world);
}

static void the_seed_and_the_step_wait_for_a_use(void)
{
    cadre_world *const worlds[] = {
        make_world(declare_dice(true), 1, NULL), make_world(declare_dice(false), 1, NULL)};
    cadre_world *const restored = cadre_world_clone(worlds[0], NULL);
    for (uint32_t i = 0; i < LENGTH(worlds); i++) {
        CHECK_OK(cadre_set_seed(worlds[i], 77));
        CHECK_OK(cadre_set_time_step(worlds[i], 0.25));
    }
    const uint64_t hash = cadre_hash(worlds[0]);
    cadre_snapshot *const snapshot = cadre_snapshot_create(worlds[0]);
    CHECK_OK(cadre_snapshot_restore(restored, snapshot));
    cadre_snapshot_destroy(snapshot);
    CHECK_OK(migrate_to(restored, declare_dice(false)));

    check_first_throw(restored, hash);
    check_first_throw(cadre_world_clone(worlds[1], NULL), hash);
    check_first_throw(worlds[0], hash);
    check_first_throw(worlds[1], hash);
}

/* ---- Family references that only a trace hook sees ---- */

typedef struct Pick {
    cadre_family_ref *ref;
} Pick;

static const char *rosters[2];

static void trace_old_pick(void *value, cadre_tracer *tracer)
{
    cadre_trace_family(tracer, rosters[0], ((Pick *)value)->ref, ((Pick *)value)->ref != NULL);
}

static void trace_new_pick(void *value, cadre_tracer *tracer)
{
    cadre_trace_family(tracer, rosters[1], ((Pick *)value)->ref, ((Pick *)value)->ref != NULL);
}

static void drop_pick(void *value)
{
    free(((Pick *)value)->ref);
}

static cadre_type picks[] = {
    {"Pick", CADRE_TYPE_OPAQUE, SHAPE(Pick), .drop = drop_pick, .trace = trace_old_pick},
    {"Pick", CADRE_TYPE_OPAQUE, SHAPE(Pick), .drop = drop_pick, .trace = trace_new_pick}};

static cadre_schema *declare_picks(bool is_new, const char *roster)
{
    picks[is_new].target = rosters[is_new] = roster;
    cadre_schema *const schema = cadre_schema_create();
    const bool renamed = strstr(roster, "Hound");
    const char *const names[] = {"Hero", renamed ? "Hound" : "Wolf", "Crate"};
    for (uint32_t i = 0; i < LENGTH(names); i++)
        cadre_schema_add_archetype(schema, &(cadre_archetype_desc){.name = names[i]},
            &(cadre_archetype_options){.alias = renamed && i == 1 ? "Wolf" : NULL});
    cadre_schema_add_global(schema, &picks[is_new], NULL);
    return schema;
}

static void hidden_members_must_not_move(void)
{
    for (int in_root = 0; in_root < 2; in_root++) {
        cadre_world *const world = make_world(declare_picks(false, "Hero,Wolf"), 1, NULL);
        CHECK_EQ(cadre_create(world, cadre_archetype_find(world, "Hero"), NULL), 1);
        CHECK_EQ(cadre_create(world, cadre_archetype_find(world, "Wolf"), NULL), 1);
        Pick root = {NULL};
        Pick *const pick = in_root ? &root : cadre_get_global(world, &picks[0], NULL);
        pick->ref = malloc(sizeof *pick->ref);
        CHECK(pick->ref);
        *pick->ref = (cadre_family_ref){.slot = 1, .member = 1};
        CHECK_OK(cadre_root_add(world, &(cadre_root_desc){&picks[0], .values = &root}, NULL));

        static const char *const moved[] = {"Wolf,Hero", "Hero,Crate,Wolf", "Hero"};
        for (uint32_t i = 0; i < LENGTH(moved); i++) {
            CHECK_EQ(migrate_to(world, declare_picks(true, moved[i])), CADRE_ERROR_INCOMPATIBLE);
            CHECK_ERROR(world, CADRE_ERROR_INCOMPATIBLE, "a family whose members have moved");
        }
        CHECK_OK(migrate_to(world, declare_picks(true, "Hero,Hound,Crate")));
        CHECK_OK(cadre_delete(world, cadre_archetype_find(world, "Hound"), 1));
        CHECK_EQ(cadre_flush(world), CADRE_ERROR_DANGLING);
        end_game(world);
        drop_pick(&root);
    }
}

int main(void)
{
    describe(&old, false);
    describe(&next, true);
    RUN(values_with_hooks_are_moved);
    RUN(nothing_is_heard_twice_or_lost);
    RUN(handles_mean_the_same_or_are_refused);
    RUN(what_the_host_gave_goes_on);
    RUN(clones_and_snapshots_keep_the_old_schema);
    RUN(a_refusal_changes_nothing);
    RUN(each_allocation_may_fail);
    RUN(prefabs_may_outnumber_slots_and_lose_parts);
    RUN(the_seed_and_the_step_wait_for_a_use);
    RUN(hidden_members_must_not_move);
    return 0;
}
