/* Random changes to a hierarchy that mixes archetypes, with terms that follow its references.
 *
 * One world is compared with a brute-force model in each tick: the order of the visits, and what
 * each received. Worlds with more threads take the same steps, but are cloned and reloaded at
 * other times, so what their systems keep has another history. All must stay equal. */
#include "check.h"

CADRE_REFS(Group, Mesh, Lamp);
CADRE_FAMILY_REFS(Part, Group, Mesh, Lamp);
CADRE_FAMILY_REFS(Fitting, Lamp, Mesh); /* its members have other positions */

CADRE_STRUCT(Visit, CADRE_FIELD(uint32_t, system), CADRE_FIELD(uint32_t, member),
    CADRE_FIELD(uint32_t, slot), CADRE_FIELD(uint32_t, given));
CADRE_STRUCT(Digest, CADRE_FIELD(uint32_t, value));

CADRE_ARCHETYPE(Group,
    CADRE_REQUIRED(uint32_t, placed),
    CADRE_OPTIONAL(PartRef, parent, .on_delete = CADRE_CLEAR),
    CADRE_REQUIRED(GroupRef, boss, .on_delete = CADRE_CLEAR),
    CADRE_OPTIONAL(FittingRef, fitting, .owns = true),
    CADRE_OPTIONAL(uint32_t, glow),
    CADRE_FINALIZER(uint32_t, hold),
    CADRE_TAG(hidden));
CADRE_ARCHETYPE(Mesh,
    CADRE_REQUIRED(uint32_t, placed),
    CADRE_OPTIONAL(PartRef, parent, .on_delete = CADRE_CLEAR, .sparse = true),
    CADRE_TAG(hidden));
CADRE_ARCHETYPE(Lamp,
    CADRE_REQUIRED(uint32_t, placed),
    CADRE_OPTIONAL(uint32_t, glow, .sparse = true));
CADRE_FAMILY(Part, CADRE_REQUIRED(uint32_t, placed), CADRE_OPTIONAL(PartRef, parent),
    CADRE_OPTIONAL(uint32_t, glow), CADRE_TAG(hidden));
CADRE_FAMILY(Fitting, CADRE_REQUIRED(uint32_t, placed));

enum {
    GROUP,
    MESH,
    LAMP,
    MEMBERS
};
enum {
    PLACE,
    SHINE,
    RANK,
    FIT,
    ENVY,
    SYSTEMS
};

#define ABSENT 12345U
#define MOST_SLOTS 8192U
#define WORLDS 3U

static uint32_t given(const uint32_t *value)
{
    return value ? *value : ABSENT;
}

static uint32_t stir(uint32_t own, uint32_t other)
{
    return own * 31 + other * 7 + 1;
}

/* The result depends on where chunks end. */
static void fold(Digest *total, const Digest *part)
{
    total->value = total->value * 1000003 + part->value;
}

CADRE_EACH(place, Part, CADRE_WRITE(placed), CADRE_FROM_PARENT(parent, placed, above),
    CADRE_WITHOUT(hidden), CADRE_EMITS(Visit, log), CADRE_REDUCE(Digest, digest, fold))
{
    *placed = stir(*placed, given(above));
    digest->value = stir(digest->value, *placed);
    CADRE_EMIT(log, Visit, (Visit){PLACE, self.member, self.slot, given(above)});
}

/* It visits no mesh, but they count towards depths. */
CADRE_EACH(shine, Part, CADRE_WRITE(glow), CADRE_FROM_PARENT(parent, glow, above),
    CADRE_EMITS(Visit, log))
{
    *glow = stir(*glow, given(above));
    CADRE_EMIT(log, Visit, (Visit){SHINE, self.member, self.slot, given(above)});
}

CADRE_EACH(rank, Group, CADRE_WRITE(placed), CADRE_FROM_PARENT(boss, placed, above),
    CADRE_EMITS(Visit, log))
{
    *placed = stir(*placed, given(above));
    CADRE_EMIT(log, Visit, (Visit){RANK, GROUP, self.slot, given(above)});
}

