"""Distils the labels of Homographic Adaptation into a tree, which needs no network to run."""

from dataclasses import replace
from typing import Any

from cornersmith.codegen.trees.model import Tree
from cornersmith.learner.detectors.teaching import teach_tree
from cornersmith.learner.neural.label_folder import LabelFolder
from cornersmith.runtime.io.atomic import StrPath


def distil(labels: StrPath, *, corner_weight: float = 32, **options: Any) -> Tree:
    """Teach an ID3 tree a folder of labels. The options are those of `teach_tree`.

    A teacher that sees more than the tree labels only a few of the pixels that look alike to it.
    So a miss weighs heavily, and points rank by their own contrast: both make the tree repeat more.
    """
    folder = LabelFolder(labels)
    keys = folder.keys()
    pictures = (folder.read(key).pixels for key in keys)
    points = (folder.points(key)[1] for key in keys)
    tree = teach_tree(pictures, points, corner_weight=corner_weight, held_out=0, **options).tree
    assert tree.training
    return replace(tree, training=replace(tree.training, sources=tuple(folder.survey().sources)))
