/* Times several ways of doing the same work in one run, and prints their ratios beside targets.
 *
 *     int main(int argc, char **argv)
 *     {
 *         bench::suite suite(argc, argv);
 *         suite.run("dense loop, 1M", [](bench::workload &work) {
 *             const uint32_t count = work.size(1'000'000);
 *             ... build each contender's data ...
 *             work.items(count);
 *             work.add("cadre", [&] { ... }).setup([&] { ... }).checksum([&] { return ...; });
 *             work.add("arrays", [&] { ... }).checksum([&] { return ...; });
 *     #if BENCH_ENTT
 *             work.add("EnTT view", [&] { ... }).checksum([&] { return ...; });
 *     #endif
 *             work.target("cadre", "arrays", 1.05);
 *             work.target("cadre", "EnTT view", 0.25);
 *             work.measure();
 *         });
 *         return suite.finish();
 *     }
 *
 * Contenders take turns, so that a slow spell of the machine falls on all of them, and each runs
 * equally often. None gets huge pages. A missed target is reported; only a wrong result fails the
 * program. */
#ifndef BENCH_HARNESS_HPP
#define BENCH_HARNESS_HPP

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <functional>
#include <memory>
#include <new>
#include <string>
#include <utility>
#include <vector>

#ifdef __linux__
#include <malloc.h>
#include <sys/prctl.h>
#endif

#ifndef BENCH_ENTT
#define BENCH_ENTT 0
#endif
#ifndef BENCH_FLAGS
#define BENCH_FLAGS "unknown flags"
#endif

namespace bench
{

/* Ends the program unless `condition` holds. */
inline void require(bool condition, const std::string &what)
{
    if (condition)
        return;
    std::fflush(stdout);
    std::fprintf(stderr, "benchmark failed: %s\n", what.c_str());
    std::_Exit(1);
}

/* Stops the compiler from dropping the work that made `value`. */
template <typename T> inline void keep(const T &value)
{
#if defined(__GNUC__) || defined(__clang__)
    __asm__ volatile("" : : "r,m"(value) : "memory");
#else
    static const void *volatile sink;
    sink = &value;
    std::atomic_signal_fence(std::memory_order_seq_cst);
#endif
}

/* FNV-1a. Add the hashes of several values for a checksum that ignores their order. */
inline uint64_t hash(const void *data, size_t size, uint64_t state = 0xCBF29CE484222325ULL)
{
    for (size_t i = 0; i < size; i++)
        state = (state ^ static_cast<const unsigned char *>(data)[i]) * 0x100000001B3ULL;
    return state;
}

/* Arrays at their best: each starts on a cache line, as cadre's columns do. */
template <typename T> struct line_allocator {
    using value_type = T;
    static constexpr std::align_val_t line{64};

    line_allocator() = default;

    template <typename U> line_allocator(const line_allocator<U> &) noexcept
    {
    }

    T *allocate(size_t count)
    {
        return static_cast<T *>(::operator new(count * sizeof(T), line));
    }

    void deallocate(T *values, size_t) noexcept
    {
        ::operator delete(values, line);
    }

    template <typename U> bool operator==(const line_allocator<U> &) const noexcept
    {
        return true;
    }
};

template <typename T> using aligned_array = std::vector<T, line_allocator<T>>;

/* The same numbers from a seed with every standard library. */
struct rng {
    uint64_t state = 1;

    uint32_t next()
    {
        state = state * 6364136223846793005ULL + 1442695040888963407ULL;
        return static_cast<uint32_t>(state >> 32);
    }

    uint32_t below(uint32_t bound)
    {
        return static_cast<uint32_t>((static_cast<uint64_t>(next()) * bound) >> 32);
    }

    /* In [0, 1). */
    float unit()
    {
        return static_cast<float>(next() >> 8) * 0x1p-24F;
    }

    template <typename T> void shuffle(std::vector<T> &values)
    {
        for (size_t left = values.size(); left > 1; left--)
            std::swap(values[left - 1], values[below(static_cast<uint32_t>(left))]);
    }
};

/* cadre asks Linux for huge pages under large columns, and no other contender does. Refusing them
 * to the whole process is the one way to treat all alike, whatever their allocators. */
inline void refuse_huge_pages()
{
#ifdef PR_SET_THP_DISABLE
    if (prctl(PR_SET_THP_DISABLE, 1UL, 0UL, 0UL, 0UL) != 0)
        std::fputs("warning: huge pages stay on, which may favour cadre\n", stderr);
#endif
}

/* For workloads that make a small world in each sample. Whether its pages are fresh from the
 * kernel would otherwise depend on what the contender before it freed. */
inline void keep_freed_memory()
{
#ifdef M_TRIM_THRESHOLD
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, INT32_MAX);
#endif
}

struct options {
    std::vector<std::string> filters;
    std::string only;
    double scale = 1;
    int repeats = 0; /* 0 leaves it to each workload */
    bool median = false;
    bool smoke = false;
    bool list = false;
    bool huge_pages = false;
};

