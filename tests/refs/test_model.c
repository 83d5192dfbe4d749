/* Random schemas and graphs, of plain and family references, against a model that applies the rules
 * by brute force. */
#include "check.h"

#define KINDS 3
#define PACKED_KIND 1
#define ROSTERS (KINDS + 3)
#define PARTS 4
#define KEYS 2
#define WIDTH 3
#define SLOTS 1400
#define ROOTS 3

typedef enum shape {
    SHAPE_FIELD,
    SHAPE_TRACED,
    SHAPE_ARRAY,
    SHAPE_OPTIONAL,
    SHAPE_SPARSE,
    SHAPE_FINALIZER,
    SHAPE_ISOTOPE,
    SHAPE_LIST,
    SHAPE_COUNT
} shape;

/* What a reference may name. The first KINDS are plain, and the others are families. */
typedef struct roster {
    const char *name, *members, *reordered;
    uint32_t count, kinds[KINDS];
} roster;

static const roster rosters[ROSTERS] = {{"A", "A", "A", 1, {0}}, {"B", "B", "B", 1, {1}},
    {"C", "C", "C", 1, {2}}, {"All", "A,B,C", "C,A,B", 3, {0, 1, 2}},
    {"Two", "C, B", "B,C", 2, {2, 1}}, {"One", "A", "A", 1, {0}}};

/* The model's reference. Null is all zero. */
typedef struct whom {
    uint32_t slot, kind;
} whom;

typedef struct part {
    shape shape;
    cadre_rule rule;
    uint32_t roster;
    cadre_component handle;
} part;

typedef struct held {
    bool present;
    whom refs[WIDTH];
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
    uint32_t root_roster, roots[2 * ROOTS];
    whom wanted_roots[ROOTS];
    bool packs;
    uint32_t moves[SLOTS], move_count; /* as last heard */
    state now, saved;
    cadre_snapshot *snapshot;
} model;

typedef struct types {
    cadre_type reference, field, traced, array, list;
    char names[5][16];
    cadre_field fields[2];
} types;

static const char *const part_names[PARTS] = {"p0", "p1", "p2", "p3"};
static types types_into[2][ROSTERS]; /* the second have their members reordered */
static uint32_t danglings, indexed_runs, packings, repairs;

/* How many numbers a reference has. */
static uint32_t halves_of(uint32_t into)
{
    return into < KINDS ? 1 : 2;
}

/* A traced value begins with its roster. */
static void trace_value(void *value, cadre_tracer *tracer)
{
    uint32_t *const numbers = value;
    if (numbers[0] >= KINDS)
        cadre_trace_family(tracer, rosters[numbers[0]].members, (void *)(numbers + 1), WIDTH);
    else if (numbers[1] || numbers[2] || numbers[3])
        cadre_trace(tracer, rosters[numbers[0]].members, numbers + 1, WIDTH);
}

#define TRACED_BYTES ((1 + 2 * WIDTH) * sizeof(uint32_t))

static bool save_value(const void *value, const cadre_writer *writer)
{
    return writer->write(writer->context, value, TRACED_BYTES);
}

static bool load_value(void *value, const cadre_reader *reader)
{
    return reader->read(reader->context, value, TRACED_BYTES) == TRACED_BYTES;
}

static void describe_types(types *t, uint32_t into, bool reordered)
{
    static const char *const suffixes[5] = {"Ref", "Field", "Traced", "Array", "List"};
    for (uint32_t i = 0; i < LENGTH(suffixes); i++)
        (void)snprintf(t->names[i], sizeof t->names[i], "%s%s", rosters[into].name, suffixes[i]);
    const uint32_t size = 4 * halves_of(into);
    const char *const members = reordered ? rosters[into].reordered : rosters[into].members;
    t->reference = (cadre_type){.name = t->names[0],
        .kind = into < KINDS ? CADRE_TYPE_REFERENCE : CADRE_TYPE_FAMILY_REFERENCE,
        .size = size,
        .alignment = 4,
        .target = members};
    t->fields[0] = (cadre_field){.name = "one", .type = &t->reference};
    t->fields[1] = (cadre_field){.name = "many", .type = &t->reference, .count = WIDTH};
    t->field = (cadre_type){
        .name = t->names[1], .size = size, .alignment = 4, .fields = t->fields, .field_count = 1};
    t->traced = (cadre_type){.name = t->names[2],
        .kind = CADRE_TYPE_OPAQUE,
        .size = TRACED_BYTES,
        .alignment = 4,
        .target = members,
        .trace = trace_value,
        .save = save_value,
        .load = load_value};
    t->array = t->field;
    t->array.name = t->names[3];
    t->array.fields = &t->fields[1];
    t->array.size = size * WIDTH;
    t->list = (cadre_type){.name = t->names[4],
        .kind = CADRE_TYPE_LIST,
        .size = sizeof(cadre_list),
        .alignment = _Alignof(cadre_list),
        .element = &t->reference};
}

