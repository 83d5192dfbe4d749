/* The models of examples/models at the comparison's large sizes, against the same rules on arrays.
 * A sample sets a model up and runs it, for each of a few seeds.
 *
 * The arrays use their own quick generator and their own order, so the histories differ. In place
 * of a checksum, a figure that the cost follows must agree roughly. */
#include "worlds.hpp"

extern "C" {
#include "../examples/models/model.h"
}

#include <cmath>
#include <numeric>

namespace
{

struct Vec2 {
    double x, y;
};

/* Birds are sorted by cell in each tick, so a row of three cells is one run of the arrays. A cell
 * is wide enough for the moves made since. Gives the flock's alignment. */
double flock_on_arrays(bench::rng random, uint32_t count, uint32_t ticks)
{
    struct Bird {
        Vec2 position, heading;
    };
    const double side = 7.5 * std::sqrt(count);
    const auto across = static_cast<uint32_t>(side / 16.001);
    std::vector<Bird> birds(count), sorted(count);
    std::vector<uint32_t> cells(count), starts(across * across + 2), order(count);
    std::iota(order.begin(), order.end(), 0U);
    for (Bird &bird : birds) {
        const double angle = 6.283185307179586 * random.unit();
        bird = {{side * random.unit(), side * random.unit()}, {std::cos(angle), std::sin(angle)}};
    }
    const auto cell_of = [&](double at) {
        return std::min(static_cast<uint32_t>(at * (across / side)), across - 1);
    };
    const auto wrap = [side](double at, double least) {
        return at < least ? at + side : at >= least + side ? at - side : at;
    };
    for (uint32_t tick = 0; tick < ticks; tick++) {
        std::fill(starts.begin(), starts.end(), 0U);
        for (uint32_t i = 0; i < count; i++) {
            cells[i] = cell_of(birds[i].position.y) * across + cell_of(birds[i].position.x);
            starts[cells[i] + 2]++;
        }
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        for (uint32_t i = 0; i < count; i++)
            sorted[starts[cells[i] + 1]++] = birds[i];
        birds.swap(sorted);
        random.shuffle(order);
        for (const uint32_t self : order) {
            const Vec2 here = birds[self].position, heading = birds[self].heading;
            Vec2 steer = {0, 0};
            uint32_t seen = 0;
            const auto look = [&](uint32_t first, uint32_t end) {
                for (uint32_t i = starts[first]; i < starts[end]; i++) {
                    const double x = wrap(birds[i].position.x - here.x, -side / 2);
                    const double y = wrap(birds[i].position.y - here.y, -side / 2);
                    if (x * x + y * y > 15 * 15 || i == self)
                        continue;
                    const double pull = x * x + y * y < 1 ? 0.03 - 0.015 : 0.03;
                    steer.x += pull * x + 0.05 * birds[i].heading.x;
                    steer.y += pull * y + 0.05 * birds[i].heading.y;
                    seen++;
                }
            };
            const uint32_t column = cell_of(here.x), row = cell_of(here.y);
            for (const uint32_t y :
                {(row ? row : across) - 1, row, row + 1 < across ? row + 1 : 0}) {
                look(y * across + std::max(column, 1U) - 1,
                    y * across + std::min(column + 2, across));
                const uint32_t far = y * across + across - 1 - column;
                if (column == 0 || column == across - 1)
                    look(far, far + 1);
            }
            const double share = 1.0 / std::max(seen, 1U);
            const Vec2 way = {heading.x + share * steer.x, heading.y + share * steer.y};
            const double scale = 1 / std::sqrt(way.x * way.x + way.y * way.y);
            birds[self] = {{wrap(here.x + way.x * scale, 0), wrap(here.y + way.y * scale, 0)},
                {way.x * scale, way.y * scale}};
        }
    }
    Vec2 sum = {0, 0};
    for (const Bird &bird : birds)
        sum = {sum.x + bird.heading.x, sum.y + bird.heading.y};
    return std::hypot(sum.x, sum.y) / count;
}

/* Gives how many are still restless. */
double town_on_arrays(bench::rng random, uint32_t count, uint32_t ticks)
{
    const auto side = static_cast<uint32_t>(std::ceil(std::sqrt(count * 1.25))), width = side + 4;
    std::vector<uint8_t> plots(size_t{width} * width), groups(count);
    std::vector<uint32_t> homes(size_t{side} * side), restless(count);
    std::iota(restless.begin(), restless.end(), 0U);
    for (uint32_t i = 0; i < side * side; i++) {
        homes[i] = (2 + i / side) * width + 2 + i % side;
        std::swap(homes[i], homes[random.below(i + 1)]);
    }
    uint32_t *const vacancies = &homes[count];
    for (uint32_t i = 0; i < count; i++)
        plots[homes[i]] = groups[i] = static_cast<uint8_t>(1 + i % 2);
    for (uint32_t tick = 0; tick < ticks; tick++) {
        std::erase_if(restless, [&](uint32_t household) {
            const uint8_t group = groups[household],
                          *corner = &plots[homes[household] - 2 * width - 2];
            uint32_t alike = 0;
            for (size_t y = 0; y < 5; y++) {
                for (size_t x = 0; x < 5; x++)
                    alike += corner[y * width + x] == group;
            }
            if (alike > 8)
                return true;
            plots[homes[household]] = 0;
            std::swap(homes[household], vacancies[random.below(side * side - count)]);
            plots[homes[household]] = group;
            return false;
        });
    }
    return static_cast<double>(restless.size());
}

/* Each patch heads a linked list of its sheep. Gives the mean number of animals. */
double field_on_arrays(bench::rng random, uint32_t count, uint32_t ticks)
{
    struct Animal {
        int32_t x, y;
        double energy;
    };
    const auto side = static_cast<int32_t>(std::ceil(std::sqrt(count * 10.0)));
    const auto patches = static_cast<uint32_t>(side * side);
    std::vector<uint8_t> countdowns(patches);
    std::vector<int32_t> heads(patches), next;
    std::vector<Animal> sheep(count), wolves(count / 2), after;
    for (uint8_t &countdown : countdowns) {
        const uint32_t drawn = 1 + random.below(20);
        countdown = static_cast<uint8_t>(drawn <= 10 ? drawn : 0);
    }
    for (std::vector<Animal> *kind : {&sheep, &wolves}) {
        for (Animal &animal : *kind) {
            const auto at = static_cast<int32_t>(random.below(patches));
            animal = {at % side, at / side, 1.0 + random.below(kind == &sheep ? 10 : 26)};
        }
    }
    const auto live = [&](std::vector<Animal> &kind, float breeding, auto eat) {
        static constexpr int32_t ways[][2] = {
            {-1, -1}, {0, -1}, {1, -1}, {-1, 0}, {1, 0}, {-1, 1}, {0, 1}, {1, 1}};
        random.shuffle(kind);
        after.clear();
        for (Animal animal : kind) {
            const int32_t *way = ways[random.below(8)];
            animal.x = std::clamp(animal.x + way[0], 0, side - 1);
            animal.y = std::clamp(animal.y + way[1], 0, side - 1);
            animal.energy += eat(animal.y * side + animal.x) - 1;
            if (animal.energy < 0)
                continue;
            if (random.unit() < breeding) {
                animal.energy /= 2;
                after.push_back(animal);
            }
            after.push_back(animal);
        }
        kind.swap(after);
    };
    double animals = 0;
    for (uint32_t tick = 0; tick < ticks; tick++) {
        live(sheep, 0.4F, [&](int32_t patch) {
            const bool grown = countdowns[patch] == 0;
            countdowns[patch] = grown ? 10 : countdowns[patch];
            return 5 * grown;
        });
        std::fill(heads.begin(), heads.end(), -1);
        next.resize(sheep.size());
        for (size_t i = 0; i < sheep.size(); i++)
            next[i] = std::exchange(heads[sheep[i].y * side + sheep[i].x], static_cast<int32_t>(i));
        /* The sheep have just been shuffled, so the first is a random one. */
        live(wolves, 0.2F, [&](int32_t patch) {
            const int32_t meal = heads[patch];
            if (meal < 0)
                return 0;
            heads[patch] = next[meal];
            sheep[meal].energy = -1;
            return 13;
        });
        std::erase_if(sheep, [](const Animal &animal) { return animal.energy < 0; });
        for (uint8_t &countdown : countdowns)
            countdown -= countdown != 0;
        animals += static_cast<double>(sheep.size() + wolves.size());
    }
    return animals / ticks;
}

struct contest {
    const model *ours;
    double (*on_arrays)(bench::rng random, uint32_t count, uint32_t ticks);
    /* What that gives, from the model's figures after each tick. */
    std::function<double(double so_far, const double *figures, uint32_t ticks)> fold;
    double tolerance;
};

void compare(bench::workload &work, const contest &both)
{
    const uint32_t size = both.ours->usual_size, seeds = work.smoke() ? 3 : 8;
    const uint32_t ticks = both.ours->usual_ticks;
    const auto run = [&](uint32_t seed, bool measures) {
        const model_settings settings = {size, seed, 1, nullptr};
        const World world(model_start(both.ours, &settings), cadre_world_destroy);
        bench::require(world != nullptr, "no world");
        double result = 0, figures[MODEL_FIGURES];
        for (uint32_t tick = 0; tick < ticks; tick++) {
            succeed(world, cadre_tick(world.get()));
            if (measures) {
                both.ours->measure(world.get(), figures);
                result = both.fold(result, figures, ticks);
            }
        }
        return result;
    };
    const auto on_arrays = [&](uint32_t seed) {
        return both.on_arrays({seed * 0x9E3779B97F4A7C15ULL}, size, ticks);
    };
    double ours = 0, theirs = 0;
    for (uint32_t seed = 1; seed <= seeds; seed++) {
        ours += run(seed, true) / seeds;
        theirs += on_arrays(seed) / seeds;
    }
    bench::require(std::abs(ours - theirs) <= both.tolerance,
        "cadre reaches " + std::to_string(ours) + ", and the arrays " + std::to_string(theirs));
    work.add("cadre", [&] {
        for (uint32_t seed = 1; seed <= seeds; seed++)
            run(seed, false);
    });
    work.add("arrays", [&] {
        for (uint32_t seed = 1; seed <= seeds; seed++)
            bench::keep(on_arrays(seed));
    });
    work.items(seeds);
    work.repeats(5);
    work.target("cadre", "arrays", 1.25);
    work.measure();
    work.report("the figure in cadre", ours);
    work.report("the figure on arrays", theirs);
}

} // namespace

int main(int argc, char **argv)
{
    bench::suite suite(argc, argv);
    bench::keep_freed_memory();
    suite.run("flocking, 400 birds, 100 ticks", [](auto &work) {
        compare(work, {&flocking, flock_on_arrays,
                          [](double, const double *figures, uint32_t) { return figures[0]; }, 0.3});
    });
    suite.run("Schelling, 8,000 households, 20 ticks", [](auto &work) {
        compare(work, {&schelling, town_on_arrays,
                          [](double, const double *figures, uint32_t) { return figures[1]; }, 30});
    });
    suite.run("wolf-sheep, 1,000 and 500, 100 ticks", [](auto &work) {
        compare(work, {&wolf_sheep, field_on_arrays,
                          [](double sum, const double *figures, uint32_t ticks) {
                              return sum + (figures[0] + figures[1]) / ticks;
                          },
                          150});
    });
    return suite.finish();
}
