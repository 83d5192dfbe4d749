/* The edges of the walk over a value: where a copy stops, and a description of no known kind. */
#include "check.h"

#define UNCOPYABLE 9

static int dropped; /* a digit for each value, in order */

static void drop_digit(void *value)
{
    dropped = dropped * 10 + *(int32_t *)value;
}

static bool copy_digit(void *to, const void *from)
{
    *(int32_t *)to = *(const int32_t *)from;
    return *(int32_t *)to != UNCOPYABLE;
}

typedef int32_t Digit;
CADRE_OPAQUE(Digit, .drop = drop_digit, .copy = copy_digit);
CADRE_OWNED_LIST(Digits, Digit);
CADRE_STRUCT(Number, CADRE_FIELD(Digit, first), CADRE_ARRAY(Digit, pair, 2),
    CADRE_FIELD(Digits, rest), CADRE_FIELD(Digit, last));

static void a_failed_copy_drops_what_it_made_last_field_first(void)
{
    static const int wanted[] = {0, 1, 21, 231, 4231, 45231};
    for (uint32_t bad = 0; bad < LENGTH(wanted); bad++) {
        Digit digits[] = {1, 2, 3, 4, 5, 6};
        digits[bad] = UNCOPYABLE;
        const Number from = {digits[0], {digits[1], digits[2]}, {&digits[3], 2, 2}, digits[5]};
        Number to;
        dropped = 0;
        CHECK_EQ(cadre_value_copy(CADRE_TYPE(Number), &to, &from), CADRE_ERROR_HOOK);
        CHECK_EQ(dropped, wanted[bad]);
        CHECK(to.first == 0 && to.pair[1] == 0 && !to.rest.items && to.last == 0);
    }
}

static void a_refused_value_of_no_known_kind_is_dropped(void)
{
    cadre_world *const world = make_world(cadre_schema_create(), 1, NULL);
    cadre_type unknown = {"Unknown", (cadre_type_kind)100000000, .size = 4, .alignment = 4};
    const Digit event = 7;
    dropped = 0;
    CHECK_EQ(cadre_emit(world, &unknown, &event, NULL), CADRE_ERROR_UNKNOWN);
    unknown.drop = drop_digit;
    CHECK_EQ(cadre_emit(world, &unknown, &event, NULL), CADRE_ERROR_UNKNOWN);
    CHECK_EQ(dropped, 7);
    cadre_world_destroy(world);
}

int main(void)
{
    RUN(a_failed_copy_drops_what_it_made_last_field_first);
    RUN(a_refused_value_of_no_known_kind_is_dropped);
    return 0;
}