static cadre_component_desc describe_part(const part *p, const char *name, bool reordered)
{
    const types *const t = &types_into[reordered][p->roster];
    cadre_component_desc desc = {.name = name,
        .type = p->shape == SHAPE_LIST ? &t->list : &t->reference,
        .kind = CADRE_COMPONENT_OPTIONAL,
        .on_delete = p->rule,
        .sparse = p->shape == SHAPE_SPARSE};
    if (p->shape <= SHAPE_ARRAY) {
        desc.kind = CADRE_COMPONENT_REQUIRED;
        desc.type = p->shape == SHAPE_FIELD    ? &t->field
                    : p->shape == SHAPE_TRACED ? &t->traced
                                               : &t->array;
    } else if (p->shape == SHAPE_FINALIZER) {
        desc.kind = CADRE_COMPONENT_FINALIZER;
    } else if (p->shape == SHAPE_ISOTOPE) {
        desc.kind = CADRE_COMPONENT_ISOTOPE;
    }
    return desc;
}

static uint32_t width_of(const part *p)
{
    return p->shape == SHAPE_TRACED || p->shape == SHAPE_ARRAY || p->shape == SHAPE_LIST ? WIDTH
                                                                                         : 1;
}

/* Writes references as the world has them. */
static void encode(uint32_t into, const whom *refs, uint32_t count, uint32_t *numbers)
{
    for (uint32_t i = 0; i < count; i++, numbers += halves_of(into)) {
        numbers[0] = refs[i].slot;
        uint32_t member = 0;
        while (refs[i].slot != 0 && rosters[into].kinds[member] != refs[i].kind)
            member++;
        if (halves_of(into) == 2)
            numbers[1] = member;
    }
}

static void check_encoded(uint32_t into, const whom *refs, uint32_t count, const uint32_t *numbers)
{
    uint32_t wanted[2 * (WIDTH + ROOTS)];
    encode(into, refs, count, wanted);
    CHECK(memcmp(numbers, wanted, count * halves_of(into) * sizeof *wanted) == 0);
}

/* Where a value's references begin. */
static uint32_t *numbers_in(const part *p, const void *value)
{
    if (p->shape == SHAPE_LIST)
        return ((const cadre_list *)value)->items;
    return (uint32_t *)value + (p->shape == SHAPE_TRACED);
}

static cadre_world *world_of(const model *m, bool reordered, test_heap *heap)
{
    cadre_schema *const schema = cadre_schema_create();
    for (uint32_t kind = 0; kind < KINDS; kind++) {
        cadre_component_desc descs[PARTS + 1];
        const cadre_component_desc *list[PARTS + 1];
        for (uint32_t i = 0; i < PARTS; i++) {
            descs[i] = describe_part(&m->parts[kind][i], part_names[i], reordered);
            list[i] = &descs[i];
        }
        descs[PARTS] = (cadre_component_desc){.name = "closing",
            .type = cadre_builtin_type("int32_t"),
            .kind = CADRE_COMPONENT_FINALIZER};
        list[PARTS] = &descs[PARTS];
        cadre_schema_add_archetype(schema,
            &(cadre_archetype_desc){rosters[kind].name, list, PARTS + 1},
            &(cadre_archetype_options){.packed = m->packs && kind == PACKED_KIND});
    }
    return make_world(schema, 1, heap);
}

