/* Writing a delta beside taking a snapshot of the same changes, and the delta's size.
 *
 * Each contender has a world of its own, and all go through the same states. A delta's base is
 * taken anew before each change, as a server's ring is, so every write also sums the base. */
#include "worlds.hpp"

#include <cadre/unstable.h>

CADRE_REFS(Body);
CADRE_STRUCT(Triple, CADRE_FIELD(uint32_t, x), CADRE_FIELD(uint32_t, y), CADRE_FIELD(uint32_t, z));
CADRE_STRUCT(Mind, CADRE_FIELD(uint32_t, fear), CADRE_FIELD(bool, awake));
CADRE_STRUCT(Terrain, CADRE_ARRAY(uint32_t, heights, 30000));
CADRE_ARCHETYPE(Body,
    CADRE_REQUIRED(Triple, position),
    CADRE_REQUIRED(Triple, velocity),
    CADRE_REQUIRED(Mind, mind));

CADRE_EACH(move_all, Body, CADRE_WRITE(position), CADRE_READ(velocity))
{
    position->x += velocity->x | 1;
}

CADRE_EACH(move_some, Body, CADRE_WRITE(position), CADRE_READ(velocity))
{
    position->x += velocity->y % 100 == 0;
}

CADRE_EACH(frighten, Body, CADRE_WRITE(mind))
{
    mind->fear++;
}

namespace
{

using Snapshot = std::unique_ptr<cadre_snapshot, decltype(&cadre_snapshot_destroy)>;

enum class change {
    all_move,
    some_move,
    padded,
    few_set,
    turnover,
    global,
    sort
};

struct setting {
    const char *name;
    change kind;
    uint32_t count;
    bool worn; /* a tenth of the slots are free */
};

/* The values that a change gave, and their bytes without padding. */
struct changed {
    uint64_t values, bytes;
};

struct Peer {
    setting with;
    World world;
    Snapshot snapshot{nullptr, cadre_snapshot_destroy};
    bench::rng random;
    uint32_t slow = 0; /* the entities that move_some moves */
    bool descending = false;

    explicit Peer(setting chosen)
        : with(chosen), world(world_of([&](cadre_schema *schema) {
              CADRE_ADD_ARCHETYPE(schema, Body);
              if (with.kind == change::global)
                  CADRE_ADD_GLOBAL(schema, Terrain);
              CADRE_ADD_SYSTEM(schema, move_all,
                  .disabled = with.kind != change::all_move && with.kind != change::turnover);
              CADRE_ADD_SYSTEM(schema, move_some, .disabled = with.kind != change::some_move);
              CADRE_ADD_SYSTEM(schema, frighten, .disabled = with.kind != change::padded);
          }))
    {
        for (uint32_t i = 0; i < with.count; i++) {
            const BodyRef body = create();
            if (with.worn && random.below(10) == 0)
                succeed(world, CADRE_DELETE(world.get(), Body, body));
            else
                slow += CADRE_GET(world.get(), Body, velocity, body)->y % 100 == 0;
        }
        succeed(world, cadre_flush(world.get()));
        snapshot.reset(cadre_snapshot_create(world.get()));
    }

    BodyRef create()
    {
        const Triple position = {random.next(), random.next(), random.next()};
        const Triple velocity = {random.next(), random.next(), random.next()};
        return CADRE_CREATE(world.get(), Body, .position = position, .velocity = velocity);
    }

    BodyRef any()
    {
        BodyRef body{};
        while (!CADRE_ALIVE(world.get(), Body, body))
            body = {1 + random.below(with.count)};
        return body;
    }

    changed sort()
    {
        descending = !descending;
        const cadre_order order = {.kind = CADRE_ORDER_VALUE,
            .component = CADRE_COMPONENT_OF(world.get(), Body, position),
            .field = descending ? "x" : "y"};
        succeed(world, cadre_sort(world.get(), CADRE_ARCHETYPE_OF(world.get(), Body), &order));
        return {CADRE_COUNT(world.get(), Body), 0};
    }

