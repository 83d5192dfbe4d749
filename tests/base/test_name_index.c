/* The index of names, against an array. */
#include "base/name_index.h"
#include "check.h"

#define NAMES 300U
#define SPACES 3U

int main(void)
{
    test_heap heap = {0};
    const cadre_allocator allocator = test_allocator(&heap);
    cdr_arena arena = {.allocator = &allocator};
    cdr_name_index index = {0};
    /* Each text is a prefix of the next, and each address holds the same bytes. */
    static char text[NAMES], copy[NAMES];
    static uint32_t expected[SPACES][2][NAMES];
    memset(text, 'a', NAMES);
    memset(copy, 'a', NAMES);
    memset(expected, 0xFF, sizeof expected);
    rng random = {1};
    for (uint32_t step = 0; step < 5000; step++) {
        const uint32_t space = rng_below(&random, SPACES), which = rng_below(&random, NAMES);
        const uint32_t address = rng_below(&random, 2);
        uint32_t *const number = &expected[space][address][which];
        const cdr_name name = address ? cdr_name_of_address(text + which) : (cdr_name){text, which};
        CHECK_EQ(cdr_name_index_find(&index, space, address ? name : (cdr_name){copy, which}),
            *number);
        *number = CDR_MIN(*number, step);
        CHECK_EQ(*cdr_name_index_add(&index, &arena, space, name, step), *number);
    }

    heap.fail_at = heap.calls + 1;
    CHECK(!cdr_name_index_reserve(&index, &arena, 100000));
    CHECK(!cdr_name_index_reserve(&index, &arena, SIZE_MAX));
    CHECK_EQ(cdr_name_index_find(&index, 0, (cdr_name){copy, 7}), expected[0][0][7]);
    cdr_arena_free(&arena);
    CHECK_EQ(heap.bytes, 0);
    return 0;
}
