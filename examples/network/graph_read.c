/* The PACE .gr format: comments that begin with `c`, then `p tw NODES EDGES`, then `A B` for each
 * edge. */
#include "graph.h"
#include "lines.h"

#include <errno.h>
#include <string.h>

typedef struct reader {
    lines input;
    const char *path;
    graph *map;
    unsigned long header_line; /* 0 until there was one */
    uint32_t promised_edges;
} reader;

static bool refuse_line(const reader *from, const char *problem)
{
    fprintf(stderr, "%s: line %lu: %s: \"%s\"\n", from->path, from->input.number, problem,
        from->input.text);
    return false;
}

/* Reads the two whole numbers that are all of `text`. One past 32 bits stays past 32 bits. */
static bool parse_pair(const char *text, uint64_t pair[2])
{
    for (int i = 0; i < 2; i++) {
        const char *const start = text;
        for (pair[i] = 0; *text >= '0' && *text <= '9'; text++)
            if (pair[i] <= UINT32_MAX)
                pair[i] = pair[i] * 10 + (uint64_t)(*text - '0');
        if (text == start || *text++ != (i == 0 ? ' ' : '\0'))
            return false;
    }
    return true;
}

static bool read_header(reader *from)
{
    /* The word after `p` names the contest's problem, and differs from year to year. */
    const char *const text = from->input.text;
    const char *const counts = strncmp(text, "p ", 2) == 0 ? strchr(text + 2, ' ') : NULL;
    uint64_t pair[2];
    if (!counts || !parse_pair(counts + 1, pair))
        return refuse_line(from, "expected the header, \"p tw NODES EDGES\"");
    if (pair[0] > INT32_MAX || pair[1] > INT32_MAX)
        return refuse_line(from, "more than 2147483647 nodes or edges");
    from->map->node_count = (uint32_t)pair[0];
    from->promised_edges = (uint32_t)pair[1];
    from->header_line = from->input.number;
    return true;
}

static bool read_edge(reader *from)
{
    graph *const map = from->map;
    uint64_t ends[2];
    if (from->input.text[0] == 'p')
        return refuse_line(from, "a second header");
    if (!parse_pair(from->input.text, ends))
        return refuse_line(from, "expected an edge, as two node numbers");
    if (ends[0] == 0 || ends[1] == 0)
        return refuse_line(from, "nodes are numbered from 1");
    if (ends[0] > map->node_count || ends[1] > map->node_count)
        return refuse_line(from, "a node number above the header's count");
    if (map->edge_count == from->promised_edges)
        return refuse_line(from, "more edges than the header's count");
    return graph_add_edge(map, (uint32_t)ends[0], (uint32_t)ends[1]) ||
           refuse_line(from, "out of memory");
}

static bool read_lines(reader *from)
{
    if (from->input.compressed) {
        fprintf(stderr, "%s: the file is compressed; unpack it first\n", from->path);
        return false;
    }
    while (lines_next(&from->input)) {
        const char first = from->input.text[0];
        if (first == '\0' || strchr("cC#%", first))
            continue;
        if (!(from->header_line == 0 ? read_header(from) : read_edge(from)))
            return false;
    }
    if (ferror(from->input.file))
        fprintf(stderr, "%s: %s\n", from->path, strerror(errno));
    else if (from->header_line == 0)
        fprintf(stderr, "%s: there is no header, \"p tw NODES EDGES\"\n", from->path);
    else if (from->map->edge_count != from->promised_edges)
        fprintf(stderr, "%s: line %lu promises %u edges, but the file ends after %u\n", from->path,
            from->header_line, from->promised_edges, from->map->edge_count);
    else
        return true;
    return false;
}

bool graph_read(graph *map, const char *path)
{
    const bool piped = strcmp(path, "-") == 0;
    FILE *const file = piped ? stdin : fopen(path, "rb");
    *map = (graph){0};
    if (!file) {
        fprintf(stderr, "%s: %s\n", path, strerror(errno));
        return false;
    }
    reader from = {.path = piped ? "standard input" : path, .map = map};
    lines_begin(&from.input, file);
    const bool read = read_lines(&from);
    if (!piped)
        fclose(file);
    return read;
}