/* References are of the first `variety` rosters. */
static void start(model *m, uint32_t variety, test_heap *heap)
{
    for (uint32_t i = 0; i < KINDS * PARTS; i++) {
        part *const p = &m->parts[i / PARTS][i % PARTS];
        p->shape = (shape)rng_below(&m->random, SHAPE_COUNT);
        p->rule = (cadre_rule)(CADRE_RESTRICT + rng_below(&m->random, 3));
        p->roster = rng_below(&m->random, variety);
    }
    m->packs = rng_below(&m->random, 2);
    m->world = world_of(m, false, heap);
    for (uint32_t kind = 0; kind < KINDS; kind++) {
        m->kinds[kind] = cadre_archetype_at(m->world, kind);
        m->closing[kind] = cadre_component_at(m->world, m->kinds[kind], PARTS);
        m->now.end[kind] = 1;
        for (uint32_t i = 0; i < PARTS; i++)
            m->parts[kind][i].handle = cadre_component_at(m->world, m->kinds[kind], i);
    }
    m->root_rule = (cadre_rule)(CADRE_RESTRICT + rng_below(&m->random, 3));
    m->root_roster = rng_below(&m->random, variety);
    const cadre_root_desc root = {.type = &types_into[0][m->root_roster].reference,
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

static whom pick_target(model *m, uint32_t into)
{
    const uint32_t kind = rosters[into].kinds[rng_below(&m->random, rosters[into].count)];
    const uint32_t slot = pick(m, kind);
    return (whom){slot, slot != 0 ? kind : 0};
}

static entity *entity_of(model *m, whom ref)
{
    return &m->now.entities[ref.kind][ref.slot];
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
        value->refs[i] =
            rng_below(&m->random, width_of(p)) ? (whom){0, 0} : pick_target(m, p->roster);
    uint32_t written[1 + 2 * WIDTH] = {p->roster};
    cadre_list list = {0};
    void *place = p->shape == SHAPE_LIST ? (void *)&list : written;
    const bool in_place = way == 1 && value->present;
    if (in_place)
        place = cadre_edit(m->world, p->handle, key, slot);
    for (uint32_t i = 0; !in_place && p->shape == SHAPE_LIST && i < WIDTH; i++)
        CHECK_OK(cadre_list_push(&types_into[0][p->roster].list, &list, written));
    if (p->shape == SHAPE_TRACED)
        *(uint32_t *)place = p->roster;
    encode(p->roster, value->refs, width_of(p), numbers_in(p, place));
    if (!in_place)
        CHECK_OK(cadre_set(m->world, p->handle, key, slot, place));
    value->present = true;
}

/* Just after a flush: a bad reference that is written in place goes back, or else to null. */
static void spoil(model *m)
{
    const uint32_t kind = rng_below(&m->random, KINDS), index = rng_below(&m->random, PARTS);
    const uint32_t slot = pick(m, kind);
    const part *const p = &m->parts[kind][index];
    held *const value = &m->now.entities[kind][slot].values[index][0];
    if (slot == 0 || !value->present)
        return;
    void *const place = cadre_edit(m->world, p->handle, 0, slot);
    if (p->shape == SHAPE_TRACED)
        *(uint32_t *)place = p->roster;
    uint32_t *const numbers = numbers_in(p, place);
    const bool stranger = halves_of(p->roster) == 2 && rng_below(&m->random, 2);
    numbers[0] = stranger ? 1 : SLOTS + rng_below(&m->random, 1000);
    if (halves_of(p->roster) == 2)
        numbers[1] = rng_below(&m->random, rosters[p->roster].count) + (stranger ? KINDS : 0);
    if (p->shape == SHAPE_TRACED || p->shape == SHAPE_LIST)
        value->refs[0] = (whom){0, 0};
    size_t size;
    CHECK_EQ(cadre_save_memory(m->world, NULL, 0, &size), CADRE_ERROR_REFERENCE);
    CHECK_ERROR(m->world, CADRE_ERROR_REFERENCE, stranger ? "member number" : "does not exist");
    repairs++;
}

typedef bool rule_step(const part *p, entity *holder, held *value, whom *ref, entity *target);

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
                for (whom *ref = value->refs; value->present && ref < value->refs + WIDTH; ref++)
                    any |= ref->slot && step(p, e, value, ref, entity_of(m, *ref));
            }
        }
    }
    return any;
}

static bool cascade(const part *p, entity *holder, held *value, whom *ref, entity *target)
{
    (void)value, (void)ref;
    const bool falls = p->rule == CADRE_CASCADE && target->deleting && !holder->deleting;
    holder->deleting |= falls;
    return falls;
}

static bool dangles(const part *p, entity *holder, held *value, whom *ref, entity *target)
{
    (void)value, (void)ref;
    return p->rule == CADRE_RESTRICT && !holder->deleting && !target->kept;
}

static bool keep(const part *p, entity *holder, held *value, whom *ref, entity *target)
{
    (void)value, (void)ref;
    const bool keeps = p->rule != CADRE_CLEAR && holder->kept && !target->kept;
    target->kept |= keeps;
    return keeps;
}

