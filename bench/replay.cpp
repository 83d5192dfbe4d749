/* A field's history and running again, beside stepping through the recording and plain ticks. */
#include "harness.hpp"

#include <cadre/cadre.h>
#include <cadre/record.h>

CADRE_REFS(Mote);
CADRE_STRUCT(Vec2, CADRE_FIELD(float, x), CADRE_FIELD(float, y));
CADRE_ARCHETYPE(Mote, CADRE_REQUIRED(Vec2, position), CADRE_REQUIRED(Vec2, velocity),
    CADRE_REQUIRED(int32_t, charge));

CADRE_EACH(drift, Mote, CADRE_WRITE(position), CADRE_READ(velocity))
{
    position->x += velocity->x;
    position->y += velocity->y;
}

namespace
{

constexpr uint32_t ticks = 480;

/* The host sorts twice, and charges other motes in every tick, but the watched one only once. */
void play(cadre_world *world, cadre_weak watched)
{
    const cadre_archetype motes = CADRE_ARCHETYPE_OF(world, Mote);
    for (uint32_t tick = 1; tick <= ticks; tick++) {
        const uint32_t own = cadre_upgrade(world, motes, watched);
        const MoteRef charged = {tick == 30 ? own : 1 + own % cadre_count(world, motes)};
        CADRE_SET(world, Mote, charge, charged, static_cast<int32_t>(tick));
        if (tick % 240 == 100)
            CADRE_SORT_SPATIAL(world, Mote, position);
        bench::require(cadre_tick(world) == CADRE_OK, "a tick");
    }
}

void read_history(cadre_recording *recording, cadre_weak mote, const char *component,
    uint32_t wanted)
{
    const cadre_place place = {.archetype = "Mote", .entity = mote, .component = component};
    cadre_history *history = cadre_history_create(recording, &place, 0);
    uint32_t changes = 0;
    const cadre_history_entry *entry;
    while (cadre_history_next(history, ticks, &entry) == CADRE_OK && entry)
        changes += entry->kind == CADRE_HISTORY_CHANGED;
    cadre_history_destroy(history);
    bench::require(changes == wanted, "the history's changes");
}

void measure(bench::workload &work)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Mote);
    CADRE_ADD_SYSTEM(schema, drift);
    const cadre_world_desc desc = {.threads = 1};
    cadre_world *world = cadre_world_create(schema, &desc, nullptr);
    cadre_schema_destroy(schema);
    bench::require(world, "a world");
    for (uint32_t i = 0, count = work.size(100'000); i < count; i++) {
        const Vec2 position = {static_cast<float>(i * 7919 % 1000), static_cast<float>(i % 997)};
        const Vec2 velocity = {static_cast<float>(1 + i % 7) / 8, static_cast<float>(i % 5) / 8};
        CADRE_CREATE(world, Mote, .position = position, .velocity = velocity);
    }
    const cadre_weak mote = cadre_make_weak(world, CADRE_ARCHETYPE_OF(world, Mote), 2);
    cadre_world *other = cadre_world_clone(world, nullptr);
    cadre_recorder *recorder = cadre_recorder_start(world, nullptr, nullptr);
    play(world, mote);
    cadre_recording *recording = cadre_recorder_recording(recorder);

    work.items(ticks);
    work.repeats(3);
    work.add("step through", [&] {
        for (uint32_t tick = 0; tick <= ticks; tick++)
            bench::require(cadre_recording_world(recording, tick), "a recorded state");
    });
    work.add("history, one change", [&] { read_history(recording, mote, "charge", 1); });
    work.add("history, every tick", [&] { read_history(recording, mote, "position", ticks); });
    work.add("run again", [&] {
        cadre_divergence divergence;
        bench::require(cadre_recording_rerun(recording, other, nullptr, &divergence) == CADRE_OK &&
                           !divergence.found,
            "running again");
    });
    work.target("history, one change", "step through", 0.25);
    work.target("history, every tick", "step through", 1.25);
    work.compare("run again", "step through");
    work.measure();
    bench::require(cadre_hash(other) == cadre_hash(world), "the state after running again");
    cadre_recorder_stop(recorder);
    cadre_world_destroy(other);
    cadre_world_destroy(world);
}

} // namespace

int main(int argc, char **argv)
{
    bench::suite suite(argc, argv);
    suite.run("480 ticks of 100k that move", measure);
    return suite.finish();
}
