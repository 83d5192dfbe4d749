/* Reloading and unloading, and a scene's handle while its world changes. */
#include "glade.h"

static void test_fields(void)
{
    cadre_world *const world = make_world(glade_schema(), 1, NULL);
    cadre_scene *const scene = load_text(world,
        "globals: {Rules: {gravity: 20, title: One, player: a}}\n"
        "entities:\n"
        "  a: {$is: Ranger, health: 5, at: [1, 2], frozen: true, skill: {bow: 1}, armor: 1,\n"
        "    stats: {motto: Old, route: [[1, 1], [2, 2]], dice: [1, 2]}, sprite: {frame: 1},\n"
        "    items: [x, y], target: t}\n"
        "  x: Item\n  y: Item\n  t: Item\n"
        "  v: {$is: Tank, voice: {pitch: 1}}\n");
    Rules *const rules = CADRE_GET_GLOBAL(world, Rules);
    const ItemRef found = CADRE_CREATE(world, Item, .worth = 9);
    rules->score = 70;
    EDIT(Ranger, at, "a")->y = 50;
    EDIT(Ranger, stats, "a")->route.items[0].x = 60;
    EDIT(Ranger, stats, "a")->dice[0] = 6;
    CHECK_OK(cadre_string_set(&EDIT(Ranger, stats, "a")->motto, "The game's own"));
    CHECK_OK(CADRE_PUSH(Items, EDIT(Ranger, items, "a"), found));
    handles += EDIT(Tank, voice, "v")->sound.handle = 1; /* which cannot be copied */
    CHECK_OK(CADRE_DELETE(world, Item, CADRE_SCENE_FIND(scene, Item, "t")));
    CHECK_OK(cadre_flush(world));

    reload_text(world, scene,
        "globals: {Rules: {title: Two, player: a}}\n"
        "entities:\n"
        "  a: {$is: Ranger, health: 5, at: [3, 2], name: Ann, stock: {ore: 2}, armor: 2,\n"
        "    stats: {motto: Old, route: [[1, 1], [2, 4]], dice: [1, 3]}, sprite: {frame: 2},\n"
        "    items: [y, z, t], target: z}\n"
        "  x: Item\n  y: Item\n  z: Item\n  t: {$is: Item, worth: 3}\n"
        "  v: {$is: Tank, voice: {pitch: 2}}\n");
    const Stats *const stats = OF(Ranger, stats, "a");
    const Items *const items = OF(Ranger, items, "a");
    CHECK(rules->gravity == 10 && rules->score == 70 && strcmp(rules->title.text, "Two") == 0);
    CHECK(OF(Ranger, at, "a")->x == 3 && OF(Ranger, at, "a")->y == 50 &&
          *OF(Ranger, armor, "a") == 2);
    CHECK(stats->route.items[0].x == 60 && stats->route.items[1].y == 4);
    CHECK(stats->dice[0] == 6 && stats->dice[1] == 3 &&
          strcmp(stats->motto.text, "The game's own") == 0);
    CHECK(items->count == 3 && items->items[0].slot == SLOT(Item, "y"));
    CHECK(items->items[1].slot == found.slot && items->items[2].slot == SLOT(Item, "z"));
    CHECK(SLOT(Item, "t") == 0 && OF(Ranger, target, "a")->slot == SLOT(Item, "z"));
    CHECK(!CADRE_HAS(world, Ranger, frozen, CADRE_SCENE_FIND(scene, Ranger, "a")));
    CHECK(*under_key(world, "skill", "bow", 1) == 7 && *under_key(world, "stock", "ore", 1) == 2);
    CHECK(OF(Tank, voice, "v")->pitch == 2 && OF(Tank, voice, "v")->sound.handle == 1);
    CHECK(handles == 2 && OF(Ranger, sprite, "a")->frame == 2);

    /* The global's reference would keep the ranger from being freed. */
    CHECK_OK(cadre_scene_unload(scene));
    CHECK_OK(cadre_flush(world));
    CHECK(rules->player.slot == 0 && strcmp(rules->title.text, "Two") == 0 && handles == 0);
    CHECK(CADRE_COUNT(world, Item) == 0 && SLOT(Ranger, "a") == 0);
    finish(world, scene);
}

