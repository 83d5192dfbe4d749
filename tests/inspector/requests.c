/* The requests about the present: their forms, a model of each list, and the world's life. */
#include "common/threads.h"

#include "client.h"

#define DONE(reply) CHECK_JSON(reply, "", "{}")

static const char *const reads[] = {"'schema'", "'archetypes'", "'cells'", "'schedule'",
    "'rows','query':'Thing: parent'", "'rows','query':'Ship','sort':'name','descending':true",
    "'rows','query':'Ship','sort':'route.stops[1]'", "'entity','entity':'Port:2:0'",
    "'get','entity':'Ship:1:0','field':'route'", "'holders','entity':'Port:1:0'",
    "'tree','field':'parent'", "'tree','field':'parent','parent':'Ship:4:0'",
    "'points','query':'Drop','x':'position.x','y':'position.y','color':'salty','limit':5"};

static const char *const changes[] = {"'set','entity':'Ship:1:0','field':'name','text':'`Odyssey`'",
    "'set','entity':'Ship:1:0','field':'route.stops[1]','target':'Port:3:0'",
    "'set','global':'Weather','field':'forecast','text':'`gale`'",
    "'add','entity':'Port:3:0','field':'stock[9]'",
    "'remove','entity':'Ship:1:0','field':'leaking'",
    "'create','archetype':'Port','values':{'name':'`Oslo`','stock[iron]':'4','stock[8]':'2'}",
    "'clone','entity':'Ship:5:0'", "'spawn','prefab':'heavy crate'", "'delete','entity':'Ship:3:0'",
    "'enable','system':'sail','enabled':false"};

static void check_values(client *c)
{
    json_t *reply = ask(c, "'rows','query':'Port'");
    CHECK_JSON(reply, "rows.0.values.tide", "0.1");
    CHECK_JSON(reply, "rows.1.values.tide", "'NaN'");
    CHECK_JSON(reply, "rows.2.values.tide", "'-Infinity'");
    CHECK_JSON(reply, "rows.2.values.name.hex", "'4e6f7420ff205554462d38'");
    CHECK_JSON(reply, "rows.2.values.stock", "[{'key':0,'name':'iron','value':10}]");
    CHECK(strcmp(json_string_value(at(reply, "rows.1.values.name")), HARBOUR_MARKUP) == 0);
    reply = ask(c, "'entity','entity':'Ship:2:0'");
    CHECK_JSON(reply, "components.0.value", "'18446744073709551614'");
    CHECK_JSON(reply, "components.5", "{'name':'mood','field':'mood','value':'HURRIED'}");
    CHECK_JSON(reply, "components.8.value", "{'entity':'Ship:1:0','slot':1,'label':'Argo'}");
    CHECK_JSON(ask(c, "'rows','query':'Crate: debt'"), "rows.0.values.debt",
        "'-9223372036854775805'");
    CHECK_JSON(ask(c, "'get','global':'Ledger','field':'coins'"), "value", "'9007199254740993'");
    CHECK_JSON(ask(c, "'get','entity':'Ship:1:0','field':'route'"), "text",
        "'{stops: [Port 1, Port 2], depths: [5, -6, 0], code: `NW`}'");
    CHECK_JSON(ask(c, "'get','entity':'Port:1:0','field':'stock[`<u>tea</u>`]'"), "value", "5");
    CHECK_JSON(ask(c, "'holders','entity':'Sailor:3:0'"), "holders",
        "[{'kind':'entity','name':'Ship','field':'captain','rule':'clear','owns':true,"
        "'link':{'entity':'Ship:3:0','slot':3,'label':'Calypso'}}]");
    CHECK_JSON(ask(c, "'holders','entity':'Port:1:0','offset':7"), "holders.0.name", "'Weather'");
    reply = ask(c, "'schema'");
    CHECK_JSON(reply, "hierarchies.0", "{'field':'parent','archetypes':['Ship','Crate']}");
    CHECK_JSON(reply, "types.ThingRef.targets", "['Port','Ship','Crate']");
    CHECK_JSON(ask(c, "'archetypes'"), "archetypes.1.count", "12");
    reply = ask(c, "'tree','field':'parent','parent':'Ship:4:0','offset':1,'limit':1");
    CHECK_JSON(reply, "nodes", "[{'entity':'Crate:5:0','slot':5,'children':0}]");
    CHECK_JSON(reply, "path.0.label", "'Aden'");
    CHECK_JSON(reply, "total", "3");
    CHECK_JSON(ask(c, "'tree','field':'parent','parent':'Ship:4:0','find':'Crate:6:0'"), "position",
        "2");
    CHECK(!at(ask(c, "'tree','field':'parent','parent':'Ship:4:0','find':'Ship:6:0'"), "position"));
    CHECK_JSON(ask(c, "'tree','field':'parent','limit':1,'find':'Port:3:0'"), "position", "2");
    CHECK(!at(ask(c, "'tree','field':'parent','find':'Ship:3:0'"), "position"));
    CHECK_JSON(ask(c, "'rows','query':'Ship','sort':'id'"), "rows.0.label", "'Lusitania'");
}