static bool clear(const part *p, entity *holder, held *value, whom *ref, entity *target)
{
    if (!holder->kept || target->kept)
        return false;
    CHECK_EQ(p->rule, CADRE_CLEAR);
    *ref = (whom){0, 0};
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

static void null_freed_roots(model *m)
{
    for (uint32_t i = 0; i < ROOTS; i++) {
        if (!entity_of(m, m->wanted_roots[i])->live)
            m->wanted_roots[i] = (whom){0, 0};
    }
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
            entity *const target = entity_of(m, m->wanted_roots[i]);
            dangling |= target->live && !target->kept;
            target->kept = target->live;
        }
        while (each_reference(m, keep))
            continue;
        const bool again = each_reference(m, clear);
        for (uint32_t i = 0; i < KINDS * m->limit; i++)
            m->now.entities[i % KINDS][i / KINDS].live = m->now.entities[i % KINDS][i / KINDS].kept;
        null_freed_roots(m);
        if (!again)
            return dangling ? CADRE_ERROR_DANGLING : CADRE_OK;
    }
}

static void compare(const model *m)
{
    check_encoded(m->root_roster, m->wanted_roots, ROOTS, m->roots);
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
                const void *const value = cadre_get(m->world, p->handle, i % KEYS, slot);
                CHECK_EQ(value != NULL, wanted->present);
                if (value)
                    check_encoded(p->roster, wanted->refs, width_of(p), numbers_in(p, value));
            }
        }
        const cadre_archetype_info info = cadre_archetype_describe(m->world, m->kinds[kind]);
        CHECK_EQ(info.count + info.deleting, live);
    }
    CHECK_VALID(m->world);
}

static bool holds(const held *value, whom target)
{
    bool any = false;
    for (uint32_t i = 0; value->present && i < WIDTH; i++)
        any |= value->refs[i].slot == target.slot && value->refs[i].kind == target.kind;
    return any;
}

static void compare_holders(model *m, uint32_t kind)
{
    const uint32_t index = rng_below(&m->random, PARTS);
    const part *const p = &m->parts[kind][index];
    const whom target = pick_target(m, p->roster);
    uint32_t numbers[2];
    encode(p->roster, &target, 1, numbers);
    if (p->shape == SHAPE_TRACED && rosters[p->roster].count > 1)
        return; /* no field names one of its archetypes */
    const cadre_slots holders =
        halves_of(p->roster) == 1 || p->shape == SHAPE_TRACED
            ? cadre_get_holders(m->world, p->handle, NULL, target.slot)
            : cadre_get_holders_of(m->world, p->handle, NULL, (cadre_archetype){0},
                  (cadre_family_ref){numbers[0], numbers[1]});
    CHECK(holders.items != NULL);
    uint32_t count = 0;
    for (uint32_t slot = 1; target.slot != 0 && slot < m->now.end[kind]; slot++) {
        const entity *const e = &m->now.entities[kind][slot];
        const bool listed =
            e->live && !e->deleting &&
            (holds(&e->values[index][0], target) || holds(&e->values[index][1], target));
        CHECK(!listed || (count < holders.count && holders.items[count] == slot));
        count += listed;
    }
    CHECK_EQ(holders.count, count);
}

/* Every value that refers to one entity, those of deleting holders too. */
static void compare_listing(model *m, uint32_t kind)
{
    const whom target = {pick(m, kind), kind};
    if (target.slot == 0)
        return;
    cadre_holder found[64];
    uint32_t count, wanted = 0;
    CHECK_OK(cadre_list_holders(m->world, m->kinds[kind], target.slot, found, LENGTH(found),
        &count));
    for (uint32_t i = 0; i < KINDS * m->limit; i++) {
        const entity *const e = &m->now.entities[i % KINDS][i / KINDS];
        for (uint32_t at = 0; e->live && at < PARTS * KEYS; at++) {
            if (!holds(&e->values[at / KEYS][at % KEYS], target))
                continue;
            bool listed = count > LENGTH(found);
            for (uint32_t j = 0; !listed && j < count; j++)
                listed = found[j].component.id == m->parts[i % KINDS][at / KEYS].handle.id &&
                         found[j].slot == i / KINDS && found[j].key == at % KEYS;
            CHECK(listed);
            wanted++;
        }
    }
    for (uint32_t i = 0; i < ROOTS; i++)
        wanted += memcmp(&m->wanted_roots[i], &target, sizeof target) == 0;
    CHECK_EQ(count, wanted);
}

