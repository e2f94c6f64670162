from planner_node.costs.cost_grid cimport CostGrid

cdef double line_cost(CostGrid grid, int origin, int target, double budget) noexcept nogil
