/* Random schedules give the state and the errors of a serial run on every tick, whoever runs them.
 * An argument is the number of seeds. */
#include "schedule/schedule.h"
#include "support.h"
#include "world/world.h"

enum {
    SYSTEMS = 14,
    TERMS = 6,
    TICKS = 6,
    POPULATION = 300,
    LINK = 5,
    FLAG = 6
};

static const char *const component_names[] = {"x", "y", "maybe", "rare", "stock", "link", "flag"};

/* A system that `interpret` runs. */
typedef struct script {
    cadre_term terms[TERMS], filters[TERMS];
    uint32_t archetypes[TERMS], components[TERMS];
    uint32_t term_count, salt;
    uint32_t archetype; /* 3 if it runs once */
    uint32_t keys[2], key_count;
} script;

static uint32_t mix(uint32_t hash, uint32_t word)
{
    hash = (hash ^ word) * 0x9E3779B1U;
    return hash ^ (hash >> 15);
}

static uint32_t mix_value(uint32_t hash, const uint32_t *value)
{
    return mix(hash, value ? *value : 77);
}

static uint32_t mix_slots(uint32_t hash, cadre_slots slots)
{
    return mix(hash, slots.count ? slots.count + slots.items[hash % slots.count] : 0);
}

static uint32_t key_for(const script *self, uint32_t hash)
{
    return self->key_count ? self->keys[hash % self->key_count] : hash % 5;
}

/* Folds what the term shows into `hash`. */
static uint32_t absorb(const cadre_chunk *chunk, uint32_t index, uint32_t row, uint32_t hash)
{
    const script *self = chunk->context;
    const void *arg = chunk->args[index];
    const uint32_t other = hash % POPULATION;
    switch (self->terms[index].kind) {
    case CADRE_TERM_READ:
    case CADRE_TERM_WRITE:
        return mix(hash, ((const uint32_t *)arg)[row]);
    case CADRE_TERM_MAYBE_READ:
        return mix_value(hash, cadre_view_get(arg, self->keys[0], chunk->first + row));
    case CADRE_TERM_LOOKUP:
    case CADRE_TERM_UPDATE: {
        const uint32_t *value = cadre_view_get(arg, key_for(self, hash), other);
        hash += cadre_view_keys(arg, other, NULL, 0);
        return self->components[index] == FLAG ? mix(hash, value != NULL) : mix_value(hash, value);
    }
    case CADRE_TERM_MATCH:
        return mix_slots(hash, *(const cadre_slots *)arg);
    case CADRE_TERM_ENTITIES:
        return mix(hash, cadre_view_count(arg) + cadre_view_weak(arg, other).generation);
    case CADRE_TERM_HOLDERS:
        return mix_slots(hash, cadre_view_holders(arg, other));
    case CADRE_TERM_CHANGES: {
        const cadre_changes *changes = arg;
        return mix_slots(mix_slots(hash + changes->removed.count, changes->added),
            changes->changed);
    }
    case CADRE_TERM_READ_GLOBAL:
    case CADRE_TERM_WRITE_GLOBAL:
    case CADRE_TERM_LOCAL: {
        uint32_t bits;
        memcpy(&bits, arg, sizeof bits);
        return mix(hash, bits);
    }
    case CADRE_TERM_RECEIVES: {
        const cadre_events *events = arg;
        return mix_slots(hash, (cadre_slots){events->items, events->count});
    }
    default:
        return hash;
    }
}