static void hear_moves(void *context, const uint32_t *new_slots, uint32_t count)
{
    model *const m = context;
    CHECK(m->move_count == 0 && count <= SLOTS);
    memcpy(m->moves, new_slots, count * sizeof *new_slots);
    m->move_count = count;
}

static void follow_move(const model *m, uint32_t kind, whom *ref)
{
    if (ref->slot != 0 && ref->kind == kind)
        ref->slot = m->moves[ref->slot];
}

/* Moves the model's entities as the world's were heard to. */
static void follow_moves(model *m, uint32_t kind)
{
    static entity moved[SLOTS];
    if (m->move_count == 0)
        return;
    memset(moved, 0, sizeof moved);
    for (uint32_t slot = 1; slot < m->move_count; slot++) {
        if (m->moves[slot] != 0)
            moved[m->moves[slot]] = m->now.entities[kind][slot];
    }
    memcpy(m->now.entities[kind], moved, sizeof moved);
    for (uint32_t i = 0; i < KINDS * m->limit; i++) {
        entity *const e = &m->now.entities[i % KINDS][i / KINDS];
        for (uint32_t at = 0; e->live && at < PARTS * KEYS * WIDTH; at++)
            follow_move(m, kind, &e->values[at % PARTS][at / PARTS % KEYS].refs[at / PARTS / KEYS]);
    }
    for (uint32_t i = 0; i < ROOTS; i++)
        follow_move(m, kind, &m->wanted_roots[i]);
    m->move_count = 0;
}

static void pour(cadre_world *to, cadre_world *from)
{
    size_t size;
    CHECK_OK(cadre_save_memory(from, NULL, 0, &size));
    void *const bytes = malloc(size);
    CHECK_OK(cadre_save_memory(from, bytes, size, &size));
    CHECK_OK(cadre_load_memory(to, bytes, size, NULL));
    free(bytes);
    CHECK(cadre_hash(to) == cadre_hash(from));
}

/* Into a program that lists the members in another order, and back. */
static void travel(model *m)
{
    cadre_world *const other = world_of(m, true, NULL);
    pour(other, m->world);
    CHECK_VALID(other);
    pour(m->world, other);
    cadre_world_destroy(other);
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
    null_freed_roots(m);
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
        m->wanted_roots[choice % ROOTS] = pick_target(m, m->root_roster);
        encode(m->root_roster, m->wanted_roots, ROOTS, m->roots);
    } else if (choice < 37 && asks) {
        compare_listing(m, kind);
    } else if (choice < 44 && asks) {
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
    start(m, seed % 3 == 0 ? KINDS : ROSTERS, &heap);
    for (uint32_t kind = 0; kind < KINDS; kind++)
        CHECK_OK(cadre_set_move_listener(m->world, m->kinds[kind], hear_moves, m));
    for (uint32_t i = 0; i < KINDS * limit * 3 / 4; i++)
        create(m, i % KINDS);
    for (uint32_t i = 0; i < KINDS * limit; i++)
        write_part(m, i % KINDS, 1 + rng_below(&m->random, m->now.end[i % KINDS] - 1));

    for (uint32_t step = 0; step < steps; step++) {
        for (uint32_t changes = rng_below(&m->random, 24); changes > 0; changes--)
            change(m, seed % 2 == 0);
        if (rng_below(&m->random, 16) == 0) {
            const cadre_order order = {.kind = CADRE_ORDER_RANK, .rank = random_rank, .context = m};
            const uint32_t kind = rng_below(&m->random, KINDS);
            CHECK_OK(cadre_sort(m->world, m->kinds[kind], &order));
            follow_moves(m, kind);
        }
        if (rng_below(&m->random, 16) == 0)
            travel(m);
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
        packings += m->move_count != 0;
        follow_moves(m, PACKED_KIND);
        if (rng_below(&m->random, 4) == 0)
            spoil(m);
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
    for (uint32_t i = 0; i < 2 * ROSTERS; i++)
        describe_types(&types_into[i / ROSTERS][i % ROSTERS], i % ROSTERS, i >= ROSTERS);
    for (uint64_t seed = 0; seed < 60 * effort; seed++)
        run_seed(seed, 12 + (uint32_t)(seed % 5) * 8, 40);
    /* Large enough that reaping prefers the index to a scan. */
    for (uint64_t seed = 0; seed < 6 * effort; seed++)
        run_seed(1000 + seed, SLOTS, 10);
    CHECK(danglings > 0 && indexed_runs > 0 && packings > 0 && repairs > 0);
    return 0;
}