    changed advance()
    {
        cadre_world *const own = world.get();
        const uint64_t count = CADRE_COUNT(own, Body), few = 100, births = count / 100;
        if (with.kind == change::sort)
            return sort();
        for (uint64_t i = 0; with.kind == change::few_set && i < few; i++)
            CADRE_EDIT(own, Body, position, any())->x++;
        for (uint64_t i = 0; with.kind == change::global && i < few; i++)
            CADRE_GET_GLOBAL(own, Terrain)->heights[random.below(30000)]++;
        for (uint64_t i = 0; with.kind == change::turnover && i < births; i++) {
            succeed(world, CADRE_DELETE(own, Body, any()));
            create();
        }
        succeed(world, cadre_tick(own));
        switch (with.kind) {
        case change::some_move:
            return {slow, slow * sizeof(Triple)};
        case change::padded:
            return {count, count * 5};
        case change::few_set:
            return {few, few * sizeof(Triple)};
        case change::global:
            return {few, few * sizeof(uint32_t)};
        case change::turnover:
            return {count + 2 * births, count * sizeof(Triple) + births * (sizeof(Triple) + 5)};
        default:
            return {count, count * sizeof(Triple)};
        }
    }

    void take()
    {
        succeed(world, cadre_snapshot_take(world.get(), snapshot.get()));
    }
};

/* A peer that writes deltas. */
struct Sender : Peer {
    std::vector<unsigned char> bytes;
    size_t size = 0;
    changed last{};

    explicit Sender(setting chosen) : Peer(chosen), bytes(size_t{with.count} * 32 + 4096)
    {
    }

    void prepare()
    {
        take();
        last = advance();
    }

    void write()
    {
        succeed(world,
            cadre_delta_write(world.get(), snapshot.get(), bytes.data(), bytes.size(), &size));
    }
};

void deltas(bench::workload &work, setting with)
{
    with.count = work.size(with.count);
    Sender writer(with), server(with);
    Peer taker(with), client(with), recorder(with);
    cadre_unstable_buffer step{};
    const auto hash_of = [](const Peer &peer) {
        return [&peer] { return cadre_hash(peer.world.get()); };
    };
    work.repeats(with.count > 100'000 ? 7 : 21);
    work.median();
    work.add("write", [&] { writer.write(); })
        .setup([&] { writer.prepare(); })
        .checksum(hash_of(writer));
    work.add("snapshot", [&] { taker.take(); })
        .setup([&] { taker.advance(); })
        .checksum(hash_of(taker));
    work.add("apply",
            [&] {
                succeed(client.world,
                    cadre_delta_apply(client.world.get(), server.bytes.data(), server.size));
            })
        .setup([&] {
            server.prepare();
            server.write();
        })
        .checksum(hash_of(client));
    work.add("recording's step",
            [&] {
                step.size = 0;
                succeed(recorder.world, cadre_unstable_step_write(recorder.world.get(),
                                            recorder.snapshot.get(), &step, nullptr));
            })
        .setup([&] { recorder.advance(); })
        .checksum(hash_of(recorder));
    work.target("write", "snapshot", 2);
    work.compare("apply", "snapshot");
    work.compare("recording's step", "snapshot");
    work.measure();
    cadre_unstable_release(nullptr, step.data, step.capacity);
    if (writer.last.values != 0)
        work.report("bytes beyond each changed value",
            (static_cast<double>(writer.size) - static_cast<double>(writer.last.bytes)) /
                static_cast<double>(writer.last.values),
            8);
}

} // namespace

int main(int argc, char **argv)
{
    const setting settings[] = {{"all move, 1k", change::all_move, 1000, false},
        {"all move, 100k", change::all_move, 100'000, false},
        {"all move, 1M", change::all_move, 1'000'000, false},
        {"all move, worn, 100k", change::all_move, 100'000, true},
        {"all move, worn, 1M", change::all_move, 1'000'000, true},
        {"a hundredth move, 100k", change::some_move, 100'000, false},
        {"a hundredth move, 1M", change::some_move, 1'000'000, false},
        {"all change, padded, 100k", change::padded, 100'000, false},
        {"100 are set, 1M", change::few_set, 1'000'000, false},
        {"all move, a hundredth replaced, 100k", change::turnover, 100'000, true},
        {"100 numbers of a 120 KB global", change::global, 1000, false},
        {"sorted, 100k", change::sort, 100'000, false}};
    bench::suite suite(argc, argv);
    for (const setting &with : settings)
        suite.run(with.name, [&](bench::workload &work) { deltas(work, with); });
    return suite.finish();
}
