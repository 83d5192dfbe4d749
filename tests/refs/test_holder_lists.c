/* The index's lists in all their forms, against a table of booleans. */
#include "check.h"
#include "refs/holder_lists.h"

#define TARGETS 4
#define HOLDERS 2000

/* What the host was given, and a copy of what that held. */
typedef struct loan {
    cadre_slots list;
    uint32_t copy[HOLDERS];
} loan;

typedef struct trial {
    cdr_holder_lists lists;
    bool holds[TARGETS][HOLDERS];
    loan loans[TARGETS];
    rng random;
} trial;

static void check_list(const trial *t, uint32_t target, cadre_slots list)
{
    uint32_t count = 0;
    for (uint32_t holder = 1; holder < HOLDERS; holder++) {
        if (t->holds[target][holder])
            CHECK(count < list.count && list.items[count++] == holder);
    }
    CHECK_EQ(list.count, count);
}

static void ask(trial *t, uint32_t target)
{
    for (const loan *l = t->loans; l < t->loans + TARGETS; l++)
        CHECK(!l->list.count || !memcmp(l->list.items, l->copy, l->list.count * sizeof *l->copy));
    loan *const l = &t->loans[target];
    l->list.count = 0;
    if (rng_below(&t->random, 2) == 0) {
        check_list(t, target, cdr_holder_lists_read(&t->lists, target));
        return;
    }
    CHECK(cdr_holder_lists_lend(&t->lists, target, &l->list));
    check_list(t, target, l->list);
    memcpy(l->copy, l->list.items, l->list.count * sizeof *l->copy);
}

/* Adds or removes a stretch of holders, upwards, downwards or at random. */
static void change(trial *t, uint32_t target, bool adds, uint32_t count)
{
    static const uint32_t strides[] = {1, HOLDERS - 2, 617};
    const uint32_t stride = strides[rng_below(&t->random, LENGTH(strides))];
    for (uint32_t at = rng_below(&t->random, HOLDERS); count != 0; count--) {
        at = (at + stride) % (HOLDERS - 1);
        CHECK((adds ? cdr_holder_lists_add : cdr_holder_lists_remove)(&t->lists, target, at + 1));
        t->holds[target][at + 1] = adds;
        CHECK_EQ(cdr_holder_list_has(&t->lists.targets.items[target], at + 1), adds);
    }
}

static void lists_follow_changes_and_loans_stand(void)
{
    static trial t;
    test_heap heap = {0};
    const cadre_allocator allocator = test_allocator(&heap);
    t.lists.pool.allocator = &allocator;
    CHECK(CDR_EXTEND(&allocator, &t.lists.targets, TARGETS));
    uint32_t forms = 0;
    for (uint32_t step = 0; step < 3000; step++) {
        const uint32_t target = 1 + rng_below(&t.random, TARGETS - 1);
        const bool adds = rng_below(&t.random, 2);
        change(&t, target, adds, 1 + rng_below(&t.random, 1U << rng_below(&t.random, 12 + !adds)));
        forms |= 1U << t.lists.targets.items[target].form;
        if (rng_below(&t.random, 2) == 0)
            ask(&t, target);
        if (rng_below(&t.random, 20) == 0) {
            cdr_holder_lists_recall(&t.lists);
            memset(t.loans, 0, sizeof t.loans);
        }
    }
    CHECK_EQ(forms, (2U << CDR_FORM_HUB) - 1 - 2); /* no piece has the shift 1 */
    cdr_holder_lists_free(&t.lists);
    CHECK_EQ(heap.bytes, 0);
}

/* So that the oldest or the youngest of many children can go in each tick that reads them. */
static void leaving_either_end_of_a_hub_moves_no_other(void)
{
    test_heap heap = {0};
    const cadre_allocator allocator = test_allocator(&heap);
    cdr_holder_lists lists = {.pool.allocator = &allocator};
    CHECK(CDR_EXTEND(&allocator, &lists.targets, 2));
    for (uint32_t holder = 1; holder <= HOLDERS; holder++)
        CHECK(cdr_holder_lists_add(&lists, 1, holder));
    const uint32_t *const start = cdr_holder_lists_read(&lists, 1).items;
    for (uint32_t gone = 1; gone <= 300; gone++) {
        CHECK(cdr_holder_lists_remove(&lists, 1, gone));
        CHECK(cdr_holder_lists_read(&lists, 1).items == start + gone);
        CHECK(cdr_holder_lists_remove(&lists, 1, HOLDERS + 1 - gone));
        CHECK(cdr_holder_lists_read(&lists, 1).items == start + gone);
    }
    cdr_holder_lists_free(&lists);
}

int main(void)
{
    RUN(lists_follow_changes_and_loans_stand);
    RUN(leaving_either_end_of_a_hub_moves_no_other);
    return 0;
}