static void test_values_survive_in_a_world_and_its_save(void)
{
    client live, saved;
    client_start(&live, 50, NULL);
    check_values(&live);
    byte_buffer save = {0};
    const cadre_writer writer = buffer_writer(&save);
    CHECK_OK(cadre_save_to(live.world, &writer));
    client_attach(&saved, cadre_world_open_memory(save.data, save.size, NULL, NULL), true);
    CHECK_JSON(ask(&saved, "'status'"), "source", "'save'");
    /* A save keeps no rules, and no families but the members in its types. */
    for (size_t i = 5; i < LENGTH(reads); i++) {
        if (!strstr(reads[i], "holders"))
            CHECK(json_equal(ask(&live, "%s", reads[i]), ask(&saved, "%s", reads[i])));
    }
    for (size_t i = 0; i < 4; i++)
        CHECK(!at(ask(&saved, "%s", reads[i]), "error"));
    CHECK_JSON(ask(&saved, "'holders','entity':'Port:1:0'"), "total", "8");
    CHECK(at(saved.reply, "holders.0.owns") && !at(saved.reply, "holders.0.rule"));
    for (size_t i = 0; i < LENGTH(changes); i++)
        CHECK_REFUSAL(ask(&saved, "%s", changes[i]), "READ_ONLY", "save");
    buffer_free(&save);
    client_stop(&saved);
    client_stop(&live);
}

static void test_long_values_are_cut(void)
{
    client c;
    client_start(&c, 0, NULL);
    const ShipRef ship = {1};
    Route *const route = CADRE_EDIT(c.world, Ship, route, ship);
    cadre_string *const name = CADRE_EDIT(c.world, Ship, name, ship);
    for (int i = 0; i < 20000; i++) {
        CHECK_OK(CADRE_PUSH(Ports, &route->stops, (PortRef){0}));
        CHECK_OK(cadre_string_append(name, "ééé"));
    }
    json_t *const row = at(ask(&c, "'rows','query':'Ship'"), "rows.0");
    CHECK_JSON(row, "values.name", "{'omitted':120004}");
    json_t *const stops = at(row, "values.route.stops");
    const size_t shown = json_array_size(stops) - 1;
    CHECK(shown > 8 && shown < 64);
    CHECK_EQ(json_integer_value(at(json_array_get(stops, shown), "omitted")), 20002 - shown);
    CHECK_EQ(json_string_length(at(row, "label")), 60);
    CHECK(!at(ask(&c, "'get','entity':'Ship:1:0','field':'route'"), "text"));
    client_stop(&c);
}

static void test_looking_leaves_no_trace(void)
{
    int logged = 0;
    cadre_schema *const schema = harbour_schema();
    cadre_world *const world = cadre_world_create(schema,
        &(cadre_world_desc){.threads = 1, .log = quiet_log, .log_context = &logged}, NULL);
    cadre_schema_destroy(schema);
    harbour_populate(world, 50);
#ifndef _WIN32
    (void)signal(SIGPIPE, SIG_DFL);
#endif
    client c;
    client_attach(&c, world, false);
#ifndef _WIN32
    CHECK(signal(SIGPIPE, SIG_DFL) == SIG_DFL);
#endif
    const uint64_t hash = cadre_hash(world);
    const uint32_t queries = cadre_get_query_stats(world).queries;
    for (size_t i = 0; i < LENGTH(reads); i++)
        CHECK(!at(ask(&c, "%s", reads[i]), "error"));
    for (size_t i = 0; i < LENGTH(changes); i++)
        CHECK_REFUSAL(ask(&c, "%s", changes[i]), "READ_ONLY", ".allow_changes");
    CHECK_REFUSAL(ask(&c, "'rows','query':'Ship: helth'"), "UNKNOWN", "did you mean 'health'");
    CHECK_JSON(c.reply, "error.position", "6");
    CHECK(cadre_hash(world) == hash);
    CHECK_EQ(cadre_get_query_stats(world).queries, queries);
    CHECK_EQ(logged, 0);
    CHECK_OK(cadre_last_error(world)->status);

    CHECK_OK(cadre_tick(world));
    json_t *const schedule = ask(&c, "'schedule'");
    CHECK_JSON(schedule, "systems.2.runs", "1");
    CHECK_JSON(schedule, "systems.2.writes", "['Ship.position']");
    CHECK_JSON(schedule, "edges.3",
        "{'from':3,'to':4,'thing':'Ship.health','first':'write','then':'read'}");
    cadre_inspector_stop(c.inspector);
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(cadre_system_describe(world, 2).runs, 1);

    /* The program's own timings outlast a client's. */
    client_stop(&(client){.bytes = c.bytes, .reply = c.reply});
    client_attach(&c, world, false);
    ask(&c, "'schedule'");
    CHECK_OK(cadre_set_profiler(world, &(cadre_profiler){.timings = true}));
    cadre_inspector_stop(c.inspector);
    c.inspector = NULL;
    CHECK_OK(cadre_tick(world));
    CHECK_EQ(cadre_system_describe(world, 2).runs, 1);
    client_stop(&c);
}

