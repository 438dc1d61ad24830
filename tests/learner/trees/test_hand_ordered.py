import cornersmith as cs
from cornersmith.learner.trees.hand_ordered import hand_ordered_fast12
from support.pictures import photo


def test_it_is_exact_and_asks_the_compass_first():
    tree = hand_ordered_fast12()
    assert tree.verify()
    node, asked = tree.nodes[0], []
    for _ in range(6):
        asked.append(node.pixel)
        node = tree.nodes[node.brighter]
    assert asked == [0, 8, 4, 12, 1, 2]


def test_learning_saves_questions():
    image = photo("camera")
    learned, by_hand = cs.train_tree(image, 12), hand_ordered_fast12()
    assert cs.questions_per_pixel(learned, image, 20) < cs.questions_per_pixel(by_hand, image, 20)
