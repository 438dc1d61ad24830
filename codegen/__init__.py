"""Trees to C: the tree model, the instruction-set table, the templates and the builds."""
