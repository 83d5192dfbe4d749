/* The scenarios of abeimler's ecs_benchmark that update systems, beside EnTT: two systems or seven,
 * on entities that have every component or on mixed ones. The systems do the jobs that its README
 * names, in ways whose results do not depend on the order of visits. */
#include "peer.hpp"
#include "worlds.hpp"

CADRE_REFS(Fighter);
CADRE_STRUCT(Position, CADRE_FIELD(float, x), CADRE_FIELD(float, y));
CADRE_STRUCT(Velocity, CADRE_FIELD(float, x), CADRE_FIELD(float, y));
CADRE_STRUCT(Data, CADRE_FIELD(double, clock), CADRE_FIELD(uint32_t, ticks),
    CADRE_FIELD(uint32_t, noise));
CADRE_STRUCT(Health, CADRE_FIELD(int32_t, points), CADRE_FIELD(int32_t, most),
    CADRE_FIELD(int32_t, deaths));
CADRE_STRUCT(Damage, CADRE_FIELD(int32_t, attack), CADRE_FIELD(int32_t, defence));
CADRE_STRUCT(Side, CADRE_FIELD(uint32_t, number));
CADRE_STRUCT(Sprite, CADRE_FIELD(uint8_t, letter));
CADRE_STRUCT(Screen, CADRE_ARRAY(uint8_t, cells, 320 * 240));
CADRE_ARCHETYPE(Fighter,
    CADRE_OPTIONAL(Position, position),
    CADRE_OPTIONAL(Velocity, velocity),
    CADRE_OPTIONAL(Data, data),
    CADRE_REQUIRED(Health, health),
    CADRE_REQUIRED(Damage, damage),
    CADRE_REQUIRED(Side, side),
    CADRE_REQUIRED(Sprite, sprite));

