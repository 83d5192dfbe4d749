/* Spawning against copying. One world makes and spawns prefabs. Its twin instead clones itself when
 * a prefab is made, and copies from that clone. The two must always have one hash. */
#include "camp.h"

#define BREEDS 4

static const cadre_prefab breeds[BREEDS] = {{"a"}, {"b"}, {"a longer name"}, {"d"}};

typedef struct trial {
    rng dice;
    cadre_world *world, *twin;
    cadre_world *sources[BREEDS]; /* NULL until that breed is made */
    cadre_entity roots[BREEDS];
    cadre_snapshot *snapshot;
} trial;

static bool dens_spawn; /* the twin's system does nothing */
static uint32_t spawned_in_all, refused_in_all;

/* A den of odd health sets it on its orc, and one of health 4 deletes the orc at once. */
CADRE_EACH(breed, Den, CADRE_READ(breed), CADRE_READ(health), CADRE_SPAWNS(Orc, orcs))
{
    if (!dens_spawn)
        return;
    const OrcRef orc = CADRE_SPAWN(orcs, Orc, *breed);
    if (*health % 2 != 0)
        CADRE_SET(orcs, Orc, health, orc, *health);
    if (*health == 4)
        CADRE_DELETE(orcs, Orc, orc);
    if (*health == 6)
        CADRE_CREATE(orcs, Orc, .health = 6, .prey = CADRE_SOME(orc));
}

/* A living entity, or 0. */
static uint32_t pick(cadre_world *world, rng *dice, cadre_archetype archetype)
{
    const uint32_t count = cadre_archetype_describe(world, archetype).count;
    const uint32_t slot = 1 + rng_below(dice, count + 1);
    return cadre_alive(world, archetype, slot) ? slot : 0;
}

#define PICK(A) ((A##Ref){pick(world, &dice, CADRE_ARCHETYPE_OF(world, A))})

/* One change, which the dice decide, so that both worlds get the same. */
static void change(cadre_world *world, rng dice)
{
    const OrcRef orc = PICK(Orc);
    const OrcRef other = rng_below(&dice, 2) ? orc : PICK(Orc);
    const SwordRef sword = PICK(Sword);
    const int32_t number = (int32_t)rng_below(&dice, 100);
    const OrcWeak rival = CADRE_WEAK(world, Orc, other);
    const uint32_t key = rng_below(&dice, 6);
    switch (orc.slot ? rng_below(&dice, 20) : 0) {
    case 0:
    case 1:
        camp_grunt(world, number);
        break;
    case 2:
        camp_warlord(world);
        break;
    case 3:
        CHECK_OK(CADRE_SET(world, Orc, prey, orc, other));
        break;
    case 4:
        CHECK_OK(CADRE_SET(world, Orc, grudge, orc,
            (Grudge){(uint8_t)number, {other, orc}, CADRE_WEAK(world, Sword, sword), rival,
                {rival.id, rival.generation, rival.id ? CADRE_MEMBER(Loot, Orc) : 0}}));
        break;
    case 5:
        CHECK_OK(CADRE_SET(world, Orc, charm, orc, camp_charm(1, sword)));
        break;
    case 6:
        CHECK_OK(CADRE_SET_ISOTOPE(world, Orc, skill, key, orc, (int16_t)number));
        break;
    case 7:
        CHECK_OK(CADRE_SET(world, Orc, bounty, orc, number));
        break;
    case 8:
        CHECK(CADRE_CREATE(world, Aura, .source = orc, .power = number).slot);
        break;
    case 9:
        if (sword.slot)
            CHECK_OK(CADRE_SET_ISOTOPE(world, Totem, ward, key,
                CADRE_CREATE(world, Totem, .sword = sword), number));
        break;
    case 10:
        if (sword.slot)
            CHECK_OK(CADRE_DELETE(world, Sword, sword));
        break;
    case 11:
        if (number < 20)
            CHECK_OK(CADRE_SORT(world, Orc, CADRE_BY_VALUE(health)));
        break;
    case 12:
    case 13:
        CHECK_OK(CADRE_SET(world, Orc, trophy, orc,
            number % 2 ? CADRE_WIDEN(Loot, Orc, other) : CADRE_WIDEN(Loot, Sword, sword)));
        break;
    case 14:
        CHECK_OK(CADRE_SET(world, Orc, captive, orc, CADRE_WIDEN(Loot, Orc, camp_grunt(world, 1))));
        break;
    default:
        CHECK_OK(CADRE_DELETE(world, Orc, orc));
    }
}

static OrcRef copy_breed(const trial *t, uint32_t which)
{
    OrcRef orc = {0};
    if (t->sources[which])
        CHECK_OK(cadre_copy_entities(t->twin, t->sources[which], &t->roots[which], 1, &orc.slot,
            NULL));
    return orc;
}

