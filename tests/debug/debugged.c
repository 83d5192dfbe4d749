/* What test_printers.py looks at. It stops in `look`, once in a system and once in `main`. */
#include <cadre/cadre.h>

CADRE_REFS(Wolf, Den);
CADRE_FAMILY_REFS(Thing, Den, Wolf);
CADRE_STRUCT(Point, CADRE_FIELD(float, x), CADRE_FIELD(float, y));
CADRE_STRUCT(Weather, CADRE_FIELD(int32_t, rain));
CADRE_OWNED_LIST(Dens, DenRef);
CADRE_ARCHETYPE(Den, CADRE_REQUIRED(cadre_string, name));
CADRE_ARCHETYPE(Wolf, CADRE_REQUIRED(Point, at), CADRE_REQUIRED(bool, fed),
    CADRE_OPTIONAL(DenRef, home), CADRE_OPTIONAL(Dens, known), CADRE_TAG(alpha),
    CADRE_OPTIONAL(int32_t, scars, .sparse = true), CADRE_ISOTOPE(int32_t, scent));

/* Not cadre's, though named like it. */
typedef struct BookRef {
    int32_t page;
} BookRef;

static void look(void)
{
}

CADRE_EACH(dig, Wolf, CADRE_WITH(alpha), CADRE_COMMANDS(Den, dens))
{
    const DenRef dug = CADRE_CREATE(dens, Den);
    look();
    CADRE_DELETE(dens, Den, dug);
}

int main(void)
{
    cadre_schema *schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Den);
    CADRE_ADD_ARCHETYPE(schema, Wolf);
    CADRE_ADD_GLOBAL(schema, Weather, .initial = CADRE_VALUE(Weather, 3));
    CADRE_ADD_SYSTEM(schema, dig);
    cadre_world *world = cadre_world_create(schema, &(cadre_world_desc){.threads = 1}, NULL);
    cadre_schema_destroy(schema);

    const DenRef den = CADRE_CREATE(world, Den);
    cadre_string_set(CADRE_EDIT(world, Den, name, den), "the \"old\" oak");
    const WolfRef gone = CADRE_CREATE(world, Wolf), nobody = {0};
    const WolfRef wolf = CADRE_CREATE(world, Wolf, .at = {1, 2.5F}, .fed = true,
        .home = CADRE_SOME(den), .alpha = true, .scars = CADRE_SOME(4));
    CADRE_SET_ISOTOPE(world, Wolf, scent, 7, wolf, 9);
    CADRE_ADD(world, Wolf, known, wolf);
    CADRE_PUSH(Dens, CADRE_EDIT(world, Wolf, known, wolf), den);
    CADRE_DELETE(world, Wolf, gone);
    const cadre_status status = cadre_tick(world);

    const WolfWeak weak = CADRE_WEAK(world, Wolf, wolf);
    const ThingRef thing = CADRE_WIDEN(Thing, Wolf, wolf);
    const WolfList alphas = CADRE_QUERY(world, Wolf, CADRE_WITH(alpha));
    const cadre_slots slots = {&wolf.slot, 1};
    const cadre_weak identity = {weak.id, weak.generation};
    const cadre_family_ref plain = {thing.slot, thing.member};
    const BookRef book = {12};
    const Weather *weather = CADRE_GET_GLOBAL(world, Weather); /* or clang drops its type */
    look();
    const bool used = alphas.count && slots.count && identity.id && plain.slot && book.page &&
                      !nobody.slot && weather && CADRE_TYPE(ThingRef)->target;
    cadre_world_destroy(world);
    return status != CADRE_OK || !used;
}
