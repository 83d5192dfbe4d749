/* The format, its errors and its limits. */
#include "glade.h"

#include <math.h>

static void test_values(void)
{
    cadre_world *const world = make_world(glade_schema(), 1, NULL);
    cadre_scene *const scene = load_text(world,
        "globals: {Rules: {title: 007, player: ann}}\n"
        "external: tonic\n"
        "entities:\n"
        "  ann:\n"
        "    $is: Ranger\n"
        "    health: 010\n"
        "    at: [1.5, -.inf]\n"
        "    level: 0xFF\n"
        "    name: null\n"
        "    frozen: true\n"
        "    armor: '3'\n"
        "    stock: {wood: 3, 0: 4, $12: 5}\n"
        "    skill: {bow: 1}\n"
        "    loot: tonic\n"
        "    target: $null\n"
        "    seen: bob/items[1]\n"
        "    sprite: {frame: 2, shows: gem}\n"
        "    stats: {small: -128, big: 18446744073709551615, exact: 0.1, brave: true, mood: no,\n"
        "      code: abcd, dice: [1, 2], motto: {$bytes: 41FF00}, route: [[1, 2], {y: 3}]}\n"
        "  bob: {$is: Ranger, id: 77, health: 1, twice: 5, held: {$is: Item, $name: gem, serial: "
        "4},\n"
        "    items: [{worth: 1}, {worth: 2}, loose], target: ann}\n"
        "  loose: Item\n"
        "  red: {$is: Team, flag: banner, rivals: {$bytes: '0000000009000000', $refs: [blue]}}\n"
        "  blue: {$is: Team, flag: banner}\n"
        "  banner: {$is: Flag, team: red}\n");
    const Stats *const stats = OF(Ranger, stats, "ann");
    CHECK(stats->small == -128 && stats->big == UINT64_MAX && stats->exact == 0.1 && stats->brave);
    CHECK(stats->mood == no && memcmp(stats->code, "abcd", 4) == 0 && stats->dice[1] == 2);
    CHECK(stats->motto.length == 3 && memcmp(stats->motto.text, "A\xFF\0", 4) == 0);
    CHECK(stats->route.count == 2 && stats->route.items[0].y == 2 && stats->route.items[1].y == 3);
    CHECK(*OF(Ranger, health, "ann") == 10 && *OF(Ranger, twice, "ann") == 20);
    CHECK(OF(Ranger, at, "ann")->x == 1.5F && OF(Ranger, at, "ann")->y == -INFINITY);
    CHECK(OF(Ranger, level, "ann")->value == 255 && *OF(Ranger, armor, "ann") == 3);
    CHECK(strcmp(OF(Ranger, name, "ann")->text, "null") == 0);
    CHECK(CADRE_HAS(world, Ranger, frozen, CADRE_SCENE_FIND(scene, Ranger, "ann")));
    CHECK(*under_key(world, "stock", "wood", 1) == 3 && *under_key(world, "stock", "12", 1) == 5);
    CHECK(*under_key(world, "skill", "bow", 1) == 1 && *under_key(world, "skill", "bow", 2) == 7);
    CHECK(strcmp(OF(Ranger, loot, "ann")->name, "tonic") == 0);
    CHECK_EQ(OF(Ranger, target, "ann")->slot, 0);
    const ThingRef seen = CADRE_UPGRADE(world, Thing, *OF(Ranger, seen, "ann"));
    CHECK_EQ(*CADRE_GET(world, Item, worth, CADRE_NARROW(Thing, Item, seen)), 2);
    CHECK(handles == 1 && OF(Ranger, sprite, "ann")->frame == 2);
    CHECK_EQ(CADRE_UPGRADE(world, Item, OF(Ranger, sprite, "ann")->shows).slot, SLOT(Item, "gem"));
    CHECK(*OF(Ranger, id, "bob") == 77 && *OF(Ranger, id, "ann") >> 63 &&
          *OF(Ranger, twice, "bob") == 5);
    CHECK(CADRE_SAME(Thing, *OF(Ranger, target, "bob"), CADRE_SCENE_FIND(scene, Thing, "ann")));
    CHECK_EQ(OF(Ranger, items, "bob")->items[2].slot, SLOT(Item, "loose"));
    CHECK(OF(Flag, team, "banner")->slot == 1 && OF(Team, flag, "red")->slot == 1);
    CHECK(OF(Team, rivals, "red")->teams[0].slot == 0 &&
          OF(Team, rivals, "red")->teams[1].slot == 2);
    const Rules *const rules = CADRE_GET_GLOBAL(world, Rules);
    CHECK(rules->gravity == 10 && rules->player.slot == 1 && strcmp(rules->title.text, "007") == 0);

    CHECK_EQ(SLOT(Item, "jem"), 0);
    CHECK_ERROR(world, CADRE_ERROR_UNKNOWN, "a.yaml has no entity 'jem'; did you mean 'gem'?");
    CHECK_EQ(SLOT(Thing, "red"), 0);
    CHECK_ERROR(world, CADRE_ERROR_ARGUMENT, "is a Team, not a Thing");
    finish(world, scene);
}

