/* Trace hooks that report family references. */
#include "check.h"

CADRE_REFS(Cat, Dog);
CADRE_FAMILY_REFS(Pet, Cat, Dog);
CADRE_ARCHETYPE(Cat, CADRE_REQUIRED(int32_t, age));
CADRE_ARCHETYPE(Dog, CADRE_REQUIRED(int32_t, age));

typedef struct Leash {
    PetRef typed;
    cadre_family_ref plain;
} Leash;

static void leash_trace(void *value, cadre_tracer *tracer)
{
    Leash *const leash = (Leash *)value;
    CADRE_TRACE(tracer, Pet, &leash->typed, 1);
    cadre_trace_family(tracer, "Dog,Cat", &leash->plain, 1);
}

CADRE_OPAQUE(Leash, .target = "Cat,Dog", .trace = leash_trace);

int main(void)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_ARCHETYPE(schema, Cat);
    CADRE_ADD_ARCHETYPE(schema, Dog);
    cadre_world *const world = make_world(schema, 1, NULL);
    const CatRef cat = CADRE_CREATE(world, Cat, .age = 1);
    const DogRef dog = CADRE_CREATE(world, Dog, .age = 2);
    Leash leash = {CADRE_WIDEN(Pet, Dog, dog), {cat.slot, 1}};
    CHECK_OK(CADRE_ROOT_ADD(world, Leash, &leash, .on_delete = CADRE_CLEAR));

    CHECK_OK(CADRE_DELETE(world, Cat, cat));
    CHECK_OK(cadre_flush(world));
    CHECK(leash.typed.slot == dog.slot && leash.plain.slot == 0 && leash.plain.member == 0);
    CHECK_OK(CADRE_DELETE(world, Dog, dog));
    CHECK_OK(cadre_flush(world));
    CHECK(leash.typed.slot == 0 && leash.typed.member == 0);
    CHECK(strcmp(cadre_type_kind_name(CADRE_TYPE_FAMILY_REFERENCE), "family_reference") == 0);
    CHECK(strcmp(cadre_type_kind_name(CADRE_TYPE_FAMILY_WEAK), "family_weak") == 0);
    cadre_world_destroy(world);
    return 0;
}
