/* The road network that CADRE_BENCH_GRAPH names. */
#ifndef BENCH_ROADS_HPP
#define BENCH_ROADS_HPP

#include "harness.hpp"

#include <fstream>
#include <sstream>

/* Nodes are numbered from 0. */
struct road_map {
    uint32_t node_count = 0;
    std::vector<std::pair<uint32_t, uint32_t>> edges;
};

/* Without the variable, it says that the workload is skipped and gives no edges. */
inline road_map read_road_map()
{
    road_map roads;
    const char *path = std::getenv("CADRE_BENCH_GRAPH");
    if (!path || !*path) {
        std::puts("  skipped: CADRE_BENCH_GRAPH names no .gr file");
        return roads;
    }
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
        std::istringstream words(line);
        std::string word;
        uint32_t from = 0, to = 0;
        if (line.starts_with("p") && words >> word >> word >> from) {
            roads.node_count = std::max(roads.node_count, from);
        } else if (words >> from >> to) {
            bench::require(from - 1 < roads.node_count && to - 1 < roads.node_count,
                "no such node: " + line);
            roads.edges.emplace_back(from - 1, to - 1);
        }
    }
    bench::require(!roads.edges.empty(), std::string("no edges in ") + path);
    return roads;
}

#endif
