/* Running a recording again, and a field's history. */
#include "check.h"
#include <cadre/cadre.h>
#include <cadre/record.h>

CADRE_REFS(Candle);
CADRE_STRUCT(Wick, CADRE_FIELD(int32_t, length));
CADRE_ARCHETYPE(Candle, CADRE_REQUIRED(Wick, wick));

static int32_t draught = 1;

CADRE_EACH(burn, Candle, CADRE_WRITE(wick), CADRE_COMMANDS(Candle, candles))
{
    wick->length -= draught;
    if (wick->length <= 0)
        CADRE_DELETE(candles, Candle, self);
}

static void read_history(cadre_recording *recording, cadre_weak candle)
{
    static const cadre_history_kind kinds[] = {CADRE_HISTORY_START, CADRE_HISTORY_CREATED,
        CADRE_HISTORY_CHANGED, CADRE_HISTORY_CHANGED, CADRE_HISTORY_CHANGED, CADRE_HISTORY_DELETED,
        CADRE_HISTORY_FREED};
    const cadre_place place = {.archetype = "Candle",
        .entity = candle,
        .component = "wick",
        .key = 0,
        .global = NULL,
        .path = "length"};
    cadre_history *history = cadre_history_create(recording, &place, 0);
    const cadre_history_entry *entry;
    for (uint32_t i = 0; i < LENGTH(kinds); i++) {
        CHECK_OK(cadre_history_next(history, 2, &entry));
        CHECK(entry && entry->kind == kinds[i] && entry->world);
        if (i != 3)
            continue;
        CHECK(entry->tick == 1 && entry->by == CADRE_STEP_SYSTEM &&
              strcmp(entry->system, "burn") == 0);
        CHECK(strcmp(entry->before, "2") == 0 && strcmp(entry->after, "1") == 0);
        CHECK_EQ(*(const int32_t *)entry->value.data, 1);
    }
    CHECK(cadre_history_next(history, 2, &entry) == CADRE_OK && !entry);
    cadre_history_destroy(history);
}

static void run_again(cadre_recording *recording, cadre_world *world, cadre_weak candle)
{
    const cadre_rerun_options options = {.from = 0, .to = 2, .load = NULL};
    cadre_divergence divergence;
    CHECK_OK(cadre_recording_rerun(recording, world, &options, &divergence));
    CHECK(!divergence.found && divergence.tick == 2);
    draught = 0;
    CHECK_OK(cadre_recording_rerun(recording, world, NULL, &divergence));
    CHECK(divergence.found && divergence.located && divergence.tick == 1);
    CHECK(divergence.by == CADRE_STEP_SYSTEM && strcmp(divergence.system, "burn") == 0);
    CHECK(strcmp(divergence.archetype, "Candle") == 0 && divergence.entity.id == candle.id);
    CHECK(divergence.slot == 1 && divergence.key == 0 && strcmp(divergence.name, "wick") == 0);
    CHECK(strcmp(divergence.field, "length") == 0 && strcmp(divergence.recorded, "1") == 0);
    CHECK(strcmp(divergence.now, "2") == 0);
    CHECK_CONTAINS(divergence.message, "Candle 1: wick.length");
}

int main(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Candle);
    CADRE_ADD_SYSTEM(schema, burn);
    cadre_world *world = make_world(schema, 1, NULL);
    cadre_recorder *recorder = cadre_recorder_start(world, NULL, NULL);
    const CandleRef lit = CADRE_CREATE(world, Candle, .wick = {2});
    const cadre_weak candle = cadre_make_weak(world, CADRE_ARCHETYPE_OF(world, Candle), lit.slot);
    CHECK_OK(cadre_tick(world));
    CHECK_OK(cadre_tick(world));
    read_history(cadre_recorder_recording(recorder), candle);

    cadre_world *other = cadre_world_clone(world, NULL);
    run_again(cadre_recorder_recording(recorder), other, candle);
    CHECK_OK(cadre_recorder_stop(recorder));
    cadre_world_destroy(other);
    cadre_world_destroy(world);
    return 0;
}