static void test_a_history_that_fails_is_no_error_of_the_program(void)
{
    static test_heap heap;
    int logged = 0;
    cadre_schema *const schema = harbour_schema();
    cadre_world *const world = cadre_world_create(schema,
        &(cadre_world_desc){.threads = 1,
            .allocator = test_allocator(&heap),
            .log = quiet_log,
            .log_context = &logged},
        NULL);
    cadre_schema_destroy(schema);
    client c = {.world = world,
        .inspector = cadre_inspector_start(world, &(cadre_inspector_options){.quiet = true})};
    harbour_populate(world, 500);
    heap.fail_at = heap.calls + 1; /* in recording what the host has done */
    CHECK_OK(cadre_tick(world));
    CHECK(at(ask(&c, "'status'"), "history.error"));
    cadre_inspector_stop(c.inspector);
    c.inspector = NULL;
    CHECK_EQ(logged, 0);
    CHECK_OK(cadre_last_error(world)->status);
    client_stop(&c);
}

static void test_refusals_say_why_and_change_nothing(void)
{
    static const char *const cases[][3] = {{"'nonsense'", "UNKNOWN", "no request 'nonsense'"},
        {"7", "ARGUMENT", "its name in"}, {"'status',", "SYNTAX", "not JSON"},
        {"'status','a':[[[[[[[[]]]]]]]]", "LIMIT", "8 deep"},
        {"'rows'", "ARGUMENT", "'query' must be a string"},
        {"'rows','query':'Ship','limit':501", "LIMIT", "at most 500"},
        {"'rows','query':'Ship','offset':-1", "ARGUMENT", "whole number"},
        {"'rows','query':'Ship','sort':'position'", "ARGUMENT", "as a whole"},
        {"'rows','query':'Ship','sort':'position.z'", "UNKNOWN", "no field 'z'"},
        {"'rows','query':'Port','sort':'stock'", "SYNTAX", "needs a key"},
        {"'rows','query':'Ship','tick':9", "", "history"},
        {"'entity','entity':'Ship:1:9'", "REFERENCE", "does not exist"},
        {"'entity','entity':'Thing:1:0'", "REFERENCE", "does not exist"},
        {"'entity','entity':'Ship:4294967297:0'", "SYNTAX", "must name an entity"},
        {"'tree','field':'health'", "UNKNOWN", "one strong reference"},
        {"'points','query':'Ship','x':'name','y':'health'", "ARGUMENT", "must name a number"},
        {"'points','query':'Ship','x':'health','y':'health','width':0", "LIMIT", "bins"},
        {"'points','query':'Ship','x':'health','y':'health','bounds':[1,0,0,1]", "", "lesser"},
        {"'set','entity':'Ship:1:0','field':'mood','text':'CALN'", "UNKNOWN", "did you mean"},
        {"'set','entity':'Crate:1:0','field':'weight','text':'256'", "LIMIT", "256"},
        {"'set','entity':'Ship:1:0','field':'id','text':'5'", "", "id"},
        {"'set','entity':'Ship:1:0','field':'captain','target':'Sailor:2:0'", "", "own"},
        {"'set','entity':'Ship:1:0','field':'captain','target':'Port:1:0'", "", "Sailor"},
        {"'set','entity':'Ship:1:0','field':'route.stops[0]','text':'Port 9'", "REFERENCE", "9"},
        {"'set','entity':'Ship:2:0','field':'route.code','text':'`S`'", "", "add it"},
        {"'set','global':'Weather','field':'eye','text':'Port 9'", "REFERENCE", "no Port 9"},
        {"'remove','entity':'Ship:1:0','field':'health'", "", "health"},
        {"'create','archetype':'Sailor'", "ARGUMENT", "must be given 'name'"},
        {"'create','archetype':'Thing'", "ARGUMENT", "family"},
        {"'create','archetype':'Port','values':{'name':'`A`','tide':'x'}", "SYNTAX", "tide: "},
        {"'spawn','prefab':'light crate'", "UNKNOWN", "no prefab"},
        {"'enable','system':'sale'", "UNKNOWN", "did you mean 'sail'"}};
    client c;
    client_start(&c, 0, NULL);
    const uint64_t hash = cadre_hash(c.world);
    for (size_t i = 0; i < LENGTH(cases); i++) {
        CHECK_REFUSAL(ask(&c, "%s", cases[i][0]), cases[i][1], cases[i][2]);
        CHECK(cadre_hash(c.world) == hash);
    }
    CHECK_OK(cadre_tick(c.world));
    client_stop(&c);
}

