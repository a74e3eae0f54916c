from xml.etree import ElementTree

from evogram.grammar import Grammar, Item, Literal, Rule

SVG = "{http://www.w3.org/2000/svg}"


def labels(grammar):
    picture = ElementTree.fromstring(grammar.export("svg"))
    kinds = {element.tag.removeprefix(SVG) for element in picture.iter()}
    assert kinds <= {"svg", "style", "g", "path", "rect", "text"}
    return [text.text for text in picture.iter(f"{SVG}text")]


def test_every_rule_and_token_is_drawn(json_grammar):
    assert {"value", "pair", "string", "number", "true", "[0-9]"} <= set(labels(json_grammar))


def test_symbols_stay_text(awkward):
    assert {"<b>", "]]>", "<top>", "é<&", "\\x08", "\\n"} <= set(labels(awkward[-1]))


def test_any_grammar_can_be_drawn(random_cases):
    assert all(labels(grammar) for grammar, _ in random_cases(60))


def test_a_long_list_is_cut_short_and_says_so():
    rules = tuple(Rule("start", (Item(Literal(f"w{n}")),)) for n in range(1060))
    assert "1,000 more" in labels(Grammar(rules, True))


def test_a_wrapped_row_is_inside_the_picture(lark_grammar):
    row = " ".join(f'"word{n}"' for n in range(30))
    for rule in (f'"x" | {row}', f"({row})?", f'"y" ("x" | {row})+ | "z"'):
        picture = ElementTree.fromstring(lark_grammar(f"start: {rule}").export("svg"))
        (diagram,) = picture.findall(f"{SVG}svg")
        bottoms = [float(r.get("y")) + float(r.get("height")) for r in diagram.iter(f"{SVG}rect")]
        assert len(set(bottoms)) > 2 and max(bottoms) < float(diagram.get("height"))
