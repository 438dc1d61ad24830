"""Distils the labels of Homographic Adaptation into a tree, which needs no network to run."""

from dataclasses import replace
from typing import Any

import numpy as np

from cornersmith.learner.detectors.teaching import Taught, teach_tree
from cornersmith.learner.neural.label_folder import LabelFolder
from cornersmith.runtime.io.atomic import StrPath

RADIUS = 4.5
MAX_NODES = 2000


def distil(
    labels: StrPath, *, radius: float = RADIUS, max_nodes: int = MAX_NODES, **options: Any
) -> Taught:
    """Teach an ID3 tree a folder of labels. The options are those of `teach_tree`."""
    folder = LabelFolder(labels)
    keys = folder.keys()
    pictures = (folder.read(key).pixels for key in keys)
    points = (folder.points(key)[1] for key in keys)
    ranked = (np.column_stack([xy, -np.arange(len(xy))]) for xy in points)
    taught = teach_tree(pictures, ranked, radius=radius, max_nodes=max_nodes, **options)
    assert taught.tree.training
    training = replace(taught.tree.training, sources=tuple(folder.survey().sources))
    return replace(taught, tree=replace(taught.tree, training=training))