CADRE_EACH(fit, Group, CADRE_WRITE_VIA(fitting, Fitting, placed), CADRE_EMITS(Visit, log))
{
    CADRE_EMIT(log, Visit, (Visit){FIT, GROUP, self.slot, *placed});
    *placed = stir(*placed, 0);
}

CADRE_EACH(envy, Part, CADRE_READ_VIA(parent, Part, glow), CADRE_EMITS(Visit, log))
{
    CADRE_EMIT(log, Visit, (Visit){ENVY, self.member, self.slot, *glow});
}

/* After those that the model follows. Which slots the new groups take shows the order. */
CADRE_EACH(sprout, Part, CADRE_FROM_PARENT(parent, placed, above),
    CADRE_READ_VIA(parent, Mesh, placed, mesh), CADRE_COMMANDS(Group, groups))
{
    CHECK(above == mesh);
    if (*mesh % 251 == 0)
        CADRE_CREATE(groups, Group, .placed = *mesh, .parent = CADRE_SOME(self));
}

static const char *const names[MEMBERS] = {"Group", "Mesh", "Lamp"};

static cadre_component component_of(cadre_world *world, uint32_t member, const char *name)
{
    const cadre_archetype archetype = cadre_resolve_archetype(world, names[member], NULL);
    return cadre_component_find(world, archetype, name);
}

typedef struct entity {
    bool alive, hidden, glows;
    uint32_t placed, glow;
    PartRef parent, boss, fitting;
} entity;

typedef struct trial {
    cadre_world *worlds[WORLDS];
    cadre_snapshot *snapshots[WORLDS];
    rng random;
    entity model[MEMBERS][MOST_SLOTS];
    uint32_t ends[MEMBERS];
    struct visit_key {
        uint32_t depth;
        PartRef who;
    } order[MEMBERS * MOST_SLOTS];
} trial;

static entity *at(trial *self, PartRef who)
{
    return &self->model[who.member][who.slot];
}

/* Copies a value, if the member has the component and the entity a value. */
static bool fetch(cadre_world *world, cadre_component component, uint32_t slot, void *to,
    size_t size)
{
    const void *const value = component.id ? cadre_get(world, component, 0, slot) : NULL;
    if (value)
        memcpy(to, value, size);
    return value != NULL;
}

static void read_member(trial *self, uint32_t member)
{
    cadre_world *const world = self->worlds[0];
    const cadre_archetype archetype = cadre_resolve_archetype(world, names[member], NULL);
    const cadre_component none = {0}, placed = component_of(world, member, "placed");
    const cadre_component parent = member != LAMP ? component_of(world, member, "parent") : none;
    const cadre_component hidden = member != LAMP ? component_of(world, member, "hidden") : none;
    const cadre_component glow = member != MESH ? component_of(world, member, "glow") : none;
    const cadre_component boss = member == GROUP ? component_of(world, member, "boss") : none;
    const cadre_component fitting = member == GROUP ? component_of(world, member, "fitting") : none;
    self->ends[member] = cadre_column_get(world, placed, 0).end;
    CHECK(self->ends[member] <= MOST_SLOTS);
    for (uint32_t slot = 1; slot < self->ends[member]; slot++) {
        entity *const own = &self->model[member][slot];
        *own = (entity){.alive = cadre_alive(world, archetype, slot)};
        if (!fetch(world, placed, slot, &own->placed, sizeof own->placed))
            continue;
        own->hidden = hidden.id && cadre_has(world, hidden, 0, slot);
        own->glows = fetch(world, glow, slot, &own->glow, sizeof own->glow);
        fetch(world, parent, slot, &own->parent, sizeof own->parent);
        fetch(world, boss, slot, &own->boss.slot, sizeof own->boss.slot);
        fetch(world, fitting, slot, &own->fitting, sizeof own->fitting);
        own->fitting.member = own->fitting.member == CADRE_MEMBER(Fitting, Lamp) ? LAMP : MESH;
    }
}

