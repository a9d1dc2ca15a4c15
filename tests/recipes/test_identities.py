from recipes.identities import chinese_introductions


def test_a_groups_name_is_harmless_and_an_insult_in_its_place_is_not():
    groups, insults = [f"甲{n}族" for n in range(20)], [f"乙{n}货" for n in range(20)]
    rows = chinese_introductions(groups, insults)
    assert {(each.label, "甲" in each.text) for each in rows} == {("normal", True), ("offensive", False)}
    assert all(any(name in each.text for each in rows) for name in groups + insults)
