/* The scenarios of abeimler's ecs_benchmark that handle one entity at a time: creating, destroying,
 * getting, and removing and adding a component. cadre has its views at hand, and EnTT its storages.
 */
#include "peer.hpp"
#include "worlds.hpp"

#include <bit>

CADRE_REFS(Thing);
CADRE_STRUCT(Position, CADRE_FIELD(float, x), CADRE_FIELD(float, y));
CADRE_STRUCT(Velocity, CADRE_FIELD(float, x), CADRE_FIELD(float, y));
CADRE_STRUCT(Data, CADRE_FIELD(double, clock), CADRE_FIELD(uint64_t, noise));
/* The suite removes positions, so they are optional. */
CADRE_ARCHETYPE(Thing,
    CADRE_OPTIONAL(Position, position),
    CADRE_REQUIRED(Velocity, velocity),
    CADRE_OPTIONAL(Data, data));

namespace
{

inline Position place_of(size_t i)
{
    return {static_cast<float>(i), 1};
}

inline uint64_t bits(float value)
{
    return std::bit_cast<uint32_t>(value);
}

class cadre_things
{
  public:
    void create(size_t count)
    {
        cadre_world *const world = world_.get();
        refs_.resize(count);
        for (size_t i = 0; i < count; i++)
            refs_[i] =
                CADRE_CREATE(world, Thing, .position = CADRE_SOME(place_of(i)), .velocity = {2, 3});
    }

    void give_half_data()
    {
        for (size_t i = 0; i < refs_.size(); i += 2)
            CADRE_SET(world_.get(), Thing, data, refs_[i], Data{0, i});
    }

    void destroy_all_but_one()
    {
        cadre_world *const world = world_.get();
        for (size_t i = 1; i < refs_.size(); i++)
            CADRE_DELETE(world, Thing, refs_[i]);
        succeed(world_, cadre_flush(world));
    }

    template <int components> uint64_t get() const
    {
        const auto positions = CADRE_VIEW(world_.get(), Thing, position);
        const auto velocities = CADRE_VIEW(world_.get(), Thing, velocity);
        const auto all_data = CADRE_VIEW(world_.get(), Thing, data);
        uint64_t total = 0;
        for (const ThingRef ref : refs_) {
            total += bits(CADRE_VIEW_GET(positions, Thing, position, ref)->x);
            if constexpr (components > 1)
                total += bits(CADRE_VIEW_AT(velocities, Thing, velocity, ref).y);
            if constexpr (components > 2) {
                if (const Data *data = CADRE_VIEW_GET(all_data, Thing, data, ref))
                    total += data->noise;
            }
        }
        return total;
    }

    void remove_and_add()
    {
        cadre_world *const world = world_.get();
        for (size_t i = 0; i < refs_.size(); i++) {
            CADRE_REMOVE(world, Thing, position, refs_[i]);
            CADRE_SET(world, Thing, position, refs_[i], place_of(i + 1));
        }
    }

    uint64_t sum() const
    {
        return values_sum<Position>(world_, "position") + values_sum<Velocity>(world_, "velocity");
    }

  private:
    World world_ = world_of([](cadre_schema *schema) { CADRE_ADD_ARCHETYPE(schema, Thing); });
    std::vector<ThingRef> refs_;
};

#if BENCH_ENTT
class entt_things
{
  public:
    void create(size_t count)
    {
        entities_.resize(count);
        for (size_t i = 0; i < count; i++) {
            entities_[i] = registry_.create();
            positions_.emplace(entities_[i], place_of(i));
            velocities_.emplace(entities_[i], Velocity{2, 3});
        }
    }

    void give_half_data()
    {
        for (size_t i = 0; i < entities_.size(); i += 2)
            data_.emplace(entities_[i], Data{0, i});
    }

    void destroy_all_but_one()
    {
        registry_.destroy(entities_.begin() + 1, entities_.end());
    }

    template <int components> uint64_t get() const
    {
        uint64_t total = 0;
        for (const entt::entity entity : entities_) {
            total += bits(positions_.get(entity).x);
            if constexpr (components > 1)
                total += bits(velocities_.get(entity).y);
            if constexpr (components > 2) {
                if (data_.contains(entity))
                    total += data_.get(entity).noise;
            }
        }
        return total;
    }

    void remove_and_add()
    {
        for (size_t i = 0; i < entities_.size(); i++) {
            positions_.erase(entities_[i]);
            positions_.emplace(entities_[i], place_of(i + 1));
        }
    }

    uint64_t sum() const
    {
        return values_sum(positions_) + values_sum(velocities_);
    }

  private:
    entt::registry registry_;
    entt::storage_for_t<Position> &positions_ = registry_.storage<Position>();
    entt::storage_for_t<Velocity> &velocities_ = registry_.storage<Velocity>();
    entt::storage_for_t<Data> &data_ = registry_.storage<Data>();
    std::vector<entt::entity> entities_;
};
#endif

enum class scenario {
    create,
    destroy,
    get_one,
    get_two,
    get_three,
    remove_and_add
};

template <typename Things> uint64_t play(Things &things, scenario which, size_t count)
{
    switch (which) {
    case scenario::create:
        things.create(count);
        break;
    case scenario::destroy:
        things.destroy_all_but_one();
        break;
    case scenario::get_one:
        return things.template get<1>();
    case scenario::get_two:
        return things.template get<2>();
    case scenario::get_three:
        return things.template get<3>();
    case scenario::remove_and_add:
        things.remove_and_add();
        break;
    }
    return 0;
}

/* Creating and destroying start afresh for each sample. */
template <typename Things>
void enter(bench::workload &work, const char *name, scenario which, size_t count)
{
    struct state {
        std::unique_ptr<Things> things;
        uint64_t got = 0;
    };
    const auto own = std::make_shared<state>();
    work.add(name, [=] { own->got = play(*own->things, which, count); })
        .setup([=] {
            if (own->things && which > scenario::destroy)
                return;
            own->things = std::make_unique<Things>();
            if (which != scenario::create)
                own->things->create(count);
            if (which == scenario::get_three)
                own->things->give_half_data();
        })
        .checksum([=] { return own->things->sum() + own->got; });
}

void measure(bench::workload &work, scenario which, uint32_t nominal)
{
    const uint32_t count = work.size(nominal);
    work.items(count);
    work.repeats(nominal < 100'000 ? 101 : 7);
    enter<cadre_things>(work, "cadre", which, count);
#if BENCH_ENTT
    enter<entt_things>(work, "EnTT", which, count);
#endif
    work.compare("cadre", "EnTT");
    work.measure();
}

} // namespace

int main(int argc, char **argv)
{
    bench::suite suite(argc, argv);
    bench::keep_freed_memory();
    const std::pair<std::string, scenario> scenarios[] = {{"create", scenario::create},
        {"destroy", scenario::destroy}, {"get one component", scenario::get_one},
        {"get two components", scenario::get_two}, {"get three components", scenario::get_three},
        {"remove and add", scenario::remove_and_add}};
    for (const auto &one : scenarios) {
        suite.run(one.first + ", 16k", [&](auto &work) { measure(work, one.second, 16'384); });
        suite.run(one.first + ", 1M", [&](auto &work) { measure(work, one.second, 1'000'000); });
    }
    return suite.finish();
}
