/* The groups of a packed table, in the order in which they lie. With `group_by = "a, b"` they are:
 * a alone, both, b alone, neither; so the holders of each name are one run. */
#ifndef CDR_GROUPS_H
#define CDR_GROUPS_H

#include "store/table.h"

#define CDR_MOST_GROUPS (1U << CDR_MAX_GROUPS)

static inline uint32_t cdr_group_count(const cdr_table *table)
{
    return 1U << table->model->group_count;
}

/* The column of name number `name`, which is dense. */
static inline const cdr_column *cdr_group_column(const cdr_table *table, uint32_t name)
{
    return table->components[table->model->groups[name]].column;
}

/* What decides who is in one group. It lasts while the table's arrays do. */
typedef struct cdr_group {
    const uint64_t *live, *named[CDR_MAX_GROUPS];
    uint64_t lacks[CDR_MAX_GROUPS]; /* all ones if its members lack that name, else 0 */
} cdr_group;

static inline cdr_group cdr_group_at(const cdr_table *table, uint32_t number)
{
    const uint64_t *const live = table->live->head.present;
    const uint32_t names = table->model->group_count;
    cdr_group group = {live, {live, live}, {0, 0}};
    for (uint32_t name = 0; name < names; name++) {
        const bool lacks = name == 0 ? number >> (names - 1) : number == 0 || number == 3;
        group.named[name] = cdr_group_column(table, name)->head.present;
        group.lacks[name] = lacks ? UINT64_MAX : 0;
    }
    return group;
}

/* Which slots of one word hold its members. */
static inline uint64_t cdr_group_members(const cdr_group *group, size_t word)
{
    return group->live[word] & (group->named[0][word] ^ group->lacks[0]) &
           (group->named[1][word] ^ group->lacks[1]);
}

#endif