namespace
{

/* The step is a power of two, so that fused and separate multiplications agree. */
constexpr float step = 1.0F / 64;

constexpr auto advance = [](Position &position, const Velocity &velocity) {
    position.x += velocity.x * step;
    position.y += velocity.y * step;
};

constexpr auto stir = [](Data &data) {
    data.clock += step;
    data.ticks++;
    data.noise = data.noise * 1664525U + 1013904223U;
};

/* Every tenth tick, heads for the middle of the screen at a random speed. */
constexpr auto wander = [](const Position &position, Velocity &velocity, const Data &data) {
    if (data.ticks % 10 != 0)
        return;
    const auto speed = static_cast<float>(data.noise >> 27);
    velocity = {position.x < 160 ? speed : -speed, position.y < 120 ? speed : -speed};
};

constexpr auto revive = [](Health &health) {
    if (health.points > 0)
        return;
    health.points = health.most;
    health.deaths++;
};

constexpr auto wound = [](Health &health, const Damage &damage) {
    health.points -= std::max(damage.attack - damage.defence, 0);
};

constexpr auto dress = [](Sprite &sprite, const Health &health, const Side &side) {
    const uint8_t alive = side.number == 0 ? 'H' : 'm';
    sprite.letter = health.points > 0 ? alive : '_';
};

inline void draw(Screen &screen, const Position &position, const Sprite &sprite)
{
    const auto x = static_cast<int32_t>(position.x), y = static_cast<int32_t>(position.y);
    if (x >= 0 && x < 320 && y >= 0 && y < 240)
        screen.cells[y * 320 + x] += sprite.letter;
}

CADRE_EACH(movement, Fighter, CADRE_WRITE(position), CADRE_READ(velocity))
{
    advance(*position, *velocity);
}

CADRE_EACH(stirring, Fighter, CADRE_WRITE(data))
{
    stir(*data);
}

CADRE_EACH(wandering, Fighter, CADRE_READ(position), CADRE_WRITE(velocity), CADRE_READ(data))
{
    wander(*position, *velocity, *data);
}

CADRE_EACH(reviving, Fighter, CADRE_WRITE(health))
{
    revive(*health);
}

CADRE_EACH(wounding, Fighter, CADRE_WRITE(health), CADRE_READ(damage))
{
    wound(*health, *damage);
}

CADRE_EACH(dressing, Fighter, CADRE_WRITE(sprite), CADRE_READ(health), CADRE_READ(side))
{
    dress(*sprite, *health, *side);
}

CADRE_EACH(drawing, Fighter, CADRE_READ(position), CADRE_READ(sprite),
    CADRE_WRITE_GLOBAL(Screen, screen))
{
    draw(*screen, *position, *sprite);
}

struct scenario {
    uint32_t count;
    bool seven, mixed;
};

/* Calls `create` with each fighter. Among mixed ones, a random 3% lack each optional. */
template <typename Create> void recruit(const scenario &plan, Create create)
{
    bench::rng random;
    const auto roll = [&](uint32_t bound) { return static_cast<int32_t>(random.below(bound)); };
    for (uint32_t i = 0; i < plan.count; i++) {
        const Position position = {random.unit() * 400, random.unit() * 300};
        const Velocity velocity = {1, 1};
        const Data data = {0, random.below(10), random.next()};
        const int32_t lacks = plan.mixed ? roll(33) : -1, most = 5 + roll(20);
        const Damage damage = {roll(8), roll(4)};
        create(lacks == 0 ? nullptr : &position, lacks == 1 ? nullptr : &velocity,
            lacks == 2 ? nullptr : &data, Health{most, most, 0}, damage, Side{random.below(3)});
    }
}

void enter_cadre(bench::workload &work, const char *name, const scenario &plan, bool grouped)
{
    const auto world = std::make_shared<World>(world_of([&](cadre_schema *schema) {
        CADRE_ADD_ARCHETYPE(schema, Fighter, .packed = grouped,
            .group_by = grouped ? "position,velocity" : nullptr);
        CADRE_ADD_GLOBAL(schema, Screen);
        CADRE_ADD_SYSTEM(schema, movement);
        CADRE_ADD_SYSTEM(schema, stirring);
        if (!plan.seven)
            return;
        CADRE_ADD_SYSTEM(schema, wandering);
        CADRE_ADD_SYSTEM(schema, reviving);
        CADRE_ADD_SYSTEM(schema, wounding);
        CADRE_ADD_SYSTEM(schema, dressing);
        CADRE_ADD_SYSTEM(schema, drawing);
    }));
    cadre_world *const to = world->get();
    recruit(plan, [&](const Position *position, const Velocity *velocity, const Data *data,
                      Health health, Damage damage, Side side) {
        const FighterRef made =
            CADRE_CREATE(to, Fighter, .health = health, .damage = damage, .side = side);
        if (position)
            CADRE_SET(to, Fighter, position, made, *position);
        if (velocity)
            CADRE_SET(to, Fighter, velocity, made, *velocity);
        if (data)
            CADRE_SET(to, Fighter, data, made, *data);
    });
    succeed(*world, cadre_flush(to));
    work.add(name, [=] { succeed(*world, cadre_tick(to)); }).checksum([=] {
        return values_sum<Position>(*world, "position") + values_sum<Data>(*world, "data") +
               values_sum<Health>(*world, "health") + digest(*CADRE_GET_GLOBAL(to, Screen));
    });
}

#if BENCH_ENTT
/* Where all have every component, one owning group keeps the storages in one order, and every loop
 * walks pages. Among mixed entities two groups do, and two systems look a component up. */
class entt_game
{
  public:
    explicit entt_game(const scenario &plan) : plan_(plan)
    {
        if (plan.mixed) {
            registry_.group<Position, Velocity>();
            registry_.group<Health, Damage, Side, Sprite>();
        } else {
            registry_.group<Position, Velocity, Data, Health, Damage, Side, Sprite>();
        }
        recruit(plan, [&](const Position *position, const Velocity *velocity, const Data *data,
                          Health health, Damage damage, Side side) {
            const entt::entity made = registry_.create();
            healths_.emplace(made, health);
            damages_.emplace(made, damage);
            sides_.emplace(made, side);
            sprites_.emplace(made);
            if (position)
                positions_.emplace(made, *position);
            if (velocity)
                velocities_.emplace(made, *velocity);
            if (data)
                data_.emplace(made, *data);
        });
        moving_ = plan.mixed ? registry_.group<Position, Velocity>().size() : plan.count;
    }

