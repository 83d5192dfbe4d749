/* Random schemas and graphs, against a model that applies the rules by brute force. */
#include "check.h"

#define KINDS 2
#define PARTS 4
#define KEYS 2
#define WIDTH 3
#define SLOTS 1400
#define ROOTS 3

typedef enum shape {
    SHAPE_FIELD,
    SHAPE_ARRAY,
    SHAPE_OPTIONAL,
    SHAPE_SPARSE,
    SHAPE_FINALIZER,
    SHAPE_ISOTOPE,
    SHAPE_LIST,
    SHAPE_COUNT
} shape;

typedef struct part {
    shape shape;
    cadre_rule rule;
    uint32_t target;
    cadre_component handle;
} part;

typedef struct held {
    bool present;
    uint32_t refs[WIDTH];
} held;

typedef struct entity {
    bool live, deleting, closing, kept;
    held values[PARTS][KEYS];
} entity;

typedef struct state {
    entity entities[KINDS][SLOTS];
    uint32_t end[KINDS];
} state;

typedef struct model {
    cadre_world *world;
    rng random;
    uint32_t limit; /* of slots in use */
    cadre_archetype kinds[KINDS];
    cadre_component closing[KINDS];
    part parts[KINDS][PARTS];
    cadre_rule root_rule;
    uint32_t roots[ROOTS], wanted_roots[ROOTS]; /* into the first kind */
    state now, saved;
    cadre_snapshot *snapshot;
} model;

typedef struct types {
    cadre_type reference, field, array, list;
    cadre_field fields[2];
} types;

static const char *const kind_names[KINDS] = {"A", "B"};
static const char *const part_names[PARTS] = {"p0", "p1", "p2", "p3"};
static types types_into[KINDS];
static uint32_t danglings, indexed_runs;

static void describe_types(void)
{
    static const char *const names[KINDS][4] = {
        {"ARef", "AField", "AArray", "AList"}, {"BRef", "BField", "BArray", "BList"}};
    for (uint32_t kind = 0; kind < KINDS; kind++) {
        types *const t = &types_into[kind];
        const cadre_type word = {.size = 4, .alignment = 4};
        t->reference = t->field = t->array = word;
        t->reference.name = names[kind][0];
        t->reference.kind = CADRE_TYPE_REFERENCE;
        t->reference.target = kind_names[kind];
        t->fields[0] = (cadre_field){.name = "one", .type = &t->reference};
        t->fields[1] = (cadre_field){.name = "many", .type = &t->reference, .count = WIDTH};
        t->field.name = names[kind][1];
        t->field.fields = &t->fields[0];
        t->array.name = names[kind][2];
        t->array.fields = &t->fields[1];
        t->array.size = 4 * WIDTH;
        t->field.field_count = t->array.field_count = 1;
        t->list = (cadre_type){.name = names[kind][3],
            .kind = CADRE_TYPE_LIST,
            .size = sizeof(cadre_list),
            .alignment = _Alignof(cadre_list),
            .element = &t->reference};
    }
}

static cadre_component_desc describe_part(const part *p, const char *name)
{
    const types *const t = &types_into[p->target];
    cadre_component_desc desc = {.name = name,
        .type = p->shape == SHAPE_LIST ? &t->list : &t->reference,
        .kind = CADRE_COMPONENT_OPTIONAL,
        .on_delete = p->rule,
        .sparse = p->shape == SHAPE_SPARSE};
    if (p->shape <= SHAPE_ARRAY) {
        desc.kind = CADRE_COMPONENT_REQUIRED;
        desc.type = p->shape == SHAPE_FIELD ? &t->field : &t->array;
    } else if (p->shape == SHAPE_FINALIZER) {
        desc.kind = CADRE_COMPONENT_FINALIZER;
    } else if (p->shape == SHAPE_ISOTOPE) {
        desc.kind = CADRE_COMPONENT_ISOTOPE;
    }
    return desc;
}

static uint32_t width_of(const part *p)
{
    return p->shape == SHAPE_ARRAY || p->shape == SHAPE_LIST ? WIDTH : 1;
}

