/* A system over a family gives what the same system gives when it is written for each member. */
#include "check.h"

#define MEMBERS 4U
#define SCRIPTS 4U
#define MAX_OWN 4U
#define KEY 7U

CADRE_REFS(Ant, Bee, Cow, Doe);
CADRE_FAMILY_REFS(Beast, Ant, Bee, Cow, Doe);
CADRE_STRUCT(Total, CADRE_FIELD(float, sum), CADRE_FIELD(uint32_t, order));
CADRE_STRUCT(Heard, CADRE_FIELD(uint32_t, order));
CADRE_STRUCT(Ping, CADRE_FIELD(uint32_t, number));

CADRE_ARCHETYPE(Ant,
    CADRE_REQUIRED(uint32_t, n, .tracked = true),
    CADRE_REQUIRED(uint32_t, age),
    CADRE_OPTIONAL(uint32_t, opt, .tracked = true),
    CADRE_ISOTOPE(uint32_t, goods, .tracked = true));
CADRE_ARCHETYPE(Bee,
    CADRE_REQUIRED(uint32_t, n, .tracked = true),
    CADRE_TAG(mark, .tracked = true),
    CADRE_REQUIRED(uint32_t, age));
CADRE_ARCHETYPE(Cow,
    CADRE_REQUIRED(uint32_t, n, .tracked = true),
    CADRE_ISOTOPE(uint32_t, goods, .tracked = true),
    CADRE_OPTIONAL(uint32_t, opt, .tracked = true, .sparse = true),
    CADRE_TAG(mark, .tracked = true),
    CADRE_REQUIRED(uint32_t, age));
CADRE_ARCHETYPE(Doe,
    CADRE_REQUIRED(uint32_t, n, .tracked = true),
    CADRE_REQUIRED(uint32_t, age),
    CADRE_OPTIONAL(uint32_t, opt, .tracked = true),
    CADRE_TAG(mark, .tracked = true));
CADRE_FAMILY(Beast, CADRE_REQUIRED(uint32_t, n), CADRE_REQUIRED(uint32_t, age),
    CADRE_OPTIONAL(uint32_t, opt), CADRE_TAG(mark), CADRE_ISOTOPE(uint32_t, goods));

enum {
    N,
    OPT,
    MARK,
    GOODS,
    AGE,
    PARTS
};

static const char *const member_names[MEMBERS] = {"Ant", "Bee", "Cow", "Doe"};
static const char *const part_names[PARTS] = {"n", "opt", "mark", "goods", "age"};
static const bool has_part[MEMBERS][PARTS] = {
    {1, 1, 0, 1, 1}, {1, 0, 1, 0, 1}, {1, 1, 1, 1, 1}, {1, 1, 1, 0, 1}};
static const uint32_t keys[] = {KEY};

static uint32_t stir(uint32_t hash, uint32_t number)
{
    hash = (hash ^ number) * 2654435761U;
    return hash ^ hash >> 15;
}

/* A random system: its own-row terms, and which of the others it has. */
typedef struct script {
    cadre_term_kind kinds[MAX_OWN];
    uint32_t parts[MAX_OWN];
    uint32_t count, grain;
    bool reduces, emits, commands, looks;
} script;

typedef struct binding {
    const script *script;
    uint32_t member; /* MEMBERS for the system over the family */
    const struct scene *scene;
} binding;

typedef struct scene {
    cadre_world *world;
    cadre_snapshot *snapshot;
    cadre_archetype archetypes[MEMBERS];
    cadre_component parts[MEMBERS][PARTS];
    binding bindings[SCRIPTS][MEMBERS];
} scene;

/* The terms that follow the own-row ones. */
enum {
    AT_REDUCE = MAX_OWN,
    AT_EMITS,
    AT_COMMANDS,
    AT_LOOKUP,
    TERMS
};

static script random_script(rng *random)
{
    script made = {.count = rng_below(random, MAX_OWN + 1)};
    made.grain = rng_below(random, 2) * (1 + rng_below(random, 200));
    made.reduces = rng_below(random, 3) == 0;
    made.emits = rng_below(random, 2) == 0;
    made.commands = rng_below(random, 3) == 0;
    made.looks = rng_below(random, 4) == 0;
    bool held[PARTS] = {false};
    for (uint32_t i = 0; i < made.count;) {
        const cadre_term_kind kind = (cadre_term_kind)(1 + rng_below(random, CADRE_TERM_CHANGED));
        const uint32_t part = rng_below(random, PARTS);
        const bool holds = kind <= CADRE_TERM_MAYBE_WRITE;
        if ((holds && (held[part] || (part == MARK && kind != CADRE_TERM_MAYBE_READ))) ||
            (part == AGE && kind >= CADRE_TERM_ADDED) || (part == N && kind == CADRE_TERM_WITHOUT))
            continue;
        held[part] |= holds;
        made.kinds[i] = kind;
        made.parts[i++] = part;
    }
    return made;
}