static void test_entities_that_cannot_stay(void)
{
    cadre_world *const world = make_world(glade_schema(), 1, NULL);
    cadre_scene *const scene =
        load_text(world, "prefabs: {tank: Tank}\n"
                         "entities: {a: {$is: Ranger, health: 1, id: 1, held: s}, s: Item, k: "
                         "Item, t: tank, u: tank,\n"
                         "  b: {$is: Ranger, health: 1, target: k}, p: {$is: Item, serial: 1}, q: "
                         "{$is: Item, serial: 2}}");
    CHECK_OK(CADRE_DELETE(world, Tank, CADRE_SCENE_FIND(scene, Tank, "u")));
    reload_text(world, scene,
        "prefabs: {tank: {$is: Tank, $parts: {gun: {$is: Turret, hull: $root}}}}\n"
        "entities: {a: {$is: Ranger, health: 1, id: 2, held: s}, s: Item, t: tank, u: tank,\n"
        "  k: {$is: Ranger, health: 3}, spare: {$is: Turret, hull: u},\n"
        "  b: {$is: Ranger, health: 1, target: k}, p: {$is: Item, serial: 2}, q: {$is: Item, "
        "serial: 1}}");
    CHECK(*OF(Ranger, id, "a") == 2 && OF(Ranger, held, "a")->slot == SLOT(Item, "s"));
    CHECK(CADRE_SAME(Thing, *OF(Ranger, target, "b"), CADRE_SCENE_FIND(scene, Thing, "k")));
    CHECK(CADRE_COUNT(world, Item) == 3 && CADRE_COUNT(world, Ranger) == 3);
    CHECK(CADRE_COUNT(world, Turret) == 1 && SLOT(Turret, "t/gun") == 1);
    finish(world, scene);
}

static void test_a_long_list(void)
{
    enum {
        COUNT = 4200
    };
    static char text[3 * COUNT + 100];
    char *end = text + sprintf(text, "entities: {a: {$is: Ranger, health: 1, items: [");
    for (int i = 0; i < COUNT; i++)
        end += sprintf(end, "{},");
    (void)sprintf(end, "]}}");
    cadre_world *const world = make_world(glade_schema(), 1, NULL);
    cadre_scene *const scene = load_text(world, text);
    const ItemRef found = CADRE_CREATE(world, Item, .worth = 9);
    CHECK_OK(CADRE_PUSH(Items, EDIT(Ranger, items, "a"), found));
    (void)sprintf(end, "{}]}}");
    reload_text(world, scene, text);
    CHECK_EQ(OF(Ranger, items, "a")->count, COUNT + 2);
    CHECK_EQ(OF(Ranger, items, "a")->items[COUNT].slot, found.slot);
    finish(world, scene);
}

CADRE_REFS(Link);
CADRE_ARCHETYPE(Link, CADRE_ID(id), CADRE_REQUIRED(int32_t, size), CADRE_TAG(hot), CADRE_FINALIZER(int32_t, rust), CADRE_OPTIONAL(LinkRef, next, .on_delete = CADRE_CLEAR));

/* Links come and go, and each leads to the next in the file. Those that rust linger. */
static void churn_links(bool packed, uint32_t quarantine)
{
    enum {
        LINKS = 12
    };
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Link, .packed = packed, .group_by = packed ? "hot" : NULL);
    CADRE_ADD_INDEX(schema, Link, id, .unique = true);
    cadre_world *const world = cadre_world_create(schema,
        &(cadre_world_desc){.threads = 1, .quarantine = quarantine}, NULL);
    cadre_schema_destroy(schema);
    cadre_scene *const scene = load_text(world, "{}");
    rng random = {5};
    for (int round = 0; round < 60; round++) {
        char text[LINKS * 100] = "entities:\n", name[] = "?", next[8] = "null";
        int sizes[LINKS];
        for (int i = 0; i < LINKS; i++) {
            if ((sizes[i] = (int)rng_below(&random, 4)) == 0)
                continue;
            (void)sprintf(text + strlen(text),
                "  %c: {$is: Link, id: %d, size: %d, hot: %s, next: %s%s}\n", 'a' + i, i + 1,
                sizes[i], sizes[i] == 1 ? "true" : "false", next, sizes[i] == 2 ? ", rust: 1" : "");
            (void)sprintf(next, "%c", 'a' + i);
        }
        CHECK_OK(try_again(scene, text));
        CHECK_VALID(world);
        if (round % 3 != 0)
            CHECK_OK(cadre_tick(world));
        uint32_t count = 0, before = 0;
        for (int i = 0; i < LINKS; i++) {
            name[0] = (char)('a' + i);
            CHECK_EQ(SLOT(Link, name) != 0 ? *OF(Link, size, name) : 0, sizes[i]);
            if (sizes[i] == 0)
                continue;
            CHECK_EQ(OF(Link, next, name) ? OF(Link, next, name)->slot : 0, before);
            CHECK_EQ(OF(Link, rust, name) != NULL, sizes[i] == 2);
            before = SLOT(Link, name);
            count++;
        }
        CHECK_EQ(CADRE_COUNT(world, Link), count);
    }
    CHECK_OK(cadre_scene_unload(scene));
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(CADRE_COUNT(world, Link), 0);
    CHECK_VALID(world);
    finish(world, scene);
}

