/* What test_printers.py looks at in C++: namespaces, a qualified type, boxes and an owner. */
#include <cadre/cadre.hpp>

namespace maths
{
struct vec2 {
    float x, y;
};
} // namespace maths

CADRE_QUALIFIED(maths, vec2, CADRE_DESCRIBE(vec2, CADRE_FIELD(float, x), CADRE_FIELD(float, y)));

namespace game
{
struct Span {
    int years;
};

CADRE_REFS(Wolf, Den);
CADRE_FAMILY_REFS(Thing, Den, Wolf);
CADRE_BOX(Age, Span);
CADRE_OWNED_LIST(Dens, DenRef);
CADRE_ARCHETYPE(Den, CADRE_TAG(dry));
CADRE_ARCHETYPE(Wolf, CADRE_REQUIRED(maths::vec2, at), CADRE_REQUIRED(Age, age),
    CADRE_REQUIRED(Age, rank), CADRE_REQUIRED(Dens, dens));
} // namespace game

static void look()
{
}

int main()
{
    using namespace game;
    const cadre::schema schema;
    CADRE_ADD_ARCHETYPE(schema, Den);
    CADRE_ADD_ARCHETYPE(schema, Wolf);
    const cadre::world world(schema, {.threads = 1});
    const WolfRef wolf = CADRE_CREATE(world, Wolf, .at = {1, 2.5F}, .age = Age(Span{4}));
    const ThingRef thing = CADRE_WIDEN(Thing, Wolf, wolf);
    [[maybe_unused]] const cadre_type *const table = CADRE_TYPE(ThingRef); /* or clang drops it */
    look();
    return thing.slot != wolf.slot;
}
