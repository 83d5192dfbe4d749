/* The plan in Graphviz's DOT. Nodes are named by position, so that names appear only in labels. */
#include "schedule/document.h"
#include "schedule/plan.h"

static void drawing_nodes(cdr_document *document, const cdr_plan *plan, uint32_t partition)
{
    for (uint32_t i = 0; i < plan->count; i++) {
        const cdr_step *const step = &plan->steps[i];
        if (step->partition != partition)
            continue;
        cdr_document_format(document, "%*ss%u [label=\"", partition == CDR_NONE ? 2 : 4, "",
            (unsigned)i);
        cdr_document_dot(document, step->system->name);
        if (step->system->condition != CDR_NONE) {
            cdr_document_format(document, "\\nif ");
            cdr_document_dot(document, plan->model->systems[step->system->condition].desc->name);
        }
        cdr_document_format(document, step->pinned ? "\\npinned\", style=bold];\n" : "\"];\n");
    }
}

static void drawing_thing(cdr_document *document, const cdr_model *model, const cdr_claim *claim)
{
    switch (claim->resource) {
    case CDR_RESOURCE_VALUES:
    case CDR_RESOURCE_PRESENCE: {
        const cdr_component_model *const component = &model->components[claim->index];
        if (claim->resource == CDR_RESOURCE_PRESENCE)
            cdr_document_format(document, "presence of ");
        cdr_document_dot(document, model->archetypes[component->archetype].name);
        cdr_document_format(document, ".");
        cdr_document_dot(document, component->desc.name);
        if (claim->keyed)
            cdr_document_format(document, "[%u]", (unsigned)claim->key);
        break;
    }
    case CDR_RESOURCE_CELL:
        cdr_document_format(document, "%s ", cdr_cell_kind_name(model->cells[claim->index].kind));
        cdr_document_dot(document, model->cells[claim->index].name);
        break;
    case CDR_RESOURCE_ENTITIES:
        cdr_document_format(document, "entities of ");
        cdr_document_dot(document, model->archetypes[claim->index].name);
        break;
    case CDR_RESOURCE_OWNERS: {
        const cdr_archetype_model *owned = model->archetypes;
        while (owned->estate != claim->index || !owned->ownable)
            owned++;
        cdr_document_format(document, "owners of ");
        cdr_document_dot(document, owned->name);
        break;
    }
    case CDR_RESOURCE_CALLER:
        cdr_document_format(document, "the calling thread");
        break;
    }
}

bool cdr_plan_draw(const cdr_plan *plan, const cadre_writer *writer)
{
    cdr_document document = {.writer = writer};
    cdr_document_format(&document, "digraph plan {\n  node [shape=box];\n  edge [fontsize=10];\n");
    drawing_nodes(&document, plan, CDR_NONE);
    for (uint32_t i = 0; i < plan->order.partition_count; i++) {
        cdr_document_format(&document, "  subgraph cluster_%u {\n    label=\"", (unsigned)i);
        cdr_document_dot(&document, plan->order.partition_names[i]);
        cdr_document_format(&document, "\";\n");
        drawing_nodes(&document, plan, i);
        cdr_document_format(&document, "  }\n");
    }
    for (uint32_t i = 0; i < plan->edges.count; i++) {
        const cdr_edge *const edge = &plan->edges.items[i];
        cdr_document_format(&document, "  s%u -> s%u [label=\"", (unsigned)edge->from,
            (unsigned)edge->to);
        drawing_thing(&document, plan->model, &edge->reason[0]);
        cdr_document_format(&document, "\\n%s, then %s\"];\n", edge->reason[0].use,
            edge->reason[1].use);
    }
    cdr_document_format(&document, "}\n");
    return cdr_document_finish(&document);
}