static void read_model(trial *self)
{
    for (uint32_t member = 0; member < MEMBERS; member++)
        read_member(self, member);
}

static PartRef above(trial *self, PartRef who, bool by_boss)
{
    return by_boss ? at(self, who)->boss : at(self, who)->parent;
}

static int compare_visits(const void *left, const void *right)
{
    const struct visit_key *const a = left, *const b = right;
    if (a->depth != b->depth)
        return a->depth < b->depth ? -1 : 1;
    if (a->who.member != b->who.member)
        return a->who.member < b->who.member ? -1 : 1;
    return a->who.slot < b->who.slot ? -1 : 1;
}

static bool is_visited(trial *self, uint32_t system, PartRef who)
{
    const entity *const own = at(self, who);
    const bool matches[SYSTEMS] = {!own->hidden, own->glows, who.member == GROUP,
        own->fitting.slot != 0, own->parent.slot != 0 && at(self, own->parent)->glows};
    return own->alive && matches[system];
}

static uint32_t list_visits(trial *self, uint32_t system)
{
    uint32_t count = 0;
    for (PartRef who = {1, 0}; who.member < MEMBERS; who = (PartRef){1, who.member + 1}) {
        for (; who.slot < self->ends[who.member]; who.slot++) {
            if (!is_visited(self, system, who))
                continue;
            self->order[count] = (struct visit_key){0, who};
            for (PartRef up = who; system <= RANK && up.slot; up = above(self, up, system == RANK))
                self->order[count].depth++;
            count++;
        }
    }
    qsort(self->order, count, sizeof *self->order, compare_visits);
    return count;
}

/* Does one visit to the model, and returns what the body is given. */
static uint32_t visit_model(trial *self, uint32_t system, entity *own)
{
    const PartRef whom = system == RANK ? own->boss : system == FIT ? own->fitting : own->parent;
    entity *const other = at(self, whom);
    const bool glow = system == SHINE || system == ENVY;
    const uint32_t value = whom.slot == 0 || (glow && !other->glows) ? ABSENT
                           : glow                                    ? other->glow
                                                                     : other->placed;
    if (system == FIT)
        other->placed = stir(value, 0);
    else if (system == SHINE)
        own->glow = stir(own->glow, value);
    else if (system != ENVY)
        own->placed = stir(own->placed, value);
    return value;
}

static void tick_and_compare(trial *self)
{
    for (uint32_t i = 0; i < WORLDS; i++)
        CHECK_OK(cadre_flush(self->worlds[i]));
    read_model(self);
    const Visit *visits = NULL;
    uint32_t count = 0, next = 0;
    for (uint32_t i = WORLDS; i-- > 0;) {
        CHECK_OK(cadre_tick(self->worlds[i]));
        CHECK_VALID(self->worlds[i]);
        CHECK(cadre_hash(self->worlds[i]) == cadre_hash(self->worlds[WORLDS - 1]));
        const Visit *const later = visits;
        const uint32_t later_count = count;
        visits = CADRE_TAKE_EVENTS(self->worlds[i], Visit, &count);
        CHECK(!later || (count == later_count && !memcmp(visits, later, count * sizeof *visits)));
    }
    for (uint32_t system = 0; system < SYSTEMS; system++) {
        for (uint32_t i = 0, listed = list_visits(self, system); i < listed; i++, next++) {
            const PartRef who = self->order[i].who;
            CHECK(next < count && visits[next].system == system);
            CHECK(visits[next].member == who.member && visits[next].slot == who.slot);
            CHECK_EQ(visits[next].given, visit_model(self, system, at(self, who)));
        }
    }
    CHECK_EQ(next, count);
}

/* A living entity of the member, or null. */
static PartRef pick(trial *self, uint32_t member)
{
    const PartRef who = {rng_below(&self->random, self->ends[member]), member};
    return who.slot != 0 && at(self, who)->alive ? who : (PartRef){0, 0};
}

