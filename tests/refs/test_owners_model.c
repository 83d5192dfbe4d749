/* Owning references against a brute-force model, which knows entities by a number of their own.
 *
 * Each step goes to two worlds. The second is often replaced by a load of the first, so equal
 * hashes show that no result depends on what a world remembers beyond its state. */
#include "check.h"

CADRE_REFS(Node, Item, Golem);
CADRE_FAMILY_REFS(Thing, Node, Item, Golem);
CADRE_OWNED_LIST(Nodes, NodeRef);
CADRE_OWNED_LIST(Things, ThingRef);
CADRE_STRUCT(Pack, CADRE_FIELD(NodeRef, admired, .on_delete = CADRE_CLEAR),
    CADRE_FIELD(Things, things, .owns = true), CADRE_ARRAY(NodeRef, pair, 2, .owns = true),
    CADRE_FIELD(ThingRef, hand, .owns = true));
CADRE_ARCHETYPE(Node, CADRE_REQUIRED(uint32_t, id), CADRE_OPTIONAL(NodeRef, next, .owns = true),
    CADRE_REQUIRED(Pack, pack), CADRE_OPTIONAL(Nodes, kids, .sparse = true, .owns = true),
    CADRE_ISOTOPE(ItemRef, worn, .owns = true));
CADRE_ARCHETYPE(Item, CADRE_REQUIRED(uint32_t, id));
CADRE_ARCHETYPE(Golem, CADRE_REQUIRED(uint32_t, id), CADRE_REQUIRED(ItemRef, core, .owns = true),
    CADRE_OPTIONAL(ThingRef, grip, .owns = true));

enum {
    NODE,
    ITEM,
    GOLEM,
    KINDS,
    ANY = KINDS
};
enum {
    NEXT,
    PACK,
    KIDS,
    WORN,
    WORN_TOO,
    CORE,
    GRIP,
    ROWS
};
enum {
    IDS = 48,
    MOST = 8,
    MOST_OPS = 64
};

static const char *const kind_names[KINDS] = {"Node", "Item", "Golem"};

/* A row has `fixed` references, and then perhaps those of a list. */
static const struct shape {
    const char *name;
    uint32_t kind, key, fixed;
    bool listed, required;
    uint8_t targets[4];
} shapes[ROWS] = {{"next", NODE, 0, 1, false, false, {NODE}},
    {"pack", NODE, 0, 3, true, true, {NODE, NODE, ANY, ANY}},
    {"kids", NODE, 0, 0, true, false, {NODE}}, {"worn", NODE, 3, 1, false, false, {ITEM}},
    {"worn", NODE, 7, 1, false, false, {ITEM}}, {"core", GOLEM, 0, 1, false, true, {ITEM}},
    {"grip", GOLEM, 0, 1, false, false, {ANY}}};

typedef struct row {
    uint8_t present, count, ids[MOST];
} row;

typedef struct entity {
    uint8_t live, kind, deleting;
    row rows[ROWS];
} entity;

typedef struct model {
    entity at[IDS];
} model;

typedef enum verb {
    CREATE,
    EDIT,
    PUT,
    UNSET,
    SET,
    REMOVE,
    DELETE
} verb;

typedef struct op {
    verb verb;
    uint32_t id, row; /* for CREATE, `row` is the kind */
    row value;
} op;

typedef struct side {
    cadre_world *world;
    cadre_archetype archetypes[KINDS];
    cadre_component ids[KINDS], components[ROWS];
    cadre_family_ref where[IDS];
    const op *ops; /* for the system */
    uint32_t op_count;
    cadre_snapshot *snapshot;
} side;

typedef union value {
    NodeRef one;
    ThingRef thing;
    Nodes nodes;
    Pack pack;
} value;

static struct {
    uint32_t accepted, refused, undone, circles;
} seen;

static uint32_t id_of(const side *self, uint32_t kind, uint32_t slot)
{
    return slot ? *(const uint32_t *)cadre_get(self->world, self->ids[kind], 0, slot) : 0;
}

