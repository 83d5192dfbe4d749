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

CADRE_REFS(Pump, Gauge);
CADRE_FAMILY_REFS(Part, Node, Pump);
CADRE_FAMILY(Part, CADRE_REQUIRED(float, level));
CADRE_ARCHETYPE(Gauge, CADRE_REQUIRED(PartRef, part), CADRE_REQUIRED(float, reading));

CADRE_EACH(gauge, Gauge, CADRE_READ(part), CADRE_WRITE(reading), CADRE_LOOKUP(Part, level, levels))
{
    *reading = CADRE_AT(levels, *part);
}

cadre_status add_measure(cadre_schema *schema)
{
    CADRE_ADD_SYSTEM(schema, gauge);
    return CADRE_ADD_SYSTEM(schema, measure);
}