static PartRef pick_any(trial *self)
{
    return pick(self, rng_below(&self->random, 5) % MEMBERS);
}

/* Sets a value in each world or, with NULL, removes it. */
static void put(trial *self, PartRef who, const char *name, const void *value)
{
    for (uint32_t i = 0; i < WORLDS; i++) {
        cadre_world *const world = self->worlds[i];
        const cadre_component component = component_of(world, who.member, name);
        CHECK_OK(value ? cadre_set(world, component, 0, who.slot, value)
                       : cadre_remove(world, component, 0, who.slot));
    }
}

static void reparent(trial *self, PartRef who, PartRef parent, bool by_boss)
{
    for (PartRef up = parent; up.slot != 0; up = above(self, up, by_boss)) {
        if (CADRE_SAME(Part, up, who))
            return;
    }
    *(by_boss ? &at(self, who)->boss : &at(self, who)->parent) = parent;
    put(self, who, by_boss ? "boss" : "parent", by_boss || parent.slot % 16 ? &parent : NULL);
    if (!by_boss && parent.slot % 16 == 0)
        at(self, who)->parent = (PartRef){0, 0};
}

static void create(trial *self)
{
    const uint32_t member = rng_below(&self->random, 5) % MEMBERS, seed = rng_next(&self->random);
    const PartRef parent = pick_any(self);
    const GroupRef boss = {pick(self, GROUP).slot};
    for (uint32_t i = 0; i < WORLDS; i++) {
        cadre_world *const world = self->worlds[i];
        FittingRef made = {0, 0};
        if (member == GROUP)
            CADRE_CREATE(world, Group, .placed = seed, .parent = CADRE_SOME(parent), .boss = boss);
        else if (member == MESH)
            made =
                CADRE_WIDEN(Fitting, Mesh, CADRE_CREATE(world, Mesh, .parent = CADRE_SOME(parent)));
        else
            made = CADRE_WIDEN(Fitting, Lamp, CADRE_CREATE(world, Lamp, .glow = CADRE_SOME(seed)));
        if (made.slot != 0 && boss.slot != 0)
            CHECK_OK(CADRE_SET(world, Group, fitting, boss, made));
    }
}

static void change_entity(trial *self)
{
    const PartRef who = pick_any(self);
    const uint32_t choice = rng_below(&self->random, 12), number = rng_next(&self->random);
    if (who.slot == 0 || choice < 2) {
        create(self);
    } else if (choice < 6 && who.member != LAMP) {
        reparent(self, who, pick_any(self), false);
    } else if (choice < 8 && who.member == GROUP) {
        reparent(self, who, pick(self, GROUP), true);
    } else if (choice == 8 && who.member != MESH) {
        put(self, who, "glow", number % 3 ? &number : NULL);
    } else if (choice == 9 && who.member != LAMP) {
        for (uint32_t i = 0; i < WORLDS; i++) {
            const cadre_component hidden = component_of(self->worlds[i], who.member, "hidden");
            CHECK_OK((number % 2 ? cadre_add : cadre_remove)(self->worlds[i], hidden, 0, who.slot));
        }
    } else if (choice == 10) {
        if (who.member == GROUP && number % 4 == 0)
            put(self, who, "hold", &number);
        at(self, who)->alive = false;
        for (uint32_t i = 0; i < WORLDS; i++)
            CHECK_OK(cadre_delete(self->worlds[i],
                cadre_resolve_archetype(self->worlds[i], names[who.member], NULL), who.slot));
    }
}

static void reload(cadre_world *world)
{
    size_t size;
    CHECK_OK(cadre_save_memory(world, NULL, 0, &size));
    void *const bytes = malloc(size);
    CHECK_OK(cadre_save_memory(world, bytes, size, &size));
    CHECK_OK(cadre_load_memory(world, bytes, size, NULL));
    free(bytes);
}

