/* The requests about time: pausing, the past, histories, watches and resuming. */
#include "client.h"

#include <cadre/record.h>

#define BEAGLE "'entity':'Ship:2:0'"
#define RECORDING "test_inspector_time.cadrec"

static void start(client *c, cadre_inspector_options options, test_heap *heap)
{
    options.no_wait = options.quiet = true;
    *c = (client){.world = make_world(harbour_schema(), 1, heap)};
    harbour_populate(c->world, 5);
    c->inspector = cadre_inspector_start(c->world, &options);
    CHECK(c->inspector);
}

/* A program's loop. Gives how many ticks the inspector let run. */
static uint32_t run(client *c, uint32_t frames)
{
    uint32_t ticks = 0;
    for (; ticks < frames && cadre_inspector_poll(c->inspector); ticks++)
        CHECK_OK(cadre_tick(c->world));
    return ticks;
}

static json_int_t number_at(json_t *json, const char *path)
{
    CHECK(json_is_integer(at(json, path)));
    return json_integer_value(at(json, path));
}

static void pausing_and_stepping_count_ticks(void)
{
    client c;
    start(&c, (cadre_inspector_options){0}, NULL);
    CHECK_EQ(run(&c, 3), 3);
    CHECK_JSON(ask(&c, "'pause'"), "paused", "true");
    CHECK_EQ(run(&c, 3), 0);
    ask(&c, "'step'");
    ask(&c, "'step','ticks':2");
    CHECK_EQ(run(&c, 9), 3);
    ask(&c, "'step'");
    cadre_stepper stepper = {.rate = 60};
    CHECK_OK(cadre_advance(c.world, &stepper, 1));
    CHECK_EQ(stepper.ticks, 1);
    CHECK_JSON(ask(&c, "'run'"), "history.last", "7");
    CHECK_EQ(run(&c, 2), 2);
    CHECK_REFUSAL(ask(&c, "'resume','tick':1"), "READ_ONLY", "allow_changes");
    client_stop(&c);
}

