/* A frame of many small systems over several kinds of entity: 10,000 entities of 8 kinds, and 30
 * systems that each fit 4 kinds. Each frame 1% of the entities die, and are born again as a random
 * kind. The game keeps a handle on each. */
#include "harness.hpp"

#include <array>
#include <cadre/cadre.h>
#include <memory>

/* Kind n has an `a` if bit 0 of n is set, a `b` for bit 1, and a `c` for bit 2. */
CADRE_REFS(K0, K1, K2, K3, K4, K5, K6, K7);
CADRE_STRUCT(Pair, CADRE_FIELD(float, x), CADRE_FIELD(float, y));
#define COMMON CADRE_REQUIRED(Pair, position), CADRE_REQUIRED(Pair, velocity)
#define PART(name) CADRE_REQUIRED(Pair, name)
CADRE_ARCHETYPE(K0, COMMON);
CADRE_ARCHETYPE(K1, COMMON, PART(a));
CADRE_ARCHETYPE(K2, COMMON, PART(b));
CADRE_ARCHETYPE(K3, COMMON, PART(a), PART(b));
CADRE_ARCHETYPE(K4, COMMON, PART(c));
CADRE_ARCHETYPE(K5, COMMON, PART(a), PART(c));
CADRE_ARCHETYPE(K6, COMMON, PART(b), PART(c));
CADRE_ARCHETYPE(K7, COMMON, PART(a), PART(b), PART(c));

#define EACH_KIND(f) f(0) f(1) f(2) f(3) f(4) f(5) f(6) f(7)
/* The six forms of system, each with the kinds that it fits. Each form is used five times. */
#define FOUR(f, to, from, w, x, y, z) f(to, from, w) f(to, from, x) f(to, from, y) f(to, from, z)
// clang-format off
#define EACH_FORM(f)                                                  \
    FOUR(f, a, velocity, 1, 3, 5, 7) FOUR(f, position, a, 1, 3, 5, 7) \
    FOUR(f, b, position, 2, 3, 6, 7) FOUR(f, velocity, b, 2, 3, 6, 7) \
    FOUR(f, c, velocity, 4, 5, 6, 7) FOUR(f, position, c, 4, 5, 6, 7)
// clang-format on

