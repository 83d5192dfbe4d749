/* A whole game frame on one thread. Every unit steers towards a target and moves; each frame 1%
 * die, 1% are born, and 2% catch fire or stop burning.
 *
 * A unit lives for 100 frames in a numbered seat, and its successor follows the unit in another,
 * random seat. That one dies 5 frames before its follower, so references do lose their targets. */
#include "peer.hpp"

#include <array>
#include <cadre/cadre.h>
#include <memory>
#include <numeric>

CADRE_REFS(Unit);
CADRE_STRUCT(Vec3, CADRE_FIELD(float, x), CADRE_FIELD(float, y), CADRE_FIELD(float, z));
CADRE_ARCHETYPE(Unit,
    CADRE_REQUIRED(Vec3, position),
    CADRE_REQUIRED(Vec3, velocity),
    CADRE_REQUIRED(UnitRef, target, .on_delete = CADRE_CLEAR),
    CADRE_REQUIRED(uint32_t, age),
    CADRE_REQUIRED(uint32_t, seat),
    CADRE_OPTIONAL(float, fire));

namespace
{

constexpr uint32_t lifetime = 100, lead = 5;
constexpr uint32_t takes_seat = 1, catches_fire = 30, stops_burning = 70;

/* Factors are powers of two, so that fused and separate multiplications give the same result. */
inline void steer(Vec3 &velocity, const Vec3 &from, const Vec3 &to)
{
    velocity = {(to.x - from.x) * 0.125F, (to.y - from.y) * 0.125F, (to.z - from.z) * 0.125F};
}

inline void advance(Vec3 &position, const Vec3 &velocity)
{
    position.x += velocity.x * 0.25F;
    position.y += velocity.y * 0.25F;
    position.z += velocity.z * 0.25F;
}

/* One test that is rarely true, in place of four. */
inline bool eventful(uint32_t age)
{
    static constexpr auto ages = [] {
        std::array<bool, lifetime + 1> table{};
        table[takes_seat] = table[catches_fire] = table[stops_burning] = table[lifetime] = true;
        return table;
    }();
    return ages[age];
}

inline bool burns_at(uint32_t age)
{
    return age >= catches_fire && age < stops_burning;
}

uint64_t unit_sum(uint32_t seat, uint32_t age, const Vec3 &position, const float *fire)
{
    const float heat = fire ? *fire : -1;
    const uint64_t state = bench::hash(&position, sizeof position, uint64_t{seat} << 8 | age);
    return bench::hash(&heat, sizeof heat, state);
}

/* The seats in order of first creation. A seat's first unit has the age `seat % lifetime`. */
using plan = std::vector<uint32_t>;

plan make_plan(uint32_t count)
{
    plan seats(count);
    std::iota(seats.begin(), seats.end(), 0);
    bench::rng().shuffle(seats);
    return seats;
}

inline uint32_t scramble(uint32_t seat)
{
    return static_cast<uint32_t>((seat * 0x9E3779B97F4A7C15ULL) >> 32);
}

inline Vec3 start_of(uint32_t seat)
{
    const uint32_t bits = scramble(seat);
    return {static_cast<float>(bits & 1023), static_cast<float>(bits >> 10 & 1023),
        static_cast<float>(bits >> 20)};
}

inline uint32_t leader_of(uint32_t seat, size_t count)
{
    const auto cohort = static_cast<uint32_t>(uint64_t{scramble(seat)} * (count / lifetime) >> 32);
    return cohort * lifetime + (seat + lead) % lifetime;
}

/* Who is in each seat. Systems reach it as a game's systems would reach its own tables. */
std::vector<UnitRef> roster;

CADRE_EACH(follow, Unit, CADRE_WRITE(velocity), CADRE_READ(position), CADRE_READ(target),
    CADRE_LOOKUP(Unit, position, positions))
{
    if (target->slot != 0)
        steer(*velocity, *position, CADRE_AT(positions, *target));
}

CADRE_EACH(move, Unit, CADRE_WRITE(position), CADRE_READ(velocity))
{
    advance(*position, *velocity);
}

CADRE_EACH(grow_old, Unit, CADRE_WRITE(age), CADRE_READ(seat), CADRE_COMMANDS(Unit, units))
{
    if (!eventful(++*age))
        return;
    if (*age == takes_seat) {
        roster[*seat] = self;
    } else if (*age == catches_fire) {
        CADRE_SET(units, Unit, fire, self, 0.0F);
    } else if (*age == stops_burning) {
        CADRE_REMOVE(units, Unit, fire, self);
    } else {
        CADRE_DELETE(units, Unit, self);
        CADRE_CREATE(units, Unit, .position = start_of(*seat),
            .target = roster[leader_of(*seat, roster.size())], .seat = *seat);
    }
}

CADRE_EACH(burn, Unit, CADRE_WRITE(fire))
{
    *fire += 1;
}

class cadre_game
{
  public:
    explicit cadre_game(const plan &seats)
    {
        cadre_schema *schema = cadre_schema_create();
        CADRE_ADD_ARCHETYPE(schema, Unit);
        CADRE_ADD_SYSTEM(schema, follow);
        CADRE_ADD_SYSTEM(schema, move);
        CADRE_ADD_SYSTEM(schema, grow_old);
        CADRE_ADD_SYSTEM(schema, burn);
        const cadre_world_desc desc = {.threads = 1};
        world_.reset(cadre_world_create(schema, &desc, nullptr));
        cadre_schema_destroy(schema);
        bench::require(world_ != nullptr, "no world");

        cadre_world *world = world_.get();
        roster.resize(seats.size());
        for (const uint32_t seat : seats) {
            roster[seat] = CADRE_CREATE(world, Unit, .position = start_of(seat),
                .age = seat % lifetime, .seat = seat);
            if (burns_at(seat % lifetime))
                CADRE_SET(world, Unit, fire, roster[seat], 0.0F);
        }
    }