static void start(model *m, test_heap *heap)
{
    cadre_schema *const schema = cadre_schema_create();
    for (uint32_t kind = 0; kind < KINDS; kind++) {
        cadre_component_desc descs[PARTS + 1];
        const cadre_component_desc *list[PARTS + 1];
        for (uint32_t i = 0; i < PARTS; i++) {
            part *const p = &m->parts[kind][i];
            p->shape = (shape)rng_below(&m->random, SHAPE_COUNT);
            p->rule = (cadre_rule)(CADRE_RESTRICT + rng_below(&m->random, 3));
            p->target = rng_below(&m->random, KINDS);
            descs[i] = describe_part(p, part_names[i]);
            list[i] = &descs[i];
        }
        descs[PARTS] = (cadre_component_desc){.name = "closing",
            .type = cadre_builtin_type("int32_t"),
            .kind = CADRE_COMPONENT_FINALIZER};
        list[PARTS] = &descs[PARTS];
        cadre_schema_add_archetype(schema,
            &(cadre_archetype_desc){kind_names[kind], list, PARTS + 1}, NULL);
    }
    m->world = make_world(schema, 1, heap);
    for (uint32_t kind = 0; kind < KINDS; kind++) {
        m->kinds[kind] = cadre_archetype_at(m->world, kind);
        m->closing[kind] = cadre_component_at(m->world, m->kinds[kind], PARTS);
        m->now.end[kind] = 1;
        for (uint32_t i = 0; i < PARTS; i++)
            m->parts[kind][i].handle = cadre_component_at(m->world, m->kinds[kind], i);
    }
    m->root_rule = (cadre_rule)(CADRE_RESTRICT + rng_below(&m->random, 3));
    const cadre_root_desc root = {.type = &types_into[0].reference,
        .values = m->roots,
        .count = ROOTS,
        .on_delete = m->root_rule};
    CHECK_OK(cadre_root_add(m->world, &root, NULL));
}

/* A live slot, or often 0. */
static uint32_t pick(model *m, uint32_t kind)
{
    const uint32_t slot = rng_below(&m->random, m->now.end[kind]);
    return m->now.entities[kind][slot].live ? slot : 0;
}

static void create(model *m, uint32_t kind)
{
    uint32_t slot = 1;
    while (slot < m->limit && m->now.entities[kind][slot].live)
        slot++;
    if (slot == m->limit)
        return;
    CHECK_EQ(cadre_create(m->world, m->kinds[kind], NULL), slot);
    entity *const e = &m->now.entities[kind][slot];
    *e = (entity){.live = true};
    for (uint32_t i = 0; i < PARTS; i++)
        e->values[i][0].present = m->parts[kind][i].shape <= SHAPE_ARRAY;
    m->now.end[kind] += slot == m->now.end[kind];
}

static void write_part(model *m, uint32_t kind, uint32_t slot)
{
    const uint32_t index = rng_below(&m->random, PARTS);
    const part *const p = &m->parts[kind][index];
    const uint32_t key = p->shape == SHAPE_ISOTOPE ? rng_below(&m->random, KEYS) : 0;
    held *const value = &m->now.entities[kind][slot].values[index][key];
    const uint32_t way = rng_below(&m->random, 5);
    if (way == 0 && p->shape > SHAPE_ARRAY) {
        CHECK_OK(cadre_remove(m->world, p->handle, key, slot));
        *value = (held){0};
        return;
    }
    /* Few enough references that a cascade does not take everything. */
    for (uint32_t i = 0; i < width_of(p); i++)
        value->refs[i] = rng_below(&m->random, width_of(p)) ? 0 : pick(m, p->target);
    if (way == 1 && value->present) {
        void *const place = cadre_edit(m->world, p->handle, key, slot);
        memcpy(p->shape == SHAPE_LIST ? ((cadre_list *)place)->items : place, value->refs,
            width_of(p) * sizeof(uint32_t));
        return;
    }
    cadre_list list = {0};
    for (uint32_t i = 0; p->shape == SHAPE_LIST && i < WIDTH; i++)
        CHECK_OK(cadre_list_push(&types_into[p->target].list, &list, &value->refs[i]));
    CHECK_OK(cadre_set(m->world, p->handle, key, slot,
        p->shape == SHAPE_LIST ? (const void *)&list : value->refs));
    value->present = true;
}