static void check_changed(client *c)
{
    cadre_world *const world = c->world;
    const ShipRef first = {1};
    CHECK_CONTAINS(cadre_string_text(CADRE_GET(world, Ship, name, first)), "Odyssey");
    CHECK_EQ(CADRE_GET(world, Ship, route, first)->stops.items[1].slot, 3);
    CHECK_CONTAINS(cadre_string_text(&CADRE_GET_GLOBAL(world, Weather)->forecast), "gale");
    CHECK(!CADRE_HAS(world, Ship, leaking, first) && !cadre_system_describe(world, 2).enabled);
    CHECK_JSON(ask(c, "'rows','query':'Port: stock[8]'"), "rows.0.values.stock",
        "[{'key':0,'name':'iron','value':4},{'key':8,'value':2}]");
    CHECK_JSON(ask(c, "'rows','query':'Port: stock[9]'"), "rows.0.slot", "3");
    CHECK_JSON(ask(c, "'rows','query':'Crate','sort':'weight','descending':true"),
        "rows.0.values.weight", "99");
    CHECK_EQ(CADRE_COUNT(world, Sailor), 13);
    CHECK_JSON(ask(c, "'entity','entity':'Ship:3:0'"), "deleting", "true");
    CHECK_OK(cadre_tick(world));
    CHECK_REFUSAL(ask(c, "'entity','entity':'Ship:3:0'"), "REFERENCE", "does not exist");
    CHECK_JSON(ask(c, "'get','entity':'Ship:4:0','field':'rival'"), "value",
        "{'entity':'Ship:3:0','slot':0}");
    DONE(ask(c, "'set','entity':'Ship:4:0','field':'rival','target':'Ship:9:0'"));
    CHECK_JSON(ask(c, "'get','entity':'Ship:4:0','field':'rival'"), "value.slot", "9");
    DONE(ask(c, "'set','entity':'Ship:4:0','field':'parent','target':null"));
    CHECK_JSON(ask(c, "'tree','field':'parent'"), "total", "6");
    CHECK_VALID(world);
}

/* Fails each allocation of a request in turn, until it is answered. */
static void ask_through_failures(client *c, test_heap *heap, const char *request)
{
    const uint64_t hash = cadre_hash(c->world);
    for (size_t nth = 1;; nth++) {
        const size_t failures = heap->failures;
        heap->fail_at = heap->calls + nth;
        json_t *const reply = ask(c, "%s", request);
        heap->fail_at = 0;
        if (!at(reply, "error"))
            return;
        CHECK_REFUSAL(reply, "MEMORY", "memory");
        CHECK(heap->failures != failures && cadre_hash(c->world) == hash);
    }
}

static void test_changes_are_whole_whatever_allocation_fails(void)
{
    test_heap heap = {0};
    client c;
    client_start(&c, 50, &heap);
    for (size_t i = 0; i < LENGTH(reads); i++)
        ask_through_failures(&c, &heap, reads[i]);
    for (size_t i = 0; i < LENGTH(changes); i++)
        ask_through_failures(&c, &heap, changes[i]);
    check_changed(&c);
    cadre_inspector_stop(c.inspector);
    c.inspector = NULL;
    for (size_t nth = 1; !c.inspector; nth++) {
        heap.fail_at = heap.calls + nth;
        c.inspector = cadre_inspector_start(c.world,
            &(cadre_inspector_options){.no_history = true, .quiet = true});
        heap.fail_at = 0;
        if (!c.inspector)
            CHECK_ERROR(c.world, CADRE_ERROR_MEMORY, "memory");
    }
    client_stop(&c);
    CHECK_EQ(heap.blocks, 0);
}

static size_t json_calls, json_fail_at;

static void *allocate_json(size_t size)
{
    return ++json_calls == json_fail_at ? NULL : malloc(size);
}

/* Each reply is built with some of Jansson's allocations failing. A leak shows under ASan. */
static void test_replies_survive_the_heap(void)
{
    client c;
    client_start(&c, 10, NULL);
    rng random = {5};
    json_set_alloc_funcs(allocate_json, free);
    for (size_t i = 0; i < 20 * LENGTH(reads); i++) {
        char whole[256], text[512];
        (void)snprintf(whole, sizeof whole, "{'request':%s}", reads[i % LENGTH(reads)]);
        requote(whole, text);
        const cadre_writer writer = buffer_writer(&c.bytes);
        buffer_clear(&c.bytes);
        /* Past the parsing of the request, whose failures are Jansson's own affair. */
        json_calls = 0;
        json_decref(json_loads(text, 0, NULL));
        json_fail_at = 2 * json_calls + 1 + rng_below(&random, i % 2 ? 40 : 600);
        const bool written =
            cadre_unstable_inspector_ask(c.inspector, text, strlen(text), &writer, NULL);
        CHECK(written || json_calls >= json_fail_at);
        json_fail_at = 0;
    }
    check_values(&c);
    json_set_alloc_funcs(malloc, free);
    client_stop(&c);
}