/* The reader's own way with numbers against the library's. */
static void test_numbers(void)
{
    cadre_world *const world = make_world(glade_schema(), 1, NULL);
    static char text[200000], numbers[1500][40];
    rng random = {5};
    int length = sprintf(text, "entities:\n");
    for (uint32_t i = 0; i < LENGTH(numbers); i++) {
        /* Some lie very near to halfway between two floats. */
        if (i % 2)
            (void)sprintf(numbers[i], "%.*f", 9 + (int)i % 7,
                1 + (2 * rng_below(&random, 1 << 23) + 1) / 16777216.0);
        else
            (void)sprintf(numbers[i], "-%u.%u", rng_next(&random) >> i % 32,
                rng_next(&random) >> i % 31);
        length +=
            sprintf(text + length, "- {$is: Ranger, health: 1, at: {x: %s}, stats: {exact: %s}}\n",
                numbers[i], numbers[i]);
    }
    cadre_scene *const scene = load_text(world, text);
    for (uint32_t i = 0; i < LENGTH(numbers); i++) {
        CHECK(CADRE_GET(world, Ranger, at, (RangerRef){i + 1})->x == strtof(numbers[i], NULL));
        CHECK(CADRE_GET(world, Ranger, stats, (RangerRef){i + 1})->exact ==
              strtod(numbers[i], NULL));
    }
    finish(world, scene);
}

static void test_prefabs(void)
{
    cadre_world *const world = make_world(glade_schema(), 1, NULL);
    cadre_scene *const scene = load_text(world,
        "define: {tough: &tough {health: 9, armor: 2}}\n"
        "prefabs:\n"
        "  elite: {$is: scout, stats: {home: {y: 5}}, $without: [name], armor: null,\n"
        "    stock: {wood: null, ore: 2}, held: {worth: 8}}\n"
        "  scout: {$is: base, <<: *tough, armor: 3, name: Al, stats: {home: [1, 2], dice: [4]},\n"
        "    stock: {wood: 1, ice: 6}, held: {$is: Item, worth: 1, $name: knife}, seen: knife}\n"
        "  base: {$is: Ranger, $abstract: true, level: 2}\n"
        "  fan: {$is: Flag, $abstract: true, team: red}\n"
        "  tank: {$is: Tank, $parts: {left: {$is: Turret, hull: $root, twin: right},\n"
        "    right: {$is: Turret, hull: $parent, twin: left, angle: 4}}}\n"
        "  imp: Boss\n"
        "  ogre: {$is: imp, phase: 2}\n"
        "entities:\n"
        "  e: {$is: elite, health: 4}\n"
        "  t: {$is: tank, $parts: {left: {angle: 9}}}\n"
        "  u: {$is: tank, $parts: {left: null, right: {twin: t/left}}}\n"
        "  red: {$is: Team, flag: f}\n"
        "  crowd: [{$is: fan, $name: f}, fan]\n");
    CHECK(*OF(Ranger, twice, "e") == 8 && OF(Ranger, level, "e")->value == 2);
    CHECK(OF(Ranger, stats, "e")->home.x == 1 && OF(Ranger, stats, "e")->home.y == 5);
    CHECK(!OF(Ranger, name, "e") && !OF(Ranger, armor, "e") && *OF(Item, worth, "e/knife") == 8);
    CHECK(!under_key(world, "stock", "wood", 1) && *under_key(world, "stock", "ice", 1) == 6);
    CHECK(*OF(Turret, angle, "t/left") == 9 && *OF(Turret, angle, "t/right") == 4);
    CHECK_EQ(OF(Turret, twin, "u/right")->slot, SLOT(Turret, "t/left"));
    CHECK(CADRE_COUNT(world, Turret) == 3 && CADRE_COUNT(world, Flag) == 2);
    CHECK(!has_prefab(world, "base") && has_prefab(world, "imp") && has_prefab(world, "ogre"));

    const RangerRef scout = CADRE_SPAWN(world, Ranger, cadre_prefab_named("scout"));
    CHECK(*CADRE_GET(world, Ranger, twice, scout) == 18 &&
          *CADRE_GET(world, Ranger, armor, scout) == 3);
    CHECK(CADRE_SAME(Thing, *CADRE_GET(world, Ranger, held, scout),
        CADRE_UPGRADE(world, Thing, *CADRE_GET(world, Ranger, seen, scout))));
    CHECK_EQ(*under_key(world, "stock", "wood", scout.slot), 1);
    CHECK_EQ(CADRE_SPAWN(world, Tank, cadre_prefab_named("tank")).slot, 3);
    CHECK_EQ(CADRE_COUNT(world, Turret), 5);
    CHECK_VALID(world);
    finish(world, scene);
}

