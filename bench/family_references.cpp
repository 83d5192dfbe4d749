/* What the world does for family references, against the same graph of plain ones. The targets are
 * one archetype, or are dealt out to the members of a family. Each world has the same archetypes.
 */
#include "worlds.hpp"

#include <cstring>

namespace
{

/* `count` holders, of which number i refers to target `aims[i]`, and as many targets. */
struct hunt {
    const uint32_t members; /* 0 for plain references */
    const uint32_t count;
    std::vector<uint32_t> aims;
    std::vector<cadre_family_ref> wanted; /* the same as references */
    uint32_t turn = 0, stride = 1; /* the system rewrites every `stride`th, shifted by `turn` */
    World world{nullptr, cadre_world_destroy};
    std::vector<cadre_archetype> targets;
    cadre_archetype holders{};
    cadre_component aim{};
    bench::rng random{3};

    cadre_family_ref ref(uint32_t target) const
    {
        const uint32_t kinds = std::max(members, 1U);
        return {target / kinds + 1, target % kinds};
    }

    template <typename Ref> static void retarget(const cadre_chunk *chunk)
    {
        const hunt &self = *static_cast<const hunt *>(chunk->context);
        Ref *const refs = static_cast<Ref *>(chunk->args[0]);
        for (uint32_t row = 0; row < chunk->count; row += self.stride)
            std::memcpy(&refs[row], &self.wanted[chunk->first + row - 1 + self.turn], sizeof(Ref));
    }

    /* With `tangled`, every archetype has such a reference, as an optional that nobody uses. */
    hunt(uint32_t family_size, uint32_t size, cadre_rule rule, bool tangled)
        : members(family_size), count(size)
    {
        std::vector<std::string> names;
        std::string roster;
        for (uint32_t i = 0; i < 64; i++) {
            names.push_back(std::string("Kind") += std::to_string(i));
            if (i < std::max(members, 1U))
                roster.append(i != 0 ? "," : "").append(names.back());
        }
        const cadre_type type = {.name = "Target",
            .kind = members ? CADRE_TYPE_FAMILY_REFERENCE : CADRE_TYPE_REFERENCE,
            .size = members ? 8U : 4U,
            .alignment = 4,
            .target = roster.c_str()};
        const cadre_component_desc descs[] = {{.name = "aim", .type = &type, .on_delete = rule},
            {.name = "level", .type = CADRE_TYPE(float)},
            {.name = "rival", .type = &type, .kind = CADRE_COMPONENT_OPTIONAL, .on_delete = rule}};
        const cadre_component_desc *const list[] = {descs, descs + 1, descs + 2};
        const cadre_term term = {.kind = CADRE_TERM_WRITE, .component = "aim"};
        const cadre_system_desc system = {"retarget", "Holder", &term, 1,
            members ? retarget<cadre_family_ref> : retarget<uint32_t>, this};
        world = world_of([&](cadre_schema *schema) {
            for (const std::string &name : names) {
                const cadre_archetype_desc desc = {name.c_str(), list + 1, tangled ? 2U : 1U};
                cadre_schema_add_archetype(schema, &desc, nullptr);
            }
            const cadre_archetype_desc desc = {"Holder", list, 1};
            cadre_schema_add_archetype(schema, &desc, nullptr);
            cadre_schema_add_system(schema, &system, nullptr);
        });
        for (uint32_t i = 0; i < std::max(members, 1U); i++)
            targets.push_back(cadre_archetype_find(world.get(), names[i].c_str()));
        holders = cadre_archetype_find(world.get(), "Holder");
        aim = cadre_component_find(world.get(), holders, "aim");
        for (uint32_t i = 0; i <= count; i++) {
            aims.push_back(random.below(count));
            wanted.push_back(ref(aims.back()));
        }
        fill();
    }

    /* Makes whatever is missing, in the slots that it had. */
    void fill()
    {
        for (uint32_t i = 0; i < targets.size(); i++) {
            const uint32_t size = (count - i - 1) / static_cast<uint32_t>(targets.size()) + 1;
            succeed(world, cadre_create_many(world.get(), targets[i],
                               size - cadre_count(world.get(), targets[i]), nullptr, nullptr));
        }
        const void *const values[] = {wanted.data()};
        const cadre_row row = {.values = values, .count = 1};
        for (uint32_t i = cadre_count(world.get(), holders); i < count; i++)
            bench::require(cadre_create(world.get(), holders, &row) != 0, "no holder");
        tick();
    }

    void tick()
    {
        succeed(world, cadre_tick(world.get()));
    }

