/* Recording the colony: what a tick pays, the size of an hour, and how long any tick takes to open.
 *
 * The hour is extrapolated from a stretch of 720 or 3,600 ticks, which begins once the towers stand
 * and the dying has settled. --scale multiplies it, so 300 or 60 records the whole hour. */
#include "harness.hpp"
#include "record/reader.h"
#include "record_colony.h"

#include <cadre/record.h>
#include <cadre/scene.h> /* which links it, for the colony */
#include <cadre/snapshot.h>

#include <filesystem>

namespace
{

constexpr uint32_t hour = 216'000, turn = 60;
constexpr const char *path = "bench_record.recording";

template <typename Body> double milliseconds(Body body)
{
    const auto start = std::chrono::steady_clock::now();
    body();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
        .count();
}

cadre_recording *open()
{
    cadre_error error;
    cadre_recording *recording = cadre_recording_open(path, nullptr, &error);
    bench::require(recording, error.message);
    return recording;
}

/* The slowest tick to reach is the last before a keyframe. */
void measure_reading(bench::workload &work, uint32_t ticks, uint64_t ending)
{
    cadre_recording *recording = open();
    std::vector<uint32_t> slowest;
    const double forwards = milliseconds([&] {
        for (uint32_t tick = 0; tick <= ticks; tick++) {
            bench::require(cadre_recording_world(recording, tick),
                cadre_recording_error(recording)->message);
            if (tick != 0 &&
                (tick == ticks || cadre_unstable_recording_keyframe(recording, tick + 1) > tick))
                slowest.push_back(tick);
        }
    });
    bench::require(cadre_hash(cadre_recording_world(recording, ticks)) == ending, "the last state");
    cadre_recording_close(recording);

    double worst = 0;
    for (const uint32_t tick : slowest) {
        const auto reach = [&] {
            recording = open();
            bench::require(cadre_recording_world(recording, tick), "a seek");
            cadre_recording_close(recording);
        };
        worst = std::max(worst, milliseconds(reach));
    }
    work.report("ms to open the file and its slowest tick", worst, 100);
    work.report("ms to step a tick forwards", forwards / ticks);
}

/* All that the host does in this game is to sort the creeps, every four seconds. */
double bytes_of_sorts(cadre_recording *recording, uint32_t ticks)
{
    std::vector<cadre_unstable_tick_summary> summaries(ticks);
    bench::require(cadre_unstable_recording_summarise(recording, 1, ticks, summaries.data()) ==
                       CADRE_OK,
        "summarising");
    double bytes = 0;
    for (uint32_t i = 0; i < ticks; i++) {
        const cadre_recorded_tick *tick = cadre_recording_tick(recording, i + 1);
        bench::require(tick, "reading a tick");
        bytes += tick->steps[0].size != 0 ? summaries[i].bytes : 0;
    }
    return bytes;
}

void measure_running_again(bench::workload &work, cadre_world *world, uint32_t ticks, uint64_t hash)
{
    cadre_recording *recording = open();
    work.report("  of which the host's sorts",
        bytes_of_sorts(recording, ticks) / ticks * hour / 1e6);
    const uint32_t tick = ticks - 1;
    work.report("ms to seek the tick before a keyframe", milliseconds([&] {
        bench::require(cadre_recording_seek(recording, world, tick, nullptr) == CADRE_OK, "a seek");
    }),
        100);
    bench::require(cadre_hash(world) == hash, "the state that was sought");
    cadre_recording_close(recording);
}

enum class way {
    one_thread,
    back_to_back, /* two threads, and the recorder's must finish within the time */
    paced,        /* it finishes between ticks, as in a game that waits for its next frame */
    inputs_only,
    upkeep /* inputs only, of a game whose host does not sort */
};

void play(cadre_world *world, uint32_t ticks, way chosen)
{
    bench::require(colony_play(world, ticks, chosen == way::upkeep), "a tick of the colony");
}

double play_recorded(cadre_world *world, cadre_recorder *recorder, way chosen)
{
    const auto finish = [&] {
        bench::require(cadre_recorder_error(recorder)->status == CADRE_OK, "recording");
    };
    double spent = 0;
    for (uint32_t i = 0; i < turn; i++) {
        spent += milliseconds([&] { play(world, 1, chosen); });
        if (chosen == way::paced)
            finish();
    }
    return spent + milliseconds(finish);
}

/* Two equal games take turns, so that a slow spell of the machine falls on both. */
void measure(bench::workload &work, uint32_t creeps, way chosen)
{
    const bool inputs_only = chosen == way::inputs_only || chosen == way::upkeep;
    const uint32_t threads = chosen == way::one_thread || inputs_only ? 1 : 2;
    creeps = work.smoke() ? 300 : creeps;
    /* With inputs only, a stretch must reach a keyframe. */
    const uint32_t wanted = work.size(inputs_only || creeps <= 1000 ? 3600 : 720);
    const uint32_t ticks = work.smoke() ? 2 * turn : (wanted + turn - 1) / turn * turn;
    cadre_world *plain = colony_create(creeps, threads);
    bench::require(plain, "making the colony");
    play(plain, work.smoke() ? turn : 480, chosen);
    cadre_world *recorded = cadre_world_clone(plain, nullptr);

    const cadre_recorder_options options = {.inputs_only = inputs_only};
    cadre_recorder *recorder = cadre_recorder_start(recorded, path, &options);
    bench::require(recorder, "starting a recorder");
    const uint64_t first_keyframe = std::filesystem::file_size(path);
    double without = 0, with = 0;
    uint64_t nearly_last = 0;
    for (uint32_t done = 0; done < ticks; done += turn) {
        without += milliseconds([&] { play(plain, turn - 1, chosen); });
        nearly_last = done + turn == ticks ? cadre_hash(plain) : 0;
        without += milliseconds([&] { play(plain, 1, chosen); });
        with += play_recorded(recorded, recorder, chosen);
    }
    bench::require(cadre_recorder_stop(recorder) == CADRE_OK, "recording");
    bench::require(cadre_hash(recorded) == cadre_hash(plain), "recording changed the game");

    const double bytes = static_cast<double>(std::filesystem::file_size(path) - first_keyframe);
    work.report("ms a tick, unrecorded", without / ticks);
    work.report("ms a tick that recording adds", (with - without) / ticks, 1);
    work.report("bytes a tick", bytes / ticks);
    work.report(ticks >= hour ? "MB an hour" : "MB an hour, extrapolated",
        bytes / ticks * hour / 1e6, 200);
    if (inputs_only)
        measure_running_again(work, recorded, ticks, nearly_last);
    else
        measure_reading(work, ticks, cadre_hash(plain));
    std::filesystem::remove(path);
    cadre_world_destroy(recorded);
    cadre_world_destroy(plain);
}

} // namespace

int main(int argc, char **argv)
{
    bench::suite suite(argc, argv);
    for (const uint32_t creeps : {100'000U, 20'000U, 1000U}) {
        const std::string size = "colony of " + std::to_string(creeps) + ", ";
        suite.run(size + "one thread", [=](auto &work) { measure(work, creeps, way::one_thread); });
        suite.run(size + "two threads",
            [=](auto &work) { measure(work, creeps, way::back_to_back); });
        suite.run(size + "paced", [=](auto &work) { measure(work, creeps, way::paced); });
        suite.run(size + "inputs only",
            [=](auto &work) { measure(work, creeps, way::inputs_only); });
        suite.run(size + "upkeep and inputs only",
            [=](auto &work) { measure(work, creeps, way::upkeep); });
    }
    return suite.finish();
}