/* ---- Lists against a model ---- */

typedef struct model_row {
    double key; /* NaN if it has none */
    uint32_t member, slot;
} model_row;

static int compare_rows(const void *left, const void *right)
{
    const model_row *const a = left, *const b = right;
    if (isnan(a->key) != isnan(b->key))
        return isnan(a->key) ? 1 : -1;
    if (a->key < b->key || a->key > b->key)
        return a->key < b->key ? -1 : 1;
    return a->member != b->member ? (a->member < b->member ? -1 : 1) : (a->slot < b->slot ? -1 : 1);
}

static void churn(cadre_world *world, rng *random, uint32_t births)
{
    for (uint32_t i = 0; i < births; i++) {
        const float x = rng_below(random, 20) ? (float)rng_below(random, 200) - 100 : NAN;
        const CrateRef crate =
            CADRE_CREATE(world, Crate, .position = {x, (float)rng_below(random, 64)});
        if (rng_below(random, 3) == 0)
            CADRE_SET(world, Crate, debt, crate, (int64_t)rng_below(random, 90) - 45);
        if (rng_below(random, 2) == 0)
            CADRE_SET(world, Crate, parent, crate,
                CADRE_WIDEN(Thing, Port, (PortRef){1 + rng_below(random, 3)}));
        const CrateRef other = {1 + rng_below(random, crate.slot)};
        if (rng_below(random, 5) == 0 && CADRE_ALIVE(world, Crate, other))
            CADRE_DELETE(world, Crate, other);
    }
}

/* The things with a parent, or without, by their x or their debt. */
static uint32_t model_rows(cadre_world *world, bool parented, int sort, double sign,
    model_row *rows)
{
    uint32_t count = 0;
    for (uint32_t member = 0; member < 3; member++) {
        const cadre_archetype own = cadre_archetype_at(world, member);
        const cadre_component parent = cadre_component_find(world, own, "parent");
        const cadre_component position = cadre_component_find(world, own, "position");
        const cadre_component debt = cadre_component_find(world, own, "debt");
        const uint32_t end = cadre_column_get(world, position, 0).end;
        for (uint32_t slot = 1; slot < end; slot++) {
            if (!cadre_alive(world, own, slot) ||
                (parent.id != 0 && cadre_has(world, parent, 0, slot)) != parented)
                continue;
            const int64_t *const owed = debt.id != 0 ? cadre_get(world, debt, 0, slot) : NULL;
            const Vec2 *const place = cadre_get(world, position, 0, slot);
            const double key = sort == 0   ? 0
                               : sort == 1 ? (double)place->x
                               : owed      ? (double)*owed
                                           : (double)NAN;
            rows[count++] = (model_row){sign * key, member, slot};
        }
    }
    qsort(rows, count, sizeof *rows, compare_rows);
    return count;
}

static void check_page(client *c, json_t *items, const model_row *rows, uint32_t count,
    uint32_t offset)
{
    CHECK_EQ(json_integer_value(at(c->reply, "total")), count);
    CHECK_EQ(json_array_size(items), offset >= count       ? 0
                                     : count - offset < 40 ? count - offset
                                                           : 40);
    for (size_t i = 0; i < json_array_size(items); i++) {
        const model_row *const row = &rows[offset + i];
        const cadre_archetype own = cadre_archetype_at(c->world, row->member);
        const cadre_weak weak = cadre_make_weak(c->world, own, row->slot);
        char name[64];
        (void)snprintf(name, sizeof name, "'%s:%u:%u'", cadre_unstable_name(c->world, own),
            (unsigned)weak.id, (unsigned)weak.generation);
        CHECK_JSON(json_array_get(items, i), "entity", name);
    }
}

static void check_points(client *c, rng *random)
{
    const int left = (int)rng_below(random, 100) - 100;
    const uint32_t limit = rng_below(random, 2) ? 20000 : rng_below(random, 50);
    uint32_t bins[64] = {0}, total = 0;
    const cadre_archetype crates = cadre_archetype_find(c->world, "Crate");
    for (uint32_t slot = 1; slot < 20000; slot++) {
        if (!cadre_alive(c->world, crates, slot))
            continue;
        const Vec2 place = *CADRE_GET(c->world, Crate, position, (CrateRef){slot});
        if (place.x >= (float)left && place.x <= (float)left + 64) {
            const int column = ((int)place.x - left) / 8;
            bins[(int)place.y / 8 * 8 + (column < 8 ? column : 7)]++;
            total++;
        }
    }
    ask(c,
        "'points','query':'Crate','x':'position.x','y':'position.y','color':'debt',"
        "'bounds':[%d,0,%d,64],'width':8,'height':8,'limit':%u",
        left, left + 64, (unsigned)limit);
    CHECK_EQ(json_integer_value(at(c->reply, "total")), total);
    CHECK_EQ(json_is_true(at(c->reply, "binned")), total > limit);
    const size_t count = (size_t)json_integer_value(at(c->reply, "count"));
    CHECK(c->points + 28 * count == c->bytes.data + c->bytes.size);
    CHECK(total > limit ? count <= 64 : count == total);
    for (size_t i = 0; i < count; i++) {
        struct {
            float x, y, color;
            uint32_t entities, member;
            cadre_weak weak;
        } point;
        memcpy(&point, c->points + 28 * i, 28);
        const CrateRef crate = {cadre_upgrade(c->world, crates, point.weak)};
        const int64_t *const debt = CADRE_GET(c->world, Crate, debt, crate);
        CHECK(CADRE_GET(c->world, Crate, position, crate)->x == point.x);
        CHECK(debt ? (float)*debt == point.color : isnan(point.color));
        const int column = ((int)point.x - left) / 8;
        bins[(int)point.y / 8 * 8 + (column < 8 ? column : 7)] -= point.entities;
    }
    for (size_t i = 0; i < LENGTH(bins); i++)
        CHECK_EQ(bins[i], 0);
}