static void issue(const cadre_chunk *chunk, const scene *scene, uint32_t member, uint32_t slot,
    uint32_t hash)
{
    const void *const values[] = {&hash};
    if (hash % 61 == 0)
        CHECK_OK(cadre_defer_delete(chunk, scene->archetypes[member], slot));
    else if (hash % 67 == 0)
        CHECK(cadre_defer_create(chunk, scene->archetypes[member], &(cadre_row){values, 1, NULL}));
    else if (hash % 11 == 0 && has_part[member][OPT])
        CHECK_OK(cadre_defer_set(chunk, scene->parts[member][OPT], 0, slot, &hash));
    else if (hash % 13 == 0 && has_part[member][MARK])
        CHECK_OK(cadre_defer_remove(chunk, scene->parts[member][MARK], 0, slot));
}

static void visit(const cadre_chunk *chunk, const binding *own, uint32_t member, uint32_t row)
{
    const script *const script = own->script;
    const uint32_t slot = chunk->first + row;
    uint32_t hash = stir(member, slot);
    for (uint32_t i = 0; i < script->count; i++) {
        const cadre_term_kind kind = script->kinds[i];
        uint32_t *value = NULL;
        if (kind <= CADRE_TERM_WRITE)
            value = (uint32_t *)chunk->args[i] + row;
        else if (kind <= CADRE_TERM_MAYBE_WRITE && chunk->args[i])
            value = (uint32_t *)(uintptr_t)cadre_view_get(chunk->args[i], KEY, slot);
        hash = stir(hash, !value ? 0 : script->parts[i] == MARK ? 1 : *value);
        if (value && (kind == CADRE_TERM_WRITE || kind == CADRE_TERM_MAYBE_WRITE) && hash % 3 == 0)
            *value = hash;
    }
    if (script->looks) {
        const cadre_view *const view = cadre_view_member(chunk->args[AT_LOOKUP], chunk->member);
        const uint32_t *const next = cadre_view_get(view, 0, slot - 1);
        hash = stir(hash, next ? *next : 0);
    }
    if (script->reduces) {
        Total *const part = chunk->args[AT_REDUCE];
        part->sum += (float)(hash % 1000) / 7;
        part->order = stir(part->order, hash);
    }
    if (script->emits && hash % 4 == 0)
        CHECK_OK(cadre_defer_emit(chunk, AT_EMITS, &(Ping){hash}, NULL));
    if (script->commands)
        issue(chunk, own->scene, member, slot, hash);
}

static void run_script(const cadre_chunk *chunk)
{
    const binding *const own = chunk->context;
    CHECK(own->member == MEMBERS || chunk->member == 0);
    for (uint32_t i = 0; i < chunk->count; i++)
        visit(chunk, own, own->member == MEMBERS ? chunk->member : own->member,
            chunk->rows ? chunk->rows[i] : i);
}

static void merge_total(void *to, const void *from)
{
    Total *const total = to;
    total->sum += ((const Total *)from)->sum;
    total->order = stir(total->order, ((const Total *)from)->order);
}

/* For one member it writes out, by the manual's rules, what a lacking component means. */
static void add_script(cadre_schema *schema, binding *own)
{
    const script *const script = own->script;
    const cadre_term idle = {.kind = CADRE_TERM_WITH, .component = "n"};
    cadre_term terms[TERMS];
    bool wants_any = false, has_any = false;
    for (uint32_t i = 0; i < TERMS; i++)
        terms[i] = idle;
    for (uint32_t i = 0; i < script->count; i++) {
        const cadre_term_kind kind = script->kinds[i];
        const bool has = own->member == MEMBERS || has_part[own->member][script->parts[i]];
        wants_any |= kind == CADRE_TERM_ANY;
        has_any |= kind == CADRE_TERM_ANY && has;
        if (has)
            terms[i] = (cadre_term){.kind = kind, .component = part_names[script->parts[i]]};
        else if (kind <= CADRE_TERM_WRITE || kind == CADRE_TERM_WITH || kind >= CADRE_TERM_ADDED)
            return;
    }
    if (wants_any && !has_any)
        return;
    if (script->reduces)
        terms[AT_REDUCE] =
            (cadre_term){CADRE_TERM_REDUCE, .type = CADRE_TYPE(Total), .merge = merge_total};
    if (script->emits)
        terms[AT_EMITS] = (cadre_term){CADRE_TERM_EMITS, .type = CADRE_TYPE(Ping)};
    if (script->commands)
        terms[AT_COMMANDS] = (cadre_term){.kind = CADRE_TERM_COMMANDS};
    if (script->looks)
        terms[AT_LOOKUP] = (cadre_term){CADRE_TERM_LOOKUP, .component = "n"};
    const char *const visited = own->member == MEMBERS ? "Beast" : member_names[own->member];
    CHECK_OK(cadre_schema_add_system(schema,
        &(cadre_system_desc){"script", visited, terms, TERMS, run_script, own},
        &(cadre_system_options){.keys = keys, .key_count = 1, .grain = script->grain}));
}