namespace
{

constexpr uint32_t kinds = 8, uses = 5;

/* The factors are powers of two, so that fused and separate multiplications agree. */
inline void blend(Pair &to, const Pair &from)
{
    to.x = to.x * 0.5F + from.x * 0.5F;
    to.y = to.y * 0.5F + from.y * 0.5F;
}

inline Pair start_of(uint32_t seat)
{
    return {static_cast<float>(seat), 1};
}

constexpr Pair start_velocity = {3, 4};

/* Who is born again, and as what. Every game draws the same. */
template <typename Respawn> void draw(bench::rng &random, uint32_t count, Respawn respawn)
{
    for (uint32_t first = 0; first + 100 <= count; first += 100) {
        const uint32_t seat = first + random.below(100);
        respawn(seat, random.below(kinds));
    }
}

#define DEFINE(to, from, n)                                                \
    CADRE_EACH(to##_##from##_##n, K##n, CADRE_WRITE(to), CADRE_READ(from)) \
    {                                                                      \
        blend(*to, *from);                                                 \
    }
EACH_FORM(DEFINE)

class cadre_game
{
  public:
    cadre_game(uint32_t count, bool packed) : seats_(count)
    {
        cadre_schema *schema = cadre_schema_create();
#define ADD_KIND(n) CADRE_ADD_ARCHETYPE(schema, K##n, .packed = packed);
        EACH_KIND(ADD_KIND)
#define ADD_SYSTEM(to, from, n) CADRE_ADD_SYSTEM(schema, to##_##from##_##n);
        for (uint32_t i = 0; i < uses; i++) {
            EACH_FORM(ADD_SYSTEM)
        }
        const cadre_world_desc desc = {.threads = 1};
        world_.reset(cadre_world_create(schema, &desc, nullptr));
        cadre_schema_destroy(schema);
        bench::require(world_ != nullptr, "no world");
#define FIND_KIND(n)                                    \
    kinds_[n] = CADRE_ARCHETYPE_OF(world_.get(), K##n); \
    positions_[n] = CADRE_COMPONENT_OF(world_.get(), K##n, position);
        EACH_KIND(FIND_KIND)
        for (uint32_t seat = 0; seat < count; seat++)
            create(seat, seat % kinds);
    }

    void frame()
    {
        cadre_world *world = world_.get();
        draw(random_, static_cast<uint32_t>(seats_.size()), [&](uint32_t seat, uint32_t kind) {
            const cadre_archetype old = kinds_[seats_[seat].kind];
            cadre_delete(world, old, cadre_upgrade(world, old, seats_[seat].weak));
            create(seat, kind);
        });
        bench::require(cadre_tick(world) == CADRE_OK, "tick");
    }

    uint64_t sum() const
    {
        uint64_t total = 0;
        for (const handle &one : seats_) {
            const uint32_t slot = cadre_upgrade(world_.get(), kinds_[one.kind], one.weak);
            total = bench::hash(cadre_get(world_.get(), positions_[one.kind], 0, slot),
                sizeof(Pair), total);
        }
        return total;
    }

  private:
    struct handle {
        uint32_t kind;
        cadre_weak weak;
    };

    void create(uint32_t seat, uint32_t kind)
    {
        cadre_world *world = world_.get();
        uint32_t slot = 0;
#define CREATE_KIND(n)                                                                           \
    case n:                                                                                      \
        slot = CADRE_CREATE(world, K##n, .position = start_of(seat), .velocity = start_velocity) \
                   .slot;                                                                        \
        break;
        switch (kind) {
            EACH_KIND(CREATE_KIND)
        }
        seats_[seat] = {kind, cadre_make_weak(world, kinds_[kind], slot)};
    }

    std::unique_ptr<cadre_world, void (*)(cadre_world *)> world_{nullptr, cadre_world_destroy};
    std::array<cadre_archetype, kinds> kinds_{};
    std::array<cadre_component, kinds> positions_{};
    std::vector<handle> seats_;
    bench::rng random_;
};

[[gnu::noinline]] void blend_arrays(Pair *__restrict to, const Pair *__restrict from, size_t count)
{
    for (size_t i = 0; i < count; i++)
        blend(to[i], from[i]);
}

/* A table for each kind. A death moves the last row into the gap, and mends its handle. */
class array_game
{
  public:
    explicit array_game(uint32_t count) : seats_(count)
    {
        for (uint32_t seat = 0; seat < count; seat++)
            create(seat, seat % kinds);
    }

    void frame()
    {
        draw(random_, static_cast<uint32_t>(seats_.size()), [&](uint32_t seat, uint32_t kind) {
            destroy(seats_[seat]);
            create(seat, kind);
        });
#define RUN_SYSTEM(to, from, n)                                                  \
    blend_arrays(tables_[n].columns[to].data(), tables_[n].columns[from].data(), \
        tables_[n].seats.size());
        for (uint32_t i = 0; i < uses; i++) {
            EACH_FORM(RUN_SYSTEM)
        }
    }

    uint64_t sum() const
    {
        uint64_t total = 0;
        for (const handle &one : seats_)
            total = bench::hash(&tables_[one.kind].columns[position][one.row], sizeof(Pair), total);
        return total;
    }

  private:
    enum column : uint32_t {
        a,
        b,
        c,
        position,
        velocity,
        column_count
    };
    struct handle {
        uint32_t kind, row;
    };
    struct table {
        std::array<bench::aligned_array<Pair>, column_count> columns;
        std::vector<uint32_t> seats;
    };

    void create(uint32_t seat, uint32_t kind)
    {
        table &into = tables_[kind];
        seats_[seat] = {kind, static_cast<uint32_t>(into.seats.size())};
        into.seats.push_back(seat);
        into.columns[position].push_back(start_of(seat));
        into.columns[velocity].push_back(start_velocity);
        for (const column part : {a, b, c}) {
            if (kind >> part & 1)
                into.columns[part].push_back({});
        }
    }

    void destroy(handle gone)
    {
        table &from = tables_[gone.kind];
        for (bench::aligned_array<Pair> &values : from.columns) {
            if (values.empty())
                continue;
            values[gone.row] = values.back();
            values.pop_back();
        }
        from.seats[gone.row] = from.seats.back();
        seats_[from.seats.back()].row = gone.row;
        from.seats.pop_back();
    }

    std::array<table, kinds> tables_;
    std::vector<handle> seats_;
    bench::rng random_;
};

template <typename Game> void enter(bench::workload &work, const char *name, Game &game)
{
    for (uint32_t i = 0; i < 500; i++)
        game.frame();
    work.add(name, [&game] { game.frame(); }).checksum([&game] { return game.sum(); });
}

void frame_of_kinds(bench::workload &work)
{
    const uint32_t count = work.size(10'000);
    cadre_game packed(count, true), plain(count, false);
    array_game arrays(count);
    enter(work, "cadre, packed", packed);
    enter(work, "cadre", plain);
    enter(work, "arrays", arrays);
    work.items(count);
    work.calls(100);
    work.repeats(21);
    work.target("cadre, packed", "arrays", 1.2);
    work.compare("cadre", "arrays");
    work.measure();
}

} // namespace

int main(int argc, char **argv)
{
    bench::suite suite(argc, argv);
    suite.run("a frame of 8 kinds and 30 systems, 10k", frame_of_kinds);
    return suite.finish();
}