static void test_packing_quarantine_and_finalizers(void)
{
    churn_links(false, 0);
    churn_links(true, 0);
    churn_links(false, 3);
}

static void check_unnamed(const char *before, const char *after, const char *wanted)
{
    cadre_world *const world = make_world(glade_schema(), 1, NULL);
    cadre_scene *const scene = load_text(world, before);
    for (uint32_t slot = 1; slot <= CADRE_COUNT(world, Ranger); slot++)
        CHECK_OK(CADRE_SET(world, Ranger, armor, (RangerRef){slot}, (int32_t)slot));
    reload_text(world, scene, after);
    char got[100] = "";
    for (uint32_t slot = 1; slot < 9; slot++) {
        const RangerRef ref = {slot};
        if (CADRE_ALIVE(world, Ranger, ref))
            (void)sprintf(got + strlen(got), "%c%d ",
                CADRE_HAS(world, Ranger, armor, ref) ? 'a' + (int)slot - 1 : '+',
                (int)*CADRE_GET(world, Ranger, health, ref));
    }
    CHECK_CONTAINS(got, wanted);
    CHECK_EQ(strlen(got), strlen(wanted));
    finish(world, scene);
}

#define R(health) "\n- {$is: Ranger, health: " #health "}"
#define AT(health, x) "\n- {$is: Ranger, health: " #health ", at: [" #x ", " #x "]}"
#define ID(health, id) "\n- {$is: Ranger, health: " #health ", id: " #id "}"

/* Each ranger's armor is the game's, and shows that it was kept. */
static void test_unnamed(void)
{
    check_unnamed("entities:" R(1) R(2) R(3), "entities:" R(4) R(3) R(1) R(2), "a1 b2 c3 +4 ");
    check_unnamed("entities:" R(1) R(2) R(3), "entities:" R(1) R(3), "a1 c3 ");
    check_unnamed("entities:" R(1) R(1) R(1) R(1), "entities:" R(5) R(1) R(6) R(1), "a5 b1 c6 d1 ");
    check_unnamed("entities:" AT(1, 1) AT(2, 2), "entities:" AT(7, 7) AT(5, 1) AT(2, 2),
        "a5 b2 +7 ");
    check_unnamed("entities:" AT(1, 1) AT(2, 2), "entities:" AT(2, 2) AT(5, 1), "a5 b2 ");
    check_unnamed("entities:" ID(1, 1) ID(2, 2), "entities:" ID(1, 2) ID(2, 1), "a2 b1 ");
}

static void test_shared_prefabs(void)
{
    static const char *const files[] = {"lib", "prefabs: {gem: {$is: Item, worth: 1}}", NULL};
    static const char level[] = "{include: lib, prefabs: {own: gem}, entities: {g: gem}}";
    memcpy(shelf, files, sizeof files);
    cadre_world *const world = make_world(glade_schema(), 1, NULL);
    cadre_scene *const scene = load_text(world, level);
    cadre_scene *const other = load_text(world, "{include: lib, entities: {g: gem}}");
    shelf[1] = "prefabs: {gem: {$is: Item, worth: 2}}";
    CHECK(!cadre_scene_changed(other) && cadre_scene_changed(other));
    reload_text(world, scene, level);
    CHECK(*OF(Item, worth, "g") == 2 && *CADRE_GET(world, Item, worth, (ItemRef){2}) == 1);
    CHECK_EQ(*CADRE_GET(world, Item, worth, CADRE_SPAWN(world, Item, cadre_prefab_named("own"))),
        2);

    cadre_world *const clone = cadre_world_clone(world, NULL);
    CHECK_OK(cadre_scene_unload(scene));
    CHECK_OK(cadre_scene_unload(scene));
    CHECK(has_prefab(world, "gem") && !has_prefab(world, "own") && has_prefab(clone, "own"));
    CHECK_OK(cadre_scene_unload(other));
    CHECK(!has_prefab(world, "gem") && CADRE_COUNT(world, Item) == 1);
    reload_text(world, scene, level);
    CHECK(has_prefab(world, "own") && *OF(Item, worth, "g") == 2);

    cadre_world_destroy(clone);
    cadre_world_destroy(world);
    CHECK(SLOT(Item, "g") == 0 && cadre_scene_unload(scene) == CADRE_ERROR_ARGUMENT);
    cadre_scene_destroy(other);
    finish(NULL, scene);
}

