/* The host's reads and queries through a family of four. */
#include "worlds.hpp"

#include <array>

CADRE_REFS(M0, M1, M2, M3);
CADRE_FAMILY_REFS(Body, M0, M1, M2, M3);

#define PARTS CADRE_REQUIRED(uint32_t, mass), CADRE_TAG(awake)
CADRE_ARCHETYPE(M0, PARTS);
CADRE_ARCHETYPE(M1, PARTS);
CADRE_ARCHETYPE(M2, PARTS);
CADRE_ARCHETYPE(M3, PARTS);
CADRE_FAMILY(Body, PARTS);

namespace
{

constexpr uint32_t members = 4;

/* An entity's mass is its slot times one more than its member, and every other one is awake. */
World make_world(uint32_t each)
{
    World world = world_of([](cadre_schema *schema) {
        CADRE_ADD_ARCHETYPE(schema, M0);
        CADRE_ADD_ARCHETYPE(schema, M1);
        CADRE_ADD_ARCHETYPE(schema, M2);
        CADRE_ADD_ARCHETYPE(schema, M3);
        CADRE_ADD_FAMILY(schema, Body);
    });
    for (uint32_t member = 0; member < members; member++) {
        succeed(world, cadre_create_many(world.get(), cadre_archetype_at(world.get(), member), each,
                           nullptr, nullptr));
        for (uint32_t slot = 1; slot <= each; slot++) {
            const BodyRef body = {slot, member};
            succeed(world, CADRE_SET(world.get(), Body, mass, body, slot * (member + 1)));
            if (slot % 2 == 0)
                succeed(world, CADRE_ADD(world.get(), Body, awake, body));
        }
    }
    return world;
}

/* What a program does without a family. */
uint32_t mass_by_switch(cadre_world *world, BodyRef body)
{
    switch (body.member) {
    case 0:
        return *CADRE_GET(world, M0, mass, M0Ref{body.slot});
    case 1:
        return *CADRE_GET(world, M1, mass, M1Ref{body.slot});
    case 2:
        return *CADRE_GET(world, M2, mass, M2Ref{body.slot});
    default:
        return *CADRE_GET(world, M3, mass, M3Ref{body.slot});
    }
}

void reads(bench::workload &work, uint32_t total)
{
    const uint32_t each = work.size(total) / members + 1;
    const World owner = make_world(each);
    cadre_world *const world = owner.get();
    bench::rng random;
    /* Long enough that no branch predictor learns the members by heart. */
    std::vector<BodyRef> bodies(work.size(200'000));
    for (BodyRef &body : bodies)
        body = {1 + random.below(each), random.below(members)};
    std::array<const uint32_t *, members> columns;
    for (uint32_t member = 0; member < members; member++)
        columns[member] = CADRE_GET(world, Body, mass, (BodyRef{1, member})) - 1;
    const CADRE_VIEW_TYPE(Body, mass) masses = CADRE_VIEW(world, Body, mass);

    uint64_t sum = 0;
    const auto add = [&](const char *name, auto read) {
        work.add(name,
                [&, read] {
                    uint64_t own = 0;
                    for (const BodyRef body : bodies)
                        own += read(body);
                    sum = own;
                })
            .checksum([&] { return sum; });
    };
    add("CADRE_GET", [world](BodyRef body) { return *CADRE_GET(world, Body, mass, body); });
    add("CADRE_VIEW_AT",
        [masses](BodyRef body) { return CADRE_VIEW_AT(masses, Body, mass, body); });
    add("a switch", [world](BodyRef body) { return mass_by_switch(world, body); });
    add("column pointers", [&](BodyRef body) { return columns[body.member][body.slot]; });
    work.items(bodies.size());
    work.calls(5);
    work.target("CADRE_GET", "a switch", 1);
    work.target("CADRE_VIEW_AT", "column pointers", 2);
    work.measure();
}

/* Before each run, an entity of each of the last `changing` members falls asleep or wakes. */
void queries(bench::workload &work, uint32_t changing)
{
    const uint32_t each = work.size(100'000) / members + 2;
    const World whole = make_world(each), apart = make_world(each);
    const auto toggle = [&](cadre_world *world) {
        for (uint32_t member = members - changing; member < members; member++) {
            const BodyRef body = {each / 2, member};
            if (CADRE_HAS(world, Body, awake, body))
                CADRE_REMOVE(world, Body, awake, body);
            else
                CADRE_ADD(world, Body, awake, body);
        }
    };
    uint64_t count = 0;
    work.add("one query",
            [&] {
                toggle(whole.get());
                count = CADRE_QUERY(whole.get(), Body, CADRE_WITH(awake)).count;
            })
        .checksum([&] { return count; });
    work.add("four queries",
            [&] {
                toggle(apart.get());
                count = CADRE_QUERY(apart.get(), M0, CADRE_WITH(awake)).count +
                        CADRE_QUERY(apart.get(), M1, CADRE_WITH(awake)).count +
                        CADRE_QUERY(apart.get(), M2, CADRE_WITH(awake)).count +
                        CADRE_QUERY(apart.get(), M3, CADRE_WITH(awake)).count;
            })
        .checksum([&] { return count; });
    work.items(1);
    work.calls(changing ? 200 : 20'000);
    work.target("one query", "four queries", changing ? 4 : 1);
    work.measure();
}

} // namespace

int main(int argc, char **argv)
{
    bench::suite suite(argc, argv);
    suite.run("random reads, 1K", [](bench::workload &work) { reads(work, 1'000); });
    suite.run("random reads, 1M", [](bench::workload &work) { reads(work, 1'000'000); });
    suite.run("query of 100K, unchanged", [](bench::workload &work) { queries(work, 0); });
    suite.run("query of 100K, a change in each member",
        [](bench::workload &work) { queries(work, members); });
    return suite.finish();
}