/* Typed systems take all their runs in one call, and so go other ways. */
#define AGING(name, A, member)                                           \
    CADRE_EACH(name, A, CADRE_WRITE(age), CADRE_READ(n))                 \
    {                                                                    \
        *age = stir(*age + self.slot, *n + (member));                    \
    }                                                                    \
    CADRE_EACH(name##_cry, A, CADRE_READ(age), CADRE_EMITS(Ping, pings)) \
    {                                                                    \
        if (*age % 8 == 0)                                               \
            CADRE_EMIT(pings, Ping, (Ping){*age});                       \
    }
AGING(beasts, Beast, self.member)
AGING(ants, Ant, 0)
AGING(bees, Bee, 1)
AGING(cows, Cow, 2)
AGING(does, Doe, 3)

CADRE_SYSTEM(listen, CADRE_RECEIVES(Ping, pings), CADRE_WRITE_GLOBAL(Heard, heard))
{
    for (uint32_t i = 0; i < pings.count; i++)
        heard->order = stir(heard->order, pings.items[i].number);
}

static cadre_schema *begin(void)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Doe);
    CADRE_ADD_ARCHETYPE(schema, Ant);
    CADRE_ADD_ARCHETYPE(schema, Cow);
    CADRE_ADD_ARCHETYPE(schema, Bee);
    CADRE_ADD_FAMILY(schema, Beast);
    CADRE_ADD_GLOBAL(schema, Total);
    CADRE_ADD_GLOBAL(schema, Heard);
    CADRE_ADD_EVENT(schema, Ping);
    return schema;
}

static void open_scene(scene *scene, const script *scripts, bool family, uint32_t threads)
{
    cadre_schema *const schema = begin();
    for (uint32_t i = 0; i < SCRIPTS; i++) {
        for (uint32_t member = 0; member < (family ? 1 : MEMBERS); member++) {
            scene->bindings[i][member] = (binding){&scripts[i], family ? MEMBERS : member, scene};
            add_script(schema, &scene->bindings[i][member]);
        }
    }
    if (family) {
        CADRE_ADD_SYSTEM(schema, beasts);
        CADRE_ADD_SYSTEM(schema, beasts_cry);
    } else {
        CADRE_ADD_SYSTEM(schema, ants);
        CADRE_ADD_SYSTEM(schema, bees);
        CADRE_ADD_SYSTEM(schema, cows);
        CADRE_ADD_SYSTEM(schema, does);
        CADRE_ADD_SYSTEM(schema, ants_cry);
        CADRE_ADD_SYSTEM(schema, bees_cry);
        CADRE_ADD_SYSTEM(schema, cows_cry);
        CADRE_ADD_SYSTEM(schema, does_cry);
    }
    CADRE_ADD_SYSTEM(schema, listen);
    scene->world = make_world(schema, threads, NULL);
    scene->snapshot = NULL;
    for (uint32_t member = 0; member < MEMBERS; member++) {
        scene->archetypes[member] = cadre_archetype_find(scene->world, member_names[member]);
        for (uint32_t part = 0; part < PARTS; part++)
            scene->parts[member][part] =
                cadre_component_find(scene->world, scene->archetypes[member], part_names[part]);
    }
}

static void edit(const scene *scene, rng *random, uint32_t member, uint32_t slot)
{
    const uint32_t part = rng_below(random, PARTS), number = rng_next(random);
    const cadre_component component = scene->parts[member][part];
    if (!has_part[member][part] || !cadre_alive(scene->world, scene->archetypes[member], slot))
        return;
    if (number % 9 == 0)
        CHECK_OK(cadre_delete(scene->world, scene->archetypes[member], slot));
    else if (number % 3 == 0 && part != N && part != AGE)
        CHECK_OK(cadre_remove(scene->world, component, KEY, slot));
    else
        CHECK_OK(cadre_set(scene->world, component, KEY, slot, part == MARK ? NULL : &number));
}