static row read_row(const side *self, uint32_t which, uint32_t slot)
{
    const void *const found =
        cadre_get(self->world, self->components[which], shapes[which].key, slot);
    row got = {found != NULL, 0, {0}};
    if (found && which == PACK) {
        const Pack *const pack = found;
        got.ids[got.count++] = (uint8_t)id_of(self, NODE, pack->pair[0].slot);
        got.ids[got.count++] = (uint8_t)id_of(self, NODE, pack->pair[1].slot);
        got.ids[got.count++] = (uint8_t)id_of(self, pack->hand.member, pack->hand.slot);
        for (uint32_t i = 0; i < pack->things.count; i++)
            got.ids[got.count++] =
                (uint8_t)id_of(self, pack->things.items[i].member, pack->things.items[i].slot);
    } else if (found && which == KIDS) {
        const Nodes *const nodes = found;
        for (uint32_t i = 0; i < nodes->count; i++)
            got.ids[got.count++] = (uint8_t)id_of(self, NODE, nodes->items[i].slot);
    } else if (found) {
        const uint32_t *const numbers = found;
        const uint32_t kind = which == GRIP ? numbers[1] : shapes[which].targets[0];
        got.ids[got.count++] = (uint8_t)id_of(self, kind, numbers[0]);
    }
    return got;
}

/* Also finds where each entity lies. */
static model read_world(side *self)
{
    model got;
    memset(&got, 0, sizeof got);
    for (uint32_t kind = 0; kind < KINDS; kind++) {
        uint32_t slots[IDS], ids[IDS];
        const uint32_t count = cadre_column_copy(self->world, self->ids[kind], 0, slots, ids, IDS);
        for (uint32_t i = 0; i < count; i++) {
            entity *const own = &got.at[ids[i]];
            CHECK(!own->live);
            own->live = true;
            own->kind = (uint8_t)kind;
            own->deleting = !cadre_alive(self->world, self->archetypes[kind], slots[i]);
            self->where[ids[i]] = (cadre_family_ref){slots[i], kind};
            for (uint32_t which = 0; which < ROWS; which++) {
                if (shapes[which].kind == kind)
                    own->rows[which] = read_row(self, which, slots[i]);
            }
        }
    }
    return got;
}

static value make_value(const side *self, uint32_t which, const row *from)
{
    value made;
    memset(&made, 0, sizeof made);
    for (uint32_t i = 0; i < from->count; i++) {
        const cadre_family_ref to = self->where[from->ids[i]];
        const ThingRef thing = {to.slot, to.member};
        if (which == PACK && i < 2)
            made.pack.pair[i].slot = to.slot;
        else if (which == PACK && i == 2)
            made.pack.hand = thing;
        else if (which == PACK)
            CHECK_OK(CADRE_PUSH(Things, &made.pack.things, thing));
        else if (which == KIDS)
            CHECK_OK(CADRE_PUSH(Nodes, &made.nodes, (NodeRef){to.slot}));
        else
            made.thing = thing;
    }
    return made;
}

/* Who owns each entity; false if one has two owners. */
static bool find_owners(const model *state, uint8_t owners[IDS])
{
    bool single = true;
    memset(owners, 0, IDS);
    for (uint32_t id = 1; id < IDS; id++) {
        for (const row *own = state->at[id].rows; own < state->at[id].rows + ROWS; own++) {
            for (uint32_t i = 0; i < own->count; i++) {
                single &= own->ids[i] == 0 || owners[own->ids[i]] == 0;
                owners[own->ids[i]] = own->ids[i] ? (uint8_t)id : 0;
            }
        }
    }
    return single;
}

static bool is_forest(const model *state)
{
    uint8_t owners[IDS];
    bool good = find_owners(state, owners);
    for (uint32_t id = 1; id < IDS; id++) {
        uint32_t top = id;
        for (uint32_t step = 0; step < IDS; step++)
            top = owners[top];
        good &= top == 0;
    }
    return good;
}

/* The row without an entity, as deleting that would leave it. */
static row without(row from, uint32_t which, uint32_t id)
{
    row left = {from.present, 0, {0}};
    for (uint32_t i = 0; i < from.count; i++) {
        if (from.ids[i] != id || i < shapes[which].fixed)
            left.ids[left.count++] = from.ids[i] == id ? 0 : from.ids[i];
        if (from.ids[i] == id && !shapes[which].required && !shapes[which].listed)
            return (row){0};
    }
    return left;
}

