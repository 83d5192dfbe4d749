/* What is wrong with an owner: finding circles among the records, and the words for that and for
 * a second owner. */
#ifndef CDR_CIRCLES_H
#define CDR_CIRCLES_H

#include "store/owners.h"

/* Whether `part` is `holder` or owns it, however indirectly. The records must have no circle. It
 * costs the lesser of the holder's depth and all that the part owns, so a chain may grow at either
 * end. `settled` says that each row holds all that the records give it, even an open one. */
bool cdr_circle_would_close(cdr_resident holder, cdr_resident part, bool settled);

/* For records that may have circles: whether the owners of `*part` lead into one. If so, `*part`
 * becomes a member. A series of searches visits no record twice. Before the records change again,
 * each entity that one started from must be forgotten. */
bool cdr_circle_search(cdr_resident *part);
void cdr_circle_forget(cdr_resident part);

/* Searches from every entity. `status` is that of the error. */
cadre_status cdr_circles_refuse_any(const cdr_store *store, cadre_status status,
    cadre_error *error);

/* The link by which the row that an entity's record names holds it now, or NULL. */
const cdr_link *cdr_owner_link(cdr_resident part);

/* Writes the error for a row that may not own `part` through `link`, and gives its status: because
 * it is `taken`, or else because it would close a circle. */
CDR_COLD cadre_status cdr_owner_refuse(const cdr_owning_row *row, const cdr_link *link,
    cdr_resident part, bool taken, cadre_error *error);

#endif
