/* Loading and reloading scenes, against libyaml's events for the same bytes and nothing else. */
#include "harness.hpp"

#include <cadre/scene.h>
#include <yaml.h>

CADRE_REFS(Unit, Brain);
typedef enum Side {
    RED,
    BLUE
} Side;
CADRE_ENUM(Side, RED, BLUE);
CADRE_STRUCT(Vec2, CADRE_FIELD(float, x), CADRE_FIELD(float, y));
CADRE_ARCHETYPE(Brain, CADRE_REQUIRED(int32_t, rage));
CADRE_ARCHETYPE(Unit,
    CADRE_REQUIRED(Vec2, position),
    CADRE_REQUIRED(Vec2, velocity),
    CADRE_REQUIRED(int32_t, health),
    CADRE_REQUIRED(Side, side),
    CADRE_OPTIONAL(cadre_string, name),
    CADRE_OPTIONAL(UnitRef, prey, .on_delete = CADRE_CLEAR),
    CADRE_OPTIONAL(BrainRef, brain, .owns = true));

namespace
{

using bench::workload;

enum class style {
    blocks,
    lines,
    copies,
    full_copies,
    owners
};

/* `edit` changes the health of every unit that comes from the prefab. */
std::string write_scene(style how, uint32_t count, int edit = 0)
{
    bench::rng random;
    std::string text =
        "prefabs:\n  wolf: {$is: Unit, velocity: [1, 0], side: BLUE, health: " +
        std::to_string(6 + edit) +
        "}\n  alpha: {$is: wolf, brain: {rage: 5}}\n"
        "  full: {$is: wolf, position: [1, 2], name: Wolf, prey: $self}\nentities:\n";
    for (uint32_t i = 0; i < (how == style::owners ? count / 2 : count); i++) {
        char line[256];
        const double x = random.unit() * 1000, y = random.unit() * 1000;
        if (how == style::blocks)
            std::snprintf(line, sizeof line,
                "  unit%u:\n    $is: Unit\n    position: {x: %.9g, y: %.9g}\n    health: %u\n"
                "    side: RED\n    name: Unit %u\n    prey: unit%u\n",
                i, x, y, random.below(100), i, random.below(count));
        else if (how == style::lines)
            std::snprintf(line, sizeof line, "  unit%u: {$is: wolf, prey: unit%u}\n", i,
                random.below(count));
        else if (how == style::full_copies)
            std::snprintf(line, sizeof line, "  - full\n");
        else
            std::snprintf(line, sizeof line, "  - {$is: %s, position: [%.2f, %.2f]}\n",
                how == style::copies ? "wolf" : "alpha", x, y);
        text += line;
    }
    return text;
}

void parse_bare(const std::string &text)
{
    yaml_parser_t parser;
    bench::require(yaml_parser_initialize(&parser), "libyaml starts");
    yaml_parser_set_input_string(&parser, reinterpret_cast<const unsigned char *>(text.data()),
        text.size());
    for (bool ended = false; !ended;) {
        yaml_event_t event;
        if (!yaml_parser_parse(&parser, &event))
            bench::require(false, "libyaml parses");
        ended = event.type == YAML_STREAM_END_EVENT;
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
}

/* A fresh world for each sample, on an allocator that can count. */
struct stage {
    cadre_world *world = nullptr;
    cadre_scene *scene = nullptr;
    size_t bytes = 0, peak = 0;

    void open(bool counted = false)
    {
        cadre_world_desc desc = {.threads = 1};
        if (counted) {
            desc.allocator.context = this;
            desc.allocator.allocate = [](void *context, size_t size, size_t alignment) {
                stage &self = *static_cast<stage *>(context);
                self.peak = std::max(self.peak, self.bytes += size);
                return ::operator new (size, std::align_val_t{alignment});
            };
            desc.allocator.release = [](void *context, void *block, size_t size, size_t alignment) {
                static_cast<stage *>(context)->bytes -= size;
                ::operator delete (block, std::align_val_t{alignment});
            };
        }
        cadre_schema *const schema = cadre_schema_create();
        CADRE_ADD_ARCHETYPE(schema, Unit);
        CADRE_ADD_ARCHETYPE(schema, Brain);
        world = cadre_world_create(schema, &desc, nullptr);
        cadre_schema_destroy(schema);
    }

    void load(const std::string &text, uint32_t count)
    {
        scene = cadre_scene_load_memory(world, "level", text.data(), text.size(), nullptr);
        bench::require(scene && CADRE_COUNT(world, Unit) + CADRE_COUNT(world, Brain) == count,
            "the scene loads");
    }

    void close()
    {
        cadre_scene_destroy(scene);
        cadre_world_destroy(world);
    }
};

double peak_bytes(const std::string &text, uint32_t count)
{
    stage counted;
    counted.open(true);
    counted.load(text, count);
    counted.close();
    return static_cast<double>(counted.peak);
}

void add_load(workload &work, const char *name, stage &on, const std::string &text, uint32_t count)
{
    work.add(name, [&on, &text, count] { on.load(text, count); })
        .setup([&on] { on.open(); })
        .teardown([&on] { on.close(); });
}

void load(workload &work, style how)
{
    const uint32_t tenth = std::max(work.size(10'000) / 2, 1U) * 2, count = tenth * 10;
    const std::string text = write_scene(how, count), small = write_scene(how, tenth);
    stage on;
    work.items(count);
    work.repeats(5);
    add_load(work, "cadre", on, text, count);
    add_load(work, "a tenth", on, small, tenth);
    work.add("libyaml's events", [&] { parse_bare(text); });
    work.target("cadre", "libyaml's events", 2);
    work.target("cadre", "a tenth", 12);
    work.measure();
    const double peak = peak_bytes(text, count);
    work.report("peak bytes an entity", peak / count);
    work.report("peak memory / a tenth", peak / peak_bytes(small, tenth), 12);
}

void reload(workload &work)
{
    const uint32_t count = work.size(100'000);
    const std::string text = write_scene(style::copies, count),
                      edited = write_scene(style::copies, count, 1);
    stage on;
    work.items(count);
    work.repeats(3);
    add_load(work, "load", on, text, count);
    work.add("reload",
            [&] {
                bench::require(cadre_scene_reload_memory(on.scene, edited.data(), edited.size()) ==
                                       CADRE_OK &&
                                   *CADRE_GET(on.world, Unit, health, UnitRef{count}) == 7,
                    "the edit arrives");
            })
        .setup([&] {
            on.open();
            on.load(text, count);
        })
        .teardown([&] { on.close(); });
    work.compare("reload", "load");
    work.measure();
}

} // namespace

int main(int argc, char **argv)
{
    bench::suite suite(argc, argv);
    suite.run("load 100k named, in blocks", [](workload &work) { load(work, style::blocks); });
    suite.run("load 100k named copies that refer",
        [](workload &work) { load(work, style::lines); });
    suite.run("load 100k unnamed copies", [](workload &work) { load(work, style::copies); });
    suite.run("load 100k bare names of a prefab",
        [](workload &work) { load(work, style::full_copies); });
    suite.run("load 50k copies that own one each",
        [](workload &work) { load(work, style::owners); });
    suite.run("reload 100k copies whose prefab changed", reload);
    return suite.finish();
}