static void test_lists_match_a_model(void)
{
    static const char *const sorts[] = {"null", "'position.x'", "'debt'"};
    static model_row rows[20000];
    client c;
    client_start(&c, 0, NULL);
    rng random = {17};
    for (uint32_t slot = 1; slot <= 18; slot++) /* the model's doubles cannot tell these apart */
        CADRE_REMOVE(c.world, Crate, debt, (CrateRef){slot});
    for (int round = 0; round < 36; round++) {
        churn(c.world, &random, round == 24 ? 11000 : 30);
        if (rng_below(&random, 2))
            CHECK_OK(cadre_flush(c.world));
        const bool parented = rng_below(&random, 2), descending = rng_below(&random, 2);
        const uint32_t count = model_rows(c.world, parented, round % 3, descending ? -1 : 1, rows);
        const uint32_t offset = rng_below(&random, count + 5);
        ask(&c,
            "'rows','query':'Thing: %sparent','sort':%s,'descending':%s,'offset':%u,'limit':40,"
            "'fresh':true",
            parented ? "" : "!", sorts[round % 3], descending ? "true" : "false", (unsigned)offset);
        check_page(&c, at(c.reply, "rows"), rows, count, offset);
        if (!parented && round % 3 == 0) {
            ask(&c, "'tree','field':'parent','offset':%u,'limit':40", (unsigned)offset);
            check_page(&c, at(c.reply, "nodes"), rows, count, offset);
        }
        check_points(&c, &random);
    }
    client_stop(&c);
}

static void test_text_sorts_beyond_its_key(void)
{
    static const char *const names[] = {
        "", "Captain", "Captain ", "Captain Ahab", "Captain Nemo", "Captain Nemo II", "é"};
    client c;
    client_start(&c, 0, NULL);
    CADRE_DELETE_ALL(c.world, Sailor);
    for (uint32_t i = 0; i < LENGTH(names); i++)
        CADRE_CREATE(c.world, Sailor,
            .name = CADRE_SOME(harbour_string(names[i * 3 % LENGTH(names)])));
    for (uint32_t down = 0; down < 2; down++) {
        json_t *const rows = at(ask(&c, "'rows','query':'Sailor','sort':'name','descending':%s",
                                    down ? "true" : "false"),
            "rows");
        for (uint32_t i = 0; i < LENGTH(names); i++)
            CHECK(strcmp(json_string_value(at(json_array_get(rows, i), "values.name")),
                      names[down ? LENGTH(names) - 1 - i : i]) == 0);
    }
    client_stop(&c);
}

/* ---- While the world goes on ---- */

static void test_a_kept_order_goes_stale_and_catches_up(void)
{
    static const char request[] = "'rows','query':'Drop','sort':'heat','descending':true,'limit':1";
    client c;
    client_start(&c, 9000, NULL);
    json_t *const hottest = json_incref(at(ask(&c, request), "rows.0.entity"));
    const DropRef drop = {(uint32_t)json_integer_value(at(c.reply, "rows.0.slot"))};
    CADRE_DELETE(c.world, Drop, drop);
    CHECK_OK(cadre_tick(c.world));
    CHECK_JSON(ask(&c, request), "stale", "true");
    CHECK(json_equal(at(c.reply, "rows.0.entity"), hottest));
    CHECK_JSON(c.reply, "rows.0.slot", "0");
    while (json_is_true(at(ask(&c, request), "stale")))
        continue;
    CHECK_JSON(c.reply, "total", "8999");
    json_decref(hottest);
    client_stop(&c);
}

static cadre_snapshot *start_state;

/* Replaces the world's contents under a request that is at work. */
static void upset(void *context)
{
    client *const c = context;
    if (++c->turns == 1)
        CHECK_OK(CADRE_SORT(c->world, Drop, CADRE_BY_VALUE(heat)));
    else if (c->turns == 2)
        CHECK_OK(cadre_snapshot_restore(c->world, start_state));
}