typedef bool rule_step(const part *p, entity *holder, held *value, uint32_t *ref, entity *target);

/* Applies `step` to every reference that is not null. Returns whether any call was true. */
static bool each_reference(model *m, rule_step *step)
{
    bool any = false;
    for (uint32_t kind = 0; kind < KINDS; kind++) {
        for (uint32_t slot = 1; slot < m->now.end[kind]; slot++) {
            entity *const e = &m->now.entities[kind][slot];
            for (uint32_t i = 0; e->live && i < PARTS * KEYS; i++) {
                const part *const p = &m->parts[kind][i / KEYS];
                held *const value = &e->values[i / KEYS][i % KEYS];
                for (uint32_t *ref = value->refs; value->present && ref < value->refs + WIDTH;
                     ref++)
                    any |= *ref && step(p, e, value, ref, &m->now.entities[p->target][*ref]);
            }
        }
    }
    return any;
}

/* NOLINTBEGIN(readability-non-const-parameter) */
static bool cascade(const part *p, entity *holder, held *value, uint32_t *ref, entity *target)
{
    (void)value, (void)ref;
    const bool falls = p->rule == CADRE_CASCADE && target->deleting && !holder->deleting;
    holder->deleting |= falls;
    return falls;
}

static bool dangles(const part *p, entity *holder, held *value, uint32_t *ref, entity *target)
{
    (void)value, (void)ref;
    return p->rule == CADRE_RESTRICT && !holder->deleting && !target->kept;
}

static bool keep(const part *p, entity *holder, held *value, uint32_t *ref, entity *target)
{
    (void)value, (void)ref;
    const bool keeps = p->rule != CADRE_CLEAR && holder->kept && !target->kept;
    target->kept |= keeps;
    return keeps;
}
/* NOLINTEND(readability-non-const-parameter) */

static bool clear(const part *p, entity *holder, held *value, uint32_t *ref, entity *target)
{
    if (!holder->kept || target->kept)
        return false;
    CHECK_EQ(p->rule, CADRE_CLEAR);
    *ref = 0;
    value->present = p->shape <= SHAPE_ARRAY || p->shape == SHAPE_LIST;
    return p->shape == SHAPE_FINALIZER;
}

static bool has_finalizer(const model *m, uint32_t kind, const entity *e)
{
    bool any = e->closing;
    for (uint32_t i = 0; i < PARTS; i++)
        any |= m->parts[kind][i].shape == SHAPE_FINALIZER && e->values[i][0].present;
    return any;
}

static cadre_status reap(model *m)
{
    for (;;) {
        while (each_reference(m, cascade))
            continue;
        for (uint32_t i = 0; i < KINDS * m->limit; i++) {
            entity *const e = &m->now.entities[i % KINDS][i / KINDS];
            e->kept = e->live && (!e->deleting || has_finalizer(m, i % KINDS, e));
        }
        bool dangling = each_reference(m, dangles);
        for (uint32_t i = 0; m->root_rule == CADRE_RESTRICT && i < ROOTS; i++) {
            entity *const target = &m->now.entities[0][m->wanted_roots[i]];
            dangling |= target->live && !target->kept;
            target->kept = target->live;
        }
        while (each_reference(m, keep))
            continue;
        const bool again = each_reference(m, clear);
        for (uint32_t i = 0; i < ROOTS; i++)
            m->wanted_roots[i] *= m->now.entities[0][m->wanted_roots[i]].kept;
        for (uint32_t i = 0; i < KINDS * m->limit; i++)
            m->now.entities[i % KINDS][i / KINDS].live = m->now.entities[i % KINDS][i / KINDS].kept;
        if (!again)
            return dangling ? CADRE_ERROR_DANGLING : CADRE_OK;
    }
}