struct tally {
    int met = 0, missed = 0, skipped = 0;
};

/* One way of doing a workload. */
class contender
{
  public:
    contender(std::string name, std::function<void()> body)
        : name_(std::move(name)), body_(std::move(body))
    {
    }

    /* Runs before each sample, untimed. */
    contender &setup(std::function<void()> step)
    {
        setup_ = std::move(step);
        return *this;
    }

    /* Runs after each sample and its checksum, untimed. */
    contender &teardown(std::function<void()> step)
    {
        teardown_ = std::move(step);
        return *this;
    }

    /* Runs after the last sample, untimed. All contenders that have one must agree. */
    contender &checksum(std::function<uint64_t()> step)
    {
        checksum_ = std::move(step);
        return *this;
    }

  private:
    friend class workload;

    void sample(int calls, bool last)
    {
        if (setup_)
            setup_();
        const auto start = std::chrono::steady_clock::now();
        for (int call = 0; call < calls; call++)
            body_();
        const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
        samples_.push_back(spent.count() / calls);
        if (last && checksum_)
            sum_ = checksum_();
        if (teardown_)
            teardown_();
    }

    std::string name_;
    std::function<void()> body_, setup_, teardown_;
    std::function<uint64_t()> checksum_;
    std::vector<double> samples_;
    double seconds_ = 0;
    uint64_t sum_ = 0;
};

/* Contenders that do the same work, and the ratios wanted between them. */
class workload
{
  public:
    workload(const options &chosen, tally &results) : options_(chosen), tally_(results)
    {
    }

    /* A problem size after --scale and --smoke. */
    uint32_t size(uint32_t nominal) const
    {
        const double scaled = nominal * options_.scale;
        require(scaled <= INT32_MAX, "--scale is too large");
        const auto count = std::max(static_cast<uint32_t>(scaled), 1U);
        return options_.smoke ? std::max(count / 100, std::min(count, 2000U)) : count;
    }

    bool smoke() const
    {
        return options_.smoke;
    }

    /* How many things one call of a body handles, to print the time for each. */
    void items(uint64_t count)
    {
        items_ = count;
    }

    /* Samples of each contender. The default is 9. */
    void repeats(int count)
    {
        repeats_ = count;
    }

    /* Calls of the body in one sample: for work that is brief, or meant to find its data cached. */
    void calls(int count)
    {
        calls_ = count;
    }

    /* Compares median samples instead of the best: for work whose cost varies by design. */
    void median()
    {
        median_ = true;
    }

    contender &add(std::string name, std::function<void()> body)
    {
        return contenders_.emplace_back(std::move(name), std::move(body));
    }

    /* `subject` should take at most `limit` times as long as `base`. */
    void target(std::string subject, std::string base, double limit)
    {
        ratios_.push_back({std::move(subject), std::move(base), limit});
    }

    /* Prints a ratio that has no target. */
    void compare(std::string subject, std::string base)
    {
        target(std::move(subject), std::move(base), 0);
    }

    /* Runs the contenders, compares their checksums, and prints times and ratios. */
    void measure()
    {
        if (!options_.only.empty())
            std::erase_if(contenders_, [&](const auto &one) { return one.name_ != options_.only; });
        take_samples();
        compare_checksums();
        for (const contender &one : contenders_) {
            std::printf("  %-44s %10.4f ms", one.name_.c_str(), one.seconds_ * 1e3);
            if (items_ != 0)
                std::printf(" %9.3f ns each", one.seconds_ * 1e9 / static_cast<double>(items_));
            std::printf("\n");
        }
        for (const ratio &wanted : ratios_)
            print_ratio(wanted);
    }

    /* After measure(): the time of one call, or 0 if that contender did not run. */
    double seconds(const std::string &name) const
    {
        const contender *found = find(name);
        return found ? found->seconds_ : 0;
    }

    /* Prints any other figure, such as bytes an entity, with its upper limit if it has one. */
    void report(const std::string &label, double value, double limit = 0)
    {
        std::printf("  %-44s %10.4f", label.c_str(), value);
        if (limit > 0 && !options_.smoke) {
            std::printf("    at most %-6g %s", limit, value <= limit ? "met" : "MISSED");
            (value <= limit ? tally_.met : tally_.missed)++;
        }
        std::printf("\n");
    }

  private:
    struct ratio {
        std::string subject, base;
        double limit;
    };

    const contender *find(const std::string &name) const
    {
        for (const contender &one : contenders_) {
            if (one.name_ == name)
                return &one;
        }
        return nullptr;
    }

    void take_samples()
    {
        const int usual = options_.smoke ? 2 : repeats_;
        const auto rounds = static_cast<size_t>(options_.repeats > 0 ? options_.repeats : usual);
        const int calls = options_.smoke ? std::min(calls_, 2) : calls_;
        /* Each round starts with another contender, so that none always goes first. */
        for (size_t round = 0; round < rounds; round++) {
            for (size_t turn = 0; turn < contenders_.size(); turn++)
                contenders_[(round + turn) % contenders_.size()].sample(calls, round + 1 == rounds);
        }
        for (contender &one : contenders_) {
            std::sort(one.samples_.begin(), one.samples_.end());
            one.seconds_ = one.samples_[median_ || options_.median ? rounds / 2 : 0];
        }
    }