static void model_reap(model *state)
{
    uint8_t owners[IDS];
    (void)find_owners(state, owners);
    for (uint32_t turn = 0; turn < IDS * IDS; turn++) {
        entity *const own = &state->at[turn % IDS];
        own->deleting |= state->at[owners[turn % IDS]].deleting;
        own->deleting |= state->at[own->rows[CORE].ids[0]].deleting;
    }
    for (uint32_t id = 1; id < IDS; id++) {
        if (!state->at[id].deleting)
            continue;
        memset(&state->at[id], 0, sizeof(entity));
        for (uint32_t which = 0; which < ROWS; which++) {
            row *const held = &state->at[owners[id]].rows[which];
            *held = without(*held, which, id);
        }
    }
}

static uint32_t row_given_to(uint32_t kind)
{
    return kind == NODE ? PACK : CORE;
}

static void model_apply(model *state, const op *step)
{
    entity *const own = &state->at[step->id];
    if (step->verb == CREATE) {
        *own = (entity){.live = true, .kind = (uint8_t)step->row};
        if (step->row != ITEM)
            own->rows[row_given_to(step->row)] = step->value;
    } else if (step->verb == DELETE) {
        own->deleting = true;
    } else if (step->verb == REMOVE || step->verb == UNSET) {
        own->rows[step->row] = (row){0};
    } else if (step->verb != EDIT || own->rows[step->row].present) {
        own->rows[step->row] = step->value;
    }
}

static void overwrite(const side *self, const op *step, void *place)
{
    if (!place)
        return;
    const cadre_type *const type =
        cadre_component_describe(self->world, self->components[step->row])->type;
    const value made = make_value(self, step->row, &step->value);
    cadre_value_drop(type, place);
    memcpy(place, &made, type->size);
}

static cadre_status create(side *self, const cadre_chunk *chunk, const op *step)
{
    const uint32_t kind = step->row, which = row_given_to(kind);
    const value made = make_value(self, which, kind == ITEM ? &(row){0} : &step->value);
    const cadre_row given = {(const void *[]){&step->id, &made}, kind == ITEM ? 1 : 2,
        (cadre_component[]){self->ids[kind], self->components[which]}};
    const uint32_t slot = chunk ? cadre_defer_create(chunk, self->archetypes[kind], &given)
                                : cadre_create(self->world, self->archetypes[kind], &given);
    self->where[step->id] = (cadre_family_ref){slot, kind};
    return slot || chunk ? CADRE_OK : cadre_last_error(self->world)->status;
}

/* From the host, or from the system, whose first terms are a view for each component. */
static cadre_status perform(side *self, const cadre_chunk *chunk, const op *step)
{
    if (step->verb == CREATE)
        return create(self, chunk, step);
    const cadre_family_ref at = self->where[step->id];
    if (step->verb == DELETE)
        return chunk ? cadre_defer_delete(chunk, self->archetypes[at.member], at.slot)
                     : cadre_delete(self->world, self->archetypes[at.member], at.slot);
    const cadre_component component = self->components[step->row];
    const cadre_view *const view = chunk ? chunk->args[step->row - (step->row > WORN)] : NULL;
    const uint32_t key = shapes[step->row].key;
    if (step->verb == EDIT) {
        overwrite(self, step,
            chunk ? cadre_view_edit(chunk, view, key, at.slot, NULL)
                  : cadre_edit(self->world, component, key, at.slot));
        return CADRE_OK;
    }
    if (step->verb == UNSET || step->verb == REMOVE)
        return !chunk                ? cadre_remove(self->world, component, key, at.slot)
               : step->verb == UNSET ? cadre_view_remove(chunk, view, key, at.slot, NULL)
                                     : cadre_defer_remove(chunk, component, key, at.slot);
    const value made = make_value(self, step->row, &step->value);
    return !chunk              ? cadre_set(self->world, component, key, at.slot, &made)
           : step->verb == PUT ? cadre_view_set(chunk, view, key, at.slot, &made, NULL)
                               : cadre_defer_set(chunk, component, key, at.slot, &made);
}

static void run_ops(const cadre_chunk *chunk)
{
    side *const self = chunk->context;
    for (uint32_t i = 0; i < self->op_count; i++)
        (void)perform(self, chunk, &self->ops[i]);
}

