from planner_node.costs.cost_grid cimport CostGrid
from planner_node.geometry.segment cimport Spot

cdef struct Heading:  # of a line, and what it costs under the rules that were last met
    Spot way
    unsigned long long rules
    double cost
    double factor

ctypedef Heading* HeadingPointer

cdef double line_cost(CostGrid grid, int origin, int target, double budget) noexcept nogil