    void compare_checksums() const
    {
        const contender *first = nullptr;
        for (const contender &one : contenders_) {
            if (!one.checksum_)
                continue;
            first = first ? first : &one;
            require(one.sum_ == first->sum_,
                "the checksum of '" + one.name_ + "' is " + std::to_string(one.sum_) +
                    ", but that of '" + first->name_ + "' is " + std::to_string(first->sum_));
        }
    }

    void print_ratio(const ratio &wanted)
    {
        const std::string label = wanted.subject + " / " + wanted.base;
        const contender *subject = find(wanted.subject);
        const contender *base = find(wanted.base);
        if (subject && base) {
            report(label, subject->seconds_ / base->seconds_, wanted.limit);
            return;
        }
        require(!BENCH_ENTT || !options_.only.empty(), "no contender for " + label);
        std::printf("  %-44s    skipped\n", label.c_str());
        tally_.skipped += wanted.limit > 0;
    }

    const options &options_;
    tally &tally_;
    std::deque<contender> contenders_; /* add() hands out references */
    std::vector<ratio> ratios_;
    uint64_t items_ = 0;
    int repeats_ = 9, calls_ = 1;
    bool median_ = false;
};

/* Adds a contender that sums `get` over `order`, which must outlive the measurement. */
template <typename Get>
void add_summer(workload &work, const char *name, const std::vector<uint32_t> &order, Get get)
{
    const auto sum = std::make_shared<uint64_t>();
    work.add(name,
            [&order, sum, get] {
                uint64_t total = 0;
                for (const uint32_t index : order)
                    total += static_cast<uint32_t>(get(index));
                *sum = total;
            })
        .checksum([sum] { return *sum; });
}

/* One program's workloads and its command line. */
class suite
{
  public:
    suite(int argc, char **argv)
    {
        for (int i = 1; i < argc; i++) {
            const std::string word = argv[i];
            const bool has_value = i + 1 < argc;
            if (word == "--smoke")
                options_.smoke = true;
            else if (word == "--median")
                options_.median = true;
            else if (word == "--list")
                options_.list = true;
            else if (word == "--huge-pages")
                options_.huge_pages = true;
            else if (word == "--scale" && has_value)
                options_.scale = positive(argv[++i]);
            else if (word == "--repeats" && has_value)
                options_.repeats = static_cast<int>(positive(argv[++i]));
            else if (word == "--only" && has_value)
                options_.only = argv[++i];
            else if (word.starts_with("-"))
                usage(word == "--help" ? 0 : 2);
            else
                options_.filters.push_back(word);
        }
        if (!options_.huge_pages)
            refuse_huge_pages();
    }

    /* Calls `body`, which builds its data and measures, unless the command line leaves it out. */
    void run(const std::string &name, const std::function<void(workload &)> &body)
    {
        if (!selected(name))
            return;
        std::printf(options_.list ? "%s\n" : "\n%s\n", name.c_str());
        std::fflush(stdout);
        if (options_.list)
            return;
        workload work(options_, tally_);
        body(work);
        ran_++;
    }

    /* Prints the totals. Returns the program's exit code. */
    int finish() const
    {
        if (ran_ > 0 && options_.smoke)
            std::printf("\nSmoke run: results agree; the times mean nothing.\n");
        else if (ran_ > 0)
            std::printf("\nTargets: %d met, %d missed, %d skipped (%s, scale %g%s%s)\n", tally_.met,
                tally_.missed, tally_.skipped, BENCH_FLAGS, options_.scale,
                BENCH_ENTT ? "" : ", without EnTT", options_.huge_pages ? ", huge pages" : "");
        return 0;
    }

  private:
    [[noreturn]] static void usage(int code)
    {
        std::fputs("usage: [OPTION]... [PART OF A WORKLOAD'S NAME]...\n"
                   "  --list         name the workloads\n"
                   "  --scale X      multiply the sizes by X\n"
                   "  --repeats N    take N samples of each contender\n"
                   "  --median       compare median samples instead of the best\n"
                   "  --only NAME    run one contender, for a profiler\n"
                   "  --huge-pages   allow huge pages, which only cadre asks for\n"
                   "  --smoke        small sizes, to check results alone\n",
            code == 0 ? stdout : stderr);
        std::fflush(nullptr);
        std::_Exit(code);
    }

    static double positive(const char *text)
    {
        char *end = nullptr;
        const double value = std::strtod(text, &end);
        if (*end != '\0' || !(value > 0 && value <= 1e6))
            usage(2);
        return value;
    }

    bool selected(const std::string &name) const
    {
        for (const std::string &part : options_.filters) {
            if (name.find(part) != std::string::npos)
                return true;
        }
        return options_.filters.empty();
    }

    options options_;
    tally tally_;
    int ran_ = 0;
};

} // namespace bench

#endif