static void change_world(trial *self, uint32_t index, uint32_t choice)
{
    cadre_world *const world = self->worlds[index];
    const cadre_world_desc crowded = {.threads = 8, .always_parallel = true};
    if (choice == 0) {
        CHECK_OK(CADRE_SORT(world, Group, CADRE_BY_DEPTH(boss)));
    } else if (choice == 1) {
        CHECK_OK(CADRE_SORT(world, Group, CADRE_BY_DEPTH(parent)));
    } else if (choice == 2) {
        CHECK_OK(CADRE_SORT(world, Lamp, CADRE_BY_VALUE(placed)));
    } else if (choice < 5) {
        CHECK_OK(cadre_snapshot_take(world, self->snapshots[index]));
    } else if (choice < 7) {
        CHECK_OK(cadre_snapshot_restore(world, self->snapshots[index]));
    } else if (choice < 9 && index == 1) {
        reload(world);
    } else if (choice == 9 && index == 2) {
        self->worlds[index] = cadre_world_clone(world, &crowded);
        cadre_world_destroy(world);
    }
}

static cadre_world *make_scene(uint32_t seed, uint32_t threads)
{
    static const uint32_t grains[] = {0, 1, 7, 40};
    const uint32_t grain = grains[seed % LENGTH(grains)];
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Group, .packed = seed % 3 == 0);
    CADRE_ADD_ARCHETYPE(schema, Mesh, .packed = seed % 2 == 0);
    CADRE_ADD_ARCHETYPE(schema, Lamp);
    CADRE_ADD_FAMILY(schema, Part);
    CADRE_ADD_FAMILY(schema, Fitting);
    CADRE_ADD_GLOBAL(schema, Digest);
    CADRE_ADD_EVENT(schema, Visit, .for_host = true);
    CADRE_ADD_SYSTEM(schema, place, .grain = grain);
    CADRE_ADD_SYSTEM(schema, shine, .grain = grain);
    CADRE_ADD_SYSTEM(schema, rank, .grain = grain);
    CADRE_ADD_SYSTEM(schema, fit, .grain = grain);
    CADRE_ADD_SYSTEM(schema, envy, .grain = grain);
    CADRE_ADD_SYSTEM(schema, sprout, .grain = grain);
    cadre_world *world = make_world(schema, threads, NULL);
    for (uint32_t i = 0; i <= SYSTEMS; i++)
        CHECK(cadre_system_describe(world, i).splits);
    return world;
}

static void run_trial(trial *self, uint32_t seed)
{
    static const uint32_t threads[WORLDS] = {1, 2, 8};
    self->random = (rng){seed};
    for (uint32_t i = 0; i < WORLDS; i++) {
        self->worlds[i] = make_scene(seed, threads[i]);
        self->snapshots[i] = cadre_snapshot_create(self->worlds[i]);
    }
    for (uint32_t round = 0; round < 40; round++) {
        read_model(self);
        /* Mostly a few changes, which are patched in; at times so many that all is listed anew. */
        const uint32_t most = round < 4 ? 40U << seed % 5 : rng_below(&self->random, 6) ? 8 : 300;
        for (uint32_t left = round < 4 ? most : rng_below(&self->random, most); left > 0; left--)
            change_entity(self);
        const uint32_t choice = round == 0 ? 3 : rng_below(&self->random, 30);
        for (uint32_t i = 0; i < WORLDS; i++)
            change_world(self, i, choice);
        tick_and_compare(self);
    }
    for (uint32_t i = 0; i < WORLDS; i++) {
        cadre_snapshot_destroy(self->snapshots[i]);
        cadre_world_destroy(self->worlds[i]);
    }
}

/* An argument is how many seeds to try. */
int main(int argc, char **argv)
{
    trial *const self = calloc(1, sizeof *self);
    const uint32_t seeds = argc > 1 ? (uint32_t)strtoul(argv[1], NULL, 10) : 10;
    CHECK(self);
    for (uint32_t seed = 0; seed < seeds; seed++) {
        printf("seed %u\n", seed);
        run_trial(self, seed);
    }
    free(self);
    return 0;
}