static void compare(const model *m)
{
    CHECK(memcmp(m->roots, m->wanted_roots, sizeof m->roots) == 0);
    for (uint32_t kind = 0; kind < KINDS; kind++) {
        uint32_t live = 0;
        for (uint32_t slot = 1; slot < m->now.end[kind]; slot++) {
            const entity *const e = &m->now.entities[kind][slot];
            CHECK_EQ(cadre_alive(m->world, m->kinds[kind], slot), e->live && !e->deleting);
            live += e->live;
            for (uint32_t i = 0; e->live && i < PARTS * KEYS; i++) {
                const part *const p = &m->parts[kind][i / KEYS];
                if (i % KEYS != 0 && p->shape != SHAPE_ISOTOPE)
                    continue;
                const held *const wanted = &e->values[i / KEYS][i % KEYS];
                const void *value = cadre_get(m->world, p->handle, i % KEYS, slot);
                CHECK_EQ(value != NULL, wanted->present);
                if (value && p->shape == SHAPE_LIST)
                    value = ((const cadre_list *)value)->items;
                CHECK(!value || memcmp(value, wanted->refs, width_of(p) * sizeof(uint32_t)) == 0);
            }
        }
        const cadre_archetype_info info = cadre_archetype_describe(m->world, m->kinds[kind]);
        CHECK_EQ(info.count + info.deleting, live);
    }
    CHECK_VALID(m->world);
}

static void compare_holders(model *m, uint32_t kind)
{
    const uint32_t index = rng_below(&m->random, PARTS);
    const part *const p = &m->parts[kind][index];
    const uint32_t target = pick(m, p->target);
    const cadre_slots holders = cadre_get_holders(m->world, p->handle, NULL, target);
    CHECK(holders.items != NULL);
    uint32_t count = 0;
    for (uint32_t slot = 1; target != 0 && slot < m->now.end[kind]; slot++) {
        const entity *const e = &m->now.entities[kind][slot];
        bool holds = false;
        for (uint32_t i = 0; e->live && !e->deleting && i < KEYS * WIDTH; i++)
            holds |= e->values[index][i % KEYS].refs[i / KEYS] == target;
        CHECK(!holds || (count < holders.count && holders.items[count] == slot));
        count += holds;
    }
    CHECK_EQ(holders.count, count);
}

static void follow_moves(model *m, uint32_t kind, const uint32_t *new_slots, uint32_t count)
{
    static entity moved[SLOTS];
    memset(moved, 0, sizeof moved);
    for (uint32_t slot = 1; slot < count && slot < SLOTS; slot++) {
        if (new_slots[slot] != 0)
            moved[new_slots[slot]] = m->now.entities[kind][slot];
    }
    memcpy(m->now.entities[kind], moved, sizeof moved);
    for (uint32_t i = 0; i < KINDS * m->limit; i++) {
        entity *const e = &m->now.entities[i % KINDS][i / KINDS];
        for (uint32_t at = 0; e->live && at < PARTS * KEYS * WIDTH; at++) {
            uint32_t *const ref = &e->values[at % PARTS][at / PARTS % KEYS].refs[at / PARTS / KEYS];
            if (*ref != 0 && m->parts[i % KINDS][at % PARTS].target == kind)
                *ref = new_slots[*ref];
        }
    }
    for (uint32_t i = 0; kind == 0 && i < ROOTS; i++)
        m->wanted_roots[i] = m->wanted_roots[i] ? new_slots[m->wanted_roots[i]] : 0;
}

static void hear_first_kind(void *m, const uint32_t *new_slots, uint32_t count)
{
    follow_moves(m, 0, new_slots, count);
}

static uint64_t random_rank(void *m, uint32_t slot, const void *value)
{
    (void)slot, (void)value;
    return rng_next(&((model *)m)->random);
}