/* Some of the slots are free, so that errors are compared too. */
static void command(const cadre_chunk *chunk, uint32_t archetype, uint32_t hash)
{
    const script *self = chunk->context;
    const char *name = archetype_names[archetype];
    const cadre_archetype handle = cadre_chunk_resolve_archetype(chunk, name, NULL);
    const cadre_component_desc stock = {
        .name = "stock", .type = &word_type, .kind = CADRE_COMPONENT_ISOTOPE};
    const cadre_component_desc flag = {.name = "flag", .kind = CADRE_COMPONENT_TAG};
    const uint32_t slot = 1 + (hash >> 8) % POPULATION;
    const void *values[] = {&hash};
    const cadre_row row = {.values = values, .count = 1};
    if (hash % 40 == 0) {
        cadre_defer_delete(chunk, handle, slot);
    } else if (hash % 40 == 1) {
        const uint32_t born = cadre_defer_create(chunk, handle, &row);
        cadre_defer_set(chunk, cadre_chunk_resolve_component(chunk, name, &stock, NULL),
            key_for(self, slot), born, &hash);
    } else if (hash % 40 == 2) {
        cadre_defer_add(chunk, cadre_chunk_resolve_component(chunk, name, &flag, NULL), 0, slot);
    } else if (hash % 40 == 3) {
        cadre_defer_remove(chunk, cadre_chunk_resolve_component(chunk, name, &flag, NULL), 0, slot);
    }
}

static void update(const cadre_chunk *chunk, uint32_t index, uint32_t hash, uint32_t value)
{
    const script *self = chunk->context;
    const cadre_view *view = chunk->args[index];
    const uint32_t component = self->components[index];
    const uint32_t slot = (hash >> 8) % POPULATION;
    if (!cadre_view_alive(view, slot))
        return;
    if (component >= 2 && component != LINK && hash % 3 == 0)
        cadre_view_remove(chunk, view, key_for(self, hash), slot, NULL);
    else
        cadre_view_set(chunk, view, key_for(self, hash), slot, component == FLAG ? NULL : &value,
            NULL);
}

static void act(const cadre_chunk *chunk, uint32_t index, uint32_t row, uint32_t hash)
{
    const script *self = chunk->context;
    void *arg = chunk->args[index];
    const uint32_t value = self->components[index] == LINK ? hash % POPULATION : hash;
    switch (self->terms[index].kind) {
    case CADRE_TERM_WRITE:
        if (hash % 4 == 0)
            ((uint32_t *)arg)[row] = value;
        break;
    case CADRE_TERM_UPDATE:
        update(chunk, index, hash, value);
        break;
    case CADRE_TERM_COMMANDS:
        command(chunk, self->archetypes[index], hash);
        break;
    case CADRE_TERM_WRITE_GLOBAL:
    case CADRE_TERM_LOCAL:
        *(uint32_t *)arg = hash;
        break;
    case CADRE_TERM_REDUCE:
        *(float *)arg += (float)(hash % 100000) / 7.0F;
        break;
    case CADRE_TERM_EMITS:
        if (hash % 8 == 0)
            cadre_defer_emit(chunk, index, &hash, NULL);
        break;
    default:
        break;
    }
}

static void interpret(const cadre_chunk *chunk)
{
    const script *self = chunk->context;
    for (uint32_t i = 0; i < (chunk->count ? chunk->count : 1); i++) {
        const uint32_t row = chunk->rows ? chunk->rows[i] : i;
        uint32_t hash = mix(self->salt, chunk->first + row);
        for (uint32_t term = 0; term < self->term_count; term++)
            hash = absorb(chunk, term, row, hash);
        for (uint32_t term = 0; term < self->term_count; term++)
            act(chunk, term, row, mix(hash, term));
    }
}

static void mostly(const cadre_chunk *chunk)
{
    *chunk->verdict = *(const uint32_t *)chunk->args[0] % 3 != 1;
}

/* Fills the next term. Returns a number for what it names, so that a script names nothing twice;
 * or -1 if the draw does not suit the script. */