static void test_includes(void)
{
    static const char *const files[] = {"levels/one.yaml",
        "{include: [../lib/gems.yaml, ./more.yaml], globals: {Rules: {score: 2}}}",
        "levels/more.yaml",
        "{\"include\": \"x/../../lib/gems.yaml\",\n\t\"entities\":{\"b\":{\"$is\":\"gem\"}}}",
        "lib/gems.yaml",
        ("\xEF\xBB\xBFprefabs: {gem: {$is: Item, worth: 5}}\r\nentities: {a: gem}\r\n"
         "globals: {Rules: {score: 1, gravity: 3}}\r\nkeys: {Ranger: {stock: {ore: 9}}}\r\n"),
        NULL};
    memcpy(shelf, files, sizeof files);
    cadre_world *const world = make_world(glade_schema(), 1, NULL);
    cadre_scene *const scene = cadre_scene_load_with(world, "levels/one.yaml", &shelved);
    CHECK(scene && SLOT(Item, "a") == 1 && *OF(Item, worth, "b") == 5 &&
          CADRE_COUNT(world, Item) == 2);
    CHECK(CADRE_GET_GLOBAL(world, Rules)->score == 2 &&
          CADRE_GET_GLOBAL(world, Rules)->gravity == 3);
    CHECK(strcmp(cadre_scene_file_at(scene, 1), "lib/gems.yaml") == 0 &&
          !cadre_scene_file_at(scene, 3));
    CHECK_CONTAINS(cadre_key_name(world,
                       cadre_component_find(world, cadre_archetype_find(world, "Ranger"), "stock"),
                       9),
        "ore");

    CHECK(!cadre_scene_load_memory(world, "m", "include: b", 10, NULL));
    CHECK_ERROR(world, CADRE_ERROR_IO, "m:1:10: cannot read 'b': a scene from memory needs");
    CHECK(!cadre_scene_load(world, "no such scene.yaml"));
    CHECK_ERROR(world, CADRE_ERROR_IO, "no such scene.yaml: cannot read the file: ");
    finish(world, scene);
}

static void check_refusal(cadre_world *world, const char *text, const char *message)
{
    const uint64_t hash = cadre_hash(world);
    CHECK(!try_text(world, text));
    CHECK_CONTAINS(heard, message);
    if (heard_count != 1)
        check_failed(__FILE__, __LINE__, "more than one error:\n%s", heard);
    CHECK(cadre_hash(world) == hash && !has_prefab(world, "p"));
    CHECK_VALID(world);
}

#define RANGER(more) "entities: {r: {$is: Ranger, health: 1,\n" more "}}"

