/* What `.owns` costs: each workload runs in a world with it, and in one where the same references
 * are only CADRE_CLEAR. */
#include "worlds.hpp"

CADRE_REFS(Wolf, Brain, Item);
CADRE_STRUCT(Vec2, CADRE_FIELD(float, x), CADRE_FIELD(float, y));
CADRE_OWNED_LIST(Items, ItemRef);
CADRE_ARCHETYPE(Brain, CADRE_REQUIRED(int32_t, rage));
CADRE_ARCHETYPE(Item, CADRE_REQUIRED(int32_t, worth));
CADRE_ARCHETYPE(Wolf, CADRE_REQUIRED(Vec2, position), CADRE_REQUIRED(int32_t, health),
    CADRE_REQUIRED(BrainRef, brain, .on_delete = CADRE_CLEAR, .owns = true),
    CADRE_OPTIONAL(ItemRef, collar, .owns = true), CADRE_OPTIONAL(Items, bag, .owns = true));

namespace
{

uint32_t litter; /* how many wolves the system creates */

template <typename Wolves, typename Brains, typename Things>
inline void make_wolf(Wolves wolves, Brains brains, Things items, int32_t number)
{
    const BrainRef brain = CADRE_CREATE(brains, Brain, .rage = number);
    const ItemRef collar = CADRE_CREATE(items, Item, .worth = number);
    CADRE_CREATE(wolves, Wolf, .position = {1, 2}, .health = number, .brain = brain,
        .collar = CADRE_SOME(collar));
}

} // namespace

CADRE_SYSTEM(breed, CADRE_COMMANDS(Wolf, wolves), CADRE_COMMANDS(Brain, brains),
    CADRE_COMMANDS(Item, items))
{
    for (uint32_t i = 0; i < litter; i++)
        make_wolf(wolves, brains, items, static_cast<int32_t>(i));
}

/* One wolf in a hundred exchanges its brain for the one that the last such wolf had. */
CADRE_SYSTEM(transplant, CADRE_UPDATE(Wolf, brain, brains), CADRE_ENTITIES(Wolf, wolves))
{
    for (uint32_t slot = 101, count = CADRE_COUNT(wolves, Wolf); slot <= count; slot += 100)
        std::swap(CADRE_AT(brains, WolfRef{slot}), CADRE_AT(brains, WolfRef{slot - 100}));
}

CADRE_EACH(consider, Wolf, CADRE_WRITE(brain), CADRE_READ(health))
{
    if (*health < 0)
        *brain = BrainRef{0};
}

CADRE_EACH(rummage, Wolf, CADRE_WRITE(bag))
{
    std::swap(bag->items[0], bag->items[bag->count - 1]);
}