static int draw_term(script *self, rng *random)
{
    static const cadre_term_kind kinds[] = {CADRE_TERM_READ, CADRE_TERM_READ, CADRE_TERM_WRITE,
        CADRE_TERM_WRITE, CADRE_TERM_WRITE, CADRE_TERM_MAYBE_READ, CADRE_TERM_WITH,
        CADRE_TERM_WITHOUT, CADRE_TERM_CHANGED, CADRE_TERM_LOOKUP, CADRE_TERM_UPDATE,
        CADRE_TERM_MATCH, CADRE_TERM_ENTITIES, CADRE_TERM_HOLDERS, CADRE_TERM_CHANGES,
        CADRE_TERM_COMMANDS, CADRE_TERM_READ_GLOBAL, CADRE_TERM_WRITE_GLOBAL, CADRE_TERM_REDUCE,
        CADRE_TERM_LOCAL, CADRE_TERM_EMITS, CADRE_TERM_RECEIVES};
    const uint32_t index = self->term_count;
    const cadre_term_kind kind = kinds[rng_below(random, LENGTH(kinds))];
    const bool own = kind <= CADRE_TERM_CHANGED;
    const bool filter =
        kind == CADRE_TERM_WITH || kind == CADRE_TERM_WITHOUT || kind == CADRE_TERM_MATCH;
    const uint32_t archetype = own ? self->archetype : rng_below(random, 3);
    const uint32_t coin = rng_below(random, 2);
    uint32_t component = rng_below(random, LENGTH(component_names));
    cadre_term *term = &self->terms[index];
    *term = (cadre_term){.kind = kind};
    self->archetypes[index] = archetype;

    if (kind >= CADRE_TERM_EMITS) {
        term->type = coin ? &ping_type : &word_type;
        return 40 + (int)coin;
    }
    if (kind == CADRE_TERM_LOCAL) {
        term->type = &word_type;
        return 42;
    }
    if (kind == CADRE_TERM_REDUCE || (kind == CADRE_TERM_READ_GLOBAL && component == 0)) {
        term->type = &sum_type;
        term->merge = kind == CADRE_TERM_REDUCE ? merge_sums : NULL;
        return 43;
    }
    if (kind >= CADRE_TERM_READ_GLOBAL) {
        term->type = coin ? &score_type : &word_type;
        return 44 + (int)coin;
    }
    if (archetype == 3)
        return -1;
    term->archetype = own ? NULL : archetype_names[archetype];
    if (kind == CADRE_TERM_COMMANDS || kind == CADRE_TERM_ENTITIES)
        return (kind == CADRE_TERM_COMMANDS ? 30 : 33) + (int)archetype;

    if (kind == CADRE_TERM_CHANGED || kind == CADRE_TERM_CHANGES)
        component = 1;
    else if (kind == CADRE_TERM_HOLDERS)
        component = LINK;
    const bool view = kind == CADRE_TERM_LOOKUP || kind == CADRE_TERM_UPDATE;
    const bool required = component < 2 || component == LINK;
    if ((component == 4 && !view && self->key_count == 0) ||
        (component == FLAG && !view && !filter) ||
        (required && (filter || kind == CADRE_TERM_MAYBE_READ)))
        return -1;
    self->components[index] = component;
    if (kind == CADRE_TERM_MATCH) {
        self->filters[index] = (cadre_term){.kind = coin ? CADRE_TERM_WITH : CADRE_TERM_WITHOUT,
            .component = component_names[component]};
        term->terms = &self->filters[index];
        term->term_count = 1;
        return 36;
    }
    term->component = component_names[component];
    return (int)(archetype * 8 + component);
}