static void test_errors(void)
{
    static const char *const cases[][2] = {
        {"", "a.yaml:1:1: the file is empty"},
        {"# only this\n---\n", "the file is empty"},
        {"{}\n---\n{}", "a.yaml:3:1: a scene is one document"},
        {"[]", "expected a mapping of sections"},
        {"entities: {a: [\n", "a.yaml:2:1: did not find expected node"},
        {"a: b\nc: \xFF", "a.yaml:2:4: invalid leading UTF-8"},
        {"version: 2", "expected version 1"},
        {"entites: {}", "1:1: the key 'entites' has no meaning here; did you mean 'entities'?"},
        {"define: [&cat 1, *cut]", "1:18: no anchor 'cut' comes before this; did you mean 'cat'?"},
        {"define: &a [*a]", "inside its own anchor"},
        {"define: !thing 1", "no tag '!thing'"},
        {"include: b.yaml", "b.yaml:1:10: a circle of files: a.yaml -> b.yaml -> a.yaml"},
        {"include: [c.yaml, c.yaml]\nentities: [gem]", "1:11: cannot read 'c.yaml'"},
        {"prefabs: {p: q, q: {$is: p}}\nentities: [p, q]",
            "1:14: a circle of variants: p -> q -> p"},
        {"prefabs: {p: {$is: Ranger, health: 1, held: {$is: p}}}", "a circle of parts"},
        {"prefabs: {p: {$is: Item, worth: x}}\nentities: [p, p]",
            "1:33: Item.worth: expected an integer, but found 'x'"},
        {"prefabs: {Item: Tank}", "has the name of an archetype"},
        {"prefabs: {p: {$is: Ranger, health: 1, id: 4}}", "cannot give an id"},
        {"prefabs: {p: {$is: Flag, team: t}}", "a prefab refers only to its own parts"},
        {"prefabs: {p: {$is: Tank, $parts: {a: Item}}}", "1:38: a part of a prefab must be owned"},
        {"entities: [Tnak]", "no archetype or prefab 'Tnak'; did you mean 'Tank'?"},
        {"entities: [Thing]", "is a family"},
        {"entities: [{worth: 1}]", "expected '$is'"},
        {"entities: [Ranger]", "1:12: a Ranger must be given 'health'"},
        {"entities: [Flag]", "must be given 'team'"},
        {"entities: [{$is: Flag, team: ~}]", "cannot be null"},
        {"entities: {a/b: Item}", "a name that has no '/'"},
        {"entities: {a: Item,\n b: [{$is: Item, $name: a}]}",
            "2:25: the name 'a' is given twice; the other is at a.yaml:1"},
        {"entities: [{$is: Item, serial: 1},\n {$is: Item, serial: 1}]",
            "2:2: 'serial' must be unique"},
        {"prefabs: {p: Item}\nentities: [{$is: p, serial: 5}]",
            "another entity of the world has '5'"},
        {"entities: [&a {$is: Ranger, health: 1, id: 3}, *a]", "'id' must be unique"},
        {"prefabs: {p: Item}\nentities: [Boss, Boss]", "Boss"},
        {"globals: {Rulez: {}}", "no global 'Rulez'; did you mean 'Rules'?"},
        {"keys: {Ranger: {stock: {a: 1, b: 1}}}", "given twice"},
        {RANGER("health: 2"), "2:1: the key 'health' is given twice; the first is on line 1"},
        {RANGER("armour: 2"), "2:1: Ranger has no component 'armour'; did you mean 'armor'?"},
        {RANGER("$part: {}"), "did you mean '$parts'?"},
        {RANGER("armor: "), "expected an integer, but found nothing"},
        {RANGER("armor: 1.5"), "expected an integer"},
        {RANGER("level: 256"),
            "2:8: Ranger.level.value: 256 does not fit: expected an integer from 0 to 255"},
        {RANGER("at: [1e39, 0]"), "too large for a float"},
        {RANGER("at: [1]"), "expected the fields of Vec (x, y), as a mapping or a list of 2"},
        {RANGER("frozen: yes"), "expected true or false"},
        {RANGER("$without: at"), "always present"},
        {RANGER("stats: {route: [{z: 1}]}"), "Ranger.stats.route[0]: Vec has no field 'z'"},
        {RANGER("stats: {mood: ANGY}"), "did you mean 'ANGRY'?"},
        {RANGER("stats: {code: abcde}"), "at most 4 bytes"},
        {RANGER("stats: {dice: [1, 2, 3, 4]}"), "at most 3 items"},
        {RANGER("stock: {1: 1, 01: 2}"), "given twice"},
        {RANGER("loot: gold"), "there is no prefab 'gold'"},
        {RANGER("target: s"), "2:9: Ranger.target: there is no entity 's'; did you mean 'r'?"},
        {RANGER("target: r/hat"), "there is no part 'hat'"},
        {RANGER("target: {$is: Item}"), "only what is owned"},
        {RANGER("held: {$is: Tank}"), "expected one of Item,"},
        {RANGER("held: r"), "a circle of owners"},
        {RANGER("items: [{$name: i}, i]"), "'i' already has an owner"},
    };
    static const char *const files[] = {"b.yaml", "include: a.yaml", NULL};
    memcpy(shelf, files, sizeof files);
    cadre_world *const world = make_world(glade_schema(), 1, NULL);
    cadre_scene *const scene = load_text(world, "entities: [{$is: Item, serial: 5}]");
    for (uint32_t i = 0; i < LENGTH(cases); i++) {
        check_refusal(world, cases[i][0], cases[i][1]);
    }
    finish(world, scene);
}