static void write_file(const char *text)
{
    FILE *const file = fopen("scene_reload.yaml", "wb");
    CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static bool settles(cadre_scene *scene)
{
    CHECK(!cadre_scene_changed(scene));
    return cadre_scene_changed(scene);
}

static void test_saving_the_file(void)
{
    cadre_world *const world = make_world(glade_schema(), 1, NULL);
    write_file("entities: {a: {$is: Item, worth: 1}}");
    cadre_scene *const scene = cadre_scene_load(world, "scene_reload.yaml");
    CHECK(scene && !settles(scene));
    write_file("");
    CHECK(!settles(scene) && cadre_scene_reload(scene) == CADRE_ERROR_SYNTAX);
    CHECK(remove("scene_reload.yaml") == 0 && !settles(scene));
    write_file("entities: {a: {$is: Item, wo");
    CHECK(settles(scene) && cadre_scene_reload(scene) == CADRE_ERROR_SYNTAX && !settles(scene));
    CHECK_EQ(*OF(Item, worth, "a"), 1);
    write_file("entities: {a: {$is: Item, worth: 2}}");
    CHECK(settles(scene) && cadre_scene_reload(scene) == CADRE_OK && !settles(scene));
    CHECK(*OF(Item, worth, "a") == 2 && remove("scene_reload.yaml") == 0);
    finish(world, scene);
}

static void test_sorting_and_restoring(void)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Item);
    cadre_world *const world = make_world(schema, 1, NULL);
    cadre_snapshot *const before = cadre_snapshot_create(world), *const after =
                                                                     cadre_snapshot_create(world);
    CHECK_OK(cadre_snapshot_take(world, before));
    cadre_scene *const scene = load_text(world, "entities: {a: {$is: Item, worth: 2}, b: Item}");
    CHECK_OK(cadre_snapshot_take(world, after));
    CHECK_OK(CADRE_SORT(world, Item, CADRE_BY_VALUE(worth)));
    reload_text(world, scene, "entities: {a: {$is: Item, worth: 3}, b: Item}");
    CHECK(SLOT(Item, "a") == 2 && *OF(Item, worth, "a") == 3);
    static unsigned char save[4096];
    size_t size;
    CHECK_OK(cadre_save_memory(world, save, sizeof save, &size));

    /* This entity has the identity that `a` had. */
    CHECK_OK(cadre_snapshot_restore(world, before));
    CHECK(CADRE_CREATE(world, Item, .worth = 8).slot == 1 && SLOT(Item, "a") == 0);
    CHECK_OK(cadre_snapshot_restore(world, after));
    CHECK_EQ(SLOT(Item, "a"), 1);
    CHECK_OK(cadre_load_memory(world, save, size, NULL));
    CHECK_EQ(SLOT(Item, "a"), 2);
    CHECK_OK(cadre_snapshot_restore(world, before));
    CHECK_EQ(CADRE_CREATE(world, Item, .worth = 8).slot, 1);
    CHECK_OK(cadre_scene_unload(scene));
    CHECK_EQ(CADRE_COUNT(world, Item), 1);
    cadre_snapshot_destroy(before);
    cadre_snapshot_destroy(after);
    finish(world, scene);
}

/* A designer edits, the game spawns, and both go back to any earlier moment. Each entity's serial
 * says whose it is, so that a handle which takes another's is caught. */