static void side_open(side *self, uint32_t seed, test_heap *heap)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Node, .packed = seed % 2);
    CADRE_ADD_ARCHETYPE(schema, Item, .packed = seed % 3 == 0);
    CADRE_ADD_ARCHETYPE(schema, Golem);
    cadre_term terms[ROWS + KINDS];
    uint32_t count = 0;
    for (uint32_t which = 0; which < ROWS; which++) {
        if (which != WORN_TOO)
            terms[count++] = (cadre_term){.kind = CADRE_TERM_UPDATE,
                .archetype = kind_names[shapes[which].kind],
                .component = shapes[which].name};
    }
    for (uint32_t kind = 0; kind < KINDS; kind++)
        terms[count++] = (cadre_term){.kind = CADRE_TERM_COMMANDS, .archetype = kind_names[kind]};
    cadre_schema_add_system(schema, &(cadre_system_desc){"ops", NULL, terms, count, run_ops, self},
        NULL);
    *self = (side){.world = make_world(schema, 1, heap)};
    for (uint32_t kind = 0; kind < KINDS; kind++) {
        self->archetypes[kind] = cadre_archetype_find(self->world, kind_names[kind]);
        self->ids[kind] = cadre_component_find(self->world, self->archetypes[kind], "id");
    }
    for (uint32_t which = 0; which < ROWS; which++)
        self->components[which] = cadre_component_find(self->world,
            self->archetypes[shapes[which].kind], shapes[which].name);
    self->snapshot = cadre_snapshot_create(self->world);
}

typedef struct trial {
    rng random;
    side sides[2];
    model start, now; /* before the step, and what it means to do */
    op ops[MOST_OPS];
    uint32_t op_count;
} trial;

/* A live entity of a kind, or 0. With `owners`, one that is free if it soon finds one. */
static uint8_t pick(trial *self, const model *state, uint32_t kind, const uint8_t *owners)
{
    for (uint32_t attempt = 0; attempt < 4 * IDS; attempt++) {
        const uint32_t id = rng_below(&self->random, IDS);
        if (state->at[id].live && (kind == ANY || state->at[id].kind == kind) &&
            !(owners && owners[id] && attempt < 3 * IDS))
            return (uint8_t)id;
    }
    return 0;
}

/* Mostly what the row holds now, with a few references moved, dropped or added. */
static row invent_row(trial *self, uint32_t which, row old)
{
    const struct shape *const shape = &shapes[which];
    uint8_t owners[IDS];
    (void)find_owners(&self->now, owners);
    row made = {
        true, (uint8_t)(shape->fixed + (shape->listed ? rng_below(&self->random, 4) : 0)), {0}};
    for (uint32_t i = 0; i < made.count; i++) {
        const uint32_t kind = shape->targets[i < shape->fixed ? i : shape->fixed];
        const uint32_t choice = rng_below(&self->random, which == PACK ? 16 : 6);
        if (choice < 3 || which == CORE)
            made.ids[i] = pick(self, &self->now, kind, choice == 0 ? NULL : owners);
        else if (choice % 4 != 3)
            made.ids[i] = old.ids[i];
    }
    return made;
}

static void plan(trial *self, op step)
{
    const bool null_core =
        step.value.ids[0] == 0 && (step.verb == CREATE ? step.row == GOLEM : step.row == CORE);
    if (step.id == 0 || self->op_count == MOST_OPS || null_core)
        return;
    self->ops[self->op_count++] = step;
    model_apply(&self->now, &step);
}

static void plan_creation(trial *self)
{
    const uint32_t id = rng_below(&self->random, IDS);
    const uint32_t kind = (uint32_t[]){NODE, NODE, ITEM, ITEM, GOLEM}[rng_below(&self->random, 5)];
    if (!self->now.at[id].live)
        plan(self, (op){CREATE, id, kind, invent_row(self, row_given_to(kind), (row){0})});
}

/* Only commands reach an entity that the system creates. */
static void plan_write(trial *self, verb how)
{
    const model *const known = how == SET ? &self->now : &self->start;
    const uint32_t which = rng_below(&self->random, ROWS);
    const uint32_t id = pick(self, known, shapes[which].kind, NULL);
    const uint32_t other = pick(self, known, shapes[which].kind, NULL);
    const row old = self->now.at[id].rows[which], others = self->now.at[other].rows[which];
    const uint32_t choice = rng_below(&self->random, 8);
    if (choice == 0 && !shapes[which].required) {
        plan(self, (op){how == SET ? REMOVE : UNSET, id, which, {0}});
    } else if (choice == 1 && old.present && others.present) {
        plan(self, (op){how, id, which, others});
        plan(self, (op){how, other, which, old});
    } else {
        plan(self, (op){how, id, which, invent_row(self, which, old)});
    }
}

