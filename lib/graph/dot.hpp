#pragma once

#include "graph/builder.hpp"

namespace sheaf::graph {

// Writes the graph in Graphviz's DOT language. Throws errc::invalid for a bad path or a failed write.
void write_dot(builder& graph, const std::string& path, bool verbose);

} // namespace sheaf::graph