/* The log hides no error that differs from another only in its digits. */
static void test_all_errors_at_once(void)
{
    static const char text[] = "entities:\n- {$is: Flag, team: t}\n- {$is: Item, worth: x}\n"
                               "- {$is: Item, worth: x}\nprefabs: {p: Itme}";
    int logged = 0;
    cadre_schema *const schema = glade_schema();
    cadre_world *const world = cadre_world_create(schema,
        &(cadre_world_desc){.threads = 1, .log = quiet_log, .log_context = &logged}, NULL);
    cadre_schema_destroy(schema);
    for (int round = 1; round <= 2; round++) {
        CHECK(!cadre_scene_load_memory(world, "a", text, sizeof text - 1, NULL));
        CHECK_EQ(logged, 4 * round);
    }
    CHECK_ERROR(world, CADRE_ERROR_UNKNOWN,
        "a:2:21: Flag.team: there is no entity 't' (and 3 more)");

    static const char *const files[] = {"bad", text, "good",
        ("prefabs: {t: {$is: Tank, $parts: {a: {$is: Turret, hull: $root}}}}\n"
         "entities: [t, {$is: Ranger, health: 1, stock: {a: 1}, items: [{worth: 1}], sprite: "
         "{frame: 1}}]"),
        NULL};
    memcpy(shelf, files, sizeof files);
    CHECK_OK(cadre_scene_check(world, "good", &shelved));
    CHECK(CADRE_COUNT(world, Tank) == 0 && !has_prefab(world, "t"));

    /* A save has enough of the schema. */
    static unsigned char bytes[8192];
    size_t size;
    CHECK_OK(cadre_save_memory(world, bytes, sizeof bytes, &size));
    cadre_world *const save =
        cadre_world_open_memory(bytes, size, &(cadre_world_desc){.log = quiet_log}, NULL);
    heard_count = 0;
    CHECK_OK(cadre_scene_check(save, "good", &shelved));
    CHECK(cadre_scene_check(save, "bad", &shelved) == CADRE_ERROR_UNKNOWN && heard_count == 4);
    CHECK(!cadre_scene_load_with(save, "good", &shelved));
    CHECK_ERROR(save, CADRE_ERROR_READ_ONLY, "cadre_scene_load_with");
    cadre_world_destroy(save);
    finish(world, NULL);
}

static void test_limits(void)
{
    static char text[1 << 18];
    cadre_world *const world = make_world(glade_schema(), 1, NULL);
    memset(text, '[', sizeof text - 1);
    check_refusal(world, text, "1:129: this is nested more than 128 levels deep");

    int length = sprintf(text, "define:\n- &a0 [x, x]\n");
    for (int i = 1; i < 60; i++)
        length += sprintf(text + length, "- &a%d [*a%d, *a%d]\n", i, i - 1, i - 1);
    check_refusal(world, text, "aliases expand to more than");

    length = sprintf(text, "prefabs:\n  p0: Item\n");
    for (int i = 1; i < 5000; i++)
        length += sprintf(text + length, "  p%d: p%d\n", i, i - 1);
    check_refusal(world, text, "a.yaml:34:8: a chain of variants is limited to 32");

    for (int levels = 11; levels <= 40; levels += 29) {
        length = sprintf(text, "prefabs:\n  p0: Item\n");
        for (int i = 1; i <= levels; i++)
            length += sprintf(text + length,
                "  p%d: {$is: Item, $abstract: true, $parts: {a: p%d, b: p%d}}\n", i, i - 1, i - 1);
        length += sprintf(text + length, "entities:\n");
        for (int i = 0; i < 2000; i++)
            length += sprintf(text + length, "- p11\n");
        check_refusal(world, text,
            levels == 11 ? "the scene expands to more than" : "the prefabs expand to more than");
    }
    finish(world, NULL);
}

static char *repeat(char *at, const char *piece, int count)
{
    while (count-- > 0)
        at += sprintf(at, "%s", piece);
    return at;
}

