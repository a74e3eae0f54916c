from xml.etree import ElementTree

from sklearn.tree import DecisionTreeClassifier

from evogram.tracking.tree_picture import draw_tree


def test_the_picture_shows_splits_and_keeps_symbols_as_text():
    tree = DecisionTreeClassifier().fit([[0], [0], [0], [3]], [True, True, True, False])
    picture = ElementTree.fromstring(draw_tree(tree, ["<b>&\x01"]))
    texts = [text.text for text in picture.iter("{http://www.w3.org/2000/svg}text")]
    assert {"<b>&\\x01 ≤ 1.5", "75% positive of 4", "100% positive of 3"} <= set(texts)