namespace
{

World wolves_world(bool owns, const std::function<void(cadre_schema *)> &more = nullptr)
{
    return world_of([&](cadre_schema *schema) {
        const cadre_archetype_desc &wolf = CADRE_IMPL_OF(archetype, Wolf);
        std::vector<cadre_component_desc> components;
        std::vector<const cadre_component_desc *> pointers;
        components.reserve(wolf.component_count);
        for (uint32_t i = 0; i < wolf.component_count; i++) {
            cadre_component_desc &own = components.emplace_back(*wolf.components[i]);
            own.on_delete = own.owns ? CADRE_CLEAR : CADRE_INHERIT;
            own.owns &= owns;
            pointers.push_back(&own);
        }
        const cadre_archetype_desc desc = {wolf.name, pointers.data(), wolf.component_count};
        cadre_schema_add_archetype(schema, &desc, nullptr);
        CADRE_ADD_ARCHETYPE(schema, Brain);
        CADRE_ADD_ARCHETYPE(schema, Item);
        if (more)
            more(schema);
    });
}

void populate(const World &world, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        make_wolf(world.get(), world.get(), world.get(), static_cast<int32_t>(i));
}

void delete_with_parts(const World &world, WolfRef wolf, bool owns)
{
    if (!owns) {
        CADRE_DELETE(world.get(), Brain, *CADRE_GET(world.get(), Wolf, brain, wolf));
        CADRE_DELETE(world.get(), Item, *CADRE_GET(world.get(), Wolf, collar, wolf));
    }
    CADRE_DELETE(world.get(), Wolf, wolf);
}

/* Deletes one wolf in `step`, at random. */
void cull(const World &world, uint32_t count, uint32_t step, bool owns)
{
    bench::rng random{7};
    for (uint32_t first = 1; first + step <= count + 1; first += step)
        delete_with_parts(world, WolfRef{first + random.below(step)}, owns);
    succeed(world, cadre_flush(world.get()));
}

/* `add` is given a contender's name, its world, and whether that has `.owns`. */
template <typename Add> void compare(bench::workload &work, double limit, Add add)
{
    World worlds[] = {World(nullptr, cadre_world_destroy), World(nullptr, cadre_world_destroy)};
    for (const bool owns : {true, false}) {
        World &world = worlds[owns];
        add(owns ? "owning" : "plain", world, owns).checksum([&world] {
            return values_sum<BrainRef>(world, "brain") + values_sum<int32_t>(world, "worth");
        });
    }
    if (limit != 0)
        work.target("owning", "plain", limit);
    else
        work.compare("owning", "plain");
    work.measure();
}

void creating(bench::workload &work, uint32_t nominal, bool by_system, bool worn)
{
    const uint32_t count = work.size(nominal), made = worn ? count / 4 : count;
    work.items(made);
    compare(work, 1.3, [&](const char *name, World &world, bool owns) -> bench::contender & {
        const auto make = [&world, by_system](uint32_t wolves) {
            litter = wolves;
            if (by_system)
                succeed(world, cadre_tick(world.get()));
            else
                populate(world, wolves);
        };
        return work.add(name, [=] { make(made); }).setup([=, &world] {
            if (!worn || !world)
                world = wolves_world(owns, [](cadre_schema *to) { CADRE_ADD_SYSTEM(to, breed); });
            if (worn && CADRE_COUNT(world.get(), Wolf) == 0)
                make(count);
            if (worn)
                cull(world, count, 4, owns);
        });
    });
}

void deleting(bench::workload &work)
{
    const uint32_t count = work.size(100'000);
    work.items(count / 100);
    compare(work, 1.3, [&](const char *name, World &world, bool owns) -> bench::contender & {
        world = wolves_world(owns);
        return work.add(name, [=, &world] { cull(world, count, 100, owns); }).setup([=, &world] {
            populate(world, count - CADRE_COUNT(world.get(), Wolf));
            succeed(world, cadre_flush(world.get()));
        });
    });
}

void ticking(bench::workload &work, const std::function<void(cadre_schema *)> &system, uint32_t bag)
{
    const uint32_t count = work.size(100'000);
    work.items(count);
    compare(work, 0, [&](const char *name, World &world, bool owns) -> bench::contender & {
        world = wolves_world(owns, system);
        populate(world, count);
        for (uint32_t slot = 1; bag != 0 && slot <= count; slot++) {
            Items items = {};
            while (items.count < bag)
                succeed(world, CADRE_PUSH(Items, &items, CADRE_CREATE(world.get(), Item)));
            succeed(world, CADRE_SET(world.get(), Wolf, bag, WolfRef{slot}, items));
        }
        return work.add(name, [&world] { succeed(world, cadre_tick(world.get())); });
    });
}

/* The same hundred exchanges, in a small world and a large one. */
void scaling(bench::workload &work)
{
    const World small = wolves_world(true), large = wolves_world(true);
    populate(small, 2000);
    populate(large, std::max(work.size(500'000), 2000U));
    work.items(100);
    work.calls(100);
    for (const World *world : {&small, &large}) {
        work.add(world == &small ? "2k wolves" : "500k wolves", [world] {
            for (uint32_t slot = 1; slot < 2000; slot += 20)
                std::swap(*CADRE_EDIT(world->get(), Wolf, brain, WolfRef{slot}),
                    *CADRE_EDIT(world->get(), Wolf, brain, WolfRef{slot + 1}));
            succeed(*world, cadre_flush(world->get()));
        });
    }
    work.target("500k wolves", "2k wolves", 1.2);
    work.measure();
}

} // namespace

int main(int argc, char **argv)
{
    using bench::workload;
    bench::suite suite(argc, argv);
    for (const bool by_system : {false, true}) {
        const std::string who = by_system ? "a system creates " : "the host creates ";
        suite.run(who + "an owner and 2 parts, 1k",
            [=](workload &work) { creating(work, 1000, by_system, false); });
        suite.run(who + "an owner and 2 parts, 100k",
            [=](workload &work) { creating(work, 100'000, by_system, false); });
        suite.run(who + "an owner and 2 parts, 100k, worn",
            [=](workload &work) { creating(work, 100'000, by_system, true); });
    }
    suite.run("deleting 1% of 100k owners with their parts", deleting);
    suite.run("a system hands over 1% of 100k", [](workload &work) {
        ticking(
            work, [](cadre_schema *to) { CADRE_ADD_SYSTEM(to, transplant); }, 0);
    });
    suite.run("a system may write 100k, and changes none", [](workload &work) {
        ticking(
            work, [](cadre_schema *to) { CADRE_ADD_SYSTEM(to, consider); }, 0);
    });
    suite.run("a system reorders 100k lists of 8", [](workload &work) {
        ticking(
            work, [](cadre_schema *to) { CADRE_ADD_SYSTEM(to, rummage); }, 8);
    });
    suite.run("the host exchanges 100 pairs and flushes", scaling);
    return suite.finish();
}