    void frame()
    {
        each_paged(moving_, advance, positions_, velocities_);
        each_paged(data_.size(), stir, data_);
        if (!plan_.seven)
            return;
        const auto drawn = [this](const Position &position, const Sprite &sprite) {
            draw(screen_, position, sprite);
        };
        if (plan_.mixed)
            each_with(moving_, wander, data_, positions_, velocities_);
        else
            each_paged(moving_, wander, positions_, velocities_, data_);
        each_paged(plan_.count, revive, healths_);
        each_paged(plan_.count, wound, healths_, damages_);
        each_paged(plan_.count, dress, sprites_, healths_, sides_);
        if (plan_.mixed)
            each_with(positions_.size(), drawn, sprites_, positions_);
        else
            each_paged(moving_, drawn, positions_, sprites_);
    }

    uint64_t sum() const
    {
        return values_sum(positions_) + values_sum(data_) + values_sum(healths_) + digest(screen_);
    }

  private:
    /* Walks pages, and passes each entity's value of `other` last. Those without one are skipped.
     */
    template <typename Body, typename Other, typename... Storage>
    void each_with(size_t count, Body body, Other &other, Storage &...storages)
    {
        const entt::entity *next = positions_.data();
        each_paged(
            count,
            [&](auto &...values) {
                if (const entt::entity entity = *next++; other.contains(entity))
                    body(values..., other.get(entity));
            },
            storages...);
    }

    scenario plan_;
    size_t moving_ = 0;
    Screen screen_{};
    entt::registry registry_;
    entt::storage_for_t<Position> &positions_ = registry_.storage<Position>();
    entt::storage_for_t<Velocity> &velocities_ = registry_.storage<Velocity>();
    entt::storage_for_t<Data> &data_ = registry_.storage<Data>();
    entt::storage_for_t<Health> &healths_ = registry_.storage<Health>();
    entt::storage_for_t<Damage> &damages_ = registry_.storage<Damage>();
    entt::storage_for_t<Side> &sides_ = registry_.storage<Side>();
    entt::storage_for_t<Sprite> &sprites_ = registry_.storage<Sprite>();
};
#endif

void measure(bench::workload &work, scenario plan)
{
    work.calls(static_cast<int>(std::max(1'000'000 / plan.count, 2U)));
    plan.count = work.size(plan.count);
    work.items(plan.count);
    enter_cadre(work, "cadre", plan, false);
    work.compare("cadre", "EnTT");
    if (plan.mixed) {
        enter_cadre(work, "cadre, grouped", plan, true);
        work.compare("cadre, grouped", "EnTT");
    }
#if BENCH_ENTT
    const auto game = std::make_shared<entt_game>(plan);
    work.add("EnTT", [=] { game->frame(); }).checksum([=] { return game->sum(); });
#endif
    work.measure();
}

} // namespace

int main(int argc, char **argv)
{
    bench::suite suite(argc, argv);
    const std::pair<const char *, uint32_t> sizes[] = {
        {"64", 64}, {"16k", 16'384}, {"1M", 1'000'000}};
    for (const bool seven : {false, true}) {
        for (const bool mixed : {false, true}) {
            for (const auto &size : sizes) {
                const std::string name = std::string(seven ? "7 systems, " : "2 systems, ") +
                                         (mixed ? "mixed, " : "alike, ") + size.first;
                suite.run(name, [&](auto &work) { measure(work, {size.second, seven, mixed}); });
            }
        }
    }
    return suite.finish();
}