static void test_going_back(void)
{
    enum {
        MOMENTS = 4,
        NAMES = 4
    };
    typedef struct moment {
        int worth[NAMES]; /* 0 if the file lacks it */
        uint32_t spawned;
    } moment;
    for (uint64_t seed = 1; seed <= 8; seed++) {
        rng random = {seed};
        cadre_world *const world = make_world(glade_schema(), 1, NULL);
        static unsigned char saves[MOMENTS][1 << 13];
        size_t sizes[MOMENTS] = {0};
        cadre_snapshot *snapshots[MOMENTS];
        moment now = {{0}, 0}, then[MOMENTS];
        for (int i = 0; i < MOMENTS; i++) {
            snapshots[i] = cadre_snapshot_create(world);
            then[i] = now;
        }
        cadre_scene *const scene = load_text(world, "{}");
        for (int round = 0, versions = 0; round < 80 && versions < 16; round++) {
            const uint32_t what = rng_below(&random, 5), at = rng_below(&random, MOMENTS);
            if (what == 0) {
                char text[256] = "entities:\n";
                for (int i = 0; i < NAMES; i++) {
                    now.worth[i] = (int)rng_below(&random, 3);
                    if (now.worth[i] != 0)
                        (void)sprintf(text + strlen(text),
                            "  %c: {$is: Item, worth: %d, serial: %d}\n", 'a' + i, now.worth[i], i);
                }
                reload_text(world, scene, text);
                versions++;
            } else if (what == 1) {
                CHECK(CADRE_CREATE(world, Item, .worth = 100).slot != 0);
                now.spawned++;
            } else if (what == 2) {
                then[at] = now;
                sizes[at] = 0;
                CHECK_OK(round % 2
                             ? cadre_snapshot_take(world, snapshots[at])
                             : cadre_save_memory(world, saves[at], sizeof *saves, &sizes[at]));
            } else {
                now = then[at];
                CHECK_OK(sizes[at] != 0 ? cadre_load_memory(world, saves[at], sizes[at], NULL)
                                        : cadre_snapshot_restore(world, snapshots[at]));
            }
            uint32_t count = now.spawned;
            for (int i = 0; i < NAMES; i++) {
                const char name[] = {(char)('a' + i), '\0'};
                count += now.worth[i] != 0;
                CHECK_EQ(SLOT(Item, name) != 0 ? *OF(Item, worth, name) : 0, now.worth[i]);
            }
            CHECK_EQ(CADRE_COUNT(world, Item), count);
        }
        CHECK_OK(cadre_scene_unload(scene));
        CHECK_EQ(CADRE_COUNT(world, Item), now.spawned);
        for (int i = 0; i < MOMENTS; i++)
            cadre_snapshot_destroy(snapshots[i]);
        finish(world, scene);
    }
}

static void test_a_restore_that_undoes_a_reload(void)
{
    cadre_world *const world = make_world(glade_schema(), 1, NULL);
    write_file("entities: {a: {$is: Item, worth: 1}}");
    cadre_scene *const scene = cadre_scene_load(world, "scene_reload.yaml");
    cadre_snapshot *const first = cadre_snapshot_create(world);
    cadre_snapshot *const later = cadre_snapshot_create(world);
    write_file("entities: {a: {$is: Item, worth: 2}}");
    CHECK_OK(cadre_scene_reload(scene));
    CHECK_OK(cadre_snapshot_restore(world, first));
    CHECK(*OF(Item, worth, "a") == 1 && settles(scene) && cadre_scene_reload(scene) == CADRE_OK);
    CHECK(*OF(Item, worth, "a") == 2 && !settles(scene));
    for (int i = 0; i < 16; i++) {
        CHECK_OK(cadre_snapshot_take(world, later));
        CHECK_OK(cadre_scene_reload(scene));
    }
    CHECK_OK(cadre_snapshot_restore(world, first));
    CHECK_EQ(cadre_scene_unload(scene), CADRE_ERROR_INCOMPATIBLE);
    CHECK(remove("scene_reload.yaml") == 0);
    cadre_snapshot_destroy(first);
    cadre_snapshot_destroy(later);
    finish(world, scene);
}

