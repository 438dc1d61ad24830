"""Renders the templates: plain files once, kernels once for each instruction set."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from cornersmith.codegen.simd.isa import ISAS, LANES, Isa
from cornersmith.codegen.simd.vocabulary import definitions


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals.update(isas=ISAS, lane_types=LANES)
    return environment


def render_text(template: str, /, **context: object) -> str:
    """Return the text of a template, with nothing added."""
    return _environment().get_template(template).render(context)


def render(template: str, /, **context: object) -> str:
    """Return the C of a template, under a banner that names it."""
    return render_text("common/banner.j2", template=template) + render_text(template, **context)


def render_kernel(template: str, isa: Isa, /, **context: object) -> str:
    """Return the C of a kernel template for one instruction set.

    The template opens with its comment and includes. The vector operations that it calls are
    defined after those, and the rest is compiled for the instruction set.
    """
    lines = render_text(template, isa=isa, **context).splitlines(keepends=True)
    split = 1 + max(i for i, line in enumerate(lines) if line.startswith("#include"))
    head, body = "".join(lines[:split]), "".join(lines[split:])
    return render_text("common/banner.j2", template=template) + render_text(
        "common/kernel.c.j2",
        isa=isa,
        head=head.strip(),
        operations=definitions(isa, body).strip(),
        body=body.strip(),
    )


def render_kernels(template: str, stem: str, /, **context: object) -> dict[str, str]:
    """Return the file `<stem>_<isa>.c` for every instruction set."""
    return {f"{stem}_{isa.name}.c": render_kernel(template, isa, **context) for isa in ISAS}