/* Now and then the orc has a chief outside, whose rule refuses. The old prefab must then stand. */
static void make(trial *t, uint32_t which)
{
    const cadre_archetype orcs = CADRE_ARCHETYPE_OF(t->world, Orc);
    const OrcRef orc = {pick(t->world, &t->dice, orcs)};
    if (orc.slot == 0)
        return;
    if (rng_below(&t->dice, 4) == 0) {
        const OrcRef chief = CADRE_CREATE(t->world, Orc);
        CHECK_EQ(CADRE_CREATE(t->twin, Orc).slot, chief.slot);
        CHECK_OK(CADRE_SET(t->world, Orc, chief, orc, chief));
        CHECK_EQ(CADRE_MAKE_PREFAB(t->world, Orc, orc, breeds[which].name), CADRE_ERROR_REFERENCE);
        CHECK_OK(CADRE_REMOVE(t->world, Orc, chief, orc));
        refused_in_all++;
        return;
    }
    CHECK_OK(CADRE_MAKE_PREFAB(t->world, Orc, orc, breeds[which].name));
    cadre_world_destroy(t->sources[which]);
    t->sources[which] = cadre_world_clone(t->twin, NULL);
    t->roots[which] = (cadre_entity){orcs, orc.slot};
}

static void tick(trial *t)
{
    struct {
        uint32_t which;
        int32_t health;
    } dens[12];
    uint32_t count = 0;
    for (uint32_t i = rng_below(&t->dice, LENGTH(dens) + 1); i > 0; i--) {
        dens[count].which = rng_below(&t->dice, BREEDS);
        dens[count].health = (int32_t)rng_below(&t->dice, 8);
        count += t->sources[dens[count].which] != NULL;
    }
    cadre_world *const worlds[] = {t->world, t->twin};
    for (int w = 0; w < 2; w++) {
        CHECK_OK(CADRE_DELETE_ALL(worlds[w], Den));
        CHECK_OK(cadre_flush(worlds[w]));
        CHECK_OK(CADRE_COMPACT(worlds[w], Den));
        for (uint32_t i = 0; i < count; i++)
            CADRE_CREATE(worlds[w], Den, .breed = breeds[dens[i].which], .health = dens[i].health);
    }
    for (uint32_t i = 0; i < count; i++) {
        const OrcRef orc = copy_breed(t, dens[i].which);
        if (dens[i].health % 2 != 0)
            CHECK_OK(CADRE_SET(t->twin, Orc, health, orc, dens[i].health));
        if (dens[i].health == 4)
            CHECK_OK(CADRE_DELETE(t->twin, Orc, orc));
        if (dens[i].health == 6)
            CADRE_CREATE(t->twin, Orc, .health = 6, .prey = CADRE_SOME(orc));
    }
    spawned_in_all += count;
    for (int w = 0; w < 2; w++) {
        dens_spawn = w == 0;
        CHECK_OK(cadre_tick(worlds[w]));
    }
}

static void step(trial *t)
{
    const uint32_t which = rng_below(&t->dice, BREEDS), roll = rng_below(&t->dice, 100);
    if (roll < 55) {
        const rng dice = {rng_next(&t->dice)};
        change(t->world, dice);
        change(t->twin, dice);
    } else if (roll < 65) {
        make(t, which);
    } else if (roll < 85) {
        CHECK_EQ(CADRE_SPAWN(t->world, Orc, breeds[which]).slot, copy_breed(t, which).slot);
    } else if (roll < 93) {
        tick(t);
    } else if (roll < 95) {
        CHECK_OK(cadre_snapshot_take(t->world, t->snapshot));
    } else if (roll < 97) {
        CHECK_OK(cadre_snapshot_restore(t->world, t->snapshot));
        CHECK_OK(cadre_snapshot_restore(t->twin, t->snapshot));
    } else if (roll < 98) {
        camp_transfer(t->twin, t->world);
    } else {
        cadre_world *const clone = cadre_world_clone(t->world, NULL);
        cadre_world_destroy(t->world);
        t->world = clone;
    }
}

static void run_trial(uint32_t seed)
{
    const cadre_archetype_options orcs = {.append_only = seed % 5 == 1, .packed = seed % 5 == 2};
    cadre_schema *const schema = camp_schema(&orcs);
    CADRE_ADD_SYSTEM(schema, breed, .grain = 1);
    cadre_world_desc desc = {.threads = 1, .log = quiet_log, .quarantine = seed % 5 == 3 ? 2 : 0};
    trial t = {.dice = {seed}, .twin = cadre_world_create(schema, &desc, NULL)};
    desc.threads = 1 + seed % 3;
    desc.always_parallel = true;
    t.world = cadre_world_create(schema, &desc, NULL);
    cadre_schema_destroy(schema);
    t.snapshot = cadre_snapshot_create(t.world);
    for (uint32_t i = 0; i < 250; i++) {
        step(&t);
        if (cadre_hash(t.world) != cadre_hash(t.twin)) {
            cadre_desync desync;
            CHECK_OK(cadre_compare(t.world, t.twin, &desync));
            check_failed(__FILE__, __LINE__, "seed %u, step %u: %s", seed, i, desync.message);
        }
        if (i % 25 == 24)
            CHECK_VALID(t.world);
    }
    cadre_snapshot_destroy(t.snapshot);
    for (uint32_t i = 0; i < BREEDS; i++)
        cadre_world_destroy(t.sources[i]);
    cadre_world_destroy(t.world);
    cadre_world_destroy(t.twin);
    CHECK_EQ(camp_charms, 0);
}

int main(int argc, char **argv)
{
    const uint32_t seeds = argc > 1 ? (uint32_t)strtoul(argv[1], NULL, 10) : 15;
    for (uint32_t seed = 1; seed <= seeds; seed++)
        run_trial(seed);
    CHECK(spawned_in_all > seeds && refused_in_all > 0);
    return 0;
}