static void add_script(cadre_schema *schema, script *self, rng *random)
{
    static const cadre_term score = {.kind = CADRE_TERM_READ_GLOBAL, .type = &score_type};
    static const cadre_system_desc condition = {
        .name = "mostly", .terms = &score, .term_count = 1, .run = mostly};
    *self = (script){.salt = rng_next(random)};
    self->archetype = rng_below(random, 8) == 0 ? 3 : rng_below(random, 3);
    self->key_count = rng_below(random, 3);
    self->keys[0] = rng_below(random, 2);
    self->keys[1] = 2 + rng_below(random, 2);
    uint64_t named = 0;
    for (const uint32_t count = 1 + rng_below(random, TERMS - 1); self->term_count < count;) {
        self->components[self->term_count] = 0;
        const int thing = draw_term(self, random);
        if (thing >= 0 && !(named >> thing & 1)) {
            named |= UINT64_C(1) << thing;
            self->term_count++;
        }
    }
    cadre_system_options options = {.keys = self->keys, .key_count = self->key_count};
    options.grain = rng_below(random, 4) * 24;
    options.pinned = rng_below(random, 8) == 0;
    options.condition = rng_below(random, 6) == 0 ? &condition : NULL;
    options.partition = rng_below(random, 3) == 0 ? "early" : "late";
    const cadre_system_desc desc = {"script",
        self->archetype < 3 ? archetype_names[self->archetype] : NULL, self->terms,
        self->term_count, interpret, self};
    cadre_schema_add_system(schema, &desc, &options);
}

static void hash_log(void *context, const cadre_error *error)
{
    for (const char *letter = error->message; *letter; letter++)
        *(uint32_t *)context = mix(*(uint32_t *)context, (unsigned char)*letter);
}

static void populate(cadre_world *world, rng *random)
{
    for (uint32_t archetype = 3; archetype-- > 0;) {
        const char *name = archetype_names[archetype];
        const cadre_archetype handle = archetype_of(world, name);
        CHECK_OK(cadre_create_many(world, handle, POPULATION, &(cadre_row){0}, NULL));
        for (uint32_t position = 0; position < FLAG; position++) {
            const cadre_component component = cadre_component_at(world, handle, position);
            for (uint32_t slot = 1; slot <= POPULATION; slot += 1 + rng_below(random, 3)) {
                const uint32_t value = 1 + rng_below(random, POPULATION);
                CHECK_OK(cadre_set(world, component, value % 4, slot, &value));
            }
        }
    }
}

typedef struct history {
    uint64_t hashes[TICKS];
    uint32_t logs[TICKS];
    cadre_status statuses[TICKS];
} history;

typedef struct setting {
    uint32_t threads;
    host_kind host;
    bool adaptive;
} setting;

/* It takes over the scripts of the one before. */
static cadre_schema *random_schema(rng *random)
{
    static script scripts[SYSTEMS];
    cadre_schema *schema = sample_schema();
    cadre_schema_add_partition(schema, &(cadre_partition_desc){.name = "late"});
    cadre_schema_add_partition(schema, &(cadre_partition_desc){.name = "early", .before = "late"});
    for (uint32_t i = 0; i < SYSTEMS; i++)
        add_script(schema, &scripts[i], random);
    return schema;
}

static history play(uint64_t seed, setting how)
{
    rng random = {seed};
    cadre_schema *schema = random_schema(&random);
    host jobs;
    uint32_t log = 0;
    cadre_world *world = world_with(schema, (cadre_world_desc){.threads = how.threads,
                                                .always_parallel = !how.adaptive,
                                                .jobs = host_jobs(&jobs, how.host),
                                                .log = hash_log,
                                                .log_context = &log});
    populate(world, &random);

    history past;
    for (uint32_t tick = 0; tick < TICKS; tick++) {
        const cadre_system_info toggled = cadre_system_describe(world, rng_below(&random, SYSTEMS));
        CHECK_OK(cadre_enable_system(world, toggled.name, !toggled.enabled));
        past.statuses[tick] = tick == 3 ? cadre_tick_partition(world, "late") : cadre_tick(world);
        hash_log(&log, cadre_last_error(world));
        past.hashes[tick] = cadre_hash(world);
        past.logs[tick] = log;
        CHECK_EQ(jobs.finished, jobs.enqueued);
    }
    CHECK_VALID(world);
    CHECK_EQ(jobs.enqueued > 0, HAS_THREADS && how.host != HOST_NONE);
    cadre_world_destroy(world);
    return past;
}