/* What holds after 40 ticks of the harbour, live or from a file. */
static void check_the_past(client *c)
{
    CHECK_JSON(ask(c, "'status'"), "history.last", "40");
    CHECK_JSON(ask(c, "'get','tick':25," BEAGLE ",'field':'health'"), "value", "1");
    CHECK_JSON(ask(c, "'get','tick':0," BEAGLE ",'field':'health'"), "value", "3");
    CHECK_JSON(ask(c, "'rows','query':'Ship','tick':29"), "total", "12");
    CHECK_JSON(ask(c, "'rows','query':'Ship','tick':30"), "total", "11");
    CHECK_REFUSAL(ask(c, "'entity','tick':30," BEAGLE), "REFERENCE", "at that tick");
    CHECK_REFUSAL(ask(c, "'cells','tick':41"), "ARGUMENT", "from 0 to 40");

    json_t *reply = ask(c, "'history'," BEAGLE ",'field':'health'");
    CHECK_JSON(reply, "total", "3");
    CHECK_JSON(reply, "changes.1",
        "{'tick':20,'by':{'kind':'system','name':'leak'},'old':2,'new':1}");
    CHECK_JSON(reply, "plot", "{'ticks':[0,10,20,30],'values':[3.0,2.0,1.0,null]}");
    CHECK_JSON(reply, "deleted", "{'tick':30,'by':{'kind':'system','name':'sink'}}");
    CHECK_JSON(reply, "freed", "{'tick':30,'by':{'kind':'rules'}}");
    reply = ask(c, "'history'," BEAGLE ",'field':'health','from':15,'limit':1");
    CHECK_JSON(reply, "total", "2");
    CHECK_JSON(reply, "plot.ticks", "[15,20,30]");
    CHECK_JSON(reply, "changes.0.tick", "30");
    reply = ask(c, "'history'," BEAGLE ",'field':'health','to':15");
    CHECK(number_at(reply, "total") == 1 && !at(reply, "deleted"));
    CHECK_JSON(ask(c, "'history','entity':'Sailor:2:0'"), "deleted.by", "{'kind':'rules'}");
    CHECK_JSON(ask(c, "'history','entity':'Drop:6:0'"), "created",
        "{'tick':25,'by':{'kind':'system','name':'rain'}}");
    CHECK_JSON(ask(c, "'history','global':'Ledger','field':'signals_seen'"), "changes.0.by.name",
        "'<i>books</i>'");
    CHECK_JSON(ask(c, "'history','entity':'Port:1:0','field':'stock[iron]'"), "plot.values",
        "[30.0]");
    CHECK_JSON(ask(c, "'history','entity':'Ship:1:0','field':'position'"), "plot", "null");
    CHECK_REFUSAL(ask(c, "'history'," BEAGLE ",'field':'position.z'"), "UNKNOWN", "'z'");
    CHECK_REFUSAL(ask(c, "'history','entity':'Elf:1:0'"), "UNKNOWN", "'Elf'");
    CHECK_REFUSAL(ask(c, "'history','global':'Weather','from':9,'to':3"), "ARGUMENT", "after");

    reply = ask(c, "'steps','tick':30");
    CHECK_JSON(reply, "steps.2.by.name", "'sail'");
    CHECK_JSON(reply, "steps.2.changed", "12");
    CHECK_JSON(reply, "steps.4.deleted", "1");
    CHECK_JSON(reply, "steps.6", "{'by':{'kind':'rules'},'changed':0,'created':0,'deleted':2}");
    CHECK_JSON(reply, "events.0.count", "2");
    CHECK_JSON(reply, "events.0.by.name", "'leak'");
    CHECK_JSON(reply, "events.0.values.0",
        "{'ship':{'entity':'Ship:2:0','slot':2,'label':'Beagle'},'hour':30}");
    CHECK_JSON(ask(c, "'steps','tick':25"), "steps.5.created", "1");
    CHECK_JSON(ask(c, "'steps','tick':0"), "steps", "[]");
    CHECK_REFUSAL(ask(c, "'steps','tick':41"), "ARGUMENT", "tick 41");

    reply = ask(c, "'timeline','buckets':6");
    CHECK(json_array_size(at(reply, "buckets")) == 6 && number_at(reply, "buckets.0.bytes") > 0);
    CHECK(number_at(reply, "buckets.5.tick") == 36 && number_at(reply, "buckets.5.ticks") == 5);
    CHECK_JSON(ask(c, "'timeline','from':7,'to':7"), "buckets.0.tick", "7");
    CHECK_JSON(ask(c, "'timeline','to':0"), "buckets", "[]");
    CHECK_REFUSAL(ask(c, "'timeline','buckets':0"), "ARGUMENT", "at least 1");
}

static void a_program_its_remains_and_its_recording_show_one_past(void)
{
    client c;
    start(&c, (cadre_inspector_options){0}, NULL);
    cadre_recorder *const recorder =
        cadre_recorder_start(c.world, RECORDING, &(cadre_recorder_options){.keyframe_ticks = 10});
    run(&c, 40);
    CHECK_OK(cadre_recorder_stop(recorder));
    check_the_past(&c);
    cadre_world_destroy(c.world);
    c.world = NULL;
    check_the_past(&c);
    client_stop(&c);

    cadre_error error;
    c = (client){.inspector = cadre_unstable_inspector_view(NULL, RECORDING, 0, &error)};
    CHECK(c.inspector);
    check_the_past(&c);
    CHECK_REFUSAL(ask(&c, "'step'"), "READ_ONLY", "a recording");
    client_stop(&c);
    CHECK_EQ(remove(RECORDING), 0);
}

