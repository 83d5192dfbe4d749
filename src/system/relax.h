/* Returning the memory that one large run of a system left in its buffers. */
#ifndef CDR_RELAX_H
#define CDR_RELAX_H

#include "system/bind.h"

/* Between ticks: frees the buffers that base/slack.h finds due. `slack` is for all but the logs and
 * the births, which have their own. Returns true if the next run must be prepared afresh. */
bool cdr_bound_relax(cdr_bound *bound, const cdr_lanes *lanes, cdr_slack *slack);

#endif