/* Roots are not state, so they keep their slots where those are live. */
static void take_or_restore(model *m)
{
    if (!m->snapshot || rng_below(&m->random, 2) == 0) {
        m->snapshot = m->snapshot ? m->snapshot : cadre_snapshot_create(m->world);
        CHECK_OK(cadre_snapshot_take(m->world, m->snapshot));
        m->saved = m->now;
        return;
    }
    CHECK_OK(cadre_snapshot_restore(m->world, m->snapshot));
    m->now = m->saved;
    for (uint32_t i = 0; i < ROOTS; i++)
        m->wanted_roots[i] *= m->now.entities[0][m->wanted_roots[i]].live;
}

static void change(model *m, bool asks)
{
    const uint32_t kind = rng_below(&m->random, KINDS);
    const uint32_t slot = pick(m, kind);
    entity *const e = &m->now.entities[kind][slot];
    const uint32_t choice = rng_below(&m->random, 100);
    if (slot == 0 || choice < 15) {
        create(m, kind);
    } else if (choice < 25) {
        CHECK_OK(cadre_delete(m->world, m->kinds[kind], slot));
        e->deleting = true;
    } else if (choice < 32) {
        e->closing = !e->closing && choice < 28;
        CHECK_OK((e->closing ? cadre_add : cadre_remove)(m->world, m->closing[kind], 0, slot));
    } else if (choice < 35) {
        m->roots[choice % ROOTS] = m->wanted_roots[choice % ROOTS] = pick(m, 0);
    } else if (choice < 42 && asks) {
        compare_holders(m, kind);
    } else {
        write_part(m, kind, slot);
    }
}

static void run_seed(uint64_t seed, uint32_t limit, uint32_t steps)
{
    static model storage;
    model *const m = memset(&storage, 0, sizeof storage);
    test_heap heap = {0};
    m->random.state = seed;
    m->limit = limit;
    start(m, &heap);
    CHECK_OK(cadre_set_move_listener(m->world, m->kinds[0], hear_first_kind, m));
    for (uint32_t i = 0; i < KINDS * limit * 3 / 4; i++)
        create(m, i % KINDS);
    for (uint32_t i = 0; i < KINDS * limit; i++)
        write_part(m, i % KINDS, 1 + rng_below(&m->random, m->now.end[i % KINDS] - 1));

    for (uint32_t step = 0; step < steps; step++) {
        for (uint32_t changes = rng_below(&m->random, 24); changes > 0; changes--)
            change(m, seed % 2 == 0);
        if (rng_below(&m->random, 16) == 0) {
            const cadre_order order = {.kind = CADRE_ORDER_RANK, .rank = random_rank, .context = m};
            CHECK_OK(cadre_sort(m->world, m->kinds[0], &order));
        }
        if (rng_below(&m->random, 5) == 0)
            take_or_restore(m);
        /* A flush that runs out of memory is completed by the next. */
        heap.fail_at = step % 4 == 1 ? heap.calls + 1 + rng_below(&m->random, 6) : 0;
        cadre_status status = cadre_flush(m->world);
        heap.fail_at = 0;
        if (status == CADRE_ERROR_MEMORY)
            status = cadre_flush(m->world);
        CHECK_EQ(status, reap(m));
        danglings += status == CADRE_ERROR_DANGLING;
        compare(m);
    }
    indexed_runs += seed % 2 && cadre_archetype_describe(m->world, m->kinds[1]).index_bytes != 0;
    cadre_snapshot_destroy(m->snapshot);
    cadre_world_destroy(m->world);
    CHECK_EQ(heap.bytes, 0);
}

/* An argument multiplies the number of seeds. */
int main(int argc, char **argv)
{
    const uint64_t effort = argc > 1 ? strtoul(argv[1], NULL, 10) : 1;
    describe_types();
    for (uint64_t seed = 0; seed < 40 * effort; seed++)
        run_seed(seed, 12 + (uint32_t)(seed % 5) * 8, 40);
    /* Large enough that reaping prefers the index to a scan. */
    for (uint64_t seed = 0; seed < 4 * effort; seed++)
        run_seed(1000 + seed, SLOTS, 10);
    CHECK(danglings > 0 && indexed_runs > 0);
    return 0;
}
