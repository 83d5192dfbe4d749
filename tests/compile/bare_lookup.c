/* Compiled at -O2 with NDEBUG, never run: a lookup must be a bare index, so the assembly must not
 * name the function that reports a bad reference. */
#include <cadre/cadre.h>

CADRE_REFS(Node, Edge);
CADRE_ARCHETYPE(Node, CADRE_REQUIRED(float, level));
CADRE_ARCHETYPE(Edge,
    CADRE_REQUIRED(NodeRef, from),
    CADRE_REQUIRED(NodeRef, to),
    CADRE_REQUIRED(float, flow));

CADRE_EACH(measure, Edge, CADRE_READ(from), CADRE_READ(to), CADRE_WRITE(flow),
    CADRE_LOOKUP(Node, level, levels))
{
    *flow = CADRE_AT(levels, *from) - CADRE_AT(levels, *to);
}

cadre_status add_measure(cadre_schema *schema)
{
    return CADRE_ADD_SYSTEM(schema, measure);
}
