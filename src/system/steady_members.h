/* The short way for a system over a family. Each member keeps a call of its own, so a change in one
 * costs the others nothing. */
#ifndef CDR_STEADY_MEMBERS_H
#define CDR_STEADY_MEMBERS_H

#include "system/members.h"
#include "system/steady.h"

typedef struct cdr_steady_member {
    cadre_chunk call;
    cdr_steady steady;
} cdr_steady_member;

/* cdr_steady_watch for each of the system's members, whose calls will be on `lane`. */
bool cdr_steady_members_watch(cdr_steady_member *steady, const cdr_bound *bound,
    const cdr_lane *lane);

/* Makes each member's call. False, before any, if the run must take every step. */
bool cdr_steady_members_run(cdr_steady_member *steady, const cdr_bound *bound);

#endif