static void destroy_world(void *context)
{
    client *const c = context;
    cadre_world_destroy(c->world);
    c->world = NULL;
}

static void test_requests_outlast_the_world_they_began_in(void)
{
    static const char *const long_ones[] = {"'rows','query':'Drop','sort':'heat','fresh':true",
        "'points','query':'Drop','x':'position.x','y':'heat','limit':10"};
    client c;
    client_start(&c, 10, NULL);
    start_state = cadre_snapshot_create(c.world);
    c.between = upset;
    for (size_t i = 0; i < LENGTH(long_ones); i++) {
        harbour_add_drops(c.world, 9000);
        c.turns = 0;
        CHECK(!at(ask(&c, "%s", long_ones[i]), "error"));
        CHECK(c.turns >= 2);
    }
    cadre_snapshot_destroy(start_state);

    /* A link follows its entity through a sort. */
    CHECK_OK(CADRE_SORT(c.world, Ship, CADRE_BY_VALUE(health)));
    CHECK_JSON(ask(&c, "'entity','entity':'Ship:2:0'"), "label", "'Beagle'");
    CHECK_JSON(c.reply, "slot", "1");

    harbour_add_drops(c.world, 9000);
    c.between = destroy_world;
    CHECK_REFUSAL(ask(&c, "%s", long_ones[0]), "REFERENCE", "destroyed");
    CHECK_JSON(ask(&c, "'status'"), "source", "'gone'");
    CHECK_JSON(ask(&c, "'schedule'"), "systems", "[]");
    CHECK_REFUSAL(ask(&c, "%s", changes[0]), "REFERENCE", "destroyed");
    CHECK(cadre_inspector_poll(c.inspector));
    client_stop(&c);
}

static void migrate(void *context)
{
    client *const c = context;
    if (c->turns++ != 0)
        return;
    const cadre_component_desc fresh = {.name = "fresh", .kind = CADRE_COMPONENT_TAG};
    cadre_schema *const schema = harbour_schema();
    cadre_schema_add_extension(schema,
        &(cadre_archetype_desc){"Drop", (const cadre_component_desc *const[]){&fresh}, 1});
    CHECK_OK(cadre_migrate(c->world, schema, NULL));
    cadre_schema_destroy(schema);
}

static void test_a_request_starts_again_after_a_migration(void)
{
    client c;
    client_start(&c, 9000, NULL);
    ask(&c, "'schedule'");
    c.between = migrate;
    CHECK_JSON(ask(&c, "'rows','query':'Drop','sort':'heat','limit':1"), "total", "9000");
    CHECK_JSON(ask(&c, "'status'"), "schema", "1");
    CHECK_JSON(ask(&c, "'schema'"), "archetypes.4.components.3.name", "'fresh'");
    DONE(ask(&c, "'add','entity':'Drop:7:0','field':'fresh'"));
    CHECK_JSON(ask(&c, "'rows','query':'Drop: fresh'"), "rows.0.slot", "7");
    CHECK_OK(cadre_tick(c.world));
    CHECK_JSON(ask(&c, "'schedule'"), "systems.2.runs", "1");
    client_stop(&c);
}

static void test_the_past_answers_as_the_present_did(void)
{
    client c = {.world = make_world(harbour_schema(), 1, NULL)};
    harbour_populate(c.world, 50);
    c.inspector = cadre_inspector_start(c.world,
        &(cadre_inspector_options){.no_wait = true, .quiet = true, .unseen_partitions = "sea"});
    CHECK_OK(cadre_tick(c.world));
    CHECK_OK(cadre_tick_partition(c.world, "sea"));
    CHECK_OK(cadre_tick(c.world));
    json_t *const then = json_array();
    for (size_t i = 4; i < LENGTH(reads); i++)
        json_array_append(then, ask(&c, "%s", reads[i]));
    CHECK_JSON(c.reply, "tick", "2");
    json_t *const schedule = json_incref(ask(&c, "'schedule'"));

    /* Unseen ticks use up no step. */
    ask(&c, "'step','ticks':40");
    while (cadre_inspector_poll(c.inspector)) {
        CHECK_OK(cadre_tick_partition(c.world, "sea"));
        CHECK_OK(cadre_tick(c.world));
    }
    CHECK_OK(cadre_tick_partition(c.world, "sea"));
    CHECK_JSON(ask(&c, "'status'"), "tick", "42");
    CHECK_JSON(c.reply, "history.last", "42");

    for (size_t i = 4; i < LENGTH(reads); i++) {
        if (!strstr(reads[i], "holders")) /* whose rules a recording does not keep */
            CHECK(json_equal(ask(&c, "%s,'tick':2", reads[i]), json_array_get(then, i - 4)));
    }
    CHECK_JSON(ask(&c, "'holders','entity':'Port:1:0'"), "holders.0.rule", "'cascade'");
    CHECK_JSON(ask(&c, "'holders','entity':'Port:1:0','tick':2"), "holders.0.owns", "false");
    CHECK(!at(c.reply, "holders.0.rule"));
    CHECK(json_equal(at(ask(&c, "'schedule','tick':2"), "edges"), at(schedule, "edges")));
    CHECK(json_equal(at(c.reply, "systems.3.writes"), at(schedule, "systems.3.writes")));
    CHECK_JSON(c.reply, "systems.2.rows", "12");
    json_decref(schedule);
    json_decref(then);
    client_stop(&c);
}