static void test_the_state_of_another_game(void)
{
    static unsigned char bytes[1 << 13];
    for (int way = 0; way < 3; way++) {
        cadre_world *const world = make_world(glade_schema(), 1, NULL);
        cadre_world *const other = make_world(glade_schema(), 1, NULL);
        cadre_scene *const scene = load_text(world, "entities: {a: Item, b: Item}");
        cadre_scene *const tuning = load_text(world, "prefabs: {gem: Item}");
        cadre_scene_destroy(load_text(other, "entities: {x: {$is: Item, worth: 7}}"));
        cadre_snapshot *const snapshot = cadre_snapshot_create(way == 0 ? other : world);
        size_t size;
        if (way == 0) {
            CHECK_OK(cadre_snapshot_restore(world, snapshot));
        } else if (way == 1) {
            CHECK_OK(cadre_save_memory(other, bytes, sizeof bytes, &size));
            CHECK_OK(cadre_load_memory(world, bytes, size, NULL));
        } else {
            CHECK_OK(cadre_delta_write(other, snapshot, bytes, sizeof bytes, &size));
            CHECK_OK(cadre_delta_apply(world, bytes, size));
        }
        CHECK_EQ(try_again(scene, "entities: {a: {$is: Item, worth: 1}}"),
            CADRE_ERROR_INCOMPATIBLE);
        CHECK_EQ(cadre_scene_unload(scene), CADRE_ERROR_INCOMPATIBLE);
        CHECK_CONTAINS(heard, "cadre_scene_adopt");
        reload_text(world, tuning, "prefabs: {gem: {$is: Item, worth: 2}}");
        CHECK(cadre_digest(world) == cadre_digest(other));

        /* The new item has the identity that `b` had. */
        CHECK_OK(cadre_scene_adopt(scene));
        CHECK_EQ(CADRE_CREATE(world, Item, .worth = 8).slot, 2);
        CHECK_OK(cadre_scene_unload(scene));
        CHECK(CADRE_COUNT(world, Item) == 1 && CADRE_ALIVE(world, Item, (ItemRef){2}));
        cadre_snapshot_destroy(snapshot);
        finish(other, tuning);
        finish(world, scene);
    }
}

CADRE_REFS(Relic);
CADRE_ARCHETYPE(Relic, CADRE_REQUIRED(float, weight), CADRE_REQUIRED(int64_t, price, .alias = "worth"));

static void test_migrating(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Item);
    cadre_world *const world = make_world(schema, 1, NULL);
    cadre_scene *const scene = load_text(world,
        "prefabs: {gem: {$is: Item, worth: 1}}\nentities: {a: gem, b: gem, c: [gem]}");
    *EDIT(Item, worth, "a") = 40;
    schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Boss);
    CADRE_ADD_ARCHETYPE(schema, Relic, .alias = "Item");
    CHECK_OK(cadre_migrate(world, schema, NULL));
    cadre_schema_destroy(schema);
    CHECK_EQ(*OF(Relic, price, "a"), 40);
    reload_text(world, scene,
        "prefabs: {gem: {$is: Relic, price: 1, weight: 2}}\nentities: {a: gem, c: [gem]}");
    CHECK(*OF(Relic, price, "a") == 40 && *OF(Relic, weight, "a") == 2);
    CHECK(CADRE_COUNT(world, Relic) == 2 && CADRE_ALIVE(world, Relic, (RelicRef){3}));
    CHECK_OK(cadre_scene_unload(scene));
    CHECK(CADRE_COUNT(world, Relic) == 0 && !has_prefab(world, "gem"));
    finish(world, scene);
}

/* All that a failure must leave as it was. */
static uint64_t fingerprint(cadre_world *world)
{
    const cadre_archetype ranger = cadre_archetype_find(world, "Ranger");
    uint64_t sum = cadre_hash(world) + (uint64_t)handles;
    sum = sum * 31 + cadre_named_keys(world, cadre_component_find(world, ranger, "stock"), NULL, 0);
    sum = sum * 31 + cadre_named_keys(world, cadre_component_find(world, ranger, "skill"), NULL, 0);
    for (uint32_t i = 0; cadre_prefab_at(world, i).name[0] != '\0'; i++) {
        const cadre_prefab prefab = cadre_prefab_at(world, i);
        sum =
            sum * 31 + cadre_prefab_describe(world, &prefab).count + (unsigned char)prefab.name[0];
    }
    return sum;
}

