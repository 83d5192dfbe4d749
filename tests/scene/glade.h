/* A world with every kind of component and type, and files that lie in memory. */
#ifndef GLADE_H
#define GLADE_H

#include "check.h"

#include <cadre/scene.h>

CADRE_REFS(Ranger, Item, Tank, Turret, Team, Flag, Boss);
CADRE_FAMILY_REFS(Thing, Item, Ranger);

typedef enum Mood {
    CALM,
    ANGRY,
    no
} Mood;
CADRE_ENUM(Mood, CALM, ANGRY, no);
CADRE_STRUCT(Vec, CADRE_FIELD(float, x), CADRE_FIELD(float, y));
CADRE_STRUCT(Level, CADRE_FIELD(uint8_t, value));
CADRE_OWNED_LIST(Route, Vec);
CADRE_OWNED_LIST(Items, ItemRef);
CADRE_STRUCT(Stats, CADRE_FIELD(int8_t, small), CADRE_FIELD(uint64_t, big),
    CADRE_FIELD(double, exact), CADRE_FIELD(bool, brave), CADRE_FIELD(Mood, mood),
    CADRE_ARRAY(char, code, 4), CADRE_ARRAY(int16_t, dice, 3), CADRE_FIELD(cadre_string, motto),
    CADRE_FIELD(Route, route), CADRE_FIELD(Vec, home));

/* These two count what their hooks have made and not yet dropped. */
static int handles;

static void drop_sprite(void *value);
static bool copy_sprite(void *to, const void *from);
CADRE_STRUCT(Sprite, CADRE_FIELD(int32_t, frame), CADRE_FIELD(int32_t, handle),
    CADRE_FIELD(ItemWeak, shows), CADRE_OPTIONS(.drop = drop_sprite, .copy = copy_sprite));

static void drop_sprite(void *value)
{
    handles -= ((Sprite *)value)->handle;
}

static bool copy_sprite(void *to, const void *from)
{
    *(Sprite *)to = *(const Sprite *)from;
    handles += ((Sprite *)to)->handle = 1;
    return true;
}

typedef struct Sound {
    int32_t handle;
} Sound;

static void drop_sound(void *value)
{
    handles -= ((Sound *)value)->handle;
}

static bool save_sound(const void *value, const cadre_writer *writer)
{
    return writer->write(writer->context, value, sizeof(Sound));
}

static bool load_sound(void *value, const cadre_reader *reader)
{
    const bool whole = reader->read(reader->context, value, sizeof(Sound)) == sizeof(Sound);
    handles += whole ? ((Sound *)value)->handle : 0;
    return whole;
}

CADRE_OPAQUE(Sound, .drop = drop_sound, .save = save_sound, .load = load_sound);
CADRE_STRUCT(Voice, CADRE_FIELD(int32_t, pitch), CADRE_FIELD(Sound, sound));

typedef struct Pair {
    TeamRef teams[2];
} Pair;

static void trace_pair(void *value, cadre_tracer *tracer)
{
    CADRE_TRACE(tracer, Team, ((Pair *)value)->teams, 2);
}

static bool save_pair(const void *value, const cadre_writer *writer)
{
    return writer->write(writer->context, value, sizeof(Pair));
}

static bool load_pair(void *value, const cadre_reader *reader)
{
    return reader->read(reader->context, value, sizeof(Pair)) == sizeof(Pair);
}

CADRE_OPAQUE(Pair, .target = "Team", .trace = trace_pair, .save = save_pair, .load = load_pair);

CADRE_STRUCT(Rules, CADRE_FIELD(int32_t, gravity), CADRE_FIELD(int32_t, score),
    CADRE_FIELD(cadre_string, title), CADRE_FIELD(RangerRef, player));

CADRE_ARCHETYPE(Ranger,
    CADRE_ID(id),
    CADRE_GIVEN(int32_t, health),
    CADRE_COMPUTED(int32_t, twice),
    CADRE_REQUIRED(Vec, at),
    CADRE_REQUIRED(Level, level),
    CADRE_OPTIONAL(Stats, stats),
    CADRE_OPTIONAL(int32_t, armor, .sparse = true),
    CADRE_OPTIONAL(cadre_string, name),
    CADRE_TAG(frozen),
    CADRE_ISOTOPE(int32_t, stock),
    CADRE_DEFAULT_ISOTOPE(int32_t, skill),
    CADRE_OPTIONAL(Items, items, .owns = true),
    CADRE_OPTIONAL(ThingRef, held, .owns = true),
    CADRE_OPTIONAL(ThingRef, target, .on_delete = CADRE_CLEAR),
    CADRE_OPTIONAL(ThingWeak, seen),
    CADRE_OPTIONAL(cadre_prefab, loot),
    CADRE_OPTIONAL(Sprite, sprite));