static void test_silence_frees_what_clients_needed(void)
{
    static test_heap heap;
    client c;
    client_start(&c, 5000, &heap);
    const size_t bytes = heap.bytes;
    CHECK_JSON(ask(&c, "'rows','query':'Drop','sort':'heat'"), "total", "5000");
    CHECK(cadre_inspector_poll(c.inspector) && heap.bytes > bytes);
    cadre_unstable_inspector_expire(c.inspector);
    CHECK(cadre_inspector_poll(c.inspector));
    CHECK_EQ(heap.bytes, bytes);

    /* Its tap sleeps again, and still no tick goes uncounted. */
    CHECK_OK(cadre_tick(c.world));
    CHECK_JSON(ask(&c, "'status'"), "tick", "1");
    client_stop(&c);
}

static void drop_nothing(void *value)
{
    (void)value;
}

static void test_a_world_that_cannot_be_saved_goes_without_history(void)
{
    const cadre_type handle = {.name = "Handle",
        .kind = CADRE_TYPE_OPAQUE,
        .size = 8,
        .alignment = 8,
        .drop = drop_nothing};
    cadre_schema *const schema = cadre_schema_create();
    cadre_schema_add_global(schema, &handle, NULL);
    client c = {.world = make_world(schema, 1, NULL)};
    CHECK(!cadre_inspector_start(c.world, &(cadre_inspector_options){.history_bytes = 1 << 20}));
    CHECK_CONTAINS(cadre_last_error(c.world)->message, "Handle");
    CHECK_CONTAINS(cadre_last_error(c.world)->message, "cannot keep a history");
    const cadre_error before = *cadre_last_error(c.world);
    c.inspector = cadre_inspector_start(c.world, NULL);
    CHECK(strcmp(cadre_last_error(c.world)->message, before.message) == 0);
    CHECK_REFUSAL(ask(&c, "'timeline'"), "ARGUMENT", "Handle");
    CHECK_JSON(ask(&c, "'status'"), "history", "null");
    CHECK_JSON(ask(&c, "'cells'"), "cells.0.values", "[{'hex':'0000000000000000'}]");
    client_stop(&c);
}

static void test_ticks_are_counted_and_steps_obeyed(void)
{
    client c;
    client_start(&c, 0, NULL);
    for (int i = 0; i < 5; i++)
        CHECK(cadre_inspector_poll(c.inspector) && cadre_tick(c.world) == CADRE_OK);
    CHECK_JSON(ask(&c, "'pause'"), "tick", "5");
    CHECK(!cadre_inspector_poll(c.inspector));
    ask(&c, "'step','ticks':2");
    cadre_stepper stepper = {.rate = 60};
    CHECK(cadre_inspector_poll(c.inspector));
    CHECK_OK(cadre_advance(c.world, &stepper, 0.5));
    CHECK(!cadre_inspector_poll(c.inspector));
    CHECK_JSON(ask(&c, "'run'"), "tick", "7");
    CHECK(cadre_inspector_poll(c.inspector));

    const uint16_t port =
        (uint16_t)strtoul(strrchr(cadre_inspector_address(c.inspector), ':') + 1, NULL, 10);
    CHECK(!cadre_inspector_start(c.world, &(cadre_inspector_options){.port = port}));
    CHECK_ERROR(c.world, CADRE_ERROR_IO, "in use");
    client_stop(&c);
}

int main(void)
{
    RUN(test_values_survive_in_a_world_and_its_save);
    RUN(test_long_values_are_cut);
    RUN(test_looking_leaves_no_trace);
    RUN(test_a_history_that_fails_is_no_error_of_the_program);
    RUN(test_refusals_say_why_and_change_nothing);
    RUN(test_changes_are_whole_whatever_allocation_fails);
    RUN(test_replies_survive_the_heap);
    RUN(test_lists_match_a_model);
    RUN(test_text_sorts_beyond_its_key);
    RUN(test_a_kept_order_goes_stale_and_catches_up);
    RUN(test_requests_outlast_the_world_they_began_in);
    RUN(test_a_request_starts_again_after_a_migration);
    RUN(test_the_past_answers_as_the_present_did);
    RUN(test_silence_frees_what_clients_needed);
    RUN(test_a_world_that_cannot_be_saved_goes_without_history);
    RUN(test_ticks_are_counted_and_steps_obeyed);
    return 0;
}