    void frame()
    {
        bench::require(cadre_tick(world_.get()) == CADRE_OK, "tick");
    }

    uint64_t sum() const
    {
        cadre_world *world = world_.get();
        const UnitList all = CADRE_QUERY(world, Unit, CADRE_WITH(age));
        uint64_t total = 0;
        for (uint32_t i = 0; i < all.count; i++) {
            const UnitRef one = all.refs[i];
            total += unit_sum(*CADRE_GET(world, Unit, seat, one), *CADRE_GET(world, Unit, age, one),
                *CADRE_GET(world, Unit, position, one), CADRE_GET(world, Unit, fire, one));
        }
        return total;
    }

  private:
    std::unique_ptr<cadre_world, void (*)(cadre_world *)> world_{nullptr, cadre_world_destroy};
};

/* The floor: it knows that a successor takes the same row, and when each target will die. */
class array_game
{
  public:
    explicit array_game(const plan &seats)
        : seats_(seats), velocity_(seats.size()), target_(seats.size(), none), fire_(seats.size())
    {
        rows_.resize(seats.size());
        for (const uint32_t seat : seats) {
            rows_[seat] = static_cast<uint32_t>(age_.size());
            position_.push_back(start_of(seat));
            age_.push_back(seat % lifetime);
        }
    }

    void frame()
    {
        const size_t count = seats_.size();
        Vec3 *__restrict position = position_.data();
        Vec3 *__restrict velocity = velocity_.data();
        uint32_t *__restrict target = target_.data();
        uint32_t *__restrict age = age_.data();
        float *__restrict fire = fire_.data();
        for (size_t i = 0; i < count; i++) {
            if (target[i] != none)
                steer(velocity[i], position[i], position[target[i]]);
        }
        for (size_t i = 0; i < count; i++)
            advance(position[i], velocity[i]);
        for (size_t i = 0; i < count; i++) {
            if (!eventful(++age[i]))
                continue;
            fire[i] = 0;
            if (age[i] == lifetime) {
                position[i] = start_of(seats_[i]);
                velocity[i] = {};
                target[i] = rows_[leader_of(seats_[i], count)];
                age[i] = 0;
            }
        }
        for (size_t i = 0; i < count; i++) {
            fire[i] += 1;
            target[i] = age[i] == lifetime - lead ? none : target[i];
        }
    }

    uint64_t sum() const
    {
        uint64_t total = 0;
        for (uint32_t i = 0; i < seats_.size(); i++)
            total +=
                unit_sum(seats_[i], age_[i], position_[i], burns_at(age_[i]) ? &fire_[i] : nullptr);
        return total;
    }

