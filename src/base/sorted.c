/* Sorting numbers in place: by insertion if they are few, and else as a heap. */
#include "base/sorted.h"

/* Up to here insertion is used; past it, a heap keeps the time from growing as the square. */
#define SORTED_INSERTION_LIMIT 32

static void sorted_sift(uint32_t *numbers, size_t at, size_t count)
{
    const uint32_t number = numbers[at];
    for (size_t child = 2 * at + 1; child < count; child = 2 * at + 1) {
        child += child + 1 < count && numbers[child + 1] > numbers[child];
        if (numbers[child] <= number)
            break;
        numbers[at] = numbers[child];
        at = child;
    }
    numbers[at] = number;
}

void cdr_sort_numbers(uint32_t *numbers, uint32_t count)
{
    uint32_t sorted = 1;
    while (sorted < count && numbers[sorted - 1] <= numbers[sorted])
        sorted++;
    if (sorted >= count)
        return;
    if (count <= SORTED_INSERTION_LIMIT) {
        for (; sorted < count; sorted++) {
            const uint32_t number = numbers[sorted];
            uint32_t at = sorted;
            for (; at > 0 && numbers[at - 1] > number; at--)
                numbers[at] = numbers[at - 1];
            numbers[at] = number;
        }
        return;
    }
    for (uint32_t at = count / 2; at-- > 0;)
        sorted_sift(numbers, at, count);
    while (--count > 0) {
        const uint32_t greatest = numbers[0];
        numbers[0] = numbers[count];
        numbers[count] = greatest;
        sorted_sift(numbers, 0, count);
    }
}