/* Some allocation of each tick fails, on whichever thread makes it. */
static void starve(uint64_t seed)
{
    rng random = {seed};
    test_heap heap = {0};
    cadre_world *world = make_world(random_schema(&random), 3, &heap);
    populate(world, &random);
    for (size_t tick = 0; tick < 30; tick++) {
        heap.fail_at = heap.calls + 1 + tick / 2;
        heap.stay_failed = tick % 2 == 0;
        const size_t failures = heap.failures;
        const cadre_status status = cadre_tick(world);
        CHECK(status != CADRE_ERROR_MEMORY || heap.failures > failures);
        heap.fail_at = 0;
        CHECK_VALID(world);
    }
    CHECK(heap.failures > 0);
    cadre_world_destroy(world);
    CHECK_EQ(heap.blocks, 0);
}

/* The plan, against comparing every pair: its edges are the conflicts that no others imply. */
static void check_plan(uint64_t seed)
{
    rng random = {seed};
    cadre_world *world = make_world(random_schema(&random), 1, NULL);
    const cdr_plan *const plan = &world->schedule->plan;
    const cadre_allocator *const allocator = plan->arena.allocator;
    cdr_claim_array claims = {0};
    cdr_access accesses[SYSTEMS];
    uint32_t ancestors[SYSTEMS] = {0}, parents[SYSTEMS] = {0};
    for (uint32_t i = 0; i < plan->edges.count; i++)
        parents[plan->edges.items[i].to] |= 1U << plan->edges.items[i].from;
    for (uint32_t to = 0; to < SYSTEMS; to++) {
        CHECK(cdr_access_gather(&accesses[to], &claims, allocator, plan->model,
            plan->order.systems[to]));
        uint32_t conflicts = 0, implied = 0;
        for (uint32_t from = 0; from < to; from++) {
            cdr_claim reason[2];
            if (cdr_access_conflict(claims.items, &accesses[from], &accesses[to], reason)) {
                conflicts |= 1U << from;
                implied |= ancestors[from];
            }
        }
        ancestors[to] = conflicts | implied;
        CHECK_EQ(parents[to], conflicts & ~implied);
    }
    CDR_ARRAY_FREE(allocator, &claims);
    cadre_world_destroy(world);
}

int main(int argc, char **argv)
{
    static const setting settings[] = {{2, HOST_NONE, false}, {3, HOST_NONE, false},
        {8, HOST_NONE, false}, {32, HOST_NONE, false}, {4, HOST_NONE, true},
        {4, HOST_INLINE, false}, {4, HOST_REVERSE, false}, {4, HOST_LAZY, false},
        {3, HOST_THREADS, false}};
    const uint64_t seeds = argc > 1 ? strtoull(argv[1], NULL, 10) : 8;
    for (uint64_t seed = 1; seed <= seeds * 20; seed++)
        check_plan(seed);
    uint32_t changes = 0;
    for (uint64_t seed = 1; seed <= seeds; seed++) {
        if (seed % 4 == 1)
            starve(seed);
        const history serial = play(seed, (setting){1, HOST_NONE, true});
        for (uint32_t tick = 1; tick < TICKS; tick++)
            changes += serial.hashes[tick] != serial.hashes[tick - 1];
        for (uint32_t i = 0; i < LENGTH(settings); i++) {
            const history other = play(seed, settings[i]);
            for (uint32_t tick = 0; tick < TICKS; tick++)
                if (other.hashes[tick] != serial.hashes[tick] ||
                    other.statuses[tick] != serial.statuses[tick] ||
                    other.logs[tick] != serial.logs[tick])
                    check_failed(__FILE__, __LINE__, "seed %u, setting %u: tick %u differs in %s",
                        (unsigned)seed, (unsigned)i, (unsigned)tick,
                        other.hashes[tick] != serial.hashes[tick] ? "state" : "errors");
        }
    }
    CHECK_EQ(changes, seeds * (TICKS - 1));
    return 0;
}