  private:
    static constexpr uint32_t none = UINT32_MAX;
    const plan &seats_;
    bench::aligned_array<Vec3> position_, velocity_;
    bench::aligned_array<uint32_t> rows_, target_, age_;
    bench::aligned_array<float> fire_;
};

#if BENCH_ENTT

struct position_part {
    Vec3 value;
};
struct velocity_part {
    Vec3 value;
};
struct target_part {
    entt::entity value;
};
struct age_part {
    uint32_t value;
};
struct seat_part {
    uint32_t value;
};
struct fire_part {
    float value;
};

/* With `raw`, loops walk the storages' pages side by side, which is right only because every unit
 * gains and loses the same five components together. Without, they use an owning group. */
template <bool raw> class entt_game
{
  public:
    explicit entt_game(const plan &seats) : roster_(seats.size())
    {
        if constexpr (!raw)
            units();
        for (const uint32_t seat : seats) {
            roster_[seat] = create(seat, seat % lifetime, entt::null);
            if (burns_at(seat % lifetime))
                fires_.emplace(roster_[seat], 0.0F);
        }
    }

    void frame()
    {
        each([&](entt::entity, Vec3 &position, Vec3 &velocity, entt::entity target, auto &&...) {
            if (positions_.contains(target))
                steer(velocity, position, positions_.get(target).value);
        });
        each([](entt::entity, Vec3 &position, Vec3 &velocity, auto &&...) {
            advance(position, velocity);
        });
        each([&](entt::entity self, Vec3 &, Vec3 &, entt::entity, uint32_t &age, uint32_t &seat) {
            if (eventful(++age))
                mark_age(self, age, seat);
        });
        for (const auto &[self, seat] : dead_) {
            registry_.destroy(self);
            create(seat, 0, roster_[leader_of(seat, roster_.size())]);
        }
        dead_.clear();
        for (size_t first = 0; first < fires_.size(); first += page) {
            fire_part *fire = fires_.raw()[first / page];
            for (size_t i = 0, count = std::min(page, fires_.size() - first); i < count; i++)
                fire[i].value += 1;
        }
    }

    uint64_t sum()
    {
        uint64_t total = 0;
        each([&](entt::entity self, Vec3 &position, Vec3 &, entt::entity, uint32_t age,
                 uint32_t seat) {
            total += unit_sum(seat, age, position,
                fires_.contains(self) ? &fires_.get(self).value : nullptr);
        });
        return total;
    }

  private:
    static constexpr size_t page = ENTT_PACKED_PAGE;

    auto units()
    {
        return registry_.group<position_part, velocity_part, target_part, age_part, seat_part>();
    }

    template <typename Body> void each(Body body)
    {
        if constexpr (raw) {
            for (size_t first = 0; first < positions_.size(); first += page) {
                const entt::entity *self = positions_.data() + first;
                position_part *__restrict position = positions_.raw()[first / page];
                velocity_part *__restrict velocity = velocities_.raw()[first / page];
                target_part *target = targets_.raw()[first / page];
                age_part *age = ages_.raw()[first / page];
                seat_part *seat = places_.raw()[first / page];
                const size_t count = std::min(page, positions_.size() - first);
                for (size_t i = 0; i < count; i++)
                    body(self[i], position[i].value, velocity[i].value, target[i].value,
                        age[i].value, seat[i].value);
            }
        } else {
            units().each([&](entt::entity self, position_part &position, velocity_part &velocity,
                             target_part &target, age_part &age, seat_part &seat) {
                body(self, position.value, velocity.value, target.value, age.value, seat.value);
            });
        }
    }

    void mark_age(entt::entity self, uint32_t age, uint32_t seat)
    {
        if (age == takes_seat)
            roster_[seat] = self;
        else if (age == catches_fire)
            fires_.emplace(self, 0.0F);
        else if (age == stops_burning)
            fires_.erase(self);
        else
            dead_.emplace_back(self, seat);
    }

    entt::entity create(uint32_t seat, uint32_t age, entt::entity target)
    {
        const entt::entity self = registry_.create();
        positions_.emplace(self, start_of(seat));
        velocities_.emplace(self, Vec3{});
        targets_.emplace(self, target);
        ages_.emplace(self, age);
        places_.emplace(self, seat);
        return self;
    }

    std::vector<entt::entity> roster_;
    std::vector<std::pair<entt::entity, uint32_t>> dead_;
    entt::registry registry_;
    entt::storage_for_t<position_part> &positions_ = registry_.storage<position_part>();
    entt::storage_for_t<velocity_part> &velocities_ = registry_.storage<velocity_part>();
    entt::storage_for_t<target_part> &targets_ = registry_.storage<target_part>();
    entt::storage_for_t<age_part> &ages_ = registry_.storage<age_part>();
    entt::storage_for_t<seat_part> &places_ = registry_.storage<seat_part>();
    entt::storage_for_t<fire_part> &fires_ = registry_.storage<fire_part>();
};

#endif

/* Plays until every first unit has been replaced, so that what is timed is the steady state. */
template <typename Game> void enter(bench::workload &work, const char *name, Game &game)
{
    for (uint32_t i = 0; i < 2 * lifetime; i++)
        game.frame();
    work.add(name, [&game] { game.frame(); }).checksum([&game] { return game.sum(); });
}

void game_frame(bench::workload &work)
{
    const plan seats = make_plan(std::max(work.size(100'000) / lifetime, 1U) * lifetime);
    cadre_game ours(seats);
    array_game arrays(seats);
    enter(work, "cadre", ours);
    enter(work, "arrays", arrays);
#if BENCH_ENTT
    entt_game<false> grouped(seats);
    entt_game<true> paged(seats);
    enter(work, "EnTT owning group", grouped);
    enter(work, "EnTT raw pages", paged);
#endif
    work.items(seats.size());
    work.calls(20);
    work.repeats(15);
    work.target("cadre", "EnTT owning group", 0.33);
    work.target("cadre", "EnTT raw pages", 0.33);
    work.target("cadre", "arrays", 1.3);
    work.compare("arrays", "EnTT raw pages");
    work.measure();
}

} // namespace

int main(int argc, char **argv)
{
    bench::suite suite(argc, argv);
    suite.run("game frame, 100k", game_frame);
    return suite.finish();
}
