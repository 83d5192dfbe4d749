/* Migrating a world, beside what it replaces: a save, a new world, a load, and the old one's end.
 * Each run goes to the other of two schemas, in which a struct has or lacks a field. */
#include "harness.hpp"

#include <cadre/cadre.h>

CADRE_REFS(Body);
CADRE_STRUCT(Position, CADRE_FIELD(float, x), CADRE_FIELD(float, y), CADRE_FIELD(float, z));
CADRE_STRUCT(Health, CADRE_FIELD(int32_t, points));
CADRE_STRUCT(Vigour, CADRE_FIELD(int32_t, armor), CADRE_FIELD(int32_t, points));
CADRE_ARCHETYPE(Body,
    CADRE_REQUIRED(Position, position),
    CADRE_OPTIONAL(BodyRef, target, .on_delete = CADRE_CLEAR));

namespace
{

/* It keeps its world in one of the two schemas. */
struct game {
    cadre_schema *schemas[2];
    cadre_world *world;
    int present = 0;

    game(uint32_t count, uint32_t prefabs)
    {
        for (int i = 0; i < 2; i++) {
            schemas[i] = cadre_schema_create();
            CADRE_ADD_ARCHETYPE(schemas[i], Body);
            const cadre_component_desc health = {
                .name = "health", .type = i == 0 ? CADRE_TYPE(Health) : CADRE_TYPE(Vigour)};
            const cadre_component_desc *const list[] = {&health};
            const cadre_archetype_desc extension = {"Body", list, 1};
            cadre_schema_add_extension(schemas[i], &extension);
        }
        world = create();
        bench::rng random;
        for (uint32_t i = 0; i < count; i++) {
            const BodyRef body = CADRE_CREATE(world, Body, .position = {random.unit(), 0, 1});
            if (i % 2 == 0)
                CADRE_SET(world, Body, target, body, body);
            if (i < prefabs)
                CADRE_MAKE_PREFAB(world, Body, body, std::to_string(i).c_str());
            if (i % 10 == 9)
                CADRE_DELETE(world, Body, body);
        }
        bench::require(cadre_flush(world) == CADRE_OK, "flushing");
    }

    game(const game &) = delete;
    game &operator=(const game &) = delete;

    ~game()
    {
        cadre_world_destroy(world);
        cadre_schema_destroy(schemas[0]);
        cadre_schema_destroy(schemas[1]);
    }

    cadre_world *create() const
    {
        const cadre_world_desc desc = {.threads = 1};
        return cadre_world_create(schemas[present], &desc, nullptr);
    }

    void migrate()
    {
        present ^= 1;
        bench::require(cadre_migrate(world, schemas[present], nullptr) == CADRE_OK, "migrating");
    }

    void reload()
    {
        size_t size = 0;
        cadre_save_memory(world, nullptr, 0, &size);
        const std::unique_ptr<char[]> bytes(new char[size]);
        cadre_save_memory(world, bytes.get(), size, &size);
        present ^= 1;
        cadre_world *const next = create();
        bench::require(cadre_load_memory(next, bytes.get(), size, nullptr) == CADRE_OK, "loading");
        cadre_world_destroy(std::exchange(world, next));
    }
};

void measure(bench::workload &work, uint32_t entities, uint32_t prefabs)
{
    const uint32_t count = work.size(entities);
    game migrated(count, prefabs), reloaded(count, 0);
    work.items(count);
    work.add("cadre", [&] { migrated.migrate(); }).checksum([&] {
        return cadre_hash(migrated.world);
    });
    work.add("save and load", [&] { reloaded.reload(); }).checksum([&] {
        return cadre_hash(reloaded.world);
    });
    work.target("cadre", "save and load", 1.5);
    work.measure();
}

} // namespace

int main(int argc, char **argv)
{
    bench::suite suite(argc, argv);
    suite.run("migrate, 1k", [](bench::workload &work) { measure(work, 1'000, 0); });
    suite.run("migrate, 100k, 100 prefabs",
        [](bench::workload &work) { measure(work, 100'000, 100); });
    suite.run("migrate, 1M", [](bench::workload &work) { measure(work, 1'000'000, 0); });
    return suite.finish();
}
