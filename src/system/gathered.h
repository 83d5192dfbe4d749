/* The holders of one target in all the members of a family, as one list.
 *
 * Each member has a reverse index of its own, and merging them all before a run would cost what
 * exists. So a lane merges what it is asked for, and keeps that until the run ends. It remembers
 * each list, so asking again for a popular target costs neither time nor memory. */
#ifndef CDR_GATHERED_H
#define CDR_GATHERED_H

typedef struct cdr_gathered cdr_gathered;

/* Each accepts NULL. The first follows a run, and the second comes now and then between ticks. */
void cdr_gathered_forget(cdr_gathered *gathered);
void cdr_gathered_relax(cdr_gathered *gathered);
void cdr_gathered_destroy(cdr_gathered *gathered);

#endif