CADRE_ARCHETYPE(Item, CADRE_REQUIRED(int32_t, worth));
CADRE_ARCHETYPE(Tank, CADRE_REQUIRED(int32_t, fuel), CADRE_OPTIONAL(Voice, voice));
CADRE_ARCHETYPE(Turret,
    CADRE_REQUIRED(TankRef, hull, .on_delete = CADRE_CASCADE),
    CADRE_REQUIRED(int32_t, angle),
    CADRE_OPTIONAL(TurretRef, twin, .on_delete = CADRE_CLEAR));
CADRE_ARCHETYPE(Team, CADRE_REQUIRED(FlagRef, flag), CADRE_OPTIONAL(Pair, rivals, .on_delete = CADRE_CLEAR));
CADRE_ARCHETYPE(Flag, CADRE_REQUIRED(TeamRef, team));
CADRE_ARCHETYPE(Boss, CADRE_REQUIRED(int32_t, phase));
CADRE_EXTENSION(Serials, Item, CADRE_OPTIONAL(int32_t, serial));
CADRE_FAMILY(Thing, CADRE_OPTIONAL(int32_t, armor));

CADRE_INITIALIZER(doubled, Ranger, CADRE_WRITE(twice), CADRE_READ(health))
{
    *twice = *health * 2;
}

CADRE_INITIALIZER(untrained, Ranger, CADRE_WRITE(skill))
{
    *skill = 7;
}

static inline cadre_schema *glade_schema(void)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Ranger);
    CADRE_ADD_ARCHETYPE(schema, Item);
    CADRE_ADD_ARCHETYPE(schema, Tank);
    CADRE_ADD_ARCHETYPE(schema, Turret);
    CADRE_ADD_ARCHETYPE(schema, Team);
    CADRE_ADD_ARCHETYPE(schema, Flag);
    CADRE_ADD_ARCHETYPE(schema, Boss, .max_slots = 1);
    CADRE_ADD_EXTENSION(schema, Serials);
    CADRE_ADD_FAMILY(schema, Thing);
    CADRE_ADD_INITIALIZER(schema, doubled);
    CADRE_ADD_INITIALIZER(schema, untrained);
    CADRE_ADD_INDEX(schema, Item, serial, .unique = true);
    CADRE_ADD_GLOBAL(schema, Rules, .initial = CADRE_VALUE(Rules, .gravity = 10));
    return schema;
}

/* Pairs of a path and a text, which end with NULL. */
static const char *shelf[16];
static char heard[1 << 14];
static int heard_count;

static inline bool read_shelf(void *context, const char *path, const cadre_writer *to)
{
    (void)context;
    for (int i = 0; shelf[i]; i += 2) {
        if (strcmp(shelf[i], path) == 0)
            return to->write(to->context, shelf[i + 1], strlen(shelf[i + 1]));
    }
    return false;
}

static inline void hear(void *context, const cadre_scene_error *error)
{
    const size_t length = strlen(heard);
    (void)context;
    (void)snprintf(heard + length, sizeof heard - length, "%s\n", error->message);
    heard_count++;
}

static const cadre_scene_options shelved = {read_shelf, hear, NULL};

static inline cadre_scene *try_text(cadre_world *world, const char *text)
{
    heard[heard_count = 0] = '\0';
    return cadre_scene_load_memory(world, "a.yaml", text, strlen(text), &shelved);
}

static inline cadre_scene *load_text(cadre_world *world, const char *text)
{
    cadre_scene *const scene = try_text(world, text);
    if (!scene)
        check_failed(__FILE__, __LINE__, "%s", heard);
    CHECK_VALID(world);
    return scene;
}

static inline cadre_status try_again(cadre_scene *scene, const char *text)
{
    heard[heard_count = 0] = '\0';
    return cadre_scene_reload_memory(scene, text, strlen(text));
}

static inline void reload_text(cadre_world *world, cadre_scene *scene, const char *text)
{
    if (try_again(scene, text) != CADRE_OK)
        check_failed(__FILE__, __LINE__, "%s", heard);
    CHECK_VALID(world);
    CHECK_OK(cadre_flush(world));
}

static inline void finish(cadre_world *world, cadre_scene *scene)
{
    cadre_scene_destroy(scene);
    cadre_world_destroy(world);
    CHECK_EQ(handles, 0);
}

/* The value of a component of the entity of that name, where `world` and `scene` are in scope. */
#define OF(A, c, name) CADRE_GET(world, A, c, CADRE_SCENE_FIND(scene, A, name))
#define EDIT(A, c, name) CADRE_EDIT(world, A, c, CADRE_SCENE_FIND(scene, A, name))
#define SLOT(A, name) (CADRE_SCENE_FIND(scene, A, name).slot)

static inline const int32_t *under_key(cadre_world *world, const char *isotope, const char *name,
    uint32_t slot)
{
    const cadre_component component =
        cadre_component_find(world, cadre_archetype_find(world, "Ranger"), isotope);
    uint32_t key;
    return cadre_key_find(world, component, name, &key) ? cadre_get(world, component, key, slot)
                                                        : NULL;
}

static inline bool has_prefab(const cadre_world *world, const char *name)
{
    const cadre_prefab prefab = cadre_prefab_named(name);
    return cadre_prefab_describe(world, &prefab).count != 0;
}

#endif