static void test_failed_allocations(void)
{
    static const char *const files[] = {"lib",
        "prefabs: {gem: Item, scout: &s {$is: Ranger, health: 1, name: Al, armor: 1, stock: {a: "
        "1},\n"
        "  held: {$is: gem}, sprite: {frame: 1}}, twin: {<<: *s}}",
        NULL};
    static const char *const texts[] = {
        "include: lib\nprefabs: {tank: {$is: Tank, $parts: {a: {$is: Turret, hull: $root}}}}\n"
        "globals: {Rules: {title: A, player: a}}\n"
        "entities: {a: {$is: scout, items: [x], stats: {motto: M, exact: 1e3, route: [[1, 2]]}},\n"
        "  x: gem, l: [tank, {$is: Ranger, health: 2}], t: {$is: Team, flag: f}, f: {$is: Flag, "
        "team: t}}",
        "include: lib\nprefabs: {cart: Tank}\nglobals: {Rules: {score: 1, player: a}}\n"
        "entities: {a: {$is: scout, items: [y], stats: {motto: M, route: [[1, 3]]}, skill: {s: "
        "1},\n"
        "  sprite: {frame: 2}}, y: gem, l: [{$is: Ranger, health: 2, armor: 4, stock: {b: 1}}, "
        "scout]}"};
    memcpy(shelf, files, sizeof files);
    test_heap heap = {0};
    cadre_world *const world = make_world(glade_schema(), 1, &heap);
    cadre_scene *scene = NULL;
    for (int step = 0; step < 3; step++) {
        const uint64_t before = fingerprint(world);
        for (size_t nth = 1;; nth++) {
            heap.fail_at = heap.calls + nth;
            const bool done = step == 0 ? (scene = try_text(world, texts[0])) != NULL
                                        : (step == 1 ? try_again(scene, texts[1])
                                                     : cadre_scene_unload(scene)) == CADRE_OK;
            const bool failed = heap.calls >= heap.fail_at;
            heap.fail_at = 0;
            CHECK_EQ(done, !failed);
            if (done)
                break;
            CHECK_ERROR(world, CADRE_ERROR_MEMORY, "memory");
            CHECK(fingerprint(world) == before);
            CHECK_VALID(world);
        }
        if (step == 0)
            CHECK_OK(CADRE_PUSH(Items, EDIT(Ranger, items, "a"),
                CADRE_CREATE(world, Item, .worth = 1)));
        CHECK_OK(cadre_flush(world));
        CHECK_VALID(world);
        CHECK_EQ(CADRE_COUNT(world, Ranger), step == 2 ? 0 : 2 + step);
    }
    finish(world, scene);
    CHECK_EQ(heap.blocks, 0);
}

/* ---- Random edits by a designer and a game, against a model ---- */

enum {
    X,
    Y,
    ARMOR,
    WOOD,
    WORTH,
    FIELDS,
    PREFABS = 3,
    THINGS = 9,
    UNSAID = -1,
    ABSENT = -2
};

/* The first things are prefabs, each of which may be a variant of an earlier one. */
typedef struct thing {
    bool written;
    int base, says[FIELDS];
    bool made, alive; /* the model of the world */
    int applied[FIELDS], has[FIELDS];
} thing;

static int resolve(const thing *things, int index, int field)
{
    for (; index >= 0; index = things[index].base) {
        if (things[index].says[field] != UNSAID)
            return things[index].says[field];
    }
    return field == ARMOR || field == WOOD ? ABSENT : 0;
}

static void write_things(const thing *things, char *text)
{
    static const char *const opens[] = {"x: ", ", y: ", ", armor: ", ", stock: {wood: ", "worth: "};
    for (int i = 0; i < THINGS; i++) {
        const thing *const at = &things[i];
        text += sprintf(text, "%s", i == 0 ? "prefabs:\n" : i == PREFABS ? "entities:\n" : "");
        if (!at->written)
            continue;
        text += at->base < 0 ? sprintf(text, "  t%d: {$is: Ranger, health: 1, at: {", i)
                             : sprintf(text, "  t%d: {$is: t%d, at: {", i, at->base);
        for (int field = 0; field < FIELDS; field++) {
            const int value = at->says[field];
            if (field == WORTH)
                text += sprintf(text, ", held: {%s", at->base < 0 ? "$is: Item, " : "");
            if (value != UNSAID) {
                text +=
                    sprintf(text, "%s", field == Y && at->says[X] == UNSAID ? "y: " : opens[field]);
                text += value == ABSENT ? sprintf(text, "null") : sprintf(text, "%d", value);
            }
            if (field == Y || field == WORTH || (field == WOOD && value != UNSAID))
                text += sprintf(text, "}");
        }
        text += sprintf(text, "}\n");
    }
}

static void check_ranger(cadre_world *world, RangerRef ref, const int *has)
{
    const int32_t *const armor = CADRE_GET(world, Ranger, armor, ref);
    const int32_t *const wood = under_key(world, "stock", "wood", ref.slot);
    CHECK_EQ(CADRE_GET(world, Ranger, at, ref)->x, has[X]);
    CHECK_EQ(CADRE_GET(world, Ranger, at, ref)->y, has[Y]);
    CHECK_EQ(armor ? *armor : ABSENT, has[ARMOR]);
    CHECK_EQ(wood ? *wood : ABSENT, has[WOOD]);
    CHECK_EQ(*CADRE_GET(world, Item, worth,
                 CADRE_NARROW(Thing, Item, *CADRE_GET(world, Ranger, held, ref))),
        has[WORTH]);
}

