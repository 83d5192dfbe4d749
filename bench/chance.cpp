/* Random draws for each entity, and the maths that agrees everywhere beside the C library's. */
#include "worlds.hpp"

#include <cmath>
#include <random>

CADRE_REFS(Plain, Named);

CADRE_ARCHETYPE(Plain,
    CADRE_REQUIRED(float, value));

CADRE_ARCHETYPE(Named,
    CADRE_ID(id),
    CADRE_REQUIRED(float, value));

CADRE_EACH(draw_plain, Plain, CADRE_WRITE(value), CADRE_RANDOM(dice))
{
    *value = cadre_random_float(dice);
}

CADRE_EACH(draw_named, Named, CADRE_WRITE(value), CADRE_RANDOM(dice))
{
    *value = cadre_random_float(dice);
}

/* O'Neill's PCG32 (XSH RR), with one state for each entity. */
static void draw_pcg(uint64_t *__restrict states, float *__restrict values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const uint64_t state = states[i];
        states[i] = state * 6364136223846793005ULL + 1442695040888963407ULL;
        const auto mixed = static_cast<uint32_t>(((state >> 18) ^ state) >> 27);
        const auto turn = static_cast<uint32_t>(state >> 59);
        const uint32_t word = mixed >> turn | mixed << (-turn & 31);
        values[i] = static_cast<float>(static_cast<int32_t>(word >> 8)) * 0x1p-24F;
    }
}

/* The generators differ, so the checksum says only that the mean is a half. */
template <typename Values> static uint64_t rounded_mean(const Values &values)
{
    double sum = 0;
    for (const float value : values)
        sum += value;
    return static_cast<uint64_t>(std::lround(sum / static_cast<double>(values.size()) * 10));
}

static void add_world(bench::workload &work, const char *name, const World &world)
{
    work.add(name, [&] { succeed(world, cadre_tick(world.get())); }).checksum([&] {
        const cadre_component column =
            cadre_component_find(world.get(), cadre_archetype_at(world.get(), 0), "value");
        std::vector<float> values(cadre_column_copy(world.get(), column, 0, nullptr, nullptr, 0));
        cadre_column_copy(world.get(), column, 0, nullptr, values.data(),
            static_cast<uint32_t>(values.size()));
        return rounded_mean(values);
    });
    work.target(name, "PCG32", 4);
}

/* With `wear`, one slot in that many is free, so the entities lie in short runs. */
static void floats(bench::workload &work, uint32_t nominal, uint32_t wear)
{
    const World plain = world_of([](cadre_schema *schema) {
        CADRE_ADD_ARCHETYPE(schema, Plain);
        CADRE_ADD_SYSTEM(schema, draw_plain);
    });
    const World named = world_of([](cadre_schema *schema) {
        CADRE_ADD_ARCHETYPE(schema, Named);
        CADRE_ADD_SYSTEM(schema, draw_named);
    });
    bench::rng random;
    bench::aligned_array<uint64_t> states;
    for (uint32_t i = work.size(nominal); i != 0; i--) {
        const PlainRef first = CADRE_CREATE(plain.get(), Plain, .value = 0);
        const NamedRef second = CADRE_CREATE(named.get(), Named, .value = 0);
        if (wear != 0 && random.below(wear) == 0) {
            CADRE_DELETE(plain.get(), Plain, first);
            CADRE_DELETE(named.get(), Named, second);
        } else {
            states.push_back(random.state * random.next());
        }
    }
    bench::aligned_array<float> values(states.size());
    work.items(values.size());
    work.calls(static_cast<int>(2'000'000 / nominal));
    add_world(work, "by slot", plain);
    add_world(work, "by id", named);
    work.add("PCG32", [&] { draw_pcg(states.data(), values.data(), values.size()); }).checksum([&] {
        return rounded_mean(values);
    });
    work.measure();
}

template <typename Function>
static void add_calls(bench::workload &work, const std::string &name,
    const std::vector<double> &arguments, Function function)
{
    work.add(name, [&arguments, function] {
        for (const double argument : arguments)
            bench::keep(function(argument));
    });
}

#define ADD_MATHS(name, T, ...)                                  \
    add_calls(work, "cadre_" #name, arguments, [](double wide) { \
        const auto x = static_cast<T>(wide);                     \
        return cadre_##name(__VA_ARGS__);                        \
    });                                                          \
    add_calls(work, #name, arguments, [](double wide) {          \
        const auto x = static_cast<T>(wide);                     \
        return name(__VA_ARGS__);                                \
    });                                                          \
    work.compare("cadre_" #name, #name)

static void maths(bench::workload &work)
{
    bench::rng random;
    std::vector<double> arguments(work.size(100'000));
    for (double &argument : arguments)
        argument = 0.001 + 10 * random.unit();
    work.items(arguments.size());
    ADD_MATHS(sin, double, x);
    ADD_MATHS(cos, double, x);
    ADD_MATHS(atan2, double, x - 5, 3 - x);
    ADD_MATHS(exp, double, x);
    ADD_MATHS(log, double, x);
    ADD_MATHS(sinf, float, x);
    ADD_MATHS(cosf, float, x);
    ADD_MATHS(atan2f, float, x - 5, 3 - x);
    ADD_MATHS(expf, float, x);
    ADD_MATHS(logf, float, x);
    work.measure();
}

static void distributions(bench::workload &work)
{
    const std::vector<double> ones(work.size(100'000), 1);
    cadre_random dice = cadre_random_make(1);
    std::mt19937_64 twister;
    const auto add = [&](const std::string &name, auto ours, auto make) {
        add_calls(work, name, ones, ours);
        add_calls(work, "std, " + name, ones,
            [&twister, make](double x) { return make(x)(twister); });
        work.compare(name, "std, " + name);
    };
    work.items(ones.size());
    add(
        "normal", [&](double x) { return cadre_random_normal(&dice, 0, x); },
        [](double x) { return std::normal_distribution<>(0, x); });
    add(
        "exponential", [&](double x) { return cadre_random_exponential(&dice, x); },
        [](double x) { return std::exponential_distribution<>(x); });
    add(
        "Poisson of 3", [&](double x) { return cadre_random_poisson(&dice, 3 * x); },
        [](double x) { return std::poisson_distribution<>(3 * x); });
    add(
        "Poisson of 1000", [&](double x) { return cadre_random_poisson(&dice, 1000 * x); },
        [](double x) { return std::poisson_distribution<>(1000 * x); });
    work.measure();
}

int main(int argc, char **argv)
{
    bench::suite suite(argc, argv);
    suite.run("a random float each, 1M", [](auto &work) { floats(work, 1'000'000, 0); });
    suite.run("a random float each, 1,000", [](auto &work) { floats(work, 1'000, 0); });
    suite.run("a random float each, 1M, 1% free", [](auto &work) { floats(work, 1'000'000, 100); });
    suite.run("maths", maths);
    suite.run("distributions, with new parameters for each draw", distributions);
    return suite.finish();
}
