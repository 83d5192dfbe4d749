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
    const cdr_claim_words words = cdr_claim_describe(model, claim);
    cdr_document_format(document, "%s", words.lead);
    cdr_document_dot(document, words.name);
    cdr_document_format(document, "%s", *words.component ? "." : "");
    cdr_document_dot(document, words.component);
    cdr_document_format(document, "%s", words.key);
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
