/* A crew is asked for help only where there is work to share. */
#include "check.h"
#include "index/crew.h"

static void append(void *job, uint32_t index)
{
    *(uint32_t *)job = *(uint32_t *)job * 10 + index + 1;
}

static void backwards(void *context, uint32_t count, cdr_crew_task *task, void *job)
{
    ++*(int *)context;
    while (count-- > 0)
        task(job, count);
}

static void only_several_tasks_are_shared(void)
{
    int asked = 0;
    uint32_t order = 0;
    const cdr_crew alone = {0}, pair = {backwards, &asked, 2};
    cdr_crew_for(&alone, 3, append, &order);
    cdr_crew_for(&pair, 1, append, &order);
    cdr_crew_for(&pair, 3, append, &order);
    CHECK_EQ(order, 1231321);
    CHECK_EQ(asked, 1);
}

int main(void)
{
    RUN(only_several_tasks_are_shared);
    return 0;
}