static void watches_pause_and_say_who(void)
{
    client c;
    start(&c, (cadre_inspector_options){.no_history = true, .allow_changes = true}, NULL);
    CHECK_REFUSAL(ask(&c, "'history','global':'Weather'"), "ARGUMENT", "no_history");
    CHECK_JSON(ask(&c, "'watch'," BEAGLE ",'field':'health'"), "watch", "1");
    CHECK_JSON(ask(&c, "'watch','entity':'Ship:4:0','field':'parent'"), "watches.1",
        "{'watch':2,'entity':'Ship:4:0','field':'parent'}");
    CHECK_OK(CADRE_SORT_SPATIAL(c.world, Ship, position));
    const uint32_t backwards[] = {3, 2, 1};
    CHECK_OK(cadre_sort(c.world, CADRE_ARCHETYPE_OF(c.world, Port),
        &(cadre_order){.kind = CADRE_ORDER_LIST, .list = {backwards, 3}}));
    cadre_stepper stepper = {.rate = 60};
    CHECK_OK(cadre_advance(c.world, &stepper, 1));
    CHECK(stepper.ticks == 10 && run(&c, 1) == 0);
    CHECK_JSON(ask(&c, "'status'"), "hit",
        "{'watch':1," BEAGLE ",'field':'health',"
        "'change':{'tick':10,'by':{'kind':'system','name':'leak'},'old':3,'new':2}}");
    CHECK_JSON(ask(&c, "'unwatch','watch':1"), "watches.0.watch", "2");
    CHECK_REFUSAL(ask(&c, "'unwatch','watch':1"), "UNKNOWN", "no watch 1");

    ask(&c, "'watch','entity':'Sailor:2:0'");
    CHECK_JSON(ask(&c, "'run'"), "hit", "null");
    CHECK_EQ(run(&c, 99), 20);
    CHECK_JSON(ask(&c, "'status'"), "hit.change", "{'tick':30,'by':{'kind':'rules'}}");

    /* A watch goes by names, and so outlasts a migration. */
    ask(&c, "'watch','global':'Weather','field':'wind.x'");
    cadre_schema *const schema = harbour_schema();
    CHECK_OK(cadre_migrate(c.world, schema, NULL));
    cadre_schema_destroy(schema);
    ask(&c, "'run'");
    CHECK_EQ(run(&c, 2), 2);
    CADRE_GET_GLOBAL(c.world, Weather)->wind.x = 2;
    CHECK_EQ(run(&c, 9), 1);
    CHECK_JSON(ask(&c, "'status'"), "hit.change",
        "{'tick':33,'by':{'kind':'host'},'old':0.0,'new':2.0}");

    CHECK_REFUSAL(ask(&c, "'watch'," BEAGLE), "REFERENCE", "does not exist");
    CHECK_REFUSAL(ask(&c, "'watch','global':'Weather','field':'huor'"), "UNKNOWN", "'hour'");
    for (int i = 3; i < 32; i++)
        CHECK(!at(ask(&c, "'watch','global':'Ledger'"), "error"));
    CHECK_REFUSAL(ask(&c, "'watch','global':'Ledger'"), "LIMIT", "32 watches");
    cadre_world_destroy(c.world);
    c.world = NULL;
    client_stop(&c);
}

static void a_transient_global_has_no_history(void)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_GLOBAL(schema, Ledger, .transient = true);
    client c = {.world = make_world(schema, 1, NULL)};
    c.inspector =
        cadre_inspector_start(c.world, &(cadre_inspector_options){.no_wait = true, .quiet = true});
    ask(&c, "'watch','global':'Ledger'");
    CADRE_GET_GLOBAL(c.world, Ledger)->coins = 1;
    CHECK_EQ(run(&c, 2), 1);
    CHECK_REFUSAL(ask(&c, "'history','global':'Ledger'"), "ARGUMENT", "transient");
    client_stop(&c);
}

static void resuming_cuts_the_history_back(void)
{
    client c;
    start(&c, (cadre_inspector_options){.allow_changes = true}, NULL);
    run(&c, 15);
    const uint64_t hash = cadre_hash(c.world);
    run(&c, 10);
    ask(&c, "'watch'," BEAGLE ",'field':'health'");
    CHECK_JSON(ask(&c, "'history'," BEAGLE ",'field':'health'"), "total", "2");
    CHECK_REFUSAL(ask(&c, "'resume','tick':26"), "ARGUMENT", "tick 26");
    CHECK_REFUSAL(ask(&c, "'resume'"), "ARGUMENT", "'tick'");
    json_t *const status = ask(&c, "'resume','tick':15");
    CHECK(number_at(status, "tick") == 15 && number_at(status, "history.last") == 15);
    CHECK(cadre_hash(c.world) == hash);
    CHECK_EQ(run(&c, 2), 2);
    ask(&c, "'set'," BEAGLE ",'field':'health','text':'50'");
    CHECK_EQ(run(&c, 9), 1);
    json_t *const reply = ask(&c, "'history'," BEAGLE ",'field':'health'");
    CHECK_JSON(reply, "total", "2");
    CHECK_JSON(reply, "changes.1", "{'tick':18,'by':{'kind':'host'},'old':2,'new':50}");
    client_stop(&c);
}

