/* The kernel's flow graph, with each call expanded in place, which OpenCL's lack of recursion
 * allows. It has a vertex only for what bears on the order of accesses. */
#ifndef CLEAT_CHECK_REWRITE_FLOW_H
#define CLEAT_CHECK_REWRITE_FLOW_H

#include "check/rewrite/analysis/analysis.h"

typedef struct vertex {
    node *node; /* an access, a call, or a loop whose turns are counted; for a fork, the condition
                   or the case */
    struct vertex *next[2]; /* a fork has both, the one for true first; the end has neither */
    uint32_t barriers;      /* that can come next */
    unsigned facts;
    size_t visit;
} vertex;

typedef struct {
    list vertices; /* mostly in the reverse of the order of execution */
    vertex *start;
} flow_graph;

flow_graph build_flow(const program *p);

#endif