/* Has the former owners let go of most of what the step has taken from them. */
static void plan_letting_go(trial *self, verb how)
{
    for (uint32_t at = 0; at < IDS * ROWS * MOST; at++) {
        const uint32_t id = at / MOST / ROWS, which = at / MOST % ROWS;
        const uint32_t part = self->start.at[id].rows[which].ids[at % MOST];
        if (part == 0 || which == CORE)
            continue;
        model less = self->now;
        const row left = less.at[id].rows[which] = without(less.at[id].rows[which], which, part);
        uint8_t owners[IDS];
        (void)find_owners(&less, owners);
        if (owners[part] && memcmp(&left, &self->now.at[id].rows[which], sizeof left) != 0 &&
            rng_below(&self->random, 8) != 0)
            plan(self, (op){left.present ? how : how == SET ? REMOVE : UNSET, id, which, left});
    }
}

static void check_worlds_are(trial *self, const model *wanted)
{
    for (side *each = self->sides; each < self->sides + 2; each++) {
        const model got = read_world(each);
        CHECK(memcmp(&got, wanted, sizeof got) == 0);
    }
}

static bool holds(const row *own, uint32_t id)
{
    return memchr(own->ids, (int)id, own->count) != NULL;
}

/* Nothing is made up, and a row keeps all that it had and was to keep. */
static void check_undone(const trial *self, const model *got, bool rewritten)
{
    for (uint32_t at = 0; at < IDS * ROWS; at++) {
        const row *const was = &self->start.at[at / ROWS].rows[at % ROWS];
        const row *const meant = &self->now.at[at / ROWS].rows[at % ROWS];
        const row *const is = &got->at[at / ROWS].rows[at % ROWS];
        const uint32_t fixed = shapes[at % ROWS].fixed;
        for (uint32_t i = 0; !rewritten && i < is->count; i++)
            CHECK(is->ids[i] == 0 || holds(was, is->ids[i]) || holds(meant, is->ids[i]));
        for (uint32_t i = 0; !rewritten && i < was->count; i++) {
            if (i < fixed && meant->ids[i] == was->ids[i])
                CHECK_EQ(is->ids[i], was->ids[i]);
            if (i >= fixed && was->ids[i] && memchr(meant->ids + fixed, was->ids[i], MOST - fixed))
                CHECK(holds(is, was->ids[i]));
        }
        if (!rewritten && at % ROWS == CORE && was->ids[0] != 0)
            CHECK(is->ids[0] != 0);
    }
}

/* After the check that ends a step. With `rewritten`, rows may have let go for good on the way. */
static void conclude(trial *self, const cadre_status status[2], bool rewritten)
{
    CHECK_EQ(status[0], status[1]);
    if (is_forest(&self->now)) {
        CHECK_OK(status[0]);
        model_reap(&self->now);
        check_worlds_are(self, &self->now);
        seen.accepted++;
        return;
    }
    CHECK(status[0] == CADRE_ERROR_REFERENCE || status[0] == CADRE_ERROR_CYCLE);
    CHECK_CONTAINS(cadre_last_error(self->sides[0].world)->message, " cannot own ");
    const model got = read_world(&self->sides[0]);
    check_undone(self, &got, rewritten);
    seen.undone++;
    seen.circles += status[0] == CADRE_ERROR_CYCLE;
}

static void plan_system(trial *self)
{
    for (uint32_t left = rng_below(&self->random, 4); left > 0; left--)
        plan_creation(self);
    for (uint32_t left = rng_below(&self->random, 3); left > 0; left--)
        plan_write(self, rng_below(&self->random, 2) ? EDIT : PUT);
    const bool in_place = rng_below(&self->random, 2);
    for (uint32_t left = in_place ? 0 : rng_below(&self->random, 3); left > 0; left--)
        plan_write(self, SET);
    plan_letting_go(self, in_place ? EDIT : SET);
}

static cadre_status tick(const trial *self, side *each)
{
    each->ops = self->ops;
    each->op_count = self->op_count;
    return cadre_tick(each->world);
}

static void step_system(trial *self)
{
    plan_system(self);
    bool rewritten = false;
    if (rng_below(&self->random, 4) == 0)
        plan(self, (op){DELETE, pick(self, &self->now, ANY, NULL), 0, {0}});
    for (uint32_t i = 0; i < self->op_count; i++)
        rewritten |= self->ops[i].verb == UNSET || self->ops[i].verb >= REMOVE;
    const cadre_status status[2] = {tick(self, &self->sides[0]), tick(self, &self->sides[1])};
    conclude(self, status, rewritten);
}