/* Each would take minutes or gigabytes if it were expanded before it was counted. */
static void test_quick_refusals(void)
{
    static const char *const prefabs[][3] = {{"{$is: Tank, $parts: {a: ", "kkkkkkk", "}}"},
        {"{$is: Tank, $parts: {? ", "kkkkkkk", " : null}}"},
        {"{$is: Ranger, health: 1, stock: {? ", "kkkkkkk", " : 1}}"},
        {"{$is: Ranger, health: 1, $without: [", "armor,", "]}"},
        {"{$is: Ranger, health: 1, stats: {route: [", "[1,1],", "]}}"}};
    static const char *const copies[] = {
        "p,", "{$is: Tank, $parts: {a: p}},", "{$is: Ranger, health: 1, held: {$is: p}},"};
    static char text[1 << 19];
    test_heap heap = {0};
    cadre_world *const world = make_world(glade_schema(), 1, &heap);
    for (int i = 0; i < 5; i++) {
        char *at =
            repeat(text + sprintf(text, "prefabs: {p: %s", prefabs[i][0]), prefabs[i][1], 30000);
        at += sprintf(at, "%s}\nentities: [", prefabs[i][2]);
        repeat(repeat(at, copies[i % 3], 6000), "]", 1);
        const size_t calls = heap.calls;
        CHECK(!try_text(world, text) && heap.calls - calls < 300);
        CHECK_CONTAINS(heard, "the scene expands to more than 1024 MiB");
    }

    char *at = repeat(repeat(text, "entities:\n  a: &a [", 1), "Item,", 5000);
    for (int i = 0; i < 1000; i++)
        at += sprintf(at, "%s  a%d: *a\n", i == 0 ? "]\n" : "", i);
    check_refusal(world, text, "a.yaml:2:3: the scene expands to more than 4194304 entities");
    finish(world, NULL);
}

/* Each file has the path of its number, and the one at 0 includes the others. */
static bool read_numbered(void *context, const char *path, const cadre_writer *to)
{
    char text[16] = "include: [";
    const int count = *(const int *)context;
    if (strcmp(path, "0") != 0)
        return to->write(to->context, "{}", 2);
    if (count == 0)
        return to->write(to->context, text, ((size_t)256 << 20) + 1); /* refused unread */
    bool whole = true;
    for (int i = 1; i <= count; i++) {
        whole &= to->write(to->context, text, strlen(text));
        (void)snprintf(text, sizeof text, "%d,", i);
    }
    return whole && to->write(to->context, "]", 1);
}

static void test_limits_of_files_and_errors(void)
{
    cadre_world *const world = make_world(glade_schema(), 1, NULL);
    int count = 4096;
    const cadre_scene_options options = {read_numbered, hear, &count};
    CHECK_OK(cadre_scene_check(world, "0", &options));
    count++;
    CHECK(!cadre_scene_load_with(world, "0", &options));
    CHECK_ERROR(world, CADRE_ERROR_LIMIT, "limited to 4096 files");
    count = 0;
    CHECK(!cadre_scene_load_with(world, "0", &options));
    CHECK_ERROR(world, CADRE_ERROR_LIMIT, "limited to 256 MiB");

    static char text[1 << 16];
    repeat(repeat(repeat(text, "entities: [", 1), "[],", 12000), "]", 1);
    CHECK(!try_text(world, text) && heard_count == 10001);
    finish(world, NULL);
}

/* As Python's json.dump writes it. */
static void test_json(void)
{
    cadre_world *const world = make_world(glade_schema(), 1, NULL);
    cadre_scene *const scene = load_text(world,
        "{\n\t\"entities\": {\n\t\t\"a\": {\n\t\t\t\"$is\": \"Ranger\",\n\t\t\t\"health\": 1,\n"
        "\t\t\t\"at\": [-Infinity, NaN],\n\t\t\t\"name\": \"\\u00e9\\/\"\n\t\t}\n\t}\n}");
    CHECK(OF(Ranger, at, "a")->x == -INFINITY && isnan(OF(Ranger, at, "a")->y));
    CHECK(strcmp(OF(Ranger, name, "a")->text, "\xC3\xA9/") == 0);
    check_refusal(world, "{\n\t\"define\": \"\\ud83d\\ude00\"\n}", "ensure_ascii=False");
    check_refusal(world, "{\n\t\"define\": \"C:\\Users\"\n}", "a backslash is written");
    check_refusal(world, "{\n\t\"define\": \"a\"\n\t\"keys\": {}\n}", "close the bracket");
    check_refusal(world, "entities: [{$is: Tank, parts: {}}]", "did you mean '$parts'?");
    finish(world, scene);
}

int main(void)
{
    RUN(test_values);
    RUN(test_numbers);
    RUN(test_prefabs);
    RUN(test_includes);
    RUN(test_errors);
    RUN(test_all_errors_at_once);
    RUN(test_limits);
    RUN(test_quick_refusals);
    RUN(test_limits_of_files_and_errors);
    RUN(test_json);
    return 0;
}
