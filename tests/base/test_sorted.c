/* The binary search and the sort, against counting. */
#include "base/sorted.h"
#include "check.h"

#define MOST 70

int main(void)
{
    rng random = {1};
    for (uint32_t count = 0; count <= MOST; count++) {
        uint32_t numbers[MOST];
        uint32_t times[MOST + 1] = {0};
        for (uint32_t i = 0; i < count; i++)
            times[numbers[i] = rng_below(&random, MOST)]++;
        cdr_sort_numbers(numbers, count);
        for (uint32_t number = 0, less = 0; number <= MOST; less += times[number++]) {
            CHECK_EQ(cdr_sorted_seek(numbers, count, number), less);
            CHECK_EQ(cdr_sorted_contain(numbers, count, number), times[number] != 0);
            for (uint32_t i = 0; i < times[number]; i++)
                CHECK_EQ(numbers[less + i], number);
        }
    }
    return 0;
}
