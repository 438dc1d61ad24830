"""The C files that one tree becomes."""

from cornersmith.codegen.detector.branches import lay_out
from cornersmith.codegen.detector.masks import cover, flat_path, sieve, table
from cornersmith.codegen.detector.network import best_arc, best_term, schedule, weakest_clause
from cornersmith.codegen.detector.traffic import busiest_first, most_telling
from cornersmith.codegen.render import render, render_kernel
from cornersmith.codegen.simd.isa import ISAS, LANES
from cornersmith.codegen.trees.model import Tree

PIXEL_TYPES = (LANES["u8"], LANES["u16"])
_SIFTED_NODES = 2000  # a rarer node costs more than the walks that it saves
_MASKED_NODES = 32  # asked of whole blocks, where most lanes are idle
_NESTED_NODES = 600  # more would take the compiler long, and few pixels come to them


def tree_sources(tree: Tree, name: str) -> dict[str, str]:
    """Return the files that define the detector `cs_<name>`. `name` must be a C identifier."""
    is_large = tree.node_count > _NESTED_NODES
    has_table = is_large or not tree.is_monotone
    busiest = busiest_first(tree) if has_table else range(tree.node_count)
    context = {
        "name": name,
        "tree": tree,
        "title": tree.title[0].upper() + tree.title[1:],
        "pixel_types": PIXEL_TYPES,
        "choices": lay_out(tree, busiest[:_NESTED_NODES]),
        "cover": cover(tree),
        "choices_are_partial": is_large,
    }
    if tree.is_monotone:
        kernel = "detect/score.c.j2"
        context["screen"] = schedule(weakest_clause(tree.screen[:2]))
        has_closer = tree.terms and len(tree.screen) > 2
        context["closer"] = schedule(weakest_clause(tree.screen)) if has_closer else None
        context["score"] = schedule(
            best_arc(len(tree.offsets), tree.n) if tree.n else best_term(tree.terms)
        )
    else:
        kernel, flat = "detect/masks.c.j2", flat_path(tree)
        context["screen"] = flat and schedule(weakest_clause([flat]))
        context["upper"] = sieve(tree, most_telling(tree, _MASKED_NODES))
        context["sieve"] = sieve(tree, set(busiest[:_SIFTED_NODES]))
    files = {f"{name}_{isa.backend}.c": render_kernel(kernel, isa, **context) for isa in ISAS}
    files[f"{name}.c"] = render("detect/detector.c.j2", **context)
    if has_table:
        files[f"{name}_table.c"] = render("detect/table.c.j2", table=table(tree), **context)
    return files
