from xml.etree import ElementTree

from sklearn.tree import DecisionTreeClassifier

from evogram.tracking.tree_picture import draw_tree


def test_the_picture_shows_splits_and_keeps_symbols_as_text():
    tree = DecisionTreeClassifier().fit([[0], [0], [0], [3]], [True, True, True, False])
    picture = ElementTree.fromstring(draw_tree(tree, ["<b>&\x01"]))
    texts = {text.replace("\xa0", " ") for text in picture.itertext()}
    assert {"all: 75% positive of 4", "<b>&\\x01 ≤ 1.5: 100% positive of 3"} <= texts
    assert "<b>&\\x01 > 1.5: 0% positive of 1" in texts