/* A call is never refused if it leaves all in order; and with no write in place, only then. */
static void host_call(trial *self, const op *step, bool exact)
{
    model after = self->now;
    model_apply(&after, step);
    const cadre_status status = perform(&self->sides[0], NULL, step);
    CHECK_EQ(perform(&self->sides[1], NULL, step), status);
    if (is_forest(&after) || (exact && step->verb != EDIT))
        CHECK_EQ(status == CADRE_OK, is_forest(&after));
    if (status == CADRE_OK)
        self->now = after;
    seen.refused += status != CADRE_OK;
    CHECK_VALID(self->sides[0].world);
}

static void step_host(trial *self)
{
    bool edited = false, rewritten = false;
    for (uint32_t left = 1 + rng_below(&self->random, 6); left > 0; left--) {
        const model before = self->now;
        const uint32_t choice = rng_below(&self->random, 12);
        self->op_count = 0;
        if (choice < 3)
            plan_creation(self);
        else if (choice < 10)
            plan_write(self, choice < 7 ? EDIT : SET);
        else if (choice == 10)
            plan_letting_go(self, EDIT);
        else
            plan(self, (op){DELETE, pick(self, &self->now, ANY, NULL), 0, {0}});
        self->now = before;
        for (const op *step = self->ops; step < self->ops + self->op_count; step++) {
            host_call(self, step, !edited);
            edited |= step->verb == EDIT;
            rewritten |= step->verb != EDIT;
        }
        /* A save checks the rows, and leaves them open. */
        const bool saves = rng_below(&self->random, 8) == 0 && is_forest(&self->now);
        for (side *each = self->sides; saves && each < self->sides + 2; each++)
            CHECK_OK(cadre_save_memory(each->world, NULL, 0, &(size_t){0}));
        rewritten |= saves;
    }
    const cadre_status status[2] = {
        cadre_flush(self->sides[0].world), cadre_flush(self->sides[1].world)};
    conclude(self, status, rewritten);
}

/* Sets a few rows of one column in one call, perhaps one of them twice. */
static void step_column(trial *self)
{
    const uint32_t which = rng_below(&self->random, ROWS);
    for (uint32_t left = 1 + rng_below(&self->random, 2); left > 0; left--) {
        const uint32_t id = pick(self, &self->now, shapes[which].kind, NULL);
        const uint32_t other = pick(self, &self->now, shapes[which].kind, NULL);
        const row old = self->now.at[id].rows[which];
        plan(self, (op){SET, id, which, invent_row(self, which, old)});
        if (old.present && rng_below(&self->random, 2))
            plan(self, (op){SET, other, which, old});
    }
    for (side *each = self->sides; each < self->sides + 2; each++) {
        const size_t size =
            cadre_component_describe(each->world, each->components[which])->type->size;
        value values[4];
        uint32_t slots[4];
        for (uint32_t i = 0; i < self->op_count; i++) {
            const value made = make_value(each, which, &self->ops[i].value);
            memcpy((unsigned char *)values + i * size, &made, size);
            slots[i] = each->where[self->ops[i].id].slot;
        }
        CHECK_EQ(cadre_column_set(each->world, each->components[which], shapes[which].key, slots,
                     values, self->op_count) == CADRE_OK,
            is_forest(&self->now));
    }
    check_worlds_are(self, is_forest(&self->now) ? &self->now : &self->start);
}