static void design(thing *things, rng *random)
{
    const int index = (int)rng_below(random, THINGS), field = (int)rng_below(random, FIELDS);
    const uint32_t what = rng_below(random, 8);
    if (what == 0)
        things[index].written = index < PREFABS || !things[index].written;
    else if (what == 1)
        things[index].base =
            (int)rng_below(random, (uint32_t)(index < PREFABS ? index : PREFABS) + 1) - 1;
    else
        things[index].says[field] =
            (int)rng_below(random, 5) - (field == ARMOR || field == WOOD ? 2 : 1);
}

static void play(cadre_world *world, RangerRef ref, thing *model, rng *random)
{
    const int value = 10 + (int)rng_below(random, 9);
    switch (rng_below(random, 16)) {
    case 0:
        CHECK_OK(CADRE_DELETE(world, Ranger, ref));
        model->alive = false;
        break;
    case 1:
        CADRE_EDIT(world, Ranger, at, ref)->x = (float)(model->has[X] = value);
        break;
    case 2:
        CHECK_OK(CADRE_SET(world, Ranger, armor, ref, model->has[ARMOR] = value));
        break;
    case 3:
        CHECK_OK(CADRE_REMOVE(world, Ranger, armor, ref));
        model->has[ARMOR] = ABSENT;
        break;
    case 4:
        CHECK_OK(CADRE_SET(world, Item, worth,
            CADRE_NARROW(Thing, Item, *CADRE_GET(world, Ranger, held, ref)),
            model->has[WORTH] = value));
        break;
    default:
        break;
    }
}

static void follow_reload(thing *things, int index)
{
    thing *const model = &things[index];
    for (int field = 0; field < FIELDS; field++) {
        const int now = resolve(things, index, field);
        if (!model->made || index < PREFABS || now != model->applied[field])
            model->has[field] = now;
        model->applied[field] = now;
    }
    model->alive = model->written && (model->alive || !model->made);
    model->made = model->written;
}

static void test_random_edits(void)
{
    for (uint64_t seed = 1; seed <= 6; seed++) {
        rng random = {seed};
        thing things[THINGS];
        for (int i = 0; i < THINGS; i++)
            things[i] = (thing){true, -1, {UNSAID, UNSAID, UNSAID, UNSAID, UNSAID}, .made = false};
        cadre_world *const world = make_world(glade_schema(), 1, NULL);
        cadre_scene *const scene = load_text(world, "{}");
        for (int round = 0; round < 60; round++) {
            char text[2048];
            for (uint32_t edits = rng_below(&random, 6); edits > 0; edits--)
                design(things, &random);
            write_things(things, text);
            reload_text(world, scene, text);
            if (round % 7 == 0)
                CHECK_OK(CADRE_SORT(world, Ranger, CADRE_BY_VALUE(armor)));
            uint32_t alive = 0;
            for (int i = 0; i < THINGS; i++) {
                const char name[] = {'t', (char)('0' + i), '\0'};
                follow_reload(things, i);
                const RangerRef ref = i < PREFABS
                                          ? CADRE_SPAWN(world, Ranger, cadre_prefab_named(name))
                                          : CADRE_SCENE_FIND(scene, Ranger, name);
                CHECK_EQ(ref.slot != 0, things[i].alive);
                if (ref.slot == 0)
                    continue;
                check_ranger(world, ref, things[i].has);
                if (i < PREFABS)
                    CHECK_OK(CADRE_DELETE(world, Ranger, ref));
                else
                    play(world, ref, &things[i], &random);
                alive += i >= PREFABS && things[i].alive;
            }
            CHECK_OK(cadre_flush(world));
            CHECK(CADRE_COUNT(world, Ranger) == alive && CADRE_COUNT(world, Item) == alive);
        }
        finish(world, scene);
    }
}

int main(void)
{
    RUN(test_fields);
    RUN(test_entities_that_cannot_stay);
    RUN(test_a_long_list);
    RUN(test_packing_quarantine_and_finalizers);
    RUN(test_unnamed);
    RUN(test_shared_prefabs);
    RUN(test_saving_the_file);
    RUN(test_sorting_and_restoring);
    RUN(test_going_back);
    RUN(test_a_restore_that_undoes_a_reload);
    RUN(test_the_state_of_another_game);
    RUN(test_migrating);
    RUN(test_failed_allocations);
    RUN(test_random_edits);
    return 0;
}