/* What the host does between ticks: often nothing, so that systems come to skip their steps. */
static void disturb(scene *scene, rng random)
{
    cadre_world *const world = scene->world;
    const uint32_t member = rng_below(&random, MEMBERS), choice = rng_below(&random, 24);
    const uint32_t count = 1 + rng_below(&random, rng_below(&random, 4) == 0 ? 700 : 12);
    for (uint32_t i = 0; choice < 6 && i < count; i++) {
        const uint32_t number = rng_next(&random);
        const void *const values[] = {&number};
        const uint32_t slot =
            cadre_create(world, scene->archetypes[member], &(cadre_row){values, 1, NULL});
        for (uint32_t j = 0; j < 3; j++)
            edit(scene, &random, member, slot);
    }
    for (uint32_t i = 0; choice >= 6 && choice < 11 && i < count; i++)
        edit(scene, &random, member, 1 + rng_below(&random, count + 8));
    if (choice == 11)
        CHECK_OK(cadre_delete_all(world, scene->archetypes[member]));
    if (choice == 12)
        CHECK_OK(CADRE_COMPACT(world, Cow));
    if (choice == 13 && count % 2 == 0 && !scene->snapshot) {
        scene->snapshot = cadre_snapshot_create(world);
        CHECK_OK(cadre_snapshot_take(world, scene->snapshot));
    }
    if (choice == 14 && scene->snapshot)
        CHECK_OK(cadre_snapshot_restore(world, scene->snapshot));
}

/* Of all that does not depend on which systems there are. */
static uint32_t digest(const scene *scene)
{
    cadre_world *const world = scene->world;
    const Total *const total = CADRE_GET_GLOBAL(world, Total);
    uint32_t hash;
    memcpy(&hash, &total->sum, sizeof hash);
    hash = stir(stir(hash, total->order), CADRE_GET_GLOBAL(world, Heard)->order);
    for (uint32_t member = 0; member < MEMBERS; member++) {
        uint32_t left = cadre_count(world, scene->archetypes[member]);
        for (uint32_t slot = 1; left != 0; slot++) {
            if (!cadre_alive(world, scene->archetypes[member], slot))
                continue;
            left--;
            for (uint32_t part = 0; part < PARTS; part++) {
                const cadre_component component = scene->parts[member][part];
                if (!has_part[member][part] || !cadre_has(world, component, KEY, slot))
                    continue;
                const uint32_t value =
                    part == MARK ? 1 : *(const uint32_t *)cadre_get(world, component, KEY, slot);
                hash = stir(stir(hash, slot * PARTS + part), value);
            }
        }
    }
    return hash;
}

static void one_system_equals_one_for_each_member(uint32_t first, uint32_t count)
{
    static const uint32_t threads[] = {1, 1, 2, 8};
    static scene scenes[LENGTH(threads)];
    for (uint32_t seed = first; seed < first + count; seed++) {
        rng random = {seed};
        script scripts[SCRIPTS];
        for (uint32_t i = 0; i < SCRIPTS; i++)
            scripts[i] = random_script(&random);
        for (uint32_t i = 0; i < LENGTH(scenes); i++)
            open_scene(&scenes[i], scripts, i != 0, threads[i]);
        for (uint32_t tick = 0; tick < 40; tick++) {
            const rng host = {rng_next(&random)};
            for (uint32_t i = 0; i < LENGTH(scenes); i++) {
                disturb(&scenes[i], host);
                CHECK_OK(cadre_tick(scenes[i].world));
            }
            if (digest(&scenes[0]) != digest(&scenes[1]) ||
                cadre_hash(scenes[1].world) != cadre_hash(scenes[2].world) ||
                cadre_hash(scenes[1].world) != cadre_hash(scenes[3].world))
                check_failed(__FILE__, __LINE__, "seed %u differs in tick %u", seed, tick);
        }
        for (uint32_t i = 0; i < LENGTH(scenes); i++) {
            CHECK_VALID(scenes[i].world);
            cadre_snapshot_destroy(scenes[i].snapshot);
            cadre_world_destroy(scenes[i].world);
        }
    }
}

/* The arguments are how many seeds to run, and the first. */
int main(int count, char **arguments)
{
    one_system_equals_one_for_each_member(count > 2 ? (uint32_t)strtoul(arguments[2], NULL, 10) : 1,
        count > 1 ? (uint32_t)strtoul(arguments[1], NULL, 10) : 40);
    return 0;
}