    void kill(uint32_t victims)
    {
        for (uint32_t i = 0; i < victims; i++) {
            const cadre_family_ref victim = ref(random.below(count));
            succeed(world, cadre_delete(world.get(), targets[victim.member], victim.slot));
        }
        succeed(world, cadre_flush(world.get()));
    }

    void replace_one()
    {
        const cadre_family_ref victim = ref(random.below(count));
        succeed(world, cadre_delete(world.get(), targets[victim.member], victim.slot));
        succeed(world, cadre_flush(world.get()));
        bench::keep(cadre_create(world.get(), targets[victim.member], nullptr));
    }

    uint32_t retarget_and_ask()
    {
        const cadre_family_ref target = ref(random.below(count));
        succeed(world, cadre_set(world.get(), aim, 0, 1 + random.below(count), &target));
        return cadre_get_holders_of(world.get(), aim, nullptr, {}, target).count;
    }

    /* Of each holder's target, by its number. */
    uint64_t checksum() const
    {
        std::vector<uint32_t> slots(count), numbers(2 * size_t{count});
        const uint32_t left =
            cadre_column_copy(world.get(), aim, 0, slots.data(), numbers.data(), count);
        uint64_t sum = 0;
        for (size_t i = 0; i < left; i++) {
            const uint32_t slot = numbers[members ? 2 * i : i];
            const uint64_t target =
                slot && members ? (slot - 1) * members + numbers[2 * i + 1] + 1 : slot;
            sum += digest(target << 32 | slots[i]);
        }
        return sum;
    }
};

const char *const contenders[] = {"plain", "family of 8", "family of 64"};

/* Measures `step` in the three worlds, each after `prepare`. */
template <typename Prepare, typename Step>
void compare(bench::workload &work, cadre_rule rule, Prepare prepare, Step step,
    bool tangled = false)
{
    std::deque<hunt> hunts;
    for (const uint32_t members : {0U, 8U, 64U}) {
        hunt &one = hunts.emplace_back(members, work.size(tangled ? 6400 : 100'000), rule, tangled);
        work.add(contenders[hunts.size() - 1], [&] { step(one); })
            .setup([&] { prepare(one); })
            .checksum([&] { return one.checksum(); });
    }
    work.target(contenders[1], contenders[0], 2);
    work.target(contenders[2], contenders[0], 2);
    work.measure();
    for (size_t i = 0; i < hunts.size(); i++) {
        const size_t bytes =
            cadre_archetype_describe(hunts[i].world.get(), hunts[i].holders).index_bytes;
        if (bytes != 0)
            work.report(std::string("index bytes a holder, ") += contenders[i],
                static_cast<double>(bytes) / hunts[i].count);
    }
}

void check_after_system(bench::workload &work, uint32_t stride)
{
    work.calls(20);
    compare(
        work, CADRE_CLEAR, [&](hunt &one) { one.stride = stride; },
        [](hunt &one) {
            one.turn ^= 1;
            one.tick();
        });
}

void reap_many(bench::workload &work, cadre_rule rule)
{
    work.repeats(25);
    compare(
        work, rule, [](hunt &one) { one.fill(); }, [](hunt &one) { one.kill(one.count / 100); });
}

void reap_one(bench::workload &work, bool tangled)
{
    work.calls(1000);
    compare(
        work, CADRE_CLEAR, [](hunt &) {}, [](hunt &one) { one.replace_one(); }, tangled);
}

void ask_for_holders(bench::workload &work)
{
    work.calls(1000);
    compare(
        work, CADRE_CLEAR, [](hunt &) {}, [](hunt &one) { bench::keep(one.retarget_and_ask()); });
}

} // namespace

int main(int argc, char **argv)
{
    bench::suite suite(argc, argv);
    suite.run("a system changes 1% of 100k references",
        [](bench::workload &work) { check_after_system(work, 100); });
    suite.run("a system changes all of 100k references",
        [](bench::workload &work) { check_after_system(work, 1); });
    suite.run("1% of 100k targets die, and are cleared",
        [](bench::workload &work) { reap_many(work, CADRE_CLEAR); });
    suite.run("1% of 100k targets die, with their holders",
        [](bench::workload &work) { reap_many(work, CADRE_CASCADE); });
    suite.run("one of 100k targets is replaced",
        [](bench::workload &work) { reap_one(work, false); });
    suite.run("one target is replaced, where 64 archetypes could refer to it",
        [](bench::workload &work) { reap_one(work, true); });
    suite.run("change one of 100k references, and list holders", ask_for_holders);
    return suite.finish();
}