static void tick_now_and_then(void *context)
{
    client *const c = context;
    if (++c->turns % 8 == 0)
        run(c, 1);
}

/* The hour changes in every tick, so any range has as many changes as ticks. */
static json_int_t check_hours(client *c)
{
    json_t *const reply = ask(c, "'history','global':'Weather','field':'hour','limit':1");
    const json_int_t from = number_at(reply, "from"), to = number_at(reply, "to");
    CHECK_EQ(number_at(reply, "total"), to - from);
    CHECK_EQ(number_at(reply, "changes.0.new"), to);
    json_t *const ticks = at(reply, "plot.ticks");
    const size_t count = json_array_size(ticks);
    CHECK(count <= 2000 && number_at(ticks, "0") == from);
    CHECK_EQ(json_integer_value(json_array_get(ticks, count - 1)), to);
    for (size_t i = 0; i < count; i++)
        CHECK(json_number_value(json_array_get(ticks, i)) ==
              json_number_value(json_array_get(at(reply, "plot.values"), i)));
    return from;
}

static void a_history_goes_in_slices_and_is_kept(void)
{
    client c;
    start(&c, (cadre_inspector_options){0}, NULL);
    CHECK_OK(cadre_enable_partition(c.world, "sea", false));
    run(&c, 2100);
    c.between = tick_now_and_then;
    check_hours(&c);
    const uint32_t turns = c.turns;
    CHECK(turns >= 2100);
    check_hours(&c);
    CHECK(c.turns - turns < turns / 2);
    client_stop(&c);

    start(&c, (cadre_inspector_options){.history_bytes = 24000}, NULL);
    c.between = tick_now_and_then;
    json_int_t from = 0;
    for (int round = 0; round < 6; round++) {
        run(&c, round == 4 ? 400 : 70);
        from = check_hours(&c);
        CHECK(at(ask(&c, "'timeline'"), "buckets.0"));
    }
    CHECK(from > 400);
    client_stop(&c);
}

static void a_failed_allocation_is_refused_and_forgotten(void)
{
    static const char *const requests[] = {"'history'," BEAGLE ",'field':'route'",
        "'steps','tick':2", "'timeline'", "'watch'," BEAGLE ",'field':'name'", "'resume','tick':1"};
    static test_heap heap;
    client c;
    start(&c, (cadre_inspector_options){.allow_changes = true}, &heap);
    run(&c, 2);
    for (uint32_t i = 0; i < LENGTH(requests); i++) {
        for (size_t nth = 1;; nth += 1 + nth / 8) {
            heap.fail_at = heap.calls + nth;
            if (!at(ask(&c, "%s", requests[i]), "error"))
                break;
            CHECK_REFUSAL(c.reply, "MEMORY", "memory");
            CHECK(heap.calls >= heap.fail_at);
        }
        heap.fail_at = 0;
    }
    CHECK(heap.failures > 20);
    CHECK_JSON(c.reply, "tick", "1");
    CHECK_EQ(CADRE_GET_GLOBAL(c.world, Weather)->hour, 1);
    CHECK_VALID(c.world);
    client_stop(&c);
    CHECK_EQ(heap.blocks, 0);
}

int main(void)
{
    RUN(pausing_and_stepping_count_ticks);
    RUN(a_program_its_remains_and_its_recording_show_one_past);
    RUN(watches_pause_and_say_who);
    RUN(a_transient_global_has_no_history);
    RUN(resuming_cuts_the_history_back);
    RUN(a_history_goes_in_slices_and_is_kept);
    RUN(a_failed_allocation_is_refused_and_forgotten);
    return 0;
}
