/* Cargo rots in ships' holds: events, a reduction, and change tracking. */
#include <cadre/cadre.h>
#include <stdio.h>

CADRE_REFS(Ship);

CADRE_STRUCT(Spoiled, CADRE_FIELD(ShipWeak, ship), CADRE_FIELD(int32_t, tonnes));
CADRE_STRUCT(Carried, CADRE_FIELD(int32_t, tonne_days));
CADRE_STRUCT(Ledger, CADRE_FIELD(int32_t, spoiled), CADRE_FIELD(int32_t, unloaded),
    CADRE_FIELD(int32_t, labels));

CADRE_ARCHETYPE(Ship, CADRE_OPTIONAL(int32_t, cargo, .tracked = true), CADRE_TAG(leaking));

CADRE_EACH(rot, Ship, CADRE_WRITE(cargo), CADRE_WITH(leaking), CADRE_ENTITIES(Ship, ships),
    CADRE_EMITS(Spoiled, spoiled))
{
    *cargo -= 2;
    CADRE_EMIT(spoiled, Spoiled, (Spoiled){CADRE_WEAK(ships, Ship, self), 2});
}

CADRE_SYSTEM(write_off, CADRE_RECEIVES(Spoiled, events), CADRE_WRITE_GLOBAL(Ledger, ledger))
{
    for (uint32_t i = 0; i < events.count; i++)
        ledger->spoiled += events.items[i].tonnes;
}

static void add_carried(Carried *total, const Carried *part)
{
    total->tonne_days += part->tonne_days;
}

CADRE_EACH(weigh, Ship, CADRE_READ(cargo), CADRE_REDUCE(Carried, carried, add_carried))
{
    carried->tonne_days += *cargo;
}

CADRE_EACH(relabel, Ship, CADRE_CHANGED(cargo), CADRE_WRITE_GLOBAL(Ledger, ledger))
{
    ledger->labels++;
}

CADRE_SYSTEM(audit, CADRE_CHANGES(Ship, cargo, changes), CADRE_WRITE_GLOBAL(Ledger, ledger))
{
    for (uint32_t i = 0; i < changes.removed.count; i++)
        ledger->unloaded += changes.removed_values[i];
}

CADRE_SYSTEM(sound_alarm, CADRE_RECEIVES(Spoiled, events))
{
    for (uint32_t i = 0; i < events.count; i++)
        printf("%d tonnes spoiled\n", (int)events.items[i].tonnes);
}

int main(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Ship);
    CADRE_ADD_GLOBAL(schema, Carried);
    CADRE_ADD_GLOBAL(schema, Ledger);
    CADRE_ADD_EVENT(schema, Spoiled);
    CADRE_ADD_SYSTEM(schema, rot);
    CADRE_ADD_SYSTEM(schema, write_off);
    CADRE_ADD_SYSTEM(schema, weigh);
    CADRE_ADD_SYSTEM(schema, relabel);
    CADRE_ADD_SYSTEM(schema, audit);
    CADRE_ADD_SYSTEM(schema, sound_alarm, .observer = true);
    cadre_world *world = cadre_world_create(schema, NULL, NULL);
    cadre_schema_destroy(schema);
    if (!world)
        return 1;

    const ShipRef sound = CADRE_CREATE(world, Ship, .cargo = CADRE_SOME(100));
    CADRE_CREATE(world, Ship, .cargo = CADRE_SOME(50), .leaking = true);
    bool right = true;
    for (int day = 1; day <= 3; day++) {
        if (day == 3)
            CADRE_DELETE(world, Ship, sound);
        right = right && cadre_tick(world) == CADRE_OK;
    }

    const Ledger *ledger = CADRE_GET_GLOBAL(world, Ledger);
    right = right && ledger->spoiled == 6 && ledger->unloaded == 100 && ledger->labels == 4;
    right = right && CADRE_GET_GLOBAL(world, Carried)->tonne_days == 200 + 48 + 46 + 44;
    printf("%d tonnes spoiled, %d unloaded\n", (int)ledger->spoiled, (int)ledger->unloaded);
    cadre_world_destroy(world);
    return right ? 0 : 1;
}