/* Clones an entity or spawns its prefab, and deletes the copy: which must take all that came. */
static void step_copy(trial *self)
{
    const uint32_t id = pick(self, &self->now, ANY, NULL);
    const bool spawns = rng_below(&self->random, 2);
    uint8_t owners[IDS];
    (void)find_owners(&self->now, owners);
    const cadre_prefab prefab = cadre_prefab_named("it");
    uint32_t parts = 0, total = 0;
    for (uint32_t other = 1; other < IDS; other++) {
        uint32_t top = other;
        while (top != 0 && top != id)
            top = owners[top];
        const row *const core = &self->now.at[other].rows[CORE];
        if (id == 0 || (top != 0 && core->present && core->ids[0] == 0))
            return;
        parts += top != 0;
        total += self->now.at[other].live;
    }
    for (side *each = self->sides; each < self->sides + 2; each++) {
        const cadre_archetype archetype = each->archetypes[each->where[id].member];
        if (spawns)
            CHECK_OK(cadre_prefab_make(each->world, archetype, each->where[id].slot, "it"));
        const uint32_t copy = spawns ? cadre_spawn(each->world, archetype, &prefab).slot
                                     : cadre_clone(each->world, archetype, each->where[id].slot);
        CHECK_EQ(CADRE_COUNT(each->world, Node) + CADRE_COUNT(each->world, Item) +
                     CADRE_COUNT(each->world, Golem),
            total + parts);
        CHECK_VALID(each->world);
        CHECK_OK(cadre_delete(each->world, archetype, copy));
        CHECK_OK(cadre_flush(each->world));
    }
    check_worlds_are(self, &self->now);
}

static void step_history(trial *self)
{
    const uint32_t choice = rng_below(&self->random, 5);
    for (side *each = self->sides; each < self->sides + 2; each++) {
        if (choice == 0)
            CHECK_OK(cadre_snapshot_take(each->world, each->snapshot));
        else if (choice == 1)
            CHECK_OK(cadre_snapshot_restore(each->world, each->snapshot));
        else if (choice == 2)
            CHECK_OK(CADRE_SORT(each->world, Node, CADRE_BY_VALUE(id)));
        else if (choice == 3)
            CHECK_OK(CADRE_COMPACT(each->world, Item));
    }
    if (choice != 1)
        check_worlds_are(self, &self->now);
    static unsigned char bytes[1 << 16];
    size_t size;
    CHECK_OK(cadre_save_memory(self->sides[0].world, bytes, sizeof bytes, &size));
    if (rng_below(&self->random, 2))
        CHECK_OK(cadre_load_memory(self->sides[1].world, bytes, size, NULL));
}

static void begin_step(trial *self)
{
    self->now = self->start = read_world(&self->sides[0]);
    self->op_count = 0;
    CHECK(is_forest(&self->now));
    CHECK_VALID(self->sides[0].world);
}

static void close_sides(trial *self)
{
    for (side *each = self->sides; each < self->sides + 2 && each->world; each++) {
        cadre_snapshot_destroy(each->snapshot);
        cadre_world_destroy(each->world);
    }
}

static void test_random_steps(void)
{
    static void (*const steps[])(trial *) = {step_system, step_system, step_system, step_host,
        step_host, step_host, step_column, step_copy, step_history};
    for (uint32_t seed = 1; seed <= 24; seed++) {
        trial self = {.random = {seed}};
        side_open(&self.sides[0], seed, NULL);
        side_open(&self.sides[1], seed, NULL);
        for (uint32_t step = 0; step < 400; step++) {
            begin_step(&self);
            check_worlds_are(&self, &self.now);
            CHECK_VALID(self.sides[1].world);
            CHECK(cadre_hash(self.sides[0].world) == cadre_hash(self.sides[1].world));
            steps[rng_below(&self.random, LENGTH(steps))](&self);
        }
        close_sides(&self);
    }
    CHECK(seen.accepted > 1000 && seen.refused > 500 && seen.undone > 500 && seen.circles > 50);
}

/* A young world has yet to make most of its buffers, so there are many short lives. */
static void test_failed_allocations(void)
{
    size_t failures = 0;
    for (uint32_t seed = 1; seed <= 150; seed++) {
        test_heap heap = {0};
        trial self = {.random = {seed}};
        side *const only = &self.sides[0];
        side_open(only, seed, &heap);
        for (uint32_t step = 0; step < 40; step++) {
            begin_step(&self);
            plan_system(&self);
            const uint64_t hash = cadre_hash(only->world);
            heap.fail_at = heap.calls + 1 + rng_below(&self.random, 6);
            if (step % 2 != 0 || self.op_count == 0)
                (void)tick(&self, only);
            else if (perform(only, NULL, &self.ops[0]) != CADRE_OK)
                CHECK(cadre_hash(only->world) == hash);
            heap.fail_at = 0;
            (void)cadre_flush(only->world);
        }
        close_sides(&self);
        CHECK_EQ(heap.blocks, 0);
        failures += heap.failures;
    }
    CHECK(failures > 500);
}

int main(void)
{
    RUN(test_random_steps);
    RUN(test_failed_allocations);
    return 0;
}
